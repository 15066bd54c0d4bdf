//! From a round to strategies, and to the bounds that they secure.

pub(crate) mod compose;
pub(crate) mod dominance;
pub(crate) mod equilibrium;
mod factor;
pub(crate) mod form;
mod interior;
mod linear;
pub(crate) mod mix;
mod regret;
pub(crate) mod scalar;
mod support;
