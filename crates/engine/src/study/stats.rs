//! The figures of a whole game: how it ends, how long it takes, and what is left.

use std::collections::BTreeMap;
use std::sync::Arc;

use bestchance_lang::program::{Players, RuleId};
use bestchance_lang::{Diagnostic, Expression, Source, limit_message};
use bestchance_solver::{Bounds, Fraction, Mass, Measure, Precision, Ratio, Sum};
use foldhash::HashMap;

use super::StrategyProfile;
use super::chain::{Chain, End, State};
use super::distribution::{Distribution, mean};
use super::endings::ends_on_next_value;
use super::profile::{Conduct, InducedGame, LoadedProfile};
use super::rows::Datum;
use super::tally::{Outcome, Whole, close_of, count, outcome};
use crate::question::answer::Figure;
use crate::question::attempt::Failure;
use crate::solution::{Options, Strategy};

/// How much less than the precision a flow may leave on its way.
const LEFT_PER_PRECISION: f64 = 1e-3;

/// The figures of a game, for the player of a [`StrategyProfile`].
#[derive(Clone, Debug)]
pub struct Stats {
    /// The value.
    pub value: Figure,
    /// How a game that is played to win ends.
    pub results: Option<Results>,
    /// The chance that play never ends.
    pub endless: Figure,
    /// How long play is expected to take, unless it may never end.
    pub length: Option<Length>,
    /// The final score, of a game that has one.
    pub score: Option<Distribution>,
    /// Each expression that was asked about, at the end of the game.
    pub finals: Vec<Distribution>,
    /// The positions that play can reach.
    pub positions: u64,
}

/// The chance of each result.
#[derive(Clone, Debug)]
pub struct Results {
    /// A win.
    pub win: Figure,
    /// A draw, whatever it is worth.
    pub draw: Figure,
    /// A loss.
    pub loss: Figure,
}

/// Expected counts over a whole game.
#[derive(Clone, Debug)]
pub struct Length {
    /// The visits to each kind of position that play can reach, in the order of the rules.
    pub visits: Vec<Visits>,
    /// All those visits, apart from a last one where nothing is rolled or chosen.
    pub positions_played: Figure,
    /// The moves made, by all players.
    pub moves: Figure,
    /// How often the players swap seats, if they do.
    pub passes: Option<Figure>,
}

/// How often play comes to positions of one kind.
#[derive(Clone, Debug)]
pub struct Visits {
    /// The name of that kind.
    pub position: String,
    /// The expected number of visits.
    pub count: Figure,
    /// The part of that in which the game just ends, with nothing rolled or chosen.
    pub only_to_end: Figure,
}

impl Strategy {
    /// The figures of `strategies`, with the distribution of each of the expressions `finals`.
    pub fn stats(
        &mut self,
        strategies: &StrategyProfile,
        finals: &[Arc<Source>],
    ) -> Result<Stats, Failure> {
        let read = |strategy: &Self| {
            let each = finals
                .iter()
                .map(|text| Expression::new(strategy.program(), text, strategy.budget()));
            each.collect::<Result<Vec<_>, _>>()
        };
        // A mistake in an expression is told before anything is solved.
        let options = read(self).map(|_| self.options())?;
        let is_scored = self.program().objective.measure == Measure::Score;
        let enough = is_scored.then_some(options.precision * LEFT_PER_PRECISION);
        let profile = &mut LoadedProfile::new(self, strategies)?;
        let induced = &mut InducedGame { strategy: self, profile };
        induced.require_a_best_strategy()?;
        let (value, mut allows_rows) = (induced.value()?, true);
        loop {
            let expressions = read(induced.strategy)?;
            let stats = if options.exact
                && let whole @ Whole { holds: true, .. } =
                    count::<Fraction>(induced, finals, (enough, false))?
            {
                Report { induced, whole: &whole, chain: None, options, finals }
                    .stats(&value, expressions)
            } else {
                let whole = count::<[f64; 2]>(induced, finals, (enough, allows_rows))?;
                Report { induced, whole: &whole, chain: None, options, finals }
                    .stats(&value, expressions)
            };
            match stats {
                Ok(stats) => return Ok(stats),
                Err(Unreported::Failed(failure)) => return Err(failure),
                Err(Unreported::NotInRows) => allows_rows = false,
            }
        }
    }
}

/// Why sums give no figures.
enum Unreported {
    Failed(Failure),
    /// One needs the whole chain, and some came from rows. The two may settle a tie between moves differently,
    /// and all figures must be those of one strategy.
    NotInRows,
}

impl<T: Into<Failure>> From<T> for Unreported {
    fn from(failure: T) -> Self {
        Self::Failed(failure.into())
    }
}

/// The figure of `mass`, or of up to `left` more, which is at most `most`.
fn figure(mass: &impl Mass, left: f64, most: f64) -> Figure {
    if let Some(fraction) = mass.exact() {
        return Figure::exactly(fraction);
    }
    let [lower, upper] = mass.ends();
    let upper = if left > 0.0 { (upper + left).next_up() } else { upper };
    Figure { bounds: Bounds::of_doubles(lower, upper.min(most)), exact: None }
}

impl InducedGame<'_> {
    /// Fails if someone is to play the best strategy, and a better one can always be found.
    pub(super) fn require_a_best_strategy(&self) -> Result<(), Diagnostic> {
        let terms = &self.profile.terms;
        let is_unbounded = terms.optimum.bounds.infinite_for() == Some(terms.side);
        match (&terms.conducts[0], is_unbounded) {
            (Conduct::Best, true) if self.strategy.program().property.is_some() => Err(
                Diagnostic::new("the expected reward is infinite, and best play has no figures")
                    .help("give a strategy of your own"),
            ),
            (Conduct::Best, true) => {
                Err(Diagnostic::new("there is no best strategy: any score can be beaten")
                    .help("give a strategy of your own, or put a limit on the turns"))
            }
            _ => Ok(()),
        }
    }
}

/// The place of each end's outcome, by its state and its final fields.
type Labels = HashMap<(u32, Option<u32>), usize>;

/// Turns the sums of a tour into figures. One that misses the precision is solved for instead.
struct Report<'a, 'g, M> {
    induced: &'a mut InducedGame<'g>,
    whole: &'a Whole<M>,
    /// The whole chain, once it has been needed.
    chain: Option<Chain>,
    options: Options,
    finals: &'a [Arc<Source>],
}

impl<M: Mass> Report<'_, '_, M> {
    fn stats(mut self, value: &Figure, expressions: Vec<Expression>) -> Result<Stats, Unreported> {
        let is_scored = self.induced.strategy.program().objective.measure == Measure::Score;
        let finals = expressions.into_iter().enumerate().map(|(place, it)| self.finally(place, it));
        let finals = finals.collect::<Result<_, _>>()?;
        let mut results = || {
            Ok::<_, Unreported>(Results {
                win: self.close(0)?,
                draw: self.close(1)?,
                loss: self.close(2)?,
            })
        };
        Ok(Stats {
            results: (!is_scored).then(&mut results).transpose()?,
            endless: self.close(close_of(None))?,
            length: (!self.whole.has_traps).then(|| self.length()).transpose()?,
            score: is_scored.then(|| self.score(value)).transpose()?,
            positions: self.whole.positions,
            finals,
            value: value.clone(),
        })
    }

    fn chain(&mut self) -> Result<&mut Chain, Unreported> {
        if self.whole.has_rows {
            return Err(Unreported::NotInRows);
        }
        let chain = self
            .chain
            .take()
            .map_or_else(|| Chain::whole(self.induced, !self.finals.is_empty()), Ok)?;
        Ok(self.chain.insert(chain))
    }

    fn exactly(&self, number: u8) -> Figure {
        Figure::exactly(&number.into()).with_fraction(self.options.exact)
    }

    /// `sum`, which is at most `most`, if it is known well enough.
    fn summed(&self, sum: &Sum<M>, most: f64, precision: fn(f64) -> Precision) -> Option<Figure> {
        let Some(total) = sum.total() else { return Some(self.exactly(0)) };
        let (figure, precision) =
            (figure(&total, 0.0, most), precision(self.options.policy().precision));
        let will_do = M::IS_EXACT || !self.options.exact && figure.bounds.meets(precision);
        (self.whole.holds && will_do).then_some(figure)
    }

    /// The chance of one of the [closes](super::tally::Tally::closes).
    fn close(&mut self, own: usize) -> Result<Figure, Unreported> {
        let (closes, options) = (&self.whole.tally.closes, self.options);
        if (0..closes.len()).all(|close| (close == own) == closes[close].total().is_some()) {
            return Ok(self.exactly(1));
        }
        let is_it = |end: Option<End>| close_of(end.map(|end| end.payoff)) == own;
        self.summed(&closes[own], 1.0, Precision::Relative)
            .map_or_else(|| Ok(self.chain()?.chance(&is_it, options)?), Ok)
    }

    /// `sum`, which is the expected total of each state's `reward`.
    fn total(
        &mut self,
        sum: &Sum<M>,
        reward: &dyn Fn(&State) -> Ratio,
    ) -> Result<Figure, Unreported> {
        let (summed, options) = (self.summed(sum, f64::MAX, Precision::Mixed), self.options);
        summed.map_or_else(|| Ok(self.chain()?.total(reward, &|_| Ratio::ZERO, options)?), Ok)
    }

    fn length(&mut self) -> Result<Length, Unreported> {
        let (program, tally) = (self.induced.strategy.program().clone(), &self.whole.tally);
        let one_if = |counts: bool| if counts { Ratio::ONE } else { Ratio::ZERO };
        let (mut positions_played, mut visits) = (self.exactly(0), Vec::new());
        for (kind, own) in tally.kinds.iter().enumerate() {
            if own.played.total().or_else(|| own.idle.total()).is_none() {
                continue;
            }
            let played =
                self.total(&own.played, &|state| one_if(state.kind.0 == kind && !state.is_final))?;
            let only_to_end =
                self.total(&own.idle, &|state| one_if(state.kind.0 == kind && state.is_final))?;
            positions_played = positions_played.plus(&played);
            let position = program.rule(RuleId(kind)).name.to_string();
            visits.push(Visits { position, count: played.plus(&only_to_end), only_to_end });
        }
        let moves = self.total(&tally.moves, &|state| state.moves)?;
        let passes = (program.players == Players::Two)
            .then(|| self.total(&tally.passes, &|state| state.passes));
        Ok(Length { visits, positions_played, moves, passes: passes.transpose()? })
    }

    fn score(&self, value: &Figure) -> Result<Distribution, Unreported> {
        let Whole { scores, left, has_traps, .. } = self.whole;
        let chance = |sum: &Sum<M>| match sum.total() {
            Some(total) if scores.len() > 1 || *left > 0.0 || *has_traps => {
                figure(&total, *left, 1.0)
            }
            _ => self.exactly(1),
        };
        let outcomes =
            scores.iter().map(|(score, sum)| (Datum::Number(score.clone()), chance(sum))).collect();
        let mean = (!has_traps).then(|| value.clone());
        self.distribution("score", outcomes, *left, mean)
    }

    fn distribution(
        &self,
        of: &str,
        outcomes: Vec<(Datum, Figure)>,
        unlisted: f64,
        mean: Option<Figure>,
    ) -> Result<Distribution, Unreported> {
        let (rest, budget) = ((unlisted, !self.whole.has_traps), self.induced.strategy.budget());
        let own = Distribution::new(of.to_owned(), outcomes, rest, mean, budget);
        Ok(own.map_err(|limit| limit_message(limit, "while summing a distribution"))?)
    }

    /// The distribution of the `expression` at this `place`.
    fn finally(
        &mut self,
        place: usize,
        mut expression: Expression,
    ) -> Result<Distribution, Unreported> {
        let (sums, options, has_traps) =
            (&self.whole.tally.finals[place], self.options, self.whole.has_traps);
        let summed = sums.values().map(|sum| match sums.len() {
            1 if !has_traps => Some(self.exactly(1)),
            _ => self.summed(sum, 1.0, Precision::Mixed),
        });
        let (summed, mut labels) = (summed.collect::<Option<Vec<_>>>(), None);
        let chances = match summed {
            Some(chances) => chances,
            None => {
                let (labels, chain) =
                    (labels.insert(self.labels(&mut expression, sums)?), self.chain()?);
                let is_it = |own: usize, end: Option<End>| {
                    end.is_some_and(|it| labels[&(it.state, it.fields)] == own)
                };
                (0..sums.len())
                    .map(|own| chain.chance(&|end| is_it(own, end), options))
                    .collect::<Result<_, _>>()?
            }
        };
        let numbers = sums.keys().map(|(_, datum)| match datum {
            Datum::Number(number) if i64::try_from(number.floor()).is_ok() => Some(number),
            _ => None,
        });
        let mean = match numbers.collect::<Option<Vec<_>>>().filter(|_| !has_traps) {
            None => None,
            Some(numbers) => Some(match mean(&numbers, &chances) {
                mean if mean.bounds.meets(Precision::Mixed(options.policy().precision)) => mean,
                _ => {
                    let labels = labels.map_or_else(|| self.labels(&mut expression, sums), Ok)?;
                    let chain = self.chain()?;
                    let payoffs = numbers
                        .iter()
                        .map(|it| chain.fractions.name(it))
                        .collect::<Result<Vec<_>, _>>()?;
                    chain.total(
                        &|_| Ratio::ZERO,
                        &|end| payoffs[labels[&(end.state, end.fields)]],
                        options,
                    )?
                }
            }),
        };
        let outcomes = sums.keys().map(|(_, datum)| datum.clone()).zip(chances).collect();
        let own = self.distribution(self.finals[place].text().trim(), outcomes, 0.0, mean)?;
        Ok(Distribution { ends_early_at: self.ends_early_at(), ..own })
    }

    /// As [`Distribution::ends_early_at`].
    fn ends_early_at(&self) -> Option<RuleId> {
        let program = self.induced.strategy.program();
        let mut kinds = program.rules.iter().zip(&self.whole.tally.kinds);
        let place = kinds.position(|(rule, own)| {
            let reckons = || program.property.is_none() && ends_on_next_value(program, rule);
            !rule.fields.is_empty() && (own.ends_bare[0] || own.ends_bare[1] && reckons())
        });
        place.map(RuleId)
    }

    /// The place among the `outcomes` of what `expression` gives at each end of the whole chain.
    fn labels(
        &mut self,
        expression: &mut Expression,
        outcomes: &BTreeMap<Outcome, Sum<M>>,
    ) -> Result<Labels, Unreported> {
        self.chain()?;
        let (chain, sorted) =
            (self.chain.as_ref().expect("it has just been made"), Vec::from_iter(outcomes.keys()));
        let label = |end: End| {
            chain.budget().check_time()?;
            let own = outcome(expression, self.induced, chain, end)?;
            Ok(((end.state, end.fields), sorted.partition_point(|it| **it < own)))
        };
        chain.ends().map(label).collect()
    }
}
