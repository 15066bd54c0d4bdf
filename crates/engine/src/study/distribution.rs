//! A distribution, and what follows from its chances: cumulative chances, deviation and median.
//!
//! All sums are of fractions, so that bounds on the chances give bounds on each figure.

use bestchance_lang::program::RuleId;
use bestchance_solver::{Bounds, Budget, Fraction, Limit};

use super::rows::Datum;
use crate::question::answer::Figure;

/// The chance of each value that something has. Endless play has none.
#[derive(Clone, Debug)]
pub struct Distribution {
    /// What it is of.
    pub of: String,
    /// The values in their order, each with its chance.
    pub outcomes: Vec<(Datum, Figure)>,
    /// The cumulative chances of each outcome if they are numbers, and otherwise nothing.
    pub cumulative: Vec<Cumulative>,
    /// At least the chance of all values that are not listed.
    pub unlisted: f64,
    /// The mean, if the values are numbers and the game is sure to end.
    pub mean: Option<Figure>,
    /// The standard deviation, if there is a mean and unlisted values cannot upset it.
    pub deviation: Option<Figure>,
    /// The median. If the chances divide evenly between two values, it is half way between them.
    pub median: Option<Figure>,
    /// A kind of position where the game can end after a roll, a move or a reckoning, with no word of
    /// what that did to the fields. The expression is then read in the fields as they were before.
    pub ends_early_at: Option<RuleId>,
}

/// The chances of a value together with all on one side of it.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Cumulative {
    /// The chance of this value or a higher one.
    pub at_least: Figure,
    /// The chance of this value or a lower one.
    pub at_most: Figure,
}

/// A lower and an upper bound.
type Ends = [Fraction; 2];

/// The ends of `figure`, unless one is infinite.
fn ends(figure: &Figure) -> Option<Ends> {
    match &figure.exact {
        Some(exact) => Some([exact.clone(), exact.clone()]),
        None => {
            Some([figure.bounds.lower().try_into().ok()?, figure.bounds.upper().try_into().ok()?])
        }
    }
}

/// The figure between these ends, with a fraction if they meet and that `is_wanted`. Ends that
/// differ are cut back to the range of a double, which the caller must look out for.
fn between([lower, upper]: &Ends, is_wanted: bool) -> Figure {
    if lower == upper {
        return Figure::exactly(lower).with_fraction(is_wanted);
    }
    let [lower, upper] = [lower, upper].map(|end| Figure::exactly(end).bounds);
    let [lower, upper] = [lower.lower(), upper.upper()].map(|end| end.clamp(f64::MIN, f64::MAX));
    Figure { bounds: Bounds::of_doubles(lower, upper), exact: None }
}

/// The mean of `numbers` that have these `chances`.
pub(super) fn mean(numbers: &[&Fraction], chances: &[Figure]) -> Figure {
    let mut sum = [Fraction::ZERO; 2];
    for (&number, chance) in numbers.iter().zip(chances) {
        let mut terms = ends(chance).expect("a chance is finite").map(|end| end * number);
        terms.sort();
        sum.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
    }
    between(&sum, chances.iter().all(|chance| chance.exact.is_some()))
}

/// The square root of a variance that lies between two doubles, unless it is too large for one.
pub(super) fn root(lower: f64, upper: f64) -> Option<Figure> {
    let rounded = |square: f64, outward: fn(f64) -> f64| {
        let root = square.max(0.0).sqrt();
        let is_exact =
            Fraction::try_from(root).is_ok_and(|it| Ok(it.sqr()) == square.max(0.0).try_into());
        if is_exact { root } else { outward(root) }
    };
    let bounds =
        || Bounds::of_doubles(rounded(lower, f64::next_down), rounded(upper, f64::next_up));
    (upper < f64::MAX).then(|| Figure { bounds: bounds(), exact: None })
}

impl Distribution {
    /// The distribution with these `outcomes`. Those that are `unlisted` make up the rest if
    /// `is_total`, and otherwise endless play may too.
    pub(super) fn new(
        of: String,
        outcomes: Vec<(Datum, Figure)>,
        (unlisted, is_total): (f64, bool),
        mean: Option<Figure>,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let (cumulative, deviation, median, ends_early_at) = Default::default();
        let mut own =
            Self { of, outcomes, cumulative, unlisted, mean, deviation, median, ends_early_at };
        if own.numbers().is_some() {
            own.cumulative = own.accumulate(is_total, budget)?;
            own.median = own.middle().filter(|_| is_total);
            own.deviation = own.spread(budget)?;
        }
        Ok(own)
    }

    /// The values, if all are numbers.
    pub(super) fn numbers(&self) -> Option<Vec<&Fraction>> {
        self.outcomes.iter().map(|(datum, _)| datum.number()).collect()
    }

    fn is_exact(&self) -> bool {
        self.unlisted == 0.0 && self.outcomes.iter().all(|(_, chance)| chance.exact.is_some())
    }

    /// Each cumulative chance is a sum of chances, and also 1 less the sum of the others.
    fn accumulate(&self, is_total: bool, budget: &Budget) -> Result<Vec<Cumulative>, Limit> {
        let (unlisted, is_exact) =
            (Fraction::try_from(self.unlisted).unwrap_or(Fraction::ONE), self.is_exact());
        let mut account = budget.account();
        // The sums of the chances before each outcome, and at last of all.
        let mut before = vec![[Fraction::ZERO; 2]];
        for (_, chance) in &self.outcomes {
            let ([lower, upper], sum) =
                (ends(chance).expect("a chance is finite"), &before[before.len() - 1]);
            let lower = lower + &sum[0];
            let upper = if is_exact { lower.clone() } else { upper + &sum[1] };
            budget.check_time()?;
            account
                .charge(4 * bestchance_solver::fraction_bytes(&upper) + size_of::<Cumulative>())?;
            before.push([lower, upper]);
        }
        let all = &before[self.outcomes.len()];
        let rest = |part: &Ends| [&all[0] - &part[0], &all[1] - &part[1]];
        let side = |own: &Ends, others: &Ends| {
            if is_exact {
                return Figure::exactly(&own[0]);
            }
            let least =
                if is_total { Fraction::ONE - &others[1] - &unlisted } else { Fraction::ZERO };
            let most = (&own[1] + &unlisted).min(Fraction::ONE - &others[0]);
            between(&[least.max(own[0].clone()), most], false)
        };
        let each = before.windows(2).map(|pair| {
            budget.check_time()?;
            Ok(Cumulative {
                at_least: side(&rest(&pair[0]), &pair[0]),
                at_most: side(&pair[1], &rest(&pair[1])),
            })
        });
        each.collect()
    }

    /// Every median lies from the last value that is surely reached more than half the time, to the
    /// first that is surely not passed more than half the time.
    pub(super) fn middle(&self) -> Option<Figure> {
        let half = Fraction::ONE / Fraction::from(2);
        let is_most = |chance: &Figure| ends(chance).is_some_and(|[lower, _]| lower > half);
        let low = self.cumulative.iter().rposition(|it| is_most(&it.at_least))?;
        let high = self.cumulative.iter().position(|it| is_most(&it.at_most))?;
        let [low, high] = [low, high].map(|place| &self.outcomes[place].0).map(Datum::number);
        let (low, high) = (low?, high?);
        match self.is_exact() {
            true => Some(Figure::exactly(&((low + high) * half))),
            false => Some(between(&[low.clone(), high.clone()], false))
                .filter(|it| f64::MIN < it.bounds.lower() && it.bounds.upper() < f64::MAX),
        }
    }

    /// The variance is the mean square of the distance from any centre, less the square of the
    /// mean's distance from it. A centre near the mean keeps the bounds close.
    fn spread(&self, budget: &Budget) -> Result<Option<Figure>, Limit> {
        let own = self.mean.as_ref().filter(|_| self.unlisted == 0.0).and_then(ends);
        let (Some([low, high]), Some(numbers)) = (own, self.numbers()) else { return Ok(None) };
        let centre = if low == high { Fraction::from(low.floor()) } else { low.clone() };
        let mut sum = [-(high - &centre).sqr(), -(low - &centre).sqr()];
        for (number, (_, chance)) in numbers.into_iter().zip(&self.outcomes) {
            budget.check_time()?;
            let (square, chance) =
                ((number - &centre).sqr(), ends(chance).expect("a chance is finite"));
            sum.iter_mut().zip(chance).for_each(|(sum, chance)| *sum += chance * &square);
        }
        let variance = between(&sum, false).bounds;
        Ok(root(variance.lower(), variance.upper()))
    }

    /// Drops every fraction, and keeps the bounds.
    pub(super) fn round(&mut self) {
        let cumulative =
            self.cumulative.iter_mut().flat_map(|it| [&mut it.at_least, &mut it.at_most]);
        let chances = self.outcomes.iter_mut().map(|(_, chance)| chance).chain(cumulative);
        chances
            .chain(&mut self.mean)
            .chain(&mut self.median)
            .for_each(|figure| figure.exact = None);
    }
}
