//! All that differs between running on an operating system and in a browser.
//!
//! A browser's worker is one thread with no files. There, starting a thread or opening a file
//! gives an error, as either may on any system, so their callers need no second way.
//!
//! This crate is internal: its API may change in any release.

#[cfg_attr(not(target_family = "wasm"), path = "native/mod.rs")]
#[cfg_attr(target_family = "wasm", path = "browser/mod.rs")]
mod host;

use std::thread::Builder;

pub use self::host::*;

/// The stack of a thread that works on rules, which may nest deeply.
pub const STACK_BYTES: usize = 32 << 20;

/// A builder of a thread with [`STACK_BYTES`] of stack.
pub fn worker_thread() -> Builder {
    Builder::new().stack_size(STACK_BYTES)
}

/// The threads that can run at one time.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The bytes that are left to this process, by each measure. `u64::MAX` stands for no limit.
#[derive(Clone, Copy, Debug)]
pub struct Memory {
    /// In the whole machine.
    pub free: u64,
    /// Under its resource limits, which count addresses that are only reserved too.
    pub addresses: u64,
    /// In its control groups.
    pub resident: u64,
}
