//! Plays the rest of a turn, from a decision within it.
//!
//! What follows a decision depends only on the position and on what the decision sees. So the way
//! to it is not played: the locals in its scope are set, and nothing is rolled, chosen or scored.

use super::Turn;
use crate::fault::FaultKind;
use crate::interpret::evaluate::Run;
use crate::interpret::{Ending, Interrupt, Oracle, Played};
use crate::program::{Clause, DecisionId, Expr, LocalId, Position, Program, Statement};
use crate::value::Value;

/// A decision within a turn.
#[derive(Clone, Debug)]
pub struct MidTurn {
    /// Which decision. Of a `both choose`, it is the outer one.
    pub decision: DecisionId,
    /// The value of each local that the decision sees.
    pub seen: Vec<(LocalId, Value)>,
}

/// Plays the turn at `position` from `start`, which play must be able to reach there. Points that
/// are scored before `start` do not count.
pub fn resume_turn(
    program: &Program,
    position: &Position,
    start: &MidTurn,
    oracle: &mut dyn Oracle,
) -> Result<Played, Interrupt> {
    let rule = program.rule(position.rule);
    let mut turn = Turn::new(program, position, oracle);
    for (id, value) in &start.seen {
        turn.locals[id.0] = value.clone();
    }
    let ending = turn.resume(&rule.body, start)?;
    Ok(Played { ending: ending.ok_or(FaultKind::NoResult.at(rule.span))?, score: turn.score })
}

/// The blocks within `statement`, each with the clauses that lead into it.
fn branches(statement: &Statement) -> Vec<(&[Clause], &[Statement])> {
    match statement {
        Statement::If(_, then, otherwise) => vec![(&[], then), (&[], otherwise)],
        Statement::Choose(choose) => {
            let moves = choose.moves.iter().map(|each| (&*each.clauses, &*each.body));
            moves.chain(choose.otherwise.as_deref().map(|block| (&[][..], block))).collect()
        }
        _ => Vec::new(),
    }
}

/// The place in `block` of the statement that is `decision`, or holds it.
fn find(block: &[Statement], decision: DecisionId) -> Option<usize> {
    block.iter().position(|statement| {
        matches!(statement, Statement::Choose(choose) if choose.decision == decision)
            || branches(statement).iter().any(|(_, inner)| find(inner, decision).is_some())
    })
}

impl<'a> Turn<'a> {
    /// Plays `block` from `start`, which is in it.
    fn resume(&mut self, block: &'a [Statement], start: &MidTurn) -> Run<Option<Ending>> {
        let place = find(block, start.decision).expect("the decision is one of this position's");
        let lets = block[..place].iter().filter_map(|statement| match statement {
            Statement::Let(id, value) => Some((*id, value)),
            _ => None,
        });
        self.set_unseen(lets, start)?;
        let mut inner = branches(&block[place]).into_iter();
        let Some((clauses, inner)) = inner.find(|(_, it)| find(it, start.decision).is_some())
        else {
            return self.block(&block[place..]);
        };
        let lets = clauses.iter().filter_map(|clause| match clause {
            Clause::Let(id, value) => Some((*id, value)),
            _ => None,
        });
        self.set_unseen(lets, start)?;
        match self.resume(inner, start)? {
            None => self.block(&block[place + 1..]),
            ending => Ok(ending),
        }
    }

    /// Works out those of `lets` that `start` does not see. A nameless local holds a tuple for the
    /// names that follow it, so it is left out if they are seen.
    fn set_unseen(
        &mut self,
        lets: impl DoubleEndedIterator<Item = (LocalId, &'a Expr)>,
        start: &MidTurn,
    ) -> Run<()> {
        let (mut unseen, mut is_next_name_seen) = (Vec::new(), false);
        for (id, value) in lets.rev() {
            let is_seen = start.seen.iter().any(|(seen, _)| *seen == id);
            if !self.declared[id.0].name.is_empty() {
                is_next_name_seen = is_seen;
            }
            if !is_seen && !is_next_name_seen {
                unseen.push((id, value));
            }
        }
        for (id, value) in unseen.into_iter().rev() {
            self.locals[id.0] = self.machine.evaluate(value, &mut self.locals)?;
        }
        Ok(())
    }
}
