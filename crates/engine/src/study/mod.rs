//! Studies of whole games under given strategies: their figures, their mistakes, and samples of them.
//!
//! An [`InducedGame`](profile::InducedGame) is the game with those strategies built in, which the solver takes
//! like any other. With no choice left, each of its tasks is a Markov [`Chain`](chain::Chain), and a
//! [tour] of those gives its [occupancy] measure. Under best play, the solver's rows give it without a chain.

mod card;
mod chain;
mod compare;
mod confidence;
mod dice;
mod distribution;
mod endings;
mod export;
mod focus;
mod in_order;
mod induced;
mod loads;
mod measure;
mod move_table;
mod occupancy;
mod profile;
mod remembered;
mod rows;
pub(crate) mod sample;
mod scores;
mod selection;
mod simulate;
mod solved_chain;
mod stats;
mod tally;
mod tour;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bestchance_lang::{Diagnostic, Question, Source};

pub use self::card::{Card, CardRequest, CardTable, Cards};
pub use self::compare::{Comparison, Confusion, Mistake};
pub use self::dice::{Rolled, roll};
pub use self::distribution::{Cumulative, Distribution};
pub(crate) use self::move_table::MoveTable;
pub use self::rows::{Datum, Row, columns, headings, needs_lines};
pub(crate) use self::sample::sample;
pub use self::selection::Selection;
pub(crate) use self::simulate::Games;
pub use self::simulate::Simulation;
pub use self::stats::{Length, Results, Stats, Visits};
use crate::loading::text::read_file;
use crate::question::roles::Player;

/// A way to play.
#[derive(Clone, Debug)]
pub enum Policy {
    /// The best strategy.
    Best,
    /// Any legal move, each as often.
    Random,
    /// A hand-written strategy.
    Written(Arc<Source>),
    /// The moves in this CSV file, which is as `export` writes one.
    Table(PathBuf),
}

impl Policy {
    /// That in `file`: a table if its name ends in `.csv`, and else a text.
    pub fn of_file(file: &Path) -> Result<Self, Diagnostic> {
        match file.extension().is_some_and(|it| it.eq_ignore_ascii_case("csv")) {
            true => Ok(Self::Table(file.to_owned())),
            false => read_file(file).map(Self::Written),
        }
    }

    /// Reads `best`, `random`, a strategy, or the path of a file with one. Messages call it `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, Diagnostic> {
        // A bare name is a move, even beside a file of that name.
        let is_path = text.contains(['.', '/', '\\'])
            && (!text.contains(['(', '{', ';', '\n']) || Path::new(text).is_file());
        Ok(match text.trim() {
            "best" => Self::Best,
            "random" => Self::Random,
            _ if is_path => Self::of_file(Path::new(text))?,
            _ => Self::Written(Source::argument(name, text)),
        })
    }
}

/// Who plays how, and from where.
#[derive(Clone, Debug)]
pub struct StrategyProfile {
    /// Where play begins: at a position, or at a decision within its turn.
    pub start: Question,
    /// The player whom all figures belong to.
    pub player: Player,
    /// How that player plays.
    pub policy: Policy,
    /// How the opponent plays. By default it is the best reply to `policy`.
    pub against: Option<Policy>,
}

impl StrategyProfile {
    /// Best play by all from `start`, as the first player sees it.
    pub fn best(start: Question) -> Self {
        Self { start, player: Player::First, policy: Policy::Best, against: None }
    }
}
