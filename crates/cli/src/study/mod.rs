//! The commands that go beyond one answer: play, dice, statistics, comparisons, sweeps, plots and exports.

mod card;
mod compare;
mod dice;
mod distribution;
mod experiment;
mod export;
mod grid;
mod play;
mod plot;
mod profile;
mod simulate;
mod stats;
mod sweep;

pub use self::card::{Card, text as cards};
pub use self::compare::{Compare, text as comparison};
pub use self::dice::{Dice, text as dice};
pub use self::experiment::experiment;
pub use self::export::Export;
pub use self::play::Play;
pub use self::plot::Plot;
pub use self::simulate::{Simulate, text as simulation};
pub use self::stats::{Stats, text as stats};
pub use self::sweep::Sweep;
