//! The game model, the number types and the solver of bestchance.
//!
//! A [`Game`] writes the turn that starts at a position on a [`Tape`]. A [`Solver`] backs values up
//! through those turns in any [`Number`]: a schedule cuts the game into stages and tasks, a task is solved
//! one strongly connected component at a time, and sinks keep what is wanted of it. Nothing here knows
//! syntax or does I/O.
//!
//! This crate is internal: its API may change in any release.

mod backup;
mod budget;
mod model;
mod number;
mod pool;
mod run;
mod scc;
mod schedule;
mod sink;
mod task;

pub use backup::appraise::{Appraisal, Menu, Valued};
pub use budget::progress::{Phase, Progress};
pub use budget::{Account, Budget, Limit};
pub use model::explicit::{Explicit, Node, Turns};
pub use model::fraction::{Fraction, FractionPool, Ratio, fraction_bytes};
pub use model::game::{
    AnyGame, Copier, Endless, Erased, Game, GameCopy, Halt, Measure, Objective, Owner, Side,
    StepBound,
};
pub use model::key_map::{Bits, FieldMap, KeyMap, KindMap, Passengers, Route, Seat};
pub use model::order::Feature;
pub use model::stop::Stop;
pub use model::strategy::{Choice, Play, Plays, Spot};
pub use model::tape::{Kind, NodeId, Tape};
pub use number::bounds::{Bounds, Precision};
pub use number::cell::Cell;
pub use number::mass::{Mass, Sum};
pub use number::numeral::{Numeral, Storable};
pub use number::residue::{Doubt, Prime, Residue};
pub use number::worth::Worth;
pub use number::{
    Arithmetic, Enclosing, Exact, Factored, FixedIntervals, Intervals, Modular, Ordered,
    PairIntervals, WideIntervals,
};
pub use pool::{Maker, Pool};
pub use run::certainties::certainties;
pub use run::ladder::{Ladder, Rung};
pub use run::policy::{Method, Policy, Staging};
pub use run::solver::Solver;
pub use run::trace::Trace;
pub use scc::search::Search;
pub use schedule::anchor::Anchoring;
pub use schedule::may_have_order;
pub use schedule::search::{Found, shortest_play};
pub use sink::journal::{Journal, Run, Visit};
pub use sink::roots::Roots;
pub use sink::source::Source;
pub use sink::tour::{Leg, Levels, Numbered, Tour};
pub use task::bulk::Certainty;
pub use task::number::Number;
pub use task::positions::Findings;
pub use task::rows::follow::RowFollower;
pub use task::rows::follow::listing::{Decided, Listed, Listing};
pub use task::rows::follow::passage::{Count, Counted, Ending, Exit, Inflow, Outflow, Passage};
