//! Tells a property that is one game from a formula, which takes more.

use bestchance_lang::{Diagnostic, Span, Type, Value};
use bestchance_solver::Side;

use super::initial::Initial;
use super::modules::all_differ;
use super::names::{Names, Scope};
use super::operator::friend;
use crate::Checked;
use crate::model::Model;
use crate::query::{Filter, Goal, Nested, Query, Reduction};
use crate::request::Request;
use crate::term::{Head, Term};

/// What is asked of a model.
pub struct Asked {
    /// As it was written, on one line.
    pub text: String,
    pub question: Question,
    /// The states where play may begin, in order. There is at least one.
    pub starts: Vec<Vec<Value>>,
    /// All initial states, if a filter may have left some out and formulas are nested.
    pub unfiltered: Option<Vec<Vec<Value>>>,
    /// Whether every state is initial.
    pub starts_anywhere: bool,
}

impl Asked {
    /// All initial states in order, if formulas are nested.
    pub fn initial(&self) -> &[Vec<Value>] {
        self.unfiltered.as_ref().unwrap_or(&self.starts)
    }
}

pub enum Question {
    /// One game, and who picks among several starts. Formulas may be nested in its conditions.
    Game(Box<Query>, Option<Side>),
    Formula(Term),
}

pub fn asked<'a>(
    names: &mut Names<'a>,
    (model, initial): (&Model, &Initial),
    request: &'a Request,
) -> Checked<Asked> {
    let (file, top) = (names.file, Scope::of(names.model_source));
    all_differ(file.rewards.iter().filter_map(|it| it.name.as_ref()), "reward structure")?;
    let states = |names: &mut Names, filter: &Term, span| {
        let states = initial.states(&model.variables, filter, &mut names.account);
        match states.map_err(|error| error.within(top.source))? {
            states if states.is_empty() => {
                Err(Diagnostic::at(span, "there is no initial state to start from"))
            }
            states => Ok(states),
        }
    };
    let starts_anywhere = initial.condition.truth() == Some(true);
    let everywhere = Question::Game(Query::everywhere(model.players.len()).into(), None);
    let Some((property, source, text)) = &request.property else {
        for (_, label) in &file.definitions.labels {
            names.typed(label, &Type::Bool, top)?;
        }
        file.rewards.iter().try_for_each(|structure| names.rewards(structure).map(drop))?;
        let starts = states(names, &true.into(), Span::NOWHERE)?;
        let text = "P=? [ F false ]".to_owned();
        return Ok(Asked { text, question: everywhere, starts, unfiltered: None, starts_anywhere });
    };
    let formula =
        names.expr(&property.formula, Scope::of(source)).map_err(|it| it.within(source))?;
    let with = |question, starts| Asked {
        text: text.clone(),
        question,
        starts,
        unfiltered: None,
        starts_anywhere,
    };
    if let Some(Nested::Filter(filter)) = nested(names, &formula)
        && (filter.is_initial || starts_anywhere)
        && !filter.states.is_nested
        && let Some(query) = game(names, &filter.operand)
        && let Some(picker) = picker(filter, &query)
    {
        let (operator, span, source) = (filter.operator, filter.span, filter.source.clone());
        let mut starts =
            states(names, &filter.states.clone(), span).map_err(|it| it.within(&source))?;
        match operator {
            Reduction::Only if starts.len() > 1 => {
                return Err(not_one(starts.len(), span).within(&source));
            }
            Reduction::First => starts.truncate(1),
            _ => {}
        }
        let unfiltered =
            query.is_nested().then(|| states(names, &true.into(), span)).transpose()?;
        return Ok(Asked { unfiltered, ..with(Question::Game(query.into(), picker), starts) });
    }
    let starts = states(names, &true.into(), Span::NOWHERE)?;
    Ok(match game(names, &formula) {
        Some(query) if starts.len() == 1 || query.threshold.is_some() => {
            let picker = query.threshold.as_ref().map(|it| friend(it).other());
            with(Question::Game(query.into(), picker), starts)
        }
        _ => with(Question::Formula(formula), starts),
    })
}

/// Says that the states of the filter `state`, at `span`, are this many.
pub fn not_one(count: usize, span: Span) -> Diagnostic {
    Diagnostic::at(span, format!("this holds in {count} states, not in one"))
}

fn nested<'n>(names: &'n Names, term: &Term) -> Option<&'n Nested> {
    if let Head::Nested(place) = term.head { names.nested.get(place) } else { None }
}

/// The game whose value `term` is, or is a threshold on.
fn game(names: &Names, term: &Term) -> Option<Query> {
    match nested(names, term)? {
        Nested::Query(query) if !matches!(query.goal, Goal::Forfeited(_)) => {
            Some(Query { is_revised: query.is_revised || names.has_enclosures, ..query.clone() })
        }
        _ => None,
    }
}

/// Who picks the start, or nobody, if `filter` comes to that.
fn picker(filter: &Filter, query: &Query) -> Option<Option<Side>> {
    match (filter.operator, query.threshold.as_ref().map(friend)) {
        (Reduction::Best(side), _) => Some(Some(side)),
        (Reduction::Quantifier(Side::Maximiser), Some(friend)) => Some(Some(friend)),
        (Reduction::Quantifier(Side::Minimiser), Some(friend)) => Some(Some(friend.other())),
        (Reduction::Average | Reduction::First | Reduction::Only, _) => Some(None),
        _ => None,
    }
}
