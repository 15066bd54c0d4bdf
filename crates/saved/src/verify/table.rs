//! All the records of a file, in memory, and the words for one that is wrong.

use std::path::PathBuf;

use bestchance_lang::program::{Position, Program};
use bestchance_solver::{Account, Budget, Limit, Numeral, Play, fraction_bytes};

use crate::error::{Error, Flaw};
use crate::head::Numbers;
use crate::names::Key;
use crate::read::Saved;
use crate::record::{Entry, Record};

/// What the allocator spends on the least of allocations.
const ALLOCATION_BYTES: usize = 32;

/// A record's place in the order of the keys.
pub(super) type Place = u32;

pub(super) struct Table<'a> {
    pub program: &'a Program,
    pub is_exact: bool,
    path: PathBuf,
    records: Vec<(Key, Record)>,
    account: Account,
}

impl<'a> Table<'a> {
    /// Reads every record, and checks what can be told of each alone.
    pub fn load(saved: &mut Saved, program: &'a Program, budget: &Budget) -> Result<Self, Error> {
        let mut table = Self {
            program,
            is_exact: saved.head().numbers == Numbers::Exact,
            path: saved.path().to_owned(),
            records: Vec::new(),
            account: budget.account(),
        };
        saved.for_each(|key, record| table.add(key, record))?;
        Place::try_from(table.records.len()).map_err(|_| Limit::Memory)?;
        table.records.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        match table.records.windows(2).position(|pair| pair[0].0 == pair[1].0) {
            Some(place) => Err(table.wrong(place as Place, "it has two records")),
            None => Ok(table),
        }
    }

    fn add(&mut self, key: Key, mut record: Record) -> Result<(), Error> {
        self.account.budget().check_time()?;
        let Some(position) = key.position(self.program) else {
            return Err(Flaw::Malformed("a position does not fit its rules").within(&self.path));
        };
        let is_loose = self.is_exact && record.worth.finite().is_some_and(|[a, b]| a != b);
        let loose = is_loose.then_some("its bounds differ, though the file is exact");
        if let Some(why) = loose.or_else(|| record.absurdity(self.program.objective)) {
            return Err(self.wrong_at(&self.program.show(&position), why));
        }
        record.entries.shrink_to_fit();
        let ends = record.worth.finite().into_iter().flatten().map(Numeral::heap_bytes);
        let owned: usize = ends.chain(record.entries.iter().map(entry_bytes)).sum();
        self.account.charge(owned + key.0.len() + 2 * ALLOCATION_BYTES)?;
        self.account.reserve(&mut self.records, 1)?;
        self.records.push((key, record));
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.records.len()
    }

    pub fn find(&self, position: &Position) -> Option<Place> {
        let key = Key::of(position);
        self.records.binary_search_by(|(own, _)| own.cmp(&key)).ok().map(|place| place as Place)
    }

    pub fn record(&self, place: Place) -> &Record {
        &self.records[place as usize].1
    }

    pub fn position(&self, place: Place) -> Position {
        self.records[place as usize].0.position(self.program).expect("it was read when loaded")
    }

    /// Blames the position at `place`.
    pub fn wrong(&self, place: Place, why: &str) -> Error {
        self.wrong_at(&self.program.show(&self.position(place)), why)
    }

    pub fn wrong_at(&self, position: &str, why: &str) -> Error {
        Error::wrong(&self.path, position, why)
    }
}

fn entry_bytes(entry: &Entry) -> usize {
    let weights = match &entry.play {
        Play::Move(_) => 0,
        Play::Mix(weights) => weights.iter().map(fraction_bytes).sum(),
    };
    size_of::<Entry>() + entry.sight.seen.len() + weights + ALLOCATION_BYTES
}
