//! Abstract interpretation: finds the [extents](Extent) of locals and expressions, and whether they can fail.
//!
//! Conditions narrow nothing, and an assignment only widens its variable. So the extent of a local holds
//! wherever that is set.

use std::collections::HashMap;

use bestchance_lang::limits::saturated;
use bestchance_lang::program::{FunctionId, Operation, Roll};
use bestchance_lang::{Collection, Type, Value, limits};

use super::extent::Extent;
use super::flow::{Onward, after_block, assigned_in};
use super::tree::{Clause, Expr, ExprKind, Function, Local, Statement};

/// The variables of a longer loop can have any value.
const MOST_ROUNDS: usize = 64;
/// After this many steps, calls and loops are no longer followed.
const MOST_STEPS: usize = 1 << 20;

/// What is remembered from one question to the next.
#[derive(Default)]
pub(super) struct Analysis {
    /// The result of each call, and whether it may fail.
    calls: HashMap<(FunctionId, Vec<Extent>), (Extent, bool)>,
    /// By the address of their items. Each is kept, so that no other gets that address.
    literals: HashMap<*const Value, (Value, Extent)>,
    steps: usize,
}

/// A run through one body.
pub(super) struct Evaluation<'a> {
    analysis: &'a mut Analysis,
    functions: &'a [Function],
    locals: &'a mut [Local],
    result: Extent,
    /// Whether anything so far may have failed, or rolled.
    pub may_fail: bool,
}

impl Analysis {
    pub fn of<'a>(
        &'a mut self,
        functions: &'a [Function],
        locals: &'a mut [Local],
    ) -> Evaluation<'a> {
        Evaluation { analysis: self, functions, locals, result: Extent::Empty, may_fail: false }
    }
}

/// The least and the greatest of what `apply` gives at the corners of two ranges, if that always fits.
fn at_corners(
    (a, b): (i64, i64),
    (c, d): (i64, i64),
    apply: impl Fn(i64, i64) -> Option<i64>,
) -> Option<Extent> {
    let all = [apply(a, c)?, apply(a, d)?, apply(b, c)?, apply(b, d)?];
    Some(Extent::Ints(all.into_iter().min()?, all.into_iter().max()?))
}

fn as_lengths((low, high): (i64, i64)) -> (usize, usize) {
    (saturated(low.max(0) as u64), saturated(high.max(0) as u64))
}

impl Evaluation<'_> {
    /// Sets the extents of the locals that `block` sets.
    pub fn block(&mut self, block: &[Statement]) {
        for statement in block {
            match statement {
                Statement::Let(local, value) => self.locals[local.0].extent = self.expr(value),
                Statement::Assign(local, value) => {
                    self.locals[local.0].extent = self.expr(value).or(&self.locals[local.0].extent);
                }
                Statement::Return(value) => self.result = self.expr(value).or(&self.result),
                Statement::For(clauses, body) => self.repeat(clauses, body),
                _ => {
                    if let Statement::Choose(choose) = statement {
                        choose.moves.iter().for_each(|each| _ = self.clauses(&each.clauses));
                    } else {
                        statement.exprs().into_iter().for_each(|expr| _ = self.expr(expr));
                    }
                    statement.blocks().into_iter().for_each(|inner| self.block(inner));
                }
            }
        }
    }

    fn repeat(&mut self, clauses: &[Clause], body: &[Statement]) {
        let assigned = assigned_in(body);
        // Further clauses may read what the rounds assign.
        let mut rounds = if clauses.len() == 1 { self.clauses(clauses).1 } else { usize::MAX };
        if rounds > MOST_ROUNDS || self.analysis.steps > MOST_STEPS || assigned.is_empty() {
            for local in assigned {
                self.locals[local.0].extent = Extent::of_type(&self.locals[local.0].ty);
            }
            self.clauses(clauses);
            rounds = 1;
        }
        (0..rounds.max(1)).for_each(|_| self.block(body));
    }

    /// The fewest and the most ways through `clauses`.
    fn clauses(&mut self, clauses: &[Clause]) -> (usize, usize) {
        clauses.iter().fold((1, 1), |(fewest, most): (usize, usize), clause| {
            let extent = self.expr(clause.expr());
            let (own_fewest, own_most) = match clause {
                Clause::For(local, _) => {
                    self.locals[local.0].extent = extent.item();
                    extent.lengths()
                }
                Clause::Let(local, _) => {
                    self.locals[local.0].extent = extent;
                    (1, 1)
                }
                Clause::If(_) => (0, 1),
            };
            (fewest.saturating_mul(own_fewest), most.saturating_mul(own_most))
        })
    }

    pub fn expr(&mut self, expr: &Expr) -> Extent {
        self.analysis.steps += 1;
        let known = match &expr.kind {
            ExprKind::Literal(value) => Some(self.literal(value, &expr.ty)),
            ExprKind::Local(local) => Some(self.locals[local.0].extent.clone()),
            ExprKind::Generate(clauses, body) => {
                let (fewest, most) = self.clauses(clauses);
                self.may_fail |= most > limits::ITEMS;
                Some(Extent::items(fewest, most, self.expr(body)))
            }
            ExprKind::Apply(operation @ (Operation::Min | Operation::Max), operands)
                if let ExprKind::Apply(Operation::Gather, items) = &operands[0].kind
                    && expr.ty == Type::Int =>
            {
                let pick = if *operation == Operation::Min { i64::min } else { i64::max };
                let all = items.iter().map(|item| self.expr(item).ends());
                all.reduce(|a, b| (pick(a.0, b.0), pick(a.1, b.1)))
                    .map(|it| Extent::Ints(it.0, it.1))
            }
            kind => {
                let operands = Vec::from_iter(expr.operands().map(|operand| self.expr(operand)));
                match kind {
                    ExprKind::If(_) => Some(operands[1].or(&operands[2])),
                    ExprKind::Call(id, _) => self.call(*id, operands),
                    ExprKind::Apply(operation, all) => {
                        self.apply(*operation, all, &operands, &expr.ty)
                    }
                    ExprKind::Roll(roll, _) => rolled(*roll, &operands),
                    _ => None,
                }
            }
        };
        self.may_fail |= known.is_none() || expr.rolls;
        known.filter(|it| *it != Extent::Any).unwrap_or_else(|| Extent::of_type(&expr.ty))
    }

    fn literal(&mut self, value: &Value, ty: &Type) -> Extent {
        let (Value::Items(items), Some(_)) = (value, ty.collection()) else {
            return Extent::of_value(value, ty);
        };
        let new = || (value.clone(), Extent::of_value(value, ty));
        self.analysis.literals.entry(items.as_ptr()).or_insert_with(new).1.clone()
    }

    fn call(&mut self, id: FunctionId, arguments: Vec<Extent>) -> Option<Extent> {
        let (function, key) = (&self.functions[id.0], (id, arguments));
        if !self.analysis.calls.contains_key(&key) && self.analysis.steps <= MOST_STEPS {
            let mut locals = function.locals.clone();
            self.analysis.steps += locals.len();
            locals.iter_mut().zip(&key.1).for_each(|(local, extent)| local.extent = extent.clone());
            let mut inner = self.analysis.of(self.functions, &mut locals);
            inner.block(&function.body);
            let found =
                (inner.result, inner.may_fail || after_block(&function.body) != Onward::Never);
            self.analysis.calls.insert(key.clone(), found);
        }
        let (result, may_fail) = self.analysis.calls.get(&key)?;
        self.may_fail |= may_fail;
        Some(result.clone())
    }

    /// It gives nothing for an operation that may fail, and of which nothing is known.
    fn apply(
        &mut self,
        operation: Operation,
        exprs: &[Expr],
        operands: &[Extent],
        ty: &Type,
    ) -> Option<Extent> {
        use Operation::*;
        match (operation, operands) {
            (Equal | Less | Greater | Not | In | Within, _) => Some(Extent::Ints(0, 1)),
            (Gather, _) => Some(Extent::compound(operands.iter().cloned(), ty)),
            (Convert, _) if exprs[0].ty == Type::Int => Some(Extent::Any),
            (_, [first, ..]) if exprs[0].ty.is_compound() => {
                self.on_compound(operation, (first, &exprs[0].ty), &operands[1..], ty)
            }
            (_, [first, others @ ..]) if exprs[0].ty == Type::Int => {
                let (a, b) = (first.ends(), others.first().map_or((0, 0), Extent::ends));
                match operation {
                    Add => at_corners(a, b, i64::checked_add),
                    Subtract => at_corners(a, b, i64::checked_sub),
                    Multiply => at_corners(a, b, i64::checked_mul),
                    Negate => at_corners((0, 0), a, i64::checked_sub),
                    Abs => Some(Extent::Ints(0, first.magnitude().try_into().ok()?)),
                    FloorDivide if b.0 > 0 => at_corners(a, b, i64::checked_div_euclid),
                    Power if a.0 > 0 && b.0 >= 0 => at_corners(a, b, |base, exponent| {
                        base.checked_pow(exponent.try_into().ok()?)
                    }),
                    Remainder if b.0 > 0 => Some(Extent::Ints(0, b.1 - 1)),
                    Range => {
                        let length =
                            |low: i64, high: i64| high.saturating_sub(low).saturating_add(1);
                        let (fewest, most) = as_lengths((length(a.1, b.0), length(a.0, b.1)));
                        self.may_fail |= most > limits::ITEMS;
                        Some(Extent::items(fewest, most, Extent::Ints(a.0, b.1.max(a.0))))
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn on_compound(
        &mut self,
        operation: Operation,
        (whole, from): (&Extent, &Type),
        others: &[Extent],
        ty: &Type,
    ) -> Option<Extent> {
        use Operation::*;
        let ((fewest, most), item) = (whole.lengths(), whole.item());
        // A set loses the repeats.
        let sequence = |fewest: usize, most, item| {
            let is_set = ty.collection() == Some(Collection::Set);
            Some(Extent::items(if is_set { fewest.min(1) } else { fewest }, most, item))
        };
        match (operation, whole, others) {
            (Index, Extent::Parts(parts), [place]) => parts.get(place.ends().0 as usize).cloned(),
            (Index, _, [place]) => {
                let (low, high) = place.ends();
                self.may_fail |= from.collection().is_some() && (low < 0 || high >= fewest as i64);
                Some(item)
            }
            (Len, ..) => Some(Extent::Ints(fewest as i64, most as i64)),
            (Sum, ..) if *ty == Type::Int => {
                at_corners((fewest as i64, most as i64), item.ends(), i64::checked_mul)
            }
            (Min | Max, ..) => {
                self.may_fail |= fewest == 0;
                Some(item)
            }
            (Convert, ..) if from.collection().is_some() => match ty {
                Type::Tuple(parts) => {
                    self.may_fail |= (fewest, most) != (parts.len(), parts.len());
                    Some(Extent::Parts(parts.iter().map(|_| item.clone()).collect()))
                }
                _ => sequence(
                    fewest,
                    most,
                    if from.part(0) == ty.part(0) { item } else { Extent::Any },
                ),
            },
            (Join, _, [other]) => {
                let (more_fewest, more_most) = other.lengths();
                self.may_fail |= most + more_most > limits::ITEMS;
                sequence(fewest + more_fewest, most + more_most, item.or(&other.item()))
            }
            (Without, ..) => sequence(0, most, item),
            (Reverse, ..) => sequence(fewest, most, item),
            (Replace | Store, _, [_, new]) => {
                self.may_fail = true;
                sequence(fewest, most, item.or(new))
            }
            (Subsets, ..) => {
                self.may_fail |= most > 16;
                sequence(1, 1 << most.min(30), Extent::items(0, most, item))
            }
            _ => None,
        }
    }
}

fn rolled(roll: Roll, operands: &[Extent]) -> Option<Extent> {
    let (first, last) = (operands[0].ends(), operands[operands.len() - 1].ends());
    let ((fewest, most), sides) = (as_lengths(first), last.1.max(1));
    match roll {
        Roll::Uniform => Some(Extent::Ints(first.0, last.1.max(first.0))),
        Roll::Chance => Some(Extent::Ints(0, 1)),
        Roll::Dice => Some(Extent::items(fewest, most, Extent::Ints(1, sides))),
        Roll::Total => at_corners((fewest as i64, most as i64), (1, sides), i64::checked_mul),
        Roll::Item | Roll::Weighted => Some(operands[0].item()),
        Roll::Deal => Some(Extent::items(fewest, most, operands[1].item())),
    }
}
