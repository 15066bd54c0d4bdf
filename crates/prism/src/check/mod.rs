//! Model checking of state formulas: each operator is a game, and the rest is worked out from their values.
//!
//! A formula is [evaluated](evaluate) only in the states that need it. One within a path is settled in every reachable
//! state, and enters the game around it as a [decision diagram](diagram). Numbers are [held between bounds](number).

mod diagram;
mod evaluate;
mod filter;
mod number;
mod states;

use bestchance_lang::program::Position;
use bestchance_lang::{Cause, Diagnostic, Program, Type};
use bestchance_solver::{Budget, Fraction, Side, Worth};

use self::evaluate::{Checker, Halt};
use self::number::Datum;
use crate::query::{Filter, Nested, Reduction, Starts};
use crate::resolve::{Question, Resolved};
use crate::term::{Head, Term};
use crate::{Checked, Origin, lower};

/// A lower and an upper bound on a number, unless it is infinite. True is 1, and false is 0.
pub type Estimate = Worth<[Fraction; 2]>;

/// How closely values are wanted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Accuracy {
    /// To this share of their size.
    Within(f64),
    /// As fractions.
    Exact,
}

/// Some positions of a program.
#[derive(Clone, Copy)]
pub struct Positions<'a> {
    /// How many they are.
    pub count: usize,
    /// Gives the one at a place.
    pub at: &'a dyn Fn(usize) -> Position,
}

/// What solves games. Results come in the order of the positions.
pub trait Backend {
    /// Visits every position that play can reach from the start, once.
    fn explore(
        &mut self,
        program: Program,
        visit: &mut dyn FnMut(&Position) -> Checked<()>,
    ) -> Checked<()>;

    /// The values.
    fn values(
        &mut self,
        program: Program,
        at: Positions,
        accuracy: Accuracy,
    ) -> Checked<Vec<Estimate>>;

    /// Whether each value meets the program's threshold.
    fn verdicts(&mut self, program: Program, at: Positions) -> Checked<Vec<bool>>;

    /// Whether each chance is 1 if `side` picks the outcome of every roll.
    fn wins(&mut self, program: Program, at: Positions, side: Side) -> Checked<Vec<bool>>;

    /// Whether all games so far have been so small that fractions would take only a moment.
    fn are_small(&self) -> bool;

    /// The expected total score, where a play that never ends scores nothing.
    fn forfeited(&mut self, program: Program, at: Positions) -> Checked<Vec<Worth<Fraction>>>;
}

/// What a formula comes to.
pub struct Outcome {
    /// Its value, or the least of a range.
    pub value: Estimate,
    /// The greatest, if it is a range of values.
    pub greatest: Option<Estimate>,
    /// The states that `print` and `printall` list, with their values and whether those are truths.
    pub printed: Vec<(Position, Estimate, bool)>,
}

/// Values get this share of the precision that is asked for, as arithmetic widens their bounds.
const MARGIN: f64 = 1.0 / 16.0;
/// They get this further share at the second try. The third takes fractions.
const SECOND_MARGIN: f64 = 1e-5;
/// A number of which cancellation leaves less than this is tried again, in a small model with fractions too.
const FEWEST_DIGITS: f64 = 1e-6;

/// The model and the property of `program`, which has a formula.
fn reread(program: &Program, budget: &Budget) -> Checked<Resolved> {
    let formula = program.property.iter().flat_map(|it| &it.formula);
    let settings = Vec::from_iter(formula.flat_map(|it| it.settings.clone()));
    let read = crate::read(&program.source, &settings, Origin::Text, budget);
    read.map(|it| it.0).map_err(|error| error.within(&program.source))
}

/// The game of `program`, whose [form](Program::form) is an operator, with the formulas in its path settled. It has the
/// same positions, but a turn is a fault unless its state can be reached.
pub fn settled(program: &Program, backend: &mut dyn Backend, budget: &Budget) -> Checked<Program> {
    let resolved = &reread(program, budget)?;
    let Question::Game(query, picker) = &resolved.asked.question else {
        return Err(crate::no_strategy());
    };
    let mut checker = Checker::new(&program.source, resolved, backend, budget)?;
    let query =
        climb(&mut checker, Accuracy::Within(FEWEST_DIGITS), |it, _| it.settled(query).map(Some))?;
    let starts = Starts { states: &resolved.asked.starts, picker: *picker };
    let settled = lower::lower(&program.source, &resolved.model, (&query, &starts), budget)?;
    Ok(resolved.describe(settled))
}

/// The value of the formula of `program` at `position`. If that only picks among initial states, a truth must hold in
/// them all, and a number that depends on the state is a range.
pub fn check(
    (program, position): (&Program, &Position),
    accuracy: Accuracy,
    backend: &mut dyn Backend,
    budget: &Budget,
) -> Checked<Outcome> {
    let resolved = &reread(program, budget)?;
    let Question::Formula(formula) = &resolved.asked.question else {
        return Err(crate::no_strategy());
    };
    let mut checker = Checker::new(&program.source, resolved, backend, budget)?;
    let asked = match lower::state(position, &resolved.model) {
        Some(state) => vec![checker.states.number_of(state)?],
        None => checker.states.initial().collect(),
    };
    // One that meets the precision, though cancellation has left it few digits.
    let mut rough = None;
    let found = climb(&mut checker, accuracy, |checker, tries| {
        let (value, greatest) = conclude(checker, formula, &asked)?;
        let meet = |share, least_size: u8| {
            [&value]
                .into_iter()
                .chain(&greatest)
                .all(|it| number::meets(it, share, least_size.into()))
        };
        let (is_close, has_digits) = match accuracy {
            Accuracy::Exact => (true, true),
            Accuracy::Within(share) => (meet(share, 1), meet(share.max(FEWEST_DIGITS), 0)),
        };
        let printed = std::mem::take(&mut checker.printed);
        rough = is_close.then_some(Outcome { value, greatest, printed }).or(rough.take());
        Ok(rough.take_if(|_| has_digits && is_close || tries > 0 && !checker.backend.are_small()))
    });
    found.or_else(|error| rough.ok_or(error))
}

/// What `attempt` gives at the first accuracy that is enough. It is told how many tries came before.
fn climb<T>(
    checker: &mut Checker,
    wanted: Accuracy,
    mut attempt: impl FnMut(&mut Checker, usize) -> Result<Option<T>, Halt>,
) -> Checked<T> {
    let rough = match wanted {
        Accuracy::Within(share) => vec![share * MARGIN, share * MARGIN * SECOND_MARGIN],
        Accuracy::Exact => Vec::new(),
    };
    let mut doubt: Option<Diagnostic> = None;
    for (tries, accuracy) in
        rough.into_iter().map(Accuracy::Within).chain([Accuracy::Exact]).enumerate()
    {
        checker.begin(accuracy);
        doubt = match (attempt(checker, tries), doubt) {
            (Ok(Some(found)), _) => return Ok(found),
            (Ok(None), _) => {
                Some(Diagnostic::new("the bounds could not be brought closer").limit())
            }
            (Err(Halt::Unsure(why)), _) => Some(why),
            (Err(Halt::Failed(why)), Some(doubt))
                if why.cause == Cause::Limit || accuracy == Accuracy::Exact =>
            {
                return Err(doubt.note(format!("closer bounds could not be had: {}", why.message)));
            }
            (Err(Halt::Failed(why)), _) => return Err(why),
        };
    }
    Err(doubt.expect("there is a try"))
}

/// The result of `formula` for the states `asked`, and its other end if it is a range.
fn conclude(
    checker: &mut Checker,
    formula: &Term,
    asked: &[u32],
) -> Result<(Estimate, Option<Estimate>), Halt> {
    let nested = &checker.resolved.nested;
    let values = match formula.head {
        Head::Nested(place)
            if let Nested::Filter(filter @ Filter { operator: Reduction::Range, .. }) =
                &nested[place] =>
        {
            let members = checker.members(filter)?;
            checker.values(&filter.operand, &members)?
        }
        _ if asked.len() == 1 || is_uniform(formula, nested) => {
            return Ok((checker.values(formula, &asked[..1])?[0].estimate(), None));
        }
        _ => checker.values(formula, asked)?,
    };
    let [least, greatest] = [Side::Minimiser, Side::Maximiser]
        .map(|side| number::best(side, values.iter().map(Datum::estimate)));
    Ok((least, (formula.ty != Type::Bool).then_some(greatest)))
}

/// Whether `term` is written so that it is the same in every state.
fn is_uniform(term: &Term, nested: &[Nested]) -> bool {
    match term.head {
        Head::Local(_) => false,
        Head::Nested(place) => match &nested[place] {
            Nested::Filter(filter) => filter.operator.is_uniform(),
            _ => false,
        },
        _ => term.operands.iter().all(|it| is_uniform(it, nested)),
    }
}
