//! Works out what a file of version 2 leaves out, as its format defines it: the bounds of the positions
//! that it does not store, and the plays that are not binding.
//!
//! Nothing here is trusted. The records that result are checked like those of version 1.

use std::collections::BTreeMap;

use bestchance_lang::program::{DecisionId, Position};
use bestchance_lang::{Unfolder, Value};
use bestchance_solver::{
    Account, Arithmetic, Budget, Fraction, Intervals, Limit, Numeral, Phase, Play, Progress, Side,
    Storable, WideIntervals, Worth,
};

use super::claims::Gain;
use super::component::evenly;
use super::propose::best_mix;
use super::table::{Place, Table};
use super::turn::{Ties, Tree, unfold};
use crate::error::Error;
use crate::head::Numbers;
use crate::names::Sight;
use crate::record::{Entry, Record};

/// How far a position has come.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// The file has its bounds.
    Stored,
    /// It has none yet.
    Unseen,
    /// It waits for those of its successors.
    Open,
    Done,
}

/// A position that waits.
struct Frame {
    place: Place,
    tree: Tree,
    /// The number by which the tree names each sight.
    sights: BTreeMap<Sight, usize>,
    /// The successors that have not been looked at.
    successors: Vec<Place>,
    _account: Account,
}

/// Gives `table` a whole record for each position that play reaches from `roots`, or from one in it.
pub(super) fn complete(
    table: &mut Table,
    unfolder: &mut Unfolder,
    roots: &[Position],
    budget: &Budget,
) -> Result<(), Error> {
    let (stored, mut account) = (table.len(), budget.account());
    let mut opener = Opener {
        states: vec![State::Stored; stored],
        table,
        sights: BTreeMap::new(),
        successors: Vec::new(),
    };
    roots.iter().try_for_each(|root| opener.place(root).map(drop))?;
    let mut frames = Vec::new();
    for first in 0..opener.table.len() as Place {
        if opener.states[first as usize] != State::Done {
            frames.push(opener.open(unfolder, first, budget)?);
        }
        while let Some(frame) = frames.last_mut() {
            let Some(next) = frame.successors.pop() else {
                let frame = frames.pop().expect("there is one");
                opener.close(frame, budget)?;
                continue;
            };
            match opener.states[next as usize] {
                State::Stored | State::Done => {}
                State::Open => {
                    return Err(opener.table.wrong(next, "it lies on a cycle that has no bounds"));
                }
                State::Unseen => {
                    account.reserve(&mut frames, 1)?;
                    frames.push(opener.open(unfolder, next, budget)?);
                }
            }
        }
    }
    Ok(())
}

struct Opener<'t, 'a> {
    table: &'t mut Table<'a>,
    states: Vec<State>,
    /// Those of the turn that is being read.
    sights: BTreeMap<Sight, usize>,
    successors: Vec<Place>,
}

impl Ties for Opener<'_, '_> {
    fn place(&mut self, next: &Position) -> Result<Place, Error> {
        let place = match self.table.find(next) {
            Some(place) => place,
            None => self.table.add(next, Record::bare(Worth::Infinite(Side::Minimiser)))?,
        };
        self.states.resize(self.table.len(), State::Unseen);
        self.successors.push(place);
        Ok(place)
    }

    fn entry(&mut self, id: DecisionId, seen: &[Value], _: usize) -> Result<usize, Error> {
        let next = self.sights.len();
        Ok(*self.sights.entry(Sight::of(&self.table.program.decisions[id.0], seen)).or_insert(next))
    }
}

impl Opener<'_, '_> {
    fn open(
        &mut self,
        unfolder: &mut Unfolder,
        place: Place,
        budget: &Budget,
    ) -> Result<Frame, Error> {
        budget.check_time()?;
        let mut account = budget.account();
        let steps = unfold(self.table, unfolder, place, &mut account)?;
        account.charge(steps.len() * (size_of::<Tree>() + 16))?;
        self.successors.clear();
        let tree = Tree::of(steps, self.table.program, self)?;
        if self.states[place as usize] == State::Unseen {
            self.states[place as usize] = State::Open;
        }
        let (sights, successors) =
            (std::mem::take(&mut self.sights), std::mem::take(&mut self.successors));
        Ok(Frame { place, tree, sights, successors, _account: account })
    }

    /// Completes the record of a position whose successors all have bounds.
    fn close(
        &mut self,
        Frame { place, tree, sights, .. }: Frame,
        budget: &Budget,
    ) -> Result<(), Error> {
        let (table, mut plays) = (&*self.table, vec![None; sights.len()]);
        let mut record = table.record(place).clone();
        let is_stored = self.states[place as usize] == State::Stored;
        if !is_stored || record.entries.len() < sights.len() {
            let mut gain = |side| Greedy { table, side, plays: &mut plays, budget }.gain(&tree);
            let gains = [gain(Side::Maximiser)?, gain(Side::Minimiser)?];
            if !is_stored {
                record.worth = rounded(table, gains);
            }
        }
        let missing = sights.into_iter().filter(|(sight, _)| record.find(sight).is_none());
        let missing = missing.filter_map(|(sight, number)| {
            Some(Entry { sight, play: plays[number].take()?, is_binding: false })
        });
        let mut missing = Vec::from_iter(missing);
        record.entries.append(&mut missing);
        record.entries.sort_by(|a, b| a.sight.cmp(&b.sight));
        if !is_stored {
            self.states[place as usize] = State::Done;
        }
        budget.report(Progress::new(Phase::Exploring, table.len() as u64));
        Ok(self.table.replace(place, record)?)
    }
}

/// The bounds that the two sides' `gains` give, rounded outward to the file's numbers.
fn rounded(table: &Table, gains: [Gain; 2]) -> Worth<[Numeral; 2]> {
    let end = |gain: Fraction, side: Side| {
        let value = table.turned(gain, side);
        let ends = match table.numbers {
            Numbers::Exact => return Numeral::Fraction(value),
            Numbers::Doubles => Intervals.numerals(&Intervals.value(&value)),
            // A solver's difference may have one digit more than its numbers.
            Numbers::Long(digits) => WideIntervals::new(digits + 1)
                .numerals(&WideIntervals::new(digits + 1).value(&value)),
        };
        ends[side as usize].clone()
    };
    match gains {
        [Gain::Finite(own), Gain::Finite(other)] => {
            Worth::Finite([end(own, Side::Maximiser), end(other, Side::Minimiser)])
        }
        [Gain::Most, _] | [_, Gain::Least] => Worth::Infinite(Side::Maximiser),
        _ => Worth::Infinite(Side::Minimiser),
    }
}

/// Plays for the best bound of one side.
struct Greedy<'a> {
    table: &'a Table<'a>,
    side: Side,
    /// By the number of their sight.
    plays: &'a mut [Option<Play>],
    budget: &'a Budget,
}

impl Greedy<'_> {
    fn gains(&mut self, trees: &[Tree]) -> Result<Vec<Gain>, Limit> {
        trees.iter().map(|tree| self.gain(tree)).collect()
    }

    fn gain(&mut self, tree: &Tree) -> Result<Gain, Limit> {
        let Self { table, side, .. } = *self;
        Ok(match tree {
            Tree::End(payoff) => Gain::Finite(table.turned(payoff.clone(), side)),
            Tree::Next { score, to, passes } => {
                let claim = table.claim(*to, if *passes { side.other() } else { side });
                if side == Side::Maximiser { claim.plus(score) } else { claim.plus(&-score) }
            }
            Tree::Roll(weights, branches) => {
                let even = Vec::from_iter(evenly(branches).take_while(|_| weights.is_none()));
                let weights = weights.as_deref().unwrap_or(&even);
                Gain::mean(weights.iter().zip(self.gains(branches)?), &table.endless(side))
            }
            Tree::Open(owner, sight, moves) => {
                let mut gains = self.gains(moves)?;
                let chooser = if *owner == side { Side::Maximiser } else { Side::Minimiser };
                let place = chooser.best(0..gains.len(), |&place| &gains[place]);
                if *owner == side {
                    self.plays[*sight] = Some(Play::Move(place));
                }
                gains.swap_remove(place)
            }
            Tree::Hidden(sights, rows) => {
                let mut rows =
                    rows.iter().map(|row| self.gains(row)).collect::<Result<Vec<_>, _>>()?;
                if side == Side::Minimiser {
                    let column = |place: usize| rows.iter().map(|row| row[place].clone()).collect();
                    rows = (0..rows[0].len()).map(column).collect();
                }
                let (gain, mix) = best_mix(rows, self.budget)?;
                self.plays[sights[side as usize]] = Some(Play::Mix(mix));
                gain
            }
        })
    }
}
