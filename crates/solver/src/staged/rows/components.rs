//! Puts the rows of a task in order, by Tarjan's algorithm.

use super::turns::{Home, Leaf};
use super::writer::Writer;

const UNOPENED: u32 = 0;
const FINISHED: u32 = u32::MAX;
/// About what a row takes here.
pub(super) const BYTES_PER_ROW: usize = 64;

/// An open row.
struct Frame<'a> {
    row: u32,
    /// Those that have not been looked at.
    leaves: std::slice::Iter<'a, Leaf>,
    /// The lowest rank of an unfinished row that it is known to lead to, or its own.
    reaches: u32,
    /// How many rows were closed but unfinished when it was opened.
    closed: usize,
}

/// Sets of rows that can all lead to each other, each after those that it leads to.
#[derive(Default)]
pub(super) struct Components {
    /// Within a set, a row follows all that it leads to, but for those that the search came by.
    pub rows: Vec<u32>,
    /// Where each set ends.
    pub ends: Vec<usize>,
    closed: Vec<u32>,
    ranks: Vec<u32>,
}

impl Components {
    pub fn find(&mut self, writer: &Writer) {
        let Self { rows, ends, closed, ranks } = self;
        rows.clear();
        ends.clear();
        ranks.clear();
        ranks.resize(writer.reach.rows.len(), UNOPENED);
        let ranks = &mut ranks[..];
        let (mut frames, mut opened) = (Vec::<Frame>::new(), 0);
        for &first in &writer.reach.own {
            let mut unopened = (ranks[first as usize] == UNOPENED).then_some(first);
            loop {
                if let Some(row) = unopened.take() {
                    opened += 1;
                    ranks[row as usize] = opened;
                    let leaves = writer.turns(row).1.iter();
                    frames.push(Frame { row, leaves, reaches: opened, closed: closed.len() });
                }
                let Some(frame) = frames.last_mut() else { break };
                let (mut leaves, mut reaches) = (frame.leaves.clone(), frame.reaches);
                for leaf in leaves.by_ref().filter(|leaf| leaf.home == Home::Own) {
                    match ranks[leaf.index as usize] {
                        UNOPENED => {
                            unopened = Some(leaf.index);
                            break;
                        }
                        rank => reaches = reaches.min(rank),
                    }
                }
                (frame.leaves, frame.reaches) = (leaves, reaches);
                let Some(frame) = frames.pop_if(|_| unopened.is_none()) else { continue };
                closed.push(frame.row);
                match frames.last_mut() {
                    Some(waiting) if frame.reaches < ranks[frame.row as usize] => {
                        waiting.reaches = waiting.reaches.min(frame.reaches);
                    }
                    _ => {
                        for row in closed.drain(frame.closed..) {
                            ranks[row as usize] = FINISHED;
                            rows.push(row);
                        }
                        ends.push(rows.len());
                    }
                }
            }
        }
    }
}
