//! Puts a question to the solver, and finds the decisions that it is about.

use std::collections::{HashSet, VecDeque};

use bestchance_compiler::Compiled;
use bestchance_lang::program::{Chooser, Players};
use bestchance_lang::{Diagnostic, Fault, Question};
use bestchance_solver::{
    Appraisal, Bounds, Budget, Enclosing, Fraction, Game, Kind, Menu, NodeId, Residue, Solver, Stop,
};

use crate::answer::{Answer, Decision};
use crate::moves::ranked_moves;
use crate::turn::Turn;

/// The most decisions that are listed after a first roll, and turns searched for them.
const MOST_DECISIONS: usize = 20;
const MOST_TURNS: usize = 200;

/// Why a question has no answer.
pub(crate) enum Unanswered {
    Stopped(Stop<Fault>),
    /// The question names no single decision, or the teacher has failed.
    Unclear(Diagnostic),
}

impl<S: Into<Stop<Fault>>> From<S> for Unanswered {
    fn from(stop: S) -> Self {
        Self::Stopped(stop.into())
    }
}

/// Tells the solver all that it needs to value a turn, so that it solves nothing.
pub(crate) type Teacher<'a, A> =
    dyn FnMut(&Compiled, &mut Solver<A>, &Turn) -> Result<(), Unanswered> + 'a;

/// Answers questions in one arithmetic.
pub(crate) struct Inquiry<'a, A: Enclosing> {
    pub game: &'a mut Compiled,
    pub solver: &'a mut Solver<A>,
    pub budget: &'a Budget,
    /// Bounds on the value, as far as they are known when a limit is reached.
    pub so_far: Option<Bounds>,
    /// The residue that the value carries, if it is finite.
    pub residue: Option<Residue>,
    pub teacher: Option<&'a mut Teacher<'a, A>>,
}

impl<A: Enclosing> Inquiry<'_, A> {
    pub fn answer(&mut self, question: &Question) -> Result<Answer, Unanswered> {
        let turn = self.describe(&self.game.key(&question.position))?;
        let named = match &question.seen[..] {
            [] => None,
            wanted => Some(turn.decision_seeing(wanted).map_err(Unanswered::Unclear)?),
        };
        let node = named.as_ref().map_or(NodeId(0), |decision| decision.node);
        let appraisal = self.appraise(&turn, node);
        if matches!(appraisal, Err(Unanswered::Stopped(Stop::Limit(_)))) {
            let estimate = self.solver.estimate(self.game, &turn.tape, node);
            self.so_far = estimate.map(|value| self.solver.arithmetic().bounds(&value));
        }
        let (worth, arithmetic) = (appraisal?.worth, self.solver.arithmetic());
        let bounds = worth.bounds(arithmetic);
        let exact = worth.finite().and_then(|value| arithmetic.exactly(value));
        self.residue = worth.finite().map(|value| arithmetic.residue(value));
        self.so_far = Some(bounds.clone());
        // On a cycle, the position asked about is among those that the solver has counted.
        let positions =
            self.solver.positions() + u64::from(!self.solver.has_solved(self.game, &turn.key));
        let mut answer = Answer { exact, ..Answer::bare(bounds, positions) };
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

    fn appraise(&mut self, turn: &Turn, node: NodeId) -> Result<Appraisal<A::Value>, Unanswered> {
        if let Some(teach) = &mut self.teacher {
            teach(self.game, self.solver, turn)?;
        }
        Ok(self.solver.appraise(self.game, &turn.key, &turn.tape, node)?)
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
        let mut account = self.budget.account();
        account.charge(turn.tape.branches(node).len() * BYTES_PER_MOVE)?;
        let menus = self.appraise(turn, node)?.menus;
        // The minimiser's hidden moves are written under each of the maximiser's.
        let forks = [node, turn.tape.next(node)];
        let each = menus
            .into_iter()
            .zip(forks)
            .map(|(menu, fork)| self.one_side(turn, fork, menu, &place, scored));
        let mut sides: Vec<_> = each.collect();
        sides.sort_by_key(|side| self.is_second(side));
        let opponent = (sides.len() == 2).then(|| Box::new(sides.remove(1)));
        Ok(Decision { opponent, ..sides.remove(0) })
    }

    /// Whether a hidden choice is that of the player whose value the answer does not give.
    fn is_second(&self, decision: &Decision) -> bool {
        match (&decision.chooser, &self.game.program().players) {
            (Some(Chooser::Side(name)), Players::Sides([(first, _), _])) => name != first,
            (chooser, _) => *chooser == Some(Chooser::Other),
        }
    }

    fn one_side(
        &self,
        turn: &Turn,
        fork: NodeId,
        menu: Menu<A::Value>,
        place: &str,
        scored: &Fraction,
    ) -> Decision {
        let chooser = turn.decision(fork).chooser.clone();
        let names = turn.tape.branches(fork).into_iter().map(|branch| turn.move_name(branch));
        let moves = ranked_moves(self.solver.arithmetic(), names, &menu, scored, chooser.is_some());
        let Menu { side, is_on_cycle, .. } = menu;
        Decision { place: place.to_owned(), side, chooser, moves, is_on_cycle, opponent: None }
    }

    /// Follows play for as long as nothing is left to chance or choice.
    fn add_first_decisions(
        &mut self,
        mut turn: Turn,
        answer: &mut Answer,
    ) -> Result<(), Unanswered> {
        let (mut node, mut scored) = (NodeId(0), Fraction::ZERO);
        // Brent's test for a cycle: a position comes again between two powers of two.
        let (mut landmark, mut turns) = (turn.key.clone(), 0u64);
        loop {
            match turn.tape.kind(node) {
                Kind::Score => scored += self.game.fractions().get(turn.tape.amount(node)),
                Kind::Roll if turn.tape.branches(node).len() == 1 => {}
                Kind::Roll => return self.add_decisions_after_rolling(turn, answer),
                Kind::Goto if turn.tape.key(node) != landmark => {
                    (turn, node) = (self.describe(turn.tape.key(node))?, NodeId(0));
                    turns += 1;
                    if turns.is_power_of_two() {
                        landmark.clone_from(&turn.key);
                    }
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
        let (mut met, mut waiting) = (HashSet::from([turn.key.clone()]), VecDeque::new());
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
