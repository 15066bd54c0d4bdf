//! The job context: a game's specification, budget and strategy, which live on a worker's thread.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bestchance_cli::forms;
use bestchance_engine::results::Layout;
use bestchance_engine::{
    Answer, BestPlay, Budget, Cell, Datum, Diagnostic, Failure, Figure, GameSpec, Loaded, Names,
    Options, Policy, Program, Question, SecretRow, Source, StrategyProfile, save_target,
};
use pyo3::prelude::*;

/// The approximate memory of a row and of each datum in it, in Rust and Python together.
const BYTES_PER_ROW: usize = 600;
const BYTES_PER_DATUM: usize = 100;

#[derive(FromPyObject)]
pub struct Accuracy {
    exact: bool,
    precision: Option<f64>,
    modulus: Option<String>,
}

/// A strategy's text, or the file that holds it.
#[derive(FromPyObject)]
pub enum StrategyArgument {
    Text(String),
    File(PathBuf),
}

/// A strategy profile: the player's strategy, the opponent's, the side and the position.
#[derive(FromPyObject)]
pub struct Profile(StrategyArgument, Option<StrategyArgument>, Option<String>, Option<String>);

/// A row of the strategy.
pub struct Row {
    pub position: String,
    pub data: Vec<Option<Datum>>,
    pub line: Option<usize>,
    pub player: Option<String>,
    pub name: Option<String>,
    pub weight: f64,
    pub value: Figure,
}

/// The rows of a whole strategy.
pub enum Rows {
    Open(Layout, Vec<Row>),
    /// With whether they have fractions.
    Secret(Vec<SecretRow>, bool),
}

pub struct JobContext {
    pub spec: GameSpec,
    pub budget: Budget,
    accuracy: Accuracy,
    strategy: Option<(BestPlay, Options)>,
}

impl Accuracy {
    pub fn options(&self, usual_precision: f64) -> Result<Options, Diagnostic> {
        let options = Options::checked(self.precision.unwrap_or(usual_precision), self.exact)?;
        Ok(Options { prime: self.modulus.as_deref().map(forms::prime).transpose()?, ..options })
    }
}

impl StrategyArgument {
    fn policy(&self, name: &str) -> Result<Policy, Diagnostic> {
        match self {
            Self::Text(text) => Policy::parse(name, text),
            Self::File(file) => Policy::of_file(file),
        }
    }
}

pub fn question(program: &Program, at: Option<&str>) -> Result<Question, Diagnostic> {
    Question::parse_or_start(program, at.map(|text| Source::argument("position", text)))
}

impl JobContext {
    pub fn new(spec: GameSpec, accuracy: Accuracy, budget: Budget) -> Self {
        Self { spec, budget, accuracy, strategy: None }
    }

    fn load(&self) -> Result<(Loaded, Options), Diagnostic> {
        let loaded = self.spec.load(&self.budget)?;
        let options = self.accuracy.options(loaded.usual_precision())?;
        Ok((loaded, options))
    }

    /// The answer at `at` and its text, from a solve that keeps nothing. `save` has the file to
    /// save the solution to, and the file of the rules, which must not be overwritten.
    pub fn solve(
        &self,
        at: Option<&str>,
        save: Option<(PathBuf, Option<PathBuf>)>,
    ) -> Result<(Answer, String), Failure> {
        let (mut loaded, options) = self.load()?;
        let question = question(&loaded.program, at)?;
        let answer = match save {
            Some((file, origin)) => {
                let target = save_target(&file, origin.as_deref().unwrap_or(Path::new("")), &[])?;
                loaded.save(&question, options, &target, &self.budget)?
            }
            None => loaded.ask(&question, options, &self.budget)?,
        };
        let text = forms::answer(&loaded.program, &options, &answer);
        Ok((answer, text))
    }

    /// The answer at `at`, as a cell of a sweep.
    pub fn cell(&self, at: Option<&str>) -> Result<Cell, Failure> {
        let (mut loaded, options) = self.load()?;
        let question = question(&loaded.program, at)?;
        loaded.ask(&question, options, &self.budget).map(Cell::from)
    }

    /// The strategy, which keeps its values from one question to the next.
    pub fn strategy(&mut self) -> Result<(&mut BestPlay, Arc<Program>, Options), Diagnostic> {
        let kept = match self.strategy.take() {
            Some(kept) => kept,
            None => {
                let (loaded, options) = self.load()?;
                (loaded.best_play(options, &self.budget)?, options)
            }
        };
        let (strategy, options) = self.strategy.insert(kept);
        let program = strategy.program().clone();
        Ok((strategy, program, *options))
    }

    pub fn strategies(
        &mut self,
        profile: &Profile,
    ) -> Result<(&mut BestPlay, StrategyProfile), Diagnostic> {
        let ((strategy, program, _), Profile(own, against, side, at)) = (self.strategy()?, profile);
        let strategies = StrategyProfile {
            start: question(&program, at.as_deref())?,
            player: Names::side(&program, side.as_deref(), strategy.budget())?,
            policy: own.policy("strategy")?,
            against: against.as_ref().map(|it| it.policy("against")).transpose()?,
        };
        Ok((strategy, strategies))
    }

    /// The rows of all that play can reach from the position of `at`.
    pub fn rows(&mut self, at: Option<&str>) -> Result<Rows, Failure> {
        let too_many = |limit| {
            Failure::from(limit).diagnostic.help("`bestchance export` writes any number of rows")
        };
        let (mut account, mut rows, mut room) = (self.budget.account(), Vec::new(), Ok(()));
        let (strategy, program, options) = self.strategy()?;
        let start = question(&program, at)?;
        let is_past = matches!(strategy, BestPlay::Secret(it) if it.is_past_secrets(&start));
        let strategy = match strategy {
            BestPlay::Open(strategy) => &mut **strategy,
            BestPlay::Secret(strategy) if is_past => strategy.past_secrets()?,
            BestPlay::Secret(strategy) => {
                let mut rows = Vec::new();
                strategy.for_each_row(&start, &mut |row| {
                    room =
                        account.charge(BYTES_PER_ROW + 4 * BYTES_PER_DATUM + 2 * row.history.len());
                    rows.push(row);
                    room.is_ok()
                })?;
                room.map_err(too_many)?;
                return Ok(Rows::Secret(rows, options.exact));
            }
        };
        let add = |batch: &mut Vec<Row>, row: &bestchance_engine::Row| {
            batch.push(Row {
                position: row.position.to_owned(),
                data: row.data.to_vec(),
                line: row.line,
                player: row.player.clone(),
                name: row.name.clone(),
                weight: row.weight,
                value: row.value.clone(),
            });
        };
        strategy.for_each_row(&start.position, &add, &mut |mut batch| {
            room = account.charge(
                batch.iter().map(|it| BYTES_PER_ROW + BYTES_PER_DATUM * it.data.len()).sum(),
            );
            rows.append(&mut batch);
            room.is_ok()
        })?;
        room.map_err(too_many)?;
        Ok(Rows::Open(Layout::new(&program, options.exact), rows))
    }
}
