//! Stable views of the engine's answer, which all faces share.

use std::fmt;

use bestchance_engine::Answer;

/// What a position is worth under best play, and the moves that are open there.
///
/// A value is a chance or an expected score. It belongs to the player who is to move, or to the
/// first of two named sides.
#[derive(Clone)]
pub struct Solution {
    /// Its fraction and its moves are in the fields below, as the types that callers may borrow.
    answer: Answer,
    exact: Option<Fraction>,
    moves: Vec<Move>,
    opponent_moves: Vec<Move>,
    warning: Option<String>,
}

/// A legal move, and what the position is worth if it is played.
#[derive(Clone)]
pub struct Move {
    own: bestchance_engine::Move,
    exact: Option<Fraction>,
}

/// A reduced fraction of any size. `Display` gives it as `-7/2`, or as `3` if it is whole, which the
/// crates for large fractions can parse.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fraction(bestchance_engine::Fraction);

impl Solution {
    pub(crate) fn of_answer(mut answer: Answer) -> Self {
        let mut own = answer.decision.take();
        let opponent = own.as_mut().and_then(|it| it.opponent.take()).map(|it| *it);
        let [moves, opponent_moves] = [own, opponent]
            .map(|side| side.into_iter().flat_map(|it| it.moves).map(Move::new).collect());
        let (exact, warning) = (answer.exact.take().map(Fraction), answer.warning.take());
        Self { answer, exact, moves, opponent_moves, warning: warning.map(|it| it.to_string()) }
    }

    /// The middle of the bounds. A score may be infinite.
    pub fn value(&self) -> f64 {
        self.answer.bounds.middle()
    }

    /// A number at or below the true value.
    pub fn lower(&self) -> f64 {
        self.answer.bounds.lower()
    }

    /// A number at or above the true value.
    pub fn upper(&self) -> f64 {
        self.answer.bounds.upper()
    }

    /// The true value, if [`Options::exact`](crate::Options::exact) asked for it and it is finite.
    pub fn exact(&self) -> Option<&Fraction> {
        self.exact.as_ref()
    }

    /// The legal moves, in the order of the rules. There are none if a roll comes first.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The other player's moves, if both choose at once.
    pub fn opponent_moves(&self) -> &[Move] {
        &self.opponent_moves
    }

    /// Whether a model's property holds, if it has a threshold.
    pub fn holds(&self) -> Option<bool> {
        self.answer.holds
    }

    /// Where play was cut off and what the bounds rest on, if the game has no largest position.
    pub fn cut_off(&self) -> Option<&str> {
        self.answer.cut_off.as_ref().map(|it| &*it.text)
    }

    /// The report of something amiss that did not stop the solve, such as a deadlock in a model.
    pub fn warning(&self) -> Option<&str> {
        self.warning.as_deref()
    }
}

impl Move {
    fn new(mut own: bestchance_engine::Move) -> Self {
        Self { exact: own.exact.take().map(Fraction), own }
    }

    /// Its name, such as `hold` or `attack(stack=10)`.
    pub fn name(&self) -> &str {
        &self.own.name
    }

    /// The middle of the bounds on the value, with this move and best play after it.
    pub fn value(&self) -> f64 {
        self.own.bounds.middle()
    }

    /// A number at or below that value.
    pub fn lower(&self) -> f64 {
        self.own.bounds.lower()
    }

    /// A number at or above that value.
    pub fn upper(&self) -> f64 {
        self.own.bounds.upper()
    }

    /// That value, if fractions were asked for and it is finite.
    pub fn exact(&self) -> Option<&Fraction> {
        self.exact.as_ref()
    }

    /// Whether no other move is proved better.
    pub fn is_best(&self) -> bool {
        self.own.best
    }

    /// How often the strategy plays it, from 0 to 1. Follow this to play: where positions can repeat,
    /// a best move may go nowhere. The pick among equal moves may change between releases.
    pub fn weight(&self) -> f64 {
        self.own.weight
    }
}

impl fmt::Debug for Solution {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Solution")
            .field("bounds", &(self.lower()..=self.upper()))
            .field("exact", &self.exact)
            .field("moves", &self.moves)
            .field("opponent_moves", &self.opponent_moves)
            .field("holds", &self.holds())
            .field("warning", &self.warning)
            .finish()
    }
}

impl fmt::Debug for Move {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Move")
            .field("name", &self.name())
            .field("bounds", &(self.lower()..=self.upper()))
            .field("exact", &self.exact)
            .field("is_best", &self.is_best())
            .field("weight", &self.weight())
            .finish()
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&self.0.to_string())
    }
}

impl fmt::Debug for Fraction {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
