//! The numbers of a sequence form. Doubles and long floats propose, and intervals and fractions prove.

use bestchance_solver::{Arithmetic, Fraction, Intervals, Side};
use dashu_float::FBig;
use dashu_float::round::mode::HalfEven;

/// What it takes to value a strategy.
pub(crate) trait Scalar: Clone {
    /// `double`, which is finite.
    fn of_double(double: f64) -> Self;
    fn of_fraction(fraction: &Fraction) -> Self;
    fn is_zero(&self) -> bool;
    fn plus(&self, other: &Self) -> Self;
    fn times(&self, other: &Self) -> Self;
    /// Whichever of the two `side` likes better.
    fn better(&self, other: &Self, side: Side) -> Self;

    fn zero() -> Self {
        Self::of_double(0.0)
    }
}

/// A number in which bounds are proved.
pub(crate) trait Proof: Scalar {
    /// What `side` can count on: the lower end for the maximiser, and the upper for the minimiser.
    fn end(&self, side: Side) -> Fraction;
}

/// A number in which equations are solved.
pub(crate) trait Field: Scalar {
    fn minus(&self, other: &Self) -> Self;
    /// `other` is not 0.
    fn over(&self, other: &Self) -> Self;
    fn to_double(&self) -> f64;
    /// A number that is not finite gives 0.
    fn to_fraction(&self) -> Fraction;
}

macro_rules! by_operators {
    (Scalar) => {
        #[inline]
        fn plus(&self, other: &Self) -> Self {
            self + other
        }

        #[inline]
        fn times(&self, other: &Self) -> Self {
            self * other
        }

        #[inline]
        fn better(&self, other: &Self, side: Side) -> Self {
            if side.prefers(other, self) { other } else { self }.to_owned()
        }
    };
    (Field) => {
        #[inline]
        fn minus(&self, other: &Self) -> Self {
            self - other
        }

        #[inline]
        fn over(&self, other: &Self) -> Self {
            self / other
        }
    };
}

impl Scalar for f64 {
    by_operators!(Scalar);

    #[inline]
    fn of_double(double: f64) -> Self {
        double
    }

    fn of_fraction(fraction: &Fraction) -> Self {
        fraction.to_f64().value()
    }

    #[inline]
    fn is_zero(&self) -> bool {
        *self == 0.0
    }
}

impl Field for f64 {
    by_operators!(Field);

    #[inline]
    fn to_double(&self) -> f64 {
        *self
    }

    fn to_fraction(&self) -> Fraction {
        Fraction::try_from(*self).unwrap_or_default()
    }
}

impl Scalar for Fraction {
    by_operators!(Scalar);

    fn of_double(double: f64) -> Self {
        double.to_fraction()
    }

    fn of_fraction(fraction: &Fraction) -> Self {
        fraction.clone()
    }

    fn is_zero(&self) -> bool {
        Fraction::is_zero(self)
    }
}

impl Proof for Fraction {
    fn end(&self, _: Side) -> Fraction {
        self.clone()
    }
}

/// A lower and an upper end. Each operation moves them outward by a unit, unless an operand is exactly 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Interval([f64; 2]);

impl Interval {
    #[inline]
    fn widened(lower: f64, upper: f64) -> Self {
        Self([lower.next_down(), upper.next_up()])
    }
}

impl Scalar for Interval {
    #[inline]
    fn of_double(double: f64) -> Self {
        Self([double; 2])
    }

    fn of_fraction(fraction: &Fraction) -> Self {
        let [minus_lower, upper] = Intervals.value(fraction);
        Self([-minus_lower, upper])
    }

    #[inline]
    fn is_zero(&self) -> bool {
        self.0 == [0.0; 2]
    }

    #[inline]
    fn plus(&self, other: &Self) -> Self {
        match (self.is_zero(), other.is_zero()) {
            (true, _) => *other,
            (_, true) => *self,
            _ => Self::widened(self.0[0] + other.0[0], self.0[1] + other.0[1]),
        }
    }

    #[inline]
    fn times(&self, other: &Self) -> Self {
        if self.is_zero() || other.is_zero() {
            return Self::zero();
        }
        let ([a, b], [c, d]) = (self.0, other.0);
        let [p, q, r, s] = [a * c, a * d, b * c, b * d];
        Self::widened(p.min(q).min(r.min(s)), p.max(q).max(r.max(s)))
    }

    #[inline]
    fn better(&self, other: &Self, side: Side) -> Self {
        Self([0, 1].map(|end| self.0[end].better(&other.0[end], side)))
    }
}

impl Proof for Interval {
    /// A score fits 64 bits and a chance is at most 1, so no end overflows.
    fn end(&self, side: Side) -> Fraction {
        Fraction::try_from(self.0[side as usize]).expect("an end is finite")
    }
}

/// A float of so many binary digits.
#[derive(Clone, Debug)]
pub(crate) struct Long<const DIGITS: usize>(FBig<HalfEven, 2>);

impl<const DIGITS: usize> Scalar for Long<DIGITS> {
    fn of_double(double: f64) -> Self {
        let exact = FBig::try_from(double).ok().filter(|_| double.is_finite());
        Self(exact.unwrap_or(FBig::ZERO).with_precision(DIGITS).value())
    }

    fn of_fraction(fraction: &Fraction) -> Self {
        let [above, below] = [fraction.numerator().clone(), fraction.denominator().clone().into()]
            .map(|whole| FBig::from(whole).with_precision(DIGITS).value());
        Self(above / below)
    }

    fn is_zero(&self) -> bool {
        self.0.repr().significand().is_zero()
    }

    fn plus(&self, other: &Self) -> Self {
        Self(&self.0 + &other.0)
    }

    fn times(&self, other: &Self) -> Self {
        Self(&self.0 * &other.0)
    }

    fn better(&self, other: &Self, side: Side) -> Self {
        if side.prefers(&other.0, &self.0) { other } else { self }.clone()
    }
}

impl<const DIGITS: usize> Field for Long<DIGITS> {
    fn minus(&self, other: &Self) -> Self {
        Self(&self.0 - &other.0)
    }

    fn over(&self, other: &Self) -> Self {
        Self(&self.0 / &other.0)
    }

    fn to_double(&self) -> f64 {
        self.0.to_f64().value()
    }

    fn to_fraction(&self) -> Fraction {
        let (digits, power) = (self.0.repr().significand().clone(), self.0.repr().exponent());
        let scale = Fraction::from(2u8).pow(power.unsigned_abs() as _);
        if power < 0 { Fraction::from(digits) / scale } else { Fraction::from(digits) * scale }
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use super::*;

    #[test]
    fn intervals_enclose_fractions_down_to_underflow() {
        let mut random = Pcg64Mcg::seed_from_u64(1);
        for _ in 0..300 {
            let (mut exact, mut interval) = (Fraction::ONE, Interval::of_double(1.0));
            for _ in 0..20 {
                let tiny = Fraction::from(2).pow(if random.random() { 400 } else { 0 });
                let operand =
                    Fraction::from(random.random_range(-9..10)) / Fraction::from(7) / tiny;
                let enclosed = Interval::of_fraction(&operand);
                (exact, interval) = match random.random_range(0..4) {
                    0 => (exact.plus(&operand), interval.plus(&enclosed)),
                    1 => (
                        exact.better(&operand, Side::Minimiser),
                        interval.better(&enclosed, Side::Minimiser),
                    ),
                    _ => (exact.times(&operand), interval.times(&enclosed)),
                };
                assert!(
                    interval.end(Side::Maximiser) <= exact
                        && exact <= interval.end(Side::Minimiser)
                );
            }
        }
    }
}
