//! The totals of a [pool](crate::ir::ExprKind::Pool) of dice, whose bags are never listed.
//!
//! A *state* is a heap value: the totals so far, and then the number of dice that are yet to be placed.

use bestchance_lang::program::Operation;
use bestchance_lang::{FaultKind, Type};
use bestchance_solver::Halt;
use dashu_base::BitTest;
use dashu_int::UBig;
use hashbrown::hash_map::{Entry, HashMap};

use super::distribution::Subject;
use super::tally::{Tally, ways_bytes};
use super::{Runtime, Served, fault};

/// The binary digits of the number of throws, beyond which a pool is refused.
const MOST_DIGITS: u64 = 1 << 16;

struct Pool<'a> {
    count: usize,
    /// For each total: its operation, and the first die that it takes and the one after its last.
    totals: Vec<(Operation, usize, usize)>,
    /// The outcomes of one die, the highest face first.
    sides: Vec<&'a (u64, UBig)>,
    /// Their ways together.
    ways: &'a UBig,
}

impl Runtime {
    pub(super) fn pool(
        &mut self,
        site: usize,
        operations: &[Operation],
        words: [u64; 3],
    ) -> Served {
        let (subject, [count, die, ranks]) = (Subject::Pool(site, words), words);
        if let Some(known) = self.memo.get(subject) {
            return Ok(known);
        }
        let die = self.tally_of(die)?;
        let is_long = count.saturating_mul(die.total.bit_len() as u64) > MOST_DIGITS;
        if is_long && !die.total.is_one() || usize::try_from(count).is_err() {
            return fault(FaultKind::TooLarge);
        }
        let rank = |rank: i64| rank.clamp(0, count as i64) as usize;
        let totals =
            operations.iter().zip(self.heap.items(ranks).chunks(2)).map(|(&operation, ends)| {
                (operation, rank(ends[0] as i64), rank((ends[1] as i64).saturating_add(1)))
            });
        let mut sides = Vec::from_iter(&die.outcomes);
        sides.sort_by_key(|side| std::cmp::Reverse(self.heap.items(side.0)[0] as i64));
        let pool =
            Pool { count: count as usize, totals: totals.collect(), sides, ways: &die.total };

        let neutral = operations.iter().map(|operation| match operation {
            Operation::Min => i64::MAX as u64,
            Operation::Max => i64::MIN as u64,
            _ => 0,
        });
        let mut start = Tally::new(self.budget());
        start.add(
            self.heap.store(&Vec::from_iter(neutral.chain([count])))?,
            UBig::ONE,
            &UBig::ONE,
        )?;
        let is_unordered = pool.totals.iter().all(|total| (total.1, total.2) == (0, pool.count));
        let mut states = match is_unordered && pool.sides.len() > 2 {
            true => self.die_by_die(&pool, start)?,
            false => self.face_by_face(&pool, start)?,
        };
        let mut tally = Tally::new(self.budget());
        let totals = |state: u64| self.heap.items(state).iter().map(|&total| total as i64);
        states.outcomes.sort_by(|a, b| totals(a.0).cmp(totals(b.0)));
        for (state, ways) in std::mem::take(&mut states.outcomes) {
            let totals = self.heap.items(state)[..operations.len()].to_vec();
            tally.add(self.heap.store(&totals)?, ways, &states.total)?;
        }
        self.remember(subject, tally)
    }

    /// The state after the next `dice` have shown `side`. Once no total takes more, none are left.
    fn place(&mut self, pool: &Pool, state: u64, side: u64, dice: usize) -> Served {
        let (mark, count) = (self.pending.len(), pool.totals.len());
        let placed = pool.count - self.heap.items(state)[count] as usize;
        for (at, &(operation, first, end)) in pool.totals.iter().enumerate() {
            let taken = end.min(placed + dice).saturating_sub(first.max(placed));
            let (so_far, part) = (self.heap.items(state)[at], self.heap.items(side)[1 + at]);
            let total = match operation {
                _ if taken == 0 => so_far,
                Operation::Sum => {
                    let sum = i128::from(so_far as i64) + i128::from(part as i64) * taken as i128;
                    i64::try_from(sum).map_err(|_| Halt::Fault(FaultKind::Overflow))? as u64
                }
                _ => self.combine(operation, so_far, part, &Type::Int)?,
            };
            self.push(&[total])?;
        }
        let is_done = placed + dice >= pool.needed();
        self.push(&[if is_done { 0 } else { (pool.count - placed - dice) as u64 }])?;
        self.finish_in_order(mark)
    }

    /// For totals that take all of the dice, in any order.
    fn die_by_die(&mut self, pool: &Pool, mut states: Tally) -> Served<Tally> {
        for _ in 0..pool.count {
            let (mut next, total) = (Tally::new(self.budget()), &states.total * pool.ways);
            for (state, earlier_ways) in &states.outcomes {
                for (side, ways) in &pool.sides {
                    self.spend(ways_bytes(&total))?;
                    next.add(self.place(pool, *state, *side, 1)?, earlier_ways * ways, &total)?;
                }
            }
            states = next;
        }
        Ok(states)
    }

    /// From the highest face down, by how many of the dice show it. The ways of a state leave out those of
    /// the dice that are yet to be placed.
    fn face_by_face(&mut self, pool: &Pool, mut states: Tally) -> Served<Tally> {
        let (total, mut remaining) = (pool.ways.pow(pool.count), pool.ways.clone());
        let mut finished = Tally::new(self.budget());
        for (side, ways) in &pool.sides {
            let (lower, mut next) = (&remaining - ways, Tally::new(self.budget()));
            let (mut known, mut account) = (HashMap::new(), self.budget().account());
            for (state, earlier_ways) in &states.outcomes {
                let left = self.heap.items(*state)[pool.totals.len()] as usize;
                if left == 0 {
                    finished.add(*state, earlier_ways.clone(), &total)?;
                    continue;
                }
                let needed = pool.needed().saturating_sub(pool.count - left);
                let shares = match known.entry(left) {
                    Entry::Occupied(shares) => shares.into_mut(),
                    Entry::Vacant(place) => {
                        account.charge((needed + 1) * ways_bytes(&total))?;
                        place.insert(self.shares([left, needed], [ways, &lower], &total)?)
                    }
                };
                for (dice, share) in shares {
                    self.spend(ways_bytes(&total))?;
                    next.add(
                        self.place(pool, *state, *side, *dice)?,
                        earlier_ways * &*share,
                        &total,
                    )?;
                }
            }
            (states, remaining) = (next, lower);
        }
        for (state, ways) in std::mem::take(&mut states.outcomes) {
            finished.add(state, ways, &states.total)?;
        }
        Ok(finished)
    }

    /// Each number of the `left` dice that may show a face of so many `ways`, with the ways of that. The
    /// other dice are yet to show one of the `lower` ways. The last number, `needed`, stands for all
    /// throws in which the face fills the ranks.
    fn shares(
        &mut self,
        [left, needed]: [usize; 2],
        [ways, lower]: [&UBig; 2],
        total: &UBig,
    ) -> Served<Vec<(usize, UBig)>> {
        let (mut enough, mut picks, mut others) =
            ((ways + lower).pow(left), UBig::ONE, lower.pow(left));
        let mut shares = Vec::new();
        for dice in (0..needed).filter(|_| !lower.is_zero()) {
            self.spend(ways_bytes(total))?;
            enough -= &picks * &others;
            let next = &picks * ways * (left - dice) / (dice + 1);
            shares.push((dice, std::mem::replace(&mut picks, next)));
            others /= lower;
        }
        shares.push((needed, enough));
        Ok(shares)
    }
}

impl Pool<'_> {
    /// How many of the highest dice any total takes.
    fn needed(&self) -> usize {
        self.totals.iter().map(|total| total.2).max().unwrap_or(0)
    }
}
