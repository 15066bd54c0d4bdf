//! Runs a job under the engine's supervisor, streams its progress, and ends it if its page leaves.
//!
//! The reply is JSON Lines: any number of progress reports, and then the result.

use std::convert::Infallible;
use std::pin::pin;
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use bestchance_api::{TICK, Watch, Work};
use bestchance_engine::Budget;
use bestchance_engine::supervisor::GRACE;
use futures_util::future::{Either, select};
use futures_util::stream;
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use crate::pool::Lease;

/// Far beyond any solve, and safe to add to the clock.
const LONGEST: Duration = Duration::from_secs(365 * 24 * 3600);

/// Starts `work` on the worker of `lease`, with `time` to spend.
pub fn run(lease: Lease, work: Work, time: Duration) -> Response {
    let started = Instant::now();
    let deadline = started + time.min(LONGEST);
    let budget = lease.budget.until(deadline);
    let watch = Watch::new(budget.clone(), lease.cells.clone(), started);
    let relay = Relay { watch, budget, is_warm: lease.is_warm };
    let (deliver, result) = oneshot::channel();
    lease.run(deadline, move |context| work(context, started), |reply| drop(deliver.send(reply)));

    let (lines, outbox) = mpsc::channel(1);
    tokio::spawn(relay.follow(result, lines));
    let lines = stream::unfold(outbox, |mut outbox| async {
        let line: String = outbox.recv().await?;
        Some((Ok::<_, Infallible>(line), outbox))
    });
    ([(header::CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(lines)).into_response()
}

/// Relays a job's progress and result to its page.
struct Relay {
    watch: Watch,
    budget: Budget,
    is_warm: bool,
}

impl Relay {
    /// Never waits for the reader while the job runs, so one that stalls cannot lift the limit.
    async fn follow(mut self, mut result: oneshot::Receiver<String>, lines: mpsc::Sender<String>) {
        let last = loop {
            let left = pin!(lines.closed());
            match timeout(TICK, select(&mut result, left)).await {
                Ok(Either::Left((reply, _))) => break reply.unwrap_or_default(),
                Ok(Either::Right(_)) => return self.abandon(&mut result).await,
                Err(_) => match self.watch.tick() {
                    Ok(progress) => drop(lines.try_send(progress)),
                    Err(overdue) => break overdue,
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
}
