//! A game as a user names it, with the files that belong to it.

pub(crate) mod best_play;
pub(crate) mod cases;
pub(crate) mod files;
pub(crate) mod output;
pub(crate) mod probe;
pub(crate) mod specification;
