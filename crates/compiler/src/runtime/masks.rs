//! Sets of small integers as bit masks.
//!
//! The *mask* of a set whose items all lie from 0 to [`HIGHEST_MEMBER`] has bit `i` for item `i`.
//! That of any other set is the complement of its handle, which is negative. So equal sets have
//! equal masks. Masks stay in registers: on the heap a set is always a handle.

use super::{Runtime, Served};

pub const HIGHEST_MEMBER: u64 = 62;

impl Runtime {
    /// The mask of a set. For any other sequence of integers it is that of its items, or negative.
    pub fn mask(&self, handle: u64) -> u64 {
        let add = |bits: u64, &item: &u64| (item <= HIGHEST_MEMBER).then(|| bits | 1 << item);
        self.heap.items(handle).iter().try_fold(0, add).unwrap_or(!handle)
    }

    /// The handle of the set with this mask.
    pub(super) fn unmask(&mut self, mask: u64) -> Served {
        if (mask as i64) < 0 {
            return Ok(!mask);
        }
        self.list_by_bits(mask, |_, place| place as u64)
    }

    /// The items of `list` at the places that are bits of `mask`.
    pub(super) fn select(&mut self, list: u64, mask: u64) -> Served {
        self.list_by_bits(mask, |this, place| this.heap.items(list)[place])
    }

    fn list_by_bits(&mut self, mut mask: u64, item: impl Fn(&Self, usize) -> u64) -> Served {
        let mark = self.pending.len();
        while mask != 0 {
            self.push(&[item(self, mask.trailing_zeros() as usize)])?;
            mask &= mask - 1;
        }
        self.finish_in_order(mark)
    }
}
