//! The Bellman operator, as operations on any kind of operand.
//!
//! [`Operation::apply`] is the one place that says how the value of a roll, a choice or a score
//! follows from those of its parts. [`Operators`] supply the arithmetic: of single cells in any
//! number type, of vectors of intervals, or of the estimates with which value iteration works.

use crate::number::lanes;
use crate::number::unit::Ends;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Mean,
    Max,
    Min,
    /// An amount, which is a leaf, plus one more operand.
    Sum,
    /// A matrix game, whose entries are its inner operands, row by row.
    Matrix,
}

/// An operator with its counts of operands: first `leaves` that are read from cells, and then `inner`
/// ones that earlier operations have given.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Operation {
    pub operator: Operator,
    pub leaves: usize,
    pub inner: usize,
    /// For a matrix game.
    pub columns: usize,
    /// For a mean of doubles: its margins, by [`lanes::relative_error`] and [`lanes::widening`].
    pub relative_error: f64,
    pub widening: Ends,
}

/// The arithmetic of a backup, at [`WIDTH`](Self::WIDTH) positions at a time.
pub(crate) trait Operators {
    type Weight;
    /// What is stored of one position.
    type Slot;
    type Operand<'a>;
    type Value;
    type Mean;
    type Best;
    const WIDTH: usize;

    /// Both take exactly `WIDTH` slots.
    fn load<'a>(&self, slots: &'a [Self::Slot]) -> Self::Operand<'a>;
    fn store(&self, value: Self::Value, slots: &mut [Self::Slot]);

    fn start_mean(&self) -> Self::Mean;
    fn include(&self, mean: &mut Self::Mean, weight: &Self::Weight, outcome: Self::Operand<'_>);
    /// Includes the outcomes that lie side by side in a `window`.
    #[inline(always)]
    fn include_all(&self, mean: &mut Self::Mean, weights: &[Self::Weight], window: &[Self::Slot]) {
        include_each(self, mean, weights, window);
    }
    fn finish_mean(&self, mean: Self::Mean, operation: &Operation) -> Self::Value;

    fn start_best(&self, maximises: bool) -> Self::Best;
    fn consider(&self, best: &mut Self::Best, option: Self::Operand<'_>);
    fn finish_best(&self, best: Self::Best) -> Self::Value;

    fn sum(&self, amount: Self::Operand<'_>, rest: Self::Operand<'_>) -> Self::Value;
    /// `entries` has `WIDTH` slots for each entry.
    fn matrix(&self, entries: &[Self::Slot], columns: usize) -> Self::Value;
}

/// [`Operators::include_all`], one outcome after another.
#[inline(always)]
pub(super) fn include_each<O: Operators + ?Sized>(
    o: &O,
    mean: &mut O::Mean,
    weights: &[O::Weight],
    window: &[O::Slot],
) {
    for (slots, weight) in window.chunks_exact(O::WIDTH).zip(weights) {
        o.include(mean, weight, o.load(slots));
    }
}

impl Operation {
    #[inline]
    pub fn new(operator: Operator, leaves: usize, inner: usize, columns: usize) -> Self {
        let relative_error = lanes::relative_error((leaves + inner) as f64);
        let widening = lanes::widening(leaves + inner);
        Self { operator, leaves, inner, columns, relative_error, widening }
    }

    /// The result, from `leaf`, which gives each leaf by its place, and the slots of the `inner`
    /// operands. A mean takes its weights off the front of `weights`.
    #[inline(always)]
    pub fn apply<'a, O: Operators>(
        &self,
        o: &O,
        weights: &mut &[O::Weight],
        leaf: impl Fn(usize) -> O::Operand<'a>,
        inner: &[O::Slot],
    ) -> O::Value {
        if self.operator == Operator::Mean {
            let own = weights.split_off(..self.leaves + self.inner).expect("a roll has weights");
            let (of_leaves, of_inner) = own.split_at(self.leaves);
            let mut mean = o.start_mean();
            for (place, weight) in of_leaves.iter().enumerate() {
                o.include(&mut mean, weight, leaf(place));
            }
            o.include_all(&mut mean, of_inner, inner);
            o.finish_mean(mean, self)
        } else if self.operator == Operator::Sum {
            match self.inner {
                0 => o.sum(leaf(0), leaf(1)),
                _ => o.sum(leaf(0), o.load(&inner[..O::WIDTH])),
            }
        } else if self.operator == Operator::Matrix {
            o.matrix(inner, self.columns)
        } else {
            let mut best = o.start_best(self.operator == Operator::Max);
            for place in 0..self.leaves {
                o.consider(&mut best, leaf(place));
            }
            for slots in inner.chunks_exact(O::WIDTH) {
                o.consider(&mut best, o.load(slots));
            }
            o.finish_best(best)
        }
    }
}
