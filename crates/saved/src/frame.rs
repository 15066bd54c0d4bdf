//! What surrounds the contents of a file: its header, the frames of its blocks, its index and its
//! trailer.
//!
//! ```text
//! file = header block* index-block trailer
//! ```
//!
//! Every byte is under a checksum. A block's covers its offset, and the index repeats it, so a
//! block is valid only at its own place in its own file.

use crate::bytes::{Cursor, Put, Read, require};
use crate::error::Flaw;

/// The version of the format that this release writes, and the latest that it reads.
pub const VERSION: u32 = 2;

/// As in PNG, these bytes do not survive being taken for text.
pub(crate) const MAGIC: [u8; 8] = *b"\x89BCS\r\n\x1a\n";
pub(crate) const END_MAGIC: [u8; 8] = *b"\x89BCS-END";

pub(crate) const HEADER_BYTES: u64 = 28;
pub(crate) const TRAILER_BYTES: u64 = 20;
/// A block's kind and length, which come before its payload.
pub(crate) const OPENING_BYTES: usize = 12;
/// Those, and the checksum after the payload.
pub(crate) const FRAME_BYTES: u64 = 16;

/// A kind that begins with a small letter may be skipped by a reader that does not know it.
pub(crate) type Kind = [u8; 4];

pub(crate) const RULES: Kind = *b"RULE";
pub(crate) const SETTINGS: Kind = *b"SETS";
pub(crate) const SOLVE: Kind = *b"SOLV";
pub(crate) const POSITIONS: Kind = *b"POSN";
pub(crate) const ROWS: Kind = *b"ROWS";
pub(crate) const RUNS: Kind = *b"RUNS";
pub(crate) const ROUND: Kind = *b"ROND";
pub(crate) const INDEX: Kind = *b"INDX";

fn seal(bytes: &mut Vec<u8>) {
    let checksum = crc32fast::hash(bytes);
    bytes.raw(&checksum.to_le_bytes());
}

fn is_sealed(bytes: &[u8]) -> bool {
    bytes
        .split_last_chunk()
        .is_some_and(|(sealed, sum)| crc32fast::hash(sealed).to_le_bytes() == *sum)
}

/// The header of a file of `length` bytes. Its first 16 bytes mean the same in every version.
pub(crate) fn header(length: u64) -> Vec<u8> {
    let mut bytes = [&MAGIC[..], &VERSION.to_le_bytes()].concat();
    seal(&mut bytes);
    // A checksum over bytes that end in their own checksum would not depend on those bytes.
    let mut rest = length.to_le_bytes().to_vec();
    seal(&mut rest);
    [bytes, rest].concat()
}

/// Checks `bytes`, which are the header of a file of `length` bytes, or as much as there is of it.
/// Returns the version.
pub(crate) fn check_header(bytes: &[u8], length: u64) -> Read<u32> {
    let damaged = |how: &str| Err(Flaw::Damaged(how.to_owned()));
    if bytes.iter().zip(MAGIC).any(|(&own, expected)| own != expected) {
        return damaged("its first bytes have changed, as they do when it is handled as text");
    }
    let (lasting, rest) = bytes.split_at_checked(16).ok_or(Flaw::Truncated(length, None))?;
    if !is_sealed(lasting) {
        return damaged("its header fails its checksum");
    }
    let version = u32::from_le_bytes(Cursor(&lasting[MAGIC.len()..]).array()?);
    if version > VERSION {
        return Err(Flaw::Newer(format!(
            "format version {version}, and this one reads up to {VERSION}"
        )));
    }
    require(version > 0, "there is no format version 0")?;
    if length < HEADER_BYTES {
        return Err(Flaw::Truncated(length, None));
    } else if !is_sealed(rest) {
        return damaged("its header fails its checksum");
    }
    match u64::from_le_bytes(Cursor(rest).array()?) {
        whole if length < whole => Err(Flaw::Truncated(length, Some(whole))),
        whole if length > whole => {
            damaged(&format!("it has {length} bytes, and should end after {whole}"))
        }
        _ => require(length >= HEADER_BYTES + FRAME_BYTES + TRAILER_BYTES, "it has no index")
            .map(|()| version),
    }
}

/// The trailer of a file whose index is at `offset`.
pub(crate) fn trailer(offset: u64) -> Vec<u8> {
    let mut bytes = offset.to_le_bytes().to_vec();
    seal(&mut bytes);
    bytes.raw(&END_MAGIC);
    bytes
}

/// The offset of the index, from the trailer `bytes`.
pub(crate) fn read_trailer(bytes: &[u8]) -> Read<u64> {
    match bytes.strip_suffix(&END_MAGIC) {
        Some(sealed) if is_sealed(sealed) => Cursor(sealed).array().map(u64::from_le_bytes),
        _ => Err(Flaw::Damaged("its trailer fails its checksum".to_owned())),
    }
}

/// A block, as the index lists it.
#[derive(Clone, Debug)]
pub(crate) struct Listed {
    pub kind: Kind,
    pub offset: u64,
    /// The length of the payload.
    pub length: u64,
    pub checksum: u32,
    /// For positions and runs, the least and the greatest key. Other kinds leave them empty.
    pub keys: [Vec<u8>; 2],
}

impl Listed {
    /// The listing for a block of `payload` at `offset`.
    pub fn of(kind: Kind, offset: u64, payload: &[u8]) -> Self {
        let length = payload.len() as u64;
        let mut listed = Self { kind, offset, length, checksum: 0, keys: Default::default() };
        let mut hasher = crc32fast::Hasher::new();
        for part in [&offset.to_le_bytes()[..], &listed.opening(), payload] {
            hasher.update(part);
        }
        listed.checksum = hasher.finalize();
        listed
    }

    pub fn opening(&self) -> Vec<u8> {
        [&self.kind[..], &self.length.to_le_bytes()].concat()
    }

    /// The offset of the next block.
    pub fn end(&self) -> u64 {
        self.offset.saturating_add(FRAME_BYTES).saturating_add(self.length)
    }

    pub fn may_hold(&self, key: &[u8]) -> bool {
        &self.keys[0][..] <= key && key <= &self.keys[1][..]
    }

    pub fn write(&self, index: &mut Vec<u8>) {
        index.raw(&self.kind);
        index.count(self.length);
        index.raw(&self.checksum.to_le_bytes());
        self.keys.iter().for_each(|key| index.string(key));
    }
}

/// The blocks in `index`, which must fill a file of this `version` from the header up to `end`.
pub(crate) fn read_index(index: &[u8], end: u64, version: u32) -> Read<Vec<Listed>> {
    let (mut cursor, mut blocks, mut offset) = (Cursor(index), Vec::new(), HEADER_BYTES);
    while !cursor.0.is_empty() {
        let (kind, length): (Kind, _) = (cursor.array()?, cursor.count()?);
        let checksum = u32::from_le_bytes(cursor.array()?);
        let keys = [cursor.string()?.to_vec(), cursor.string()?.to_vec()];
        let is_known = [RULES, SETTINGS, SOLVE, POSITIONS].contains(&kind)
            || version > 1 && [ROWS, RUNS, ROUND].contains(&kind);
        if !is_known && !kind[0].is_ascii_lowercase() {
            return Err(Flaw::Newer(format!("a block of the kind `{}`", kind.escape_ascii())));
        }
        let listed = Listed { kind, offset, length, checksum, keys };
        offset = listed.end();
        blocks.push(listed);
    }
    require(offset == end, "its index does not match its blocks")?;
    Ok(blocks)
}
