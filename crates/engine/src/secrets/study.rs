//! `compare` and `simulate`, for a game with secrets.

use std::collections::BTreeMap;

use bestchance_lang::program::{Players, Position};
use bestchance_lang::{Diagnostic, HandWritten};
use bestchance_secrets::{Conduct, Profile, Solution as Rounds, Standpoint, Turn};
use bestchance_solver::{Fraction, Measure, Phase, Progress, Side};
use foldhash::HashMap;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::ordinary::{Policies, ends_of};
use super::rows::player_at;
use super::{SecretStrategy, for_player, without_bounds};
use crate::question::answer::Figure;
use crate::question::attempt::Failure;
use crate::question::roles::Player;
use crate::study::{Comparison, Games, MoveTable, Policy, Simulation, StrategyProfile, sample};

/// About what it takes to count the games that are handed over with one score.
const SCORE_BYTES: usize = 200;

/// The `policies` of the player of `strategies` and of the opponent, in the order of their seats.
fn by_seat<'a>(strategies: &StrategyProfile, [own, other]: Policies<'a>) -> Policies<'a> {
    if strategies.player == Player::First { [own, other] } else { [other, own] }
}

impl SecretStrategy {
    fn conduct(&self, policy: Option<&Policy>) -> Result<Conduct<'static>, Diagnostic> {
        let (program, budget) = (self.program(), &self.budget);
        Ok(match policy {
            None => Conduct::Reply,
            Some(Policy::Best) => Conduct::Best,
            Some(Policy::Random) => Conduct::Random,
            Some(Policy::Written(text)) => {
                Conduct::Written(HandWritten::new(program, text, budget)?.into())
            }
            Some(Policy::Table(file)) => {
                let table = MoveTable::read(file, program, budget)?;
                Conduct::Listed(Box::new(move |rounds: &Rounds, at: &Standpoint| {
                    let cells = [
                        rounds.program().show(rounds.origin(at)),
                        rounds.history(at),
                        player_at(rounds, at),
                    ];
                    let legal = Vec::from_iter(rounds.moves(at).into_iter().map(|it| &*it.text));
                    table.mix_at(&cells, &legal, || rounds.place(at))
                }))
            }
        })
    }

    /// The value of the game for the player of `strategies`, whose question is asked by `what`.
    fn game_value(&mut self, strategies: &StrategyProfile, what: &str) -> Result<Figure, Failure> {
        if self.program().players == Players::One
            && (strategies.against.is_some() || strategies.player == Player::Second)
        {
            return Err(Diagnostic::new("this game has one player, and so no opponent").into());
        }
        // A strategy that cannot be read is refused before the solve.
        for policy in [Some(&strategies.policy), strategies.against.as_ref()] {
            self.conduct(policy)?;
        }
        // The bounds so far would be those of the game, and not of the strategy.
        let value = self.solve_whole(&strategies.start, what).map_err(without_bounds)?;
        Ok(self.for_player(value, strategies.player))
    }

    fn for_player(&self, value: Figure, player: Player) -> Figure {
        for_player(self.program(), value, player).with_fraction(self.options.exact)
    }

    /// The profile in which the player of `strategies` and the opponent follow `policies`, and its value for the player.
    fn profile(
        &mut self,
        strategies: &StrategyProfile,
        policies: [Option<&Policy>; 2],
    ) -> Result<(Profile, Figure), Failure> {
        let mut conducts = [self.conduct(policies[0])?, self.conduct(policies[1])?];
        conducts.rotate_left(usize::from(
            Player::of(Side::Maximiser, self.program()) != strategies.player,
        ));
        let (aim, by_seat) = (self.aim(), by_seat(strategies, policies));
        let profile = self.rounds.profile(
            &strategies.start.position,
            conducts,
            aim,
            &mut |position, is_swapped| {
                let value =
                    self.ordinary.play((position, is_swapped), by_seat, (0, 0), &mut |_, _| {});
                Ok(ends_of(&value.map_err(|failure| *failure.diagnostic)?)?)
            },
        );
        let profile = profile.map_err(|it| self.failure(it))?;
        let value = self.close_enough(&profile.value).map_err(without_bounds)?;
        Ok((profile, self.for_player(value, strategies.player)))
    }

    /// Holds a strategy against the best one. It lists no mistakes, as a mix loses by its shares and not by single moves.
    pub fn compare(&mut self, strategies: &StrategyProfile) -> Result<Comparison, Failure> {
        let (game_value, against) =
            (self.game_value(strategies, "`compare`")?, strategies.against.as_ref());
        let value = self.profile(strategies, [Some(&strategies.policy), against])?.1;
        let optimum = match against {
            None => game_value.clone(),
            Some(_) => self.profile(strategies, [None, against])?.1,
        };
        let is_high = self.program().first_side() == Side::Maximiser;
        Ok(Comparison {
            loss: if is_high { optimum.minus(&value) } else { value.minus(&optimum) },
            value,
            optimum,
            game_value,
            mistakes: Vec::new(),
            confusions: Vec::new(),
            is_flawless: false,
            may_be_endless: false,
            choices_matter: self.rounds.has_choice(),
        })
    }

    /// Plays `games` games of `strategies`, at least one. The same `seed` gives the same games.
    pub fn simulate(
        &mut self,
        strategies: &StrategyProfile,
        games: u64,
        seed: u64,
    ) -> Result<Simulation, Failure> {
        self.game_value(strategies, "`simulate`")?;
        let against = match (&strategies.against, &strategies.policy) {
            (None, Policy::Best) => Some(&Policy::Best),
            (against, _) => against.as_ref(),
        };
        let (profile, value) = self.profile(strategies, [Some(&strategies.policy), against])?;
        let is_chance = self.program().objective.measure == Measure::Chance;
        let (mut random, mut played, total) =
            (Pcg64::seed_from_u64(seed), Games::default(), f64::from(is_chance));
        let mut add = |result: f64, has_ended| {
            played.add(
                if strategies.player == Player::First { result } else { total - result },
                has_ended,
            );
        };
        // By position and seats: how many games have come there with each score.
        let (mut later, mut account) =
            (Vec::<((&Position, bool), BTreeMap<Fraction, u64>)>::new(), self.budget.account());
        let mut places = HashMap::default();
        let mut pick = |weights: &[f64]| sample(weights.iter().copied().enumerate(), &mut random);
        for done in 0..games.max(1) {
            self.budget.check_time()?;
            self.budget.report(Progress::new(Phase::Simulating, done).of(games));
            let mut table = self.rounds.table(&strategies.start.position);
            loop {
                match table.play_on(&mut pick, &mut drop)? {
                    Turn::Decision(_, at) => {
                        table.make(&at, pick(&table.weights(&at, Some(&profile))), &mut drop)
                    }
                    Turn::Over(result) => break add(result.to_f64().value(), true),
                    Turn::HandedOver { position, is_swapped, score } => {
                        let place = *places.entry((position, is_swapped)).or_insert(later.len());
                        later.extend(
                            (place == later.len())
                                .then(|| ((position, is_swapped), BTreeMap::new())),
                        );
                        let count = later[place].1.entry(score).or_default();
                        account.charge(if *count == 0 { SCORE_BYTES } else { 0 })?;
                        break *count += 1;
                    }
                }
            }
        }
        let policies = by_seat(strategies, [Some(&strategies.policy), against]);
        for (at, counts) in later {
            let mut scores = counts
                .iter()
                .flat_map(|(score, count)| (0..*count).map(|_| score.to_f64().value()));
            self.ordinary.play(
                at,
                policies,
                (counts.values().sum(), random.random()),
                &mut |payoff, has_ended| {
                    let score = scores.next().expect("each game has a score");
                    add(score + if at.1 { total - payoff } else { payoff }, has_ended);
                },
            )?;
        }
        Ok(played.beside(value, is_chance))
    }
}
