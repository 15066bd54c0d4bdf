//! Goes forward through a game, level by level, to find its stages and to check its order.
//!
//! A stage is the lines of one level. Only its *entries* are remembered: the lines that earlier
//! stages lead to. The others are found again from those, when the stage is solved.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::take;

use hashbrown::{HashMap, HashSet};

use super::order::{Lines, Order};
use super::scribe::Scribe;
use super::team::Team;
use super::trouble::Trouble;
use crate::budget::{Account, Budget, Limit};
use crate::game::Game;
use crate::key_index::{KeyIndex, copy_key};
use crate::tape::Kind;

/// The work that a task should have: enough to repay handing it out, and little enough for its
/// scratch memory to stay in the cache. It takes whole parts, so it may have much more.
const TASK_WORK: u64 = 1 << 14;
/// Rows are given up once the rules have run more than once for this many positions, allowing
/// for a slow start.
const POSITIONS_PER_RUN: u64 = 4;
const SLOW_START: u64 = 1 << 10;
/// About what the lists of a level take beyond their items.
const LEVEL_BYTES: usize = 256;

pub(super) struct Stage {
    pub level: i64,
    /// The keys of the entries, by part and then by key.
    pub entries: Vec<u64>,
    /// For each task, the number of entries up to its end.
    pub task_ends: Vec<usize>,
    /// The lowest of the other levels that it leads to.
    pub nearest: i64,
    /// The levels that it leads to, and that no earlier stage does.
    pub discovered: Vec<i64>,
    pub work: u64,
}

/// How much a survey has seen.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub lines: u64,
    pub runs: u64,
    pub positions: u64,
}

impl Tally {
    fn add(&mut self, other: Self) {
        self.lines += other.lines;
        self.runs += other.runs;
        self.positions += other.positions;
    }
}

/// What one thread needs, and what it has found.
struct Scout {
    scribe: Scribe,
    /// The lines of the present task.
    lines: KeyIndex,
    /// The one that is being explored.
    line: Vec<u64>,
    found: Found,
    /// Since the last stage ended.
    tally: Tally,
}

/// The entries of later levels, as one thread has found them.
struct Found {
    levels: HashMap<i64, KeyIndex>,
    /// These two are since the last stage ended.
    new_levels: Vec<i64>,
    nearest: i64,
    budget: Budget,
}

impl Found {
    #[inline(always)]
    fn note(&mut self, level: i64, line: &[u64]) -> Result<(), Limit> {
        self.nearest = self.nearest.min(level);
        let entries = self.levels.entry(level).or_insert_with(|| {
            self.new_levels.push(level);
            KeyIndex::new(line.len(), &self.budget)
        });
        entries.number(line).map(drop)
    }
}

impl Scout {
    /// Finds all the lines that `entries` lead to within `level`, and notes those beyond.
    fn explore(
        &mut self,
        game: &mut impl Game,
        order: &Order,
        level: i64,
        entries: &[u64],
    ) -> Result<(), Trouble> {
        let Self { scribe, lines, line, found, .. } = self;
        lines.clear();
        for entry in entries.chunks_exact(line.len()) {
            lines.number(entry)?;
        }
        let mut tally = Tally::default();
        while (tally.lines as usize) < lines.len() {
            copy_key(lines.key(tally.lines as usize), line);
            let (length, view, mut place) = (order.length(line), order.seen_from(line, level), 0);
            while place < length {
                let run = scribe.write(game, order, line, place)?;
                for node in scribe.tape.nodes_mut() {
                    match node.kind() {
                        Kind::Goto | Kind::Pass => {}
                        Kind::Together => return Err(Trouble::NeedsWalk),
                        _ => continue,
                    }
                    let other = node.payload;
                    let (known, (its_place, its_level)) = (lines.len(), view.locate(other));
                    let is_in_order = if its_level != level {
                        its_level > level && found.note(its_level, other).map(|()| true)?
                    } else if order.is_flat {
                        other.iter().zip(&*line).all(|(a, b)| a == b)
                    } else {
                        (lines.number(other)? as usize) < known
                            || view.is_near(other)
                            || order.part(other) == order.part(line)
                    };
                    if !is_in_order {
                        order.move_to(its_place, other);
                        return Err(Trouble::Disorder(scribe.key.clone(), other.to_vec()));
                    }
                }
                place += run.length;
                tally.add(Tally { lines: 0, runs: 1, positions: run.length });
                check_rows_pay(order, tally)?;
            }
            tally.lines += 1;
        }
        self.tally.add(tally);
        Ok(())
    }
}

fn check_rows_pay(order: &Order, tally: Tally) -> Result<(), Trouble> {
    let pays = tally.runs <= SLOW_START + tally.positions / POSITIONS_PER_RUN;
    if pays || order.lines == Lines::Positions { Ok(()) } else { Err(Trouble::NotInRows) }
}

pub(super) struct Survey {
    /// By rising level.
    pub stages: Vec<Stage>,
    pub tally: Tally,
    /// Pays for the stages.
    pub account: Account,
    /// The levels that have entries, and no stage yet.
    waiting: BinaryHeap<Reverse<i64>>,
    /// The same, to look up.
    met: HashSet<i64>,
    scouts: Vec<Scout>,
    key_words: usize,
    /// In the latest stage.
    work_per_entry: u64,
}

impl Survey {
    /// A survey of all that play can reach from the positions `roots`.
    pub fn new(order: &Order, roots: &[Vec<u64>], budget: &Budget) -> Result<Self, Limit> {
        let key_words = roots[0].len();
        let scout = |_| Scout {
            scribe: Scribe::new(key_words, budget),
            lines: KeyIndex::new(key_words, budget),
            line: vec![0; key_words],
            found: Found {
                levels: HashMap::new(),
                new_levels: Vec::new(),
                nearest: i64::MAX,
                budget: budget.clone(),
            },
            tally: Tally::default(),
        };
        let mut survey = Self {
            stages: Vec::new(),
            tally: Tally::default(),
            account: budget.account(),
            waiting: BinaryHeap::new(),
            met: HashSet::new(),
            scouts: (0..budget.threads()).map(scout).collect(),
            key_words,
            work_per_entry: TASK_WORK,
        };
        for mut root in roots.iter().cloned() {
            let (_, level) = order.locate(&mut root);
            survey.scouts[0].found.note(level, &root)?;
        }
        survey.scouts[0].found.nearest = i64::MAX;
        survey.take_new_levels()?;
        Ok(survey)
    }

    /// Surveys the next stage, and tells whether there was one.
    pub fn advance<G: Game + Send>(
        &mut self,
        game: &mut G,
        team: &mut Team<G>,
        order: &Order,
    ) -> Result<bool, Trouble> {
        let Some(Reverse(level)) = self.waiting.pop() else { return Ok(false) };
        let (entries, task_ends) = self.take_entries(order, level)?;
        let key_words = self.key_words;
        let count = (entries.len() / key_words) as u64;
        let work_so_far = |scouts: &[Scout]| scouts.iter().map(|it| it.scribe.work).sum::<u64>();
        let work_before = work_so_far(&self.scouts);
        // Where all is one part, solving it finds out just as much.
        if !order.is_trivial || order.lines == Lines::Rows {
            let tasks = tasks(&task_ends)
                .map(|task| &entries[task.start * key_words..task.end * key_words]);
            team.each(
                (game, &mut self.scouts),
                count * self.work_per_entry,
                tasks,
                |game, scout, entries| scout.explore(game, order, level, entries),
            )?;
        }
        let (work, mut nearest) = (work_so_far(&self.scouts) - work_before, i64::MAX);
        for scout in &mut self.scouts {
            nearest = nearest.min(std::mem::replace(&mut scout.found.nearest, i64::MAX));
            self.tally.add(take(&mut scout.tally));
        }
        self.work_per_entry = (work / count).max(1);
        let discovered = self.take_new_levels()?;
        self.account.reserve(&mut self.stages, 1)?;
        self.stages.push(Stage { level, entries, task_ends, nearest, discovered, work });
        check_rows_pay(order, self.tally).map(|()| true)
    }

    /// Queues the levels that no scout had met before the latest stage, and returns them.
    fn take_new_levels(&mut self) -> Result<Vec<i64>, Limit> {
        let mut levels: Vec<_> =
            self.scouts.iter_mut().flat_map(|it| it.found.new_levels.drain(..)).collect();
        levels.retain(|&level| self.met.insert(level));
        self.account.charge(levels.len() * LEVEL_BYTES)?;
        self.waiting.extend(levels.iter().copied().map(Reverse));
        Ok(levels)
    }

    /// The entries of `level` in their order, and where its tasks end.
    fn take_entries(&mut self, order: &Order, level: i64) -> Result<(Vec<u64>, Vec<usize>), Limit> {
        self.met.remove(&level);
        let found: Vec<_> =
            self.scouts.iter_mut().filter_map(|it| it.found.levels.remove(&level)).collect();
        let (mut sorted, mut working_memory) = (Vec::new(), self.account.budget().account());
        working_memory.reserve(&mut sorted, found.iter().map(KeyIndex::len).sum())?;
        let keys = found.iter().flat_map(|index| index.keys().chunks_exact(self.key_words));
        sorted.extend(keys.map(|key| (order.part(key), key)));
        sorted.sort_unstable();
        sorted.dedup();
        self.account.charge(8 * sorted.len() * self.key_words)?;
        let mut entries = Vec::with_capacity(sorted.len() * self.key_words);
        let (mut ends, per_task) = (Vec::new(), (TASK_WORK / self.work_per_entry) as usize);
        for part in sorted.chunk_by(|a, b| a.0 == b.0 && !order.is_flat) {
            entries.extend(part.iter().flat_map(|(_, key)| *key));
            let count = entries.len() / self.key_words;
            if count == sorted.len() || count - ends.last().unwrap_or(&0) >= per_task {
                ends.push(count);
            }
        }
        Ok((entries, ends))
    }

    /// Frees what only the survey needed.
    pub fn finish(self) -> (Vec<Stage>, Account) {
        (self.stages, self.account)
    }
}

/// The entries of each task, by their places.
pub(super) fn tasks(ends: &[usize]) -> impl ExactSizeIterator<Item = std::ops::Range<usize>> {
    (0..ends.len()).map(|task| task.checked_sub(1).map_or(0, |it| ends[it])..ends[task])
}
