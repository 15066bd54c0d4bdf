//! The intermediate representation: what the [passes] rewrite, and what code is generated from.
//!
//! It is the [tree](tree) of the typed program, with distributions as values and with what is known of
//! each local's [extent]. Nothing here knows the machine that the code is for.

mod analysis;
mod build;
mod cut;
mod explosions;
mod extent;
mod fields;
pub mod flow;
mod lower;
mod passengers;
mod passes;
mod termination;
mod tree;

pub use self::cut::{Cut, CutOff, Edge};
pub use self::fields::{FieldId, Ranges, downstream};
pub use self::passengers::{Seating, seating};
pub use self::passes::{Evidence, Passes, optimise, passenger};
pub use self::tree::{
    Choose, Clause, Expr, ExprKind, Function, Goto, Local, Program, Rule, Statement, View,
};
