//! The innermost loop of rows: backs one turn up at every position of its run, several at a time.

use std::ops::Range;

use super::shape::Shape;
use crate::arithmetic::lanes;
use crate::arithmetic::unit::{Ends, Unit, Vectored};

/// Where a leaf of the turn finds its value, at each position of the run.
#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    /// One value for each position, and maybe more.
    Sliding(&'a [Ends]),
    /// The values of the run's own row, from this place on.
    Own(usize),
    Fixed(Ends),
}

#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub place: Place<'a>,
    /// Whether the values are the other player's.
    pub passes: bool,
}

/// The most intervals that a unit takes.
pub(super) const WIDEST: usize = 16;

/// It needs a unit that is no wider than the run, nor than the distance to an own source.
pub(super) struct Kernel<'a> {
    pub shape: &'a Shape,
    pub sources: &'a [Source<'a>],
    pub row: &'a mut [Ends],
    /// The places of the run in the row.
    pub places: Range<usize>,
    pub is_downward: bool,
    /// The sum of the two players' values.
    pub total: Ends,
    pub is_chance: bool,
    /// For [`Shape::value`].
    pub stack: &'a mut [Ends],
}

impl Vectored for &mut Kernel<'_> {
    type Output = ();

    #[inline(always)]
    fn run<U: Unit>(self, u: U) {
        let Kernel { shape, sources, is_downward, total, is_chance, .. } = *self;
        let (row, stack, places) = (&mut *self.row, &mut *self.stack, self.places.clone());
        let last = places.len() - U::WIDTH;
        for count in 0..places.len().div_ceil(U::WIDTH) {
            // The last round overlaps the one before, and gives those positions the same values.
            let done = (count * U::WIDTH).min(last);
            let (step, own) = (if is_downward { last - done } else { done }, &*row);
            let value = shape.value(
                u,
                sources,
                #[inline(always)]
                |source| {
                    let value = match source.place {
                        Place::Sliding(values) => u.load(&values[step..step + U::WIDTH]),
                        Place::Own(first) => u.load(&own[first + step..first + step + U::WIDTH]),
                        Place::Fixed(ends) => u.repeat(ends),
                    };
                    if source.passes { lanes::subtract(u, u.repeat(total), value) } else { value }
                },
                stack,
                is_chance,
            );
            u.store(value, &mut row[places.start + step..][..U::WIDTH]);
        }
    }
}
