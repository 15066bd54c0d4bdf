//! The innermost loop of rows: backs one turn up at every position of its run, several at a time.

use std::ops::Range;

use pulp::{Arch, Simd, WithSimd};

use super::shape::{Ends, Shape};
use crate::arithmetic::lanes;

/// Where a leaf of the turn finds its value, at each position of the run.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Fixed(Ends),
    /// One value for each position, and maybe more.
    Sliding(&'a [Ends]),
    /// The same, but they are the other player's.
    SlidingPass(&'a [Ends]),
    /// The values of the run's own row, from this place on.
    Own(usize),
    OwnPass(usize),
}

/// Room for [`Shape::value`].
#[derive(Default)]
pub(super) struct Stacks(Vec<f64>);

/// The most lanes that are backed up at once.
const WIDEST: usize = 32;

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
}

impl Kernel<'_> {
    /// Solves the run, with the vector instructions of this processor. Any `width` neighbours must
    /// be independent of each other, and the run must have that many positions.
    pub fn run(self, width: usize, stacks: &mut Stacks) {
        let room = WIDEST * self.shape.operations.len();
        if stacks.0.len() < room {
            stacks.0.resize(room, 0.0);
        }
        let (arch, stack) = (Arch::new(), &mut stacks.0[..]);
        match width {
            16.. => arch.dispatch(Wide::<WIDEST>(self, stack)),
            4.. => arch.dispatch(Wide::<8>(self, stack)),
            2.. => arch.dispatch(Wide::<4>(self, stack)),
            _ => arch.dispatch(Wide::<2>(self, stack)),
        }
    }
}

/// A kernel that takes `N / 2` positions at a time.
struct Wide<'a, 's, const N: usize>(Kernel<'a>, &'s mut [f64]);

#[inline(always)]
fn load<const N: usize>(values: &[Ends], at: usize) -> [f64; N] {
    *values[at..at + N / 2].as_flattened().first_chunk().expect("that is N lanes")
}

impl<const N: usize> WithSimd for Wide<'_, '_, N> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        let Kernel { shape, sources, row, places, is_downward, total, is_chance } = self.0;
        let (stack, _) = self.1.as_chunks_mut::<N>();
        let total = lanes::each(|i| total[i & 1]);
        let last = places.len() - N / 2;
        for count in 0..places.len().div_ceil(N / 2) {
            // The last round overlaps the one before, and gives those positions the same values.
            let done = (count * (N / 2)).min(last);
            let step = if is_downward { last - done } else { done };
            let own = &*row;
            let value = shape.value(
                sources,
                #[inline(always)]
                |source| match *source {
                    Source::Sliding(values) => load(values, step),
                    Source::Own(first) => load(own, first + step),
                    Source::Fixed(ends) => lanes::each(|i| ends[i & 1]),
                    Source::SlidingPass(values) => lanes::subtract(total, load(values, step)),
                    Source::OwnPass(first) => lanes::subtract(total, load(own, first + step)),
                },
                stack,
                is_chance,
            );
            row[places.start + step..][..N / 2].as_flattened_mut().copy_from_slice(&value);
        }
    }
}
