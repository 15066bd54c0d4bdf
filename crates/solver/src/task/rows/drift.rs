//! Chances and scores that change along a run, each as a quotient of two whole numbers.

use crate::model::fraction::Fraction;

/// Doubles hold every whole number of this size, and every difference of two.
const MOST: u64 = 1 << 52;

/// A quotient of two whole numbers, of which each gains a fixed amount from one position to the next.
#[derive(Clone, Copy)]
pub(super) struct Drift {
    first: [i64; 2],
    gain: [i64; 2],
}

impl Drift {
    /// The quotient that has these parts at the `first` position and at the `second`, unless they get too
    /// large in a run of this `length`.
    pub fn through([first, second]: [[i64; 2]; 2], length: u64) -> Option<Self> {
        let gain = [second[0].checked_sub(first[0])?, second[1].checked_sub(first[1])?];
        let is_small = |part: usize| {
            let last = i128::from(first[part]) + i128::from(gain[part]) * i128::from(length - 1);
            first[part].unsigned_abs() <= MOST && last.unsigned_abs() <= MOST.into()
        };
        (is_small(0) && is_small(1)).then_some(Self { first, gain })
    }

    /// The numerator and the denominator, so many `steps` into the run.
    #[inline(always)]
    pub fn parts(&self, steps: usize) -> [i64; 2] {
        [0, 1].map(|part| self.first[part] + self.gain[part] * steps as i64)
    }

    /// The nearest double there.
    #[inline(always)]
    pub fn nearest(&self, steps: usize) -> f64 {
        let [above, below] = self.parts(steps);
        above as f64 / below as f64
    }

    pub fn fraction(&self, steps: usize) -> Fraction {
        let [above, below] = self.parts(steps);
        Fraction::from_parts_signed(above.into(), below.into())
    }
}
