//! Runs a job on a worker thread, and holds it to its limits from another.
//!
//! A job stops by itself once its [`Budget`] has ended, and reports the bounds that it has reached.
//! Some work cannot look at the clock, such as compiling or reading from a pipe. So a
//! [`Supervisor`] waits for the job's own report only for a [`GRACE`] period, and then makes one.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use bestchance_lang::Diagnostic;
use bestchance_platform::Instant;
pub use bestchance_platform::worker_thread;
use bestchance_solver::{Budget, Limit};

use crate::question::attempt::Failure;
use crate::question::growth::{after_positions, limit_message};

/// How long a job may go on after its budget has ended.
pub const GRACE: Duration = Duration::from_secs(1);

fn no_thread(_: std::io::Error) -> Diagnostic {
    limit_message(Limit::Memory, "before the work could begin")
}

/// Runs `work` on a new worker thread, and does not wait for it.
pub fn spawn(work: impl FnOnce() + Send + 'static) -> Result<(), Diagnostic> {
    worker_thread().spawn(work).map(drop).map_err(no_thread)
}

/// Runs `job` on a new worker thread, and waits until it ends. A panic in `job` is resumed here.
///
/// The job may borrow from its caller, and so no supervisor can abandon it.
pub fn run_scoped<T: Send>(job: impl FnOnce() -> Result<T, Failure> + Send) -> Result<T, Failure> {
    std::thread::scope(|scope| {
        let thread = worker_thread().spawn_scoped(scope, job).map_err(no_thread)?;
        thread.join().unwrap_or_else(|panic| resume_unwind(panic))
    })
}

/// The result of `job`, or [`Failure::bug`] if it panics.
pub fn catch_panic<T>(job: impl FnOnce() -> T) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(job)).map_err(|_| Failure::bug())
}

/// The result of a job that runs on another thread. [`Supervisor::poll`] waits for it.
pub struct Pending<T>(Receiver<Result<T, Failure>>);

impl<T: Send + 'static> Pending<T> {
    /// Starts `job` on a new worker thread.
    pub fn spawn(
        job: impl FnOnce() -> Result<T, Failure> + Send + 'static,
    ) -> Result<Self, Diagnostic> {
        let (pending, task) = Self::with_task(|_: &mut ()| job());
        spawn(move || task(&mut ())).map(|()| pending)
    }

    /// Wraps `job` as a task for an existing worker thread, which has the state `S`.
    pub fn with_task<S>(
        job: impl FnOnce(&mut S) -> Result<T, Failure> + Send + 'static,
    ) -> (Self, impl FnOnce(&mut S) + Send + 'static)
    where
        S: 'static,
    {
        let (sender, receiver) = mpsc::channel();
        (Self(receiver), move |state| drop(sender.send(catch_panic(|| job(state)).flatten())))
    }
}

/// The state of a job after one tick.
pub enum Poll<T> {
    /// The job has ended.
    Done(Result<T, Failure>),
    /// The job is within its budget or its grace period.
    Running,
    /// The job is still running after its grace period. This is the report to give in its place.
    Overdue(Failure),
}

/// Watches one job, in ticks. Between ticks its caller may show progress, or interrupt the budget.
pub struct Supervisor {
    budget: Budget,
    tick: Duration,
    /// A time limit that the budget does not know, which the supervisor enforces by an interrupt.
    deadline: Option<Instant>,
    /// Whether the supervisor has interrupted the job at `deadline`.
    has_timed_out: bool,
    /// The time since the budget was first seen to have ended. It is counted in ticks, so that a
    /// process that has been suspended still has all of its grace period.
    overrun: Option<Duration>,
}

impl Supervisor {
    /// A supervisor of the job that spends `budget`, which looks at it once in each `tick`.
    pub fn new(budget: &Budget, tick: Duration) -> Self {
        Self { budget: budget.clone(), tick, deadline: None, has_timed_out: false, overrun: None }
    }

    /// Also interrupts the job after `timeout`, for a budget that has no deadline of its own.
    pub fn with_timeout(self, timeout: Option<Duration>) -> Self {
        Self { deadline: timeout.and_then(|time| Instant::now().checked_add(time)), ..self }
    }

    /// Waits for the job for at most one tick.
    pub fn poll<T>(&mut self, job: &mut Pending<T>) -> Poll<T> {
        let deadline = self.deadline.filter(|_| self.overrun.is_none());
        let time_left = deadline.map(|it| it.saturating_duration_since(Instant::now()));
        match job.0.recv_timeout(time_left.map_or(self.tick, |left| left.min(self.tick))) {
            Ok(result) => Poll::Done(result.map_err(|failure| self.with_true_cause(failure))),
            Err(RecvTimeoutError::Disconnected) => Poll::Done(Err(Failure::bug())),
            Err(RecvTimeoutError::Timeout) => {
                self.count_tick().map_or_else(Poll::Overdue, |()| Poll::Running)
            }
        }
    }

    /// Waits until the job is done or overdue, and calls `on_tick` while it is running.
    pub fn wait<T>(mut self, mut job: Pending<T>, mut on_tick: impl FnMut()) -> Result<T, Failure> {
        loop {
            match self.poll(&mut job) {
                Poll::Done(result) => return result,
                Poll::Running => on_tick(),
                Poll::Overdue(failure) => return Err(failure),
            }
        }
    }

    /// Counts a tick in which the job has not ended, and fails once the job is overdue. This is for
    /// a caller that cannot block in [`poll`](Self::poll).
    pub fn count_tick(&mut self) -> Result<(), Failure> {
        if self.deadline.is_some_and(|it| it <= Instant::now()) && self.budget.check_time().is_ok()
        {
            self.has_timed_out = true;
            self.budget.interrupt();
        }
        let Err(limit) = self.budget.check_time() else { return Ok(()) };
        let overrun = self.overrun.map_or(Duration::ZERO, |before| before + self.tick);
        self.overrun = Some(overrun);
        match overrun < GRACE {
            true => Ok(()),
            false => Err(self.stopped_by(if self.has_timed_out { Limit::Time } else { limit })),
        }
    }

    fn stopped_by(&self, limit: Limit) -> Failure {
        let positions = self.budget.positions();
        Failure { positions, ..limit_message(limit, &after_positions(positions)).into() }
    }

    /// The job's own `failure`. After a timeout the job has only seen an interrupt, so the message
    /// is replaced by that of the time limit.
    fn with_true_cause(&self, failure: Failure) -> Failure {
        if !self.has_timed_out {
            return failure;
        }
        let mut timeout = self.stopped_by(Limit::Time);
        (timeout.so_far, timeout.diagnostic.notes) = (failure.so_far, failure.diagnostic.notes);
        timeout
    }
}

/// How many cells of a sweep are solved, for a display of progress on another thread.
#[derive(Debug, Default)]
pub struct CellCount(Mutex<Option<(usize, usize)>>);

impl CellCount {
    /// The count of a job that has reported no cells.
    pub const fn new() -> Self {
        Self(Mutex::new(None))
    }

    /// Notes that `solved` more cells are done, of `all`.
    pub fn add(&self, solved: usize, all: usize) {
        let mut count = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *count = Some((count.map_or(0, |(before, _)| before) + solved, all));
    }

    /// The number of solved cells and of all, once the job has reported any.
    pub fn get(&self) -> Option<(usize, usize)> {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
