//! Puts the positions of a graph in the order in which they are solved and swept.

use std::ops::Range;

use hashbrown::HashMap;

use super::Tools;
use super::graph::{self, Graph};
use crate::budget::list::List;
use crate::model::trouble::Trouble;
use crate::scc::search::Search;

/// A smaller component keeps the order of the search.
const FEWEST_RANKED: usize = 256;
/// The steps of all components together count as at most so many of any one's own.
const LEANING: i32 = 4;

#[derive(Clone, Copy)]
pub(super) struct Extent {
    start: u32,
    end: u32,
    /// It exceeds the depth of every other component that this one leads to.
    pub depth: u32,
    /// Whether its members are sorted by rank.
    pub is_ranked: bool,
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
            found.all.push(Extent { start, end: found.order.len() as u32, depth, is_ranked: false })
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
    /// to positions that a sweep has just been through. Where it has few, the others decide.
    pub fn sort(
        &mut self,
        graph: &Graph,
        ranks: &[u16],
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
        drop(cells);
        let leaning = gains.values().sum::<i32>().clamp(-LEANING, LEANING);
        for (number, component) in self.all.iter_mut().enumerate() {
            let members = &mut self.order[component.members()];
            component.is_ranked =
                members.len() >= FEWEST_RANKED && gains.get(&number).unwrap_or(&0) + leaning > 0;
            if !component.is_ranked {
                continue;
            }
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
