//! Solves the stages that a survey has found, from the last to the first.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::order::Lines;
use super::positions::PositionSolver;
use super::rows::RowSolver;
use super::shelf::{Finished, Shelf};
use super::survey::{Stage, tasks};
use super::task::{Setting, Task};
use super::team::Team;
use super::trouble::Trouble;
use crate::arithmetic::unit::Ends;
use crate::budget::{Account, Budget, Limit};
use crate::game::Game;
use crate::key_index::KeyIndex;

/// Stages that need nothing of each other are solved together, until they have this much work.
const WAVE_WORK: u64 = 1 << 21;

/// What a solve by stages gives.
pub(crate) struct Solved {
    /// For each root.
    pub values: Vec<Ends>,
    pub positions: u64,
    pub has_cycles: bool,
}

enum Worker {
    Rows(Box<RowSolver>),
    Positions(Box<PositionSolver>),
}

/// A stage that is being solved.
struct Open {
    stage: Stage,
    starts: Vec<usize>,
    values: Vec<Ends>,
}

pub(super) struct Descent<'a> {
    setting: &'a Setting<'a>,
    /// Those that are left, by rising level.
    stages: Vec<Stage>,
    /// Pays for them.
    account: Account,
    shelf: Shelf,
    workers: Vec<Worker>,
    key_words: usize,
    budget: &'a Budget,
}

impl<'a> Descent<'a> {
    pub fn new(
        setting: &'a Setting,
        (stages, account): (Vec<Stage>, Account),
        key_words: usize,
        budget: &'a Budget,
    ) -> Self {
        let worker = |_| match setting.order.lines {
            Lines::Rows => Worker::Rows(RowSolver::new(key_words, budget).into()),
            Lines::Positions => Worker::Positions(PositionSolver::new(key_words, budget).into()),
        };
        let (shelf, workers) = (Shelf::new(budget), (0..budget.threads()).map(worker).collect());
        Self { setting, stages, account, shelf, workers, key_words, budget }
    }

    /// The values of `roots`, from which the survey began.
    pub fn solve<G: Game + Send>(
        mut self,
        game: &mut G,
        team: &mut Team<G>,
        roots: &[Vec<u64>],
    ) -> Result<Solved, Trouble> {
        let mut wanted: BTreeMap<i64, Vec<_>> = BTreeMap::new();
        for (number, mut line) in roots.iter().cloned().enumerate() {
            let (place, level) = self.setting.order.locate(&mut line);
            wanted.entry(level).or_default().push((number, line, place as usize));
        }
        let mut values = vec![[f64::NAN; 2]; roots.len()];
        let (began, all_work) = (Instant::now(), self.stages.iter().map(|it| it.work).sum::<u64>());
        let mut work_done = 0;
        while !self.stages.is_empty() {
            let mut wave = self.open_wave()?;
            work_done += self.solve_wave(game, team, &mut wave)?;
            for Open { stage, mut starts, values: own } in wave {
                self.account.release(8 * stage.entries.len());
                for (start, span) in starts.iter_mut().zip(&stage.spans) {
                    *start = start.wrapping_sub(span.start as usize);
                }
                stage.discovered.iter().for_each(|&level| self.shelf.drop_level(level));
                let entries = KeyIndex::of(stage.entries, self.key_words, self.budget)?;
                self.shelf.keep(stage.level, Finished { entries, starts, values: own });
                for (number, line, place) in wanted.remove(&stage.level).unwrap_or_default() {
                    values[number] = self.shelf.values_from(stage.level, &line, place)[0];
                }
            }
            self.budget.report_positions(self.positions());
            let share_left = (all_work - work_done) as f64 / work_done.max(1) as f64;
            let seconds_left = began.elapsed().as_secs_f64() * share_left;
            self.budget.report_time_left(Duration::try_from_secs_f64(seconds_left).ok());
        }
        let has_cycles = self.workers.iter().any(|worker| match worker {
            Worker::Rows(solver) => solver.has_cycles,
            Worker::Positions(solver) => solver.has_cycles,
        });
        Ok(Solved { values, positions: self.positions(), has_cycles })
    }

    fn positions(&self) -> u64 {
        let own = |worker: &Worker| match worker {
            Worker::Rows(solver) => solver.positions,
            Worker::Positions(solver) => solver.positions,
        };
        self.workers.iter().map(own).sum()
    }

    /// Takes the last stage and those before it that can go with it, and makes room for their values.
    fn open_wave(&mut self) -> Result<Vec<Open>, Limit> {
        let highest = self.stages.last().map_or(0, |stage| stage.level);
        let (mut wave, mut work, mut all_values) = (Vec::new(), 0, 0usize);
        while let Some(stage) =
            self.stages.pop_if(|it| wave.is_empty() || it.nearest > highest && work < WAVE_WORK)
        {
            let (mut starts, mut count) = (Vec::new(), stage.entries.len() / self.key_words);
            if self.setting.order.lines == Lines::Rows {
                count = 0;
                for span in &stage.spans {
                    starts.push(count);
                    count += span.len();
                }
                starts.push(count);
            }
            (work, all_values) = (work + stage.work, all_values.saturating_add(count));
            wave.push(Open { values: self.shelf.room(count)?, stage, starts });
        }
        self.shelf.trim(all_values);
        Ok(wave)
    }

    /// Returns the work done.
    fn solve_wave<G: Game + Send>(
        &mut self,
        game: &mut G,
        team: &mut Team<G>,
        wave: &mut [Open],
    ) -> Result<u64, Trouble> {
        let (setting, shelf, key_words) = (self.setting, &self.shelf, self.key_words);
        let (mut all, mut work) = (Vec::new(), 0);
        for Open { stage, starts, values } in wave {
            let (mut room, start) =
                (&mut values[..], |entry| starts.get(entry).copied().unwrap_or(entry));
            for task in tasks(&stage.task_ends) {
                let values = room.split_off_mut(..start(task.end) - start(task.start));
                let entries = &stage.entries[task.start * key_words..task.end * key_words];
                let values = values.expect("a stage has room for all its entries");
                let spans = stage.spans.get(task).unwrap_or_default();
                all.push(Task { level: stage.level, entries, spans, values, shelf });
            }
            work += stage.work;
        }
        team.each((game, &mut self.workers), work, all.into_iter(), |game, worker, task| {
            match worker {
                Worker::Rows(solver) => solver.solve(game, setting, task),
                Worker::Positions(solver) => solver.solve(game, setting, task),
            }
        })?;
        Ok(work)
    }
}
