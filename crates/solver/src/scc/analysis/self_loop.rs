//! A component of one position, solved in closed form: each move is [played until it leaves](Round).

use super::results::Results;
use super::site::{Site, member_after};
use crate::budget::Limit;
use crate::model::game::{Halt, Side};
use crate::model::strategy::{Play, Spot};
use crate::model::tape::{Kind, NodeId, Tape};
use crate::number::Ordered;
use crate::number::real::Real;
use crate::number::worth::Worth;
use crate::scc::round::{Looping, Round};

impl<A: Ordered> Site<'_, A> {
    /// The results, if there is one member, no move is sure to come back, and nobody passes or chooses
    /// on the way back, apart from a choice that begins the turn.
    pub(super) fn divide_out(&mut self) -> Result<Option<Results<A::Value>>, Halt<()>> {
        if self.members > 1 {
            return Ok(None);
        }
        let mut tape = Tape::new(self.game.key_words(), self.budget);
        self.write_turn(0, &mut tape)?;
        let (side, moves) = match tape.kind(NodeId(0)) {
            Kind::Maximise => (Side::Maximiser, tape.branches(NodeId(0))),
            Kind::Minimise => (Side::Minimiser, tape.branches(NodeId(0))),
            _ => (Side::Maximiser, vec![NodeId(0)]),
        };
        let values = moves.into_iter().map(|tree| self.until_it_leaves(&tape, tree));
        let Some(values) = values.collect::<Result<Option<Vec<_>>, _>>()? else { return Ok(None) };
        let arithmetic = self.backup.arithmetic();
        let secured = |&place: &usize| arithmetic.ends(&values[place])[side as usize].clone();
        let play = (0, Spot { offset: 0, side }, Play::Move(side.best(0..values.len(), secured)));
        let plays = Vec::from_iter((values.len() > 1).then_some(play));
        let better = if side == Side::Maximiser { A::max } else { A::min };
        let best = values.into_iter().reduce(|a, b| better(arithmetic, a, b));
        Ok(best.map(|best| Results { values: vec![Worth::Finite(best)], plays, is_tight: true }))
    }

    /// The value of playing the tree at `tree` again and again, if this method finds it.
    fn until_it_leaves(&mut self, tape: &Tape, tree: NodeId) -> Result<Option<A::Value>, Limit> {
        let (mut round, comes_back) =
            (Round::new(self.budget), &|node| member_after(tape, node).is_some());
        if !round.find(&Looping { tape, fractions: self.game.fractions(), comes_back }, tree)? {
            return Ok(None);
        }
        let mut mean = self.backup.arithmetic().start_mean();
        for (chance, exit) in std::mem::take(&mut round.exits) {
            let Some(Worth::Finite(value)) = self.worth(tape, exit) else { return Ok(None) };
            let (chance, arithmetic) = (round.until_it_leaves(chance)?, self.backup.arithmetic());
            arithmetic.include(
                &mut mean,
                &arithmetic.named_weight(chance, &round.fractions),
                &value,
            );
        }
        let arithmetic = self.backup.arithmetic();
        let mut value = arithmetic.finish_mean(mean);
        if let Some(score) = round.score {
            let score = round.until_it_leaves(score).map(|name| round.fractions.get(name))?;
            // Arithmetics take no larger reward.
            if i64::try_from(score.floor()).is_err() {
                return Ok(None);
            }
            value = arithmetic.add(&arithmetic.value(&score), &value);
        }
        Ok(Some(value).filter(|value| arithmetic.ends(value).iter().all(Real::is_moderate)))
    }
}
