//! The lines of a reply that come from outside its job: progress, and the report that it is overdue.

use std::sync::Arc;
use std::time::Duration;

use bestchance_engine::results::{self, Status};
use bestchance_engine::supervisor::{CellCount, Supervisor};
use bestchance_engine::{Budget, Instant};
use serde::Serialize;

use crate::reply::Failed;

/// How often progress is reported.
pub const TICK: Duration = Duration::from_millis(200);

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

/// Looks at one job, once in each [`TICK`].
pub struct Watch {
    budget: Budget,
    cells: Arc<CellCount>,
    started: Instant,
    supervisor: Supervisor,
}

impl Watch {
    /// For the job that spends `budget` and counts these `cells`.
    pub fn new(budget: Budget, cells: Arc<CellCount>, started: Instant) -> Self {
        Self { supervisor: Supervisor::new(&budget, TICK), budget, cells, started }
    }

    /// A line of progress. Once the job is overdue, it is interrupted, and this is the reply's last line.
    pub fn tick(&mut self) -> Result<String, String> {
        if let Err(overdue) = self.supervisor.count_tick() {
            // A cached solution has no deadline, so only an interrupt stops its solve.
            self.budget.interrupt();
            return Err(results::line(&Failed::from(overdue)));
        }
        let progress = self.budget.progress();
        Ok(results::line(&Progress {
            status: Status::Running,
            phase: progress.phase.name(),
            positions: progress.done,
            total: progress.total,
            bytes: self.budget.bytes(),
            seconds: self.started.elapsed().as_secs_f64(),
            seconds_left: progress.time_left().map(|left| left.as_secs_f64()),
            cells: self.cells.get(),
        }))
    }
}
