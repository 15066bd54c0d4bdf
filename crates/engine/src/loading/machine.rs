//! How much memory this process can use before the system refuses it or kills it.

use std::num::NonZeroUsize;

use bestchance_platform::{Instant, Memory, cores, memory};
use bestchance_solver::Budget;

/// The addresses that a thread reserves for its stack and heap.
const THREAD_ADDRESSES: u64 = 96 << 20;
/// Where the system limits those, a further thread's must fit in the share of memory that is held back.
const BYTES_PER_THREAD: usize = 400 << 20;

/// A budget of the memory that [`memory_limit`] gives, and as many of `threads` as can be had.
pub fn budget_within(
    deadline: Option<Instant>,
    max_bytes: Option<usize>,
    threads: Option<NonZeroUsize>,
) -> Budget {
    let (memory, cores) = (measure(), cores());
    let bytes = limit(memory, max_bytes);
    let room = 1 + limit(memory, None).max(bytes) / BYTES_PER_THREAD;
    let threads = threads.map_or(cores, usize::from).min(cores).min(room);
    Budget::new(deadline, bytes).with_threads(threads)
}

/// The bytes that a solve may plan to use: those `asked` for, or else three quarters of what is
/// free to this process. The rest is for the allocator's waste and for other programs.
///
/// What is free is the system's estimate, so `asked` overrides it. Only a quota that the system
/// enforces can lower what is asked for.
pub fn memory_limit(asked: Option<usize>) -> usize {
    limit(measure(), asked)
}

/// What is left for the thread that solves, which is yet to be started.
fn measure() -> Memory {
    let all = memory();
    Memory {
        addresses: all.addresses.saturating_sub(THREAD_ADDRESSES).max(all.addresses / 2),
        ..all
    }
}

fn limit(memory: Memory, asked: Option<usize>) -> usize {
    let bytes = match asked {
        Some(asked) => (asked as u64).min(memory.resident),
        None => memory.free.min(memory.resident) / 4 * 3,
    };
    usize::try_from(bytes.min(memory.addresses / 4 * 3)).unwrap_or(usize::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_that_is_asked_for_yields_only_to_quotas() {
        let busy = Memory { free: 400, addresses: u64::MAX, resident: u64::MAX };
        assert_eq!([None, Some(100), Some(9000)].map(|it| limit(busy, it)), [300, 100, 9000]);
        assert_eq!(limit(Memory { resident: 8000, ..busy }, Some(9000)), 8000);
        assert_eq!(limit(Memory { addresses: 8000, ..busy }, Some(9000)), 6000);
    }
}
