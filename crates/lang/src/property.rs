//! What a program was made to find out about a model.

use std::cmp::Ordering;

use bestchance_solver::Fraction;

use crate::diagnostic::Diagnostic;

/// The question that a program puts about a model, where rules would have a goal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Property {
    /// As it was written, on one line.
    pub text: String,
    /// What the value is held against, if the answer is true or false.
    pub threshold: Option<Threshold>,
    /// The field that counts steps, if play ends after a fixed number of them.
    pub horizon: Option<Horizon>,
    /// Whether a chance or a reward may be the [approximation](crate::enclosure::Enclosed::Approximate)
    /// of an irrational number. No reward is negative then.
    pub is_rounded: bool,
    /// Whether the first release may have given the model or the property another value.
    pub is_revised: bool,
    /// What is amiss in the text, and stops nothing.
    pub warning: Option<Diagnostic>,
}

/// A field of the first rule that each of its turns raises by 1. No other rule is come back to.
///
/// But for that field, a position has the same turn at all steps before `due`, and the same at all from there up to,
/// not with, `last`. At `last` its turn ends the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Horizon {
    /// Its place.
    pub field: usize,
    /// The step from which a target counts.
    pub due: i64,
    /// The last step.
    pub last: i64,
}

/// A claim that a value lies above or below a number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Threshold {
    /// A lower and an upper bound on the number. They are equal unless it may be irrational.
    pub bounds: [Fraction; 2],
    /// How the value must compare with it: `Less` or `Greater`.
    pub wanted: Ordering,
    /// Whether it may also be equal.
    pub or_equal: bool,
}

impl Threshold {
    /// Whether the claim holds for a value that compares so with the number.
    pub fn admits(&self, found: Ordering) -> bool {
        found == self.wanted || (self.or_equal && found == Ordering::Equal)
    }
}
