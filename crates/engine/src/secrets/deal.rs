//! A game with secrets against the solver, which deals, keeps what the user may not see, and plays the mix.

use bestchance_lang::label::spoken as spoken_value;
use bestchance_lang::program::Players;
use bestchance_lang::{Cause, Diagnostic, Program, Question};
use bestchance_secrets::{Happening, Label, Turn};
use bestchance_solver::{Budget, Fraction, Measure, Side};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::SecretStrategy;
use super::decision::unvalued;
use crate::question::answer::Decision;
use crate::question::attempt::Failure;
use crate::question::roles::Player;
use crate::report::wording::{sentence, spoken};
use crate::session::{Event, Names, Prompt, Seating, Session, find_move};
use crate::solution::Strategy;
use crate::study::sample;

/// A game against the solver, after some entries of the user's.
#[derive(Clone, Debug, Default)]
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
        let value = |label: &Label, name: &str| match spoken_value(
            &label.values[0].1,
            &label.values[0].2,
        ) {
            text if name.is_empty() => text,
            text => format!("{text} ({})", name.replace('_', " ")),
        };
        match happening {
            Happening::Round(position, is_swapped) => {
                let to_move = (self.user == Player::First) != is_swapped;
                self.place(
                    self.program.show(position),
                    self.names.position(position, to_move, self.budget),
                    to_move,
                );
            }
            Happening::Seen { name, is_named, label, audience } if audience[self.side as usize] => {
                let who = match (&self.program.players, audience) {
                    (Players::One, _) => "You",
                    (_, [true, true]) => "Both",
                    _ => "Only you",
                };
                let name = if is_named[self.side as usize] { name } else { "" };
                self.lines.push(format!("{who} see {}.", value(label, name)));
            }
            Happening::Seen { name, label, audience, .. } => {
                let who = if audience.contains(&true) {
                    self.subject(self.side.other())
                } else {
                    "Nobody".to_owned()
                };
                self.hidden.push(format!("{who} saw {}", value(label, name)));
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

    /// Tells a position that both know, by its `label` if it has one. The user is `to_move` there, or is not.
    fn place(&mut self, position: String, label: Option<String>, to_move: bool) {
        let is_theirs = self.program.players == Players::Two && !to_move;
        let view = if is_theirs { ", as the opponent sees it" } else { "" };
        self.lines.push(label.unwrap_or_else(|| format!("At {position}{view}.")));
    }

    /// Tells an `event` after the last secret, in a session for this `user`.
    fn tell_openly(&mut self, event: &Event, user: Player) {
        match event {
            Event::Turn { position, label, seated } => {
                self.place(position.clone(), label.clone(), *seated == user)
            }
            Event::Move { player, words, .. } if *player == user => {
                self.lines.push(format!("You play {words}."))
            }
            Event::Move { words, .. } => {
                self.lines.push(format!("{} plays {words}.", self.subject(self.side.other())))
            }
            Event::Roll { label, text, result, .. } => {
                let roll = label.as_deref().map_or_else(|| format!("`{text}`"), sentence);
                self.lines.push(format!("{roll}: {result}"));
            }
            Event::Score { gain, .. } => self.lines.push(format!("You score {gain}.")),
        }
    }

    fn subject(&self, side: Side) -> String {
        sentence(self.names.subject(self.user.swapped(side != self.side), self.user))
    }

    /// Tells the end of a game with this result for the user.
    fn end(&mut self, own: Fraction) {
        let is_chance = self.program.objective.measure == Measure::Chance;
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
        let (program, budget) = (&*self.program().clone(), &self.budget.clone());
        let side =
            if user == Player::First { program.first_side() } else { program.first_side().other() };
        let (names, lines, hidden) = (Names::of(program, budget), Vec::new(), Vec::new());
        let mut teller = Teller { program, budget, names, user, side, lines, hidden };
        let (mut table, mut random) =
            (self.rounds.table(&start.position), Pcg64::seed_from_u64(seed));
        let mut pick = |weights: &[f64]| sample(weights.iter().copied().enumerate(), &mut random);
        let (mut deal, own) =
            (Deal::default(), |score: Fraction| if user == Player::First { score } else { -score });
        if !self.rounds.hands_over(&start.position) {
            teller.tell(Happening::Round(&start.position, false));
        }
        let waiting = loop {
            let (mover, at) = match table.play_on(&mut pick, &mut |it| teller.tell(it))? {
                Turn::Decision(mover, at) => (mover, at),
                Turn::Over(result) => {
                    let is_turned =
                        user == Player::Second && program.objective.measure == Measure::Chance;
                    teller.end(own(result) + Fraction::from(u8::from(is_turned)));
                    break None;
                }
                Turn::HandedOver { position, is_swapped, score } => {
                    let (start, user) = (position.clone(), user.swapped(is_swapped));
                    let seating = Seating {
                        start,
                        user,
                        plays_opponent: true,
                        rolls: true,
                        seed: random.random(),
                    };
                    deal.go_on(
                        self.ordinary.strategy()?,
                        seating,
                        (&mut teller, own(score)),
                        entries,
                    )?;
                    break None;
                }
            };
            let place = match entries.get(deal.accepted) {
                None if mover == side => break Some(at),
                Some(Some(text)) if mover == side => {
                    let moves = Vec::from_iter(self.rounds.moves(&at).into_iter().map(unvalued));
                    match find_move(text, &moves) {
                        Ok(place) => place,
                        Err(error) => {
                            deal.rejected = Some(error);
                            break Some(at);
                        }
                    }
                }
                _ => pick(&table.weights(&at, None)),
            };
            deal.accepted += usize::from(mover == side);
            table.make(&at, place, &mut |it| teller.tell(it));
        };
        if let Some(at) = waiting {
            deal.history = self.rounds.history(&at);
            deal.decision =
                self.decisions(&[at], |at| at.side != program.first_side())?.pop().map(|it| it.0);
        } else if deal.accepted < entries.len() && deal.rejected.is_none() {
            deal.rejected = Some(Diagnostic::new("the game is over"));
        }
        Ok(Deal { lines: teller.lines, ..deal })
    }
}

impl Deal {
    /// Plays the rest of the `entries` after the last secret. The user has this `score` so far.
    fn go_on(
        &mut self,
        strategy: &mut Strategy,
        seating: Seating,
        (teller, score): (&mut Teller, Fraction),
        entries: &[Option<String>],
    ) -> Result<(), Failure> {
        let mut session = Session::new(strategy, seating)?;
        while let (Some(entry), Prompt::Move { .. }) =
            (entries.get(self.accepted), session.prompt())
        {
            let entered = match entry {
                Some(text) => session.enter(strategy, text),
                None => session.enter_automatically(strategy),
            };
            match entered {
                Ok(()) => self.accepted += 1,
                Err(failure) if failure.diagnostic.cause == Cause::Limit => return Err(failure),
                Err(failure) => {
                    self.rejected = Some(*failure.diagnostic);
                    break;
                }
            }
        }
        session.events().iter().for_each(|event| teller.tell_openly(event, session.user()));
        match session.prompt() {
            Prompt::Move { decision, seen, .. } => {
                let mut decision = decision.clone();
                decision
                    .moves
                    .iter_mut()
                    .for_each(|it| it.bounds = session.for_user(teller.program, &it.bounds));
                self.history =
                    seen.first().map(|_| format!("with {}", seen.join("; "))).unwrap_or_default();
                self.decision = Some(decision);
            }
            Prompt::Over(reckoning) => teller.end(score + &reckoning.result),
            _ => teller.lines.push(
                "Many turns have passed with nothing to choose. Play may be endless.".to_owned(),
            ),
        }
        Ok(())
    }
}
