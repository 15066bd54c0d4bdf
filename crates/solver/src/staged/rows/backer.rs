//! Backs up the rows that have been written.

use super::kernel::{Kernel, Place, Source, Stretch};
use super::simple::{Plan, Simple};
use super::writer::{Home, Leaf, Turn, Writer};
use crate::arithmetic::unit::Ends;
use crate::budget::Budget;
use crate::staged::shape::Operator;
use crate::staged::task::Setting;
use crate::staged::trouble::Trouble;

/// Leaves read between two looks at the clock.
const POLL_LEAVES: usize = 1 << 20;

pub(super) struct Backer<'a> {
    pub setting: &'a Setting<'a>,
    pub writer: &'a Writer,
    pub finished: &'a [&'a [Ends]],
    /// The first cell of each row. Rows lie in the order in which they are backed up.
    pub starts: &'a [u32],
    pub cells: &'a mut [Ends],
    pub budget: &'a Budget,
    pub scratch: Scratch<'a>,
}

#[derive(Default)]
pub(super) struct Scratch<'a> {
    /// For the kernel.
    pub stack: &'a mut [Ends],
    pub sources: Vec<Source<'a>>,
    pub plan: Plan<'a>,
    pub unpolled: usize,
}

impl<'a> Backer<'a> {
    /// Each leaf of `row` that reads a row of the task, with its turn.
    fn inner_leaves(&self, row: u32) -> impl Iterator<Item = (&'a Turn, &'a Leaf)> + use<'a> {
        let (turns, leaves) = self.writer.turns(row);
        let own = move |turn: &'a Turn| {
            leaves[turn.leaves.start as usize..turn.leaves.end as usize]
                .iter()
                .map(move |leaf| (turn, leaf))
        };
        turns.iter().flat_map(own).filter(|(_, leaf)| leaf.home == Home::Row)
    }

    /// Whether `row` is backed up from its far end, because more of its play moves up it than down.
    pub fn is_downward(&self, row: u32) -> bool {
        let pull = |(turn, leaf): (&Turn, &Leaf)| {
            let positions = if leaf.slides { turn.places.len() as i64 } else { 1 };
            if leaf.index == row {
                positions * leaf.place.cmp(&turn.places.start) as i64
            } else {
                0
            }
        };
        self.writer.rows[row as usize].reads_itself
            && self.inner_leaves(row).map(pull).sum::<i64>() > 0
    }

    /// Whether `leaf`, of `turn` of `row`, reads a cell before it is backed up.
    fn is_early(&self, row: u32, is_downward: bool, (turn, leaf): (&Turn, &Leaf)) -> bool {
        match (leaf.index == row, is_downward, leaf.slides) {
            (false, ..) => self.starts[leaf.index as usize] > self.starts[row as usize],
            (true, false, _) => leaf.place >= turn.places.start,
            (true, true, true) => leaf.place <= turn.places.start,
            (true, true, false) => leaf.place < turn.places.end,
        }
    }

    /// Adds the cells that `row` reads early. Only single ones are allowed.
    pub fn add_early_reads(
        &self,
        row: u32,
        is_downward: bool,
        cells: &mut Vec<u32>,
    ) -> Result<(), Trouble> {
        for (_, leaf) in self.inner_leaves(row).filter(|&it| self.is_early(row, is_downward, it)) {
            if leaf.slides {
                return Err(Trouble::NotInRows);
            }
            cells.push(self.starts[leaf.index as usize] + leaf.place);
        }
        Ok(())
    }

    /// Whether `row` reads one of the sorted `cells` that it has itself just backed up.
    pub fn reads_own_late(&self, row: u32, is_downward: bool, cells: &[u32]) -> bool {
        let own = self.inner_leaves(row).filter(|(_, leaf)| leaf.index == row);
        own.filter(|&it| !self.is_early(row, is_downward, it)).any(|(turn, leaf)| {
            let first = self.starts[row as usize] + leaf.place;
            let end = first + if leaf.slides { turn.places.len() as u32 } else { 1 };
            cells.get(cells.partition_point(|&cell| cell < first)).is_some_and(|&cell| cell < end)
        })
    }

    /// The cell after the last of `row`.
    pub fn end_of(&self, row: u32) -> u32 {
        self.starts[row as usize] + self.writer.rows[row as usize].length
    }

    pub fn has(&self, row: u32, operator: Operator) -> bool {
        let mut shapes = self.writer.turns(row).0.iter().filter_map(|turn| turn.shape);
        shapes.any(|shape| self.writer.shapes.get(shape).has(operator))
    }

    pub fn back_up(&mut self, row: u32, is_downward: bool) -> Result<(), Trouble> {
        let (turns, leaves) = self.writer.turns(row);
        let (start, mut turns) = (self.starts[row as usize], turns.iter());
        while let Some(turn) = if is_downward { turns.next_back() } else { turns.next() } {
            let leaves = &leaves[turn.leaves.start as usize..turn.leaves.end as usize];
            let own = start + turn.places.start..start + turn.places.end;
            let Some(shape) = turn.shape.map(|shape| self.writer.shapes.get(shape)) else {
                self.cells[own.start as usize..own.end as usize].fill([f64::NAN; 2]);
                continue;
            };
            let mut width = own.len();
            if self.writer.rows[row as usize].reads_itself {
                let near =
                    leaves.iter().filter(|it| it.home == Home::Row && it.index == row && it.slides);
                width = near.fold(width, |least, it| {
                    least.min(it.place.abs_diff(turn.places.start) as usize)
                });
            }
            self.poll(own.len() * leaves.len())?;
            let Self { setting, writer, finished, starts, cells, scratch, .. } = self;
            let (total, is_chance, stored) = (setting.total(), setting.is_chance(), &writer.stored);
            let source = |leaf: &Leaf| {
                let index = leaf.index as usize;
                let place = match (leaf.home, leaf.slides) {
                    (Home::Row, true) => Place::Near(starts[index] + leaf.place),
                    (Home::Row, false) => {
                        Place::Fixed(cells[(starts[index] + leaf.place) as usize])
                    }
                    (Home::Finished, true) => Place::Far(finished[index]),
                    (Home::Finished, false) => Place::Fixed(finished[index][0]),
                    (Home::Stored, true) => Place::Far(&stored[index..]),
                    (Home::Stored, false) => Place::Fixed(stored[index]),
                };
                Source { place, passes: leaf.passes }
            };
            if scratch.plan.make(shape, leaves.iter().map(source), total) {
                if width < own.len() {
                    scratch.plan.put_last(own.start);
                }
                let stretch = Stretch { cells, own, is_downward };
                setting
                    .instructions
                    .at_most(width, &mut Simple { stretch, plan: &scratch.plan, is_chance });
                continue;
            }
            scratch.sources.clear();
            scratch.sources.extend(leaves.iter().map(source));
            let (stretch, sources) = (Stretch { cells, own, is_downward }, &scratch.sources[..]);
            let mut kernel =
                Kernel { stretch, shape, sources, total, is_chance, stack: scratch.stack };
            setting.instructions.at_most(width, &mut kernel);
        }
        Ok(())
    }

    #[inline]
    fn poll(&mut self, leaves: usize) -> Result<(), Trouble> {
        self.scratch.unpolled += 16 + leaves;
        if self.scratch.unpolled >= POLL_LEAVES {
            self.scratch.unpolled = 0;
            self.budget.check_time()?;
        }
        Ok(())
    }
}
