//! The turns of rows, as they are written for a task.

use std::ops::Range;

use crate::task::tally::Tally;

/// Where the values of a leaf are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    /// In the row of this `index`, which is of the task's own stage, from `place` on.
    Own,
    /// In the later stage's row that has this place among those that the task reads.
    Later,
    /// Among the values that the writer has stored, from `index` on. One that slides was gathered, and
    /// any other is an amount. Its `place` is then where the writer has its keys, or its name. In a turn that is
    /// divided, an amount may slide too.
    Stored,
}

#[derive(Clone, Copy)]
pub(super) struct Leaf {
    pub home: Home,
    pub index: u32,
    pub place: u32,
    /// Whether each position of the run reads the next value. The run is then longer than 1.
    pub slides: bool,
    pub passes: bool,
}

/// The turn of a run.
#[derive(Clone)]
pub(super) struct Turn {
    pub places: Range<u32>,
    /// There is none where the rules go wrong, nor in the forward pass.
    pub shape: Option<u32>,
    /// Among those of its row.
    pub leaves: Range<u32>,
    /// Whether every leaf slides along a row of the task, and does not pass.
    pub is_plain: bool,
    /// Whether a self-loop has been [divided out](super::rewrite) of it.
    pub is_divided: bool,
    /// Where the open weights of its shape begin among the writer's drifts.
    pub first_drift: u32,
}

#[derive(Default)]
pub(super) struct Turns {
    pub turns: Vec<Turn>,
    pub leaves: Vec<Leaf>,
}

impl Turns {
    pub fn clear(&mut self) {
        self.turns.clear();
        self.leaves.clear();
    }

    #[inline(always)]
    pub fn of(&self, row: &Row) -> (&[Turn], &[Leaf]) {
        (slice(&self.turns, &row.turns), slice(&self.leaves, &row.leaves))
    }
}

#[inline(always)]
pub(super) fn slice<'a, T>(items: &'a [T], range: &Range<u32>) -> &'a [T] {
    &items[range.start as usize..range.end as usize]
}

#[derive(Clone, Default)]
pub(super) struct Row {
    /// Whether its turns are those of an earlier task.
    pub is_kept: bool,
    pub turns: Range<u32>,
    pub leaves: Range<u32>,
    pub length: u32,
    /// What writing it took.
    pub tally: Tally,
    pub reads_itself: bool,
}
