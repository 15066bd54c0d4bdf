//! The turns of all the positions of a task.
//!
//! Positions are numbered as they are found, the entries first. [Exits](super::exits) have numbers
//! of their own.

use std::ops::Range;

use super::leaves::Leaves;
use crate::backup::shapes::Shapes;
use crate::budget::list::List;
use crate::budget::{Budget, Limit};

/// The bits of a leaf below its number.
pub(super) const PASSES: u32 = 1;
pub(super) const IS_EXIT: u32 = 2;

pub(super) struct Graph {
    /// The number of the shape of each position's turn.
    pub shapes: List<u32>,
    /// The leaves of those turns, one after another.
    pub leaves: Leaves,
    /// Whether any leaf reads the other player's value.
    pub has_passes: bool,
}

/// The position that `leaf` reads, unless it reads an exit.
#[inline(always)]
pub(super) fn position_of(leaf: u32) -> Option<usize> {
    (leaf & IS_EXIT == 0).then_some(leaf as usize / 4)
}

/// Twice the cell that `leaf` reads, plus 1 for a pass. An exit's cell is its number.
#[inline(always)]
pub(super) fn in_cells(leaf: u32, cells: &[u32]) -> u32 {
    2 * position_of(leaf).map_or(leaf / 4, |position| cells[position]) + (leaf & PASSES)
}

impl Graph {
    /// The leaves of each position in turn, by their places.
    pub fn spans<'a>(&'a self, shapes: &'a Shapes<f64>) -> impl Iterator<Item = Range<usize>> {
        self.shapes.iter().scan(0, |end, &shape| {
            let start = *end;
            *end += shapes.get(shape).leaf_count;
            Some(start..*end)
        })
    }

    /// The positions that `position` leads to, given the [`starts`](Self::starts).
    #[inline(always)]
    pub fn successors(
        &self,
        starts: &[u32],
        position: usize,
    ) -> impl Iterator<Item = usize> + use<'_> {
        let places = starts[position] as usize..starts[position + 1] as usize;
        places.filter_map(|place| position_of(self.leaves.get(place)))
    }

    /// Where the leaves of each position begin, and where the last end.
    pub fn starts(&self, shapes: &Shapes<f64>, budget: &Budget) -> Result<List<u32>, Limit> {
        let starts = self.spans(shapes).map(|span| span.start).chain([self.leaves.len()]);
        List::of(starts.map(|start| start as u32), self.shapes.len() + 1, budget)
    }
}
