//! The answer to a question: a value, and the moves that are open with theirs.

use bestchance_lang::program::Chooser;
use bestchance_lang::{Diagnostic, Name, Type, Value};
use bestchance_solver::{
    Arithmetic, Bounds, Enclosing, Factored, Fraction, Precision, Side, Worth,
};

use super::cut_off::Caveat;
use super::explanation::Explanation;

/// What a position, or a decision within its turn, is worth.
#[derive(Clone, Debug)]
pub struct Answer {
    /// The value.
    pub bounds: Bounds,
    /// The value as a fraction, if that was asked for and it is finite.
    pub exact: Option<Fraction>,
    /// The value modulo the prime that was asked for.
    pub residue: Option<u64>,
    /// Whether the value meets the threshold of a model's property, if that has one.
    pub holds: Option<bool>,
    /// What the solve has found amiss in a model.
    pub warning: Option<Diagnostic>,
    /// Where play was cut off, if the game has no largest position.
    pub cut_off: Option<Caveat>,
    /// The decision to be made now. There is none if a roll comes first or the game is over.
    pub decision: Option<Decision>,
    /// When a roll comes first: the first few decisions that it can lead to.
    pub after_rolling: Vec<Decision>,
    /// Whether the roll can lead to other decisions as well.
    pub more_after_rolling: bool,
    /// The positions evaluated.
    pub positions: u64,
    /// How it was found, if that was asked for and it was solved.
    pub explanation: Option<Box<Explanation>>,
    /// What the filters of a model's formula give beside the value.
    pub filtered: Option<Box<Filtered>>,
}

/// What filters give beside a value.
#[derive(Clone, Debug)]
pub struct Filtered {
    /// If the result is a range: its upper end. The answer's own value is the lower.
    pub greatest: Option<Figure>,
    /// What `print` and `printall` list.
    pub printed: Vec<Printed>,
}

/// A formula's value in one state.
#[derive(Clone, Debug)]
pub struct Printed {
    /// The state, in the form that a [`Question`] reads.
    pub state: String,
    /// The value, which for a truth is 1 or 0.
    pub value: Figure,
    /// The truth, if it is one.
    pub holds: Option<bool>,
}

/// A number, between bounds that hold.
#[derive(Clone, Debug)]
pub struct Figure {
    /// The number.
    pub bounds: Bounds,
    /// The same as a fraction, if that was asked for and is known.
    pub exact: Option<Fraction>,
}

impl Figure {
    pub(crate) fn of<A: Enclosing>(worth: &Worth<A::Value>, arithmetic: &A) -> Self {
        let exact = worth.finite().and_then(|value| arithmetic.exactly(value));
        Self { bounds: worth.bounds(arithmetic), exact }
    }

    /// The figure that is just `fraction`.
    pub fn exactly(fraction: &Fraction) -> Self {
        Self::of(&Worth::Finite(Factored.value(fraction)), &Factored)
    }

    /// This figure and `other` together.
    pub(crate) fn plus(&self, other: &Self) -> Self {
        let exact = other.exact.as_ref().map(|fraction| -fraction);
        self.minus(&Self { bounds: other.bounds.negated(), exact })
    }

    /// This figure less `other`.
    pub(crate) fn minus(&self, other: &Self) -> Self {
        match (&self.exact, &other.exact) {
            (Some(own), Some(other)) => Self::exactly(&(own - other)),
            _ => Self { bounds: self.bounds.minus(&other.bounds), exact: None },
        }
    }

    /// The same figure, with its fraction only if that `is_wanted`.
    pub(crate) fn with_fraction(self, is_wanted: bool) -> Self {
        Self { exact: self.exact.filter(|_| is_wanted), ..self }
    }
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
    /// In a game with secrets: what the side can tell of the rest. The `place` is then its history.
    pub knowledge: Option<Knowledge>,
}

/// What a side should believe at a decision, if the other side plays its mix.
#[derive(Clone, Debug)]
pub struct Knowledge {
    /// What may be so, the likeliest first. It is empty if nothing that the rules name is hidden.
    pub beliefs: Vec<Belief>,
    /// Whether that mix ever comes here. If not, the other side is taken to have slipped as seldom as possible.
    pub is_expected: bool,
}

/// One way that things may be.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Belief {
    /// The fields, named rolls and secret moves that are hidden, such as `yours=3`.
    pub state: String,
    /// Its chance.
    #[serde(flatten)]
    pub chance: Figure,
}

/// A legal move.
#[derive(Clone, Debug)]
pub struct Move {
    /// Its name, such as `attack(stack=10)`.
    pub name: String,
    /// The name, the value and the type of each of its arguments.
    pub arguments: Vec<(Name, Value, Type)>,
    /// The value if it is played, and the best moves after it. A hidden move is valued against
    /// the other player's mix.
    pub bounds: Bounds,
    /// That value as a fraction, if the answer has one.
    pub exact: Option<Fraction>,
    /// What the one who chooses gives up by playing it.
    pub cost: Bounds,
    /// Whether no other move is proved better.
    pub best: bool,
    /// How often the strategy plays it.
    pub weight: f64,
}

impl Answer {
    /// An answer that has bounds, and nothing else.
    pub fn bare(bounds: Bounds, positions: u64) -> Self {
        Self {
            bounds,
            exact: None,
            residue: None,
            holds: None,
            warning: None,
            cut_off: None,
            decision: None,
            after_rolling: Vec::new(),
            more_after_rolling: false,
            positions,
            explanation: None,
            filtered: None,
        }
    }

    /// The upper end of its range, if it is one.
    pub fn greatest(&self) -> Option<&Figure> {
        self.filtered.as_ref()?.greatest.as_ref()
    }

    /// The states that its filters list.
    pub fn printed(&self) -> &[Printed] {
        self.filtered.as_ref().map_or(&[], |it| &it.printed)
    }

    /// The same answer without its fractions.
    pub fn rounded(mut self) -> Self {
        self.exact = None;
        for decision in self.decision.iter_mut().chain(&mut self.after_rolling) {
            let others = decision.opponent.iter_mut().flat_map(|other| &mut other.moves);
            decision.moves.iter_mut().chain(others).for_each(|each| each.exact = None);
        }
        self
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

    /// Whether a move has this `name`, apart from its arguments.
    pub fn has_move(&self, name: &str) -> bool {
        self.moves.iter().any(|each| each.name.split('(').next() == Some(name))
    }

    /// Whether the strategy may have to mix its moves here.
    pub fn is_mixed(&self) -> bool {
        self.chooser.is_some() || self.knowledge.is_some()
    }

    /// Whether some side has several moves that may be best.
    pub(crate) fn has_tie(&self) -> bool {
        self.with_opponent().any(|side| side.moves.iter().filter(|it| it.best).count() > 1)
    }

    /// The move that the strategy plays most.
    pub fn played(&self) -> &Move {
        Side::Maximiser.best(self.moves.iter(), |each| each.weight)
    }
}
