//! The result of `dice`.

use serde::Serialize;

use super::status::Status;
use super::study::Distribution;
use crate::study::Rolled;

/// The distributions of some rolls.
#[derive(Serialize)]
pub struct Dice {
    status: Status,
    #[serde(flatten)]
    rolls: Rolls,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Rolls {
    One(Box<Distribution>),
    Several { distributions: Vec<Distribution> },
}

impl From<Rolled> for Distribution {
    fn from(Rolled { distribution, note }: Rolled) -> Self {
        Self::with_note(distribution, note)
    }
}

impl From<Vec<Rolled>> for Dice {
    fn from(rolled: Vec<Rolled>) -> Self {
        let mut distributions = Vec::from_iter(rolled.into_iter().map(Distribution::from));
        let rolls = match distributions.len() {
            1 => Rolls::One(distributions.remove(0).into()),
            _ => Rolls::Several { distributions },
        };
        Self { status: Status::Solved, rolls }
    }
}
