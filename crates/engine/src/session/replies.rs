//! The best reply to each move of the other side, for a player who does not move first.

use bestchance_lang::program::Players;
use bestchance_lang::{Question, Source};
use bestchance_solver::Fraction;

use super::outcomes::{Next, outcomes};
use crate::question::answer::Decision;
use crate::question::attempt::Failure;
use crate::question::roles::Player;
use crate::report::wording::spoken;
use crate::solution::Strategy;

/// The most replies that are listed.
const MOST_REPLIES: usize = 300;

/// A decision of one side that can follow a move of the other directly.
#[derive(Clone, Debug)]
pub struct Reply {
    /// The move that it follows, as a player says it.
    pub after: String,
    /// The chance that it does.
    pub chance: Fraction,
    /// The decision.
    pub decision: Decision,
}

impl Strategy {
    /// The replies to the moves at `question`, by move, and whether that is all of them. Only a game
    /// with named sides has any.
    pub fn replies(&mut self, question: &Question) -> Result<(Vec<Reply>, bool), Failure> {
        let (program, mut replies) = (self.program().clone(), Vec::new());
        let first = self.ask(question)?.decision.filter(|it| it.chooser.is_none());
        let (Some(first), Players::Sides(_)) = (first, &program.players) else {
            return Ok((replies, true));
        };
        let parse = |place: &str| Question::parse(&program, &Source::argument("at", place));
        // The first decision may lie some turns ahead.
        let Question { position, seen, .. } = parse(&first.place)?;
        let turn = self.full_turn(&self.game().key(&position))?;
        let node = match seen.is_empty() {
            true => turn.first_decisions(1).first().map(|it| it.node),
            false => Some(turn.decision_seeing(&seen)?.node),
        };
        let (replier, mut places) = (Player::of(first.side, &program).other(), Vec::new());
        for (place, each) in first.moves.iter().enumerate() {
            let Some(node) = node.filter(|_| places.len() <= MOST_REPLIES) else { break };
            for it in outcomes(self, &turn, Some((node, first.side, place)), Player::First)? {
                if let Next::Play { place, movers } = it.next
                    && movers == [replier]
                {
                    places.push((spoken(each), it.chance, place));
                }
            }
        }
        let is_all = places.len() <= MOST_REPLIES;
        for (after, chance, place) in places.into_iter().take(MOST_REPLIES) {
            if let Some(decision) = self.ask(&parse(&place)?)?.decision {
                replies.push(Reply { after, chance, decision });
            }
        }
        Ok((replies, is_all))
    }
}
