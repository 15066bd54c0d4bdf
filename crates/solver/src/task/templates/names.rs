//! One thread's exact arithmetic on the weights of templates. Long fractions are slow, and the same few come again
//! and again, so results are remembered.

use std::sync::Arc;

use hashbrown::HashMap;

use super::Library;
use crate::backup::split::Weights;
use crate::budget::{Account, Budget, Limit};
use crate::model::fraction::{Fraction, FractionPool, Ratio};

/// About what a remembered result takes.
const RESULT_BYTES: usize = 64;
const NO_CHANCE: Ratio = Ratio::small(-1, 1);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operation {
    Sum,
    Quotient,
    Complement,
}

/// Its names are those of the library's pool.
pub(super) struct Names {
    pub library: Arc<Library>,
    /// For the long fractions of this thread's game, by their places in its pool.
    renamed: Vec<Option<Ratio>>,
    /// For each long fraction: the latest that it was added to, and their sum. The tails of a roll mostly repeat those.
    latest_sums: Vec<[Ratio; 2]>,
    results: HashMap<(Operation, Ratio, Ratio), Ratio>,
    account: Account,
}

impl Names {
    pub fn new(library: Arc<Library>, budget: &Budget) -> Self {
        let (renamed, latest_sums, results) = Default::default();
        Self { library, renamed, latest_sums, results, account: budget.account() }
    }

    /// The name of what the game calls `name`, in its `pool`.
    #[inline]
    pub fn rename(&mut self, name: Ratio, pool: &FractionPool) -> Result<Ratio, Limit> {
        if name.parts().is_some() {
            return Ok(name);
        }
        let place = name.pool_index();
        if let Some(missing) = (place + 1).checked_sub(self.renamed.len()) {
            self.account.reserve(&mut self.renamed, missing)?;
            self.renamed.resize(place + 1, None);
        }
        match self.renamed[place] {
            Some(own) => Ok(own),
            None => Ok(*self.renamed[place].insert(self.library.fractions().rename(name, pool)?)),
        }
    }

    #[inline]
    pub fn sum(&mut self, left: Ratio, right: Ratio) -> Result<Ratio, Limit> {
        if right.parts().is_some() {
            return left.plus(right).map_or_else(|| self.work_out(Operation::Sum, left, right), Ok);
        }
        let place = right.pool_index();
        if let Some(missing) = (place + 1).checked_sub(self.latest_sums.len()) {
            self.account.reserve(&mut self.latest_sums, missing)?;
            self.latest_sums.resize(place + 1, [NO_CHANCE; 2]);
        }
        if self.latest_sums[place][0] != left {
            self.latest_sums[place] = [left, self.work_out(Operation::Sum, left, right)?];
        }
        Ok(self.latest_sums[place][1])
    }

    fn work_out(
        &mut self,
        operation: Operation,
        left: Ratio,
        right: Ratio,
    ) -> Result<Ratio, Limit> {
        if let Some(&result) = self.results.get(&(operation, left, right)) {
            return Ok(result);
        }
        self.account.budget().check_time()?;
        let [a, b] = [left, right].map(|name| self.library.fractions().get(name));
        let exact = match operation {
            Operation::Sum => a + b,
            Operation::Quotient => a / b,
            Operation::Complement => Fraction::ONE - a,
        };
        let result = self.library.fractions().name(&exact)?;
        self.account.charge(RESULT_BYTES)?;
        self.results.insert((operation, left, right), result);
        Ok(result)
    }
}

impl Weights for Names {
    fn rest(&mut self, chances: &[Ratio]) -> Result<Ratio, Limit> {
        let sum = chances.iter().try_fold(Ratio::ZERO, |sum, &chance| self.sum(sum, chance))?;
        self.work_out(Operation::Complement, sum, Ratio::ZERO)
    }

    fn quotient(&mut self, part: Ratio, whole: Ratio) -> Result<Ratio, Limit> {
        part.over(whole).map_or_else(|| self.work_out(Operation::Quotient, part, whole), Ok)
    }
}
