//! Looks for the least and the greatest value of each wide field, by best-first search toward each.

use std::collections::BinaryHeap;
use std::rc::Rc;

use bestchance_solver::{Account, Budget, Tape};
use hashbrown::HashMap;

use super::growth::Records;
use super::{Growth, Prober, holds_integers, successors};
use crate::ir::{Edge, FieldId, Program, Ranges};
use crate::layout::Layout;

/// A field with no more values keeps its range.
const NARROW: u64 = 64;
/// The most fields that are looked at.
const MOST_FIELDS: usize = 16;
/// The search ends after this many rounds in which no end has moved.
const PATIENCE: usize = 200;
/// A field that has seemed to grow without end is followed for at least this many rounds, in case it stops.
const DOUBT: usize = 1000;
/// A search whose fields are on their way to the horizon gets up to this many allowances.
const MOST_ALLOWANCES: usize = 16;

/// What a search has found out about the wide fields of the author's rules.
#[derive(Default)]
pub(super) struct Extremes {
    /// The values that were seen of each, where they fill less than half of its range and have stopped spreading.
    pub settled: Ranges,
    /// The same where they have not stopped.
    pub spreading: Ranges,
    pub growth: Growth,
    /// The positions that it would go on from to follow the growing fields further.
    pub onward: Vec<Vec<u64>>,
    /// Whether it has seen all of play.
    pub is_whole: bool,
}

/// The search for both ends of one field.
struct Goal {
    id: FieldId,
    /// These are for the least value, as its complement, and for the greatest.
    best: [Option<i64>; 2],
    /// The positions by how far they go, the newest first.
    waiting: [BinaryHeap<(i64, usize)>; 2],
    /// The round in which each end last moved.
    moved: [usize; 2],
    /// Kept if the field may grow without end.
    records: Option<[Records; 2]>,
}

impl Goal {
    fn range(&self) -> Option<(i64, i64)> {
        Some((!self.best[0]?, self.best[1]?))
    }

    /// Whether play has filled so much of the declared range that this will stay.
    fn is_filled(&self, layout: &Layout) -> bool {
        let width = layout.rules[self.id.0].fields[self.id.1].width;
        self.range().is_some_and(|(low, high)| high.abs_diff(low) >= width / 2)
    }
}

struct Search<'a> {
    layout: &'a Layout,
    program: &'a Program,
    horizon: u64,
    goals: Vec<Goal>,
    numbers: HashMap<Rc<[u64]>, usize>,
    /// Each key, until its turn has been written.
    keys: Vec<Option<Rc<[u64]>>>,
    round: usize,
    account: Account,
}

impl Search<'_> {
    fn add(&mut self, key: &[u64]) {
        if self.numbers.contains_key(key) {
            return;
        }
        let (number, rule, own) =
            (self.keys.len(), self.layout.rule_of(key).0, Rc::<[u64]>::from(key));
        self.numbers.insert(own.clone(), number);
        self.keys.push(Some(own));
        for goal in self.goals.iter_mut().filter(|goal| goal.id.0 == rule) {
            let items = || self.layout.rules[rule].fields[goal.id.1].unpack(key);
            for (side, value) in
                [items().min().map(|least| !least), items().max()].into_iter().enumerate()
            {
                goal.waiting[side].extend(value.map(|value| (value, number)));
                if value > goal.best[side] {
                    (goal.best[side], goal.moved[side]) = (value, self.round);
                    if let Some((records, value)) = goal.records.as_mut().zip(value) {
                        let record = i128::from(value) + i128::from(side == 0);
                        records[side].add(
                            record,
                            || self.layout.position(key),
                            (self.program, self.horizon),
                        );
                    }
                }
            }
        }
    }

    /// Writes the turn of the position with this `number`, unless that has been done.
    fn expand(&mut self, prober: &mut Prober, number: usize, tape: &mut Tape) -> Option<bool> {
        let Some(key) = self.keys[number].clone() else { return Some(false) };
        prober.write(&key, tape)?;
        self.keys[number] = None;
        successors(tape).for_each(|next| self.add(next));
        let bytes = self.keys.len() * (96 + size_of_val(&*key) + 32 * self.goals.len());
        self.account.charge(bytes - self.account.held()).ok()?;
        Some(true)
    }

    /// Goes one turn toward each end, and one on from the newest position, which may be of another kind.
    /// Tells whether there was any turn left to write.
    fn advance(&mut self, prober: &mut Prober, tape: &mut Tape) -> Option<bool> {
        self.round += 1;
        for (goal, side) in (0..self.goals.len()).flat_map(|goal| [(goal, 0), (goal, 1)]) {
            // A position stays in its heaps until its turn has been written, as the search may go on later.
            while let Some(&(_, number)) = self.goals[goal].waiting[side].peek()
                && !self.expand(prober, number, tape)?
            {
                self.goals[goal].waiting[side].pop();
            }
        }
        match self.keys.iter().rposition(Option::is_some) {
            Some(newest) => self.expand(prober, newest, tape),
            None => Some(false),
        }
    }

    /// Whether an end that last `moved` in this round seems to have stopped.
    fn has_stopped(&self, moved: usize) -> bool {
        self.round >= moved + PATIENCE.min(self.round / 2 + 1)
    }

    /// Whether more of the search may yet show that a field grows without end.
    fn is_on_its_way(&self) -> bool {
        let ends = self.goals.iter().flat_map(|goal| goal.records.iter().flatten().zip(goal.moved));
        self.round > PATIENCE
            && ends.into_iter().any(|(records, moved)| {
                !self.has_stopped(moved)
                    && !records.repeats
                    && records.may_pass(self.horizon, MOST_ALLOWANCES as i128)
            })
    }

    /// Adds the ends of `goal` that seem to grow without end to what is `found`. They may have stopped only
    /// if the search `has_overflowed`.
    fn add_edges(&self, goal: &Goal, has_overflowed: bool, found: &mut Extremes) {
        const ONWARD: usize = 8;
        for (side, records) in goal.records.iter().flatten().enumerate() {
            let has_stopped = found.is_whole || self.has_stopped(goal.moved[side]);
            if records.repeats && (has_overflowed || !has_stopped) {
                found.growth.edges.push(records.edge(goal.id, if side == 0 { -1 } else { 1 }));
                let mut heap = goal.waiting[side].clone();
                let waiting = std::iter::from_fn(|| heap.pop());
                found.onward.extend(
                    waiting.filter_map(|it| self.keys[it.1].as_deref()).take(ONWARD).map(Vec::from),
                );
            }
        }
    }
}

/// Searches play from the `roots` and the `sample`. It looks for fields that grow without end only if it is given the
/// [horizon](super::growth::horizon). If there are `suspects`, it spends its whole allowance on following those.
pub(super) fn find(
    (program, prober): (&Program, &mut Prober),
    (roots, sample, horizon): (&[Vec<u64>], &[Vec<u64>], Option<u64>),
    suspects: &[Edge],
    (tape, budget): (&mut Tape, &Budget),
) -> Extremes {
    let (layout, rules, mut goals) = (prober.layout, program.source.rules.len(), Vec::new());
    // The fields of afterstates lead the search on to the others.
    for (rule, own) in layout.rules.iter().enumerate() {
        let wide =
            own.fields.iter().enumerate().filter(|it| holds_integers(it.1) && it.1.width > NARROW);
        goals.extend(wide.map(|(place, field)| {
            Goal {
                id: (rule, place),
                best: [None; 2],
                waiting: Default::default(),
                moved: [0; 2],
                records: horizon
                    .filter(|_| rule < rules && field.declared.is_none())
                    .map(|_| Default::default()),
            }
        }));
    }
    let is_suspect = |goal: &Goal| suspects.iter().any(|it| it.field == goal.id);
    goals.retain(|goal| suspects.is_empty() || goal.id.0 >= rules || is_suspect(goal));
    goals.truncate(MOST_FIELDS);
    let mut search = Search {
        layout,
        program,
        horizon: horizon.unwrap_or(u64::MAX),
        goals,
        numbers: HashMap::new(),
        keys: Vec::new(),
        round: 0,
        account: budget.account(),
    };
    roots.iter().chain(sample).for_each(|key| search.add(key));
    let (mut found, mut allowances) = (Extremes::default(), 1);
    let is_open = |goal: &Goal| goal.id.0 < rules && !goal.is_filled(layout);
    let moved = |goal: &Goal| goal.moved[0].max(goal.moved[1]);
    let is_moving = |goal: &Goal, round: usize| {
        let is_known = |side: usize| {
            round >= DOUBT
                && suspects.is_empty()
                && goal.records.as_ref().is_some_and(|it| it[side].repeats)
        };
        is_open(goal) && (0..2).any(|side| round < goal.moved[side] + PATIENCE && !is_known(side))
    };
    while !found.is_whole && search.goals.iter().any(|goal| is_moving(goal, search.round)) {
        match search.advance(prober, tape) {
            Some(has_more) => found.is_whole = !has_more,
            None if suspects.is_empty()
                && allowances < MOST_ALLOWANCES
                && search.is_on_its_way() =>
            {
                allowances += 1;
                prober.renew();
            }
            None => break,
        }
    }
    for goal in &search.goals {
        search.add_edges(goal, prober.has_overflowed, &mut found);
        if found.is_whole && goal.records.is_some() {
            found.growth.seen.insert(goal.id, goal.range().unwrap_or((i64::MAX, i64::MIN)));
        }
        let ranges =
            if search.has_stopped(moved(goal)) { &mut found.settled } else { &mut found.spreading };
        ranges.extend(goal.range().filter(|_| is_open(goal)).map(|range| (goal.id, range)));
    }
    found
}
