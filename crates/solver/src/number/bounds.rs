//! Bounds on a value, and the conversions between fractions, long floats and doubles.

use std::cmp::Ordering;

use dashu_base::{BitTest, DivEuclid};
use dashu_float::FBig;
use dashu_float::round::mode::{HalfEven, Up};
use dashu_int::IBig;

use crate::model::fraction::Fraction;
use crate::model::game::Side;

/// A binary float with an unbounded exponent. Operations round up, to the longer operand's digits.
pub(crate) type Float = FBig<Up, 2>;

const DOUBLE_BITS: usize = f64::MANTISSA_DIGITS as usize;

/// The least float of `bits` digits at or above `fraction`.
pub(crate) fn round_up(fraction: &Fraction, bits: usize) -> Float {
    let (numerator, denominator) = (fraction.numerator(), fraction.denominator());
    // The quotient has more than `bits` digits, and rounding up twice is rounding up once.
    let shift = (bits + 2 + denominator.bit_len()).saturating_sub(numerator.bit_len());
    let quotient = -(-(numerator << shift)).div_euclid(IBig::from(denominator.clone()));
    Float::from_parts(quotient, -(shift as isize)).with_precision(bits).value()
}

fn from_double(double: f64) -> Float {
    if double.is_normal() {
        let (bits, sign) = (double.to_bits(), if double < 0.0 { -1 } else { 1 });
        let (digits, power) =
            ((bits & ((1 << 52) - 1)) | (1 << 52), ((bits >> 52) & 0x7FF) as isize - 1075);
        let repr = dashu_float::Repr::new(IBig::from(sign * digits as i64), power);
        return Float::from_repr(repr, dashu_float::Context::new(DOUBLE_BITS));
    }
    let exact = Float::try_from(double).unwrap_or(Float::ZERO);
    exact.with_precision(DOUBLE_BITS).value()
}

/// `float` as a double, if it is one of moderate size.
#[inline]
fn as_double(float: &Float) -> Option<f64> {
    let repr = float.repr();
    let significand = i64::try_from(repr.significand()).ok()?;
    let fits =
        significand.unsigned_abs() >> DOUBLE_BITS == 0 && repr.exponent().unsigned_abs() < 900;
    (fits && !repr.is_infinite())
        .then(|| significand as f64 * f64::from_bits(((1023 + repr.exponent()) as u64) << 52))
}

fn to_nearest_double(float: &Float) -> f64 {
    float.clone().with_rounding::<HalfEven>().to_f64().value() + 0.0
}

/// The least double at or above `float`. Past the largest, that is infinity.
pub(crate) fn to_double_above(float: &Float) -> f64 {
    if let Some(double) = as_double(float) {
        return double;
    }
    let nearest = to_nearest_double(float).clamp(f64::MIN, f64::MAX);
    if from_double(nearest) < *float { nearest.next_up() + 0.0 } else { nearest }
}

/// A double within 2^-53 (and a hair) of `fraction`, relatively, or within 2^-1074 absolutely.
pub(crate) fn nearest_double(fraction: &Fraction) -> f64 {
    match (i32::try_from(fraction.numerator()), u32::try_from(fraction.denominator())) {
        (Ok(numerator), Ok(denominator)) => f64::from(numerator) / f64::from(denominator),
        _ => to_nearest_double(&round_up(fraction, 128)),
    }
}

/// How far apart bounds may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    /// This share of the value.
    Relative(f64),
    /// This share of the value's size or of 1, whichever is more.
    Mixed(f64),
}

/// Two numbers with the true value between them.
///
/// Each has a double's digits, but any exponent: a chance of 1e-400 is not taken for 0. An
/// infinite value is always known exactly.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bounds {
    lower: Float,
    upper: Float,
    /// The sign of an infinite value, whose two numbers are 0. It is 0 for any other.
    infinity: i8,
}

impl Bounds {
    /// The closest bounds around `fraction`.
    pub(crate) fn around(fraction: &Fraction) -> Self {
        let digits = f64::MANTISSA_DIGITS as usize;
        Self::outward(&round_up(&-fraction, digits), &round_up(fraction, digits))
    }

    /// The bounds `lower..=upper`, which are finite.
    pub fn of_doubles(lower: f64, upper: f64) -> Self {
        Self { lower: from_double(lower + 0.0), upper: from_double(upper + 0.0), infinity: 0 }
    }

    /// The value that `side` likes better than any number.
    pub fn infinite(side: Side) -> Self {
        let infinity = if side == Side::Maximiser { 1 } else { -1 };
        Self { lower: Float::ZERO, upper: Float::ZERO, infinity }
    }

    /// The side that the value is infinitely good for, if any.
    pub fn infinite_for(&self) -> Option<Side> {
        let side = if self.infinity > 0 { Side::Maximiser } else { Side::Minimiser };
        (self.infinity != 0).then_some(side)
    }

    fn infinite_double(&self) -> Option<f64> {
        (self.infinity != 0).then(|| f64::from(self.infinity) * f64::INFINITY)
    }

    pub(crate) fn outward(minus_lower: &Float, upper: &Float) -> Self {
        let shorten = |end: &Float| end.clone().with_precision(DOUBLE_BITS).value();
        Self { lower: -shorten(minus_lower), upper: shorten(upper), infinity: 0 }
    }

    /// A double at or below the value.
    pub fn lower(&self) -> f64 {
        self.infinite_double().unwrap_or_else(|| 0.0 - to_double_above(&-self.lower.clone()))
    }

    /// A double at or above the value.
    pub fn upper(&self) -> f64 {
        self.infinite_double().unwrap_or_else(|| to_double_above(&self.upper))
    }

    /// The double in the middle. Bounds that only reach up to 1 never give 1, which reads as certainty.
    pub fn middle(&self) -> f64 {
        let (lower, upper) = (self.lower(), self.upper());
        if upper == 1.0 && lower == upper.next_down() { lower } else { lower.midpoint(upper) }
    }

    /// Whether the bounds meet, which makes the value known exactly.
    pub fn is_exact(&self) -> bool {
        self.lower.cmp(&self.upper) == Ordering::Equal
    }

    /// Whether `value` lies between the bounds.
    pub fn contains(&self, value: &Fraction) -> bool {
        self.infinity == 0
            && round_up(value, DOUBLE_BITS) <= self.upper
            && self.lower <= -round_up(&-value, DOUBLE_BITS)
    }

    /// The lower and the upper bound, if the value is finite.
    pub fn fractions(&self) -> Option<[Fraction; 2]> {
        let ends = [&self.lower, &self.upper];
        let is_finite = self.infinity == 0 && ends.iter().all(|end| !end.repr().is_infinite());
        is_finite.then(|| ends.map(super::real::Real::fraction))
    }

    /// How the lower and the upper bound compare with `value`.
    pub fn cmp_ends(&self, value: &Fraction) -> [Ordering; 2] {
        [&self.lower, &self.upper].map(|end| {
            let finite = || super::real::Real::fraction(end).cmp(value);
            self.infinity.cmp(&0).then_with(finite)
        })
    }

    /// Whether this value is proved less than `other`.
    pub fn is_below(&self, other: &Self) -> bool {
        (self.infinity, &self.upper) < (other.infinity, &other.lower)
    }

    /// Orders by the lower bound.
    pub fn cmp_lower(&self, other: &Self) -> Ordering {
        (self.infinity, &self.lower).cmp(&(other.infinity, &other.lower))
    }

    /// Each bound moved outward to the next number, unless it is 0, or the 1 above a chance.
    pub fn loosened(&self, is_chance: bool) -> Self {
        let raised = |end: Float| &end + (end.clone().max(-end.clone()) >> DOUBLE_BITS as isize);
        let upper = raised(self.upper.clone());
        let upper = if is_chance { upper.min(Float::ONE) } else { upper };
        Self { infinity: self.infinity, ..Self::outward(&raised(-self.lower.clone()), &upper) }
    }

    /// Bounds that hold of this value and of the `other`. Where just one is infinite, they are the ends of the doubles.
    pub fn hull(&self, other: &Self) -> Self {
        match (self.infinity, other.infinity) {
            (0, 0) => {
                let (lower, upper) =
                    ((&self.lower).min(&other.lower), (&self.upper).max(&other.upper));
                Self { lower: lower.clone(), upper: upper.clone(), infinity: 0 }
            }
            (own, its) if own == its => self.clone(),
            _ => Self::of_doubles(f64::MIN, f64::MAX),
        }
    }

    /// The bounds on the opposite of the value.
    pub fn negated(&self) -> Self {
        Self { lower: -self.upper.clone(), upper: -self.lower.clone(), infinity: -self.infinity }
    }

    /// The bounds on this value less `other`. Equal infinities differ by 0.
    pub fn minus(&self, other: &Self) -> Self {
        if self.infinity != 0 || other.infinity != 0 {
            let infinity = (self.infinity - other.infinity).signum();
            return Self { lower: Float::ZERO, upper: Float::ZERO, infinity };
        }
        Self::outward(&(&other.upper - &self.lower), &(&self.upper - &other.lower))
    }

    /// Whether the bounds are as close as `precision` asks.
    pub fn meets(&self, precision: Precision) -> bool {
        let least_size = self.lower.clone().max(-self.upper.clone()).max(Float::ZERO);
        let (share, scale) = match precision {
            Precision::Relative(share) => (share, least_size),
            Precision::Mixed(share) => (share, least_size.max(Float::ONE)),
        };
        &self.upper - &self.lower <= -(from_double(-share) * scale)
    }

    /// Bounds as doubles on the value divided by 10 to the exponent that comes with them. That is 0
    /// unless the value is above 0 and too small for a double to hold in full, or is too large for one.
    pub fn scaled(&self) -> ([f64; 2], isize) {
        if let (0, Some(lower), Some(upper)) =
            (self.infinity, as_double(&self.lower), as_double(&self.upper))
        {
            return ([lower, upper], 0);
        }
        let is_tiny = self.lower > Float::ZERO && self.upper < from_double(f64::MIN_POSITIVE);
        let is_huge = self.upper > from_double(f64::MAX) || self.lower < from_double(f64::MIN);
        let is_open = self.lower.repr().is_infinite() || self.upper.repr().is_infinite();
        if is_open || !is_tiny && !is_huge {
            return ([self.lower(), self.upper()], 0);
        }
        let [lower, upper] = [&self.lower, &self.upper].map(|end| {
            let (digits, exponent) =
                end.clone().with_base_and_precision::<10>(20).value().into_repr().into_parts();
            (digits.to_string(), exponent)
        });
        let size = |(digits, exponent): &(String, isize)| {
            (digits != "0").then(|| exponent + digits.trim_start_matches('-').len() as isize - 1)
        };
        let scale = size(&lower).max(size(&upper)).unwrap_or(0);
        let [lower, upper] = [lower, upper].map(|(digits, exponent)| {
            format!("{digits}e{}", exponent - scale).parse::<f64>().expect("it is a numeral")
        });
        // One step outward covers the 20 digits and the nearest double together.
        let lower = if self.lower == Float::ZERO { 0.0 } else { lower.next_down() };
        ([lower, if self.upper == Float::ZERO { 0.0 } else { upper.next_up() }], scale)
    }
}
