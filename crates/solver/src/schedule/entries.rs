//! The entries of later levels that an [explorer](super::explorer) has come across.

use std::ops::Range;

use hashbrown::HashMap;

use crate::budget::{Account, Budget, Limit};
use crate::model::direct_map::DirectSet;
use crate::model::key_index::KeyIndex;
use crate::number::unit::Ends;
use crate::task::rows::{Beyond, hull};

/// Some entries of one level.
pub(super) struct Entries {
    pub lines: KeyIndex,
    /// Where lines are rows: for each, the places that hold all that is read of it.
    pub spans: Vec<Range<u32>>,
}

/// The entries of later levels, as one thread has found them.
pub(super) struct Found {
    pub levels: HashMap<i64, Entries>,
    /// These two are since the last stage ended.
    pub new_levels: Vec<i64>,
    pub nearest: i64,
    /// Some of the entries in `levels`, to find at a glance.
    pub noted: Option<DirectSet>,
    /// Pays for the spans.
    pub account: Account,
}

impl Found {
    pub fn new(budget: &Budget) -> Self {
        let (levels, account) = (HashMap::new(), budget.account());
        Self { levels, new_levels: Vec::new(), nearest: i64::MAX, noted: None, account }
    }

    /// Notes an entry, and if it is a row, some places of it.
    #[inline(always)]
    pub fn note(
        &mut self,
        level: i64,
        line: &[u64],
        places: Option<Range<u32>>,
    ) -> Result<(), Limit> {
        self.nearest = self.nearest.min(level);
        let entries = self.levels.entry(level).or_insert_with(|| {
            self.new_levels.push(level);
            Entries { lines: KeyIndex::new(line.len(), self.account.budget()), spans: Vec::new() }
        });
        let number = entries.lines.number(line)? as usize;
        match (entries.spans.get_mut(number), places) {
            (Some(span), Some(places)) => *span = hull(span, &places),
            (None, Some(places)) => {
                self.account.reserve(&mut entries.spans, 1)?;
                entries.spans.push(places);
            }
            (_, None) => {}
        }
        Ok(())
    }

    /// Hands over the entries of `level`.
    pub fn take(&mut self, level: i64) -> Option<Entries> {
        let entries = self.levels.remove(&level)?;
        if let Some(noted) = &mut self.noted {
            entries.lines.keys().iter().for_each(|&key| noted.remove(key));
        }
        self.account.release(entries.spans.capacity() * size_of::<Range<u32>>());
        Some(entries)
    }
}

impl Beyond<Ends> for &mut Found {
    const HAS_VALUES: bool = false;

    #[inline(always)]
    fn read(&mut self, level: i64, line: &[u64], place: u32) -> Result<Ends, Limit> {
        self.note(level, line, Some(place..place + 1)).map(|()| [f64::NAN; 2])
    }

    #[inline(always)]
    fn read_again(&mut self, level: i64) {
        self.nearest = self.nearest.min(level);
    }
}
