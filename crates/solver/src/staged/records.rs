//! Turns, packed for being backed up many times.
//!
//! A record is the cell of its position, the number of its shape, and then the shape's leaves. A
//! leaf is twice the cell that it reads, plus 1 if that holds the other player's value.

use super::shape::{Ends, Operation, Operator, Shape, Shapes};
use super::task::Setting;
use crate::arithmetic::lanes::{self, greater, lesser};

/// The words of a record before its leaves.
pub(super) const HEAD: usize = 2;

#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    pub cell: usize,
    pub shape: &'a Shape,
    pub leaves: &'a [u32],
}

#[inline(always)]
pub(super) fn first<'a>(records: &'a [u32], shapes: &'a Shapes) -> Record<'a> {
    let shape = shapes.get(records[1]);
    Record { cell: records[0] as usize, shape, leaves: &records[HEAD..][..shape.leaves.len()] }
}

#[inline(always)]
pub(super) fn all<'a>(
    mut records: &'a [u32],
    shapes: &'a Shapes,
) -> impl Iterator<Item = Record<'a>> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let record = (!records.is_empty()).then(|| first(records, shapes))?;
            records = &records[HEAD + record.leaves.len()..];
            Some(record)
        },
    )
}

/// Backs records up.
pub(super) struct Reader<'a> {
    pub setting: &'a Setting<'a>,
    pub shapes: &'a Shapes,
    /// Has room for any of the shapes.
    pub stack: &'a mut [Ends],
}

impl Reader<'_> {
    /// Bounds on the value of the turn, if the `cells` bound those of its leaves.
    #[inline]
    pub fn bounds(&mut self, record: Record, cells: &[Ends]) -> Ends {
        self.enclose(record, cells, self.setting.is_chance())
    }

    /// The same, even where cells of a game of chances reach outside 0..=1.
    #[inline]
    pub fn bounds_of_any(&mut self, record: Record, cells: &[Ends]) -> Ends {
        self.enclose(record, cells, false)
    }

    #[inline(always)]
    fn enclose(&mut self, record: Record, cells: &[Ends], is_chance: bool) -> Ends {
        let total = self.setting.total();
        let read = |&leaf: &u32| match (cells[leaf as usize / 2], leaf % 2) {
            (value, 0) => value,
            (value, _) => lanes::subtract(total, value),
        };
        record.shape.value(record.leaves, read, self.stack, is_chance)
    }

    /// About what [`bounds`](Self::bounds) gives, much sooner, and with no promise.
    #[inline(always)]
    pub fn estimate(&mut self, record: Record, cells: &[Ends]) -> Ends {
        let (lanes, shifts) = (cells.as_flattened(), [[0.0; 2], self.setting.total()]);
        // A pass swaps the lanes, and so needs no branch.
        let read = |&leaf: &u32| -> Ends {
            let (leaf, shift) = (leaf as usize, shifts[leaf as usize % 2]);
            [lanes[leaf] + shift[0], lanes[leaf ^ 1] + shift[1]]
        };
        let (mut leaves, mut weights) = (record.leaves, &record.shape.weights[..]);
        let (mut depth, mut result) = (0, [0.0; 2]);
        for &Operation { operator, leaves: count, inner } in &record.shape.operations {
            let own = leaves.split_off(..count).expect("a record has its shape's leaves");
            let (below, inner) = (depth - inner, &self.stack[depth - inner..depth]);
            let operands = own.iter().map(read).chain(inner.iter().copied());
            const LEAST: f64 = f64::NEG_INFINITY;
            const MOST: f64 = f64::INFINITY;
            result =
                match operator {
                    Operator::Mean => {
                        let add = |sum: Ends, (it, weight): (Ends, &f64)| {
                            [sum[0] + weight * it[0], sum[1] + weight * it[1]]
                        };
                        let sum = own.iter().map(read).zip(weights).fold([0.0; 2], add);
                        let sum = inner.iter().copied().zip(&weights[count..]).fold(sum, add);
                        weights = &weights[count + inner.len()..];
                        sum
                    }
                    Operator::Max => operands
                        .fold([MOST, LEAST], |a, b| [lesser(a[0], b[0]), greater(a[1], b[1])]),
                    Operator::Min => operands
                        .fold([LEAST, MOST], |a, b| [greater(a[0], b[0]), lesser(a[1], b[1])]),
                    Operator::Sum => operands.fold([0.0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]),
                };
            (self.stack[below], depth) = (result, below + 1);
        }
        result
    }
}
