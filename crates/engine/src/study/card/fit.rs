//! A beam search for the decision lists of each size that give up least on a sample of decisions.
//!
//! What a strategy loses is the sum, over its decisions, of how often it comes there times what its move gives up. A sample
//! has those visits for another strategy, so a list's cost here only estimates its loss.

use bestchance_solver::{Budget, Limit};

use super::list::{Clause, List, Test, Threshold};
use super::term::Term;
use super::threshold::{Found, Gains, most_gaining};

/// The lists of each size that are kept, and how many are extended. More than are kept may come, as a truth adds no number.
const BEAM: usize = 3;
const MOST_EXTENDED: usize = 5;
/// The most rounds in which a list's tests and actions are fitted in turn.
const MOST_ROUNDS: usize = 4;
/// A test must save this share of the cost.
const LEAST_GAIN: f64 = 1e-3;
/// The share of its losses that counts against the first of two tests.
const LENIENCE: f64 = 0.1;

/// A sample of the decisions of one kind of choice.
pub(super) struct Problem<'a> {
    pub terms: &'a [Term],
    /// For each term, its value at every decision.
    pub columns: Vec<Vec<i64>>,
    /// The text of each action, and what it costs at every decision, times the visits there.
    pub actions: &'a [String],
    pub costs: Vec<Vec<f64>>,
}

/// A list, and its cost.
pub(super) type Fitted = (f64, List);

impl Problem<'_> {
    fn decisions(&self) -> std::ops::Range<usize> {
        0..self.costs[0].len()
    }

    fn holds(&self, tests: &[Test], at: usize) -> bool {
        tests.iter().all(|test| test.holds(|term| self.columns[term][at]))
    }

    /// The place among the `clauses` of the first that holds at a decision, or their number.
    fn first(&self, clauses: &[Clause], at: usize) -> usize {
        clauses.iter().position(|it| self.holds(&it.tests, at)).unwrap_or(clauses.len())
    }

    fn cost_at(&self, clauses: &[Clause], at: usize) -> f64 {
        self.costs[clauses[self.first(clauses, at)].action][at]
    }

    pub fn cost(&self, list: &List) -> f64 {
        self.decisions().map(|at| self.cost_at(&list.0, at)).sum()
    }

    fn gains(&self, gains: impl Iterator<Item = (usize, f64)>) -> Gains<'_> {
        Gains {
            terms: self.terms,
            columns: &self.columns,
            gains: gains.filter(|it| it.1 != 0.0).collect(),
        }
    }

    /// Those of a further test in the clause of `list` at this `place`.
    fn gains_in(&self, List(clauses): &List, place: usize) -> Gains<'_> {
        let reached = self.decisions().filter(|&at| self.first(&clauses[..=place], at) == place);
        self.gains(reached.map(|at| {
            (at, self.cost_at(&clauses[place + 1..], at) - self.costs[clauses[place].action][at])
        }))
    }

    /// `list` without one test, and the gains of what takes its place.
    fn without(&self, list: &List, (clause, test): (usize, usize)) -> (List, Test, Gains<'_>) {
        let mut rest = list.clone();
        let own = rest.0[clause].tests.remove(test);
        let gains = self.gains_in(&rest, clause);
        (rest, own, gains)
    }

    /// `list` with each test and action fitted to the others, and without those that gain next to nothing.
    fn refined(&self, mut list: List) -> Fitted {
        let mut cost = self.cost(&list);
        for _ in 0..MOST_ROUNDS {
            for (clause, test) in list.places() {
                let (_, own, gains) = self.without(&list, (clause, test));
                let other = match own.threshold {
                    Threshold::Constant(_) => Some(gains.constant(own.term)),
                    Threshold::Linear { term, .. } => gains.linear_in(own.term, term),
                    Threshold::Table { term, .. } => gains.table(own.term, term),
                };
                if let Some((_, other)) = other.filter(|it| it.0 > gains.of(&own)) {
                    list.0[clause].tests[test] = other;
                }
            }
            let taken = Vec::from_iter(self.decisions().map(|at| self.first(&list.0, at)));
            for (place, clause) in list.0.iter_mut().enumerate() {
                let own = Vec::from_iter(self.decisions().filter(|&at| taken[at] == place));
                let gain = |action: usize| {
                    (-own.iter().map(|&at| self.costs[action][at]).sum::<f64>(), action)
                };
                let all = [clause.action].into_iter().chain(0..self.costs.len());
                clause.action = most_gaining(all.map(gain)).map_or(clause.action, |it| it.1);
            }
            let before = std::mem::replace(&mut cost, self.cost(&list));
            if cost >= before {
                break;
            }
        }
        loop {
            let mut shorter = Vec::from_iter(
                (1..list.0.len())
                    .map(|place| List([&list.0[..place - 1], &list.0[place..]].concat())),
            );
            for (clause, test) in
                list.places().into_iter().filter(|it| list.0[it.0].tests.len() > 1)
            {
                shorter.push(list.clone());
                shorter.last_mut().into_iter().for_each(|it| drop(it.0[clause].tests.remove(test)));
            }
            match shorter
                .into_iter()
                .map(|it| (self.cost(&it), it))
                .find(|it| it.0 <= cost * (1.0 + LEAST_GAIN))
            {
                Some(found) => (cost, list) = found,
                None => return (cost, list),
            }
        }
    }

    /// The tests against a constant that gain most, the best first.
    fn best_tests(&self, gains: &Gains, count: usize) -> Vec<Found> {
        let mut all = Vec::from_iter((0..self.terms.len()).map(|term| gains.constant(term)));
        all.sort_by(|a, b| b.0.total_cmp(&a.0));
        all.into_iter().take(count).filter(|it| it.0 > 0.0).collect()
    }

    /// The clauses that gain most before the one of `list` at this `place`: with one test, and with two of which
    /// neither need gain alone.
    fn new_clauses(&self, List(clauses): &List, place: usize) -> Vec<Clause> {
        let reached = self.decisions().filter(|&at| self.first(&clauses[..place], at) == place);
        let reached = Vec::from_iter(reached.map(|at| (at, self.cost_at(&clauses[place..], at))));
        let (mut single, mut double) = (Vec::new(), Vec::new());
        for (action, costs) in self.costs.iter().enumerate() {
            let all = || reached.iter().map(|&(at, cost)| (at, cost - costs[at]));
            if all().all(|it| it.1 <= 0.0) {
                continue;
            }
            let tests = self.best_tests(&self.gains(all()), BEAM).into_iter();
            single.extend(tests.map(|(gain, test)| (gain, Clause { tests: vec![test], action })));
            let lenient = self.gains(all().map(|(at, gain)| (at, gain.max(LENIENCE * gain))));
            for (_, first) in self.best_tests(&lenient, 1) {
                let within =
                    self.gains(all().filter(|it| self.holds(std::slice::from_ref(&first), it.0)));
                let tests = self.best_tests(&within, 1).into_iter();
                double.extend(tests.map(|(gain, test)| {
                    (gain, Clause { tests: vec![first.clone(), test], action })
                }));
            }
        }
        single.sort_by(|a, b| b.0.total_cmp(&a.0));
        single
            .into_iter()
            .take(BEAM)
            .chain(most_gaining(double.into_iter()))
            .map(|it| it.1)
            .collect()
    }

    /// The most promising lists that have a little more than `list`.
    fn extensions(&self, list: &List) -> Vec<List> {
        let (mut all, last) = (Vec::new(), list.0.len() - 1);
        for place in [0, last].into_iter().take(1 + last.min(1)) {
            let with = |clause| List([&list.0[..place], &[clause], &list.0[place..]].concat());
            all.extend(self.new_clauses(list, place).into_iter().map(with));
        }
        let mut add = |list: &List, clause: usize, (_, test): Found| {
            let mut longer = list.clone();
            longer.0[clause].tests.push(test);
            all.push(longer);
        };
        for clause in 0..last {
            self.best_tests(&self.gains_in(list, clause), 2)
                .into_iter()
                .for_each(|it| add(list, clause, it));
        }
        let plain = || {
            (0..self.terms.len())
                .filter(|&it| !self.terms[it].is_truth && self.terms[it].parts().is_none())
        };
        for place in list.places() {
            let (rest, own, gains) = self.without(list, place);
            let sides = self.terms[own.term].parts().map_or(vec![own.term], Vec::from);
            let sides = sides.into_iter().filter(|&it| !self.terms[it].is_truth);
            let linear = most_gaining(sides.filter_map(|term| gains.linear(term)));
            let pairs = plain().flat_map(|term| {
                plain().filter(move |&key| key != term).map(move |key| (term, key))
            });
            let table = most_gaining(pairs.filter_map(|(term, key)| gains.table(term, key)));
            let others = linear.into_iter().chain(table).chain(self.best_tests(&gains, 1));
            others.filter(|it| it.0 > gains.of(&own)).for_each(|it| add(&rest, place.0, it));
        }
        all
    }

    /// For each size up to `most`, the best lists that were found of just that size, the best first.
    pub fn search(&self, most: usize, budget: &Budget) -> Result<Vec<Vec<Fitted>>, Limit> {
        let mut beams = vec![Vec::<Fitted>::new(); most + 1];
        let offer = |beams: &mut [Vec<Fitted>], (cost, list): Fitted| {
            let Some(beam) = beams.get_mut(list.size(self.terms, self.actions)) else { return };
            if beam.iter().all(|it| it.0 != cost) {
                beam.insert(beam.partition_point(|it| it.0 < cost), (cost, list));
                beam.truncate(BEAM);
            }
        };
        for list in (0..self.actions.len()).map(List::always) {
            offer(&mut beams, (self.cost(&list), list));
        }
        for size in 0..=most {
            let mut extended = Vec::new();
            while let Some((cost, list)) =
                beams[size].iter().find(|it| !extended.contains(&it.1)).cloned()
                && extended.len() < MOST_EXTENDED
            {
                if cost <= 0.0 {
                    return Ok(beams);
                }
                for longer in self
                    .extensions(&list)
                    .into_iter()
                    .filter(|it| it.size(self.terms, self.actions) <= most)
                {
                    budget.check_time()?;
                    offer(&mut beams, self.refined(longer));
                }
                extended.push(list);
            }
        }
        Ok(beams)
    }
}
