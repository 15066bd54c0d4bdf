//! Merges the outcomes of neighbouring rolls, of which less than all is needed.
//!
//! A *region* is some rolls, and the `let`s that follow from them alone. It becomes a function, which gives
//! only what the rest of the block reads of it. That is tabulated once for each set of arguments. A number
//! that mixes a roll with a field stays outside, so that it can still slide along a row.

use std::collections::BTreeMap;

use bestchance_lang::Type;
use bestchance_lang::program::{LocalId, Operation};

use super::body::Body;
use super::chains;
use crate::ir::extent::Extent;
use crate::ir::flow::{Locals, assigned_in, inputs, live_before, search, set_in};
use crate::ir::tree::{Expr, ExprKind, Statement};

/// Tabulating costs more than a few plain rolls do. So a region with fewer outcomes than this must have
/// no more than that many sets of arguments.
const FEW_OUTCOMES: f64 = 64.0;
const MOST_ARGUMENTS: f64 = 4096.0;

pub(super) fn apply(body: &mut Body, block: &mut Vec<Statement>) {
    let mut from = 0;
    while let Some(first) = (from..block.len()).find(|&place| is_draw(&block[place])) {
        let mut rest = block.split_off(first);
        from = first + merge(body, &mut rest).max(1);
        block.append(&mut rest);
    }
    block.iter_mut().flat_map(Statement::blocks_mut).for_each(|inner| apply(body, inner));
}

fn is_draw(statement: &Statement) -> bool {
    matches!(statement, Statement::Let(_, value) if value.rolls)
}

/// What the locals are to the regions that begin at one place. Any other is set before those.
struct Roles {
    /// Those of the regions.
    inner: Locals,
    /// Those that are set after them.
    late: Locals,
}

impl Roles {
    /// Whether a region can work `expr` out.
    fn is_inner(&self, expr: &Expr) -> bool {
        let read = inputs(expr);
        (expr.rolls || !read.is_disjoint(&self.inner))
            && read.is_disjoint(&self.late)
            && !self.mixes(expr, &(&read - &self.inner))
    }

    /// Whether `expr` needs one of the `outer` locals other than to roll, or to boil a rolled sequence down.
    fn mixes(&self, expr: &Expr, outer: &Locals) -> bool {
        let reduces =
            expr.ty.collection().is_none() && expr.operands().any(|it| self.is_rolled_sequence(it));
        let reads_outer = expr.local().is_some_and(|local| outer.contains(&local));
        !expr.rolls && !reduces && (reads_outer || expr.operands().any(|it| self.mixes(it, outer)))
    }

    fn is_rolled_sequence(&self, expr: &Expr) -> bool {
        fn holds(expr: &Expr, test: &impl Fn(&Expr) -> bool) -> bool {
            test(expr) || expr.operands().any(|operand| holds(operand, test))
        }
        expr.ty.collection().is_some()
            && match &expr.kind {
                ExprKind::Local(local) => self.inner.contains(local),
                ExprKind::Generate(..) => {
                    holds(expr, &|it| it.local().is_some() && self.is_rolled_sequence(it))
                }
                _ => expr.operands().any(|operand| self.is_rolled_sequence(operand)),
            }
    }
}

/// Some rolls, and all that is needed of them.
#[derive(Default)]
struct Region {
    lets: Vec<Statement>,
    results: Vec<Expr>,
}

/// Merges the regions that begin with `block`. Gives how many of its statements need no further look.
fn merge(body: &mut Body, block: &mut Vec<Statement>) -> usize {
    let is_straight = |it: &&Statement| matches!(it, Statement::Let(..) | Statement::Score(_));
    let straight = block.iter().take_while(is_straight).count();
    let (mut roles, assigned) =
        (Roles { inner: Locals::new(), late: set_in(block) }, assigned_in(block));
    let (mut before, mut lets, mut outside) = (Vec::new(), Vec::new(), Vec::new());
    // Each statement of `outside` has a mark, which is its local if it stands for one of the `lets`.
    let (mut marks, mut scores, mut settled) = (Vec::new(), Scores::default(), straight);
    for (place, statement) in block[..straight].iter().enumerate() {
        let mut statement = statement.clone();
        if let Some(sum) = scores.add(body, &roles, &statement) {
            statement = sum;
        }
        let mut mark = None;
        if let Statement::Let(local, value) = &statement {
            let read = inputs(value);
            let is_known = read.is_disjoint(&roles.late) && !assigned.contains(local);
            if is_known && !value.rolls && read.is_disjoint(&roles.inner) {
                roles.late.remove(local);
                before.push(statement);
                continue;
            } else if is_known && roles.is_inner(value) {
                roles.late.remove(local);
                roles.inner.insert(*local);
                lets.push(statement.clone());
                mark = Some(*local);
            } else if value.rolls {
                settled = settled.min(place);
            }
        }
        if mark.is_none() {
            outside.push(statement);
        }
        marks.push(mark);
    }
    if let Some(score) = scores.finish() {
        outside.push(score);
        marks.push(None);
    }
    outside.extend_from_slice(&block[straight..]);
    let mut kept = &body.observed_in(block) & &roles.inner;
    let regions = Regions::find(body, &roles, (&lets, &mut outside), &mut kept);
    let Some(mut replacements) = regions.outline(body, &roles, (lets, &mut outside), &kept) else {
        return settled;
    };
    let (mut outside, mut settled) = (outside.into_iter(), None);
    *block = before;
    for mark in marks {
        match mark {
            Some(local) => block.extend(replacements.remove(&local).into_iter().flatten()),
            None => {
                block.extend(outside.next());
                settled = settled.or(block.last().is_some_and(is_draw).then(|| block.len() - 1));
            }
        }
    }
    let settled = settled.unwrap_or(block.len());
    block.extend(outside);
    settled
}

/// The sum of the rolled scores of one straight stretch. They have one sign, so that their sum is 0 only
/// if all are.
#[derive(Default)]
struct Scores {
    sum: Option<Expr>,
    /// Whether they are the other side's, and the ends of their sum.
    is_negated: bool,
    ends: (i64, i64),
}

impl Scores {
    /// A `let` of the new sum, if `statement` is a score that can join it.
    fn add(&mut self, body: &mut Body, roles: &Roles, statement: &Statement) -> Option<Statement> {
        let Statement::Score(amount) = statement else { return None };
        let (amount, is_negated) = match &amount.kind {
            ExprKind::Apply(Operation::Negate, operands) => (&operands[0], true),
            _ => (amount, false),
        };
        let ExprKind::Apply(Operation::Convert, whole) = &amount.kind else { return None };
        let (low, high) = body.extent(&whole[0]).ends();
        let ends = (self.ends.0.checked_add(low.min(0))?, self.ends.1.checked_add(high.max(0))?);
        let is_alike =
            (self.sum.is_none() || is_negated == self.is_negated) && (ends.0 == 0 || ends.1 == 0);
        (is_alike && ends.0 > i64::MIN && roles.is_inner(&whole[0])).then_some(())?;
        let sum = self
            .sum
            .take()
            .into_iter()
            .fold(whole[0].clone(), |own, it| it.with(Operation::Add, own));
        let mut out = Vec::new();
        *self = Self { sum: Some(body.bind(sum, &mut out)), is_negated, ends };
        out.pop()
    }

    fn finish(self) -> Option<Statement> {
        let fraction = |operation, it: Expr| Expr {
            span: it.span,
            ..Expr::apply(operation, vec![it], Type::Fraction, Default::default())
        };
        let amount = fraction(Operation::Convert, self.sum?);
        Some(Statement::Score(if self.is_negated {
            fraction(Operation::Negate, amount)
        } else {
            amount
        }))
    }
}

/// The inner locals, by the regions that they fall into. Each goes by its first local.
struct Regions {
    firsts: BTreeMap<LocalId, LocalId>,
    /// The expressions outside that a region could give, in place of locals that are needed for nothing else.
    results: Vec<Expr>,
}

/// Shows `visit` each largest expression of `outside` that a region may work out.
fn for_each_result(
    body: &mut Body,
    roles: &Roles,
    outside: &mut [Statement],
    mut visit: impl FnMut(&mut Body, &mut Expr),
) {
    search(outside, true, &mut |expr, is_sure| {
        // A list that is only made to be reduced is never made.
        let is_list = matches!(
            expr.kind,
            ExprKind::Generate(..) | ExprKind::Apply(Operation::Gather | Operation::Range, _)
        );
        // A score that is seen to be whole needs no check.
        let is_whole =
            matches!(&expr.kind, ExprKind::Apply(Operation::Convert, it) if it[0].ty == Type::Int);
        let is_result = !is_whole
            && !is_list
            && !expr.rolls
            && roles.is_inner(expr)
            && (is_sure || body.is_harmless(expr));
        is_result.then(|| visit(body, expr)).is_some() || inputs(expr).is_disjoint(&roles.inner)
    });
}

impl Regions {
    /// Adds the locals that are needed as they are to `kept`.
    fn find(
        body: &mut Body,
        roles: &Roles,
        (lets, outside): (&[Statement], &mut [Statement]),
        kept: &mut Locals,
    ) -> Self {
        let mut results = Vec::new();
        for_each_result(body, roles, outside, |_, expr| match expr.local() {
            Some(local) => _ = kept.insert(local),
            None => results.push(expr.clone()),
        });
        results.retain(|result| !(&inputs(result) & &roles.inner).is_subset(kept));
        let mut firsts = BTreeMap::new();
        let mut join = |locals: Locals| {
            let old = Locals::from_iter(locals.iter().map(|it| *firsts.entry(*it).or_insert(*it)));
            let first = old.first().copied();
            firsts
                .values_mut()
                .filter(|own| old.contains(own))
                .for_each(|own| *own = first.unwrap_or(*own));
        };
        for statement in lets {
            if let Statement::Let(local, value) = statement {
                join(&(&inputs(value) & &roles.inner) | &Locals::from([*local]));
            }
        }
        results.iter().for_each(|result| join(&inputs(result) & &roles.inner));
        Self { firsts, results }
    }

    /// The region that `expr` reads.
    fn of(&self, expr: &Expr) -> Option<LocalId> {
        inputs(expr).iter().find_map(|local| self.firsts.get(local)).copied()
    }

    /// Makes a function of each region that gains by it, and has `outside` read their results. Gives what
    /// takes the place of each of the `lets`, unless none gains.
    fn outline(
        mut self,
        body: &mut Body,
        roles: &Roles,
        (lets, outside): (Vec<Statement>, &mut [Statement]),
        kept: &Locals,
    ) -> Option<BTreeMap<LocalId, Vec<Statement>>> {
        let (mut regions, mut replacements) = (BTreeMap::<_, Region>::new(), BTreeMap::new());
        for statement in lets {
            let Statement::Let(local, value) = &statement else { continue };
            let region = regions.entry(self.firsts[local]).or_default();
            region.results.extend(kept.contains(local).then(|| body.read(*local, value.span)));
            replacements.insert(*local, vec![statement.clone()]);
            region.lets.push(statement);
        }
        for result in std::mem::take(&mut self.results) {
            regions.get_mut(&self.of(&result)?)?.results.push(result);
        }
        regions.retain(|_, region| region.gains(body, kept));
        let mut parts = BTreeMap::new();
        for (name, region) in regions {
            parts.insert(name, region.outline(body, kept, &mut replacements));
        }
        (!parts.is_empty()).then_some(())?;
        for_each_result(body, roles, outside, |_, expr| {
            if !(&inputs(expr) & &roles.inner).is_subset(kept)
                && let Some(part) = self.of(expr).and_then(|name| parts.get_mut(&name)?.next())
            {
                *expr = Expr { span: expr.span, ..part };
            }
        });
        Some(replacements)
    }
}

impl Region {
    fn locals(&self) -> impl Iterator<Item = (LocalId, &Expr)> {
        self.lets.iter().filter_map(|it| {
            if let Statement::Let(id, value) = it { Some((*id, value)) } else { None }
        })
    }

    fn gains(&self, body: &mut Body, kept: &Locals) -> bool {
        let rolls = Locals::from_iter(self.locals().filter(|it| it.1.rolls).map(|it| it.0));
        let (outcomes, arguments) = (body.count(&rolls), body.count(&live_before(&self.lets)));
        let results: f64 = self.results.iter().map(|it| body.extent(it).count(&it.ty)).product();
        let has_sequence = rolls.iter().any(|roll| body.locals[roll.0].ty.collection().is_some());
        !rolls.is_subset(kept)
            && (rolls.len() > 1 || has_sequence || results < outcomes)
            && (outcomes >= FEW_OUTCOMES || arguments <= MOST_ARGUMENTS)
    }

    /// Makes it a function. Gives what reads each of its results that is no local.
    fn outline(
        self,
        body: &mut Body,
        kept: &Locals,
        replacements: &mut BTreeMap<LocalId, Vec<Statement>>,
    ) -> std::vec::IntoIter<Expr> {
        let (locals, spans): (Vec<_>, Vec<_>) = self.locals().map(|it| (it.0, it.1.span)).unzip();
        let (extents, span) =
            (Vec::from_iter(self.results.iter().map(|it| body.extent(it))), spans[0]);
        let (mut results, count) = (self.results, extents.len());
        let (result, extent) = match count {
            1 => (results.remove(0), extents[0].clone()),
            _ => (Expr::tuple(results, span), Extent::Parts(extents.into())),
        };
        let ty = result.ty.clone();
        let (id, call) = body.outline(self.lets, Expr { span, ..result });
        Body::of_function(body.functions, body.analysis, id.0, |it, block| {
            chains::apply(it, block, &ty)
        });
        let whole = body.temporary(ty, extent);
        let read = body.read(whole, span);
        let parts =
            (0..count).map(|place| if count == 1 { read.clone() } else { read.part(place) });
        let (mut parts, mut first) =
            (Vec::from_iter(parts).into_iter(), Some(Statement::Let(whole, call)));
        for local in locals {
            let part = kept.contains(&local).then(|| parts.next()).flatten();
            body.has_dropped_name |= part.is_none() && body.locals[local.0].rolled;
            let own = first.take().into_iter().chain(part.map(|part| Statement::Let(local, part)));
            replacements.insert(local, own.collect());
        }
        parts
    }
}
