//! The rows of `export`: a strategy as a table.

use bestchance_lang::program::{Players, Program};
use bestchance_solver::Measure;
use serde::{Serialize, Serializer};

use crate::question::answer::Figure;
use crate::study::{Datum, Row, headings, needs_lines};

/// The columns of one game.
pub struct Layout {
    /// The columns of the fields and of what decisions see, renamed where another has their name.
    pub names: Vec<String>,
    /// Whether rows say on which line their decision is written.
    pub has_lines: bool,
    /// Whether rows say who chooses.
    pub has_players: bool,
    /// Whether rows say how often a move is played.
    pub has_weights: bool,
    /// Whether rows have their values as fractions too.
    pub has_fractions: bool,
    /// Whether values are chances.
    pub is_chance: bool,
}

#[derive(Serialize)]
struct Record<'a> {
    position: &'a str,
    #[serde(flatten)]
    data: Data<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    player: Option<&'a str>,
    r#move: Option<&'a str>,
    #[serde(flatten)]
    value: &'a Figure,
    #[serde(skip_serializing_if = "Option::is_none")]
    weight: Option<f64>,
}

/// The author's columns of one row. Empty ones are left out.
struct Data<'a> {
    names: &'a [String],
    values: &'a [Option<Datum>],
}

impl Serialize for Data<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let columns = self.names.iter().zip(self.values);
        out.collect_map(columns.filter_map(|(name, value)| Some((name, value.as_ref()?))))
    }
}

impl Layout {
    /// The columns for `program`.
    pub fn new(program: &Program, has_fractions: bool) -> Self {
        let has_weights = program.decisions.iter().any(|decision| decision.chooser.is_some());
        let has_players = has_weights || matches!(program.players, Players::Sides(_));
        let is_chance = program.objective.measure == Measure::Chance;
        Self {
            names: headings(program),
            is_chance,
            has_lines: needs_lines(program),
            has_players,
            has_weights,
            has_fractions,
        }
    }

    /// `row` as an object, with a key for each of its columns.
    pub fn record<'a>(&'a self, row: &'a Row) -> impl Serialize + 'a {
        Record {
            position: row.position,
            data: Data { names: &self.names, values: row.data },
            line: row.line,
            player: row.player.as_deref(),
            r#move: row.name.as_deref(),
            value: row.value,
            weight: (self.has_weights && row.name.is_some()).then_some(row.weight),
        }
    }
}
