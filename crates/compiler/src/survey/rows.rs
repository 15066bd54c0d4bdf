//! Chooses the field that rows run along, by comparing the turns of neighbours in each direction.
//!
//! A good field leaves a turn the same for long runs, and moves its successors along their own rows.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use bestchance_lang::Type;
use bestchance_solver::{Budget, Kind, Tape};

use super::Prober;
use crate::ir::{Program, Ranges};

/// The positions of each rule, and the fields, that are tried.
const MOST_POSITIONS: usize = 24;
const MOST_FIELDS: usize = 6;
/// What a successor that crosses rows costs beside the rules running once more. It may rule rows out.
const CROSSING: f64 = 2.0;

/// What neighbours in one field have shown.
#[derive(Default)]
struct Trial {
    field: usize,
    range: (i64, i64),
    width: u64,
    pairs: usize,
    /// The pairs whose turns are alike, and the successors of those.
    alike: usize,
    successors: usize,
    crossings: usize,
    /// The pairs that are alike but for their weights, which may drift.
    drifting: usize,
    /// How the steps of all those pairs within the rule change its other fields.
    steps: BTreeSet<Vec<Ordering>>,
}

impl Trial {
    /// The share of positions at which a run ends.
    fn unsteadiness(&self) -> f64 {
        let differing = (self.pairs - self.alike + 1) as f64 / (self.pairs + 1) as f64;
        differing.max(1.0 / self.width as f64)
    }

    fn is_steady(&self) -> bool {
        self.unsteadiness() <= 0.5
    }

    fn may_drift(&self) -> bool {
        2 * (self.alike + self.drifting) > self.pairs
    }

    /// Whether no steps lead from row to row in a circle: some field goes only one way, and so does
    /// another in the steps that keep it, and so on.
    fn has_order(&self) -> bool {
        let mut steps =
            Vec::from_iter(self.steps.iter().filter(|it| it.iter().any(|it| it.is_ne())));
        while let Some(first) = steps.first() {
            let goes = |field: usize, way| steps.iter().any(|step| step[field] == way);
            let is_one_way =
                |&field: &usize| goes(field, Ordering::Less) != goes(field, Ordering::Greater);
            let Some(field) = (0..first.len()).find(is_one_way) else { return false };
            steps.retain(|step| step[field].is_eq());
        }
        true
    }

    fn cost(&self) -> f64 {
        self.unsteadiness() + CROSSING * self.crossings as f64 / self.successors.max(1) as f64
    }
}

/// The field for each of the author's rules that has one with runs.
pub(super) fn choose(
    program: &Program,
    prober: &mut Prober,
    (sample, seen): (&[Vec<u64>], &Ranges),
    budget: &Budget,
) -> BTreeMap<usize, usize> {
    let (layout, mut chosen) = (prober.layout, BTreeMap::new());
    let tapes = &mut [(); 2].map(|()| Tape::new(layout.key_words, budget));
    for (id, rule) in layout.rules[..program.source.rules.len()].iter().enumerate() {
        let trial = |field: usize| {
            let own = Some(&rule.fields[field]).filter(|it| it.field.ty == Type::Int)?;
            let (low, high) = seen.get(&(id, field)).copied().or(own.field.range)?;
            let width =
                high.checked_sub(low).and_then(|it| u32::try_from(it).ok()).filter(|&it| it > 0)?;
            Some(Trial {
                field,
                range: (low, high),
                width: u64::from(width) + 1,
                ..Trial::default()
            })
        };
        let mut trials = Vec::from_iter((0..rule.fields.len()).rev().filter_map(trial));
        trials.sort_by_key(|trial| std::cmp::Reverse(trial.width));
        trials.truncate(MOST_FIELDS);
        let keys = Vec::from_iter(sample.iter().filter(|key| layout.rule_of(key).0 == id));
        let is_open = trials.len() > 1 || !seen.is_empty();
        for key in
            keys.iter().step_by(keys.len().div_ceil(MOST_POSITIONS).max(1)).filter(|_| is_open)
        {
            if compare(program, prober, (key, &mut trials), tapes).is_none() {
                return chosen;
            }
        }
        // A turn does not show whether rows would cut across cycles, so the widest gives way only if it has no runs.
        let widest = trials.first().filter(|it| it.is_steady());
        let steady = trials.iter().filter(|it| it.is_steady());
        let best = widest.or_else(|| steady.min_by(|a, b| a.cost().total_cmp(&b.cost())));
        let drifting = || {
            trials
                .iter()
                .filter(|it| it.may_drift() && it.has_order())
                .min_by_key(|it| it.crossings)
        };
        chosen.extend(best.or_else(drifting).map(|it| (id, it.field)));
    }
    chosen
}

/// Adds the turns of two neighbours at about `key` to each trial.
fn compare(
    program: &Program,
    prober: &mut Prober,
    (key, trials): (&[u64], &mut [Trial]),
    [own, other]: &mut [Tape; 2],
) -> Option<()> {
    let (layout, rule) = (prober.layout, prober.layout.rule_of(key).0);
    for trial in trials {
        let (slot, mut key) = (layout.rules[rule].fields[trial.field].slots[0], key.to_vec());
        // Play is often at an end of the row, where the turn is seldom the usual one.
        let (low, high) = trial.range;
        let value = slot.read(&key).min(high.saturating_sub(2)).max(low + 1).min(high - 1);
        for (value, tape) in [(value, &mut *own), (value + 1, &mut *other)] {
            key[slot.word] &= !(slot.mask() << slot.shift);
            slot.write(value, &mut key);
            prober.write(&key, tape)?;
        }
        trial.pairs += 1;
        if let Some(crossings) = crossings(program, prober, (&key, trial.field), [own, other]) {
            match own.nodes().all(|node| own.weight(node) == other.weight(node)) {
                true => trial.alike += 1,
                false => trial.drifting += 1,
            }
            trial.successors += super::successors(own).count();
            trial.crossings += crossings;
            let fields = layout.rules[rule].fields.iter().enumerate();
            let slots = fields.filter(|it| it.0 != trial.field).flat_map(|it| &it.1.slots);
            let step = |next| slots.clone().map(|it| it.read(next).cmp(&it.read(&key))).collect();
            let within = super::successors(other).filter(|next| layout.rule_of(next).0 == rule);
            trial.steps.extend(within.map(step));
        }
    }
    Some(())
}

/// If two turns are alike but for their weights, and no field of a successor differs by more than 1: how many successors differ
/// in any way but a rise in the `varied` field, or in what another rule has for it. The `other` is at `key`.
fn crossings(
    program: &Program,
    prober: &Prober,
    (key, varied): (&[u64], usize),
    [own, other]: [&Tape; 2],
) -> Option<usize> {
    (own.end() == other.end()).then_some(())?;
    let own_rule = prober.layout.rule_of(key).0;
    let (meaning, mut count) = (program.rules[own_rule].meanings[varied], 0);
    for node in own.nodes() {
        let mark = |tape: &Tape| match tape.kind(node) {
            kind @ (Kind::End | Kind::Score) => (kind, tape.amount(node).0),
            kind @ (Kind::Goto | Kind::Pass) => {
                (kind, prober.layout.rule_of(tape.key(node)).0 as u64)
            }
            kind => (kind, 0),
        };
        let (kind, rule) = Some(mark(own)).filter(|&it| it == mark(other))?;
        if !kind.is_successor() || own.key(node) == other.key(node) {
            continue;
        }
        let (fields, mut crosses) = (&prober.layout.rules[rule as usize].fields, false);
        for (place, field) in fields.iter().enumerate() {
            let is_along = program.rules[rule as usize].meanings[place] == meaning;
            for slot in &field.slots {
                let rise = slot.read(other.key(node)).wrapping_sub(slot.read(own.key(node)));
                (rise == 0 || rise.unsigned_abs() == 1 && field.field.ty == Type::Int)
                    .then_some(())?;
                let is_across = rise < 0 || rise > 0 && !is_along;
                // Fields that only swap their values are likely to stay in their stage, which ends every run.
                let is_swap = || {
                    let (row, next) = (fields[varied].slots[0], other.key(node));
                    slot.read(next) == row.read(key) && row.read(next) == slot.read(key)
                };
                (!(is_across && rule as usize == own_rule && is_swap())).then_some(())?;
                crosses |= is_across;
            }
        }
        count += usize::from(crosses);
    }
    Some(count)
}
