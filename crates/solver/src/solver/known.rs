//! Takes values and plays out of a solver, and puts them into another without solving.

use super::Solver;
use crate::appraise::Appraiser;
use crate::arithmetic::Ordered;
use crate::backup::Turn;
use crate::budget::Limit;
use crate::game::{Game, Side};
use crate::key_index::cell_of;
use crate::real::Real;
use crate::stop::Stop;
use crate::store::Mark;
use crate::strategy::{Choice, Spot};
use crate::tape::{Kind, NodeId, Tape};
use crate::twins::Twins;
use crate::walk::settle;
use crate::worth::Worth;

impl<A: Ordered> Solver<A> {
    /// The key that was met after `number` others, on the hash path.
    pub fn key(&self, number: usize) -> Option<&[u64]> {
        let index = self.walk.index.as_ref()?;
        (number < index.len()).then(|| index.key(number))
    }

    /// The value that the position `key` has for the turns that lead to it. On a cycle, that may
    /// differ by rounding from its [`value`](Self::value), which looks one turn ahead.
    pub fn settled<G: Game>(
        &mut self,
        game: &mut G,
        key: &[u64],
    ) -> Result<Worth<A::Value>, Stop<G::Fault>> {
        let mark = self.cell(game, key).map(|cell| self.walk.store.mark(cell));
        if !matches!(mark, Some(Mark::Solved | Mark::Apart)) {
            let mut way_in = Tape::new(self.walk.key_words, self.walk.budget());
            way_in.push(Kind::Goto, if self.uses_table() { game.cell(key) } else { 0 }, key)?;
            self.solve_successors(game, &way_in, NodeId(0))?;
        }
        let cell = self.cell(game, key).expect("a solved position has a cell");
        let value = self.walk.store.value(cell);
        Ok(match self.walk.store.mark(cell) {
            Mark::Apart if self.arithmetic().ends(value)[0] > Real::zero() => {
                Worth::Infinite(Side::Maximiser)
            }
            Mark::Apart => Worth::Infinite(Side::Minimiser),
            _ => Worth::Finite(value.clone()),
        })
    }

    /// Whether play can come back to the solved position `key`.
    pub fn is_on_cycle(&self, game: &impl Game, key: &[u64]) -> bool {
        let mut both = self.walk.cycles.iter().zip(self.cell(game, key));
        both.any(|(cycles, cell)| cycles.strategy.covers(cell))
    }

    /// What [`appraise`](Self::appraise) would play at each decision of `turn`, which holds just
    /// the turn of the [settled](Self::settled) position `key`. Its successors' tags may change.
    pub fn choices(
        &mut self,
        game: &impl Game,
        key: &[u64],
        turn: &mut Tape,
    ) -> Result<Vec<Choice>, Limit> {
        let cell = self.cell(game, key);
        let walk = &mut self.walk;
        for node in turn.nodes() {
            if turn.kind(node).is_successor() {
                cell_of(&mut walk.index, turn, node)?;
            }
        }
        let kept = walk.cycles.iter().zip(cell).flat_map(|(all, cell)| all.strategy.plays(cell));
        let turn = Turn { tape: turn, fractions: game.fractions(), store: &walk.store };
        Ok(Appraiser::new(&mut walk.backup, turn, kept.collect()).choices())
    }

    /// Takes it on trust that the position `key` is worth `worth`, unless it has a value already.
    pub fn learn(
        &mut self,
        game: &impl Game,
        key: &[u64],
        worth: Worth<A::Value>,
    ) -> Result<(), Limit> {
        let cell = self.new_cell(game, key)?;
        if self.walk.store.mark(cell) == Mark::Unseen {
            settle(&mut self.walk.store, &self.walk.backup.arithmetic, cell, worth)?;
            self.walk.positions += 1;
        }
        Ok(())
    }

    /// Plays `choices` from now on in `turn`, that of the position `key`, which lies on a cycle.
    /// Each must fit its decision: a move that exists, or a weight for each move, not all 0.
    pub fn learn_choices(
        &mut self,
        game: &impl Game,
        key: &[u64],
        turn: &Tape,
        mut choices: Vec<Choice>,
    ) -> Result<(), Limit> {
        let cell = self.new_cell(game, key)?;
        let cycles = match self.walk.cycles.take() {
            Some(cycles) => cycles,
            None => self.walk.first_cycle()?,
        };
        choices.sort_by_key(|choice| choice.node);
        let mut twins = Twins::default();
        let plays = choices.into_iter().map(|Choice { node, side, play, .. }| {
            (Spot { offset: turn.count_before(twins.first(turn, node)), side }, play)
        });
        self.walk.cycles.insert(cycles).strategy.keep(cell, plays)
    }

    fn new_cell(&mut self, game: &impl Game, key: &[u64]) -> Result<u64, Limit> {
        match &mut self.walk.index {
            Some(index) => index.number(key).map(u64::from),
            None => Ok(game.cell(key)),
        }
    }
}
