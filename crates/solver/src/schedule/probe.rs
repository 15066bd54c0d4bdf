//! A first look at a game, which works out no value: is it small enough to be one task?
//!
//! It goes deep first, so that it soon meets a mistake in the rules or a field that grows for ever.

use crate::budget::list::List;
use crate::budget::progress::{Phase, Progress};
use crate::budget::{Budget, Limit};
use crate::model::game::AnyGame;
use crate::model::key_index::KeyIndex;
use crate::model::trouble::Trouble;
use crate::task::expander::Expander;

pub(crate) struct Probe<'a> {
    pub reached: KeyIndex,
    /// For each of those, the position that first led to it.
    parents: List<Option<u32>>,
    /// Those whose turns are yet to be written, the next one last.
    waiting: List<u32>,
    /// The position whose turn was the first with a fault, or else the latest to be written.
    last: Option<u32>,
    pub fault: Option<Trouble>,
    budget: &'a Budget,
}

impl<'a> Probe<'a> {
    pub fn new(key_words: usize, budget: &'a Budget) -> Self {
        let (parents, waiting) = (List::new(budget), List::new(budget));
        Self {
            reached: KeyIndex::new(key_words, budget),
            parents,
            waiting,
            last: None,
            fault: None,
            budget,
        }
    }

    /// Whether play from the `roots` reaches at `most` so many positions, apart from those that are known.
    pub fn ends_within(
        &mut self,
        game: &mut AnyGame,
        roots: &mut dyn Iterator<Item = &[u64]>,
        is_known: &dyn Fn(&[u64]) -> bool,
        most: u64,
    ) -> Result<bool, Limit> {
        /// Wide turns reach far more positions than they have written. They go on to this many times the most.
        const MOST_REACHED: u64 = 32;
        let (mut expander, mut written) = (Expander::new(game.key_words(), self.budget), 0);
        for root in roots.filter(|root| !is_known(root)) {
            self.reach(root, None)?;
            while let Some(own) = self.waiting.pop() {
                if written == most || self.reached.len() as u64 > MOST_REACHED * most {
                    return Ok(false);
                }
                self.last = if self.fault.is_none() { Some(own) } else { self.last };
                written += 1;
                match expander.write(game, self.reached.key(own as usize)) {
                    Err(Trouble::Limit(limit)) => return Err(limit),
                    Err(fault) => _ = self.fault.get_or_insert(fault),
                    Ok(()) => {
                        let (first, nodes) = (self.waiting.len(), expander.tape.nodes_mut());
                        for node in
                            nodes.filter(|it| it.kind().is_successor() && !is_known(it.payload))
                        {
                            self.reach(node.payload, Some(own))?;
                        }
                        self.waiting[first..].reverse();
                    }
                }
                self.budget.report(Progress::new(Phase::Exploring, written));
            }
        }
        Ok(true)
    }

    #[inline]
    fn reach(&mut self, key: &[u64], parent: Option<u32>) -> Result<(), Limit> {
        let number = self.reached.number(key)?;
        if number as usize == self.parents.len() {
            self.parents.push(parent)?;
            self.waiting.push(number)?;
        }
        Ok(())
    }

    /// The keys along a play from a root to the fault, or else to where the search has got.
    pub fn play(&self) -> impl Iterator<Item = &[u64]> {
        let backwards =
            Vec::from_iter(std::iter::successors(self.last, |&own| self.parents[own as usize]));
        backwards.into_iter().rev().map(|own| self.reached.key(own as usize))
    }
}
