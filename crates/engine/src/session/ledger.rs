//! Keeps count of a game's points and mistakes, and puts what is left down to luck.

use bestchance_lang::Program;
use bestchance_solver::{Bounds, Fraction, Measure, Side};

use crate::question::answer::Figure;
use crate::question::roles::Player;

/// How a game went for the user. What they got beyond what they could expect is their luck, less
/// their mistakes, plus the opponent's.
#[derive(Clone, Debug)]
pub struct Reckoning {
    /// 1 for a win, 0 for a loss, the worth of a draw, or the score.
    pub result: Fraction,
    /// The value at the start.
    pub expected: Bounds,
    /// What the user's moves gave up.
    pub mistakes: Bounds,
    /// What the opponent's moves gave up.
    pub opponent_mistakes: Bounds,
    /// What rolls and hidden choices brought. Good luck is above 0, also where a low score is best.
    pub luck: Bounds,
}

/// A game so far, as the user sees it.
#[derive(Clone)]
pub(super) struct Ledger {
    user: Player,
    expected: Bounds,
    /// The user's, less the opponent's.
    score: Fraction,
    /// By player.
    costs: [Bounds; 2],
}

impl Ledger {
    /// For a game that is worth `value` to the first player.
    pub fn new(program: &Program, user: Player, value: Bounds) -> Self {
        let expected = if user == Player::First { value } else { opposite(program, &value) };
        let costs = [0.0; 2].map(|zero| Bounds::of_doubles(zero, zero));
        Self { user, expected, score: Fraction::ZERO, costs }
    }

    pub fn add_mistake(&mut self, player: Player, cost: &Bounds) {
        let own = &mut self.costs[player as usize];
        *own = own.minus(&cost.negated());
    }

    /// Adds the `points` of `player`, and gives what the user gains by them and has now.
    pub fn add_score(&mut self, player: Player, points: Fraction) -> (Fraction, Fraction) {
        let gain = if player == self.user { points } else { -points };
        self.score += &gain;
        (gain, self.score.clone())
    }

    /// The reckoning of a game whose end pays `payoff` to `player`.
    pub fn close(&self, program: &Program, player: Player, payoff: Fraction) -> Reckoning {
        let payoff = if player == self.user { payoff } else { total(program) - payoff };
        let result = payoff + &self.score;
        let lead = Figure::exactly(&result).bounds.minus(&self.expected);
        let gain = if program.first_side() == Side::Maximiser { lead } else { lead.negated() };
        let [mistakes, opponent_mistakes] =
            [self.user, self.user.other()].map(|player| self.costs[player as usize].clone());
        let luck = gain.minus(&opponent_mistakes.minus(&mistakes));
        Reckoning { result, expected: self.expected.clone(), mistakes, opponent_mistakes, luck }
    }
}

/// The value for the opponent of a player whose own is `value`.
pub(super) fn opposite(program: &Program, value: &Bounds) -> Bounds {
    Figure::exactly(&total(program)).bounds.minus(value)
}

/// The sum of the two players' values.
fn total(program: &Program) -> Fraction {
    u8::from(program.objective.measure == Measure::Chance).into()
}
