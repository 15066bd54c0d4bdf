//! A roll that the rules label `at end`, such as a dealer's hand, which is made once for the whole game.
//!
//! Until then, each turn is replayed for every result of the roll. As long as those differ only in their
//! scores, play can go on. Once they differ otherwise, or the game ends, the roll is asked for.

use bestchance_lang::{Ending, Played, Value};
use bestchance_solver::Fraction;

use super::draw::Draw;
use super::replay::Reached;

/// A roll with more results is asked for at once.
const MOST_RESULTS: usize = 100;

#[derive(Clone)]
pub(super) struct Deferral {
    pub draw: Draw,
    /// Each result, and what the finished turns then score for the first player.
    pub scores: Vec<(Value, Fraction)>,
}

impl Deferral {
    /// None if `draw` is not to wait.
    pub fn of(draw: &Draw) -> Option<Self> {
        let results = draw.results(MOST_RESULTS).filter(|_| draw.is_at_end)?;
        let scores = results.into_iter().map(|it| (it, Fraction::ZERO)).collect();
        Some(Self { draw: draw.clone(), scores })
    }

    /// What follows, given how far the turn has `reached` for each result. If the turn is over, its
    /// scores are kept back, and count for the first player times `sign`.
    pub fn merge(&mut self, mut reached: Vec<Reached>, sign: i8) -> Option<Reached> {
        let is_alike = reached.windows(2).all(|pair| match pair {
            [Reached::End(one), Reached::End(other)] => one.ending == other.ending,
            _ => pair[0] == pair[1],
        });
        if !is_alike || matches!(reached[0], Reached::End(Played { ending: Ending::Finish(_), .. }))
        {
            return None;
        }
        for ((_, total), own) in self.scores.iter_mut().zip(&mut reached) {
            if let Reached::End(played) = own {
                *total += std::mem::take(&mut played.score) * Fraction::from(sign);
            }
        }
        Some(reached.swap_remove(0))
    }
}
