//! The threads of one solve. Each has a copy of the game, and scratch memory of its own.

use std::sync::Mutex;

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use super::idle::Idle;
use super::trouble::Trouble;
use crate::budget::Budget;

/// What it takes to set more threads to work on a game.
pub struct Crew<'a, G> {
    /// Makes another copy of the game, with the same keys, if it can.
    pub twin: &'a (dyn Fn() -> Option<G> + Sync),
    /// The stack that a thread needs for that, and for the game's turns.
    pub stack_bytes: usize,
}

/// Work is counted in about the time that it takes to write and read one word of a tape, a few
/// nanoseconds. Threads are started after this much, and woken for at least that much.
const WORK_BEFORE_THREADS: u64 = 1 << 21;
const WORK_WORTH_SHARING: u64 = 1 << 15;

/// A thread's copy of the game, which it makes when it is first needed.
enum Twin<G> {
    Unmade,
    Made(G),
    Failed,
}

pub(super) struct Team<'a, G> {
    crew: &'a Crew<'a, G>,
    /// One for each thread but the caller's.
    twins: Vec<Twin<G>>,
    pool: Option<ThreadPool>,
    work: u64,
    pub idle: Idle,
}

/// The tasks that are still to be handed out, and the earliest that has failed.
struct Queue<I> {
    tasks: std::iter::Enumerate<I>,
    failure: Option<(usize, Trouble)>,
}

impl<'a, G: Send> Team<'a, G> {
    pub fn new(crew: &'a Crew<'a, G>, budget: &Budget) -> Self {
        let twins = (1..budget.threads()).map(|_| Twin::Unmade).collect();
        Self { crew, twins, pool: None, work: 0, idle: Idle::new(budget.threads() - 1) }
    }

    /// Does every task, which are about this much `work` in all. `scratch` has an item for each
    /// thread. Tasks are handed out in order and the earliest failure is reported, so nothing
    /// depends on which thread does what.
    pub fn each<S: Send, T>(
        &mut self,
        (game, scratch): (&mut G, &mut [S]),
        work: u64,
        mut tasks: impl ExactSizeIterator<Item = T> + Send,
        run: impl Fn(&mut G, &mut S, T) -> Result<(), Trouble> + Sync,
    ) -> Result<(), Trouble> {
        let (own, others) = scratch.split_first_mut().expect("the caller's thread has scratch");
        let helpers = self.helpers(work, tasks.len());
        let Some(pool) = self.pool.as_ref().filter(|_| helpers > 0) else {
            return tasks.try_for_each(|task| run(game, own, task));
        };
        let queue = Mutex::new(Queue { tasks: tasks.enumerate(), failure: None });
        let serve = |game: &mut G, scratch: &mut S| {
            let next = || queue.lock().ok().filter(|it| it.failure.is_none())?.tasks.next();
            while let Some((number, task)) = next() {
                if let Err(trouble) = run(game, scratch, task)
                    && let Ok(mut queue) = queue.lock()
                    && queue.failure.as_ref().is_none_or(|(other, _)| number < *other)
                {
                    queue.failure = Some((number, trouble));
                }
            }
        };
        let (serve, make, idle) = (&serve, self.crew.twin, &self.idle);
        let resting = pool.in_place_scope(|scope| {
            for (twin, scratch) in self.twins.iter_mut().zip(others).take(helpers) {
                let working = idle.work();
                scope.spawn(move |_| {
                    let _working = working;
                    if matches!(twin, Twin::Unmade) {
                        *twin = make().map_or(Twin::Failed, Twin::Made);
                    }
                    if let Twin::Made(game) = twin {
                        serve(game, scratch);
                    }
                });
            }
            serve(game, own);
            idle.rest()
        });
        drop(resting);
        let queue = queue.into_inner().expect("the scope hands a panic on");
        queue.failure.map_or(Ok(()), |(_, trouble)| Err(trouble))
    }

    /// How many other threads to wake. They are started now if their time has come.
    fn helpers(&mut self, work: u64, tasks: usize) -> usize {
        self.work = self.work.saturating_add(work);
        let wanted = tasks.min(1 + (work / WORK_WORTH_SHARING) as usize).saturating_sub(1);
        if self.work < WORK_BEFORE_THREADS || wanted == 0 || self.twins.is_empty() {
            return 0;
        }
        if self.pool.is_none() {
            let builder = ThreadPoolBuilder::new().num_threads(self.twins.len());
            self.pool = builder.stack_size(self.crew.stack_bytes).build().ok();
            // If the system has no threads to give, one will do.
            self.twins.truncate(if self.pool.is_some() { usize::MAX } else { 0 });
        }
        wanted.min(self.twins.len())
    }
}
