//! For each step of a stretch, a range of numbers that holds all the states where play can then be.

use std::ops::Range;

use super::Root;
use crate::budget::Limit;
use crate::budget::list::List;
use crate::model::trouble::Trouble;
use crate::task::bulk::Tools;
use crate::task::bulk::graph::Graph;

/// Backing so many states up costs about as much as another schedule spends on one position.
const STATES_PER_POSITION: u64 = 64;
/// Windows that hold fewer states in all take no time to speak of.
const FEW_STATES: u64 = 1 << 22;

/// The last stands for all later steps too.
pub(super) struct Windows(List<[u32; 2]>);

impl Windows {
    /// Those of a `graph` of so many `states`, which by its first steps has reached as many as `ends` says, in a
    /// stretch of this `length`. It fails if play can be at so few of their states that they do not pay.
    pub fn find(
        (graph, states): (&Graph, usize),
        (ends, length): (&[u32], u64),
        roots: &[Root],
        tools: &mut Tools,
    ) -> Result<Self, Trouble> {
        let starts = graph.starts(&tools.shapes, tools.budget)?;
        let (turns, states) = (graph.shapes.len(), states as u32);
        // For each state, the least that it or any later one leads to.
        let mut least = List::filled(states, turns + 1, tools.budget)?;
        for state in (0..turns).rev() {
            least[state] = graph
                .successors(&starts, state)
                .fold(least[state + 1], |all, to| all.min(to as u32));
            tools.expander.clock.spend(u64::from(starts[state + 1] - starts[state]))?;
        }
        let (mut windows, mut start) = (List::<[u32; 2]>::new(tools.budget), states);
        let mut waiting = roots.iter().peekable();
        for step in 0..=length {
            while let Some(root) = waiting.next_if(|root| root.step == step) {
                start = start.min(root.state);
            }
            let end = ends.get(windows.len()).copied().unwrap_or(states);
            windows.push([start.min(end), end])?;
            tools.expander.clock.spend(8)?;
            let next = least[turns.min(start as usize)];
            if next == start && end == states && waiting.peek().is_none() {
                break;
            }
            start = next;
        }
        drop(least);
        let windows = Self(windows);
        if windows.pay((graph, &starts), length, roots, tools)? {
            Ok(windows)
        } else {
            Err(Trouble::Unfinished)
        }
    }

    pub fn at(&self, step: u64) -> Range<usize> {
        let [start, end] = self.0[step.min(self.steady_from()) as usize];
        start as usize..end as usize
    }

    /// The most states in any.
    pub fn widest(&self) -> usize {
        self.0.iter().map(|[start, end]| (end - start) as usize).max().unwrap_or(0)
    }

    /// The step from which they are all the same. No root comes after it.
    pub fn steady_from(&self) -> u64 {
        self.0.len() as u64 - 1
    }

    /// Whether play can be at enough of their states. It follows play only until that is clear, and not far into the steady steps.
    fn pay(
        &self,
        (graph, starts): (&Graph, &[u32]),
        length: u64,
        roots: &[Root],
        tools: &mut Tools,
    ) -> Result<bool, Limit> {
        let length = length.min(2 * self.steady_from() + 1);
        let held: u64 = (0..length).map(|step| self.at(step).len() as u64).sum();
        let mut wanted = held.saturating_sub(FEW_STATES) / STATES_PER_POSITION;
        let mut is_next = List::filled(false, self.at(length).end, tools.budget)?;
        let (mut now, mut next) = (List::new(tools.budget), List::new(tools.budget));
        let mut roots = roots.iter().peekable();
        for step in 0..length {
            while let Some(root) = roots.next_if(|root| root.step == step) {
                if !is_next[root.state as usize] {
                    next.push(root.state)?;
                }
            }
            std::mem::swap(&mut now, &mut next);
            next.clear();
            wanted = wanted.saturating_sub(now.len() as u64);
            if wanted == 0 {
                break;
            }
            now.iter().for_each(|&state| is_next[state as usize] = false);
            for to in now.iter().flat_map(|&state| graph.successors(starts, state as usize)) {
                tools.expander.clock.spend(1)?;
                if !std::mem::replace(&mut is_next[to], true) {
                    next.push(to as u32)?;
                }
            }
        }
        Ok(wanted == 0)
    }
}
