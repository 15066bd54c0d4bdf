//! Writes a file from records that come in any order.
//!
//! Records are gathered into runs, and each run is sorted and cut into blocks. The blocks of one
//! run do not overlap, so a search reads at most one block of each.

use std::io::{self, Seek, Write};

use bestchance_solver::{Account, Budget};
use tempfile::NamedTempFile;

use crate::bytes::{Cursor, Put};
use crate::error::Error;
use crate::frame::{self, HEADER_BYTES, INDEX, Kind, Listed, POSITIONS, TRAILER_BYTES};
use crate::head::Head;
use crate::names::Key;
use crate::record::Record;
use crate::target::Target;

/// A block of positions ends with the record that takes it to this size.
const BLOCK_BYTES: usize = 16 << 10;
/// The most memory for a run, and the most of the budget, as a divisor.
const RUN_BYTES: usize = 32 << 20;
const RUNS_IN_BUDGET: usize = 8;

/// A record in a run.
struct Span {
    /// The first bytes of its key, which settle most comparisons without a look at the run.
    prefix: u64,
    start: usize,
}

/// A file under way. Dropping it leaves the folder as it was.
pub struct Writer {
    target: Target,
    draft: NamedTempFile,
    /// Where the next block goes.
    offset: u64,
    index: Vec<u8>,
    /// The records of the present run, and where each lies among them.
    run: Vec<u8>,
    spans: Vec<Span>,
    /// Room for one record's body.
    body: Vec<u8>,
    account: Account,
}

impl Writer {
    /// Begins the file that is to replace `target`.
    pub fn new(target: &Target, head: &Head, budget: &Budget) -> Result<Self, Error> {
        let mut writer = Self {
            target: target.clone(),
            draft: target.draft().map_err(|error| target.unwritable(&error))?,
            offset: HEADER_BYTES,
            index: Vec::new(),
            run: Vec::new(),
            spans: Vec::new(),
            body: Vec::new(),
            account: budget.account(),
        };
        writer.output(|file| file.write_all(&[0; HEADER_BYTES as usize]))?;
        for (kind, payload) in Head::KINDS.into_iter().zip(head.write()) {
            writer.block(kind, &payload, Default::default())?;
        }
        Ok(writer)
    }

    /// Adds the record of a position that has none yet. Its numbers are of the head's kind.
    pub fn add(&mut self, key: &Key, record: &Record) -> Result<(), Error> {
        self.account.budget().check_time()?;
        if !record.is_within_reach() {
            return Err(self.target.unwritable(&"a bound has too large an exponent"));
        }
        self.body.clear();
        record.write(&mut self.body);
        // Each of the two lengths takes ten bytes at most.
        self.account.reserve(&mut self.run, key.0.len() + self.body.len() + 20)?;
        self.account.reserve(&mut self.spans, 1)?;
        let start = self.run.len();
        self.run.string(&key.0);
        self.run.string(&self.body);
        let prefix = u64::from_be_bytes(std::array::from_fn(|at| *key.0.get(at).unwrap_or(&0)));
        self.spans.push(Span { prefix, start });
        let most = RUN_BYTES.min(self.account.budget().max_bytes() / RUNS_IN_BUDGET);
        if self.run.len() + size_of_val(&self.spans[..]) >= most { self.end_run() } else { Ok(()) }
    }

    /// Completes the file, and puts it in the target's place. Returns its length.
    pub fn finish(mut self) -> Result<u64, Error> {
        self.end_run()?;
        let (offset, index) = (self.offset, std::mem::take(&mut self.index));
        self.block(INDEX, &index, Default::default())?;
        let length = self.offset + TRAILER_BYTES;
        self.output(|file| {
            file.write_all(&frame::trailer(offset))?;
            file.rewind()?;
            file.write_all(&frame::header(length))
        })?;
        let Self { target, draft, .. } = self;
        target.replace_with(draft).map_err(|error| target.unwritable(&error))?;
        Ok(length)
    }

    fn end_run(&mut self) -> Result<(), Error> {
        let (mut run, mut spans) = (std::mem::take(&mut self.run), std::mem::take(&mut self.spans));
        let key = |span: &Span| Cursor(&run[span.start..]).string().expect("a record has a key");
        spans.sort_unstable_by(|a, b| a.prefix.cmp(&b.prefix).then_with(|| key(a).cmp(key(b))));
        let (mut payload, mut first) = (Vec::new(), 0);
        for (place, span) in spans.iter().enumerate() {
            let mut record = Cursor(&run[span.start..]);
            for _ in 0..2 {
                payload.string(record.string().expect("a record is two strings"));
            }
            if payload.len() >= BLOCK_BYTES || place + 1 == spans.len() {
                self.block(POSITIONS, &payload, [&spans[first], span].map(|it| key(it).to_vec()))?;
                payload.clear();
                first = place + 1;
            }
        }
        run.clear();
        spans.clear();
        (self.run, self.spans) = (run, spans);
        Ok(())
    }

    fn block(&mut self, kind: Kind, payload: &[u8], keys: [Vec<u8>; 2]) -> Result<(), Error> {
        self.account.budget().check_time()?;
        let listed = Listed { keys, ..Listed::of(kind, self.offset, payload) };
        let parts = [&listed.opening()[..], payload, &listed.checksum.to_le_bytes()];
        self.output(|file| parts.iter().try_for_each(|part| file.write_all(part)))?;
        let before = self.index.capacity();
        listed.write(&mut self.index);
        self.offset = listed.end();
        Ok(self.account.charge(self.index.capacity() - before)?)
    }

    fn output(
        &mut self,
        write: impl FnOnce(&mut std::fs::File) -> io::Result<()>,
    ) -> Result<(), Error> {
        write(self.draft.as_file_mut()).map_err(|error| self.target.unwritable(&error))
    }
}
