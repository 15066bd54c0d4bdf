//! Lends the places of threads that have no task to tasks that are large enough to share.
//!
//! Whether a task gets a loan is down to timing, so its results must not depend on that.

use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};
use std::thread;

/// How many more threads may work. It is below 0 while a loan outlasts a thread's rest.
#[derive(Clone)]
pub(crate) struct Idle(Arc<AtomicIsize>);

/// A change in the count of threads at work, which is undone when this is dropped.
pub(crate) struct Loan<'a> {
    idle: &'a Idle,
    threads: isize,
}

impl Idle {
    pub fn new(threads: usize) -> Self {
        Self(Arc::new(AtomicIsize::new(isize::try_from(threads).unwrap_or(isize::MAX - 1))))
    }

    /// Takes the place of one thread, if there is one to spare.
    pub fn borrow(&self) -> Option<Loan<'_>> {
        let taken = self.0.fetch_update(Relaxed, Relaxed, |idle| (idle > 0).then(|| idle - 1));
        taken.ok().map(|_| Loan { idle: self, threads: 1 })
    }

    /// Runs `serve` on this thread and on up to so many `partners`, and gives what each has returned.
    pub fn share<T: Send>(&self, partners: usize, serve: impl Fn() -> T + Sync) -> Vec<T> {
        thread::scope(|scope| {
            let partners = (0..partners).map_while(|_| {
                let loan = self.borrow()?;
                thread::Builder::new().spawn_scoped(scope, || (serve(), drop(loan)).0).ok()
            });
            let (partners, mut shares): (Vec<_>, _) = (partners.collect(), vec![serve()]);
            for partner in partners {
                shares
                    .push(partner.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            shares
        })
    }

    /// Counts one of the pool's own threads as working.
    pub fn work(&self) -> Loan<'_> {
        self.0.fetch_sub(1, Relaxed);
        Loan { idle: self, threads: 1 }
    }

    /// Counts a working thread as idle.
    pub fn rest(&self) -> Loan<'_> {
        self.0.fetch_add(1, Relaxed);
        Loan { idle: self, threads: -1 }
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.idle.0.fetch_add(self.threads, Relaxed);
    }
}
