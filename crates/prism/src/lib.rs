//! Reads a PRISM model and one property as the same typed [`Program`] that rules become.
//!
//! The text is [parsed](syntax), its names are [resolved](resolve) into typed [terms](term), and the
//! result is [lowered](lower). A state is a position, and a step of the model is a turn. A property that
//! is more than one game is [checked](check), a game at a time.
//!
//! This crate is internal: its API may change in any release.

mod check;
mod exclusive;
mod lower;
mod model;
mod query;
mod request;
mod resolve;
mod syntax;
mod term;

use std::sync::Arc;

use bestchance_lang::{Diagnostic, FaultKind, Form, Formula, Program, Setting, Source, Span, Type};
use bestchance_solver::Budget;

pub use self::check::{Accuracy, Backend, Estimate, Outcome, Positions, check, settled};
use self::query::{Filter, Goal, Nested, Query, Reduction, Starts};
use self::request::Request;
pub use self::request::{
    Blanks, PROPERTIES_FILE, PROPERTY, blanks, everywhere, is_about_property, is_outdated,
    is_properties_file, properties, properties_file, property, settings_to_save,
};
use self::resolve::{Question, Resolved};
use self::term::{Head, Term};

type Checked<T> = Result<T, Diagnostic>;

/// Levels of nesting in an expression, with its formulas written out.
const NESTING: usize = 1000;
/// Parts of all expressions together, likewise.
const PARTS: usize = 4_000_000;

/// Whether a file of this name holds a PRISM model.
pub fn is_model_name(name: &str) -> bool {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    ["prism", "pm", "nm", "sm", "smg"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// The program of `source`, which is a model if its name says so or a [`property`] is among the
/// `settings`, and is otherwise the rules of a game. Later settings win.
pub fn model_or_rules(
    source: &Arc<Source>,
    settings: &[Setting],
    budget: &Budget,
) -> Checked<Program> {
    program(source, settings, Origin::Text, budget)
}

/// As [`model_or_rules`], for what a solution file holds. An earlier release may have solved a
/// model with a mistake that leaves it some meaning. The file opens all the same, with a warning.
pub fn saved_program(
    source: &Arc<Source>,
    settings: &[Setting],
    budget: &Budget,
) -> Checked<Program> {
    program(source, settings, Origin::Solution, budget)
}

/// Where a model comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Text,
    Solution,
}

fn program(
    source: &Arc<Source>,
    settings: &[Setting],
    origin: Origin,
    budget: &Budget,
) -> Checked<Program> {
    let about_property = settings.iter().find(|setting| is_about_property(setting));
    let is_game = source.name().ends_with(".game") || source.name().starts_with('<');
    match about_property {
        Some(setting) if is_game => {
            Err(Diagnostic::new(format!("`{}` is for PRISM models", setting.path))
                .note("the rules of a game say themselves what is played for"))
        }
        None if !is_model_name(source.name()) => bestchance_lang::check(source, settings, budget),
        _ => model(source, settings, origin, budget).map_err(|error| error.within(source)),
    }
}

/// The model, and whether it is only to be checked. Its `warning` is the one to show, and it has no `mistake`.
fn read(
    source: &Arc<Source>,
    settings: &[Setting],
    origin: Origin,
    budget: &Budget,
) -> Checked<(Resolved, bool)> {
    let mut syntax = budget.account();
    let file = syntax::model(source.text(), &mut syntax)?;
    let request = Request::read(&file, settings, &mut syntax)?;
    let ambiguity = file.ambiguity.clone().map(|it| it.within(source)).or(request.check().err());
    // One reading may have further mistakes, which would only distract.
    if let (Some(ambiguity), Origin::Text) = (&ambiguity, origin) {
        return Err(ambiguity.clone());
    }
    let mut resolved = resolve::resolve(source, &file, &request, budget)?;
    resolved.warning = match ambiguity.or(resolved.mistake.take()) {
        Some(mistake) if origin == Origin::Text => return Err(mistake),
        Some(mistake) => Some(
            mistake
                .warning()
                .note("the saved values may not be the ones meant: mend this, and solve again"),
        ),
        None => resolved.warning,
    };
    Ok((resolved, request.is_checked))
}

fn model(
    source: &Arc<Source>,
    settings: &[Setting],
    origin: Origin,
    budget: &Budget,
) -> Checked<Program> {
    let (resolved, is_checked) = read(source, settings, origin, budget)?;
    let Resolved { model, asked, nested, .. } = &resolved;
    let everywhere = Query::everywhere(model.players.len());
    let (mut query, picker, mut form) = match &asked.question {
        Question::Game(query, picker) => {
            (Query::clone(query), *picker, query.is_nested().then_some(Form::Operator))
        }
        Question::Formula(formula) => {
            let (form, goal) = form_of(formula, nested);
            (Query { goal, ..everywhere.clone() }, None, Some(form))
        }
    };
    if form.is_some() && is_checked {
        (query, form) = (everywhere, None);
    } else if form.is_some() {
        let refusal = Term::refusal(NO_STRATEGY, &0i64.into(), Span::NOWHERE, Type::Bool);
        query.goal.conditions().into_iter().for_each(|it| *it = refusal.clone());
    }
    let starts = Starts { states: &asked.starts, picker };
    let mut program = resolved.describe(lower::lower(source, model, (&query, &starts), budget)?);
    if let Some(property) = &mut program.property {
        property.formula = form.map(|form| Formula { form, settings: settings.to_vec() });
    }
    Ok(program)
}

/// Why a formula cannot be played, saved or studied, and the remedy.
const NO_STRATEGY: &str = "this property is a formula of several solves, so it has no strategy of its own\n\
                           `solve` and `sweep` answer it";

/// Says that a formula has no strategy.
pub fn no_strategy() -> Diagnostic {
    FaultKind::Refused(NO_STRATEGY.to_owned()).at(Span::NOWHERE).into()
}

/// What `formula` gives, and a goal without counters that has the same kind of value.
fn form_of(formula: &Term, nested: &[Nested]) -> (Form, Goal) {
    let score = Goal::Total(false.into());
    let Head::Nested(place) = formula.head else {
        return (if formula.ty == Type::Bool { Form::Truth } else { Form::Number }, score);
    };
    match &nested[place] {
        _ if formula.ty == Type::Bool => (Form::Truth, score),
        Nested::Filter(Filter { operator: Reduction::Sum | Reduction::Count, .. }) => {
            (Form::Number, score)
        }
        Nested::Filter(filter) => form_of(&filter.operand, nested),
        Nested::Query(Query { goal: Goal::Until { .. }, .. }) => {
            (Form::Filtered, Query::everywhere(0).goal)
        }
        _ => (Form::Filtered, score),
    }
}

/// Says that `what` is a part of PRISM's language that is not read.
fn unsupported(span: Span, what: &str) -> Diagnostic {
    Diagnostic::at(span, format!("{what} not supported"))
}

fn too_large() -> Diagnostic {
    Diagnostic::new("with its formulas and modules written out, this model is too large").limit()
}
