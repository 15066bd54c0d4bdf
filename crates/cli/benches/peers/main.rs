//! Times the `bestchance` command against hand-written solvers, Storm, and its own other modes.
//!
//! The method is in docs/benchmarks.md. To measure something more, add a case in [`cases`].

mod by_hand;
mod case;
mod cases;
mod dice;
mod judge;
mod library;
mod models;
mod page;
mod process;
mod programs;
mod secrets;

use std::error::Error;
use std::process::ExitCode;

use crate::case::{Agreement, Case, Program, Target};
use crate::process::{CommandLine, Run};

type Outcome<T> = Result<T, Box<dyn Error>>;
/// A case that has a method of its own.
type Measure = fn() -> Outcome<()>;

/// The runs of one command on one input.
struct Series {
    command: CommandLine,
    input: String,
    runs: Vec<Run>,
}

impl Series {
    fn best(&self) -> f64 {
        self.runs.iter().map(|run| run.seconds).fold(f64::INFINITY, f64::min)
    }
}

/// One program's part in one case.
struct Side {
    name: String,
    work: Series,
    start_up: Option<Series>,
}

impl Side {
    fn new(case: &Case, program: fn(&Case) -> Program) -> Outcome<Self> {
        let series = |case: &Case| {
            let command = program(case).prepare();
            command.map(|command| Series { command, input: case.input.text(), runs: Vec::new() })
        };
        let start_up = case.start_up.as_deref().map(series).transpose()?;
        Ok(Self { name: program(case).name(), work: series(case)?, start_up })
    }

    fn run(&mut self) -> Outcome<()> {
        for series in [&mut self.work].into_iter().chain(&mut self.start_up) {
            series.runs.push(process::time(&series.command, &series.input)?);
        }
        Ok(())
    }

    /// The best time, less the best start-up.
    fn seconds(&self) -> f64 {
        self.work.best() - self.start_up.as_ref().map_or(0.0, Series::best)
    }

    fn megabytes(&self) -> f64 {
        self.work.runs.iter().map(|run| run.megabytes).fold(0.0, f64::max)
    }

    fn positions(&self) -> Option<f64> {
        self.work.runs[0].report["positions"].as_f64()
    }

    fn print(&self) {
        let (milliseconds, megabytes) = (self.seconds() * 1e3, self.megabytes());
        println!("  {}", self.name);
        print!("  {milliseconds:>10.1} ms{megabytes:>7.0} MB  {}", self.work.runs[0].answer);
        if let Some(positions) = self.positions() {
            print!(", {positions} positions");
        }
        if let Some(start_up) = &self.start_up {
            print!("  (and {:.1} ms of start-up)", start_up.best() * 1e3);
        }
        println!();
    }
}

fn measure(case: &Case) -> Outcome<()> {
    // An export may not replace the solution of an earlier case.
    _ = std::fs::remove_file(programs::scratch_file());
    let mut ours = Side::new(case, |case| case.ours)?;
    let peer = Side::new(case, |case| case.peer);
    let mut peer = peer.inspect_err(|why| println!("  comparison skipped: {why}")).ok();
    // The sides take turns, so that a change in the machine's load falls on both.
    for _ in 0..case.rounds {
        [&mut ours].into_iter().chain(&mut peer).try_for_each(Side::run)?;
    }

    ours.print();
    if let Some(peer) = &peer {
        peer.print();
        compare(case.agreement, &ours.work.runs, &peer.work.runs)?;
    }
    for &target in &case.targets {
        println!("  {}", verdict(target, &ours, peer.as_ref()));
    }
    Ok(())
}

fn compare(agreement: Agreement, ours: &[Run], theirs: &[Run]) -> Outcome<()> {
    let mut pairs = ours.iter().zip(theirs);
    let (holds, claim) = match agreement {
        Agreement::None => return Ok(()),
        Agreement::Within(tolerance) => (
            pairs.all(|(a, b)| (a.answer - b.answer).abs() <= tolerance),
            format!("the answers agree to within {tolerance:e}"),
        ),
        Agreement::SameBounds => (
            pairs.all(|(a, b)| {
                ["lower", "upper", "moves"].iter().all(|key| a.report[key] == b.report[key])
            }),
            "the bounds are identical".to_owned(),
        ),
    };
    if !holds {
        return Err(format!("it is not true that {claim}").into());
    }
    println!("  {claim}");
    Ok(())
}

fn verdict(target: Target, ours: &Side, peer: Option<&Side>) -> String {
    // Noise can exceed the work, and leave no time at all once start-up is taken off.
    let peer = peer.filter(|peer| peer.seconds() > 0.0 && ours.seconds() > 0.0);
    let ratio = peer.map(|peer| ours.seconds() / peer.seconds());
    let at_most = |most: f64, unit, figure| (format!("at most {most} {unit}"), figure, 0.0..=most);
    let (wanted, figure, allowed) = match target {
        Target::TimesAsLong(most) => at_most(most, "times as long", ratio),
        Target::TimesFaster(least) => {
            (format!("at least {least} times faster"), ratio.map(f64::recip), least..=f64::MAX)
        }
        Target::TenfoldWork(most) => {
            let scaled =
                peer.and_then(|peer| Some(10.0 * ratio? * peer.positions()? / ours.positions()?));
            at_most(most, "times as long for ten times the positions", scaled)
        }
        Target::Megabytes(most) => at_most(most, "MB", Some(ours.megabytes())),
        Target::FileMegabytes(most) => {
            let file = programs::scratch_file().metadata().ok();
            at_most(most, "MB on disk", file.map(|file| file.len() as f64 / 1e6))
        }
        Target::BytesEach { most, positions } => {
            at_most(most, "bytes a position", Some(ours.megabytes() * 1e6 / positions as f64))
        }
    };
    match figure {
        Some(figure) if allowed.contains(&figure) => format!("{wanted}: met, {figure:.2}"),
        Some(figure) => format!("{wanted}: MISSED, {figure:.2}"),
        None => format!("{wanted}: not measured"),
    }
}

fn print_target(wanted: &str, is_met: bool, figure: f64) {
    println!("  {wanted}: {}, {figure:.2}", if is_met { "met" } else { "MISSED" });
}

fn main() -> Outcome<ExitCode> {
    let (flags, words): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|argument| argument.starts_with('-'));
    if words.first().is_some_and(|word| word == by_hand::SUBCOMMAND) {
        println!("{}", by_hand::solve(&words[1..])?);
        return Ok(ExitCode::SUCCESS);
    }
    // `cargo test --all-targets` runs this program too, but without the flag.
    if !flags.iter().any(|flag| flag == "--bench") {
        return Ok(ExitCode::SUCCESS);
    }
    let mut status = ExitCode::SUCCESS;
    for case in cases::all().iter().filter(|case| words.iter().all(|word| case.name.contains(word)))
    {
        println!("\n{}, best of {}", case.name, case.rounds);
        if let Err(error) = measure(case) {
            println!("  FAILED: {error}");
            status = ExitCode::FAILURE;
        }
    }
    for (name, measure) in models::CASES
        .into_iter()
        .chain(page::CASES)
        .chain(library::CASES)
        .chain(dice::CASES)
        .chain(judge::CASES)
        .chain(secrets::CASES)
    {
        if words.iter().all(|word| name.contains(word)) {
            println!("\n{name}");
            if let Err(error) = measure() {
                println!("  FAILED: {error}");
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}
