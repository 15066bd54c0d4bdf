//! A turn as a circuit: each of its different subtrees is worked out once.
//!
//! A circuit runs on one array of values: first its inputs, then its amounts, and then the result of each gate.

use std::ops::Range;

use super::operators::{Operation, Operator, Operators};
use crate::model::fraction::Ratio;

/// Fewer neighbouring operands are read one by one.
const SHORTEST_WINDOW: usize = 4;

/// An operation on some scattered values, and then on a *window* of neighbouring ones.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Gate {
    operator: Operator,
    scattered: u32,
    window: Range<u32>,
}

/// The place of a value, and its weight if it is an outcome.
pub(crate) type Operand = (u32, Ratio);

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Circuit {
    pub inputs: usize,
    pub amounts: Vec<Ratio>,
    gates: Vec<Gate>,
    /// The scattered operands of each gate in turn.
    scattered: Vec<u32>,
    /// Those of each mean in turn, in the order of its operands.
    pub weights: Vec<Ratio>,
    /// The place of the turn's value.
    pub result: u32,
}

impl Circuit {
    /// A circuit with no gates yet.
    pub fn new(inputs: usize, amounts: Vec<Ratio>) -> Self {
        Self { inputs, amounts, ..Self::default() }
    }

    /// How many values it has.
    #[inline]
    pub fn len(&self) -> usize {
        self.inputs + self.amounts.len() + self.gates.len()
    }

    pub fn gate_count(&self) -> usize {
        self.gates.len()
    }

    /// About the work of a run, as a [clock](crate::budget::clock::Clock) counts it.
    pub fn work(&self) -> u64 {
        (4 * self.gates.len() + self.scattered.len() + self.weights.len() / 4) as u64
    }

    pub fn bytes(&self) -> usize {
        let Self { amounts, gates, scattered, weights, .. } = self;
        let words = amounts.capacity() + weights.capacity() + scattered.capacity() / 2;
        size_of::<Self>() + 8 * words + gates.capacity() * size_of::<Gate>()
    }

    /// Adds a gate that is no matrix game, and gives the place of its result. A sum's amount comes first.
    pub fn push(&mut self, operator: Operator, operands: &[Operand]) -> u32 {
        let (mut longest, mut start) = (0..0, 0);
        for run in operands.chunk_by(|a, b| a.0 + 1 == b.0) {
            if run.len() >= SHORTEST_WINDOW.max(longest.len() + 1) {
                longest = start..start + run.len();
            }
            start += run.len();
        }
        let others = || operands[..longest.start].iter().chain(&operands[longest.end..]);
        let window = &operands[longest.clone()];
        self.scattered.extend(others().map(|it| it.0));
        if operator == Operator::Mean {
            self.weights.extend(others().chain(window).map(|it| it.1));
        }
        let first = window.first().map_or(0, |it| it.0);
        let (scattered, window) = (others().count() as u32, first..first + window.len() as u32);
        self.gates.push(Gate { operator, scattered, window });
        self.len() as u32 - 1
    }

    /// The operator and the operands of each gate.
    pub fn gates(&self) -> impl Iterator<Item = (Operator, Vec<Operand>)> {
        let (mut scattered, mut weights) = (self.scattered.iter().copied(), self.weights.iter());
        self.gates.iter().map(move |Gate { operator, scattered: count, window }| {
            let places = scattered.by_ref().take(*count as usize).chain(window.clone());
            let mut weight = || if *operator == Operator::Mean { weights.next() } else { None };
            (*operator, places.map(|place| (place, *weight().unwrap_or(&Ratio::ZERO))).collect())
        })
    }

    /// Works the gates out, at one position. `values` has its inputs and its amounts, and room for the rest.
    #[inline(always)]
    pub fn run<O: Operators>(&self, o: &O, mut weights: &[O::Weight], values: &mut [O::Slot]) {
        let mut scattered = &self.scattered[..];
        for (gate, at) in self.gates.iter().zip(self.inputs + self.amounts.len()..) {
            let (known, rest) = values.split_at_mut(at);
            let own = scattered.split_off(..gate.scattered as usize).expect("a gate has operands");
            let window = &known[gate.window.start as usize..gate.window.end as usize];
            let value = Operation::new(gate.operator, own.len(), window.len(), 0).apply(
                o,
                &mut weights,
                #[inline(always)]
                |place| o.load(std::slice::from_ref(&known[own[place] as usize])),
                window,
            );
            o.store(value, &mut rest[..1]);
        }
    }
}
