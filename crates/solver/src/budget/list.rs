//! A vector with an account of its own, for large arrays that are dropped one by one.

use std::ops::{Deref, DerefMut};

use crate::budget::{Account, Budget, Limit};

pub(crate) struct List<T> {
    items: Vec<T>,
    account: Account,
}

impl<T: Copy> List<T> {
    pub fn new(budget: &Budget) -> Self {
        Self { items: Vec::new(), account: budget.account() }
    }

    /// The list of the `items`, which are `count`.
    pub fn of(
        items: impl IntoIterator<Item = T>,
        count: usize,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let mut list = Self::new(budget);
        list.account.reserve(&mut list.items, count)?;
        list.items.extend(items.into_iter().take(count));
        Ok(list)
    }

    pub fn filled(item: T, count: usize, budget: &Budget) -> Result<Self, Limit> {
        Self::of(std::iter::repeat(item), count, budget)
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) -> Result<(), Limit> {
        self.account.reserve(&mut self.items, 1)?;
        self.items.push(item);
        Ok(())
    }

    /// It is quick for the one word that most keys have.
    #[inline(always)]
    pub fn extend(&mut self, items: &[T]) -> Result<(), Limit> {
        self.account.reserve(&mut self.items, items.len())?;
        match items {
            [item] => self.items.push(*item),
            _ => self.items.extend_from_slice(items),
        }
        Ok(())
    }

    pub fn clear(&mut self) {
        self.items.clear();
    }

    pub fn pop(&mut self) -> Option<T> {
        self.items.pop()
    }

    /// Cuts the list to `length` items, or fills it up with `item`.
    #[inline]
    pub fn resize(&mut self, length: usize, item: T) -> Result<(), Limit> {
        let missing = length.saturating_sub(self.items.len());
        self.account.reserve(&mut self.items, missing)?;
        self.items.resize(length, item);
        Ok(())
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> DerefMut for List<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}
