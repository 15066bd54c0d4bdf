//! Anderson's acceleration, for sweeps that close in slowly. No bound rests on it.
//!
//! A block of sweeps takes values a short way toward their limit. Of the last few blocks, the
//! mixture is found whose changes cancel best, and the same mixture of their results lies much nearer.

use std::collections::VecDeque;

use crate::budget::list::List;
use crate::budget::{Budget, Limit};
use crate::number::unit::greater;

/// Keeps the equations solvable where the blocks' changes are alike.
const RIDGE: f64 = 1e-10;
/// Earlier blocks are forgotten once the squared changes grow this much, as when best moves switch.
const SETBACK: f64 = 4.0;

struct Block {
    results: List<f64>,
    changes: List<f64>,
}

/// It remembers up to `MOST_BLOCKS`, each of which takes twice the memory of the values.
#[derive(Default)]
pub(crate) struct Anderson<const MOST_BLOCKS: usize = 4> {
    /// The values with which the present block began.
    start: Option<List<f64>>,
    /// The latest first.
    blocks: VecDeque<Block>,
}

impl<const MOST_BLOCKS: usize> Anderson<MOST_BLOCKS> {
    /// Ends a block at `values`, and moves them on to where the next should begin.
    pub fn follow(&mut self, values: &mut [f64], budget: &Budget) -> Result<(), Limit> {
        // The oldest block's memory serves again.
        let oldest = self.blocks.drain(self.blocks.len().min(MOST_BLOCKS - 1)..).next();
        let (for_results, for_start) = oldest.map(|it| (it.results, it.changes)).unzip();
        let copy = |values: &[f64], spare: Option<List<f64>>| match spare {
            Some(mut spare) => {
                spare.copy_from_slice(values);
                Ok(spare)
            }
            None => List::of(values.iter().copied(), values.len(), budget),
        };
        if let Some(mut changes) = self.start.take() {
            changes.iter_mut().zip(&*values).for_each(|(own, value)| *own = value - *own);
            self.blocks.push_front(Block { results: copy(values, for_results)?, changes });
            let shares = self.shares();
            self.blocks.truncate(1 + shares.len());
            for (block, share) in self.blocks.iter().skip(1).zip(shares) {
                let ways = block.results.iter().zip(&*self.blocks[0].results).map(|(a, b)| a - b);
                values.iter_mut().zip(ways).for_each(|(value, way)| *value += share * way);
            }
        }
        self.start = Some(copy(values, for_start)?);
        Ok(())
    }

    /// The share of each block but the latest, by least squares. There are none after a setback.
    fn shares(&self) -> Vec<f64> {
        let (latest, count) = (&self.blocks[0].changes, self.blocks.len() - 1);
        // Squares of very small chances would underflow.
        let scale =
            latest.iter().fold(f64::MIN_POSITIVE, |most, it| greater(it.abs(), most)).recip();
        // The latest changes come last, and before them how each other block's differ from those.
        let mut products = [[0.0; MOST_BLOCKS]; MOST_BLOCKS];
        let others: [&[f64]; MOST_BLOCKS] = std::array::from_fn(|place| {
            &self.blocks.get(place + 1).map_or(latest, |block| &block.changes)[..latest.len()]
        });
        for (place, own) in latest.iter().enumerate() {
            let mut terms = others.map(|other| (own - other[place]) * scale);
            terms[MOST_BLOCKS - 1] = own * scale;
            for (row, first) in products.iter_mut().zip(terms) {
                row.iter_mut().zip(terms).for_each(|(sum, second)| *sum += first * second);
            }
        }
        let last = MOST_BLOCKS - 1;
        let square_before = products[last][last] - 2.0 * products[0][last] + products[0][0];
        let shares = least_squares(products, count);
        let is_steady = products[last][last] <= SETBACK * square_before;
        if is_steady && shares.iter().all(|it| it.is_finite()) { shares } else { Vec::new() }
    }
}

/// Solves the first `count` normal equations, whose right side is the last column.
fn least_squares<const MOST_BLOCKS: usize>(
    mut rows: [[f64; MOST_BLOCKS]; MOST_BLOCKS],
    count: usize,
) -> Vec<f64> {
    (0..count).for_each(|place| rows[place][place] *= 1.0 + RIDGE);
    for pivot in 0..count {
        let own = rows[pivot];
        for other in (0..count).filter(|&other| other != pivot) {
            let factor = rows[other][pivot] / own[pivot];
            rows[other].iter_mut().zip(own).for_each(|(term, own)| *term -= factor * own);
        }
    }
    (0..count).map(|place| rows[place][MOST_BLOCKS - 1] / rows[place][place]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_blocks_find_the_limit_of_two_slow_modes_at_any_scale() {
        for scale in [1.0, 1e-200] {
            let (mut anderson, mut values) = (<Anderson>::default(), [0.0; 2]);
            for _ in 0..8 {
                anderson.follow(&mut values, &Budget::unlimited()).unwrap();
                values = [0.99 * values[0] + 0.01 * scale, 0.9 * values[1] + 0.2 * scale];
            }
            assert!((values[0] / scale - 1.0).abs() + (values[1] / scale - 2.0).abs() < 1e-6);
        }
    }
}
