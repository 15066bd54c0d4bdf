//! Backs the states of a stretch up, one step at a time.
//!
//! A step reads only the values of the step after it, so neither its order nor its threads change a bit. It takes whole
//! *blocks* of states, each [laid out](crate::task::bulk::layout) by shape. What it gives a state outside
//! its window means nothing, and no state within a window reads it.

use std::ops::Range;
use std::sync::Mutex;

use crate::backup::shapes::Shapes;
use crate::backup::vector::{Vectors, WIDEST};
use crate::budget::clock::Clock;
use crate::budget::list::List;
use crate::budget::{Budget, Limit, narrow};
use crate::model::trouble::Trouble;
use crate::number::unit::{Ends, Plain, Twice, Unit, Vectored};
use crate::task::bulk::Tools;
use crate::task::bulk::graph::Graph;
use crate::task::bulk::layout::{self, Batch, Boundary, LANES};
use crate::task::bulk::leaves::{Leaves, NARROW, WIDE, decode};

/// A block has this part of the states of the widest window, within these limits. Large ones make long batches,
/// and small ones fit narrow windows.
const BLOCK_PART: usize = 16;
const BLOCK_STATES: [usize; 2] = [16, 1 << 12];
/// A step takes one more thread for each so many leaves.
const LEAVES_PER_THREAD: usize = 1 << 18;

pub(super) struct Stepper {
    /// The cell of each state. Those before `first` are the exits'.
    places: List<u32>,
    first: usize,
    /// How many states have turns, and how many make a block.
    turns: usize,
    block_states: usize,
    /// Where the batches and the leaves of each block begin, and where the last end.
    blocks: List<[usize; 2]>,
    batches: List<Batch>,
    leaves: Leaves,
    /// The cells at the step that was worked out last, and at the step after that.
    cells: List<Ends>,
    spare: List<Ends>,
}

impl Stepper {
    /// For a `graph` of so many `states`, of which a window has at most the `widest`.
    pub fn new(
        (graph, states): (Graph, usize),
        (exits, widest): (&[Ends], usize),
        tools: &mut Tools,
    ) -> Result<Self, Trouble> {
        let (first, turns, budget) = (exits.len(), graph.shapes.len(), tools.budget);
        let block_states = (widest / BLOCK_PART).clamp(BLOCK_STATES[0], BLOCK_STATES[1]);
        let mut places = List::of(first as u32..narrow(first + states)?, states, budget)?;
        let (mut blocks, mut batches, mut end) = (List::new(budget), List::new(budget), 0);
        for (start, shapes) in (0..).step_by(block_states).zip(graph.shapes.chunks(block_states)) {
            blocks.push([batches.len(), end])?;
            tools.expander.clock.spend(16 * shapes.len() as u64)?;
            let mut order = Vec::from_iter(shapes.iter().copied().zip(start..));
            order.sort_by_key(|it| it.0);
            (first + start..).zip(&order).for_each(|(cell, it)| places[it.1] = cell as u32);
            for alike in order.chunk_by(|a, b| a.0 == b.0) {
                let (shape, turns) = (alike[0].0, alike.len() as u16);
                batches.push(Batch { shape, turns, is_grouped: true, ends: Boundary::Batch })?;
                end += alike.len() * tools.shapes.get(shape).leaf_count;
            }
        }
        blocks.push([batches.len(), end])?;
        let leaves = layout::arrange(graph, (&places, first as u32), &batches, tools)?;
        let blank = || exits.iter().copied().chain(std::iter::repeat([0.0; 2]));
        let cells = List::of(blank(), first + states, budget)?;
        let spare = List::of(blank(), first + states, budget)?;
        Ok(Self { places, first, turns, block_states, blocks, batches, leaves, cells, spare })
    }

    pub fn get(&self, state: usize) -> Ends {
        self.cells[self.places[state] as usize]
    }

    pub fn set(&mut self, state: usize, value: Ends) {
        self.cells[self.places[state] as usize] = value;
    }

    /// Whether the latest step has left these `states` as they were.
    pub fn is_unchanged(&self, states: Range<usize>) -> bool {
        self.places[states].iter().all(|&it| self.cells[it as usize] == self.spare[it as usize])
    }

    /// Goes one step back, for these `states`.
    pub fn step(&mut self, states: Range<usize>, tools: &mut Tools) -> Result<(), Limit> {
        std::mem::swap(&mut self.cells, &mut self.spare);
        tools.expander.clock.spend(64)?;
        if states.is_empty() {
            return Ok(());
        }
        let (size, Tools { setting, shapes, budget, .. }) = (self.block_states, &*tools);
        let (start, end) = (states.start / size, states.end.div_ceil(size));
        let cells = &mut self.cells[self.first..][start * size..self.turns.min(end * size)];
        let queue = Mutex::new(cells.chunks_mut(size).zip(self.blocks[start..=end].windows(2)));
        let serve = || {
            let stack = &mut *List::filled([0.0; 2], shapes.most_operations * LANES, budget)?;
            let clock = &mut Clock::for_part(budget);
            for (cells, ends) in std::iter::from_fn(|| queue.lock().ok()?.next()) {
                let block = Block {
                    batches: &self.batches[ends[0][0]..ends[1][0]],
                    leaves: &self.leaves,
                    start: ends[0][1],
                    later: &self.spare,
                    cells,
                    shapes,
                    is_chance: setting.is_chance(),
                    stack,
                    clock,
                    budget,
                };
                setting.instructions.at_most(LANES, block)?;
            }
            Ok(())
        };
        let leaves = self.blocks[end][1] - self.blocks[start][1];
        let shares = setting.idle.share((leaves / LEAVES_PER_THREAD).min(end - start - 1), serve);
        shares.into_iter().collect::<Result<(), Limit>>()?;
        tools.expander.clock.spend(leaves as u64)
    }
}

/// Backs one block up.
struct Block<'a> {
    batches: &'a [Batch],
    /// Its own leaves begin at `start`.
    leaves: &'a Leaves,
    start: usize,
    /// All cells at the step after, and its own at this one.
    later: &'a [Ends],
    cells: &'a mut [Ends],
    shapes: &'a Shapes<f64>,
    is_chance: bool,
    stack: &'a mut [Ends],
    clock: &'a mut Clock,
    budget: &'a Budget,
}

impl Vectored for Block<'_> {
    type Output = Result<(), Limit>;

    #[inline(always)]
    fn run<U: Unit>(self, u: U) -> Self::Output {
        match (self.leaves.width(), 2 * U::WIDTH == LANES) {
            (NARROW, true) => self.all::<_, NARROW>(Twice(u)),
            (NARROW, false) => self.all::<_, NARROW>(u),
            (_, true) => self.all::<_, WIDE>(Twice(u)),
            (_, false) => self.all::<_, WIDE>(u),
        }
    }
}

impl Block<'_> {
    #[inline(always)]
    fn all<U: Unit, const WIDTH: usize>(self, u: U) -> Result<(), Limit> {
        let Self { leaves, mut start, later, mut cells, is_chance, stack, budget, .. } = self;
        let wide = Vectors::<_, true> { u, is_chance, budget };
        let plain = Vectors::<_, true> { u: Plain, is_chance, budget };
        for batch in self.batches {
            let (shape, turns) = (self.shapes.get(batch.shape), usize::from(batch.turns));
            let own = cells.split_off_mut(..turns).expect("turns have cells");
            let (groups, rest) = own.as_chunks_mut::<LANES>();
            for group in groups {
                for (part, cells) in group.chunks_exact_mut(U::WIDTH).enumerate() {
                    let bytes = leaves.bytes_from(start + part * U::WIDTH);
                    let value = shape.value(
                        &wide,
                        #[inline(always)]
                        |place| {
                            let column = &bytes[place * LANES * WIDTH..][..U::WIDTH * WIDTH + 1];
                            let mut read = [[0.0; 2]; WIDEST];
                            for lane in 0..U::WIDTH {
                                read[lane] =
                                    later[decode(&column[lane * WIDTH..], WIDTH) as usize / 2];
                            }
                            u.load(&read[..U::WIDTH])
                        },
                        stack,
                    );
                    u.store(value, cells);
                }
                start += LANES * shape.leaf_count;
            }
            let spans = Batch { turns: rest.len() as u16, ..*batch }.spans(start, shape.leaf_count);
            start += rest.len() * shape.leaf_count;
            for (cell, span) in rest.iter_mut().zip(spans) {
                *cell =
                    shape.value(&plain, |it| later[leaves.get(span.place(it)) as usize / 2], stack);
            }
            self.clock.spend((turns * shape.leaf_count) as u64)?;
        }
        Ok(())
    }
}
