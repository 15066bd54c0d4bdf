//! The finite part that is solved of a game with no largest position.
//!
//! A position beyond an edge of that part ends the game, with a payoff that is only known to lie between what the position
//! can be worth at least and at most. Replacing a position by its value changes no other value, so all bounds hold of the
//! whole game.

use bestchance_lang::program::{self as typed, LocalId, Operation, Position, RuleId};
use bestchance_lang::{Type, Value};
use bestchance_solver::Measure;

use super::explosions::CutDice;
use super::fields::{FieldId, downstream};
use super::tree::{Expr, ExprKind, Rule};

/// The [rarity](typed::Explosion::depth) of the explosions that are cut off at first, and the most.
const FIRST_RARITY: u32 = 48;
const MOST_RARITY: u32 = 4096;

/// How far one field, or each of its items, is followed in one direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub field: FieldId,
    /// 1 if the field rises without end, and -1 if it falls. The numbers below are multiplied by that.
    pub sign: i128,
    /// A value that play starts from, and how much further the field is followed.
    pub origin: i128,
    pub length: i128,
    /// About the most that the field gains in a turn.
    pub stride: i128,
}

/// Which positions and which explosions of dice are followed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cut {
    pub edges: Vec<Edge>,
    pub rarity: u32,
}

/// Where the play of a compiled game is cut off.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CutOff {
    /// Each field that grows, by its rule and its place there, and its last value that is followed.
    pub fields: Vec<(RuleId, usize, i64)>,
    /// If dice explode without limit: the fewest explosions that are followed of any.
    pub explosions: Option<i64>,
    /// The binary digits that a mean may lose, as what can follow such a die is so large.
    pub lost_digits: usize,
    /// Whether what lies beyond is bounded by a `worth` that the author has stated.
    pub is_assumed: bool,
}

impl Edge {
    /// The value that is so much `further` than the last which is followed.
    pub fn value(self, further: i128) -> i64 {
        let value = self.sign * (self.origin + self.length + further);
        value.clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    /// How far `position` has come, if it has the field.
    fn progress(self, position: &Position) -> Option<i128> {
        let value =
            position.fields.get(self.field.1).filter(|_| position.rule.0 == self.field.0)?;
        let items =
            if let Value::Items(items) = value { items } else { std::slice::from_ref(value) };
        items.iter().map(|item| self.sign * i128::from(item.int())).max()
    }
}

impl Default for Cut {
    fn default() -> Self {
        Self { edges: Vec::new(), rarity: FIRST_RARITY }
    }
}

impl Cut {
    /// Adds those of the `edges` that are new, if something bounds what lies beyond. Tells whether there are any.
    pub fn add(&mut self, source: &typed::Program, edges: Vec<Edge>) -> bool {
        let before = self.edges.len();
        for edge in edges {
            let is_bounded = source.objective.measure == Measure::Chance
                || source.rules[edge.field.0].worth.is_some();
            if is_bounded
                && self.edges.iter().all(|it| (it.field, it.sign) != (edge.field, edge.sign))
            {
                self.edges.push(edge);
            }
        }
        self.edges.len() > before
    }

    /// Whether `position` is cut off.
    pub fn excludes(&self, position: &Position) -> bool {
        self.edges.iter().any(|it| it.progress(position) > Some(it.origin + it.length))
    }

    /// Moves the edges on that `position` is near or beyond, with those of the fields that its values flow into.
    pub fn include(&mut self, rules: &[Rule], position: &Position) {
        for edge in self.edges.clone() {
            let is_near = |progress: &i128| *progress > edge.origin + edge.length / 2;
            let Some(progress) = edge.progress(position).filter(is_near) else { continue };
            let fed = downstream(rules, [edge.field].into());
            for own in
                self.edges.iter_mut().filter(|it| it.sign == edge.sign && fed.contains(&it.field))
            {
                own.origin = own.origin.max(progress);
            }
        }
    }

    /// The cut whose edges are `factor` times as far, and which follows dice further if there `are_dice`.
    pub fn grown(&self, factor: f64, are_dice: bool) -> Self {
        let grown = |edge: &Edge| Edge {
            length: ((edge.length as f64 * factor).ceil() as i128).min(1 << 64),
            ..*edge
        };
        let rarity = if are_dice { (self.rarity * 3 / 2).min(MOST_RARITY) } else { self.rarity };
        Self { edges: self.edges.iter().map(grown).collect(), rarity }
    }

    /// The condition that a position of `rule`, which has this `id`, is cut off, if any can be.
    pub(super) fn test(&self, id: usize, rule: &typed::Rule) -> Option<Expr> {
        let is_beyond = |edge: &Edge| {
            let typed::Field { ty, span, .. } = &rule.fields[edge.field.1];
            let mut value = Expr::new(ExprKind::Local(LocalId(edge.field.1)), ty.clone(), *span);
            if ty.is_compound() {
                let furthest = if edge.sign > 0 { Operation::Max } else { Operation::Min };
                value = Expr::apply(furthest, vec![value], Type::Int, *span);
            }
            let last = Expr::int(edge.value(0), *span);
            if edge.sign > 0 { value.exceeds(last) } else { last.exceeds(value) }
        };
        let each = self.edges.iter().filter(|edge| edge.field.0 == id).map(is_beyond);
        each.reduce(|first, second| first.picks(Expr::truth(true, rule.span), second))
    }

    /// Where it cuts `source` off, together with the cut of its `dice`.
    pub(super) fn summary(&self, source: &typed::Program, dice: Option<CutDice>) -> Option<CutOff> {
        let field = |it: &Edge| (RuleId(it.field.0), it.field.1, it.value(0));
        let fields = Vec::from_iter(self.edges.iter().map(field));
        let is_assumed = !fields.is_empty() && source.objective.measure == Measure::Score
            || dice.is_some_and(|it| it.is_assumed);
        let (explosions, lost_digits) =
            (dice.map(|it| it.explosions), dice.map_or(0, |it| it.bits as usize));
        (!fields.is_empty() || dice.is_some()).then_some(CutOff {
            fields,
            explosions,
            lost_digits,
            is_assumed,
        })
    }
}
