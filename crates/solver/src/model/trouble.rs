//! Why a part of a solve breaks off: so that another method or order takes over, or for good.

use super::stop::Stop;
use crate::budget::Limit;

#[derive(Debug)]
pub(crate) enum Trouble {
    /// The order does not hold on the step from the first key to the second.
    Disorder(Vec<u64>, Vec<u64>),
    /// The work has passed the cap that it was given.
    Unfinished,
    /// Rows are not worth their cost, or cannot be solved one after another.
    NotInRows,
    /// After this many positions of a run, a successor that crosses rows comes into its own stage.
    RunTooLong(u64),
    /// Stages hold too little work to repay setting them up.
    ThinStages,
    /// Templates cannot inline what their order leaves out.
    NotInlined,
    /// No order has been found, so the game is one task.
    NoOrder,
    /// Value iteration proves nothing on this cycle.
    NeedsAnalysis,
    /// The task has a component that is large enough to be solved in bulk.
    NeedsBulk,
    /// The position with this key has no value.
    NoValue(Stop<()>, Vec<u64>),
    Limit(Limit),
}

impl From<Limit> for Trouble {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl Trouble {
    /// What `stop` means, when it was met at the position `key`.
    #[cold]
    pub fn at(stop: impl Into<Stop<()>>, key: &[u64]) -> Self {
        match stop.into() {
            Stop::Limit(limit) => Self::Limit(limit),
            stop => Self::NoValue(stop, key.to_vec()),
        }
    }
}
