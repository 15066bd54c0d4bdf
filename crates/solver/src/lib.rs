//! The game model, the number types and the solving algorithms of bestchance.
//!
//! A [`Game`] writes the turn that starts at a position on a [`Tape`]. A [`Solver`] backs values
//! up through those turns in any [`Arithmetic`]. Nothing here knows syntax or does I/O.
//!
//! This crate is internal: its API may change in any release.

mod acyclic;
mod arithmetic;
mod backup;
mod bounds;
mod budget;
mod fraction;
mod game;
mod key_index;
mod plan;
mod rows;
mod search;
mod store;
mod tape;

pub use acyclic::{Path, Solver, Stop};
pub use arithmetic::{Arithmetic, Enclosing, Exact, Intervals, Ordered, WideIntervals};
pub use bounds::{Bounds, Precision};
pub use budget::{Account, Budget, Limit};
pub use fraction::{Fraction, FractionPool, Ratio, fraction_bytes};
pub use game::{Endless, Game, Halt, Measure, Objective, Owner, Row};
pub use search::{Found, shortest_play};
pub use tape::{Kind, NodeId, Tape};
