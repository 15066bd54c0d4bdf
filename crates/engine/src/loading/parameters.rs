//! Parameter files, in TOML or JSON. Decimals are read exactly, never through a double.

use std::path::Path;
use std::sync::Arc;

use bestchance_lang::{
    Diagnostic, Given, GivenKind, Setting, Source, Span, comma_remedy, parse_fraction, parse_number,
};
use bestchance_solver::Budget;
use toml::de::{DeTable, DeValue};

use super::input::{check_room_to_parse, decode_input};
use super::text::{Syntax, open};

/// The settings in the file at `path`, or on standard input if that is `-`.
pub fn read_parameters(path: &Path, budget: &Budget) -> Result<Vec<Setting>, Diagnostic> {
    let syntax = |source: &Source| if is_json(source) { Syntax::RULES } else { Syntax::TOML };
    let source = match path == Path::new("-") {
        true => decode_input("standard input", std::io::stdin(), budget, syntax)?,
        false => decode_input(&path.to_string_lossy(), open(path)?, budget, syntax)?,
    };
    parse_parameters(&source, budget)
}

fn is_json(source: &Source) -> bool {
    let ending = Path::new(source.name()).extension();
    ending.is_some_and(|it| it.eq_ignore_ascii_case("json"))
        || source.text().trim_start().starts_with('{')
}

/// The settings in the text of a parameter file. It is JSON if it opens with `{` or is named so.
pub fn parse_parameters(source: &Arc<Source>, budget: &Budget) -> Result<Vec<Setting>, Diagnostic> {
    check_room_to_parse(source, budget)?;
    // A failed export leaves a blank file. Taking it as valid would answer for the default game.
    if source.text().trim().is_empty() {
        let error = Diagnostic::new(format!("`{}` is empty", source.name()));
        return Err(error.help("put the parameters in it, or leave it out to use the defaults"));
    }
    let all = match is_json(source) {
        true => Given::parse(source)?,
        false => from_toml(source).map_err(|error| error.within(source))?,
    };
    Setting::each_of(all)
}

fn from_toml(source: &Arc<Source>) -> Result<Given, Diagnostic> {
    let table = DeTable::parse(source.text()).map_err(|error| {
        let message = format!("this is not valid TOML: {}", error.message());
        let span = Span::from(error.span().unwrap_or_default());
        let remedy = odd_space_remedy(source, span)
            .or_else(|| comma_remedy(source.text(), span.start))
            .or_else(|| percent_remedy(source, span));
        Diagnostic::at(span, message).maybe_help(remedy)
    })?;
    let span = table.span().into();
    given(&DeValue::Table(table.into_inner()), span, source)
}

/// Text pasted from a web page can hold spaces that look plain, but are not spaces to TOML.
fn odd_space_remedy(source: &Source, span: Span) -> Option<String> {
    let (number, _) = source.line_and_column(span.start);
    let line = source.text().lines().nth(number - 1)?;
    let space = line.chars().find(|c| c.is_whitespace() && !c.is_ascii())?;
    Some(format!("this line has a special space, U+{:04X}: type a plain one", u32::from(space)))
}

fn percent_remedy(source: &Source, span: Span) -> Option<String> {
    let word = source.text().get(span.start..span.end).filter(|it| it.ends_with('%'))?;
    parse_fraction(word).map(|_| format!("write a percentage in quotes: `\"{word}\"`"))
}

fn given(value: &DeValue, span: Span, source: &Arc<Source>) -> Result<Given, Diagnostic> {
    let number = |exact: Option<_>| {
        exact
            .map(GivenKind::Number)
            .ok_or_else(|| Diagnostic::at(span, "this number cannot be used"))
    };
    let kind = match value {
        DeValue::String(text) => GivenKind::Text(text.to_string()),
        DeValue::Boolean(truth) => GivenKind::Text(truth.to_string()),
        DeValue::Integer(int) => {
            number(i128::from_str_radix(int.as_str(), int.radix()).ok().map(Into::into))?
        }
        DeValue::Float(decimal) => number(parse_number(decimal.as_str()))?,
        DeValue::Datetime(_) => return Err(Diagnostic::at(span, "a parameter cannot be a date")),
        DeValue::Array(items) => {
            let items = items.iter().map(|item| given(item.get_ref(), item.span().into(), source));
            GivenKind::List(items.collect::<Result<_, _>>()?)
        }
        DeValue::Table(parts) => {
            let parts = parts.iter().map(|(name, part)| {
                let value = given(part.get_ref(), part.span().into(), source)?;
                Ok((name.get_ref().to_string(), name.span().into(), value))
            });
            GivenKind::Record(parts.collect::<Result<_, Diagnostic>>()?)
        }
    };
    Ok(Given { kind, source: source.clone(), span })
}
