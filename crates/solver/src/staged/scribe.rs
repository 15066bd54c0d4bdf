//! Writes the turns of a line, one run at a time, and keeps an eye on the clock.

use super::order::{Lines, Order};
use super::trouble::Trouble;
use crate::budget::Budget;
use crate::game::{Game, Halt};
use crate::tape::{NodeId, Tape};

/// Work between two looks at the clock.
const POLL_WORK: u64 = 1 << 17;
/// Runs are cut to this length, so that solving one never outlasts a time limit.
const LONGEST_RUN: u64 = 1 << 14;
/// Backing this many positions of a run up costs as much as writing their turn.
const POSITIONS_PER_WRITING: u64 = 32;

/// Positions of a line that share one turn.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub first: u64,
    pub length: u64,
    /// Whether the rules go wrong at this one position, which play may not reach. It has no turn.
    pub is_faulty: bool,
}

pub(super) struct Scribe {
    /// Holds the latest turn alone.
    pub tape: Tape,
    /// The key of the position of that turn.
    pub key: Vec<u64>,
    /// The work of all the turns so far, with that of backing them up.
    pub work: u64,
    next_poll: u64,
    budget: Budget,
}

impl Scribe {
    pub fn new(key_words: usize, budget: &Budget) -> Self {
        let (tape, key) = (Tape::new(key_words, budget), vec![0; key_words]);
        Self { tape, key, work: 0, next_poll: 0, budget: budget.clone() }
    }

    /// Writes the turn of the run that begins at `first` in `line`.
    #[inline]
    pub fn write(
        &mut self,
        game: &mut impl Game,
        order: &Order,
        line: &[u64],
        first: u64,
    ) -> Result<Run, Trouble> {
        self.key.iter_mut().zip(line).for_each(|(own, word)| *own = *word);
        if first > 0 {
            order.move_to(first, &mut self.key);
        }
        self.tape.set_end(NodeId(0));
        let run = match (game.expand(&self.key, &mut self.tape), order.lines) {
            (Ok(_), Lines::Positions) => Run { first, length: 1, is_faulty: false },
            (Ok(run), Lines::Rows) => {
                let length = run.clamp(1, LONGEST_RUN.min(order.length(line) - first));
                Run { first, length, is_faulty: false }
            }
            (Err(Halt::Fault(_)), Lines::Rows) => {
                self.tape.set_end(NodeId(0));
                Run { first, length: 1, is_faulty: true }
            }
            (Err(Halt::Fault(_)), Lines::Positions) => return Err(Trouble::NeedsWalk),
            (Err(Halt::Limit(limit)), _) => return Err(limit.into()),
        };
        self.spend(16 + self.tape.end().0 as u64 * (1 + run.length / POSITIONS_PER_WRITING))?;
        Ok(run)
    }

    /// Counts `work`, and fails once the time is up.
    #[inline]
    pub fn spend(&mut self, work: u64) -> Result<(), Trouble> {
        self.work += work;
        if self.work >= self.next_poll {
            self.next_poll = self.work + POLL_WORK;
            self.budget.check_time()?;
        }
        Ok(())
    }
}
