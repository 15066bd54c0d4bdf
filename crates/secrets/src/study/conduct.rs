//! Values strategies other than the best: written ones, tables, random play, and the best reply to any of those.

use std::collections::hash_map::Entry;

use bestchance_lang::program::Position;
use bestchance_lang::{Diagnostic, HandWritten, Pick, listing};
use bestchance_solver::{Account, Fraction, Halt, Side};
use foldhash::HashMap;

use super::standpoint::Standpoint;
use crate::game::scene::{History, Infoset, SceneId, ViewId};
use crate::solution::prove;
use crate::solve::compose::{Values, midpoints};
use crate::solve::equilibrium::Aim;
use crate::solve::form::Form;
use crate::solve::mix::Mix;
use crate::{Ends, Solution, Stop};

/// Moves by their texts, each with how often it is played.
pub(super) type Shares = Vec<(String, Fraction)>;

/// What a table plays at a decision.
pub type Listing<'a> = dyn Fn(&Solution, &Standpoint) -> Result<Shares, Diagnostic> + 'a;

/// How one player plays.
pub enum Conduct<'a> {
    /// The best strategy.
    Best,
    /// Each legal move as often.
    Random,
    /// This strategy, which must not depend on what the player has not seen.
    Written(Box<HandWritten>),
    /// As this says.
    Listed(Box<Listing<'a>>),
    /// The best response to the other player, who does not play one.
    Reply,
}

/// A mix for each player in each round, and what they come to together.
pub struct Profile {
    /// The value at the start.
    pub value: Ends,
    /// By round, and by whether the players have changed seats since the start.
    pub(crate) mixes: Vec<[Option<Mix>; 2]>,
    _account: Account,
}

/// What a written strategy does at an information set: each move's share, and last that of the best strategy.
type Picks = Vec<Fraction>;

impl Solution {
    /// The profile of the `conducts` of the maximiser and the minimiser at `start`, which is solved. `ordinary` gives its
    /// value at a position that is handed over, where the players may have changed seats.
    pub fn profile(
        &self,
        start: &Position,
        mut conducts: [Conduct; 2],
        aim: Aim,
        ordinary: &mut dyn FnMut(&Position, bool) -> Result<Ends, Stop>,
    ) -> Result<Profile, Stop> {
        let (root, is_chance, budget) =
            (self.root(start), self.values.is_chance, self.budget().clone());
        let edges = (0..2 * self.rounds.len()).map(|node| {
            let each = |&(next, is_swapped): &(usize, bool)| {
                (2 * next + (node + usize::from(is_swapped)) % 2, is_swapped)
            };
            self.values.edges[node / 2].iter().map(each).collect()
        });
        let mut values =
            Values { edges: edges.collect(), ends: vec![None; 2 * self.rounds.len()], is_chance };
        let (mut mixes, mut account) = (vec![[None, None]; values.ends.len()], budget.account());
        let mut evaluate = |node: usize, exits: &[Ends], aim: Aim, _: &[Side]| {
            let (id, own) = (node / 2, &mut mixes[node]);
            let Some(round) = &self.rounds[id] else {
                return ordinary(&self.positions[id], node % 2 == 1);
            };
            let is_exact = aim.needs_fractions();
            let (form, mut replier) = (Form::new(round, &budget)?, None);
            for side in Side::BOTH {
                match &mut conducts[(side as usize + node) % 2] {
                    Conduct::Reply => replier = Some(side),
                    conduct if own[side as usize].is_none() => {
                        account.charge(2 * size_of::<Fraction>() * form.tree(side).sequences)?;
                        own[side as usize] = Some(self.mix_of(conduct, id, &form, side)?);
                    }
                    _ => {}
                }
            }
            let given = Side::BOTH
                .map(|side| own[side as usize].as_ref().filter(|_| Some(side) != replier));
            let ends = Side::BOTH
                .map(|side| prove((round, &form), given, (exits, is_chance), side, is_exact));
            if let Some(side) = replier {
                let plan = given[side.other() as usize]
                    .expect("one has a mix")
                    .plan::<f64>(form.tree(side.other()));
                own[side as usize] = Some(Mix::response(&form, side, &midpoints(exits), &plan));
            }
            Ok(ends)
        };
        values.solve(2 * root, aim, &mut evaluate, &budget)?;
        Ok(Profile {
            value: values.ends.swap_remove(2 * root).expect("it is solved"),
            mixes,
            _account: account,
        })
    }

    /// The mix of `side` in a `round`. Its `conduct` is asked only about decisions that it can come to.
    pub(super) fn mix_of(
        &self,
        conduct: &mut Conduct,
        round: usize,
        form: &Form,
        side: Side,
    ) -> Result<Mix, Stop> {
        let tree = form.tree(side);
        if let Conduct::Best = conduct {
            return Ok(self.mix(round, side).clone());
        }
        self.budget().account().charge(size_of::<Fraction>() * tree.sequences)?;
        let mut weights = vec![Fraction::ZERO; tree.sequences];
        let (mut reached, mut known) =
            (vec![true; tree.sequences], HashMap::<(SceneId, ViewId), Picks>::default());
        for (fork, (at, infoset)) in tree.forks.iter().zip(self.decisions(round, side)) {
            let own = &mut weights[fork.moves()];
            match conduct {
                _ if !reached[fork.parent as usize] || own.len() == 1 => own[0] = Fraction::ONE,
                Conduct::Written(written) => {
                    self.budget().check_time()?;
                    let picks = match known.entry((at.spot.scene, at.view)) {
                        Entry::Occupied(known) => known.into_mut(),
                        Entry::Vacant(new) => new.insert(self.shares(written, &at, infoset)?),
                    };
                    let (best, shares) =
                        picks.split_last().expect("the last is the best strategy's");
                    for ((weight, share), sequence) in own.iter_mut().zip(shares).zip(fork.moves())
                    {
                        *weight = share + best * self.mix(round, side).weight::<Fraction>(sequence);
                    }
                }
                Conduct::Listed(listed) => {
                    self.budget().check_time()?;
                    let moves = self.moves(&at);
                    for (text, share) in listed(self, &at)? {
                        let Some(place) = moves.iter().position(|it| it.text == text) else {
                            return Err(Diagnostic::new(format!(
                                "`{text}` is not legal at `{}`",
                                self.place(&at)
                            ))
                            .note(format!(
                                "expected {}",
                                listing(moves.iter().map(|it| &*it.text), "or")
                            ))
                            .into());
                        };
                        own[place] += share;
                    }
                }
                _ => own.fill(Fraction::ONE),
            }
            fork.moves().for_each(|it| {
                reached[it] = reached[fork.parent as usize] && !weights[it].is_zero()
            });
        }
        Ok(Mix::of_fractions(tree, weights).compact())
    }

    /// What `written` does at `infoset`. It fails unless that is the same in every true state.
    fn shares(
        &self,
        written: &mut HandWritten,
        at: &Standpoint,
        infoset: &Infoset,
    ) -> Result<Picks, Stop> {
        let first = self.shares_in(written, at, infoset, &infoset.members[0])?;
        for member in &infoset.members[1..] {
            let own = self.shares_in(written, at, infoset, member)?;
            if own != first {
                let names =
                    Vec::from_iter(self.moves(at).into_iter().map(|it| &*it.text).chain(["best"]));
                let note = |shares: &Picks, member: &History| {
                    let played = names.iter().zip(shares).filter(|it| !it.1.is_zero());
                    let played = played.map(|(name, it)| {
                        if it.is_one() { format!("`{name}`") } else { format!("`{name}` {it}") }
                    });
                    let play = self.round(at.round).trails.told(&self.states, member.trail);
                    format!("it plays {} after {play}", Vec::from_iter(played).join(", "))
                };
                return Err(Diagnostic::new(
                    "the strategy peeks: it depends on what its player has not seen",
                )
                .note("the player cannot tell these two plays apart:")
                .note(note(&first, &infoset.members[0]))
                .note(note(&own, member))
                .help("read only the fields and rolls that the player knows")
                .into());
            }
        }
        Ok(first)
    }

    fn shares_in(
        &self,
        written: &mut HandWritten,
        at: &Standpoint,
        infoset: &Infoset,
        member: &History,
    ) -> Result<Picks, Stop> {
        let choice = self.states.choice(member.node);
        let position = &self.states.place(choice.place).position;
        let picks =
            written.picks(position, (choice.id, &choice.seen), &choice.legal).map_err(|halt| {
                match halt {
                    Halt::Fault(error) => {
                        Stop::from(error.note(format!("at `{}`", self.place(at))))
                    }
                    Halt::Limit(limit) => limit.into(),
                }
            })?;
        let count = infoset.moves.len();
        let mut shares = vec![Fraction::ZERO; count + 1];
        for (chance, pick) in picks {
            match pick {
                Pick::Move(place) => {
                    let place = infoset.moves.iter().position(|it| *it == choice.moves[place].0);
                    shares[place.expect("all members have the same moves")] += chance;
                }
                Pick::Best => shares[count] += chance,
                Pick::Random => {
                    shares[..count].iter_mut().for_each(|it| *it += &chance / Fraction::from(count))
                }
            }
        }
        Ok(shares)
    }
}
