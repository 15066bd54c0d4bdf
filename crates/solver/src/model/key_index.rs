//! Numbers packed positions in the order in which they are first seen.
//!
//! The table is open, with linear probing. A slot is one word of 32 bits: a key's number plus 1,
//! and in the bits that no number needs yet, a part of its hash. It is 0 if it is empty.

use crate::budget::{Account, Budget, Limit, narrow};

const FEWEST_SLOTS: usize = 8;
/// Those of a [sparse](KeyIndex::sparse) index.
const SPARSE_SLOTS: usize = 1 << 11;
/// More slots than these have outgrown the cache.
const CACHED_SLOTS: usize = 1 << 17;

pub(crate) struct KeyIndex {
    key_words: usize,
    keys: Vec<u64>,
    count: usize,
    /// A power of two, or none. `count` is at most three quarters of them.
    slots: Vec<u32>,
    fewest_slots: usize,
    account: Account,
}

#[inline(always)]
fn hash(key: &[u64]) -> u64 {
    let mix = |hash: u64, word: &u64| {
        let product = u128::from(hash ^ word) * 0x9E37_79B9_7F4A_7C15;
        (product as u64 ^ (product >> 64) as u64).wrapping_mul(0xD6E8_FEB8_6659_FD93)
    };
    match key {
        [word] => mix(0, word),
        _ => key.iter().fold(0, mix),
    }
}

/// Keys are short, and this beats the call that `copy_from_slice` makes.
#[inline(always)]
pub(crate) fn copy_key(from: &[u64], to: &mut [u64]) {
    match (from, to) {
        ([word], [own]) => *own = *word,
        (_, to) => to.copy_from_slice(from),
    }
}

/// Where the search for `key` starts among `mask + 1` slots, and the bits of its hash in a slot.
#[inline(always)]
fn probe(key: &[u64], mask: usize) -> (usize, u32) {
    let hash = hash(key);
    ((hash >> 32) as usize & mask, hash as u32 & !(mask as u32))
}

impl KeyIndex {
    pub fn new(key_words: usize, budget: &Budget) -> Self {
        let (keys, slots, account) = (Vec::new(), Vec::new(), budget.account());
        Self { key_words, keys, count: 0, slots, fewest_slots: FEWEST_SLOTS, account }
    }

    /// An index in which a few hundred keys seldom collide. A collision is a branch that is guessed wrong.
    pub fn sparse(key_words: usize, budget: &Budget) -> Self {
        Self { fewest_slots: SPARSE_SLOTS, ..Self::new(key_words, budget) }
    }

    /// The index in which `keys`, which all differ, have the numbers of their places.
    pub fn of(keys: Vec<u64>, key_words: usize, budget: &Budget) -> Result<Self, Limit> {
        let mut index =
            Self { count: keys.len() / key_words, keys, ..Self::new(key_words, budget) };
        index.account.charge(8 * index.keys.capacity())?;
        index.grow()?;
        (0..index.count).for_each(|number| index.enter(number));
        Ok(index)
    }

    /// The length of every key.
    pub fn key_words(&self) -> usize {
        self.key_words
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.account.held()
    }

    /// How many numbers have been given out.
    #[inline]
    pub fn len(&self) -> usize {
        self.count
    }

    /// The keys, one after another.
    pub fn keys(&self) -> &[u64] {
        &self.keys
    }

    /// Forgets every key. Room is kept, unless it is much, or wiping it would dominate.
    pub fn clear(&mut self) {
        if self.slots.len() > (64 * self.count).clamp(1 << 12, 1 << 18) {
            let fewest_slots = self.fewest_slots;
            *self = Self { fewest_slots, ..Self::new(self.key_words, self.account.budget()) };
        }
        if self.count < self.slots.len() / 64 {
            // Each key lies in the stretch of full slots that its search starts in.
            let mask = self.slots.len() - 1;
            for number in 0..self.count {
                let mut place = probe(self.key(number), mask).0;
                while std::mem::take(&mut self.slots[place]) != 0 {
                    place = (place + 1) & mask;
                }
            }
        } else {
            self.slots.fill(0);
        }
        self.keys.clear();
        self.count = 0;
    }

    #[inline]
    pub fn key(&self, number: usize) -> &[u64] {
        &self.keys[number * self.key_words..][..self.key_words]
    }

    /// The number of `key`, if it has one.
    #[inline(always)]
    pub fn find(&self, key: &[u64]) -> Option<u32> {
        self.search(key).ok()
    }

    /// The number of `key`, or else the empty slot where its search ends, if there are slots, and its tag.
    #[inline(always)]
    fn search(&self, key: &[u64]) -> Result<u32, (usize, u32)> {
        let mask = self.slots.len().checked_sub(1).ok_or((0, 0))?;
        let (mut place, tag) = probe(key, mask);
        loop {
            let slot = self.slots[place];
            if slot == 0 {
                return Err((place, tag));
            }
            // It is a number only if the tags agree.
            let number = (slot ^ tag).wrapping_sub(1) as usize;
            let is_same = number < mask
                && match key {
                    [word] => self.keys[number] == *word,
                    _ => self.key(number).iter().zip(key).all(|(a, b)| a == b),
                };
            if is_same {
                return Ok(number as u32);
            }
            place = (place + 1) & mask;
        }
    }

    /// The slot that a search for `key` reads first. Searches branch on what they read, and so wait
    /// for memory one at a time. Glancing at several keys beforehand makes those waits overlap.
    #[inline(always)]
    pub fn glance(&self, key: &[u64]) -> u32 {
        self.slots.get(probe(key, self.slots.len().wrapping_sub(1)).0).copied().unwrap_or(0)
    }

    /// Likewise, a word of the key that the search reads next, after that `slot`.
    #[inline(always)]
    pub fn glance_behind(&self, slot: u32) -> u64 {
        let number = (slot as usize & self.slots.len().wrapping_sub(1)).saturating_sub(1);
        self.keys.get(number * self.key_words).copied().unwrap_or(0)
    }

    /// Keeps only the keys. None can be found or added after this.
    pub fn drop_slots(&mut self) {
        self.account.release(self.slots.len() * size_of::<u32>());
        self.slots = Vec::new();
    }

    /// The number of `key`. A new key gets the next one.
    #[inline(always)]
    pub fn number(&mut self, key: &[u64]) -> Result<u32, Limit> {
        self.search(key).or_else(|vacancy| self.insert(key, vacancy))
    }

    fn insert(&mut self, key: &[u64], (place, tag): (usize, u32)) -> Result<u32, Limit> {
        let slots = self.slots.len();
        self.make_room()?;
        key.iter().for_each(|&word| self.keys.push(word));
        match self.slots.len() == slots {
            true => self.slots[place] = tag | (self.count as u32 + 1),
            false => self.enter(self.count),
        }
        self.count += 1;
        Ok(self.count as u32 - 1)
    }

    /// Gives the next number to something that has no key.
    #[inline]
    pub fn skip(&mut self) -> Result<(), Limit> {
        self.make_room()?;
        (0..self.key_words).for_each(|_| self.keys.push(0));
        self.count += 1;
        Ok(())
    }

    #[inline(always)]
    fn make_room(&mut self) -> Result<(), Limit> {
        if 4 * self.count >= 3 * self.slots.len() {
            self.grow()?;
        }
        self.account.reserve(&mut self.keys, self.key_words)
    }

    #[inline(always)]
    fn enter(&mut self, number: usize) {
        let mask = self.slots.len() - 1;
        let (mut place, tag) = probe(self.key(number), mask);
        while self.slots[place] != 0 {
            place = (place + 1) & mask;
        }
        self.slots[place] = tag | (number as u32 + 1);
    }

    /// Moves to enough slots for one more number.
    #[cold]
    fn grow(&mut self) -> Result<(), Limit> {
        let length = (self.count + self.count / 3 + 2).next_power_of_two().max(self.fewest_slots);
        narrow(length - 1)?;
        self.account.charge(length * size_of::<u32>())?;
        let mut slots = Vec::new();
        slots.try_reserve_exact(length).map_err(|_| Limit::Memory)?;
        // Keys are read in their own order, which is far quicker than in that of the slots.
        // Bit 0 stands for the empty slots, so that this takes no branch.
        let mut has_key = vec![0u64; self.count / 64 + 1];
        for slot in &self.slots {
            let bit = *slot as usize & (self.slots.len() - 1);
            has_key[bit / 64] |= 1 << (bit % 64);
        }
        self.account.release(self.slots.len() * size_of::<u32>());
        self.slots = slots;
        self.slots.resize(length, 0);
        for (first, mut bits) in (0..).step_by(64).zip(has_key) {
            let numbers = first.max(1) - 1..self.count.min(first + 63);
            if length > CACHED_SLOTS {
                std::hint::black_box(numbers.fold(0, |all, it| all ^ self.glance(self.key(it))));
            }
            bits &= !u64::from(first == 0);
            while bits != 0 {
                self.enter(first + bits.trailing_zeros() as usize - 1);
                bits &= bits - 1;
            }
        }
        Ok(())
    }
}
