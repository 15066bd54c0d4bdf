//! The steps of best play along one row, within a run. Each place waits for those before it, so these steps are
//! taken apart from the rest of the turn, in a loop that does nothing else.

use std::ops::Range;

use super::guide::At;
use super::streams::{Chance, clear_of_underflow};
use crate::budget::{Account, Limit};
use crate::number::mass::{Mass, multiply_add};
use crate::task::rows::turns::Leaf;

#[derive(Default)]
pub(super) struct Along {
    /// The first place of the run, and the places that steps are taken from.
    start: u32,
    places: Range<u32>,
    /// Where each step leads from the first place of the run.
    targets: Vec<u32>,
    /// For each step in turn, its chance at each of the places.
    chances: Vec<Chance>,
}

impl Along {
    /// Makes room for the steps from these `places` of a turn. None has a chance yet.
    pub fn begin(
        &mut self,
        at: At,
        places: Range<u32>,
        account: &mut Account,
    ) -> Result<(), Limit> {
        self.targets.clear();
        self.targets
            .extend(at.leaves.iter().filter(|leaf| at.is_along(leaf)).map(|leaf| leaf.place));
        self.targets.sort_unstable();
        self.targets.dedup();
        self.chances.clear();
        account.reserve(&mut self.chances, self.targets.len() * places.len())?;
        self.chances.resize(self.targets.len() * places.len(), Mass::ZERO);
        (self.start, self.places) = (at.turn.places.start, places);
        Ok(())
    }

    /// The chances of the step of `leaf`, from `place` on.
    #[inline]
    pub fn chances(&mut self, leaf: &Leaf, place: u32) -> &mut [Chance] {
        let step = self.targets.partition_point(|&target| target < leaf.place);
        &mut self.chances[step * self.places.len() + (place - self.places.start) as usize..]
    }

    /// Takes the steps in the row that has these `masses`, and gives places that hold all that they lead to.
    pub fn scan(&self, masses: &mut [Chance], is_upward: bool) -> Range<u32> {
        let (count, skipped) = (self.places.len(), self.places.start - self.start);
        for done in 0..count {
            let steps = if is_upward { done } else { count - 1 - done };
            let mass = clear_of_underflow(masses[self.places.start as usize + steps]);
            for (step, &target) in self.targets.iter().enumerate() {
                let sum = &mut masses[(target + skipped) as usize + steps];
                *sum = multiply_add(*sum, mass, self.chances[step * count + steps]);
            }
        }
        self.targets[0] + skipped..self.targets[self.targets.len() - 1] + skipped + count as u32
    }
}
