//! The arithmetic of intervals of doubles, rounded outward, on any [`Unit`].
//!
//! A NaN stands for a position whose rules go wrong. Everything here hands it on.

use super::unit::{Ends, Plain, Unit};

/// The relative error of one rounding, 2^-53, with slack for the products of such errors. The
/// slack lasts for 2^40 outcomes, which is more than a tape can hold.
pub const ROUNDING: f64 = f64::EPSILON / 2.0 * 1.001;

/// Covers underflow, where errors are absolute. A weight or a product is then off by at most
/// 2^-1074, which this exceeds by a factor of 2^52.
const UNDERFLOW: f64 = f64::MIN_POSITIVE;

/// At or above the sum in each lane, and equal to it where that can be. Knuth's two-sum finds the
/// exact error of the addition.
#[inline(always)]
pub fn add<U: Unit>(u: U, left: U::Vector, right: U::Vector) -> U::Vector {
    let sum = u.add(left, right);
    let right_part = u.subtract(sum, left);
    let error = u.add(u.subtract(left, u.subtract(sum, right_part)), u.subtract(right, right_part));
    // An inexact sum is normal, so this adds at least one unit in its last place.
    u.add(sum, u.if_positive(error, u.multiply(u.size(sum), u.splat(f64::EPSILON))))
}

#[inline(always)]
pub fn subtract<U: Unit>(u: U, left: U::Vector, right: U::Vector) -> U::Vector {
    add(u, left, u.swap(right))
}

/// What [`Mean::finish`] must be told of a mean with so many outcomes.
///
/// A term is rounded at most `outcomes + 2` times: as a weight, as a product, in `outcomes - 1`
/// sums, and when the margin is added.
#[inline(always)]
pub fn relative_error(outcomes: f64) -> f64 {
    (outcomes + 2.0) * ROUNDING
}

/// What [`Mean::finish_chance`] must be told of a mean with so many outcomes. Both are exact.
///
/// A term is rounded at most `outcomes + 3` times: as a weight, as a product, in `outcomes` sums,
/// and when it is widened. Each `EPSILON` allows for two, and a few more cover their products.
pub fn widening(outcomes: usize) -> Ends {
    let share = (outcomes / 2 + outcomes / 1024 + 3) as f64 * f64::EPSILON;
    [1.0 - share, 1.0 + share]
}

/// The running sums of a weighted mean.
#[derive(Clone, Copy)]
pub struct Mean<U: Unit> {
    u: U,
    sum: U::Vector,
    /// The smallest interval around every outcome.
    hull: U::Vector,
}

impl<U: Unit> Mean<U> {
    #[inline(always)]
    pub fn new(u: U) -> Self {
        Self { u, sum: u.splat(0.0), hull: u.splat(f64::NEG_INFINITY) }
    }

    /// The mean that `begun` is, in every interval.
    #[inline(always)]
    pub fn repeated(u: U, begun: &Mean<Plain>) -> Self {
        Self { u, sum: u.repeat(begun.sum), hull: u.repeat(begun.hull) }
    }

    #[inline(always)]
    pub fn include(&mut self, weight: f64, value: U::Vector) {
        let u = self.u;
        self.sum = u.multiply_add(u.splat(weight), value, self.sum);
        self.hull = u.greater(self.hull, value);
    }

    /// Includes all the outcomes of `other`.
    #[inline(always)]
    pub fn join(&mut self, other: Self) {
        let u = self.u;
        (self.sum, self.hull) = (u.add(self.sum, other.sum), u.greater(self.hull, other.hull));
    }

    /// The error scales with the sum of the terms' sizes. That exceeds the size of the sum by twice
    /// what cancels, and no more can cancel than the hull reaches past 0 on its shorter side.
    ///
    /// A mean also lies within that hull, which keeps exact values exact and chances within 0..=1.
    #[inline(always)]
    pub fn finish(self, relative_error: f64) -> U::Vector {
        let Self { u, sum, hull } = self;
        let reach = u.add(u.splat(1.0), u.greater(hull, u.swap(hull)));
        let cancelled = u.greater(u.lesser(hull, u.swap(hull)), u.splat(0.0));
        let sizes = u.add(u.size(sum), u.add(cancelled, cancelled));
        let margin = u
            .add(u.multiply(sizes, u.splat(relative_error)), u.multiply(u.splat(UNDERFLOW), reach));
        u.lesser(hull, u.add(sum, margin))
    }

    /// The mean with no margin for rounding.
    #[inline(always)]
    pub fn estimate(self) -> U::Vector {
        self.sum
    }

    /// A mean for [`finish_chance`](Self::finish_chance). It starts with the margin for underflow.
    #[inline(always)]
    pub fn of_chances(u: U) -> Self {
        Self { sum: u.splat(2.0 * UNDERFLOW), ..Self::new(u) }
    }

    /// As [`finish`](Self::finish), where every outcome lies in 0..=1. Nothing cancels, so one
    /// product with the [`widening`] does it, and a row whose cells wait for each other is quicker.
    #[inline(always)]
    pub fn finish_chance(self, widening: Ends) -> U::Vector {
        let Self { u, sum, hull } = self;
        u.lesser(hull, u.multiply(sum, u.repeat(widening)))
    }
}

/// The least weight of a [`Dot`]. Doubles hold such a number to a share of itself.
pub const LEAST_WEIGHT: f64 = 1e-100;

/// The running sums of a dot product. Less of it waits for its last term than of a [`Mean`], but it is never exact.
#[derive(Clone, Copy)]
pub struct Dot<U: Unit> {
    u: U,
    sum: U::Vector,
    /// That of the terms' sizes.
    sizes: U::Vector,
}

impl<U: Unit> Dot<U> {
    /// Its first size makes a margin that covers all underflow, and that is too large to cause any.
    #[inline(always)]
    pub fn new(u: U) -> Self {
        Self { u, sum: u.splat(0.0), sizes: u.splat(1e-150) }
    }

    #[inline(always)]
    pub fn include(&mut self, weight: f64, value: U::Vector) {
        let (u, weight) = (self.u, self.u.splat(weight));
        self.sum = u.multiply_add(weight, value, self.sum);
        self.sizes = u.multiply_add(weight, u.size(value), self.sizes);
    }

    /// It takes the [`relative_error`] for as many outcomes as it has terms.
    #[inline(always)]
    pub fn finish(self, relative_error: f64) -> U::Vector {
        self.u.multiply_add(self.sizes, self.u.splat(relative_error), self.sum)
    }
}

/// The best of some moves so far.
#[derive(Clone, Copy)]
pub struct Best<U: Unit> {
    u: U,
    /// The sign bit, in the lane of each interval where less is better.
    signs: U::Vector,
    /// With those signs turned, so that more is better in both lanes.
    turned: U::Vector,
    /// The sum of all values, which is NaN once one of them is. Values are far too small to overflow.
    poison: U::Vector,
}

impl<U: Unit> Best<U> {
    #[inline(always)]
    pub fn new(u: U, maximises: bool) -> Self {
        let signs = u.repeat([[0.0, -0.0], [-0.0, 0.0]][usize::from(maximises)]);
        Self { u, signs, turned: u.splat(f64::NEG_INFINITY), poison: u.splat(0.0) }
    }

    /// The choice that `begun` is, in every interval.
    #[inline(always)]
    pub fn repeated(u: U, begun: &Best<Plain>) -> Self {
        let Best { signs, turned, poison, .. } = *begun;
        Self { u, signs: u.repeat(signs), turned: u.repeat(turned), poison: u.repeat(poison) }
    }

    #[inline(always)]
    pub fn include(&mut self, value: U::Vector) {
        let u = self.u;
        self.poison = u.add(self.poison, value);
        self.include_number(value);
    }

    /// Includes a value that is not NaN.
    #[inline(always)]
    pub fn include_number(&mut self, value: U::Vector) {
        self.turned = self.u.greater(self.turned, self.u.xor(value, self.signs));
    }

    #[inline(always)]
    pub fn finish(self) -> U::Vector {
        let Self { u, signs, turned, poison } = self;
        // A number less itself has no bits, and a NaN less itself has those of a NaN.
        u.or(u.xor(turned, signs), u.subtract(poison, poison))
    }
}

/// The best of some means of chances that all still lack the same outcomes, with the same weights.
///
/// Once it has those too, it bounds the best of the whole means. In each lane its sum is that of the
/// best move, as they all gain the same. Its hull is the widest in the lane where more is better. In
/// the other it is that of one move, and a bound on any move is one on the best.
#[derive(Clone, Copy)]
pub struct BestMean<U: Unit> {
    sum: Best<U>,
    hull: Best<U>,
}

impl<U: Unit> BestMean<U> {
    #[inline(always)]
    pub fn new(u: U, maximises: bool) -> Self {
        Self { sum: Best::new(u, maximises), hull: Best::new(u, maximises) }
    }

    #[inline(always)]
    pub fn include(&mut self, mean: Mean<U>) {
        self.sum.include(mean.sum);
        // The sum hands a NaN on, and a hull of no outcomes is infinite.
        self.hull.include_number(mean.hull);
    }

    /// `widening` is that of the mean that will have the most outcomes.
    #[inline(always)]
    pub fn widen(self, widening: Ends) -> Widened<U> {
        let u = self.sum.u;
        let sum = u.multiply(self.sum.finish(), u.repeat(widening));
        Widened { u, sum, hull: self.hull.finish() }
    }
}

/// A mean of chances that has been widened before its last outcomes, so that less waits for those.
/// Their weights are widened instead, and no term is rounded more often than [`widening`] allows.
#[derive(Clone, Copy)]
pub struct Widened<U: Unit> {
    pub u: U,
    pub sum: U::Vector,
    pub hull: U::Vector,
}

impl<U: Unit> Widened<U> {
    /// What [`include`](Self::include) takes for `weight`.
    #[inline(always)]
    pub fn weight(u: U, weight: f64, widening: Ends) -> U::Vector {
        u.multiply(u.splat(weight), u.repeat(widening))
    }

    #[inline(always)]
    pub fn include(&mut self, weight: U::Vector, value: U::Vector) {
        let u = self.u;
        self.sum = u.multiply_add(weight, value, self.sum);
        self.hull = u.greater(self.hull, value);
    }

    #[inline(always)]
    pub fn finish(self) -> U::Vector {
        self.u.lesser(self.hull, self.sum)
    }
}
