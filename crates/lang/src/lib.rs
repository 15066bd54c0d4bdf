//! The rules language of bestchance: from text to a typed [`Program`], and a plain interpreter.
//!
//! [`check`] fixes the parameters, so a program has no free names and every range is a number.
//! The interpreter shares no evaluation code with the compiler, and tests hold the two together.
//!
//! This crate is internal: its API may change in any release.

mod auxiliary;
mod check;
mod diagnostic;
pub mod enclosure;
mod fault;
mod input;
mod interpret;
pub mod label;
pub mod limits;
mod loading;
pub mod outcomes;
mod outline;
pub mod powers;
pub mod program;
mod property;
mod secrets;
mod source;
mod syntax;
mod types;
mod value;

pub use auxiliary::{Expression, HandWritten, Pick};
pub use check::{
    CheckedRoll, Contest, CutOff, Entry, InputFormat, Length, Role, check, check_roll,
};
pub use diagnostic::{Cause, Diagnostic, listing, suggest, with_separators};
pub use fault::{Fault, FaultKind};
pub use input::{
    Given, GivenKind, ListForm, Question, Setting, check_point, comma_remedy, parse_fraction,
    parse_number,
};
pub use interpret::{
    Ending, Event, Handful, Interpreted, Interrupt, LegalMove, MidTurn, Oracle, Played, Seen, Step,
    Throw, Unfolder, admit, apply, play_turn, resume_turn,
};
pub use loading::{afford, limit_message};
pub use outline::Outline;
pub use program::Program;
pub use property::{Form, Formula, Horizon, Property, Threshold};
pub use source::{Source, Span};
pub use types::{Collection, Name, Type, Words};
pub use value::{Value, is_unprintable};
