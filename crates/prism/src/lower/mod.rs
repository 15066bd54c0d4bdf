//! From a model and a query to a program.
//!
//! Its rule `state` has a field for each variable, one for the steps taken if the query counts them,
//! and one for each bound on rewards. A turn ends the game if the query is decided, and otherwise scores the state's reward and
//! takes a step. Several initial states get a second rule, which only picks one.

mod choices;
mod concurrent;
mod outcomes;
mod rewards;
mod step;
mod writer;

use std::sync::Arc;

use bestchance_lang::program::{
    Clause, Field, Goto, Move, Parameter, Players, Position, Roll, Rule, RuleId, Statement,
};
use bestchance_lang::{Horizon, Name, Program, Property, Source, Span, Type, Value};
use bestchance_solver::{Budget, Endless, Fraction, Measure, Objective, Side};

use self::writer::{Writer, owner};
use crate::Checked;
use crate::model::{Model, ModelKind};
use crate::query::{Goal, Query, Starts};
use crate::term::{Head, Term};

const STATE: RuleId = RuleId(0);

/// The program has no text for its property, and no warning.
pub fn lower(
    source: &Arc<Source>,
    model: &Model,
    (query, starts): (&Query, &Starts),
    budget: &Budget,
) -> Checked<Program> {
    let fields = fields(model, query);
    let mut writer = Writer::new(model, query, &fields, budget);
    let body = writer.turn();
    let mut rules = vec![writer.rule("state", fields, body)];
    let start = match starts.states {
        [only] => start(only.clone(), query),
        _ => {
            let body = writer.pick_start(starts);
            rules.push(writer.rule("initial", Vec::new(), body));
            Position { rule: RuleId(1), fields: Vec::new() }
        }
    };
    let property = Property {
        text: String::new(),
        threshold: query.threshold.clone(),
        horizon: horizon(model, &query.goal),
        is_rounded: writer.is_rounded,
        is_revised: query.is_revised,
        warning: None,
        formula: None,
    };
    let (functions, decisions, account) = writer.finish()?;
    let copy = |Parameter { name, ty, value }: &Parameter| Parameter {
        name: name.clone(),
        ty: ty.clone(),
        value: value.clone(),
    };
    Ok(Program {
        source: source.clone(),
        players: players(model, query),
        objective: objective(&query.goal),
        parameters: model.parameters.iter().map(copy).collect(),
        functions,
        rules,
        decisions,
        starts: vec![start],
        property: Some(property),
        account,
    })
}

/// The position at which play for `query` begins in `state`.
pub fn start(mut state: Vec<Value>, query: &Query) -> Position {
    state.extend((0..query.counters()).map(|_| Value::Int(0)));
    Position { rule: STATE, fields: state }
}

/// The state of `position`, unless that only picks a start.
pub fn state<'a>(position: &'a Position, model: &Model) -> Option<&'a [Value]> {
    (position.rule == STATE).then(|| &position.fields[..model.variables.len()])
}

fn fields(model: &Model, query: &Query) -> Vec<Field> {
    let mut fields: Vec<_> = model.variables.iter().map(|it| it.field.clone()).collect();
    let steps = query.goal.counted_steps().map(|steps| ("step", steps));
    for (name, most) in steps.into_iter().chain(query.quotas.iter().map(|it| ("reward", it.cap())))
    {
        let mut name = name.to_owned();
        while fields.iter().any(|field| *field.name == name) {
            name.push('_');
        }
        let (name, span, range) = (name.into(), Span::NOWHERE, Some((0, most)));
        fields.push(Field { name, span, ty: Type::Int, length: None, shortest: None, range });
    }
    fields
}

fn horizon(model: &Model, goal: &Goal) -> Option<Horizon> {
    let (due, last) = match *goal {
        Goal::Until { first, last, .. } => (first, last?),
        _ => (0, goal.counted_steps()?),
    };
    Some(Horizon { field: model.variables.len(), due, last })
}

fn objective(goal: &Goal) -> Objective {
    let (measure, endless) = match goal {
        Goal::Until { is_negated: false, .. } => (Measure::Chance, Endless::Zero),
        Goal::Until { is_negated: true, .. } => (Measure::Chance, Endless::One),
        Goal::Reaching(_) => (Measure::Score, Endless::Infinite),
        Goal::Total(_) | Goal::Forfeited(_) => (Measure::Score, Endless::Total),
        Goal::Within(_) | Goal::At(_) => (Measure::Score, Endless::Zero),
    };
    Objective { measure, endless }
}

fn players(model: &Model, query: &Query) -> Players {
    let sides =
        [query.aim, query.aim.other()].map(|side| (side_name(model, query, side), owner(side)));
    if model.kind.is_game() { Players::Sides(sides) } else { Players::One }
}

/// The players who are on `side`.
fn members(query: &Query, side: Side) -> impl Iterator<Item = usize> {
    (0..query.coalition.len()).filter(move |&it| query.coalition[it] == (side == query.aim))
}

fn side_name(model: &Model, query: &Query, side: Side) -> Name {
    let names: Vec<_> = members(query, side).map(|player| &*model.players[player]).collect();
    if names.is_empty() { "nobody".into() } else { names.join("+").into() }
}

fn finish(payoff: bool) -> Vec<Statement> {
    vec![Statement::Finish(Fraction::from(u8::from(payoff)))]
}

impl Writer<'_> {
    fn turn(&mut self) -> Vec<Statement> {
        let counter = self.counter();
        let has_taken =
            |steps: i64| counter.as_ref().map_or(true.into(), |it| it.is_less(&steps.into()).not());
        let endings = match &self.query.goal {
            Goal::Until { left, right, first, last, is_negated } => {
                let is_late = last.map_or(false.into(), has_taken);
                let is_due = if *first == 0 { true.into() } else { has_taken(*first) };
                let [is_short, is_over] = self.misses_quota();
                vec![
                    (is_due.and(&is_short.or(&is_over).not()).and(right), finish(!is_negated)),
                    (left.not().or(&is_late).or(&is_over), finish(*is_negated)),
                ]
            }
            Goal::Reaching(target) | Goal::Total(target) | Goal::Forfeited(target) => {
                vec![(target.clone(), finish(false))]
            }
            Goal::Within(steps) => vec![(has_taken(*steps), finish(false))],
            Goal::At(steps) => {
                let ending = self.score_state().into_iter().chain(finish(false));
                vec![(has_taken(*steps), ending.collect())]
            }
        };
        let mut body: Vec<_> =
            endings.into_iter().map(|(test, ending)| self.when(&test, ending)).collect();
        if !matches!(self.query.goal, Goal::At(_)) {
            body.extend(self.score_state());
        }
        body.extend(match self.model.kind {
            ModelKind::Dtmc => self.chance_step(),
            ModelKind::Mdp => self.open_step(),
            ModelKind::Smg => self.turn_based_step(),
            ModelKind::Csg => self.concurrent_step(),
        });
        body
    }

    /// A self-loop. Where that decides a probability, the game ends at once.
    fn deadlock(&mut self) -> Vec<Statement> {
        let warning =
            Term::warning("the model has a deadlock, which is given a self-loop", Span::NOWHERE);
        let mut block = Vec::new();
        self.bind(&mut block, &warning);
        block.extend(match self.query.goal {
            Goal::Until { first: 0, is_negated, .. }
                if self.query.quotas.iter().all(|it| it.least == 0) =>
            {
                finish(is_negated)
            }
            _ => self.step(&[], &|_| false.into()),
        });
        block
    }

    fn pick_start(&mut self, &Starts { states: starts, picker }: &Starts) -> Vec<Statement> {
        let mut body = Vec::new();
        let (mut clauses, mut arguments) = (Vec::new(), Vec::new());
        let place = match picker {
            Some(_) => self.for_each_below(&mut clauses, starts.len()),
            None => {
                let ends = vec![0i64.into(), (starts.len() - 1).into()];
                self.bind(&mut body, &Term::new(Head::Roll(Roll::Uniform), ends, Type::Int))
            }
        };
        let mut fields = Vec::new();
        for (column, variable) in self.model.variables.iter().enumerate() {
            let values = starts.iter().map(|state| state[column].clone());
            let value = Term::item(values.collect(), &variable.field.ty, &place);
            fields.push(match picker {
                Some(_) => {
                    self.argument(&mut clauses, &mut arguments, &variable.field.name, &value)
                }
                None => value,
            });
        }
        fields.extend((0..self.query.counters()).map(|_| 0i64.into()));
        let goto = vec![self.goto(&fields)];
        body.extend(match picker {
            Some(side) => vec![self.choose(
                side,
                vec![Move { name: "start".into(), clauses, arguments, body: goto }],
                None,
            )],
            None => goto,
        });
        body
    }

    fn goto(&mut self, fields: &[Term]) -> Statement {
        let fields = fields.iter().map(|field| self.expr(field)).collect();
        Statement::Goto(Goto { rule: STATE, fields, passes: false })
    }

    fn rule(&mut self, name: &str, fields: Vec<Field>, body: Vec<Statement>) -> Rule {
        Rule {
            name: name.into(),
            span: Span::NOWHERE,
            fields,
            worth: None,
            locals: std::mem::take(&mut self.locals),
            body,
        }
    }

    fn guard(&mut self, condition: &Term) -> Clause {
        Clause::If(self.expr(condition))
    }
}
