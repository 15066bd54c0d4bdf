//! How far a job has come.

use std::time::Duration;

use bestchance_platform::Instant;

/// What a job is doing. It may come to a phase more than once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    /// Finding the positions that play can reach.
    #[default]
    Exploring,
    /// Working out their values.
    Solving,
    /// Following play from the start, for a study or a table.
    Following,
    /// Playing games at random.
    Simulating,
    /// Writing a solution file.
    Saving,
    /// Checking one.
    Verifying,
}

impl Phase {
    /// Its name, for users.
    pub fn name(self) -> &'static str {
        match self {
            Self::Exploring => "exploring",
            Self::Solving => "solving",
            Self::Following => "following play",
            Self::Simulating => "simulating",
            Self::Saving => "saving",
            Self::Verifying => "verifying",
        }
    }

    /// Whether its progress is in games, and not in positions.
    pub fn counts_games(self) -> bool {
        self == Self::Simulating
    }
}

/// How far one phase has come. It tells nothing of the phases after it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// The phase.
    pub phase: Phase,
    /// The positions or games so far.
    pub done: u64,
    /// How many there are, if that is known.
    pub total: Option<u64>,
    /// When the phase should end, if it can tell.
    pub expected_end: Option<Instant>,
}

impl Progress {
    /// So many are `done` of an unknown number.
    pub fn new(phase: Phase, done: u64) -> Self {
        Self { phase, done, total: None, expected_end: None }
    }

    /// The same, out of `total`.
    pub fn of(self, total: u64) -> Self {
        Self { total: Some(total), ..self }
    }

    /// The same, if the work since `began` was `done`, and the work that is `left` goes as fast.
    pub fn at_pace(self, began: Instant, done: u64, left: u64) -> Self {
        let seconds = began.elapsed().as_secs_f64() * left as f64 / done as f64;
        let time = Duration::try_from_secs_f64(seconds).ok();
        Self { expected_end: time.and_then(|time| Instant::now().checked_add(time)), ..self }
    }

    /// How much longer the phase should take, unless it is overdue or cannot tell.
    pub fn time_left(self) -> Option<Duration> {
        self.expected_end?.checked_duration_since(Instant::now())
    }
}
