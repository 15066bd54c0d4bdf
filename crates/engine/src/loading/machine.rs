//! How much memory this process can use before the system refuses it or kills it.

use std::num::NonZeroUsize;
use std::time::Instant;

use bestchance_solver::Budget;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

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
    let memory = Memory::measure();
    let bytes = memory.limit(max_bytes);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let room = 1 + memory.limit(None).max(bytes) / BYTES_PER_THREAD;
    let threads = threads.map_or(cores, usize::from).min(cores).min(room);
    Budget::new(deadline, bytes).with_threads(threads)
}

/// The bytes that a solve may plan to use: those `asked` for, or else three quarters of what is
/// free to this process. The rest is for the allocator's waste and for other programs.
///
/// What is free is the system's estimate, so `asked` overrides it. Only a quota that the system
/// enforces can lower what is asked for.
pub fn memory_limit(asked: Option<usize>) -> usize {
    Memory::measure().limit(asked)
}

/// The bytes that are left to this process, by each measure. `u64::MAX` stands for no limit.
struct Memory {
    /// In the whole machine.
    free: u64,
    /// Under its resource limits, which count addresses that are only reserved too.
    addresses: u64,
    /// In its control groups.
    resident: u64,
}

impl Memory {
    fn measure() -> Self {
        let wanted = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
        let free = System::new_with_specifics(wanted).map_or(0, |it| it.available_memory());
        let [addresses, resident] = quotas().map(|left| left.into_iter().min().unwrap_or(u64::MAX));
        // The thread that solves is yet to be started.
        let addresses = addresses.saturating_sub(THREAD_ADDRESSES).max(addresses / 2);
        Self { free: if free == 0 { u64::MAX } else { free }, addresses, resident }
    }

    fn limit(&self, asked: Option<usize>) -> usize {
        let bytes = match asked {
            Some(asked) => (asked as u64).min(self.resident),
            None => self.free.min(self.resident) / 4 * 3,
        };
        usize::try_from(bytes.min(self.addresses / 4 * 3)).unwrap_or(usize::MAX)
    }
}

#[cfg(not(target_os = "linux"))]
fn quotas() -> [Vec<u64>; 2] {
    Default::default()
}

/// What is left under each resource limit of this process, and in each of its control groups.
#[cfg(target_os = "linux")]
fn quotas() -> [Vec<u64>; 2] {
    use std::fs::read_to_string;
    use std::path::Path;

    use rustix::process::{Resource, getrlimit};

    let (mut addresses, mut resident) = (Vec::new(), Vec::new());
    let sizes = read_to_string("/proc/self/statm").unwrap_or_default();
    for (resource, column) in [(Resource::As, 0), (Resource::Data, 5)] {
        let pages = sizes.split(' ').nth(column).and_then(|pages| pages.parse().ok());
        let used = pages.unwrap_or(0u64) * rustix::param::page_size() as u64;
        addresses.extend(getrlimit(resource).current.map(|limit| limit.saturating_sub(used)));
    }
    for line in read_to_string("/proc/self/cgroup").unwrap_or_default().lines() {
        let (root, limit, usage, group) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => ("/sys/fs/cgroup", "memory.max", "anon ", group),
            [_, "memory", group] => {
                ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss ", group)
            }
            _ => continue,
        };
        for level in Path::new(group.trim_start_matches('/')).ancestors() {
            let read =
                |file| read_to_string(Path::new(root).join(level).join(file)).unwrap_or_default();
            let Ok(limit) = read(limit).trim().parse::<u64>() else { continue };
            // Cached files do not count, as the system drops them before it kills.
            let used =
                read("memory.stat").lines().find_map(|line| line.strip_prefix(usage)?.parse().ok());
            resident.push(limit.saturating_sub(used.unwrap_or(0)));
        }
    }
    [addresses, resident]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_that_is_asked_for_yields_only_to_quotas() {
        let busy = Memory { free: 400, addresses: u64::MAX, resident: u64::MAX };
        assert_eq!([None, Some(100), Some(9000)].map(|it| busy.limit(it)), [300, 100, 9000]);
        assert_eq!(Memory { resident: 8000, ..busy }.limit(Some(9000)), 8000);
        assert_eq!(Memory { addresses: 8000, ..busy }.limit(Some(9000)), 6000);
    }
}
