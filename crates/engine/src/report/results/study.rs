//! The results of `stats`, `compare` and `simulate`.

use bestchance_lang::Program;
use serde::{Serialize, Serializer};

use super::figure::{double, doubles};
use super::status::Status;
use crate::question::answer::Figure;
use crate::report::wording::why_early;
use crate::study::{self, Cumulative, Datum};

/// How a game ends under a strategy profile, and how long it takes.
#[derive(Serialize)]
pub struct Stats {
    status: Status,
    /// The value of the profile.
    #[serde(flatten)]
    pub value: Figure,
    /// The chance of each result, if the goal is to win.
    #[serde(flatten)]
    pub results: Option<WinDrawLoss>,
    /// The chance that play never ends.
    pub endless: Figure,
    /// The expected length, unless play may never end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub length: Option<Length>,
    /// The distributions at the end of the game.
    pub distributions: Distributions,
    positions: u64,
}

/// The chance of each result.
#[derive(Serialize)]
pub struct WinDrawLoss<T = Figure> {
    /// The chance to win.
    pub win: T,
    /// The chance to draw.
    pub draw: T,
    /// The chance to lose.
    pub loss: T,
}

impl<T> WinDrawLoss<T> {
    /// The chances of `results`, each in the form that `each` gives it.
    pub fn new(results: &study::Results, each: impl Fn(&Figure) -> T) -> Self {
        Self { win: each(&results.win), draw: each(&results.draw), loss: each(&results.loss) }
    }
}

/// The expected length of a game.
#[derive(Serialize)]
pub struct Length {
    /// The visits to each kind of position, by its name.
    #[serde(serialize_with = "as_object")]
    pub visits: Vec<(String, Visits)>,
    /// All visits, without those that only end the game.
    pub turns: Figure,
    /// The moves made.
    pub moves: Figure,
    /// The passes, if the game has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passes: Option<Figure>,
}

fn as_object<S: Serializer>(visits: &[(String, Visits)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(visits.iter().map(|(name, visits)| (name, visits)))
}

/// The expected visits to one kind of position.
#[derive(Serialize)]
pub struct Visits {
    /// All visits.
    #[serde(flatten)]
    pub count: Figure,
    /// The visits in which the game just ends.
    pub only_to_end: Figure,
}

/// The distributions at the end of a game. They serialise as one list.
pub struct Distributions {
    /// The distribution of the score, if the game has one.
    pub score: Option<Distribution>,
    /// The distribution of each expression that was asked for.
    pub finals: Vec<Distribution>,
}

impl Serialize for Distributions {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.score.iter().chain(&self.finals))
    }
}

/// The chance of each value that an expression has at the end of a game, or that a roll gives.
#[derive(Serialize)]
pub struct Distribution {
    of: String,
    /// The mean, if the values are numbers.
    pub mean: Option<Figure>,
    /// The standard deviation, if it is known.
    pub deviation: Option<Figure>,
    /// The median, if it is known.
    pub median: Option<Figure>,
    /// The listed values.
    pub outcomes: Vec<Outcome>,
    /// An upper bound on the chance of all other values.
    pub unlisted: f64,
    /// A caveat, if the rules can end the game before its fields change, or a roll is cut off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// One value of a [`Distribution`].
#[derive(Serialize)]
pub struct Outcome {
    /// The value.
    pub outcome: Datum,
    /// The chance of the value.
    #[serde(flatten)]
    pub chance: Figure,
    /// The cumulative chances, if the values are numbers.
    #[serde(flatten)]
    pub cumulative: Option<Cumulative>,
}

impl Stats {
    /// The result for `stats` of the game `program`.
    pub fn new(program: &Program, stats: study::Stats) -> Self {
        let distribution = |it| Distribution::new(program, it);
        Self {
            status: Status::Solved,
            value: stats.value,
            results: stats.results.map(|it| WinDrawLoss::new(&it, Figure::clone)),
            endless: stats.endless,
            length: stats.length.map(Length::new),
            distributions: Distributions {
                score: stats.score.map(distribution),
                finals: stats.finals.into_iter().map(distribution).collect(),
            },
            positions: stats.positions,
        }
    }
}

impl Length {
    fn new(study::Length { visits, positions_played, moves, passes }: study::Length) -> Self {
        let named = |study::Visits { position, count, only_to_end }| {
            (position, Visits { count, only_to_end })
        };
        Self {
            visits: visits.into_iter().map(named).collect(),
            turns: positions_played,
            moves,
            passes,
        }
    }
}

impl Distribution {
    fn new(program: &Program, distribution: study::Distribution) -> Self {
        let note = why_early(program, &distribution);
        Self::with_note(distribution, note)
    }

    pub(super) fn with_note(distribution: study::Distribution, note: Option<String>) -> Self {
        let study::Distribution {
            of, outcomes, cumulative, unlisted, mean, deviation, median, ..
        } = distribution;
        let mut cumulative = cumulative.into_iter();
        let outcomes = outcomes.into_iter().map(|(outcome, chance)| Outcome {
            outcome,
            chance,
            cumulative: cumulative.next(),
        });
        Self { of, mean, deviation, median, outcomes: outcomes.collect(), unlisted, note }
    }
}

/// A strategy, held against the best one.
#[derive(Serialize)]
pub struct Comparison {
    status: Status,
    /// The value of the strategy.
    #[serde(flatten)]
    pub value: Figure,
    /// The value of the best strategy against the same opponent.
    pub optimum: Figure,
    /// How much worse the strategy is than the optimum.
    pub loss: Figure,
    /// The value of best play by all.
    pub game_value: Figure,
    /// Whether any two strategies differ in value.
    pub choices_matter: bool,
    /// Whether play can go on for ever with the strategy.
    pub may_be_endless: bool,
    /// The decisions where the strategy loses most.
    pub mistakes: Vec<Mistake>,
    /// All its mistakes, by the move played and the move wanted.
    pub confusions: Vec<study::Confusion>,
}

/// A decision where a strategy loses.
#[derive(Serialize)]
pub struct Mistake {
    /// The position, and what has been seen in its turn.
    pub position: String,
    /// The moves that the strategy plays.
    pub played: Vec<Weighted>,
    /// The moves that the best strategy plays.
    pub best: Vec<Weighted>,
    /// What the strategy gives up each time.
    pub cost: Figure,
    /// The expected number of times in a game.
    pub visits: f64,
}

/// A move of a mixed strategy.
#[derive(Serialize)]
pub struct Weighted {
    /// The move.
    pub name: String,
    /// How often the move is played.
    pub weight: f64,
}

impl From<study::Comparison> for Comparison {
    fn from(compared: study::Comparison) -> Self {
        let mix =
            |mix: Vec<_>| mix.into_iter().map(|(name, weight)| Weighted { name, weight }).collect();
        let mistakes = compared.mistakes.into_iter().map(|it| Mistake {
            position: it.place,
            played: mix(it.played),
            best: mix(it.best),
            cost: Figure { bounds: it.cost, exact: None },
            visits: it.visits,
        });
        Self {
            status: Status::Solved,
            value: compared.value,
            optimum: compared.optimum,
            loss: compared.loss,
            game_value: compared.game_value,
            choices_matter: compared.choices_matter,
            may_be_endless: compared.may_be_endless,
            mistakes: mistakes.collect(),
            confusions: compared.confusions,
        }
    }
}

/// A sample of games, beside the solved value.
#[derive(Serialize)]
pub struct Simulation {
    status: Status,
    /// The solved value.
    #[serde(flatten)]
    pub value: Figure,
    /// The games played.
    pub games: u64,
    seed: u64,
    /// The mean payoff of the games.
    #[serde(serialize_with = "double")]
    pub mean: f64,
    /// A 95 % confidence interval for the value.
    #[serde(serialize_with = "doubles")]
    pub interval: [f64; 2],
    /// Whether the solved value can lie in the interval.
    pub agrees: bool,
    /// The games that could never end.
    pub endless: u64,
    /// The games with each result, if the goal is to win.
    #[serde(flatten)]
    pub results: Option<Tally>,
}

/// How many games had each result.
#[derive(Clone, Copy, Serialize)]
pub struct Tally {
    /// The games won.
    pub wins: u64,
    /// The games drawn.
    pub draws: u64,
    /// The games lost.
    pub losses: u64,
}

impl Simulation {
    /// The result for `sample`, which was played from `seed`.
    pub fn new(sample: study::Simulation, seed: u64) -> Self {
        let agrees = sample.agrees();
        let study::Simulation { games, mean, interval, results, endless, value } = sample;
        let results = results.map(|[wins, draws, losses]| Tally { wins, draws, losses });
        Self {
            status: Status::Solved,
            value,
            games,
            seed,
            mean,
            interval,
            agrees,
            endless,
            results,
        }
    }
}
