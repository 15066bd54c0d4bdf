//! Solves a task whose lines are single positions, depth first, with Tarjan's algorithm.
//!
//! Every position and every other value that a turn reads has a *cell*. A turn is kept as a
//! [record](super::records) while its position is unfinished, and is dropped when it is solved.

use super::cycle::Cycle;
use super::records::{self, HEAD, Reader};
use super::scribe::Scribe;
use super::shape::{Ends, Shapes};
use super::task::{Setting, Task};
use super::trouble::Trouble;
use crate::budget::{Account, Budget, Limit};
use crate::fraction::Ratio;
use crate::game::Game;
use crate::key_index::KeyIndex;
use crate::tape::Kind;

/// What the cell of an unsolved position holds: NaN, and then this or the rank of its opening.
const UNOPENED: f64 = -1.0;
/// The `reaches` of a position that leads to no unfinished one.
const NOWHERE: u32 = u32::MAX;
/// Scratch memory beyond this is given back after each task.
const KEPT_BYTES: usize = 4 << 20;

/// An open position.
struct Frame {
    /// Where its record starts in `open`, and the next leaf of it to look at.
    start: u32,
    next: u32,
    /// The lowest rank of an unfinished position that it is known to lead to.
    reaches: u32,
    /// The length that `closed` had when it was opened.
    closed: u32,
}

/// One thread's memory for such tasks.
pub(super) struct PositionSolver {
    scribe: Scribe,
    shapes: Shapes,
    /// Gives out the cells, to the entries first.
    index: KeyIndex,
    cells: Vec<Ends>,
    /// The latest payoff or reward, which the next turn likely has too, and its leaf.
    amount: Option<(Ratio, u32)>,
    frames: Vec<Frame>,
    /// The records of the open positions, and of those that are closed but unfinished.
    open: Vec<u32>,
    closed: Vec<u32>,
    stack: Vec<Ends>,
    pub positions: u64,
    pub has_cycles: bool,
    account: Account,
}

fn place(length: usize) -> Result<u32, Limit> {
    u32::try_from(length).ok().filter(|&place| place < NOWHERE).ok_or(Limit::Memory)
}

impl PositionSolver {
    pub fn new(key_words: usize, budget: &Budget) -> Self {
        Self {
            scribe: Scribe::new(key_words, budget),
            shapes: Shapes::new(budget),
            index: KeyIndex::new(key_words, budget),
            cells: Vec::new(),
            amount: None,
            frames: Vec::new(),
            open: Vec::new(),
            closed: Vec::new(),
            stack: Vec::new(),
            positions: 0,
            has_cycles: false,
            account: budget.account(),
        }
    }

    pub fn solve(
        &mut self,
        game: &mut impl Game,
        setting: &Setting,
        task: Task,
    ) -> Result<(), Trouble> {
        let key_words = self.scribe.key.len();
        for entry in task.entries.chunks_exact(key_words) {
            self.index.number(entry)?;
            self.add_cell([f64::NAN, UNOPENED])?;
        }
        let mut opened = 0;
        for entry in 0..task.values.len() {
            let mut unopened = self.cells[entry][0].is_nan().then_some(entry);
            while unopened.is_some() || !self.frames.is_empty() {
                match unopened {
                    Some(cell) => {
                        self.cells[cell][1] = f64::from(opened);
                        opened += 1;
                        self.open(game, setting, &task, cell)?;
                    }
                    None => self.close(setting)?,
                }
                unopened = self.next_unopened();
            }
        }
        task.values.copy_from_slice(&self.cells[..task.values.len()]);
        self.positions += u64::from(opened as u32);
        if self.account.held() > KEPT_BYTES {
            let Self { positions, has_cycles, .. } = *self;
            *self = Self { positions, has_cycles, ..Self::new(key_words, self.account.budget()) };
        }
        self.shapes.trim();
        self.index.clear();
        self.cells.clear();
        self.amount = None;
        Ok(())
    }

    /// Adds a cell, and returns the leaf that reads it.
    #[inline]
    fn add_cell(&mut self, value: Ends) -> Result<u32, Limit> {
        self.account.reserve(&mut self.cells, 1)?;
        self.cells.push(value);
        place(2 * (self.cells.len() - 1))
    }

    /// Writes the record of the position in `cell`.
    #[inline]
    fn open(
        &mut self,
        game: &mut impl Game,
        setting: &Setting,
        task: &Task,
        cell: usize,
    ) -> Result<(), Trouble> {
        self.scribe.write(game, setting.order, self.index.key(cell), 0)?;
        let shape = self.shapes.number(&self.scribe.tape, game.fractions())?;
        let (start, count) = (place(self.open.len())?, self.shapes.get(shape).leaves.len());
        place(self.open.len() + HEAD + count)?;
        self.account.reserve(&mut self.open, HEAD + count)?;
        self.open.extend([cell as u32, shape]);
        for leaf in 0..count {
            let (node, tape) = (self.shapes.get(shape).leaves[leaf], &self.scribe.tape);
            let kind = tape.kind(node);
            let leaf = if kind.is_successor() {
                let (key, known) = (tape.key(node), self.index.len());
                let level = setting.order.level(key);
                if level != task.level {
                    let value = task.shelf.values(level, key)[0];
                    self.index.skip()?;
                    self.add_cell(value)?
                } else {
                    match self.index.number(key)? {
                        cell if cell as usize == known => self.add_cell([f64::NAN, UNOPENED])?,
                        cell => 2 * cell,
                    }
                }
            } else {
                self.amount_leaf(tape.amount(node), game)?
            };
            self.open.push(leaf | u32::from(kind == Kind::Pass));
        }
        self.account.reserve(&mut self.frames, 1)?;
        let (next, closed) = (start + HEAD as u32, place(self.closed.len())?);
        self.frames.push(Frame { start, next, reaches: NOWHERE, closed });
        Ok(())
    }

    fn amount_leaf(&mut self, amount: Ratio, game: &impl Game) -> Result<u32, Limit> {
        if let Some((_, leaf)) = self.amount.filter(|(latest, _)| *latest == amount) {
            return Ok(leaf);
        }
        let value = self.shapes.amount(amount, game.fractions())?;
        self.index.skip()?;
        let leaf = self.add_cell(value)?;
        self.amount = Some((amount, leaf));
        Ok(leaf)
    }

    /// The cell of the newest open position's next successor that has not been opened.
    #[inline]
    fn next_unopened(&mut self) -> Option<usize> {
        let frame = self.frames.last_mut()?;
        for &leaf in &self.open[frame.next as usize..] {
            frame.next += 1;
            match self.cells[leaf as usize / 2] {
                [value, _] if !value.is_nan() => {}
                [_, UNOPENED] => return Some(leaf as usize / 2),
                [_, rank] => frame.reaches = frame.reaches.min(rank as u32),
            }
        }
        None
    }

    /// Leaves the newest open position, and solves it if all that it leads to can be.
    #[inline]
    fn close(&mut self, setting: &Setting) -> Result<(), Trouble> {
        let Frame { start, reaches, closed, .. } = self.frames.pop().expect("a position is open");
        let record = &self.open[start as usize..];
        let cell = record[0] as usize;
        self.stack.resize(self.shapes.most_operations, [0.0; 2]);
        let mut reader = Reader { setting, shapes: &self.shapes, stack: &mut self.stack };
        if reaches == NOWHERE {
            self.cells[cell] = reader.bounds(records::first(record, &self.shapes), &self.cells);
            self.open.truncate(start as usize);
            return Ok(());
        }
        self.account.reserve(&mut self.closed, record.len())?;
        self.closed.extend_from_slice(record);
        self.open.truncate(start as usize);
        if let Some(waiting) = self.frames.last_mut()
            && f64::from(reaches) < self.cells[cell][1]
        {
            waiting.reaches = waiting.reaches.min(reaches);
            // In a large component, most records are open at once, and all are closed in the end.
            self.account.shrink(&mut self.open);
            self.account.shrink(&mut self.frames);
            return Ok(());
        }
        self.has_cycles = true;
        let (records, cells) = (&self.closed[closed as usize..], &mut self.cells[..]);
        Cycle { records, cells, reader, scribe: &mut self.scribe }.solve(self.account.budget())?;
        self.closed.truncate(closed as usize);
        Ok(())
    }
}
