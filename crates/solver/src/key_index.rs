//! Numbers packed positions in the order in which they are first seen.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::budget::{Account, Budget, Limit};
use crate::tape::{NodeId, Tape};

pub(crate) struct KeyIndex {
    key_words: usize,
    keys: Vec<u64>,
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
        Self { key_words, keys: Vec::new(), numbers: HashTable::new(), account: budget.account() }
    }

    pub fn len(&self) -> usize {
        self.numbers.len()
    }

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
        let Self { key_words, keys, numbers, account } = self;
        let number = u32::try_from(numbers.len()).map_err(|_| Limit::Memory)?;
        account.reserve(keys, *key_words)?;
        let rehash = |&number: &u32| hash(&keys[number as usize * *key_words..][..*key_words]);
        account.reserve_entry(numbers, rehash)?;
        numbers.insert_unique(hash(key), number, rehash);
        keys.extend_from_slice(key);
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
