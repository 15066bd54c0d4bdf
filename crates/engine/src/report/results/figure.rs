//! Numbers and data as JSON.

use std::fmt::Display;

use bestchance_solver::{Bounds, Fraction};
use serde::{Serialize, Serializer};
use serde_json::Number;

use crate::question::answer::{Figure, Move, Printed};
use crate::report::number;
use crate::study::Datum;

/// Serialises a double. JSON has no infinite numbers, so those are strings.
pub(super) fn double<S: Serializer>(number: &f64, out: S) -> Result<S::Ok, S::Error> {
    if number.is_finite() { out.serialize_f64(*number) } else { out.collect_str(number) }
}

/// Serialises each of two doubles as [`double`] does.
pub(super) fn doubles<S: Serializer>(pair: &[f64; 2], out: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Double(#[serde(serialize_with = "double")] f64);
    pair.map(Double).serialize(out)
}

/// Serialises `text` as a number with all its digits, or as a string if JSON has no such number.
fn numeral<S: Serializer>(text: &str, out: S) -> Result<S::Ok, S::Error> {
    match text.parse::<Number>() {
        Ok(number) => number.serialize(out),
        Err(_) => out.serialize_str(text),
    }
}

/// A value that serialises as a string, which no reader rounds.
pub(super) struct Text<T>(pub T);

impl<T: Display> Serialize for Text<T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(&self.0)
    }
}

/// The middle of some bounds, with its true exponent even beyond the range of a double.
pub(super) struct Midpoint<'a>(pub &'a Bounds);

impl Serialize for Midpoint<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        numeral(&number::in_full(self.0), out)
    }
}

/// The `value` of an answer.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Headline<'a> {
    /// Whether a model's property meets its threshold.
    Verdict(bool),
    Number(Midpoint<'a>),
    /// The least and the greatest value of a model's formula.
    Range([Midpoint<'a>; 2]),
}

impl<'a> Headline<'a> {
    pub fn new(bounds: &'a Bounds, holds: Option<bool>) -> Self {
        holds.map_or(Self::Number(Midpoint(bounds)), Self::Verdict)
    }
}

/// Bounds, rounded outward to doubles.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Interval {
    /// A number at or below the true value.
    #[serde(serialize_with = "double")]
    pub lower: f64,
    /// A number at or above the true value.
    #[serde(serialize_with = "double")]
    pub upper: f64,
}

impl From<&Bounds> for Interval {
    fn from(bounds: &Bounds) -> Self {
        Self { lower: bounds.lower(), upper: bounds.upper() }
    }
}

/// The keys of a value.
#[derive(Serialize)]
pub(super) struct FigureKeys<'a> {
    value: Headline<'a>,
    #[serde(flatten)]
    interval: Interval,
    #[serde(skip_serializing_if = "Option::is_none")]
    exact: Option<Text<&'a Fraction>>,
}

impl<'a> FigureKeys<'a> {
    pub fn new(bounds: &'a Bounds, exact: Option<&'a Fraction>, holds: Option<bool>) -> Self {
        Self {
            value: Headline::new(bounds, holds),
            interval: bounds.into(),
            exact: exact.map(Text),
        }
    }

    /// Those of the range from `least` to `greatest`.
    pub fn range(least: &'a Bounds, greatest: &'a Bounds) -> Self {
        let interval = Interval { lower: least.lower(), upper: greatest.upper() };
        Self { value: Headline::Range([least, greatest].map(Midpoint)), interval, exact: None }
    }
}

impl Serialize for Printed {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct PrintedKeys<'a> {
            state: &'a str,
            #[serde(flatten)]
            value: FigureKeys<'a>,
        }
        let value = FigureKeys::new(&self.value.bounds, self.value.exact.as_ref(), self.holds);
        PrintedKeys { state: &self.state, value }.serialize(out)
    }
}

impl Serialize for Figure {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        FigureKeys::new(&self.bounds, self.exact.as_ref(), None).serialize(out)
    }
}

impl Serialize for Move {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct MoveKeys<'a> {
            name: &'a str,
            #[serde(flatten)]
            value: FigureKeys<'a>,
            best: bool,
            weight: f64,
            #[serde(skip_serializing_if = "Option::is_none")]
            exact: Option<Text<&'a Fraction>>,
        }
        let (value, exact) =
            (FigureKeys::new(&self.bounds, None, None), self.exact.as_ref().map(Text));
        MoveKeys { name: &self.name, value, best: self.best, weight: self.weight, exact }
            .serialize(out)
    }
}

/// A fraction that is not whole is a string.
impl Serialize for Datum {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Number(number) => numeral(&number.to_string(), out),
            Self::Truth(truth) => truth.serialize(out),
            Self::Text(text) => text.serialize(out),
            Self::Items(items) => items.serialize(out),
        }
    }
}
