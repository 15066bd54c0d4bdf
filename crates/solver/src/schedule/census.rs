//! Counts the positions that play reaches, as far as it takes to see that rows are worth their cost.
//!
//! Rows also hold what play never reaches, which may be nearly all of them. The count takes a few
//! hundredths of the time that the rows will, and if it comes to an end, single positions do better.

use crate::budget::{Budget, Limit};
use crate::model::game::AnyGame;
use crate::model::key_index::KeyIndex;
use crate::model::trouble::Trouble;
use crate::task::expander::Expander;
use crate::task::tally::Tally;

/// The share of the rows' work that is spent on counting.
const WORK_SHARE: u64 = 128;
/// One position is counted for this many matrix games, or cells of a task that has outgrown the cache.
const CELLS_PER_POSITION: u64 = 32;
const CACHED_CELLS: u64 = 1 << 20;
/// Another is counted for this many cells in a scalar kernel, divided by the cost of their arithmetic.
const SCALAR_CELLS_PER_POSITION: u64 = 512;

pub(crate) struct Census {
    /// Breadth first.
    reached: KeyIndex,
    expanded: usize,
    expander: Expander,
    /// The [cost](crate::Arithmetic::COST) of the arithmetic.
    cost: u64,
}

impl Census {
    pub fn new(roots: &[Vec<u64>], cost: u64, budget: &Budget) -> Result<Self, Limit> {
        let (mut reached, expander) =
            (KeyIndex::new(roots[0].len(), budget), Expander::new(roots[0].len(), budget));
        roots.iter().try_for_each(|root| reached.number(root).map(drop))?;
        Ok(Self { reached, expanded: 0, expander, cost })
    }

    /// All the positions that play reaches, if the count has come to its end.
    pub fn all(&self) -> Option<&KeyIndex> {
        (self.expanded == self.reached.len()).then_some(&self.reached)
    }

    /// Fails if play reaches too little for rows with this `tally` to pay.
    pub fn check_rows(&mut self, game: &mut AnyGame, tally: Tally) -> Result<(), Trouble> {
        let costly = tally.most_cells.saturating_sub(CACHED_CELLS) + tally.matrices;
        let positions =
            costly / CELLS_PER_POSITION + tally.cells / SCALAR_CELLS_PER_POSITION * (self.cost - 1);
        self.count(game, positions, tally.work / WORK_SHARE)?;
        if self.all().is_some() { Err(Trouble::NotInRows) } else { Ok(()) }
    }

    /// Goes on until it has reached so many `positions`, and done so much `work`.
    pub fn count(&mut self, game: &mut AnyGame, positions: u64, work: u64) -> Result<(), Trouble> {
        let Self { reached, expanded, expander, .. } = self;
        while *expanded < reached.len()
            && ((reached.len() as u64) < positions || expander.clock.work < work)
        {
            match expander.write(game, reached.key(*expanded)) {
                Err(Trouble::NoValue(..)) => {}
                written => {
                    written?;
                    for node in expander.tape.nodes_mut().filter(|node| node.kind().is_successor())
                    {
                        reached.number(node.payload)?;
                    }
                }
            }
            *expanded += 1;
        }
        Ok(())
    }
}
