//! Solution files: their format, and a proof that one is right.
//!
//! `docs/solution-files.md` specifies the bytes, and every later release must open them. A
//! [`Writer`] makes a file, a [`Saved`] reads single positions from it, and [`verify`] holds all of
//! it against the rules. A [`Checkpoint`] lets a long solve resume.
//! This crate must never depend on the compiler, whose work it checks.
//!
//! This crate is internal: its API may change in any release.

mod bytes;
mod checkpoint;
mod encoded;
mod error;
mod frame;
mod head;
mod names;
mod read;
mod record;
mod round;
mod runs;
mod target;
mod verify;
mod write;

pub use checkpoint::{Checkpoint, Checkpointing, Recalled};
pub use encoded::EncodedBounds;
pub use error::Error;
pub use frame::VERSION;
pub use head::{Head, Numbers};
pub use names::{Key, Sight};
pub use read::{Saved, is_saved};
pub use record::{Entry, Record};
pub use round::Round;
pub use target::{Placed, Protected, Target, discard_drafts};
pub use verify::{Proof, verify, whole_records};
pub use write::Writer;
