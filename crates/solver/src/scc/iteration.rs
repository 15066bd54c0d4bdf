//! Optimistic value iteration: bounds on an SCC that play soon leaves, whatever the players do.
//!
//! Gauss-Seidel sweeps look for intervals that are each an epsilon wider than what their turns give.
//! They are not trusted. Intervals are accepted only if every turn, backed up with outward rounding, gives one
//! that lies strictly inside its position's own.
//!
//! That proves them. Let the maximiser play for the best lower end: whatever the reply, the
//! expected lower end, with the points scored, then rises by some fixed amount at each turn. If no
//! points are scored on the way it cannot do so for ever, so play leaves the component, and gets
//! the lower end on average. The upper end is the mirror image. A lone player may score on the way:
//! their strategy narrows the expected interval by a fixed amount at each turn, so it leaves too,
//! and strategies that never leave do not count. So may two players, if no reward is negative and a
//! loop that scores is worth infinity: the upper end still falls by a fixed amount at each turn.

use super::anderson::Anderson;
use super::certainty::{self, Candidate, Evidence};
use super::convergence::{self, Advice, Change, Convergence, SETTLED};
use super::records::{self, Record};
use super::setting::Setting;
use crate::backup::circuit::Circuit;
use crate::backup::scalar::Scalar;
use crate::backup::shapes::Shapes;
use crate::backup::vector::Vectors;
use crate::budget::Limit;
use crate::budget::clock::Clock;
use crate::budget::list::List;
use crate::model::trouble::Trouble;
use crate::number::unit::{Ends, Unit, Vectored};
use crate::number::{Intervals, Ordered};

/// Records swept between two reports of the work.
const REPORTED_RECORDS: usize = 1 << 12;
/// No useful bound is this many times the size of the other, and of 1.
const RUNAWAY: f64 = 1e3;

/// The test on which the proof rests: whether `claimed` is a finite interval, and `given` lies
/// strictly inside it. Both are upper bounds on the values of two players that add up to `total`,
/// as [`Ends`] are with a total of 0. A NaN fails.
#[inline(always)]
pub(crate) fn is_strictly_inside(given: [f64; 2], claimed: [f64; 2], total: f64) -> bool {
    // A rounded sum exceeds the total only if the exact one does.
    let is_interval = claimed[0] + claimed[1] > total && claimed.iter().all(|end| end.is_finite());
    is_interval && given[0] < claimed[0] && given[1] < claimed[1]
}

/// How a type of number backs [records] up.
pub(crate) trait RecordKernel: Ordered {
    /// The value of the turn of `record`, as [`Record::value`] gives it.
    #[inline(always)]
    fn back_up(
        (scalar, _): (&Scalar<Self>, &Setting),
        record: &Record<Self::Weight>,
        cells: &[Self::Cell],
        stack: &mut [Self::Cell],
    ) -> Self::Cell {
        record.value(scalar, cells, stack)
    }

    /// As [`Circuit::run`], where no input is infinite.
    #[inline]
    fn run_circuit(
        (scalar, _): (&Scalar<Self>, &Setting),
        (circuit, weights): (&Circuit, &[Self::Weight]),
        values: &mut [Self::Cell],
    ) {
        circuit.run(scalar, weights, values);
    }

    /// Gives each member's cell bounds that hold, by value iteration. After a failure those cells mean
    /// nothing.
    fn iterate(_: Cycle<Self>) -> Result<(), Trouble> {
        Err(Trouble::NeedsAnalysis)
    }
}

impl RecordKernel for Intervals {
    #[inline(always)]
    fn back_up(
        (scalar, setting): (&Scalar<Self>, &Setting),
        record: &Record<f64>,
        cells: &[Ends],
        stack: &mut [Ends],
    ) -> Ends {
        match record.bounds(setting, cells, stack, setting.is_chance()) {
            ends if (ends[0] - ends[1]).is_finite() => ends,
            _ => record.value(scalar, cells, stack),
        }
    }

    #[inline]
    fn run_circuit(
        (_, setting): (&Scalar<Self>, &Setting),
        (circuit, weights): (&Circuit, &[f64]),
        values: &mut [Ends],
    ) {
        setting.instructions.singly(CircuitRun { setting, circuit, weights, values });
    }

    fn iterate(cycle: Cycle<Self>) -> Result<(), Trouble> {
        cycle.solve()
    }
}

struct CircuitRun<'a> {
    setting: &'a Setting<'a>,
    circuit: &'a Circuit,
    weights: &'a [f64],
    values: &'a mut [Ends],
}

impl Vectored for CircuitRun<'_> {
    type Output = ();

    #[inline(always)]
    fn run<U: Unit>(self, u: U) {
        let Self { setting, circuit, weights, values } = self;
        let vectors =
            Vectors::<_, true> { u, is_chance: setting.is_chance(), budget: setting.budget };
        circuit.run(&vectors, weights, values);
    }
}

/// An SCC whose exits are all finite.
pub(crate) struct Cycle<'a, A: Ordered> {
    pub setting: &'a Setting<'a>,
    /// The records of the members, each mostly after those that it leads to.
    pub records: &'a [u32],
    pub members: usize,
    pub shapes: &'a Shapes<A::Weight>,
    /// A member's cell is void until it has a first guess.
    pub cells: &'a mut [A::Cell],
    /// Has room for any of the shapes.
    pub stack: &'a mut [A::Cell],
    pub clock: &'a mut Clock,
}

impl<'a> Cycle<'a, Intervals> {
    fn all(&self) -> impl Iterator<Item = Record<'a, f64>> + use<'a> {
        records::all(self.records, self.shapes)
    }

    fn solve(mut self) -> Result<(), Trouble> {
        if self.begin()? {
            return Ok(());
        }
        let mut changes = List::filled(0.0, self.members, self.setting.budget)?;
        let has = |operator| self.all().any(|record| record.shape.has(operator));
        let (mut convergence, mut anderson) =
            (Convergence::new(self.members, has), Anderson::default());
        loop {
            let change = self.setting.instructions.singly(Sweep(&mut self, &mut changes))?;
            if change.largest <= SETTLED && self.holds()? {
                break;
            }
            match convergence.after(&change)? {
                Advice::GoOn => {}
                Advice::Leap(times) => self.leap(&changes, times),
                Advice::Accelerate => self.accelerate(&mut anderson)?,
            }
        }
        if self.has_run_away() {
            return Err(Trouble::NeedsAnalysis);
        }
        if self.setting.is_chance() { self.sharpen() } else { Ok(()) }
    }

    /// Gives every member a first guess, if the proof applies, and tells whether that is known to be
    /// right.
    fn begin(&mut self) -> Result<bool, Trouble> {
        let setting = self.setting;
        let has = |operator| self.all().any(|record| record.shape.has(operator));
        let leaves = || self.all().flat_map(|record| record.leaves);
        let exits = || leaves().map(|it| self.cells[*it as usize / 2]).filter(|it| !it[0].is_nan());
        let foregone = setting.foregone(has, |value| exits().all(|exit| exit == [-value, value]));
        let guess = match foregone {
            Some(value) => [-value, value],
            None => exits()
                .next()
                .filter(|_| setting.allows_cycle(has))
                .ok_or(Trouble::NeedsAnalysis)?,
        };
        self.all().for_each(|record| self.cells[record.cell] = guess);
        Ok(foregone.is_some())
    }

    /// Whether some member's bounds are of no use, though they hold. Where a loop costs points, a leap
    /// can land on a bound so large that its inflation pays for the loop.
    fn has_run_away(&self) -> bool {
        self.all().any(|record| {
            let [lower, upper] = self.cells[record.cell].map(f64::abs);
            lower.max(upper) > RUNAWAY * lower.min(upper).max(1.0)
        })
    }

    /// Moves each member on by `times` its last change.
    fn leap(&mut self, changes: &[f32], times: f64) {
        for (record, &change) in self.all().zip(changes) {
            let ([minus_lower, upper], way) = (self.cells[record.cell], times * f64::from(change));
            self.cells[record.cell] = [minus_lower - way, upper + way];
        }
    }

    fn accelerate(&mut self, anderson: &mut Anderson) -> Result<(), Limit> {
        let (values, budget) = (self.all().map(|it| self.cells[it.cell]), self.setting.budget);
        let mut values = List::of(values, self.members, budget)?;
        anderson.follow(values.as_flattened_mut(), budget)?;
        self.all().zip(&*values).for_each(|(record, value)| self.cells[record.cell] = *value);
        Ok(())
    }

    /// Whether every turn gives an interval strictly inside that of its position.
    fn holds(&mut self) -> Result<bool, Trouble> {
        for record in self.all() {
            let given = record.bounds(self.setting, self.cells, self.stack, false);
            if !is_strictly_inside(given, self.cells[record.cell], 0.0) {
                return Ok(false);
            }
            self.clock.spend(record.leaves.len() as u64)?;
        }
        Ok(true)
    }

    /// Cuts bounds back to 0..=1, and makes those of [certain](certainty) chances equal.
    fn sharpen(self) -> Result<(), Trouble> {
        let mut candidates = Vec::new();
        for record in self.all() {
            let cell = &mut self.cells[record.cell];
            *cell = [cell[0].min(-0.0), cell[1].min(1.0)];
            if let Some(winner) = certainty::possible_winner(*cell)? {
                let before = std::mem::replace(cell, certainty::point(winner));
                candidates.push(Candidate { member: (record, before), winner });
            }
        }
        if candidates.is_empty() {
            return Ok(());
        }
        let has = &|operator| self.all().any(|record| record.shape.has(operator));
        let has_passes = self.all().flat_map(|record| record.leaves).any(|leaf| leaf % 2 == 1);
        let evidence = Evidence::new(self.setting, has, has_passes, true);
        let Self { setting, cells, stack, clock, .. } = self;
        evidence.settle(candidates, |candidates| {
            clock.spend(8 * candidates.len() as u64)?;
            candidates.retain(|Candidate { member: (record, before), winner }| {
                let holds = record.bounds(setting, cells, stack, true) == certainty::point(*winner);
                if !holds {
                    cells[record.cell] = *before;
                }
                holds
            });
            Ok(())
        })
    }
}

/// Backs every member up in place. It has how far the middle of each moved in the sweep before.
struct Sweep<'s, 'a>(&'s mut Cycle<'a, Intervals>, &'s mut [f32]);

impl Vectored for Sweep<'_, '_> {
    type Output = Result<Change, Trouble>;

    #[inline(always)]
    fn run<U: Unit>(self, u: U) -> Self::Output {
        let Self(Cycle { setting, records, shapes, cells, stack, clock, .. }, changes) = self;
        let (cells, stack) = (&mut **cells, &mut **stack);
        let vectors = Vectors::<_, false> { u, is_chance: false, budget: setting.budget };
        let least_size = u.splat(convergence::least_size(setting));
        let (mut all, shifts) = (records::all(records, shapes), [[0.0; 2], setting.total()]);
        let (mut largest, mut square, mut product) = (u.splat(0.0), 0.0, 0.0);
        let mut lanes = [[0.0; 2]];
        for changes in changes.chunks_mut(REPORTED_RECORDS) {
            for (before, record) in changes.iter_mut().zip(&mut all) {
                let estimate = record.estimate(&vectors, cells, &shifts, stack);
                let share = convergence::inflation_share(setting, record.leaves.len());
                let old = u.repeat(cells[record.cell]);
                let inflation = u.multiply(u.splat(share), u.greater(u.size(old), least_size));
                let value = u.add(estimate, inflation);
                u.store(value, &mut cells[record.cell..=record.cell]);
                let moved = u.subtract(value, old);
                largest = u.greater(largest, u.divide(u.size(moved), inflation));
                u.store(moved, &mut lanes);
                let middle = (lanes[0][1] - lanes[0][0]) / 2.0;
                (square, product) =
                    (square + middle * middle, product + middle * f64::from(*before));
                *before = middle as f32;
            }
            clock.spend(8 * changes.len() as u64)?;
        }
        u.store(largest, &mut lanes);
        Ok(Change { largest: lanes[0][0].max(lanes[0][1]), square, product })
    }
}

#[cfg(test)]
mod tests {
    use super::is_strictly_inside;

    #[test]
    fn only_a_finite_interval_with_room_at_both_ends_proves_anything() {
        assert!(is_strictly_inside([-0.3, 0.4], [-0.2, 0.5], 0.0));
        assert!(is_strictly_inside([0.4, 0.7], [0.5, 0.8], 1.0));
        for (given, claimed, total) in [
            ([-0.2, 0.4], [-0.2, 0.5], 0.0),
            ([-0.3, 0.5], [-0.2, 0.5], 0.0),
            ([f64::NAN, 0.4], [-0.2, 0.5], 0.0),
            ([-0.3, 0.4], [-0.2, f64::NAN], 0.0),
            ([-0.3, 0.4], [-0.2, f64::INFINITY], 0.0),
            ([-0.6, 0.1], [-0.5, 0.2], 0.0),
            ([0.1, 0.4], [0.2, 0.5], 1.0),
        ] {
            assert!(!is_strictly_inside(given, claimed, total), "{given:?} in {claimed:?}");
        }
    }
}
