//! Writes the turns of a task's rows: its entries, and all that they lead to within their stage.

use super::drift::Drift;
use super::gather::{Beyond, Brief, Gatherer};
use super::reach::Reach;
use super::rewrite::{Rewriter, Rewritten};
use super::turns::{Home, Leaf, Row, Turn, Turns};
use crate::backup::Backup;
use crate::backup::shapes::Shapes;
use crate::budget::{Account, Budget, Limit, narrow};
use crate::model::fraction::Ratio;
use crate::model::game::{AnyGame, Objective};
use crate::model::tape::{Kind, Node, NodeId, Tape};
use crate::model::trouble::Trouble;
use crate::number::Ordered;
use crate::number::cell::Cell;
use crate::task::expander::{Expander, Run};
use crate::task::tally::Tally;

/// The runs that a game without an order may have in advance.
const COLUMN_RUNS: u64 = 1 << 20;

pub(crate) struct Writer<A: Ordered> {
    pub expander: Expander,
    pub reach: Reach,
    /// A task that runs the rules more often is left unfinished.
    pub most_runs: u64,
    /// Whether each position with weights that drift gets a turn of its own. That changes no value.
    pub(super) cuts_drifting_runs: bool,
    pub(super) shapes: Shapes<A::Weight>,
    pub(super) backup: Backup<A>,
    /// Amounts, and values gathered from many rows.
    pub(super) stored: Vec<A::Cell>,
    /// The names of those amounts.
    pub(super) amounts: Vec<Ratio>,
    /// For each leaf that was gathered: its first key, and then what that gains at each step.
    pub(super) gathered: Vec<u64>,
    pub(super) rewriter: Rewriter,
    /// Whether any turn has had a self-loop. Until then, none is searched for one before it is written.
    has_met_self_loop: bool,
    fresh: Turns,
    kept: Turns,
    /// The key of the row that is being written.
    line: Vec<u64>,
    gatherer: Gatherer<A>,
    tally: Tally,
    account: Account,
}

impl<A: Ordered> Writer<A> {
    pub fn new(arithmetic: A, objective: Objective, key_words: usize, budget: &Budget) -> Self {
        Self {
            expander: Expander::new(key_words, budget),
            reach: Reach::new(key_words, budget),
            most_runs: u64::MAX,
            cuts_drifting_runs: false,
            shapes: Shapes::new(budget),
            backup: Backup::new(arithmetic, objective, budget),
            stored: Vec::new(),
            amounts: Vec::new(),
            gathered: Vec::new(),
            rewriter: Rewriter::new(key_words, budget),
            has_met_self_loop: false,
            fresh: Turns::default(),
            kept: Turns::default(),
            line: vec![0; key_words],
            gatherer: Gatherer::new(key_words, budget),
            tally: Tally::default(),
            account: budget.account(),
        }
    }

    /// The turns of a row that has been written, and their leaves.
    #[inline(always)]
    pub(super) fn turns(&self, row: u32) -> (&[Turn], &[Leaf]) {
        let row = &self.reach.rows[row as usize];
        if row.is_kept { self.kept.of(row) } else { self.fresh.of(row) }
    }

    /// Writes the rows of a task with these `entries`. The tally is the same whatever has been kept.
    pub fn write<B: Beyond<A::Cell>>(
        &mut self,
        game: &mut AnyGame,
        entries: &[u64],
        brief: &mut Brief<B>,
    ) -> Result<Tally, Trouble> {
        if self.shapes.trim() || self.kept.turns.is_empty() || self.reach.is_stale() {
            self.reach.forget();
            self.kept.clear();
        }
        self.fresh.clear();
        self.stored.clear();
        self.amounts.clear();
        self.gathered.clear();
        self.rewriter.drifts.clear();
        self.tally = Tally::default();
        self.reach.begin(brief.setting.order, entries, &mut self.line)?;
        while let Some(&row) = self.reach.own.get(self.tally.lines as usize) {
            let own = &self.reach.rows[row as usize];
            if own.is_kept {
                let leaves = self.kept.of(own).1;
                self.tally.add(own.tally);
                self.expander.clock.spend(leaves.len() as u64)?;
                self.reach.add_all_own(leaves)?;
            } else {
                self.write_row(game, row, brief)?;
            }
            // Columns, whose runs are single positions, are met before most of the rows that repay them.
            let order = brief.setting.order;
            let advance = if order.may_have_columns() { COLUMN_RUNS } else { 0 };
            Tally { runs: self.tally.runs.saturating_sub(advance), ..self.tally }
                .check_rows_pay()?;
            if self.tally.runs > self.most_runs {
                let is_hopeless = self.slides_in_a_circle();
                return Err(if is_hopeless { Trouble::NotInRows } else { Trouble::Unfinished });
            }
        }
        Ok(Tally { most_cells: self.tally.cells, ..self.tally })
    }

    /// Whether some of the rows written so far slide along each other in a circle. They could be
    /// backed up in no order, and this is far cheaper than finding that out after the forward pass.
    #[cold]
    pub fn slides_in_a_circle(&self) -> bool {
        let written = &self.reach.own[..self.tally.lines as usize];
        let read_by = |row: u32| {
            let leaves = self.turns(row).1.iter().filter(|it| it.home == Home::Own && it.slides);
            leaves.map(|leaf| leaf.index).filter(move |&other| other != row)
        };
        // A row that is not written has one reader more, and so is never taken away.
        let mut readers = vec![1u32; self.reach.rows.len()];
        for &row in written {
            readers[row as usize] -= 1;
            read_by(row).for_each(|other| readers[other as usize] += 1);
        }
        let mut unread =
            Vec::from_iter(written.iter().copied().filter(|&it| readers[it as usize] == 0));
        let mut left = written.len();
        while let Some(row) = unread.pop() {
            left -= 1;
            for other in read_by(row) {
                readers[other as usize] -= 1;
                unread.extend((readers[other as usize] == 0).then_some(other));
            }
        }
        left > 0
    }

    fn write_row<B: Beyond<A::Cell>>(
        &mut self,
        game: &mut AnyGame,
        row: u32,
        brief: &mut Brief<B>,
    ) -> Result<(), Trouble> {
        let order = brief.setting.order;
        self.reach.key(row, &mut self.line);
        let length = u32::try_from(order.length(&self.line)).map_err(|_| Trouble::NotInRows)?;
        let (first_turn, first_leaf) = (self.fresh.turns.len(), self.fresh.leaves.len());
        let (mut place, mut tally, work_before) = (
            0,
            Tally { lines: 1, cells: length.into(), ..Tally::default() },
            self.expander.clock.work,
        );
        let (mut most, mut reads_itself, mut is_rewritten) = (u64::MAX, false, false);
        while place < length {
            let mut run = self.expander.write_run(game, order, &self.line, (place.into(), most))?;
            if self.cuts_drifting_runs && self.expander.tape.has_drift && !run.is_faulty {
                run.length = 1;
            }
            let mut rewritten = None;
            let (start, mut shape) = (narrow(self.fresh.leaves.len() - first_leaf)?, None);
            if !run.is_faulty {
                if B::HAS_VALUES {
                    if self.expander.tape.has_drift || self.has_met_self_loop {
                        rewritten =
                            self.rewriter.rewrite(game, (&mut self.expander, order), run)?;
                    }
                    let weight = |name| self.backup.weight(name, game.fractions());
                    shape = Some(self.shapes.next_number(&mut self.expander.tape, weight)?);
                }
                let written = match self.line.len() {
                    1 => self.write_leaves::<B, true>(game, (run, shape), brief, &mut tally),
                    _ => self.write_leaves::<B, false>(game, (run, shape), brief, &mut tally),
                };
                // A single position reads that successor as it does any other.
                if let Err(Trouble::RunTooLong(count)) = written {
                    self.fresh.leaves.truncate(first_leaf + start as usize);
                    (most, tally.runs) = (count, tally.runs + 1);
                    continue;
                }
                written?;
                let own = &self.fresh.leaves[first_leaf + start as usize..];
                let mut along = own.iter().filter(|it| it.index == row && it.home == Home::Own);
                if B::HAS_VALUES && along.clone().next().is_some() {
                    if !self.has_met_self_loop && along.any(|leaf| leaf.place == place) {
                        self.fresh.leaves.truncate(first_leaf + start as usize);
                        self.has_met_self_loop = true;
                        continue;
                    }
                    reads_itself = true;
                }
                if let Some((score, shape)) = rewritten.and_then(|it| it.score).zip(shape) {
                    self.store_score(score, (run, shape), first_leaf + start as usize)?;
                }
                tally.positions += run.length;
            }
            (most, is_rewritten) = (u64::MAX, is_rewritten || rewritten.is_some());
            let leaves = start..narrow(self.fresh.leaves.len() - first_leaf)?;
            self.account.reserve(&mut self.fresh.turns, 1)?;
            let own = &self.fresh.leaves[first_leaf + start as usize..];
            let is_plain = B::HAS_VALUES
                && own.iter().all(|it| it.home == Home::Own && it.slides && !it.passes);
            let Rewritten { first_drift, is_divided, .. } = rewritten.unwrap_or_default();
            self.fresh.turns.push(Turn {
                places: place..place + run.length as u32,
                shape,
                leaves,
                is_plain,
                is_divided,
                first_drift: narrow(first_drift)?,
            });
            place += run.length as u32;
            tally.runs += 1;
            tally.check_rows_pay()?;
        }
        tally.work = self.expander.clock.work - work_before;
        self.tally.add(tally);
        let Self { fresh, kept, reach, account, .. } = self;
        let (turns, leaves) = (&fresh.turns[first_turn..], &fresh.leaves[first_leaf..]);
        let is_kept = order.only_hands_on(&self.line, &reach.context)
            && leaves.iter().all(|leaf| leaf.home == Home::Own)
            && !is_rewritten;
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
        reach.rows[row as usize] = Row { is_kept, turns, leaves, length, tally, reads_itself };
        Ok(())
    }

    /// Stores the `score` that begins the latest turn for each position of its `run`, and has its leaf read
    /// those. The leaves of its `shape` begin at `first`.
    fn store_score(
        &mut self,
        score: Drift,
        (run, shape): (Run, u32),
        first: usize,
    ) -> Result<(), Limit> {
        let place = self.shapes.get(shape).leaves.iter().position(|&node| node == NodeId(0));
        let leaf = &mut self.fresh.leaves[first + place.expect("a score is a leaf")];
        (leaf.index, leaf.slides) = (narrow(self.stored.len())?, run.length > 1);
        self.account.reserve(&mut self.stored, run.length as usize)?;
        let arithmetic = self.backup.arithmetic();
        let values = (0..run.length as usize).map(|steps| arithmetic.quotient(score.parts(steps)));
        self.stored.extend(values.map(Cell::finite));
        self.expander.clock.spend(run.length * A::COST)
    }

    /// Writes the leaves of the turn on the tape, in the order of its `shape` if it has one.
    /// Adds what they cost to `tally`. Most keys have `ONE_WORD`, which needs no loops.
    #[inline(never)]
    fn write_leaves<B: Beyond<A::Cell>, const ONE_WORD: bool>(
        &mut self,
        game: &mut AnyGame,
        (run, shape): (Run, Option<u32>),
        brief: &mut Brief<B>,
        tally: &mut Tally,
    ) -> Result<(), Trouble> {
        let Self {
            expander,
            shapes,
            reach,
            stored,
            amounts,
            gathered,
            fresh,
            line,
            gatherer,
            account,
            ..
        } = self;
        let (order, is_long) = (brief.setting.order, run.length > 1);
        let view = order.seen_from(line, brief.level);
        let stride = if ONE_WORD { Tape::PAYLOAD + 1 } else { expander.tape.stride() };
        let (mut next, end) = (NodeId(0), expander.tape.end());
        let mut ordered = shape.map_or(&[][..], |shape| &shapes.get(shape).leaves).iter().copied();
        account.reserve(&mut fresh.leaves, end.0)?;
        loop {
            let id = match B::HAS_VALUES {
                true => ordered.next(),
                false => (next < end).then_some(next),
            };
            let Some(id) = id else { return Ok(()) };
            next = NodeId(id.0 + stride);
            let node = Node::new(&mut expander.tape.room()[id.0..next.0]);
            let (kind, slides) = (node.kind(), node.slides() && is_long);
            let in_store = |stored: &[A::Cell], slides| {
                narrow(stored.len()).map(|index| Leaf {
                    home: Home::Stored,
                    index,
                    place: 0,
                    slides,
                    passes: false,
                })
            };
            if !kind.is_successor() {
                if B::HAS_VALUES {
                    let (amount, place) = (Ratio(node.payload[0]), amounts.len() as u32);
                    fresh.leaves.push(Leaf { place, ..in_store(stored, false)? });
                    account.reserve(stored, 1)?;
                    stored.push(self.backup.amount(amount, game.fractions()));
                    account.reserve(amounts, 1)?;
                    amounts.push(amount);
                } else if kind == Kind::Together {
                    tally.matrices += run.length;
                }
            } else if node.crosses() && is_long {
                let place = narrow(gathered.len())?;
                fresh.leaves.push(Leaf { place, ..in_store(stored, true)? });
                account.reserve(stored, run.length as usize)?;
                expander.step(game, order, (run, id), &mut gatherer.step)?;
                if B::HAS_VALUES {
                    account.reserve(gathered, 2 * line.len())?;
                    gathered.extend(expander.tape.key(id).iter().chain(&gatherer.step));
                }
                gatherer.gather(expander, (run, id), brief, (&self.backup.scalar, stored))?;
                tally.runs += 1 + run.length / Tally::GATHERED_PER_RUN;
            } else {
                let mut word = [node.payload[0]];
                let key = if ONE_WORD { &mut word } else { node.payload };
                let place = order.take_place(key);
                let end = place.saturating_add(if slides { run.length } else { 1 });
                let places = place as u32..u32::try_from(end).map_err(|_| Trouble::NotInRows)?;
                let (home, index) = reach.read(&view, key, places)?;
                fresh.leaves.push(Leaf {
                    home,
                    index,
                    place: place as u32,
                    slides,
                    passes: kind == Kind::Pass,
                });
            }
        }
    }
}
