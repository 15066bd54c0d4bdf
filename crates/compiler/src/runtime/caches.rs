//! A hash table for each call site whose result depends on a few words alone. Native code reads
//! these itself, and asks the runtime to add to them.
//!
//! An entry is a key, whose first word is never 0, and then its result. A key lies at its
//! home or in the unbroken stretch of entries after it. The last entry is never used, so a search
//! needs no bound. A table grows with its use, and starts over once it may grow no more.

use bestchance_solver::{Account, Budget};

/// The hash of a key adds each word in turn, and multiplies by this. Its top bits are the home.
pub const MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;
const FEWEST_BITS: u32 = 3;
const MOST_BITS: u32 = 16;
/// What all tables together may grow by.
const MOST_BYTES: usize = 16 << 20;

struct Table {
    words: Vec<u64>,
    entry_words: usize,
    /// There are 2 to this power homes.
    bits: u32,
    used: usize,
}

impl Table {
    /// No more than half of the homes are ever used, so that many more entries hold any overflow.
    fn size(entry_words: usize, bits: u32) -> usize {
        (3 << (bits - 1)) * entry_words
    }

    fn new(entry_words: usize, bits: u32) -> Self {
        Self { words: vec![0; Self::size(entry_words, bits)], entry_words, bits, used: 0 }
    }

    fn listing(&self) -> [u64; 2] {
        [self.words.as_ptr() as u64, u64::from(u64::BITS - self.bits)]
    }

    fn clear(&mut self) {
        if std::mem::take(&mut self.used) > 0 {
            self.words.fill(0);
        }
    }

    fn insert(&mut self, key: &[u64], result: u64) {
        let hash =
            key.iter().fold(0u64, |hash, &word| hash.wrapping_add(word).wrapping_mul(MULTIPLIER));
        let home = (hash >> (u64::BITS - self.bits)) as usize;
        let mut entries = self.words[home * self.entry_words..].chunks_exact_mut(self.entry_words);
        let entry = entries.find(|entry| entry[0] == 0).expect("the overflow has room");
        entry[..key.len()].copy_from_slice(key);
        entry[key.len()] = result;
        self.used += 1;
    }
}

pub struct Caches {
    tables: Vec<Table>,
    /// For each table: its address, and the shift that turns a hash into a home.
    directory: Vec<[u64; 2]>,
    account: Account,
}

impl Caches {
    pub fn new(budget: &Budget) -> Self {
        Self { tables: Vec::new(), directory: Vec::new(), account: budget.account() }
    }

    pub fn count(&self) -> usize {
        self.tables.len()
    }

    /// Where the directory is, until the next table is added.
    #[inline]
    pub fn directory(&self) -> *const u64 {
        self.directory.as_flattened().as_ptr()
    }

    /// The number of a new table.
    pub fn add(&mut self, key_words: usize) -> usize {
        let table = Table::new(key_words + 1, FEWEST_BITS);
        self.directory.push(table.listing());
        self.tables.push(table);
        self.tables.len() - 1
    }

    pub fn clear(&mut self) {
        self.tables.iter_mut().for_each(Table::clear);
    }

    /// Adds `key`, which the table lacks.
    pub fn insert(&mut self, number: usize, key: &[u64], result: u64) {
        let table = &mut self.tables[number];
        let (homes, bytes) = (1 << table.bits, size_of_val(&table.words[..]));
        let most_bytes = MOST_BYTES.min(self.account.budget().max_bytes() / 16);
        let may_grow = table.bits < MOST_BITS && self.account.held() + bytes <= most_bytes;
        if 4 * table.used >= homes && may_grow && self.account.charge(bytes).is_ok() {
            let old = std::mem::replace(table, Table::new(table.entry_words, table.bits + 1));
            for entry in old.words.chunks_exact(old.entry_words).filter(|entry| entry[0] != 0) {
                table.insert(&entry[..key.len()], entry[key.len()]);
            }
        } else if 2 * table.used >= homes {
            table.clear();
        }
        table.insert(key, result);
        self.directory[number] = table.listing();
    }
}
