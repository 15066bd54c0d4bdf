//! Turns in the order of their cells, laid out for sweeping.
//!
//! A *batch* is some neighbours that share a shape and a component. If they share a rank too, they
//! hardly read each other, and are backed up in *groups*: of [`LANES`] turns, and the rest of falling
//! powers of two. A group holds the first leaf of each of its turns, then the second, and so on.
//!
//! A leaf is as in a [record](crate::scc::records).

use super::Tools;
use super::components::{Components, Sorting};
use super::graph::{self, Graph};
use super::leaves::Leaves;
use crate::budget::list::List;
use crate::model::trouble::Trouble;

pub(super) const LANES: usize = 8;
/// Batches are cut to this length, so that the clock can be read between them.
const LONGEST_BATCH: usize = 1 << 12;
/// Leaves move to their new places in so many rounds. Only those of one round are held twice.
const ROUNDS: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Batch {
    pub shape: u32,
    pub turns: u16,
    pub is_grouped: bool,
    pub ends: Boundary,
}

/// The greatest thing that ends with a batch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Boundary {
    Batch,
    Component,
    /// The components of one depth, none of which leads to another.
    Depth,
}

/// Where a turn's leaves lie: from `start` on, at steps of `lanes`.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub start: u32,
    pub lanes: u32,
}

impl Batch {
    /// Those of its turns, if they have so many `leaves` each, and its own begin at `start`.
    #[inline]
    pub fn spans(self, start: usize, leaves: usize) -> impl Iterator<Item = Span> {
        let turns = usize::from(self.turns);
        (0..turns).map(move |turn| {
            let lanes = if self.is_grouped { LANES.min(1 << (turn ^ turns).ilog2()) } else { 1 };
            let lane = turn & (lanes - 1);
            Span { start: (start + (turn - lane) * leaves + lane) as u32, lanes: lanes as u32 }
        })
    }
}

impl Span {
    #[inline(always)]
    pub fn place(self, leaf: usize) -> usize {
        self.start as usize + leaf * self.lanes as usize
    }
}

pub(super) fn batches(
    graph: &Graph,
    components: &Components,
    ranks: &[u16],
    tools: &mut Tools,
) -> Result<List<Batch>, Trouble> {
    let mut batches = List::<Batch>::new(tools.budget);
    for (number, component) in components.all.iter().enumerate() {
        let (is_grouped, mut before) = (component.sorting != Sorting::Search, None);
        for &position in &components.order[component.members()] {
            let shape = graph.shapes[position as usize];
            let own = Some((shape, is_grouped.then(|| ranks[position as usize])));
            tools.expander.clock.spend(4)?;
            match batches.last_mut().filter(|_| before == own) {
                Some(last) if usize::from(last.turns) < LONGEST_BATCH => last.turns += 1,
                _ => batches.push(Batch { shape, turns: 1, is_grouped, ends: Boundary::Batch })?,
            }
            before = own;
        }
        let next_depth = components.all.get(number + 1).map(|next| next.depth);
        batches.last_mut().expect("a component has a member").ends =
            if next_depth == Some(component.depth) { Boundary::Component } else { Boundary::Depth };
    }
    Ok(batches)
}

/// The leaves of the `batches`, given the cell of each position. The least of those is `first`.
pub(super) fn arrange(
    mut graph: Graph,
    (cells, mut first): (&[u32], u32),
    batches: &[Batch],
    tools: &mut Tools,
) -> Result<Leaves, Trouble> {
    let mut arranged = graph.leaves.twin(2 * (first as usize + cells.len()))?;
    let share = graph.leaves.len().div_ceil(ROUNDS);
    let mut batches = batches.iter().peekable();
    let sizes = (0..tools.shapes.len()).map(|shape| tools.shapes.get(shape as u32).leaf_count);
    let sizes = List::of(sizes, tools.shapes.len(), tools.budget)?;
    while batches.peek().is_some() {
        let (mut spans, mut end) = (List::new(tools.budget), arranged.len());
        while let Some(batch) = batches.next_if(|_| end - arranged.len() < share) {
            let size = sizes[batch.shape as usize];
            batch.spans(end, size).try_for_each(|span| spans.push(span))?;
            end += size * usize::from(batch.turns);
        }
        arranged.grow_to(end)?;
        // The leaves `waiting..at` stay for a later round, and will move down to `kept`.
        let (mut kept, mut waiting, mut at) = (0, 0, 0);
        for (&cell, &shape) in cells.iter().zip(&*graph.shapes) {
            let size = sizes[shape as usize];
            let Some(span) = spans.get(cell.wrapping_sub(first) as usize) else {
                at += size * usize::from(cell >= first);
                continue;
            };
            for leaf in 0..size {
                arranged.set(span.place(leaf), graph::in_cells(graph.leaves.get(at + leaf), cells));
            }
            graph.leaves.copy_within(waiting..at, kept);
            (kept, waiting, at) = (kept + at - waiting, at + size, at + size);
            tools.expander.clock.spend(size as u64)?;
        }
        graph.leaves.copy_within(waiting..at, kept);
        graph.leaves.truncate(kept + at - waiting);
        first += spans.len() as u32;
    }
    Ok(arranged)
}
