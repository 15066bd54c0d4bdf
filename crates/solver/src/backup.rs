//! The value of one turn, given the values of the positions that it leads to.

use crate::arithmetic::Ordered;
use crate::budget::{Account, Budget, Limit};
use crate::fraction::{Fraction, FractionPool, Ratio};
use crate::store::Store;
use crate::tape::{Kind, NodeId, Tape};

/// Fractions in the form that one arithmetic uses.
///
/// A pooled fraction is converted once. A small one, of which rules can make a new one at every
/// position, stays converted until another needs its slot.
struct Converted<T> {
    pooled: Vec<Option<T>>,
    recent: Box<[(Ratio, T); SLOTS]>,
}

const SLOTS: usize = 1 << 10;

impl<T: Clone> Converted<T> {
    fn new(one: T) -> Self {
        let Ok(recent) = vec![(Ratio::ONE, one); SLOTS].into_boxed_slice().try_into() else {
            unreachable!("the vector has one item for each slot")
        };
        Self { pooled: Vec::new(), recent }
    }

    #[inline(always)]
    fn get(&mut self, name: Ratio, pool: &FractionPool, convert: impl Fn(&Fraction) -> T) -> &T {
        let slot = (name.0.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - SLOTS.ilog2())) as usize;
        if self.recent[slot].0 != name {
            self.recent[slot] = (name, self.fetch(name, pool, convert));
        }
        &self.recent[slot].1
    }

    #[cold]
    fn fetch(&mut self, name: Ratio, pool: &FractionPool, convert: impl Fn(&Fraction) -> T) -> T {
        if name.parts().is_some() {
            return convert(&pool.get(name));
        }
        let index = name.pool_index();
        if self.pooled.len() <= index {
            self.pooled.resize(index + 1, None);
        }
        self.pooled[index].get_or_insert_with(|| convert(&pool.get(name))).clone()
    }

    fn pooled_bytes(&self) -> usize {
        self.pooled.capacity() * size_of::<Option<T>>()
    }
}

/// Backs values up in one arithmetic.
pub(crate) struct Backup<A: Ordered> {
    pub arithmetic: A,
    weights: Converted<A::Weight>,
    amounts: Converted<A::Value>,
    /// The sum of the two players' values.
    total: A::Value,
    account: Account,
}

/// What a backup reads. Every successor on the tape is solved, and its tag is its cell.
pub(crate) struct Turn<'a, V> {
    pub tape: &'a Tape,
    pub fractions: &'a FractionPool,
    pub store: &'a Store<V>,
}

impl<A: Ordered> Backup<A> {
    pub fn new(arithmetic: A, total: &Fraction, budget: &Budget) -> Self {
        Self {
            weights: Converted::new(arithmetic.weight(&Fraction::ONE)),
            amounts: Converted::new(arithmetic.value(&Fraction::ONE)),
            total: arithmetic.value(total),
            arithmetic,
            account: budget.account(),
        }
    }

    /// Pays for the fractions converted since the last call.
    pub fn settle_account(&mut self) -> Result<(), Limit> {
        let bytes = self.weights.pooled_bytes() + self.amounts.pooled_bytes();
        self.account.charge(bytes - self.account.held())
    }

    /// The value of the tree at `node`, and the place after that tree.
    #[inline(always)]
    pub fn tree(&mut self, turn: &Turn<A::Value>, node: NodeId) -> (A::Value, NodeId) {
        let Turn { tape, store, .. } = turn;
        let value = match tape.kind(node) {
            Kind::Goto => store.value(tape.tag(node)).clone(),
            Kind::Pass => self.for_the_other(store.value(tape.tag(node))),
            Kind::End => self.amount(turn, node),
            Kind::Roll => return self.roll(turn, node),
            Kind::Maximise => return self.decision(turn, node, A::max),
            Kind::Minimise => return self.decision(turn, node, A::min),
            Kind::Score => return self.score(turn, node),
            Kind::Together | Kind::Close => unreachable!("no tree that is backed up starts so"),
        };
        (value, tape.next(node))
    }

    /// What a position that is worth `value` to one player is worth to the other.
    #[inline(always)]
    pub fn for_the_other(&self, value: &A::Value) -> A::Value {
        self.arithmetic.subtract(&self.total, value)
    }

    pub fn weight(&mut self, turn: &Turn<A::Value>, node: NodeId) -> &A::Weight {
        let convert = |chance: &Fraction| self.arithmetic.weight(chance);
        self.weights.get(turn.tape.weight(node), turn.fractions, convert)
    }

    #[inline(always)]
    pub fn amount(&mut self, turn: &Turn<A::Value>, node: NodeId) -> A::Value {
        let convert = |amount: &Fraction| self.arithmetic.value(amount);
        self.amounts.get(turn.tape.amount(node), turn.fractions, convert).clone()
    }

    #[inline(never)]
    fn score(&mut self, turn: &Turn<A::Value>, node: NodeId) -> (A::Value, NodeId) {
        let amount = self.amount(turn, node);
        let (rest, after) = self.tree(turn, turn.tape.next(node));
        (self.arithmetic.add(&amount, &rest), after)
    }

    #[inline(never)]
    fn roll(&mut self, turn: &Turn<A::Value>, node: NodeId) -> (A::Value, NodeId) {
        let tape = turn.tape;
        let mut mean = self.arithmetic.start_mean();
        let mut at = tape.next(node);
        while tape.kind(at) != Kind::Close {
            let name = tape.weight(at);
            let (value, after) = self.tree(turn, at);
            let convert = |chance: &Fraction| self.arithmetic.weight(chance);
            let weight = self.weights.get(name, turn.fractions, convert);
            self.arithmetic.include(&mut mean, weight, &value);
            at = after;
        }
        (self.arithmetic.finish_mean(mean), tape.next(at))
    }

    #[inline(never)]
    fn decision(
        &mut self,
        turn: &Turn<A::Value>,
        node: NodeId,
        better: impl Fn(&A, A::Value, A::Value) -> A::Value,
    ) -> (A::Value, NodeId) {
        let tape = turn.tape;
        let (mut best, mut at) = self.tree(turn, tape.next(node));
        while tape.kind(at) != Kind::Close {
            let (value, after) = self.tree(turn, at);
            best = better(&self.arithmetic, best, value);
            at = after;
        }
        (best, tape.next(at))
    }
}
