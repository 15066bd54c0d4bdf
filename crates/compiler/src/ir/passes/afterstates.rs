//! Afterstates: where little is live before the last rolls of a turn, that point becomes a position.
//!
//! Its turn is then written and backed up once, for all the plays that come to it. It has no decision, and
//! only the solver ever sees it.

use bestchance_lang::program::{Field, LocalId, RuleId};
use bestchance_lang::{Collection, Type};

use super::body::Body;
use crate::ir::extent::Extent;
use crate::ir::flow::{Locals, Onward, after_block, bound_in, inputs, live_before, search};
use crate::ir::tree::{ExprKind, Goto, Local, Rule, Statement};

/// An afterstate's turn should have this many outcomes, and that many plays should come to it.
const FEWEST_OUTCOMES: f64 = 32.0;
const FEWEST_ARRIVALS: f64 = 8.0;
/// Unless they are few, there may be this many afterstates for each position that leads to them.
const MOST_PER_POSITION: f64 = 8.0;
const FEW_STATES: f64 = (1 << 20) as f64;
/// What a roll counts as, if nothing is known of its outcomes.
const UNKNOWN_OUTCOMES: f64 = 8.0;
/// The most items in a field of an afterstate, and the most afterstates.
const MOST_ITEMS: usize = 64;
const MOST_RULES: usize = 64;

/// Makes afterstates of `block`, which is a turn of the rule at `id`.
pub(super) fn apply(body: &mut Body, rules: &mut Vec<Rule>, id: usize, block: &mut Vec<Statement>) {
    let positions = positions(body, &rules[id]);
    Cutter { body, rules, id, positions }.cut(block, 1.0);
}

/// About how many positions `rule` has.
pub(super) fn positions(body: &Body, rule: &Rule) -> f64 {
    body.count(&Vec::from_iter((0..rule.fields.len()).map(LocalId)))
}

struct Cutter<'c, 'a> {
    body: &'c mut Body<'a>,
    rules: &'c mut Vec<Rule>,
    id: usize,
    /// About how many positions the rule has.
    positions: f64,
}

impl Cutter<'_, '_> {
    /// About so many `paths` lead from each position to `block`.
    fn cut(&mut self, block: &mut Vec<Statement>, mut paths: f64) {
        for place in 0..block.len() {
            match &mut block[place] {
                Statement::Let(local, value) if value.rolls => {
                    let outcomes = self.outcomes(*local);
                    if paths > 1.0 && self.split(block, place, paths).is_some() {
                        return;
                    }
                    paths *= outcomes;
                }
                Statement::Choose(choose) => {
                    for each in &mut choose.moves {
                        let moves = self.body.count(&each.arguments);
                        self.cut(
                            &mut each.body,
                            paths * if moves.is_finite() { moves } else { 1.0 },
                        );
                    }
                    choose.otherwise.iter_mut().for_each(|inner| self.cut(inner, paths));
                }
                other => other.blocks_mut().into_iter().for_each(|inner| self.cut(inner, paths)),
            }
        }
    }

    fn outcomes(&self, roll: LocalId) -> f64 {
        Some(self.body.count([&roll])).filter(|&count| count < 1e9).unwrap_or(UNKNOWN_OUTCOMES)
    }

    /// About the leaves of the turn that `block` writes.
    fn leaves(&self, block: &[Statement]) -> f64 {
        block.iter().rev().fold(1.0, |later, statement| match statement {
            Statement::Let(local, value) if value.rolls => self.outcomes(*local) * later,
            other => {
                other.blocks().into_iter().map(|inner| self.leaves(inner)).fold(later, f64::max)
            }
        })
    }

    /// Ends `block` with a step to an afterstate for its statements from `place` on, if that pays.
    fn split(&mut self, block: &mut Vec<Statement>, place: usize, paths: f64) -> Option<()> {
        let (before, rest) = block.split_at(place);
        (may_begin(rest, self.rules) && self.leaves(rest) >= FEWEST_OUTCOMES).then_some(())?;
        let (mut rest, span) = (rest.to_vec(), rest[0].exprs()[0].span);
        drop_final_fields(&mut rest);
        let mut lets = self.anticipate(&mut rest);
        // What follows from the other live locals is worked out again.
        for statement in before.iter().rev() {
            let live = live_before(&rest);
            if let Statement::Let(local, value) = statement
                && live.contains(local)
                && !value.rolls
                && inputs(value).is_subset(&live)
            {
                rest.insert(0, statement.clone());
            }
        }
        let live = Vec::from_iter(live_before(&rest));
        pays(self.body.count(&live), self.positions, paths).then_some(())?;
        let own = |&local| field(self.body, &self.rules[self.id], local);
        let fields = live.iter().map(own).collect::<Option<_>>()?;

        let (mut locals, id) = (self.body.detach(&live, &mut rest), self.rules.len());
        let name = self.rules[self.id].name.clone();
        self.rules.push(Rule::new(name, span, fields));
        let inner = &mut Body::new(self.body.functions, self.body.analysis, &mut locals, &[]);
        apply(inner, self.rules, id, &mut rest);
        (self.rules[id].locals, self.rules[id].body) = (locals, rest);

        let fields = live.into_iter().map(|local| self.body.read(local, span)).collect();
        block.truncate(place);
        block.append(&mut lets);
        block.push(Statement::Goto(Goto { rule: RuleId(id), fields, passes: false }));
        Some(())
    }

    /// Takes the expressions out of `rest` that can be worked out before it, and that have no more values
    /// than the locals which they would let die. Gives their `let`s.
    fn anticipate(&mut self, rest: &mut [Statement]) -> Vec<Statement> {
        let (late, mut needed, mut lets) = (bound_in(rest), Locals::new(), Vec::new());
        for takes in [false, true] {
            search(rest, true, &mut |expr, is_sure| {
                let read = inputs(expr);
                if let Some(local) = expr.local() {
                    needed.insert(local);
                    return true;
                } else if read.is_empty() || takes && read.is_subset(&needed) {
                    return true;
                }
                let is_early = !expr.rolls
                    && !matches!(expr.kind, ExprKind::Distribution(_))
                    && read.is_disjoint(&late)
                    && (is_sure || self.body.is_harmless(expr));
                let extent = is_early.then(|| self.body.extent(expr));
                let is_fewer = |it: &Extent| it.count(&expr.ty) <= self.body.count(&read);
                let pays = extent.is_some_and(|it| is_fewer(&it) && shape(&expr.ty, &it).is_some());
                if pays && takes {
                    *expr = self.body.bind(expr.take(), &mut lets);
                }
                pays
            });
        }
        lets
    }
}

/// Whether `rest` can be the turn of an afterstate, beside these `rules`.
pub(super) fn may_begin(rest: &[Statement], rules: &[Rule]) -> bool {
    let decides = rest.iter().any(|it| it.holds(|it| matches!(it, Statement::Choose(_))));
    !decides && after_block(rest) == Onward::Never && rules.len() < MOST_RULES
}

/// Whether so many `states` of an afterstate repay themselves, where each of the `positions` has that many `paths`
/// to them.
pub(super) fn pays(states: f64, positions: f64, paths: f64) -> bool {
    let is_small = states <= FEW_STATES.max(MOST_PER_POSITION * positions);
    states.is_finite() && is_small && states * FEWEST_ARRIVALS <= positions * paths
}

/// A field that can hold `local`. It has no name, unless it is one of those of `rule`.
pub(super) fn field(body: &Body, rule: &Rule, local: LocalId) -> Option<Field> {
    let Local { ty, extent, .. } = &body.locals[local.0];
    rule.fields.get(local.0).cloned().or_else(|| {
        let (length, shortest, range) = shape(ty, extent)?;
        Some(Field { name: "".into(), span: rule.span, ty: ty.clone(), length, shortest, range })
    })
}

/// The `length`, `shortest` and `range` of a [`Field`].
type Shape = (Option<usize>, Option<usize>, Option<(i64, i64)>);

/// That of a field which holds every `ty` of this `extent`, if there is a small one.
fn shape(ty: &Type, extent: &Extent) -> Option<Shape> {
    let is_simple = |ty: &Type| matches!(ty, Type::Int | Type::Bool | Type::Word(_));
    if is_simple(ty) {
        return Some((None, None, Some(extent.ends()).filter(|&it| it != (i64::MIN, i64::MAX))));
    }
    let ((fewest, most), (low, high)) = (extent.lengths(), extent.item().ends());
    let width = high.abs_diff(low);
    match ty.collection().filter(|_| is_simple(ty.part(0)))? {
        Collection::Set => (width < MOST_ITEMS as u64).then_some((None, None, Some((low, high)))),
        _ if most > MOST_ITEMS || width > u32::MAX.into() || low == i64::MIN => None,
        _ => Some((Some(most), (fewest < most).then_some(fewest), Some((low, high)))),
    }
}

/// They speak of the author's position, and the solver has no use for them.
pub(super) fn drop_final_fields(block: &mut Vec<Statement>) {
    block.retain(|statement| !matches!(statement, Statement::FinalFields(_)));
    block.iter_mut().flat_map(Statement::blocks_mut).for_each(drop_final_fields);
}
