//! The result of `sweep`.

use bestchance_lang::Diagnostic;
use serde::Serialize;
use serde_json::{Map, Value};

use super::answer::{Failed, SolvedOrFailed};
use super::figure::FigureKeys;
use super::status::{Overall, Status};
use crate::table::{Reached, ValueTable};

/// The answers over one or two parameters.
#[derive(Serialize)]
pub struct Sweep<'a> {
    #[serde(flatten)]
    overall: Overall,
    cells: Vec<Cell<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    first: Option<Vec<First>>,
}

/// The same for each of several properties of a model.
#[derive(Serialize)]
pub struct Sweeps<'a> {
    #[serde(flatten)]
    overall: Overall,
    answers: Vec<OfProperty<'a>>,
}

#[derive(Serialize)]
struct OfProperty<'a> {
    property: &'a str,
    #[serde(flatten)]
    result: SolvedOrFailed<'a, Sweep<'a>>,
}

impl<'a> Sweeps<'a> {
    /// The text of each property with its sweep, whose failures are reported as `errors`.
    pub fn new(
        each: impl Iterator<Item = (&'a str, SolvedOrFailed<'a, Sweep<'a>>)>,
        errors: &[Diagnostic],
    ) -> Self {
        let answers = each.map(|(property, result)| OfProperty { property, result }).collect();
        Self { overall: Overall::after(errors), answers }
    }
}

#[derive(Serialize)]
struct Cell<'a> {
    parameters: Map<String, Value>,
    #[serde(flatten)]
    result: SolvedOrFailed<'a, SolvedCell<'a>>,
}

#[derive(Serialize)]
struct SolvedCell<'a> {
    status: Status,
    #[serde(flatten)]
    value: FigureKeys<'a>,
    r#move: Option<&'a str>,
}

/// The first cell of a row that reaches the target.
#[derive(Serialize)]
struct First {
    parameters: Option<Map<String, Value>>,
    cell: Option<usize>,
    sure: bool,
}

/// The parameters of the cell at `place`. A value that is not JSON is given as a string.
fn parameters(table: &ValueTable, place: usize) -> Map<String, Value> {
    let value = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| text.into());
    table
        .coordinates(place)
        .into_iter()
        .map(|(name, text)| (name.to_owned(), value(text)))
        .collect()
}

impl<'a> Sweep<'a> {
    /// The result for `table`, with where each row has `reached` a target, if there is one.
    pub fn new(table: &'a ValueTable, reached: Option<&[Reached]>, errors: &[Diagnostic]) -> Self {
        let cells = table.cells.iter().enumerate().map(|(place, cell)| Cell {
            parameters: parameters(table, place),
            result: match cell {
                Ok(cell) => SolvedOrFailed::Solved(SolvedCell {
                    status: Status::Solved,
                    value: FigureKeys::new(&cell.bounds, cell.exact.as_ref(), cell.holds),
                    r#move: cell.best.as_deref(),
                }),
                Err(error) => SolvedOrFailed::Failed(Failed::new(error)),
            },
        });
        let first = |&Reached { cell, is_sure }: &Reached| First {
            parameters: cell.map(|place| parameters(table, place)),
            cell,
            sure: is_sure,
        };
        Self {
            overall: Overall::after(errors),
            cells: cells.collect(),
            first: reached.map(|rows| rows.iter().map(first).collect()),
        }
    }
}
