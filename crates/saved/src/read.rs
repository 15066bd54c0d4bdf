//! Opens a file, and finds single positions in it. No byte is used before its checksum has held.

use std::fs::File;
use std::io::{Read as _, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bestchance_lang::program::{Position, Program};
use bestchance_solver::{Account, Budget, Numeral, Worth};
use foldhash::HashMap;

use crate::bytes::{Cursor, Read, require};
use crate::error::{Error, Flaw};
use crate::frame::{
    self, END_MAGIC, FRAME_BYTES, HEADER_BYTES, INDEX, Listed, MAGIC, OPENING_BYTES, POSITIONS,
    ROUND, ROWS, RUNS, TRAILER_BYTES,
};
use crate::head::Head;
use crate::names::Key;
use crate::record::Record;
use crate::round::Round;
use crate::runs::{Rows, Run};

/// The memory that blocks of positions may keep between searches.
const CACHE_BYTES: usize = 64 << 20;
/// The most memory that a byte of the index, or of the head, turns into.
const INDEX_GROWTH: usize = 24;
const HEAD_GROWTH: [usize; 3] = [4, 256, 64];

/// Whether the file at `path` is a solution, or once was one. It leaves a pipe unread.
pub fn is_saved(path: &Path) -> bool {
    let open = || Blocks::open(path).and_then(|mut blocks| blocks.is_marked());
    path.is_file() && open().unwrap_or(false)
}

/// The file as bytes.
struct Blocks {
    file: File,
    length: u64,
    bytes_read: u64,
}

impl Blocks {
    fn open(path: &Path) -> Read<Self> {
        // A pipe cannot be searched, and opening one may wait for ever.
        if !std::fs::metadata(path)?.is_file() {
            return Err(std::io::Error::other("it is not an ordinary file").into());
        }
        let file = File::open(path)?;
        Ok(Self { length: file.metadata()?.len(), file, bytes_read: 0 })
    }

    /// The `length` bytes at `offset`, which lie within the file.
    fn bytes(&mut self, offset: u64, length: u64) -> Read<Vec<u8>> {
        let mut bytes = vec![0; length as usize];
        self.file.seek(SeekFrom::Start(offset))?;
        self.file.read_exact(&mut bytes)?;
        self.bytes_read += length;
        Ok(bytes)
    }

    /// Either end will do, so that damage to the other is reported as such.
    fn is_marked(&mut self) -> Read<bool> {
        let ends = self.length.min(END_MAGIC.len() as u64);
        let (first, last) = (self.bytes(0, ends.min(4))?, self.bytes(self.length - ends, ends)?);
        Ok((ends > 0 && MAGIC.starts_with(&first)) || last.ends_with(&END_MAGIC[1..]))
    }

    /// The payload of the block of `kind` that fills `offset..end`, and its checksum.
    fn framed(
        &mut self,
        kind: frame::Kind,
        (offset, end): (u64, u64),
        account: &mut Account,
    ) -> Read<(Vec<u8>, u32)> {
        account.budget().check_time()?;
        account.charge(usize::try_from(end - offset).unwrap_or(usize::MAX))?;
        let mut payload = self.bytes(offset, end - offset)?;
        let checksum = payload.split_off(payload.len() - size_of::<u32>());
        let opening: Vec<_> = payload.drain(..OPENING_BYTES).collect();
        let found = Listed::of(kind, offset, &payload);
        if opening != found.opening() || checksum != found.checksum.to_le_bytes() {
            return Err(Flaw::Damaged(format!("the block at byte {offset} fails its checksum")));
        }
        Ok((payload, found.checksum))
    }

    fn payload(&mut self, listed: &Listed, account: &mut Account) -> Read<Vec<u8>> {
        match self.framed(listed.kind, (listed.offset, listed.end()), account)? {
            (payload, checksum) if checksum == listed.checksum => Ok(payload),
            _ => Err(Flaw::Damaged(format!(
                "the block at byte {} is not the one that its index lists",
                listed.offset
            ))),
        }
    }

    /// The version and the index.
    fn index(&mut self, account: &mut Account) -> Read<(u32, Vec<Listed>)> {
        if !self.is_marked()? {
            return Err(Flaw::Foreign);
        }
        let version =
            frame::check_header(&self.bytes(0, self.length.min(HEADER_BYTES))?, self.length)?;
        let end = self.length - TRAILER_BYTES;
        let offset = frame::read_trailer(&self.bytes(end, TRAILER_BYTES)?)?;
        require((HEADER_BYTES..=end - FRAME_BYTES).contains(&offset), "its index is out of place")?;
        let (index, _) = self.framed(INDEX, (offset, end), account)?;
        account.charge(index.len().saturating_mul(INDEX_GROWTH))?;
        Ok((version, frame::read_index(&index, offset, version)?))
    }

    /// The payload of the one block of a kind, each byte of which may turn into so much memory.
    fn only(
        &mut self,
        index: &[Listed],
        (kind, growth): (frame::Kind, usize),
        account: &mut Account,
    ) -> Read<Vec<u8>> {
        let mut found = index.iter().filter(|listed| listed.kind == kind);
        let (Some(listed), None) = (found.next(), found.next()) else {
            return Err(Flaw::Malformed("it does not describe just one solve"));
        };
        account.charge((listed.length as usize).saturating_mul(growth))?;
        self.payload(listed, account)
    }

    fn head(&mut self, index: &[Listed], account: &mut Account) -> Read<Head> {
        let payloads =
            Head::KINDS.into_iter().zip(HEAD_GROWTH).map(|it| self.only(index, it, account));
        let payloads = payloads.collect::<Read<Vec<_>>>()?;
        Head::read(std::array::from_fn(|place| &payloads[place][..]))
    }
}

/// The payload of a block of positions, and where each record starts in it.
struct Cached {
    payload: Vec<u8>,
    starts: Vec<usize>,
}

impl Cached {
    fn new(payload: Vec<u8>, account: &mut Account) -> Read<Self> {
        let (mut cursor, mut starts) = (Cursor(&payload), Vec::new());
        while !cursor.0.is_empty() {
            account.reserve(&mut starts, 1)?;
            starts.push(payload.len() - cursor.0.len());
            cursor.string().and_then(|_| cursor.string())?;
        }
        Ok(Self { payload, starts })
    }

    /// The key and the body of the first item whose key is at least `key`. One that is out of order may
    /// be missed.
    fn first_from(&self, key: &[u8]) -> Option<[&[u8]; 2]> {
        let item = |start: &usize| Cursor(&self.payload[*start..]);
        let place = self.starts.partition_point(|it| item(it).string().ok() < Some(key));
        let mut item = item(self.starts.get(place)?);
        Some([item.string().ok()?, item.string().ok()?])
    }
}

/// The longest stretches of `index` in which keys only rise.
fn sorted_batches(index: &[Listed]) -> Vec<Range<usize>> {
    let rises = |a: &Listed, b: &Listed| {
        a.kind == b.kind && a.keys[1] < b.keys[0] && b.keys[0] <= b.keys[1]
    };
    let mut end = 0;
    let runs = index.chunk_by(rises).map(|run| {
        end += run.len();
        end - run.len()..end
    });
    runs.collect()
}

/// An open solution file.
pub struct Saved {
    path: PathBuf,
    blocks: Blocks,
    index: Vec<Listed>,
    batches: Vec<Range<usize>>,
    version: u32,
    head: Head,
    rows: Rows,
    /// Blocks by their place in the index, and what pays for them.
    cache: (HashMap<usize, Cached>, Account),
    account: Account,
}

impl Saved {
    /// A file of up to this many bytes has every checksum tested when it is opened.
    pub const CHECKED_WHOLE: u64 = 4 << 20;

    /// Opens the file at `path`.
    pub fn open(path: &Path, budget: &Budget) -> Result<Self, Error> {
        Self::open_checking(path, Self::CHECKED_WHOLE, budget)
    }

    /// Opens the file at `path`. If it has more than `whole` bytes, a block of positions is tested
    /// only when it is needed.
    pub fn open_checking(path: &Path, whole: u64, budget: &Budget) -> Result<Self, Error> {
        let open = || {
            let (mut blocks, mut account) = (Blocks::open(path)?, budget.account());
            let (version, index) = blocks.index(&mut account)?;
            if blocks.length <= whole {
                for listed in &index {
                    blocks.payload(listed, &mut budget.account())?;
                }
            }
            let mut head = blocks.head(&index, &mut account)?;
            head.resolve_ambiguities(budget)?;
            let rows = match index.iter().any(|listed| listed.kind == ROWS) {
                false => Rows::default(),
                true => Rows::read(&blocks.only(&index, (ROWS, INDEX_GROWTH), &mut account)?)?,
            };
            let cache = (HashMap::default(), budget.account());
            let batches = sorted_batches(&index);
            Ok(Self {
                path: path.to_owned(),
                blocks,
                index,
                batches,
                version,
                head,
                rows,
                cache,
                account,
            })
        };
        open().map_err(|flaw: Flaw| flaw.within(path))
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What was solved.
    pub fn head(&self) -> &Head {
        &self.head
    }

    /// Whether it has a whole record for every position that play can reach, as in version 1.
    pub fn is_whole(&self) -> bool {
        self.version == 1
    }

    /// How much of the file has been read so far.
    pub fn bytes_read(&self) -> u64 {
        self.blocks.bytes_read
    }

    /// The stored rules, with the stored settings made.
    pub fn program(&self) -> Result<Arc<Program>, Error> {
        let program = bestchance_prism::saved_program(
            &self.head.rules,
            &self.head.settings,
            self.account.budget(),
        );
        let note = || format!("these are the rules saved in `{}`", self.path.display());
        Ok(Arc::new(program.map_err(|diagnostic| diagnostic.note(note()))?))
    }

    /// The record of the position `key`, if the file has one.
    pub fn find(&mut self, key: &Key) -> Result<Option<Record>, Error> {
        let (numbers, budget) = (self.head.numbers, self.account.budget().clone());
        self.search(POSITIONS, &key.0, |own, body| {
            budget.account().charge(Record::bytes_to_read(body.len()))?;
            (own == key.0).then(|| Record::read(body, numbers)).transpose()
        })
    }

    /// The record of `position`, or else a [bare](Record::bare) one from a run, if the file has either.
    pub fn look_up(&mut self, position: &Position) -> Result<Option<Record>, Error> {
        if let found @ Some(_) = self.find(&Key::of(position))? {
            return Ok(found);
        }
        let (spot, numbers) = (self.rows.spot(position), self.head.numbers);
        let found = self
            .search(RUNS, &spot.name(), |name, body| Run::read(name, body)?.find(&spot, numbers));
        Ok(found?.map(Record::bare))
    }

    /// The first thing that `read` makes of an item of this `kind` that may have `key`.
    fn search<T>(
        &mut self,
        kind: frame::Kind,
        key: &[u8],
        read: impl Fn(&[u8], &[u8]) -> Read<Option<T>>,
    ) -> Result<Option<T>, Error> {
        let ((cache, account), flawed) = (&mut self.cache, |flaw: Flaw| flaw.within(&self.path));
        for batch in self.batches.iter().filter(|batch| self.index[batch.start].kind == kind) {
            let place =
                batch.start + self.index[batch.clone()].partition_point(|it| it.keys[1][..] < *key);
            let Some(listed) = self.index[..batch.end].get(place).filter(|it| it.may_hold(key))
            else {
                continue;
            };
            if !cache.contains_key(&place) {
                if account.held() > CACHE_BYTES.min(account.budget().max_bytes() / 8) {
                    cache.clear();
                    account.release(account.held());
                }
                let payload = self.blocks.payload(listed, account).map_err(flawed)?;
                cache.insert(place, Cached::new(payload, account).map_err(flawed)?);
            }
            if let Some([own, body]) = cache[&place].first_from(key)
                && let Some(found) = read(own, body).map_err(flawed)?
            {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// The rounds of a game with secrets, which `account` pays for. It tests every checksum.
    pub fn rounds(&mut self, account: &mut Account) -> Result<Vec<Round>, Error> {
        let each = self.index.iter().map(|listed| {
            let payload = self.blocks.payload(listed, &mut account.budget().account())?;
            account.budget().account().charge(payload.len().saturating_mul(Round::GROWTH))?;
            account.charge(payload.len().saturating_mul(Round::GROWTH / 8))?;
            (listed.kind == ROUND).then(|| Round::read(&payload)).transpose()
        });
        let rounds = each.filter_map(Result::transpose).collect::<Read<_>>();
        rounds.map_err(|flaw| flaw.within(&self.path))
    }

    /// Calls `visit` on every record. It tests every checksum, and that [`find`](Self::find)
    /// would look for each record where it is.
    pub fn for_each(
        &mut self,
        mut visit: impl FnMut(Key, Record) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (numbers, path) = (self.head.numbers, self.path.clone());
        self.for_each_item(POSITIONS, |_, key, body| {
            visit(
                Key(key.to_vec()),
                Record::read(body, numbers).map_err(|flaw| flaw.within(&path))?,
            )
        })
    }

    /// The same for the bounds of every position in a run. `program` is the file's own.
    pub fn for_each_in_runs(
        &mut self,
        program: &Program,
        mut visit: impl FnMut(Position, Worth<[Numeral; 2]>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (numbers, path, rows) = (self.head.numbers, self.path.clone(), self.rows.clone());
        self.for_each_item(RUNS, |listed, name, body| {
            let all = Run::read(name, body).and_then(|run| {
                require(listed.may_hold(&run.first().name()), "positions are out of order")?;
                run.all(name, numbers)
            });
            all.map_err(|flaw| flaw.within(&path))?.into_iter().try_for_each(|(spot, worth)| {
                let stranger =
                    || Flaw::Malformed("a position does not fit its rules").within(&path);
                visit(rows.position(&spot, program).ok_or_else(stranger)?, worth)
            })
        })
    }

    fn for_each_item(
        &mut self,
        kind: frame::Kind,
        mut visit: impl FnMut(&Listed, &[u8], &[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let flawed = |flaw: Flaw| flaw.within(&self.path);
        for listed in &self.index {
            let mut account = self.account.budget().account();
            let payload = self.blocks.payload(listed, &mut account).map_err(flawed)?;
            let (mut cursor, mut last) = (Cursor(&payload), None);
            while listed.kind == kind && !cursor.0.is_empty() {
                let mut next = || {
                    let (key, body) = (cursor.string()?, cursor.string()?);
                    let is_in_order = last.replace(key) < Some(key) && listed.may_hold(key);
                    require(is_in_order, "positions are out of order")?;
                    account.budget().account().charge(Record::bytes_to_read(body.len()))?;
                    Ok((key, body))
                };
                let (key, body) = next().map_err(flawed)?;
                visit(listed, key, body)?;
            }
        }
        Ok(())
    }
}
