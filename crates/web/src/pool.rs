//! A fixed number of threads that work on rules.
//!
//! A compiled game cannot leave its thread. So each worker keeps its last whole solution, and
//! further questions about that game are sent to the same worker. A worker stays taken until its
//! job has really ended, so abandoned work can never pile up.

use std::io;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use bestchance_api::{CachedSolution, Game, JobContext, Reuse};
use bestchance_engine::Budget;
use bestchance_engine::supervisor::{CellCount, worker_thread};
use tokio::sync::Notify;

use crate::limits::Limits;

/// How long a request waits for a worker.
#[derive(Clone, Copy)]
struct QueueTimeouts {
    usual: Duration,
    /// The wait while a cancelled job is still running: compilation cannot be interrupted.
    with_cancelled: Duration,
}

/// A page that has just left is noticed well within the usual wait.
const QUEUE_TIMEOUTS: QueueTimeouts =
    QueueTimeouts { usual: Duration::from_secs(2), with_cancelled: Duration::from_secs(60) };
/// How long an unused solution is kept.
const CACHE_LIFETIME: Duration = Duration::from_secs(30 * 60);

type Task = Box<dyn FnOnce(&mut Option<CachedSolution>) + Send>;

/// A worker, and what the pool knows of its state.
struct Slot {
    tasks: Sender<Task>,
    /// The budget of the job that holds this worker.
    job: Option<Budget>,
    last_taken: Instant,
    /// The game whose solution this worker has cached or is making, and that solution's budget.
    cached: Option<(Arc<Game>, Budget)>,
}

impl Slot {
    fn is_cancelled(&self) -> bool {
        self.job.as_ref().is_some_and(|budget| budget.check_time().is_err())
    }

    fn is_at_work_on(&self, game: &Game) -> bool {
        self.job.is_some() && self.budget_for(game).is_some()
    }

    /// The budget of the cached solution, if that is of `game` and has not been interrupted.
    fn budget_for(&self, game: &Game) -> Option<&Budget> {
        let (kept, budget) = self.cached.as_ref()?;
        (**kept == *game && budget.check_time().is_ok()).then_some(budget)
    }
}

pub struct Pool {
    pub limits: Limits,
    timeouts: QueueTimeouts,
    slots: Mutex<Vec<Slot>>,
    freed: Notify,
}

impl Pool {
    pub fn new(size: usize, limits: Limits) -> io::Result<Arc<Self>> {
        Self::with_timeouts(size, limits, QUEUE_TIMEOUTS)
    }

    fn with_timeouts(
        size: usize,
        limits: Limits,
        timeouts: QueueTimeouts,
    ) -> io::Result<Arc<Self>> {
        let worker = |_| {
            let (tasks, inbox) = mpsc::channel();
            worker_thread().spawn(move || work(&inbox))?;
            Ok(Slot { tasks, job: None, last_taken: Instant::now(), cached: None })
        };
        let slots = Mutex::new((0..size).map(worker).collect::<io::Result<_>>()?);
        Ok(Arc::new(Self { limits, timeouts, slots, freed: Notify::new() }))
    }

    fn slots(&self) -> MutexGuard<'_, Vec<Slot>> {
        self.slots.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A worker for a job on `game`, unless all stay busy.
    pub async fn lease(self: &Arc<Self>, game: Game, reuse: Reuse) -> Option<Lease> {
        let (game, asked) = (Arc::new(game), Instant::now());
        let QueueTimeouts { usual, with_cancelled } = self.timeouts;
        loop {
            let (freed, waited) = (self.freed.notified(), asked.elapsed());
            let is_coming = reuse == Reuse::Always
                && waited < usual
                && self.slots().iter().any(|it| it.is_at_work_on(&game));
            // Read first, so that a worker that ends in between is either waited for or taken.
            let is_one_ending = self.slots().iter().any(Slot::is_cancelled);
            if !is_coming && let Some(lease) = self.take(&game, reuse) {
                return Some(lease);
            }
            let timeout = if waited >= usual && is_one_ending { with_cancelled } else { usual };
            let _ = tokio::time::timeout(timeout.checked_sub(waited)?, freed).await;
        }
    }

    /// Prefers the worker that has the solution, then one with none, then the longest idle.
    fn take(self: &Arc<Self>, game: &Arc<Game>, reuse: Reuse) -> Option<Lease> {
        let warm = |it: &Slot| it.budget_for(game).filter(|_| reuse != Reuse::Never).cloned();
        let mut slots = self.slots();
        let idle = slots.iter_mut().enumerate().filter(|(_, it)| it.job.is_none());
        let (place, worker) =
            idle.min_by_key(|(_, it)| (warm(it).is_none(), it.cached.is_some(), it.last_taken))?;
        let kept = warm(worker);
        let is_warm = kept.is_some();
        let budget = kept.unwrap_or_else(|| {
            Budget::new(None, self.limits.bytes).with_threads(self.limits.threads)
        });
        worker.cached = (is_warm || reuse == Reuse::Always).then(|| (game.clone(), budget.clone()));
        (worker.job, worker.last_taken) = (Some(budget.clone()), Instant::now());
        Some(Lease {
            pool: self.clone(),
            place,
            game: game.clone(),
            budget,
            cells: Arc::default(),
            is_warm,
        })
    }
}

/// A worker that is taken for one job. Dropping this frees it.
pub struct Lease {
    pool: Arc<Pool>,
    place: usize,
    game: Arc<Game>,
    /// The job's budget, without a deadline. An interrupt ends the job, and drops the cached solution.
    pub budget: Budget,
    pub cells: Arc<CellCount>,
    /// Whether an earlier job has left a solution for this one.
    pub is_warm: bool,
}

impl Lease {
    /// Runs `job` on the worker's thread, frees the worker, and hands the result to `deliver`.
    pub fn run<T>(
        self,
        deadline: Instant,
        job: impl FnOnce(&mut JobContext) -> T + Send + 'static,
        deliver: impl FnOnce(T) + Send + 'static,
    ) {
        let tasks = self.pool.slots()[self.place].tasks.clone();
        // The worker lives as long as the pool, which this lease holds.
        let _ = tasks.send(Box::new(move |kept| {
            if !self.is_warm {
                *kept = None;
            }
            let (budget, cache_budget) = (self.budget.until(deadline), self.budget.clone());
            let result = job(&mut JobContext {
                game: &self.game,
                budget,
                cache_budget,
                cells: &self.cells,
                cache: kept,
            });
            if kept.is_none() || self.budget.check_time().is_err() {
                *kept = None;
                self.pool.slots()[self.place].cached = None;
            }
            drop(self);
            deliver(result);
        }));
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.pool.slots()[self.place].job = None;
        self.pool.freed.notify_waiters();
    }
}

fn work(inbox: &Receiver<Task>) {
    let mut kept = None;
    loop {
        match inbox.recv_timeout(CACHE_LIFETIME) {
            Ok(task) => task(&mut kept),
            Err(RecvTimeoutError::Timeout) => kept = None,
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn a_cancelled_job_that_is_slow_to_end_is_waited_for() {
        let limits = Limits { time: Duration::MAX, bytes: 1 << 20, threads: 1 };
        let timeouts = QueueTimeouts { usual: Duration::ZERO, with_cancelled: Duration::MAX };
        let pool = Pool::with_timeouts(1, limits, timeouts).unwrap();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        let lease = || pool.lease(serde_json::from_str(r#"{"rules": ""}"#).unwrap(), Reuse::Never);
        runtime.block_on(async {
            let first = lease().await.expect("the worker is free");
            assert!(lease().await.is_none());

            let (end, ending) = mpsc::channel::<()>();
            first.budget.interrupt();
            first.run(Instant::now(), move |_| ending.recv(), drop);
            let mut second = pin!(lease());
            assert!(second.as_mut().now_or_never().is_none(), "it is neither served nor refused");
            drop(end);
            assert!(second.await.is_some());
        });
    }
}
