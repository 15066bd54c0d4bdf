//! Looks for the least and the greatest value of each wide field, by best-first search toward each.

use std::collections::BinaryHeap;
use std::rc::Rc;

use bestchance_solver::{Account, Budget, Tape};
use hashbrown::HashMap;

use super::{Prober, holds_integers, successors};
use crate::ir::{FieldId, Ranges};
use crate::layout::Layout;

/// A field with no more values keeps its range.
const NARROW: u64 = 64;
/// The most fields that are looked at.
const MOST_FIELDS: usize = 16;
/// The search ends after this many rounds in which no end has moved.
const PATIENCE: usize = 200;

/// The search for both ends of one field.
struct Goal {
    id: FieldId,
    /// These are for the least value, as its complement, and for the greatest.
    best: [Option<i64>; 2],
    /// The positions by how far they go, the newest first.
    waiting: [BinaryHeap<(i64, usize)>; 2],
    /// The round in which an end last moved.
    moved: usize,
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
                    (goal.best[side], goal.moved) = (value, self.round);
                }
            }
        }
    }

    /// Writes the turn of the position with this `number`, unless that has been done.
    fn expand(&mut self, prober: &mut Prober, number: usize, tape: &mut Tape) -> Option<bool> {
        let Some(key) = self.keys[number].take() else { return Some(false) };
        prober.write(&key, tape)?;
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
            while let Some((_, number)) = self.goals[goal].waiting[side].pop()
                && !self.expand(prober, number, tape)?
            {}
        }
        match self.keys.iter().rposition(Option::is_some) {
            Some(newest) => self.expand(prober, newest, tape),
            None => Some(false),
        }
    }
}

/// The values that were seen of each wide field of the first so many `rules`, where they fill less than half of
/// its range and have stopped spreading. It gives nothing if it has seen all of play.
pub(super) fn find(
    prober: &mut Prober,
    (rules, roots, sample): (usize, &[Vec<u64>], &[Vec<u64>]),
    (tape, budget): (&mut Tape, &Budget),
) -> Option<Ranges> {
    let (layout, mut goals) = (prober.layout, Vec::new());
    // The fields of afterstates lead the search on to the others.
    for (rule, own) in layout.rules.iter().enumerate() {
        let wide =
            own.fields.iter().enumerate().filter(|it| holds_integers(it.1) && it.1.width > NARROW);
        goals.extend(wide.map(|it| Goal {
            id: (rule, it.0),
            best: [None; 2],
            waiting: Default::default(),
            moved: 0,
        }));
    }
    goals.truncate(MOST_FIELDS);
    let mut search = Search {
        layout,
        goals,
        numbers: HashMap::new(),
        keys: Vec::new(),
        round: 0,
        account: budget.account(),
    };
    roots.iter().chain(sample).for_each(|key| search.add(key));
    let is_open = |goal: &Goal| goal.id.0 < rules && !goal.is_filled(layout);
    while search.goals.iter().any(|goal| is_open(goal) && search.round < goal.moved + PATIENCE) {
        match search.advance(prober, tape) {
            Some(has_more) => has_more.then_some(())?,
            None => break,
        }
    }
    let is_settled = |goal: &&Goal| {
        is_open(goal) && search.round >= goal.moved + PATIENCE.min(search.round / 2 + 1)
    };
    Some(
        search
            .goals
            .iter()
            .filter(is_settled)
            .filter_map(|it| Some((it.id, it.range()?)))
            .collect(),
    )
}
