//! `bestchance export`.

use std::path::PathBuf;

use bestchance_engine::results::{self, Layout};
use bestchance_engine::{Budget, Datum, Diagnostic, Failure, Row, Selection, Source, number};
use clap::{Args, ValueEnum};

use crate::arguments::{Accuracy, has_extension};
use crate::game::{Game, question, start};
use crate::output::stream;
use crate::{csv, grace};

#[derive(Debug, Args)]
pub struct Export {
    /// Write to this file [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How to write the rows [default: jsonl if the file is named so, and otherwise csv]
    #[arg(long, value_name = "FORMAT")]
    format: Option<Format>,
    /// Take the positions that play can reach from this one
    #[arg(long, value_name = "POSITION")]
    at: Option<String>,
    /// Write only the rows where this holds, as in 'pot > 0 and you == 30'
    #[arg(long = "where", value_name = "CONDITION")]
    condition: Option<String>,
    #[command(flatten)]
    accuracy: Accuracy,
    #[command(flatten)]
    pub game: Game,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Format {
    /// Comma-separated values, under a line of headings
    Csv,
    /// JSON Lines: an object on each line
    Jsonl,
}

impl Export {
    pub fn run(&self, budget: &Budget) -> Result<(), Failure> {
        if self.format.is_none() && has_extension(self.output.as_deref(), "json") {
            let error = Diagnostic::new("an export is CSV or JSON Lines, and not one JSON value");
            return Err(error.help("give it a name that ends in `.jsonl`").into());
        }
        let loaded = self.game.load(budget)?;
        let (program, file) = (loaded.program.clone(), self.game.output(self.output.as_deref())?);
        let start = start(&program, question(&program, self.at.as_deref())?)?;
        let options = self.accuracy.options(loaded.usual_precision());
        let (mut strategy, layout) =
            (loaded.strategy(options, budget)?, Layout::new(&program, options.exact));
        let is_json =
            ["jsonl", "ndjson"].iter().any(|it| has_extension(self.output.as_deref(), it));
        let format = self.format.unwrap_or(if is_json { Format::Jsonl } else { Format::Csv });
        let condition = self.condition.as_ref().map(|it| Source::argument("--where", it));
        let selection = Selection { condition, ..Selection::default() };
        stream(file.as_ref(), |out| {
            // The headings wait for the first row, so that a failed solve writes nothing.
            let mut headings = (format == Format::Csv).then(|| csv_headings(&layout));
            let add = |text: &mut String, row: &Row| match format {
                Format::Csv => add_csv_values(&layout, row, text),
                Format::Jsonl => *text += &results::line(&layout.record(row)),
            };
            let mut written = Ok(());
            let visited = strategy.for_some_rows((&start, &selection), &add, &mut |text| {
                if file.is_some() {
                    grace::extend();
                }
                let mut parts = headings.take().into_iter().chain([text]);
                written = parts.try_for_each(|part| out.write_all(part.as_bytes()));
                written.is_ok()
            });
            // A table with no rows still has its headings.
            let last = headings.filter(|_| visited.is_ok()).unwrap_or_default();
            written.and_then(|()| out.write_all(last.as_bytes())).map(|()| visited)
        })
    }
}

/// Which of the columns after the author's are shown.
fn last_columns(layout: &Layout) -> [bool; 6] {
    [layout.has_lines, layout.has_players, true, true, layout.has_fractions, layout.has_weights]
}

fn csv_headings(layout: &Layout) -> String {
    let last = ["line", "player", "move", "value", "exact", "weight"]
        .into_iter()
        .zip(last_columns(layout));
    let last = last.filter_map(|(name, is_shown)| is_shown.then_some(name));
    csv::line(
        ["position"]
            .into_iter()
            .chain(layout.names.iter().map(String::as_str))
            .chain(last)
            .map(csv::field),
    )
}

fn add_csv_values(layout: &Layout, row: &Row, out: &mut String) {
    csv::add_field(row.position, out);
    for datum in row.data {
        out.push(',');
        match datum {
            None => {}
            Some(Datum::Number(number)) if number.is_int() => {
                match i64::try_from(number.numerator()) {
                    Ok(small) => *out += itoa::Buffer::new().format(small),
                    Err(_) => *out += &number.to_string(),
                }
            }
            Some(other) => csv::add_field(&other.to_string(), out),
        }
    }
    for (column, _) in last_columns(layout).into_iter().enumerate().filter(|it| it.1) {
        out.push(',');
        match column {
            0 => out.extend(row.line.map(|it| it.to_string())),
            1 => csv::add_field(row.player.as_deref().unwrap_or_default(), out),
            2 => csv::add_field(row.name.as_deref().unwrap_or_default(), out),
            3 => *out += &number::numeral(&row.value.bounds, layout.is_chance),
            4 => out.extend(row.value.exact.as_ref().map(ToString::to_string)),
            _ => out.extend(row.name.as_ref().map(|_| row.weight.to_string())),
        }
    }
    out.push('\n');
}
