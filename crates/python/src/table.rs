//! A table of values over one or two axes.

use bestchance_engine::{Axis, Bounds, Cell, Diagnostic, Shown, Side, ValueTable};
use pyo3::prelude::*;

use crate::objects::{Converter, Object};

pub type AxisTuple = (String, Vec<String>);

/// The value of a cell, its bounds, its move and its fraction.
type CellTuple<'py> = (f64, f64, f64, Option<String>, Option<Object<'py>>);

/// The bounds of a cell, its move, how often that is played, and whether any move will do.
pub type PlotCell = (f64, f64, Option<String>, f64, bool);

#[pyclass(frozen, module = "bestchance._engine")]
pub struct Table(pub ValueTable);

pub fn axis((name, values): AxisTuple) -> Axis {
    Axis { name, values }
}

/// The bounds of two doubles, or `None` if they enclose a finite value beyond the range of a double.
pub fn bounds_of(lower: f64, upper: f64) -> Option<Bounds> {
    match (lower, upper) {
        (f64::INFINITY, _) => Some(Bounds::infinite(Side::Maximiser)),
        (_, f64::NEG_INFINITY) => Some(Bounds::infinite(Side::Minimiser)),
        _ => (lower.is_finite() && upper.is_finite()).then(|| Bounds::of_doubles(lower, upper)),
    }
}

pub fn cell_of(cell: Option<PlotCell>) -> Result<Cell, Box<Diagnostic>> {
    let cell = cell.and_then(|(lower, upper, best, weight, is_tie)| {
        Some(Cell {
            bounds: bounds_of(lower, upper)?,
            exact: None,
            best,
            other_moves: Vec::new(),
            weight,
            is_tie,
            holds: None,
            warning: None,
        })
    });
    cell.ok_or_else(|| Diagnostic::new("no cell of this sweep has an answer").into())
}

#[pymethods]
impl Table {
    fn axes(&self) -> Vec<AxisTuple> {
        let axes = [&self.0.x].into_iter().chain(&self.0.y);
        axes.map(|axis| (axis.name.clone(), axis.values.clone())).collect()
    }

    fn cells<'py>(&self, py: Python<'py>) -> PyResult<Vec<CellTuple<'py>>> {
        let converter = Converter::new(py)?;
        let each = self.0.cells.iter().map(|cell| match cell {
            Ok(Cell { bounds, best, exact, .. }) => {
                let exact = converter.fraction(exact.as_ref())?;
                Ok((bounds.middle(), bounds.lower(), bounds.upper(), best.clone(), exact))
            }
            Err(_) => Ok((f64::NAN, f64::NAN, f64::NAN, None, None)),
        });
        each.collect()
    }

    fn svg(&self, py: Python, shows_moves: bool) -> String {
        py.detach(|| self.0.svg(if shows_moves { Shown::Move } else { Shown::Value }))
    }
}
