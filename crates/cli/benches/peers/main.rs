//! Times the `bestchance` command against hand-written C++, Storm, and its own other modes.
//!
//! The method is in docs/benchmarks.md. To measure something more, add a row to [`CASES`].

mod baselines;
mod cases;
mod process;

use std::error::Error;
use std::process::ExitCode;

use crate::cases::{CASES, Case, Input, Target};
use crate::process::{CommandLine, Run};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// One program's runs of one case.
struct Side {
    name: &'static str,
    command: CommandLine,
    runs: Vec<Run>,
    start_ups: Vec<Run>,
}

impl Side {
    fn new(name: &'static str, command: CommandLine) -> Self {
        Self { name, command, runs: Vec::new(), start_ups: Vec::new() }
    }

    /// The best time, less the best start-up.
    fn seconds(&self) -> f64 {
        best(&self.runs) - best(&self.start_ups)
    }

    fn megabytes(&self) -> f64 {
        self.runs.iter().map(|run| run.megabytes).fold(0.0, f64::max)
    }

    fn print(&self) {
        let (name, answer) = (self.name, self.runs[0].answer);
        let (milliseconds, megabytes) = (self.seconds() * 1e3, self.megabytes());
        let start_up = match self.start_ups[..] {
            [] => String::new(),
            _ => format!("  (and {:.1} ms of start-up)", best(&self.start_ups) * 1e3),
        };
        println!("  {name:<14}{milliseconds:>9.1} ms{megabytes:>7.0} MB  {answer}{start_up}");
    }
}

fn best(runs: &[Run]) -> f64 {
    runs.iter().map(|run| run.seconds).reduce(f64::min).unwrap_or(0.0)
}

fn measure(case: &Case) -> Outcome<()> {
    let mut ours = Side::new("bestchance", baselines::bestchance(case.ours));
    let peer = case.peer.prepare().inspect_err(|why| println!("  comparison skipped: {why}"));
    let mut peer = peer.ok().map(|command| Side::new(case.peer.name(), command));

    let (input, start_up) = (case.input.text(), case.start_up.map(Input::text));
    // The sides take turns, so that a change in the machine's load falls on both.
    for _ in 0..case.rounds {
        for side in [&mut ours].into_iter().chain(&mut peer) {
            side.runs.push(process::run(&side.command, &input)?);
            if let Some(start_up) = &start_up {
                side.start_ups.push(process::run(&side.command, start_up)?);
            }
        }
    }

    ours.print();
    if let Some(peer) = &peer {
        peer.print();
        let agree = |(a, b): (&Run, &Run)| (a.answer - b.answer).abs() <= case.tolerance;
        if !ours.runs.iter().zip(&peer.runs).all(agree) {
            return Err(format!("the answers differ by more than {:e}", case.tolerance).into());
        }
        println!("  the answers agree to within {:e}", case.tolerance);
    }
    for target in case.targets {
        println!("  {}", verdict(target, &ours, peer.as_ref()));
    }
    Ok(())
}

fn verdict(target: &Target, ours: &Side, peer: Option<&Side>) -> String {
    // Noise can exceed the work, and leave no time at all once start-up is taken off.
    let peer = peer.filter(|peer| peer.seconds() > 0.0 && ours.seconds() > 0.0);
    let ratio = peer.map(|peer| ours.seconds() / peer.seconds());
    let (wanted, figure, allowed) = match *target {
        Target::TimesAsLong(most) => (format!("at most {most} times as long"), ratio, 0.0..=most),
        Target::TimesFaster(least) => {
            (format!("at least {least} times faster"), ratio.map(f64::recip), least..=f64::MAX)
        }
        Target::Megabytes(most) => {
            (format!("at most {most} MB"), Some(ours.megabytes()), 0.0..=most)
        }
    };
    match figure {
        Some(figure) if allowed.contains(&figure) => format!("{wanted}: met, {figure:.2}"),
        Some(figure) => format!("{wanted}: MISSED, {figure:.2}"),
        None => format!("{wanted}: not measured"),
    }
}

fn main() -> ExitCode {
    let (flags, filters): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|argument| argument.starts_with('-'));
    // `cargo test --all-targets` runs this program too, but without the flag.
    if !flags.iter().any(|flag| flag == "--bench") {
        return ExitCode::SUCCESS;
    }
    let mut status = ExitCode::SUCCESS;
    for case in CASES.iter().filter(|case| filters.iter().all(|word| case.name.contains(word))) {
        println!("\n{}, best of {}", case.name, case.rounds);
        if let Err(error) = measure(case) {
            println!("  FAILED: {error}");
            status = ExitCode::FAILURE;
        }
    }
    status
}
