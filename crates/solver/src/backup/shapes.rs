//! Numbers the [shapes](super::shape) of one copy of a game. Most turns share a few, and each of
//! those is compiled once.

use hashbrown::{HashMap, HashTable};

use super::operators::Operator;
use super::shape::{Operand, Shape};
use crate::budget::{Account, Budget, Limit, narrow};
use crate::model::fraction::Ratio;
use crate::model::tape::{Kind, Node, NodeId, Tape};

/// The memory of shapes beyond which they are dropped between two tasks, or no longer shared.
const MOST_BYTES: usize = 4 << 20;
/// Nor are they shared beyond this part of a thread's memory.
const BUDGET_PART: usize = 16;

/// What tells the turns of a shared shape.
struct Signature {
    /// What [`mark`] gives for each node, and the hash of that.
    marks: Vec<[u64; 2]>,
    hash: u64,
    /// The shape that came after it last time, in [`Shapes::next_number`].
    follower: u32,
}

impl Signature {
    /// Whether it is that of the turn on `tape`. If so, it wipes the weights there.
    #[inline(always)]
    fn claims(&self, tape: &mut Tape) -> bool {
        if tape.end().0 != self.marks.len() * tape.stride() {
            return false;
        }
        let mut differences = 0;
        for (node, own) in tape.nodes_mut().zip(&self.marks) {
            let [kind, weight] = mark(&node);
            differences |= (kind ^ own[0]) | (weight ^ own[1]);
        }
        if differences == 0 {
            tape.nodes_mut().for_each(|node| *node.weight = 0);
        }
        differences == 0
    }
}

/// What a node contributes to a shape: its kind, all leaves being alike, and its weight.
#[inline(always)]
fn mark(node: &Node) -> [u64; 2] {
    [node.kind_number().max(Kind::End as u64), *node.weight]
}

pub(crate) struct Shapes<W> {
    /// The shared ones, and then those of single turns.
    shapes: Vec<Shape<W>>,
    /// For each shared shape.
    signatures: Vec<Signature>,
    numbers: HashTable<u32>,
    /// The shared ones that come from no tape, by their names.
    named: HashMap<u64, u32>,
    latest: u32,
    /// The most operations in any of them.
    pub most_operations: usize,
    /// Whether a new shape serves just its own turn, once the shared ones take much memory. Rules can
    /// have new weights at every position.
    may_be_single: bool,
    operands: Vec<Operand>,
    account: Account,
}

impl<W> Shapes<W> {
    /// Shapes that are all shared.
    pub fn new(budget: &Budget) -> Self {
        Self {
            shapes: Vec::new(),
            signatures: Vec::new(),
            numbers: HashTable::new(),
            named: HashMap::new(),
            latest: 0,
            most_operations: 1,
            may_be_single: false,
            operands: Vec::new(),
            account: budget.account(),
        }
    }

    /// Shapes for turns that are [dropped](Self::truncate) in the reverse order of their writing.
    pub fn stacked(budget: &Budget) -> Self {
        Self { may_be_single: true, ..Self::new(budget) }
    }

    /// Starts afresh if there are too many, and tells whether it has. Old numbers are then void.
    pub fn trim(&mut self) -> bool {
        let is_full = self.account.held() > MOST_BYTES;
        if is_full {
            *self = Self { may_be_single: self.may_be_single, ..Self::new(self.account.budget()) };
        }
        is_full
    }

    /// How many there are.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.shapes.len()
    }

    #[inline(always)]
    pub fn get(&self, number: u32) -> &Shape<W> {
        &self.shapes[number as usize]
    }

    /// Whether any of them has `operator`.
    pub fn have(&self, operator: Operator) -> bool {
        self.shapes.iter().any(|shape| shape.has(operator))
    }

    /// Drops the list of leaves of a shape that serves a single turn, once those have been read.
    #[inline(always)]
    pub fn drop_leaves(&mut self, number: u32) {
        if number as usize >= self.signatures.len() {
            self.shapes[number as usize].leaves = Vec::new();
        }
    }

    /// Drops the shapes of single turns from this `number` on.
    #[inline(always)]
    pub fn truncate(&mut self, number: usize) {
        while self.shapes.len() > number.max(self.signatures.len()) {
            self.account.release(self.shapes.pop().as_ref().map_or(0, bytes));
        }
    }

    /// The number of the shape of the turn that is alone on `tape`, whose weights it wipes. A node
    /// that starts no branch of a roll keeps an old weight, which would make shapes differ.
    #[inline]
    pub fn number(
        &mut self,
        tape: &mut Tape,
        mut weight: impl FnMut(Ratio) -> W,
    ) -> Result<u32, Limit> {
        let mut hash = 0u64;
        for [kind, weight] in tape.nodes_mut().map(|node| mark(&node)) {
            hash = hash.wrapping_mul(33).wrapping_add(weight ^ kind);
        }
        hash = (hash ^ (hash >> 32)).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(20);
        match self.numbers.find(hash, |&number| self.signatures[number as usize].claims(tape)) {
            Some(&number) => Ok(number),
            None => self.add(tape, &mut weight, hash),
        }
    }

    /// As [`number`](Self::number), and sooner where shared shapes keep coming in the same order, as
    /// those of the runs of a row do.
    #[inline]
    pub fn next_number(
        &mut self,
        tape: &mut Tape,
        weight: impl FnMut(Ratio) -> W,
    ) -> Result<u32, Limit> {
        let before = self.latest as usize;
        if let Some(likely) = self.signatures.get(before).map(|own| own.follower)
            && self.signatures[likely as usize].claims(tape)
        {
            self.latest = likely;
        } else {
            self.latest = self.number(tape, weight)?;
            self.signatures[before].follower = self.latest;
        }
        Ok(self.latest)
    }

    /// The number of a copy of `shape`, whose `name` no other has.
    #[inline]
    pub fn number_of(&mut self, name: u64, shape: &Shape<W>) -> Result<u32, Limit>
    where
        W: Clone,
    {
        if let Some(&number) = self.named.get(&name) {
            return Ok(number);
        }
        let (number, is_shared) = self.push(shape.clone())?;
        if is_shared {
            self.signatures.push(Signature { marks: Vec::new(), hash: 0, follower: 0 });
            self.named.insert(name, number);
        }
        Ok(number)
    }

    #[inline(never)]
    fn add(
        &mut self,
        tape: &mut Tape,
        weight: &mut dyn FnMut(Ratio) -> W,
        hash: u64,
    ) -> Result<u32, Limit> {
        // What is compiled here is at most this large.
        self.account.budget().account().charge((24 + size_of::<W>()) * tape.end().0)?;
        let shape = Shape::of((tape, NodeId(0)), weight, &mut self.operands);
        let (number, is_shared) = self.push(shape)?;
        let Self { signatures, numbers, account, .. } = self;
        if is_shared {
            let marks = tape.nodes_mut().map(|node| mark(&node)).collect();
            signatures.push(Signature { marks, hash, follower: 0 });
            account.charge(8 * tape.end().0)?;
            account.reserve_entry(numbers, |&number| signatures[number as usize].hash)?;
            numbers.insert_unique(hash, number, |&number| signatures[number as usize].hash);
        }
        tape.nodes_mut().for_each(|node| *node.weight = 0);
        Ok(number)
    }

    /// Adds `shape`. Gives its number, and whether it is shared, in which case there is room for its signature.
    fn push(&mut self, shape: Shape<W>) -> Result<(u32, bool), Limit> {
        let Self { shapes, signatures, account, .. } = self;
        let number = narrow(shapes.len())?;
        account.reserve(shapes, 1)?;
        account.reserve(signatures, 1)?;
        let share = account.budget().max_bytes() / BUDGET_PART / account.budget().threads();
        let is_full = self.may_be_single && account.held() > MOST_BYTES.min(share);
        account.charge(bytes(&shape))?;
        self.most_operations = self.most_operations.max(shape.operations.len());
        shapes.push(shape);
        Ok((number, !is_full && signatures.len() == number as usize))
    }
}

/// About the memory that `shape` owns, apart from its leaves.
pub(crate) fn bytes<W>(shape: &Shape<W>) -> usize {
    const ALLOCATION_BYTES: usize = 32;
    let operations = shape.operations.capacity() * size_of_val(&shape.operations[0]);
    operations + shape.weights.capacity() * size_of::<W>() + ALLOCATION_BYTES
}
