//! A position to ask about, such as `turn(41, 49, 22)` or `throwing(left=3) die=5`.

use std::sync::Arc;

use super::fit::unknown;
use super::literal::{misread, value};
use super::{Given, ListForm};
use crate::diagnostic::{Diagnostic, counted, listing};
use crate::interpret::admit;
use crate::program::{Position, Program, Rule, RuleId};
use crate::source::{Source, Span};
use crate::syntax::ast::Ident;
use crate::syntax::{Parser, Token};
use crate::types::Name;
use crate::value::Value;

/// A position, and what a decision within its turn sees.
#[derive(Clone, Debug)]
pub struct Question {
    /// The position.
    pub position: Position,
    /// Named rolls, and arguments of earlier moves. With none, the question is the whole turn.
    pub seen: Vec<(Name, Given)>,
    /// In a game with secrets: what one side has seen since the position, as it was typed.
    pub history: Option<Arc<Source>>,
}

impl Question {
    /// The question of what `position` is worth.
    pub fn about(position: Position) -> Self {
        Self { position, seen: Vec::new(), history: None }
    }

    /// Reads `source` as a question about `program`.
    pub fn parse(program: &Program, source: &Arc<Source>) -> Result<Self, Diagnostic> {
        let part = |text: &str| Source::argument(source.name(), text.trim());
        let (position, history) = match split(program, source.text()) {
            (_, None) => (Some(source.clone()), None),
            (position, Some(history)) => (position.map(part), Some(part(history))),
        };
        let question = match position {
            Some(text) => read(program, &text).map_err(|error| error.within(&text))?,
            None => Self::about(program.starts[0].clone()),
        };
        Ok(Self { history, ..question })
    }

    /// The question that `source` asks, or with none, that of the start.
    pub fn parse_or_start(
        program: &Program,
        source: Option<Arc<Source>>,
    ) -> Result<Self, Diagnostic> {
        match source {
            Some(source) => Self::parse(program, &source),
            None => Ok(Self::about(program.starts[0].clone())),
        }
    }
}

/// The position and the history in `text`. A colon outside brackets divides them.
fn split<'a>(program: &Program, text: &'a str) -> (Option<&'a str>, Option<&'a str>) {
    if !program.has_secrets() {
        return (Some(text), None);
    }
    let start = text.trim_start();
    let word =
        start.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default();
    let is_position = program.rules.iter().any(|rule| *rule.name == *word);
    if !is_position || start[word.len()..].starts_with(',') {
        return (None, Some(text));
    }
    let mut depth = 0;
    let divides = |letter| {
        depth += i64::from("([{".contains(letter)) - i64::from(")]}".contains(letter));
        letter == ':' && depth == 0
    };
    text.split_once(divides).map_or((Some(text), None), |(at, history)| (Some(at), Some(history)))
}

fn read(program: &Program, source: &Arc<Source>) -> Result<Question, Diagnostic> {
    let mut parser = Parser::new(source.text())?;
    let Ident { name, span } = parser.name("the name of a position")?;
    let names = program.rules.iter().map(|rule| &rule.name);
    let Some(index) = names.clone().position(|each| *each == name) else {
        let message = format!("this game has no position `{name}`");
        return Err(unknown(span, message, &name, "its positions", names));
    };
    let mut given = Vec::new();
    if parser.eat("(") {
        given = parser.list(parser.previous(), ")", |parser| {
            let named = matches!(parser.ahead(1).1, "=" | ":");
            let name = if named { Some(parser.name("the name of a field")?) } else { None };
            if named {
                parser.advance();
            }
            Ok((name, value(parser, source)?))
        })?;
    }
    // With a wrong count of fields, any comma that could be in a number probably is.
    let is_bare = given.len() > program.rules[index].fields.len();
    let has_fractions = false;
    ListForm { is_bare, has_fractions }.check(source.text(), given.iter().map(|it| it.1.span))?;
    let fields = fields(&program.rules[index], given, parser.since(span))?;
    let mut seen: Vec<(Name, Given)> = Vec::new();
    parser.skip_separators(",");
    while parser.token() != Token::End {
        let name = parser.name("the name of a roll, as in `die=5`");
        let name = name.map_err(|error| misread(error, source))?.name;
        parser.expect("=")?;
        seen.push((name, value(&mut parser, source)?));
        parser.skip_separators(",");
    }
    Ok(Question { position: Position { rule: RuleId(index), fields }, seen, history: None })
}

fn fields(
    rule: &Rule,
    given: Vec<(Option<Ident>, Given)>,
    span: Span,
) -> Result<Vec<Value>, Diagnostic> {
    let names = rule.fields.iter().map(|field| &field.name);
    let its_fields = format!("its fields: {}", listing(names.clone().map(|name| &**name), "and"));
    if given.len() != rule.fields.len() {
        let wanted = counted(rule.fields.len(), "field");
        let message = format!("`{}` has {wanted}, but this gives {}", rule.name, given.len());
        return Err(Diagnostic::at(span, message).note(its_fields));
    }
    let mut values = vec![None; given.len()];
    for (place, (name, given)) in given.into_iter().enumerate() {
        let index = match name {
            None => place,
            Some(Ident { name, span }) => {
                names.clone().position(|each| *each == name).ok_or_else(|| {
                    let message = format!("`{}` has no field `{name}`", rule.name);
                    unknown(span, message, &name, "its fields", names.clone())
                })?
            }
        };
        let field = &rule.fields[index];
        let value = given.fit(&field.ty, &field.name)?;
        if let Err(fault) = admit(field, &value) {
            return Err(given.error(Diagnostic::from(fault.at(given.span)).message));
        }
        if values[index].replace(value).is_some() {
            return Err(given.error(format!("`{}` is given twice", field.name)).note(its_fields));
        }
    }
    Ok(values.into_iter().flatten().collect())
}
