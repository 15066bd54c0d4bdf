//! The work that each route asks of the engine. A job's fields are its request's own keys.

mod axes;
mod card;
mod check;
mod deal;
mod dice;
mod play;
mod replies;
mod solve;
mod stats;
mod tables;
mod values;

pub use self::axes::Axes;
pub use self::card::Card;
pub use self::check::Check;
pub use self::deal::Deal;
pub use self::dice::Dice;
pub use self::play::Play;
pub use self::replies::Replies;
pub use self::solve::Solve;
pub use self::stats::Stats;
pub use self::tables::{Map, Sweep};
pub use self::values::Values;
