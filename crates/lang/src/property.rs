//! What a program was made to find out about a model.

use std::cmp::Ordering;

use bestchance_solver::Fraction;

use crate::diagnostic::Diagnostic;
use crate::input::Setting;

/// The question that a program puts about a model, where rules would have a goal.
#[derive(Clone, Debug)]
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
    /// Set if the answer takes other solves. The program then only names states and moves, and its turns are faults.
    pub formula: Option<Formula>,
}

/// A property that is more than one operator on the states as they are written.
#[derive(Clone, Debug)]
pub struct Formula {
    /// What it gives.
    pub form: Form,
    /// Those that the model was loaded with.
    pub settings: Vec<Setting>,
}

/// What a [`Formula`] gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The value of one game, once the formulas within its path are settled.
    Operator,
    /// Values of one operator, which the program's objective tells.
    Filtered,
    /// Any other number.
    Number,
    /// True or false.
    Truth,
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
    /// Whether the claim holds, if bounds on the value tell. `compared` gives the order of the lower bound (0) or
    /// the upper (1) and a number.
    pub fn verdict(&self, compared: impl Fn(usize, &Fraction) -> Ordering) -> Option<bool> {
        let [low, high] = &self.bounds;
        let [lower, upper] = [compared(0, high), compared(1, low)].map(|it| self.admits(it));
        (lower == upper).then_some(lower)
    }

    /// Whether the claim holds for a value that compares so with the number.
    pub fn admits(&self, found: Ordering) -> bool {
        found == self.wanted || (self.or_equal && found == Ordering::Equal)
    }
}
