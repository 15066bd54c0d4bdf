//! The `bestchance` command. It only translates: from arguments and contest input to the engine,
//! and from answers to text. It is a library so that the Python package can hold it too.
//!
//! This crate's API is internal: it may change in any release.

mod allocator;
mod arguments;
mod command;
mod csv;
mod game;
mod grace;
mod habits;
mod judge;
mod output;
mod plain;
mod progress;
mod serve;
mod signals;
mod solve;
mod study;
mod supervise;

use std::ffi::OsString;
use std::io::Write;
use std::time::Instant;

use clap::Parser;

use crate::command::Command;
use crate::output::{Output, status, written};

/// How the command reads options and words results, for the Python package to do alike.
pub mod forms {
    pub use crate::arguments::bytes;
    pub use crate::plain::{answer, verified};
    pub use crate::solve::prime;
    pub use crate::study::{cards, comparison, dice, simulation, stats};
}

/// When many parts of a command fail, the first few tell why.
const MOST_ERRORS: usize = 5;

/// Runs the command line `arguments`, whose first is the program's name, and gives its exit status.
///
/// It takes over the process's allocator and signals, and exits at once after bad usage or `--help`.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let started = Instant::now();
    allocator::return_large_blocks();
    let command = Command::parse_from(habits::respelled(arguments));
    let (wants_json, is_judge) = (command.wants_json(), matches!(command, Command::Judge(_)));
    let ended = supervise::run(command, started);
    progress::hide();
    let Output { text, mut errors } = ended.unwrap_or_else(|stopped| {
        let text = match (wants_json, is_judge) {
            (true, _) => stopped.json(started),
            (false, true) => String::new(),
            (false, false) => plain::so_far(&stopped),
        };
        Output { text, errors: vec![*stopped.failure.diagnostic] }
    });
    let (mut stdout, mut stderr) = (std::io::stdout(), std::io::stderr());
    if let Err(error) = written(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush())) {
        errors.insert(0, error);
    }
    for error in errors.iter().take(MOST_ERRORS) {
        let _ = writeln!(stderr, "{error}");
    }
    if let Some(others @ 1..) = errors.len().checked_sub(MOST_ERRORS) {
        let _ = writeln!(stderr, "and {others} more: `--json` lists them all");
    }
    status(&errors)
}
