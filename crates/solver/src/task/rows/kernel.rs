//! Backs one turn up at every position of its run, several at a time, whatever its shape.

use std::ops::Range;

use super::drift::Drift;
use super::homes::Homes;
use super::turns::{Home, Leaf};
use crate::backup::shape::Shape;
use crate::backup::vector::{Vectors, WIDEST};
use crate::budget::Budget;
use crate::number::lanes;
use crate::number::unit::{Ends, Unit, Vectored};

/// Where a leaf of the turn finds its value, at each position of the run.
#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    /// In the task's own cells, from this one on.
    Near(u32),
    /// One value for each position, and maybe more.
    Far(&'a [Ends]),
    Fixed(Ends),
}

#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub place: Place<'a>,
    /// Whether the values are the other player's.
    pub passes: bool,
}

impl<'a> Source<'a> {
    #[inline(always)]
    pub fn of(leaf: &Leaf, homes: &Homes<'a, Ends>, cells: &[Ends]) -> Self {
        let place = match (leaf.slides, leaf.home) {
            (false, _) => Place::Fixed(*homes.first(leaf, cells)),
            (true, Home::Own) => Place::Near(homes.cell(leaf)),
            (true, _) => Place::Far(homes.far(leaf)),
        };
        Self { place, passes: leaf.passes }
    }

    /// The mover's values, from so many `steps` into the run on. Those of the two players add up to `total`.
    #[inline(always)]
    pub fn read<U: Unit>(&self, u: U, (cells, steps): (&[Ends], usize), total: Ends) -> U::Vector {
        let value = match self.place {
            Place::Near(first) => load(u, cells, first as usize + steps),
            Place::Far(values) => load(u, values, steps),
            Place::Fixed(ends) => u.repeat(ends),
        };
        if self.passes { lanes::subtract(u, u.repeat(total), value) } else { value }
    }
}

/// The cells in a line of the cache. Rows start at multiples of it.
pub(super) const ALIGNED: usize = 4;

/// The cells of a run. It needs a unit that is no wider than it is, nor than the distance to any
/// cell of it that another reads.
pub(super) struct Stretch<'a> {
    /// All those of the task.
    pub cells: &'a mut [Ends],
    pub own: Range<u32>,
    pub is_downward: bool,
}

impl Stretch<'_> {
    /// Fills the run with what `value` gives for each vector, from all cells and its first step.
    #[inline(always)]
    pub fn fill<U: Unit>(&mut self, u: U, mut value: impl FnMut(&[Ends], usize) -> U::Vector) {
        let (cells, last) = (&mut *self.cells, self.own.len() - U::WIDTH);
        for done in steps(self.own.len(), U::WIDTH) {
            let step = if self.is_downward { last - done } else { done };
            let vector = value(cells, step);
            u.store(vector, &mut cells[self.own.start as usize + step..][..U::WIDTH]);
        }
    }
}

/// Where each vector of this `width` begins, to cover `length` positions. The last overlaps the one
/// before, and must give those positions the same values.
#[inline(always)]
pub(super) fn steps(length: usize, width: usize) -> impl Iterator<Item = usize> {
    (0..length.div_ceil(width)).map(move |count| (count * width).min(length - width))
}

#[inline(always)]
pub(super) fn load<U: Unit>(u: U, values: &[Ends], first: usize) -> U::Vector {
    u.load(&values[first..first + U::WIDTH])
}

/// Asks for what follows the vector at `first`. A turn reads more rows of later stages at once than
/// the processor foresees. It may run past `values`, where the next row usually lies.
#[inline(always)]
pub(super) fn prefetch_after<U: Unit>(u: U, values: &[Ends], first: usize) {
    // Narrow vectors are for short runs, where this would cost more than it saves.
    if U::WIDTH > ALIGNED {
        for line in 1..=U::WIDTH / ALIGNED {
            u.prefetch(values.as_ptr().wrapping_add(first + WIDEST + line * ALIGNED));
        }
    }
}

pub(super) struct Kernel<'a> {
    pub stretch: Stretch<'a>,
    pub shape: &'a Shape<f64>,
    pub sources: &'a [Source<'a>],
    /// The sum of the two players' values.
    pub total: Ends,
    pub is_chance: bool,
    pub budget: &'a Budget,
    /// For [`Shape::value`].
    pub stack: &'a mut [Ends],
}

impl Vectored for &mut Kernel<'_> {
    type Output = ();

    #[inline(always)]
    fn run<U: Unit>(self, u: U) {
        let Kernel { shape, sources, total, is_chance, budget, .. } = *self;
        let vectors = Vectors::<_, true> { u, is_chance, budget };
        let stack = &mut *self.stack;
        self.stretch.fill(
            u,
            #[inline(always)]
            |cells, step| {
                shape.value(
                    &vectors,
                    #[inline(always)]
                    |leaf| sources[leaf].read(u, (cells, step), total),
                    stack,
                )
            },
        );
    }
}

/// The kernel of a shape that has open weights. It takes one position at a time.
pub(super) struct Drifting<'a> {
    pub kernel: Kernel<'a>,
    pub drifts: &'a [Drift],
    /// A copy of those of the shape.
    pub weights: &'a mut [f64],
}

impl Vectored for Drifting<'_> {
    type Output = ();

    #[inline(always)]
    fn run<U: Unit>(self, u: U) {
        let Self { kernel, drifts, weights } = self;
        let Kernel { mut stretch, shape, sources, total, is_chance, budget, stack } = kernel;
        let vectors = Vectors::<_, true> { u, is_chance, budget };
        stretch.fill(
            u,
            #[inline(always)]
            |cells, step| {
                for &(place, number) in &shape.open {
                    weights[place] = drifts[number].nearest(step);
                }
                shape.value_by(
                    weights,
                    &vectors,
                    #[inline(always)]
                    |leaf| sources[leaf].read(u, (cells, step), total),
                    stack,
                )
            },
        );
    }
}
