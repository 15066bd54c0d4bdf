//! `bestchance dice`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use bestchance_engine::results::{self, timed_line};
use bestchance_engine::{
    Budget, Diagnostic, Failure, Figure, Options, OutputFile, Rolled, Source, histogram, number,
    printable, roll,
};
use clap::Args;

use super::distribution::{outcomes, summary};
use super::plot::refuse_other_pictures;
use crate::arguments::{Accuracy, Limits, has_extension};
use crate::csv;
use crate::output::deliver;

const MOST_ROWS: usize = 100;
/// The table of an exploding die ends where the chances fall below this.
const LEAST_SHOWN: f64 = 1e-5;

#[derive(Debug, Args)]
pub struct Dice {
    /// Dice such as 4d6kh3, 2d20kl1, d6!, d% or 4dF, or any expression; several stand side by side
    #[arg(value_name = "ROLL", required = true)]
    rolls: Vec<String>,
    #[command(flatten)]
    accuracy: Accuracy,
    /// Print one JSON object
    #[arg(long, conflicts_with_all = ["csv", "output"])]
    pub json: bool,
    /// Print a line for each outcome
    #[arg(long)]
    csv: bool,
    /// Write a picture as SVG to this file; with --csv, or to a .csv file, write the lines
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    pub limits: Limits,
}

impl Dice {
    pub fn run(&self, budget: &Budget, started: Instant) -> Result<String, Failure> {
        let output = self.output.as_deref();
        refuse_other_pictures(output)?;
        let file = output.filter(|it| *it != Path::new("-"));
        let file = file.map(|file| OutputFile::new(file, Path::new(""), &[])).transpose()?;
        let options = self.accuracy.options(Options::default().precision);
        let rolled =
            self.rolls.iter().map(|text| roll(&Source::argument("ROLL", text), options, budget));
        let rolled = rolled.collect::<Result<Vec<_>, Diagnostic>>()?;
        let text = match output {
            _ if self.json => timed_line(&results::Dice::from(rolled), started),
            _ if self.csv || has_extension(output, "csv") => lines(&rolled, options.exact),
            Some(_) => histogram(&Vec::from_iter(rolled.iter().map(|it| &it.distribution))),
            None => text(&rolled),
        };
        deliver(file.as_ref(), text)
    }
}

/// What `dice` prints.
pub fn text(rolled: &[Rolled]) -> String {
    let all = Vec::from_iter(rolled.iter().map(|it| &it.distribution));
    let mut text = outcomes(&all, MOST_ROWS, LEAST_SHOWN) + &summary(&all);
    for Rolled { distribution, note } in rolled {
        let note = note.iter().map(|note| note.replace(". ", ".\n  "));
        text.extend(note.map(|note| format!("\n`{}`:\n  {note}\n", printable(&distribution.of))));
    }
    text
}

/// A last line with no outcome has a bound on the chance of all that are not listed.
fn lines(rolled: &[Rolled], is_exact: bool) -> String {
    let headings = ["roll", "outcome", "chance", "lower", "upper", "at_least", "at_most"];
    let headings = Vec::from_iter(headings.into_iter().chain(is_exact.then_some("exact")));
    let mut text = csv::line(headings.iter().map(|it| it.to_string()));
    let middle = |figure: &Figure| number::in_full(&figure.bounds);
    for Rolled { distribution, .. } in rolled {
        let of = csv::field(&distribution.of);
        for (place, (value, chance)) in distribution.outcomes.iter().enumerate() {
            let ends = [chance.bounds.lower(), chance.bounds.upper()].map(|end| format!("{end:?}"));
            let sides = distribution
                .cumulative
                .get(place)
                .map(|it| [middle(&it.at_least), middle(&it.at_most)]);
            let first = [of.clone(), csv::field(&value.to_string()), middle(chance)];
            let exact = chance.exact.iter().map(ToString::to_string);
            text += &csv::line(
                first.into_iter().chain(ends).chain(sides.unwrap_or_default()).chain(exact),
            );
        }
        if distribution.unlisted > 0.0 {
            text += &format!("{of},,,0.0,{:?},,\n", distribution.unlisted);
        }
    }
    text
}
