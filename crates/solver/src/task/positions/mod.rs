//! Solves positions one at a time, depth first, in any type of number.
//!
//! Every position and every other value that a turn reads has a cell in a [`Table`]. A turn is kept as a
//! [record](crate::scc::records) while its position is unfinished, and is dropped when it is solved. The
//! search has a stack of its own, so a very long game cannot overflow that of the thread.

mod cycles;
mod tabulated;

use foldhash::HashMap;

use self::tabulated::Written;
use super::expander::Expander;
use super::frontier::Frontier;
use super::table::Table;
use super::templates::Valuer;
use crate::backup::Backup;
use crate::backup::shapes::Shapes;
use crate::budget::{Account, Budget, Limit, narrow};
use crate::model::fraction::Ratio;
use crate::model::game::{AnyGame, Objective};
use crate::model::stop::Stop;
use crate::model::strategy::Plays;
use crate::model::tape::Kind;
use crate::model::trouble::Trouble;
use crate::number::Arithmetic;
use crate::number::cell::Cell;
use crate::scc::iteration::RecordKernel;
use crate::scc::records::{self, HEAD};
use crate::scc::search::{Search, Step};
use crate::scc::setting::Setting;

/// The fewest members of an SCC that repays being solved in [bulk](super::bulk).
pub(crate) const LARGE: usize = 1 << 12;
/// Bulk is asked for only while no more positions than this are solved for each unfinished one.
const MOST_WASTE: u64 = 16;
/// Once the records of the path have this many words, some may be dropped and written again later.
const LONG_PATH_WORDS: usize = 1 << 20;
/// A record of fewer words is not worth dropping.
const LONG_RECORD_WORDS: usize = 64;
/// With so many positions, a table has outgrown the cache.
const UNCACHED_POSITIONS: usize = 1 << 17;
/// Is set in an item of the [trail](PositionSolver::trail) that lies on a cycle.
pub(crate) const ON_CYCLE: u32 = 1 << 31;

/// What has been met while solving.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Findings {
    /// Whether value iteration has solved a cycle.
    pub is_iterated: bool,
    /// Whether the analysis has.
    pub is_analysed: bool,
    /// Whether hidden choices on a cycle have left bounds apart that more digits would not close.
    pub has_gap: bool,
    /// Whether a value is infinite.
    pub has_infinite: bool,
    /// The work of the tasks that rows could not solve.
    pub work_out_of_rows: u64,
    /// For a journal, or from a task in bulk: the positions that are solved.
    pub positions: u64,
}

impl Findings {
    pub(crate) fn add(&mut self, other: Self) {
        self.is_iterated |= other.is_iterated;
        self.is_analysed |= other.is_analysed;
        self.has_gap |= other.has_gap;
        self.has_infinite |= other.has_infinite;
    }
}

/// Gives the value of a position that need not be solved.
pub(crate) type Known<'a, C> = dyn FnMut(&[u64]) -> Result<Option<C>, Trouble> + 'a;

/// Sees the solver now and then, between two SCCs.
pub(crate) type Watch<'a, A> = dyn FnMut(&mut PositionSolver<A>) -> Result<(), Trouble> + 'a;

/// How far a search goes.
pub(crate) struct Scope<'a, A: RecordKernel> {
    pub setting: &'a Setting<'a>,
    /// In a task: its level, and the values of the positions at later ones.
    pub stage: Option<(i64, &'a Frontier<A>)>,
    pub known: Option<&'a mut Known<'a, A::Cell>>,
    pub watch: Option<&'a mut Watch<'a, A>>,
    /// The search is left unfinished once the solver has more positions.
    pub most_positions: u64,
    /// Whether play may not reach the positions, so that one without a value is just void.
    pub is_speculative: bool,
    /// Whether a large SCC ends the search.
    pub prefers_bulk: bool,
}

impl<'a, A: RecordKernel> Scope<'a, A> {
    /// All that play can reach.
    pub fn all(setting: &'a Setting<'a>) -> Self {
        let (stage, known, watch, most_positions) = (None, None, None, u64::MAX);
        Self {
            setting,
            stage,
            known,
            watch,
            most_positions,
            is_speculative: false,
            prefers_bulk: false,
        }
    }
}

/// A position on the path of the search.
struct Frame {
    /// Where its record starts in `open`.
    start: u32,
    /// The lengths of `closed` and of `shapes` before it was entered.
    closed: u32,
    shapes: u32,
}

pub(crate) struct PositionSolver<A: RecordKernel> {
    pub backup: Backup<A>,
    pub table: Table<A>,
    pub expander: Expander,
    /// In a schedule with templates.
    pub valuer: Option<Box<Valuer<A>>>,
    shapes: Shapes<A::Weight>,
    search: Search,
    /// The cells of payoffs and rewards. The next turn likely has the latest too.
    amounts: HashMap<u64, u32>,
    latest_amount: Option<(Ratio, u32)>,
    frames: Vec<Frame>,
    /// The records of the positions on the path, and of those that have been left but are unfinished.
    open: Vec<u32>,
    closed: Vec<u32>,
    stack: Vec<A::Cell>,
    /// The different leaves of the latest record that came from a template.
    leaves: Vec<u32>,
    /// If it is wanted: the cells of the solved positions, in the order of their solving.
    pub trail: Option<Vec<u32>>,
    /// The positions in the table that have been solved or learned.
    pub solved: u64,
    pub findings: Findings,
    /// The size of the SCC that is being solved.
    pub component: Option<usize>,
    /// In a speculative search: for each SCC that has proved to have no value, why, and the key of a member.
    pub unsolvable: Vec<(Stop<()>, Vec<u64>)>,
    account: Account,
}

impl<A: RecordKernel> PositionSolver<A> {
    pub fn new(arithmetic: A, objective: Objective, key_words: usize, budget: &Budget) -> Self {
        Self {
            backup: Backup::new(arithmetic, objective, budget),
            table: Table::new(key_words, budget),
            expander: Expander::new(key_words, budget),
            valuer: None,
            shapes: Shapes::stacked(budget),
            search: Search::new(budget),
            amounts: HashMap::default(),
            latest_amount: None,
            frames: Vec::new(),
            open: Vec::new(),
            closed: Vec::new(),
            stack: Vec::new(),
            leaves: Vec::new(),
            trail: None,
            solved: 0,
            findings: Findings::default(),
            component: None,
            unsolvable: Vec::new(),
            account: budget.account(),
        }
    }

    /// Drops every value. Memory is given back if there is more than `kept_bytes`.
    pub fn clear(&mut self, kept_bytes: usize) {
        self.abandon();
        if self.account.held() + self.table.bytes() + self.search.bytes() > kept_bytes {
            let budget = &self.account.budget().clone();
            (self.table, self.search) =
                (Table::new(self.expander.key.len(), budget), Search::new(budget));
            (self.frames, self.open, self.closed, self.amounts) = Default::default();
            (self.trail, self.account) =
                (self.trail.as_ref().map(|_| Vec::new()), budget.account());
        }
        self.table.clear();
        self.search.reset(0).expect("no nodes take no memory");
        self.shapes.trim();
        self.amounts.clear();
        self.trail.iter_mut().for_each(Vec::clear);
        (self.latest_amount, self.solved) = (None, 0);
    }

    /// Takes back the positions that a search which has broken off has left unfinished.
    pub fn abandon(&mut self) {
        self.search.abandon();
        self.frames.clear();
        self.open.clear();
        self.closed.clear();
        self.shapes.truncate(0);
        self.component = None;
    }

    /// The positions that have been entered, whether or not they are solved.
    pub fn positions(&self) -> u64 {
        self.solved + self.search.unfinished() as u64
    }

    /// After a search has broken off: the keys along a play from its root.
    pub fn play(&self) -> impl Iterator<Item = &[u64]> {
        let last = self.component.and_then(|_| self.search.members().last().copied());
        self.search.path().chain(last).map(|cell| self.table.index.key(cell as usize))
    }

    /// Takes it on trust that the position `key` has this value and these plays.
    pub fn learn(&mut self, key: &[u64], solution: (A::Cell, Option<Plays>)) -> Result<(), Limit> {
        let number = self.cell_of(key)?;
        if self.table.cells[number as usize].get().is_none() {
            self.findings.has_infinite |= solution.0.is_infinite();
            self.table.insert(self.backup.arithmetic(), key, solution)?;
            self.search.pass_over(number);
            self.count_solved(number)?;
        }
        Ok(())
    }

    /// Notes that the position in `cell` has got its value outside the search.
    #[inline]
    fn count_solved(&mut self, cell: u32) -> Result<(), Limit> {
        if let Some(trail) = &mut self.trail {
            self.account.reserve(trail, 1)?;
            trail.push(cell);
        }
        self.solved += 1;
        Ok(())
    }

    /// Gives up its values and plays, without the cells that only its search needed.
    pub fn take_solved(&mut self) -> Result<Table<A>, Limit> {
        let solved = self.table.select(self.backup.arithmetic(), |_| true)?;
        self.clear(0);
        Ok(solved)
    }

    /// Takes the values of `table`, which has no void cell, in place of its own.
    pub fn adopt(&mut self, table: Table<A>) -> Result<(), Limit> {
        self.clear(0);
        let count = narrow(table.cells.len())?;
        self.search.reset(table.cells.len())?;
        (0..count).for_each(|cell| self.search.pass_over(cell));
        if let Some(trail) = &mut self.trail {
            self.account.reserve(trail, table.cells.len())?;
            trail.extend(0..count);
        }
        (self.table, self.solved) = (table, count.into());
        Ok(())
    }

    #[inline(always)]
    fn cell_of(&mut self, key: &[u64]) -> Result<u32, Limit> {
        cell_of(&mut self.table, &mut self.search, key)
    }

    /// Solves the position `key` and all that it leads to within `scope`, and returns its cell.
    pub fn solve(
        &mut self,
        game: &mut AnyGame,
        scope: &mut Scope<A>,
        key: &[u64],
    ) -> Result<&A::Cell, Trouble> {
        /// The work between two calls of the watch.
        const WATCH_WORK: u64 = 1 << 15;
        let (root, mut next_watch) = (self.cell_of(key)?, self.expander.clock.work + WATCH_WORK);
        self.search.start(root);
        loop {
            let start = self.frames.last().map_or(0, |frame| frame.start as usize);
            let record = &self.open[start..];
            let edges = |_, done| record[HEAD + done..].iter().map(|leaf| Some(leaf / 2));
            match self.search.step(edges)? {
                None => return Ok(&self.table.cells[root as usize]),
                Some(Step::Entered(cell)) => {
                    self.enter(game, scope, cell)?;
                    continue;
                }
                Some(Step::Left) => _ = self.close()?,
                Some(Step::Completed { is_cycle, .. }) => {
                    self.complete(game, scope, is_cycle)?;
                    if let Some(watch) = &mut scope.watch
                        && (self.expander.clock.work >= next_watch || is_cycle)
                    {
                        next_watch = self.expander.clock.work + WATCH_WORK;
                        watch(self)?;
                    }
                }
            }
            if self.frames.last().is_some_and(|frame| frame.start as usize == self.open.len()) {
                self.write_again(game, scope)?;
            }
        }
    }

    /// Writes the record of the position in `cell`, unless it needs none.
    #[inline]
    fn enter(
        &mut self,
        game: &mut AnyGame,
        scope: &mut Scope<A>,
        cell: u32,
    ) -> Result<(), Trouble> {
        let key = self.table.index.key(cell as usize);
        if let Some(value) = scope.known.as_mut().map(|known| known(key)).transpose()?.flatten() {
            self.table.set(self.backup.arithmetic(), cell, value)?;
            self.search.skip();
            return Ok(());
        } else if self.positions() > scope.most_positions {
            return Err(Trouble::Unfinished);
        } else if scope.prefers_bulk
            && self.search.least_members() >= LARGE
            && self.solved / MOST_WASTE <= self.search.unfinished() as u64
        {
            return Err(Trouble::NeedsBulk);
        }
        if self.valuer.is_some() && self.enter_by_template(game, scope, cell)? {
            return Ok(());
        }
        match self.expander.write(game, self.table.index.key(cell as usize)) {
            Err(Trouble::NoValue(..)) if scope.is_speculative => {
                self.search.skip();
                return Ok(());
            }
            written => written?,
        }
        if self.open.len() >= LONG_PATH_WORDS {
            self.drop_waiting_record();
        }
        self.push_frame(self.frame()?)?;
        self.write_record(game, scope, cell)
    }

    /// The frame of a position that is entered now.
    #[inline(always)]
    fn frame(&self) -> Result<Frame, Limit> {
        let [start, closed, shapes] = [self.open.len(), self.closed.len(), self.shapes.len()];
        Ok(Frame { start: narrow(start)?, closed: narrow(closed)?, shapes: shapes as u32 })
    }

    #[inline(always)]
    fn push_frame(&mut self, frame: Frame) -> Result<(), Limit> {
        self.account.reserve(&mut self.frames, 1)?;
        self.frames.push(frame);
        Ok(())
    }

    /// Keeps a deep play of wide turns from taking depth times width in memory. The newest record is
    /// dropped only for a turn at least half its size, so writing it again at most triples the work.
    #[cold]
    fn drop_waiting_record(&mut self) {
        let Some(frame) = self.frames.last() else { return };
        let (words, tape) = (self.open.len() - frame.start as usize, &self.expander.tape);
        if (LONG_RECORD_WORDS..=2 * tape.end().0 / tape.stride()).contains(&words)
            && frame.closed as usize == self.closed.len()
        {
            self.open.truncate(frame.start as usize);
            self.shapes.truncate(frame.shapes as usize);
        }
    }

    #[cold]
    fn write_again(&mut self, game: &mut AnyGame, scope: &Scope<A>) -> Result<(), Trouble> {
        let cell = self.search.newest();
        if let Written::Record = self.write_from_template(game, scope, cell)? {
            return Ok(());
        }
        self.expander.write(game, self.table.index.key(cell as usize))?;
        self.write_record(game, scope, cell)
    }

    /// Adds the record of the turn on the tape, which is that of the position in `cell`.
    #[inline(always)]
    fn write_record(&mut self, game: &AnyGame, scope: &Scope<A>, cell: u32) -> Result<(), Trouble> {
        let Self { backup, table, expander, shapes, search, amounts, open, account, .. } = self;
        if scope.stage.is_none() && table.index.len() >= UNCACHED_POSITIONS {
            // The waits for memory overlap with each other, and with finding the shape.
            let keys = expander.tape.nodes_mut().filter(|node| node.kind().is_successor());
            std::hint::black_box(keys.fold(0, |all, node| all ^ table.index.glance(node.payload)));
        }
        let fractions = game.fractions();
        let number = shapes.number(&mut expander.tape, |name| backup.weight(name, fractions))?;
        let leaves = &shapes.get(number).leaves;
        let stage = scope.stage.map(|it| (it.1.order.seen_from(&expander.key, it.0), it.1));
        stage.iter().for_each(|it| it.1.glance(&mut expander.tape));
        account.reserve(open, HEAD + leaves.len())?;
        open.extend([cell, number]);
        for &node in leaves {
            let node = expander.tape.node_mut(node);
            let (kind, key) = (node.kind(), node.payload);
            let cell = if !kind.is_successor() {
                let amount = Ratio(key[0]);
                let latest = self.latest_amount.filter(|it| it.0 == amount).map(|it| it.1);
                let cell = match latest.or_else(|| amounts.get(&amount.0).copied()) {
                    Some(cell) => cell,
                    None => {
                        let value = backup.amount(amount, fractions);
                        let cell = unnamed(table, search, backup.arithmetic(), value)?;
                        remember(amounts, amount, cell);
                        cell
                    }
                };
                self.latest_amount.insert((amount, cell)).1
            } else if let Some(exit) = stage.as_ref().and_then(|it| it.1.direct_exit(key)) {
                unnamed(table, search, backup.arithmetic(), exit.clone())?
            } else if let Some((view, frontier)) = &stage
                && !view.is_near(key)
            {
                let (place, level) = view.order.locate(key);
                if level == view.level {
                    view.order.move_to(place, key);
                    cell_of(table, search, key)?
                } else {
                    let exit = frontier.exit(level, key, place).filter(|_| level > view.level);
                    let value = exit.cloned().unwrap_or_else(|| Cell::of(None));
                    unnamed(table, search, backup.arithmetic(), value)?
                }
            } else {
                cell_of(table, search, key)?
            };
            open.push(2 * cell + u32::from(kind == Kind::Pass));
        }
        shapes.drop_leaves(number);
        Ok(())
    }

    /// Moves the newest record from `open` to `closed`.
    #[inline]
    fn close(&mut self) -> Result<Frame, Limit> {
        let frame = self.frames.pop().expect("a position has been entered");
        let record = &self.open[frame.start as usize..];
        self.account.reserve(&mut self.closed, record.len())?;
        self.closed.extend_from_slice(record);
        self.open.truncate(frame.start as usize);
        self.account.shrink(&mut self.open);
        self.account.shrink(&mut self.frames);
        Ok(frame)
    }

    /// Solves the SCC that the search has completed.
    #[inline]
    fn complete(
        &mut self,
        game: &mut AnyGame,
        scope: &Scope<A>,
        is_cycle: bool,
    ) -> Result<(), Trouble> {
        if self.stack.len() < self.shapes.most_operations {
            self.stack.resize(self.shapes.most_operations, Cell::blank());
        }
        let members = self.search.members().len();
        if let Some(trail) = &mut self.trail {
            self.account.reserve(trail, members)?;
        }
        let frame = if is_cycle {
            let frame = self.close()?;
            self.solve_cycle(game, scope, frame.closed as usize)?;
            self.closed.truncate(frame.closed as usize);
            frame
        } else {
            let frame = self.frames.pop().expect("a position has been entered");
            let record = records::first(&self.open[frame.start as usize..], &self.shapes);
            self.expander.clock.spend(record.leaves.len() as u64 * A::COST)?;
            let tools = (&self.backup.scalar, scope.setting);
            let value = A::back_up(tools, &record, &self.table.cells, &mut self.stack);
            if value.get().is_none() && !scope.is_speculative {
                // Only a matrix game that is cut short leaves a value void here.
                return Err(scope.setting.budget.check_time().err().unwrap_or(Limit::Time).into());
            }
            self.table.set(self.backup.arithmetic(), record.cell as u32, value)?;
            self.open.truncate(frame.start as usize);
            frame
        };
        self.shapes.truncate(frame.shapes as usize);
        if let Some(trail) = &mut self.trail {
            trail.extend(
                self.search.members().iter().map(|cell| cell | (ON_CYCLE * u32::from(is_cycle))),
            );
        }
        self.solved += members as u64;
        self.search.finish();
        Ok(())
    }
}

#[inline(always)]
fn cell_of<A: Arithmetic>(
    table: &mut Table<A>,
    search: &mut Search,
    key: &[u64],
) -> Result<u32, Limit> {
    search.make_room()?;
    let (cell, is_new) = table.number(key)?;
    if is_new {
        search.add(false);
    }
    Ok(cell)
}

#[inline(always)]
fn unnamed<A: Arithmetic>(
    table: &mut Table<A>,
    search: &mut Search,
    arithmetic: &A,
    value: A::Cell,
) -> Result<u32, Limit> {
    search.make_room()?;
    let cell = table.add_unnamed(arithmetic, value)?;
    search.add(true);
    Ok(cell)
}

/// Rules can have a new amount at every position, so only so many are remembered at a time.
fn remember(amounts: &mut HashMap<u64, u32>, amount: Ratio, cell: u32) {
    const MOST_AMOUNTS: usize = 1 << 14;
    if amounts.len() == MOST_AMOUNTS {
        amounts.clear();
    }
    amounts.insert(amount.0, cell);
}
