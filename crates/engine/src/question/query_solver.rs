//! Puts a question to the solver, and values the decisions that it is about.

use std::collections::BTreeMap;

use bestchance_compiler::Compiled;
use bestchance_lang::program::{Chooser, Players};
use bestchance_lang::{Diagnostic, Fault};
use bestchance_solver::{
    Anchoring, Appraisal, Bounds, Budget, Fraction, Halt, Limit, Menu, NodeId, Number, Residue,
    Roots, Solver, Stop,
};

use super::answer::{Answer, Decision};
use super::cut_off::Caveat;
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
        let mut anchoring = None;
        let solved = roots.map_or(Ok(None), |roots| self.solve(query, roots));
        let appraisal = solved.map_err(Unanswered::from).and_then(|found| {
            anchoring = found;
            self.appraise(turn, node)
        });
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
        let mut answer =
            Answer { exact, cut_off: Caveat::of(self.game), ..Answer::bare(bounds, positions) };
        let opening = match (&query.named, &query.opening) {
            (Some(named), _) => {
                let (turn, place, scored) = (turn.clone(), turn.place(named), Fraction::ZERO);
                Opening::Straight(Some(Listed { turn, node, place, scored }))
            }
            (None, Some(opening)) => opening.clone(),
            (None, None) => {
                Opener { game: self.game, budget: self.budget }.opening(turn.clone(), u64::MAX)?
            }
        };
        self.add_first_decisions(&opening, &mut answer)?;
        if let Some(anchoring) = anchoring {
            self.settle_ties((&turn.key, opening.listed()), &anchoring, &mut answer)?;
        }
        Ok(answer)
    }

    /// Solves the `roots` of `query` so that the moves of its own turn fit those that other solves give.
    fn solve(&mut self, query: &Query, roots: &Roots) -> Result<Option<Anchoring>, Stop<Fault>> {
        if !query.has_moves() {
            return self.solver.solve(self.game, roots).map(|()| None);
        }
        let anchoring = self.solver.solve_or_anchor(self.game, roots)?;
        if let Some(anchor) = anchoring.as_ref().and_then(|it| it.pending.clone()) {
            let anchors = anchors(self.game, self.budget, anchor);
            self.solver.solve(self.game, &Roots { anchors, ..roots.clone() })?;
        }
        Ok(anchoring)
    }

    /// Settles each tie of `answer` as a question about its own position would, if play can go round through that for
    /// ever. Those in another SCC than the position `asked` are solved from their own anchor.
    fn settle_ties(
        &mut self,
        (asked, listed): (&Vec<u64>, &[Listed]),
        anchoring: &Anchoring,
        answer: &mut Answer,
    ) -> Result<(), Unanswered> {
        let own = anchoring.pending.as_ref().unwrap_or(asked);
        let mut apart = BTreeMap::<_, Vec<_>>::new();
        let decisions = answer.decision.iter_mut().chain(&mut answer.after_rolling);
        for (listed, decision) in listed.iter().zip(decisions).filter(|it| it.1.has_tie()) {
            if listed.turn.key == *asked && !self.game.is_widened() {
                continue;
            }
            let Some(anchor) = anchoring.anchor(self.game, &listed.roots())? else { continue };
            if self.game.is_widened() {
                // Rounding depends on the layout too.
                self.game.drop_guesses();
                return Ok(());
            } else if anchor != *own {
                apart.entry(anchor).or_default().push((listed, decision));
            }
        }
        for (anchor, tied) in apart {
            let anchors = anchors(self.game, self.budget, anchor);
            let mut roots = Roots { anchors, ..Roots::default() };
            for Roots { valued, asked, .. } in tied.iter().map(|it| it.0.roots()) {
                roots.valued.extend(valued);
                roots.asked.extend(asked);
            }
            let solver = &mut self.solver.fresh(self.game);
            solver.solve(self.game, &roots)?;
            let mut anchored = QuerySolver::new(self.game, solver, self.budget);
            for (it, decision) in tied {
                *decision = anchored.decision(&it.turn, it.node, &it.place, &it.scored)?;
            }
        }
        Ok(())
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
        for (each, branch) in moves.iter_mut().zip(turn.tape.branches(fork)) {
            each.arguments = turn.arguments(branch);
            each.bounds = as_written(self.game.program(), each.bounds.clone());
        }
        let Menu { side, is_on_cycle, .. } = menu;
        Decision {
            place: place.to_owned(),
            side,
            chooser,
            moves,
            is_on_cycle,
            opponent: None,
            knowledge: None,
        }
    }
}
