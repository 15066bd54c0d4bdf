//! Single numbers, for the methods that propose an answer in ordinary rounded arithmetic and then
//! prove it: doubles, long floats, and fractions, which never round.

use dashu_base::Abs;
use dashu_int::{IBig, UBig};

use crate::bounds::{Float, nearest_double, round_up, to_double_above};
use crate::fraction::{Fraction, FractionPool, Ratio};
use crate::game::Side;

/// A real number. Only long floats heed `digits`, the count of their binary digits.
pub trait Real: Clone + PartialOrd + Send {
    /// Whether operations are free of rounding.
    const IS_EXACT: bool;

    /// 0.
    fn zero() -> Self;
    /// A number within one rounding of `fraction`.
    fn near(fraction: &Fraction, digits: usize) -> Self;
    /// The nearest number to `fraction` that is no better for `side`.
    fn sure(fraction: &Fraction, side: Side, digits: usize) -> Self;
    /// The number itself, which is finite.
    fn fraction(&self) -> Fraction;
    /// The greatest relative error of one rounding.
    fn rounding(digits: usize) -> Self;
    /// The sum.
    fn plus(&self, other: &Self) -> Self;
    /// The difference.
    fn minus(&self, other: &Self) -> Self;
    /// The product.
    fn times(&self, other: &Self) -> Self;
    /// The quotient by a number other than 0.
    fn over(&self, other: &Self) -> Self;
    /// The absolute value.
    fn size(&self) -> Self;

    /// A small whole number.
    fn whole(number: usize, digits: usize) -> Self {
        Self::near(&Fraction::from(number), digits)
    }

    /// 2 to the minus `halvings`.
    fn halved(halvings: usize, digits: usize) -> Self {
        Self::near(&Fraction::from_parts(IBig::ONE, UBig::ONE << halvings), digits)
    }

    /// As [`near`](Self::near), by name.
    fn named(name: Ratio, pool: &FractionPool, digits: usize) -> Self {
        Self::near(&pool.get(name), digits)
    }

    /// As [`sure`](Self::sure), from another type.
    fn of(other: &impl Real, side: Side, digits: usize) -> Self {
        Self::sure(&other.fraction(), side, digits)
    }

    /// The number itself, if its type is the double.
    fn double(&self) -> Option<f64> {
        None
    }

    /// Far more than the absolute error that underflow can cause in one mean.
    fn underflow() -> Self {
        Self::zero()
    }

    /// Whether the number is far from overflow.
    fn is_moderate(&self) -> bool {
        true
    }
}

impl Real for f64 {
    const IS_EXACT: bool = false;

    fn zero() -> Self {
        0.0
    }

    fn near(fraction: &Fraction, _: usize) -> Self {
        nearest_double(fraction)
    }

    fn sure(fraction: &Fraction, side: Side, _: usize) -> Self {
        let above = |fraction: &Fraction| to_double_above(&round_up(fraction, 53));
        match side {
            Side::Maximiser => 0.0 - above(&-fraction),
            Side::Minimiser => above(fraction),
        }
    }

    fn fraction(&self) -> Fraction {
        Fraction::try_from(*self).expect("only finite numbers are converted")
    }

    fn rounding(_: usize) -> Self {
        f64::EPSILON / 2.0
    }

    #[inline]
    fn plus(&self, other: &Self) -> Self {
        self + other
    }

    #[inline]
    fn minus(&self, other: &Self) -> Self {
        self - other
    }

    #[inline]
    fn times(&self, other: &Self) -> Self {
        self * other
    }

    #[inline]
    fn over(&self, other: &Self) -> Self {
        self / other
    }

    #[inline]
    fn size(&self) -> Self {
        f64::abs(*self)
    }

    #[inline]
    fn whole(number: usize, _: usize) -> Self {
        number as i64 as f64
    }

    fn halved(halvings: usize, _: usize) -> Self {
        0.5f64.powi(halvings as i32)
    }

    #[inline]
    fn named(name: Ratio, pool: &FractionPool, _: usize) -> Self {
        match name.parts() {
            Some((above, below)) => f64::from(above) / f64::from(below),
            None => nearest_double(&pool.get(name)),
        }
    }

    #[inline]
    fn of(other: &impl Real, side: Side, digits: usize) -> Self {
        other.double().unwrap_or_else(|| Self::sure(&other.fraction(), side, digits))
    }

    #[inline]
    fn double(&self) -> Option<f64> {
        Some(*self)
    }

    #[inline]
    fn underflow() -> Self {
        1e-300
    }

    #[inline]
    fn is_moderate(&self) -> bool {
        self.size() < 1e270
    }
}

impl Real for Float {
    const IS_EXACT: bool = false;

    fn zero() -> Self {
        Self::ZERO
    }

    fn near(fraction: &Fraction, digits: usize) -> Self {
        round_up(fraction, digits)
    }

    fn sure(fraction: &Fraction, side: Side, digits: usize) -> Self {
        match side {
            Side::Maximiser => -round_up(&-fraction, digits),
            Side::Minimiser => round_up(fraction, digits),
        }
    }

    fn fraction(&self) -> Fraction {
        let (significand, exponent) = (self.repr().significand(), self.repr().exponent());
        match usize::try_from(exponent) {
            Ok(shift) => Fraction::from(significand << shift),
            Err(_) => {
                Fraction::from_parts(significand.clone(), UBig::ONE << exponent.unsigned_abs())
            }
        }
    }

    fn rounding(digits: usize) -> Self {
        Self::halved(digits - 1, digits)
    }

    fn plus(&self, other: &Self) -> Self {
        self + other
    }

    fn minus(&self, other: &Self) -> Self {
        self - other
    }

    fn times(&self, other: &Self) -> Self {
        self * other
    }

    fn over(&self, other: &Self) -> Self {
        self / other
    }

    fn size(&self) -> Self {
        self.clone().abs()
    }

    fn whole(number: usize, digits: usize) -> Self {
        Self::from(number).with_precision(digits).value()
    }
}

impl Real for Fraction {
    const IS_EXACT: bool = true;

    fn zero() -> Self {
        Self::ZERO
    }

    fn near(fraction: &Fraction, _: usize) -> Self {
        fraction.clone()
    }

    fn sure(fraction: &Fraction, _: Side, _: usize) -> Self {
        fraction.clone()
    }

    fn fraction(&self) -> Fraction {
        self.clone()
    }

    fn rounding(_: usize) -> Self {
        Self::ZERO
    }

    fn plus(&self, other: &Self) -> Self {
        self + other
    }

    fn minus(&self, other: &Self) -> Self {
        self - other
    }

    fn times(&self, other: &Self) -> Self {
        self * other
    }

    fn over(&self, other: &Self) -> Self {
        self / other
    }

    fn size(&self) -> Self {
        self.clone().abs()
    }
}

/// The greatest of `numbers`, or 0 if that is more.
pub(crate) fn greatest<N: Real>(numbers: impl IntoIterator<Item = N>) -> N {
    numbers.into_iter().fold(N::zero(), |most, number| if number > most { number } else { most })
}

/// How finely one type of number resolves.
#[derive(Clone)]
pub(crate) struct Grain<N> {
    pub digits: usize,
    pub rounding: N,
}

/// A computed number, and how far the true one can be from it.
pub(crate) struct Rounded<N> {
    pub value: N,
    pub margin: N,
}

impl<N: Real> Rounded<N> {
    /// A number that is no better for `side` than the true one.
    #[inline]
    pub fn sure(&self, side: Side) -> N {
        side.worsen(&self.value, &self.margin)
    }
}

impl<N: Real> Grain<N> {
    pub fn new(digits: usize) -> Self {
        Self { digits, rounding: N::rounding(digits) }
    }

    pub fn whole(&self, number: usize) -> N {
        N::whole(number, self.digits)
    }

    /// The share of a value below which a difference may be noise that roundings have piled up.
    /// As digits are added it tends to 0, and yet outgrows any fixed number of roundings.
    pub fn noise(&self) -> N {
        if N::IS_EXACT { N::zero() } else { N::halved(self.digits * 3 / 4, self.digits) }
    }

    /// `reward` plus the mean of the `n` pairs of weight and value in `terms`.
    ///
    /// A weight is up to `n + 1` roundings off (a mix is divided by its computed sum), and the
    /// reward one. A term is rounded once more as a product, `n` times in sums, and once when the
    /// margin is applied. Three further roundings cover the products of these errors.
    #[inline(always)]
    pub fn mean<'a>(
        &self,
        reward: &N,
        terms: impl Iterator<Item = (&'a N, &'a N)> + Clone,
    ) -> Rounded<N>
    where
        N: 'a,
    {
        let (mut value, mut size, mut count) = (reward.clone(), reward.size(), 0);
        for (weight, outcome) in terms.clone() {
            let term = weight.times(outcome);
            if !N::IS_EXACT {
                size = size.plus(&term.size());
            }
            (value, count) = (value.plus(&term), count + 1);
        }
        let all_zero = || size == N::zero() && terms.into_iter().all(|(_, x)| *x == N::zero());
        if N::IS_EXACT || all_zero() {
            return Rounded { value, margin: N::zero() };
        }
        let share = self.whole(2 * count + 6).times(&self.rounding);
        Rounded { value, margin: size.times(&share).plus(&N::underflow()) }
    }
}

impl Side {
    /// `value`, moved by `amount` in the direction that this side dislikes.
    #[inline]
    pub(crate) fn worsen<N: Real>(self, value: &N, amount: &N) -> N {
        match self {
            Self::Maximiser => value.minus(amount),
            Self::Minimiser => value.plus(amount),
        }
    }

    /// What this side gains by getting `value` instead of `other`.
    #[inline]
    pub(crate) fn gain<N: Real>(self, value: &N, other: &N) -> N {
        match self {
            Self::Maximiser => value.minus(other),
            Self::Minimiser => other.minus(value),
        }
    }
}
