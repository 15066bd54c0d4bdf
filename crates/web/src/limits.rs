//! What a request may spend. Only whoever starts the server can change that.

use std::time::Duration;

/// The solves that may run, or be kept for further questions, at one time.
pub const SOLVES_AT_ONCE: usize = 3;
/// Checks have threads of their own, so that the editor answers while every solver is busy.
pub(crate) const CHECKS_AT_ONCE: usize = 2;
/// How long a body may take to arrive.
pub(crate) const BODY_TIME: Duration = Duration::from_secs(10);
/// The requests that may be arriving or waiting for a worker, each with its body in memory.
pub(crate) const REQUESTS_AT_ONCE: usize = 32;

/// What each solve may spend.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The time for one request.
    pub time: Duration,
    /// The memory, in bytes.
    pub bytes: usize,
    /// The threads.
    pub threads: usize,
}
