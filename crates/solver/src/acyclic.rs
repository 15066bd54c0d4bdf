//! Solves games in which no position can recur.
//!
//! A depth-first walk on a stack of its own backs up each reachable position once, after its
//! successors. It never runs the rules at a position that play cannot reach, so every fault and
//! every cycle that it meets is real. Turns live on the tape only while their position is open.
//!
//! The walk also measures how much of the table play uses. Where that is little it moves to a hash
//! table, and where it is much it lets [`Rows`] fill the table in first.

use crate::arithmetic::Ordered;
use crate::backup::{Backup, Turn};
use crate::budget::{Account, Budget, Limit};
use crate::fraction::Fraction;
use crate::game::{Game, Halt};
use crate::key_index::KeyIndex;
use crate::rows::Rows;
use crate::store::{Mark, Store};
use crate::tape::{Kind, NodeId, Tape};

/// How positions find their cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Path {
    /// Whichever suits the share of the game's table that play proves to use.
    #[default]
    Automatic,
    /// The game's own table if it has one, however sparse, one position at a time.
    Table,
    /// The game's own table if it has one, filled row by row first.
    Rows,
    /// A hash table of the positions reached.
    Hash,
}

/// Why a solve ended without a value. [`Solver::play`] leads to the position concerned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop<F> {
    /// The rules go wrong at the last position of the play.
    Fault(F),
    /// The last position of the play occurs earlier in it, or is where the solve began.
    Cycle,
    /// Both players choose at once, which this solver cannot value.
    HiddenChoice,
    /// The budget ran out.
    Limit(Limit),
}

impl<F> From<Limit> for Stop<F> {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl<F> From<Halt<F>> for Stop<F> {
    fn from(halt: Halt<F>) -> Self {
        match halt {
            Halt::Fault(fault) => Self::Fault(fault),
            Halt::Limit(limit) => Self::Limit(limit),
        }
    }
}

/// Why the walk broke off.
enum Pause<F> {
    Stop(Stop<F>),
    ForRows,
}

impl<F> From<Stop<F>> for Pause<F> {
    fn from(stop: Stop<F>) -> Self {
        Self::Stop(stop)
    }
}

impl<F> From<Limit> for Pause<F> {
    fn from(limit: Limit) -> Self {
        Self::Stop(limit.into())
    }
}

/// Tape words written between two looks at the clock.
const POLL_WORDS: usize = 1 << 14;
/// Once the tape has this many words, waiting turns may be dropped and written again later.
const LONG_TAPE_WORDS: usize = 1 << 20;
/// A turn of fewer words is not worth dropping.
const LONG_TURN_WORDS: usize = 64;
/// A table is given up when it has passed this size, and spends this much on each position.
const SPARSE_TABLE_BYTES: usize = 48 << 20;
const SPARSE_VALUES_PER_POSITION: usize = 16;
/// Rows are tried once play has reached one cell in this many. A cell costs a row about a tenth of
/// what it costs the walk, so this wastes little on a dense table and risks little on a thin one.
const CELLS_PER_POSITION_FOR_ROWS: u64 = 100;
/// About what the hash path spends on a position beyond its key and value.
const INDEX_BYTES_PER_POSITION: usize = 12;

/// An open position.
struct Frame {
    cell: u64,
    /// Where its turn starts on the tape.
    turn: NodeId,
    /// The successor that it waits for, or `None` if its turn was dropped from the tape.
    waiting_at: Option<NodeId>,
}

/// Values of the positions of one game, solved on demand and kept until [`forget`](Self::forget).
/// Every call must be given the same game.
pub struct Solver<A: Ordered> {
    backup: Backup<A>,
    store: Store<A::Value>,
    path: Path,
    /// At how many positions to turn to rows, if that is still to come.
    rows_at: Option<u64>,
    /// Gives the cells on the hash path.
    index: Option<KeyIndex>,
    tape: Tape,
    frames: Vec<Frame>,
    /// The keys of the open positions, in the order of `frames`.
    keys: Vec<u64>,
    key_words: usize,
    positions: u64,
    unpolled_words: usize,
    account: Account,
}

impl<A: Ordered> Solver<A> {
    /// A solver that knows no values yet.
    pub fn new(game: &impl Game, arithmetic: A, path: Path, budget: &Budget) -> Self {
        let key_words = game.key_words();
        let hashed = path == Path::Hash || game.table_cells().is_none();
        let total = game.fractions().get(game.objective().total());
        let fits = |cells: &u64| *cells as usize * size_of::<A::Value>() <= budget.max_bytes() / 2;
        let rows_at = match path {
            Path::Automatic => {
                game.table_cells().filter(fits).map(|cells| cells / CELLS_PER_POSITION_FOR_ROWS)
            }
            Path::Rows => game.table_cells().map(|_| 0),
            Path::Table | Path::Hash => None,
        };
        Self {
            store: Store::new(arithmetic.value(&Fraction::ZERO), budget),
            backup: Backup::new(arithmetic, &total, budget),
            path,
            rows_at,
            index: hashed.then(|| KeyIndex::new(key_words, budget)),
            tape: Tape::new(key_words, budget),
            frames: Vec::new(),
            keys: Vec::new(),
            key_words,
            positions: 0,
            unpolled_words: 0,
            account: budget.account(),
        }
    }

    /// The arithmetic in use.
    pub fn arithmetic(&self) -> &A {
        &self.backup.arithmetic
    }

    /// Whether values are in the game's own table now.
    pub fn uses_table(&self) -> bool {
        self.index.is_none()
    }

    /// The positions that have a cell: those solved, and those that were open at a [`Stop`].
    pub fn positions(&self) -> u64 {
        self.positions
    }

    /// After a [`Stop`]: the keys along a play from a successor of the turn that was asked about.
    pub fn play(&self) -> std::slice::ChunksExact<'_, u64> {
        self.keys.chunks_exact(self.key_words)
    }

    /// Up to twice `most` keys, spread over the present play and over the positions hashed.
    pub fn sample(&self, most: usize) -> Vec<&[u64]> {
        let play = self.play();
        let step = play.len().div_ceil(most).max(1);
        let mut keys: Vec<_> = play.rev().step_by(step).collect();
        if let Some(index) = &self.index {
            let step = index.len().div_ceil(most).max(1);
            keys.extend((0..index.len()).step_by(step).map(|number| index.key(number)));
        }
        keys
    }

    /// Drops every value. A later question solves again.
    pub fn forget(&mut self) {
        self.store.clear();
        self.frames.clear();
        self.positions = 0;
        if self.index.is_some() {
            self.index = Some(KeyIndex::new(self.key_words, self.account.budget()));
        }
    }

    /// The value of the position `key`.
    pub fn value<G: Game>(
        &mut self,
        game: &mut G,
        key: &[u64],
    ) -> Result<A::Value, Stop<G::Fault>> {
        self.keys.clear();
        let mut turn = Tape::new(self.key_words, self.account.budget());
        game.expand(key, &mut turn)?;
        self.value_at(game, &turn, NodeId(0))
    }

    /// The value of the tree at `tree` of a turn that the game has written.
    pub fn value_at<G: Game>(
        &mut self,
        game: &mut G,
        turn: &Tape,
        tree: NodeId,
    ) -> Result<A::Value, Stop<G::Fault>> {
        self.solve_successors(game, turn, tree)?;
        self.tape.set_end(NodeId(0));
        for node in turn.tree(tree) {
            let copy = self.tape.push_copy(turn, node)?;
            if turn.kind(node).is_successor() {
                cell_of(&mut self.index, &mut self.tape, copy)?;
            }
        }
        let turn = Turn { tape: &self.tape, fractions: game.fractions(), store: &self.store };
        Ok(self.backup.tree(&turn, NodeId(0)).0)
    }

    /// Solves every position that the tree leads to, changing the path as the walk advises.
    fn solve_successors<G: Game>(
        &mut self,
        game: &mut G,
        turn: &Tape,
        tree: NodeId,
    ) -> Result<(), Stop<G::Fault>> {
        let mut wants_rows = self.path == Path::Rows && self.rows_at.is_some();
        loop {
            for frame in self.frames.drain(..) {
                self.store.set_mark(frame.cell, Mark::Unseen)?;
                self.positions -= 1;
            }
            self.keys.clear();
            if std::mem::take(&mut wants_rows) {
                self.solve_rows(game, turn, tree)?;
            }
            match self.try_successors(game, turn, tree) {
                Err(Pause::ForRows) => wants_rows = true,
                Err(Pause::Stop(Stop::Limit(Limit::Memory)))
                    if self.hashing_would_save_memory() =>
                {
                    self.index = Some(KeyIndex::new(self.key_words, self.account.budget()));
                    self.forget();
                }
                Err(Pause::Stop(stop)) => return Err(stop),
                Ok(()) => return Ok(()),
            }
        }
    }

    /// Fills in the rows that the tree at `tree` leads to. They are tried once only.
    fn solve_rows(&mut self, game: &mut impl Game, turn: &Tape, tree: NodeId) -> Result<(), Limit> {
        self.rows_at = None;
        if self.index.take().is_some() {
            self.forget();
        }
        let Self { backup, store, positions, key_words, account, .. } = self;
        let mut rows = Rows::new(backup, store, positions, *key_words, account.budget());
        let mut successors = turn.tree(tree).filter(|&node| turn.kind(node).is_successor());
        let result =
            successors.try_for_each(|node| rows.solve(game, turn.key(node), turn.tag(node)));
        drop(rows);
        if result == Err(Limit::Memory) {
            // What did not fit may lie where play never goes.
            self.forget();
            return Ok(());
        }
        result
    }

    fn try_successors<G: Game>(
        &mut self,
        game: &mut G,
        turn: &Tape,
        tree: NodeId,
    ) -> Result<(), Pause<G::Fault>> {
        for node in turn.tree(tree) {
            if turn.kind(node) == Kind::Together {
                return Err(Stop::HiddenChoice.into());
            }
            if turn.kind(node).is_successor() {
                let cell = match &mut self.index {
                    Some(index) => u64::from(index.number(turn.key(node))?),
                    None => turn.tag(node),
                };
                if self.store.mark(cell) != Mark::Solved {
                    self.account.reserve(&mut self.keys, self.key_words)?;
                    self.keys.extend_from_slice(turn.key(node));
                    self.walk(game, cell)?;
                }
            }
        }
        self.account.budget().report_positions(self.positions);
        Ok(())
    }

    /// Solves the position whose key is the only one in `keys`.
    fn walk<G: Game>(&mut self, game: &mut G, cell: u64) -> Result<(), Pause<G::Fault>> {
        self.tape.set_end(NodeId(0));
        let mut at = self.open(game, cell)?;
        loop {
            if let Some(node) = self.first_unsolved(at)? {
                self.account.reserve(&mut self.keys, self.key_words)?;
                self.keys.extend(self.tape.key(node).iter().copied());
                let cell = self.tape.tag(node);
                if self.store.mark(cell) == Mark::Open {
                    return Err(Stop::Cycle.into());
                }
                self.frames.last_mut().expect("a position is open").waiting_at = Some(node);
                at = self.open(game, cell)?;
                continue;
            }
            self.close(game)?;
            at = match self.frames.last() {
                None => return Ok(()),
                Some(&Frame { waiting_at: Some(node), .. }) => self.tape.next(node),
                Some(_) => self.write_turn(game)?,
            };
        }
    }

    #[inline]
    fn first_unsolved<F>(&mut self, mut at: NodeId) -> Result<Option<NodeId>, Pause<F>> {
        while at < self.tape.end() {
            let kind = self.tape.kind(at);
            if kind.is_successor() {
                let cell = cell_of(&mut self.index, &mut self.tape, at)?;
                if self.store.mark(cell) != Mark::Solved {
                    return Ok(Some(at));
                }
            } else if kind == Kind::Together {
                return Err(Stop::HiddenChoice.into());
            }
            at = self.tape.next(at);
        }
        Ok(None)
    }

    /// Opens the position whose key is last in `keys`, and returns where its turn starts.
    #[inline]
    fn open<G: Game>(&mut self, game: &mut G, cell: u64) -> Result<NodeId, Pause<G::Fault>> {
        self.account.reserve(&mut self.frames, 1)?;
        self.store.set_mark(cell, Mark::Open)?;
        self.frames.push(Frame { cell, turn: self.tape.end(), waiting_at: None });
        self.positions += 1;
        let turn = self.write_turn(game)?;
        Ok(if turn.0 < LONG_TAPE_WORDS { turn } else { self.drop_waiting_turn(turn) })
    }

    #[inline]
    fn write_turn<G: Game>(&mut self, game: &mut G) -> Result<NodeId, Pause<G::Fault>> {
        let turn = self.tape.end();
        game.expand(&self.keys[self.keys.len() - self.key_words..], &mut self.tape)
            .map_err(Stop::from)?;
        self.unpolled_words += self.tape.end().0 - turn.0;
        if self.unpolled_words >= POLL_WORDS {
            self.poll()?;
        }
        Ok(turn)
    }

    /// Keeps a deep play of wide turns from taking depth times width in memory. The waiting turn
    /// is dropped only for one at least half its size, so rewriting at most triples the work.
    fn drop_waiting_turn(&mut self, turn: NodeId) -> NodeId {
        let [.., waiting, newest] = &mut self.frames[..] else { return turn };
        let words = turn.0 - waiting.turn.0;
        if words >= LONG_TURN_WORDS && words <= 2 * (self.tape.end().0 - turn.0) {
            self.tape.remove(waiting.turn, turn);
            waiting.waiting_at = None;
            newest.turn = waiting.turn;
        }
        newest.turn
    }

    /// Backs up the newest open position, whose successors are all solved.
    #[inline]
    fn close<G: Game>(&mut self, game: &G) -> Result<(), Pause<G::Fault>> {
        let &Frame { cell, turn: start, .. } = self.frames.last().expect("a position is open");
        let turn = Turn { tape: &self.tape, fractions: game.fractions(), store: &self.store };
        let (value, _) = self.backup.tree(&turn, start);
        let heap_bytes = self.backup.arithmetic.heap_bytes(&value);
        self.store.solve(cell, value, heap_bytes)?;
        self.frames.pop();
        self.keys.truncate(self.keys.len() - self.key_words);
        // Closing is work too: a long play may close millions of positions without opening one.
        self.unpolled_words += self.tape.end().0 - start.0;
        self.tape.set_end(start);
        if self.unpolled_words >= POLL_WORDS { self.poll() } else { Ok(()) }
    }

    #[cold]
    fn poll<F>(&mut self) -> Result<(), Pause<F>> {
        self.unpolled_words = 0;
        self.backup.settle_account()?;
        let budget = self.account.budget();
        budget.report_positions(self.positions);
        let dense_bytes = self.positions as usize * size_of::<A::Value>();
        let allowed = SPARSE_TABLE_BYTES.max(SPARSE_VALUES_PER_POSITION * dense_bytes);
        if self.store.bytes() > allowed && self.hashing_would_save_memory() {
            return Err(Limit::Memory.into());
        }
        budget.check_time()?;
        let is_dense = self.rows_at.is_some_and(|positions| self.positions >= positions);
        if is_dense { Err(Pause::ForRows) } else { Ok(()) }
    }

    fn hashing_would_save_memory(&self) -> bool {
        let each = size_of::<A::Value>() + 8 * self.key_words + INDEX_BYTES_PER_POSITION;
        self.path == Path::Automatic
            && self.uses_table()
            && self.store.bytes() >= self.positions as usize * each
    }
}

/// The cell of the successor at `node`, which is its tag from then on.
#[inline(always)]
fn cell_of(index: &mut Option<KeyIndex>, tape: &mut Tape, node: NodeId) -> Result<u64, Limit> {
    let Some(index) = index else { return Ok(tape.tag(node)) };
    let cell = u64::from(index.number(tape.key(node))?);
    tape.set_tag(node, cell);
    Ok(cell)
}
