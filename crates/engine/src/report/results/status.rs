//! What every result has: a status, perhaps an error, and the time that it took.

use bestchance_lang::{Cause, Diagnostic};
use bestchance_platform::Instant;
use serde::Serialize;

/// The `status` of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// The work is done, and it gives no value.
    Ok,
    /// A value was found.
    Solved,
    /// A saved solution was proved right.
    Verified,
    /// The input has a mistake.
    Error,
    /// A limit was reached.
    Limit,
    /// The server is still at work.
    Running,
    /// The server has turned the request down.
    Refused,
}

impl Status {
    /// The status of work that has ended with `error`.
    pub fn of_error(error: &Diagnostic) -> Self {
        match error.cause {
            Cause::Mistake => Self::Error,
            Cause::Limit => Self::Limit,
        }
    }

    /// The status of work whose parts gave these errors and warnings. A mistake outranks a limit.
    pub fn after(diagnostics: &[Diagnostic]) -> Self {
        let errors = diagnostics.iter().filter(|it| !it.is_warning()).map(Self::of_error);
        errors.min_by_key(|status| *status != Self::Error).unwrap_or(Self::Solved)
    }
}

/// An error or a warning. Its notes and its remedy are further lines of `message`.
#[derive(Serialize)]
pub(super) struct Message {
    message: String,
    #[serde(flatten)]
    location: Option<Location>,
}

#[derive(Serialize)]
struct Location {
    file: String,
    line: usize,
    column: usize,
}

impl From<&Diagnostic> for Message {
    fn from(diagnostic: &Diagnostic) -> Self {
        let lines =
            [&diagnostic.message].into_iter().chain(&diagnostic.notes).chain(&diagnostic.help);
        let location = diagnostic.location();
        Self {
            message: lines.map(String::as_str).collect::<Vec<_>>().join("\n"),
            location: location.map(|(file, line, column)| Location {
                file: file.to_owned(),
                line,
                column,
            }),
        }
    }
}

/// The status of work that has several parts, and the first error of any part.
#[derive(Serialize)]
pub(super) struct Overall {
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Message>,
}

impl Overall {
    pub fn after(diagnostics: &[Diagnostic]) -> Self {
        let error = diagnostics.iter().find(|it| !it.is_warning()).map(Message::from);
        Self { status: Status::after(diagnostics), error }
    }
}

#[derive(Serialize)]
struct Timed<T> {
    #[serde(flatten)]
    result: T,
    seconds: f64,
}

/// `result` as one line of JSON, with its line break.
pub fn line(result: &impl Serialize) -> String {
    serde_json::to_string(result).expect("every key of a result is a string") + "\n"
}

/// As [`line()`], with a last key for the `seconds` since `started`.
pub fn timed_line(result: &impl Serialize, started: Instant) -> String {
    line(&Timed { result, seconds: started.elapsed().as_secs_f64() })
}
