//! The job context, and the solution that a worker caches for the next job on the same game.

use bestchance_engine::supervisor::CellCount;
use bestchance_engine::{BestPlay, Budget, Diagnostic, Options, Seating, Session};

use crate::request::{Entry, Game};

/// How a job uses a worker's cached solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reuse {
    /// The job ignores it.
    Never,
    /// The job reads it if it is there, and otherwise solves without caching, which is quicker.
    IfCached,
    /// The job makes it if it is missing, and leaves it for the next job.
    Always,
}

/// A game's solution, as far as it has been needed.
pub struct CachedSolution {
    pub(crate) strategy: BestPlay,
    /// How many positions were solved after the latest `/api/map`.
    pub(crate) mapped: u64,
    /// The session of the latest `/api/play`, which is quicker to continue than to replay.
    pub(crate) played: Option<CachedSession>,
}

/// A session, with the request that led to it.
pub struct CachedSession {
    pub seating: Seating,
    /// The starting position, as the request spelled it.
    pub at: Option<String>,
    pub entries: Vec<Entry>,
    pub session: Session,
}

/// What one job works with.
pub struct JobContext<'a> {
    /// What it is about.
    pub game: &'a Game,
    /// Ends at the job's deadline.
    pub budget: Budget,
    /// `budget` without the deadline, since a cached solution outlives its job. An interrupt ends both.
    pub cache_budget: Budget,
    /// Where a sweep counts its progress.
    pub cells: &'a CellCount,
    /// The solution of `game`, if there is one yet.
    pub cache: &'a mut Option<CachedSolution>,
}

impl JobContext<'_> {
    /// The game's solution, which is begun if there is none.
    pub(crate) fn solution(&mut self) -> Result<&mut CachedSolution, Diagnostic> {
        let cached = match self.cache.take() {
            Some(cached) => cached,
            None => {
                let loaded = self.game.family()?.load(&[], &self.budget)?;
                let strategy = loaded.best_play(Options::default(), &self.cache_budget)?;
                CachedSolution { strategy, mapped: 0, played: None }
            }
        };
        Ok(self.cache.insert(cached))
    }
}
