//! What a session is told at its start, and what it tells: its prompts and its events.

use bestchance_lang::program::Position;
use bestchance_solver::{Bounds, Fraction};

use super::ledger::Reckoning;
use crate::question::answer::Decision;
use crate::question::roles::Player;

/// Who does what in a [`Session`](super::Session).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seating {
    /// Where play begins.
    pub start: Position,
    /// The player whom the reckoning is for.
    pub user: Player,
    /// Whether the session makes the other player's moves. If not, they are entered too.
    pub plays_opponent: bool,
    /// Whether the session rolls. If not, the results of real dice are entered.
    pub rolls: bool,
    /// The same seed gives the same rolls and mixed moves.
    pub seed: u64,
}

/// What a session waits for.
#[derive(Clone, Debug)]
pub enum Prompt {
    /// A move.
    Move {
        /// Whose.
        player: Player,
        /// The moves, with their values as `solve` gives them.
        decision: Decision,
        /// The named rolls and the moves' arguments of this turn that the player has seen, as in "prize 3".
        seen: Vec<String>,
    },
    /// The result of a roll.
    Roll {
        /// Whose, in a game for two where that is clear.
        player: Option<Player>,
        /// What the rules call it, such as "the defender's dice".
        label: Option<String>,
        /// Further lines that the rules have for it.
        detail: Option<String>,
        /// The roll as the rules write it, such as `dice(attackers, 6)`.
        text: String,
        /// The line of the rules that it stands in.
        line: String,
        /// What may be entered, such as "3 dice from 1 to 6".
        expected: String,
        /// An entry for each result, if those are few.
        choices: Vec<String>,
    },
    /// Leave to go on, after very many turns with nothing to enter. Play may be endless.
    Paused,
    /// Nothing: the game is over.
    Over(Box<Reckoning>),
}

/// Something that has happened.
#[derive(Clone, Debug)]
pub enum Event {
    /// A turn has begun.
    Turn {
        /// At this position, as `--at` names it.
        position: String,
        /// The same as the rules put it to the user, perhaps on several lines.
        label: Option<String>,
        /// The player in the first seat, whose value a value is.
        seated: Player,
    },
    /// A move was made.
    Move {
        /// By whom.
        player: Player,
        /// Its name.
        name: String,
        /// The same as a player says it.
        words: String,
        /// What it gave up, and the words of the move to play instead, if it is proved worse than that.
        mistake: Option<(Bounds, String)>,
        /// Whether it was entered, and not left to the session.
        is_entered: bool,
    },
    /// Something was rolled.
    Roll {
        /// By whom, in a game for two where that is clear.
        player: Option<Player>,
        /// What the rules call it.
        label: Option<String>,
        /// The roll as the rules write it.
        text: String,
        /// Its result.
        result: String,
        /// Whether that result was entered, and not rolled or worked out by the session.
        is_entered: bool,
    },
    /// A turn has scored.
    Score {
        /// What it gained the user, less what it gained the opponent.
        gain: Fraction,
        /// The same for all turns so far.
        total: Fraction,
    },
}

impl Event {
    /// Whether this is a move that is proved worse than another.
    pub fn is_mistake(&self) -> bool {
        matches!(self, Self::Move { mistake: Some(_), .. })
    }
}
