//! Chances as whole numbers of *ways* out of a common total. Sums and products of those need no greatest
//! common divisor, which is left for the finished distribution.

use bestchance_lang::{FaultKind, limits};
use bestchance_solver::{Account, Budget, Fraction};
use dashu_base::{BitTest, DivRem, Gcd};
use dashu_int::UBig;
use hashbrown::HashMap;

use super::{Served, fault};

/// The memory that a number of ways takes, up to this `total`.
pub(super) fn ways_bytes(total: &UBig) -> usize {
    size_of::<UBig>() + total.bit_len() / 7
}

/// A distribution. Outcomes keep the order in which they first came.
pub(super) struct Tally {
    /// Each value, and its ways.
    pub outcomes: Vec<(u64, UBig)>,
    pub total: UBig,
    /// The places of the outcomes, once they are too many to search.
    places: HashMap<u64, usize>,
    account: Account,
}

impl Tally {
    pub fn new(budget: &Budget) -> Self {
        let (outcomes, places) = Default::default();
        Self { outcomes, total: UBig::ONE, places, account: budget.account() }
    }

    pub fn bytes(&self) -> usize {
        self.account.held()
    }

    pub fn add_chance(&mut self, value: u64, chance: Fraction) -> Served<()> {
        let (ways, total) = chance.into_parts();
        self.add(value, ways.into_parts().1, &total)
    }

    /// Adds so many `ways` out of `total` to the chance of `value`.
    pub fn add(&mut self, value: u64, mut ways: UBig, total: &UBig) -> Served<()> {
        const MOST_SEARCHED: usize = 8;
        const PLACE_BYTES: usize = 32;
        if *total != self.total {
            ways *= self.widen_for(total)?;
        }
        let place = match self.outcomes.len() {
            ..=MOST_SEARCHED => self.outcomes.iter().position(|outcome| outcome.0 == value),
            _ => self.places.get(&value).copied(),
        };
        if let Some(place) = place {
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
        self.outcomes.iter_mut().for_each(|outcome| outcome.1 *= &factor);
        self.total *= factor;
        Ok(&self.total / total)
    }
}
