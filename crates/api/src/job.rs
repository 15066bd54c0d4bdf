//! What every route that works on rules has in common.

use bestchance_engine::{Diagnostic, Failure, Program, Question, Source};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::context::{JobContext, Reuse};

/// A request for work on a game.
pub trait Job: DeserializeOwned + Send + 'static {
    /// The last line of the response, which is an object with a `status`.
    type Reply: Serialize;

    /// How the job uses a worker's cached solution.
    fn reuse(&self) -> Reuse;

    fn run(self, context: &mut JobContext) -> Result<Self::Reply, Failure>;
}

/// The question about the position `at`, or else about the start.
pub fn question(program: &Program, at: Option<&str>) -> Result<Question, Diagnostic> {
    Question::parse_or_start(program, at.map(|text| Source::argument("at", text)))
}
