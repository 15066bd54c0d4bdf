//! A solution as plain data, for a file, and the proof that such data is right.

use bestchance_lang::Diagnostic;
use bestchance_lang::program::Position;
use bestchance_solver::{Fraction, Side};
use foldhash::HashMap;

use super::conduct::{Conduct, Shares};
use super::standpoint::Standpoint;
use crate::solve::compose::{counted_on, midpoints};
use crate::solve::dominance::Dominance;
use crate::solve::form::Form;
use crate::solve::mix::{against_best, bound};
use crate::{Ends, Solution, Stop};

/// The solution of one round, or the value of a position that is handed over.
#[derive(Clone, Debug)]
pub struct Record {
    /// Where the round begins.
    pub position: Position,
    /// Its value.
    pub ends: Ends,
    /// For the maximiser and the minimiser: by history, the moves that are played and how often. It has the
    /// decisions with several moves that the side's own play can come to, depth first.
    pub plays: [Vec<(String, Shares)>; 2],
}

impl Solution {
    /// The record of each round that is solved.
    pub fn records(&self) -> impl Iterator<Item = Result<Record, Stop>> {
        let solved =
            (0..self.rounds.len()).filter_map(|id| Some((id, self.values.ends[id].clone()?)));
        solved.map(|(round, ends)| {
            let form =
                self.rounds[round].as_ref().map(|it| Form::new(it, self.budget())).transpose()?;
            let plays = Side::BOTH
                .map(|side| form.as_ref().map_or(Vec::new(), |it| self.plays(round, it, side)));
            Ok(Record { position: self.positions[round].clone(), ends, plays })
        })
    }

    fn plays(&self, round: usize, form: &Form, side: Side) -> Vec<(String, Shares)> {
        let (mix, tree) = (self.mix(round, side), form.tree(side));
        let (reached, mut plays) = (mix.reached(tree), Vec::new());
        for (fork, (at, _)) in tree.forks.iter().zip(self.decisions(round, side)) {
            if reached[fork.parent as usize] && fork.moves().len() > 1 {
                let played = fork.moves().zip(self.moves(&at)).filter(|it| mix.plays(it.0));
                let shares = played.map(|(it, label)| (label.text.clone(), mix.weight(it)));
                plays.push((self.history(&at), shares.collect()));
            }
        }
        plays
    }

    /// Takes `records` as the solution from `roots`, on trust. It has solved nothing yet.
    pub fn restore(&mut self, roots: &[Position], records: &[Record]) -> Result<(), Stop> {
        for root in roots {
            self.explore(root)?;
        }
        let by_position = HashMap::from_iter(records.iter().map(|it| (&it.position, it)));
        let find = |position: &Position| {
            let lack = || format!("it lacks the round from {}", self.program().show(position));
            by_position.get(position).copied().ok_or_else(|| Diagnostic::new(lack()))
        };
        let records = self.positions.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        self.values.ends = records.iter().map(|it| Some(it.ends.clone())).collect();
        for (round, record) in
            records.into_iter().enumerate().filter(|it| self.rounds[it.0].is_some())
        {
            let form = Form::new(self.round(round), self.budget())?;
            let [high, low] = Side::BOTH.map(|side| {
                // Histories that read the same are taken in their order.
                let mut plays = HashMap::<_, Vec<_>>::default();
                record.plays[side as usize]
                    .iter()
                    .rev()
                    .for_each(|(history, it)| plays.entry(&**history).or_default().push(it));
                let plays = std::cell::RefCell::new(plays);
                let listed = |solution: &Self, at: &Standpoint| {
                    let found =
                        plays.borrow_mut().get_mut(&*solution.history(at)).and_then(Vec::pop);
                    let is_mix = |it: &&Shares| {
                        it.iter().all(|it| it.1 > Fraction::ZERO)
                            && it.iter().fold(Fraction::ZERO, |sum, it| sum + &it.1).is_one()
                    };
                    found.filter(is_mix).cloned().ok_or_else(|| {
                        Diagnostic::new(format!("it has no mix at `{}`", solution.place(at)))
                    })
                };
                self.mix_of(&mut Conduct::Listed(Box::new(listed)), round, &form, side)
            });
            let (mut mixes, middle) = ([high?, low?], midpoints(&self.values.exits(round)));
            Dominance::of(&self.states, self.round(round), &middle)
                .complete(&form, &middle, &mut mixes);
            self.account.charge(mixes.iter().map(|it| it.bytes()).sum())?;
            self.mixes[round] = mixes.map(Some);
        }
        Ok(())
    }

    /// Fails unless each side's mixes secure its ends, in every round. It trusts the ends of what is handed over.
    pub fn verify(&self) -> Result<(), Stop> {
        for component in self.values.components(0..self.rounds.len(), self.budget())? {
            for round in component.members.into_iter().filter(|it| self.rounds[*it].is_some()) {
                let (form, exits) =
                    (Form::new(self.round(round), self.budget())?, self.values.exits(round));
                for side in Side::BOTH {
                    let claim =
                        &self.values.ends[round].as_ref().expect("it is solved")[side as usize];
                    let (mixes, exits) =
                        (against_best(side, self.mix(round, side)), counted_on(&exits, side));
                    let holds = |is_exact| {
                        self.values.proves(
                            side,
                            &bound(&form, mixes, &exits, side, is_exact),
                            claim,
                            component.is_cycle,
                        )
                    };
                    if !holds(false) && !holds(true) {
                        let (position, end) = (
                            self.program().show(&self.positions[round]),
                            ["lower", "upper"][side as usize],
                        );
                        return Err(Diagnostic::new(format!(
                            "its strategy does not secure the {end} bound at {position}"
                        ))
                        .into());
                    }
                }
            }
        }
        Ok(())
    }
}
