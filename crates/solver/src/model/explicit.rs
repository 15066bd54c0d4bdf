//! A game whose positions are only numbers, and so tell nothing of an order. Its turns are stored, and its order is
//! read off its graph.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::fraction::{FractionPool, Ratio};
use super::game::{Copier, Game, GameCopy, Halt, Objective};
use super::key_map::{Bits, FieldMap, KeyMap, KindMap};
use super::tape::{Kind, Tape};
use crate::budget::list::List;
use crate::budget::{Account, Budget, Limit, narrow};
use crate::scc::search::Search;

/// A node of a turn, without the position that it may lead to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node {
    /// What happens.
    pub kind: Kind,
    /// The chance of the outcome that it begins, if it begins one.
    pub weight: Ratio,
    /// That of a score or an ending.
    pub amount: Ratio,
}

/// The turns of the positions with the numbers from 0 on. Those of one shape share their nodes.
pub struct Turns {
    /// Explains the fractions of the nodes.
    pub fractions: FractionPool,
    nodes: List<Node>,
    /// Where the nodes of each shape begin, and where the last end.
    shape_starts: List<usize>,
    shapes_by_nodes: HashTable<u32>,
    shapes: List<u32>,
    successors: List<u32>,
    /// Where those of each position begin, and where the last end.
    starts: List<usize>,
    account: Account,
}

impl Turns {
    /// None yet.
    pub fn new(budget: &Budget) -> Result<Self, Limit> {
        Ok(Self {
            fractions: FractionPool::new(budget),
            nodes: List::new(budget),
            shape_starts: List::filled(0, 1, budget)?,
            shapes_by_nodes: HashTable::new(),
            shapes: List::new(budget),
            successors: List::new(budget),
            starts: List::filled(0, 1, budget)?,
            account: budget.account(),
        })
    }

    /// Adds the turn of the next position: its `nodes` in preorder, and the numbers of their `successors`.
    pub fn push(&mut self, nodes: &[Node], successors: &[u32]) -> Result<(), Limit> {
        let is_as_before = self.shapes.last().filter(|&&shape| self.nodes_of(shape) == nodes);
        let shape = is_as_before.copied().map_or_else(|| self.shape(nodes), Ok)?;
        self.shapes.push(shape)?;
        self.successors.extend(successors)?;
        self.starts.push(self.successors.len())
    }

    fn shape(&mut self, wanted: &[Node]) -> Result<u32, Limit> {
        let Self { nodes, shape_starts: starts, shapes_by_nodes: table, account, .. } = self;
        let hash = |nodes: &[Node]| FixedState::default().hash_one(nodes);
        let nodes_of = |&shape: &u32| &nodes[starts[shape as usize]..starts[shape as usize + 1]];
        if let Some(&shape) = table.find(hash(wanted), |shape| nodes_of(shape) == wanted) {
            return Ok(shape);
        }
        let shape = narrow(table.len())?;
        account.reserve_entry(table, |shape| hash(nodes_of(shape)))?;
        table.insert_unique(hash(wanted), shape, |shape| hash(nodes_of(shape)));
        nodes.extend(wanted)?;
        starts.push(nodes.len()).map(|()| shape)
    }

    fn nodes_of(&self, shape: u32) -> &[Node] {
        &self.nodes[self.shape_starts[shape as usize]..self.shape_starts[shape as usize + 1]]
    }

    fn successors_of(&self, number: usize) -> &[u32] {
        &self.successors[self.starts[number]..self.starts[number + 1]]
    }
}

/// The game of some [`Turns`], which starts at position 0.
///
/// A key holds a position's number, the height of its SCC, and a label of that SCC. Play never raises the height, and
/// keeps the label for as long as it keeps the height, so those make its stages and tasks.
#[derive(Clone)]
pub struct Explicit(Arc<Stored>);

struct Stored {
    turns: Turns,
    objective: Objective,
    keys: List<u64>,
    /// The bits of the number, the height and the label.
    bits: [Bits; 3],
}

impl Explicit {
    /// Every successor of the `turns` has a turn, and position 0 leads to them all.
    pub fn new(turns: Turns, objective: Objective) -> Result<Self, Limit> {
        /// SCCs of one height that share a label are only solved in the same task.
        const MOST_LABEL_BITS: u32 = 16;
        let (count, budget) = (turns.shapes.len(), turns.account.budget());
        let (mut search, mut keys) = (Search::new(budget), List::filled(0, count, budget)?);
        search.reset(count)?;
        let width = usize::BITS - count.leading_zeros();
        let widths = [width, width, MOST_LABEL_BITS.min(u64::BITS - 2 * width)];
        let bits = [0, 1, 2].map(|place| Bits {
            word: 0,
            shift: width * place,
            mask: (1 << widths[place as usize]) - 1,
        });
        let edges = |number: u32, done: usize| {
            turns.successors_of(number as usize)[done..].iter().copied().map(Some)
        };
        let mut label = 0;
        search.for_each(std::iter::once(0), edges, |members, height| {
            label = (label + 1) & bits[2].mask;
            let place = u64::from(height) << bits[1].shift | label << bits[2].shift;
            members.iter().for_each(|&it| keys[it as usize] = u64::from(it) | place);
            Ok(())
        })?;
        Ok(Self(Stored { turns, objective, keys, bits }.into()))
    }

    /// The number of the position `key`.
    pub fn number(&self, key: &[u64]) -> usize {
        self.0.bits[0].read(key) as usize
    }
}

impl Game for Explicit {
    type Fault = ();

    fn objective(&self) -> Objective {
        self.0.objective
    }

    fn key_words(&self) -> usize {
        1
    }

    fn key_map(&self) -> KeyMap {
        let [number, height, label] = self.0.bits;
        let field = |(name, bits)| FieldMap { name, slots: vec![bits], low: 0, is_counted: false };
        let fields = [height, label].into_iter().enumerate().map(field).collect();
        KeyMap {
            kind: Bits::default(),
            kinds: vec![KindMap { fields, number, ..KindMap::default() }],
        }
    }

    fn starts(&self) -> Vec<Vec<u64>> {
        vec![vec![self.0.keys[0]]]
    }

    fn fractions(&self) -> &FractionPool {
        &self.0.turns.fractions
    }

    fn expand(&mut self, key: &[u64], tape: &mut Tape) -> Result<u64, Halt<()>> {
        let (Stored { turns, keys, .. }, number) = (&*self.0, self.number(key));
        let mut successors = turns.successors_of(number).iter().map(|&it| keys[it as usize]);
        for node in turns.nodes_of(turns.shapes[number]) {
            let successor = node.kind.is_successor().then(|| successors.next()).flatten();
            tape.weigh_next(node.weight)?;
            tape.push(node.kind, 0, &[successor.unwrap_or(node.amount.0)])?;
        }
        Ok(1)
    }

    fn copier(&self) -> Option<Copier> {
        let game = self.clone();
        Some(Arc::new(move || Some(Box::new(game.clone()) as GameCopy)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Endless, Intervals, Measure, Method, Policy, Roots, Solver};

    #[test]
    fn stages_are_read_off_the_graph() {
        // Position 0 leads to 64 lanes. In each, play goes back and forth in pairs, and then on to the next pair.
        let (lanes, length, budget) = (64, 100, Budget::unlimited());
        let node = |kind, weight| Node { kind, weight, amount: Ratio::ONE };
        let roll = |count: u32| {
            let outcomes = (0..count).map(|_| node(Kind::Goto, Ratio::small(1, count)));
            let [open, close] = [Kind::Roll, Kind::Close].map(|kind| [node(kind, Ratio::ONE)]);
            Vec::from_iter(open.into_iter().chain(outcomes).chain(close))
        };
        let mut turns = Turns::new(&budget).unwrap();
        turns.push(&roll(lanes), &Vec::from_iter((0..lanes).map(|it| 1 + it * length))).unwrap();
        for own in 0..lanes * length {
            match own % length >= length - 2 {
                true => turns.push(&[node(Kind::End, Ratio::ONE)], &[]).unwrap(),
                false => turns.push(&roll(2), &[1 + (own ^ 1), 3 + own]).unwrap(),
            }
        }
        assert_eq!(turns.shapes_by_nodes.len(), 3);
        let objective = Objective { measure: Measure::Chance, endless: Endless::Zero };
        let mut game = Explicit::new(turns, objective).unwrap();
        let policy = Policy { method: Method::Automatic, ..Policy::ONE_TASK };
        let (mut solver, starts) = (Solver::new(&game, Intervals, policy, &budget), game.starts());
        solver.solve(&mut game, &Roots::of(starts)).unwrap();
        assert_eq!(solver.staging().unwrap().stages, 1 + length as usize / 2);
    }
}
