//! Mistakes that show only when the rules run.

use bestchance_solver::{Fraction, Limit};

use crate::diagnostic::{Diagnostic, counted};
use crate::limits;
use crate::loading::stopped;
use crate::outcomes::Count;
use crate::program::{Chooser, Field};
use crate::source::Span;

/// A mistake, and the part of the rules that made it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// What went wrong.
    pub kind: FaultKind,
    /// Where.
    pub span: Span,
}

/// What can go wrong when the rules run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// An integer or a score does not fit 64 bits.
    Overflow,
    /// A fraction has too many digits.
    FractionOverflow,
    /// `/`, `//` or `%` by 0.
    DivisionByZero,
    /// An integer to this power, which is below 0.
    NegativeExponent(i64),
    /// This index, into a sequence of this length.
    BadIndex(i64, usize),
    /// A sequence of the first length, taken apart into the second number of names.
    BadUnpacking(usize, usize),
    /// `min` or `max` of no items.
    NoItems,
    /// `replace` of this value, which the bag lacks.
    Missing(String),
    /// This chance, outside 0..=1.
    BadChance(Box<Fraction>),
    /// A draw from the first number to the second, which is lower.
    EmptyDraw(i64, i64),
    /// This number of dice, below 0.
    NegativeDice(i64),
    /// A draw of the first number of items, from the second number.
    BadDraw(i64, usize),
    /// The first number of items, with the second number of weights.
    UnevenWeights(usize, usize),
    /// This weight, below 0.
    NegativeWeight(Box<Fraction>),
    /// A weighted draw in which no weight is above 0.
    NoWeight,
    /// A draw of this worth, outside 0..=1.
    BadWorth(Box<Fraction>),
    /// A position is said to be worth from the first number to the second, which is lower.
    EmptyWorth(Box<[Fraction; 2]>),
    /// `transpose` of rows with these two lengths.
    Ragged(usize, usize),
    /// This value or item, outside the field's range.
    OutOfRange(Box<Field>, i64),
    /// A value outside the range that the compiler has inferred for its field. This is no mistake.
    Outgrown,
    /// This number of items, which is not the field's.
    WrongLength(Box<Field>, usize),
    /// A `choose` with no legal move and no `else`.
    NoLegalMove,
    /// A `both choose` in which this player has no legal move.
    NoHiddenMove(Chooser),
    /// The end of a position was reached.
    NoResult,
    /// The end of a function was reached.
    NoReturn,
    /// A sequence or a roll of more than [`limits::ITEMS`] items or outcomes.
    TooLarge,
    /// A roll that is known beforehand to have this many outcomes, more than [`limits::ITEMS`].
    TooManyOutcomes(Count),
    /// A constant ran into this limit of its budget.
    Stopped(Limit),
    /// The interpreter ran out of steps.
    TooLong,
    /// What the program itself refuses. A second line is the remedy.
    Refused(String),
    /// What it warns of, in the same form. This is no mistake, and play can go on.
    Warning(String),
}

impl FaultKind {
    /// The refusal of `text`, with `number` in place of any `{}`.
    pub fn refusal(text: &str, number: &Fraction) -> Self {
        Self::Refused(text.replace("{}", &number.to_string()))
    }

    /// The text of a [`refusal`](Self::refusal) of a number that `field` cannot hold.
    pub fn out_of_range(field: &Field) -> String {
        let ((low, high), name) = (field.range.unwrap_or((i64::MIN, i64::MAX)), &field.name);
        format!(
            "{{}} is out of range for `{name}`, which holds {low} to {high}\n\
             widen the range of `{name}`, or keep the value within it"
        )
    }

    /// This mistake, made at `span`.
    pub fn at(self, span: Span) -> Fault {
        Fault { kind: self, span }
    }
}

impl From<Fault> for Diagnostic {
    fn from(Fault { kind, span }: Fault) -> Self {
        let error = |message: &str| Self::at(span, message);
        let worded = |text: &str| match text.split_once('\n') {
            Some((message, remedy)) => error(message).help(remedy),
            None => error(text),
        };
        match kind {
            FaultKind::Refused(text) => worded(&text),
            FaultKind::Warning(text) => worded(&text).warning(),
            FaultKind::Overflow => error("overflow: this number does not fit in 64 bits")
                .help(format!("whole numbers and scores go from {} to {}", i64::MIN, i64::MAX)),
            FaultKind::FractionOverflow => error("overflow: this fraction has too many digits")
                .help(format!("a fraction may have {} binary digits", limits::FRACTION_BITS)),
            FaultKind::DivisionByZero => {
                error("division by zero").help("test the divisor with an `if` first")
            }
            FaultKind::NegativeExponent(exponent) => {
                error(&format!("a whole number cannot be raised to the power {exponent}"))
                    .help("make it a fraction, as in `2.0^-3`, or divide: `1 / 2^3`")
            }
            FaultKind::BadIndex(index, 0) => {
                error(&format!("index {index} is out of range: there are no items"))
            }
            FaultKind::BadIndex(index, length) => {
                error(&format!("index {index} is out of range for {}", counted(length, "item")))
                    .help(format!("the indexes here go from 0 to {}", length - 1))
            }
            FaultKind::BadUnpacking(length, names) => error(&format!(
                "this has {}, which cannot fill {}",
                counted(length, "item"),
                counted(names, "name")
            )),
            FaultKind::NoItems => error("there is no `min` or `max` of nothing")
                .help("test `len(...) > 0` with an `if` first"),
            FaultKind::Missing(value) => error(&format!("the bag holds no {value} to replace")),
            FaultKind::BadChance(chance) => error(&format!("the chance {chance} is outside 0..1"))
                .help("a chance goes from 0 to 1: write 70 % as `0.7` or `70 / 100`"),
            FaultKind::EmptyDraw(low, high) => {
                error(&format!("empty draw: there is no number from {low} to {high}"))
            }
            FaultKind::NegativeDice(count) => error(&format!("cannot roll {count} dice")),
            FaultKind::BadDraw(count @ ..0, _) => error(&format!("cannot deal {count} items")),
            FaultKind::BadDraw(count, items) => error(&format!(
                "cannot draw {count} item{} from {items}",
                if count == 1 { "" } else { "s" }
            ))
            .help("test `len(...)` with an `if` first"),
            FaultKind::UnevenWeights(items, weights) => error(&format!(
                "this draw has {}, but {}",
                counted(items, "item"),
                counted(weights, "weight")
            ))
            .help("give one weight for each item"),
            FaultKind::NegativeWeight(weight) => error(&format!("the weight {weight} is below 0")),
            FaultKind::NoWeight => error("empty draw: no item has a weight above 0"),
            FaultKind::BadWorth(worth) => error(&format!("the worth {worth} is outside 0..1"))
                .help("a draw is worth from 0, like a loss, to 1, like a win"),
            FaultKind::EmptyWorth(ends) => {
                error(&format!("no worth lies from {} to {}", ends[0], ends[1]))
            }
            FaultKind::Ragged(first, other) => {
                error(&format!("cannot transpose rows of {first} and of {other} items"))
                    .help("every row must be as long as the first")
            }
            FaultKind::OutOfRange(field, value) => {
                worded(&FaultKind::out_of_range(&field).replace("{}", &value.to_string()))
            }
            FaultKind::Outgrown => error("this has outgrown the room that was made for it").limit(),
            FaultKind::WrongLength(field, length) => error(&format!(
                "`{}` holds {}{}, but this has {length}",
                field.name,
                field.shortest.map_or(String::new(), |fewest| format!("{fewest} to ")),
                counted(field.length.unwrap_or(0), "item")
            )),
            FaultKind::NoLegalMove => error("no move is legal here, and there is no `else`")
                .help("say what happens then: `choose { ... } else { ... }`"),
            FaultKind::NoHiddenMove(chooser) => error(&format!("{chooser} has no legal move here"))
                .help("`both choose` needs a move from each player: test with an `if` before it"),
            FaultKind::NoResult => error("play reaches the end of this position without a result")
                .help("end every path with `goto`, `pass`, `win`, `lose`, `draw` or `end`"),
            FaultKind::NoReturn => error("this function reaches its end without a result")
                .help("end every path with `return`"),
            FaultKind::TooLarge => {
                error(&format!("this has more than {} items or outcomes", limits::ITEMS)).limit()
            }
            FaultKind::TooManyOutcomes(count) => {
                let count = count.map_or(format!("over {}", u64::MAX), |count| count.to_string());
                error(&format!(
                    "this has {count} outcomes, more than the limit of {}",
                    limits::ITEMS
                ))
                .help(
                    "roll or draw fewer at a time, or leave out the differences that do not matter",
                )
                .limit()
            }
            FaultKind::Stopped(limit) => stopped(limit, span),
            FaultKind::TooLong => error("this takes too long to work out").help(format!(
                "defaults, constants, ranges and `require`s may take {} steps in all",
                limits::SETUP_STEPS
            )),
        }
    }
}
