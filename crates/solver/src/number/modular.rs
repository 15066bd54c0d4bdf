//! Residues, with bounds beside them to choose the moves.
//!
//! Where bounds overlap, the best move is one of those that overlap. If all their residues agree,
//! that is the residue, whether or not they truly tie. If not, the residue is in doubt, which
//! matters only if it reaches the answer.

use super::bounds::Bounds;
use super::real::Real;
use super::residue::{Doubt, Prime, Residue};
use super::worth::Worth;
use super::{Arithmetic, Enclosing, Ordered};
use crate::model::fraction::{Fraction, FractionPool, Ratio};

/// Arithmetic modulo a prime, ordered by the arithmetic `A`.
#[derive(Clone, Copy, Debug)]
pub struct Modular<A> {
    /// The arithmetic of the bounds.
    pub bounds: A,
    /// The modulus.
    pub prime: Prime,
}

impl<A: Ordered> Arithmetic for Modular<A> {
    type Value = (A::Value, Residue);
    type Cell = Option<Worth<Self::Value>>;
    type Weight = (A::Weight, Residue);
    type Mean = (A::Mean, Residue);
    const COST: u64 = A::COST + 7;

    fn value(&self, amount: &Fraction) -> Self::Value {
        (self.bounds.value(amount), self.prime.residue(amount))
    }

    fn weight(&self, chance: &Fraction) -> Self::Weight {
        (self.bounds.weight(chance), self.prime.residue(chance))
    }

    fn named_weight(&self, chance: Ratio, pool: &FractionPool) -> Self::Weight {
        (self.bounds.named_weight(chance, pool), self.prime.named(chance, pool))
    }

    #[inline]
    fn add(&self, left: &Self::Value, right: &Self::Value) -> Self::Value {
        (self.bounds.add(&left.0, &right.0), left.1.plus(right.1))
    }

    #[inline]
    fn subtract(&self, left: &Self::Value, right: &Self::Value) -> Self::Value {
        (self.bounds.subtract(&left.0, &right.0), left.1.minus(right.1))
    }

    #[inline]
    fn start_mean(&self) -> Self::Mean {
        (self.bounds.start_mean(), Residue::ZERO)
    }

    #[inline(always)]
    fn include(&self, mean: &mut Self::Mean, weight: &Self::Weight, value: &Self::Value) {
        self.bounds.include(&mut mean.0, &weight.0, &value.0);
        mean.1 = mean.1.plus(weight.1.times(value.1));
    }

    #[inline]
    fn finish_mean(&self, mean: Self::Mean) -> Self::Value {
        (self.bounds.finish_mean(mean.0), mean.1)
    }

    #[inline]
    fn heap_bytes(&self, value: &Self::Value) -> usize {
        self.bounds.heap_bytes(&value.0)
    }

    fn has_overflowed(&self) -> bool {
        self.bounds.has_overflowed()
    }
}

impl<A: Ordered> Ordered for Modular<A> {
    type End = A::End;

    fn digits(&self) -> usize {
        self.bounds.digits()
    }

    fn ends(&self, value: &Self::Value) -> [A::End; 2] {
        self.bounds.ends(&value.0)
    }

    fn between(&self, ends: [A::End; 2]) -> Self::Value {
        let residue = match &ends {
            [lower, upper] if lower == upper => self.prime.residue(&lower.fraction()),
            _ => Doubt::NeedsFractions.into(),
        };
        (self.bounds.between(ends), residue)
    }

    #[inline]
    fn is_at_most(&self, left: &Self::Value, right: &Self::Value) -> bool {
        self.bounds.is_at_most(&left.0, &right.0)
    }

    #[inline]
    fn max(&self, left: Self::Value, right: Self::Value) -> Self::Value {
        if self.is_at_most(&right, &left) {
            left
        } else if self.is_at_most(&left, &right) {
            right
        } else {
            (self.bounds.max(left.0, right.0), left.1.or(right.1))
        }
    }

    #[inline]
    fn min(&self, left: Self::Value, right: Self::Value) -> Self::Value {
        if self.is_at_most(&left, &right) {
            left
        } else if self.is_at_most(&right, &left) {
            right
        } else {
            (self.bounds.min(left.0, right.0), left.1.or(right.1))
        }
    }

    fn prime(&self) -> Option<Prime> {
        Some(self.prime)
    }

    fn residue(&self, value: &Self::Value) -> Residue {
        value.1
    }

    fn with_residue(&self, value: Self::Value, residue: Residue) -> Self::Value {
        (value.0, residue)
    }
}

impl<A: Enclosing> Enclosing for Modular<A> {
    fn bounds(&self, value: &Self::Value) -> Bounds {
        self.bounds.bounds(&value.0)
    }
}
