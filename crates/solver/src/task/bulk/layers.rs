//! Solves the components of a task one depth after another.
//!
//! A component of some size is *copied out*, with the cells that it reads. Those lie anywhere in
//! memory, and their copies lie in the order in which they are read. Copies of one depth need
//! nothing of each other, so idle threads may take them. The values are the same either way.

use std::cmp::Reverse;
use std::sync::Mutex;

use super::analyst::Analyst;
use super::cells::Cell;
use super::layout::{Batch, Boundary};
use super::leaves::Leaves;
use super::sweeps::{Component, Ground, Sweeper};
use crate::budget::list::List;
use crate::budget::narrow;
use crate::budget::progress::{Phase, Progress};
use crate::model::trouble::Trouble;

/// A component with fewer leaves is solved in place.
const FEWEST_COPIED: usize = 1 << 13;
/// The components that are copied at one time have no more than a quarter of the task's leaves.
const COPIED_PART: usize = 4;
/// The leaves of solved turns are dropped once they are this many more than a quarter of all.
const KEPT_LEAVES: usize = 1 << 14;

/// Adds bounds for the turns of the `batches` to the `cells`, which begin with those of the exits.
pub(super) fn solve(
    ground: Ground,
    batches: &[Batch],
    mut leaves: Leaves,
    cells: &mut List<Cell>,
    analyst: &mut Analyst,
) -> Result<(), Trouble> {
    let (exits, all) = (cells.len(), batches.iter().map(|batch| u64::from(batch.turns)).sum());
    let (mut sweeper, most_copied) = (Sweeper::new(ground)?, leaves.len() / COPIED_PART);
    let (mut waiting, mut copied, mut end) = (Vec::new(), 0, 0);
    for batches in batches.split_inclusive(|batch| batch.ends != Boundary::Batch) {
        let (mut turns, mut size) = (0, 0);
        for batch in batches {
            turns += usize::from(batch.turns);
            size += usize::from(batch.turns) * ground.shapes.get(batch.shape).leaf_count;
        }
        if copied + size > most_copied {
            solve_copies(ground, &mut waiting, &leaves, cells, analyst)?;
        }
        if waiting.is_empty() {
            copied = 0;
            let done = (cells.len() - exits) as u64;
            super::report(ground.setting, Progress::new(Phase::Solving, done).of(all));
            if end > leaves.len() / 4 + KEPT_LEAVES {
                leaves.copy_within(end..leaves.len(), 0);
                leaves.truncate(leaves.len() - std::mem::take(&mut end));
            }
        }
        let component =
            Component { batches, cells: cells.len()..cells.len() + turns, leaves: end..end + size };
        end += size;
        cells.resize(component.cells.end, [0.0; 2])?;
        if analyst.must_take(&component, &leaves, cells) {
            analyst.solve(&component, &leaves, cells)?;
        } else if turns > 1 && (FEWEST_COPIED..=most_copied).contains(&size) {
            copied += size;
            waiting.push(component);
        } else {
            match sweeper.solve(&component, &leaves, cells) {
                Err(Trouble::NeedsAnalysis) => analyst.solve(&component, &leaves, cells)?,
                swept => swept?,
            }
        }
        if batches.last().is_some_and(|batch| batch.ends == Boundary::Depth) {
            solve_copies(ground, &mut waiting, &leaves, cells, analyst)?;
        }
    }
    Ok(())
}

/// Solves and forgets the `waiting` components, which read nothing of each other.
fn solve_copies(
    ground: Ground,
    waiting: &mut Vec<Component>,
    leaves: &Leaves,
    cells: &mut [Cell],
    analyst: &mut Analyst,
) -> Result<(), Trouble> {
    if waiting.is_empty() {
        return Ok(());
    }
    waiting.sort_by_key(|component| Reverse(component.leaves.len()));
    let (queue, known) = (Mutex::new(waiting.iter()), &*cells);
    let serve = || {
        let all = std::iter::from_fn(|| queue.lock().ok()?.next());
        Vec::from_iter(all.map(|it| (it, solve_copy(ground, it, leaves, known))))
    };
    let shares = ground.setting.idle.share(waiting.len() - 1, serve);
    let mut results = Vec::from_iter(shares.into_iter().flatten());
    results.sort_by_key(|(component, _)| component.cells.start);
    for (component, result) in results {
        match result {
            Err(Trouble::NeedsAnalysis) => analyst.solve(component, leaves, cells)?,
            values => cells[component.cells.clone()].copy_from_slice(&values?),
        }
    }
    waiting.clear();
    Ok(())
}

/// The cells of the members of `component`.
fn solve_copy(
    ground: Ground,
    component: &Component,
    leaves: &Leaves,
    known: &[Cell],
) -> Result<List<Cell>, Trouble> {
    let (first, members) = (component.cells.start, component.cells.len());
    let (mut own_leaves, mut outsiders) = (Leaves::new(ground.budget), List::new(ground.budget));
    let mut some = [0; 256];
    for start in component.leaves.clone().step_by(some.len()) {
        let some = &mut some[..(component.leaves.end - start).min(256)];
        for (own, place) in some.iter_mut().zip(start..) {
            let leaf = leaves.get(place);
            *own = match leaf.checked_sub(2 * first as u32) {
                Some(member) => member,
                None => {
                    outsiders.push(leaf / 2)?;
                    2 * (members + outsiders.len() - 1) as u32 + leaf % 2
                }
            };
        }
        own_leaves.extend(some)?;
    }
    let count = members + outsiders.len();
    narrow(2 * count)?;
    let copies = outsiders.iter().map(|&cell| known[cell as usize]);
    let mut cells =
        List::of(std::iter::repeat_n([0.0; 2], members).chain(copies), count, ground.budget)?;
    drop(outsiders);
    let own = Component { cells: 0..members, leaves: 0..own_leaves.len(), ..*component };
    Sweeper::new(ground)?.solve(&own, &own_leaves, &mut cells)?;
    drop(own_leaves);
    Ok(List::of(cells.iter().copied(), members, ground.budget)?)
}
