//! The shape of a turn: its rolls, choices and scores, without the values at its leaves.
//!
//! Most turns of a game share a few shapes. Each is compiled once, to operations that take their
//! operands from the turn's leaves and from a stack.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::{HashMap, HashTable};

use super::trouble::Trouble;
use crate::arithmetic::lanes::{self, Best, Mean};
use crate::arithmetic::{Arithmetic, Intervals};
use crate::bounds::nearest_double;
use crate::budget::{Account, Budget, Limit};
use crate::fraction::{FractionPool, Ratio};
use crate::tape::{Kind, NodeId, Tape};

/// An interval, as `[-lower, upper]`.
pub(super) type Ends = [f64; 2];

/// Shapes are dropped, between two tasks, once they take this much memory.
const MOST_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Mean,
    Max,
    Min,
    Sum,
}

/// Takes the next `leaves` leaves and the top `inner` items of the stack, and pushes its result.
#[derive(Clone, Copy, Debug)]
pub(super) struct Operation {
    pub operator: Operator,
    pub leaves: usize,
    pub inner: usize,
}

#[derive(Default)]
pub(super) struct Shape {
    /// The last gives the turn's value.
    pub operations: Vec<Operation>,
    /// Those of each mean in turn: of its leaves, and then of its inner operands.
    pub weights: Vec<f64>,
    /// The nodes that are leaves, in the order in which they are taken. A `Score` stands for its
    /// amount.
    pub leaves: Vec<NodeId>,
    /// The kind of each node, and its weight if it has one.
    signature: Vec<u64>,
}

/// What a tree is to the operation above it.
enum Operand {
    Leaf(NodeId),
    Inner,
}

impl Shape {
    /// Compiles the tree at `at`, and moves past it.
    fn compile(&mut self, tape: &Tape, at: &mut NodeId, fractions: &FractionPool) -> Operand {
        let node = std::mem::replace(at, tape.next(*at));
        let (operator, mut operands) = match tape.kind(node) {
            Kind::Roll => (Operator::Mean, Vec::new()),
            Kind::Maximise => (Operator::Max, Vec::new()),
            Kind::Minimise => (Operator::Min, Vec::new()),
            Kind::Score => {
                let rest = self.compile(tape, at, fractions);
                self.push(Operator::Sum, &[(0.0, Operand::Leaf(node)), (0.0, rest)]);
                return Operand::Inner;
            }
            _ => return Operand::Leaf(node),
        };
        while tape.kind(*at) != Kind::Close {
            let weight = match operator {
                Operator::Mean => to_double(tape.weight(*at), fractions),
                _ => 0.0,
            };
            operands.push((weight, self.compile(tape, at, fractions)));
        }
        *at = tape.next(*at);
        if operands.len() == 1 {
            return operands.remove(0).1;
        }
        self.push(operator, &operands);
        Operand::Inner
    }

    fn push(&mut self, operator: Operator, operands: &[(f64, Operand)]) {
        let before = self.leaves.len();
        for is_leaf in [true, false] {
            for (weight, operand) in operands {
                match operand {
                    Operand::Leaf(node) if is_leaf => self.leaves.push(*node),
                    Operand::Inner if !is_leaf => {}
                    _ => continue,
                }
                self.weights.extend((operator == Operator::Mean).then_some(*weight));
            }
        }
        let leaves = self.leaves.len() - before;
        self.operations.push(Operation { operator, leaves, inner: operands.len() - leaves });
    }

    pub fn has(&self, operator: Operator) -> bool {
        self.operations.iter().any(|operation| operation.operator == operator)
    }

    /// Bounds on the turn's value, at `N / 2` positions at once. `read` gives the intervals of one
    /// of its `leaves` there. `stack` has room for an item for each operation.
    #[inline(always)]
    pub fn value<const N: usize, L>(
        &self,
        mut leaves: &[L],
        read: impl Fn(&L) -> [f64; N],
        stack: &mut [[f64; N]],
        is_chance: bool,
    ) -> [f64; N] {
        let (mut weights, mut depth, mut result) = (&self.weights[..], 0, [0.0; N]);
        for &Operation { operator, leaves: count, inner } in &self.operations {
            let own = leaves.split_off(..count).expect("a turn has its shape's leaves");
            let (below, inner) = (depth - inner, &stack[depth - inner..depth]);
            result = match operator {
                Operator::Mean => {
                    let mut mean = Mean::new();
                    for (leaf, weight) in own.iter().zip(weights) {
                        mean.include(*weight, read(leaf));
                    }
                    for (value, weight) in inner.iter().zip(&weights[count..]) {
                        mean.include(*weight, *value);
                    }
                    weights = &weights[count + inner.len()..];
                    if is_chance { mean.finish_chance() } else { mean.finish() }
                }
                Operator::Max | Operator::Min => {
                    let mut best = Best::new(operator == Operator::Max);
                    for leaf in own {
                        best.include(read(leaf));
                    }
                    for value in inner {
                        best.include(*value);
                    }
                    best.finish()
                }
                Operator::Sum => {
                    let rest = if inner.is_empty() { read(&own[1]) } else { inner[0] };
                    lanes::add(read(&own[0]), rest)
                }
            };
            (stack[below], depth) = (result, below + 1);
        }
        result
    }
}

fn to_double(weight: Ratio, fractions: &FractionPool) -> f64 {
    match weight.parts() {
        Some((above, below)) => f64::from(above) / f64::from(below),
        None => nearest_double(&fractions.get(weight)),
    }
}

/// The shapes that one copy of a game has shown, and its amounts as intervals.
pub(super) struct Shapes {
    shapes: Vec<Shape>,
    numbers: HashTable<u32>,
    amounts: HashMap<Ratio, Ends>,
    /// The most operations in any of them.
    pub most_operations: usize,
    latest: u32,
    signature: Vec<u64>,
    /// For each open node around the present one, whether it is a roll.
    in_roll: Vec<bool>,
    account: Account,
}

impl Shapes {
    pub fn new(budget: &Budget) -> Self {
        Self {
            shapes: Vec::new(),
            numbers: HashTable::new(),
            amounts: HashMap::new(),
            most_operations: 1,
            latest: 0,
            signature: Vec::new(),
            in_roll: Vec::new(),
            account: budget.account(),
        }
    }

    /// Starts afresh if there are too many. No shape's number may be in use.
    pub fn trim(&mut self) {
        if self.account.held() > MOST_BYTES {
            *self = Self::new(self.account.budget());
        }
    }

    #[inline(always)]
    pub fn get(&self, number: u32) -> &Shape {
        &self.shapes[number as usize]
    }

    /// The number of the shape of the turn that is alone on `tape`.
    #[inline]
    pub fn number(&mut self, tape: &Tape, fractions: &FractionPool) -> Result<u32, Trouble> {
        self.sign(tape)?;
        let Self { shapes, numbers, signature, .. } = &*self;
        let same = |&number: &u32| {
            shapes.get(number as usize).is_some_and(|it| it.signature == *signature)
        };
        if !same(&self.latest) {
            let hash = FixedState::default().hash_one(signature);
            self.latest = match numbers.find(hash, same) {
                Some(&number) => number,
                None => self.add(tape, fractions, hash)?,
            };
        }
        Ok(self.latest)
    }

    #[inline]
    fn sign(&mut self, tape: &Tape) -> Result<(), Trouble> {
        self.signature.clear();
        self.in_roll.clear();
        // Whether the innermost open node is a roll, and whether the next node starts a branch of it.
        let (mut in_roll, mut has_weight) = (false, false);
        for node in tape.nodes() {
            let kind = tape.kind(node);
            match kind {
                Kind::Goto | Kind::Pass | Kind::End => self.signature.push(Kind::End as u64),
                Kind::Together => return Err(Trouble::NeedsWalk),
                _ => self.signature.push(kind as u64),
            }
            if has_weight && kind != Kind::Close {
                self.signature.push(tape.weight(node).0);
            }
            if kind.has_branches() {
                self.in_roll.push(std::mem::replace(&mut in_roll, kind == Kind::Roll));
            } else if kind == Kind::Close {
                in_roll = self.in_roll.pop().unwrap_or(false);
            }
            has_weight = in_roll && kind != Kind::Score;
        }
        Ok(())
    }

    #[cold]
    fn add(&mut self, tape: &Tape, fractions: &FractionPool, hash: u64) -> Result<u32, Limit> {
        self.account.charge(32 * self.signature.len())?;
        let mut shape = Shape { signature: self.signature.clone(), ..Shape::default() };
        if let leaf @ Operand::Leaf(_) = shape.compile(tape, &mut NodeId(0), fractions) {
            shape.push(Operator::Max, &[(0.0, leaf)]);
        }
        self.most_operations = self.most_operations.max(shape.operations.len());
        let Self { shapes, numbers, account, .. } = self;
        let number = u32::try_from(shapes.len()).map_err(|_| Limit::Memory)?;
        account.reserve(shapes, 1)?;
        shapes.push(shape);
        let rehash = |&it: &u32| FixedState::default().hash_one(&shapes[it as usize].signature);
        account.reserve_entry(numbers, rehash)?;
        numbers.insert_unique(hash, number, rehash);
        Ok(number)
    }

    /// The interval around a reward or a payoff.
    #[inline]
    pub fn amount(&mut self, amount: Ratio, fractions: &FractionPool) -> Result<Ends, Limit> {
        if let Some((whole, 1)) = amount.parts() {
            return Ok([-f64::from(whole), f64::from(whole)]);
        } else if let Some(ends) = self.amounts.get(&amount) {
            return Ok(*ends);
        }
        self.account.charge(64)?;
        Ok(*self.amounts.entry(amount).or_insert(Intervals.value(&fractions.get(amount)).0))
    }
}
