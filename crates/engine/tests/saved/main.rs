//! Solution files: written, read back, damaged, forged and verified.

mod afterstates;
mod damage;
#[path = "../../../compiler/tests/random_rules/dense.rs"]
#[expect(dead_code, reason = "only the rules with afterstates are used here")]
mod dense;
mod forged;
mod frontier;
#[path = "../../../compiler/tests/random_rules/generator/mod.rs"]
mod generator;
#[path = "../../../compiler/tests/stages/generator.rs"]
#[expect(dead_code, reason = "its battles are not used here")]
mod long_rows;
mod mazes;
mod resuming;
mod round_trip;
mod support;
mod unfolding;
