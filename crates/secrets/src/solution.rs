//! The rounds of a game, with their values and strategies as far as they have been needed.

use std::sync::Arc;

use bestchance_lang::program::{Position, Program};
use bestchance_solver::{Account, Budget, Fraction, Limit, Measure, Side};
use foldhash::HashMap;

use crate::game::round::{Cutter, Round};
use crate::game::states::{Place, States};
use crate::solve::compose::{Values, counted_on, midpoints};
use crate::solve::dominance::Dominance;
use crate::solve::equilibrium::{Aim, Equilibrium, equilibrium};
use crate::solve::form::Form;
use crate::solve::mix::{Mix, Mixes, against_best, bound};
use crate::{Ends, Stop};

/// About what a round takes beside its scenes.
const ROUND_BYTES: usize = 800;

/// A game with secrets, being solved.
pub struct Solution {
    pub(crate) states: States,
    cutter: Cutter,
    /// For each rule, whether its positions begin rounds. The others get their values from the ordinary solver.
    is_own: Vec<bool>,
    ids: HashMap<Position, usize>,
    pub(crate) positions: Vec<Position>,
    /// Those of the first positions. One that is left to the ordinary solver has none.
    pub(crate) rounds: Vec<Option<Round>>,
    pub(crate) values: Values,
    pub(crate) mixes: Vec<[Option<Mix>; 2]>,
    /// The round that a limit has cut short, and what was proved of it.
    so_far: Option<(usize, Ends)>,
    pub(crate) account: Account,
}

/// The bound on the value of `mixes` that `side` can count on, in fractions if it `is_exact`.
pub(crate) fn prove(
    (round, form): (&Round, &Form),
    mixes: Mixes,
    (exits, is_chance): (&[Ends], bool),
    side: Side,
    is_exact: bool,
) -> Fraction {
    /// In a round with more entries, it is not worth finding out whether a chance is just 0 or 1.
    const FEW: u64 = 100_000;
    let exits = counted_on(exits, side);
    let end = bound(form, mixes, &exits, side, is_exact);
    if is_exact || !is_chance {
        return end;
    }
    let near = end.to_f64().value();
    match (near - near.round()).abs() < 1e-12 && !end.is_int() && round.size().entries <= FEW {
        true => {
            let exact = bound(form, mixes, &exits, side, true);
            if exact.is_int() { exact } else { end.clamp(Fraction::ZERO, Fraction::ONE) }
        }
        false => end.clamp(Fraction::ZERO, Fraction::ONE),
    }
}

impl Solution {
    /// A solution of nothing yet. Positions that can lead to no secret are not its own: it hands them over.
    pub fn new(program: &Arc<Program>, budget: &Budget) -> Self {
        let is_chance = program.objective.measure == Measure::Chance;
        let (ids, positions, rounds, mixes) = Default::default();
        Self {
            states: States::new(program, budget),
            cutter: Cutter::new(budget),
            is_own: program.leads_to_secrets(),
            ids,
            positions,
            rounds,
            values: Values { edges: Vec::new(), ends: Vec::new(), is_chance },
            mixes,
            so_far: None,
            account: budget.account(),
        }
    }

    /// The game.
    pub fn program(&self) -> &Arc<Program> {
        &self.states.program
    }

    /// How many positions have been met.
    pub fn positions(&self) -> u64 {
        self.states.places() as u64
    }

    /// Whether `position` can lead to no secret.
    pub fn hands_over(&self, position: &Position) -> bool {
        !self.is_own[position.rule.0]
    }

    /// The positions that it has handed over so far.
    pub fn handed_over(&self) -> Vec<Position> {
        self.positions.iter().filter(|it| self.hands_over(it)).cloned().collect()
    }

    /// The value of `position`, if a round that is solved begins there.
    pub fn ends(&self, position: &Position) -> Option<&Ends> {
        self.values.ends[*self.ids.get(position)?].as_ref()
    }

    /// The round that begins at `position`, which has been explored.
    pub(crate) fn root(&self, position: &Position) -> usize {
        self.ids[position]
    }

    pub(crate) fn budget(&self) -> &Budget {
        self.account.budget()
    }

    fn id(&mut self, position: &Position) -> Result<usize, Limit> {
        if !self.ids.contains_key(position) {
            self.account.charge(ROUND_BYTES)?;
            self.ids.insert(position.clone(), self.positions.len());
            self.positions.push(position.clone());
        }
        Ok(self.ids[position])
    }

    /// The round `id`, which is its own.
    pub(crate) fn round(&self, id: usize) -> &Round {
        self.rounds[id].as_ref().expect("the round is not handed over")
    }

    /// The mix of `side` in the round `id`, which is solved.
    pub(crate) fn mix(&self, id: usize, side: Side) -> &Mix {
        self.mixes[id][side as usize].as_ref().expect("the round is solved")
    }

    /// Lays out every round that play can reach from `start`. Gives the positions whose values it must be
    /// [told](Self::assume).
    pub fn explore(&mut self, start: &Position) -> Result<Vec<Position>, Stop> {
        let before = self.positions.len();
        self.id(start)?;
        while let Some(position) = self.positions.get(self.rounds.len()).cloned() {
            if let Err(stop) = self.add_round(position) {
                // A later question need not lead there.
                self.positions.drain(before..).for_each(|it| _ = self.ids.remove(&it));
                self.rounds.truncate(before);
                self.mixes.truncate(before);
                self.values.edges.truncate(before);
                self.values.ends.truncate(before);
                return Err(stop);
            }
        }
        let is_wanted = |id: &usize| self.rounds[*id].is_none() && self.values.ends[*id].is_none();
        Ok((0..self.rounds.len()).filter(is_wanted).map(|id| self.positions[id].clone()).collect())
    }

    fn add_round(&mut self, position: Position) -> Result<(), Stop> {
        let (mut round, mut edges) = (None, Vec::new());
        if self.is_own[position.rule.0] {
            let root = self.states.place_id(Place { position, is_swapped: false })?;
            for &exit in &round.insert(Round::new(&mut self.states, &mut self.cutter, root)?).exits
            {
                let Place { position, is_swapped } = self.states.place(exit).clone();
                edges.push((self.id(&position)?, is_swapped));
            }
        }
        self.rounds.push(round);
        self.mixes.push([None, None]);
        self.values.edges.push(edges);
        self.values.ends.push(None);
        Ok(())
    }

    /// Takes `ends` as the value of `position`, which [`explore`](Self::explore) has given.
    pub fn assume(&mut self, position: &Position, ends: Ends) {
        self.values.ends[self.ids[position]] = Some(ends);
    }

    /// The value of `start`, which has been explored. It misses `aim` if the methods can do no better.
    pub fn solve(&mut self, start: &Position, aim: Aim) -> Result<Ends, Stop> {
        let (root, is_chance, budget) =
            (self.root(start), self.values.is_chance, self.budget().clone());
        if self.values.ends[root].is_some() && !self.values.meets(root, aim) {
            let own = self.values.ends.iter_mut().zip(&self.rounds).filter(|it| it.1.is_some());
            own.for_each(|(ends, _)| *ends = None);
        }
        let Self { states, rounds, values, mixes, so_far, account, .. } = self;
        let mut evaluate = |id: usize, exits: &[Ends], aim: Aim, kept: &[Side]| {
            let round = rounds[id].as_ref().expect("the others have their values");
            let (form, middle) = (Form::new(round, &budget)?, midpoints(exits));
            let dominance = Dominance::of(states, round, &middle);
            let Equilibrium { mixes: found, is_solved, limit } =
                equilibrium(&form, &middle, &dominance, aim, &budget)?;
            let ends = Side::BOTH.map(|side| {
                let own = against_best(side, &found[side as usize]);
                prove(
                    (round, &form),
                    own,
                    (exits, is_chance),
                    side,
                    is_solved && aim.needs_fractions(),
                )
            });
            if let Some(limit) = limit {
                // On a cycle, the exits are only claims.
                *so_far = (kept.len() == 2).then_some((id, ends));
                return Err(limit.into());
            }
            drop(form);
            for (side, mix) in Side::BOTH.into_iter().zip(found).filter(|it| kept.contains(&it.0)) {
                account.release(mixes[id][side as usize].take().map_or(0, |old| old.bytes()));
                account.charge(mix.bytes())?;
                mixes[id][side as usize] = Some(mix);
            }
            Ok(ends)
        };
        values.solve(root, aim, &mut evaluate, &budget)?;
        Ok(self.values.ends[root].clone().expect("it is solved"))
    }

    /// What was proved of `start` when a limit stopped its solve, if anything was.
    pub fn so_far(&self, start: &Position) -> Option<&Ends> {
        let (id, ends) = self.so_far.as_ref()?;
        (self.ids.get(start) == Some(id)).then_some(ends)
    }

    /// Whether a side has two moves anywhere, or may have after the secrets.
    pub fn has_choice(&self) -> bool {
        let sizes = self.rounds.iter().flatten().map(Round::size);
        self.rounds.iter().any(Option::is_none)
            || sizes.into_iter().any(|size| size.sequences[0] + size.sequences[1] > size.infosets)
    }

    /// The size of the largest round so far, in words.
    pub fn largest_round(&self) -> Option<String> {
        let round = self.rounds.iter().flatten().max_by_key(|it| it.size().infosets)?;
        let position = self.program().show(&self.states.place(round.root).position);
        let count = bestchance_lang::with_separators(round.size().infosets);
        Some(format!(
            "the largest round so far begins at {position}, and its decisions number {count}"
        ))
    }
}
