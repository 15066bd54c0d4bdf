//! Numbers the positions of a [`Game`] breadth first, and stores their turns. All threads write those.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use bestchance_engine::Diagnostic;
use bestchance_solver::{Account, Budget, Halt, Limit, Phase, Pool, Progress, Turns};
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::Game;
use super::writer::Written;

/// A thread takes turns with about this many nodes at a time, and each has that many such batches before they are numbered.
const BATCH_NODES: usize = 1 << 10;
const BATCHES_PER_THREAD: usize = 8;
/// Writing a node is this much [work](Pool::share).
const NODE_WORK: u64 = 16;

/// The positions that play can reach from `start`, and their turns. The numbers are the same for any number of threads.
pub fn explore<G: Game<Position: Send> + Sync>(
    game: &G,
    start: G::Position,
    budget: &Budget,
) -> Result<(Positions<G::Position>, Turns), Halt<Diagnostic>> {
    let (mut positions, mut turns) = (Positions::new(budget), Turns::new(budget)?);
    let (hasher, goal) = (positions.hasher.clone(), game.goal());
    positions.number(hasher.hash_one(&start), start)?;
    let mut pool = Pool::new(Some(Arc::new(|| Some(()))), budget);
    let (threads, mut numbers) = (&mut vec![(); budget.threads()], Vec::new());
    let mut batches =
        Vec::from_iter((0..BATCHES_PER_THREAD * threads.len()).map(|_| Written::new(budget)));
    let (mut done, mut nodes) = (0, 0);
    while done < positions.all.len() {
        let width = nodes / done.max(1) + 1;
        // A position need only be `Send`, so a thread borrows it mutably.
        let waiting = positions.all[done..].chunks_mut(BATCH_NODES.div_ceil(width));
        let (count, tasks) = (waiting.len().min(batches.len()), waiting.zip(&mut batches));
        let work = NODE_WORK * (count * BATCH_NODES) as u64;
        pool.share(
            (&mut (), threads),
            |it| it,
            work,
            tasks,
            |(), (), (own, batch)| {
                batch.clear();
                own.iter().try_for_each(|position| {
                    budget.check_time()?;
                    batch.write(game.turn(position), goal, &hasher).map_err(|halt| match halt {
                        Halt::Limit(limit) => Halt::Limit(limit),
                        Halt::Fault(mistake) => Halt::Fault(
                            Diagnostic::new(mistake).note(format!("in the turn at {position:?}")),
                        ),
                    })
                })
            },
        )?;
        for Written { nodes: own, successors, sizes, fractions, .. } in &mut batches[..count] {
            for node in own.iter_mut() {
                node.weight = turns.fractions.rename(node.weight, fractions)?;
                node.amount = turns.fractions.rename(node.amount, fractions)?;
            }
            let (mut rest, mut successors) = (&own[..], successors.drain(..));
            for &(node_count, successor_count) in &*sizes {
                numbers.clear();
                for (hash, position) in successors.by_ref().take(successor_count) {
                    numbers.push(positions.number(hash, position)?);
                }
                turns.push(&rest[..node_count], &numbers)?;
                rest = &rest[node_count..];
            }
            (done, nodes) = (done + sizes.len(), nodes + own.len());
        }
        budget.report(Progress::new(Phase::Exploring, done as u64));
    }
    positions.account.release(std::mem::take(&mut positions.numbers).allocation_size());
    Ok((positions, turns))
}

/// Positions, in the order of their numbers.
pub struct Positions<P> {
    pub all: Vec<P>,
    numbers: HashTable<u32>,
    hasher: RandomState,
    account: Account,
}

impl<P: Eq + Hash> Positions<P> {
    fn new(budget: &Budget) -> Self {
        let (all, numbers, hasher) = Default::default();
        Self { all, numbers, hasher, account: budget.account() }
    }

    fn number(&mut self, hash: u64, position: P) -> Result<u32, Limit> {
        let Self { all, numbers, hasher, account } = self;
        if let Some(&number) = numbers.find(hash, |&it| all[it as usize] == position) {
            return Ok(number);
        }
        let number = u32::try_from(all.len()).map_err(|_| Limit::Memory)?;
        account.reserve(all, 1)?;
        let rehash = |&it: &u32| hasher.hash_one(&all[it as usize]);
        account.reserve_entry(numbers, rehash)?;
        numbers.insert_unique(hash, number, rehash);
        all.push(position);
        Ok(number)
    }
}
