//! An operating system.

pub use std::time::Instant;

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use crate::Memory;

/// Lets whoever watches a job have a look at it. Here that is another thread, which needs no leave.
#[inline]
pub fn yield_to_watcher() {}

/// What is left now.
pub fn memory() -> Memory {
    let wanted = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let free = System::new_with_specifics(wanted).map_or(0, |it| it.available_memory());
    let [addresses, resident] = quotas().map(|left| left.into_iter().min().unwrap_or(u64::MAX));
    Memory { free: if free == 0 { u64::MAX } else { free }, addresses, resident }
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
