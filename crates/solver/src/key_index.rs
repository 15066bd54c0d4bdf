//! Numbers packed positions in the order in which they are first seen.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::budget::{Account, Budget, Limit};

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

    /// The number of `key`. A new key gets the next one.
    #[inline]
    pub fn number(&mut self, key: &[u64]) -> Result<u32, Limit> {
        let key_hash = hash(key);
        // Keys are short, and a loop beats the call to `memcmp` that `==` makes.
        let same = |&number: &u32| self.key(number as usize).iter().zip(key).all(|(a, b)| a == b);
        match self.numbers.find(key_hash, same) {
            Some(&number) => Ok(number),
            None => self.insert(key, key_hash),
        }
    }

    fn insert(&mut self, key: &[u64], key_hash: u64) -> Result<u32, Limit> {
        let Self { key_words, keys, numbers, account } = self;
        let number = u32::try_from(numbers.len()).map_err(|_| Limit::Memory)?;
        account.reserve(keys, *key_words)?;
        let rehash = |&number: &u32| hash(&keys[number as usize * *key_words..][..*key_words]);
        account.reserve_entry(numbers, rehash)?;
        numbers.insert_unique(key_hash, number, rehash);
        keys.extend_from_slice(key);
        Ok(number)
    }
}
