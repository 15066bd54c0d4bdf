//! `bestchance export`.

use std::path::PathBuf;

use bestchance_engine::results::{self, Layout};
use bestchance_engine::{
    BestPlay, Budget, Datum, Diagnostic, Failure, Measure, OutputFile, Row, SecretRow, Selection,
    Source, number, write_efg,
};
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
    /// How to write the rows [default: jsonl or efg if the file is named so, and otherwise csv]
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
    /// The tree of the game, for Gambit, and no strategy
    Efg,
}

impl Export {
    pub fn run(&self, budget: &Budget) -> Result<(), Failure> {
        if self.format.is_none() && has_extension(self.output.as_deref(), "json") {
            let error = Diagnostic::new("an export is CSV or JSON Lines, and not one JSON value");
            return Err(error.help("give it a name that ends in `.jsonl`").into());
        }
        let loaded = self.game.load(budget)?;
        let (program, file) = (loaded.program.clone(), self.game.output(self.output.as_deref())?);
        let is_named = |extension: &&str| has_extension(self.output.as_deref(), extension);
        let format = self.format.unwrap_or(match () {
            _ if ["jsonl", "ndjson"].iter().any(is_named) => Format::Jsonl,
            _ if is_named(&"efg") => Format::Efg,
            _ => Format::Csv,
        });
        let question = question(&program, self.at.as_deref())?;
        if format == Format::Efg {
            if self.condition.is_some() {
                return Err(Diagnostic::new(
                    "`--where` picks rows, and an `.efg` file is a whole tree",
                )
                .into());
            }
            let start = start(&program, question)?;
            return in_parts(file.as_ref(), None, |write| {
                write_efg(&program, &start, budget, write)
            });
        }
        let options = self.accuracy.options(loaded.usual_precision());
        let mut best = loaded.best_play(options, budget)?;
        let is_past = matches!(&best, BestPlay::Secret(it) if it.is_past_secrets(&question));
        let strategy = match &mut best {
            BestPlay::Open(strategy) => &mut **strategy,
            BestPlay::Secret(strategy) if is_past => strategy.past_secrets()?,
            BestPlay::Secret(_) if self.condition.is_some() => {
                return Err(program.refusal_for_secrets("`--where`").into());
            }
            BestPlay::Secret(strategy) => {
                let is_chance = program.objective.measure == Measure::Chance;
                let line = |row: SecretRow| match format {
                    Format::Csv => secret_line(&row, is_chance),
                    _ => results::line(&row),
                };
                let headings = (format == Format::Csv).then(|| secret_headings(options.exact));
                return in_parts(file.as_ref(), headings, |write| {
                    strategy.for_each_row(&question, &mut |row| write(&line(row)))
                });
            }
        };
        let (start, layout) = (start(&program, question)?, Layout::new(&program, options.exact));
        let condition = self.condition.as_ref().map(|it| Source::argument("--where", it));
        let selection = Selection { condition, ..Selection::default() };
        let add = |text: &mut String, row: &Row| match format {
            Format::Csv => add_csv_values(&layout, row, text),
            _ => *text += &results::line(&layout.record(row)),
        };
        in_parts(file.as_ref(), (format == Format::Csv).then(|| csv_headings(&layout)), |write| {
            strategy.for_some_rows((&start, &selection), &add, &mut |text| write(&text))
        })
    }
}

/// Writes what `work` gives to its argument, which tells whether to go on. The `headings` wait for the first part, so
/// that a failed solve writes nothing.
fn in_parts(
    file: Option<&OutputFile>,
    mut headings: Option<String>,
    work: impl FnOnce(&mut (dyn FnMut(&str) -> bool + Send)) -> Result<(), Failure>,
) -> Result<(), Failure> {
    stream(file, |out| {
        let (mut written, has_file) = (Ok(()), file.is_some());
        let worked = work(&mut |text| {
            if has_file {
                grace::extend();
            }
            let first = headings.take().unwrap_or_default();
            written = [&first, text].iter().try_for_each(|part| out.write_all(part.as_bytes()));
            written.is_ok()
        });
        // A table with no rows still has its headings.
        let last = headings.filter(|_| worked.is_ok()).unwrap_or_default();
        written.and_then(|()| out.write_all(last.as_bytes())).map(|()| worked)
    })
}

fn secret_headings(has_fractions: bool) -> String {
    let all = ["position", "player", "history", "move", "weight", "value", "exact_weight", "exact"];
    csv::line(all[..if has_fractions { 8 } else { 6 }].iter().map(|it| csv::field(it)))
}

fn secret_line(row: &SecretRow, is_chance: bool) -> String {
    let texts = [&row.position, &row.player, &row.history, &row.name].map(|it| csv::field(it));
    let value = row.value.as_ref().map(|it| number::numeral(&it.bounds, is_chance));
    let exact = row.value.as_ref().and_then(|it| it.exact.as_ref()).map(ToString::to_string);
    let fractions = row.exact_weight.as_ref().map(|it| [it.to_string(), exact.unwrap_or_default()]);
    let numbers = [row.weight.to_string(), value.unwrap_or_default()];
    csv::line(texts.into_iter().chain(numbers).chain(fractions.into_iter().flatten()))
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
