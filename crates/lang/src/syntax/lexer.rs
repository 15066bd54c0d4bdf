//! From text to tokens.

use bestchance_solver::Fraction;
use dashu_base::BitTest;
use dashu_int::UBig;
use logos::Logos;

use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::source::Span;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\x0c\u{a0}\u{202f}\u{3000}\u{200b}\u{feff}]+")]
#[logos(skip(r"#[^\n]*", allow_greedy = true))]
pub enum Token {
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")]
    Name,
    #[regex(r"[0-9]*d[0-9]+", priority = 10)]
    Dice,
    #[regex(r"[0-9]+(_[0-9]+)*(\.[0-9]+(_[0-9]+)*)?([eE][+-]?[0-9]+)?")]
    Number,
    #[regex(r#""([^"\\\n]|\\[^\n])*""#)]
    Text,
    #[regex(r"[(){}\[\],;:.=<>+\-*/%^!]|==|!=|<=|>=|//")]
    Symbol,
    #[token("\n")]
    LineEnd,
    End,
}

/// The tokens of this `part` of `text`, closed by `End`. Line ends inside `( )` and `[ ]` are left out.
pub fn tokens(text: &str, part: Span) -> Result<Vec<(Token, Span)>, Diagnostic> {
    let mut tokens: Vec<(Token, Span)> = Vec::new();
    let mut open = Vec::new();
    for (token, range) in Token::lexer(&text[part.start..part.end]).spanned() {
        let range = part.start + range.start..part.start + range.end;
        let Ok(token) = token else { return Err(stray_character(text, range.start)) };
        match &text[range.clone()] {
            bracket @ ("(" | "[" | "{") => open.push(bracket),
            ")" | "]" | "}" => drop(open.pop()),
            "\n" if open.last().is_some_and(|&bracket| bracket != "{") => continue,
            _ => {}
        }
        tokens.push((token, range.into()));
    }
    let last = tokens.iter().rfind(|(token, _)| *token != Token::LineEnd);
    let end = last.map_or(part.start, |(_, span)| span.end);
    tokens.push((Token::End, Span { start: end, end }));
    Ok(tokens)
}

fn stray_character(text: &str, start: usize) -> Diagnostic {
    let character = text[start..].chars().next().unwrap_or_default();
    let span = Span { start, end: start + character.len_utf8() };
    if character == '"' {
        return Diagnostic::at(span, "this text has no closing `\"` on its line");
    }
    let remedy = match character {
        '&' => Some("write `and`"),
        '|' => Some("write `or`"),
        '?' => Some("write `if a { b } else { c }`"),
        '²' | '³' => Some("write a power as `x^2`"),
        '\'' | '‘' | '’' | '“' | '”' => {
            Some("text goes between straight double quotes: `\"`")
        }
        '−' | '–' | '—' => Some("write a plain `-`"),
        '×' | '·' => Some("write `*`"),
        '≤' | '≥' | '≠' => Some("write `<=`, `>=` or `!=`"),
        _ => None,
    };
    Diagnostic::at(span, format!("unexpected character `{}`", character.escape_debug()))
        .maybe_help(remedy.map(str::to_owned))
}

/// Whether `text` is one name token.
pub fn is_name(text: &str) -> bool {
    let mut lexer = Token::lexer(text);
    lexer.next() == Some(Ok(Token::Name)) && lexer.span() == (0..text.len())
}

/// The exact value of digits with an optional point and exponent, unless it is too long.
pub fn number_value(text: &str) -> Option<Fraction> {
    let text = text.replace('_', "");
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
    let (whole, decimals) = digits.split_once('.').unwrap_or((digits, ""));
    let exponent = i64::from(exponent.parse::<i32>().ok()?) - decimals.len() as i64;
    let places = exponent.unsigned_abs() as usize;
    if digits.len().max(places) > limits::FRACTION_BITS {
        return None;
    }
    let digits = Fraction::from(format!("{whole}{decimals}").parse::<UBig>().ok()?);
    let scale = Fraction::from(UBig::from(10u8).pow(places));
    let value = if exponent < 0 { digits / scale } else { digits * scale };
    let bits = value.numerator().bit_len() + value.denominator().bit_len();
    (bits <= limits::FRACTION_BITS).then_some(value)
}
