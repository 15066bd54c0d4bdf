//! Weights as numbers: a chance or a weighted draw that is worked out from integers keeps them as *counts*.
//!
//! No fraction is then made, and the counts can change along a row without ending its run.

use std::collections::BTreeMap;

use bestchance_lang::program::{LocalId, Operation, Roll};
use bestchance_lang::{Span, Type, Value};

use super::body::Body;
use crate::ir::flow::{Locals, for_each_expr, reads, size};
use crate::ir::tree::{Expr, ExprKind, Statement};

/// The most items of a draw, and the most parts in the expression of one count.
const MOST_ITEMS: usize = 16;
const MOST_PARTS: usize = 64;
/// Every count and every total is below this in size.
const TOO_LARGE: u64 = 1 << 31;

/// Rewrites the rolls of `block`, which is a turn whose rolls are flat.
pub(super) fn apply(body: &mut Body, block: &mut Vec<Statement>) {
    let mut unfolder = Unfolder { body, lets: BTreeMap::new(), unfolded: BTreeMap::new() };
    unfolder.rewrite(block);
    // A later `let` may be all that reads an earlier one.
    while unfolder.drop_unread(block, &read_in(block)) {}
}

/// The locals that are read anywhere in `block`.
fn read_in(block: &[Statement]) -> Locals {
    let mut read = Locals::new();
    for_each_expr(block, &mut |expr| reads(expr, &mut read));
    read
}

/// A number as a quotient of integers.
struct Quotient {
    above: Expr,
    /// There is none for 1.
    below: Option<Expr>,
}

/// An integer that must not be 0, and the place of the division by it.
type Divisor = (Expr, Span);

/// What has been looked through, on the way to some counts.
#[derive(Default)]
struct Trail {
    /// Each `let`, with its own divisors.
    lets: Vec<(LocalId, Vec<Divisor>)>,
    divisors: Vec<Divisor>,
    steps: usize,
}

struct Unfolder<'u, 'a> {
    body: &'u mut Body<'a>,
    /// The values of the `let`s so far that do not roll, and are no integers.
    lets: BTreeMap<LocalId, Expr>,
    /// Those that counts have been worked out from.
    unfolded: BTreeMap<LocalId, Vec<Divisor>>,
}

impl Unfolder<'_, '_> {
    fn rewrite(&mut self, block: &mut [Statement]) {
        for statement in block {
            match statement {
                Statement::Let(_, value) if value.rolls => {
                    let mut trail = Trail::default();
                    if let Some(odds) = self.odds(value, &mut trail) {
                        self.unfolded.extend(trail.lets);
                        *value = odds;
                    }
                }
                Statement::Let(local, value) if value.ty != Type::Int => {
                    self.lets.extend(
                        (!self.body.locals[local.0].rolled).then(|| (*local, value.clone())),
                    );
                }
                other => other.blocks_mut().into_iter().for_each(|inner| self.rewrite(inner)),
            }
        }
    }

    /// The same as `draw`, by counts.
    fn odds(&mut self, draw: &Expr, trail: &mut Trail) -> Option<Expr> {
        let (ExprKind::Roll(roll, operands), span) = (&draw.kind, draw.span) else { return None };
        // Flat rolls have only locals and constants for operands.
        operands.last()?.local()?;
        let counts = match roll {
            Roll::Chance => {
                let Quotient { above, below } = self.quotient(&operands[0], trail)?;
                vec![above, below?]
            }
            Roll::Weighted => self.whole_items(&operands[1], trail)?,
            _ => return None,
        };
        let mut total = 0u64;
        for count in &counts {
            (size(count) <= MOST_PARTS && self.body.is_harmless(count)).then_some(())?;
            let own = self.body.extent(count).magnitude();
            total = if *roll == Roll::Chance { total.max(own) } else { total.saturating_add(own) };
        }
        (total < TOO_LARGE).then_some(())?;
        let (items, ty) =
            (counts.len(), if *roll == Roll::Chance { Type::Bool } else { Type::Int });
        let odds = Expr { kind: ExprKind::Odds(*roll, counts), ty, span, rolls: true };
        if *roll == Roll::Chance {
            return Some(odds);
        }
        (distinct_items(&operands[0])? == items).then(|| {
            Expr::apply(Operation::Index, vec![operands[0].clone(), odds], draw.ty.clone(), span)
        })
    }

    /// Does `work` on the value of the `let` of `local`.
    fn through<T>(
        &self,
        local: LocalId,
        trail: &mut Trail,
        work: impl FnOnce(&Expr, &mut Trail) -> Option<T>,
    ) -> Option<T> {
        let outer = std::mem::take(&mut trail.divisors);
        let found = work(self.lets.get(&local)?, trail)?;
        trail.lets.push((local, std::mem::replace(&mut trail.divisors, outer)));
        Some(found)
    }

    /// The items of a list of numbers, if they are written out and whole.
    fn whole_items(&self, list: &Expr, trail: &mut Trail) -> Option<Vec<Expr>> {
        match &list.kind {
            ExprKind::Local(local) => {
                self.through(*local, trail, |it, own| self.whole_items(it, own))
            }
            ExprKind::Apply(Operation::Convert, inner) if inner[0].ty == Expr::integers() => {
                self.whole_items(&inner[0], trail)
            }
            ExprKind::Apply(Operation::Gather, items) => {
                let whole = |item| self.quotient(item, trail).filter(|it| it.below.is_none());
                items.iter().map(whole).map(|own| Some(own?.above)).collect()
            }
            _ => None,
        }
    }

    fn quotient(&self, number: &Expr, trail: &mut Trail) -> Option<Quotient> {
        use Operation::{Add, Convert, Divide, Multiply, Subtract};
        trail.steps += 1;
        (trail.steps <= MOST_ITEMS * MOST_PARTS).then_some(())?;
        let (operation, operands) = match &number.kind {
            _ if number.ty == Type::Int => {
                return Some(Quotient { above: number.clone(), below: None });
            }
            ExprKind::Literal(value) => return literal(value, number.span),
            ExprKind::Local(local) => {
                return self.through(*local, trail, |it, own| self.quotient(it, own));
            }
            ExprKind::Apply(Convert, inner) if inner[0].ty == Type::Int => {
                return self.quotient(&inner[0], trail);
            }
            ExprKind::Apply(operation @ (Add | Subtract | Multiply | Divide), all) => {
                (*operation, all)
            }
            _ => return None,
        };
        let (left, right) =
            (self.quotient(&operands[0], trail)?, self.quotient(&operands[1], trail)?);
        let times = |own: Expr, factor: Option<Expr>| {
            factor.into_iter().fold(own, |a, b| a.with(Multiply, b))
        };
        let both = |a: Option<Expr>, b: Option<Expr>| {
            a.into_iter().chain(b).reduce(|a, b| a.with(Multiply, b))
        };
        let (above, below) = match operation {
            Multiply => (left.above.with(Multiply, right.above), both(left.below, right.below)),
            Divide => {
                trail.divisors.push((right.above.clone(), number.span));
                (times(left.above, right.below), Some(times(right.above, left.below)))
            }
            _ => {
                let below = both(left.below.clone(), right.below.clone());
                (
                    times(left.above, right.below).with(operation, times(right.above, left.below)),
                    below,
                )
            }
        };
        (size(&above) + below.as_ref().map_or(0, size) <= 2 * MOST_PARTS)
            .then_some(Quotient { above, below })
    }

    /// Drops each `let` that has been unfolded and is not `read`, but keeps its divisions by 0. Tells whether
    /// there was any.
    fn drop_unread(&mut self, block: &mut Vec<Statement>, read: &Locals) -> bool {
        let mut has_dropped = false;
        for mut statement in std::mem::take(block) {
            if let Statement::Let(local, _) = statement
                && let Some(divisors) = self.unfolded.get(&local).filter(|_| !read.contains(&local))
            {
                for (divisor, span) in divisors.clone() {
                    let zero = || Expr::int(0, span);
                    let is_zero =
                        Expr::apply(Operation::Equal, vec![divisor, zero()], Type::Bool, span);
                    let fault =
                        Expr::apply(Operation::Divide, vec![zero(), zero()], Type::Fraction, span);
                    self.body.bind(is_zero.picks(fault, Expr::blank(&Type::Fraction, span)), block);
                }
                has_dropped = true;
                continue;
            }
            for inner in statement.blocks_mut() {
                has_dropped |= self.drop_unread(inner, read);
            }
            block.push(statement);
        }
        has_dropped
    }
}

fn literal(value: &Value, span: Span) -> Option<Quotient> {
    let fraction = value.fraction();
    let (above, below) =
        (fraction.numerator().try_into().ok()?, fraction.denominator().try_into().ok()?);
    Some(Quotient {
        above: Expr::int(above, span),
        below: (below != 1).then(|| Expr::int(below, span)),
    })
}

/// The length of `list`, if it is a constant whose items all differ. Equal ones would be one outcome.
fn distinct_items(list: &Expr) -> Option<usize> {
    fn constant(item: &Expr) -> Option<&Value> {
        if let ExprKind::Literal(value) = &item.kind { Some(value) } else { None }
    }
    let items: Vec<_> = match &list.kind {
        ExprKind::Apply(Operation::Gather, items) => {
            items.iter().map(constant).collect::<Option<_>>()?
        }
        _ => constant(list)?.items().iter().collect(),
    };
    let is_new = |place: usize| !items[..place].contains(&items[place]);
    (items.len() <= MOST_ITEMS && (0..items.len()).all(is_new)).then_some(items.len())
}
