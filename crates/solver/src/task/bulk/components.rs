//! Puts the positions of a graph in the order in which they are solved and swept.

use std::ops::Range;

use hashbrown::HashMap;

use super::graph::{self, Graph};
use super::{Tools, cuts};
use crate::budget::Limit;
use crate::budget::list::List;
use crate::model::trouble::Trouble;
use crate::scc::search::Search;
use crate::task::positions::LARGE;

/// A smaller component keeps the order of the search.
const FEWEST_RANKED: usize = 256;
/// The steps of all components together count as at most so many of any one's own.
const LEANING: i32 = 4;
/// With more leaves in an average turn, nearly every member would have to be a cut.
const MOST_LEAVES_CUT: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Extent {
    start: u32,
    end: u32,
    /// It exceeds the depth of every other component that this one leads to.
    pub depth: u32,
    pub sorting: Sorting,
}

/// What has put the members of a component in their order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sorting {
    Search,
    /// With these two, members of one rank hardly read each other.
    Rank,
    Cuts,
}

impl Extent {
    /// The places of the component's members in the order.
    pub fn members(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

pub(super) struct Components {
    /// The positions, by component.
    pub order: List<u32>,
    /// By rising depth.
    pub all: List<Extent>,
}

impl Components {
    /// Within a component, positions are in the order in which the search left them.
    pub fn find(graph: &Graph, tools: &mut Tools) -> Result<Self, Trouble> {
        let (count, budget) = (graph.shapes.len(), tools.budget);
        let starts = graph.starts(&tools.shapes, budget)?;
        let mut found = Self { order: List::new(budget), all: List::new(budget) };
        let edges = |position: u32, done: usize| {
            let places =
                starts[position as usize] as usize + done..starts[position as usize + 1] as usize;
            places.map(|place| graph::position_of(graph.leaves.get(place)).map(|it| it as u32))
        };
        let mut search = Search::new(budget);
        search.reset(count)?;
        search.for_each(0..count as u32, edges, |members, depth| {
            let start = found.order.len() as u32;
            found.order.extend(members)?;
            found.all.push(Extent {
                start,
                end: found.order.len() as u32,
                depth,
                sorting: Sorting::Search,
            })
        })?;
        drop((starts, search));
        found.by_depth(tools)
    }

    fn by_depth(mut self, tools: &Tools) -> Result<Self, Trouble> {
        self.all.sort_unstable_by_key(|component| (component.depth, component.start));
        let members = self.all.iter().flat_map(|component| &self.order[component.members()]);
        self.order = List::of(members.copied(), self.order.len(), tools.budget)?;
        let mut end = 0;
        for component in &mut *self.all {
            (component.start, end) = (end, end + component.end - component.start);
            component.end = end;
        }
        Ok(self)
    }

    /// The cell of each position, if they follow the order from the cell `first` on.
    pub fn cells(&self, first: u32, tools: &Tools) -> Result<List<u32>, Trouble> {
        let mut cells = List::filled(0, self.order.len(), tools.budget)?;
        (first..).zip(&*self.order).for_each(|(cell, &position)| cells[position as usize] = cell);
        Ok(cells)
    }

    /// Sorts a component by falling rank and then by shape, if more of its `steps` would then lead
    /// to positions that a sweep has just been through. Where it has few, the others decide. Any other
    /// large one is sorted by its [cuts] if that helps, which gives its members new `ranks`.
    pub fn sort(
        &mut self,
        graph: &Graph,
        ranks: &mut [u16],
        steps: &[[usize; 2]],
        tools: &Tools,
    ) -> Result<(), Trouble> {
        let cells = self.cells(0, tools)?;
        let mut gains = HashMap::<usize, i32>::new();
        for &[from, to] in steps {
            let number = self.all.partition_point(|component| component.end <= cells[from]);
            if self.all[number].members().contains(&(cells[to] as usize)) {
                *gains.entry(number).or_default() +=
                    i32::from(ranks[to] > ranks[from]) - i32::from(cells[to] < cells[from]);
            }
        }
        let leaning = gains.values().sum::<i32>().clamp(-LEANING, LEANING);
        let mut starts = None;
        for (number, component) in self.all.iter_mut().enumerate() {
            let members = &mut self.order[component.members()];
            let has_rank =
                members.len() >= FEWEST_RANKED && gains.get(&number).unwrap_or(&0) + leaning > 0;
            if has_rank {
                component.sorting = Sorting::Rank;
            } else if members.len() >= LARGE {
                let own = (members, &cells[..], component.start);
                match sort_by_cuts((graph, &mut starts), own, ranks, tools) {
                    Ok(true) => component.sorting = Sorting::Cuts,
                    // The order of the search will do.
                    Ok(false) | Err(Limit::Memory) => {}
                    Err(limit) => return Err(limit.into()),
                }
            }
        }
        drop((cells, starts));
        for component in self.all.iter().filter(|it| it.sorting == Sorting::Rank) {
            let members = &mut self.order[component.members()];
            tools.budget.check_time()?;
            let keys = members.iter().map(|&member| {
                let (rank, shape) = (ranks[member as usize], graph.shapes[member as usize] as u16);
                u64::from(!rank) << 48 | u64::from(shape) << 32 | u64::from(member)
            });
            let mut keys = List::of(keys, members.len(), tools.budget)?;
            keys.sort_unstable();
            members.iter_mut().zip(&*keys).for_each(|(member, &key)| *member = key as u32);
        }
        Ok(())
    }
}

/// Sorts the `members` of a component by their [levels](cuts::levels) and then by shape, and tells whether it has.
/// Their `cells` begin at `first`. It finds the `starts` of the graph if those are missing.
fn sort_by_cuts(
    (graph, starts): (&Graph, &mut Option<List<u32>>),
    (members, cells, first): (&mut [u32], &[u32], u32),
    ranks: &mut [u16],
    tools: &Tools,
) -> Result<bool, Limit> {
    let (count, shape) = (members.len(), |member: u32| graph.shapes[member as usize]);
    let leaves = members.iter().map(|&member| tools.shapes.get(shape(member)).leaf_count);
    if leaves.sum::<usize>() / count > MOST_LEAVES_CUT {
        return Ok(false);
    }
    let starts = match starts {
        Some(starts) => starts,
        none => none.insert(graph.starts(&tools.shapes, tools.budget)?),
    };
    let successors = |own: usize| {
        let all = graph.successors(starts, members[own] as usize);
        all.map(|to| cells[to].wrapping_sub(first) as usize)
            .filter(move |&to| to < count && to != own)
    };
    let Some(levels) = cuts::levels(count, successors, tools.budget)? else { return Ok(false) };
    let keys = members.iter().zip(&*levels).map(|(&member, &level)| {
        u128::from(level) << 64 | u128::from(shape(member)) << 32 | u128::from(member)
    });
    let mut keys = List::of(keys, count, tools.budget)?;
    keys.sort_unstable();
    for (member, &key) in members.iter_mut().zip(&*keys) {
        *member = key as u32;
        ranks[*member as usize] = !(key >> 64) as u16;
    }
    Ok(true)
}
