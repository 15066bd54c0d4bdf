//! What native code calls on for everything but integers and short sequences.
//!
//! Every value is one word: an integer (also true/false and a word's place), the name of a
//! fraction, the number of a text, or the handle of a compound value on the [`heap`]. Equal values
//! of one type are equal words. The code generator runs the same services to fold constants.

pub mod caches;
mod dice;
mod distribution;
mod draws;
mod heap;
mod masks;
mod number;
mod pool;
mod sequence;
mod service;
mod tally;
mod value;

use std::sync::Arc;

use bestchance_lang::outcomes::{self, Count};
use bestchance_lang::program::LocalId;
use bestchance_lang::{FaultKind, Name, Value};
use bestchance_solver::{Account, Budget, FractionPool, Halt, Limit, NodeId};

pub use distribution::Reducer;
pub use masks::HIGHEST_MEMBER;
pub use service::{Service, Site, TapeService};

use self::caches::Caches;
use self::distribution::{Memo, Tabulation};
use self::heap::Heap;
use crate::layout::Layout;

/// Steps of work between two looks at the clock.
pub const FUEL: i64 = 1 << 16;
/// What the heap and the memo may grow by before they are emptied, between two turns. It doubles
/// whenever they have grown by more than so much in an average turn, as each would then work the same out again.
const FIRST_CACHE_BYTES: usize = 64 << 20;
const MOST_BYTES_PER_TURN: usize = 64 << 10;

type Served<T = u64> = Result<T, Halt<FaultKind>>;

fn fault<T>(kind: FaultKind) -> Served<T> {
    Err(Halt::Fault(kind))
}

/// What led to a node of a turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// The first node written after the event.
    pub node: NodeId,
    /// The event.
    pub remark: Remark,
}

/// An event of a turn, in the author's names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remark {
    /// This move was played. Its arguments follow.
    Move(Name),
    /// An argument of the last move has this value.
    Argument(LocalId, Value),
    /// A named roll came out so.
    Roll(LocalId, Value),
    /// The game is about to end, with this in a field of the position.
    FinalField(LocalId, Value),
}

pub struct Runtime {
    pub layout: Arc<Layout>,
    pub fractions: FractionPool,
    pub heap: Heap,
    pub caches: Caches,
    pub notes: Vec<Note>,
    pub stops_at_warnings: bool,
    pub works_out_final_fields: bool,
    texts: Vec<Name>,
    text_numbers: hashbrown::HashMap<Name, u64>,
    /// The items of the sequences under construction, the innermost last.
    pending: Vec<u64>,
    memo: Memo,
    tabulations: Vec<Tabulation>,
    cache_bytes: usize,
    /// Since the caches were last emptied.
    turns: usize,
    /// The steps so far, and the count at which the clock is next looked at.
    pub steps: u64,
    next_poll: u64,
    /// The outcomes of the built-in roll that is being listed.
    listing: usize,
    polls_left: u64,
    /// Pays for `pending`.
    account: Account,
    notes_account: Account,
}

impl Runtime {
    pub fn new(layout: Arc<Layout>, budget: &Budget) -> Self {
        Self {
            layout,
            fractions: FractionPool::new(budget),
            heap: Heap::new(budget),
            caches: Caches::new(budget),
            notes: Vec::new(),
            stops_at_warnings: false,
            works_out_final_fields: false,
            texts: Vec::new(),
            text_numbers: hashbrown::HashMap::new(),
            pending: Vec::new(),
            memo: Memo::new(budget),
            tabulations: Vec::new(),
            cache_bytes: FIRST_CACHE_BYTES,
            turns: 0,
            steps: 0,
            next_poll: FUEL as u64,
            listing: 0,
            polls_left: u64::MAX,
            account: budget.account(),
            notes_account: budget.account(),
        }
    }

    pub fn budget(&self) -> &Budget {
        self.account.budget()
    }

    /// The `count` of the outcomes that are about to be listed, unless a roll may not have so many.
    fn admit(&mut self, count: Count) -> Served<usize> {
        self.listing = outcomes::admit(count).map_err(Halt::Fault)?;
        Ok(self.listing)
    }

    /// Drops what a turn that was cut short left behind.
    pub fn abandon_turn(&mut self) {
        self.pending.clear();
        self.tabulations.clear();
        self.listing = 0;
    }

    /// Hands over the notes taken so far.
    pub fn take_notes(&mut self, notes: &mut Vec<Note>) {
        self.notes_account.release(self.notes_account.held());
        notes.clear();
        std::mem::swap(&mut self.notes, notes);
    }

    /// Empties the caches if they have grown large. No handle may be in use but the constants'.
    #[inline]
    pub fn trim_caches(&mut self) {
        let grown = self.heap.temporary_bytes() + self.memo.bytes();
        self.turns += 1;
        if grown > self.cache_bytes.min(self.budget().max_bytes() / 8) {
            if grown / std::mem::take(&mut self.turns) > MOST_BYTES_PER_TURN {
                self.cache_bytes = self.cache_bytes.max(grown).saturating_mul(2);
            }
            self.heap.drop_temporaries();
            self.memo.clear();
            self.caches.clear();
        }
    }

    /// Counts `work` steps, and fails once the time is up.
    #[inline]
    fn spend(&mut self, work: usize) -> Result<(), Limit> {
        self.steps += work as u64;
        if self.steps <= self.next_poll {
            return Ok(());
        }
        self.next_poll = self.steps + FUEL as u64;
        self.poll()
    }

    /// Fails once the time is up, or the polls that are allowed.
    fn poll(&mut self) -> Result<(), Limit> {
        self.polls_left = self.polls_left.checked_sub(1).ok_or(Limit::Time)?;
        self.budget().check_time()
    }

    /// Allows about this many more `steps` of work, or any number.
    pub fn allow(&mut self, steps: Option<u64>) {
        self.polls_left = steps.map_or(u64::MAX, |steps| steps / FUEL as u64);
    }
}
