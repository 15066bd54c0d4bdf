//! Compound values, each stored once.
//!
//! A handle is the index of a value's length, which its items follow. No value has handle 0.

use std::hash::BuildHasher;

use bestchance_solver::{Account, Budget, Limit};
use foldhash::fast::FixedState;
use hashbrown::HashTable;

pub struct Heap {
    words: Vec<u64>,
    handles: HashTable<usize>,
    /// The words that hold constants of the compiled code.
    permanent: usize,
    account: Account,
}

fn items_at(words: &[u64], handle: usize) -> &[u64] {
    &words[handle + 1..][..words[handle] as usize]
}

fn hash(items: &[u64]) -> u64 {
    FixedState::default().hash_one(items)
}

impl Heap {
    pub fn new(budget: &Budget) -> Self {
        Self { words: vec![0], handles: HashTable::new(), permanent: 1, account: budget.account() }
    }

    /// Where the words are, until the next value is stored.
    #[inline]
    pub fn base(&self) -> *const u64 {
        self.words.as_ptr()
    }

    #[inline]
    pub fn items(&self, handle: u64) -> &[u64] {
        items_at(&self.words, handle as usize)
    }

    /// The handle of the value with these items.
    pub fn store(&mut self, items: &[u64]) -> Result<u64, Limit> {
        let Self { words, handles, account, .. } = self;
        let items_hash = hash(items);
        if let Some(&handle) = handles.find(items_hash, |&handle| items_at(words, handle) == items)
        {
            return Ok(handle as u64);
        }
        account.reserve(words, 1 + items.len())?;
        let handle = words.len();
        let rehash = |&handle: &usize| hash(items_at(words, handle));
        account.reserve_entry(handles, rehash)?;
        handles.insert_unique(items_hash, handle, rehash);
        words.push(items.len() as u64);
        words.extend_from_slice(items);
        Ok(handle as u64)
    }

    /// Makes every value so far outlive [`drop_temporaries`](Self::drop_temporaries).
    pub fn keep_all(&mut self) {
        self.permanent = self.words.len();
    }

    #[inline]
    pub fn temporary_bytes(&self) -> usize {
        // The table of handles takes about as much again.
        2 * size_of::<u64>() * (self.words.len() - self.permanent)
    }

    pub fn drop_temporaries(&mut self) {
        let Self { words, handles, permanent, .. } = self;
        words.truncate(*permanent);
        handles.clear();
        let mut handle = 1;
        while handle < words.len() {
            let rehash = |&handle: &usize| hash(items_at(words, handle));
            handles.insert_unique(rehash(&handle), handle, rehash);
            handle += 1 + words[handle] as usize;
        }
    }
}
