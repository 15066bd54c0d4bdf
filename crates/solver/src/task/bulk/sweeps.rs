//! Gives bounds to one component, by the proof in [`iteration`](crate::scc::iteration).
//!
//! Most sweeps work out only the mover's lane of each cell, and set the other to match. The last
//! few work out both, and inflate them.

use std::ops::Range;

use super::cells::{self, Cell};
use super::estimate::{estimate, lane_by_lane};
use super::layout::{Batch, LANES, Span};
use super::leaves::{Leaves, NARROW, WIDE};
use crate::backup::shape::Shape;
use crate::backup::shapes::Shapes;
use crate::backup::vector::Vectors;
use crate::budget::clock::Clock;
use crate::budget::list::List;
use crate::budget::{Budget, Limit};
use crate::model::trouble::Trouble;
use crate::number::unit::{Ends, Plain, Unit, Vectored, greater};
use crate::scc::anderson::Anderson;
use crate::scc::certainty::{self, Candidate, Evidence};
use crate::scc::convergence::{self, Advice, Change, Convergence, SETTLED};
use crate::scc::iteration::is_strictly_inside;
use crate::scc::setting::Setting;

/// Both lanes are swept once no value moves by more than this many inflations.
const NEARLY_SETTLED: f64 = 1024.0;
/// Intervals are first checked at this many. Most leaves read cells that the sweep has been through,
/// so only a part of its changes tells against them.
const LIKELY_SETTLED: f64 = 2.0;

pub(super) struct Component<'a> {
    pub batches: &'a [Batch],
    pub cells: Range<usize>,
    pub leaves: Range<usize>,
}

/// What all components of a task have in common.
#[derive(Clone, Copy)]
pub(super) struct Ground<'a> {
    pub setting: &'a Setting<'a>,
    pub shapes: &'a Shapes<f64>,
    /// The sum of the two players' values. Where no turn passes it is 0, which loses no digits.
    pub total: f64,
    pub budget: &'a Budget,
}

pub(super) struct Sweeper<'a> {
    ground: Ground<'a>,
    clock: Clock,
    /// Has room for any shape, on one interval or on a group's lanes.
    stack: List<Ends>,
}

impl<'a> Sweeper<'a> {
    pub fn new(ground: Ground<'a>) -> Result<Self, Limit> {
        let stack =
            List::filled([0.0; 2], ground.shapes.most_operations * LANES / 2, ground.budget)?;
        Ok(Self { ground, clock: Clock::new(ground.budget), stack })
    }

    /// Gives each member's cell bounds that hold, if all other cells that they read have such.
    pub fn solve(
        &mut self,
        component: &Component,
        leaves: &Leaves,
        cells: &mut [Cell],
    ) -> Result<(), Trouble> {
        let first = component.cells.start;
        let reads_first = |place| leaves.get(place) as usize / 2 == first;
        if component.cells.len() == 1 && !component.leaves.clone().any(reads_first) {
            let span = Span { start: component.leaves.start as u32, lanes: 1 };
            cells[first] = self.back_up(component.batches[0].shape, span, leaves, cells)?;
            return Ok(());
        }
        if self.begin(component, leaves, cells)? {
            return Ok(());
        }
        let Ground { setting, shapes, budget, .. } = self.ground;
        let has = |operator| component.batches.iter().any(|it| shapes.get(it.shape).has(operator));
        let mut changes = List::filled(0.0, component.cells.len(), budget)?;
        let (mut convergence, mut is_wide, mut settled) =
            (Convergence::new(component.cells.len(), has), false, LIKELY_SETTLED);
        let mut anderson = <Anderson>::default();
        loop {
            let sweep =
                Sweep { sweeper: self, component, leaves, cells, changes: &mut changes, is_wide };
            let change = setting.instructions.singly(sweep)?;
            if is_wide && change.largest <= settled {
                if self.holds(component, leaves, cells)? {
                    break;
                }
                settled = SETTLED;
            }
            if !is_wide && change.largest <= NEARLY_SETTLED {
                (convergence, anderson, is_wide) =
                    (convergence.renewed(), Anderson::default(), true);
                continue;
            }
            let own = &mut cells[component.cells.clone()];
            match convergence.after(&change)? {
                Advice::GoOn => {}
                Advice::Leap(times) => {
                    for (cell, &change) in own.iter_mut().zip(&*changes) {
                        let way = times * f64::from(change);
                        *cell = [cell[0] + way, cell[1] - way];
                    }
                }
                Advice::Accelerate => anderson.follow(own.as_flattened_mut(), budget)?,
            }
        }
        if setting.is_chance() { self.sharpen(component, leaves, cells) } else { Ok(()) }
    }

    /// Gives every member a first guess, if the proof applies, and tells whether that is known to be
    /// right.
    fn begin(
        &self,
        component: &Component,
        leaves: &Leaves,
        cells: &mut [Cell],
    ) -> Result<bool, Trouble> {
        let Ground { setting, shapes, total, .. } = self.ground;
        let has = |operator| component.batches.iter().any(|it| shapes.get(it.shape).has(operator));
        let read = || component.leaves.clone().map(|place| leaves.get(place) as usize / 2);
        let exits = || read().filter(|cell| !component.cells.contains(cell)).map(|it| cells[it]);
        let foregone =
            setting.foregone(has, |value| exits().all(|it| it == [value, total - value]));
        let guess = match (foregone, exits().next().filter(|_| setting.allows_cycle(has))) {
            (Some(value), _) => [value, total - value],
            (None, Some(exit)) if total == 0.0 => exit,
            (None, Some(_)) => [total / 2.0; 2],
            (None, None) => return Err(Trouble::NeedsAnalysis),
        };
        cells[component.cells.clone()].fill(guess);
        Ok(foregone.is_some())
    }

    /// A cell that bounds a turn's value, if the `cells` bound those of its leaves.
    #[inline]
    fn back_up(
        &mut self,
        shape: u32,
        span: Span,
        leaves: &Leaves,
        cells: &[Cell],
    ) -> Result<Cell, Limit> {
        let Self { ground: Ground { shapes, total, budget, .. }, clock, stack } = self;
        let (shape, vectors) =
            (shapes.get(shape), Vectors::<_, true> { u: Plain, is_chance: false, budget });
        clock.spend(shape.leaf_count as u64)?;
        let leaf = |leaf| cells::bounds(cells, leaves.get(span.place(leaf)), *total);
        Ok(cells::around(shape.value(&vectors, leaf, stack), *total))
    }

    /// The cell, the shape and the leaves of each member.
    fn turns<'c>(
        &self,
        component: &Component<'c>,
    ) -> impl Iterator<Item = (usize, (u32, Span))> + use<'a, 'c> {
        let (shapes, mut end) = (self.ground.shapes, component.leaves.start);
        component.cells.clone().zip(component.batches.iter().flat_map(move |batch| {
            let (start, size) = (end, shapes.get(batch.shape).leaf_count);
            end += size * usize::from(batch.turns);
            batch.spans(start, size).map(|span| (batch.shape, span))
        }))
    }

    /// Cuts bounds back to 0..=1, and makes those of [certain](certainty) chances equal.
    fn sharpen(
        &mut self,
        component: &Component,
        leaves: &Leaves,
        cells: &mut [Cell],
    ) -> Result<(), Trouble> {
        let Ground { setting, shapes, total, .. } = self.ground;
        let point = |winner| cells::around(certainty::point(winner), total);
        let mut is_clear = true;
        for cell in &mut cells[component.cells.clone()] {
            *cell = [cell[0].min(1.0), cell[1].min(total)];
            is_clear &= cell[0] < 1.0 && cell[1] < total;
        }
        if is_clear {
            return Ok(());
        }
        let mut candidates = Vec::new();
        for (cell, turn) in self.turns(component) {
            if let Some(winner) =
                certainty::possible_winner(cells::bounds(cells, 2 * cell as u32, total))?
            {
                let before = std::mem::replace(&mut cells[cell], point(winner));
                candidates.push(Candidate { member: (cell, turn, before), winner });
            }
        }
        let has = &|operator| component.batches.iter().any(|it| shapes.get(it.shape).has(operator));
        Evidence::new(setting, has, total != 0.0, true).settle(candidates, |candidates| {
            for candidate in std::mem::take(candidates) {
                let (cell, (shape, span), before) = candidate.member;
                match self.back_up(shape, span, leaves, cells)? == point(candidate.winner) {
                    true => candidates.push(candidate),
                    false => cells[cell] = before,
                }
            }
            Ok(())
        })
    }

    /// Whether every turn gives an interval strictly inside that of its position.
    fn holds(
        &mut self,
        component: &Component,
        leaves: &Leaves,
        cells: &[Cell],
    ) -> Result<bool, Limit> {
        for (cell, (shape, span)) in self.turns(component) {
            let given = self.back_up(shape, span, leaves, cells)?;
            if !is_strictly_inside(given, cells[cell], self.ground.total) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Backs every member up in place.
struct Sweep<'s, 'a> {
    sweeper: &'s mut Sweeper<'a>,
    component: &'s Component<'s>,
    leaves: &'s Leaves,
    cells: &'s mut [Cell],
    /// How far the middle of each moved in the sweep before.
    changes: &'s mut [f32],
    /// Whether both lanes are worked out.
    is_wide: bool,
}

impl Vectored for Sweep<'_, '_> {
    type Output = Result<Change, Trouble>;

    #[inline(always)]
    fn run<U: Unit>(self, _: U) -> Self::Output {
        match (self.leaves.width(), self.is_wide) {
            (NARROW, false) => self.all::<NARROW, false>(),
            (NARROW, true) => self.all::<NARROW, true>(),
            (_, false) => self.all::<WIDE, false>(),
            (_, true) => self.all::<WIDE, true>(),
        }
    }
}

impl Sweep<'_, '_> {
    #[inline(always)]
    fn all<const WIDTH: usize, const BOTH: bool>(self) -> Result<Change, Trouble> {
        let Sweeper { ground, clock, stack, .. } = self.sweeper;
        let mut cursor = Cursor {
            leaves: self.leaves.bytes_from(self.component.leaves.start),
            cell: self.component.cells.start,
            changes: self.changes,
            total: ground.total,
            cells: self.cells,
            stack: stack.as_flattened_mut(),
            least_size: convergence::least_size(ground.setting),
            sums: [[0.0; LANES]; 3],
        };
        for batch in self.component.batches {
            let (shape, turns) = (ground.shapes.get(batch.shape), usize::from(batch.turns));
            let share = convergence::inflation_share(ground.setting, shape.leaf_count);
            let grouped = if batch.is_grouped { turns } else { 0 };
            for _ in 0..grouped / LANES {
                cursor.advance::<LANES, WIDTH, BOTH>(shape, share);
            }
            const _: () = assert!(LANES == 8);
            if grouped & 4 != 0 {
                cursor.advance::<4, WIDTH, BOTH>(shape, share);
            }
            if grouped & 2 != 0 {
                cursor.advance::<2, WIDTH, BOTH>(shape, share);
            }
            for _ in 0..turns - (grouped & !1) {
                cursor.advance::<1, WIDTH, BOTH>(shape, share);
            }
            clock.spend((turns * shape.leaf_count) as u64)?;
        }
        let [largest, squares, products] = cursor.sums;
        let (square, product) = (squares.iter().sum(), products.iter().sum());
        Ok(Change { largest: largest.into_iter().fold(0.0, greater), square, product })
    }
}

/// A sweep under way.
struct Cursor<'a> {
    /// These three begin at the next turn.
    leaves: &'a [u8],
    cell: usize,
    changes: &'a mut [f32],
    cells: &'a mut [Cell],
    total: f64,
    stack: &'a mut [f64],
    least_size: f64,
    /// The fields of a [`Change`], lane by lane.
    sums: [[f64; LANES]; 3],
}

impl Cursor<'_> {
    /// Backs the next `N` turns up. Their inflation is this `share` of their size.
    #[inline(always)]
    fn advance<const N: usize, const WIDTH: usize, const BOTH: bool>(
        &mut self,
        shape: &Shape<f64>,
        share: f64,
    ) {
        let (lanes, total, least_size) = (self.cells.as_flattened(), self.total, self.least_size);
        let mut own = estimate::<N, WIDTH, false>(shape, self.leaves, lanes, self.stack);
        let mut other = match BOTH {
            true => estimate::<N, WIDTH, true>(shape, self.leaves, lanes, self.stack),
            false => own.map(|value| total - value),
        };
        let cells: &mut [_; N] =
            self.cells[self.cell..].first_chunk_mut().expect("turns have cells");
        let changes = self.changes.split_off_mut(..N).expect("turns have changes");
        let inflation = |value: f64| share * greater(value.abs(), least_size);
        let inflations = own.map(inflation);
        let (mut moved, mut in_inflations);
        if BOTH {
            let other_inflations = other.map(|value| inflation(total - value));
            own = lane_by_lane(own, inflations, |value, inflation| value + inflation);
            other = lane_by_lane(other, other_inflations, |value, inflation| value + inflation);
            moved = std::array::from_fn::<_, N, _>(|turn| own[turn] - cells[turn][0]);
            let other_moved = std::array::from_fn(|turn| other[turn] - cells[turn][1]);
            in_inflations = lane_by_lane(moved, inflations, |way, inflation| way.abs() / inflation);
            let others =
                lane_by_lane(other_moved, other_inflations, |way, inflation| way.abs() / inflation);
            in_inflations = lane_by_lane(in_inflations, others, greater);
            moved = lane_by_lane(moved, other_moved, |up, down| (up - down) / 2.0);
        } else {
            moved = std::array::from_fn(|turn| own[turn] - cells[turn][0]);
            in_inflations = lane_by_lane(moved, inflations, |way, inflation| way.abs() / inflation);
        }
        let [largest, squares, products] = &mut self.sums;
        for turn in 0..N {
            largest[turn] = greater(largest[turn], in_inflations[turn]);
            squares[turn] += moved[turn] * moved[turn];
            products[turn] += moved[turn] * f64::from(changes[turn]);
        }
        changes.copy_from_slice(&moved.map(|way| way as f32));
        *cells = std::array::from_fn(|turn| [own[turn], other[turn]]);
        self.leaves = &self.leaves[N * WIDTH * shape.leaf_count..];
        self.cell += N;
    }
}
