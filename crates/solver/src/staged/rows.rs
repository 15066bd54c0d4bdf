//! Solves a task whose lines are rows.
//!
//! A row also holds positions that play cannot reach. Where the rules go wrong the value is NaN,
//! and so is all that is backed up from it. It matters only if it reaches a root.

use std::ops::Range;

use super::amounts::Amounts;
use super::kernel::{Kernel, Place, Source, WIDEST};
use super::scribe::{Run, Scribe};
use super::shape::Shapes;
use super::task::{Setting, Task};
use super::trouble::Trouble;
use crate::arithmetic::unit::Ends;
use crate::budget::{Account, Budget, Limit};
use crate::fraction::Ratio;
use crate::game::Game;
use crate::key_index::KeyIndex;
use crate::tape::Kind;

/// A leaf of the turn of a run.
#[derive(Clone, Copy)]
enum Leaf<'a> {
    Known(Source<'a>),
    /// A position in a row of this task, for the first position of the run.
    Inner {
        row: u32,
        place: usize,
        slides: bool,
        passes: bool,
    },
}

/// The turns of a task's rows.
#[derive(Default)]
struct Written<'a> {
    leaves: Vec<Leaf<'a>>,
    /// Each with its shape and its first leaf.
    runs: Vec<(Run, u32, usize)>,
    /// The runs and the leaves of each row.
    rows: Vec<[Range<usize>; 2]>,
}

/// One thread's memory for such tasks.
pub(super) struct RowSolver {
    scribe: Scribe,
    shapes: Shapes,
    amounts: Amounts,
    /// Numbers the rows of the task, the entries first.
    rows: KeyIndex,
    /// The values of the rows that are no entries.
    scratch: Vec<Ends>,
    /// For the kernel.
    stack: Vec<Ends>,
    /// The leaves, runs and rows of the last task. The next one likely has as many.
    sizes: [usize; 3],
    pub positions: u64,
    account: Account,
}

impl RowSolver {
    pub fn new(key_words: usize, budget: &Budget) -> Self {
        Self {
            scribe: Scribe::new(key_words, budget),
            shapes: Shapes::new(budget),
            amounts: Amounts::default(),
            rows: KeyIndex::new(key_words, budget),
            scratch: Vec::new(),
            stack: Vec::new(),
            sizes: [0; 3],
            positions: 0,
            account: budget.account(),
        }
    }

    pub fn solve(
        &mut self,
        game: &mut impl Game,
        setting: &Setting,
        task: Task,
    ) -> Result<(), Trouble> {
        let mut account = self.account.budget().account();
        let written = self.write(game, setting, &task, &mut account)?;
        let length = |row| setting.order.length(self.rows.key(row)) as usize;
        let entries = task.entries.len() / self.scribe.key.len();
        let inner = (entries..self.rows.len()).map(length).fold(0, usize::saturating_add);
        if let Some(missing) = inner.checked_sub(self.scratch.len()) {
            self.account.reserve(&mut self.scratch, missing)?;
            self.scratch.resize(inner, [0.0; 2]);
        }
        account.charge(64 * self.rows.len())?;
        let mut rooms = [task.values, &mut self.scratch[..]];
        let carve = |row| rooms[usize::from(row >= entries)].split_off_mut(..length(row));
        let mut unsolved: Vec<_> = (0..self.rows.len()).map(carve).collect();
        let mut solved: Vec<&[Ends]> = vec![&[]; self.rows.len()];
        account.charge(WIDEST * size_of::<Ends>() * self.shapes.most_operations)?;
        self.stack.resize(WIDEST * self.shapes.most_operations, [0.0; 2]);
        let mut backer = Backer {
            setting,
            written: &written,
            shapes: &self.shapes,
            scribe: &mut self.scribe,
            stack: &mut self.stack,
            sources: Vec::new(),
        };
        for row in postorder(&written)? {
            let values = unsolved[row].take().expect("each row has room, and comes once");
            backer.back_up(row, values, &solved)?;
            self.positions += values.len() as u64;
            solved[row] = values;
        }
        Ok(())
    }

    /// Writes the turns of the entries, and of all the rows that they lead to within the stage.
    fn write<'a>(
        &mut self,
        game: &mut impl Game,
        setting: &Setting,
        task: &Task<'a>,
        account: &mut Account,
    ) -> Result<Written<'a>, Trouble> {
        self.shapes.trim();
        self.rows.clear();
        for entry in task.entries.chunks_exact(self.scribe.key.len()) {
            self.rows.number(entry)?;
        }
        let mut written = Written::default();
        account.reserve(&mut written.leaves, self.sizes[0])?;
        account.reserve(&mut written.runs, self.sizes[1])?;
        account.reserve(&mut written.rows, self.sizes[2])?;
        while written.rows.len() < self.rows.len() {
            let (row, mut place) = (written.rows.len(), 0);
            let (first_run, first_leaf) = (written.runs.len(), written.leaves.len());
            while place < setting.order.length(self.rows.key(row)) {
                let run = self.scribe.write(game, setting.order, self.rows.key(row), place)?;
                let (mut shape, first_leaf) = (0, written.leaves.len());
                if !run.is_faulty {
                    shape = self.shapes.number(&mut self.scribe.tape, game.fractions())?;
                    account.reserve(&mut written.leaves, self.shapes.get(shape).leaves.len())?;
                    self.write_leaves(game, setting, task, shape, &mut written.leaves)?;
                }
                account.reserve(&mut written.runs, 1)?;
                written.runs.push((run, shape, first_leaf));
                place += run.length;
            }
            account.reserve(&mut written.rows, 1)?;
            written.rows.push([first_run..written.runs.len(), first_leaf..written.leaves.len()]);
        }
        self.sizes = [written.leaves.len(), written.runs.len(), written.rows.len()];
        Ok(written)
    }

    #[inline]
    fn write_leaves<'a>(
        &mut self,
        game: &impl Game,
        setting: &Setting,
        task: &Task<'a>,
        shape: u32,
        leaves: &mut Vec<Leaf<'a>>,
    ) -> Result<(), Limit> {
        let Scribe { tape, key, .. } = &mut self.scribe;
        // The view would be the same from any position of the row.
        let view = setting.order.seen_from(key, task.level);
        let (shape, amounts) = (self.shapes.get(shape), &mut self.amounts);
        for &node in &shape.leaves {
            let node = tape.node_mut(node);
            let (kind, slides) = (node.kind(), node.slides());
            if !kind.is_successor() {
                let amount = amounts.interval(Ratio(node.payload[0]), game.fractions());
                leaves.push(Leaf::Known(Source { place: Place::Fixed(amount), passes: false }));
                continue;
            }
            let (place, level) = view.locate(node.payload);
            let (place, passes) = (place as usize, kind == Kind::Pass);
            leaves.push(if level == task.level {
                Leaf::Inner { row: self.rows.number(node.payload)?, place, slides, passes }
            } else {
                Leaf::Known(source(
                    &task.shelf.values(level, node.payload)[place..],
                    slides,
                    passes,
                ))
            });
        }
        Ok(())
    }
}

/// The source for a successor whose value is the first of `values` at the start of the run.
#[inline(always)]
fn source(values: &[Ends], slides: bool, passes: bool) -> Source<'_> {
    Source { place: if slides { Place::Sliding(values) } else { Place::Fixed(values[0]) }, passes }
}

/// The rows, each after all others that it leads to.
fn postorder(written: &Written) -> Result<Vec<usize>, Trouble> {
    let count = written.rows.len();
    let (mut is_met, mut is_done) = (vec![false; count], vec![false; count]);
    let (mut order, mut open) = (Vec::with_capacity(count), Vec::new());
    for first in 0..count {
        if !std::mem::replace(&mut is_met[first], true) {
            open.push((first, written.rows[first][1].clone()));
        }
        while let Some((own, leaves)) = open.last_mut() {
            let waits_for = |leaf: usize| match written.leaves[leaf] {
                Leaf::Inner { row, .. } => {
                    Some(row as usize).filter(|&it| !is_done[it] && it != *own)
                }
                Leaf::Known(_) => None,
            };
            match leaves.find_map(waits_for) {
                Some(row) if std::mem::replace(&mut is_met[row], true) => {
                    return Err(Trouble::NotInRows);
                }
                Some(row) => open.push((row, written.rows[row][1].clone())),
                None => {
                    is_done[*own] = true;
                    order.push(*own);
                    open.pop();
                }
            }
        }
    }
    Ok(order)
}

/// Backs up the rows that have been written.
struct Backer<'a> {
    setting: &'a Setting<'a>,
    written: &'a Written<'a>,
    shapes: &'a Shapes,
    scribe: &'a mut Scribe,
    stack: &'a mut [Ends],
    sources: Vec<Source<'a>>,
}

impl<'a> Backer<'a> {
    fn leaves(&self, &(run, shape, first): &(Run, u32, usize)) -> &'a [Leaf<'a>] {
        let count = if run.is_faulty { 0 } else { self.shapes.get(shape).leaves.len() };
        &self.written.leaves[first..first + count]
    }

    /// Whether `row` must be solved from its far end, because play moves up it. It is an error if
    /// play moves both ways, or may stand still.
    fn goes_downward(&self, row: usize) -> Result<bool, Trouble> {
        let (mut moves_up, mut moves_down) = (false, false);
        for each in &self.written.runs[self.written.rows[row][0].clone()] {
            let Run { first, length, .. } = each.0;
            for leaf in self.leaves(each) {
                if let Leaf::Inner { row: other, place, slides, .. } = *leaf
                    && other as usize == row
                {
                    moves_up |= place as u64 >= first;
                    moves_down |= place as u64 <= if slides { first } else { first + length - 1 };
                }
            }
        }
        if moves_up && moves_down { Err(Trouble::NotInRows) } else { Ok(moves_up) }
    }

    fn back_up(
        &mut self,
        row: usize,
        values: &mut [Ends],
        solved: &[&'a [Ends]],
    ) -> Result<(), Trouble> {
        let is_downward = self.goes_downward(row)?;
        let mut runs = self.written.runs[self.written.rows[row][0].clone()].iter();
        while let Some(each) = if is_downward { runs.next_back() } else { runs.next() } {
            let &(run, shape, _) = each;
            let places = run.first as usize..(run.first + run.length) as usize;
            if run.is_faulty {
                values[places].fill([f64::NAN; 2]);
                continue;
            }
            let mut width = places.len();
            self.sources.clear();
            for leaf in self.leaves(each) {
                self.sources.push(match *leaf {
                    Leaf::Known(source) => source,
                    Leaf::Inner { row: other, place, slides, passes } if other as usize != row => {
                        source(&solved[other as usize][place..], slides, passes)
                    }
                    Leaf::Inner { place, slides: true, passes, .. } => {
                        width = width.min(place.abs_diff(places.start));
                        Source { place: Place::Own(place), passes }
                    }
                    Leaf::Inner { place, passes, .. } => {
                        Source { place: Place::Fixed(values[place]), passes }
                    }
                });
            }
            self.scribe.spend((self.sources.len() * places.len() / 8) as u64)?;
            let (shape, sources) = (self.shapes.get(shape), &self.sources[..]);
            let (total, is_chance) = (self.setting.total(), self.setting.is_chance());
            let (row, stack) = (&mut *values, &mut *self.stack);
            let mut kernel =
                Kernel { shape, sources, row, places, is_downward, total, is_chance, stack };
            self.setting.instructions.at_most(width, &mut kernel);
        }
        Ok(())
    }
}
