//! Forward reachability: goes through a game, level by level, to find its stages and to check its order.
//!
//! A stage is the lines of one level. Only its *entries* are remembered: the lines that earlier
//! stages lead to. The others are found again from those, when the stage is solved.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::take;
use std::ops::Range;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::census::Census;
use super::explorer::Explorer;
use crate::budget::progress::{Phase, Progress};
use crate::budget::{Account, Limit};
use crate::model::game::{AnyGame, GameCopy};
use crate::model::order::{Lines, Order};
use crate::model::trouble::Trouble;
use crate::pool::Pool;
use crate::scc::setting::Setting;
use crate::task::rows::hull;
use crate::task::tally::Tally;
use crate::task::templates::Library;

/// The work that a task usually has: enough to repay handing it out, and little enough for its
/// scratch memory to stay in the cache. It takes whole parts, so it may have much more.
const TASK_WORK: u64 = 1 << 14;
/// A long, thin game is one task, as a stage costs as much as this many positions do, or this much
/// work. The first few are free, since play spreads out slowly.
const POSITIONS_PER_STAGE: u64 = 16;
const WORK_PER_STAGE: u64 = 1 << 10;
const FREE_STAGES: u64 = 1 << 10;
const FIRST_MOST_RUNS: u64 = 1 << 15;
/// About the work of a run in a task that was left unfinished.
const WORK_PER_RUN: u64 = 256;
/// About what the lists of a level take beyond their items.
const LEVEL_BYTES: usize = 256;

/// Tells whether these places of a line of a level have values already.
pub(crate) type IsKnown<'a> = dyn Fn(i64, &[u64], &Range<u32>) -> bool + 'a;

pub(crate) struct Schedule {
    pub order: Arc<Order>,
    /// By rising level.
    pub stages: Vec<Stage>,
    pub tally: Tally,
    /// The templates, if its order has a tabulation.
    pub library: Option<Arc<Library>>,
    /// Pays for the stages.
    pub account: Account,
}

impl Schedule {
    /// The most cells of entries that are needed at one time.
    pub fn most_cells(&self) -> usize {
        let (mut live, mut sum, mut most) = (HashMap::new(), 0usize, 0);
        for stage in self.stages.iter().rev() {
            sum += *live.entry(stage.level).or_insert(stage.cells());
            most = most.max(sum);
            sum -= stage.discovered.iter().filter_map(|level| live.remove(level)).sum::<usize>();
        }
        most
    }
}

pub(crate) struct Stage {
    pub level: i64,
    /// The keys of the entries, by [rank](Order::rank) and then by key.
    pub entries: Vec<u64>,
    /// Where lines are rows: for each entry, the places that hold all that is read of it.
    pub spans: Vec<Range<u32>>,
    /// For each task, the number of entries up to its end.
    pub task_ends: Vec<usize>,
    /// The lowest of the other levels that it leads to.
    pub nearest: i64,
    /// The levels that it leads to, and that no earlier stage does.
    pub discovered: Vec<i64>,
    pub work: u64,
    pub positions: u64,
}

impl Stage {
    pub fn level_and_entries(&self) -> (i64, &[u64]) {
        (self.level, &self.entries)
    }

    /// How many values its entries have.
    pub fn cells(&self) -> usize {
        match self.spans[..] {
            [] => self.task_ends[self.task_ends.len() - 1],
            _ => self.spans.iter().map(|span| span.len()).sum(),
        }
    }
}

pub(super) struct Forward {
    /// By rising level.
    pub stages: Vec<Stage>,
    tally: Tally,
    /// Pays for the stages.
    account: Account,
    /// The levels that have entries, and no stage yet.
    waiting: BinaryHeap<Reverse<i64>>,
    /// The same, to look up.
    met: HashSet<i64>,
    explorers: Vec<Explorer>,
    library: Option<Arc<Library>>,
    key_words: usize,
    /// In the latest stage.
    work_per_entry: u64,
    /// How often a task of rows may run the rules before the census gets a turn.
    most_runs: u64,
}

impl Forward {
    /// A pass over all that play can reach from the positions `roots`. If the order `has_finer` rivals, a large task of
    /// single positions leaves it unfinished.
    pub fn new(setting: &Setting, roots: &[Vec<u64>], has_finer: bool) -> Result<Self, Trouble> {
        let (order, budget, key_words) = (setting.order, setting.budget, roots[0].len());
        let library = order.tabulation.as_ref().map(|_| Arc::new(Library::new(key_words, budget)));
        let explorer = |_| Explorer::new(setting, (key_words, has_finer), library.clone());
        let mut forward = Self {
            stages: Vec::new(),
            tally: Tally::default(),
            account: budget.account(),
            waiting: BinaryHeap::new(),
            met: HashSet::new(),
            explorers: (0..budget.threads()).map(explorer).collect(),
            library,
            key_words,
            work_per_entry: TASK_WORK,
            most_runs: FIRST_MOST_RUNS,
        };
        for mut root in roots.iter().cloned() {
            let (place, level) = order.locate(&mut root);
            let end = u32::try_from(place + 1).map_err(|_| Trouble::NotInRows)?;
            let places = (order.lines == Lines::Rows).then_some(end - 1..end);
            forward.explorers[0].found.note(level, &root, places)?;
        }
        forward.explorers[0].found.nearest = i64::MAX;
        forward.take_new_levels()?;
        Ok(forward)
    }

    /// Finds all stages. After a fault, the last is the one that has it.
    pub fn run(
        &mut self,
        game: &mut AnyGame,
        (pool, setting): (&mut Pool<GameCopy>, &Setting),
        is_known: Option<&IsKnown>,
        census: &mut Option<&mut Census>,
    ) -> Result<(), Trouble> {
        while let Some(Reverse(level)) = self.waiting.pop() {
            let stage = self.begin_stage(setting.order, level, is_known)?;
            if stage.entries.is_empty() {
                continue;
            }
            self.account.reserve(&mut self.stages, 1)?;
            self.stages.push(stage);
            self.explore(game, (pool, setting), census)?;
            let Tally { positions, work, .. } = self.tally;
            if setting.order.lines == Lines::Rows {
                self.tally.check_rows_pay()?;
            }
            census.as_mut().map(|census| census.check_rows(game, self.tally)).transpose()?;
            let paid = (positions / POSITIONS_PER_STAGE).max(work / WORK_PER_STAGE);
            if self.stages.len() as u64 > FREE_STAGES + paid {
                return Err(Trouble::ThinStages);
            }
            setting.budget.report(Progress::new(Phase::Exploring, positions));
        }
        Ok(())
    }

    /// Explores the latest stage.
    fn explore(
        &mut self,
        game: &mut AnyGame,
        (pool, setting): (&mut Pool<GameCopy>, &Setting),
        census: &mut Option<&mut Census>,
    ) -> Result<(), Trouble> {
        let Stage { level, entries, task_ends, .. } = &self.stages[self.stages.len() - 1];
        let (words, count) = (self.key_words, (entries.len() / self.key_words) as u64);
        loop {
            let tasks = tasks(task_ends).map(|task| &entries[task.start * words..task.end * words]);
            self.explorers
                .iter_mut()
                .for_each(|explorer| explorer.writer.most_runs = self.most_runs);
            let explore = |game: &mut AnyGame, explorer: &mut Explorer, entries| {
                explorer.explore(game, setting, *level, entries)
            };
            match pool.each(
                (game, &mut self.explorers),
                count * self.work_per_entry,
                tasks,
                explore,
            ) {
                Err(Trouble::Unfinished) if setting.order.lines == Lines::Rows => {}
                result => break result?,
            }
            // What has been noted will only be noted again.
            self.explorers.iter_mut().for_each(|explorer| explorer.tally = Tally::default());
            let spent =
                Tally { work: self.tally.work + WORK_PER_RUN * self.most_runs, ..self.tally };
            census.as_mut().map(|census| census.check_rows(game, spent)).transpose()?;
            self.most_runs = self.most_runs.saturating_mul(4);
        }
        let (before, discovered) = (self.tally, self.take_new_levels()?);
        let is_first = self.stages.len() == 1;
        let stage = self.stages.last_mut().expect("a stage has begun");
        // The roots are the successors of one position, so a task has far more of them than of other entries.
        let count = if is_first { stage.task_ends.len() as u64 } else { count };
        for explorer in &mut self.explorers {
            stage.nearest =
                stage.nearest.min(std::mem::replace(&mut explorer.found.nearest, i64::MAX));
            self.tally.add(take(&mut explorer.tally));
        }
        (stage.work, stage.positions) =
            (self.tally.work - before.work, self.tally.positions - before.positions);
        (stage.discovered, self.work_per_entry) = (discovered, (stage.work / count).max(1));
        Ok(())
    }

    /// Queues the levels that no explorer had met before the latest stage, and returns them.
    fn take_new_levels(&mut self) -> Result<Vec<i64>, Limit> {
        let mut levels: Vec<_> =
            self.explorers.iter_mut().flat_map(|it| it.found.new_levels.drain(..)).collect();
        levels.retain(|&level| self.met.insert(level));
        self.account.charge(levels.len() * LEVEL_BYTES)?;
        self.waiting.extend(levels.iter().copied().map(Reverse));
        Ok(levels)
    }

    /// The stage of `level`, with its tasks, and its entries that are not known.
    fn begin_stage(
        &mut self,
        order: &Order,
        level: i64,
        is_known: Option<&IsKnown>,
    ) -> Result<Stage, Limit> {
        self.met.remove(&level);
        let found: Vec<_> =
            self.explorers.iter_mut().filter_map(|it| it.found.take(level)).collect();
        let (mut sorted, mut working_memory) = (Vec::new(), self.account.budget().account());
        working_memory.reserve(&mut sorted, found.iter().map(|it| it.lines.len()).sum())?;
        // Each is its rank, the first word of its key, the explorer that found it, and its number there.
        for (explorer, entries) in (0u32..).zip(&found) {
            let keys = (0u32..).zip(entries.lines.keys().chunks_exact(self.key_words));
            sorted.extend(keys.map(|(number, key)| (order.rank(key), key[0], explorer, number)));
        }
        let key = |&(_, _, explorer, number): &(u64, u64, u32, u32)| {
            found[explorer as usize].lines.key(number as usize)
        };
        // This order takes no branches, and leaves little for the whole keys to settle.
        let head = |it: &(u64, u64, u32, u32)| (u128::from(it.0) << 64) | u128::from(it.1);
        sorted.sort_unstable_by_key(head);
        if self.key_words > 1 {
            for alike in sorted.chunk_by_mut(|a, b| head(a) == head(b)) {
                alike.sort_unstable_by_key(key);
            }
        }
        let span = |copies: &[(u64, u64, u32, u32)]| {
            let own = copies.iter().filter_map(|it| found[it.2 as usize].spans.get(it.3 as usize));
            own.cloned().reduce(|a, b| hull(&a, &b))
        };
        let is_known = |copies: &[(u64, u64, u32, u32)]| {
            is_known.is_some_and(|it| it(level, key(&copies[0]), &span(copies).unwrap_or(0..1)))
        };
        let is_same = |a: &(u64, u64, u32, u32), b: &_| {
            head(a) == head(b) && key(a)[1..].iter().eq(&key(b)[1..])
        };
        let copies = || sorted.chunk_by(is_same).filter(|copies| !is_known(copies));
        let (count, has_spans) = (copies().count(), order.lines == Lines::Rows);
        self.account.charge(8 * count * (self.key_words + usize::from(has_spans)))?;
        let mut entries = Vec::with_capacity(count * self.key_words);
        let mut spans = Vec::with_capacity(if has_spans { count } else { 0 });
        let (mut task_ends, mut part) = (Vec::new(), None);
        let usual = (TASK_WORK / self.work_per_entry).max(1) as usize;
        for (place, copies) in copies().enumerate() {
            let is_new_part = part.replace(copies[0].0) != Some(copies[0].0) || order.is_flat;
            let first = task_ends.last().copied().unwrap_or(0);
            if is_new_part && place - first >= task_entries(count - first, usual) {
                task_ends.push(place);
            }
            entries.extend(key(&copies[0]).iter().copied());
            spans.extend(span(copies));
        }
        task_ends.push(count);
        Ok(Stage {
            level,
            entries,
            spans,
            task_ends,
            nearest: i64::MAX,
            discovered: Vec::new(),
            work: 0,
            positions: 0,
        })
    }

    /// Frees what only this pass needed.
    pub fn finish(self, order: Arc<Order>) -> Schedule {
        let Self { stages, tally, library, account, .. } = self;
        Schedule { order, stages, tally, library, account }
    }
}

/// How many of the entries that are `left` of a stage the next task should take. The last tasks are
/// the smallest, so that threads finish together.
#[inline]
fn task_entries(left: usize, usual: usize) -> usize {
    (left / 3).clamp(usual.div_ceil(4), 2 * usual - 1)
}

/// The entries of each task, by their places.
pub(crate) fn tasks(ends: &[usize]) -> impl ExactSizeIterator<Item = Range<usize>> {
    (0..ends.len()).map(|task| task.checked_sub(1).map_or(0, |it| ends[it])..ends[task])
}
