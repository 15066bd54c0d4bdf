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

#[derive(Clone, Copy)]
pub struct Run {
    pub seconds: f64,
    pub megabytes: f64,
    pub answer: f64,
}

/// Runs `command` once. `input` must fit in a pipe's buffer.
pub fn run(command: &CommandLine, input: &str) -> Outcome<Run> {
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

    match answer(&output) {
        Some(answer) if used.status.success() => {
            Ok(Run { seconds, megabytes: used.rusage.maxrss as f64 / 1e6, answer })
        }
        _ => Err(format!("{command:?} gave no answer ({}):\n{output}", used.status).into()),
    }
}

/// The last line's `value` if it is a JSON object, and otherwise its first word.
fn answer(output: &str) -> Option<f64> {
    let line = output.lines().last()?;
    match serde_json::from_str(line) {
        Ok(Value::Object(object)) => object.get("value")?.as_f64(),
        _ => line.split_whitespace().next()?.parse().ok(),
    }
}
