//! Sends mass along the ways of one turn: through its rolls and best moves, to its leaves.

use std::ops::Range;

use super::Flow;
use crate::model::fraction::Ratio;
use crate::model::tape::NodeId;
use crate::model::trouble::Trouble;
use crate::number::mass::Mass;
use crate::task::rows::backer::Backer;
use crate::task::rows::follow::guide::{At, Best};
use crate::task::rows::follow::passage::{Counted, Ending, Outflow};
use crate::task::rows::follow::route::{Choice, Step, Way};
use crate::task::rows::follow::streams::{Chance, Label, Stretch, add_scaled};
use crate::task::rows::turns::{Home, Leaf};

/// Scratch for a choice along a stretch.
#[derive(Default)]
pub(super) struct Choosing {
    bests: Vec<Best>,
    /// Whose those are: the row, the turn's first place and the choice, and the place of the first.
    chosen: Option<((u32, u32, NodeId), u32)>,
    /// For each move, the steps from the first at which it is best to the last.
    hulls: Vec<Range<usize>>,
    masses: Vec<Chance>,
}

impl Flow<'_, '_, '_> {
    /// Sends `stretch` along these `ways`.
    pub(super) fn push(&mut self, at: At, ways: &[Way], stretch: Stretch) -> Result<(), Trouble> {
        for Way { chance, scores, step } in ways {
            let mut stretch = stretch;
            for &score in scores.iter().filter(|_| self.entries.is_some()) {
                let Label { gain, is_swapped, .. } = &mut stretch.label;
                let amount = self.backer.writer.amounts[at.leaves[score].place as usize];
                let amount = amount.times(Ratio::small(if *is_swapped { -1 } else { 1 }, 1));
                *gain = amount.and_then(|it| gain.plus(it)).ok_or(Trouble::NotInRows)?;
            }
            match step {
                Step::Leaf(leaf, _) if self.is_scanned && at.is_along(&at.leaves[*leaf]) => {}
                Step::Leaf(leaf, node) => {
                    self.arrive(at, (&at.leaves[*leaf], *node), stretch, *chance)?
                }
                Step::Choice(choice) => {
                    if !self.is_afterstate {
                        self.count(Counted::Moves, stretch, *chance)?;
                    }
                    self.choose(at, choice, stretch, Self::push)?;
                }
                Step::Unfollowed => return Err(Trouble::NotInRows),
            }
        }
        Ok(())
    }

    /// Sends each place of `stretch` along the ways of its best move. Where moves nearly tie, the best may
    /// change at every place, so each move takes all its places at once, with no mass at the others.
    pub(super) fn choose(
        &mut self,
        at: At,
        choice: &Choice,
        stretch: Stretch,
        send: fn(&mut Self, At, &[Way], Stretch) -> Result<(), Trouble>,
    ) -> Result<(), Trouble> {
        let mut own = self.choosings.pop().unwrap_or_default();
        let Choosing { bests, chosen, hulls, masses } = &mut own;
        let (asked, count) = ((at.row, at.turn.places.start, choice.node), stretch.masses.len());
        let is_known = |(known, first): &(_, u32)| {
            *known == asked
                && *first <= stretch.first
                && (stretch.first - first) as usize + count <= bests.len()
        };
        let first = match chosen.filter(is_known) {
            Some((_, first)) => first,
            None => {
                self.guide.choose(at, choice, (stretch.first, count), bests);
                chosen.insert((asked, stretch.first)).1
            }
        };
        let bests = &bests[(stretch.first - first) as usize..][..count];
        hulls.clear();
        hulls.resize(choice.moves.len(), Range { start: count, end: 0 });
        // These loops take no branch that depends on the moves, as it would often be guessed wrong.
        for (step, best) in bests.iter().enumerate() {
            let hull = &mut hulls[best.1];
            *hull = hull.start.min(step)..step + 1;
        }
        for (number, hull) in hulls.iter().enumerate().filter(|it| it.1.end > 0) {
            let all = stretch.masses[hull.clone()].iter().zip(&bests[hull.clone()]);
            masses.clear();
            masses.extend(all.map(|(mass, best)| {
                let kept = u64::from(best.1 == number).wrapping_neg();
                mass.map(|end| f64::from_bits(end.to_bits() & kept))
            }));
            let whole = Stretch { first: stretch.first + hull.start as u32, masses, ..stretch };
            if let Some(part) = whole.trimmed() {
                send(self, at, &choice.moves[number].ways, part)?;
            }
        }
        self.choosings.push(own);
        Ok(())
    }

    /// Takes `stretch` to `leaf`, which is at `node`, with this `chance`.
    #[inline(always)]
    fn arrive(
        &mut self,
        at: At,
        (leaf, node): (&Leaf, NodeId),
        stretch: Stretch,
        chance: Chance,
    ) -> Result<(), Trouble> {
        if leaf.passes {
            self.count(Counted::Passes, stretch, chance)?;
        }
        let (old, start, is_labelled) =
            (stretch.label, at.turn.places.start, self.entries.is_some());
        let target = |place: u32| leaf.place + if leaf.slides { place - start } else { 0 };
        let label = |place: u32| {
            let shift = i64::from(is_labelled) * (i64::from(place) - i64::from(target(place)));
            Label { offset: old.offset + shift, is_swapped: old.is_swapped ^ leaf.passes, ..old }
        };
        match (leaf.home, leaf.slides) {
            (Home::Own, true) => {
                let places =
                    target(stretch.first)..target(stretch.first) + stretch.masses.len() as u32;
                add_scaled(
                    self.room(leaf.index, label(stretch.first), places)?,
                    stretch.masses,
                    chance,
                );
            }
            (Home::Own, false) => {
                for (place, mass) in stretch.places() {
                    let room = self.room(leaf.index, label(place), leaf.place..leaf.place + 1)?;
                    add_scaled(room, &[*mass], chance);
                }
            }
            // A value that was gathered is the mover's, so it no longer tells whether the turn passes.
            (Home::Stored, true) => return Err(Trouble::NotInRows),
            // Only the turn of an idle position is sure to be the one in which the caller looks its end up.
            (Home::Stored, false)
                if self.backer.setting.order.has_afterstates
                    && (self.is_afterstate || !self.is_idle) =>
            {
                return Err(Trouble::NotInRows);
            }
            (Home::Later, slides) if !is_labelled => {
                let sums = self.exit_room(
                    leaf.index,
                    old.is_swapped ^ leaf.passes,
                    target(stretch.first),
                )?;
                match slides {
                    true => add_scaled(&mut sums[..stretch.masses.len()], stretch.masses, chance),
                    false => {
                        stretch.places().for_each(|(_, mass)| add_scaled(sums, &[*mass], chance))
                    }
                }
            }
            (home, _) => {
                let (Backer { writer, .. }, is_idle) = (self.backer, self.is_idle);
                let ending = (home == Home::Stored).then(|| Ending {
                    node,
                    payoff: writer.amounts[leaf.place as usize],
                    is_idle,
                });
                let (gain, is_swapped, count) =
                    (old.gain, old.is_swapped ^ leaf.passes, stretch.masses.len());
                self.reserve_outflows(count)?;
                for (place, mass) in stretch.places() {
                    let (entry, chance) =
                        (self.entry((i64::from(place) + old.offset) as usize), mass.times(&chance));
                    let key = match ending {
                        Some(_) => self.guide.key(at.row, place),
                        None => self.guide.exit(leaf, place - start),
                    };
                    self.passage.keys.extend(key.iter().copied());
                    self.passage.outflows.push(Outflow { entry, gain, is_swapped, chance, ending });
                }
            }
        }
        Ok(())
    }
}
