//! Chances and expected counts that are only multiplied and added, so that rounding outward encloses them.

use std::hint::select_unpredictable;

use super::{Arithmetic, Intervals};
use crate::model::fraction::{Fraction, FractionPool, Ratio, fraction_bytes};

/// A number that is not negative, in some type.
pub trait Mass: Clone + Send + Sync {
    /// The number 0.
    const ZERO: Self;
    /// The number 1.
    const ONE: Self;
    /// Whether nothing is rounded.
    const IS_EXACT: bool;

    /// The fraction of this `name` in `pool`.
    fn of(name: Ratio, pool: &FractionPool) -> Self;
    /// Adds `other` to this number.
    fn add(&mut self, other: &Self);
    /// The product.
    fn times(&self, other: &Self) -> Self;
    /// Adds the product of two numbers that are above 0.
    fn add_product(&mut self, first: &Self, second: &Self);
    /// Whether it is exactly 0.
    fn is_zero(&self) -> bool;
    /// Doubles on either side of this number.
    fn ends(&self) -> [f64; 2];
    /// The number between these `ends`, in a type that is not exact.
    fn between(ends: [f64; 2]) -> Self;
    /// The memory that this number owns.
    fn heap_bytes(&self) -> usize;
    /// This number, in a type that is exact.
    fn exact(&self) -> Option<&Fraction>;
}

/// Keeps clear of subnormal doubles, which are slow.
const TINY: f64 = 1e-290;

/// Widens bounds on a number above 0, where they may have underflowed.
#[inline(always)]
fn clamped([lower, upper]: [f64; 2]) -> [f64; 2] {
    [if lower > TINY { lower } else { 0.0 }, if upper > TINY { upper } else { TINY }]
}

/// Moves each end out by at least one unit in its last place.
#[inline(always)]
fn outward([lower, upper]: [f64; 2]) -> [f64; 2] {
    clamped([lower * (1.0 - f64::EPSILON), upper * (1.0 + f64::EPSILON)])
}

/// Bounds on `sum + first * second`, unless that is tiny. The widening of four half units covers three
/// roundings, and the underflow of a product beside a sum that is not tiny.
#[inline(always)]
pub(crate) fn multiply_add(sum: [f64; 2], first: [f64; 2], second: [f64; 2]) -> [f64; 2] {
    const WIDENING: [f64; 2] = [1.0 - 2.0 * f64::EPSILON, 1.0 + 2.0 * f64::EPSILON];
    [(sum[0] + first[0] * second[0]) * WIDENING[0], (sum[1] + first[1] * second[1]) * WIDENING[1]]
}

/// A lower and an upper bound. A sum with 0 and a product with 1 are exact.
impl Mass for [f64; 2] {
    const ZERO: Self = [0.0; 2];
    const ONE: Self = [1.0; 2];
    const IS_EXACT: bool = false;

    #[inline]
    fn of(name: Ratio, pool: &FractionPool) -> Self {
        let near = Intervals.named_weight(name, pool);
        if name.parts().is_some_and(|(_, below)| below.is_power_of_two()) {
            [near; 2]
        } else {
            outward([near; 2])
        }
    }

    #[inline(always)]
    fn add(&mut self, other: &Self) {
        let sum = [self[0] + other[0], self[1] + other[1]];
        let (is_exact, widened) = ((self[1] == 0.0) | (other[1] == 0.0), outward(sum));
        *self = [0, 1].map(|end| select_unpredictable(is_exact, sum[end], widened[end]));
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        let product = [self[0] * other[0], self[1] * other[1]];
        if *other == Self::ONE || self[1] == 0.0 || other[1] == 0.0 {
            product
        } else {
            outward(product)
        }
    }

    #[inline(always)]
    fn add_product(&mut self, first: &Self, second: &Self) {
        *self = clamped(multiply_add(*self, *first, *second));
    }

    #[inline]
    fn is_zero(&self) -> bool {
        self[1] == 0.0
    }

    #[inline]
    fn ends(&self) -> [f64; 2] {
        *self
    }

    #[inline]
    fn between(ends: [f64; 2]) -> Self {
        ends
    }

    #[inline]
    fn heap_bytes(&self) -> usize {
        0
    }

    fn exact(&self) -> Option<&Fraction> {
        None
    }
}

impl Mass for Fraction {
    const ZERO: Self = Self::ZERO;
    const ONE: Self = Self::ONE;
    const IS_EXACT: bool = true;

    fn of(name: Ratio, pool: &FractionPool) -> Self {
        pool.get(name)
    }

    fn add(&mut self, other: &Self) {
        *self += other;
    }

    fn times(&self, other: &Self) -> Self {
        self * other
    }

    fn add_product(&mut self, first: &Self, second: &Self) {
        *self += first * second;
    }

    fn is_zero(&self) -> bool {
        *self == Self::ZERO
    }

    fn ends(&self) -> [f64; 2] {
        outward([self.to_f64().value(); 2])
    }

    fn between(_: [f64; 2]) -> Self {
        unreachable!("fractions are never pushed round a cycle")
    }

    fn heap_bytes(&self) -> usize {
        fraction_bytes(self)
    }

    fn exact(&self) -> Option<&Fraction> {
        Some(self)
    }
}

/// A sum of many terms, added in pairs so that each is rounded only a few times.
#[derive(Clone)]
pub struct Sum<M> {
    /// The sums of 1, 2, 4, ... terms, as the bits of their count say.
    parts: Vec<Option<M>>,
}

impl<M> Default for Sum<M> {
    fn default() -> Self {
        Self { parts: Vec::new() }
    }
}

impl<M: Mass> Sum<M> {
    /// Adds `term`.
    #[inline]
    pub fn add(&mut self, mut term: M) {
        for part in &mut self.parts {
            match part.take() {
                Some(other) => term.add(&other),
                None => return *part = Some(term),
            }
        }
        self.parts.push(Some(term));
    }

    /// Adds the total of `other`.
    pub fn merge(&mut self, other: &Self) {
        other.total().into_iter().for_each(|total| self.add(total));
    }

    /// There is none without a term.
    pub fn total(&self) -> Option<M> {
        self.parts.iter().flatten().cloned().reduce(|mut sum, part| {
            sum.add(&part);
            sum
        })
    }
}
