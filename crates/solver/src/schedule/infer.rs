//! Guesses an [`Order`] from a few plays at random.
//!
//! The level is a sum of short sums of features, each of which no step of the sample lowers. The part
//! is made of the fields that no step within a level changes, or that such steps only swap. Kinds of
//! position that play passes through in *phases* need not share their fields.

use std::collections::BTreeSet;

use crate::budget::{Budget, Limit};
use crate::model::game::{AnyGame, Halt, landmarks};
use crate::model::key_map::{FieldMap, KeyMap, Passengers};
use crate::model::order::{Feature, Fingerprint, Formula, Lines, Order};
use crate::model::tabulation::Tabulation;
use crate::model::tape::{NodeId, Tape};
use crate::scc::search;

/// The turns that one call of [`Sample::play`] writes, and the steps that it keeps of each.
const TURNS: usize = 256;
const STEPS_PER_TURN: usize = 12;
/// It stops sooner once it has written this many tape words.
const MOST_WORDS: usize = 1 << 18;
/// The names of fields that are looked at, and the sums of features that are tried.
const MOST_NAMES: usize = 48;
const MOST_CANDIDATES: usize = 1 << 17;
/// The further sums of a lexicographic level, and how many times as far as in the sample each may fall.
const MOST_MINOR_SUMS: usize = 2;
const SPARE_FALLS: i128 = 2;
/// Templates repay themselves for a kind with so many different passengers, if one of that many turns has those nodes.
const FEWEST_PASSENGERS: usize = 8;
const MEASURED_TURNS: usize = 16;
const WIDE_TURN: usize = 32;
/// They beat rows in which a successor serves fewer positions than this.
const SHORT_RUN: f64 = 4.0;

/// Steps of play: the key of a position, and then that of a successor.
#[derive(Clone)]
pub(super) struct Sample {
    keys: Vec<u64>,
    key_words: usize,
    /// The state of a generator with a fixed seed, so that every solve finds the same order.
    random: u64,
}

impl Sample {
    pub fn new(key_words: usize) -> Self {
        Self { keys: Vec::new(), key_words, random: 0 }
    }

    pub fn add(&mut self, from: &[u64], to: &[u64]) {
        self.keys.extend(from.iter().chain(to));
    }

    fn below(&mut self, end: usize) -> usize {
        self.random = self.random.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1);
        (((self.random >> 32) * end as u64) >> 32) as usize
    }

    /// Adds the steps along some plays, each from one of `starts`.
    pub fn play(
        &mut self,
        game: &mut AnyGame,
        starts: &[Vec<u64>],
        tape: &mut Tape,
    ) -> Result<(), Limit> {
        let (mut key, mut words, mut successors) = (starts[0].clone(), 0, Vec::new());
        for _ in 0..TURNS {
            tape.set_end(NodeId(0));
            match game.expand(&key, tape) {
                Err(Halt::Limit(limit)) => return Err(limit),
                Err(Halt::Fault(_)) => tape.set_end(NodeId(0)),
                Ok(_) => words += tape.end().0,
            }
            successors.clear();
            successors.extend(tape.nodes().filter(|&node| tape.kind(node).is_successor()));
            let mut next = &starts[self.below(starts.len())][..];
            for drawn in 0..successors.len().min(STEPS_PER_TURN) {
                let node = successors.swap_remove(self.below(successors.len()));
                self.add(&key, tape.key(node));
                next = if drawn == 0 { tape.key(node) } else { next };
            }
            key.copy_from_slice(next);
            if words > MOST_WORDS {
                break;
            }
        }
        Ok(())
    }

    /// Whether the rules are quick all along some of the sample's rows. Play may stay far from
    /// the places where a turn could roll hundreds of dice.
    pub fn has_quick_rows(&self, game: &mut AnyGame, map: &KeyMap, tape: &mut Tape) -> bool {
        let order = Order::new(map, Lines::Rows, &[], &[]);
        let mut counts = vec![0usize; map.kinds.len()];
        self.keys.chunks_exact(self.key_words).all(|key| {
            let count = &mut counts[map.kind.read(key) as usize];
            *count += 1;
            !count.is_power_of_two()
                || landmarks(order.length(key)).all(|place| {
                    let mut key = key.to_vec();
                    order.move_to(place, &mut key);
                    game.is_quick(&key, tape)
                })
        })
    }

    /// Whether rows would spare so little of writing the sample's turns that templates do better.
    pub fn has_short_runs(&self, game: &mut AnyGame, tape: &mut Tape) -> bool {
        let (keys, mut leaves, mut written) = (self.keys.chunks_exact(self.key_words), 0.0, 0.0);
        for key in keys.clone().step_by(keys.len().div_ceil(4 * MEASURED_TURNS).max(1)) {
            tape.set_end(NodeId(0));
            let Ok(run) = game.expand(key, tape) else { continue };
            for node in tape.nodes().filter(|&node| tape.kind(node).is_successor()) {
                leaves += 1.0;
                written += if tape.crosses(node) { 1.0 } else { 1.0 / run as f64 };
            }
        }
        written * SHORT_RUN > leaves
    }

    /// Templates for the kinds whose passengers vary, and whose turns are wide or `may_inline` others.
    pub fn tabulation(
        &self,
        game: &mut AnyGame,
        (map, may_inline): (&KeyMap, bool),
        tape: &mut Tape,
    ) -> Option<Tabulation> {
        let chosen = |kind: usize, inlines: bool| {
            let all = self.keys.chunks_exact(self.key_words);
            let own = all.filter(|key| map.kind.read(key) as usize == kind);
            let Passengers { slots, are_fleeting, .. } = &map.kinds[kind].passengers;
            let passengers =
                own.clone().map(|key| Vec::from_iter(slots.iter().map(|it| it.read(key))));
            let is_wide = |key: &[u64]| {
                tape.set_end(NodeId(0));
                game.expand(key, tape).is_ok() && tape.end().0 >= WIDE_TURN * tape.stride()
            };
            let step = own.clone().count().div_ceil(MEASURED_TURNS).max(1);
            *are_fleeting
                || BTreeSet::from_iter(passengers).len() >= FEWEST_PASSENGERS
                    && (inlines || own.step_by(step).any(is_wide))
        };
        Tabulation::new((map, self.key_words), may_inline, chosen)
    }

    /// The finest order that the sample allows, with short sums of at most `most_terms` features.
    /// With no terms, it is the trivial one. If it `is_lexicographic`, a sum may fall where an earlier one rises.
    pub fn order(
        &self,
        map: &KeyMap,
        lines: Lines,
        (most_terms, is_lexicographic): (usize, bool),
    ) -> Order {
        let trivial = Order::new(map, lines, &[], &[]);
        if most_terms == 0 {
            return trivial;
        }
        let mut keys = self.keys.clone();
        keys.chunks_exact_mut(self.key_words).for_each(|key| _ = trivial.locate(key));
        let steps = keys.chunks_exact(2 * self.key_words).map(|pair| pair.split_at(self.key_words));
        let steps: Vec<_> = steps.filter(|(from, to)| from != to).collect();
        let fields = || map.kinds.iter().flat_map(|kind| &kind.fields);
        let names: BTreeSet<_> = fields().map(|field| field.name).collect();
        let names: Vec<_> = names.into_iter().take(MOST_NAMES).collect();
        let has_items = |name: &&usize| {
            fields().any(|it| {
                it.name == **name && it.slots.len() > 1 && (it.is_counted || it.slots[0].mask > 1)
            })
        };
        let sums = names.iter().map(|&name| Feature::Sum(name));
        let features =
            sums.chain(names.iter().filter(has_items).map(|&name| Feature::Filled(name)));
        let (kind, count) = (|key: &[u64]| trivial.kind(key), map.kinds.len());
        let changes = keys
            .chunks_exact(2 * self.key_words)
            .map(|pair| [kind(pair), kind(&pair[self.key_words..])]);
        let [few, all] = phases(count, &changes.collect());
        let within = |phases: &[usize]| {
            let is_within = |(from, to): &Step| phases[kind(from)] == phases[kind(to)];
            Vec::from_iter(steps.iter().copied().filter(is_within))
        };
        let levelled = |phases: &[usize]| {
            let level =
                level(map, &within(phases), features.clone(), (most_terms, is_lexicographic));
            (Order::new(map, lines, &level, &[]).in_phases(phases), level)
        };
        let flat = |order: &Order, phases: &[usize]| {
            let is_flat = |(from, to): &Step| order.level(from) == order.level(to);
            Vec::from_iter(within(phases).into_iter().filter(is_flat))
        };
        // The entries of a later phase are held until the earlier ones are solved, so phases must earn that.
        let (mut chosen, mut phases) = (levelled(&few), &few);
        if within(&all).len() < within(&few).len() {
            let finer = levelled(&all);
            if flat(&finer.0, &all).len() < flat(&chosen.0, &all).len() {
                (chosen, phases) = (finer, &all);
            }
        }
        let (order, level) = chosen;
        // With one level, play never leaves the part that it starts in, so parts would save nothing.
        if level.is_empty() && lines == Lines::Positions {
            return trivial;
        }
        match flat(&order, phases)[..] {
            [] => order.flattened(),
            ref flat => {
                Order::new(map, lines, &level, &kept_fields(map, flat, &names)).in_phases(phases)
            }
        }
    }
}

/// Two ways to give each of so many kinds a phase, which none of these `changes` of kind lowers. One only
/// sets apart the kinds that play starts from, such as a menu. The other has a phase for each SCC of kinds.
fn phases(count: usize, changes: &BTreeSet<[usize; 2]>) -> [Vec<usize>; 2] {
    let (mut nexts, mut is_entered) = (vec![Vec::new(); count], vec![false; count]);
    for &[from, to] in changes {
        nexts[from].push(to as u32);
        is_entered[to] = true;
    }
    let few = (0..count).map(|kind| usize::from(is_entered[kind] || nexts[kind].is_empty()));
    let (mut search, mut all, mut phase) =
        (search::Search::new(&Budget::unlimited()), vec![0; count], count);
    // A kind that the sample lacks is likely to come late, and the first SCC to be found is the last.
    let mut kinds = Vec::from_iter(0..count as u32);
    kinds.sort_by_key(|&kind| !nexts[kind as usize].is_empty());
    let edges = |kind: u32, done: usize| nexts[kind as usize][done..].iter().map(|&it| Some(it));
    let found = search.reset(count).and_then(|()| {
        search.for_each(kinds.into_iter(), edges, |members, _| {
            phase -= 1;
            members.iter().for_each(|&kind| all[kind as usize] = phase);
            Ok(())
        })
    });
    let few = Vec::from_iter(few);
    [few.clone(), found.map_or(few, |()| all)]
}

type Step<'a> = (&'a [u64], &'a [u64]);

/// What `read` gives before and after each step, with the tool that `make` gives for each kind.
fn readings<Tool, T>(
    map: &KeyMap,
    steps: &[Step],
    make: impl Fn(&[FieldMap]) -> Tool,
    read: impl Fn(&Tool, &[u64]) -> T,
) -> Vec<[T; 2]> {
    let tools: Vec<_> = map.kinds.iter().map(|kind| make(&kind.fields)).collect();
    let at = |key: &[u64]| read(&tools[map.kind.read(key) as usize], key);
    steps.iter().map(|(from, to)| [at(from), at(to)]).collect()
}

/// The features of the level, with their factors.
fn level(
    map: &KeyMap,
    steps: &[Step],
    features: impl Iterator<Item = Feature>,
    (most_terms, is_lexicographic): (usize, bool),
) -> Vec<(Feature, i64)> {
    let changes = |feature| {
        let ends = readings(map, steps, |it| Formula::new(&[(feature, 1)], it), Formula::value);
        ends.into_iter().map(|[before, after]| after.wrapping_sub(before)).collect::<Vec<_>>()
    };
    let columns = features.map(|feature| (feature, changes(feature)));
    let (features, columns): (Vec<_>, Vec<_>) =
        columns.filter(|(_, changes)| changes.iter().any(|&change| change != 0)).unzip();
    let mut changes: Vec<Vec<i64>> = Vec::new();
    let mut met = foldhash::HashSet::default();
    for step in 0..steps.len() {
        let change: Vec<_> = columns.iter().map(|column| column[step]).collect();
        if change.iter().any(|&it| it != 0) && !met.contains(&change) {
            met.insert(change.clone());
            changes.push(change);
        }
    }
    let (mut factors, mut flat) = Search::run(changes.clone(), features.len(), most_terms);
    for _ in 0..if is_lexicographic { MOST_MINOR_SUMS } else { 0 } {
        let (minor, still_flat) = Search::run(flat, features.len(), most_terms);
        let Some(both) = outweighing(&factors, &minor, &changes) else { break };
        (factors, flat) = (both, still_flat);
    }
    features.into_iter().zip(factors).filter(|&(_, factor)| factor != 0).collect()
}

/// The factors of the `minor` sum plus so many times the `major` that each of the `changes` which raises that raises
/// both, with room to spare. There are none if the minor is empty, or they would be large.
fn outweighing(major: &[i64], minor: &[i64], changes: &[Vec<i64>]) -> Option<Vec<i64>> {
    minor.iter().any(|&factor| factor != 0).then_some(())?;
    let rise = |factors: &[i64], change: &[i64]| -> i128 {
        factors.iter().zip(change).map(|(&factor, &it)| i128::from(factor) * i128::from(it)).sum()
    };
    let falls = changes.iter().filter_map(|it| (-rise(minor, it)).checked_div(rise(major, it)));
    let times = i32::try_from(SPARE_FALLS * (falls.max()?.max(0) + 1)).ok()?;
    let both = |(major, minor): (&i64, &i64)| i32::try_from(major * i64::from(times) + minor).ok();
    major.iter().zip(minor).map(|pair| both(pair).map(i64::from)).collect()
}

/// Goes through the sums of features with signs, and keeps each that makes the level finer.
struct Search {
    /// What a step does to each feature, for each different step.
    changes: Vec<Vec<i64>>,
    /// The changes that the level does not see yet.
    flat: Vec<usize>,
    factors: Vec<i64>,
    /// The sum being tried.
    terms: Vec<(usize, i64)>,
    tries_left: usize,
}

impl Search {
    /// The factors of so many `features` that it finds for these `changes`, and the changes that they do not see.
    fn run(
        changes: Vec<Vec<i64>>,
        features: usize,
        most_terms: usize,
    ) -> (Vec<i64>, Vec<Vec<i64>>) {
        let (flat, factors) = ((0..changes.len()).collect(), vec![0; features]);
        let mut search =
            Self { changes, flat, factors, terms: Vec::new(), tries_left: MOST_CANDIDATES };
        (1..=most_terms).for_each(|terms| search.extend(0, terms));
        let flat = search.flat.iter().map(|&step| std::mem::take(&mut search.changes[step]));
        (search.factors, flat.collect())
    }

    /// Tries the sums that have `more` further terms, from feature `first` on.
    fn extend(&mut self, first: usize, more: usize) {
        if more == 0 {
            return self.try_terms();
        }
        for feature in first..self.factors.len() {
            for sign in [1, -1] {
                if self.tries_left > 0 && !self.flat.is_empty() {
                    self.terms.push((feature, sign));
                    self.extend(feature + 1, more - 1);
                    self.terms.pop();
                }
            }
        }
    }

    fn try_terms(&mut self) {
        let Self { changes, flat, factors, terms, tries_left } = self;
        *tries_left -= 1;
        let rise = |change: &[i64]| {
            terms
                .iter()
                .map(|&(feature, sign)| i128::from(change[feature]) * i128::from(sign))
                .sum()
        };
        let rise: &dyn Fn(&[i64]) -> i128 = &rise;
        if changes.iter().all(|change| rise(change) >= 0)
            && flat.iter().any(|&step| rise(&changes[step]) > 0)
        {
            flat.retain(|&step| rise(&changes[step]) == 0);
            terms.iter().for_each(|&(feature, sign)| factors[feature] += sign);
        }
    }
}

/// The names of the fields that `steps` keep: each alone, or in a pair that may swap.
fn kept_fields(map: &KeyMap, steps: &[Step], names: &[usize]) -> Vec<Vec<usize>> {
    let hashes = |&name: &usize| {
        readings(map, steps, |it| Fingerprint::new(&[vec![name]], it), Fingerprint::value)
    };
    let (mut groups, mut changing) = (Vec::new(), Vec::<(usize, Vec<[u64; 2]>)>::new());
    for (&name, own) in names.iter().zip(names.iter().map(hashes)) {
        let swaps_with = |(_, other): &(usize, Vec<[u64; 2]>)| {
            own.iter().zip(other).all(|(a, b)| a[0].wrapping_add(b[0]) == a[1].wrapping_add(b[1]))
        };
        if own.iter().all(|[before, after]| before == after) {
            groups.push(vec![name]);
        } else if let Some(place) = changing.iter().position(swaps_with) {
            groups.push(vec![changing.remove(place).0, name]);
        } else {
            changing.push((name, own));
        }
    }
    groups
}
