//! The worker pool of one solve. Each thread has a copy of the game, and scratch memory of its own.

pub(crate) mod idle;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use bestchance_platform::{Instant, STACK_BYTES, worker_thread};
use rayon_core::{ThreadPool, ThreadPoolBuilder};

use self::idle::Idle;
use crate::budget::Budget;
use crate::model::game::{AnyGame, GameCopy};
use crate::model::trouble::Trouble;

/// Work is counted in about the time that it takes to write and read one word of a tape, a few
/// nanoseconds. Threads are started after this much, and woken for at least that much.
const WORK_BEFORE_THREADS: u64 = 1 << 19;
const WORK_WORTH_SHARING: u64 = 1 << 14;
/// Less than this is done without the threads whose copies of the game are still being made.
const WORK_WORTH_WAITING: u64 = 1 << 20;
/// How long a thread stays awake for the next tasks, or for the others to finish theirs. Waking it
/// takes as long as a task does.
const WAKEFUL: Duration = Duration::from_micros(300);

/// What a thread has of its own, which is begun when it is first needed.
enum Replica<R> {
    Unmade,
    Making(JoinHandle<Option<R>>),
    Made(R),
    Failed,
}

impl<R> Replica<R> {
    /// Takes the copy over once it is made, which it `waits` for or not. Tells whether there is one.
    fn is_ready(&mut self, waits: bool) -> bool {
        if matches!(self, Self::Making(making) if waits || making.is_finished())
            && let Self::Making(making) = std::mem::replace(self, Self::Failed)
        {
            let made = making.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            *self = made.map_or(Self::Failed, Self::Made);
        }
        matches!(self, Self::Made(_))
    }
}

/// Makes what a further thread needs, such as its copy of the game, if it can.
pub type Maker<R> = Arc<dyn Fn() -> Option<R> + Send + Sync>;

/// Threads that each have an `R`. The caller's thread works too.
pub struct Pool<R> {
    maker: Option<Maker<R>>,
    /// One for each thread but the caller's.
    replicas: Vec<Replica<R>>,
    threads: Option<ThreadPool>,
    /// How often the pool has been given tasks.
    rounds: Arc<AtomicUsize>,
    work: u64,
    pub(crate) idle: Idle,
}

/// Keeps this thread awake while `waits`, for a little while.
fn stay_awake(waits: impl Fn() -> bool) {
    let began = Instant::now();
    while waits() && began.elapsed() < WAKEFUL {
        thread::yield_now();
    }
}

/// The tasks that are still to be handed out, and the earliest that has failed.
struct Queue<I, E> {
    tasks: std::iter::Enumerate<I>,
    failure: Option<(usize, E)>,
}

/// No thread outlasts its pool.
impl<R> Drop for Pool<R> {
    fn drop(&mut self) {
        for replica in self.replicas.drain(..) {
            if let Replica::Making(making) = replica {
                drop(making.join());
            }
        }
    }
}

impl Pool<GameCopy> {
    /// As [`share`](Self::share), among copies of `game`.
    pub(crate) fn each<'g, S: Send, T>(
        &mut self,
        (game, scratch): (&mut AnyGame<'g>, &mut [S]),
        work: u64,
        tasks: impl ExactSizeIterator<Item = T> + Send,
        run: impl Fn(&mut AnyGame, &mut S, T) -> Result<(), Trouble> + Sync,
    ) -> Result<(), Trouble> {
        self.share::<AnyGame<'g>, _, _, _>((game, scratch), |copy| &mut **copy, work, tasks, run)
    }
}

impl<R: Send + 'static> Pool<R> {
    /// No thread is started until there is work for it, and none without a `maker`.
    pub fn new(maker: Option<Maker<R>>, budget: &Budget) -> Self {
        let threads = if maker.is_some() { budget.threads() } else { 1 };
        Self {
            maker,
            replicas: (1..threads).map(|_| Replica::Unmade).collect(),
            threads: None,
            rounds: Arc::default(),
            work: 0,
            idle: Idle::new(budget.threads() - 1),
        }
    }

    /// Does every task, which are about this much `work` in all. `scratch` has an item for each
    /// thread. Tasks are handed out in order and the earliest failure is reported, so nothing
    /// depends on which thread does what. `lend` gives another thread's match for the caller's `game`.
    pub fn share<O: ?Sized, S: Send, T, E: Send>(
        &mut self,
        (game, scratch): (&mut O, &mut [S]),
        lend: impl Fn(&mut R) -> &mut O + Sync,
        work: u64,
        mut tasks: impl ExactSizeIterator<Item = T> + Send,
        run: impl Fn(&mut O, &mut S, T) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        let (own, others) = scratch.split_first_mut().expect("the caller's thread has scratch");
        let helpers = self.helpers(work, tasks.len());
        let Some(pool) = self.threads.as_ref().filter(|_| helpers > 0) else {
            return tasks.try_for_each(|task| run(game, own, task));
        };
        let queue = Mutex::new(Queue { tasks: tasks.enumerate(), failure: None });
        let serve = |game: &mut O, scratch: &mut S| {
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
        let (serve, lend, idle, busy) = (&serve, &lend, &self.idle, &AtomicUsize::new(helpers));
        let round = self.rounds.load(Relaxed) + 1;
        let resting = pool.in_place_scope(|scope| {
            for (replica, scratch) in self.replicas.iter_mut().zip(others).take(helpers) {
                let (working, rounds) = (idle.work(), self.rounds.clone());
                scope.spawn(move |_| {
                    let _working = working;
                    if let Replica::Made(game) = replica {
                        serve(lend(game), scratch);
                    }
                    rayon_core::spawn(move || stay_awake(|| rounds.load(Relaxed) <= round));
                    busy.fetch_sub(1, Relaxed);
                });
            }
            self.rounds.store(round, Relaxed);
            serve(game, own);
            stay_awake(|| busy.load(Relaxed) > 0);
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
        if self.work < WORK_BEFORE_THREADS || wanted == 0 || self.replicas.is_empty() {
            return 0;
        }
        for replica in
            self.replicas.iter_mut().take(wanted).filter(|it| matches!(it, Replica::Unmade))
        {
            let (builder, maker) = (worker_thread(), self.maker.clone());
            *replica = builder.spawn(move || maker?()).map_or(Replica::Failed, Replica::Making);
        }
        let replicas = self.replicas.iter_mut().take(wanted);
        let ready = replicas.map_while(|it| it.is_ready(work >= WORK_WORTH_WAITING).then_some(()));
        let ready = ready.count();
        // A thread that starts after a maker has ended inherits the memory that it freed.
        if ready > 0 && self.threads.is_none() {
            let builder = ThreadPoolBuilder::new().num_threads(self.replicas.len());
            self.threads = builder.stack_size(STACK_BYTES).build().ok();
            // If the system has no threads to give, one will do.
            self.replicas.truncate(if self.threads.is_some() { usize::MAX } else { 0 });
        }
        ready.min(self.replicas.len())
    }
}
