//! Intervals of doubles, rounded outward without touching the processor's rounding mode.

use super::bounds::{Bounds, nearest_double, round_up, to_double_above};
use super::lanes;
use super::unit::{Ends, Plain, Unit};
use super::{Arithmetic, Enclosing, Ordered};
use crate::model::fraction::{Fraction, FractionPool, Ratio};

/// Arithmetic on intervals of doubles.
#[derive(Clone, Copy, Debug)]
pub struct Intervals;

/// A weighted mean under construction, and the number of its outcomes.
#[derive(Clone, Copy)]
pub struct Mean(lanes::Mean<Plain>, f64);

impl Arithmetic for Intervals {
    type Value = Ends;
    type Cell = Ends;
    type Weight = f64;
    type Mean = Mean;
    const COST: u64 = 1;

    fn value(&self, amount: &Fraction) -> Ends {
        if amount.is_int()
            && let Ok(whole) = i32::try_from(amount.numerator())
        {
            return [-f64::from(whole), f64::from(whole)];
        }
        let above = |amount: &Fraction| to_double_above(&round_up(amount, 53));
        [above(&-amount), above(amount)]
    }

    /// The margin is at least one unit in the last place, unless the quotient is 0.
    #[inline]
    fn quotient(&self, [above, below]: [i64; 2]) -> Ends {
        let nearest = above as f64 / below as f64;
        let margin = nearest.abs() * f64::EPSILON;
        [margin - nearest, nearest + margin]
    }

    fn weight(&self, chance: &Fraction) -> f64 {
        nearest_double(chance)
    }

    fn named_weight(&self, chance: Ratio, pool: &FractionPool) -> f64 {
        match chance.parts() {
            Some((above, below)) => f64::from(above) / f64::from(below),
            None => nearest_double(&pool.get(chance)),
        }
    }

    #[inline]
    fn add(&self, left: &Ends, right: &Ends) -> Ends {
        lanes::add(Plain, *left, *right)
    }

    #[inline]
    fn subtract(&self, left: &Ends, right: &Ends) -> Ends {
        lanes::subtract(Plain, *left, *right)
    }

    #[inline]
    fn start_mean(&self) -> Mean {
        Mean(lanes::Mean::new(Plain), 0.0)
    }

    #[inline]
    fn include(&self, mean: &mut Mean, weight: &f64, value: &Ends) {
        mean.0.include(*weight, *value);
        mean.1 += 1.0;
    }

    #[inline]
    fn finish_mean(&self, mean: Mean) -> Ends {
        mean.0.finish(lanes::relative_error(mean.1))
    }

    #[inline]
    fn heap_bytes(&self, _: &Ends) -> usize {
        0
    }
}

impl Ordered for Intervals {
    type End = f64;

    fn digits(&self) -> usize {
        f64::MANTISSA_DIGITS as usize
    }

    #[inline]
    fn ends(&self, value: &Ends) -> [f64; 2] {
        [-value[0], value[1]]
    }

    #[inline]
    fn between(&self, [lower, upper]: [f64; 2]) -> Ends {
        [-lower, upper]
    }

    #[inline]
    fn max(&self, left: Ends, right: Ends) -> Ends {
        [Plain.lesser(left, right)[0], Plain.greater(left, right)[1]]
    }

    #[inline]
    fn min(&self, left: Ends, right: Ends) -> Ends {
        [Plain.greater(left, right)[0], Plain.lesser(left, right)[1]]
    }
}

impl Enclosing for Intervals {
    fn bounds(&self, value: &Ends) -> Bounds {
        Bounds::of_doubles(-value[0], value[1])
    }
}
