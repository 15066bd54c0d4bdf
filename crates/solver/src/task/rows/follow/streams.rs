//! The chance to be in a row, as *streams*: each is a mass for every place.
//!
//! Where scores are followed, a stream is what has come from one row of entries with one gain, each place from an
//! entry of its own.

use std::ops::Range;

use crate::model::fraction::Ratio;
use crate::number::mass::multiply_add;

/// A lower and an upper bound on a chance.
pub(super) type Chance = [f64; 2];

/// A mass below this counts as between 0 and this, so that no product with it underflows.
const LEAST_MASS: f64 = 1e-200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Label {
    /// Added to a place, it gives a *slot*. Where scores are followed, that stands for an entry.
    pub offset: i64,
    pub gain: Ratio,
    pub is_swapped: bool,
}

pub(super) struct Stream {
    pub label: Label,
    /// Where its masses begin.
    pub first: usize,
    /// The places outside these have no mass.
    pub live: Range<u32>,
    /// The stream of the same row that was made before it.
    pub earlier: Option<usize>,
}

/// Some neighbouring places of a stream, as the turn begins.
#[derive(Clone, Copy)]
pub(super) struct Stretch<'a> {
    pub label: Label,
    pub first: u32,
    pub masses: &'a [Chance],
}

impl<'a> Stretch<'a> {
    /// The same, less the ends that have no mass.
    #[inline(always)]
    pub fn trimmed(self) -> Option<Self> {
        let start = self.masses.iter().position(|mass| mass[1] > 0.0)?;
        let end = self.masses.iter().rposition(|mass| mass[1] > 0.0)? + 1;
        Some(Self { first: self.first + start as u32, masses: &self.masses[start..end], ..self })
    }

    /// Each place that has a mass.
    pub fn places(self) -> impl Iterator<Item = (u32, &'a Chance)> {
        (self.first..).zip(self.masses).filter(|(_, mass)| mass[1] > 0.0)
    }
}

#[inline(always)]
pub(super) fn clear_of_underflow([lower, upper]: Chance) -> Chance {
    let least = if upper > 0.0 { LEAST_MASS } else { 0.0 };
    [if lower > LEAST_MASS { lower } else { 0.0 }, if upper > least { upper } else { least }]
}

#[inline(always)]
pub(super) fn add_scaled(sums: &mut [Chance], masses: &[Chance], chance: Chance) {
    for (sum, mass) in sums.iter_mut().zip(masses) {
        *sum = multiply_add(*sum, *mass, chance);
    }
}
