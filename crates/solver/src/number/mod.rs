//! The number types in which a game can be solved.

pub(crate) mod bounds;
pub(crate) mod cell;
mod exact;
mod factored;
mod fixed;
mod intervals;
pub(crate) mod lanes;
pub(crate) mod mass;
mod modular;
pub(crate) mod numeral;
pub(crate) mod pairs;
mod quad;
pub(crate) mod real;
pub(crate) mod residue;
pub(crate) mod unit;
mod wide;
pub(crate) mod worth;

pub use exact::Exact;
pub use factored::Factored;
pub use fixed::FixedIntervals;
pub use intervals::Intervals;
pub use modular::Modular;
pub use pairs::PairIntervals;
pub use wide::WideIntervals;

use self::bounds::Bounds;
use self::cell::Cell;
use self::real::Real;
use self::residue::{Doubt, Prime, Residue};
use crate::model::fraction::{Fraction, FractionPool, Ratio};

/// What it takes to back a value up through rolls and rewards.
pub trait Arithmetic: Clone + Send + Sync + 'static {
    /// The value of a position.
    type Value: Clone + Send + Sync + 'static;
    /// How a value is stored.
    type Cell: Cell<Self::Value>;
    /// The chance of an outcome.
    type Weight: Clone + Send + Sync;
    /// A weighted mean under construction.
    type Mean: Clone;
    /// About how many times as long as in intervals of doubles a backup takes.
    const COST: u64 = 64;

    /// Converts a reward or a payoff.
    fn value(&self, amount: &Fraction) -> Self::Value;

    /// As [`value`](Self::value), for a quotient of two numbers that doubles hold. It may be an ulp wider.
    fn quotient(&self, [above, below]: [i64; 2]) -> Self::Value {
        self.value(&Fraction::from_parts_signed(above.into(), below.into()))
    }

    /// Converts a chance above 0.
    fn weight(&self, chance: &Fraction) -> Self::Weight;

    /// As [`weight`](Self::weight), by name.
    fn named_weight(&self, chance: Ratio, pool: &FractionPool) -> Self::Weight {
        self.weight(&pool.get(chance))
    }

    /// `left + right`.
    fn add(&self, left: &Self::Value, right: &Self::Value) -> Self::Value;

    /// `left - right`.
    fn subtract(&self, left: &Self::Value, right: &Self::Value) -> Self::Value;

    /// A mean of no outcomes yet.
    fn start_mean(&self) -> Self::Mean;

    /// Adds one outcome to a mean.
    fn include(&self, mean: &mut Self::Mean, weight: &Self::Weight, value: &Self::Value);

    /// The value of a mean whose exact weights add up to 1.
    fn finish_mean(&self, mean: Self::Mean) -> Self::Value;

    /// The memory that `value` owns beyond its own size.
    fn heap_bytes(&self, value: &Self::Value) -> usize;

    /// The same for some cells.
    #[inline]
    fn heap_bytes_of(&self, cells: &[Self::Cell]) -> usize {
        cells.iter().filter_map(|cell| Some(self.heap_bytes(cell.get()?.finite()?))).sum()
    }

    /// Whether a value has left the range, which makes all values since then meaningless.
    fn has_overflowed(&self) -> bool {
        false
    }
}

/// An arithmetic in which players can choose. It is a trait apart, as residues have no order.
pub trait Ordered: Arithmetic {
    /// The type of the two numbers that a value lies between.
    type End: Real;

    /// The binary digits of those numbers, or 0 if they are exact.
    fn digits(&self) -> usize;

    /// The lower and the upper end of `value`.
    fn ends(&self, value: &Self::Value) -> [Self::End; 2];

    /// The value with these ends. In an exact arithmetic they are equal.
    fn between(&self, ends: [Self::End; 2]) -> Self::Value;

    /// Converts a reward or a payoff by name. The payoff may be [unknown](FractionPool::unknown).
    fn named_value(&self, name: Ratio, pool: &FractionPool) -> Self::Value {
        let Some(ends) = pool.ends(name) else { return self.value(&pool.get(name)) };
        assert!(!Self::End::IS_EXACT && self.prime().is_none(), "only intervals hold an unknown");
        let [lower, upper] = ends.map(|end| self.value(&pool.get(end)));
        let ([lower, _], [_, upper]) = (self.ends(&lower), self.ends(&upper));
        self.between([lower, upper])
    }

    /// Whether `left` is proved to be no more than `right`.
    #[inline]
    fn is_at_most(&self, left: &Self::Value, right: &Self::Value) -> bool {
        self.ends(left)[1] <= self.ends(right)[0]
    }

    /// The modulus, if values carry residues.
    fn prime(&self) -> Option<Prime> {
        None
    }

    /// The residue that `value` carries.
    fn residue(&self, _value: &Self::Value) -> Residue {
        Doubt::NeedsFractions.into()
    }

    /// `value` with this residue, if values carry one.
    fn with_residue(&self, value: Self::Value, _residue: Residue) -> Self::Value {
        value
    }

    /// The greater of two values.
    fn max(&self, left: Self::Value, right: Self::Value) -> Self::Value;

    /// The lesser of two values.
    fn min(&self, left: Self::Value, right: Self::Value) -> Self::Value;
}

/// An arithmetic whose every value encloses the true one.
///
/// A value that is exactly 0 or exactly 1 in a game of chances comes out as a single point, so
/// bounds that are not a point prove that the chance is neither.
pub trait Enclosing: Ordered {
    /// The two ends of `value`.
    fn bounds(&self, value: &Self::Value) -> Bounds;

    /// The value itself, if this arithmetic never rounds.
    fn exactly(&self, _value: &Self::Value) -> Option<Fraction> {
        None
    }

    /// The two ends of `value`, with all their digits.
    fn fractions(&self, value: &Self::Value) -> [Fraction; 2] {
        self.ends(value).map(|end| end.fraction())
    }
}
