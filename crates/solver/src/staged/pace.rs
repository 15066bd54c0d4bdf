//! What sweeps over a [cycle](super::cycle) charge, when they leap ahead, and when they give up.
//!
//! No bound rests on any of this.

use super::task::Setting;
use super::trouble::Trouble;
use crate::arithmetic::lanes::ROUNDING;

/// Intervals are worth checking once no sweep moves them by more fees than this.
pub(super) const SETTLED: f64 = 0.5;
/// Sweeps are given up unless this many make the changes that many times smaller.
const PATIENCE: usize = 128;
const LEAST_PROGRESS: f64 = 4.0;
/// The least size where values are wanted to a share of their size, and that is next to nothing.
const TINY_SIZE: f64 = 1e-290;

/// The fee of a turn with so many `leaves`, as a share of its value's size. It must also outweigh
/// the rounding of the check.
#[inline(always)]
pub(super) fn fee_share(setting: &Setting, leaves: usize) -> f64 {
    setting.fee + 8.0 * ROUNDING * f64::from(leaves as u32 + 2)
}

/// Smaller values pay as if they had this size.
#[inline(always)]
pub(super) fn least_size(setting: &Setting) -> f64 {
    if setting.objective.is_relative() { TINY_SIZE } else { 1.0 }
}

/// How one sweep changed the values.
#[derive(Default)]
pub(super) struct Change {
    /// The largest change, in fees.
    pub largest: f64,
    /// The squared length of the vector of changes, and its product with that of the sweep before.
    pub square: f64,
    pub product: f64,
}

/// Follows the sweeps over one component.
pub(super) struct Pace {
    sweeps: usize,
    square_before: f64,
    largest_before: f64,
}

impl Pace {
    pub fn new() -> Self {
        Self { sweeps: 0, square_before: 0.0, largest_before: f64::INFINITY }
    }

    /// By how many times its last change each value should now move on, if at all.
    #[inline]
    pub fn leap_after(&mut self, change: &Change) -> Result<Option<f64>, Trouble> {
        if self.sweeps.is_multiple_of(PATIENCE) {
            // It is false for NaN too.
            let advances =
                change.largest * LEAST_PROGRESS < self.largest_before && change.largest > 0.0;
            if self.sweeps > 0 && !advances {
                return Err(Trouble::NeedsWalk);
            }
            self.largest_before = change.largest;
        }
        self.sweeps += 1;
        // Once the changes only shrink by a steady ratio, all those to come can be summed.
        let ratio = change.product / self.square_before;
        let stray = 1.0 - ratio * change.product / change.square;
        let leaps = ratio > 0.0
            && ratio < 1.0
            && 16.0 * stray < (1.0 - ratio).powi(2)
            && change.largest > 4.0;
        self.square_before = if leaps { 0.0 } else { change.square };
        Ok(leaps.then(|| ratio / (1.0 - ratio)))
    }
}
