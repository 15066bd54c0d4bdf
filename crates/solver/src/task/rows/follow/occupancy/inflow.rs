//! Mass that comes into a row, from the task's entries or from another row, and the streams that take it.

use std::ops::Range;

use super::Flow;
use crate::model::fraction::Ratio;
use crate::model::trouble::Trouble;
use crate::number::mass::Mass;
use crate::task::rows::follow::Spot;
use crate::task::rows::follow::passage::Inflow;
use crate::task::rows::follow::streams::{Chance, Label, Stream};
use crate::task::rows::hull;

/// With more streams in one row, single positions do better.
const MOST_STREAMS: usize = 256;

impl Flow<'_, '_, '_> {
    /// Gives the entries of each inflow, which begins at a place of a row, their masses.
    pub(super) fn enter<'i>(
        &mut self,
        inflows: impl Iterator<Item = (Spot, &'i Inflow<'i>)>,
    ) -> Result<(), Trouble> {
        let (mut offsets, mut numbers) = (foldhash::HashMap::default(), 0..);
        for ((row, place), &Inflow { is_swapped, visits, .. }) in inflows {
            let label = Label { offset: 0, gain: Ratio::ZERO, is_swapped };
            let (length, places) = (self.length(row), place..place + visits.len() as u32);
            let Some(entries) = &mut self.entries else {
                self.room(row, label, places)?.copy_from_slice(visits);
                continue;
            };
            let offset = *offsets.entry((row, is_swapped)).or_insert(self.slots);
            if offset == self.slots {
                self.slots += length;
                self.account.reserve(entries, length)?;
                entries.resize(self.slots, 0);
            }
            let own = entries[offset + place as usize..][..visits.len()].iter_mut();
            own.zip(&mut numbers).for_each(|(own, number)| *own = number);
            self.room(row, Label { offset: offset as i64, ..label }, places)?.fill(Mass::ONE);
        }
        Ok(())
    }

    /// The masses at these `places` of the stream of `row` that has this `label`.
    #[inline(always)]
    pub(super) fn room(
        &mut self,
        row: u32,
        label: Label,
        places: Range<u32>,
    ) -> Result<&mut [Chance], Trouble> {
        let mut own =
            std::iter::successors(self.latest[row as usize].0, |&it| self.streams[it].earlier);
        let found = own.find(|&it| self.streams[it].label == label);
        let number = found.map_or_else(|| self.add_stream(row, label, &places), Ok)?;
        let stream = &mut self.streams[number];
        stream.live = hull(&stream.live, &places);
        Ok(&mut self.masses[stream.first + places.start as usize..][..places.len()])
    }

    fn add_stream(&mut self, row: u32, label: Label, live: &Range<u32>) -> Result<usize, Trouble> {
        let (first, length) = (self.masses.len(), self.length(row));
        let (earlier, count) = self.latest[row as usize];
        if count == MOST_STREAMS || first > self.most_masses {
            return Err(Trouble::NotInRows);
        }
        self.account.reserve(self.masses, length)?;
        self.masses.resize(first + length, Mass::ZERO);
        self.account.reserve(&mut self.streams, 1)?;
        self.latest[row as usize] = (Some(self.streams.len()), count + 1);
        self.streams.push(Stream { label, first, live: live.clone(), earlier });
        Ok(self.streams.len() - 1)
    }
}
