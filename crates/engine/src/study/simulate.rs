//! Plays seeded games through the interpreter, which shares no code with what the solver ran.

use bestchance_lang::program::{DecisionId, Position};
use bestchance_lang::{
    Diagnostic, Ending, Interrupt, LegalMove, Oracle, Span, Throw, Value, play_turn,
};
use bestchance_platform::Instant;
use bestchance_solver::{Endless, Game, Measure, Phase, Progress};
use foldhash::HashMap;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::StrategyProfile;
use super::chain::{Chain, Fate};
use super::confidence::Sample;
use super::profile::{InducedGame, LoadedProfile, mix_of};
use super::sample::sample;
use crate::question::answer::Figure;
use crate::question::attempt::Failure;
use crate::question::cut_off::beyond_reach;
use crate::question::roles::Player;
use crate::solution::Strategy;

/// After a game this long, it is worked out where play can no longer end.
const LONG_GAME: u64 = 2000;
/// More than a game's score loses by being added up in doubles, as a share of it.
const ROUNDING: f64 = 1e-12;
const MOST_REMEMBERED: usize = 1 << 17;
const GAMES_PER_REPORT: u64 = 16;

/// The outcome of some games, for the player of a [`StrategyProfile`].
#[derive(Clone, Debug)]
pub struct Simulation {
    /// How many were played.
    pub games: u64,
    /// The mean of their payoffs.
    pub mean: f64,
    /// A 95 % confidence interval for the value: Wilson's for a chance, and Student's for a score.
    pub interval: [f64; 2],
    /// How many were won, drawn and lost, if the goal is to win.
    pub results: Option<[u64; 3]>,
    /// How many came to where they could never end. They count as the rules value endless play.
    pub endless: u64,
    /// The value, as solved.
    pub value: Figure,
}

impl Simulation {
    /// Whether the solved value can lie in the interval, as it does about 19 times in 20.
    pub fn agrees(&self) -> bool {
        // Where every game has the same score, the interval is one number, and that is rounded.
        let slack = ROUNDING * self.mean.abs().clamp(1.0, f64::MAX);
        self.value.bounds.lower() <= self.interval[1] + slack
            && self.interval[0] - slack <= self.value.bounds.upper()
    }
}

/// The games that have been played so far.
#[derive(Default)]
pub(crate) struct Games {
    sample: Sample,
    results: [u64; 3],
    endless: u64,
}

impl Games {
    pub fn add(&mut self, payoff: f64, has_ended: bool) {
        match has_ended {
            true => self.results[usize::from(payoff < 1.0) + usize::from(payoff <= 0.0)] += 1,
            false => self.endless += 1,
        }
        self.sample.add(payoff);
    }

    /// Their outcome, beside the solved `value`.
    pub fn beside(self, value: Figure, is_chance: bool) -> Simulation {
        let Self { sample, results, endless } = self;
        Simulation {
            games: results.iter().sum::<u64>() + endless,
            mean: sample.mean(),
            interval: if is_chance { sample.chance_interval() } else { sample.score_interval() },
            results: is_chance.then_some(results),
            endless,
            value,
        }
    }
}

/// A decision, as the interpreter meets it, and whether the seats are swapped.
type Situation = (Position, bool, DecisionId, Vec<Value>);

struct Table<'a> {
    induced: InducedGame<'a>,
    random: Pcg64,
    position: Position,
    is_swapped: bool,
    seen: Vec<Value>,
    /// The moves played in each situation, with their chances.
    mixes: HashMap<Situation, Vec<(usize, f64)>>,
    /// The fate of each state of the chain, once a game has been long.
    fates: Option<(Chain, Vec<Option<Fate>>)>,
    failure: Option<Failure>,
}

impl Strategy {
    /// Plays `games` games of `strategies`, at least one. The same `seed` gives the same games.
    pub fn simulate(
        &mut self,
        strategies: &StrategyProfile,
        games: u64,
        seed: u64,
    ) -> Result<Simulation, Failure> {
        if let Some((_, given)) = strategies.start.seen.first() {
            let position = self.program().show(&strategies.start.position);
            return Err(Diagnostic::at(given.span, "a simulation cannot begin within a turn")
                .help(format!("give just the position: `{position}`"))
                .within(&given.source)
                .into());
        }
        let (mut played, is_chance) =
            (Games::default(), self.program().objective.measure == Measure::Chance);
        let value =
            self.play_games(strategies, (games.max(1), seed), &mut |payoff, has_ended| {
                played.add(payoff, has_ended)
            })?;
        Ok(played.beside(value, is_chance))
    }

    /// Shows `each` the payoff of so many `games`, and whether they ended. Gives the value of `strategies`.
    pub(crate) fn play_games(
        &mut self,
        strategies: &StrategyProfile,
        (games, seed): (u64, u64),
        each: &mut dyn FnMut(f64, bool),
    ) -> Result<Figure, Failure> {
        let profile = &mut LoadedProfile::new(self, strategies)?;
        let mut induced = InducedGame { strategy: self, profile };
        if games > 0 {
            induced.require_a_best_strategy()?;
        }
        let value = induced.value()?;
        let mut table = Table {
            induced,
            random: Pcg64::seed_from_u64(seed),
            position: strategies.start.position.clone(),
            is_swapped: false,
            seen: Vec::new(),
            mixes: HashMap::default(),
            fates: None,
            failure: None,
        };
        let began = Instant::now();
        for done in 0..games {
            if done % GAMES_PER_REPORT == 0 {
                let progress = Progress::new(Phase::Simulating, done).of(games);
                table.induced.strategy.budget().report(progress.at_pace(began, done, games - done));
            }
            let (payoff, has_ended) = table.play(strategies)?;
            each(payoff, has_ended);
        }
        Ok(value)
    }
}

impl Table<'_> {
    /// The payoff of one game, and whether it ended.
    fn play(&mut self, strategies: &StrategyProfile) -> Result<(f64, bool), Failure> {
        let program = self.induced.strategy.program().clone();
        let total = f64::from(program.objective.measure == Measure::Chance);
        (self.position, self.is_swapped) =
            (strategies.start.position.clone(), strategies.player == Player::Second);
        let (mut score, mut turns) = (0.0, 0u64);
        loop {
            self.induced.strategy.budget().check_time()?;
            let game = self.induced.strategy.game();
            if game.cut_off().is_some() && !game.follows(&self.position) {
                return Err(beyond_reach(game).into());
            }
            turns += 1;
            if turns == LONG_GAME && self.fates.is_none() {
                let chain = Chain::whole(&mut self.induced, false)?;
                let fates = chain.fates();
                self.fates = Some((chain, fates));
            }
            if let Some(fate) = self.fate() {
                return Ok((score + self.endless_payoff(fate), false));
            }
            let played =
                play_turn(&program, &self.position.clone(), self).map_err(|why| match why {
                    Interrupt::Fault(fault) => {
                        Diagnostic::from(fault).within(&program.source).into()
                    }
                    Interrupt::Unanswered => {
                        self.failure.take().expect("only a failure stops answers")
                    }
                })?;
            let gain = played.score.to_f64().value();
            score += if self.is_swapped { -gain } else { gain };
            match played.ending {
                Ending::Finish(payoff) => {
                    let payoff = payoff.to_f64().value();
                    return Ok((
                        score + if self.is_swapped { total - payoff } else { payoff },
                        true,
                    ));
                }
                Ending::Goto(next) => self.position = next,
                Ending::Pass(next) => (self.position, self.is_swapped) = (next, !self.is_swapped),
            }
        }
    }

    fn fate(&self) -> Option<Fate> {
        let (chain, fates) = self.fates.as_ref()?;
        fates[chain.states.find(&self.key())?]
    }

    fn endless_payoff(&self, fate: Fate) -> f64 {
        match self.induced.objective().endless {
            Endless::Total if fate == Fate::Scoring => f64::INFINITY,
            Endless::Zero | Endless::Total => 0.0,
            Endless::Half => 0.5,
            Endless::One => 1.0,
            Endless::Infinite => f64::INFINITY,
            Endless::MinusInfinite => f64::NEG_INFINITY,
        }
    }

    fn key(&self) -> Vec<u64> {
        let terms = &self.induced.profile.terms;
        let mut key = terms.start.clone();
        terms.write_key(
            &self.induced.strategy.game().key(&self.position),
            self.is_swapped,
            &mut key,
        );
        key
    }

    fn look_up(&mut self, id: DecisionId, seen: &[Value]) -> Result<Vec<(usize, f64)>, Failure> {
        let key = self.key();
        let mix = self.induced.visit(&key, |induced, visit| {
            induced.name(visit)?;
            let (turn, seats) = visit.seats();
            let seat = turn.seat_of(seats, id, seen);
            let (node, side) = (seat.node, seat.side);
            Ok(mix_of(&induced.play(visit, node, side)?))
        })?;
        Ok(mix.into_iter().map(|(place, chance)| (place, chance.to_f64().value())).collect())
    }
}

impl Oracle for Table<'_> {
    fn has_time(&mut self) -> bool {
        let time = self.induced.strategy.budget().check_time();
        time.map_err(|limit| self.failure = Some(limit.into())).is_ok()
    }

    fn throw(&mut self, throw: &Throw, _: Span) -> Option<i64> {
        Some(match throw {
            Throw::Die(faces) => self.random.random_range(faces.clone()),
            Throw::Coin(chance) => (self.random.random::<f64>() < chance.to_f64().value()).into(),
        })
    }

    fn look(&mut self, decision: DecisionId, locals: &[Value]) {
        let seen = self.induced.strategy.program().decisions[decision.0].seen_in_order();
        self.seen = seen.iter().map(|id| locals[id.0].clone()).collect();
    }

    fn choose(&mut self, id: DecisionId, _: &[LegalMove]) -> Option<usize> {
        let situation =
            (self.position.clone(), self.is_swapped, id, std::mem::take(&mut self.seen));
        if let Some(mix) = self.mixes.get(&situation) {
            return Some(sample(mix.iter().copied(), &mut self.random));
        }
        let mix = self.look_up(id, &situation.3).map_err(|it| self.failure = Some(it)).ok()?;
        let place = sample(mix.iter().copied(), &mut self.random);
        if self.mixes.len() == MOST_REMEMBERED {
            self.mixes.clear();
        }
        self.mixes.insert(situation, mix);
        Some(place)
    }
}
