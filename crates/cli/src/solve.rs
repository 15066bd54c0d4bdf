//! `bestchance solve`: the answer to one question, or to a list of positions or properties.

use std::collections::HashSet;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use bestchance_engine::results::{Answers, Failed, Label, Solved, SolvedOrFailed, timed_line};
use bestchance_engine::wording::{advice, chooser, short, value_heading};
use bestchance_engine::{
    Answer, Axis, Budget, Checkpointing, Diagnostic, Failure, Family, Loaded, Options, Prime,
    Program, Question, Setting, Source, number, printable, prism, read_positions, save_target,
};
use clap::Args;

use crate::arguments::Accuracy;
use crate::game::{Game, question};
use crate::output::{Output, Stopped};
use crate::plain;
use crate::study::experiment;

#[derive(Debug, Args)]
pub struct Solve {
    /// Answer for this position, such as 'front(8, [2, 2, 9])' or 'throwing(3) die=5'
    #[arg(long, value_name = "POSITION")]
    at: Option<String>,
    /// Answer for each position in this file, one on a line; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["at", "save"])]
    positions: Option<PathBuf>,
    #[command(flatten)]
    accuracy: Accuracy,
    /// Also give the value modulo this prime, which is below 2^62
    #[arg(long = "mod", value_name = "P", allow_hyphen_values = true)]
    modulus: Option<String>,
    /// Write the whole solution to this file, which can then stand for the game
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Also say how the game was solved, and which lines of the rules took the work
    #[arg(long, conflicts_with = "positions")]
    explain: bool,
    #[command(flatten)]
    pub game: Game,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

/// A line of a list of positions, and what came of it.
struct Listed<'a> {
    number: usize,
    text: &'a str,
    answer: Result<Answer, Failure>,
}

impl Solve {
    pub fn run(&self, budget: &Budget, started: Instant) -> Result<Output, Stopped> {
        if self.positions.as_deref() == Some(Path::new("-")) {
            self.game.setup.leave_stdin_for("the positions")?;
        }
        if let Some(Axis { name, .. }) = self.game.ranges()?.first() {
            if self.positions.is_some()
                || self.modulus.is_some()
                || self.save.is_some()
                || self.explain
            {
                let message = format!(
                    "`{name}` has a range, but `--positions`, `--mod`, `--save` and `--explain` need one value"
                );
                return Err(Diagnostic::new(message).into());
            }
            let (options, asked) = (
                self.accuracy.options(Options::default().precision),
                (&self.game, self.at.as_deref()),
            );
            return Ok(experiment(asked, options, self.json.then_some(started), budget)?);
        }
        let settings = self.game.settings(budget)?;
        let properties = prism::properties(&settings, budget)?;
        if properties.len() > 1 && self.positions.is_none() && self.save.is_none() {
            return Ok(self.answer_properties(settings, properties, budget, started)?);
        }
        let mut loaded = Loaded::new(&self.game.path, settings, budget)?;
        let options = self.options(&loaded)?;
        if let Some(file) = &self.positions {
            return Ok(self.answer_list(&mut loaded, file, options, (budget, started))?);
        }
        let answer = self.answer(&mut loaded, options, budget)?;
        let text = match self.json {
            true => timed_line(&Solved::new(&loaded.program, &options, &answer), started),
            false => plain::answer(&loaded.program, &options, &answer),
        };
        Ok(Output { text, errors: answer.warning.into_iter().collect() })
    }

    fn options(&self, loaded: &Loaded) -> Result<Options, Diagnostic> {
        let prime = self.modulus.as_deref().map(prime).transpose()?;
        Ok(Options {
            prime,
            explains: self.explain,
            admits_range: self.positions.is_none(),
            ..self.accuracy.options(loaded.usual_precision())
        })
    }

    fn answer(
        &self,
        loaded: &mut Loaded,
        options: Options,
        budget: &Budget,
    ) -> Result<Answer, Stopped> {
        let question = question(&loaded.program, self.at.as_deref())?;
        let answer = match &self.save {
            Some(file) => {
                let target = save_target(file, &self.game.path, &self.game.other_inputs())?;
                loaded.save_with(&question, options, &target, checkpointing()?, budget)
            }
            None => loaded.ask(&question, options, budget),
        };
        answer.map_err(|failure| Stopped::solving(&loaded.program, failure))
    }

    /// Solves for each of `properties`, which have their text and the setting that picks them.
    fn answer_properties(
        &self,
        settings: Vec<Setting>,
        properties: Vec<(String, Setting)>,
        budget: &Budget,
        started: Instant,
    ) -> Result<Output, Diagnostic> {
        let family = Family::new(&self.game.path, settings, budget)?;
        let solve = |pick: Setting| {
            let mut loaded = family.load(&[pick], budget)?;
            let options = self.options(&loaded)?;
            let answer = self.answer(&mut loaded, options, budget)?;
            Ok::<_, Stopped>((loaded.program, options, answer))
        };
        let solved: Vec<_> =
            properties.into_iter().map(|(text, pick)| (text, solve(pick))).collect();
        // A mistake in the model is met for every property, and is reported once.
        let mut reported = HashSet::new();
        let failures = solved.iter().filter_map(|(_, result)| result.as_ref().err());
        let mut errors: Vec<_> = failures.map(|it| (*it.failure.diagnostic).clone()).collect();
        errors.retain(|error| reported.insert(error.to_string()));
        let text = if self.json {
            let answers = solved.iter().map(|(property, result)| {
                let result = match result {
                    Ok((program, options, answer)) => {
                        SolvedOrFailed::Solved(Solved::in_list(program, options, answer))
                    }
                    Err(stopped) => SolvedOrFailed::Failed(stopped.result()),
                };
                (Label::Property { property }, result)
            });
            timed_line(&Answers::new(answers, &errors), started)
        } else {
            let texts = solved.iter().map(|(property, result)| match result {
                Ok((program, options, answer)) => {
                    format!("{property}\n{}", plain::headline(program, options, answer))
                }
                Err(stopped) => {
                    format!("{property}\nNo answer: {}\n", stopped.failure.diagnostic.message)
                }
            });
            texts.collect::<Vec<_>>().join("\n")
        };
        errors.extend(solved.into_iter().find_map(|(_, result)| result.ok()?.2.warning));
        Ok(Output { text, errors })
    }

    fn answer_list(
        &self,
        loaded: &mut Loaded,
        file: &Path,
        options: Options,
        (budget, started): (&Budget, Instant),
    ) -> Result<Output, Diagnostic> {
        let list = read_positions(file, budget)?;
        let (program, lines) =
            (loaded.program.clone(), list.text().lines().map(str::trim).zip(1..));
        let lines: Vec<_> =
            lines.filter(|(text, _)| !text.is_empty() && !text.starts_with('#')).collect();
        if lines.is_empty() {
            let example =
                format!("put one on each line, such as `{}`", program.show(&program.starts[0]));
            return Err(
                Diagnostic::new(format!("there are no positions in {}", list.name())).help(example)
            );
        }
        let parse = |text| Question::parse(&program, &Source::argument("the position", text));
        let parsed: Vec<_> = lines.iter().map(|(text, _)| parse(text)).collect();
        let questions: Vec<_> = parsed.iter().flatten().cloned().collect();
        let mut answers = loaded.ask_all(&questions, options, budget)?.into_iter();
        let listed = lines.into_iter().zip(parsed).map(|((text, number), parsed)| {
            let answer = parsed.map(|_| answers.next().expect("each question has an answer"));
            Listed { number, text, answer: answer.unwrap_or_else(|error| Err(error.into())) }
        });
        let listed: Vec<_> = listed.collect();
        let errors = listed.iter().filter_map(|line| {
            let error = line.answer.as_ref().err()?.diagnostic.clone();
            Some(error.note(format!("on line {} of {}", line.number, list.name())))
        });
        let errors: Vec<_> = errors.collect();
        let text = match self.json {
            true => timed_line(&list_result(&program, &options, &listed, &errors), started),
            false => list_table(&program, &options, &listed),
        };
        Ok(Output { text, errors })
    }
}

fn list_result<'a>(
    program: &Program,
    options: &Options,
    listed: &'a [Listed],
    errors: &[Diagnostic],
) -> Answers<'a> {
    let answers = listed.iter().map(|Listed { number, text, answer }| {
        let result = match answer {
            Ok(answer) => SolvedOrFailed::Solved(Solved::in_list(program, options, answer)),
            Err(failure) => SolvedOrFailed::Failed(Failed::new(&failure.diagnostic)),
        };
        (Label::Position { line: *number, position: text }, result)
    });
    Answers::new(answers, errors)
}

fn list_table(program: &Program, options: &Options, listed: &[Listed]) -> String {
    let headings = ["At", &value_heading(program), "Property", "Exactly", "Residue", "Best move"];
    let mut rows = vec![headings.map(str::to_owned).to_vec()];
    rows.extend(listed.iter().map(|Listed { text, answer, .. }| {
        let Ok(answer) = answer else { return vec![printable(text), "no answer".to_owned()] };
        let choices = answer.decision.iter().flat_map(|decision| decision.with_opponent());
        let moves = choices.map(|it| match chooser(program, it) {
            Some(name) => format!("{name}: {}", advice(it)),
            None => advice(it),
        });
        vec![
            printable(text),
            short(program, &answer.bounds),
            answer.holds.map(plain::verdict).unwrap_or_default().to_owned(),
            answer
                .exact
                .as_ref()
                .filter(|_| options.exact)
                .map(number::fraction)
                .unwrap_or_default(),
            answer.residue.map(|it| it.to_string()).unwrap_or_default(),
            moves.collect::<Vec<_>>().join("; "),
        ]
    }));
    plain::table(&plain::without_empty_columns(rows), "")
}

fn checkpointing() -> Result<Checkpointing, Diagnostic> {
    const VARIABLE: &str = "BESTCHANCE_CHECKPOINT_SECONDS";
    let tell = Box::new(|sentence: &str| {
        let mut stderr = std::io::stderr();
        // On a terminal, the line may hold the progress so far.
        let clear = if stderr.is_terminal() { "\r\x1b[K" } else { "" };
        let _ = writeln!(stderr, "{clear}note: {sentence}");
    });
    let Some(text) = std::env::var_os(VARIABLE).filter(|text| !text.is_empty()) else {
        return Ok(Checkpointing { tell, ..Checkpointing::default() });
    };
    match text.to_str().and_then(|text| text.trim().parse::<f64>().ok()) {
        Some(seconds) if seconds >= 0.0 => {
            let interval = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
            Ok(Checkpointing { interval, tell })
        }
        _ => Err(Diagnostic::new(format!(
            "{VARIABLE} must be a number of seconds, not `{}`",
            text.display()
        ))),
    }
}

/// Reads the argument of `--mod`.
pub fn prime(text: &str) -> Result<Prime, Diagnostic> {
    let digits = text.trim().replace('_', "");
    let problem = match digits.parse() {
        Ok(number) if number < Prime::LIMIT => match Prime::new(number) {
            Some(prime) => return Ok(prime),
            None => "is not a prime",
        },
        _ if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) => {
            "is too large"
        }
        _ => "is not a positive whole number",
    };
    Err(Diagnostic::new(format!("`--mod` needs a prime below 2^62, and `{text}` {problem}"))
        .help("contests mostly use 998244353 or 1000000007"))
}
