//! The arithmetic of intervals of doubles, on any number of them side by side.
//!
//! An interval is two neighbouring lanes, `[-lower, upper]`. Both are then upper bounds, so one
//! formula serves every lane, and the compiler turns it into vector instructions. Only operations
//! that IEEE 754 fixes to the bit are used, so results do not depend on the instructions chosen.
//!
//! A NaN stands for a position whose rules go wrong. Every function here but [`greater`] and
//! [`lesser`] hands it on.

/// The relative error of one rounding, 2^-53, with slack for the products of such errors. The
/// slack lasts for 2^40 outcomes, which is more than a tape can hold.
pub const ROUNDING: f64 = f64::EPSILON / 2.0 * 1.001;

/// Covers underflow, where errors are absolute. A weight or a product is then off by at most
/// 2^-1074, which this exceeds by a factor of 2^52.
pub const UNDERFLOW: f64 = f64::MIN_POSITIVE;

/// Unlike `std::array::from_fn`, this is always inlined, and so takes on its caller's instructions.
#[inline(always)]
pub fn each<const N: usize>(lane: impl Fn(usize) -> f64) -> [f64; N] {
    let mut lanes = [0.0; N];
    for (index, own) in lanes.iter_mut().enumerate() {
        *own = lane(index);
    }
    lanes
}

/// `right` if either is NaN, which makes this a single instruction, unlike `f64::max`.
#[inline(always)]
pub fn greater(left: f64, right: f64) -> f64 {
    if left > right { left } else { right }
}

/// `right` if either is NaN.
#[inline(always)]
pub fn lesser(left: f64, right: f64) -> f64 {
    if left < right { left } else { right }
}

/// A double at or above `left + right`, and equal to it where that can be. Knuth's two-sum finds
/// the exact error of the addition.
#[inline(always)]
fn add_up(left: f64, right: f64) -> f64 {
    let sum = left + right;
    let right_part = sum - left;
    let error = (left - (sum - right_part)) + (right - right_part);
    // An inexact sum is normal, so this adds at least one unit in its last place.
    sum + if error > 0.0 { sum.abs() * f64::EPSILON } else { 0.0 }
}

#[inline(always)]
pub fn add<const N: usize>(left: [f64; N], right: [f64; N]) -> [f64; N] {
    each(|i| add_up(left[i], right[i]))
}

#[inline(always)]
pub fn subtract<const N: usize>(left: [f64; N], right: [f64; N]) -> [f64; N] {
    each(|i| add_up(left[i], right[i ^ 1]))
}

/// The running sums of a weighted mean.
#[derive(Clone, Copy, Debug)]
pub struct Mean<const N: usize> {
    sum: [f64; N],
    /// The smallest interval around every outcome.
    hull: [f64; N],
    outcomes: f64,
}

impl<const N: usize> Mean<N> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { sum: [0.0; N], hull: [f64::NEG_INFINITY; N], outcomes: 0.0 }
    }

    #[inline(always)]
    pub fn include(&mut self, weight: f64, value: [f64; N]) {
        self.sum = each(|i| self.sum[i] + weight * value[i]);
        self.hull = each(|i| greater(self.hull[i], value[i]));
        self.outcomes += 1.0;
    }

    /// With `n` outcomes, a term is rounded at most `n + 2` times: as a weight, as a product, in
    /// `n - 1` sums, and when the margin is added. The error scales with the sum of the terms' sizes.
    /// That exceeds the size of the sum by twice what cancels, and no more can cancel than the hull
    /// reaches past 0 on its shorter side.
    ///
    /// A mean also lies within that hull, which keeps exact values exact and chances within 0..=1.
    #[inline(always)]
    pub fn finish(self) -> [f64; N] {
        let Self { sum, hull, outcomes } = self;
        let relative = (outcomes + 2.0) * ROUNDING;
        each(|i| {
            let absolute = UNDERFLOW * (1.0 + greater(hull[i], hull[i ^ 1]));
            let cancelled = greater(lesser(hull[i], hull[i ^ 1]), 0.0);
            let margin = (sum[i].abs() + 2.0 * cancelled) * relative + absolute;
            lesser(hull[i], sum[i] + margin)
        })
    }

    /// The same as [`finish`](Self::finish), and sooner done, where every outcome lies in 0..=1:
    /// nothing cancels, and the hull reaches no further than 1.
    #[inline(always)]
    pub fn finish_chance(self) -> [f64; N] {
        let Self { sum, hull, outcomes } = self;
        let relative = (outcomes + 2.0) * ROUNDING;
        each(|i| lesser(hull[i], sum[i] + (sum[i].abs() * relative + 2.0 * UNDERFLOW)))
    }
}

/// The best of some moves so far.
pub struct Best<const N: usize> {
    /// With the sign of one lane of each interval turned, so that more is better in both.
    turned: [f64; N],
    /// Has every bit of a NaN once one has been included, and none before.
    poison: [f64; N],
    /// The sign bit for the lane that is turned.
    signs: [f64; 2],
}

impl<const N: usize> Best<N> {
    #[inline(always)]
    pub fn new(maximises: bool) -> Self {
        let signs = if maximises { [-0.0, 0.0] } else { [0.0, -0.0] };
        Self { turned: [f64::NEG_INFINITY; N], poison: [0.0; N], signs }
    }

    #[inline(always)]
    fn turn(&self, lane: usize, value: f64) -> f64 {
        f64::from_bits(value.to_bits() ^ self.signs[lane & 1].to_bits())
    }

    #[inline(always)]
    #[expect(clippy::eq_op, reason = "a number less itself is 0, and a NaN less itself is NaN")]
    pub fn include(&mut self, value: [f64; N]) {
        self.turned = each(|i| greater(self.turned[i], self.turn(i, value[i])));
        self.poison = each(|i| with_bits(self.poison[i], value[i] - value[i]));
    }

    #[inline(always)]
    pub fn finish(self) -> [f64; N] {
        each(|i| with_bits(self.turn(i, self.turned[i]), self.poison[i]))
    }
}

#[inline(always)]
fn with_bits(value: f64, more: f64) -> f64 {
    f64::from_bits(value.to_bits() | more.to_bits())
}
