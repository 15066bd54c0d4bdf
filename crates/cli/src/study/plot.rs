//! `bestchance plot`.

use std::path::{Path, PathBuf};

use bestchance_engine::{Axis, Budget, Diagnostic, Failure, Options, Shown, Source, ValueTable};
use clap::{Args, ValueEnum};

use super::grid::{ParameterGrid, errors, output};
use crate::game::question;
use crate::output::Output;

#[derive(Debug, Args)]
pub struct Plot {
    /// The field, named roll or expression that runs across, as in pot, pot=0..40 or 'me - you' [default: the first field]
    #[arg(long, short, value_name = "NAME[=VALUES]", conflicts_with = "over")]
    x: Option<String>,
    /// The one that runs upward [default: none, or without -x the second field]
    #[arg(long, short, value_name = "NAME[=VALUES]", requires = "x")]
    y: Option<String>,
    /// Chart only the decisions where this holds
    #[arg(long = "where", value_name = "CONDITION", conflicts_with = "over")]
    condition: Option<String>,
    /// What the picture shows
    #[arg(long, value_name = "WHAT", default_value = "value")]
    show: What,
    /// Write the picture to this file [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    pub grid: ParameterGrid,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum What {
    /// The value under best play
    Value,
    /// The best move
    Move,
}

/// Fails if `file` is named as a picture of another kind than SVG.
pub fn refuse_other_pictures(file: Option<&Path>) -> Result<(), Diagnostic> {
    let ending = file.and_then(|file| file.extension()?.to_str());
    let others = ["png", "jpg", "jpeg", "gif", "pdf"];
    match ending.filter(|it| others.contains(&&*it.to_lowercase())) {
        Some(other) => {
            Err(Diagnostic::new(format!("a plot is SVG, and cannot be a `.{other}` file"))
                .help("give it a name that ends in `.svg`"))
        }
        None => Ok(()),
    }
}

impl Plot {
    pub fn run(&self, budget: &Budget) -> Result<Output, Failure> {
        refuse_other_pictures(self.output.as_deref())?;
        let file = self.grid.game.output(self.output.as_deref())?;
        let (table, errors) = match self.grid.has_axes() {
            true => {
                let (_, table) = self.grid.run(Options::default(), budget)?;
                let errors = errors(&table);
                (table, errors)
            }
            false => (self.map(budget)?, Vec::new()),
        };
        let shown = match self.show {
            What::Value => Shown::Value,
            What::Move => Shown::Move,
        };
        output(file.as_ref(), (&table, table.svg(shown)), errors)
    }

    fn map(&self, budget: &Budget) -> Result<ValueTable, Failure> {
        let loaded = self.grid.game.load(budget)?;
        loaded.program.refuse_secrets("a map of positions")?;
        let at = question(&loaded.program, self.grid.at.as_deref())?;
        let options = Options { precision: loaded.usual_precision(), ..Options::default() };
        let mut strategy = loaded.strategy(options, budget)?;
        let given = [("-x", &self.x), ("-y", &self.y)].into_iter();
        let given = given.filter_map(|(option, text)| Some(Axis::parse(option, text.as_ref()?)));
        let given = given.collect::<Result<Vec<_>, _>>()?;
        let mut axes = if given.is_empty() { strategy.usual_axes(&at) } else { given }.into_iter();
        let Some(x) = axes.next() else {
            let position = strategy.program().show(&at.position);
            return Err(Diagnostic::new(format!("{position} has no field with a range of single values"))
                .help("name an axis as in `-x left=1..10`, another position with `--at`, or a parameter with `--over`")
                .into());
        };
        match &self.condition {
            Some(text) => {
                strategy.chart(&at, x, axes.next(), Some(Source::argument("--where", text)))
            }
            None => strategy.map(&at, x, axes.next()),
        }
    }
}
