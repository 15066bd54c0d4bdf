//! The input formats of three contest problems.

pub mod conquest;
pub mod duel;
mod input;
pub mod rnim;
