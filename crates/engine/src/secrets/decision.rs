//! The decisions of a game with secrets, as answers have them.

use bestchance_lang::program::Players;
use bestchance_secrets::{Advice, Ends, Label, Opening, Standpoint};
use bestchance_solver::{Bounds, Fraction, Measure, Side};

use super::{SecretStrategy, figure};
use crate::question::answer::{Answer, Belief, Decision, Figure, Knowledge, Move};
use crate::question::attempt::Failure;

/// Against a rounded mix, a move that loses less than this share of the value may truly tie.
const MIX_ROUNDING: f64 = 1e-10;

/// The move of `label`, with no value.
pub(super) fn unvalued(label: &Label) -> Move {
    let (name, zero) = (label.text.clone(), Bounds::of_doubles(0.0, 0.0));
    Move {
        name,
        arguments: label.values.clone(),
        bounds: zero.clone(),
        exact: None,
        cost: zero,
        best: false,
        weight: 0.0,
    }
}

/// The best of `values` for `side`.
fn best<'a>(values: impl Iterator<Item = &'a Ends> + Clone, side: Side) -> Ends {
    [0, 1].map(|end| side.best(values.clone().map(|it| &it[end]), |it| *it).clone())
}

impl SecretStrategy {
    /// Whether values at `at` are turned round, to be those of the player who decides, as in any game of `players 2`.
    pub(super) fn is_turned(&self, at: &Standpoint) -> bool {
        self.program().players == Players::Two && at.side != self.program().first_side()
    }

    /// `ends`, as the other player has them if they `are_turned`.
    pub(super) fn turned(&self, [lower, upper]: Ends, are_turned: bool) -> Ends {
        let total = Fraction::from(u8::from(self.program().objective.measure == Measure::Chance));
        if are_turned { [&total - upper, total - lower] } else { [lower, upper] }
    }

    /// Each of the decisions `at`, and its value. `is_turned` tells where to give values as the other player has them.
    pub(super) fn decisions(
        &self,
        at: &[Standpoint],
        is_turned: impl Fn(&Standpoint) -> bool,
    ) -> Result<Vec<(Decision, Figure)>, Failure> {
        let all = self.rounds.advise(at, self.aim().is_exact).map_err(|it| self.failure(it))?;
        Ok(at
            .iter()
            .zip(all)
            .map(|(at, advice)| self.decision(at, advice, is_turned(at)))
            .collect())
    }

    fn decision(&self, at: &Standpoint, advice: Advice, is_turned: bool) -> (Decision, Figure) {
        let Advice { mut moves, beliefs, is_expected } = advice;
        moves.iter_mut().for_each(|it| it.2 = self.turned(std::mem::take(&mut it.2), is_turned));
        let side = if is_turned { at.side.other() } else { at.side };
        let value = figure(&best(moves.iter().map(|it| &it.2), side));
        let is_exact = self.aim().is_exact;
        let blur = if is_exact { 0.0 } else { MIX_ROUNDING * value.bounds.middle().abs().max(1.0) };
        let moves = moves.iter().map(|(label, weight, ends)| {
            let own = figure(ends);
            let cost =
                if side == Side::Maximiser { value.minus(&own) } else { own.minus(&value) }.bounds;
            let best = *weight > 0.0 || !Bounds::of_doubles(blur, blur).is_below(&cost);
            Move {
                bounds: own.bounds,
                exact: own.exact,
                cost,
                best,
                weight: *weight,
                ..unvalued(label)
            }
        });
        let belief = |(state, chance)| Belief {
            state,
            chance: figure(&chance).with_fraction(self.options.exact),
        };
        let knowledge =
            Some(Knowledge { beliefs: beliefs.into_iter().map(belief).collect(), is_expected });
        let (place, moves) = (self.rounds.place(at), moves.collect());
        (
            Decision {
                place,
                side,
                chooser: None,
                moves,
                is_on_cycle: false,
                opponent: None,
                knowledge,
            },
            value,
        )
    }

    /// The answer at the first of these decisions. A second is the other side's, which is made unseen.
    pub(super) fn answer_at(&self, at: &[Standpoint]) -> Result<Answer, Failure> {
        let is_turned = self.is_turned(&at[0]);
        let is_alike = |it: &&Standpoint| self.rounds.origin(it) == self.rounds.origin(&at[0]);
        let at = Vec::from_iter(at.iter().filter(is_alike).cloned());
        let mut decisions = self.decisions(&at, |_| is_turned)?.into_iter();
        let (first, Figure { bounds, exact }) = decisions.next().expect("there is a decision");
        let decision = Some(Decision { opponent: decisions.next().map(|it| it.0.into()), ..first });
        Ok(Answer { exact, decision, ..Answer::bare(bounds, self.rounds.positions()) })
    }

    /// The answer for a position of this `value`, with its first decisions.
    pub(super) fn answer_with(
        &self,
        Figure { bounds, exact }: Figure,
        opening: &Opening,
    ) -> Result<Answer, Failure> {
        let mut answer = Answer { exact, ..Answer::bare(bounds, self.rounds.positions()) };
        if opening.is_straight && !opening.decisions.is_empty() {
            answer.decision = self.answer_at(&opening.decisions)?.decision;
        } else {
            let decisions = self.decisions(&opening.decisions, |it| self.is_turned(it))?;
            answer.after_rolling = decisions.into_iter().map(|it| it.0).collect();
            answer.more_after_rolling = opening.has_more;
        }
        Ok(answer)
    }
}
