//! Finds the test that gains most on a sample of decisions, for each form of threshold.

use std::collections::BTreeMap;

use super::list::{Slope, Test, Threshold};
use super::term::Term;

/// Wider ranges of values are sorted, and not counted.
const MOST_BUCKETS: u64 = 1 << 12;
/// The most entries of a table.
const MOST_ENTRIES: i64 = 16;
/// The slopes at which every term is tried, as sizes and whether they divide. The best term then gets all up to that size.
const FIRST_SLOPES: [(i64, bool); 4] = [(12, true), (4, true), (1, true), (4, false)];
const STEEPEST: i64 = 20;

/// Some decisions, each by its place in a sample, and what is gained there if a test holds.
pub(super) struct Gains<'a> {
    pub terms: &'a [Term],
    /// For each term, its value at every decision of the sample.
    pub columns: &'a [Vec<i64>],
    pub gains: Vec<(usize, f64)>,
}

/// A test, and what it gains.
pub(super) type Found = (f64, Test);

/// The one of `all` that gains most, and the first of those.
pub(super) fn most_gaining<T>(all: impl Iterator<Item = (f64, T)>) -> Option<(f64, T)> {
    all.reduce(|best, next| if next.0 > best.0 { next } else { best })
}

/// The best threshold for the `items`, each a value and a gain, with what it gains: for those that have not reached it,
/// and for those that have.
fn cuts(items: impl Iterator<Item = (i64, f64)>) -> [(f64, i64); 2] {
    let mut items = Vec::from_iter(items);
    let (least, most) =
        items.iter().fold((i64::MAX, i64::MIN), |(a, b), it| (it.0.min(a), it.0.max(b)));
    if most.abs_diff(least) < MOST_BUCKETS {
        let mut buckets = vec![0.0; most.abs_diff(least) as usize + 1];
        items.iter().for_each(|&(value, gain)| buckets[value.abs_diff(least) as usize] += gain);
        items = (least..=most).zip(buckets).filter(|it| it.1 != 0.0).collect();
    } else {
        items.sort_by_key(|it| it.0);
    }
    // Each sum starts at its own end, as that of the other may hold a penalty which would drown it.
    let totals = || {
        items
            .chunk_by(|a, b| a.0 == b.0)
            .map(|alike| (alike[0].0, alike.iter().map(|it| it.1).sum::<f64>()))
    };
    let running = |sum: &mut f64, (value, gain): (i64, f64)| {
        *sum += gain;
        Some((*sum, value))
    };
    let below = totals().scan(0.0, running).map(|(gain, value)| (gain, value.saturating_add(1)));
    [
        most_gaining([(0.0, least)].into_iter().chain(below)),
        most_gaining(
            [(0.0, most.saturating_add(1))].into_iter().chain(totals().rev().scan(0.0, running)),
        ),
    ]
    .map(|best| best.expect("a test that never holds is among them"))
}

impl Gains<'_> {
    /// What `test` gains.
    pub fn of(&self, test: &Test) -> f64 {
        let held = self.gains.iter().filter(|it| test.holds(|term| self.columns[term][it.0]));
        held.map(|it| it.1).sum()
    }

    /// The best test of `term` less the `rest`, whose `threshold` is made of a constant.
    fn shifted(
        &self,
        term: usize,
        rest: impl Fn(usize) -> i64,
        threshold: impl Fn(i64) -> Threshold,
    ) -> Found {
        let column = &self.columns[term];
        let [below, above] =
            cuts(self.gains.iter().map(|&(at, gain)| (column[at].saturating_sub(rest(at)), gain)));
        let (has_reached, (gain, constant)) =
            if above.0 >= below.0 { (true, above) } else { (false, below) };
        (gain, Test { term, has_reached, threshold: threshold(constant) })
    }

    /// The best test of `term` against a constant.
    pub fn constant(&self, term: usize) -> Found {
        if !self.terms[term].is_truth {
            return self.shifted(term, |_| 0, Threshold::Constant);
        }
        let tests = [true, false].map(|has_reached| Test {
            term,
            has_reached,
            threshold: Threshold::Constant(1),
        });
        most_gaining(tests.into_iter().map(|test| (self.of(&test), test))).expect("there are two")
    }

    fn sloped(
        &self,
        term: usize,
        other: usize,
        slopes: impl Iterator<Item = (i64, bool)>,
    ) -> Option<Found> {
        let slopes =
            slopes.flat_map(|(size, divides)| [1, -1].map(|sign| Slope { size, divides, sign }));
        most_gaining(slopes.map(|slope| {
            let threshold = |constant| Threshold::Linear { constant, term: other, slope };
            self.shifted(term, |at| slope.of(self.columns[other][at]), threshold)
        }))
    }

    /// The best test of `term` against a linear formula in the `other`.
    pub fn linear_in(&self, term: usize, other: usize) -> Option<Found> {
        let dividing = (1..=STEEPEST).map(|size| (size, true));
        self.sloped(term, other, dividing.chain((2..=STEEPEST).map(|size| (size, false))))
    }

    /// About the best test of `term` against a linear formula in any other.
    pub fn linear(&self, term: usize) -> Option<Found> {
        let is_apart = |&other: &usize| {
            other != term
                && !self.terms[other].is_truth
                && self.terms[other].parts().is_none_or(|it| !it.contains(&term))
        };
        let others = (0..self.terms.len()).filter(is_apart);
        let tried = others.filter_map(|other| {
            Some((self.sloped(term, other, FIRST_SLOPES.into_iter())?.0, other))
        });
        self.linear_in(term, most_gaining(tried)?.1)
    }

    /// The best test of `term` against a table by `key`, if that has few values.
    pub fn table(&self, term: usize, key: usize) -> Option<Found> {
        let keys = &self.columns[key];
        let (first, last) = (*keys.iter().min()?, *keys.iter().max()?);
        (2..MOST_ENTRIES).contains(&last.checked_sub(first)?).then_some(())?;
        let mut rows = BTreeMap::<_, Vec<_>>::new();
        self.gains.iter().for_each(|&(at, gain)| {
            rows.entry(keys[at]).or_default().push((self.columns[term][at], gain))
        });
        let rows = Vec::from_iter(
            (first..=last).map(|key| rows.remove(&key).map(|row| cuts(row.into_iter()))),
        );
        most_gaining([true, false].into_iter().filter_map(|has_reached| {
            let own =
                Vec::from_iter(rows.iter().map(|row| row.map(|it| it[usize::from(has_reached)])));
            let length = own.iter().rposition(|row| row.is_some_and(|it| it.0 > 0.0))? + 1;
            // A row that the sample lacks is like the one before it.
            let mut latest = own.iter().flatten().next()?.1;
            let entries = own[..length].iter().map(|row| {
                latest = row.map_or(latest, |it| it.1);
                latest
            });
            let threshold = Threshold::Table {
                term: key,
                first,
                entries: entries.collect(),
                is_whole: length == own.len(),
            };
            Some((own.iter().flatten().map(|it| it.0).sum(), Test { term, has_reached, threshold }))
        }))
    }
}
