//! `L D Lᵀ` of a linear program's matrix with a diagonal added, row by row, in any number type.

use bestchance_solver::{Account, Budget, Limit};

use super::linear::Linear;
use super::scalar::Field;

const NONE: u32 = u32::MAX;

/// Where `L` has entries. Those of a row are the paths from the matrix's own, up the elimination tree.
pub(super) struct Pattern {
    parents: Vec<u32>,
    /// Where each column of `L` starts.
    starts: Vec<usize>,
    /// About the multiplications of one factorisation.
    pub work: f64,
}

pub(super) struct Factors<'a, F> {
    pattern: &'a Pattern,
    /// The entries of `L` below its diagonal, by column, each with its row.
    lower: Vec<(u32, F)>,
    /// The inverse of each pivot.
    inverses: Vec<F>,
    account: Account,
}

impl Pattern {
    /// That of `linear`, unless it has more than `most` entries.
    pub fn of(linear: &Linear, most: usize) -> Option<Self> {
        let size = linear.unknowns.len();
        let (mut parents, mut marks, mut counts) =
            (vec![NONE; size], vec![NONE; size], vec![0; size]);
        let mut left = most;
        for row in 0..size {
            marks[row] = row as u32;
            for (mut column, _) in linear.column(row) {
                while marks[column] != row as u32 {
                    (marks[column], left) = (row as u32, left.checked_sub(1)?);
                    counts[column] += 1;
                    parents[column] = parents[column].min(row as u32);
                    column = parents[column] as usize;
                }
            }
        }
        let work =
            counts.iter().map(|&count: &usize| count as f64 * (count as f64 / 2.0 + 10.0)).sum();
        let ends = counts.iter().scan(0, |end, count| {
            *end += count;
            Some(*end)
        });
        Some(Self { parents, starts: [0].into_iter().chain(ends).collect(), work })
    }

    fn entries(&self) -> usize {
        self.starts[self.parents.len()]
    }
}

impl<'a, F: Field> Factors<'a, F> {
    /// Room for factors, each number of which takes so many `bytes`.
    pub fn new(pattern: &'a Pattern, bytes: usize, budget: &Budget) -> Result<Self, Limit> {
        let mut account = budget.account();
        account.charge(pattern.entries().saturating_mul(bytes + 8))?;
        let lower = vec![(0, F::zero()); pattern.entries()];
        Ok(Self { pattern, lower, inverses: Vec::new(), account })
    }

    /// Factorises the matrix of `linear` with this `diagonal`. Each pivot should have its `sign`. One that rounding
    /// has robbed of that is taken as huge, which keeps its unknown where it is.
    pub fn update(
        &mut self,
        linear: &Linear,
        amounts: &[F],
        diagonal: &[F],
        sign: impl Fn(usize) -> f64,
    ) -> Result<(), Limit> {
        const POLL_WORK: usize = 1 << 16;
        let Pattern { parents, starts, .. } = self.pattern;
        let (size, one, mut work) = (diagonal.len(), F::of_double(1.0), 0);
        let (mut ends, mut marks, mut dense) =
            (starts.clone(), vec![NONE; size], vec![F::zero(); size]);
        let mut columns = Vec::new();
        self.inverses.clear();
        for (row, pivot) in diagonal.iter().enumerate() {
            marks[row] = row as u32;
            for (mut column, amount) in linear.column(row) {
                dense[column] = dense[column].plus(&amounts[amount]);
                let first = columns.len();
                while std::mem::replace(&mut marks[column], row as u32) != row as u32 {
                    columns.push(column);
                    column = parents[column] as usize;
                }
                columns[first..].reverse();
            }
            let mut pivot = pivot.clone();
            while let Some(column) = columns.pop() {
                let value = std::mem::replace(&mut dense[column], F::zero());
                for (below, entry) in &self.lower[starts[column]..ends[column]] {
                    dense[*below as usize] = dense[*below as usize].minus(&entry.times(&value));
                }
                let entry = value.times(&self.inverses[column]);
                pivot = pivot.minus(&entry.times(&value));
                self.lower[ends[column]] = (row as u32, entry);
                ends[column] += 1;
                work += ends[column] - starts[column];
            }
            self.inverses.push(if pivot.to_double() * sign(row) > 0.0 {
                one.over(&pivot)
            } else {
                F::zero()
            });
            if work > POLL_WORK {
                work = 0;
                self.account.budget().check_time()?;
            }
        }
        Ok(())
    }

    /// Turns the right side `vector` into the solution.
    pub fn solve(&self, vector: &mut [F]) {
        let column = |column: usize| {
            &self.lower[self.pattern.starts[column]..self.pattern.starts[column + 1]]
        };
        for own in 0..vector.len() {
            let value = vector[own].clone();
            for (row, entry) in column(own) {
                vector[*row as usize] = vector[*row as usize].minus(&entry.times(&value));
            }
        }
        for own in (0..vector.len()).rev() {
            let less =
                |sum: F, (row, entry): &(u32, F)| sum.minus(&entry.times(&vector[*row as usize]));
            vector[own] = column(own).iter().fold(vector[own].times(&self.inverses[own]), less);
        }
    }
}
