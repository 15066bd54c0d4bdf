//! Whole processes: their time, their memory and their answer.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::Value;
use wait4::Wait4;

use crate::Outcome;

/// A program, followed by its arguments.
pub type CommandLine = Vec<OsString>;

pub struct Run {
    pub seconds: f64,
    pub megabytes: f64,
    pub answer: f64,
    /// The last line of output, if it is JSON.
    pub report: Value,
}

/// As [`time`], for a command that must give an answer.
pub fn run(command: &CommandLine, input: &str) -> Outcome<Run> {
    let run = time(command, input)?;
    if run.answer.is_nan() { Err(format!("{command:?} printed no number").into()) } else { Ok(run) }
}

/// Runs `command` once. It must read all of a long `input` before it writes much. The answer is the last line's `value`
/// if that is a JSON object, and otherwise its first word. Without either it is NaN, which agrees with nothing.
pub fn time(command: &CommandLine, input: &str) -> Outcome<Run> {
    let started = Instant::now();
    let mut child = Command::new(&command[0])
        .args(&command[1..])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    child.stdin.take().expect("it is piped").write_all(input.as_bytes())?;
    let mut output = String::new();
    child.stdout.take().expect("it is piped").read_to_string(&mut output)?;
    let used = child.wait4()?;
    let seconds = started.elapsed().as_secs_f64();

    let line = output.lines().last().unwrap_or_default();
    let report: Value = serde_json::from_str(line).unwrap_or_default();
    if !used.status.success() {
        return Err(format!("{command:?} gave no answer ({}):\n{output}", used.status).into());
    }
    let answer = report["value"].as_f64().or_else(|| line.split_whitespace().next()?.parse().ok());
    Ok(Run {
        seconds,
        megabytes: used.rusage.maxrss as f64 / 1e6,
        answer: answer.unwrap_or(f64::NAN),
        report,
    })
}
