//! Puts a question to the solver, and values the decisions that it is about.

use bestchance_compiler::Compiled;
use bestchance_lang::program::{Chooser, Players};
use bestchance_lang::{Diagnostic, Fault};
use bestchance_solver::{
    Appraisal, Bounds, Budget, Fraction, Halt, Limit, Menu, NodeId, Number, Residue, Roots, Solver,
    Stop,
};

use super::answer::{Answer, Decision};
use super::moves::ranked_moves;
use super::opening::{Listed, Opener, Opening};
use super::perturbation::as_written;
use super::query::{Query, anchors};
use super::turn::Turn;

/// Why a question has no answer.
pub(crate) enum Unanswered {
    Stopped(Stop<Fault>),
    /// The question names no single decision, or a saved solution has failed.
    Unclear(Diagnostic),
}

impl From<Stop<Fault>> for Unanswered {
    fn from(stop: Stop<Fault>) -> Self {
        Self::Stopped(stop)
    }
}

impl From<Halt<Fault>> for Unanswered {
    fn from(halt: Halt<Fault>) -> Self {
        Self::Stopped(halt.into())
    }
}

impl From<Limit> for Unanswered {
    fn from(limit: Limit) -> Self {
        Self::Stopped(limit.into())
    }
}

/// Answers questions in one arithmetic.
pub(crate) struct QuerySolver<'a, A: Number> {
    pub game: &'a mut Compiled,
    pub solver: &'a mut Solver<A>,
    pub budget: &'a Budget,
    /// Bounds on the value, as far as they are known when a limit is reached.
    pub so_far: Option<Bounds>,
    /// The residue that the value carries, if it is finite.
    pub residue: Option<Residue>,
}

impl<'a, A: Number> QuerySolver<'a, A> {
    pub fn new(game: &'a mut Compiled, solver: &'a mut Solver<A>, budget: &'a Budget) -> Self {
        Self { game, solver, budget, so_far: None, residue: None }
    }

    /// The answer on `query`, after solving any `roots` that are given.
    pub fn answer(&mut self, query: &Query, roots: Option<&Roots>) -> Result<Answer, Unanswered> {
        let (turn, node) = (&query.turn, query.node());
        let solved = roots.map_or(Ok(()), |roots| self.solve(query, roots));
        let appraisal = solved.map_err(Unanswered::from).and_then(|()| self.appraise(turn, node));
        if matches!(appraisal, Err(Unanswered::Stopped(Stop::Limit(_)))) {
            let estimate = self.solver.estimate(self.game, &turn.tape, node);
            self.so_far = estimate.map(|value| {
                as_written(self.game.program(), self.solver.arithmetic().bounds(&value))
            });
        }
        let (worth, arithmetic) = (appraisal?.worth, self.solver.arithmetic());
        let bounds = as_written(self.game.program(), worth.bounds(arithmetic));
        let exact = worth.finite().and_then(|value| arithmetic.exactly(value));
        self.residue = worth.finite().map(|value| arithmetic.residue(value));
        self.so_far = Some(bounds.clone());
        // On a cycle, the position asked about is among those that the solver has counted.
        let positions = self.solver.positions() + u64::from(!self.solver.has_solved(&turn.key));
        let mut answer = Answer { exact, ..Answer::bare(bounds, positions) };
        match (&query.named, &query.opening) {
            (Some(named), _) => {
                let place = turn.place(named);
                answer.decision = Some(self.decision(turn, node, &place, &Fraction::ZERO)?);
            }
            (None, Some(opening)) => self.add_first_decisions(opening, &mut answer)?,
            (None, None) => {
                let mut opener = Opener { game: self.game, budget: self.budget };
                let opening = opener.opening(turn.clone(), u64::MAX)?;
                self.add_first_decisions(&opening, &mut answer)?;
            }
        }
        Ok(answer)
    }

    /// Solves the `roots` of `query` so that its moves fit those that other solves give.
    fn solve(&mut self, query: &Query, roots: &Roots) -> Result<(), Stop<Fault>> {
        if !query.has_moves() {
            return self.solver.solve(self.game, roots);
        }
        let Some(anchor) = self.solver.solve_or_anchor(self.game, roots)? else { return Ok(()) };
        let anchors = anchors(self.game, self.budget, anchor);
        self.solver.solve(self.game, &Roots { anchors, ..roots.clone() })
    }

    fn add_first_decisions(
        &mut self,
        opening: &Opening,
        answer: &mut Answer,
    ) -> Result<(), Unanswered> {
        let valued = |it: &Listed| self.decision(&it.turn, it.node, &it.place, &it.scored);
        match opening {
            Opening::Straight(first) => answer.decision = first.as_ref().map(valued).transpose()?,
            Opening::Roll(first, has_more) => {
                answer.after_rolling = first.iter().map(valued).collect::<Result<_, _>>()?;
                answer.more_after_rolling = *has_more;
            }
        }
        Ok(())
    }

    pub fn appraise(
        &mut self,
        turn: &Turn,
        node: NodeId,
    ) -> Result<Appraisal<A::Value>, Unanswered> {
        Ok(self.solver.appraise(self.game, &turn.key, &turn.tape, node)?)
    }

    /// The decision at `node`, with `scored` added to the value of each move.
    pub fn decision(
        &mut self,
        turn: &Turn,
        node: NodeId,
        place: &str,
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
            .map(|(menu, fork)| self.one_side(turn, fork, menu, place, scored));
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
        let mut moves =
            ranked_moves(self.solver.arithmetic(), names, &menu, scored, chooser.is_some());
        for each in &mut moves {
            each.bounds = as_written(self.game.program(), each.bounds.clone());
        }
        let Menu { side, is_on_cycle, .. } = menu;
        Decision { place: place.to_owned(), side, chooser, moves, is_on_cycle, opponent: None }
    }
}
