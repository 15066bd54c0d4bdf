//! Backs up the rows that have been written.

use std::borrow::Cow;
use std::ops::Range;

use super::homes::Homes;
use super::kernel::Source;
use super::linear::LinearForms;
use super::simple::Plan;
use super::turns::{Home, Leaf, Turn, slice};
use super::writer::Writer;
use crate::backup::operators::Operator;
use crate::backup::shape::Shape;
use crate::budget::clock::Clock;
use crate::budget::{Account, Limit};
use crate::model::trouble::Trouble;
use crate::number::Ordered;
use crate::number::cell::Cell;
use crate::number::unit::Ends;
use crate::scc::setting::Setting;

/// How a type of number backs runs up.
pub(crate) trait RowKernel: Ordered {
    /// Without these, rows solve no cycle.
    const OFFSETS: Option<Offsets<Self::Value>> = None;

    /// Fills the cells of `run`.
    #[inline(always)]
    fn fill(backer: &mut Backer<Self>, run: RunOfCells<Self::Weight>) -> Result<(), Limit> {
        backer.fill_singly(run)
    }
}

/// Converts between values and intervals of doubles that are measured from a base, rounding outward.
pub(crate) struct Offsets<V> {
    pub to_value: fn(f64, Ends) -> V,
    pub of_value: fn(&V, f64) -> Ends,
    /// Whether values have more digits and a wider range than doubles. If not, the base is 0.
    pub are_finer: bool,
}

/// A turn, and the cells that it is backed up into.
pub(crate) struct RunOfCells<'a, W> {
    pub(super) row: u32,
    pub(super) turn: &'a Turn,
    pub(super) shape: &'a Shape<W>,
    pub(super) leaves: &'a [Leaf],
    pub(super) cells: Range<u32>,
    pub(super) is_downward: bool,
}

pub(crate) struct Backer<'a, A: Ordered> {
    pub(super) setting: &'a Setting<'a>,
    pub(super) writer: &'a Writer<A>,
    pub(super) homes: Homes<'a, A::Cell>,
    pub(super) cells: &'a mut [A::Cell],
    /// Whether the task reads an infinite value.
    pub(super) has_infinite: bool,
    pub(super) clock: &'a mut Clock,
    pub(super) scratch: Scratch<'a, A::Cell>,
    /// Pays for what the values own.
    pub(super) account: Account,
}

pub(super) struct Scratch<'a, C> {
    pub stack: &'a mut [C],
    /// For the scalar kernel.
    readings: Vec<Reading<'a, C>>,
    /// For the vector kernels.
    pub sources: Vec<Source<'a>>,
    pub plan: Plan<'a>,
    pub forms: LinearForms<'a>,
    pub weights: Vec<f64>,
}

impl<'a, C> Scratch<'a, C> {
    pub fn new(stack: &'a mut [C]) -> Self {
        let (readings, sources, plan, forms, weights) = Default::default();
        Self { stack, readings, sources, plan, forms, weights }
    }
}

/// Where a leaf finds its cell at each position of a run.
struct Reading<'a, C> {
    /// The cells that it reads, unless they are the task's own.
    far: Option<&'a [C]>,
    first: usize,
    /// All ones if it slides, and else 0.
    mask: usize,
    passes: bool,
}

/// Whether `leaf`, which reads the row of its own `turn`, reads a cell before it is backed up.
#[inline]
fn is_early(is_downward: bool, (turn, leaf): (&Turn, &Leaf)) -> bool {
    match (is_downward, leaf.slides) {
        (false, _) => leaf.place >= turn.places.start,
        (true, true) => leaf.place <= turn.places.start,
        (true, false) => leaf.place < turn.places.end,
    }
}

impl<'a, A: RowKernel> Backer<'a, A> {
    /// Each leaf of `row` that reads a row of the task, with its turn.
    fn inner_leaves(&self, row: u32) -> impl Iterator<Item = (&'a Turn, &'a Leaf)> + use<'a, A> {
        let (turns, leaves) = self.writer.turns(row);
        let own =
            move |turn: &'a Turn| slice(leaves, &turn.leaves).iter().map(move |leaf| (turn, leaf));
        turns.iter().flat_map(own).filter(|(_, leaf)| leaf.home == Home::Own)
    }

    /// The leaves of `row` that read the row itself.
    fn own_leaves(&self, row: u32) -> impl Iterator<Item = (&'a Turn, &'a Leaf)> + use<'a, A> {
        self.inner_leaves(row).filter(move |(_, leaf)| leaf.index == row)
    }

    /// Whether `row` is backed up from its far end. That way or the other, whichever has fewer,
    /// adds its cells that it reads before they are backed up to `feedback`. None may slide.
    pub(super) fn direction(&self, row: u32, feedback: &mut Vec<u32>) -> Result<bool, Trouble> {
        if !self.writer.reach.rows[row as usize].reads_itself {
            return Ok(false);
        }
        let has_early = |is_downward| self.own_leaves(row).any(|it| is_early(is_downward, it));
        if let Some(is_downward) = [false, true].into_iter().find(|&way| !has_early(way)) {
            return Ok(is_downward);
        }
        let early_cells = |is_downward| {
            let early = self.own_leaves(row).filter(|&it| is_early(is_downward, it));
            let cells = early.map(|(_, leaf)| {
                (!leaf.slides).then_some(self.homes.starts[row as usize] + leaf.place)
            });
            let mut cells: Vec<_> = cells.collect::<Option<_>>()?;
            cells.sort_unstable();
            cells.dedup();
            (!self.reads_own_late(row, is_downward, &cells)).then_some((is_downward, cells))
        };
        let best =
            [false, true].into_iter().filter_map(early_cells).min_by_key(|(_, cells)| cells.len());
        let (is_downward, cells) = best.ok_or(Trouble::NotInRows)?;
        feedback.extend(cells);
        Ok(is_downward)
    }

    /// Adds the cells that `row` reads of rows that are backed up after it. None may slide.
    pub(super) fn add_early_cells_of_others(
        &self,
        row: u32,
        feedback: &mut Vec<u32>,
    ) -> Result<(), Trouble> {
        for (_, leaf) in self.inner_leaves(row) {
            match self.homes.starts[leaf.index as usize] {
                start if start <= self.homes.starts[row as usize] => {}
                _ if leaf.slides => return Err(Trouble::NotInRows),
                start => feedback.push(start + leaf.place),
            }
        }
        Ok(())
    }

    /// Whether `row` reads one of the sorted `cells` that it has itself just backed up.
    pub(super) fn reads_own_late(&self, row: u32, is_downward: bool, cells: &[u32]) -> bool {
        self.own_leaves(row).filter(|&it| !is_early(is_downward, it)).any(|(turn, leaf)| {
            let first = self.homes.starts[row as usize] + leaf.place;
            let end = first + if leaf.slides { turn.places.len() as u32 } else { 1 };
            cells.get(cells.partition_point(|&cell| cell < first)).is_some_and(|&cell| cell < end)
        })
    }

    /// The cell after the last of `row`.
    pub(super) fn end_of(&self, row: u32) -> u32 {
        self.homes.starts[row as usize] + self.writer.reach.rows[row as usize].length
    }

    pub(super) fn has(&self, row: u32, operator: Operator) -> bool {
        let mut shapes = self.writer.turns(row).0.iter().filter_map(|turn| turn.shape);
        shapes.any(|shape| self.writer.shapes.get(shape).has(operator))
    }

    /// Whether any leaf of `row` reads the other player's value in the task.
    pub(super) fn has_passes(&self, row: u32) -> bool {
        self.inner_leaves(row).any(|(_, leaf)| leaf.passes)
    }

    pub(super) fn back_up(&mut self, row: u32, is_downward: bool) -> Result<(), Trouble> {
        let (turns, leaves) = self.writer.turns(row);
        let (start, mut turns) = (self.homes.starts[row as usize], turns.iter());
        while let Some(turn) = if is_downward { turns.next_back() } else { turns.next() } {
            let leaves = slice(leaves, &turn.leaves);
            let cells = start + turn.places.start..start + turn.places.end;
            match turn.shape.map(|shape| self.writer.shapes.get(shape)) {
                Some(shape) => {
                    A::fill(self, RunOfCells { row, turn, shape, leaves, cells, is_downward })?
                }
                None => self.cells[cells.start as usize..cells.end as usize].fill(Cell::of(None)),
            }
        }
        Ok(())
    }

    /// The scalar kernel: backs a run up one position at a time.
    #[inline(always)]
    pub(super) fn fill_singly(&mut self, run: RunOfCells<A::Weight>) -> Result<(), Limit> {
        let Self { writer, homes, cells, clock, scratch, account, .. } = self;
        scratch.readings.clear();
        scratch.readings.extend(run.leaves.iter().map(|leaf| {
            let far = (leaf.home != Home::Own).then(|| homes.far(leaf));
            let first = if far.is_some() { 0 } else { homes.cell(leaf) as usize };
            Reading {
                far,
                first,
                mask: usize::from(leaf.slides).wrapping_neg(),
                passes: leaf.passes,
            }
        }));
        let (scalar, readings, length) =
            (&writer.backup.scalar, &scratch.readings[..], run.cells.len());
        let (drifts, mut weights) = (
            &writer.rewriter.drifts[run.turn.first_drift as usize..],
            Cow::from(&run.shape.weights),
        );
        for count in 0..length {
            let (step, own) = (if run.is_downward { length - 1 - count } else { count }, &**cells);
            for &(place, number) in &run.shape.open {
                weights.to_mut()[place] = scalar.arithmetic.weight(&drifts[number].fraction(step));
            }
            let value = run.shape.value_by(
                &weights,
                scalar,
                #[inline(always)]
                |leaf| {
                    let Reading { far, first, mask, passes } = readings[leaf];
                    (&far.unwrap_or(own)[first + (step & mask)], passes)
                },
                scratch.stack,
            );
            match scalar.arithmetic.heap_bytes_of(std::slice::from_ref(&value)) {
                0 => {}
                bytes => account.charge(bytes)?,
            }
            cells[run.cells.start as usize + step] = value;
            clock.spend(readings.len() as u64 * A::COST)?;
        }
        Ok(())
    }
}
