//! The steps of a graph, the other way round.

use crate::budget::clock::Clock;
use crate::budget::list::List;
use crate::budget::{Budget, Limit};

pub(super) struct Predecessors {
    /// Where those of each node begin, and where the last end.
    starts: List<u32>,
    all: List<u32>,
}

impl Predecessors {
    /// Those of so many `nodes`, each of which has these `successors`. The steps are fewer than 2^32.
    pub fn of<I: Iterator<Item = usize>>(
        nodes: usize,
        successors: impl Fn(usize) -> I,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let (mut ends, mut clock) = (List::filled(0u32, nodes + 1, budget)?, Clock::new(budget));
        for from in 0..nodes {
            clock.spend(1 + successors(from).map(|to| ends[to] += 1).count() as u64)?;
        }
        let mut count = 0;
        for end in &mut *ends {
            count += *end;
            *end = count;
        }
        let mut all = List::filled(0, count as usize, budget)?;
        for from in 0..nodes {
            let mut work = 1;
            for to in successors(from) {
                ends[to] -= 1;
                (all[ends[to] as usize], work) = (from as u32, work + 1);
            }
            clock.spend(work)?;
        }
        Ok(Self { starts: ends, all })
    }

    /// The nodes that lead to `node`, each as often as it does.
    #[inline]
    pub fn to(&self, node: u32) -> &[u32] {
        let [start, end] = [0, 1].map(|next| self.starts[node as usize + next] as usize);
        &self.all[start..end]
    }
}
