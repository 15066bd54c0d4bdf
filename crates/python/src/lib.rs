//! `bestchance._engine`, the native part of the Python package. It only translates, and it is
//! internal: `python/bestchance/_engine.pyi` describes it, and the package is its only user.

mod context;
mod dice;
mod errors;
mod objects;
mod parameters;
mod solver;
mod specification;
mod sweep;
mod table;
mod worker;

use pyo3::prelude::*;

#[pymodule]
mod _engine {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use bestchance_engine::{BUILT_IN, OutputFile, wording};
    use pyo3::exceptions::PyValueError;
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::dice::dice;
    use crate::errors::raised;
    #[pymodule_export]
    use crate::solver::{Solver, verify};
    #[pymodule_export]
    use crate::specification::{is_model, open_spec, spec_of_text, with_property};
    #[pymodule_export]
    use crate::sweep::{LocalSweep, Sweep};
    #[pymodule_export]
    use crate::table::Table;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn games() -> Vec<(&'static str, &'static str)> {
        BUILT_IN.iter().map(|game| (game.name, game.summary())).collect()
    }

    /// The digits that these bounds settle.
    #[pyfunction]
    fn shown(lower: f64, upper: f64) -> String {
        let bounds = crate::table::bounds_of(lower, upper);
        bounds.map_or_else(|| format!("{lower:e} to {upper:e}"), |it| wording::shown(false, &it))
    }

    #[pyfunction]
    fn size_in_bytes(text: &str) -> PyResult<usize> {
        bestchance_cli::forms::bytes(text).map_err(PyValueError::new_err)
    }

    #[pyfunction]
    fn usable_memory() -> usize {
        bestchance_engine::memory_limit(None)
    }

    #[pyfunction]
    fn write_output(file: PathBuf, text: &str) -> PyResult<()> {
        let file = OutputFile::new(&file, "".as_ref(), &[]).map_err(raised)?;
        file.write(|out| out.write_all(text.as_bytes()).map(Ok)).map_err(raised)
    }

    #[pyfunction]
    fn run_command(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| bestchance_cli::run(arguments))
    }
}
