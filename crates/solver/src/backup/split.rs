//! Partial evaluation of a [circuit](super::circuit) of which some inputs are still *open*.
//!
//! All that needs none of those is worked out once. What is left is a [shape](super::shape), which is small
//! enough to be backed up at each sweep over a cycle.

use super::circuit::{Circuit, Operand};
use super::operators::{Operation, Operator};
use super::shape::Shape;
use crate::budget::Limit;
use crate::model::fraction::Ratio;

/// Exact arithmetic on the names of weights.
pub(crate) trait Weights {
    /// What is left of 1 without these `chances`.
    fn rest(&mut self, chances: &[Ratio]) -> Result<Ratio, Limit>;
    fn quotient(&mut self, part: Ratio, whole: Ratio) -> Result<Ratio, Limit>;
}

pub(crate) struct Split<W> {
    /// It has the inputs and the amounts of the whole circuit, and reads none that is open.
    pub settled: Circuit,
    pub shape: Shape<W>,
    /// The places of the values of `settled` that the shape reads.
    pub read: Vec<u32>,
    /// For each leaf of the shape, its place among the open inputs and then those values.
    pub leaves: Vec<u32>,
}

/// A value of the whole circuit.
#[derive(Clone, Copy)]
enum Part {
    /// By its place in the settled circuit.
    Settled(u32),
    /// By its place among the open inputs.
    Input(u32),
    /// By its place among the open gates.
    Gate(usize),
}

type OpenGate = (Operator, Vec<(Part, Ratio)>);

impl<W> Split<W> {
    /// That of `circuit`, which has these `open` inputs and is of one turn, so that its tree is small. With `weights`, the settled outcomes
    /// of an open roll become one. `convert` gives a weight by its name.
    pub fn of(
        (circuit, open): (&Circuit, &[u32]),
        mut weights: Option<&mut dyn Weights>,
        convert: &mut dyn FnMut(Ratio) -> W,
    ) -> Result<Self, Limit> {
        let mut settled = Circuit::new(circuit.inputs, circuit.amounts.clone());
        let mut parts = Vec::from_iter((0..settled.len() as u32).map(Part::Settled));
        (0..).zip(open).for_each(|(at, &input)| parts[input as usize] = Part::Input(at));
        let mut gates = Vec::<OpenGate>::new();
        for (operator, operands) in circuit.gates() {
            let all = Vec::from_iter(operands.iter().map(|it| (parts[it.0 as usize], it.1)));
            let (mut known, mut own) = (Vec::<Operand>::new(), Vec::new());
            for &(part, weight) in &all {
                match part {
                    Part::Settled(place) => known.push((place, weight)),
                    _ => own.push((part, weight)),
                }
            }
            if own.is_empty() {
                parts.push(Part::Settled(settled.push(operator, &known)));
                continue;
            }
            match (operator, &mut weights) {
                (Operator::Max | Operator::Min, _) if known.len() > 1 => {
                    own.push((Part::Settled(settled.push(operator, &known)), Ratio::ZERO));
                }
                (Operator::Mean, Some(weights)) if known.len() > 1 => {
                    let share = weights.rest(&Vec::from_iter(own.iter().map(|it| it.1)))?;
                    for operand in &mut known {
                        operand.1 = weights.quotient(operand.1, share)?;
                    }
                    own.push((Part::Settled(settled.push(operator, &known)), share));
                }
                _ => own = all,
            }
            parts.push(Part::Gate(gates.len()));
            gates.push((operator, own));
        }
        let last = match parts[circuit.result as usize] {
            Part::Gate(gate) => gates[gate].clone(),
            leaf => (Operator::Max, vec![(leaf, Ratio::ZERO)]),
        };
        let (operations, weights, leaves) = Default::default();
        let shape = Shape { operations, weights, open: Vec::new(), leaf_count: 0, leaves };
        let mut split = Self { settled, shape, read: Vec::new(), leaves: Vec::new() };
        let mut numbers = vec![None; split.settled.len()];
        split.emit(&last, &gates, (open.len(), &mut numbers), convert);
        split.shape.leaf_count = split.leaves.len();
        Ok(split)
    }

    /// Adds the operations of an open gate. `numbers` has the place in `read` of each settled value, after so
    /// many `inputs`.
    fn emit(
        &mut self,
        (operator, operands): &OpenGate,
        gates: &[OpenGate],
        (inputs, numbers): (usize, &mut [Option<u32>]),
        convert: &mut dyn FnMut(Ratio) -> W,
    ) {
        let (mut leaves, mut inner) = (Vec::new(), Vec::new());
        for &(part, weight) in operands {
            match part {
                Part::Gate(gate) => {
                    self.emit(&gates[gate], gates, (inputs, numbers), convert);
                    inner.push(weight);
                }
                Part::Input(at) => leaves.push((at, weight)),
                Part::Settled(place) => {
                    let number = numbers[place as usize].get_or_insert_with(|| {
                        self.read.push(place);
                        (inputs + self.read.len() - 1) as u32
                    });
                    leaves.push((*number, weight));
                }
            }
        }
        self.leaves.extend(leaves.iter().map(|it| it.0));
        self.shape.operations.push(Operation::new(*operator, leaves.len(), inner.len(), 0));
        if *operator == Operator::Mean {
            self.shape.weights.extend(leaves.iter().map(|it| it.1).chain(inner).map(convert));
        }
    }
}
