//! Games with cycles and hidden choices, held against the enumeration of all strategies.

mod certain;
mod enumeration;
mod families;
mod generator;
mod random_games;
mod trees;
