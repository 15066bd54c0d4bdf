//! Why a job has no result.

use bestchance_engine::results::{Interval, Status};
use bestchance_engine::wording::HEADLINE_DIGITS;
use bestchance_engine::{Diagnostic, Failure, number};
use serde::Serialize;

/// An error with only its message.
#[derive(Serialize)]
pub struct Brief {
    pub message: String,
}

/// An error, in the parts that the editor shows.
#[derive(Serialize)]
pub struct Mistake {
    message: String,
    notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<String>,
    #[serde(flatten)]
    span: Option<Span>,
}

#[derive(Serialize)]
struct Span {
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

impl From<Diagnostic> for Mistake {
    fn from(diagnostic: Diagnostic) -> Self {
        let span = diagnostic.location().zip(diagnostic.end());
        let span = span.map(|((_, line, column), (end_line, end_column))| Span {
            line,
            column,
            end_line,
            end_column,
        });
        Self { message: diagnostic.message, notes: diagnostic.notes, help: diagnostic.help, span }
    }
}

/// The error of a job, and any bounds that it had reached.
#[derive(Serialize)]
pub struct Failed {
    status: Status,
    error: Mistake,
    #[serde(flatten)]
    so_far: Option<SoFar>,
}

#[derive(Serialize)]
struct SoFar {
    #[serde(flatten)]
    interval: Interval,
    range: String,
}

impl From<Failure> for Failed {
    fn from(Failure { diagnostic, so_far, .. }: Failure) -> Self {
        let so_far = so_far.map(|answer| SoFar {
            interval: Interval::from(&answer.bounds),
            range: number::range(&answer.bounds, HEADLINE_DIGITS),
        });
        Self { status: Status::of_error(&diagnostic), error: Mistake::from(*diagnostic), so_far }
    }
}
