//! Questions about a solved game, in its author's words.

pub(crate) mod advice;
pub(crate) mod conduct;
mod efg;
pub(crate) mod record;
pub(crate) mod standpoint;
pub(crate) mod table;
