//! The engine's parameter sweep, and the solving of its cells on the threads of this process.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};

use bestchance_engine::{
    Budget, Cell, CellLimits, Failure, Fastest, Figure, Fraction, Goal, Grid, Options, Source,
    budget_within, first_to_reach, memory_limit, solve_cells, supervisor,
};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyFloat;

use crate::context::Accuracy;
use crate::errors::raised;
use crate::objects::{Converter, Object};
use crate::specification::{SpecTuple, from_tuple};
use crate::table::{AxisTuple, PlotCell, Table, axis, bounds_of, cell_of};
use crate::worker::{Limits, TICK, once};

/// A game over a grid of parameters. Cells go by their places, and the last axis is the fastest.
#[pyclass(frozen, module = "bestchance._engine")]
pub struct Sweep(Arc<bestchance_engine::Sweep>);

/// A `Fraction`, or an infinite float.
fn figure(number: &Bound<PyAny>) -> PyResult<Figure> {
    let wrong = || PyValueError::new_err("expected a fraction or an infinity");
    if number.is_instance_of::<PyFloat>() {
        let bounds = bounds_of(number.extract()?, number.extract()?);
        let bounds = bounds.filter(|it| it.infinite_for().is_some()).ok_or_else(wrong)?;
        return Ok(Figure { bounds, exact: None });
    }
    // Python limits the decimal digits of a whole number, but not the hexadecimal ones.
    let part = |name| number.getattr(name)?.call_method1("__format__", ("x",))?.extract::<String>();
    let text = format!("{}/{}", part("numerator")?, part("denominator")?);
    Ok(Figure::exactly(&Fraction::from_str_radix(&text, 16).map_err(|_| wrong())?))
}

/// What a `Cell` of Python's knows of its value. One that has failed raises its error.
fn known(cell: &Bound<PyAny>) -> PyResult<Option<Figure>> {
    let (error, exact) = (cell.getattr("error")?, cell.getattr("exact")?);
    if !error.is_none() {
        return Err(PyErr::from_value(error));
    } else if !exact.is_none() {
        return figure(&exact).map(Some);
    }
    let bounds = bounds_of(cell.getattr("lower")?.extract()?, cell.getattr("upper")?.extract()?);
    Ok(bounds.map(|bounds| Figure { bounds, exact: None }))
}

#[pymethods]
impl Sweep {
    #[new]
    fn new(
        py: Python,
        spec: SpecTuple,
        axes: Vec<AxisTuple>,
        at: Option<String>,
        accuracy: Accuracy,
    ) -> PyResult<Self> {
        once(py, Limits::default(), move |_| {
            let grid = Grid::new(axes.into_iter().map(axis).collect(), Fastest::Last)?;
            let (family, options) =
                (from_tuple(spec).family()?, accuracy.options(Options::default().precision)?);
            let at = at.map(|text| Source::argument("position", &text));
            Ok(Self(
                bestchance_engine::Sweep::over(family, (grid, "parameter"), at, options).into(),
            ))
        })
    }

    /// For each cell, the place of its value on each axis.
    fn steps(&self) -> Vec<Vec<usize>> {
        (0..self.0.cells()).map(|place| self.0.grid().steps(place)).collect()
    }

    /// Begins to solve the cells at these `places`. The time and the memory of `limits` are those of each cell.
    fn solve(&self, places: Vec<usize>, limits: Limits) -> PyResult<LocalSweep> {
        let (sweep, count, places) = (self.0.clone(), places.len(), Arc::new(places));
        let own = places.clone();
        let solve =
            move |cell: usize, budget: &Budget| sweep.solve(own[cell], budget).map(Cell::from);
        let budget = budget_within(None, None, limits.threads);
        let max_bytes = limits.max_memory.map(|asked| memory_limit(Some(asked)));
        let limits = CellLimits::Own { max_bytes, timeout: limits.timeout() };
        let ((sender, solved), whole) = (mpsc::channel(), budget.clone());
        let deliver = move |cell: usize, result| drop(sender.send((places[cell], result)));
        supervisor::spawn(move || solve_cells(count, &whole, limits, solve, deliver))
            .map_err(raised)?;
        Ok(LocalSweep { solved: Mutex::new(solved), budget })
    }

    /// The place of the first of its `cells` whose value is within these ends. Each solve that this needs has the `limits`.
    fn first(
        &self,
        cells: Vec<Bound<PyAny>>,
        least: Option<Bound<PyAny>>,
        most: Option<Bound<PyAny>>,
        limits: &Bound<PyAny>,
    ) -> PyResult<Option<usize>> {
        let least = least.map(|it| figure(&it).map(Goal::AtLeast));
        let most = most.map(|it| figure(&it).map(Goal::AtMost));
        let goals = least.into_iter().chain(most).collect::<PyResult<Vec<_>>>()?;
        let exactly = |place| {
            let sweep = self.0.clone();
            once(limits.py(), limits.extract()?, move |budget| sweep.solve_exactly(place, budget))
        };
        first_to_reach(0..cells.len(), &goals, |place| known(&cells[place]), exactly)
            .map_err(|(_, error)| error)
    }

    /// The table of its `cells`, which are solved already.
    fn table(&self, py: Python, cells: Vec<Option<PlotCell>>) -> PyResult<Table> {
        let sweep = self.0.clone();
        once(py, Limits::default(), move |budget| {
            Ok(Table(sweep.table(cells.into_iter().map(cell_of).collect(), budget)?))
        })
    }
}

/// Cells of a sweep, in the order in which they are solved.
#[pyclass(frozen, module = "bestchance._engine")]
pub struct LocalSweep {
    solved: Mutex<Receiver<(usize, Result<Cell, Failure>)>>,
    budget: Budget,
}

#[pymethods]
impl LocalSweep {
    /// Waits for a cell, and gives its place with its fields and warning, or with its exception.
    /// It gives `None` after the last.
    fn next_cell<'py>(&self, py: Python<'py>) -> PyResult<Option<(usize, Object<'py>)>> {
        loop {
            py.check_signals()?;
            let receive = || self.solved.lock().expect("receiving never panics").recv_timeout(TICK);
            let (index, outcome) = match py.detach(receive) {
                Ok((index, Ok(cell))) => {
                    (index, Converter::new(py)?.cell(cell)?.into_bound_py_any(py)?)
                }
                Ok((index, Err(failure))) => (index, raised(failure).into_bound_py_any(py)?),
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
            };
            return Ok(Some((index, outcome)));
        }
    }

    /// Interrupts the cells that are running, and cancels the rest.
    fn close(&self) {
        self.budget.interrupt();
    }
}
