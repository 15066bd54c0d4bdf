//! The Bellman backup: the value of one turn, given those of the positions that it leads to.
//!
//! The [operators] say how values combine. A turn that is backed up often is compiled to a [shape]
//! first, or to a [circuit] if many positions share it. One that someone asks about, or that is wide and is backed up once, is read from its tape, by [`Backup::fold`].

pub(crate) mod appraise;
pub(crate) mod circuit;
mod converted;
pub(crate) mod matrix;
pub(crate) mod operators;
pub(crate) mod scalar;
pub(crate) mod shape;
pub(crate) mod shapes;
mod simplex;
pub(crate) mod split;
pub(crate) mod vector;

use self::converted::Converted;
use self::operators::{Operation, Operator};
use self::scalar::Scalar;
use crate::budget::Budget;
use crate::model::fraction::{Fraction, FractionPool, Ratio};
use crate::model::game::Objective;
use crate::model::tape::{Kind, NodeId, Tape};
use crate::number::cell::Cell;
use crate::number::{Arithmetic, Ordered};

/// Backs the turns of one copy of a game up, in one arithmetic.
pub(crate) struct Backup<A: Ordered> {
    pub scalar: Scalar<A>,
    weights: Converted<A::Weight>,
    amounts: Converted<A::Cell>,
    /// In a fold: the values and weights of the parts of the nodes that are begun.
    parts: Vec<A::Cell>,
    part_weights: Vec<A::Weight>,
}

/// A turn on a tape, and where the values of its successors are.
pub(crate) struct Turn<'a, C> {
    pub tape: &'a Tape,
    pub fractions: &'a FractionPool,
    /// Gives the cell of a key, if it has one.
    pub cell: &'a dyn Fn(&[u64]) -> Option<&'a C>,
}

/// Sees a decision, the values of its moves or entries, and its own value, which it may change.
pub(crate) type Watch<'a, A> =
    dyn FnMut(&Scalar<A>, NodeId, &[<A as Arithmetic>::Cell], &mut <A as Arithmetic>::Cell) + 'a;

impl<A: Ordered> Backup<A> {
    pub fn new(arithmetic: A, objective: Objective, budget: &Budget) -> Self {
        Self {
            weights: Converted::new(arithmetic.weight(&Fraction::ONE)),
            amounts: Converted::new(A::Cell::finite(arithmetic.value(&Fraction::ONE))),
            scalar: Scalar::new(arithmetic, objective, budget),
            parts: Vec::new(),
            part_weights: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn arithmetic(&self) -> &A {
        &self.scalar.arithmetic
    }

    #[inline(always)]
    pub fn weight(&mut self, name: Ratio, pool: &FractionPool) -> A::Weight {
        self.weights.get(name, || self.scalar.arithmetic.named_weight(name, pool)).clone()
    }

    /// The cell of a reward or a payoff.
    #[inline(always)]
    pub fn amount(&mut self, name: Ratio, pool: &FractionPool) -> A::Cell {
        let convert = || A::Cell::finite(self.scalar.arithmetic.named_value(name, pool));
        self.amounts.get(name, convert).clone()
    }

    /// The value of the tree at `node`.
    pub fn value(&mut self, turn: &Turn<A::Cell>, node: NodeId) -> A::Cell {
        self.fold(turn, node, &mut |_, _, _, _| {})
    }

    /// The value of the tree at `node`, whose decisions `watch` sees, the inner ones first.
    pub fn fold(
        &mut self,
        turn: &Turn<A::Cell>,
        mut node: NodeId,
        watch: &mut Watch<A>,
    ) -> A::Cell {
        self.tree(turn, &mut node, watch)
    }

    /// The value of the tree at `at`, which moves past it.
    #[inline(always)]
    fn tree(&mut self, turn: &Turn<A::Cell>, at: &mut NodeId, watch: &mut Watch<A>) -> A::Cell {
        let (tape, node) = (turn.tape, *at);
        *at = tape.next(node);
        match tape.kind(node) {
            Kind::End => self.amount(tape.amount(node), turn.fractions),
            kind @ (Kind::Goto | Kind::Pass) => match (turn.cell)(tape.key(node)) {
                Some(cell) => self.scalar.seated((cell, kind == Kind::Pass)),
                None => A::Cell::of(None),
            },
            _ => self.operation(turn, node, at, watch),
        }
    }

    /// The value of the score, roll or decision at `node`, whose parts begin at `at`.
    fn operation(
        &mut self,
        turn: &Turn<A::Cell>,
        node: NodeId,
        at: &mut NodeId,
        watch: &mut Watch<A>,
    ) -> A::Cell {
        let (tape, first, first_weight) = (turn.tape, self.parts.len(), self.part_weights.len());
        let (kind, mut rows) = (tape.kind(node), 0);
        match kind {
            Kind::Score => {
                let amount = self.amount(tape.amount(node), turn.fractions);
                let rest = self.tree(turn, at, watch);
                self.parts.extend([amount, rest]);
            }
            Kind::Together => {
                while tape.kind(*at) != Kind::Close {
                    (*at, rows) = (tape.next(*at), rows + 1);
                    self.branches(turn, at, false, watch);
                }
                *at = tape.next(*at);
            }
            _ => self.branches(turn, at, kind == Kind::Roll, watch),
        }
        let parts = &self.parts[first..];
        let (operator, leaves) = match kind {
            Kind::Score => (Operator::Sum, parts.len()),
            // As in a shape, a roll of one outcome is just that outcome.
            Kind::Roll if parts.len() > 1 => (Operator::Mean, parts.len()),
            Kind::Minimise => (Operator::Min, parts.len()),
            Kind::Together => (Operator::Matrix, 0),
            _ => (Operator::Max, parts.len()),
        };
        let columns = parts.len().checked_div(rows).unwrap_or(0);
        let mut value = Operation::new(operator, leaves, parts.len() - leaves, columns).apply(
            &self.scalar,
            &mut &self.part_weights[first_weight..],
            |place| (&parts[place], false),
            &parts[leaves..],
        );
        if kind.is_decision() {
            watch(&self.scalar, node, parts, &mut value);
        }
        self.parts.truncate(first);
        self.part_weights.truncate(first_weight);
        value
    }

    /// Adds a part for each branch from `at` to a `Close`, and moves past that.
    fn branches(
        &mut self,
        turn: &Turn<A::Cell>,
        at: &mut NodeId,
        are_weighed: bool,
        watch: &mut Watch<A>,
    ) {
        while turn.tape.kind(*at) != Kind::Close {
            if are_weighed {
                let weight = self.weight(turn.tape.weight(*at), turn.fractions);
                self.part_weights.push(weight);
            }
            let part = self.tree(turn, at, watch);
            self.parts.push(part);
        }
        *at = turn.tape.next(*at);
    }
}
