//! Bounds on a component that play soon leaves, whatever the players do.
//!
//! Sweeps look for intervals that are each a fee wider than what their turns give. They are not
//! trusted. Intervals are accepted only if every turn, backed up with outward rounding, gives one
//! that lies strictly inside its position's own.
//!
//! That proves them. Let the maximiser play for the best lower end: whatever the reply, the
//! expected lower end, with the points scored, then rises by some fixed amount at each turn. If no
//! points are scored on the way it cannot do so for ever, so play leaves the component, and gets
//! the lower end on average. The upper end is the mirror image. A lone player may score on the way:
//! their strategy narrows the expected interval by a fixed amount at each turn, so it leaves too,
//! and strategies that never leave do not count.

use super::records::{self, Reader};
use super::scribe::Scribe;
use super::trouble::Trouble;
use crate::arithmetic::lanes::ROUNDING;
use crate::arithmetic::unit::{Ends, Unit, Vectored};
use crate::budget::Budget;

/// Sweeps are given up unless this many make the changes that many times smaller.
const PATIENCE: usize = 128;
const LEAST_PROGRESS: f64 = 4.0;
/// The fee where values are wanted to a share of their size, and that is next to nothing.
const LEAST_FEE: f64 = 1e-290;
/// Records swept between two reports of the work.
const REPORTED_RECORDS: usize = 1 << 12;

pub(super) struct Cycle<'a> {
    /// Those of the members, each mostly after those that it leads to.
    pub records: &'a [u32],
    /// Those of the members hold NaN at first.
    pub cells: &'a mut [Ends],
    pub reader: Reader<'a>,
    pub scribe: &'a mut Scribe,
}

/// How one sweep changed the values.
struct Change {
    /// The largest change, in fees.
    largest: f64,
    /// The squared length of the vector of changes, and its product with that of the sweep before.
    square: f64,
    product: f64,
}

impl Cycle<'_> {
    /// Gives each member's cell bounds that hold.
    pub fn solve(mut self, budget: &Budget) -> Result<(), Trouble> {
        let members = self.begin()?;
        let (mut changes, mut account) = (Vec::new(), budget.account());
        account.reserve(&mut changes, members)?;
        changes.resize(members, 0.0);
        let (mut square_before, mut largest_before) = (0.0, f64::INFINITY);
        for sweep in 0.. {
            let change = self.reader.setting.instructions.singly(Sweep(&mut self, &mut changes))?;
            if change.largest <= 0.5 && self.holds()? {
                break;
            }
            if sweep % PATIENCE == 0 {
                // It is false for NaN too.
                let advances =
                    change.largest * LEAST_PROGRESS < largest_before && change.largest > 0.0;
                if sweep > 0 && !advances {
                    return Err(Trouble::NeedsWalk);
                }
                largest_before = change.largest;
            }
            // Once the changes only shrink by a steady ratio, all those to come can be summed.
            let ratio = change.product / square_before;
            let stray = 1.0 - ratio * change.product / change.square;
            square_before = change.square;
            if ratio > 0.0
                && ratio < 1.0
                && 16.0 * stray < (1.0 - ratio).powi(2)
                && change.largest > 4.0
            {
                self.leap(&changes, ratio / (1.0 - ratio));
                square_before = 0.0;
            }
        }
        if self.reader.setting.is_chance() {
            for record in records::all(self.records, self.reader.shapes) {
                let [minus_lower, upper] = self.cells[record.cell];
                self.cells[record.cell] = [minus_lower.min(-0.0), upper.min(1.0)];
            }
        }
        Ok(())
    }

    /// Checks that the proof applies, gives every member a first guess, and counts them.
    fn begin(&mut self) -> Result<usize, Trouble> {
        let all = || records::all(self.records, self.reader.shapes);
        let has = |operator| all().any(|record| record.shape.has(operator));
        if !self.reader.setting.allows_cycle(has) {
            return Err(Trouble::NeedsWalk);
        }
        let mut exits =
            all().flat_map(|record| record.leaves).map(|leaf| self.cells[*leaf as usize / 2]);
        let guess = exits.find(|value| !value[0].is_nan()).ok_or(Trouble::NeedsWalk)?;
        let mut members = 0;
        for record in all() {
            (self.cells[record.cell], members) = (guess, members + 1);
        }
        Ok(members)
    }

    /// Moves each member on by `times` its last change.
    fn leap(&mut self, changes: &[f32], times: f64) {
        for (record, &change) in records::all(self.records, self.reader.shapes).zip(changes) {
            let ([minus_lower, upper], way) = (self.cells[record.cell], times * f64::from(change));
            self.cells[record.cell] = [minus_lower - way, upper + way];
        }
    }

    /// Whether every turn gives an interval strictly inside that of its position.
    fn holds(&mut self) -> Result<bool, Trouble> {
        for record in records::all(self.records, self.reader.shapes) {
            let (claimed, given) =
                (self.cells[record.cell], self.reader.bounds(record, self.cells, false));
            let is_interval =
                -claimed[0] <= claimed[1] && claimed.iter().all(|end| end.is_finite());
            if !(is_interval && given[0] < claimed[0] && given[1] < claimed[1]) {
                return Ok(false);
            }
            self.scribe.spend(record.leaves.len() as u64)?;
        }
        Ok(true)
    }
}

/// Backs every member up in place. It has how far the middle of each moved in the sweep before.
struct Sweep<'s, 'a>(&'s mut Cycle<'a>, &'s mut [f32]);

impl Vectored for Sweep<'_, '_> {
    type Output = Result<Change, Trouble>;

    #[inline(always)]
    fn run<U: Unit>(self, u: U) -> Self::Output {
        let Self(Cycle { records, cells, reader, scribe }, changes) = self;
        let (setting, cells, stack) = (reader.setting, &mut **cells, &mut *reader.stack);
        let least_size = u.splat(if setting.objective.is_relative() { LEAST_FEE } else { 1.0 });
        let (mut all, shifts) = (records::all(records, reader.shapes), [[0.0; 2], setting.total()]);
        let (mut largest, mut square, mut product) = (u.splat(0.0), 0.0, 0.0);
        let mut lanes = [[0.0; 2]];
        for changes in changes.chunks_mut(REPORTED_RECORDS) {
            for (before, record) in changes.iter_mut().zip(&mut all) {
                let estimate = records::estimate(u, record, cells, &shifts, stack);
                // The fee must also outweigh the rounding of the check.
                let share = setting.fee + 8.0 * ROUNDING * (record.leaves.len() as u32 + 2) as f64;
                let old = u.repeat(cells[record.cell]);
                let fee = u.multiply(u.splat(share), u.greater(u.size(old), least_size));
                let value = u.add(estimate, fee);
                u.store(value, &mut cells[record.cell..=record.cell]);
                let moved = u.subtract(value, old);
                largest = u.greater(largest, u.divide(u.size(moved), fee));
                u.store(moved, &mut lanes);
                let middle = (lanes[0][1] - lanes[0][0]) / 2.0;
                (square, product) =
                    (square + middle * middle, product + middle * f64::from(*before));
                *before = middle as f32;
            }
            scribe.spend(8 * changes.len() as u64)?;
        }
        u.store(largest, &mut lanes);
        Ok(Change { largest: lanes[0][0].max(lanes[0][1]), square, product })
    }
}
