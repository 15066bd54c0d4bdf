//! The rows of a table of the strategy, and its columns.

use std::collections::HashSet;
use std::fmt;

use bestchance_lang::program::{Decision, LocalId, Players, Rule, Statement};
use bestchance_lang::{Program, Type, Value};
use bestchance_solver::{Fraction, NodeId, Side};

use crate::question::answer::Figure;
use crate::question::roles::Player;
use crate::question::turn::Turn;

/// A value of the rules, as plain data. `Display` gives it as users write it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Datum {
    /// A whole number or a fraction.
    Number(Fraction),
    /// True or false.
    Truth(bool),
    /// A word, a text or a record.
    Text(String),
    /// A list, a bag, a set or a tuple.
    Items(Vec<Datum>),
}

impl Datum {
    /// `value`, which is a `ty`.
    pub fn of(value: &Value, ty: &Type) -> Self {
        match (value.record_name(ty).unwrap_or(value), ty) {
            (Value::Text(text), _) => Self::Text(text.to_string()),
            (Value::Int(number), Type::Int) => Self::Number((*number).into()),
            (_, Type::Int | Type::Fraction) => Self::Number(value.fraction()),
            (_, Type::Bool) => Self::Truth(value.int() != 0),
            (_, Type::Sequence(..) | Type::Tuple(_)) => {
                let items = value.items().iter().enumerate();
                Self::Items(items.map(|(place, item)| Self::of(item, ty.part(place))).collect())
            }
            _ => Self::Text(value.show(ty)),
        }
    }

    /// The number that this is, if it is one.
    pub fn number(&self) -> Option<&Fraction> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }
}

impl fmt::Display for Datum {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => write!(out, "{number}"),
            Self::Truth(truth) => write!(out, "{truth}"),
            Self::Text(text) => out.write_str(text),
            Self::Items(items) => {
                let items: Vec<_> = items.iter().map(Self::to_string).collect();
                write!(out, "[{}]", items.join(", "))
            }
        }
    }
}

/// A move that the strategy plays, or a position that has no decision.
#[derive(Clone, Debug)]
pub struct Row<'a> {
    /// The name of the kind of position.
    pub position: &'a str,
    /// A value for each of the [`columns`] that this position and decision have.
    pub data: &'a [Option<Datum>],
    /// The values of the expressions of its [`Selection`](super::Selection).
    pub computed: &'a [Datum],
    /// The line of the rules where the decision is written, if the game [`needs_lines`].
    pub line: Option<usize>,
    /// Who chooses, where the position does not tell.
    pub player: Option<String>,
    /// The move.
    pub name: Option<String>,
    /// How often it is played. Only a hidden choice has several rows, with less than 1.
    pub weight: f64,
    /// The value of the decision, or else of the position.
    pub value: &'a Figure,
}

/// The names of the fields of `program`, and then of what its decisions see. Each comes once.
pub fn columns(program: &Program) -> Vec<String> {
    let fields = program.rules.iter().flat_map(|rule| &rule.fields);
    let mut names: Vec<_> = fields.map(|field| field.name.to_string()).collect();
    for rule in &program.rules {
        for seen in decisions(program, rule).into_iter().map(Decision::seen_in_order) {
            names.extend((1..=seen.len()).map(|end| seen_name(rule, &seen[..end])));
        }
    }
    let mut met = HashSet::new();
    names.retain(|name| met.insert(name.clone()));
    names
}

/// The column of the last of the locals that a decision has `seen`. It gets a mark for each field or
/// earlier one that it shadows.
pub(super) fn seen_name(rule: &Rule, seen: &[LocalId]) -> String {
    let mut names = seen.iter().map(|id| &rule.locals[id.0].name);
    let name = names.next_back().expect("there is a local");
    let earlier = names.chain(rule.fields.iter().map(|field| &field.name));
    format!("{name}{}", "'".repeat(earlier.filter(|it| *it == name).count()))
}

/// The decisions of `rule`, in the order of the text.
fn decisions<'a>(program: &'a Program, rule: &Rule) -> Vec<&'a Decision> {
    let (mut found, mut statements) = (Vec::new(), Vec::from_iter(rule.body.iter().rev()));
    while let Some(statement) = statements.pop() {
        if let Statement::Choose(choose) = statement {
            found.push(&program.decisions[choose.decision.0]);
        }
        statements.extend(statement.blocks().into_iter().flatten().rev());
    }
    found
}

/// Whether one player has several decisions at one kind of position, so that rows must say which.
pub fn needs_lines(program: &Program) -> bool {
    let has_several = |rule| {
        let own = decisions(program, rule);
        let choosers = Vec::from_iter(own.iter().map(|it| (it.owner, &it.chooser)));
        (1..own.len()).any(|place| choosers[..place].contains(&choosers[place]))
    };
    program.property.is_none() && program.rules.iter().any(has_several)
}

/// A line of the rules in which one player has several decisions, so that not even that tells them apart.
pub(super) fn shared_line(program: &Program) -> Option<usize> {
    program.rules.iter().filter(|_| program.property.is_none()).find_map(|rule| {
        let line = |it: &Decision| program.source.line_and_column(it.span.start).0;
        let own = Vec::from_iter(
            decisions(program, rule).into_iter().map(|it| (line(it), it.owner, &it.chooser)),
        );
        (1..own.len()).find(|&place| own[..place].contains(&own[place])).map(|place| own[place].0)
    })
}

/// Who chooses for `side` among the branches of `fork`, where the position does not tell.
pub(super) fn player(
    program: &Program,
    turn: &Turn,
    (fork, side): (NodeId, Side),
) -> Option<String> {
    match &program.players {
        Players::Sides(_) => Some(Player::of(side, program).name(program).to_owned()),
        _ => turn.decision(fork).chooser.as_ref().map(ToString::to_string),
    }
}

/// The [`columns`], each renamed if a table has another of that name.
pub fn headings(program: &Program) -> Vec<String> {
    const OWN: [&str; 8] =
        ["position", "player", "move", "value", "lower", "upper", "exact", "weight"];
    let (given, has_lines) = (columns(program), needs_lines(program));
    let is_taken = |name: &str| OWN.contains(&name) || has_lines && name == "line";
    let renamed = given.iter().cloned().map(|mut name| {
        if is_taken(&name) {
            while is_taken(&name) || given.contains(&name) {
                name.push('_');
            }
        }
        name
    });
    renamed.collect()
}
