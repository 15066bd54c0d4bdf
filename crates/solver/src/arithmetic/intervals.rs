//! Intervals of doubles, rounded outward without touching the processor's rounding mode.
//!
//! An interval is stored as `[-lower, upper]`. Both halves are then upper bounds, so one formula
//! serves both, and the two lanes share vector instructions.

use super::{Arithmetic, Enclosing, Ordered};
use crate::bounds::{Bounds, nearest_double, round_up, to_double_above};
use crate::fraction::Fraction;

/// Arithmetic on intervals of doubles.
#[derive(Clone, Copy, Debug)]
pub struct Intervals;

/// `[-lower, upper]`.
#[derive(Clone, Copy, Debug)]
#[repr(align(16))]
pub struct Interval([f64; 2]);

/// The running sums of a weighted mean.
#[derive(Clone, Copy, Debug)]
pub struct Mean {
    sum: [f64; 2],
    /// The smallest interval around every outcome.
    hull: [f64; 2],
    outcomes: f64,
}

/// The relative error of one rounding, 2^-53, with slack for the products of such errors. The
/// slack lasts for 2^40 outcomes, which is more than a tape can hold.
const ROUNDING: f64 = f64::EPSILON / 2.0 * 1.001;

/// Covers underflow, where errors are absolute. A weight or a product is then off by at most
/// 2^-1074, which this exceeds by a factor of 2^52.
const UNDERFLOW: f64 = f64::MIN_POSITIVE;

#[inline]
fn lanes(lane: impl Fn(usize) -> f64) -> [f64; 2] {
    [lane(0), lane(1)]
}

// Values are never NaN, so these can be single instructions, unlike `f64::max` and `f64::min`.
#[inline]
fn greater(left: f64, right: f64) -> f64 {
    if left > right { left } else { right }
}

#[inline]
fn lesser(left: f64, right: f64) -> f64 {
    if left < right { left } else { right }
}

/// A double at or above `left + right`, and equal to it where that can be. Knuth's two-sum finds
/// the exact error of the addition.
#[inline]
fn add_up(left: f64, right: f64) -> f64 {
    let sum = left + right;
    let right_part = sum - left;
    let error = (left - (sum - right_part)) + (right - right_part);
    // An inexact sum is normal, so this adds at least one unit in its last place.
    sum + if error > 0.0 { sum.abs() * f64::EPSILON } else { 0.0 }
}

impl Arithmetic for Intervals {
    type Value = Interval;
    type Weight = f64;
    type Mean = Mean;

    fn value(&self, amount: &Fraction) -> Interval {
        if amount.is_int()
            && let Ok(whole) = i32::try_from(amount.numerator())
        {
            return Interval([-f64::from(whole), f64::from(whole)]);
        }
        let above = |amount: &Fraction| to_double_above(&round_up(amount, 53));
        Interval([above(&-amount), above(amount)])
    }

    fn weight(&self, chance: &Fraction) -> f64 {
        nearest_double(chance)
    }

    #[inline]
    fn add(&self, left: &Interval, right: &Interval) -> Interval {
        Interval(lanes(|i| add_up(left.0[i], right.0[i])))
    }

    #[inline]
    fn subtract(&self, left: &Interval, right: &Interval) -> Interval {
        Interval(lanes(|i| add_up(left.0[i], right.0[1 - i])))
    }

    #[inline]
    fn start_mean(&self) -> Mean {
        Mean { sum: [0.0; 2], hull: [f64::NEG_INFINITY; 2], outcomes: 0.0 }
    }

    #[inline]
    fn include(&self, mean: &mut Mean, weight: &f64, value: &Interval) {
        mean.sum = lanes(|i| mean.sum[i] + weight * value.0[i]);
        mean.hull = lanes(|i| greater(mean.hull[i], value.0[i]));
        mean.outcomes += 1.0;
    }

    /// With `n` outcomes, a term is rounded at most `n + 2` times: as a weight, as a product, in
    /// `n - 1` sums, and when the margin is added. The error scales with the sum of the terms' sizes.
    /// That exceeds the size of the sum by twice what cancels, and no more can cancel than the hull
    /// reaches past 0 on its shorter side.
    ///
    /// A mean also lies within that hull, which keeps exact values exact and chances within 0..=1.
    #[inline]
    fn finish_mean(&self, mean: Mean) -> Interval {
        let relative = (mean.outcomes + 2.0) * ROUNDING;
        let absolute = lanes(|i| UNDERFLOW * (1.0 + greater(mean.hull[i], mean.hull[1 - i])));
        let cancelled = lanes(|i| greater(lesser(mean.hull[i], mean.hull[1 - i]), 0.0));
        let margin = lanes(|i| (mean.sum[i].abs() + 2.0 * cancelled[i]) * relative + absolute[i]);
        Interval(lanes(|i| lesser(mean.sum[i] + margin[i], mean.hull[i])))
    }

    #[inline]
    fn heap_bytes(&self, _: &Interval) -> usize {
        0
    }
}

impl Ordered for Intervals {
    type End = f64;

    fn digits(&self) -> usize {
        f64::MANTISSA_DIGITS as usize
    }

    #[inline]
    fn ends(&self, value: &Interval) -> [f64; 2] {
        [-value.0[0], value.0[1]]
    }

    #[inline]
    fn between(&self, [lower, upper]: [f64; 2]) -> Interval {
        Interval([-lower, upper])
    }

    #[inline]
    fn max(&self, left: Interval, right: Interval) -> Interval {
        Interval([lesser(left.0[0], right.0[0]), greater(left.0[1], right.0[1])])
    }

    #[inline]
    fn min(&self, left: Interval, right: Interval) -> Interval {
        Interval([greater(left.0[0], right.0[0]), lesser(left.0[1], right.0[1])])
    }
}

impl Enclosing for Intervals {
    fn bounds(&self, value: &Interval) -> Bounds {
        Bounds::of_doubles(-value.0[0], value.0[1])
    }
}
