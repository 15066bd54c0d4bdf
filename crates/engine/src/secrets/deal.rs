//! A game with secrets against the solver, which deals, keeps what the user may not see, and plays the mix.

use bestchance_lang::label::spoken as spoken_value;
use bestchance_lang::program::Players;
use bestchance_lang::{Diagnostic, Program, Question};
use bestchance_secrets::{Happening, Label, Turn};
use bestchance_solver::{Budget, Fraction, Measure, Side};
use rand::SeedableRng;
use rand_pcg::Pcg64;

use super::SecretStrategy;
use super::decision::unvalued;
use crate::question::answer::Decision;
use crate::question::attempt::Failure;
use crate::question::roles::Player;
use crate::report::wording::{sentence, spoken};
use crate::session::{Names, find_move};
use crate::study::sample;

/// A game against the solver, after some entries of the user's.
#[derive(Clone, Debug)]
pub struct Deal {
    /// All that the user has seen, in sentences. At the end, they tell the result and what was hidden.
    pub lines: Vec<String>,
    /// The user's decision, with the user's own values, unless the game is over.
    pub decision: Option<Decision>,
    /// What the user knows there, such as "holding 2, after bet".
    pub history: String,
    /// How many of the entries have been played.
    pub accepted: usize,
    /// What is wrong with the next entry, if there is one.
    pub rejected: Option<Diagnostic>,
}

struct Teller<'a> {
    program: &'a Program,
    budget: &'a Budget,
    names: Names,
    user: Player,
    /// The side that the user has at the start.
    side: Side,
    lines: Vec<String>,
    hidden: Vec<String>,
}

impl Teller<'_> {
    fn tell(&mut self, happening: Happening) {
        let value = |label: &Label| spoken_value(&label.values[0].1, &label.values[0].2);
        match happening {
            Happening::Round(position, is_swapped) => {
                let to_move = (self.user == Player::First) != is_swapped;
                let is_theirs = self.program.players == Players::Two && !to_move;
                let plain = || {
                    format!(
                        "At {}{}.",
                        self.program.show(position),
                        if is_theirs { ", as the opponent sees it" } else { "" }
                    )
                };
                self.lines.push(
                    self.names.position(position, to_move, self.budget).unwrap_or_else(plain),
                );
            }
            Happening::Seen { label, audience: [true, true], .. } => {
                let who = if self.program.players == Players::One { "You" } else { "Both" };
                self.lines.push(format!("{who} see {}.", value(label)));
            }
            Happening::Seen { label, audience, .. } if audience[self.side as usize] => {
                self.lines.push(format!("Only you see {}.", value(label)));
            }
            Happening::Seen { name, label, audience } => {
                self.hidden.push(match audience.contains(&true) {
                    true => format!("{} saw {}", self.subject(self.side.other()), value(label)),
                    false if name.is_empty() => format!("Nobody saw {}", value(label)),
                    false => format!("The hidden {} was {}", name.replace('_', " "), value(label)),
                });
            }
            Happening::Moved { side, label, is_secret } => {
                let (subject, words) = (self.subject(side), spoken(&unvalued(label)));
                match (side == self.side, is_secret) {
                    (true, true) => self.lines.push(format!("You play {words}, in secret.")),
                    (true, false) => self.lines.push(format!("You play {words}.")),
                    (false, true) => self.hidden.push(format!("{subject} played {words}")),
                    (false, false) => self.lines.push(format!("{subject} plays {words}.")),
                }
            }
        }
    }

    fn subject(&self, side: Side) -> String {
        sentence(self.names.subject(self.user.swapped(side != self.side), self.user))
    }

    /// Tells the end of a game with this `result` for the first player.
    fn end(&mut self, result: Fraction) {
        let is_chance = self.program.objective.measure == Measure::Chance;
        let own = if self.user == Player::First {
            result
        } else {
            Fraction::from(u8::from(is_chance)) - result
        };
        let verdict = match () {
            _ if !is_chance => format!("you score {own}"),
            _ if own.is_int() => format!("you {}", if own.is_one() { "win" } else { "lose" }),
            _ if self.program.grades_draws() => format!("a draw, worth {own} to you"),
            _ => "a draw".to_owned(),
        };
        self.lines.extend(self.hidden.drain(..).map(|it| it + "."));
        self.lines.push(format!("The game is over: {verdict}."));
    }
}

impl SecretStrategy {
    /// The game that `seed` deals to `user` at the position of `start`, after these `entries`. Each is a move, or none to
    /// have it drawn from the mix. More entries only add to what fewer give.
    pub fn deal(
        &mut self,
        start: &Question,
        user: Player,
        seed: u64,
        entries: &[Option<String>],
    ) -> Result<Deal, Failure> {
        self.solve_whole(start, "`play`")?;
        let (program, budget) = (&**self.program(), &self.budget);
        let side =
            if user == Player::First { program.first_side() } else { program.first_side().other() };
        let (names, lines, hidden) = (Names::of(program, budget), Vec::new(), Vec::new());
        let mut teller = Teller { program, budget, names, user, side, lines, hidden };
        let (mut table, mut random) =
            (self.rounds.table(&start.position), Pcg64::seed_from_u64(seed));
        let mut pick = |weights: &[f64]| sample(weights.iter().copied().enumerate(), &mut random);
        let (mut accepted, mut rejected) = (0, None);
        teller.tell(Happening::Round(&start.position, false));
        let waiting = loop {
            let (mover, at) = match table.play_on(&mut pick, &mut |it| teller.tell(it))? {
                Turn::Decision(mover, at) => (mover, at),
                Turn::Over(result) => {
                    teller.end(result);
                    rejected =
                        (accepted < entries.len()).then(|| Diagnostic::new("the game is over"));
                    break None;
                }
            };
            let place = match entries.get(accepted) {
                None if mover == side => break Some(at),
                Some(Some(text)) if mover == side => {
                    match find_move(
                        text,
                        &Vec::from_iter(self.rounds.moves(&at).into_iter().map(unvalued)),
                    ) {
                        Ok(place) => place,
                        Err(error) => {
                            rejected = Some(error);
                            break Some(at);
                        }
                    }
                }
                _ => pick(&table.weights(&at, None)),
            };
            accepted += usize::from(mover == side);
            table.make(&at, place, &mut |it| teller.tell(it));
        };
        let decision = self
            .decisions(waiting.as_slice(), |at| at.side != program.first_side())?
            .pop()
            .map(|it| it.0);
        let history = waiting.map(|at| self.rounds.history(&at)).unwrap_or_default();
        Ok(Deal { lines: teller.lines, decision, history, accepted, rejected })
    }
}
