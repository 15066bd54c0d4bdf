//! `bestchance judge`: answers to contest problems, from input in their own formats.

mod conquest;
mod declared;
mod duel;
mod input;
mod rnim;

use std::path::PathBuf;

use bestchance_engine::{
    Bounds, Budget, BuiltIn, Diagnostic, Failure, Options, Problem, Setting, Solution, load,
    number, rules_of,
};
use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};

use crate::arguments::Accuracy;
use crate::game::{Setup, question};
use crate::solve::prime;

const BUILT_IN: [&str; 3] = ["conquest", "duel", "rnim"];

#[derive(Debug, Args)]
pub struct Judge {
    /// A rules file that declares its `input`, or one of: conquest, duel, rnim
    #[arg(value_parser = PathBufValueParser::new().try_map(problem))]
    problem: PathBuf,
    #[command(flatten)]
    accuracy: Accuracy,
    /// Give each value modulo this prime, such as 998244353
    #[arg(long = "mod", value_name = "P", conflicts_with = "exact")]
    modulus: Option<String>,
    #[command(flatten)]
    pub setup: Setup,
}

/// `path`, unless it is a bare name that neither a problem nor a file has.
fn problem(path: PathBuf) -> Result<PathBuf, String> {
    let name = path.to_string_lossy();
    match BUILT_IN.contains(&&*name) || name.contains(['.', '/', '\\']) || path.exists() {
        true => Ok(path),
        false => Err(format!("expected a rules file, or one of: {}", BUILT_IN.join(", "))),
    }
}

impl Judge {
    /// Reads the input from standard input, and gives the answer as the problem's judge expects it.
    pub fn run(&self, budget: &Budget) -> Result<String, Failure> {
        self.setup.leave_stdin_for("the problem's input")?;
        let own = self.setup.settings(budget)?;
        let prime = self.modulus.as_deref().map(prime).transpose()?;
        let options = Options { prime, ..self.accuracy.options(Options::default().precision) };
        let chance = |game: &str, read: Vec<Setting>| -> Result<Bounds, Failure> {
            let program =
                load(&BuiltIn::named(game)?.source(), &[read, own.clone()].concat(), budget)?;
            Ok(Solution::new(&program, options, budget)?.ask(&question(&program, None)?)?.bounds)
        };
        Ok(match self.problem.to_str().unwrap_or_default() {
            name if BUILT_IN.contains(&name) && (options.exact || prime.is_some()) => {
                let message = format!("`judge {name}` has a fixed form of output");
                return Err(Diagnostic::new(message)
                    .help("leave out `--exact` and `--mod`")
                    .into());
            }
            "conquest" => {
                number::numeral(&chance("conquest", conquest::read(budget)?)?, true) + "\n"
            }
            "duel" => format!("{:.6}\n", chance("duel", duel::read(budget)?)?.middle()),
            "rnim" => match own.first() {
                None => rnim::answers(budget)?,
                Some(setting) => {
                    let error = Diagnostic::at(setting.span, "`judge rnim` has no parameters");
                    return Err(error.within(&setting.value.source).into());
                }
            },
            _ => declared::answers(
                &Problem::new(rules_of(&self.problem)?, own, budget)?,
                options,
                budget,
            )?,
        })
    }
}
