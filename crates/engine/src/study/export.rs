//! The whole strategy as the rows of a table, a batch at a time.

use std::collections::HashSet;

use bestchance_lang::program::{DecisionId, Position, Rule};
use bestchance_lang::{Program, Question, Value};
use bestchance_solver::{
    Account, Cell, Choice, Decided, Intervals, Levels, Limit, Listed, Listing, NodeId, Numbered,
    Phase, Play, Pool, Progress, RowFollower,
};

use super::in_order::{InOrder, Outlet, Take};
use super::profile::mix_of;
use super::rows::{Datum, Row, columns, needs_lines, player, seen_name};
use super::selection::{Selection, Selector};
use crate::question::answer::Figure;
use crate::question::attempt::Failure;
use crate::question::perturbation::as_written;
use crate::question::turn::Turn;
use crate::solution::Strategy;
use crate::solution::room::Room;

/// The entries of a task, and the rows in a batch, unless a part has more.
const TASK_ENTRIES: usize = 8;
const BATCH_ROWS: usize = 1 << 12;
/// For each thread: the tasks whose exits are held at one time, and the batches that wait for earlier ones.
const TASKS_PER_THREAD: usize = 64;
const BATCHES_PER_THREAD: usize = 8;
/// About the work of an entry, as the pool counts it.
const WORK_PER_ENTRY: u64 = 1 << 14;

/// Adds a row to a batch, on any thread.
type Add<'a, B> = dyn Fn(&mut B, &Row) + Sync + 'a;

impl Strategy {
    /// Makes the rows of every position that any play can reach from `start`, stage by stage. `add` puts
    /// each into a batch, and `take` gets the batches in order, until it gives false.
    pub fn for_each_row<B: Default + Send>(
        &mut self,
        start: &Position,
        add: &Add<B>,
        take: &mut Take<B>,
    ) -> Result<(), Failure> {
        self.for_some_rows((start, &Selection::default()), add, take)
    }

    /// The same for the rows of a `selection`.
    pub fn for_some_rows<B: Default + Send>(
        &mut self,
        (start, selection): (&Position, &Selection),
        add: &Add<B>,
        take: &mut Take<B>,
    ) -> Result<(), Failure> {
        let selectors = (0..self.budget().threads())
            .map(|_| Selector::new(self.program(), selection, self.budget()));
        let selectors = selectors.collect::<Result<Vec<_>, _>>()?;
        let refusal = "a game with no largest position has no whole table";
        self.solution().require_whole(std::slice::from_ref(start), refusal)?;
        self.ask(&Question::about(start.clone()))?;
        let (first, budget) = (self.game().key(start), self.budget().clone());
        let (mut tour, mut pool) = (self.tour(&first)?, Pool::new(self.copier(), &budget));
        let (table, levels) = (Table::new(self), tour.levels.clone());
        let mut writers = Vec::from_iter(
            selectors.into_iter().map(|it| RowWriter::new(&table, &levels, it, self)),
        );
        let mut positions = 0;
        tour.entry(&first, || ())?;
        while let Some(leg) = tour.next_leg() {
            for tasks in leg.tasks(TASK_ENTRIES).chunks(TASKS_PER_THREAD * budget.threads()) {
                let mut results = Vec::from_iter(tasks.iter().map(|_| None));
                let order = InOrder::new(take, BATCHES_PER_THREAD * budget.threads());
                let work = WORK_PER_ENTRY * tasks.iter().map(|it| it.len() as u64).sum::<u64>();
                pool.share(
                    (&mut *self, &mut writers),
                    |it| it,
                    work,
                    tasks.iter().zip(&mut results).enumerate(),
                    |strategy, writer, (number, (task, result))| {
                        let (mut outlet, key) =
                            (order.outlet(number), |&it: &u32| leg.entries.key(it as usize));
                        if !order.is_closed() {
                            let entries = task.iter().map(key).collect();
                            *result = Some(writer.write(strategy, entries, add, &mut outlet)?);
                        }
                        outlet.finish();
                        Ok::<_, Failure>(())
                    },
                )?;
                if order.is_closed() {
                    return Ok(());
                }
                for own in results.into_iter().flatten() {
                    own.exits
                        .chunks_exact(first.len())
                        .try_for_each(|key| tour.entry(key, || ()).map(drop))?;
                    positions += own.positions;
                }
                budget.report(Progress::new(Phase::Following, positions));
            }
        }
        Ok(())
    }
}

/// What a task leaves, beside its rows.
struct Yield {
    /// The keys of the positions of later stages that it leads to, each once.
    exits: Vec<u64>,
    positions: u64,
    account: Account,
}

impl Yield {
    fn add_exit(&mut self, key: &[u64]) -> Result<(), Limit> {
        self.account.reserve(&mut self.exits, key.len())?;
        self.exits.extend(key.iter().copied());
        Ok(())
    }
}

/// Where the rows of a task go.
struct Batches<'a, B> {
    add: &'a Add<'a, B>,
    put: &'a mut dyn FnMut(B) -> bool,
    batch: B,
    /// Those in the batch.
    rows: usize,
}

impl<B: Default> Batches<'_, B> {
    fn add(&mut self, row: &Row) {
        (self.add)(&mut self.batch, row);
        self.rows += 1;
    }

    /// Hands the batch over if it has `enough` rows, and tells whether more are wanted.
    fn hand_over(&mut self, enough: usize, strategy: &Strategy) -> Result<bool, Failure> {
        if self.rows < enough {
            return Ok(true);
        }
        strategy.budget().check_time()?;
        self.rows = 0;
        Ok((self.put)(std::mem::take(&mut self.batch)))
    }
}

/// What the rows of one game have in common.
struct Table {
    columns: Vec<String>,
    /// For each rule, the column of each field.
    field_columns: Vec<Vec<usize>>,
    /// The line of each decision, if rows say that.
    lines: Vec<usize>,
    is_exact: bool,
}

impl Table {
    fn new(strategy: &Strategy) -> Self {
        let program = strategy.program();
        let lines = program.decisions.iter().filter(|_| needs_lines(program));
        let lines = lines.map(|it| program.source.line_and_column(it.span.start).0).collect();
        let is_exact = strategy.options().exact;
        let mut table =
            Self { columns: columns(program), field_columns: Vec::new(), lines, is_exact };
        let of_rule =
            |rule: &Rule| rule.fields.iter().map(|field| table.column(&field.name)).collect();
        table.field_columns = program.rules.iter().map(of_rule).collect();
        table
    }

    fn column(&self, name: &str) -> usize {
        self.columns.iter().position(|it| it == name).expect("each name has a column")
    }
}

/// One thread's memory for making rows.
struct RowWriter<'a> {
    table: &'a Table,
    levels: &'a Levels,
    /// The positions that the present task has met, each with whether it has been visited or left to a
    /// later stage.
    met: Numbered<bool>,
    follower: RowFollower,
    turn: Turn,
    choices: Vec<(Choice, Figure)>,
    data: Vec<Option<Datum>>,
    selector: Selector,
}

impl<'a> RowWriter<'a> {
    fn new(table: &'a Table, levels: &'a Levels, selector: Selector, strategy: &Strategy) -> Self {
        let turn = Turn::blank(strategy.game(), strategy.budget());
        let met = Numbered::new(turn.key.len(), strategy.budget());
        Self {
            table,
            levels,
            met,
            follower: RowFollower::default(),
            turn,
            choices: Vec::new(),
            data: Vec::new(),
            selector,
        }
    }

    /// Makes the rows of the task with these `entries`.
    fn write<B: Default>(
        &mut self,
        strategy: &mut Strategy,
        entries: Vec<&[u64]>,
        add: &Add<B>,
        outlet: &mut Outlet<B>,
    ) -> Result<Yield, Failure> {
        let listing = strategy.in_doubles().map(|(solver, game)| {
            solver.listing((game, &mut self.follower), self.levels, &entries)
        });
        let put = &mut |batch| outlet.put(batch);
        let mut batches = Batches { add, put, batch: B::default(), rows: 0 };
        let mut own =
            Yield { exits: Vec::new(), positions: 0, account: strategy.budget().account() };
        self.met.clear();
        match listing.transpose()?.flatten() {
            Some(listing) => self.write_listed(strategy, listing, (&mut batches, &mut own))?,
            None => self.write_singly(strategy, entries, (&mut batches, &mut own))?,
        }
        batches.hand_over(1, strategy).map(|_| own)
    }

    fn write_listed<B: Default>(
        &mut self,
        strategy: &mut Strategy,
        Listing { positions, keys, decisions, exits, account: _account }: Listing,
        (batches, own): (&mut Batches<B>, &mut Yield),
    ) -> Result<(), Failure> {
        let (program, words, mut decisions) =
            (strategy.program().clone(), self.turn.key.len(), decisions.iter());
        let figure = |cell: &[f64; 2]| {
            let worth = cell.get().expect("what play reaches has a value").map(Clone::clone);
            Figure { bounds: as_written(&program, worth.bounds(&Intervals)), exact: None }
        };
        for (Listed { value, decisions: count, is_in_run }, key) in
            positions.iter().zip(keys.chunks_exact(words))
        {
            if !(*is_in_run && self.turn.move_along(strategy.game(), key)) {
                strategy.rewrite(&mut self.turn, key, *count > 0)?;
            }
            self.choices.clear();
            for &Decided { node, side, best, ref value } in decisions.by_ref().take(*count as usize)
            {
                self.choices.push((
                    Choice { node, side, play: Play::Move(best), is_on_cycle: false },
                    figure(value),
                ));
            }
            self.add_rows(&program, (*count == 0).then(|| figure(value)), &mut |row| {
                batches.add(row)
            })?;
            if !batches.hand_over(BATCH_ROWS, strategy)? {
                break;
            }
        }
        own.positions = positions.len() as u64;
        for key in exits.chunks_exact(words) {
            if self.met.loads.len() == self.met.number(key, || true)? {
                own.add_exit(key)?;
            }
        }
        Ok(())
    }

    /// Goes depth first from the `entries`.
    fn write_singly<B: Default>(
        &mut self,
        strategy: &mut Strategy,
        entries: Vec<&[u64]>,
        (batches, own): (&mut Batches<B>, &mut Yield),
    ) -> Result<(), Failure> {
        let (level, needs_names) =
            (self.levels.of(entries[0]), !strategy.program().decisions.is_empty());
        let (mut waiting, mut account) = (Vec::new(), strategy.budget().account());
        for key in entries.into_iter().rev() {
            waiting.push(self.met.number(key, || false)?);
        }
        while let Some(number) = waiting.pop() {
            if std::mem::replace(&mut self.met.loads[number], true) {
                continue;
            }
            strategy.rewrite(&mut self.turn, self.met.key(number), needs_names)?;
            let Self { turn, choices, .. } = self;
            let undecided = strategy.consult(&turn.key, |it| it.valued_choices(turn, choices))?;
            self.add_rows(strategy.program(), undecided, &mut |row| batches.add(row))?;
            own.positions += 1;
            let first = waiting.len();
            for key in self.turn.successors(NodeId(0)) {
                let count = self.met.loads.len();
                let next = self.met.number(key, || self.levels.of(key) != level)?;
                if !self.met.loads[next] {
                    account.reserve(&mut waiting, 1)?;
                    waiting.push(next);
                } else if next == count {
                    own.add_exit(key)?;
                }
            }
            waiting[first..].reverse();
            if !batches.hand_over(BATCH_ROWS, strategy)? {
                break;
            }
        }
        Ok(())
    }

    /// Adds the rows of the present turn: those of its choices, or else one with its `undecided` value.
    fn add_rows(
        &mut self,
        program: &Program,
        undecided: Option<Figure>,
        add: &mut dyn FnMut(&Row),
    ) -> Result<(), Failure> {
        let Self { table, turn, choices, data, selector, .. } = self;
        let mut select = |decision: Option<(u64, &[Value])>| {
            let decision = decision.map(|(tag, seen)| (DecisionId(tag as usize), seen));
            selector.select((&turn.position, decision), program)
        };
        let rule = program.rule(turn.position.rule);
        data.clear();
        data.resize(table.columns.len(), None);
        let columns = &table.field_columns[turn.position.rule.0];
        for ((field, value), &column) in rule.fields.iter().zip(&turn.position.fields).zip(columns)
        {
            data[column] = Some(Datum::of(value, &field.ty));
        }
        let position = &*rule.name;
        if let Some(value) = undecided {
            let value = &value.with_fraction(table.is_exact);
            if let Some(computed) = &select(None)? {
                add(&Row {
                    position,
                    data,
                    computed,
                    line: None,
                    player: None,
                    name: None,
                    weight: 1.0,
                    value,
                });
            }
            return Ok(());
        }
        if let [(Choice { node, side, play: Play::Move(place), .. }, _)] = choices[..]
            && turn.decision(node).seen.is_empty()
        {
            // Most turns have one decision, which sees nothing, and need no seats.
            let Some(computed) = &select(Some((turn.tape.tag(node), &[])))? else { return Ok(()) };
            let name = turn.tape.each_branch(node).nth(place).map(|branch| turn.move_name(branch));
            let (player, line) = (
                player(program, turn, (node, side)),
                table.lines.get(turn.tape.tag(node) as usize).copied(),
            );
            let value = &choices.swap_remove(0).1.with_fraction(table.is_exact);
            add(&Row { position, data, computed, line, player, name, weight: 1.0, value });
            return Ok(());
        }
        let (seats, mut met) = (turn.seats(), HashSet::new());
        for (seat, (choice, value)) in seats.iter().zip(choices.drain(..)) {
            let tag = turn.tape.tag(seat.fork);
            if seats.len() > 1 && !met.insert((tag, &seat.seen)) {
                continue;
            }
            let values = Vec::from_iter(seat.seen.iter().map(|(_, value)| value.clone()));
            let Some(computed) = &select(Some((tag, &values)))? else { continue };
            let (ids, mut seen_columns) =
                (Vec::from_iter(seat.seen.iter().map(|(id, _)| *id)), Vec::new());
            for (place, (id, value)) in seat.seen.iter().enumerate() {
                seen_columns.push(table.column(&seen_name(rule, &ids[..=place])));
                data[seen_columns[place]] = Some(Datum::of(value, &turn.local(*id).ty));
            }
            let player = player(program, turn, (seat.fork, seat.side));
            let (value, line) =
                (&value.with_fraction(table.is_exact), table.lines.get(tag as usize).copied());
            let branches = turn.tape.branches(seat.fork);
            for (place, weight) in mix_of(&choice.play) {
                let name = Some(turn.move_name(branches[place]));
                let weight = if weight.is_one() { 1.0 } else { weight.to_f64().value() };
                add(&Row {
                    position,
                    data,
                    computed,
                    line,
                    player: player.clone(),
                    name,
                    weight,
                    value,
                });
            }
            seen_columns.into_iter().for_each(|column| data[column] = None);
        }
        Ok(())
    }
}
