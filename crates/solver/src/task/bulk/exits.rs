//! The *exits* of a task: the amounts that its turns read, and the positions of later stages or that were solved before.

use super::{Tools, known_value};
use crate::budget::list::List;
use crate::budget::{Budget, Limit};
use crate::model::fraction::Ratio;
use crate::model::game::Side;
use crate::model::key_index::KeyIndex;
use crate::number::Intervals;
use crate::number::unit::Ends;
use crate::scc::certainty;
use crate::task::Task;

pub(super) struct Exits {
    /// Numbers them all. Amounts have no key here.
    pub index: KeyIndex,
    /// Gives the place of each amount in `values`, which has its number and its interval.
    amounts: KeyIndex,
    values: List<(u32, Ends)>,
}

impl Exits {
    pub fn new(key_words: usize, budget: &Budget) -> Result<Self, Limit> {
        let (index, amounts) = (KeyIndex::new(key_words, budget), KeyIndex::new(1, budget));
        let mut exits = Self { index, amounts, values: List::new(budget) };
        exits.number_of_amount(Ratio::ZERO, certainty::point(Side::Minimiser))?;
        exits.number_of_amount(Ratio::ONE, certainty::point(Side::Maximiser))?;
        Ok(exits)
    }

    /// The number of the amount 1, or else of 0. Every task has both.
    pub fn number_of(is_one: bool) -> u32 {
        is_one.into()
    }

    #[inline]
    pub fn number_of_amount(&mut self, amount: Ratio, interval: Ends) -> Result<u32, Limit> {
        let place = self.amounts.number(&[amount.0])? as usize;
        if place == self.values.len() {
            self.values.push((self.index.len() as u32, interval))?;
            self.index.skip()?;
        }
        Ok(self.values[place].0)
    }

    /// What `convert` makes of the value of each.
    pub fn map<T: Copy>(
        &self,
        task: &Task<Intervals>,
        tools: &mut Tools,
        convert: impl Fn(Ends) -> T,
    ) -> Result<List<T>, Limit> {
        let (mut all, mut amounts) = (List::new(tools.budget), self.values.iter().peekable());
        for number in 0..self.index.len() {
            let key = self.index.key(number);
            let ends = match amounts.next_if(|amount| amount.0 as usize == number) {
                Some(amount) => amount.1,
                None => known_value(task, key).unwrap_or_else(|| {
                    task.frontier.cells_from(tools.setting.order.level(key), key, 0)[0]
                }),
            };
            all.push(convert(ends))?;
            tools.expander.clock.spend(8)?;
        }
        Ok(all)
    }
}
