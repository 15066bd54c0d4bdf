//! The shape of a turn: its rolls, choices and scores, without the values at its leaves.
//!
//! A shape is a program of [operations](super::operators), which take their operands from the turn's
//! leaves and from a stack.

use super::operators::{Operation, Operator, Operators};
use crate::model::fraction::Ratio;
use crate::model::tape::{Kind, NodeId, Tape};

#[derive(Clone)]
pub(crate) struct Shape<W> {
    /// The last gives the turn's value.
    pub operations: Vec<Operation>,
    /// Those of each mean in turn: of its leaves, and then of its inner operands.
    pub weights: Vec<W>,
    /// The place and the number of each of those that is [open](Ratio::open).
    pub open: Vec<(usize, usize)>,
    pub leaf_count: usize,
    /// The nodes that are leaves, in the order in which they are taken. A `Score` stands for its
    /// amount.
    pub leaves: Vec<NodeId>,
}

/// A tree, as the operation above it sees it: its weight, and its node if it is a leaf.
pub(crate) type Operand = (Ratio, Option<NodeId>);

impl<W> Shape<W> {
    /// The shape of the tree at `tree`. `operands` is scratch.
    pub fn of(
        (tape, tree): (&Tape, NodeId),
        weight: &mut dyn FnMut(Ratio) -> W,
        operands: &mut Vec<Operand>,
    ) -> Self {
        let (operations, weights, open, leaves) = Default::default();
        let shape = Self { operations, weights, open, leaf_count: 0, leaves };
        let mut compiler = Compiler { shape, tape, at: tree, weight, operands };
        compiler.tree_on_stack();
        Self { leaf_count: compiler.shape.leaves.len(), ..compiler.shape }
    }

    pub fn has(&self, operator: Operator) -> bool {
        self.operations.iter().any(|operation| operation.operator == operator)
    }

    /// The turn's value, at as many positions as `o` takes. `leaf` reads a leaf by its place there.
    /// `stack` has room for the result of each operation.
    #[inline(always)]
    pub fn value<'a, O: Operators<Weight = W>>(
        &self,
        o: &O,
        leaf: impl Fn(usize) -> O::Operand<'a>,
        stack: &mut [O::Slot],
    ) -> O::Value {
        self.value_by(&self.weights, o, leaf, stack)
    }

    /// The same, with other `weights`.
    #[inline(always)]
    pub fn value_by<'a, O: Operators<Weight = W>>(
        &self,
        mut weights: &[W],
        o: &O,
        leaf: impl Fn(usize) -> O::Operand<'a>,
        stack: &mut [O::Slot],
    ) -> O::Value {
        let mut operations = self.operations.iter();
        let (mut first_leaf, mut top) = (0, 0);
        loop {
            let operation = operations.next().expect("the last operation returns");
            let below = top - operation.inner * O::WIDTH;
            let result = operation.apply(
                o,
                &mut weights,
                #[inline(always)]
                |place| leaf(first_leaf + place),
                &stack[below..top],
            );
            if operations.len() == 0 {
                return result;
            }
            (first_leaf, top) = (first_leaf + operation.leaves, below + O::WIDTH);
            o.store(result, &mut stack[below..top]);
        }
    }
}

struct Compiler<'a, W> {
    shape: Shape<W>,
    tape: &'a Tape,
    /// The next node to compile.
    at: NodeId,
    weight: &'a mut dyn FnMut(Ratio) -> W,
    /// Those of the operations that are begun, the innermost last.
    operands: &'a mut Vec<Operand>,
}

impl<W> Compiler<'_, W> {
    /// Compiles the next tree. If that is just a leaf, it returns its node.
    fn tree(&mut self) -> Option<NodeId> {
        let (tape, node, first) = (self.tape, self.at, self.operands.len());
        self.at = tape.next(node);
        let operator = match tape.kind(node) {
            Kind::Roll => Operator::Mean,
            Kind::Maximise => Operator::Max,
            Kind::Minimise => Operator::Min,
            Kind::Together => {
                let (entries, size) = tape.entries(node);
                for &entry in &entries {
                    self.at = entry;
                    self.tree_on_stack();
                }
                let matrix = Operation::new(Operator::Matrix, 0, entries.len(), size.columns);
                self.shape.operations.push(matrix);
                self.at = tape.after_tree(node);
                return None;
            }
            Kind::Score => {
                let rest = self.tree();
                self.operands.extend([(Ratio::ZERO, Some(node)), (Ratio::ZERO, rest)]);
                self.push(Operator::Sum, first);
                return None;
            }
            _ => return Some(node),
        };
        while tape.kind(self.at) != Kind::Close {
            let operand = (tape.weight(self.at), self.tree());
            self.operands.push(operand);
        }
        self.at = tape.next(self.at);
        if self.operands.len() == first + 1 {
            return self.operands.pop()?.1;
        }
        self.push(operator, first);
        None
    }

    /// As [`tree`](Self::tree), with an operation even for a tree that is just a leaf.
    fn tree_on_stack(&mut self) {
        if let Some(leaf) = self.tree() {
            self.operands.push((Ratio::ZERO, Some(leaf)));
            self.push(Operator::Max, self.operands.len() - 1);
        }
    }

    /// Adds the operation on the operands from `first` on, and drops those.
    fn push(&mut self, operator: Operator, first: usize) {
        let (shape, weight, operands) =
            (&mut self.shape, &mut self.weight, &self.operands[first..]);
        let before = shape.leaves.len();
        shape.leaves.extend(operands.iter().filter_map(|operand| operand.1));
        if operator == Operator::Mean {
            let of = |is_leaf| operands.iter().filter(move |it| it.1.is_some() == is_leaf);
            shape.weights.reserve(operands.len());
            for &(name, _) in of(true).chain(of(false)) {
                let open = name.open_number();
                shape.open.extend(open.map(|number| (shape.weights.len(), number)));
                shape.weights.push(weight(if open.is_some() { Ratio::ONE } else { name }));
            }
        }
        let leaves = shape.leaves.len() - before;
        shape.operations.push(Operation::new(operator, leaves, operands.len() - leaves, 0));
        self.operands.truncate(first);
    }
}
