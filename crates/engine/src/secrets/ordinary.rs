//! The positions that can lead to no secret, which the ordinary solver values and plays.

use std::sync::Arc;

use bestchance_lang::program::{Players, Position};
use bestchance_lang::{Diagnostic, Program, Question};
use bestchance_secrets::Ends;
use bestchance_solver::{Budget, Fraction, Measure};

use super::{for_player, without_bounds};
use crate::question::answer::{Answer, Figure};
use crate::question::attempt::Failure;
use crate::question::cut_off::Caveat;
use crate::question::roles::Player;
use crate::solution::{Options, Solution, Strategy};
use crate::study::{Policy, StrategyProfile};

pub(super) struct Ordinary {
    program: Arc<Program>,
    options: Options,
    budget: Budget,
    strategy: Option<Strategy>,
    /// What any of the values so far rests on.
    pub caveat: Option<Caveat>,
}

/// How the first player at the start plays, and how the second does. One without a policy plays the best reply.
pub(super) type Policies<'a> = [Option<&'a Policy>; 2];

pub(super) fn ends_of(Figure { bounds, exact }: &Figure) -> Result<Ends, Diagnostic> {
    let end = |double: f64| exact.clone().or_else(|| Fraction::try_from(double).ok());
    match (end(bounds.lower()), end(bounds.upper())) {
        (Some(lower), Some(upper)) => Ok([lower, upper]),
        _ => Err(Diagnostic::new("play can come to a position of infinite value, after a secret")
            .help("put a limit on the turns")),
    }
}

impl Ordinary {
    /// It leaves most of the precision of `options` to the rounds before.
    pub fn new(program: &Arc<Program>, options: Options, budget: &Budget) -> Self {
        let (precision, exact) = (options.precision / 16.0, options.need_fractions());
        let options = Options { precision, exact, prime: None, ..options };
        Self {
            program: program.clone(),
            options,
            budget: budget.clone(),
            strategy: None,
            caveat: None,
        }
    }

    pub fn strategy(&mut self) -> Result<&mut Strategy, Diagnostic> {
        let kept = self.strategy.take();
        let new = || Strategy::without_secrets(&self.program, self.options, &self.budget);
        Ok(self.strategy.insert(kept.map_or_else(new, Ok)?))
    }

    /// The value of each of `positions`.
    pub fn values(&mut self, positions: &[Position]) -> Result<Vec<Ends>, Failure> {
        if positions.is_empty() {
            return Ok(Vec::new());
        }
        let questions = Vec::from_iter(positions.iter().cloned().map(Question::about));
        let answers = Solution::without_secrets(&self.program, self.options, &self.budget)?
            .values(&questions);
        let each = answers.into_iter().map(|answer| {
            let Answer { bounds, exact, cut_off, .. } = answer.map_err(without_bounds)?;
            self.caveat = self.caveat.take().or(cut_off);
            Ok(ends_of(&Figure { bounds, exact })?)
        });
        each.collect()
    }

    /// Plays so many `games` of `policies` from `position`, where the players may have changed seats. Shows `each` the
    /// payoff of the player in the first seat there, and whether the game ended. Gives that player's value.
    pub fn play(
        &mut self,
        (position, is_swapped): (&Position, bool),
        policies: Policies,
        (games, seed): (u64, u64),
        each: &mut dyn FnMut(f64, bool),
    ) -> Result<Figure, Failure> {
        // A table of histories has no rows for these positions.
        let [first, second] = policies.map(|it| {
            it.map(|it| if let Policy::Table(_) = it { Policy::Best } else { it.clone() })
        });
        let (player, policy, against) = match (first, second) {
            (Some(own), other) => (Player::First, own, other),
            (None, own) => (Player::Second, own.expect("one player has a policy"), None),
        };
        let (player, against) =
            (player.swapped(is_swapped), against.filter(|_| self.program.players != Players::One));
        let total = u8::from(self.program.objective.measure == Measure::Chance);
        let strategies =
            StrategyProfile { start: Question::about(position.clone()), player, policy, against };
        let value =
            self.strategy()?.play_games(&strategies, (games, seed), &mut |payoff, has_ended| {
                each(
                    if player == Player::First { payoff } else { f64::from(total) - payoff },
                    has_ended,
                );
            });
        Ok(for_player(&self.program, value.map_err(without_bounds)?, player))
    }
}
