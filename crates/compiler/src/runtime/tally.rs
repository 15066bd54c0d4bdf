//! Chances as whole numbers of *ways* out of a common total. Sums and products of those need no greatest
//! common divisor, which is left for the finished distribution.

use bestchance_lang::{FaultKind, limits};
use bestchance_solver::{Account, Budget, Fraction};
use dashu_base::{BitTest, DivRem, Gcd};
use dashu_int::UBig;
use hashbrown::HashMap;

use super::{Served, fault};

const MOST_SEARCHED: usize = 8;
/// With totals of more bits, it pays to let outcomes keep theirs.
const LONG_BITS: usize = 128;

/// The memory that a number of ways takes, up to this `total`.
pub(super) fn ways_bytes(total: &UBig) -> usize {
    size_of::<UBig>() + total.bit_len() / 7
}

/// A distribution. Outcomes keep the order in which they first came.
pub(super) struct Tally {
    /// Each value, and its ways.
    pub outcomes: Vec<(u64, UBig)>,
    pub total: UBig,
    /// While it is [recorded](Self::record), outcomes may keep the totals that they came with. Each of these is the
    /// number of outcomes at some time, and the total then.
    earlier: Vec<(usize, UBig)>,
    /// The places of the outcomes, once they are too many to search.
    places: HashMap<u64, usize>,
    account: Account,
}

impl Tally {
    pub fn new(budget: &Budget) -> Self {
        let (outcomes, earlier, places) = Default::default();
        Self { outcomes, total: UBig::ONE, earlier, places, account: budget.account() }
    }

    pub fn bytes(&self) -> usize {
        self.account.held()
    }

    pub fn add_chance(&mut self, value: u64, chance: Fraction) -> Served<()> {
        let (ways, total) = chance.into_parts();
        self.add(value, ways.into_parts().1, &total)
    }

    /// As [`add`](Self::add), for a tally that is only read by its [`chances`](Self::chances). A loop that may return
    /// in each round has a new outcome and a longer total each time, so earlier outcomes wait until one comes again.
    pub fn record(&mut self, value: u64, ways: UBig, total: &UBig) -> Served<()> {
        let waiting = self.earlier.last().map_or(0, |it| it.0);
        match self.place(value) {
            Some(place) if place < waiting => self.catch_up()?,
            None if total.bit_len() > self.total.bit_len().max(LONG_BITS)
                && (total % &self.total).is_zero() =>
            {
                self.account.charge(2 * ways_bytes(&self.total))?;
                self.earlier
                    .push((self.outcomes.len(), std::mem::replace(&mut self.total, total.clone())));
            }
            _ => {}
        }
        self.add(value, ways, total)
    }

    /// Brings all outcomes to the present total.
    fn catch_up(&mut self) -> Served<()> {
        let mut first = 0;
        for (end, total) in std::mem::take(&mut self.earlier) {
            let (factor, own) = (&self.total / total, std::mem::replace(&mut first, end)..end);
            self.account.charge(own.len() * factor.bit_len() / 7)?;
            self.account.budget().check_time()?;
            self.outcomes[own].iter_mut().for_each(|outcome| outcome.1 *= &factor);
        }
        Ok(())
    }

    /// Each value, and its chance.
    pub fn chances(&self) -> impl Iterator<Item = (u64, Fraction)> {
        self.outcomes.iter().enumerate().map(|(place, (value, ways))| {
            let own = self.earlier.get(self.earlier.partition_point(|it| it.0 <= place));
            (
                *value,
                Fraction::from_parts(
                    ways.clone().into(),
                    own.map_or(&self.total, |it| &it.1).clone(),
                ),
            )
        })
    }

    #[inline]
    fn place(&self, value: u64) -> Option<usize> {
        match self.outcomes.len() {
            ..=MOST_SEARCHED => self.outcomes.iter().position(|outcome| outcome.0 == value),
            _ => self.places.get(&value).copied(),
        }
    }

    /// Adds so many `ways` out of `total` to the chance of `value`.
    pub fn add(&mut self, value: u64, mut ways: UBig, total: &UBig) -> Served<()> {
        const PLACE_BYTES: usize = 32;
        if *total != self.total {
            ways *= self.widen_for(total)?;
        }
        if let Some(place) = self.place(value) {
            self.outcomes[place].1 += ways;
            return Ok(());
        } else if self.outcomes.len() == limits::ITEMS {
            return fault(FaultKind::TooLarge);
        }
        self.account.charge(PLACE_BYTES + ways_bytes(&self.total) - size_of::<UBig>())?;
        self.account.reserve(&mut self.outcomes, 1)?;
        self.outcomes.push((value, ways));
        if self.outcomes.len() > MOST_SEARCHED {
            let new = self.outcomes.iter().enumerate().skip(self.places.len());
            self.places.extend(new.map(|(place, outcome)| (outcome.0, place)));
        }
        Ok(())
    }

    /// Makes its own total a multiple of `total`, and gives their quotient.
    fn widen_for(&mut self, total: &UBig) -> Served<UBig> {
        let (quotient, rest) = (&self.total).div_rem(total);
        if rest.is_zero() {
            return Ok(quotient);
        }
        let factor = total / total.gcd(rest);
        self.account.charge(self.outcomes.len() * factor.bit_len() / 7)?;
        let waiting = self.earlier.last().map_or(0, |it| it.0);
        self.outcomes[waiting..].iter_mut().for_each(|outcome| outcome.1 *= &factor);
        self.total *= factor;
        Ok(&self.total / total)
    }
}
