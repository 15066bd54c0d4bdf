//! The stack of Tarjan's algorithm: the positions whose component is not complete yet.

use crate::budget::{Account, Budget, Limit};
use crate::store::Store;

pub(crate) struct Unfinished {
    cells: Vec<u64>,
    keys: Vec<u64>,
    key_words: usize,
    /// By cell, the place on the stack of a position that is on it.
    places: Store<u32>,
    account: Account,
}

impl Unfinished {
    pub fn new(key_words: usize, budget: &Budget) -> Self {
        let places = Store::new(0, budget);
        Self { cells: Vec::new(), keys: Vec::new(), key_words, places, account: budget.account() }
    }

    pub fn cells(&self) -> &[u64] {
        &self.cells
    }

    #[inline]
    pub fn key(&self, place: usize) -> &[u64] {
        &self.keys[place * self.key_words..][..self.key_words]
    }

    #[inline]
    pub fn place(&self, cell: u64) -> u32 {
        *self.places.value(cell)
    }

    #[inline]
    pub fn push(&mut self, cell: u64, key: &[u64]) -> Result<(), Limit> {
        let place = u32::try_from(self.cells.len() + 1).map_err(|_| Limit::Memory)? - 1;
        self.account.reserve(&mut self.cells, 1)?;
        self.account.reserve(&mut self.keys, key.len())?;
        self.places.solve(cell, place, 0)?;
        self.cells.push(cell);
        self.keys.extend(key.iter().copied());
        Ok(())
    }

    /// Drops the positions from `place` on.
    #[inline]
    pub fn truncate(&mut self, place: usize) {
        self.cells.truncate(place);
        self.keys.truncate(place * self.key_words);
    }
}
