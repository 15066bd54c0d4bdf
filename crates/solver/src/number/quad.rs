//! Floats in a pair of machine words, with 100 binary digits, a wide exponent and directed rounding.
//!
//! The layout is that of IEEE 754's quadruple precision, with 13 bits moved from the significand to
//! the exponent. A negative number is the two's complement of its size, so floats are in the order of
//! their words, and a maximum is one comparison of integers.

use std::ops::Neg;

use dashu_base::{BitTest, DivRem, Sign, UnsignedAbs};
use dashu_float::{Context, Repr};
use dashu_int::{IBig, UBig};

use super::bounds::Float;
use crate::model::fraction::Fraction;
use crate::model::game::Side;

/// The binary digits of a significand. The leading one is not stored.
pub(super) const DIGITS: u32 = 100;
/// The bits of a `u128` that a significand leaves free. The exponent has as many.
const SPARE: u32 = u128::BITS - DIGITS;
/// The stored exponent of the number 1. The stored exponent 0 belongs to the number 0 alone.
const BIAS: i64 = 1 << (SPARE - 1);

/// The direction of a rounding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Toward {
    Below,
    Above,
}

/// The direction in which a number gets no better for a side.
impl From<Side> for Toward {
    fn from(side: Side) -> Self {
        if side == Side::Maximiser { Self::Below } else { Self::Above }
    }
}

/// 0, or a number whose size is between about 1e-40,000,000 and 1e40,000,000.
///
/// A smaller size rounds to 0 or to the least size, as its direction asks. A greater size is cut to
/// the greatest. No value of a game gets there: a reward is below 2^63, and the solver of a cycle
/// refuses values that are not [moderate](super::real::Real::is_moderate).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Quad(i128);

/// The size `digits * 2^power`.
///
/// Where digits were cut off, [`Quad::rounded`] needs more than [`DIGITS`] to be left, with the last
/// one set as a sticky bit. The true size and this one then lie between the same two floats.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scaled {
    pub digits: u128,
    pub power: i64,
}

impl Scaled {
    /// The size of `fraction` to 128 digits with a sticky bit, so less than one unit off.
    pub fn of_fraction(fraction: &Fraction) -> Self {
        let (above, below) = (fraction.numerator().unsigned_abs(), fraction.denominator());
        if let (Ok(above @ 1..), Ok(below)) = (u64::try_from(&above), u64::try_from(below)) {
            return Self::of_quotient(above, below);
        }
        let shift = (129 + below.bit_len()).saturating_sub(above.bit_len());
        let (quotient, rest) = (above << shift).div_rem(below);
        let Self { digits, power } = Self::of_long(&quotient, -(shift as i64));
        Self { digits: digits | u128::from(!rest.is_zero()), power }
    }

    /// Long division in two steps of 64 digits. Both numbers are above 0.
    fn of_quotient(above: u64, below: u64) -> Self {
        let [up, down] = [above, below].map(u64::leading_zeros);
        let (above, below) = (u128::from(above << up), u128::from(below << down));
        let shift = if above < below { 64 } else { 63 };
        let (high, rest) = (above << shift).div_rem(below);
        let (low, rest) = (rest << 64).div_rem(below);
        let power = i64::from(down) - i64::from(up) - shift - 64;
        Self { digits: high << 64 | low | u128::from(rest != 0), power }
    }

    /// `digits * 2^power` to at most 128 digits with a sticky bit.
    fn of_long(digits: &UBig, power: i64) -> Self {
        let cut = digits.bit_len().saturating_sub(u128::BITS as usize);
        let is_inexact = digits.trailing_zeros().is_some_and(|zeros| zeros < cut);
        let kept = u128::try_from(digits >> cut).expect("at most 128 digits are left");
        Self { digits: kept | u128::from(is_inexact), power: power.saturating_add(cut as i64) }
    }
}

/// `digits / 2^shift` rounded down, and whether that changed it.
#[inline(always)]
fn shifted_down(digits: u128, shift: i64) -> (u128, bool) {
    match shift {
        0..128 => (digits >> shift, digits >> shift << shift != digits),
        _ => (0, digits != 0),
    }
}

impl Quad {
    pub const ZERO: Self = Self(0);
    /// The greatest number.
    pub const MAX: Self = Self(i128::MAX);
    /// The one word that is no number.
    pub const NONE: Self = Self(i128::MIN);

    /// The nearest float `toward` one side of the number with this sign and `size`.
    #[inline(always)]
    pub fn rounded(is_negative: bool, size: Scaled, toward: Toward) -> Self {
        if size.digits == 0 {
            return Self::ZERO;
        }
        let zeros = size.digits.leading_zeros();
        let digits = size.digits << zeros;
        let exponent = size.power.saturating_add(BIAS + 127 - i64::from(zeros));
        let is_away = is_negative == (toward == Toward::Below);
        let word = if (1..2 * BIAS - 1).contains(&exponent) {
            // The leading digit adds 1 to the exponent, and a carry out of the digits another.
            let carry = is_away & (digits << DIGITS != 0);
            (i128::from(exponent - 1) << (DIGITS - 1)) + (digits >> SPARE) as i128 + carry as i128
        } else {
            Self::out_of_range(exponent, is_away)
        };
        Self(if is_negative { -word } else { word })
    }

    #[cold]
    fn out_of_range(exponent: i64, is_away: bool) -> i128 {
        if exponent > 0 { i128::MAX } else { i128::from(is_away) << (DIGITS - 1) }
    }

    /// It reads only the upper half. Reading the whole of a word that has just been written in halves is slow.
    #[inline(always)]
    pub fn is_surely_a_number(self) -> bool {
        self.0 >> 64 != Self::NONE.0 >> 64
    }

    #[inline(always)]
    pub fn is_negative(self) -> bool {
        self.0 < 0
    }

    /// The size of a number other than 0, with its leading digit in the highest bit.
    #[inline(always)]
    pub fn size(self) -> Scaled {
        let word = self.0.unsigned_abs();
        Scaled {
            digits: word << SPARE | 1 << 127,
            power: (word >> (DIGITS - 1)) as i64 - BIAS - 127,
        }
    }

    /// The sum, correctly rounded.
    #[inline(always)]
    pub fn plus(self, other: Self, toward: Toward) -> Self {
        let is_larger = self.0.unsigned_abs() >= other.0.unsigned_abs();
        let (large, small) = if is_larger { (self, other) } else { (other, self) };
        if small == Self::ZERO {
            return large;
        }
        // One bit is kept free for a carry. Digits are cut off only from a term that is far too
        // small to cancel the other, so enough are left for a sticky bit.
        let (first, second) = (large.size(), small.size());
        let (aligned, is_cut) = shifted_down(second.digits >> 1, first.power - second.power);
        let aligned = aligned | u128::from(is_cut);
        let digits = match large.is_negative() == small.is_negative() {
            true => (first.digits >> 1) + aligned,
            false => (first.digits >> 1) - aligned,
        };
        Self::rounded(large.is_negative(), Scaled { digits, power: first.power + 1 }, toward)
    }

    pub fn of_fraction(fraction: &Fraction) -> [Self; 2] {
        let (is_negative, size) =
            (fraction.sign() == Sign::Negative, Scaled::of_fraction(fraction));
        [Toward::Below, Toward::Above].map(|toward| Self::rounded(is_negative, size, toward))
    }

    /// `digits * 2^power`, rounded.
    pub fn of_long(digits: &IBig, power: isize, toward: Toward) -> Self {
        let size = Scaled::of_long(&digits.unsigned_abs(), power as i64);
        Self::rounded(digits.sign() == Sign::Negative, size, toward)
    }

    /// The same number. An infinity counts as the greatest size, and a NaN as the last number
    /// `toward` that side.
    #[inline]
    pub fn of_double(double: f64, toward: Toward) -> Self {
        if !double.is_finite() {
            let is_high = if double.is_nan() { toward == Toward::Above } else { double > 0.0 };
            return if is_high { Self::MAX } else { -Self::MAX };
        }
        let (stored, exponent) = (double.to_bits() % (1 << 52), double.abs().to_bits() >> 52);
        let digits = u128::from(stored | u64::from(exponent > 0) << 52);
        Self::rounded(double < 0.0, Scaled { digits, power: exponent.max(1) as i64 - 1075 }, toward)
    }

    /// The least double at or above the number. Past the largest, that is infinity.
    #[inline]
    pub fn double_above(self) -> f64 {
        if self == Self::ZERO {
            return 0.0;
        }
        let Scaled { digits, power } = self.size();
        let last_place = (power + 128 - 53).max(-1074);
        let (kept, is_cut) = shifted_down(digits, last_place - power);
        let (bits, is_cut) = match last_place + 1074 {
            // The leading digit of a normal double adds 1 to its exponent.
            exponent @ ..2046 => (((exponent as u64) << 52) + kept as u64, is_cut),
            _ => (f64::MAX.to_bits(), true),
        };
        match self.is_negative() {
            true => 0.0 - f64::from_bits(bits),
            false => f64::from_bits(bits + u64::from(is_cut)),
        }
    }

    /// The same number, as a long float that computes to [`DIGITS`] digits.
    pub fn float(self) -> Float {
        let repr = if self == Self::ZERO {
            Repr::zero()
        } else {
            let Scaled { digits, power } = self.size();
            let digits = (digits >> SPARE) as i128 * self.0.signum();
            let power = isize::try_from(power + i64::from(SPARE));
            Repr::new(digits.into(), power.expect("only a 32-bit exponent can overflow"))
        };
        Float::from_repr(repr, Context::new(DIGITS as usize))
    }
}

impl Neg for Quad {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}
