//! Runs a job under the engine's supervisor, streams its progress, and ends it if its page leaves.
//!
//! The reply is JSON Lines: any number of progress reports, and then the result.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use bestchance_engine::results::{self, Status, timed_line};
use bestchance_engine::supervisor::{CellCount, GRACE, Supervisor, catch_panic};
use bestchance_engine::{Budget, Cause};
use futures_util::future::{Either, select};
use futures_util::stream;
use serde::Serialize;
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use crate::context::JobContext;
use crate::job::Job;
use crate::pool::Lease;
use crate::reply::Failed;

/// How often progress is reported.
const TICK: Duration = Duration::from_millis(200);
/// Far beyond any solve, and safe to add to the clock.
const LONGEST: Duration = Duration::from_secs(365 * 24 * 3600);

/// Starts `job` on the worker of `lease`, with `time` to spend.
pub fn run(lease: Lease, job: impl Job, time: Duration) -> Response {
    let started = Instant::now();
    let deadline = started + time.min(LONGEST);
    let (budget, cells) = (lease.budget.until(deadline), lease.cells.clone());
    let watch = Watch { budget, cells, is_warm: lease.is_warm, started };
    let (deliver, result) = oneshot::channel();
    let work = move |context: &mut JobContext| {
        let (failure, drops_cache) = match catch_panic(|| job.run(context)) {
            Ok(Ok(reply)) => return timed_line(&reply, started),
            // A solution that has filled its memory would fail every later question too.
            Ok(Err(failure)) => {
                let is_limit = failure.diagnostic.cause == Cause::Limit;
                (failure, is_limit)
            }
            Err(bug) => (bug, true),
        };
        if drops_cache {
            *context.cache = None;
        }
        timed_line(&Failed::from(failure), started)
    };
    lease.run(deadline, work, |reply| drop(deliver.send(reply)));

    let (lines, outbox) = mpsc::channel(1);
    tokio::spawn(watch.follow(result, lines));
    let lines = stream::unfold(outbox, |mut outbox| async {
        let line: String = outbox.recv().await?;
        Some((Ok::<_, Infallible>(line), outbox))
    });
    ([(header::CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(lines)).into_response()
}

#[derive(Serialize)]
struct Progress {
    status: Status,
    phase: &'static str,
    /// Those of the phase so far, and in all if that is known.
    positions: u64,
    total: Option<u64>,
    bytes: usize,
    seconds: f64,
    seconds_left: Option<f64>,
    /// For a sweep, the number of solved cells and of all.
    cells: Option<(usize, usize)>,
}

/// Relays a job's progress and result to its page.
struct Watch {
    budget: Budget,
    cells: Arc<CellCount>,
    is_warm: bool,
    started: Instant,
}

impl Watch {
    /// Never waits for the reader while the job runs, so one that stalls cannot lift the limit.
    async fn follow(self, mut result: oneshot::Receiver<String>, lines: mpsc::Sender<String>) {
        let mut supervisor = Supervisor::new(&self.budget, TICK);
        let last = loop {
            let left = pin!(lines.closed());
            match timeout(TICK, select(&mut result, left)).await {
                Ok(Either::Left((reply, _))) => break reply.unwrap_or_default(),
                Ok(Either::Right(_)) => return self.abandon(&mut result).await,
                Err(_) => match supervisor.count_tick() {
                    Ok(()) => drop(lines.try_send(results::line(&self.progress()))),
                    Err(overdue) => {
                        // A cached solution has no deadline, so only an interrupt stops its solve.
                        self.budget.interrupt();
                        break results::line(&Failed::from(overdue));
                    }
                },
            }
        };
        let _ = lines.send(last).await;
    }

    /// Ends a job whose page has left. A job on a cached solution first gets the grace period: it is
    /// usually quick, and an interrupt would drop the solution.
    async fn abandon(&self, result: &mut oneshot::Receiver<String>) {
        let wait = if self.is_warm { GRACE } else { Duration::ZERO };
        if timeout(wait, result).await.is_err() {
            self.budget.interrupt();
        }
    }

    fn progress(&self) -> Progress {
        let progress = self.budget.progress();
        Progress {
            status: Status::Running,
            phase: progress.phase.name(),
            positions: progress.done,
            total: progress.total,
            bytes: self.budget.bytes(),
            seconds: self.started.elapsed().as_secs_f64(),
            seconds_left: progress.time_left().map(|left| left.as_secs_f64()),
            cells: self.cells.get(),
        }
    }
}
