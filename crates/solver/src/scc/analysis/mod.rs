//! Solves one component: a largest set of positions that can all lead to each other.
//!
//! Each side's bound is one that its strategy is proved to secure, so bounds hold in any numbers.
//! The solver's own are tried first, or pairs of doubles if those are as long and quicker. While the
//! bounds are too far apart, the digits are doubled, and in the end fractions settle it.

mod build;
mod collapse;
mod costs;
mod eliminate;
mod end_components;
mod endless;
mod graph;
mod hidden;
mod improve;
mod infinite_values;
mod linear;
mod lookahead;
mod outcome;
mod reach;
mod residues;
mod results;
mod scoring;
mod self_loop;
mod shortest_path;
mod site;
mod stopping;
mod turns;

use self::graph::{Forever, Graph, Role};
use self::outcome::{Outcome, Trouble};
pub(crate) use self::results::Results;
pub(crate) use self::site::Site;
use crate::budget::Budget;
use crate::model::fraction::Fraction;
use crate::model::game::Side;
use crate::model::stop::Stop;
use crate::number::Ordered;
use crate::number::bounds::Float;
use crate::number::real::{Pair, Real, greatest};

/// Floats get this many times the solver's digits before fractions take over.
const MOST_DIGITS_FACTOR: usize = 1 << 8;
/// Hidden choices whose bounds stay apart are given up at this many times the solver's digits.
const HIDDEN_DIGITS_FACTOR: usize = 1 << 3;

/// What came of one type of number.
enum Attempt<V> {
    Final(Results<V>),
    /// With the bounds reached, for hidden choices.
    NeedsDigits(Option<Results<V>>),
    NeedsFractions,
}

impl<A: Ordered> Site<'_, A> {
    /// The values of the members, and the plays that secure them.
    pub fn solve(&mut self) -> Result<Results<A::Value>, Stop<()>> {
        if let Some(results) = self.divide_out()? {
            return Ok(results);
        }
        let own_digits = self.backup.arithmetic().digits();
        let mut guess = if A::End::IS_EXACT { self.rough_values()? } else { Vec::new() };
        let mut attempt = Attempt::NeedsDigits(None);
        if A::End::zero().as_float().is_some() && own_digits <= Pair::DIGITS {
            attempt = self.attempt::<Pair>(Pair::DIGITS, &mut guess)?;
        }
        if matches!(attempt, Attempt::NeedsDigits(None)) {
            attempt = self.attempt::<A::End>(own_digits, &mut guess)?;
        }
        if matches!(attempt, Attempt::NeedsDigits(_)) && A::End::zero().as_doubles().is_some() {
            attempt = self.attempt::<Pair>(Pair::DIGITS, &mut guess)?;
        }
        let mut digits = own_digits.max(Pair::DIGITS);
        loop {
            digits = (2 * digits).next_multiple_of(64);
            attempt = match attempt {
                Attempt::Final(results) => return Ok(results),
                Attempt::NeedsDigits(Some(open)) if digits > HIDDEN_DIGITS_FACTOR * own_digits => {
                    return Ok(open);
                }
                Attempt::NeedsDigits(_) if digits <= MOST_DIGITS_FACTOR * own_digits => {
                    self.attempt::<Float>(digits, &mut guess)?
                }
                _ => match self
                    .rough_values()
                    .and_then(|mut it| self.attempt::<Fraction>(0, &mut it))?
                {
                    Attempt::Final(results) => return Ok(results),
                    _ => return Err(Stop::NoMethod),
                },
            };
        }
    }

    /// Values in doubles, if they come easily, so that fractions start from a good strategy.
    fn rough_values(&mut self) -> Result<Vec<f64>, Stop<()>> {
        let written = build::write::<f64, A>(self, f64::MANTISSA_DIGITS as usize)?;
        let graph = &written.graph;
        let has_choice =
            graph.nodes().any(|node| Side::BOTH.iter().any(|&it| graph.has_choice(node, it)));
        if graph.has_hidden()
            || !has_choice
            || !written.is_faithful
            || scoring::scoring_loop(&written, self.budget)?.is_some()
        {
            return Ok(Vec::new());
        }
        // Once inflated, a loop that breaks even is a loss to the finisher, but never to the other.
        let found = match graph.lone_finisher() {
            Some(side) => shortest_path::secure(graph, side, [side; 2], &[], self.budget),
            None => secure(graph, &[], &0.0, self.budget),
        };
        match found {
            Ok(found) => Ok(rough(graph, &found)),
            Err(Trouble::Limit(limit)) => Err(limit.into()),
            Err(_) => Ok(Vec::new()),
        }
    }

    /// Solves in the numbers `N`, starting from `guess`. If they fall short, they leave a better one.
    fn attempt<N: Real>(
        &mut self,
        digits: usize,
        guess: &mut Vec<f64>,
    ) -> Result<Attempt<A::Value>, Stop<()>> {
        let written = build::write::<N, A>(self, digits)?;
        let has_wider_range = A::End::underflow() == Real::zero() && N::underflow() != N::zero();
        if !written.is_faithful || (has_wider_range && !exits_are_in_range(&written.graph)) {
            return Ok(Attempt::NeedsDigits(None));
        }
        if let Some(members) = scoring::scoring_loop(&written, self.budget)? {
            return Err(Stop::ScoringLoop(members.map(|at| self.key(at).to_vec()).collect()));
        }
        // Two fifths of the digits may be lost here. Losses add up along a play, but seldom by
        // much, and whoever asked can always try again with a longer arithmetic.
        let tolerance = N::halved(self.backup.arithmetic().digits() * 3 / 5 + 1, digits);
        let start: Vec<_> =
            guess.iter().map(|value| N::of(value, Side::Maximiser, digits)).collect();
        let found = match secure(&written.graph, &start, &tolerance, self.budget) {
            Ok(found) => found,
            Err(Trouble::Coarse) => return Ok(Attempt::NeedsDigits(None)),
            Err(Trouble::GainsForEver(_)) => return Ok(Attempt::NeedsFractions),
            Err(Trouble::NoMethod) => return Err(Stop::NoMethod),
            Err(Trouble::Limit(limit)) => return Err(limit.into()),
        };
        let is_tight = N::IS_EXACT || is_tight::<N, A::End>(&written.graph, &found, &tolerance);
        if !is_tight && !found.is_mixed {
            *guess = rough(&written.graph, &found);
            return Ok(Attempt::NeedsDigits(None));
        }
        let residues = match self.backup.arithmetic().prime() {
            Some(prime) => {
                residues::residues(&written.graph, &written.shadows, &found, prime, self.budget)?
            }
            None => Vec::new(),
        };
        let results = Results::read(&written, &found, &residues, is_tight, self.backup);
        let results = results.ok_or(Stop::Overflow)?;
        let is_final = is_tight || found.crawled;
        Ok(if is_final { Attempt::Final(results) } else { Attempt::NeedsDigits(Some(results)) })
    }
}

/// Whether no exit has lost digits to underflow or overflow. Such a loss would pass for a width that
/// the exit had all along.
fn exits_are_in_range<N: Real>(graph: &Graph<N>) -> bool {
    let exits = graph.nodes().filter(|&node| graph.role(node) == Role::Exit);
    let mut ends = exits.flat_map(|node| Side::BOTH.map(|side| graph.payoff(node, side)));
    ends.all(|end| *end == N::zero() || (end.size() > N::least_in_full() && end.is_moderate()))
}

/// The lower bounds as doubles of moderate size.
fn rough<N: Real>(graph: &Graph<N>, found: &Outcome<N>) -> Vec<f64> {
    let least = if graph.is_chance { 0.0 } else { -1e250 };
    let each = |value| f64::of(value, Side::Maximiser, 0).clamp(least, 1e250);
    found.sides[0].secured.values.iter().map(each).collect()
}

fn secure<N: Real>(
    graph: &Graph<N>,
    guess: &[N],
    tolerance: &N,
    budget: &Budget,
) -> Result<Outcome<N>, Trouble> {
    if let Some(side) = graph.lone_finisher() {
        return shortest_path::secure(graph, side, Side::BOTH, guess, budget);
    }
    let mut enough = N::zero();
    if graph.has_hidden() {
        // A wide exit is no reason to stop early, as best play may never take it.
        let inherited = Side::Minimiser
            .best([exit_width(graph, |_| None), tolerance.clone()].into_iter(), N::clone);
        enough = inherited.plus(&tolerance.over(&graph.grain.whole(1 << 10)));
    }
    match graph.forever {
        Forever::Worth(_) => hidden::secure_any(graph, guess, &enough, budget),
        Forever::BarredFor(Side::Maximiser) => Err(Trouble::NoMethod),
        _ => costs::secure(graph, guess, &enough, budget),
    }
}

/// The greatest distance between the two ends of an exit, as a share of `scale` if there is one.
fn exit_width<N: Real>(graph: &Graph<N>, scale: impl Fn(&N) -> Option<N>) -> N {
    let exits = graph.nodes().filter(|&node| graph.role(node) == Role::Exit);
    let ends = exits.map(|node| Side::BOTH.map(|side| graph.payoff(node, side)));
    greatest(ends.filter(|[lower, upper]| lower != upper).map(|[lower, upper]| {
        let width = upper.minus(lower);
        scale(upper).map_or(width.clone(), |scale| width.over(&scale))
    }))
}

/// Whether the bounds are within `tolerance` of as close as those of the exits let them be. A
/// relative tolerance goes only as far down as the type `End` can follow.
fn is_tight<N: Real, End: Real>(graph: &Graph<N>, found: &Outcome<N>, tolerance: &N) -> bool {
    let inherited = exit_width(graph, |upper| graph.is_relative.then(|| upper.clone()));
    let tiny = N::of(&End::underflow(), Side::Minimiser, graph.grain.digits);
    let million = graph.grain.whole(1 << 20);
    let (tiny, one) = (tiny.times(&million.times(&million)), graph.grain.whole(1));
    let is_inner = |&node: &_| !graph.is_way_out(node) && found.infinite_for(node).is_none();
    graph.nodes().filter(is_inner).all(|node| {
        let [lower, upper] = found.bounds(node);
        let allowed = match graph.is_relative {
            true => inherited.plus(tolerance).times(upper).plus(&tiny),
            false => greatest([one.clone(), lower.size()]).times(tolerance).plus(&inherited),
        };
        upper.minus(lower) <= allowed
    })
}
