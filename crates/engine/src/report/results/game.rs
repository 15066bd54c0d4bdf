//! The results of `games`, `check` and `verify`.

use serde::Serialize;

use super::status::Status;
use crate::question::answer::Figure;
use crate::{BuiltIn, Probed, Proved};

/// Some built-in games.
#[derive(Serialize)]
pub struct Games {
    status: Status,
    games: Vec<Game>,
}

#[derive(Serialize)]
struct Game {
    name: &'static str,
    summary: &'static str,
    rules: &'static str,
}

impl From<&[BuiltIn]> for Games {
    fn from(games: &[BuiltIn]) -> Self {
        let each =
            games.iter().map(|it| Game { name: it.name, summary: it.summary(), rules: it.rules });
        Self { status: Status::Ok, games: each.collect() }
    }
}

/// A check of some rules that has found no mistake.
#[derive(Serialize)]
pub struct Checked {
    status: Status,
    positions: u64,
    complete: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

impl From<Probed> for Checked {
    fn from(Probed { positions, complete, note, .. }: Probed) -> Self {
        Self { status: Status::Ok, positions, complete, note }
    }
}

/// A saved solution that has been proved right.
#[derive(Serialize)]
pub struct Verified {
    status: Status,
    /// The value of the first root.
    #[serde(flatten)]
    pub value: Figure,
    roots: Vec<Root>,
    /// The positions that were checked.
    pub positions: u64,
    /// The positions at which the solver was trusted.
    pub trusted: u64,
}

#[derive(Serialize)]
struct Root {
    position: String,
    #[serde(flatten)]
    value: Figure,
}

impl From<crate::Verified> for Verified {
    fn from(crate::Verified { roots, positions, trusted, .. }: crate::Verified) -> Self {
        let root = |Proved { place, bounds, exact }| Root {
            position: place,
            value: Figure { bounds, exact },
        };
        let roots: Vec<_> = roots.into_iter().map(root).collect();
        Self { status: Status::Verified, value: roots[0].value.clone(), roots, positions, trusted }
    }
}
