//! Distributions: worked out once, with equal outcomes merged.
//!
//! A distribution is a heap value with two items for each outcome: its weight, which is above 0,
//! and its value. That of a function is found by running the function once for each way that its
//! draws can come out, counting through them like an odometer.

use std::hash::BuildHasher;
use std::sync::Arc;

use bestchance_lang::program::{Operation, Roll};
use bestchance_lang::{Collection, Type, outcomes};
use bestchance_solver::{Account, Budget, Limit, Ratio};
use dashu_int::UBig;
use foldhash::fast::FixedState;
use hashbrown::{HashMap, HashTable};

use super::tally::{Tally, ways_bytes};
use super::{Runtime, Served};

/// What is kept of a generator's items as they are drawn. It is always a sequence, which gives
/// the same result as all the items would.
#[derive(Clone, Debug)]
pub enum Reducer {
    /// The `Sum`, `Min` or `Max` so far, of this type, once there is an item.
    Number(Operation, Type),
    /// Every item, in a sequence of this type.
    Sequence(Type),
}

/// What a distribution is of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Roll(Roll, u64, u64),
    /// A native function, and the list of its arguments.
    Call(u64, u64),
    /// A site, and the distributions of what it has kept and of what it draws next. Or a site, 0,
    /// and the list of all that it draws from.
    Fold(usize, u64, u64),
    /// A site, and the operands of its pool.
    Pool(usize, [u64; 3]),
}

pub(super) struct Memo {
    known: HashTable<(Subject, u64)>,
    /// The tallies of the distributions that functions have drawn from, and their memory.
    tallies: HashMap<u64, Arc<Tally>>,
    tally_bytes: usize,
    account: Account,
}

fn hash(subject: &Subject) -> u64 {
    FixedState::default().hash_one(subject)
}

impl Memo {
    pub fn new(budget: &Budget) -> Self {
        Self {
            known: HashTable::new(),
            tallies: HashMap::new(),
            tally_bytes: 0,
            account: budget.account(),
        }
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        2 * self.known.len() * size_of::<(Subject, u64)>() + self.tally_bytes
    }

    pub fn clear(&mut self) {
        self.known.clear();
        self.tallies.clear();
        self.tally_bytes = 0;
    }

    pub fn get(&self, subject: Subject) -> Option<u64> {
        self.known.find(hash(&subject), |(known, _)| *known == subject).map(|&(_, handle)| handle)
    }

    fn insert(&mut self, subject: Subject, distribution: u64) -> Result<(), Limit> {
        let rehash = |(subject, _): &(Subject, u64)| hash(subject);
        self.account.reserve_entry(&mut self.known, rehash)?;
        self.known.insert_unique(hash(&subject), (subject, distribution), rehash);
        Ok(())
    }
}

/// One wheel of the odometer.
struct Draw {
    tally: Arc<Tally>,
    outcome: usize,
    /// The ways of this outcome together with those of all earlier draws, and their total.
    ways: UBig,
    total: UBig,
}

/// A function being run once for each way that its draws can come out.
pub(super) struct Tabulation {
    subject: Subject,
    /// The site that began it.
    site: usize,
    draws: Vec<Draw>,
    /// How many draws the present run has made.
    made: usize,
    tally: Tally,
}

impl Runtime {
    fn outcomes(&self, distribution: u64) -> usize {
        self.heap.items(distribution).len() / 2
    }

    /// The outcomes of `distribution`, in its order.
    pub(super) fn tally_of(&mut self, distribution: u64) -> Served<Arc<Tally>> {
        if let Some(tally) = self.memo.tallies.get(&distribution) {
            return Ok(tally.clone());
        }
        let mut tally = Tally::new(self.budget());
        for outcome in 0..self.outcomes(distribution) {
            let items = &self.heap.items(distribution)[2 * outcome..];
            tally.add_chance(items[1], self.fractions.get(Ratio(items[0])))?;
            self.spend(ways_bytes(&tally.total))?;
        }
        self.memo.tally_bytes += 2 * size_of::<Tally>() + tally.bytes();
        Ok(self.memo.tallies.entry(distribution).or_insert(tally.into()).clone())
    }

    /// Stores `tally` as the distribution of `subject`.
    pub(super) fn remember(&mut self, subject: Subject, tally: Tally) -> Served {
        let mark = self.pending.len();
        for (value, chance) in tally.chances() {
            self.spend(ways_bytes(&tally.total))?;
            let name = self.fractions.name(&chance)?;
            self.push(&[name.0, value])?;
        }
        let distribution = self.heap.store(&self.pending[mark..])?;
        self.pending.truncate(mark);
        self.memo.insert(subject, distribution)?;
        self.listing = 0;
        Ok(distribution)
    }

    /// The distribution of a call if it is known. Otherwise 0, and the call's runs begin.
    pub(super) fn recall(&mut self, site: usize, function: u64, arguments: u64) -> u64 {
        let subject = Subject::Call(function, arguments);
        self.memo.get(subject).unwrap_or_else(|| {
            let tally = Tally::new(self.budget());
            self.tabulations.push(Tabulation { subject, site, draws: Vec::new(), made: 0, tally });
            0
        })
    }

    /// After a limit at `site`: the site of the unfinished distribution with the most outcomes, and about their
    /// number. There is none if only the [allowance](Self::allow) has run out, as play may not come here.
    pub fn largest_unfinished(&self, site: usize) -> Option<(usize, u64)> {
        let runs = |it: &Tabulation| {
            it.draws
                .iter()
                .fold(1, |all: u64, draw| all.saturating_mul(draw.tally.outcomes.len() as u64))
        };
        let all = self
            .tabulations
            .iter()
            .map(|it| (it.site, runs(it)))
            .chain([(site, self.listing as u64)]);
        all.max_by_key(|it| it.1).filter(|_| self.polls_left > 0)
    }

    fn tabulation(&mut self) -> &mut Tabulation {
        self.tabulations.last_mut().expect("draws are made only while a function is tabulated")
    }

    fn set_next_wheel(&mut self, tally: Arc<Tally>, outcome: usize) -> Served<()> {
        let (own, draws) = (&tally.outcomes[outcome].1, &mut self.tabulation().draws);
        let (ways, total) = match draws.last() {
            Some(earlier) => (&earlier.ways * own, &earlier.total * &tally.total),
            None => (own.clone(), tally.total.clone()),
        };
        let work = ways_bytes(&total);
        draws.push(Draw { tally, outcome, ways, total });
        Ok(self.spend(work)?)
    }

    /// The value that the present run draws from `distribution`.
    pub(super) fn draw(&mut self, distribution: u64) -> Served {
        let place = self.tabulation().made;
        self.tabulation().made += 1;
        if place == self.tabulation().draws.len() {
            let tally = self.tally_of(distribution)?;
            self.set_next_wheel(tally, 0)?;
        }
        let Draw { tally, outcome, .. } = &self.tabulation().draws[place];
        Ok(tally.outcomes[*outcome].0)
    }

    /// Ends a run that gave `value`. Returns the distribution after the last run, and 0 before.
    pub(super) fn record(&mut self, value: u64) -> Served {
        let Tabulation { draws, tally, made, .. } = self.tabulation();
        match draws.last_mut() {
            Some(Draw { ways, total, .. }) => tally.record(value, std::mem::take(ways), total)?,
            None => tally.record(value, UBig::ONE, &UBig::ONE)?,
        }
        *made = 0;
        while let Some(Draw { tally, outcome, .. }) = self.tabulation().draws.pop() {
            if outcome + 1 < tally.outcomes.len() {
                self.set_next_wheel(tally, outcome + 1)?;
                return Ok(0);
            }
        }
        let Tabulation { subject, tally, .. } = self.tabulations.pop().expect("it was used above");
        self.remember(subject, tally)
    }

    /// The distribution of what `reducer` keeps of independent draws from the distributions in the
    /// list `draws`. Each draw is one item if `single`, and a list of them otherwise.
    pub(super) fn fold(
        &mut self,
        site: usize,
        reducer: &Reducer,
        single: bool,
        draws: u64,
    ) -> Served {
        // No distribution has the handle 0.
        let subject = Subject::Fold(site, 0, draws);
        if let Some(known) = self.memo.get(subject) {
            return Ok(known);
        }
        if let (Reducer::Sequence(ty), true) = (reducer, single) {
            self.count_sequences(ty, self.heap.items(draws))
                .map(|count| self.admit(count))
                .transpose()?;
        }
        let nothing = self.heap.store(&[])?;
        let (mut kept, listing) = (self.heap.store(&[Ratio::ONE.0, nothing])?, self.listing);
        for place in 0..self.heap.items(draws).len() {
            self.listing = listing;
            self.spend(1)?;
            kept = self.fold_in(site, reducer, single, [kept, self.heap.items(draws)[place]])?;
        }
        self.memo.insert(subject, kept)?;
        Ok(kept)
    }

    /// How many sequences of type `ty` have an item from each of `draws`, if that is known.
    fn count_sequences(&self, ty: &Type, draws: &[u64]) -> Option<outcomes::Count> {
        let first = *draws.first()?;
        let (count, sides) = (draws.len() as u64, self.outcomes(first) as u64);
        let times = |product: u64, &draw: &u64| product.checked_mul(self.outcomes(draw) as u64);
        Some(match ty.collection() {
            Some(Collection::List) => draws.iter().try_fold(1, times),
            _ if draws.iter().any(|&draw| draw != first) => return None,
            Some(Collection::Bag) => outcomes::bags(count, sides),
            _ => outcomes::sets(count, sides),
        })
    }

    /// The distribution of what `reducer` keeps after one more draw from `next`.
    fn fold_in(
        &mut self,
        site: usize,
        reducer: &Reducer,
        single: bool,
        [kept, next]: [u64; 2],
    ) -> Served {
        let subject = Subject::Fold(site, kept, next);
        if let Some(known) = self.memo.get(subject) {
            return Ok(known);
        }
        let (kept, next) = (self.tally_of(kept)?, self.tally_of(next)?);
        let (mut tally, total) = (Tally::new(self.budget()), &kept.total * &next.total);
        for (so_far, earlier_ways) in &kept.outcomes {
            for (drawn, ways) in &next.outcomes {
                let mark = self.pending.len();
                self.push_items(*so_far)?;
                if single { self.push(&[*drawn]) } else { self.push_items(*drawn) }?;
                self.spend(ways_bytes(&total))?;
                tally.add(self.reduce(mark, reducer)?, earlier_ways * ways, &total)?;
            }
        }
        self.remember(subject, tally)
    }

    fn reduce(&mut self, mark: usize, reducer: &Reducer) -> Served {
        match reducer {
            Reducer::Sequence(ty) => self.finish(mark, ty),
            Reducer::Number(operation, ty) => {
                for index in mark + 1..self.pending.len() {
                    let (so_far, item) = (self.pending[mark], self.pending[index]);
                    self.pending[mark] = self.combine(*operation, so_far, item, ty)?;
                }
                self.pending.truncate(mark + 1);
                self.finish_in_order(mark)
            }
        }
    }
}
