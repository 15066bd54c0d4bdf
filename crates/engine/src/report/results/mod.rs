//! The result types that the faces share. Serialised, they are the output of `--json`: scripts rely
//! on the names of their fields, and on their order.
//!
//! The server's replies add text for display to the same parts, and Python makes its objects from
//! these. A [`Figure`](crate::Figure), a [`Move`](crate::Move) and a [`Datum`](crate::Datum)
//! serialise as they are.

mod answer;
mod card;
mod dice;
mod figure;
mod game;
mod rows;
mod status;
mod study;
mod sweep;

pub use self::answer::{Answers, Failed, Label, Solved, SolvedOrFailed};
pub use self::card::{Card, Cards};
pub use self::dice::Dice;
pub use self::figure::Interval;
pub use self::game::{Checked, Games, Verified};
pub use self::rows::Layout;
pub use self::status::{Status, line, timed_line};
pub use self::study::{
    Comparison, Distribution, Distributions, Length, Mistake, Outcome, Simulation, Stats, Tally,
    Visits, Weighted, WinDrawLoss,
};
pub use self::sweep::{Sweep, Sweeps};
