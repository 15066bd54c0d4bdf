//! A task: some entries of one stage, solved by one thread with all that they lead to within it.
//!
//! A task of [rows] goes a run at a time. Any task can be solved one position at a time, in
//! [positions], and one with a large SCC in [bulk]. The [worker] chooses. Wide turns of single
//! positions may come from [templates].

pub(crate) mod bulk;
pub(crate) mod expander;
pub(crate) mod frontier;
pub(crate) mod number;
pub(crate) mod positions;
pub(crate) mod relay;
pub(crate) mod rows;
pub(crate) mod table;
pub(crate) mod tally;
pub(crate) mod templates;
pub(crate) mod worker;

use std::ops::Range;

use self::frontier::Frontier;
use self::table::Table;
use crate::budget::{Account, Budget};
use crate::model::key_index::KeyIndex;
use crate::model::stop::Stop;
use crate::number::Arithmetic;

/// A task in which one position may lead to more others keeps them all, as solving those again would be felt.
pub(crate) const LARGE_TASK: u64 = 1 << 16;

/// What a task keeps of its positions, beside its entries. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Keeping {
    Nothing,
    /// Those whose plays an analysis has proved. On such a cycle, values do not tell the moves.
    Plays,
    /// Enough to cut every cycle, and all of a [large](LARGE_TASK) task.
    Cuts,
    /// Enough for a reader that is told of no afterstate. Where one is an entry or a cut, that is all other positions.
    NamedCuts,
}

pub(crate) struct Task<'a, A: Arithmetic> {
    pub level: i64,
    pub entries: &'a [u64],
    /// Where lines are rows, the places that are wanted of each.
    pub spans: &'a [Range<u32>],
    /// Takes the values that are wanted, one after another.
    pub cells: &'a mut [A::Cell],
    /// Holds every entry of a later stage that they lead to.
    pub frontier: &'a Frontier<A>,
    /// About its share of the work that the forward pass counted.
    pub work: u64,
    pub keeping: Keeping,
    /// The only positions whose plays are wanted, if those are known.
    pub asked: Option<&'a KeyIndex>,
    pub remains: &'a mut Remains<A>,
}

impl<'a, A: Arithmetic> Task<'a, A> {
    /// All that the `entries` lead to, in a game that has no stages and so an empty `frontier`. It takes no values.
    pub fn whole(
        entries: &'a [u64],
        frontier: &'a Frontier<A>,
        remains: &'a mut Remains<A>,
    ) -> Self {
        let (keeping, asked) = (Keeping::Nothing, None);
        Self {
            level: 0,
            entries,
            spans: &[],
            cells: &mut [],
            frontier,
            work: 0,
            keeping,
            asked,
            remains,
        }
    }

    /// Whether `key` is that of an afterstate, which this task is not to keep.
    fn hides(&self, key: &[u64]) -> bool {
        self.keeping == Keeping::NamedCuts && self.frontier.order.is_afterstate(key)
    }

    /// Whether it hides any of its entries, whose keys have so many words.
    fn hides_entry(&self, key_words: usize) -> bool {
        self.frontier.order.has_afterstates
            && self.entries.chunks_exact(key_words).any(|key| self.hides(key))
    }
}

/// What a task leaves, beside the values of its entries.
pub(crate) struct Remains<A: Arithmetic> {
    kept: Option<Box<Table<A>>>,
    /// Pays for what the values of the entries own.
    pub heap: Option<Account>,
    /// The task's work, if rows could not solve it.
    pub work_out_of_rows: u64,
    /// For each SCC that has proved to have no value: why, and the key of a member.
    pub unsolvable: Vec<(Stop<()>, Vec<u64>)>,
}

impl<A: Arithmetic> Remains<A> {
    pub fn new() -> Self {
        Self { kept: None, heap: None, work_out_of_rows: 0, unsolvable: Vec::new() }
    }

    /// The positions that are kept.
    pub fn kept(&mut self, key_words: usize, budget: &Budget) -> &mut Table<A> {
        self.kept.get_or_insert_with(|| Table::new(key_words, budget).into())
    }

    pub fn take_kept(&mut self) -> Option<Box<Table<A>>> {
        self.kept.take()
    }
}
