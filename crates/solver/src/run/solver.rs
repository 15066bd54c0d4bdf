//! Answers questions about the positions of one game, in one arithmetic.

use std::iter::once;
use std::sync::Arc;

use super::estimate::estimate;
use super::handover::Handover;
use super::knowledge::Knowledge;
use super::policy::{Common, Policy, Staging};
use super::trace::Trace;
use crate::backup::Turn;
use crate::backup::appraise::{Appraisal, Appraiser, Valued};
use crate::budget::{Budget, Limit};
use crate::model::game::{AnyGame, Erased, Game, Measure};
use crate::model::key_map::KeyMap;
use crate::model::stop::Stop;
use crate::model::tape::{NodeId, Tape};
use crate::model::trouble::Trouble;
use crate::number::Intervals;
use crate::number::cell::Cell;
use crate::number::real::Real;
use crate::number::worth::Worth;
use crate::schedule::anchor::Anchoring;
use crate::sink::journal::Journal;
use crate::sink::roots::Roots;
use crate::sink::source::Source;
use crate::sink::tour::{Levels, Tour};
use crate::task::number::Number;
use crate::task::positions::{Findings, PositionSolver};
use crate::task::rows::follow::listing::Listing;
use crate::task::rows::follow::passage::{Inflow, Passage};
use crate::task::rows::follow::{RowFollower, Whole};

/// Values of the positions of one game, solved on demand. Every call must be given the same game.
pub struct Solver<A: Number> {
    knowledge: Knowledge<A>,
    /// After a limit: the positions that had been reached.
    reached: u64,
}

/// These give nothing unless the task can be followed in rows.
impl Solver<Intervals> {
    /// How best play passes through the task that has these `inflows`, in a [tour](Self::tour) of these `levels`.
    pub fn passage(
        &self,
        (game, follower): (&mut impl Game, &mut RowFollower),
        levels: &Levels,
        inflows: &[Inflow],
        follows_scores: bool,
    ) -> Result<Option<Passage>, Limit> {
        self.follow(follower, Some(levels), |it, whole| {
            it.passage(&mut Erased(game), whole, (inflows, follows_scores))
        })
    }

    /// All that any play reaches in the task that has these `entries`, in a tour of these `levels`.
    pub fn listing(
        &self,
        (game, follower): (&mut impl Game, &mut RowFollower),
        levels: &Levels,
        entries: &[&[u64]],
    ) -> Result<Option<Listing>, Limit> {
        self.follow(follower, Some(levels), |it, whole| {
            it.listing(&mut Erased(game), whole, entries)
        })
    }

    /// Solves the task that has these `entries` in rows, for the many questions about it that are to come
    /// before [`unfocus`](Self::unfocus). Tells whether it could.
    pub fn focus(
        &mut self,
        (game, follower): (&mut impl Game, &mut RowFollower),
        entries: &[&[u64]],
    ) -> Result<bool, Limit> {
        let values =
            self.follow(follower, None, |it, whole| it.values(&mut Erased(game), whole, entries));
        let is_solved = matches!(values, Ok(Some(_)));
        values.map(|values| self.knowledge.focus(values)).map(|()| is_solved)
    }

    /// The place of the best move at the position `key` of that task, if an open choice begins its turn. It is
    /// the one that [`choices`](Self::choices) gives.
    #[inline]
    pub fn focused_move(&self, key: &[u64]) -> Option<usize> {
        let Knowledge { focus, frontier, .. } = &self.knowledge;
        focus.as_ref()?.first_move(&frontier.as_ref()?.order, key)
    }

    /// Drops the values of that task.
    pub fn unfocus(&mut self) {
        self.knowledge.focus(None);
    }

    /// A tour with other `levels` than the frontier's has other tasks.
    fn follow<T>(
        &self,
        follower: &mut RowFollower,
        levels: Option<&Levels>,
        work: impl FnOnce(&mut RowFollower, Whole) -> Result<T, Trouble>,
    ) -> Result<Option<T>, Limit> {
        let done = self.knowledge.with_rows(|whole| match levels {
            Some(levels) if !Arc::ptr_eq(&levels.0, &whole.1.order) => Err(Trouble::NotInRows),
            _ => work(follower, whole),
        });
        if let Err(Trouble::Limit(limit)) = done {
            *follower = RowFollower::default();
            // What does not fit may lie where play never goes.
            return if limit == Limit::Memory { Ok(None) } else { Err(limit) };
        }
        Ok(done.ok())
    }
}

impl<A: Number> Solver<A> {
    /// A solver that knows no values yet.
    pub fn new(game: &impl Game, arithmetic: A, policy: Policy, budget: &Budget) -> Self {
        let knowledge =
            Knowledge::new(arithmetic, (game.objective(), game.key_words()), policy, budget);
        Self { knowledge, reached: 0 }
    }

    /// Takes values from `source`, and works out those that it lacks. A question that is far from all of
    /// them ends with [`Stop::Storage`].
    pub fn read_from(&mut self, source: Box<dyn Source>) {
        self.knowledge.forget();
        self.knowledge.source = Some(source);
    }

    /// A solver with the same frontier, for another thread and another copy of the game. There
    /// is none for a game of one task.
    pub fn fork(&self) -> Option<Self> {
        Some(Self { knowledge: self.knowledge.fork()?, reached: 0 })
    }

    /// A solver like this one, which knows no values.
    pub fn fresh(&self, game: &impl Game) -> Self {
        let Common { policy, budget, .. } = &self.knowledge.common;
        Self::new(game, self.arithmetic().clone(), *policy, budget)
    }

    /// An empty tour of the positions that play can reach from `start`, which has been solved.
    pub fn tour<G: Game, P>(
        &mut self,
        game: &mut G,
        start: &[u64],
    ) -> Result<Tour<P>, Stop<G::Fault>> {
        self.run(game, |solver, game| {
            Ok(Tour::new(solver.knowledge.order(game, start)?, solver.knowledge.budget()))
        })
    }

    /// The arithmetic in use.
    pub fn arithmetic(&self) -> &A {
        self.knowledge.local.backup.arithmetic()
    }

    /// The positions that the values rest on, and after a [`Stop`] those that had been reached.
    pub fn positions(&self) -> u64 {
        let Knowledge { local, scheduled, read, .. } = &self.knowledge;
        self.reached.max(if *scheduled > 0 { *scheduled } else { local.positions() + read })
    }

    /// How many positions it has solved in its life, each as often as it was.
    pub fn effort(&self) -> u64 {
        let Knowledge { local, scheduled, forgotten, .. } = &self.knowledge;
        local.solved + scheduled + forgotten
    }

    /// How many positions it has gone through to make schedules anew, each as often as it did.
    pub fn explored(&self) -> u64 {
        self.knowledge.explored
    }

    /// What a solver on the next rung needs: the policy, the budget, and how the latest solve was planned.
    pub(super) fn hand_over(&mut self) -> (Policy, Budget, Option<Handover>) {
        let Knowledge { common, handover, .. } = &mut self.knowledge;
        (common.policy, common.budget.clone(), handover.take())
    }

    pub(super) fn inherit(&mut self, handover: Option<Handover>) {
        self.knowledge.inherited = handover;
    }

    /// What solving has met.
    pub fn findings(&self) -> Findings {
        self.knowledge.local.findings
    }

    /// The schedule of the latest solve that had stages.
    pub fn staging(&self) -> Option<&Staging> {
        self.knowledge.staging.as_ref()
    }

    /// After a [`Stop`]: where it came.
    pub fn trace(&self) -> &Trace {
        &self.knowledge.trace
    }

    /// Whether the position `key` is among the [`positions`](Self::positions), as far as that is known.
    pub fn has_solved(&self, key: &[u64]) -> bool {
        self.knowledge.has_value(key)
    }

    /// Drops every value. A later question solves again.
    pub fn forget(&mut self) {
        self.knowledge.forget();
    }

    /// Solves all `roots` at once, so that questions about them need no more solving.
    pub fn solve<G: Game>(&mut self, game: &mut G, roots: &Roots) -> Result<(), Stop<G::Fault>> {
        self.run(game, |solver, game| solver.solve_roots(game, roots, false))
    }

    /// As [`solve`](Self::solve), for a question whose moves must fit those of separate solves. If play can go round for
    /// ever through the first position asked about, it solves nothing, and an anchor is [pending](Anchoring::pending).
    /// The caller then solves with [`Roots::anchors`] that depend on the anchor alone. If that is the game's first
    /// start, they must be what is [scheduled](Roots::scheduled) for a question about the start. It gives nothing
    /// if the moves fit anyway.
    pub fn solve_or_anchor<G: Game>(
        &mut self,
        game: &mut G,
        roots: &Roots,
    ) -> Result<Option<Anchoring>, Stop<G::Fault>> {
        self.run(game, |solver, game| match solver.solve_nearby(game, roots, false)? {
            true => Ok(None),
            false => solver.knowledge.solve_or_anchor(game, roots),
        })
    }

    /// As [`solve`](Self::solve), for roots of which some may have no value. Questions about those fail.
    pub fn prepare<G: Game>(&mut self, game: &mut G, roots: &Roots) -> Result<(), Stop<G::Fault>> {
        self.run(game, |solver, game| solver.solve_roots(game, roots, true))
    }

    /// As [`solve`](Self::solve), from nothing or from what `journal` has. In the end that has enough for
    /// a [`Source`] of all that the roots lead to.
    pub fn solve_into<G: Game>(
        &mut self,
        game: &mut G,
        roots: &Roots,
        journal: &mut dyn Journal<A>,
    ) -> Result<(), Stop<G::Fault>> {
        self.forget();
        self.run(game, |solver, game| solver.knowledge.solve(game, roots, Some(journal), false))
    }

    /// The value that the position `key` has for the turns that lead to it. On a cycle, that may differ
    /// by rounding from its [`value`](Self::value), which looks one turn ahead.
    pub fn settled<G: Game>(
        &mut self,
        game: &mut G,
        key: &[u64],
    ) -> Result<Worth<A::Value>, Stop<G::Fault>> {
        self.run(game, |solver, game| {
            solver.solve_keys(game, once(key), None)?;
            let cell = solver.knowledge.local.table.find(key).and_then(|found| found.1.get());
            Ok(cell.expect("the position has just been solved").map(Clone::clone))
        })
    }

    /// The value of the position `key`.
    pub fn value<G: Game>(
        &mut self,
        game: &mut G,
        key: &[u64],
    ) -> Result<Worth<A::Value>, Stop<G::Fault>> {
        self.knowledge.trace = Trace::new(key.len());
        let mut turn = Tape::new(key.len(), self.knowledge.budget());
        game.expand(key, &mut turn)?;
        Ok(self.appraise(game, key, &turn, NodeId(0))?.worth)
    }

    /// The value of the tree at `tree`, and how to play there. `turn` holds just the turn that the game
    /// has written for the position `key`.
    pub fn appraise<G: Game>(
        &mut self,
        game: &mut G,
        key: &[u64],
        turn: &Tape,
        tree: NodeId,
    ) -> Result<Appraisal<A::Value>, Stop<G::Fault>> {
        self.run(game, |solver, game| {
            let appraisal = solver
                .with_appraiser(game, (key, turn, tree), |it, backup| it.appraise(backup, tree))?;
            // Mixes are sought only while there is time, so in fractions none can be trusted after it.
            if A::End::IS_EXACT && appraisal.menus.len() == 2 {
                solver.knowledge.budget().check_time()?;
            }
            Ok(appraisal)
        })
    }

    /// As [`appraise`](Self::appraise), for every decision of the tree. It sets `choices` to what is
    /// played at those, by node and then by side.
    pub fn choices<G: Game>(
        &mut self,
        game: &mut G,
        (key, turn, tree): (&[u64], &Tape, NodeId),
        choices: &mut Vec<Valued<A::Value>>,
    ) -> Result<Worth<A::Value>, Stop<G::Fault>> {
        self.run(game, |solver, game| {
            solver.with_appraiser(game, (key, turn, tree), |it, backup| {
                it.choices(backup, tree, choices)
            })
        })
    }

    /// After a [`Stop::Limit`]: bounds on the tree at `tree` of `turn`, from what has been solved. They
    /// take a moment more, and there are none for scores, nor in fractions.
    pub fn estimate(
        &mut self,
        game: &mut impl Game,
        turn: &Tape,
        tree: NodeId,
    ) -> Option<A::Value> {
        if game.objective().measure != Measure::Chance || A::End::IS_EXACT {
            return None;
        }
        let budget = self.knowledge.budget().clone();
        let PositionSolver { backup, table, .. } = &mut self.knowledge.local;
        let cell = estimate(&mut Erased(game), backup, (turn, tree), table, &budget).ok()?;
        cell.get()?.finite().copied().cloned()
    }

    fn solve_roots(
        &mut self,
        game: &mut AnyGame,
        roots: &Roots,
        allows_faults: bool,
    ) -> Result<(), Trouble> {
        if self.solve_nearby(game, roots, allows_faults)? {
            return Ok(());
        }
        self.knowledge.solve(game, roots, None, allows_faults)?;
        if !roots.anchors.is_empty() {
            let own = roots.valued.iter().chain(&roots.origins);
            self.solve_keys(game, own.map(|key| &key[..]), None)?;
        }
        Ok(())
    }

    /// Solves the `roots` if that needs no schedule, and tells whether it has.
    fn solve_nearby(
        &mut self,
        game: &mut AnyGame,
        roots: &Roots,
        allows_faults: bool,
    ) -> Result<bool, Trouble> {
        let [valued, asked] =
            [&roots.valued, &roots.asked].map(|keys| keys.iter().map(|key| &key[..]));
        Ok(self.knowledge.solve_nearby(game, valued, asked, allows_faults)?
            || roots.valued.is_empty())
    }

    /// Gives the local solver the values of `keys`, and the moves of the position `asked`.
    fn solve_keys<'k>(
        &mut self,
        game: &mut AnyGame,
        keys: impl Iterator<Item = &'k [u64]> + Clone,
        asked: Option<&'k [u64]>,
    ) -> Result<(), Trouble> {
        while keys.clone().next().is_some()
            && !self.knowledge.solve_nearby(game, keys.clone(), asked.into_iter(), false)?
        {
            let mut account = self.knowledge.budget().account();
            let owned = |key: &[u64]| account.charge(128 + 24 * key.len()).map(|()| key.to_vec());
            let valued = keys.clone().map(owned).collect::<Result<_, _>>()?;
            let roots = Roots {
                valued,
                asked: Vec::from_iter(asked.map(<[_]>::to_vec)),
                ..Roots::default()
            };
            self.knowledge.solve(game, &roots, None, false)?;
        }
        Ok(())
    }

    fn with_appraiser<T>(
        &mut self,
        game: &mut AnyGame,
        (key, tape, tree): (&[u64], &Tape, NodeId),
        work: impl FnOnce(&Appraiser<A::Cell>, &mut crate::backup::Backup<A>) -> Option<T>,
    ) -> Result<T, Trouble> {
        let successors = tape.tree(tree).filter(|&node| tape.kind(node).is_successor());
        self.solve_keys(game, successors.map(|node| tape.key(node)), Some(key))?;
        let Knowledge {
            local: PositionSolver { backup, table, findings, .. },
            frontier,
            source,
            ..
        } = &mut self.knowledge;
        let own =
            findings.is_analysed.then(|| table.strategy.plays(table.index.find(key)? as usize));
        let plays = match (own.flatten(), source, frontier) {
            (None, Some(source), _) => source.plays(key).map_err(|stop| Trouble::at(stop, key))?,
            (None, _, Some(frontier)) => frontier.plays(key),
            (own, ..) => own,
        };
        let turn =
            Turn { tape, fractions: game.fractions(), cell: &|key| Some(table.find(key)?.1) };
        let done = work(&Appraiser::new(turn, plays.unwrap_or_default()), backup);
        // Only a matrix game that is cut short leaves a value void.
        done.ok_or_else(|| self.knowledge.budget().check_time().err().unwrap_or(Limit::Time).into())
    }

    /// Does `work`, and puts what stops it in the terms of `game`.
    fn run<G: Game, T>(
        &mut self,
        game: &mut G,
        work: impl FnOnce(&mut Self, &mut AnyGame) -> Result<T, Trouble>,
    ) -> Result<T, Stop<G::Fault>> {
        self.reached = 0;
        let result = work(self, &mut Erased(&mut *game));
        let budget = self.knowledge.budget();
        Err(match result {
            Err(Trouble::Limit(limit)) => {
                self.reached = budget.positions();
                Stop::Limit(limit)
            }
            _ if self.arithmetic().has_overflowed() => Stop::Overflow,
            Ok(done) => return Ok(done),
            Err(Trouble::NoValue(Stop::ScoringLoop(keys), _)) => {
                Stop::ScoringLoop(without_afterstates(keys, &game.key_map()))
            }
            Err(Trouble::NoValue(stop, key)) => stop.explained(game, &key, budget),
            Err(other) => unreachable!("some plan takes over after {other:?}"),
        })
    }
}

/// The same `round`, from the position in whose turn it begins. Its last key is its first again.
fn without_afterstates(mut round: Vec<Vec<u64>>, map: &KeyMap) -> Vec<Vec<u64>> {
    let begins_earlier = map.is_afterstate(&round[0]);
    round.retain(|key| !map.is_afterstate(key));
    if begins_earlier {
        round.splice(..0, round.last().cloned());
    }
    round
}
