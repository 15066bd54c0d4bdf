//! A list of leaves, in three bytes each for as long as they all fit, and in four after that.

use std::ops::Range;

use crate::budget::{Account, Budget, Limit};

pub(super) const NARROW: usize = 3;
pub(super) const WIDE: usize = 4;

pub(super) struct Leaves {
    /// One spare byte follows the last leaf, so that each can be read as a whole word.
    bytes: Vec<u8>,
    width: usize,
    length: usize,
    /// Pays for the bytes in use. The system backs the rest of the room only once it is written.
    account: Account,
}

/// The leaf of `width` bytes with which `bytes` begin. They are at least four.
#[inline(always)]
pub(super) fn decode(bytes: &[u8], width: usize) -> u32 {
    let word = bytes.first_chunk().expect("a byte follows the last leaf");
    u32::from_le_bytes(*word) & (u32::MAX >> (32 - 8 * width))
}

impl Leaves {
    pub fn new(budget: &Budget) -> Self {
        Self { bytes: vec![0], width: NARROW, length: 0, account: budget.account() }
    }

    /// An empty list, with room for as many leaves as this one has, each below `limit`.
    pub fn twin(&self, limit: usize) -> Result<Self, Limit> {
        let width = if limit <= 1 << (8 * NARROW) { NARROW } else { WIDE };
        let mut twin = Self { width, ..Self::new(self.account.budget()) };
        twin.bytes.try_reserve_exact(self.length * width + 1).map_err(|_| Limit::Memory)?;
        Ok(twin)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.length
    }

    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    /// The bytes of the leaves from `place` on.
    #[inline]
    pub fn bytes_from(&self, place: usize) -> &[u8] {
        &self.bytes[place * self.width..]
    }

    #[inline(always)]
    pub fn get(&self, place: usize) -> u32 {
        decode(self.bytes_from(place), self.width)
    }

    /// The leaf must fit.
    #[inline(always)]
    pub fn set(&mut self, place: usize, leaf: u32) {
        let bytes = leaf.to_le_bytes();
        match self.width {
            NARROW => self.bytes[place * NARROW..][..NARROW].copy_from_slice(&bytes[..NARROW]),
            _ => self.bytes[place * WIDE..][..WIDE].copy_from_slice(&bytes),
        }
    }

    #[inline]
    pub fn copy_within(&mut self, from: Range<usize>, to: usize) {
        self.bytes.copy_within(from.start * self.width..from.end * self.width, to * self.width);
    }

    #[inline]
    pub fn extend(&mut self, leaves: &[u32]) -> Result<(), Limit> {
        if self.width == NARROW && leaves.iter().fold(0, |all, leaf| all | leaf) >> 24 != 0 {
            self.widen()?;
        }
        let start = self.length;
        self.grow_to(start + leaves.len())?;
        (start..).zip(leaves).for_each(|(place, &leaf)| self.set(place, leaf));
        Ok(())
    }

    /// Adds leaves of no meaning, until there are `length`.
    #[inline]
    pub fn grow_to(&mut self, length: usize) -> Result<(), Limit> {
        let bytes = length * self.width + 1;
        if bytes > self.account.held() {
            self.account.charge((bytes - self.account.held()).max(1 << 14))?;
        }
        self.bytes.try_reserve(bytes - self.bytes.len()).map_err(|_| Limit::Memory)?;
        self.bytes.resize(bytes, 0);
        self.length = length;
        Ok(())
    }

    /// Keeps the first `length` leaves, and gives the memory of the others back.
    pub fn truncate(&mut self, length: usize) {
        self.bytes.truncate(length * self.width + 1);
        self.bytes.shrink_to_fit();
        self.account.release(self.account.held().saturating_sub(self.bytes.len()));
        self.length = length;
    }

    #[cold]
    fn widen(&mut self) -> Result<(), Limit> {
        self.width = WIDE;
        self.grow_to(self.length)?;
        for place in (0..self.length).rev() {
            self.set(place, decode(&self.bytes[place * NARROW..], NARROW));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn widening_keeps_every_leaf() {
        let all = [0, 1, (1 << 24) - 1, 0x12_3456, 1 << 24, u32::MAX, 7];
        let mut leaves = Leaves::new(&Budget::unlimited());
        for (count, leaf) in (1..).zip(all) {
            leaves.extend(&[leaf]).unwrap();
            assert_eq!(leaves.width(), if count > 4 { WIDE } else { NARROW });
            assert!((0..count).all(|place| leaves.get(place) == all[place]));
        }
    }
}
