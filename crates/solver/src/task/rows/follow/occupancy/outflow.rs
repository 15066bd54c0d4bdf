//! Gathers a task's [`Passage`]: the mass that leaves it, and the counts of what play does within it.

use super::Flow;
use crate::budget::Limit;
use crate::model::fraction::Ratio;
use crate::number::mass::Mass;
use crate::task::rows::follow::passage::{Count, Counted, Exit, Passage};
use crate::task::rows::follow::streams::{Chance, Label, Stretch, add_scaled};

impl Flow<'_, '_, '_> {
    #[inline]
    pub(super) fn count(
        &mut self,
        of: Counted,
        stretch: Stretch,
        chance: Chance,
    ) -> Result<(), Limit> {
        let place = self.counts.iter().position(|it| it.0 == of).unwrap_or(self.counts.len());
        if place == self.counts.len() {
            self.account.charge(size_of::<Chance>() * self.slots)?;
            self.counts.push((of, vec![Mass::ZERO; self.slots]));
        }
        let slot = (i64::from(stretch.first) + stretch.label.offset) as usize;
        add_scaled(&mut self.counts[place].1[slot..], stretch.masses, chance);
        Ok(())
    }

    /// The masses that have come to the row of a later stage with this `index`, from `place` on.
    #[inline(always)]
    pub(super) fn exit_room(
        &mut self,
        index: u32,
        is_swapped: bool,
        place: u32,
    ) -> Result<&mut [Chance], Limit> {
        let span = &self.backer.writer.reach.later[index as usize].span;
        let first = match &mut self.exits[index as usize][usize::from(is_swapped)] {
            Some(first) => *first,
            none => {
                self.account.reserve(self.masses, span.len())?;
                self.masses.resize(self.masses.len() + span.len(), Mass::ZERO);
                self.most_masses += span.len();
                *none.insert(self.masses.len() - span.len())
            }
        };
        Ok(&mut self.masses[first + (place - span.start) as usize..first + span.len()])
    }

    pub(super) fn reserve_outflows(&mut self, count: usize) -> Result<(), Limit> {
        let Passage { outflows, keys, account, .. } = &mut self.passage;
        account.reserve(outflows, count)?;
        account.reserve(keys, count * self.backer.writer.expander.key.len())
    }

    pub(super) fn entry(&self, slot: usize) -> Option<usize> {
        self.entries.as_ref().map(|entries| entries[slot] as usize)
    }

    pub(super) fn finish(mut self) -> Result<Passage, Limit> {
        for (later, firsts) in
            self.backer.writer.reach.later.iter().zip(std::mem::take(&mut self.exits))
        {
            for (is_swapped, first) in [false, true].into_iter().zip(firsts) {
                let Some(first) = first else { continue };
                let label = Label { offset: 0, gain: Ratio::ZERO, is_swapped };
                let whole =
                    Stretch { label, first: 0, masses: &self.masses[first..][..later.span.len()] };
                let Some(Stretch { first: skipped, masses, .. }) = whole.trimmed() else {
                    continue;
                };
                let Passage { exits, exit_keys, account, .. } = &mut self.passage;
                let (key, start) = (
                    self.guide.later_key(later, later.span.start + skipped),
                    first + skipped as usize,
                );
                account.reserve(exits, 1)?;
                account.reserve(exit_keys, key.len())?;
                exits.push(Exit { is_swapped, chances: start..start + masses.len() });
                exit_keys.extend(key.iter().copied());
            }
        }
        // Counts that name no entry are added up, a few at a time so that none is rounded often.
        let together = if self.entries.is_some() { 1 } else { 16 };
        for (of, counts) in std::mem::take(&mut self.counts) {
            for (slot, some) in counts.chunks(together).enumerate() {
                let (entry, mut count) = (self.entry(slot), Chance::ZERO);
                some.iter().for_each(|own| count.add(own));
                self.passage.account.reserve(&mut self.passage.counts, 1)?;
                self.passage.counts.extend((!count.is_zero()).then_some(Count {
                    of,
                    entry,
                    count,
                }));
            }
        }
        Ok(self.passage)
    }
}
