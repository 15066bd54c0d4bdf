//! A browser's worker, or Node.js. The other side of these imports is `page/src/site/host.ts` in `crates/web`.
#![allow(unsafe_code)]

mod clock;

use std::cell::Cell;
use std::time::Duration;

pub use self::clock::Instant;
use crate::Memory;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// The milliseconds since some earlier moment. They never fall.
    safe fn now() -> f64;
    /// Writes as much of the host's message as `length` allows, and gives the length of it all.
    fn take_message(bytes: *mut u8, length: usize) -> usize;
    /// These three only read `length` bytes.
    fn send_line(bytes: *const u8, length: usize);
    fn note_panic(bytes: *const u8, length: usize);
    /// Also writes the table's slot for each of the module's `count` exports. Tells whether it could.
    fn instantiate(bytes: *const u8, length: usize, slots: *mut usize, count: usize) -> bool;
    /// Empties a slot that `instantiate` has filled.
    fn release(slot: usize);
}

/// What is left: a browser tells nothing but the size of an address.
pub fn memory() -> Memory {
    Memory { free: u64::MAX, addresses: u32::MAX.into(), resident: u64::MAX }
}

/// The message that the host has left for this call.
pub fn receive() -> Vec<u8> {
    let mut bytes = Vec::new();
    // SAFETY: each call may write only as many bytes as there are.
    unsafe {
        bytes.resize(take_message(std::ptr::null_mut(), 0), 0);
        take_message(bytes.as_mut_ptr(), bytes.len());
    }
    bytes
}

/// Hands `line` to the host.
pub fn send(line: &str) {
    // SAFETY: the host only reads the line.
    unsafe { send_line(line.as_ptr(), line.len()) }
}

/// Has the text of any panic handed to the host, which would otherwise see only a trap.
#[unsafe(no_mangle)]
extern "C" fn note_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let text = panic.to_string();
        // SAFETY: the host only reads the text.
        unsafe { note_panic(text.as_ptr(), text.len()) }
    }));
}

/// What looks at the running job, in place of another thread.
struct Watcher {
    look: Box<dyn FnMut()>,
    tick: Duration,
    due: Instant,
}

thread_local! {
    static WATCHER: Cell<Option<Watcher>> = const { Cell::new(None) };
}

/// Runs `job`, and meanwhile calls `look` about once in each `tick`.
pub fn watched<T>(tick: Duration, look: impl FnMut() + 'static, job: impl FnOnce() -> T) -> T {
    WATCHER.set(Some(Watcher { look: Box::new(look), tick, due: Instant::now() + tick }));
    let result = job();
    WATCHER.set(None);
    result
}

/// Lets whoever watches a job have a look at it, if that is due. No lock of its budget may be held.
pub fn yield_to_watcher() {
    let Some(mut watcher) = WATCHER.take() else { return };
    let now = Instant::now();
    if now >= watcher.due {
        (watcher.look)();
        watcher.due = now + watcher.tick;
    }
    WATCHER.set(Some(watcher));
}

/// A WebAssembly module that shares this program's memory and its table of functions.
pub struct Instance(Vec<usize>);

impl Instance {
    /// Compiles `module`, which exports this many functions, named by their numbers. It imports
    /// `host.memory` and `host.table`.
    pub fn new(module: &[u8], exports: usize) -> Option<Self> {
        let mut slots = vec![0; exports];
        // SAFETY: the host only reads the module, and writes one slot for each export.
        unsafe { instantiate(module.as_ptr(), module.len(), slots.as_mut_ptr(), exports) }
            .then(|| Self(slots))
    }

    /// A pointer to each of its functions, which is valid until it is dropped.
    pub fn functions(&self) -> impl Iterator<Item = *const u8> {
        self.0.iter().map(|&slot| std::ptr::without_provenance(slot))
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the slots are this instance's own.
        self.0.iter().for_each(|&slot| unsafe { release(slot) });
    }
}
