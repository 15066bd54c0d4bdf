//! Why a solve ends without a value.

use super::game::{Game, Halt};
use super::tape::Tape;
use crate::budget::{Budget, Limit};

/// Why a solve ended without a value. The solver's [`Trace`](crate::Trace) tells where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop<F> {
    /// The rules go wrong at the last position of the play.
    Fault(F),
    /// Endless play keeps its points, and can score for ever along these keys. The first turn
    /// scores, and the last key is the first again.
    ScoringLoop(Vec<Vec<u64>>),
    /// A value is too large for this arithmetic.
    Overflow,
    /// There are hidden choices on a cycle, and the arithmetic is exact. Or endless play can be
    /// infinite, on a cycle with hidden choices that is beyond the methods.
    NoMethod,
    /// A [`Source`](crate::Source) or a [`Journal`](crate::Journal) has failed, and knows why.
    Storage,
    /// The budget ran out.
    Limit(Limit),
}

impl<F> From<Limit> for Stop<F> {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl<F> From<Halt<F>> for Stop<F> {
    fn from(halt: Halt<F>) -> Self {
        match halt {
            Halt::Fault(fault) => Self::Fault(fault),
            Halt::Limit(limit) => Self::Limit(limit),
        }
    }
}

impl<F> Stop<F> {
    /// The same, with what `convert` makes of a fault.
    pub fn map_fault<G>(self, convert: impl FnOnce(F) -> Halt<G>) -> Stop<G> {
        match self {
            Self::Fault(fault) => convert(fault).into(),
            Self::ScoringLoop(keys) => Stop::ScoringLoop(keys),
            Self::Overflow => Stop::Overflow,
            Self::NoMethod => Stop::NoMethod,
            Self::Storage => Stop::Storage,
            Self::Limit(limit) => Stop::Limit(limit),
        }
    }
}

impl Stop<()> {
    /// The same in the terms of `game`, where it has come at the position `key`.
    pub(crate) fn explained<G: Game>(
        self,
        game: &mut G,
        key: &[u64],
        budget: &Budget,
    ) -> Stop<G::Fault> {
        self.map_fault(|()| {
            // A game writes the same turn every time, unless it runs out of something.
            let written = game.expand(key, &mut Tape::new(key.len(), budget));
            written.err().unwrap_or(Halt::Limit(Limit::Memory))
        })
    }
}
