//! Runs a solve: picks a [plan], goes [backward] through its schedule, answers questions in the
//! [solver], and raises the precision on the [ladder].

pub(crate) mod backward;
mod by_steps;
pub(crate) mod certainties;
mod estimate;
mod handover;
mod knowledge;
pub(crate) mod ladder;
mod one_task;
mod plan;
pub(crate) mod policy;
pub(crate) mod solver;
mod stages;
pub(crate) mod trace;
