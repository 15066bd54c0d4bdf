//! Solves a task whose lines are rows.
//!
//! A row also holds positions that play cannot reach. Where the rules go wrong the cell is void, and so
//! is all that is backed up from it. So a root is void only if play can reach a position without a value.

mod backer;
mod chain;
mod drift;
mod feedback;
pub(crate) mod follow;
mod gather;
mod homes;
mod kernel;
mod linear;
mod pairs;
mod reach;
mod rewrite;
mod simple;
mod sweep;
mod turns;
mod vector;
mod writer;

pub(crate) use self::backer::RowKernel;
use self::backer::{Backer, Scratch};
pub(crate) use self::gather::{Beyond, Brief};
use self::homes::Homes;
use self::kernel::ALIGNED;
pub(crate) use self::reach::hull;
use self::turns::Home;
pub(crate) use self::writer::Writer;
use super::frontier::Frontier;
use super::{Keeping, LARGE_TASK, Task};
use crate::backup::vector::WIDEST;
use crate::budget::clock::Clock;
use crate::budget::{Account, Limit, narrow};
use crate::model::game::AnyGame;
use crate::model::trouble::Trouble;
use crate::number::Arithmetic;
use crate::number::cell::Cell;
use crate::scc::search::Search;
use crate::scc::setting::Setting;

/// About what a row takes while its task is solved, beside its cells and turns.
const BYTES_PER_ROW: usize = 64;

/// The `cells` from the first that begins a line of the cache, if they are intervals of doubles.
fn aligned<C>(cells: &mut [C]) -> &mut [C] {
    let skipped = (cells.as_ptr().addr().wrapping_neg() / size_of::<C>()) % ALIGNED;
    &mut cells[skipped..]
}

impl<A: Arithmetic> Beyond<A::Cell> for &Frontier<A> {
    const HAS_VALUES: bool = true;

    #[inline(always)]
    fn read(&mut self, level: i64, line: &[u64], place: u32) -> Result<A::Cell, Limit> {
        Ok(self.cells_from(level, line, place as usize)[0].clone())
    }
}

/// A task whose rows have all been backed up.
struct Solved<'a, 'b, A: RowKernel> {
    backer: &'a Backer<'b, A>,
    /// In the order of their backups.
    rows: &'a [u32],
    /// The sorted cells that cut its cycles.
    feedback: &'a [u32],
    positions: u64,
}

/// One thread's memory for such tasks.
pub(crate) struct RowSolver<A: RowKernel> {
    writer: Writer<A>,
    search: Search,
    /// The rows, by SCC. Within one, a row follows all that it leads to, but for those that the search
    /// came by.
    rows: Vec<u32>,
    /// Where each SCC ends.
    ends: Vec<usize>,
    /// The first cell of each row.
    starts: Vec<u32>,
    cells: Vec<A::Cell>,
    stack: Vec<A::Cell>,
    clock: Clock,
    account: Account,
}

impl<A: RowKernel> RowSolver<A> {
    pub fn new(arithmetic: A, setting: &Setting, key_words: usize) -> Self {
        let budget = setting.budget;
        Self {
            writer: Writer::new(arithmetic, setting.objective, key_words, budget),
            search: Search::new(budget),
            rows: Vec::new(),
            ends: Vec::new(),
            starts: Vec::new(),
            cells: Vec::new(),
            stack: Vec::new(),
            clock: Clock::new(budget),
            account: budget.account(),
        }
    }

    /// Solves `task`, and tells whether it has a cycle.
    pub fn solve(
        &mut self,
        game: &mut AnyGame,
        setting: &Setting,
        task: &mut Task<A>,
    ) -> Result<bool, Trouble> {
        self.back_up(
            game,
            setting,
            (task.level, task.entries, task.frontier),
            false,
            |_, solved| {
                let Solved { backer, rows, feedback, positions } = solved;
                let mut wanted = &mut task.cells[..];
                for (&row, span) in backer.writer.reach.own.iter().zip(task.spans) {
                    let own =
                        wanted.split_off_mut(..span.len()).expect("a task has room for its spans");
                    let first = backer.homes.starts[row as usize] + span.start;
                    own.clone_from_slice(&backer.cells[first as usize..][..span.len()]);
                }
                if task.keeping >= Keeping::Cuts {
                    let is_large =
                        positions > LARGE_TASK && most_reached(backer.writer, rows) > LARGE_TASK;
                    let cuts = (!is_large).then(|| cuts(backer, rows, feedback));
                    let cuts = cuts.filter(|cuts| !hides_any(backer, (rows, cuts), task));
                    if cuts.as_ref().is_none_or(|cuts| !cuts.is_empty()) {
                        keep(backer, rows, cuts.as_deref(), task)?;
                    }
                }
                Ok(!feedback.is_empty())
            },
        )
    }

    /// Backs up the rows of the task that has these `entries` of `level`, and shows them to `then`. If it
    /// `is_solved` already, the frontier has its stage too.
    fn back_up<T>(
        &mut self,
        game: &mut AnyGame,
        setting: &Setting,
        (level, entries, frontier): (i64, &[u64], &Frontier<A>),
        is_solved: bool,
        then: impl FnOnce(&mut AnyGame, Solved<A>) -> Result<T, Trouble>,
    ) -> Result<T, Trouble> {
        let mut brief = Brief { setting, level, beyond: frontier };
        let positions = self.writer.write(game, entries, &mut brief)?.positions;
        let stack_cells = chain::SCRATCH.max(WIDEST * self.writer.shapes.most_operations);
        let mut account = setting.budget.account();
        account.charge(
            BYTES_PER_ROW * self.writer.reach.rows.len() + size_of::<A::Cell>() * stack_cells,
        )?;
        self.place_rows(setting.order.may_have_columns())?;
        self.stack.resize(stack_cells + ALIGNED, Cell::blank());
        let Self { writer, rows, ends, starts, cells, stack, clock, .. } = self;
        let (reach, mut line) = (&writer.reach, writer.expander.key.clone());
        let later = Vec::from_iter(reach.later.iter().map(|later| {
            reach.key_of_later(later, &mut line);
            let first = later.span.start;
            (first, frontier.cells_from(later.level, &line, first as usize))
        }));
        let read = later.iter().zip(&reach.later).flat_map(|(own, it)| &own.1[..it.span.len()]);
        let has_infinite =
            frontier.has_infinite && read.chain(&writer.stored).any(Cell::is_infinite);
        let mut backer = Backer {
            setting,
            writer,
            homes: Homes { later: &later, starts, stored: &writer.stored },
            cells: aligned(cells),
            has_infinite,
            clock,
            scratch: Scratch::new(aligned(stack)),
            account,
        };
        let (mut feedback, mut first) = (Vec::new(), 0);
        for &end in &*ends {
            solve_component(
                &mut backer,
                &rows[std::mem::replace(&mut first, end)..end],
                &mut feedback,
                is_solved.then_some(frontier),
            )?;
        }
        then(game, Solved { backer: &backer, rows, feedback: &feedback, positions })
    }

    /// Puts the rows in the order in which they are backed up, and gives them their cells. Where they
    /// `may_have_columns`, their SCCs may be large.
    fn place_rows(&mut self, may_have_columns: bool) -> Result<(), Limit> {
        let Self { writer, search, rows, ends, starts, .. } = self;
        rows.clear();
        ends.clear();
        search.reset(writer.reach.rows.len())?;
        let edges = |row: u32, done: usize| {
            writer.turns(row).1[done..]
                .iter()
                .map(|leaf| (leaf.home == Home::Own).then_some(leaf.index))
        };
        search.for_each(writer.reach.own.iter().copied(), edges, |members, _| {
            members.iter().for_each(|&row| rows.push(row));
            ends.push(rows.len());
            Ok(())
        })?;
        if may_have_columns {
            sweep::arrange(writer, search, (rows, ends))?;
        }
        starts.resize(writer.reach.rows.len(), 0);
        let mut end = 0usize;
        for &row in &*rows {
            starts[row as usize] = end as u32;
            end += (writer.reach.rows[row as usize].length as usize).next_multiple_of(ALIGNED);
        }
        narrow(end)?;
        if std::mem::needs_drop::<A::Cell>() {
            self.cells.clear();
        }
        if let Some(missing) = (end + ALIGNED).checked_sub(self.cells.len()) {
            self.account.reserve(&mut self.cells, missing)?;
            self.cells.resize(end + ALIGNED, Cell::blank());
        }
        Ok(())
    }
}

/// Backs up the `members` of an SCC of rows. If their cells form cycles, it adds a sorted feedback
/// vertex set to `feedback`.
#[inline]
fn solve_component<A: RowKernel>(
    backer: &mut Backer<A>,
    members: &[u32],
    feedback: &mut Vec<u32>,
    known: Option<&Frontier<A>>,
) -> Result<(), Trouble> {
    if let &[row] = members {
        if !backer.writer.reach.rows[row as usize].reads_itself {
            return backer.back_up(row, false);
        }
        let mut own = Vec::new();
        if let (is_downward, []) = (backer.direction(row, &mut own)?, &own[..]) {
            return backer.back_up(row, is_downward);
        }
    }
    let (mut rows, mut own) = (Vec::with_capacity(members.len()), Vec::new());
    for &row in members {
        rows.push((row, backer.direction(row, &mut own)?));
        backer.add_early_cells_of_others(row, &mut own)?;
    }
    own.sort_unstable();
    own.dedup();
    feedback::solve(backer, &rows, &own, known)?;
    feedback.append(&mut own);
    Ok(())
}

/// At least as many positions of the `rows` as any one of them leads to. Where no leaf shifts a run along its
/// row, play stays at its own place, or goes to one of a few fixed places.
fn most_reached<A: RowKernel>(writer: &Writer<A>, rows: &[u32]) -> u64 {
    let mut fixed = hashbrown::HashSet::new();
    for &row in rows {
        let (turns, leaves) = writer.turns(row);
        for turn in turns {
            for leaf in turns::slice(leaves, &turn.leaves).iter().filter(|it| it.home == Home::Own)
            {
                match (leaf.place == turn.places.start, leaf.slides) {
                    (true, true) => {}
                    (false, true) => return u64::MAX,
                    (true, false) if turn.places.len() == 1 => {}
                    (_, false) => _ = fixed.insert(leaf.place),
                }
            }
        }
    }
    rows.len() as u64 * (1 + fixed.len() as u64)
}

/// The sorted cells of the `rows` that cut all cycles: the `feedback` cells, and those with a self-loop.
fn cuts<A: RowKernel>(backer: &Backer<A>, rows: &[u32], feedback: &[u32]) -> Vec<u32> {
    let mut cuts = feedback.to_vec();
    for &row in rows {
        let (start, turns) = (backer.homes.starts[row as usize], backer.writer.turns(row).0);
        let places = turns.iter().filter(|turn| turn.is_divided).flat_map(|it| it.places.clone());
        cuts.extend(places.map(|place| start + place));
    }
    cuts.sort_unstable();
    cuts.dedup();
    cuts
}

/// Whether `task` hides an entry, or any of the sorted `cuts` of its `rows`.
fn hides_any<A: RowKernel>(
    backer: &Backer<A>,
    (rows, cuts): (&[u32], &[u32]),
    task: &Task<A>,
) -> bool {
    if !backer.setting.order.has_afterstates {
        return false;
    }
    let mut key = backer.writer.expander.key.clone();
    task.hides_entry(key.len())
        || cuts.iter().any(|&cell| {
            backer
                .writer
                .reach
                .key(rows[rows.partition_point(|&row| backer.end_of(row) <= cell)], &mut key);
            task.hides(&key)
        })
}

/// Keeps the cells of the `rows`: all of them, or `only` these, which are sorted.
fn keep<A: RowKernel>(
    backer: &Backer<A>,
    rows: &[u32],
    mut only: Option<&[u32]>,
    task: &mut Task<A>,
) -> Result<(), Limit> {
    let (setting, mut key) = (backer.setting, backer.writer.expander.key.clone());
    for &row in rows {
        let (start, end) = (backer.homes.starts[row as usize], backer.end_of(row));
        let some = only
            .as_mut()
            .and_then(|cells| cells.split_off(..cells.partition_point(|&it| it < end)));
        let all = if some.is_some() { 0..0 } else { start..end };
        backer.writer.reach.key(row, &mut key);
        if task.hides(&key) {
            continue;
        }
        let kept = task.remains.kept(key.len(), setting.budget);
        for number in all.chain(some.into_iter().flatten().copied()) {
            let cell = &backer.cells[number as usize];
            if cell.get().is_some() {
                setting.order.move_to((number - start).into(), &mut key);
                kept.insert(backer.writer.backup.arithmetic(), &key, (cell.clone(), None))?;
            }
        }
    }
    Ok(())
}
