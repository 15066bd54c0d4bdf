//! Writes the turns of a task's rows: its entries, and all that they lead to within their stage.
//!
//! Rows are numbered by their keys less a *context*: the bits that some kinds of position only hand
//! on. Such a row has the same turns in every context, so they are kept from task to task. That is
//! what a table of rerolls is to a solver written by hand.

use std::ops::Range;

use crate::arithmetic::lanes;
use crate::arithmetic::unit::{Ends, Plain};
use crate::budget::{Account, Budget, Limit};
use crate::fraction::Ratio;
use crate::game::Game;
use crate::key_index::{KeyIndex, copy_key};
use crate::staged::amounts::Amounts;
use crate::staged::order::Order;
use crate::staged::scribe::{Run, Scribe};
use crate::staged::shape::Shapes;
use crate::staged::tally::Tally;
use crate::staged::task::Setting;
use crate::staged::trouble::Trouble;
use crate::tape::{Kind, NodeId};

/// Where the values of a leaf are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    /// In the task's row of this `index`, from `place` on.
    Row,
    /// In [`Writer::stored`], from `index` on.
    Stored,
    /// In the slice of a finished stage that has this `index`.
    Finished,
}

#[derive(Clone, Copy)]
pub(super) struct Leaf {
    pub home: Home,
    pub index: u32,
    pub place: u32,
    /// Whether each position of the run reads the next value. The run is then longer than 1.
    pub slides: bool,
    pub passes: bool,
}

/// The turn of a run.
#[derive(Clone)]
pub(super) struct Turn {
    pub places: Range<u32>,
    /// There is none where the rules go wrong.
    pub shape: Option<u32>,
    /// Among those of its row.
    pub leaves: Range<u32>,
}

#[derive(Default)]
struct Turns {
    turns: Vec<Turn>,
    leaves: Vec<Leaf>,
}

#[derive(Clone, Default)]
pub(super) struct Row {
    /// The latest task that has reached it.
    task: u64,
    is_kept: bool,
    turns: Range<u32>,
    leaves: Range<u32>,
    pub length: u32,
    /// The positions that have a turn.
    pub positions: u32,
    pub reads_itself: bool,
}

/// The rows of later stages.
pub(in crate::staged) trait Beyond<'a> {
    /// The values at these `places` of `line`, or none if they are only being noted.
    fn values(&mut self, level: i64, line: &[u64], places: Range<u32>)
    -> Result<&'a [Ends], Limit>;
}

/// What the turns of one task are written for.
pub(in crate::staged) struct Brief<'a, 's, B> {
    pub setting: &'s Setting<'s>,
    pub level: i64,
    pub beyond: B,
    /// Takes the slices that leaves read.
    pub finished: Vec<&'a [Ends]>,
}

pub(in crate::staged) struct Writer {
    pub scribe: Scribe,
    pub(super) shapes: Shapes,
    amounts: Amounts,
    index: KeyIndex,
    pub(super) rows: Vec<Row>,
    /// The rows of this task, the entries first.
    pub(super) reached: Vec<u32>,
    /// Amounts, and values gathered from many rows.
    pub(super) stored: Vec<Ends>,
    fresh: Turns,
    kept: Turns,
    task: u64,
    context: Vec<u64>,
    /// The row that is being written, and a successor.
    line: Vec<u64>,
    other: Vec<u64>,
    account: Account,
}

fn narrow(length: usize) -> Result<u32, Limit> {
    u32::try_from(length).map_err(|_| Limit::Memory)
}

fn slice<'a, T>(items: &'a [T], range: &Range<u32>) -> &'a [T] {
    &items[range.start as usize..range.end as usize]
}

#[inline(always)]
fn toggle(key: &mut [u64], bits: &[u64]) {
    match (key, bits) {
        ([word], [own]) => *word ^= own,
        (key, _) => key.iter_mut().zip(bits).for_each(|(word, own)| *word ^= own),
    }
}

impl Writer {
    pub fn new(key_words: usize, budget: &Budget) -> Self {
        Self {
            scribe: Scribe::new(key_words, budget),
            shapes: Shapes::new(budget),
            amounts: Amounts::default(),
            index: KeyIndex::new(key_words, budget),
            rows: Vec::new(),
            reached: Vec::new(),
            stored: Vec::new(),
            fresh: Turns::default(),
            kept: Turns::default(),
            task: 0,
            context: vec![0; key_words],
            line: vec![0; key_words],
            other: vec![0; key_words],
            account: budget.account(),
        }
    }

    /// The turns of a row that has been written, and their leaves.
    #[inline(always)]
    pub(super) fn turns(&self, row: u32) -> (&[Turn], &[Leaf]) {
        let row = &self.rows[row as usize];
        let all = if row.is_kept { &self.kept } else { &self.fresh };
        (slice(&all.turns, &row.turns), slice(&all.leaves, &row.leaves))
    }

    /// Writes the rows of a task with these `entries`.
    pub fn write<'a, B: Beyond<'a>>(
        &mut self,
        game: &mut impl Game,
        entries: &[u64],
        brief: &mut Brief<'a, '_, B>,
    ) -> Result<Tally, Trouble> {
        self.begin(brief.setting.order, entries)?;
        let mut tally = Tally::default();
        while let Some(&row) = self.reached.get(tally.lines as usize) {
            if !self.rows[row as usize].is_kept {
                self.write_row(game, row, brief, &mut tally)?;
            }
            let Self { rows, reached, fresh, kept, task, account, .. } = self;
            let own = &rows[row as usize];
            tally.add(Tally { lines: 1, runs: 0, positions: own.positions.into() });
            tally.check_rows_pay()?;
            let leaves = slice(if own.is_kept { &kept.leaves } else { &fresh.leaves }, &own.leaves);
            if own.is_kept {
                self.scribe.spend(leaves.len() as u64 * (1 + u64::from(own.length) / 16))?;
            }
            account.reserve(reached, leaves.len())?;
            for leaf in leaves.iter().filter(|leaf| leaf.home == Home::Row) {
                if std::mem::replace(&mut rows[leaf.index as usize].task, *task) != *task {
                    reached.push(leaf.index);
                }
            }
        }
        Ok(tally)
    }

    fn begin(&mut self, order: &Order, entries: &[u64]) -> Result<(), Limit> {
        let is_stale = self.kept.turns.is_empty() || self.rows.len() > 4 * self.reached.len();
        if self.shapes.trim() || is_stale {
            self.index.clear();
            self.rows.clear();
            self.kept.turns.clear();
            self.kept.leaves.clear();
        }
        self.fresh.turns.clear();
        self.fresh.leaves.clear();
        self.stored.clear();
        self.reached.clear();
        self.task += 1;
        order.context(&entries[..self.line.len()], &mut self.context);
        for entry in entries.chunks_exact(self.line.len()) {
            copy_key(entry, &mut self.line);
            toggle(&mut self.line, &self.context);
            let row = self.index.number(&self.line)?;
            self.add_rows()?;
            self.rows[row as usize].task = self.task;
            self.account.reserve(&mut self.reached, 1)?;
            self.reached.push(row);
        }
        Ok(())
    }

    /// Adds the rows that have been numbered lately.
    #[inline]
    fn add_rows(&mut self) -> Result<(), Limit> {
        let missing = self.index.len() - self.rows.len();
        self.account.reserve(&mut self.rows, missing)?;
        self.rows.resize(self.index.len(), Row::default());
        Ok(())
    }

    fn write_row<'a, B: Beyond<'a>>(
        &mut self,
        game: &mut impl Game,
        row: u32,
        brief: &mut Brief<'a, '_, B>,
        tally: &mut Tally,
    ) -> Result<(), Trouble> {
        let order = brief.setting.order;
        copy_key(self.index.key(row as usize), &mut self.line);
        toggle(&mut self.line, &self.context);
        let length = u32::try_from(order.length(&self.line)).map_err(|_| Trouble::NotInRows)?;
        let (first_turn, first_leaf) = (self.fresh.turns.len(), self.fresh.leaves.len());
        let (mut place, mut positions) = (0, 0);
        while place < length {
            let run = self.scribe.write(game, order, &self.line, place.into())?;
            let (start, mut shape) = (narrow(self.fresh.leaves.len() - first_leaf)?, None);
            if !run.is_faulty {
                let number = self.shapes.number(&mut self.scribe.tape, game.fractions())?;
                self.write_leaves(game, run, number, brief, tally)?;
                (shape, positions) = (Some(number), positions + run.length as u32);
            }
            let leaves = start..narrow(self.fresh.leaves.len() - first_leaf)?;
            self.account.reserve(&mut self.fresh.turns, 1)?;
            self.fresh.turns.push(Turn { places: place..place + run.length as u32, shape, leaves });
            place += run.length as u32;
            tally.runs += 1;
            Tally { positions: tally.positions + u64::from(positions), ..*tally }
                .check_rows_pay()?;
        }
        self.add_rows()?;
        let Self { fresh, kept, account, .. } = self;
        let (turns, leaves) = (&fresh.turns[first_turn..], &fresh.leaves[first_leaf..]);
        let reads_itself = leaves.iter().any(|leaf| leaf.home == Home::Row && leaf.index == row);
        let is_kept = order.only_hands_on(&self.line, &self.context)
            && leaves.iter().all(|leaf| leaf.home == Home::Row);
        let (turn_count, leaf_count) = (turns.len(), leaves.len());
        if is_kept {
            account.reserve(&mut kept.turns, turn_count)?;
            account.reserve(&mut kept.leaves, leaf_count)?;
            kept.turns.extend(fresh.turns.drain(first_turn..));
            kept.leaves.extend(fresh.leaves.drain(first_leaf..));
        }
        let all = if is_kept { kept } else { fresh };
        let last = |count: usize, end: usize| narrow(end).map(|end| end - count as u32..end);
        let (turns, leaves) =
            (last(turn_count, all.turns.len())?, last(leaf_count, all.leaves.len())?);
        let task = self.task;
        self.rows[row as usize] =
            Row { task, is_kept, turns, leaves, length, positions, reads_itself };
        Ok(())
    }

    /// Writes the leaves of the turn on the tape.
    #[inline]
    fn write_leaves<'a, B: Beyond<'a>>(
        &mut self,
        game: &mut impl Game,
        run: Run,
        shape: u32,
        brief: &mut Brief<'a, '_, B>,
        tally: &mut Tally,
    ) -> Result<(), Trouble> {
        let Self { scribe, shapes, index, stored, fresh, line, other, account, .. } = self;
        let (order, nodes) = (brief.setting.order, &shapes.get(shape).leaves);
        let view = order.seen_from(line, brief.level);
        account.reserve(&mut fresh.leaves, nodes.len())?;
        for &id in nodes {
            let node = scribe.tape.node_mut(id);
            let (kind, slides) = (node.kind(), node.slides() && run.length > 1);
            let passes = kind == Kind::Pass;
            let in_store = |stored: &[Ends], slides| {
                narrow(stored.len()).map(|index| Leaf {
                    home: Home::Stored,
                    index,
                    place: 0,
                    slides,
                    passes: false,
                })
            };
            if !kind.is_successor() {
                fresh.leaves.push(in_store(stored, false)?);
                account.reserve(stored, 1)?;
                stored.push(self.amounts.interval(Ratio(node.payload[0]), game.fractions()));
                continue;
            } else if node.crosses() && run.length > 1 {
                fresh.leaves.push(in_store(stored, true)?);
                account.reserve(stored, run.length as usize)?;
                scribe.step(game, order, (run, id), other)?;
                gather(scribe, (run, id), other, brief, stored)?;
                tally.runs += 1 + run.length / Tally::GATHERED_PER_RUN;
                continue;
            }
            let (place, level) = view.locate(node.payload);
            let (home, number) = if level > brief.level {
                let end = place + if slides { run.length } else { 1 };
                let places = place as u32..u32::try_from(end).map_err(|_| Trouble::NotInRows)?;
                brief.finished.push(brief.beyond.values(level, node.payload, places)?);
                (Home::Finished, narrow(brief.finished.len() - 1)?)
            } else if level == brief.level && view.shares_part(node.payload) {
                toggle(node.payload, &self.context);
                (Home::Row, index.number(node.payload)?)
            } else {
                order.move_to(place, node.payload);
                return Err(Trouble::Disorder(scribe.key.clone(), node.payload.to_vec()));
            };
            fresh.leaves.push(Leaf { home, index: number, place: place as u32, slides, passes });
        }
        Ok(())
    }
}

/// Stores a value for each position of the run, from the successor at `node`, whose key moves
/// across rows by `step`.
fn gather<'a, B: Beyond<'a>>(
    scribe: &mut Scribe,
    (run, node): (Run, NodeId),
    step: &[u64],
    brief: &mut Brief<'a, '_, B>,
    stored: &mut Vec<Ends>,
) -> Result<(), Trouble> {
    let (order, total, node) =
        (brief.setting.order, brief.setting.total(), scribe.tape.node_mut(node));
    let (passes, key) = (node.kind() == Kind::Pass, node.payload);
    for count in 0..run.length {
        let (place, level) = order.locate(key);
        if level < brief.level {
            order.move_to(place, key);
            order.move_to(run.first + count, &mut scribe.key);
            return Err(Trouble::Disorder(scribe.key.clone(), key.to_vec()));
        }
        let end = u32::try_from(place + 1)
            .ok()
            .filter(|_| level > brief.level)
            .ok_or(Trouble::NotInRows)?;
        if let Some(&value) = brief.beyond.values(level, key, end - 1..end)?.first() {
            stored.push(if passes { lanes::subtract(Plain, total, value) } else { value });
        }
        if place > 0 {
            order.move_to(place, key);
        }
        match (&mut *key, step) {
            ([word], [step]) => *word = word.wrapping_add(*step),
            _ => key.iter_mut().zip(step).for_each(|(word, step)| *word = word.wrapping_add(*step)),
        }
    }
    scribe.spend(8 * run.length)
}
