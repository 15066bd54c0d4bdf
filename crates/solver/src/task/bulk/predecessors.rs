//! The steps of a [graph](super::graph), the other way round.

use super::graph::{Graph, position_of};
use crate::budget::clock::Clock;
use crate::budget::list::List;
use crate::budget::{Budget, Limit};

pub(super) struct Predecessors {
    /// Where those of each position begin, and where the last end.
    starts: List<u32>,
    all: List<u32>,
}

impl Predecessors {
    /// Those of a `graph` whose turns have their leaves from these `starts` on.
    pub fn of(graph: &Graph, starts: &[u32], budget: &Budget) -> Result<Self, Limit> {
        let mut ends = List::filled(0u32, starts.len(), budget)?;
        each_step(graph, starts, budget, |_, to| ends[to] += 1)?;
        let mut count = 0;
        for end in &mut *ends {
            count += *end;
            *end = count;
        }
        let mut all = List::filled(0, count as usize, budget)?;
        each_step(graph, starts, budget, |from, to| {
            ends[to] -= 1;
            all[ends[to] as usize] = from;
        })?;
        Ok(Self { starts: ends, all })
    }

    /// The positions that lead to `position`, each as often as it does.
    #[inline]
    pub fn to(&self, position: u32) -> &[u32] {
        let [start, end] = [0, 1].map(|next| self.starts[position as usize + next] as usize);
        &self.all[start..end]
    }
}

#[inline(always)]
fn each_step(
    graph: &Graph,
    starts: &[u32],
    budget: &Budget,
    mut visit: impl FnMut(u32, usize),
) -> Result<(), Limit> {
    let mut clock = Clock::new(budget);
    for (from, span) in (0..).zip(starts.windows(2)) {
        clock.spend(u64::from(span[1] - span[0]))?;
        let leaves = (span[0]..span[1]).map(|place| graph.leaves.get(place as usize));
        leaves.filter_map(position_of).for_each(|to| visit(from, to));
    }
    Ok(())
}
