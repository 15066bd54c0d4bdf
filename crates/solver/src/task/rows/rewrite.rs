//! Rewrites the turn of a run, so that one shape serves all its positions and none reads its own cell.
//!
//! Weights that [drift](Tape::drifts) are left [open](Ratio::open) on the tape, and a self-loop is
//! [divided out](Round).

use dashu_base::Gcd;

use super::drift::Drift;
use crate::budget::{Account, Budget, Limit};
use crate::model::fraction::Ratio;
use crate::model::game::AnyGame;
use crate::model::order::Order;
use crate::model::tape::{Kind, NodeId, Tape};
use crate::model::trouble::Trouble;
use crate::scc::round::{Looping, Round};
use crate::task::expander::{Expander, Run};

/// What has been done to a turn.
#[derive(Clone, Copy, Default)]
pub(super) struct Rewritten {
    /// Where its open weights begin among the drifts.
    pub first_drift: usize,
    pub is_divided: bool,
    /// The score that it begins with, if that drifts.
    pub score: Option<Drift>,
}

pub(super) struct Rewriter {
    /// Those of all the turns of a task.
    pub drifts: Vec<Drift>,
    /// At the first position of a run, and at the second.
    rounds: [Round; 2],
    /// The chances of a round's exits and then its score, over all rounds.
    divided: Vec<Drift>,
    spare: Tape,
    account: Account,
}

impl Rewriter {
    pub fn new(key_words: usize, budget: &Budget) -> Self {
        Self {
            drifts: Vec::new(),
            rounds: [(); 2].map(|()| Round::new(budget)),
            divided: Vec::new(),
            spare: Tape::new(key_words, budget),
            account: budget.account(),
        }
    }

    /// Rewrites the turn that `expander` has just written for `run`, unless there is nothing to do.
    #[inline(never)]
    pub fn rewrite(
        &mut self,
        game: &mut AnyGame,
        (expander, order): (&mut Expander, &Order),
        run: Run,
    ) -> Result<Option<Rewritten>, Trouble> {
        let has_drift = expander.tape.has_drift;
        let has_second = has_drift && run.length > 1;
        if has_second {
            expander.write_neighbour(game, order, run)?;
        }
        let Expander { tape, neighbour, key, .. } = expander;
        let tapes = [&*tape, if has_second { &*neighbour } else { &*tape }];
        let is_divided = self.divide(game, tapes, (key, run.length))?;
        let first_drift = self.drifts.len();
        for roll in tape.nodes().filter(|_| has_drift) {
            let mut branch = tape.next(roll);
            while tape.drifts(roll) && tape.kind(branch) != Kind::Close {
                let tapes = [&*tape, if has_second { &*neighbour } else { &*tape }];
                let drift = Drift::through(tapes.map(|it| it.odds(roll, branch)), run.length);
                let name = self.open(drift.ok_or(Trouble::NotInRows)?, first_drift)?;
                tape.set_weight(branch, name);
                branch = tape.after_tree(branch);
            }
        }
        let mut rewritten = Rewritten { first_drift, is_divided, score: None };
        if is_divided {
            rewritten.score = self.write_divided(tape, first_drift)?;
            // Weights that were left on it would make the shapes of later turns differ.
            tape.nodes_mut().for_each(|node| *node.weight = 0);
            std::mem::swap(tape, &mut self.spare);
        }
        Ok((has_drift || is_divided).then_some(rewritten))
    }

    /// Adds `drift` to those of the turn, which begin at `first`, and gives its name.
    fn open(&mut self, drift: Drift, first: usize) -> Result<Ratio, Limit> {
        self.account.reserve(&mut self.drifts, 1)?;
        self.drifts.push(drift);
        Ratio::open(self.drifts.len() - 1 - first).ok_or(Limit::Memory)
    }

    /// Divides the self-loop out of the turn of `key`, which is on the first of the `tapes`. The second has
    /// the next turn of a run of this `length`, or the same. Tells whether there is one that can be.
    fn divide(
        &mut self,
        game: &AnyGame,
        tapes: [&Tape; 2],
        (key, length): (&[u64], u64),
    ) -> Result<bool, Limit> {
        let first = tapes[0];
        if first.kind(NodeId(0)).is_decision() {
            return Ok(false);
        }
        let comes_back = &|node| first.key(node) == key && (length == 1 || first.slides(node));
        let successors = || first.nodes().filter(|&node| first.kind(node).is_successor());
        // The step of a successor that crosses rows is found by its place in the turn.
        let crosses = || length > 1 && successors().any(|node| first.crosses(node));
        if !successors().any(comes_back) || crosses() {
            return Ok(false);
        }
        for (round, tape) in self.rounds.iter_mut().zip(tapes) {
            if !round.find(&Looping { tape, fractions: game.fractions(), comes_back }, NodeId(0))? {
                return Ok(false);
            }
        }
        self.divided.clear();
        self.account.reserve(&mut self.divided, self.rounds[0].exits.len() + 1)?;
        Ok(self.find_drifts(tapes, length).is_some())
    }

    /// Finds what is [`divided`](Self::divided), from the rounds of the two `tapes`.
    ///
    /// If the rolls that drift on the way back have one total, and none lies within another, then each chance
    /// of a round times that total gains a fixed amount along the run. So does its score.
    fn find_drifts(&mut self, tapes: [&Tape; 2], length: u64) -> Option<()> {
        let [first, second] = &self.rounds;
        let (mut totals, mut end) = (None, NodeId(0));
        for &roll in first.rolls.iter().filter(|&&roll| tapes[0].drifts(roll) && length > 1) {
            let own = tapes.map(|tape| tape.total(roll));
            (end <= roll && *totals.get_or_insert(own) == own).then_some(())?;
            end = tapes[0].after_tree(roll);
        }
        let totals = totals.unwrap_or([1; 2]);
        let exits = first.exits.iter().zip(&second.exits).map(|(own, next)| [own.0, next.0]);
        for once in exits.chain(first.score.zip(second.score).map(<[_; 2]>::from)) {
            let parts = [once[0], first.leaving, once[1], second.leaving];
            let [a, b, c, d] =
                whole_multiples(parts, [totals[0], totals[0], totals[1], totals[1]])?;
            self.divided.push(Drift::through([[a, b], [c, d]], length)?);
        }
        Some(())
    }

    /// Writes the turn on `tape` without its self-loop, on the spare tape. Gives its score, if that drifts.
    fn write_divided(&mut self, tape: &Tape, first_drift: usize) -> Result<Option<Drift>, Limit> {
        let (exits, mut drifting) = (self.rounds[0].exits.len(), None);
        self.spare.set_end(NodeId(0));
        if let Some(score) = self.rounds[0].score {
            let steady = self.steady(tape, score);
            drifting = steady.is_none().then_some(self.divided[exits]);
            self.spare.push(Kind::Score, 0, &[steady.unwrap_or(Ratio::ZERO).0])?;
        }
        self.spare.push(Kind::Roll, 0, &[])?;
        for place in 0..exits {
            let ((chance, exit), branch) = (self.rounds[0].exits[place], self.spare.end());
            tape.tree(exit).try_for_each(|node| self.spare.push_copy(tape, node).map(drop))?;
            let name = match self.steady(tape, chance) {
                Some(name) => name,
                None => self.open(self.divided[place], first_drift)?,
            };
            self.spare.set_weight(branch, name);
        }
        self.spare.push(Kind::Close, 0, &[])?;
        Ok(drifting)
    }

    /// The name of what a chance or a score of one round comes to, if it is small and nothing on `tape` drifts.
    fn steady(&self, tape: &Tape, once: Ratio) -> Option<Ratio> {
        (!tape.has_drift).then(|| once.over(self.rounds[0].leaving))?
    }
}

/// Whole numbers in the proportions of the `fractions`, each times its factor, if there are small ones.
fn whole_multiples(fractions: [Ratio; 4], factors: [i64; 4]) -> Option<[i64; 4]> {
    let (mut wholes, mut common) = ([0i64; 4], 1i64);
    for (place, (fraction, factor)) in fractions.into_iter().zip(factors).enumerate() {
        let (above, below) = fraction.parts()?;
        let (above, below) =
            (i64::from(above).checked_mul(factor)?.checked_mul(common)?, i64::from(below));
        if above % below == 0 {
            wholes[place] = above / below;
            continue;
        }
        let shared = above.unsigned_abs().gcd(below as u64) as i64;
        for whole in wholes[..place].iter_mut().chain([&mut common]) {
            *whole = whole.checked_mul(below / shared)?;
        }
        wholes[place] = above / shared;
    }
    Some(wholes)
}
