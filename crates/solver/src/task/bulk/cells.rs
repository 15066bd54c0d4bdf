//! Intervals, kept so that a leaf reads either player's value with one load.
//!
//! A cell is `[upper, total - lower]`: upper bounds on the value of the mover and on that of the
//! other player. It stands for the interval that those two numbers give exactly.

use crate::number::cell::Cell as _;
use crate::number::lanes;
use crate::number::unit::{Ends, Plain};

pub(super) type Cell = [f64; 2];

/// Stands for either infinity. No sweep may read it.
pub(super) const INFINITE: Cell = [f64::INFINITY; 2];

/// The cell for a value, which may be infinite.
pub(super) fn of(value: Ends, total: f64) -> Cell {
    if value.is_infinite() { INFINITE } else { around(value, total) }
}

/// A cell whose interval contains `ends`.
#[inline(always)]
pub(super) fn around([minus_lower, upper]: Ends, total: f64) -> Cell {
    lanes::add(Plain, [upper, minus_lower], [0.0, total])
}

/// Bounds on what `leaf` reads.
#[inline(always)]
pub(super) fn bounds(cells: &[Cell], leaf: u32, total: f64) -> Ends {
    let (lanes, leaf) = (cells.as_flattened(), leaf as usize);
    lanes::add(Plain, [lanes[leaf ^ 1], lanes[leaf]], [-total, 0.0])
}
