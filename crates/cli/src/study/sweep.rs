//! `bestchance sweep`.

use std::path::PathBuf;
use std::time::Instant;

use bestchance_engine::results::{self, timed_line};
use bestchance_engine::wording::{TABLE_DIGITS, shown};
use bestchance_engine::{
    Budget, Cell, Diagnostic, Failure, Figure, Fraction, Goal, Options, Reached, ValueTable,
    limit_message, number, printable,
};
use clap::Args;

use super::grid::{ParameterGrid, cell_name, errors, output};
use crate::arguments::{Accuracy, has_extension};
use crate::csv;
use crate::output::Output;
use crate::plain::{table, verdict, without_empty_columns};

#[derive(Debug, Args)]
pub struct Sweep {
    #[command(flatten)]
    pub grid: ParameterGrid,
    /// Find the first cell with at least this value, such as 0.8 or 80%
    #[arg(long, value_name = "VALUE", value_parser = goal, allow_hyphen_values = true)]
    at_least: Option<Fraction>,
    /// Find the first cell with at most this value
    #[arg(long, value_name = "VALUE", value_parser = goal, allow_hyphen_values = true, conflicts_with = "at_least")]
    at_most: Option<Fraction>,
    #[command(flatten)]
    accuracy: Accuracy,
    /// Write to this file, as CSV or JSON if it is named so
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print comma-separated values
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

fn goal(text: &str) -> Result<Fraction, String> {
    Goal::number(text).ok_or_else(|| "expected a number such as 0.8, 4/5 or 80%".to_owned())
}

impl Sweep {
    pub fn run(&self, budget: &Budget, started: Instant) -> Result<Output, Failure> {
        let file = self.grid.game.output(self.output.as_deref())?;
        let options = self.accuracy.options(Options::default().precision);
        let (sweep, table) = self.grid.run(options, budget)?;
        let (mut errors, mut goals) = (errors(&table), self.at_least.iter().chain(&self.at_most));
        let [least, most] =
            [&self.at_least, &self.at_most].map(|it| it.as_ref().map(Figure::exactly));
        let mut goal = least.map(Goal::AtLeast).or(most.map(Goal::AtMost));
        if let Some(wrong) = goals.find(|it| table.is_chance && **it > Fraction::ONE) {
            let error = Diagnostic::new(format!("a chance is at most 1, so {wrong} is no target"));
            errors.insert(0, error.help(format!("did you mean `{wrong}%`?")));
            goal = None;
        }
        let reached = goal.as_ref().map(|goal| sweep.first_to_reach(&table, goal, budget));
        if let Err(limit) = budget.check_time()
            && reached.iter().flatten().any(|row| !row.is_sure)
        {
            errors.push(limit_message(limit, "before the target was decided"));
        }
        let summary =
            goal.zip(reached.as_ref()).map(|(goal, reached)| summary(&table, &goal, reached));
        let summary = summary.unwrap_or_default();
        let is_named =
            |ending| !self.csv && !self.json && has_extension(self.output.as_deref(), ending);
        let text = if self.json || is_named("json") {
            timed_line(&results::Sweep::new(&table, reached.as_deref(), &errors), started)
        } else if self.csv || is_named("csv") {
            values(&table, reached.as_deref(), options.exact)
        } else {
            plain(&table) + &summary
        };
        let mut output = output(file.as_ref(), (&table, text), errors)?;
        if file.is_some() && !self.json {
            output.text = summary.trim_start().to_owned();
        }
        Ok(output)
    }
}

fn value(table: &ValueTable, cell: &Result<Cell, Box<Diagnostic>>) -> String {
    cell.as_ref().map_or("no answer".to_owned(), |cell| {
        if let Some(holds) = cell.holds.filter(|_| table.is_truth) {
            return verdict(holds).to_owned();
        }
        let verdict = cell.holds.map(|it| format!(", {}", verdict(it)));
        shown(table.is_chance, &cell.bounds) + &verdict.unwrap_or_default()
    })
}

pub fn plain(sweep: &ValueTable) -> String {
    let (title, name) = (&sweep.title, printable(&sweep.x.name));
    let exactly = |cell: &Cell| cell.exact.as_ref().map(number::fraction);
    let labels = sweep.x.values.iter().map(|value| printable(value));
    let Some(y) = &sweep.y else {
        let mut rows =
            vec![vec![name, title.clone(), "Exactly".to_owned(), "Best move".to_owned()]];
        rows.extend(labels.zip(&sweep.cells).map(|(label, cell)| {
            let best = cell.as_ref().ok().and_then(|cell| match cell.best.clone()? {
                _ if cell.is_tie => Some("any".to_owned()),
                name if cell.weight < 1.0 => Some(format!("a mix, mostly {name}")),
                name => Some(name),
            });
            let exactly = cell.as_ref().ok().and_then(exactly).unwrap_or_default();
            vec![label, value(sweep, cell), exactly, best.unwrap_or_default()]
        }));
        return table(&without_empty_columns(rows), "");
    };
    let headings = y.values.iter().map(|value| printable(&format!("{}={value}", y.name)));
    let mut rows: Vec<Vec<_>> = vec![[name].into_iter().chain(headings).collect()];
    rows.extend(labels.enumerate().map(|(place, label)| {
        let cells = sweep.cells[place..].iter().step_by(sweep.x.values.len());
        let texts = cells
            .map(|cell| cell.as_ref().ok().and_then(exactly).unwrap_or_else(|| value(sweep, cell)));
        [label].into_iter().chain(texts).collect()
    }));
    format!("{title}:\n{}", table(&rows, "  "))
}

fn summary(table: &ValueTable, goal: &Goal, reached: &[Reached]) -> String {
    let (words, target) = match goal {
        Goal::AtLeast(target) => ("at least", target),
        Goal::AtMost(target) => ("at most", target),
    };
    let (shift, unit) = if table.is_chance { (2, " %") } else { (0, "") };
    let target = number::amount(&target.bounds, shift, 2 * TABLE_DIGITS);
    let lines = reached.iter().enumerate().map(|(row, Reached { cell, is_sure })| {
        let found = match (cell, &table.y) {
            (Some(place), _) => {
                format!("{} ({})", cell_name(table, *place), value(table, &table.cells[*place]))
            }
            (None, Some(y)) => printable(&format!("none with {}={}", y.name, y.values[row])),
            (None, None) => "none".to_owned(),
        };
        format!(
            "{found}{}\n",
            if *is_sure { "" } else { ", among the cells that could be decided" }
        )
    });
    let gap = if table.y.is_some() { "\n  " } else { " " };
    let lines = lines.collect::<Vec<_>>().join("  ");
    format!("\nFirst with {words} {target}{unit}:{gap}{lines}")
}

fn values(table: &ValueTable, reached: Option<&[Reached]>, is_exact: bool) -> String {
    let names = table.coordinates(0).into_iter().map(|(name, _)| name);
    let own = ["value", "lower", "upper"].into_iter().chain(is_exact.then_some("exact"));
    let has_verdicts = table.cells.iter().flatten().any(|cell| cell.holds.is_some());
    let own = own.chain(has_verdicts.then_some("holds"));
    let own: Vec<_> =
        own.chain(["move"]).chain(reached.map(|_| "first")).chain(["error"]).collect();
    let names =
        names.map(|name| if own.contains(&name) { format!("{name}_") } else { csv::field(name) });
    let mut text = csv::line(names.chain(own.iter().map(|&name| name.to_owned())));
    for (place, cell) in table.cells.iter().enumerate() {
        let is_first =
            reached.is_some_and(|it| it[place / table.x.values.len()].cell == Some(place));
        let field = |column: &&str| match (*column, cell) {
            ("value", Ok(cell)) => number::numeral(&cell.bounds, table.is_chance),
            ("lower", Ok(cell)) => format!("{:?}", cell.bounds.lower()),
            ("upper", Ok(cell)) => format!("{:?}", cell.bounds.upper()),
            ("exact", Ok(Cell { exact: Some(exact), .. })) => exact.to_string(),
            ("holds", Ok(Cell { holds: Some(holds), .. })) => holds.to_string(),
            ("move", Ok(Cell { best: Some(best), .. })) => csv::field(best),
            ("first", _) => is_first.to_string(),
            ("error", Err(error)) => csv::field(&error.message),
            _ => String::new(),
        };
        let values = table.coordinates(place).into_iter().map(|(_, value)| csv::field(value));
        text += &csv::line(values.chain(own.iter().map(field)));
    }
    text
}
