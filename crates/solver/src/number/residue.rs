//! Fractions modulo a prime, and the two ways in which one can be unknown.

use std::cell::Cell;

use crate::model::fraction::{Fraction, FractionPool, Ratio};

/// A prime below 2^62.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Prime(u64);

/// Why a residue is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// The bounds leave a choice open between moves whose residues differ. More digits may help.
    OpenChoice,
    /// The prime divides a denominator on the way, or a mix must be found. Only fractions help.
    NeedsFractions,
}

/// Past every residue. The greater prevails in a sum or a product.
const OPEN_CHOICE: u64 = u64::MAX - 1;
const NEEDS_FRACTIONS: u64 = u64::MAX;

/// A residue, or a [`Doubt`], which spreads to all that is computed from it.
#[derive(Clone, Copy, Debug)]
pub struct Residue {
    number: u64,
    /// It may be 0 in a 0 or a doubt, which suit every prime.
    modulus: u64,
}

impl Prime {
    /// Every prime is below this.
    pub const LIMIT: u64 = 1 << 62;

    /// `number`, if it is a prime below the limit.
    pub fn new(number: u64) -> Option<Self> {
        (number < Self::LIMIT && primal_check::miller_rabin(number)).then_some(Self(number))
    }

    /// The prime itself.
    pub fn get(self) -> u64 {
        self.0
    }

    fn whole(self, number: i128) -> Residue {
        Residue { number: number.rem_euclid(self.0.into()) as u64, modulus: self.0 }
    }

    /// The residue of `fraction`. It has none if this prime divides its denominator.
    pub fn residue(self, fraction: &Fraction) -> Residue {
        let above = self.whole(fraction.numerator() % i128::from(self.0));
        above.over(self.whole((fraction.denominator() % self.0).into()))
    }

    /// The residue of 1 over `below`, which is above 0. The weights of a roll, in lowest terms, mostly have denominators
    /// that differ by powers of 2, and halving is far quicker than inverting.
    fn reciprocal(self, below: u32) -> Residue {
        thread_local! {
            /// The latest prime and odd number, and the inverse of that.
            static LATEST: Cell<(u64, u32, Option<u64>)> = const { Cell::new((0, 0, None)) };
        }
        let (prime, halvings) = (self.0, below.trailing_zeros());
        let (odd, latest) = (below >> halvings, LATEST.get());
        if (latest.0, latest.1) != (prime, odd) {
            LATEST.set((prime, odd, inverse(u64::from(odd) % prime, prime)));
        }
        let halved = |number: u64, _| (number + prime * (number % 2)) / 2;
        match LATEST.get().2.filter(|_| prime != 2 || halvings == 0) {
            Some(inverse) => {
                Residue { number: (0..halvings).fold(inverse, halved), modulus: prime }
            }
            None => Residue { number: NEEDS_FRACTIONS, modulus: prime },
        }
    }

    pub(crate) fn named(self, name: Ratio, pool: &FractionPool) -> Residue {
        match name.parts() {
            Some((above, below)) => {
                let number = i64::from(above).rem_euclid(self.0 as i64) as u64;
                Residue { number, modulus: self.0 }.times(self.reciprocal(below))
            }
            None => self.residue(&pool.get(name)),
        }
    }
}

impl From<Doubt> for Residue {
    fn from(doubt: Doubt) -> Self {
        let number = if doubt == Doubt::OpenChoice { OPEN_CHOICE } else { NEEDS_FRACTIONS };
        Self { number, modulus: 0 }
    }
}

impl Residue {
    pub(crate) const ZERO: Self = Self { number: 0, modulus: 0 };

    /// The residue, from 0 up, or why it is not known.
    pub fn get(self) -> Result<u64, Doubt> {
        match self.number {
            OPEN_CHOICE => Err(Doubt::OpenChoice),
            NEEDS_FRACTIONS => Err(Doubt::NeedsFractions),
            number => Ok(number),
        }
    }

    /// The residue of a value that is either this one's or `other`'s.
    #[inline]
    pub(crate) fn or(self, other: Self) -> Self {
        if self.number == other.number { self } else { Doubt::OpenChoice.into() }
    }

    /// `operation` on two known numbers and their modulus.
    #[inline]
    fn combine(self, other: Self, operation: impl Fn(u64, u64, u64) -> u64) -> Self {
        let (modulus, greater) = (self.modulus | other.modulus, self.number.max(other.number));
        // Any modulus will do for two zeros.
        let working = if modulus == 0 { Prime::LIMIT } else { modulus };
        let number = if greater >= OPEN_CHOICE {
            greater
        } else {
            operation(self.number, other.number, working)
        };
        Self { number, modulus }
    }

    #[inline]
    pub(crate) fn plus(self, other: Self) -> Self {
        self.combine(other, |a, b, modulus| if a + b >= modulus { a + b - modulus } else { a + b })
    }

    #[inline]
    pub(crate) fn minus(self, other: Self) -> Self {
        self.combine(other, |a, b, modulus| if a >= b { a - b } else { a + modulus - b })
    }

    #[inline]
    pub(crate) fn times(self, other: Self) -> Self {
        self.combine(other, product)
    }

    pub(crate) fn over(self, other: Self) -> Self {
        self.combine(other, |a, b, modulus| {
            inverse(b, modulus).map_or(NEEDS_FRACTIONS, |it| product(a, it, modulus))
        })
    }
}

#[inline]
fn product(left: u64, right: u64, modulus: u64) -> u64 {
    // A division of 128 bits is a call, and the usual primes need none.
    match left.checked_mul(right) {
        Some(product) => product % modulus,
        None => (u128::from(left) * u128::from(right) % u128::from(modulus)) as u64,
    }
}

/// By the extended algorithm of Euclid.
fn inverse(number: u64, modulus: u64) -> Option<u64> {
    let (mut last, mut next) = ((modulus as i64, 0), (number as i64, 1));
    while next.0 != 0 {
        let quotient = last.0 / next.0;
        (last, next) = (next, (last.0 - quotient * next.0, last.1 - quotient * next.1));
    }
    (last.0 == 1).then(|| last.1.rem_euclid(modulus as i64) as u64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budget::Budget;

    #[test]
    fn a_name_has_the_residue_of_its_fraction() {
        let pool = &mut FractionPool::new(&Budget::unlimited());
        for below in (1..=100).chain([1 << 31, u32::MAX]) {
            for prime in [2, 3, 7, 998_244_353, (1 << 61) - 1].map(Prime) {
                for above in [0, 1, -7, i32::MAX, i32::MIN] {
                    let fraction = Fraction::from(above) / Fraction::from(below);
                    let name = pool.name(&fraction).unwrap();
                    assert_eq!(prime.named(name, pool).get(), prime.residue(&fraction).get());
                }
            }
        }
    }
}
