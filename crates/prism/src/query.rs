//! A property with its names resolved, and brought into one of a few forms.

use std::sync::Arc;

use bestchance_lang::{Name, Source, Span, Threshold, Value};
use bestchance_solver::{Fraction, Side};

use crate::term::Term;

/// A part of a formula whose value in a state depends on other states.
pub enum Nested {
    /// `P`, `R` or `T`.
    Query(Query),
    /// `E` or `A`: the query, in which this side decides everything, the rolls too.
    Quantified(Side, Query),
    Filter(Filter),
}

pub struct Filter {
    pub operator: Reduction,
    pub operand: Term,
    pub states: Term,
    /// Whether it is plain that those are all initial.
    pub is_initial: bool,
    /// The place of the states, or else of the operator, and the text that it is in.
    pub span: Span,
    pub source: Arc<Source>,
}

/// What a filter makes of the values in its states.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reduction {
    /// `max` or `min`.
    Best(Side),
    /// `argmax` or `argmin`.
    WhereBest(Side),
    /// `exists` for the maximiser, and `forall` for the minimiser.
    Quantifier(Side),
    Count,
    Sum,
    Average,
    First,
    Only,
    Range,
    /// `print`, or `printall` if it lists zeros too.
    Print {
        has_zeros: bool,
    },
    /// `store`, which changes nothing.
    Identity,
}

impl Reduction {
    /// Whether it gives one value for all states.
    pub fn is_uniform(self) -> bool {
        !matches!(self, Self::WhereBest(_) | Self::Range | Self::Print { .. } | Self::Identity)
    }
}

/// One game on the states of a model.
#[derive(Clone)]
pub struct Query {
    pub goal: Goal,
    /// Which way the coalition, or the one who resolves all choices, wants the value.
    pub aim: Side,
    /// For each player, whether they are in the coalition.
    pub coalition: Vec<bool>,
    pub threshold: Option<Threshold>,
    /// The items of the reward structure.
    pub rewards: Vec<Reward>,
    /// The bounds on rewards that a path must meet at its target.
    pub quotas: Vec<Quota>,
    /// Whether the first release may have given it another value.
    pub is_revised: bool,
}

/// Where play begins.
pub struct Starts<'a> {
    /// There is at least one.
    pub states: &'a [Vec<Value>],
    /// Who picks among several. Without anyone, each is as likely.
    pub picker: Option<Side>,
}

#[derive(Clone)]
pub enum Goal {
    /// The probability that `right` holds at a step from `first` to `last`, and `left` at all before.
    /// If that is negated, 1 less.
    Until { left: Term, right: Term, first: i64, last: Option<i64>, is_negated: bool },
    /// The reward before the target, which is infinite if that is missed.
    Reaching(Term),
    /// The reward before the target, or in all if that is missed.
    Total(Term),
    /// The reward before the target, or 0 if that is missed. Its program is that of [`Total`](Self::Total).
    Forfeited(Term),
    /// The reward of this many steps.
    Within(i64),
    /// The state reward after this many steps.
    At(i64),
}

impl Goal {
    /// How far steps must be counted, if at all.
    pub fn counted_steps(&self) -> Option<i64> {
        match *self {
            Self::Until { first, last, .. } => last.or((first > 0).then_some(first)),
            Self::Within(steps) | Self::At(steps) => Some(steps),
            Self::Reaching(_) | Self::Total(_) | Self::Forfeited(_) => None,
        }
    }

    /// The sets of states that it is about.
    pub fn conditions(&mut self) -> Vec<&mut Term> {
        match self {
            Self::Until { left, right, .. } => vec![left, right],
            Self::Reaching(target) | Self::Total(target) | Self::Forfeited(target) => vec![target],
            Self::Within(_) | Self::At(_) => Vec::new(),
        }
    }
}

impl Query {
    /// The query whose target is never reached, in a model with so many `players`.
    pub fn everywhere(players: usize) -> Self {
        let (left, right) = (true.into(), false.into());
        Self {
            goal: Goal::Until { left, right, first: 0, last: None, is_negated: false },
            aim: Side::Maximiser,
            coalition: vec![true; players],
            threshold: None,
            rewards: Vec::new(),
            quotas: Vec::new(),
            is_revised: false,
        }
    }

    /// Whether a formula is nested in its conditions.
    pub fn is_nested(&self) -> bool {
        self.goal.clone().conditions().iter().any(|it| it.is_nested)
    }

    /// The number of fields that a position has after the variables. Each starts at 0.
    pub fn counters(&self) -> usize {
        usize::from(self.goal.counted_steps().is_some()) + self.quotas.len()
    }
}

#[derive(Clone)]
pub struct Reward {
    /// A state reward has none, not even an empty list.
    pub actions: Option<Vec<Name>>,
    pub guard: Term,
    pub amount: Term,
    /// Whether that may only approximate the number that is written.
    pub is_rounded: bool,
    pub span: Span,
}

/// A range for the reward that has been gathered, counted in whole units.
#[derive(Clone)]
pub struct Quota {
    pub rewards: Vec<Reward>,
    /// How many units make a reward of 1.
    pub units: Fraction,
    pub least: i64,
    /// It is at least -1.
    pub most: Option<i64>,
}

impl Quota {
    /// The count that stands for all greater ones too.
    pub fn cap(&self) -> i64 {
        self.most.map_or(self.least, |most| most + 1)
    }
}
