//! Games as the solver sees them: positions as keys, turns on tapes, and what is played for.

pub(crate) mod direct_map;
pub(crate) mod duplicates;
pub(crate) mod explicit;
pub(crate) mod fraction;
pub(crate) mod game;
pub(crate) mod key_index;
pub(crate) mod key_map;
pub(crate) mod order;
pub(crate) mod stop;
pub(crate) mod strategy;
pub(crate) mod tabulation;
pub(crate) mod tape;
pub(crate) mod trouble;
