//! The answer to a question: a value, and the moves that are open with theirs.

use std::collections::{HashSet, VecDeque};

use bestchance_compiler::Compiled;
use bestchance_lang::{Diagnostic, Fault, Question};
use bestchance_solver::{
    Bounds, Budget, Enclosing, Fraction, Game, Kind, NodeId, Owner, Precision, Solver, Stop,
};

use crate::turn::Turn;

/// The most decisions that are listed after a first roll, and turns searched for them.
const MOST_DECISIONS: usize = 20;
const MOST_TURNS: usize = 200;

/// What a position, or a decision within its turn, is worth.
#[derive(Clone, Debug)]
pub struct Answer {
    /// The value.
    pub bounds: Bounds,
    /// The decision to be made now. There is none if a roll comes first or the game is over.
    pub decision: Option<Decision>,
    /// When a roll comes first: the first few decisions that it can lead to.
    pub after_rolling: Vec<Decision>,
    /// Whether the roll can lead to other decisions as well.
    pub more_after_rolling: bool,
    /// The positions evaluated.
    pub positions: u64,
}

/// A choice among moves.
#[derive(Clone, Debug)]
pub struct Decision {
    /// The position and what is seen, in the form that a [`Question`] reads.
    pub place: String,
    /// Who chooses.
    pub owner: Owner,
    /// The legal moves, in the order of the rules.
    pub moves: Vec<Move>,
    /// The place in `moves` of the one that the strategy plays: it has the best sure bound.
    pub played: usize,
}

/// A legal move.
#[derive(Clone, Debug)]
pub struct Move {
    /// Its name, such as `attack(stack=10)`.
    pub name: String,
    /// The value if it is played, and the best moves after it.
    pub bounds: Bounds,
    /// Whether no other move is proved better.
    pub best: bool,
}

impl Answer {
    /// Whether the value, and that of every move open now, is known to `precision`.
    pub(crate) fn meets(&self, precision: Precision) -> bool {
        let moves = self.decision.iter().flat_map(|decision| &decision.moves);
        self.bounds.meets(precision) && moves.into_iter().all(|each| each.bounds.meets(precision))
    }
}

impl Decision {
    fn new(place: String, owner: Owner, moves: Vec<(String, Bounds)>) -> Self {
        let gain = |bounds: &Bounds| match owner {
            Owner::Minimiser => bounds.negated(),
            _ => bounds.clone(),
        };
        let gains: Vec<_> = moves.iter().map(|(_, bounds)| gain(bounds)).collect();
        let by_sure_gain = |a: &usize, b: &usize| gains[*a].cmp_lower(&gains[*b]);
        let played = (0..gains.len()).rev().max_by(by_sure_gain).unwrap_or(0);
        let moves = moves.into_iter().zip(&gains).map(|((name, bounds), own)| Move {
            name,
            bounds,
            best: !own.is_below(&gains[played]),
        });
        Self { place, owner, moves: moves.collect(), played }
    }

    /// What the one who chooses gives up by playing `other`.
    pub fn cost(&self, other: &Move) -> Bounds {
        let loss = self.moves[self.played].bounds.minus(&other.bounds);
        if self.owner == Owner::Minimiser { loss.negated() } else { loss }
    }
}

/// Why a question has no answer.
pub(crate) enum Unanswered {
    Stopped(Stop<Fault>),
    /// The question names no single decision.
    Unclear(Diagnostic),
}

impl<S: Into<Stop<Fault>>> From<S> for Unanswered {
    fn from(stop: S) -> Self {
        Self::Stopped(stop.into())
    }
}

/// Answers questions in one arithmetic.
pub(crate) struct Inquiry<'a, A: Enclosing> {
    pub game: &'a mut Compiled,
    pub solver: &'a mut Solver<A>,
    pub budget: &'a Budget,
}

impl<A: Enclosing> Inquiry<'_, A> {
    pub fn answer(&mut self, question: &Question) -> Result<Answer, Unanswered> {
        let turn = self.describe(&self.game.key(&question.position))?;
        let named = match &question.seen[..] {
            [] => None,
            wanted => Some(turn.decision_seeing(wanted).map_err(Unanswered::Unclear)?),
        };
        let node = named.as_ref().map_or(NodeId(0), |decision| decision.node);
        let mut answer = Answer {
            bounds: self.bounds(&turn, node, &Fraction::ZERO)?,
            decision: None,
            after_rolling: Vec::new(),
            more_after_rolling: false,
            positions: self.solver.positions() + 1,
        };
        match named {
            Some(named) => {
                let place = turn.place(&named);
                answer.decision = Some(self.decision(&turn, node, place, &Fraction::ZERO)?);
            }
            None => self.add_first_decisions(turn, &mut answer)?,
        }
        Ok(answer)
    }

    fn describe(&mut self, key: &[u64]) -> Result<Turn, Unanswered> {
        let (turn, result) = Turn::describe(self.game, key, self.budget);
        Ok(result.map(|()| turn)?)
    }

    fn bounds(
        &mut self,
        turn: &Turn,
        node: NodeId,
        scored: &Fraction,
    ) -> Result<Bounds, Unanswered> {
        let value = self.solver.value_at(self.game, &turn.tape, node)?;
        let arithmetic = self.solver.arithmetic();
        Ok(arithmetic.bounds(&arithmetic.add(&value, &arithmetic.value(scored))))
    }

    /// The decision at `node`, with `scored` added to the value of each move.
    fn decision(
        &mut self,
        turn: &Turn,
        node: NodeId,
        place: String,
        scored: &Fraction,
    ) -> Result<Decision, Unanswered> {
        const BYTES_PER_MOVE: usize = 1000;
        let branches = turn.tape.branches(node);
        let mut account = self.budget.account();
        account.charge(branches.len() * BYTES_PER_MOVE)?;
        let mut moves = Vec::new();
        for branch in branches {
            moves.push((turn.move_name(branch), self.bounds(turn, branch, scored)?));
        }
        Ok(Decision::new(place, turn.decision(node).owner, moves))
    }

    /// Follows play for as long as nothing is left to chance or choice.
    fn add_first_decisions(
        &mut self,
        mut turn: Turn,
        answer: &mut Answer,
    ) -> Result<(), Unanswered> {
        let (mut node, mut scored) = (NodeId(0), Fraction::ZERO);
        loop {
            match turn.tape.kind(node) {
                Kind::Score => scored += self.game.fractions().get(turn.tape.amount(node)),
                Kind::Roll if turn.tape.branches(node).len() == 1 => {}
                Kind::Roll => return self.add_decisions_after_rolling(turn, answer),
                Kind::Goto => {
                    (turn, node) = (self.describe(turn.tape.key(node))?, NodeId(0));
                    continue;
                }
                kind if kind.is_decision() => {
                    let place = self.game.program().show(&turn.position);
                    answer.decision = Some(self.decision(&turn, node, place, &scored)?);
                    return Ok(());
                }
                _ => return Ok(()),
            }
            node = turn.tape.next(node);
        }
    }

    fn add_decisions_after_rolling(
        &mut self,
        mut turn: Turn,
        answer: &mut Answer,
    ) -> Result<(), Unanswered> {
        let (mut met, mut waiting) = (HashSet::new(), VecDeque::new());
        loop {
            for decision in turn.first_decisions(MOST_DECISIONS + 1) {
                if answer.after_rolling.len() == MOST_DECISIONS {
                    answer.more_after_rolling = true;
                    return Ok(());
                }
                let place = turn.place(&decision);
                answer.after_rolling.push(self.decision(
                    &turn,
                    decision.node,
                    place,
                    &Fraction::ZERO,
                )?);
            }
            for key in turn.first_gotos().into_iter().map(|node| turn.tape.key(node)) {
                if met.len() == MOST_TURNS {
                    answer.more_after_rolling |= !met.contains(key);
                } else if met.insert(key.to_vec()) {
                    waiting.push_back(key.to_vec());
                }
            }
            let Some(key) = waiting.pop_front() else { return Ok(()) };
            turn = self.describe(&key)?;
        }
    }
}
