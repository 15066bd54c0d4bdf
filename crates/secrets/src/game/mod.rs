//! A game as its players see it: from true states, through scenes, to rounds.

mod cut;
pub(crate) mod label;
pub(crate) mod round;
pub(crate) mod scene;
pub(crate) mod spot;
mod stage;
pub(crate) mod states;
pub(crate) mod trail;
