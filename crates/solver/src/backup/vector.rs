//! The [operators](super::operators) on vectors of intervals of doubles.
//!
//! They know no infinities. An operand that is infinite or void gives a result that is not finite.

use super::matrix;
use super::operators::{Operation, Operators, include_each};
use crate::budget::Budget;
use crate::model::tape::Dimensions;
use crate::number::lanes::{self, Best, Mean};
use crate::number::real::Grain;
use crate::number::unit::{Ends, Unit};

/// The most intervals that a unit takes.
pub(crate) const WIDEST: usize = 16;
/// Summing so many outcomes in parts rounds no term more often than summing them in turn.
const LONG_WINDOW: usize = 12;

/// With `ROUNDS_OUTWARD`, results are bounds. Without it they are estimates, which come sooner and
/// promise nothing, not even to hand a NaN on.
#[derive(Clone, Copy)]
pub(crate) struct Vectors<'a, U, const ROUNDS_OUTWARD: bool> {
    pub u: U,
    /// Whether every operand lies in 0..=1.
    pub is_chance: bool,
    /// Bounds the time of matrix games.
    pub budget: &'a Budget,
}

impl<U: Unit, const ROUNDS_OUTWARD: bool> Operators for Vectors<'_, U, ROUNDS_OUTWARD> {
    type Weight = f64;
    type Slot = Ends;
    type Operand<'a> = U::Vector;
    type Value = U::Vector;
    type Mean = Mean<U>;
    type Best = Best<U>;
    const WIDTH: usize = U::WIDTH;

    #[inline(always)]
    fn load(&self, slots: &[Ends]) -> U::Vector {
        self.u.load(slots)
    }

    #[inline(always)]
    fn store(&self, value: U::Vector, slots: &mut [Ends]) {
        self.u.store(value, slots);
    }

    #[inline(always)]
    fn start_mean(&self) -> Mean<U> {
        if self.is_chance { Mean::of_chances(self.u) } else { Mean::new(self.u) }
    }

    #[inline(always)]
    fn include(&self, mean: &mut Mean<U>, weight: &f64, outcome: U::Vector) {
        mean.include(*weight, outcome);
    }

    /// At a single position, a long window is summed in four parts, which need not wait for each other.
    #[inline(always)]
    fn include_all(&self, mean: &mut Mean<U>, mut weights: &[f64], mut window: &[Ends]) {
        if U::WIDTH == 1 && weights.len() >= LONG_WINDOW {
            let (fours, outcomes);
            ((fours, weights), (outcomes, window)) =
                (weights.as_chunks::<4>(), window.as_chunks::<4>());
            let mut parts = [Mean::new(self.u); 4];
            for (weights, outcomes) in fours.iter().zip(outcomes) {
                for (at, part) in parts.iter_mut().enumerate() {
                    part.include(weights[at], self.u.load(&outcomes[at..=at]));
                }
            }
            for part in parts {
                mean.join(part);
            }
        }
        include_each(self, mean, weights, window);
    }

    #[inline(always)]
    fn finish_mean(&self, mean: Mean<U>, operation: &Operation) -> U::Vector {
        match (ROUNDS_OUTWARD, self.is_chance) {
            (false, _) => mean.estimate(),
            (true, true) => mean.finish_chance(operation.widening),
            (true, false) => mean.finish(operation.relative_error),
        }
    }

    #[inline(always)]
    fn start_best(&self, maximises: bool) -> Best<U> {
        Best::new(self.u, maximises)
    }

    #[inline(always)]
    fn consider(&self, best: &mut Best<U>, option: U::Vector) {
        if ROUNDS_OUTWARD { best.include(option) } else { best.include_number(option) }
    }

    #[inline(always)]
    fn finish_best(&self, best: Best<U>) -> U::Vector {
        best.finish()
    }

    #[inline(always)]
    fn sum(&self, amount: U::Vector, rest: U::Vector) -> U::Vector {
        if ROUNDS_OUTWARD { lanes::add(self.u, amount, rest) } else { self.u.add(amount, rest) }
    }

    #[inline(always)]
    fn matrix(&self, entries: &[Ends], columns: usize) -> U::Vector {
        self.u.load(&solve_matrices(entries, U::WIDTH, columns, self.budget)[..U::WIDTH])
    }
}

/// The values of the `width` matrix games that are interleaved in `entries`.
#[cold]
#[inline(never)]
fn solve_matrices(
    entries: &[Ends],
    width: usize,
    columns: usize,
    budget: &Budget,
) -> [Ends; WIDEST] {
    let size = Dimensions { rows: entries.len() / width / columns, columns };
    let (grain, mut values) = (Grain::new(f64::MANTISSA_DIGITS as usize), [[f64::NAN; 2]; WIDEST]);
    for (game, value) in values.iter_mut().enumerate().take(width) {
        let own = entries[game..].iter().step_by(width);
        let ends = Vec::from_iter(own.map(|&[minus_lower, upper]| [-minus_lower, upper]));
        if ends.as_flattened().iter().all(|end| end.is_finite()) {
            let [(lower, _), (upper, _)] = matrix::solve(&ends, size, &grain, budget);
            *value = [-lower, upper];
        }
    }
    values
}
