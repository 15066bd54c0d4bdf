//! The parts that several replies have. They are the engine's result types with text for display,
//! and keys that `solve --json` has too mean the same here. Scripts rely on the keys.

mod decision;
mod failure;
mod histogram;
mod session;
mod value;

pub use self::decision::{Chooser, Decision, OtherMoves, ShownMove};
pub use self::failure::{Brief, Failed, Mistake};
pub use self::histogram::Histogram;
pub use self::session::{LogEntry, Scene, ShownPrompt, log};
pub use self::value::{Objective, Shown};
