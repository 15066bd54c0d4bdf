//! The game that a strategy profile induces, which the solver takes like any other.
//!
//! A fixed decision becomes the move played, or a roll for a mix. No turn passes. Someone who still has
//! to choose does so before the other's hidden move is drawn, so no choice is hidden either.

use std::sync::Arc;

use bestchance_lang::Cause;
use bestchance_solver::{
    Copier, Endless, Erased, FieldMap, FractionPool, Game, Halt, KeyMap, Kind, Limit, NodeId,
    Objective, Play, Ratio, Side, Tape,
};

use super::profile::{Conduct, InducedGame, LoadedProfile, Visit, mix_of};
use crate::question::attempt::Failure;
use crate::solution::Strategy;

type After<'f, C> = dyn FnMut(&mut C, &mut Visit, usize, &mut Tape) -> Result<(), Failure> + 'f;

impl InducedGame<'_> {
    pub(super) fn write_tree(
        &mut self,
        visit: &mut Visit,
        node: NodeId,
        out: &mut Tape,
    ) -> Result<(), Failure> {
        match visit.turn.tape.kind(node) {
            Kind::Goto | Kind::Pass => {
                self.profile.terms.write_successor(
                    visit,
                    node,
                    out.push_goto_like(&visit.turn.tape, node)?,
                );
            }
            kind @ (Kind::End | Kind::Score) => {
                out.push(
                    kind,
                    0,
                    &[Self::amount(self.strategy, visit, node, &mut self.profile.fractions)?.0],
                )?;
                if kind == Kind::Score {
                    self.write_tree(visit, visit.turn.tape.next(node), out)?;
                }
            }
            Kind::Roll => self.write_branches(visit, node, Kind::Roll, out)?,
            Kind::Together => {
                let mut sides = Side::BOTH;
                sides.sort_by_key(|&side| self.freedom(visit, side).is_none());
                let entries = visit.turn.entries(node, sides[0]);
                self.write_moves(
                    visit,
                    (node, sides[0]),
                    entries.len(),
                    out,
                    &mut |it, visit, own, out| {
                        let replies = &entries[own];
                        let after: &mut After<Self> =
                            &mut |it, visit, reply, out| it.write_tree(visit, replies[reply], out);
                        it.write_moves(visit, (node, sides[1]), replies.len(), out, after)
                    },
                )?;
            }
            _ => match (visit.sides(node)[0], self.freedom(visit, visit.sides(node)[0])) {
                (side, Some(kind)) => {
                    visit.free.push((node, side));
                    self.write_branches(visit, node, kind, out)?;
                }
                (side, None) => {
                    self.write_moves(visit, (node, side), 0, out, &mut |it, visit, own, out| {
                        let branch =
                            visit.turn.tape.each_branch(node).nth(own).expect("a move is legal");
                        it.write_tree(visit, branch, out)
                    })?
                }
            },
        }
        Ok(())
    }

    /// Writes all the branches of `node`, under a node of this `kind`.
    fn write_branches(
        &mut self,
        visit: &mut Visit,
        node: NodeId,
        kind: Kind,
        out: &mut Tape,
    ) -> Result<(), Failure> {
        out.push(kind, 0, &[])?;
        let mut branch = visit.turn.tape.next(node);
        while visit.turn.tape.kind(branch) != Kind::Close {
            if kind == Kind::Roll {
                let (weight, own) =
                    (visit.turn.tape.weight(branch), self.strategy.game().fractions());
                out.weigh_next(self.profile.fractions.rename(weight, own)?)?;
            }
            self.write_tree(visit, branch, out)?;
            branch = visit.turn.tape.after_tree(branch);
        }
        Ok(out.push(Kind::Close, 0, &[])?)
    }

    /// The kind of node by which the solver makes the decisions of `side`, if they are left to it.
    fn freedom(&self, visit: &Visit, side: Side) -> Option<Kind> {
        match self.conduct(visit, side) {
            Conduct::Free(Side::Maximiser) => Some(Kind::Maximise),
            Conduct::Free(Side::Minimiser) => Some(Kind::Minimise),
            _ => None,
        }
    }

    /// Writes one side's choice, which if it is free is among so many `moves`. `after` writes what follows
    /// a move.
    fn write_moves(
        &mut self,
        visit: &mut Visit,
        (node, side): (NodeId, Side),
        moves: usize,
        out: &mut Tape,
        after: &mut After<Self>,
    ) -> Result<(), Failure> {
        if let Some(kind) = self.freedom(visit, side) {
            visit.free.push((node, side));
            out.push(kind, 0, &[])?;
            (0..moves).try_for_each(|place| after(self, visit, place, out))?;
        } else {
            let mix = match self.play(visit, node, side)? {
                Play::Move(only) => return after(self, visit, only, out),
                play => mix_of(&play),
            };
            if let [(only, _)] = mix[..] {
                return after(self, visit, only, out);
            }
            out.push(Kind::Roll, 0, &[])?;
            for (place, chance) in mix {
                out.weigh_next(self.profile.fractions.name(&chance)?)?;
                after(self, visit, place, out)?;
            }
        }
        Ok(out.push(Kind::Close, 0, &[])?)
    }
}

/// An induced game that has a strategy and a profile, as its own or on loan.
trait Parts {
    fn parts(&self) -> (&Strategy, &LoadedProfile);
    fn induced(&mut self) -> InducedGame<'_>;
}

impl Parts for InducedGame<'_> {
    fn parts(&self) -> (&Strategy, &LoadedProfile) {
        (self.strategy, self.profile)
    }

    fn induced(&mut self) -> InducedGame<'_> {
        InducedGame { strategy: self.strategy, profile: self.profile }
    }
}

/// Another thread's copy of an induced game.
struct Replica(Strategy, LoadedProfile);

impl Parts for Replica {
    fn parts(&self) -> (&Strategy, &LoadedProfile) {
        (&self.0, &self.1)
    }

    fn induced(&mut self) -> InducedGame<'_> {
        InducedGame { strategy: &mut self.0, profile: &mut self.1 }
    }
}

/// Each kind of induced game is a game in the same way.
macro_rules! is_a_game {
    ($($induced:ty),*) => {$(
        impl Game for $induced {
            type Fault = Failure;

            fn objective(&self) -> Objective {
                objective(self.parts())
            }

            fn key_words(&self) -> usize {
                self.parts().1.terms.start.len()
            }

            fn key_map(&self) -> KeyMap {
                key_map(self.parts())
            }

            fn is_quick(&mut self, key: &[u64], _: &mut Tape) -> bool {
                is_quick(self.induced(), key)
            }

            fn starts(&self) -> Vec<Vec<u64>> {
                vec![self.parts().1.terms.start.clone()]
            }

            fn fractions(&self) -> &FractionPool {
                &self.parts().1.fractions
            }

            fn expand(&mut self, key: &[u64], tape: &mut Tape) -> Result<u64, Halt<Failure>> {
                expand(self.induced(), key, tape)
            }

            fn expand_unexplained(&mut self, key: &[u64], tape: &mut Tape) -> Result<u64, Halt<()>> {
                let explains = std::mem::replace(&mut self.induced().profile.explains_faults, false);
                let run = expand(self.induced(), key, tape);
                self.induced().profile.explains_faults = explains;
                run.map_err(Halt::unexplained)
            }

            fn faulty_run(&self) -> u64 {
                self.parts().1.faulty_run
            }

            fn copier(&self) -> Option<Copier> {
                copier(self.parts())
            }
        }
    )*};
}

is_a_game!(InducedGame<'_>, Replica);

fn objective((strategy, LoadedProfile { terms, .. }): (&Strategy, &LoadedProfile)) -> Objective {
    let objective = strategy.program().objective;
    let is_chance = objective.total() == Ratio::ONE;
    let endless = match objective.endless {
        own if !terms.is_swapped(&terms.start) => own,
        Endless::Zero if is_chance => Endless::One,
        Endless::One => Endless::Zero,
        Endless::Infinite => Endless::MinusInfinite,
        Endless::MinusInfinite => Endless::Infinite,
        same => same,
    };
    Objective { endless, ..objective }
}

fn key_map((strategy, profile): (&Strategy, &LoadedProfile)) -> KeyMap {
    let (mut map, terms) = (strategy.game().key_map(), &profile.terms);
    let name =
        map.kinds.iter().flat_map(|kind| &kind.fields).map(|it| it.name + 1).max().unwrap_or(0);
    // Best moves are looked up one position at a time, and only where play can go.
    let has_rows = !profile.may_play_best();
    for kind in &mut map.kinds {
        kind.fields.push(FieldMap { name, slots: vec![terms.flags], low: 0, is_counted: false });
        // A strategy may look at what the rules only hand on.
        (kind.row, kind.handed_on) = (kind.row.filter(|_| has_rows), Vec::new());
        kind.passengers = Default::default();
    }
    map
}

fn is_quick(InducedGame { strategy, profile }: InducedGame, key: &[u64]) -> bool {
    let (game, budget) = strategy.game_and_budget();
    game.is_quick(
        &profile.terms.game_key(key, game.key_words()),
        &mut Tape::new(game.key_words(), budget),
    )
}

fn expand(mut induced: InducedGame, key: &[u64], tape: &mut Tape) -> Result<u64, Halt<Failure>> {
    induced.profile.faulty_run = 1;
    let run =
        induced.visit(key, |it, visit| it.write_tree(visit, visit.tree, tape).map(|()| visit.run));
    run.map_err(|failure| match failure.diagnostic.cause {
        Cause::Limit => {
            induced.strategy.budget().check_time().err().unwrap_or(Limit::Memory).into()
        }
        _ => Halt::Fault(failure),
    })
}

fn copier((strategy, LoadedProfile { terms, .. }): (&Strategy, &LoadedProfile)) -> Option<Copier> {
    let (copy, terms) = (strategy.copier()?, terms.clone());
    Some(Arc::new(move || {
        let strategy = copy()?;
        let profile = LoadedProfile::of(terms.clone(), &strategy).ok()?;
        Some(Box::new(Erased(Box::new(Replica(strategy, profile)))))
    }))
}
