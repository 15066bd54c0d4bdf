//! What `export` writes of a game with secrets: its strategy as rows, or its tree.

use std::sync::Arc;

use bestchance_lang::program::Position;
use bestchance_lang::{Diagnostic, Program, Question};
use bestchance_secrets::{Solution as Rounds, Standpoint, side_name};
use bestchance_solver::{Budget, Fraction};
use serde::Serialize;

use super::{SecretStrategy, failure, figure};
use crate::question::answer::Figure;
use crate::question::attempt::Failure;

/// A move that the strategy plays, in a game with secrets. Serialised, it is a line of `export`.
#[derive(Clone, Debug, Serialize)]
pub struct SecretRow {
    /// Where the round began.
    pub position: String,
    /// Who chooses.
    pub player: String,
    /// What that side has seen and done since.
    pub history: String,
    /// The move.
    #[serde(rename = "move")]
    pub name: String,
    /// How often it is played.
    pub weight: f64,
    /// The same as a fraction, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "as_text")]
    pub exact_weight: Option<Fraction>,
    /// The value of the decision, if the other side's strategy ever comes here.
    #[serde(flatten)]
    pub value: Option<Figure>,
}

fn as_text<S: serde::Serializer>(fraction: &Option<Fraction>, out: S) -> Result<S::Ok, S::Error> {
    fraction.as_ref().map(ToString::to_string).serialize(out)
}

pub(super) fn player_at(rounds: &Rounds, at: &Standpoint) -> String {
    side_name(rounds.program(), at.side).to_owned()
}

impl SecretStrategy {
    /// Shows `visit` the rows of all that play can reach from the position of `question`, for as long as it says so.
    pub fn for_each_row(
        &mut self,
        question: &Question,
        visit: &mut dyn FnMut(SecretRow) -> bool,
    ) -> Result<(), Failure> {
        self.solve_whole(question, "an export")?;
        let (rounds, is_exact) = (&self.rounds, self.options.exact);
        let visited = rounds.for_each_row(&question.position, is_exact, &mut |row| {
            let value = row
                .value
                .map(|it| figure(&self.turned(it, self.is_turned(row.at))).with_fraction(is_exact));
            row.moves.into_iter().all(|(label, weight)| {
                visit(SecretRow {
                    position: self.program().show(rounds.origin(row.at)),
                    player: player_at(rounds, row.at),
                    history: rounds.history(row.at),
                    name: label.text.clone(),
                    weight: weight.to_f64().value(),
                    exact_weight: is_exact.then_some(weight),
                    value: value.clone(),
                })
            })
        });
        visited.map_err(|it| self.failure(it))
    }
}

/// Gives the tree of any rules from `start` to `write` in Gambit's format, part by part, for as long as that says so.
pub fn write_efg(
    program: &Arc<Program>,
    start: &Position,
    budget: &Budget,
    write: &mut dyn FnMut(&str) -> bool,
) -> Result<(), Failure> {
    if program.property.is_some() {
        return Err(Diagnostic::new(
            "an `.efg` file is written of a rules file, and not of a model",
        )
        .into());
    }
    let mut rounds = Rounds::new(program, budget);
    let written = rounds.explore(start).and_then(|_| rounds.write_efg(start, write));
    written.map_err(|it| failure(&rounds, it))
}
