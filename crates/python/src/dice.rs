//! The distribution of a roll.

use bestchance_cli::forms;
use bestchance_engine::{Options, Source, histogram, roll};
use pyo3::prelude::*;

use crate::context::Accuracy;
use crate::objects::{Converter, Fields};
use crate::worker::{Limits, once};

/// The fields of a `Roll`.
#[pyfunction]
pub fn dice<'py>(text: String, options: &Bound<'py, PyAny>) -> PyResult<Fields<'py>> {
    let (accuracy, limits): (Accuracy, Limits) = (options.extract()?, options.extract()?);
    let (shown, svg, distribution) = once(options.py(), limits, move |budget| {
        let options = accuracy.options(Options::default().precision)?;
        let rolled = roll(&Source::argument("roll", &text), options, budget)?;
        let shown = forms::dice(std::slice::from_ref(&rolled));
        Ok((shown, histogram(&[&rolled.distribution]), rolled.into()))
    })?;
    Converter::new(options.py())?.roll(&distribution, shown, svg)
}
