//! The answer to a question: a value, and the moves that are open with theirs.

use bestchance_lang::program::Chooser;
use bestchance_solver::{Bounds, Precision, Side};

/// Against a rounded mix, a move that loses less than this share of the value may truly tie.
const MIX_ROUNDING: f64 = 1e-12;

/// What a position, or a decision within its turn, is worth.
#[derive(Clone, Debug)]
pub struct Answer {
    /// The value.
    pub bounds: Bounds,
    /// The decision to be made now. There is none if a roll comes first or the game is over.
    pub decision: Option<Decision>,
    /// When a roll comes first: the first few decisions that it can lead to.
    pub after_rolling: Vec<Decision>,
    /// Whether the roll can lead to other decisions as well.
    pub more_after_rolling: bool,
    /// The positions evaluated.
    pub positions: u64,
}

/// A choice among moves.
#[derive(Clone, Debug)]
pub struct Decision {
    /// The position and what is seen, in the form that a [`Question`] reads.
    pub place: String,
    /// Who chooses.
    pub side: Side,
    /// The same, as the rules put it, if both players choose at once.
    pub chooser: Option<Chooser>,
    /// The legal moves, in the order of the rules.
    pub moves: Vec<Move>,
    /// Whether play can return here, so that a move may tie and yet go nowhere.
    pub is_on_cycle: bool,
    /// The other player's choice, if both choose at once.
    pub opponent: Option<Box<Decision>>,
}

/// A legal move.
#[derive(Clone, Debug)]
pub struct Move {
    /// Its name, such as `attack(stack=10)`.
    pub name: String,
    /// The value if it is played, and the best moves after it. A hidden move is valued against
    /// the other player's mix.
    pub bounds: Bounds,
    /// Whether no other move is proved better.
    pub best: bool,
    /// How often the strategy plays it.
    pub weight: f64,
}

impl Answer {
    /// An answer that has bounds, and nothing else.
    pub(crate) fn bare(bounds: Bounds, positions: u64) -> Self {
        Self {
            bounds,
            decision: None,
            after_rolling: Vec::new(),
            more_after_rolling: false,
            positions,
        }
    }

    /// Whether the value, and that of every move open now, is known to `precision`.
    pub(crate) fn meets(&self, precision: Precision) -> bool {
        let mut moves =
            self.decision.iter().flat_map(Decision::with_opponent).flat_map(|it| &it.moves);
        self.bounds.meets(precision) && moves.all(|each| each.bounds.meets(precision))
    }
}

impl Decision {
    /// This choice, and then the other player's if there is one.
    pub fn with_opponent(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.opponent.as_deref())
    }

    /// The move that the strategy plays most.
    pub fn played(&self) -> &Move {
        Side::Maximiser.best(self.moves.iter(), |each| each.weight)
    }

    /// What the one who chooses gives up by playing `other`.
    pub fn cost(&self, other: &Move) -> Bounds {
        self.gain(self.played()).minus(&self.gain(other))
    }

    fn gain(&self, one: &Move) -> Bounds {
        if self.side == Side::Minimiser { one.bounds.negated() } else { one.bounds.clone() }
    }

    /// Sets `best` on every move.
    pub(crate) fn mark_best(&mut self) {
        let gains: Vec<_> = self.moves.iter().map(|each| self.gain(each)).collect();
        let Some(surest) = gains.iter().max_by(|a, b| a.cmp_lower(b)) else { return };
        let blur = MIX_ROUNDING * surest.lower().abs().max(1.0);
        for (each, gain) in self.moves.iter_mut().zip(&gains) {
            each.best = each.weight > 0.0
                || !gain.is_below(surest)
                || (self.chooser.is_some() && surest.minus(gain).lower() < blur);
        }
    }
}
