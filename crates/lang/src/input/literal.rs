//! The notation for given values. JSON is a part of it.
//!
//! ```text
//! value  = number ["%" | "/" number | "to" number] | name | text | ("set" | "bag" | "list") "(" value ")"
//!        | "[" values "]" | "(" values ")" | "{" values "}" | "{" parts "}"
//! part   = (name | text | number) (":" | "=") value
//! ```

use std::sync::Arc;

use bestchance_solver::Fraction;

use super::{Given, GivenKind, comma_remedy};
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::source::{Source, Span};
use crate::syntax::{Parser, Token, number_value};

/// The exact value of a decimal number with an optional sign, unless `text` is something else.
pub fn parse_number(text: &str) -> Option<Fraction> {
    match text.strip_prefix('-') {
        Some(digits) => number_value(digits).map(|size| -size),
        None => number_value(text.strip_prefix('+').unwrap_or(text)),
    }
}

/// As [`parse_number`], for `4/5` and `80%` as well as `0.8`.
pub fn parse_fraction(text: &str) -> Option<Fraction> {
    let (text, scale) = text.trim().strip_suffix('%').map_or((text, 1), |rest| (rest, 100));
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    let below = parse_number(below.trim()).filter(|below| !below.is_zero())?;
    Some(parse_number(above.trim())? / below / Fraction::from(scale))
}

/// The syntax `error` in `source`, with a remedy if it comes of a comma in a number.
pub(super) fn misread(error: Diagnostic, source: &Arc<Source>) -> Diagnostic {
    let place = error.span().filter(|_| error.help.is_none());
    error.maybe_help(place.and_then(|it| comma_remedy(source.text(), it.start))).within(source)
}

impl Given {
    /// Reads the whole of `source` as one value. Values with no brackets around them are a list.
    pub fn parse(source: &Arc<Source>) -> Result<Self, Diagnostic> {
        let read = || {
            let mut parser = Parser::up_to(limits::INPUT_BYTES, source.text())?;
            let mut items = Vec::new();
            let mut commas = false;
            parser.skip_lines();
            while parser.token() != Token::End {
                items.push(value(&mut parser, source)?);
                parser.skip_lines();
                if parser.token() != Token::End && !parser.eat(",") {
                    return Err(parser.expected("`,` or the end of the value"));
                }
                commas |= parser.previous_spelling() == ",";
                parser.skip_lines();
            }
            if items.len() == 1 && !commas {
                return Ok(items.remove(0));
            }
            let span = Span::from(0..source.text().len());
            Ok(Self { kind: GivenKind::List(items), source: source.clone(), span })
        };
        read().map_err(|error| misread(error, source))
    }
}

pub(super) fn value(parser: &mut Parser, source: &Arc<Source>) -> Result<Given, Diagnostic> {
    let start = parser.span();
    let kind = parser.nested(|parser| value_kind(parser, source))?;
    Ok(Given { kind, source: source.clone(), span: parser.since(start) })
}

fn value_kind(parser: &mut Parser, source: &Arc<Source>) -> Result<GivenKind, Diagnostic> {
    let start = parser.span();
    let close = match (parser.token(), parser.spelling()) {
        (Token::Name, "set" | "bag" | "list") if parser.ahead(1).1 == "(" => {
            parser.advance();
            let open = parser.advance();
            let inner = value(parser, source)?;
            parser.close(")", open)?;
            return Ok(inner.kind);
        }
        (Token::Name, "null") => return Err(Diagnostic::at(start, "`null` is not a value")),
        (Token::Name, _) => return Ok(GivenKind::Text(parser.name("a word")?.name.to_string())),
        (Token::Text, _) => return Ok(GivenKind::Text(parser.text("a text")?)),
        (Token::Number, _) | (_, "-" | "+") => return numbers(parser, source),
        (_, "[") => "]",
        (_, "(") => ")",
        (_, "{") => "}",
        _ => return Err(parser.expected("a value")),
    };
    parser.advance();
    parser.skip_lines();
    let sign = usize::from(parser.spelling() == "-");
    let after_first =
        (1 + sign..).map(|ahead| parser.ahead(ahead)).find(|next| next.0 != Token::LineEnd);
    if close != "}" || !matches!(after_first, Some((_, ":" | "="))) {
        return Ok(GivenKind::List(parser.list(start, close, |parser| value(parser, source))?));
    }
    let parts = parser.list(start, close, |parser| {
        let span = parser.span();
        let name = match parser.token() {
            Token::Text => parser.text("a name")?,
            _ if is_counted_number(parser) => signed(parser)?.to_string(),
            _ => parser.name("a name")?.name.to_string(),
        };
        if !parser.eat_on_any_line(":") && !parser.eat("=") {
            return Err(parser.expected("`:`"));
        }
        parser.skip_lines();
        Ok((name, span, value(parser, source)?))
    })?;
    Ok(GivenKind::Record(parts))
}

/// Whether a number comes next as the item of a bag by counts.
fn is_counted_number(parser: &Parser) -> bool {
    let sign = usize::from(parser.spelling() == "-");
    parser.ahead(sign).0 == Token::Number && matches!(parser.ahead(sign + 1).1, ":" | "=")
}

fn signed(parser: &mut Parser) -> Result<Fraction, Diagnostic> {
    let negative = !parser.eat("+") && parser.eat("-");
    parser.number().map(|size| if negative { -size } else { size })
}

fn numbers(parser: &mut Parser, source: &Arc<Source>) -> Result<GivenKind, Diagnostic> {
    let start = parser.span();
    let first = signed(parser)?;
    // It stays a text, which only a fraction takes. As a number, `100%` would pass for the integer 1.
    if parser.eat("%") {
        return Ok(GivenKind::Text(source.text()[start.start..parser.previous().end].to_owned()));
    }
    if parser.eat("/") {
        let divisor = signed(parser)?;
        if divisor.is_zero() {
            return Err(Diagnostic::at(parser.since(start), "division by zero"));
        }
        return Ok(GivenKind::Number(first / divisor));
    }
    if !parser.eat("to") {
        return Ok(GivenKind::Number(first));
    }
    let last = signed(parser)?;
    let span = parser.since(start);
    let whole = |end: &Fraction| i64::try_from(end.numerator()).ok().filter(|_| end.is_int());
    let (Some(low), Some(high)) = (whole(&first), whole(&last)) else {
        return Err(Diagnostic::at(span, "the ends of a range are 64-bit whole numbers"));
    };
    // A file of ranges must not unfold into gigabytes.
    let count = (i128::from(high) - i128::from(low) + 1).max(0);
    parser.unfolded = parser.unfolded.saturating_add(count.try_into().unwrap_or(usize::MAX));
    if parser.unfolded > limits::FILE_BYTES {
        let message = format!("given ranges may hold {} numbers in all", limits::FILE_BYTES);
        return Err(Diagnostic::at(span, message));
    }
    let item = |n: i64| Given { kind: GivenKind::Number(n.into()), source: source.clone(), span };
    Ok(GivenKind::List((low..=high).map(item).collect()))
}
