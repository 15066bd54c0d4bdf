//! The row kernel of pairs.

use super::backer::{Backer, Offsets, RowKernel, RunOfCells};
use crate::budget::Limit;
use crate::number::PairIntervals;
use crate::number::pairs::{PairInterval, PairWeight};
use crate::number::unit::{Unit, Vectored};

impl RowKernel for PairIntervals {
    const OFFSETS: Option<Offsets<PairInterval>> =
        Some(Offsets { to_value: Self::shifted, of_value: Self::offsets, are_finer: true });

    /// It is the scalar kernel. Processors with wide vectors also have quicker shifts and products of integers.
    #[inline]
    fn fill(backer: &mut Backer<Self>, run: RunOfCells<PairWeight>) -> Result<(), Limit> {
        backer.setting.instructions.singly(Singly(backer, run))
    }
}

struct Singly<'s, 'a>(&'s mut Backer<'a, PairIntervals>, RunOfCells<'s, PairWeight>);

impl Vectored for Singly<'_, '_> {
    type Output = Result<(), Limit>;

    #[inline(always)]
    fn run<U: Unit>(self, _: U) -> Self::Output {
        self.0.fill_singly(self.1)
    }
}
