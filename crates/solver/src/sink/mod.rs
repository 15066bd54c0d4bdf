//! What is kept of a solved stage.
//!
//! An answer needs only the values of its [roots]. Further questions need the frontier, which is
//! [kept](Kept), or only its [first stages](FirstStages). A saved solution streams to a [journal], and is read back from a [source]. Tables and
//! statistics [tour] the frontier, from the start of the game to its end.

pub(crate) mod journal;
pub(crate) mod roots;
pub(crate) mod source;
pub(crate) mod tour;

use hashbrown::HashSet;

use crate::model::order::Order;
use crate::model::trouble::Trouble;
use crate::number::Arithmetic;
use crate::schedule::forward::Stage;
use crate::task::Keeping;
use crate::task::frontier::Finished;
use crate::task::positions::Findings;

/// Sees each stage, from the last to the first.
pub(crate) trait Sink<A: Arithmetic> {
    /// What the tasks of `level` must keep for it.
    fn keeping(&self, level: i64) -> Keeping;

    /// Fills `stage` in, if an earlier solve has left its values, and tells what that had found by then.
    fn recall(&mut self, _: &Order, _stage: &mut Finished<A>) -> Result<Option<Findings>, Trouble> {
        Ok(None)
    }

    /// Takes what it wants of the `stage` of a level. The findings are those of the whole solve so far.
    fn take(&mut self, _: &Order, _stage: (i64, &Finished<A>), _: Findings) -> Result<(), Trouble> {
        Ok(())
    }

    /// The memory that the frontier may spend on stages which the solve no longer needs.
    fn spare_bytes(&self) -> usize {
        0
    }

    /// Whether the stage of `level` must stay in the frontier in any case.
    fn pins(&self, _level: i64) -> bool {
        false
    }
}

/// Keeps the frontier. If it grows too large, the end of the game goes first, as that is the soonest
/// solved again.
pub(crate) struct Kept {
    pub most_bytes: usize,
    /// Those of the roots.
    pub levels: HashSet<i64>,
}

impl<A: Arithmetic> Sink<A> for Kept {
    fn keeping(&self, _: i64) -> Keeping {
        Keeping::Cuts
    }

    fn spare_bytes(&self) -> usize {
        self.most_bytes
    }

    fn pins(&self, level: i64) -> bool {
        self.levels.contains(&level)
    }
}

/// Keeps as much of the frontier as the positions up to some level need, whether or not they are entries.
pub(crate) struct FirstStages {
    last: i64,
    /// The levels that those stages lead to.
    levels: HashSet<i64>,
}

impl FirstStages {
    /// For those of the `stages` whose level is at most `last`.
    pub fn new(stages: &[Stage], last: i64) -> Self {
        let own = stages.iter().take_while(|stage| stage.level <= last);
        let levels = own.flat_map(|stage| stage.discovered.iter().copied());
        Self { last, levels: levels.collect() }
    }
}

impl<A: Arithmetic> Sink<A> for FirstStages {
    fn keeping(&self, level: i64) -> Keeping {
        if level <= self.last { Keeping::Cuts } else { Keeping::Nothing }
    }

    fn pins(&self, level: i64) -> bool {
        level <= self.last || self.levels.contains(&level)
    }
}
