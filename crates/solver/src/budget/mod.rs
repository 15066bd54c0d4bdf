//! Limits on time and memory, shared by everything that takes part in one job.
//!
//! Limits are cooperative: whatever grows asks first, and whatever loops looks at the clock.

pub(crate) mod clock;
pub(crate) mod list;
pub(crate) mod progress;

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use bestchance_platform::{Instant, yield_to_watcher};

use self::progress::Progress;

/// The limit that stopped a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// The deadline passed.
    Time,
    /// Someone asked for the job to end.
    Interrupt,
    /// The budget, or the system, has no more memory.
    Memory,
}

/// `count` as a 32-bit index. A collection that outgrows those counts as out of memory.
#[inline]
pub(crate) fn narrow(count: usize) -> Result<u32, Limit> {
    u32::try_from(count).map_err(|_| Limit::Memory)
}

/// What a job may spend, and how far it has come. Clones share one set of counters.
#[derive(Clone, Debug)]
pub struct Budget {
    deadline: Option<Instant>,
    max_bytes: usize,
    threads: usize,
    /// How often the job may look at the clock, if its time is counted so.
    most_polls: Option<u64>,
    counters: Arc<Counters>,
}

#[derive(Debug, Default)]
struct Counters {
    bytes: AtomicUsize,
    polls: AtomicU64,
    is_interrupted: AtomicBool,
    progress: Mutex<Progress>,
}

impl Budget {
    /// A budget that ends at `deadline` and lends at most `max_bytes` at a time, to one thread.
    pub fn new(deadline: Option<Instant>, max_bytes: usize) -> Self {
        Self { deadline, max_bytes, threads: 1, most_polls: None, counters: Arc::default() }
    }

    /// The same budget, for up to this many threads.
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads: threads.max(1), ..self }
    }

    /// The same budget, whose time is up after this many calls of [`check_time`](Self::check_time).
    /// On one thread, that stops a job at the same point on every machine.
    pub fn with_polls(self, polls: u64) -> Self {
        Self { most_polls: Some(polls), ..self }
    }

    /// The most threads that may work at a time.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// A budget without limits on time or memory.
    pub fn unlimited() -> Self {
        Self::new(None, usize::MAX)
    }

    /// The same budget, ending at `deadline` at the latest.
    pub fn until(&self, deadline: Instant) -> Self {
        let deadline = Some(self.deadline.map_or(deadline, |own| own.min(deadline)));
        Self { deadline, ..self.clone() }
    }

    /// A budget that ends at `deadline`, whatever has ended this one. It has the memory that is left, or a
    /// small share of the limit.
    pub fn reprieve(&self, deadline: Instant) -> Self {
        Self::new(
            Some(deadline),
            self.max_bytes.saturating_sub(self.bytes()).max(self.max_bytes / 16),
        )
    }

    /// Ends the job at its next look at the clock. Any thread may ask.
    pub fn interrupt(&self) {
        self.counters.is_interrupted.store(true, Relaxed);
    }

    /// Fails once the deadline has passed, or the job is interrupted.
    pub fn check_time(&self) -> Result<(), Limit> {
        yield_to_watcher();
        let is_spent = |most| self.counters.polls.fetch_add(1, Relaxed) >= most;
        match self.deadline {
            _ if self.counters.is_interrupted.load(Relaxed) => Err(Limit::Interrupt),
            Some(deadline) if Instant::now() >= deadline => Err(Limit::Time),
            _ if self.most_polls.is_some_and(is_spent) => Err(Limit::Time),
            _ => Ok(()),
        }
    }

    /// The most bytes that may be held at a time.
    pub fn max_bytes(&self) -> usize {
        self.max_bytes
    }

    /// The bytes that accounts hold now.
    pub fn bytes(&self) -> usize {
        self.counters.bytes.load(Relaxed)
    }

    /// What was reported last. Any thread may ask.
    pub fn progress(&self) -> Progress {
        *self.counters.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes how far the job has come.
    pub fn report(&self, progress: Progress) {
        *self.counters.progress.lock().unwrap_or_else(PoisonError::into_inner) = progress;
    }

    /// The positions that the job is known to have reached.
    pub fn positions(&self) -> u64 {
        match self.progress() {
            progress if progress.phase.counts_games() => 0,
            Progress { done: 0, total: Some(total), .. } => total,
            progress => progress.done,
        }
    }

    /// Opens an empty account.
    pub fn account(&self) -> Account {
        Account { budget: self.clone(), held: 0 }
    }
}

/// The memory that one structure holds. Dropping the account returns it to the budget.
#[derive(Debug)]
pub struct Account {
    budget: Budget,
    held: usize,
}

impl Account {
    /// The budget that this account draws on.
    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    /// The bytes held.
    pub fn held(&self) -> usize {
        self.held
    }

    /// Takes `bytes` more, or nothing when the budget cannot spare them.
    #[inline]
    pub fn charge(&mut self, bytes: usize) -> Result<(), Limit> {
        // All threads share the counter, so a needless write to it is costly.
        if bytes == 0 {
            return Ok(());
        }
        let max = self.budget.max_bytes;
        let add = |used: usize| used.checked_add(bytes).filter(|&sum| sum <= max);
        let counter = &self.budget.counters.bytes;
        counter.fetch_update(Relaxed, Relaxed, add).map_err(|_| Limit::Memory)?;
        self.held += bytes;
        Ok(())
    }

    /// Gives back `bytes`, or all that is held if that is less.
    #[inline]
    pub fn release(&mut self, bytes: usize) {
        let bytes = bytes.min(self.held);
        if bytes > 0 {
            self.held -= bytes;
            self.budget.counters.bytes.fetch_sub(bytes, Relaxed);
        }
    }

    /// Takes over what `other`, which draws on the same budget, holds.
    pub fn absorb(&mut self, other: &mut Self) {
        self.held += std::mem::take(&mut other.held);
    }

    /// Makes room for `additional` more items in `vec`, whose whole capacity this account pays for.
    #[inline]
    pub fn reserve<T>(&mut self, vec: &mut Vec<T>, additional: usize) -> Result<(), Limit> {
        if vec.capacity() - vec.len() >= additional { Ok(()) } else { self.grow(vec, additional) }
    }

    /// Grows by a quarter, not by doubling, so that most of a budget can be put to use.
    #[cold]
    fn grow<T>(&mut self, vec: &mut Vec<T>, additional: usize) -> Result<(), Limit> {
        let additional = additional.max(vec.len() / 4).max(16);
        let gained = additional - (vec.capacity() - vec.len());
        self.charge(gained.saturating_mul(size_of::<T>()))?;
        vec.try_reserve_exact(additional).map_err(|_| Limit::Memory)
    }

    /// Gives back the room of a large `vec` that has shrunk by a third. This account pays for it.
    #[inline]
    pub fn shrink<T>(&mut self, vec: &mut Vec<T>) {
        let capacity = vec.capacity();
        if capacity - vec.len() > (1 << 16).max(vec.len() / 2) {
            vec.shrink_to(vec.len() + vec.len() / 8);
            self.release((capacity - vec.capacity()) * size_of::<T>());
        }
    }

    /// Makes room for one more entry in `table`, whose whole allocation this account pays for.
    #[inline]
    pub fn reserve_entry<T>(
        &mut self,
        table: &mut hashbrown::HashTable<T>,
        hash: impl Fn(&T) -> u64,
    ) -> Result<(), Limit> {
        if table.len() < table.capacity() {
            return Ok(());
        }
        // The old and the doubled table are both alive while entries move.
        let old = table.allocation_size();
        self.charge(2 * old)?;
        table.try_reserve(1, hash).map_err(|_| Limit::Memory)?;
        self.release(old);
        Ok(())
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        self.release(self.held);
    }
}
