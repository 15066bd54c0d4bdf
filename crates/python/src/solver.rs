//! What Python can ask of one game.

use std::path::PathBuf;

use bestchance_cli::forms;
use bestchance_engine::{CardRequest, Names, Source, probe, results};
use pyo3::prelude::*;

use crate::context::{Accuracy, JobContext, Profile, Rows, question};
use crate::objects::{Converter, Fields, Object};
use crate::parameters;
use crate::specification::{SpecTuple, from_tuple};
use crate::table::{AxisTuple, Table, axis};
use crate::worker::{Limits, Worker, once};

type Answered<'py> = PyResult<(Fields<'py>, Option<String>)>;

/// A game on its worker's thread. It is unusable after a limit or an interrupt, or in a forked process.
#[pyclass(frozen, module = "bestchance._engine")]
pub struct Solver(Worker<JobContext>);

#[pymethods]
impl Solver {
    /// `options` has the attributes of both an [`Accuracy`] and some [`Limits`].
    #[new]
    fn new(spec: SpecTuple, options: &Bound<PyAny>) -> PyResult<Self> {
        let accuracy: Accuracy = options.extract()?;
        Worker::new(options.extract()?, |budget| {
            JobContext::new(from_tuple(spec), accuracy, budget)
        })
        .map(Self)
    }

    fn parameters<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        Converter::new(py)?.parameter(&self.0.run(py, |context| {
            Ok(parameters::of(
                &context.spec.load_to_check(&context.budget)?.program,
                &context.budget,
            )?)
        })?)
    }

    fn read(&self, py: Python) -> PyResult<()> {
        self.0.run(py, |context| Ok(context.spec.load_to_check(&context.budget).map(drop)?))
    }

    fn check(&self, py: Python) -> PyResult<bool> {
        self.0.run(py, |context| {
            Ok(probe(&context.spec.load_to_check(&context.budget)?.program, &context.budget)?
                .complete)
        })
    }

    fn solve<'py>(
        &self,
        py: Python<'py>,
        at: Option<String>,
        save: Option<(PathBuf, Option<PathBuf>)>,
    ) -> Answered<'py> {
        Converter::new(py)?
            .answer(self.0.run(py, move |context| context.solve(at.as_deref(), save))?)
    }

    fn cell<'py>(&self, py: Python<'py>, at: Option<String>) -> Answered<'py> {
        Converter::new(py)?.cell(self.0.run(py, move |context| context.cell(at.as_deref()))?)
    }

    fn is_stopped(&self) -> bool {
        self.0.is_stopped()
    }

    fn ask<'py>(&self, py: Python<'py>, at: String) -> Answered<'py> {
        Converter::new(py)?.answer(self.0.run(py, move |context| {
            let (strategy, program, options) = context.strategy()?;
            let answer = strategy.ask(&question(&program, Some(&at))?)?;
            let text = forms::answer(&program, &options, &answer);
            Ok((answer, text))
        })?)
    }

    /// The name of each kind of position, and those of its fields.
    fn positions(&self, py: Python) -> PyResult<Vec<(String, Vec<String>)>> {
        self.0.run(py, |context| {
            let (_, program, _) = context.strategy()?;
            let each = program.rules.iter().map(|rule| {
                (rule.name.to_string(), rule.fields.iter().map(|it| it.name.to_string()).collect())
            });
            Ok(each.collect())
        })
    }

    fn table(
        &self,
        py: Python,
        at: Option<String>,
        x: AxisTuple,
        y: Option<AxisTuple>,
    ) -> PyResult<Table> {
        self.0.run(py, move |context| {
            let (strategy, program, _) = context.strategy()?;
            strategy
                .open("`table`")?
                .map(&question(&program, at.as_deref())?, axis(x), y.map(axis))
                .map(Table)
        })
    }

    fn columns<'py>(&self, py: Python<'py>, at: Option<String>) -> PyResult<Fields<'py>> {
        match self.0.run(py, move |context| context.rows(at.as_deref()))? {
            Rows::Open(layout, rows) => Converter::new(py)?.columns(&layout, &rows),
            Rows::Secret(rows, has_fractions) => {
                Converter::new(py)?.secret_columns(&rows, has_fractions)
            }
        }
    }

    fn stats<'py>(
        &self,
        py: Python<'py>,
        profile: Profile,
        of: Vec<String>,
    ) -> PyResult<Object<'py>> {
        let finals: Vec<_> = of.iter().map(|text| Source::argument("of", text)).collect();
        let (text, stats) = self.0.run(py, move |context| {
            let (strategy, strategies) = context.strategies(&profile)?;
            let stats = strategy.open("`stats`")?.stats(&strategies, &finals)?;
            let program = strategy.program();
            Ok((
                forms::stats(program, strategies.player, &stats),
                results::Stats::new(program, stats),
            ))
        })?;
        Converter::new(py)?.stats(&stats, &of, text)
    }

    fn compare<'py>(&self, py: Python<'py>, profile: Profile, top: usize) -> PyResult<Object<'py>> {
        let (text, compared) = self.0.run(py, move |context| {
            let (strategy, strategies) = context.strategies(&profile)?;
            let compared = strategy.compare(&strategies, top)?;
            Ok((forms::comparison(strategy.program(), &strategies, &compared), compared.into()))
        })?;
        Converter::new(py)?.comparison(&compared, text)
    }

    fn card<'py>(
        &self,
        py: Python<'py>,
        place: (Option<String>, Option<String>),
        size: Option<usize>,
        names: (Vec<String>, Vec<String>),
    ) -> PyResult<Object<'py>> {
        let ((side, at), (expressions, left_to_best)) = (place, names);
        let (text, is_whole, found) = self.0.run(py, move |context| {
            let (strategy, program, _) = context.strategy()?;
            let player = Names::side(&program, side.as_deref(), strategy.budget())?;
            let expressions =
                expressions.iter().map(|text| Source::argument("use", text)).collect();
            let start = question(&program, at.as_deref())?;
            let found = strategy.open("`card`")?.cards(&CardRequest {
                start,
                player,
                size,
                expressions,
                left_to_best,
            })?;
            Ok((forms::cards(&program, player, &found), found.limit.is_none(), found.into()))
        })?;
        Converter::new(py)?.cards(&found, is_whole, text)
    }

    fn simulate<'py>(
        &self,
        py: Python<'py>,
        profile: Profile,
        games: u64,
        seed: u64,
    ) -> PyResult<Object<'py>> {
        let (text, sample) = self.0.run(py, move |context| {
            let (strategy, strategies) = context.strategies(&profile)?;
            let sample = strategy.simulate(&strategies, games, seed)?;
            let text = forms::simulation(strategy.program(), strategies.player, &sample, seed);
            Ok((text, results::Simulation::new(sample, seed)))
        })?;
        Converter::new(py)?.simulation(&sample, text)
    }
}

#[pyfunction]
pub fn verify(py: Python, file: PathBuf, limits: Limits) -> PyResult<Object> {
    let (text, proof) = once(py, limits, move |budget| {
        let proof = bestchance_engine::verify(&file, budget)?;
        Ok((forms::verified(&file, &proof), proof.into()))
    })?;
    Converter::new(py)?.proof(&proof, text)
}
