//! Solution files: written, read back, damaged, forged and verified.

mod damage;
mod forged;
#[path = "../../../compiler/tests/random_rules/generator/mod.rs"]
mod generator;
mod mazes;
mod resuming;
mod round_trip;
mod support;
mod unfolding;
