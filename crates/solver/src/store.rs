//! The values of positions, by cell, in blocks that exist only once a cell in them is reached.

use std::ops::Range;

use crate::budget::{Account, Budget, Limit};

const BLOCK_CELLS: usize = 1 << 10;
const MARKS_PER_BYTE: usize = 4;

/// How far a cell, or a row, is solved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Unseen,
    /// Waiting for its successors.
    Open,
    Solved,
    /// Finished, but not plainly. A row has cells that are unsolved. A cell's value is infinite,
    /// and the cell holds its sign.
    Apart,
}

struct Block<V> {
    marks: [u8; BLOCK_CELLS / MARKS_PER_BYTE],
    values: [V; BLOCK_CELLS],
}

impl<V> Block<V> {
    #[inline]
    fn mark(&self, offset: usize) -> Mark {
        match (self.marks[offset / MARKS_PER_BYTE] >> (offset % MARKS_PER_BYTE * 2)) & 3 {
            0 => Mark::Unseen,
            1 => Mark::Open,
            2 => Mark::Solved,
            _ => Mark::Apart,
        }
    }

    #[inline]
    fn set_mark(&mut self, offset: usize, mark: Mark) {
        let shift = offset % MARKS_PER_BYTE * 2;
        let marks = &mut self.marks[offset / MARKS_PER_BYTE];
        *marks = (*marks & !(3 << shift)) | ((mark as u8) << shift);
    }

    /// Marks the cells at `offsets` solved, and returns how many were not.
    fn mark_solved(&mut self, mut offsets: Range<usize>) -> u64 {
        let mut unsolved = 0;
        while let Some(offset) = offsets.next() {
            let marks = &mut self.marks[offset / MARKS_PER_BYTE];
            if *marks == 0 && offset % MARKS_PER_BYTE == 0 && offsets.len() >= MARKS_PER_BYTE - 1 {
                *marks = Mark::Solved as u8 * 0b0101_0101;
                (offsets.start, unsolved) =
                    (offset + MARKS_PER_BYTE, unsolved + MARKS_PER_BYTE as u64);
            } else {
                unsolved += u64::from(self.mark(offset) != Mark::Solved);
                self.set_mark(offset, Mark::Solved);
            }
        }
        unsolved
    }
}

pub(crate) struct Store<V> {
    blocks: Vec<Option<Box<Block<V>>>>,
    /// What fills the cells that have no value yet.
    blank: V,
    has_infinite: bool,
    account: Account,
}

#[inline]
fn split(cell: u64) -> (usize, usize) {
    (cell as usize / BLOCK_CELLS, cell as usize % BLOCK_CELLS)
}

/// The cells from `cell` to the end of its block.
#[inline]
pub(crate) fn room_in_block(cell: u64) -> usize {
    BLOCK_CELLS - split(cell).1
}

impl<V: Clone> Store<V> {
    pub fn new(blank: V, budget: &Budget) -> Self {
        Self { blocks: Vec::new(), blank, has_infinite: false, account: budget.account() }
    }

    pub fn bytes(&self) -> usize {
        self.account.held()
    }

    /// Drops every block.
    pub fn clear(&mut self) {
        self.blocks = Vec::new();
        self.account.release(self.account.held());
    }

    #[inline]
    pub fn mark(&self, cell: u64) -> Mark {
        let (block, offset) = split(cell);
        match self.blocks.get(block) {
            Some(Some(block)) => block.mark(offset),
            _ => Mark::Unseen,
        }
    }

    #[inline]
    pub fn set_mark(&mut self, cell: u64, mark: Mark) -> Result<(), Limit> {
        let (block, offset) = split(cell);
        self.block(block)?.set_mark(offset, mark);
        Ok(())
    }

    #[inline]
    fn block(&mut self, index: usize) -> Result<&mut Block<V>, Limit> {
        if !matches!(self.blocks.get(index), Some(Some(_))) {
            self.add_block(index)?;
        }
        Ok(self.blocks[index].as_mut().expect("it has just been added"))
    }

    #[cold]
    fn add_block(&mut self, index: usize) -> Result<(), Limit> {
        if let Some(missing) = (index + 1).checked_sub(self.blocks.len()) {
            self.account.reserve(&mut self.blocks, missing)?;
            self.blocks.resize_with(index + 1, || None);
        }
        self.account.charge(size_of::<Block<V>>())?;
        let values = std::array::from_fn(|_| self.blank.clone());
        let block = Block { marks: [0; BLOCK_CELLS / MARKS_PER_BYTE], values };
        self.blocks[index] = Some(Box::new(block));
        Ok(())
    }

    /// The value of a solved cell.
    #[inline]
    pub fn value(&self, cell: u64) -> &V {
        let (block, offset) = split(cell);
        &self.blocks[block].as_ref().expect("a solved cell has a block").values[offset]
    }

    /// The values from the solved `cell` to the end of its block.
    #[inline]
    pub fn stretch(&self, cell: u64) -> &[V] {
        let (block, offset) = split(cell);
        &self.blocks[block].as_ref().expect("a solved cell has a block").values[offset..]
    }

    /// Solves the cells from `first` on, which lie in one block, by taking their `values`. Those own
    /// `heap_bytes` of memory. Returns how many of the cells were unsolved.
    pub fn solve_stretch(
        &mut self,
        first: u64,
        values: &mut [V],
        heap_bytes: usize,
    ) -> Result<u64, Limit> {
        if heap_bytes > 0 {
            self.account.charge(heap_bytes)?;
        }
        let (block, start) = split(first);
        let block = self.block(block)?;
        block.values[start..][..values.len()].swap_with_slice(values);
        Ok(block.mark_solved(start..start + values.len()))
    }

    /// Whether any cell may have an infinite value.
    #[inline]
    pub fn has_infinite(&self) -> bool {
        self.has_infinite
    }

    /// Gives a cell the infinite value of this `sign`.
    pub fn solve_as_infinite(&mut self, cell: u64, sign: V) -> Result<(), Limit> {
        self.has_infinite = true;
        self.solve(cell, sign, 0)?;
        self.set_mark(cell, Mark::Apart)
    }

    /// Gives a cell its value, which owns `heap_bytes` of memory. Returns the cell's old mark.
    #[inline]
    pub fn solve(&mut self, cell: u64, value: V, heap_bytes: usize) -> Result<Mark, Limit> {
        if heap_bytes > 0 {
            self.account.charge(heap_bytes)?;
        }
        let (block, offset) = split(cell);
        let block = self.block(block)?;
        let earlier = block.mark(offset);
        block.values[offset] = value;
        block.set_mark(offset, Mark::Solved);
        Ok(earlier)
    }
}
