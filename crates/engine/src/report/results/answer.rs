//! The results of `solve`: one answer, a failure, or a list of both.

use bestchance_lang::{Cause, Diagnostic, Program};
use bestchance_solver::{Bounds, Fraction, Measure};
use serde::Serialize;

use super::figure::{FigureKeys, Interval, Midpoint, Text};
use super::status::{Message, Overall, Status};
use crate::question::answer::{Answer, Belief, Figure, Move, Printed};
use crate::question::attempt::Failure;
use crate::question::explanation::Explanation;
use crate::report::wording::why_infinite;
use crate::solution::Options;

/// The answer to one question.
#[derive(Serialize)]
pub struct Solved<'a> {
    status: Status,
    #[serde(flatten)]
    value: FigureKeys<'a>,
    #[serde(flatten)]
    moves: Moves<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exact: Option<Exact<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    residue: Option<Text<u64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cut_off: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<Message>,
    #[serde(skip_serializing_if = "Option::is_none")]
    positions: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<&'a Explanation>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    states: &'a [Printed],
}

#[derive(Serialize)]
#[serde(untagged)]
enum Exact<'a> {
    Finite(Text<&'a Fraction>),
    Infinite(Midpoint<'a>),
    Range(Vec<Self>),
}

impl<'a> Exact<'a> {
    fn of(bounds: &'a Bounds, fraction: Option<&'a Fraction>) -> Self {
        fraction.map_or(Self::Infinite(Midpoint(bounds)), |it| Self::Finite(Text(it)))
    }
}

#[derive(Serialize)]
struct Moves<'a> {
    moves: &'a [Move],
    #[serde(skip_serializing_if = "Option::is_none")]
    opponent_moves: Option<&'a [Move]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    history: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    beliefs: Option<&'a [Belief]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expected: Option<bool>,
}

impl<'a> Moves<'a> {
    fn of(answer: &'a Answer) -> Self {
        let decision = answer.decision.as_ref();
        let knowledge = decision.and_then(|it| it.knowledge.as_ref());
        Self {
            history: decision.filter(|_| knowledge.is_some()).map(|it| &*it.place),
            beliefs: knowledge.map(|it| &it.beliefs[..]),
            expected: knowledge.map(|it| it.is_expected),
            moves: decision.map_or(&[], |it| &it.moves),
            opponent_moves: decision.and_then(|it| Some(&it.opponent.as_ref()?.moves[..])),
        }
    }
}

impl<'a> Solved<'a> {
    /// An answer that stands alone, with the number of positions that it took.
    pub fn new(program: &Program, options: &Options, answer: &'a Answer) -> Self {
        Self { positions: Some(answer.positions), ..Self::in_list(program, options, answer) }
    }

    /// An answer among [`Answers`].
    pub fn in_list(program: &Program, options: &Options, answer: &'a Answer) -> Self {
        let own = Exact::of(&answer.bounds, answer.exact.as_ref());
        let (value, exact) = match answer.greatest() {
            None => (FigureKeys::new(&answer.bounds, None, answer.holds), own),
            Some(Figure { bounds, exact }) => (
                FigureKeys::range(&answer.bounds, bounds),
                Exact::Range(vec![own, Exact::of(bounds, exact.as_ref())]),
            ),
        };
        Self {
            status: Status::Solved,
            value,
            moves: Moves::of(answer),
            exact: options.exact.then_some(exact),
            residue: answer.residue.map(Text),
            note: why_infinite(program, &answer.bounds),
            cut_off: answer.cut_off.as_ref().map(|it| &*it.text),
            warning: answer.warning.as_ref().map(Message::from),
            positions: None,
            explanation: answer.explanation.as_deref(),
            states: answer.printed(),
        }
    }
}

/// Why there is no answer.
#[derive(Serialize)]
pub struct Failed<'a> {
    status: Status,
    error: Message,
    #[serde(flatten)]
    so_far: Option<SoFar<'a>>,
}

/// What had been proved when a limit was reached.
#[derive(Serialize)]
struct SoFar<'a> {
    #[serde(flatten)]
    interval: Interval,
    #[serde(flatten)]
    moves: Option<Moves<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cut_off: Option<&'a str>,
    positions: u64,
}

impl<'a> Failed<'a> {
    /// Just the `error`.
    pub fn new(error: &Diagnostic) -> Self {
        Self { status: Status::of_error(error), error: error.into(), so_far: None }
    }

    /// The error, and after a limit the bounds so far. `program` is the game, if it had loaded.
    pub fn with_bounds(failure: &'a Failure, program: Option<&Program>) -> Self {
        let answer = failure.so_far.as_deref();
        let interval = match (answer, program.map(|program| program.objective.measure)) {
            (Some(answer), _) => Interval::from(&answer.bounds),
            (None, Some(Measure::Chance)) => Interval { lower: 0.0, upper: 1.0 },
            (None, _) => Interval { lower: f64::NEG_INFINITY, upper: f64::INFINITY },
        };
        let cut_off = answer.and_then(|it| Some(&*it.cut_off.as_ref()?.text));
        let so_far =
            SoFar { interval, moves: answer.map(Moves::of), cut_off, positions: failure.positions };
        let is_limit = failure.diagnostic.cause == Cause::Limit;
        Self { so_far: is_limit.then_some(so_far), ..Self::new(&failure.diagnostic) }
    }
}

/// The result of one part of some work, whose other parts go on if it fails.
#[derive(Serialize)]
#[serde(untagged)]
pub enum SolvedOrFailed<'a, T = Solved<'a>> {
    /// The part has an answer.
    Solved(T),
    /// The part has none.
    Failed(Failed<'a>),
}

/// Which question of a list an answer belongs to.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Label<'a> {
    /// A line of a file of positions.
    Position {
        /// The line's number, from 1.
        line: usize,
        /// The line's text.
        position: &'a str,
    },
    /// A property of a model.
    Property {
        /// The property's text.
        property: &'a str,
    },
}

/// The answers to a list of positions or properties.
#[derive(Serialize)]
pub struct Answers<'a> {
    #[serde(flatten)]
    overall: Overall,
    answers: Vec<Labelled<'a>>,
}

#[derive(Serialize)]
struct Labelled<'a> {
    #[serde(flatten)]
    label: Label<'a>,
    #[serde(flatten)]
    result: SolvedOrFailed<'a>,
}

impl<'a> Answers<'a> {
    /// The list of `answers`, whose failures are reported as `errors`.
    pub fn new(
        answers: impl Iterator<Item = (Label<'a>, SolvedOrFailed<'a>)>,
        errors: &[Diagnostic],
    ) -> Self {
        let answers = answers.map(|(label, result)| Labelled { label, result }).collect();
        Self { overall: Overall::after(errors), answers }
    }
}
