//! Proves a file right or wrong, from the rules as the interpreter plays them.
//!
//! Each bound is a claim by one side: that its stored strategy secures so much against any reply.
//! Tarjan's algorithm finds the components, and each is judged once all that it leads to has
//! passed. So the first position blamed is wrong in itself, not for resting on a wrong one.

mod claims;
mod complete;
mod component;
mod propose;
mod table;
mod turn;

use std::sync::Arc;

use bestchance_lang::Unfolder;
use bestchance_lang::program::{Position, Program};
use bestchance_solver::{Account, Budget, Fraction, Numeral, Phase, Progress, Worth};

use self::component::Component;
use self::table::{Place, Table};
use self::turn::Turn;
use crate::error::{Error, Flaw};
use crate::names::Key;
use crate::read::Saved;
use crate::record::Record;

/// What was proved of a file.
#[derive(Clone, Debug)]
pub struct Proof {
    /// Each root, the start first, and the bounds that its value lies between.
    pub roots: Vec<(Position, Worth<[Numeral; 2]>)>,
    /// The positions checked, which are all that the file has or leads to.
    pub positions: u64,
    /// How many of them lie on cycles.
    pub on_cycles: u64,
    /// For how many the solver was trusted, on an infinite value or the lack of a scoring loop.
    pub trusted: u64,
}

/// The records of `saved`, with all that it leaves out, and its roots.
fn load<'a>(
    saved: &mut Saved,
    program: &'a Program,
    unfolder: &mut Unfolder,
    budget: &Budget,
) -> Result<(Table<'a>, Vec<Position>), Error> {
    let mut table = Table::load(saved, program, budget)?;
    let roots = saved.head().roots.iter().map(|root| root.position(program));
    let roots =
        roots.collect::<Option<Vec<_>>>().filter(|roots| roots.starts_with(&program.starts));
    let roots = roots
        .ok_or_else(|| Flaw::Malformed("its roots do not fit its rules").within(saved.path()))?;
    if !saved.is_whole() {
        complete::complete(&mut table, unfolder, &roots, budget)?;
    }
    Ok((table, roots))
}

/// What [`verify`] checks: a whole record for each position that `saved` has or leads to.
pub fn whole_records(
    saved: &mut Saved,
    program: &Arc<Program>,
    budget: &Budget,
) -> Result<Vec<(Key, Record)>, Error> {
    Ok(load(saved, program, &mut Unfolder::new(program.clone(), budget), budget)?.0.into_records())
}

/// Checks that `saved` solves `program`, which is its own [`program`](Saved::program).
pub fn verify(saved: &mut Saved, program: &Arc<Program>, budget: &Budget) -> Result<Proof, Error> {
    let (mut unfolder, mut account) = (Unfolder::new(program.clone(), budget), budget.account());
    let (table, roots) = load(saved, program, &mut unfolder, budget)?;
    account.charge(table.len() * size_of::<Visit>())?;
    let mut search = Search {
        table: &table,
        unfolder,
        visits: vec![Visit::Unseen; table.len()],
        unfinished: Vec::new(),
        proof: Proof { roots: Vec::new(), positions: 0, on_cycles: 0, trusted: 0 },
        account,
    };
    for root in roots {
        let Some(place) = table.find(&root) else {
            return Err(table.wrong_at(&program.show(&root), "it has no record"));
        };
        search.from(place)?;
        let worth = table.record(place).worth.clone();
        let precision = saved.head().precision;
        if worth.finite().is_some_and(|ends| !meets(ends, precision, program)) {
            let why = format!("its bounds are further apart than the precision, {precision:e}");
            return Err(table.wrong(place, &why));
        }
        search.proof.roots.push((root, worth));
    }
    if !saved.is_whole() {
        // A row may hold positions that play cannot reach, and questions about them are answered too.
        (0..table.len() as Place).try_for_each(|place| search.from(place))?;
    }
    match search.visits.iter().position(|visit| *visit == Visit::Unseen) {
        Some(place) => {
            Err(table.wrong(place as Place, "it has a record, but play cannot reach it"))
        }
        None => Ok(search.proof),
    }
}

fn meets(ends: &[Numeral; 2], precision: f64, program: &Program) -> bool {
    let [lower, upper] = ends.each_ref().map(Numeral::fraction);
    let least = if program.objective.is_relative() { Fraction::ZERO } else { Fraction::ONE };
    let scale = least.max(lower.clone()).max(-&upper);
    upper - lower <= scale * Numeral::Double(precision).fraction()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    Unseen,
    /// With its place among the unfinished positions.
    Open(u32),
    Proved,
}

/// An open position.
struct Frame {
    /// Its place among the unfinished positions, and the lowest that it is known to lead to.
    own: usize,
    reaches: usize,
    /// How many of its successors have been dealt with.
    done: usize,
}

struct Search<'a> {
    table: &'a Table<'a>,
    unfolder: Unfolder,
    visits: Vec<Visit>,
    unfinished: Vec<Turn>,
    proof: Proof,
    account: Account,
}

impl Search<'_> {
    /// Proves all that play can reach from `root`.
    fn from(&mut self, root: Place) -> Result<(), Error> {
        let (mut frames, mut account) = (Vec::new(), self.account.budget().account());
        if self.visits[root as usize] == Visit::Unseen {
            frames.push(self.open(root)?);
        }
        while let Some(frame) = frames.last_mut() {
            let Some(&next) = self.unfinished[frame.own].successors.get(frame.done) else {
                let Frame { own, reaches, .. } = *frame;
                frames.pop();
                match frames.last_mut() {
                    Some(waiting) if reaches < own => {
                        waiting.reaches = waiting.reaches.min(reaches)
                    }
                    _ => self.close(own)?,
                }
                continue;
            };
            frame.done += 1;
            match self.visits[next as usize] {
                Visit::Proved => {}
                Visit::Open(other) => frame.reaches = frame.reaches.min(other as usize),
                Visit::Unseen => {
                    account.reserve(&mut frames, 1)?;
                    frames.push(self.open(next)?);
                }
            }
        }
        Ok(())
    }

    fn open(&mut self, place: Place) -> Result<Frame, Error> {
        let (table, own) = (self.table, self.unfinished.len());
        let mut account = self.account.budget().account();
        let steps = turn::unfold(table, &mut self.unfolder, place, &mut account)?;
        self.account.reserve(&mut self.unfinished, 1)?;
        self.unfinished.push(Turn::new(table, place, steps, account)?);
        self.visits[place as usize] = Visit::Open(own as u32);
        Ok(Frame { own, reaches: own, done: 0 })
    }

    /// Judges the component of the unfinished positions from `first` on.
    fn close(&mut self, first: usize) -> Result<(), Error> {
        let (turns, budget) = (&self.unfinished[first..], self.account.budget());
        let member = |place: Place| match self.visits[place as usize] {
            Visit::Open(own) => Some(own as usize - first),
            _ => None,
        };
        let is_cycle = turns.len() > 1 || turns[0].successors.contains(&turns[0].place);
        let component = Component { table: self.table, turns, member: &member, is_cycle, budget };
        let count = turns.len() as u64;
        self.proof.trusted += count * u64::from(component.judge()?);
        self.proof.on_cycles += count * u64::from(is_cycle);
        self.proof.positions += count;
        budget.report(Progress::new(Phase::Verifying, self.proof.positions));
        for turn in self.unfinished.drain(first..) {
            self.visits[turn.place as usize] = Visit::Proved;
        }
        Ok(())
    }
}
