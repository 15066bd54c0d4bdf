//! Compiles a typed program, by way of an IR and its passes, to native code or WebAssembly that writes turns for the solver.
//!
//! The code computes with exact values only and names its weights, so one compilation serves
//! every number type. It shares no evaluation code with the interpreter.
//!
//! This crate is internal: its API may change in any release.

mod backend;
mod codegen;
mod game;
mod ir;
mod key_map;
mod layout;
mod meter;
mod native;
mod runtime;
mod survey;

pub use game::{Compiled, Keys};
pub use ir::{CutOff, Passes};
pub use meter::{WideRoll, Work};
pub use runtime::{Note, Remark};
