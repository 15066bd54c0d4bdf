//! Values of single positions, by their keys, with the plays that an analysis has proved.

use crate::budget::{Account, Budget, Limit};
use crate::model::key_index::KeyIndex;
use crate::model::strategy::{Plays, Strategy};
use crate::number::Arithmetic;
use crate::number::cell::Cell;

pub(crate) struct Table<A: Arithmetic> {
    /// Numbers the cells. Some have no key.
    pub index: KeyIndex,
    pub cells: Vec<A::Cell>,
    pub strategy: Strategy,
    /// Pays for the cells, and for what their values own.
    pub account: Account,
    pub heap: Account,
}

impl<A: Arithmetic> Table<A> {
    pub fn new(key_words: usize, budget: &Budget) -> Self {
        let (index, strategy) = (KeyIndex::new(key_words, budget), Strategy::new(budget));
        Self {
            index,
            cells: Vec::new(),
            strategy,
            account: budget.account(),
            heap: budget.account(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.index.bytes() + self.strategy.bytes() + self.account.held() + self.heap.held()
    }

    pub fn clear(&mut self) {
        self.index.clear();
        self.cells.clear();
        self.heap.release(self.heap.held());
        if self.strategy.bytes() > 0 {
            self.strategy = Strategy::new(self.account.budget());
        }
    }

    /// The number and the cell of the position `key`, if it has a value.
    #[inline(always)]
    pub fn find(&self, key: &[u64]) -> Option<(usize, &A::Cell)> {
        let number = self.index.find(key)? as usize;
        self.cells[number].get().map(|_| (number, &self.cells[number]))
    }

    /// The number of the position `key`, and whether it is new. A new one has a void cell.
    #[inline(always)]
    pub fn number(&mut self, key: &[u64]) -> Result<(u32, bool), Limit> {
        self.account.reserve(&mut self.cells, 1)?;
        let number = self.index.number(key)?;
        let is_new = number as usize == self.cells.len();
        if is_new {
            self.cells.push(Cell::of(None));
        }
        Ok((number, is_new))
    }

    /// The number of a new cell that has no key.
    #[inline(always)]
    pub fn add_unnamed(&mut self, arithmetic: &A, cell: A::Cell) -> Result<u32, Limit> {
        self.account.reserve(&mut self.cells, 1)?;
        self.pay_for(arithmetic, &cell)?;
        self.index.skip()?;
        self.cells.push(cell);
        Ok(self.cells.len() as u32 - 1)
    }

    /// Fills the void cell with this `number`.
    #[inline(always)]
    pub fn set(&mut self, arithmetic: &A, number: u32, cell: A::Cell) -> Result<(), Limit> {
        self.pay_for(arithmetic, &cell)?;
        self.cells[number as usize] = cell;
        Ok(())
    }

    #[inline(always)]
    fn pay_for(&mut self, arithmetic: &A, cell: &A::Cell) -> Result<(), Limit> {
        match arithmetic.heap_bytes_of(std::slice::from_ref(cell)) {
            0 => Ok(()),
            bytes => self.heap.charge(bytes),
        }
    }

    /// Gives the position `key` its value and its plays, unless it has a value. Returns its number, and
    /// whether it is new.
    pub fn insert(
        &mut self,
        arithmetic: &A,
        key: &[u64],
        (cell, plays): (A::Cell, Option<Plays>),
    ) -> Result<(u32, bool), Limit> {
        let (number, is_new) = self.number(key)?;
        if self.cells[number as usize].get().is_none() {
            plays
                .map(|plays| self.strategy.keep(number as usize, plays.into_iter()))
                .transpose()?;
            self.set(arithmetic, number, cell)?;
        }
        Ok((number, is_new))
    }

    /// A table of the positions that have values, and whose numbers are `wanted`.
    pub fn select(&self, arithmetic: &A, wanted: impl Fn(usize) -> bool) -> Result<Self, Limit> {
        let mut own = Self::new(self.index.key_words(), self.account.budget());
        for number in (0..self.cells.len()).filter(|&number| wanted(number)) {
            let key = self.index.key(number);
            if self.find(key).is_some_and(|found| found.0 == number) {
                own.insert(arithmetic, key, self.copy(number))?;
            }
        }
        Ok(own)
    }

    /// A copy of the value and the plays at this `number`.
    pub fn copy(&self, number: usize) -> (A::Cell, Option<Plays>) {
        (self.cells[number].clone(), self.strategy.plays(number))
    }
}
