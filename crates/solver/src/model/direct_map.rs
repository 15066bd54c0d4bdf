//! A cache that short keys index directly. A lookup is two loads and no branch, so many are under way at once.
//!
//! It serves games whose turns are so wide that each position is looked up dozens of times.

use crate::budget::{Account, Budget};

/// The bits of the longest keys. Their directory takes 16 MiB, of which little is touched.
pub(crate) const MOST_KEY_BITS: u32 = 27;
const PAGE: usize = 32;
/// The most memory for one cache, and the most of the budget, as a divisor.
const MOST_BYTES: usize = 48 << 20;
const BUDGET_PART: usize = 16;

/// Whether so many `turns` are wide, if they take this `work`, as an
/// [`Expander`](crate::task::expander::Expander) counts it.
pub(crate) fn are_wide(work: u64, turns: u64) -> bool {
    work >= 96 * turns
}

pub(crate) struct DirectMap<T> {
    /// For each page of keys, where it starts. The first page is blank, and stands for all that are missing.
    directory: Vec<u32>,
    items: Vec<T>,
    most_bytes: usize,
    account: Account,
}

impl<T: Clone> DirectMap<T> {
    /// A cache in which every key of so many `bits` has the item `blank`, if there is memory to spare.
    pub fn new(bits: u32, blank: T, budget: &Budget) -> Option<Self> {
        let most_bytes = MOST_BYTES.min(budget.max_bytes() / BUDGET_PART / budget.threads());
        let (pages, mut account) = ((1usize << bits).div_ceil(PAGE), budget.account());
        let bytes = Some(4 * pages + PAGE * size_of::<T>()).filter(|&bytes| bytes < most_bytes)?;
        account.charge(bytes).ok()?;
        Some(Self { directory: vec![0; pages], items: vec![blank; PAGE], most_bytes, account })
    }

    #[inline(always)]
    pub fn get(&self, key: u64) -> &T {
        &self.items[self.start(key).unwrap_or(0) as usize + key as usize % PAGE]
    }

    #[inline(always)]
    fn start(&self, key: u64) -> Option<u32> {
        self.directory.get(usize::try_from(key).ok()? / PAGE).copied()
    }

    /// Gives `key` this `item`, unless the cache is full.
    pub fn offer(&mut self, key: u64, item: T) {
        let Some(mut start) = self.start(key) else { return };
        if start == 0 {
            if self.account.held() > self.most_bytes
                || self.account.reserve(&mut self.items, PAGE).is_err()
            {
                return;
            }
            start = self.items.len() as u32;
            self.directory[key as usize / PAGE] = start;
            self.items.extend_from_within(..PAGE);
        }
        self.items[start as usize + key as usize % PAGE] = item;
    }
}
