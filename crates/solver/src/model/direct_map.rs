//! A cache that short keys index directly. A lookup is two loads and no branch, so many are under way at once.
//!
//! It serves games whose turns are so wide that each position is looked up dozens of times.

use crate::budget::{Account, Budget};

/// The bits of the longest keys. Their directory takes 16 MiB, of which little is touched.
pub(crate) const MOST_KEY_BITS: u32 = 27;
const PAGE: usize = 32;
/// A cache may take this memory, and more while one in that many of its items is in use. It never takes more than
/// that part of the budget.
const FREE_BYTES: usize = 48 << 20;
const MOST_SPARSE: usize = 4;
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
    /// For each page, a bit for each item that is in use. The pages with none are `free`.
    used: Vec<u32>,
    free: Vec<u32>,
    count: usize,
    most_bytes: usize,
    account: Account,
}

impl<T: Clone> DirectMap<T> {
    /// A cache in which every key of so many `bits` has the item `blank`, if there is memory to spare.
    pub fn new(bits: u32, blank: T, budget: &Budget) -> Option<Self> {
        let most_bytes = budget.max_bytes() / BUDGET_PART / budget.threads();
        (bits <= MOST_KEY_BITS.min(usize::BITS - 1)).then_some(())?;
        let (pages, mut account) = ((1usize << bits).div_ceil(PAGE), budget.account());
        let bytes = Some(4 * pages + PAGE * size_of::<T>()).filter(|&bytes| bytes < most_bytes)?;
        account.charge(bytes).ok()?;
        let (directory, items) = (vec![0; pages], vec![blank; PAGE]);
        Some(Self {
            directory,
            items,
            used: vec![0],
            free: Vec::new(),
            count: 0,
            most_bytes,
            account,
        })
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
    #[inline]
    pub fn offer(&mut self, key: u64, item: T) {
        let start =
            self.start(key).and_then(|it| if it == 0 { self.add_page(key) } else { Some(it) });
        let Some(start) = start.map(|it| it as usize) else { return };
        let (used, bit) = (&mut self.used[start / PAGE], 1 << (key as usize % PAGE));
        self.count += usize::from(*used & bit == 0);
        *used |= bit;
        self.items[start + key as usize % PAGE] = item;
    }

    /// Gives `key` the blank item again.
    #[inline]
    pub fn withdraw(&mut self, key: u64) {
        let (start, bit) = (self.start(key).unwrap_or(0) as usize, 1 << (key as usize % PAGE));
        if self.used[start / PAGE] & bit != 0 {
            self.used[start / PAGE] ^= bit;
            (self.items[start + key as usize % PAGE], self.count) =
                (self.items[0].clone(), self.count - 1);
            if self.used[start / PAGE] == 0 {
                self.free.push(std::mem::take(&mut self.directory[key as usize / PAGE]));
            }
        }
    }

    /// Gives the page of `key` room, if there is any, and tells where.
    fn add_page(&mut self, key: u64) -> Option<u32> {
        if self.free.is_empty() {
            let most_bytes =
                self.most_bytes.min(FREE_BYTES + MOST_SPARSE * self.count * size_of::<T>());
            (self.account.held() <= most_bytes).then_some(())?;
            self.account.reserve(&mut self.items, PAGE).ok()?;
            self.account.reserve(&mut self.used, 1).ok()?;
            self.free.push(self.items.len() as u32);
            self.items.extend_from_within(..PAGE);
            self.used.push(0);
        }
        self.directory[key as usize / PAGE] = self.free.pop()?;
        self.start(key)
    }
}

/// A set of keys, with a bit for each. Once it is full, it may lack some that have been added.
pub(crate) struct DirectSet(DirectMap<u64>);

impl DirectSet {
    const WORD: u64 = u64::BITS as u64;

    /// An empty set for keys of so many `bits`, if they are few enough and there is memory to spare.
    pub fn new(bits: u32, budget: &Budget) -> Option<Self> {
        DirectMap::new(bits.saturating_sub(Self::WORD.ilog2()), 0, budget).map(Self)
    }

    #[inline(always)]
    pub fn has(&self, key: u64) -> bool {
        self.0.get(key / Self::WORD) >> (key % Self::WORD) & 1 == 1
    }

    #[inline]
    pub fn add(&mut self, key: u64) {
        self.0.offer(key / Self::WORD, self.0.get(key / Self::WORD) | 1 << (key % Self::WORD));
    }

    #[inline]
    pub fn remove(&mut self, key: u64) {
        match self.0.get(key / Self::WORD) & !(1 << (key % Self::WORD)) {
            0 => self.0.withdraw(key / Self::WORD),
            others => self.0.offer(key / Self::WORD, others),
        }
    }
}
