//! One thread's share of a stage.

use super::order::Order;
use super::shape::Ends;
use super::shelf::Shelf;
use crate::game::{Measure, Objective};

/// What all tasks of a solve have in common.
pub(super) struct Setting<'a> {
    pub order: &'a Order,
    pub objective: Objective,
    /// What each position on a cycle gives away, as a share of its value.
    pub fee: f64,
}

impl Setting<'_> {
    #[inline(always)]
    pub fn is_chance(&self) -> bool {
        self.objective.measure == Measure::Chance
    }

    /// The sum of the two players' values.
    #[inline(always)]
    pub fn total(&self) -> Ends {
        if self.is_chance() { [-1.0, 1.0] } else { [0.0; 2] }
    }
}

/// Some entries of one stage, to be solved with all that they lead to within it.
pub(super) struct Task<'a> {
    pub level: i64,
    pub entries: &'a [u64],
    /// Takes the values of their lines, one after another.
    pub values: &'a mut [Ends],
    /// Holds every entry of a later stage that they lead to.
    pub shelf: &'a Shelf,
}
