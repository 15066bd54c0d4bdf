//! Exact fractions, and the one-word names by which games pass them to the solver.

use std::hash::BuildHasher;

use dashu_base::{BitTest, Gcd};
use dashu_int::{IBig, UBig};
use foldhash::fast::FixedState;
use hashbrown::{HashMap, HashTable};

use crate::budget::{Account, Budget, Limit, narrow};

/// An exact fraction of any size.
pub type Fraction = dashu_ratio::RBig;

/// The memory that a fraction takes, digits included.
pub fn fraction_bytes(fraction: &Fraction) -> usize {
    let bits = fraction.numerator().bit_len() + fraction.denominator().bit_len();
    size_of::<Fraction>() + if bits > 128 { bits / 7 + 48 } else { 0 }
}

/// The name of an exact fraction, in one word.
///
/// A small fraction spells itself: the signed high half is the numerator and the low half the
/// denominator, in lowest terms. A low half of 0 marks an index into a [`FractionPool`]. Every
/// fraction has one name in a pool, so equal fractions are equal words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ratio(pub u64);

impl Ratio {
    /// The name of 0.
    pub const ZERO: Self = Self::small(0, 1);
    /// The name of 1.
    pub const ONE: Self = Self::small(1, 1);

    /// The name of a fraction that is in lowest terms, with a denominator above 0.
    pub const fn small(numerator: i32, denominator: u32) -> Self {
        Self(((numerator as u32 as u64) << 32) | denominator as u64)
    }

    /// The numerator and denominator of a small fraction.
    #[inline]
    pub fn parts(self) -> Option<(i32, u32)> {
        let denominator = self.0 as u32;
        (denominator != 0).then_some(((self.0 >> 32) as i32, denominator))
    }

    /// The name of `above / below`, if that is small. `below` is above 0.
    #[inline]
    fn reduced(above: i128, below: u64) -> Option<Self> {
        let above = i64::try_from(above).ok()?;
        let common = if below == 1 { 1 } else { above.unsigned_abs().gcd(below) };
        let size = i32::try_from(above.unsigned_abs() / common).ok()?;
        Some(Self::small(if above < 0 { -size } else { size }, (below / common).try_into().ok()?))
    }

    /// The name of the sum, if it and both terms are small.
    #[inline]
    pub fn plus(self, other: Self) -> Option<Self> {
        let ((a, b), (c, d)) = (self.parts()?, other.parts()?);
        let above = i128::from(a) * i128::from(d) + i128::from(c) * i128::from(b);
        Self::reduced(above, u64::from(b) * u64::from(d))
    }

    /// The same for the product.
    #[inline]
    pub fn times(self, other: Self) -> Option<Self> {
        let ((a, b), (c, d)) = (self.parts()?, other.parts()?);
        Self::reduced(i128::from(a) * i128::from(c), u64::from(b) * u64::from(d))
    }

    /// The same for the quotient, where `other` is above 0.
    #[inline]
    pub(crate) fn over(self, other: Self) -> Option<Self> {
        let ((a, b), (c, d)) = (self.parts()?, other.parts()?);
        Self::reduced(i128::from(a) * i128::from(d), u64::from(b) * u64::from(c.unsigned_abs()))
    }

    /// Stands on a tape for the weight with this `number`, which is given apart for each position. It is
    /// negative, as no true weight is.
    pub(crate) fn open(number: usize) -> Option<Self> {
        Some(Self::small(!i32::try_from(number).ok()?, 1))
    }

    /// That number, if this weight is [open](Self::open).
    #[inline]
    pub(crate) fn open_number(self) -> Option<usize> {
        usize::try_from(!self.parts()?.0).ok()
    }

    #[inline]
    pub(crate) fn pool_index(self) -> usize {
        (self.0 >> 32) as usize
    }
}

/// The fractions that are too large to spell themselves. A name stays valid as long as its pool.
///
/// It also names [unknown](Self::unknown) payoffs.
#[derive(Debug)]
pub struct FractionPool {
    fractions: Vec<Fraction>,
    indexes: HashTable<u32>,
    /// The ends of each unknown payoff by its name, and the reverse.
    ends: HashMap<Ratio, [Ratio; 2]>,
    unknowns: HashMap<[Ratio; 2], Ratio>,
    account: Account,
}

impl FractionPool {
    /// An empty pool.
    pub fn new(budget: &Budget) -> Self {
        let (fractions, indexes, ends, unknowns) = Default::default();
        Self { fractions, indexes, ends, unknowns, account: budget.account() }
    }

    /// The name of `fraction`.
    pub fn name(&mut self, fraction: &Fraction) -> Result<Ratio, Limit> {
        let parts = (i32::try_from(fraction.numerator()), u32::try_from(fraction.denominator()));
        if let (Ok(numerator), Ok(denominator)) = parts {
            return Ok(Ratio::small(numerator, denominator));
        }
        let Self { fractions, indexes, account, .. } = self;
        let hash = |fraction: &Fraction| FixedState::default().hash_one(fraction);
        let same = |&index: &u32| fractions[index as usize] == *fraction;
        if let Some(&index) = indexes.find(hash(fraction), same) {
            return Ok(Ratio(u64::from(index) << 32));
        }
        let index = narrow(fractions.len())?;
        account.charge(fraction_bytes(fraction) - size_of::<Fraction>())?;
        account.reserve(fractions, 1)?;
        let rehash = |&index: &u32| hash(&fractions[index as usize]);
        account.reserve_entry(indexes, rehash)?;
        indexes.insert_unique(hash(fraction), index, rehash);
        fractions.push(fraction.clone());
        Ok(Ratio(u64::from(index) << 32))
    }

    /// The name of a payoff of which it is only known that it lies between these `ends`. It may stand in an `End`
    /// alone, and only in a game that is solved in intervals.
    pub fn unknown(&mut self, ends: [Ratio; 2]) -> Result<Ratio, Limit> {
        const BYTES: usize = 128;
        if let Some(&name) = self.unknowns.get(&ends) {
            return Ok(name);
        }
        let name = Ratio(u64::from(narrow(self.fractions.len())?) << 32);
        self.account.charge(BYTES)?;
        self.account.reserve(&mut self.fractions, 1)?;
        self.fractions.push(Fraction::ZERO);
        self.ends.insert(name, ends);
        self.unknowns.insert(ends, name);
        Ok(name)
    }

    /// The ends of the payoff `name`, if it is [unknown](Self::unknown).
    #[inline]
    pub fn ends(&self, name: Ratio) -> Option<[Ratio; 2]> {
        if self.ends.is_empty() { None } else { self.ends.get(&name).copied() }
    }

    /// The name here of what is called `name` in `other`.
    #[inline]
    pub fn rename(&mut self, name: Ratio, other: &Self) -> Result<Ratio, Limit> {
        if name.parts().is_some() {
            Ok(name)
        } else if let Some([lower, upper]) = other.ends(name) {
            let ends = [self.name(&other.get(lower))?, self.name(&other.get(upper))?];
            self.unknown(ends)
        } else {
            self.name(&other.fractions[name.pool_index()])
        }
    }

    /// The name of the sum of two fractions.
    #[inline]
    pub fn sum(&mut self, left: Ratio, right: Ratio) -> Result<Ratio, Limit> {
        let quick = if left == Ratio::ZERO { Some(right) } else { left.plus(right) };
        quick.map_or_else(|| self.name(&(self.get(left) + self.get(right))), Ok)
    }

    /// The name of their product.
    #[inline]
    pub fn product(&mut self, left: Ratio, right: Ratio) -> Result<Ratio, Limit> {
        let quick = if left == Ratio::ONE { Some(right) } else { left.times(right) };
        quick.map_or_else(|| self.name(&(self.get(left) * self.get(right))), Ok)
    }

    /// The name of their quotient, where `right` is above 0.
    #[inline]
    pub(crate) fn quotient(&mut self, left: Ratio, right: Ratio) -> Result<Ratio, Limit> {
        left.over(right).map_or_else(|| self.name(&(self.get(left) / self.get(right))), Ok)
    }

    /// The fraction that `name` stands for, which is not unknown.
    pub fn get(&self, name: Ratio) -> Fraction {
        assert!(self.ends(name).is_none(), "an unknown payoff is no fraction");
        match name.parts() {
            Some((above, below)) => Fraction::from_parts(IBig::from(above), UBig::from(below)),
            None => self.fractions[name.pool_index()].clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_products_and_quotients_of_names_are_those_of_their_fractions() {
        let mut pool = FractionPool::new(&Budget::unlimited());
        let parts =
            [(0, 1), (1, 1), (-5, 6), (6, 35), (i32::MIN, 1), (i32::MAX, u32::MAX), (-1, 1 << 31)];
        let mut names = Vec::from(parts.map(|(above, below)| Ratio::small(above, below)));
        names.push(pool.name(&Fraction::from(u64::MAX)).unwrap());
        for (&left, &right) in
            names.iter().flat_map(|left| names.iter().map(move |right| (left, right)))
        {
            let [a, b] = [left, right].map(|name| pool.get(name));
            assert_eq!(pool.sum(left, right), pool.name(&(&a + &b)));
            assert_eq!(pool.product(left, right), pool.name(&(&a * &b)));
            if b > Fraction::ZERO {
                assert_eq!(pool.quotient(left, right), pool.name(&(a / b)));
            }
        }
    }
}
