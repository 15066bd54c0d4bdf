//! Strongly connected components (SCCs): the one [search] for them, and the methods that solve one.
//!
//! A cycle is given to [value iteration](iteration) where that may pay, and else to the [analysis],
//! which solves any.

pub(crate) mod analysis;
pub(crate) mod anderson;
pub(crate) mod certainty;
pub(crate) mod convergence;
pub(crate) mod iteration;
pub(crate) mod records;
pub(crate) mod round;
pub(crate) mod search;
pub(crate) mod setting;
