//! A breadth-first search of a large task, in parcels of positions.
//!
//! The caller writes the turns of a parcel, and a *keeper* numbers their successors, which is mostly
//! waiting for memory. If a thread is idle the keeper goes there, and the two overlap. Parcels come
//! back in the order in which they left, so the numbers are the same either way.

use std::hint::black_box;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

use crate::budget::list::List;
use crate::budget::{Budget, Limit};
use crate::model::key_index::KeyIndex;
use crate::model::trouble::Trouble;
use crate::pool::idle::Idle;

/// The most positions in a parcel, and the parcels that go round between two threads.
const PARCEL: usize = 256;
const PARCELS: usize = 8;
/// How many searches of an index are made ready at a time.
pub(crate) const GLANCES: usize = 64;

/// Some positions, and what their turns lead to.
pub(crate) struct Parcel<T> {
    pub keys: List<u64>,
    pub turns: T,
}

pub(crate) trait Keeper: Send {
    /// What is written of the turns of a parcel.
    type Turns: Send;

    fn blank(budget: &Budget) -> Self::Turns;
    /// The positions so far.
    fn positions(&self) -> &KeyIndex;
    /// How many of them may have their turns now.
    fn due(&self) -> usize {
        self.positions().len()
    }
    /// Numbers the successors.
    fn take_in(&mut self, parcel: &Parcel<Self::Turns>) -> Result<(), Trouble>;
}

/// Brings what the searches for up to [`GLANCES`] keys will read into the cache.
#[inline(always)]
pub(crate) fn glance<'a>(searches: impl Iterator<Item = (&'a KeyIndex, &'a [u64])> + Clone) {
    let mut slots = [0; GLANCES];
    slots
        .iter_mut()
        .zip(searches.clone())
        .for_each(|(slot, (index, key))| *slot = index.glance(key));
    let words = searches.zip(slots).map(|((index, _), slot)| index.glance_behind(slot));
    black_box(words.fold(0, |all, word| all ^ word));
}

pub(crate) struct Relay<'a, K> {
    pub keeper: &'a mut K,
    /// How many of its positions have been handed out.
    pub done: usize,
    pub budget: &'a Budget,
}

impl<K: Keeper> Relay<'_, K> {
    /// Goes on until every position that is due has had its turn. `write` replaces the turns of a parcel.
    pub fn finish(
        mut self,
        idle: &Idle,
        mut write: impl FnMut(&mut Parcel<K::Turns>) -> Result<(), Trouble>,
    ) -> Result<(), Trouble> {
        let mut parcel = self.blank();
        while self.waiting() > 0 {
            if self.waiting() >= 2 * PARCELS * PARCEL
                && let Some(_loan) = idle.borrow()
            {
                self.share(&mut write)?;
            }
            self.hand_out(&mut parcel)?;
            write(&mut parcel)?;
            self.keeper.take_in(&parcel)?;
        }
        Ok(())
    }

    fn blank(&self) -> Parcel<K::Turns> {
        Parcel { keys: List::new(self.budget), turns: K::blank(self.budget) }
    }

    fn waiting(&self) -> usize {
        self.keeper.due() - self.done
    }

    fn hand_out(&mut self, parcel: &mut Parcel<K::Turns>) -> Result<(), Limit> {
        let end = self.done + self.waiting().min(PARCEL);
        parcel.keys.clear();
        let mut numbers = std::mem::replace(&mut self.done, end)..end;
        numbers.try_for_each(|number| parcel.keys.extend(self.keeper.positions().key(number)))
    }

    /// Works on two threads until few positions wait, unless the system has no thread to give.
    fn share(
        &mut self,
        write: &mut impl FnMut(&mut Parcel<K::Turns>) -> Result<(), Trouble>,
    ) -> Result<(), Trouble> {
        thread::scope(|scope| {
            let ((send_blank, blanks), (send_written, written)) = (channel(), channel());
            let keep = move || self.keep(&send_blank, &written);
            let Ok(partner) = thread::Builder::new().spawn_scoped(scope, keep) else {
                return Ok(());
            };
            let writing = blanks.iter().try_for_each(|mut parcel| {
                write(&mut parcel)?;
                // It fails only if the keeper has, which is reported below.
                drop(send_written.send(parcel));
                Ok(())
            });
            drop(send_written);
            partner.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(writing)
        })
    }

    fn keep(
        &mut self,
        blanks: &Sender<Parcel<K::Turns>>,
        written: &Receiver<Parcel<K::Turns>>,
    ) -> Result<(), Trouble> {
        let mut spare: Vec<_> = (0..PARCELS).map(|_| self.blank()).collect();
        loop {
            while self.waiting() >= PARCEL
                && let Some(mut parcel) = spare.pop()
            {
                self.hand_out(&mut parcel)?;
                drop(blanks.send(parcel));
            }
            let next = (spare.len() < PARCELS).then(|| written.recv().ok());
            let Some(parcel) = next.flatten() else { return Ok(()) };
            self.keeper.take_in(&parcel)?;
            spare.push(parcel);
        }
    }
}
