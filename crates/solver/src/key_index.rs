//! Numbers packed positions in the order in which they are first seen.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::budget::{Account, Budget, Limit};
use crate::tape::{NodeId, Tape};

pub(crate) struct KeyIndex {
    key_words: usize,
    keys: Vec<u64>,
    count: usize,
    numbers: HashTable<u32>,
    account: Account,
}

#[inline]
fn hash(key: &[u64]) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    key.iter().for_each(|&word| hasher.write_u64(word));
    hasher.finish()
}

impl KeyIndex {
    pub fn new(key_words: usize, budget: &Budget) -> Self {
        let (keys, numbers) = (Vec::new(), HashTable::new());
        Self { key_words, keys, count: 0, numbers, account: budget.account() }
    }

    /// The index in which `keys`, which all differ, have the numbers of their places.
    pub fn of(keys: Vec<u64>, key_words: usize, budget: &Budget) -> Result<Self, Limit> {
        let (mut index, count) = (Self::new(key_words, budget), keys.len() / key_words);
        let rehash = |&number: &u32| hash(&keys[number as usize * key_words..][..key_words]);
        index.account.charge(8 * keys.capacity() + 12 * count)?;
        index.numbers.try_reserve(count, rehash).map_err(|_| Limit::Memory)?;
        for number in 0..u32::try_from(count).map_err(|_| Limit::Memory)? {
            index.numbers.insert_unique(rehash(&number), number, rehash);
        }
        Ok(Self { keys, count, ..index })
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

    /// Forgets every key. Room is kept, unless so little was used that wiping it would dominate.
    pub fn clear(&mut self) {
        if self.numbers.capacity() > 1024.max(64 * self.numbers.len()) {
            *self = Self::new(self.key_words, self.account.budget());
        }
        self.keys.clear();
        self.numbers.clear();
        self.count = 0;
    }

    /// Gives the next number to something that has no key.
    #[inline]
    pub fn skip(&mut self) -> Result<(), Limit> {
        self.account.reserve(&mut self.keys, self.key_words)?;
        (0..self.key_words).for_each(|_| self.keys.push(0));
        self.count += 1;
        Ok(())
    }

    #[inline]
    pub fn key(&self, number: usize) -> &[u64] {
        &self.keys[number * self.key_words..][..self.key_words]
    }

    /// The number of `key`, if it has one.
    #[inline]
    pub fn find(&self, key: &[u64]) -> Option<u32> {
        // Keys are short, and a loop beats the call to `memcmp` that `==` makes.
        let same = |&number: &u32| self.key(number as usize).iter().zip(key).all(|(a, b)| a == b);
        self.numbers.find(hash(key), same).copied()
    }

    /// The number of `key`. A new key gets the next one.
    #[inline]
    pub fn number(&mut self, key: &[u64]) -> Result<u32, Limit> {
        self.find(key).map_or_else(|| self.insert(key), Ok)
    }

    fn insert(&mut self, key: &[u64]) -> Result<u32, Limit> {
        let Self { key_words, keys, count, numbers, account } = self;
        let number = u32::try_from(*count).map_err(|_| Limit::Memory)?;
        account.reserve(keys, *key_words)?;
        let rehash = |&number: &u32| hash(&keys[number as usize * *key_words..][..*key_words]);
        account.reserve_entry(numbers, rehash)?;
        numbers.insert_unique(hash(key), number, rehash);
        key.iter().for_each(|&word| keys.push(word));
        *count += 1;
        Ok(number)
    }
}

/// The cell of the successor at `node`, which is its tag from then on. Without an index, it is the
/// game's own.
#[inline(always)]
pub(crate) fn cell_of(
    index: &mut Option<KeyIndex>,
    tape: &mut Tape,
    node: NodeId,
) -> Result<u64, Limit> {
    let Some(index) = index else { return Ok(tape.tag(node)) };
    let cell = u64::from(index.number(tape.key(node))?);
    tape.set_tag(node, cell);
    Ok(cell)
}
