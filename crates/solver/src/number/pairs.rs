//! Intervals whose ends are pairs of machine words: 100 binary digits and a wide exponent, at a small
//! part of a long float's cost.
//!
//! Each end is a [`Quad`] with an exponent of its own, and is computed from the same end of the
//! operands alone. All arithmetic is on integers, so results are the same on every processor.

use super::bounds::{Bounds, Float};
use super::cell::Cell;
use super::numeral::{Numeral, Storable};
use super::quad::Toward::{self, Above, Below};
use super::quad::{DIGITS, Quad, Scaled};
use super::worth::Worth;
use super::{Arithmetic, Enclosing, Ordered};
use crate::model::fraction::Fraction;
use crate::model::game::Side;

/// Arithmetic on intervals whose ends have 100 binary digits, and sizes down to 1e-40,000,000.
#[derive(Clone, Copy, Debug)]
pub struct PairIntervals;

/// The numbers from `lower` to `upper`.
#[derive(Clone, Copy, Debug)]
pub struct PairInterval {
    lower: Quad,
    upper: Quad,
}

const _: () = assert!(size_of::<PairInterval>() == 32);

/// An interval is its own cell, which keeps it in registers. Without a lower end, the sign of the upper tells
/// an infinity, or else it is void.
impl Cell<Self> for PairInterval {
    #[inline(always)]
    fn of(worth: Option<Worth<Self>>) -> Self {
        let upper = match worth {
            Some(Worth::Finite(value)) => return value,
            Some(Worth::Infinite(Side::Maximiser)) => Quad::MAX,
            Some(Worth::Infinite(Side::Minimiser)) => -Quad::MAX,
            None => Quad::ZERO,
        };
        Self { lower: Quad::NONE, upper }
    }

    #[inline(always)]
    fn get(&self) -> Option<Worth<&Self>> {
        match (self.lower, self.upper) {
            _ if self.lower.is_surely_a_number() => Some(Worth::Finite(self)),
            (Quad::NONE, Quad::ZERO) => None,
            (Quad::NONE, Quad::MAX) => Some(Worth::Infinite(Side::Maximiser)),
            (Quad::NONE, _) => Some(Worth::Infinite(Side::Minimiser)),
            _ => Some(Worth::Finite(self)),
        }
    }
}

/// A chance to 128 digits, less than one unit off.
#[derive(Clone, Copy, Debug)]
pub struct PairWeight {
    high: u64,
    low: u64,
    /// The power of 2 that the upper half of a product gains by this factor.
    power: i64,
}

/// A weighted mean under construction.
#[derive(Clone, Copy, Debug)]
pub struct PairMean {
    lower: DotProduct,
    upper: DotProduct,
    /// The smallest interval around every outcome.
    hull: PairInterval,
    outcomes: u64,
}

/// A sum of products in fixed point, `units * 2^power`. The point follows the largest product, which
/// has over 110 digits before it unless thousands of such products have moved the point further.
#[derive(Clone, Copy, Debug)]
struct DotProduct {
    units: i128,
    power: i64,
}

/// A product is shifted down by at least this much, which makes its own error less than one unit.
const LEAST_SHIFT: i64 = 3;
/// A product that moves the point is shifted down by this much, so that somewhat larger ones need not.
const FIRST_SHIFT: i64 = 12;
/// The most units by which one outcome can put a [`DotProduct`] off: one for the product, one for
/// its shift, and two for moving the point. A later move only makes those errors fewer units.
const ERROR_PER_OUTCOME: u128 = 4;

impl DotProduct {
    /// Its point is below that of any product.
    const EMPTY: Self = Self { units: 0, power: i64::MIN / 2 };

    #[inline(always)]
    fn include(&mut self, weight: &PairWeight, value: Quad) {
        // A sign that is known spares the work of turning long numbers round.
        if value > Quad::ZERO {
            self.include_size::<false>(weight, value.size());
        } else if value.is_negative() {
            self.include_size::<true>(weight, value.size());
        }
    }

    #[inline(always)]
    fn include_size<const IS_NEGATIVE: bool>(&mut self, weight: &PairWeight, size: Scaled) {
        // The upper half of the product is less than 4 off: 1 for the weight, and 1 for each of the
        // three partial products that is cut short or left out.
        let Scaled { digits, power } = size;
        let (high, low) = (digits >> 64, u128::from(digits as u64));
        let [weight_high, weight_low] = [weight.high, weight.low].map(u128::from);
        let product =
            high * weight_high + ((high * weight_low) >> 64) + ((low * weight_high) >> 64);
        let power = power + weight.power;
        let term = if self.power - power >= LEAST_SHIFT {
            (product >> LEAST_SHIFT >> (self.power - power - LEAST_SHIFT).min(127)) as i128
        } else {
            if self.units != 0 {
                self.units >>= (power + FIRST_SHIFT - self.power).min(127);
            }
            self.power = power + FIRST_SHIFT;
            (product >> FIRST_SHIFT) as i128
        };
        let term = if IS_NEGATIVE { -term } else { term };
        match self.units.checked_add(term) {
            Some(units) => self.units = units,
            None => {
                std::hint::cold_path();
                *self = Self { units: (self.units >> 1) + (term >> 1), power: self.power + 1 };
            }
        }
    }

    /// A bound `toward` one side on the true sum of so many `outcomes`.
    #[inline(always)]
    fn bound(self, outcomes: u64, toward: Toward) -> Quad {
        if self.power == Self::EMPTY.power {
            return Quad::ZERO;
        }
        // Half the sum leaves room for the margin, and is at most one more unit off.
        let margin = (u128::from(outcomes) * ERROR_PER_OUTCOME / 2 + 1) as i128;
        let half = (self.units >> 1) + if toward == Above { margin } else { -margin };
        let size = Scaled { digits: half.unsigned_abs(), power: self.power + 1 };
        if half < 0 {
            Quad::rounded(true, size, toward)
        } else {
            Quad::rounded(false, size, toward)
        }
    }
}

impl PairIntervals {
    /// An interval that contains `base - offsets[0]` and `base + offsets[1]`, which are finite.
    #[inline]
    pub(crate) fn shifted(base: f64, offsets: [f64; 2]) -> PairInterval {
        let base = Quad::of_double(base, Above);
        PairInterval {
            lower: base.plus(-Quad::of_double(offsets[0], Above), Below),
            upper: base.plus(Quad::of_double(offsets[1], Above), Above),
        }
    }

    /// The `[-lower, upper]` of `value - base`, rounded outward. An end that is a double is exact.
    #[inline]
    pub(crate) fn offsets(value: &PairInterval, base: f64) -> [f64; 2] {
        let base = Quad::of_double(base, Above);
        [
            base.plus(-value.lower, Above).double_above(),
            value.upper.plus(-base, Above).double_above(),
        ]
    }
}

impl Arithmetic for PairIntervals {
    type Value = PairInterval;
    type Cell = PairInterval;
    type Weight = PairWeight;
    type Mean = PairMean;
    const COST: u64 = 8;

    fn value(&self, amount: &Fraction) -> PairInterval {
        let [lower, upper] = Quad::of_fraction(amount);
        PairInterval { lower, upper }
    }

    fn weight(&self, chance: &Fraction) -> PairWeight {
        let Scaled { digits, power } = Scaled::of_fraction(chance);
        PairWeight { high: (digits >> 64) as u64, low: digits as u64, power: power + 128 }
    }

    #[inline]
    fn add(&self, left: &PairInterval, right: &PairInterval) -> PairInterval {
        PairInterval {
            lower: left.lower.plus(right.lower, Below),
            upper: left.upper.plus(right.upper, Above),
        }
    }

    #[inline]
    fn subtract(&self, left: &PairInterval, right: &PairInterval) -> PairInterval {
        self.add(left, &PairInterval { lower: -right.upper, upper: -right.lower })
    }

    #[inline(always)]
    fn start_mean(&self) -> PairMean {
        let hull = PairInterval { lower: Quad::MAX, upper: -Quad::MAX };
        PairMean { lower: DotProduct::EMPTY, upper: DotProduct::EMPTY, hull, outcomes: 0 }
    }

    #[inline(always)]
    fn include(&self, mean: &mut PairMean, weight: &PairWeight, value: &PairInterval) {
        mean.lower.include(weight, value.lower);
        mean.upper.include(weight, value.upper);
        mean.hull.lower = mean.hull.lower.min(value.lower);
        mean.hull.upper = mean.hull.upper.max(value.upper);
        mean.outcomes += 1;
    }

    /// A mean lies within the hull of its outcomes, which keeps exact values exact and chances within
    /// 0..=1. The margin is a tiny share of the largest term, so a positive chance stays positive.
    #[inline(always)]
    fn finish_mean(&self, mean: PairMean) -> PairInterval {
        PairInterval {
            lower: mean.lower.bound(mean.outcomes, Below).max(mean.hull.lower),
            upper: mean.upper.bound(mean.outcomes, Above).min(mean.hull.upper),
        }
    }

    #[inline]
    fn heap_bytes(&self, _: &PairInterval) -> usize {
        0
    }
}

impl Ordered for PairIntervals {
    type End = Float;

    fn digits(&self) -> usize {
        DIGITS as usize
    }

    fn ends(&self, value: &PairInterval) -> [Float; 2] {
        [value.lower.float(), value.upper.float()]
    }

    fn between(&self, [lower, upper]: [Float; 2]) -> PairInterval {
        let end = |float: Float, toward| {
            Quad::of_long(float.repr().significand(), float.repr().exponent(), toward)
        };
        PairInterval { lower: end(lower, Below), upper: end(upper, Above) }
    }

    #[inline]
    fn is_at_most(&self, left: &PairInterval, right: &PairInterval) -> bool {
        left.upper <= right.lower
    }

    #[inline]
    fn max(&self, left: PairInterval, right: PairInterval) -> PairInterval {
        PairInterval { lower: left.lower.max(right.lower), upper: left.upper.max(right.upper) }
    }

    #[inline]
    fn min(&self, left: PairInterval, right: PairInterval) -> PairInterval {
        PairInterval { lower: left.lower.min(right.lower), upper: left.upper.min(right.upper) }
    }
}

impl Enclosing for PairIntervals {
    fn bounds(&self, value: &PairInterval) -> Bounds {
        Bounds::outward(&(-value.lower).float(), &value.upper.float())
    }
}

/// An end has at most 100 digits, so [`WideIntervals`](super::WideIntervals) of as many digits
/// restore it unchanged too.
impl Storable for PairIntervals {
    fn numerals(&self, value: &PairInterval) -> [Numeral; 2] {
        self.ends(value).map(|end| {
            let (digits, power) = end.into_repr().into_parts();
            Numeral::Long(digits, power)
        })
    }

    fn restore(&self, [lower, upper]: &[Numeral; 2]) -> PairInterval {
        let end = |numeral: &Numeral, toward| match numeral {
            Numeral::Double(double) => Quad::of_double(*double, toward),
            Numeral::Long(digits, power) => Quad::of_long(digits, *power, toward),
            Numeral::Fraction(fraction) => Quad::of_fraction(fraction)[toward as usize],
        };
        PairInterval { lower: end(lower, Below), upper: end(upper, Above) }
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use super::*;
    use crate::model::game::Side;
    use crate::number::real::Real;

    /// Any finite double, dense around 0, 1 and both ends of the range.
    fn double(random: &mut Pcg64Mcg) -> f64 {
        let exponent = [0, 0, 960, 1000, 1020, 2043][random.random_range(0..6)];
        let exponent: u64 = exponent + random.random_range(0..4);
        let digits = random.random::<u64>() >> 12 >> random.random_range(0..64);
        f64::from_bits(u64::from(random.random::<bool>()) << 63 | exponent << 52 | digits)
    }

    #[test]
    fn offsets_from_a_double_round_outward() {
        let mut random = Pcg64Mcg::seed_from_u64(1);
        for _ in 0..5000 {
            let [base, below, above, other] = [(); 4].map(|()| double(&mut random));
            let value = PairIntervals::shifted(base, [below, above]);
            let [lower, upper] = PairIntervals.fractions(&value);
            assert!(lower <= base.fraction() - below.fraction());
            assert!(upper >= base.fraction() + above.fraction());
            for from in [base, other] {
                let truths = [from.fraction() - &lower, &upper - from.fraction()];
                let least_above = truths.map(|truth| f64::sure(&truth, Side::Minimiser, 53));
                assert_eq!(PairIntervals::offsets(&value, from), least_above);
            }
            let point = PairIntervals::shifted(base, [0.0; 2]);
            assert_eq!(PairIntervals::offsets(&point, base), [0.0; 2]);
        }
    }
}
