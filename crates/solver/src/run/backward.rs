//! Backward induction: solves the stages of a schedule, from the last to the first.

use std::collections::BTreeSet;
use std::mem::take;

use bestchance_platform::Instant;

use crate::budget::Limit;
use crate::budget::progress::{Phase, Progress};
use crate::model::direct_map::{DirectMap, are_wide};
use crate::model::game::{AnyGame, GameCopy};
use crate::model::key_index::KeyIndex;
use crate::model::trouble::Trouble;
use crate::number::cell::Cell;
use crate::pool::Pool;
use crate::scc::setting::Setting;
use crate::schedule::census::Census;
use crate::schedule::forward::{Schedule, Stage, tasks};
use crate::schedule::void::Unsolvable;
use crate::sink::Sink;
use crate::task::frontier::{Finished, Frontier};
use crate::task::number::Number;
use crate::task::positions::Findings;
use crate::task::table::Table;
use crate::task::worker::Worker;
use crate::task::{Keeping, Remains, Task};

/// Stages that need nothing of each other are solved together, until they have this much work.
const WAVE_WORK: u64 = 1 << 21;
/// Once rows have failed on this part of all work, it matters which entries play can reach. They are
/// looked for among up to that part of the cells.
const FAILED_PART: u64 = 16;
const COUNTED_PART: u64 = 8;

/// A stage that is being solved.
struct Open<A: Number> {
    stage: Stage,
    values: Finished<A>,
    /// For each task. There are none if the values have been recalled.
    remains: Vec<Remains<A>>,
}

pub(crate) struct Backward<'a, 's, A: Number> {
    pub setting: &'a Setting<'a>,
    pub arithmetic: A,
    /// It keeps the stages that are left. After a position without a value, that includes its own.
    pub schedule: &'a mut Schedule,
    pub frontier: Frontier<A>,
    pub sinks: &'a mut [&'s mut dyn Sink<A>],
    pub census: Option<&'a mut Census>,
    pub findings: Findings,
    pub unsolvable: &'a mut Unsolvable,
}

impl<A: Number> Backward<'_, '_, A> {
    /// Solves all stages, and gives what is left of the frontier.
    pub fn solve(
        mut self,
        game: &mut AnyGame,
        pool: &mut Pool<GameCopy>,
    ) -> Result<(Frontier<A>, Findings), Trouble> {
        let (budget, tally) = (self.setting.budget, self.schedule.tally);
        let worker = |_| Worker::new(self.arithmetic.clone(), self.schedule.library.clone());
        let mut workers = Vec::from_iter((0..budget.threads()).map(worker));
        let (began, mut unneeded) = (Instant::now(), BTreeSet::new());
        let (mut work_left, mut work_done, mut positions) = (tally.work, 0, 0);
        budget.report(Progress::new(Phase::Solving, 0).of(tally.positions));
        // A value that owns memory is not worth copying.
        if are_wide(tally.work, tally.positions) && !std::mem::needs_drop::<A::Cell>() {
            let new = |bits| DirectMap::new(bits, Cell::of(None), budget);
            self.frontier.direct = self.setting.order.direct_bits(game.key_words()).and_then(new);
        }
        while !self.schedule.stages.is_empty() {
            if let Some(census) = &mut self.census
                && self.findings.work_out_of_rows > tally.work / FAILED_PART
            {
                census.count(game, tally.cells / COUNTED_PART, 0)?;
            }
            let mut wave = self.open_wave(game.key_words())?;
            match self.solve_wave((game, &mut workers), pool, &mut wave) {
                Ok(work) => work_done += work,
                Err(trouble) => {
                    let restored = |Open { stage, values, .. }: Open<A>| Stage {
                        entries: values.entries.keys().to_vec(),
                        ..stage
                    };
                    if matches!(trouble, Trouble::NoValue(..)) {
                        self.schedule.stages.extend(wave.into_iter().rev().map(restored));
                    }
                    return Err(trouble);
                }
            }
            workers.iter_mut().for_each(|worker| self.findings.add(take(&mut worker.findings)));
            self.frontier.has_infinite |= self.findings.has_infinite;
            for open in wave {
                (work_left, positions) =
                    (work_left - open.stage.work, positions + open.stage.positions);
                self.findings.positions = positions;
                self.close(open, &mut unneeded)?;
            }
            let progress = Progress::new(Phase::Solving, positions).of(tally.positions);
            budget.report(progress.at_pace(began, work_done, work_left));
        }
        self.frontier.has_skipped = self.census.is_some_and(|it| it.all().is_some());
        self.frontier.trim(0);
        self.frontier.direct = None;
        Ok((self.frontier, self.findings))
    }

    /// Takes the last stage and those before it that can go with it, and makes room for their values.
    fn open_wave(&mut self, key_words: usize) -> Result<Vec<Open<A>>, Trouble> {
        let (Schedule { stages, account, .. }, budget) = (&mut *self.schedule, self.setting.budget);
        let highest = stages.last().map_or(0, |stage| stage.level);
        let (mut wave, mut work, mut all_cells) = (Vec::new(), 0, 0usize);
        while let Some(mut stage) =
            stages.pop_if(|it| wave.is_empty() || it.nearest > highest && work < WAVE_WORK)
        {
            let (count, spans, mut own_account) =
                (stage.cells(), take(&mut stage.spans), budget.account());
            account.release(8 * (stage.entries.len() + spans.len()));
            own_account.charge(16 * spans.len())?;
            let starts = spans.iter().scan(0usize, |end, span| {
                *end += span.len();
                Some(end.wrapping_sub(span.end as usize))
            });
            let (starts, cells) = (starts.collect(), self.frontier.room(count)?);
            let entries = KeyIndex::of(take(&mut stage.entries), key_words, budget)?;
            let mut values =
                Finished { entries, spans, starts, cells, inner: None, account: own_account };
            let mut recalls =
                self.sinks.iter_mut().map(|sink| sink.recall(self.setting.order, &mut values));
            let recalled = recalls.find_map(Result::transpose).transpose()?;
            self.findings = recalled.unwrap_or(self.findings);
            let remains = stage
                .task_ends
                .iter()
                .filter(|_| recalled.is_none())
                .map(|_| Remains::new())
                .collect();
            (work, all_cells) = (work + stage.work, all_cells.saturating_add(count));
            wave.push(Open { stage, values, remains });
        }
        self.frontier.trim(all_cells);
        Ok(wave)
    }

    /// Returns the work done.
    fn solve_wave(
        &self,
        workers: (&mut AnyGame, &mut [Worker<A>]),
        pool: &mut Pool<GameCopy>,
        wave: &mut [Open<A>],
    ) -> Result<u64, Trouble> {
        let (setting, frontier, key_words) = (self.setting, &self.frontier, workers.0.key_words());
        let (mut all, mut work) = (Vec::new(), 0);
        for Open { stage, values, remains } in
            wave.iter_mut().filter(|open| !open.remains.is_empty())
        {
            let (mut room, level) = (&mut values.cells[..], stage.level);
            let keeping =
                self.sinks.iter().map(|sink| sink.keeping(level)).max().unwrap_or(Keeping::Nothing);
            for (task, remains) in tasks(&stage.task_ends).zip(remains) {
                let entries = &values.entries.keys()[task.start * key_words..task.end * key_words];
                let spans = values.spans.get(task.clone()).unwrap_or_default();
                let count = spans.iter().map(|span| span.len()).sum::<usize>().max(task.len());
                let cells =
                    room.split_off_mut(..count).expect("a stage has room for all its entries");
                let work = stage.work / values.entries.len() as u64 * task.len() as u64;
                all.push(Task {
                    level,
                    entries,
                    spans,
                    cells,
                    frontier,
                    work,
                    keeping,
                    asked: None,
                    remains,
                });
            }
            work += stage.work;
        }
        let reachable = self.census.as_ref().and_then(|census| census.all());
        pool.each(workers, work.saturating_mul(A::COST), all.into_iter(), |game, worker, task| {
            worker.solve(game, setting, task, reachable)
        })?;
        Ok(work)
    }

    /// Shows a solved stage to the sinks, and puts it in the frontier. The levels that no stage to come
    /// reads are `unneeded`, and are dropped unless a sink has room for them.
    fn close(&mut self, open: Open<A>, unneeded: &mut BTreeSet<i64>) -> Result<(), Trouble> {
        let Open { stage: Stage { level, discovered, .. }, mut values, remains } = open;
        for mut own in remains {
            self.findings.work_out_of_rows += own.work_out_of_rows;
            own.unsolvable.drain(..).try_for_each(|(stop, key)| self.unsolvable.note(key, stop))?;
            own.heap.iter_mut().for_each(|heap| values.account.absorb(heap));
            own.take_kept().map(|kept| self.merge(*kept, &mut values)).transpose()?;
        }
        for sink in &mut *self.sinks {
            sink.take(self.setting.order, (level, &values), self.findings)?;
        }
        self.frontier.keep(level, values);
        unneeded.extend(
            discovered.into_iter().filter(|&it| !self.sinks.iter().any(|sink| sink.pins(it))),
        );
        let spare_bytes = self.sinks.iter().map(|sink| sink.spare_bytes()).max().unwrap_or(0);
        while (spare_bytes == 0 || self.frontier.bytes() > spare_bytes)
            && let Some(level) = unneeded.pop_last()
        {
            self.frontier.drop_level(level);
        }
        Ok(())
    }

    /// Adds what a task has `kept` to its `stage`, apart from what the entries tell.
    fn merge(&self, kept: Table<A>, stage: &mut Finished<A>) -> Result<(), Limit> {
        for number in 0..kept.cells.len() {
            let key = kept.index.key(number);
            let is_entry = |line: &[u64], place, _| stage.value(line, place).is_some();
            if kept.strategy.covers(number) || !self.setting.order.with_line(key, is_entry) {
                let new = || Table::new(key.len(), self.setting.budget).into();
                stage.inner.get_or_insert_with(new).insert(
                    &self.arithmetic,
                    key,
                    kept.copy(number),
                )?;
            }
        }
        Ok(())
    }
}
