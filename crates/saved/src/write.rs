//! Writes a file from records and runs that come in any order.
//!
//! Each kind is gathered into batches, and each batch is sorted and cut into blocks. The blocks of one
//! batch do not overlap, so a search reads at most one block of each.

use std::io::{self, BufWriter, Seek, Write};

use bestchance_lang::program::Position;
use bestchance_solver::{Account, Budget};
use tempfile::NamedTempFile;

use crate::bytes::{Cursor, Put};
use crate::encoded::EncodedBounds;
use crate::error::Error;
use crate::frame::{
    self, HEADER_BYTES, INDEX, Kind, Listed, POSITIONS, ROUND, ROWS, RUNS, TRAILER_BYTES,
};
use crate::head::Head;
use crate::names::Key;
use crate::record::{Record, is_within_reach};
use crate::round::Round;
use crate::runs::{LONGEST_RUN, Rows, Run, Spot};
use crate::target::Target;

/// A block ends with the item that takes it to this size.
const BLOCK_BYTES: usize = 16 << 10;
/// The most memory for a batch, and the most of the budget, as a divisor.
const BATCH_BYTES: usize = 32 << 20;
const BATCHES_IN_BUDGET: usize = 8;

/// An item of a batch.
struct Span {
    /// The first bytes of its key, which settle most comparisons without a look at the batch.
    prefix: u64,
    start: usize,
}

/// Items of one kind, each a key and a body.
#[derive(Default)]
struct Batch {
    bytes: Vec<u8>,
    spans: Vec<Span>,
}

/// A file under way. Dropping it leaves the folder as it was.
pub struct Writer {
    target: Target,
    draft: BufWriter<NamedTempFile>,
    /// Where the next block goes.
    offset: u64,
    index: Vec<u8>,
    rows: Rows,
    records: Batch,
    runs: Batch,
    /// The run that may still grow: its first spot and its length. Then its bounds.
    open: Option<(Spot, u64)>,
    bounds: Vec<u8>,
    /// Room for one item's body.
    body: Vec<u8>,
    account: Account,
}

impl Writer {
    /// Begins the file that is to replace `target`. `row_fields` has, for each rule, the place of the
    /// field that runs go along, if they do. It holds a single number.
    pub fn new(
        target: &Target,
        head: &Head,
        row_fields: Vec<Option<usize>>,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let draft = target.draft().map_err(|error| target.unwritable(&error))?;
        let mut writer = Self {
            target: target.clone(),
            draft: BufWriter::with_capacity(1 << 18, draft),
            offset: HEADER_BYTES,
            index: Vec::new(),
            rows: Rows(row_fields),
            records: Batch::default(),
            runs: Batch::default(),
            open: None,
            bounds: Vec::new(),
            body: Vec::new(),
            account: budget.account(),
        };
        writer.output(|file| file.write_all(&[0; HEADER_BYTES as usize]))?;
        let rows = writer.rows.0.iter().any(Option::is_some).then(|| (ROWS, writer.rows.write()));
        for (kind, payload) in Head::KINDS.into_iter().zip(head.write()).chain(rows) {
            writer.block(kind, &payload, Default::default())?;
        }
        Ok(writer)
    }

    /// Adds the record of a position that has none yet. Its numbers are of the head's kind.
    pub fn add(&mut self, key: &Key, record: &Record) -> Result<(), Error> {
        self.target.admit(record.worth.finite().into_iter().flatten().all(is_within_reach))?;
        self.body.clear();
        record.write(&mut self.body);
        self.add_item(POSITIONS, &key.0)
    }

    /// Adds the bounds of `first` and of those that follow it in its row, where they have any. None of
    /// them is in a run yet.
    pub fn add_run(&mut self, first: &Position, bounds: &EncodedBounds) -> Result<(), Error> {
        self.target.admit(bounds.are_within_reach)?;
        let first = self.rows.spot(first);
        let goes_on = |(open, length): &(Spot, u64)| {
            open.line == first.line
                && open.number.map(|it| it.wrapping_add(*length as i64)) == first.number
        };
        if !self.open.as_ref().is_some_and(goes_on) {
            self.end_run()?;
        }
        for (steps, bytes) in (0..).zip(bounds.each()) {
            let Some(bytes) =
                bytes.map_err(|_| self.target.unwritable(&"its checkpoint is damaged"))?
            else {
                self.end_run()?;
                continue;
            };
            self.bounds.raw(bytes);
            let begin = || (first.moved(steps).expect("a run stays in its row"), 0);
            let (_, length) = self.open.get_or_insert_with(begin);
            *length += 1;
            if *length == LONGEST_RUN {
                self.end_run()?;
            }
        }
        Ok(())
    }

    /// Adds a round of a game with secrets.
    pub fn add_round(&mut self, round: &Round) -> Result<(), Error> {
        self.block(ROUND, &round.write(), Default::default())
    }

    /// Completes the file, and puts it in the target's place. Returns its length.
    pub fn finish(mut self) -> Result<u64, Error> {
        self.end_run()?;
        [POSITIONS, RUNS].into_iter().try_for_each(|kind| self.end_batch(kind))?;
        let (offset, index) = (self.offset, std::mem::take(&mut self.index));
        self.block(INDEX, &index, Default::default())?;
        let length = self.offset + TRAILER_BYTES;
        self.output(|file| {
            file.write_all(&frame::trailer(offset))?;
            file.rewind()?;
            file.write_all(&frame::header(length))
        })?;
        let Self { target, draft, .. } = self;
        let replaced =
            draft.into_inner().map_err(io::Error::from).and_then(|it| target.replace_with(it));
        replaced.map(|()| length).map_err(|error| target.unwritable(&error))
    }

    fn end_run(&mut self) -> Result<(), Error> {
        let Some((first, length)) = self.open.take() else { return Ok(()) };
        self.body.clear();
        Run::write(&first, length, &self.bounds, &mut self.body);
        self.bounds.clear();
        self.add_item(RUNS, &first.moved(length as i64 - 1).expect("a run stays in its row").name())
    }

    fn batch(&mut self, kind: Kind) -> &mut Batch {
        if kind == RUNS { &mut self.runs } else { &mut self.records }
    }

    /// Adds `body` to the batch of this `kind`.
    fn add_item(&mut self, kind: Kind, key: &[u8]) -> Result<(), Error> {
        self.account.budget().check_time()?;
        let Batch { bytes, spans } = if kind == RUNS { &mut self.runs } else { &mut self.records };
        // Each of the two lengths takes ten bytes at most.
        self.account.reserve(bytes, key.len() + self.body.len() + 20)?;
        self.account.reserve(spans, 1)?;
        let prefix = u64::from_be_bytes(std::array::from_fn(|at| *key.get(at).unwrap_or(&0)));
        spans.push(Span { prefix, start: bytes.len() });
        bytes.string(key);
        bytes.string(&self.body);
        let most = BATCH_BYTES.min(self.account.budget().max_bytes() / BATCHES_IN_BUDGET);
        if bytes.len() + size_of_val(&spans[..]) >= most { self.end_batch(kind) } else { Ok(()) }
    }

    fn end_batch(&mut self, kind: Kind) -> Result<(), Error> {
        let Batch { mut bytes, mut spans } = std::mem::take(self.batch(kind));
        let item = |span: &Span| {
            let mut cursor = Cursor(&bytes[span.start..]);
            [(); 2].map(|()| cursor.string().expect("an item is two strings"))
        };
        spans.sort_unstable_by(|a, b| {
            a.prefix.cmp(&b.prefix).then_with(|| item(a)[0].cmp(item(b)[0]))
        });
        let (mut payload, mut first) = (Vec::new(), 0);
        for (place, span) in spans.iter().enumerate() {
            item(span).into_iter().for_each(|part| payload.string(part));
            if payload.len() >= BLOCK_BYTES || place + 1 == spans.len() {
                let least = match item(&spans[first]) {
                    [name, body] if kind == RUNS => {
                        Run::read(name, body).expect("it is a run").first().name()
                    }
                    [key, _] => key.to_vec(),
                };
                self.block(kind, &payload, [least, item(span)[0].to_vec()])?;
                payload.clear();
                first = place + 1;
            }
        }
        bytes.clear();
        spans.clear();
        *self.batch(kind) = Batch { bytes, spans };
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
        write: impl FnOnce(&mut BufWriter<NamedTempFile>) -> io::Result<()>,
    ) -> Result<(), Error> {
        write(&mut self.draft).map_err(|error| self.target.unwritable(&error))
    }
}
