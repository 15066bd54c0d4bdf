//! What a solver needs to know of a game.

use crate::budget::Limit;
use crate::fraction::{FractionPool, Ratio};
use crate::tape::Tape;

/// Who makes a decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// The player who wants the value high.
    Maximiser,
    /// The player who wants the value low.
    Minimiser,
    /// Both choose at once, unseen.
    Both,
}

/// What a value measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// A chance: final payoffs lie in 0..=1, and there are no rewards.
    Chance,
    /// An expected total of rewards and the final payoff.
    Score,
}

/// The payoff of a play that never ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Endless {
    /// 0. In a score game, the rewards gathered so far are kept.
    Zero,
    /// 1/2.
    Half,
    /// 1.
    One,
    /// Plus infinity.
    Infinite,
    /// Minus infinity.
    MinusInfinite,
}

/// What the players play for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Objective {
    /// What a value measures.
    pub measure: Measure,
    /// The payoff of endless play.
    pub endless: Endless,
}

impl Objective {
    /// The sum of the two players' values. A position that is worth `v` to one is worth this
    /// total minus `v` to the other.
    pub fn total(self) -> Ratio {
        match self.measure {
            Measure::Chance => Ratio::ONE,
            Measure::Score => Ratio::ZERO,
        }
    }
}

/// Why a game could not write a turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt<F> {
    /// The rules go wrong in this turn.
    Fault(F),
    /// The budget ran out.
    Limit(Limit),
}

impl<F> From<Limit> for Halt<F> {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

/// Where a position stands in its row: a stretch of neighbouring cells, one field apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    /// The number of positions before this one.
    pub place: u64,
    /// The number of positions in the row.
    pub length: u64,
}

/// A zero-sum game of chance. A position is a key of [`key_words`](Self::key_words) words, and
/// equal positions have equal keys.
pub trait Game {
    /// A mistake in the rules.
    type Fault;

    /// What the players play for.
    fn objective(&self) -> Objective;

    /// The length of every key, at least 1.
    fn key_words(&self) -> usize;

    /// The size of a table that holds every position, if the game numbers them. Such a game gives
    /// each successor's cell in that table along with its key.
    fn table_cells(&self) -> Option<u64>;

    /// The row of the position `key` in the table. By default each position is a row.
    fn row(&self, _key: &[u64]) -> Row {
        Row { place: 0, length: 1 }
    }

    /// Changes `key` to that of the position at `place` in its row.
    fn move_in_row(&self, _key: &mut [u64], _place: u64) {}

    /// The keys of the positions where play may begin.
    fn starts(&self) -> Vec<Vec<u64>>;

    /// The pool that explains the fractions named on the tape.
    fn fractions(&self) -> &FractionPool;

    /// Appends the turn that starts at `key` to `tape`, the same one every time.
    ///
    /// The weights of a roll are above 0 and add up to exactly 1. A roll or a decision has at
    /// least one branch. No reward or payoff exceeds 2^64 in size.
    ///
    /// Returns a run: for how many positions of the row, from this one on, the turn is the same,
    /// except that each successor that [slides](Tape::slides) moves along its own row in step.
    /// The run may be understated, and may pass the end of the row.
    fn expand(&mut self, key: &[u64], tape: &mut Tape) -> Result<u64, Halt<Self::Fault>>;
}
