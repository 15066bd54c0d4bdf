//! Afterstates: where little is live before the last rolls of a turn, that point becomes a position.
//!
//! Its turn is then written and backed up once, for all the plays that come to it. It has no decision, and
//! only the solver ever sees it.

use bestchance_lang::program::{Field, LocalId, RuleId};
use bestchance_lang::{Collection, Span, Type};

use super::body::Body;
use super::products;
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
const UNKNOWN_OUTCOMES: f64 = products::FEWEST_OUTCOMES;
/// The most items in a field of an afterstate, and the most afterstates.
const MOST_ITEMS: usize = 64;
const MOST_RULES: usize = 64;

/// Makes afterstates of `block`, which is a turn of the rule at `id`.
pub(super) fn apply(body: &mut Body, rules: &mut Vec<Rule>, id: usize, block: &mut Vec<Statement>) {
    let positions = positions(body, &rules[id]);
    let has_no_rows =
        !rules[id].is_private && products::has_no_rows(body, block, rules[id].fields.len());
    Cutter { body, rules, id, positions, has_no_rows }.cut(block, 1.0);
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
    /// Whether its turns may be cut as [products].
    has_no_rows: bool,
}

/// The rule at `id`, while afterstates are made of its turn.
pub(super) struct Site<'s, 'a> {
    pub body: &'s mut Body<'a>,
    pub rules: &'s mut Vec<Rule>,
    pub id: usize,
}

impl Site<'_, '_> {
    /// Makes an afterstate with the fields `live` and the turn `rest`, which `mark` may then say more of. Gives the step
    /// to it, unless one of those locals fits no field.
    pub fn step(
        &mut self,
        live: Vec<LocalId>,
        mut rest: Vec<Statement>,
        span: Span,
        mark: impl FnOnce(&mut Rule),
    ) -> Option<Statement> {
        let own = |&local| field(self.body, &self.rules[self.id], local);
        let fields = live.iter().map(own).collect::<Option<_>>()?;
        let (mut locals, id) = (self.body.detach(&live, &mut rest), self.rules.len());
        self.rules.push(Rule::new(self.rules[self.id].name.clone(), span, fields));
        mark(&mut self.rules[id]);
        let inner = &mut Body::new(self.body.functions, self.body.analysis, &mut locals, &[]);
        apply(inner, self.rules, id, &mut rest);
        (self.rules[id].locals, self.rules[id].body) = (locals, rest);
        let fields = live.into_iter().map(|local| self.body.read(local, span)).collect();
        Some(Statement::Goto(Goto { rule: RuleId(id), fields, passes: false }))
    }
}

impl<'a> Cutter<'_, 'a> {
    /// About so many `paths` lead from each position to `block`.
    fn cut(&mut self, block: &mut Vec<Statement>, mut paths: f64) {
        for place in 0..block.len() {
            match &mut block[place] {
                Statement::Let(local, value) if value.rolls => {
                    let outcomes = self.outcomes(*local);
                    let (before, rest) = block.split_at(place);
                    if paths > 1.0
                        && may_begin(rest, self.rules)
                        && let Some(step) =
                            self.shared(before, rest, paths).or_else(|| self.private(before, rest))
                    {
                        block.splice(place.., step);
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

    /// The step to an afterstate that takes the place of `rest`, if many plays would come to it.
    fn shared(
        &mut self,
        before: &[Statement],
        rest: &[Statement],
        paths: f64,
    ) -> Option<Vec<Statement>> {
        (self.leaves(rest) >= FEWEST_OUTCOMES).then_some(())?;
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
        lets.push(self.site().step(live, rest, span, |_| {})?);
        Some(lets)
    }

    /// The same, if `rest` is the second factor of a [product](products).
    fn private(&mut self, before: &[Statement], rest: &[Statement]) -> Option<Vec<Statement>> {
        let roll = before.iter().rev().find_map(|statement| match statement {
            Statement::Let(local, value) if value.rolls => Some(*local),
            _ => None,
        })?;
        let fewest = self.outcomes(roll).min(self.leaves(rest));
        (self.has_no_rows && fewest >= products::FEWEST_OUTCOMES).then_some(())?;
        let (mut rest, span) = (rest.to_vec(), rest[0].exprs()[0].span);
        drop_final_fields(&mut rest);
        let mut lets = products::take_early_lets(&mut rest);
        lets.append(&mut self.anticipate(&mut rest));
        products::is_factor(self.body, (roll, before.iter().chain(&lets)), &rest).then_some(())?;
        // With every field, it falls in the stage and the task of its position.
        let mut live = live_before(&rest);
        live.extend((0..self.rules[self.id].fields.len()).map(LocalId));
        lets.push(self.site().step(Vec::from_iter(live), rest, span, |it| it.is_private = true)?);
        Some(lets)
    }

    fn site(&mut self) -> Site<'_, 'a> {
        Site { body: self.body, rules: self.rules, id: self.id }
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
