//! Why a solve by stages is given up. The walk then takes over, and explains what needs explaining.

use crate::budget::Limit;

#[derive(Debug)]
pub(crate) enum Trouble {
    /// The order does not hold on the step from the first key to the second.
    Disorder(Vec<u64>, Vec<u64>),
    /// A task of the survey has run the rules as often as it was allowed to.
    Unfinished,
    /// Rows are not worth their cost, or cannot be solved one after another.
    NotInRows,
    /// The game needs the walk's methods: it is thin, or has a fault, a hidden choice or a stubborn
    /// cycle.
    NeedsWalk,
    Limit(Limit),
}

impl From<Limit> for Trouble {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}
