//! The solver for games with private information, in which a value belongs to what a side knows, and to no position.
//!
//! The interpreter unfolds the true states. They are cut into rounds where no secret is left, and each round is laid
//! out in sequence form. Regret minimisation or an interior-point method proposes strategies. Two best responses, in
//! intervals or in fractions, are the bounds, whatever those did.
//!
//! This crate is internal: its API may change in any release.

mod game;
mod solution;
mod solve;
mod study;

use bestchance_lang::Diagnostic;
use bestchance_solver::{Fraction, Limit};
pub use game::label::{Label, Sort};
pub use game::trail::side_name;
pub use solution::Solution;
pub use solve::equilibrium::Aim;
pub use study::advice::{Advice, Row};
pub use study::conduct::{Conduct, Listing, Profile};
pub use study::record::Record;
pub use study::standpoint::{Opening, Standpoint};
pub use study::table::{Happening, Table, Turn};

/// A lower and an upper bound.
pub type Ends = [Fraction; 2];

/// Why there is no answer.
#[derive(Clone, Debug)]
pub enum Stop {
    /// The rules or the question will not do, or the game is too large.
    Refused(Box<Diagnostic>),
    /// The budget ran out.
    Limit(Limit),
}

impl From<Limit> for Stop {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl From<Diagnostic> for Stop {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Refused(Box::new(diagnostic))
    }
}
