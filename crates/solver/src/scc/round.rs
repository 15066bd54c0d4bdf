//! A self-loop, divided out.
//!
//! A tree that comes back to its own position with the chance `p` is worth what it scores and leads to
//! otherwise, divided by `1 - p`, if it is played until it leaves. That division is done on the exact weights,
//! so no digit is lost however rarely play leaves.

use crate::budget::{Budget, Limit};
use crate::model::fraction::{FractionPool, Ratio};
use crate::model::tape::{Kind, NodeId, Tape};

/// A tree, played once. Its chances and its score are named in its own `fractions`.
pub(crate) struct Round {
    /// The subtrees that do not come back, each with its chance.
    pub exits: Vec<(Ratio, NodeId)>,
    /// The sum of those chances, and that of the others.
    pub leaving: Ratio,
    returning: Ratio,
    /// The expected score on the way to those, and back. There is none if nothing is scored.
    pub score: Option<Ratio>,
    /// The rolls on the way back.
    pub rolls: Vec<NodeId>,
    pub fractions: FractionPool,
}

/// A turn, and the test of whether one of its successors is its own position.
pub(crate) struct Looping<'a> {
    pub tape: &'a Tape,
    pub fractions: &'a FractionPool,
    pub comes_back: &'a dyn Fn(NodeId) -> bool,
}

impl Round {
    pub fn new(budget: &Budget) -> Self {
        let (exits, rolls, fractions) = (Vec::new(), Vec::new(), FractionPool::new(budget));
        Self { exits, leaving: Ratio::ZERO, returning: Ratio::ZERO, score: None, rolls, fractions }
    }

    /// Makes this the round of the `tree` of `turn`. Tells whether that may leave, and nobody passes or
    /// chooses on its way back.
    pub fn find(&mut self, turn: &Looping, tree: NodeId) -> Result<bool, Limit> {
        self.exits.clear();
        self.rolls.clear();
        (self.returning, self.score) = (Ratio::ZERO, None);
        let may_leave = self.unroll(turn, tree, Ratio::ONE)? && !self.exits.is_empty();
        // Far fewer outcomes come back than leave.
        let less = self.fractions.product(self.returning, Ratio::small(-1, 1))?;
        self.leaving = self.fractions.sum(Ratio::ONE, less)?;
        Ok(may_leave)
    }

    /// What a chance or a score of one round comes to, over all rounds.
    pub fn until_it_leaves(&mut self, once: Ratio) -> Result<Ratio, Limit> {
        self.fractions.quotient(once, self.leaving)
    }

    /// Adds the tree at `node`, which is reached with `chance`.
    fn unroll(&mut self, turn: &Looping, node: NodeId, chance: Ratio) -> Result<bool, Limit> {
        let (tape, pool) = (turn.tape, &mut self.fractions);
        match tape.kind(node) {
            _ if !tape
                .tree(node)
                .any(|it| tape.kind(it).is_successor() && (turn.comes_back)(it)) =>
            {
                self.exits.push((chance, node));
            }
            Kind::Goto => self.returning = pool.sum(self.returning, chance)?,
            Kind::Score => {
                let amount = pool.rename(tape.amount(node), turn.fractions)?;
                let expected = pool.product(chance, amount)?;
                self.score = Some(pool.sum(self.score.unwrap_or(Ratio::ZERO), expected)?);
                return self.unroll(turn, tape.next(node), chance);
            }
            Kind::Roll => {
                self.rolls.push(node);
                for branch in tape.each_branch(node) {
                    let weight = self.fractions.rename(tape.weight(branch), turn.fractions)?;
                    let chance = self.fractions.product(chance, weight)?;
                    if !self.unroll(turn, branch, chance)? {
                        return Ok(false);
                    }
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}
