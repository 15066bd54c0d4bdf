//! One thread's part in backward induction. It chooses the method for each of its tasks.

use std::sync::Arc;

use super::number::Number;
use super::positions::{Findings, ON_CYCLE, PositionSolver, Scope};
use super::rows::RowSolver;
use super::templates::{Library, Valuer};
use super::{Keeping, LARGE_TASK, Task};
use crate::backup::Turn;
use crate::budget::Limit;
use crate::model::direct_map::are_wide;
use crate::model::game::AnyGame;
use crate::model::key_index::KeyIndex;
use crate::model::order::Lines;
use crate::model::tape::NodeId;
use crate::model::trouble::Trouble;
use crate::number::cell::Cell;
use crate::scc::setting::Setting;

/// Scratch memory beyond this is given back after each task.
const KEPT_BYTES: usize = 4 << 20;

pub(crate) struct Worker<A: Number> {
    arithmetic: A,
    /// That of the schedule, if it has templates.
    library: Option<Arc<Library>>,
    rows: Option<Box<RowSolver<A>>>,
    positions: Option<Box<PositionSolver<A>>>,
    /// Since they were last taken.
    pub findings: Findings,
}

impl<A: Number> Worker<A> {
    pub fn new(arithmetic: A, library: Option<Arc<Library>>) -> Self {
        Self { arithmetic, library, rows: None, positions: None, findings: Findings::default() }
    }

    /// Solves `task`. If all `reachable` positions are given, it may leave other entries void.
    pub fn solve(
        &mut self,
        game: &mut AnyGame,
        setting: &Setting,
        mut task: Task<A>,
        reachable: Option<&KeyIndex>,
    ) -> Result<(), Trouble> {
        if setting.order.lines == Lines::Positions || !self.solve_rows(game, setting, &mut task)? {
            self.solve_positions(game, setting, &mut task, reachable)?;
        }
        let heap_bytes = self.arithmetic.heap_bytes_of(task.cells);
        if heap_bytes > 0 {
            task.remains.heap.insert(setting.budget.account()).charge(heap_bytes)?;
        }
        Ok(())
    }

    /// Tells whether rows have solved the task.
    fn solve_rows(
        &mut self,
        game: &mut AnyGame,
        setting: &Setting,
        task: &mut Task<A>,
    ) -> Result<bool, Trouble> {
        let new = || RowSolver::new(self.arithmetic.clone(), setting, game.key_words()).into();
        match self.rows.get_or_insert_with(new).solve(game, setting, task) {
            Ok(has_cycles) => {
                self.findings.is_iterated |= has_cycles;
                return Ok(true);
            }
            Err(Trouble::NotInRows | Trouble::NeedsAnalysis) => {}
            // What does not fit may lie where play never goes.
            Err(Trouble::Limit(Limit::Memory)) => self.rows = None,
            Err(trouble) => return Err(trouble),
        }
        task.remains.work_out_of_rows = task.work;
        drop(task.remains.take_kept());
        Ok(false)
    }

    fn solve_positions(
        &mut self,
        game: &mut AnyGame,
        setting: &Setting,
        task: &mut Task<A>,
        reachable: Option<&KeyIndex>,
    ) -> Result<(), Trouble> {
        let (arithmetic, key_words) = (&self.arithmetic, game.key_words());
        let new = || {
            let budget = setting.budget;
            let mut solver =
                PositionSolver::new(arithmetic.clone(), setting.objective, key_words, budget);
            solver.valuer =
                self.library.clone().map(|it| Valuer::new(it, key_words, budget).into());
            solver
        };
        let solver = self.positions.get_or_insert_with(|| new().into());
        let is_wide = are_wide(task.work, task.cells.len() as u64);
        let is_direct = setting.order.is_flat && setting.order.direct_bits(key_words).is_some();
        if is_wide && is_direct && back_up_tapes(solver, game, task)? {
            return Ok(());
        }
        let bulk = A::bulk(setting);
        let mut scope = Scope {
            stage: Some((task.level, task.frontier)),
            is_speculative: setting.order.lines == Lines::Rows,
            prefers_bulk: bulk.is_some(),
            ..Scope::all(setting)
        };
        let mut solved = search(solver, game, &mut scope, task, reachable);
        if let (Err(Trouble::NeedsBulk), Some(bulk)) = (&solved, bulk) {
            *task.remains.kept(key_words, setting.budget) = solver.take_solved()?;
            solved = bulk(game, setting, task).map(|findings| solver.findings.add(findings));
            // Bulk has read those values there, and has added what the task keeps.
            if task.keeping < Keeping::Cuts
                && let Some(all) =
                    task.remains.take_kept().filter(|_| task.keeping == Keeping::Plays)
            {
                *task.remains.kept(key_words, setting.budget) =
                    all.select(arithmetic, |number| all.strategy.covers(number))?;
            }
        }
        self.findings.add(std::mem::take(&mut solver.findings));
        task.remains.unsolvable = std::mem::take(&mut solver.unsolvable);
        solver.clear(KEPT_BYTES);
        solved
    }
}

/// Solves single positions that lead only to later stages, straight from their tapes. Wide turns seldom
/// share a shape. Tells whether each has a value, which one that can lead back to itself has not.
fn back_up_tapes<A: Number>(
    PositionSolver { backup, expander, .. }: &mut PositionSolver<A>,
    game: &mut AnyGame,
    Task { entries, cells, frontier, .. }: &mut Task<A>,
) -> Result<bool, Trouble> {
    for (key, cell) in entries.chunks_exact(game.key_words()).zip(&mut **cells) {
        expander.write(game, key)?;
        frontier.glance(&mut expander.tape);
        let exit = |key: &[u64]| {
            frontier.direct_exit(key).or_else(|| frontier.exit(frontier.order.level(key), key, 0))
        };
        let turn = Turn { tape: &expander.tape, fractions: game.fractions(), cell: &exit };
        *cell = backup.value(&turn, NodeId(0));
        if cell.get().is_none() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Solves the entries of `task` depth first.
fn search<A: Number>(
    solver: &mut PositionSolver<A>,
    game: &mut AnyGame,
    scope: &mut Scope<A>,
    task: &mut Task<A>,
    reachable: Option<&KeyIndex>,
) -> Result<(), Trouble> {
    let (setting, mut key) = (scope.setting, vec![0; game.key_words()]);
    solver.trail = (task.keeping > Keeping::Nothing).then(Vec::new);
    let mut cells = task.cells.iter_mut();
    for (entry, line) in task.entries.chunks_exact(key.len()).enumerate() {
        key.copy_from_slice(line);
        for (place, cell) in task.spans.get(entry).cloned().unwrap_or(0..1).zip(&mut cells) {
            setting.order.move_to(place.into(), &mut key);
            *cell = match reachable.is_none_or(|all| all.find(&key).is_some()) {
                true => solver.solve(game, scope, &key)?.clone(),
                false => Cell::of(None),
            };
        }
    }
    let (table, keeps_cuts) = (&solver.table, task.keeping >= Keeping::Cuts);
    let keeps_all = solver.solved > LARGE_TASK || task.hides_entry(key.len());
    for &item in solver.trail.iter().flatten() {
        let number = (item & !ON_CYCLE) as usize;
        // Every cycle has a position that is no afterstate.
        let is_cut = keeps_cuts
            && (item & ON_CYCLE != 0 || keeps_all)
            && !task.hides(table.index.key(number));
        if (is_cut || table.strategy.covers(number)) && table.cells[number].get().is_some() {
            let kept = task.remains.kept(key.len(), setting.budget);
            kept.insert(solver.backup.arithmetic(), table.index.key(number), table.copy(number))?;
        }
    }
    Ok(())
}
