//! A model's property that takes several solves. The PRISM crate works the formula out, and its games are solved here.

mod backend;
mod forfeit;

use std::sync::Arc;

use bestchance_lang::{Diagnostic, Form, Program, Question};
use bestchance_prism::{Accuracy, Estimate, Outcome};
use bestchance_solver::{Bounds, Budget, Fraction, Worth};

use self::backend::Solves;
use super::property::joined;
use super::{Options, Solution, residue_of};
use crate::question::answer::{Answer, Figure, Filtered, Printed};
use crate::question::attempt::Failure;

/// `program` as one game, with any formulas in its path settled.
pub(super) fn as_one_game(
    program: &Arc<Program>,
    budget: &Budget,
) -> Result<Arc<Program>, Diagnostic> {
    match program.form() {
        None => Ok(program.clone()),
        Some(Form::Operator) => {
            bestchance_prism::settled(program, &mut Solves::new(budget), budget).map(Arc::new)
        }
        Some(_) => Err(bestchance_prism::no_strategy()),
    }
}

/// Whether `program` is a formula that no one game stands for.
pub(crate) fn is_formula(program: &Program) -> bool {
    program.form().is_some_and(|form| form != Form::Operator)
}

/// The answer to one `question` about a game without secrets, or about any property of a model.
pub fn ask_once(
    program: &Arc<Program>,
    question: &Question,
    options: Options,
    budget: &Budget,
) -> Result<Answer, Failure> {
    if !is_formula(program) {
        return Solution::new(program, options, budget)?.ask(question);
    } else if let Some((_, given)) = question.seen.first() {
        let error = Diagnostic::at(given.span, "a formula is about whole states");
        return Err(error.within(&given.source).into());
    }
    let is_truth = program.form() == Some(Form::Truth);
    let accuracy = match options.need_fractions() && !is_truth {
        true => Accuracy::Exact,
        false => Accuracy::Within(options.policy().precision),
    };
    let mut solves = Solves::new(budget);
    let outcome =
        bestchance_prism::check((program, &question.position), accuracy, &mut solves, budget);
    let Outcome { value, greatest, printed } =
        outcome.map_err(|error| Failure { positions: solves.positions, ..error.into() })?;
    if greatest.is_some() && (!options.admits_range || options.prime.is_some()) {
        return Err(Diagnostic::new("the result is a range of values, and this needs one")
            .note(
                "that comes from `range`, or from a number in a model with several initial states",
            )
            .help("say which value is wanted, as in `filter(max, ..., \"init\")`")
            .into());
    }
    let is_irrational = |it: &Estimate| it.finite().is_some_and(|[low, high]| low != high);
    if accuracy == Accuracy::Exact && [&value].into_iter().chain(&greatest).any(is_irrational) {
        return Err(Diagnostic::new(
            "the value may be irrational, so it has no sure fraction or residue",
        )
        .help("leave out `--exact` and `--mod` to get bounds")
        .into());
    }
    let holds = |it: &Estimate| it.finite().is_some_and(|ends| ends[0] == Fraction::ONE);
    let shown = |it: &Estimate| figure(it).with_fraction(options.exact);
    let printed = printed.iter().map(|(position, value, is_truth)| Printed {
        state: program.show(position),
        value: shown(value),
        holds: is_truth.then(|| holds(value)),
    });
    let filtered = Filtered { greatest: greatest.as_ref().map(shown), printed: printed.collect() };
    let Figure { bounds, exact } = figure(&value);
    let mut answer = Answer {
        exact,
        holds: is_truth.then(|| holds(&value)),
        ..Answer::bare(bounds, solves.positions)
    };
    answer.residue =
        options.prime.filter(|_| !is_truth).map(|it| residue_of(&answer, it)).transpose()?;
    let written = program.property.as_ref().and_then(|it| it.warning.clone());
    Ok(Answer {
        exact: answer.exact.filter(|_| options.exact),
        warning: joined(written, solves.warning),
        filtered: Some(filtered.into()),
        ..answer
    })
}

fn figure(estimate: &Estimate) -> Figure {
    match estimate {
        Worth::Infinite(side) => Figure { bounds: Bounds::infinite(*side), exact: None },
        Worth::Finite([low, high]) if low == high => Figure::exactly(low),
        Worth::Finite([low, high]) => Figure {
            bounds: Figure::exactly(low).bounds.hull(&Figure::exactly(high).bounds),
            exact: None,
        },
    }
}
