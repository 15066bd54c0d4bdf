//! Successor generation: writes the turn of a position, or of a run of a row, and counts the work.

use crate::budget::Budget;
use crate::budget::clock::Clock;
use crate::model::game::{AnyGame, Halt};
use crate::model::key_index::copy_key;
use crate::model::order::Order;
use crate::model::tape::{NodeId, Tape};
use crate::model::trouble::Trouble;

/// Runs are cut to this length, so that solving one never outlasts a time limit.
const LONGEST_RUN: u64 = 1 << 14;
/// Backing this many positions of a run up costs as much as writing their turn.
const POSITIONS_PER_WRITING: u64 = 32;

/// Positions of a line that share one turn.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub first: u64,
    pub length: u64,
    /// Whether the rules go wrong at these positions, which play may not reach.
    pub is_faulty: bool,
}

pub(crate) struct Expander {
    /// Holds the latest turn alone.
    pub tape: Tape,
    /// For turns that are only looked at.
    pub neighbour: Tape,
    /// The key of the position of the latest turn.
    pub key: Vec<u64>,
    /// Counts the work of all the turns, with that of backing them up.
    pub clock: Clock,
}

impl Expander {
    pub fn new(key_words: usize, budget: &Budget) -> Self {
        let (tape, key) = (Tape::new(key_words, budget), vec![0; key_words]);
        Self { tape, neighbour: Tape::new(key_words, budget), key, clock: Clock::new(budget) }
    }

    /// Writes the turn of the position `key`.
    #[inline(always)]
    pub fn write(&mut self, game: &mut AnyGame, key: &[u64]) -> Result<(), Trouble> {
        copy_key(key, &mut self.key);
        self.tape.set_end(NodeId(0));
        game.expand(key, &mut self.tape).map_err(|halt| Trouble::at(halt, key))?;
        Ok(self.clock.spend(16 + self.tape.end().0 as u64)?)
    }

    /// Writes the turn of the run that begins at `first` in the row `line`, and has at `most` so many positions.
    #[inline(always)]
    pub fn write_run(
        &mut self,
        game: &mut AnyGame,
        order: &Order,
        line: &[u64],
        (first, most): (u64, u64),
    ) -> Result<Run, Trouble> {
        copy_key(line, &mut self.key);
        if first > 0 {
            order.move_to(first, &mut self.key);
        }
        self.tape.set_end(NodeId(0));
        let (length, is_faulty) = match game.expand(&self.key, &mut self.tape) {
            Ok(run) => (run.min(most).min(LONGEST_RUN), false),
            Err(Halt::Fault(())) => (game.faulty_run(), true),
            Err(Halt::Limit(limit)) => return Err(limit.into()),
        };
        let run = Run { first, length: length.min(order.length(line) - first).max(1), is_faulty };
        let backups = if is_faulty { 0 } else { run.length / POSITIONS_PER_WRITING };
        self.clock.spend(16 + self.tape.end().0 as u64 * (1 + backups))?;
        Ok(run)
    }

    /// Writes the turn of the second position of the latest `run` as the neighbour.
    pub fn write_neighbour(
        &mut self,
        game: &mut AnyGame,
        order: &Order,
        run: Run,
    ) -> Result<(), Trouble> {
        order.move_to(run.first + 1, &mut self.key);
        self.neighbour.set_end(NodeId(0));
        match game.expand(&self.key, &mut self.neighbour) {
            Ok(_) => self.clock.spend(16 + self.neighbour.end().0 as u64)?,
            Err(Halt::Fault(())) => return Err(Trouble::NotInRows),
            Err(Halt::Limit(limit)) => return Err(limit.into()),
        }
        order.move_to(run.first, &mut self.key);
        Ok(())
    }

    /// Sets `step` to what the key of the successor at `node` gains from one position of the latest
    /// `run` to the next.
    pub fn step(
        &mut self,
        game: &mut AnyGame,
        order: &Order,
        (run, node): (Run, NodeId),
        step: &mut [u64],
    ) -> Result<(), Trouble> {
        self.write_neighbour(game, order, run)?;
        let ends = self.tape.key(node).iter().zip(self.neighbour.key(node));
        step.iter_mut().zip(ends).for_each(|(own, (from, to))| *own = to.wrapping_sub(*from));
        Ok(())
    }
}
