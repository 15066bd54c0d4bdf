//! The strategy for people: figures, comparisons, samples, sessions and tables.

mod compare;
mod labels;
mod random_games;
mod rows;
mod session;
mod stats;
mod support;
mod tables;
