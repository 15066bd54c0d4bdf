//! A place in a stream of tokens, and the small steps that every grammar rule is made of.

use bestchance_solver::Fraction;

use super::ast::Ident;
use super::lexer::{Token, number_value, tokens};
use crate::diagnostic::Diagnostic;
use crate::fault::FaultKind;
use crate::limits;
use crate::source::Span;

pub type Parsed<T> = Result<T, Diagnostic>;

pub struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token, Span)>,
    /// The next token. It never passes the closing `End`.
    pub(super) at: usize,
    depth: usize,
    /// Whether `d` or `D` may be a name of the author's, so that `d%` is no die.
    pub(super) is_d_a_name: bool,
    /// Whether the value of a `show` is being read, which a last `to WHO` is no part of.
    pub(super) is_showing: bool,
    /// Whether any form of secrecy has been read.
    pub(super) has_secrets: bool,
    /// How many numbers the ranges in a given value have stood for so far.
    pub unfolded: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Parsed<Self> {
        Self::up_to(limits::FILE_BYTES, text)
    }

    /// A parser for `text`, unless that has more than `most_bytes`.
    pub fn up_to(most_bytes: usize, text: &'a str) -> Parsed<Self> {
        if text.len() > most_bytes {
            let most = most_bytes >> 20;
            return Err(Diagnostic::new(format!(
                "this text is larger than the limit of {most} MiB"
            )));
        }
        let tokens = tokens(text, (0..text.len()).into())?;
        // Wherever a name is declared, something other than `%` follows it.
        let is_d_a_name = tokens.iter().any(|(_, span)| {
            matches!(&text[span.start..span.end], "d" | "D") && !text[span.end..].starts_with('%')
        });
        Ok(Self {
            text,
            tokens,
            at: 0,
            depth: 0,
            is_d_a_name,
            is_showing: false,
            has_secrets: false,
            unfolded: 0,
        })
    }

    /// A parser for the part of this text at `span`, which lies within one token.
    pub(super) fn within(&self, span: Span) -> Parsed<Self> {
        let tokens = tokens(self.text, span)?;
        Ok(Self { tokens, at: 0, is_showing: false, unfolded: 0, ..*self })
    }

    /// The kind and the spelling of the token `distance` ahead.
    pub fn ahead(&self, distance: usize) -> (Token, &'a str) {
        let (token, span) = self.tokens[(self.at + distance).min(self.tokens.len() - 1)];
        (token, &self.text[span.start..span.end])
    }

    pub fn token(&self) -> Token {
        self.ahead(0).0
    }

    pub fn spelling(&self) -> &'a str {
        self.ahead(0).1
    }

    pub fn span(&self) -> Span {
        self.tokens[self.at].1
    }

    /// The text from the next token on.
    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.span().start..]
    }

    /// The last token taken.
    pub fn previous(&self) -> Span {
        self.tokens[self.at.saturating_sub(1)].1
    }

    pub fn previous_spelling(&self) -> &'a str {
        &self.text[self.previous().start..self.previous().end]
    }

    /// From `start` to the last token taken.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.previous())
    }

    pub fn advance(&mut self) -> Span {
        let span = self.span();
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        span
    }

    /// Takes the next token if it is this symbol or keyword.
    pub fn eat(&mut self, spelling: &str) -> bool {
        let found = self.spelling() == spelling;
        if found {
            self.advance();
        }
        found
    }

    /// As [`eat`](Self::eat), also across line ends.
    pub fn eat_on_any_line(&mut self, spelling: &str) -> bool {
        let before = self.at;
        self.skip_lines();
        let found = self.eat(spelling);
        if !found {
            self.at = before;
        }
        found
    }

    pub fn expect(&mut self, spelling: &str) -> Parsed<()> {
        if self.eat(spelling) { Ok(()) } else { Err(self.expected(&format!("`{spelling}`"))) }
    }

    /// Takes the bracket that closes the one at `open`.
    pub fn close(&mut self, bracket: &str, open: Span) -> Parsed<()> {
        if self.eat_on_any_line(bracket) {
            return Ok(());
        }
        self.skip_lines();
        let opening = &self.text[open.start..open.end];
        if self.token() == Token::End {
            let error = Diagnostic::at(open, format!("this `{opening}` is never closed"));
            return Err(error.help(format!("add the missing `{bracket}`")));
        }
        let line = self.text[..open.start].matches('\n').count() + 1;
        let note = format!("the `{opening}` on line {line} is still open");
        Err(self.expected(&format!("`{bracket}`")).note(note))
    }

    pub fn skip_lines(&mut self) {
        while self.token() == Token::LineEnd {
            self.advance();
        }
    }

    /// Skips line ends, and any of the given separator.
    pub fn skip_separators(&mut self, separator: &str) {
        while self.token() == Token::LineEnd || self.spelling() == separator {
            self.advance();
        }
    }

    /// Whether a block, or the text, ends here.
    pub fn at_block_end(&self) -> bool {
        self.token() == Token::End || self.spelling() == "}"
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.token() {
            Token::End => "the end of the text".to_owned(),
            Token::LineEnd => "the end of the line".to_owned(),
            _ => format!("`{}`", self.spelling().chars().take(40).collect::<String>()),
        };
        let remedy = match (self.spelling(), self.ahead(1)) {
            ("=", _) if what.contains(['{', ')']) => Some("compare with `==`"),
            ("//", _) | ("/", (_, "*")) => Some("a comment starts with `#`"),
            ("!", _) => Some("write `not`, or `!=` to compare"),
            ("*", _) if self.previous_spelling() == "*" => Some("write a power as `x^2`"),
            (":", _) if what == "`]`" => Some("write a slice as `xs[1 to 3]`, with both ends"),
            ("+" | "-" | "*" | "/" | "and" | "or", _) if self.is_at_line_start() => {
                Some("to continue a line, end it with the operator, or put `( )` around the whole")
            }
            (".", (_, ".")) => Some("write a range as `a to b`"),
            (".", (Token::Number, _)) => Some("write a 0 before the point"),
            _ => None,
        };
        Diagnostic::at(self.span(), format!("expected {what}, found {found}"))
            .maybe_help(remedy.map(str::to_owned))
    }

    fn is_at_line_start(&self) -> bool {
        self.at > 0 && self.tokens[self.at - 1].0 == Token::LineEnd
    }

    /// Takes a name. `what` says what it would name.
    pub fn name(&mut self, what: &str) -> Parsed<Ident> {
        let spelling = self.spelling();
        match self.token() {
            Token::Name => Ok(Ident { name: spelling.into(), span: self.advance() }),
            Token::Dice if spelling.starts_with('d') => {
                let message = format!("`{spelling}` is a die, so it cannot be a name");
                let remedy = format!("choose another name, such as `d_{}`", &spelling[1..]);
                Err(Diagnostic::at(self.span(), message).help(remedy))
            }
            _ => Err(self.expected(what)),
        }
    }

    /// Takes a name that expressions will refer to.
    pub fn value_name(&mut self, what: &str) -> Parsed<Ident> {
        if let keyword @ ("if" | "not") = self.spelling() {
            let message = format!("`{keyword}` starts an expression, so it cannot be a name");
            return Err(Diagnostic::at(self.span(), message).help("choose another name"));
        }
        self.name(what)
    }

    /// Takes a number token.
    pub fn number(&mut self) -> Parsed<Fraction> {
        if self.token() != Token::Number {
            return Err(self.expected("a number"));
        }
        let value = number_value(self.spelling());
        let span = self.advance();
        value.ok_or_else(|| FaultKind::FractionOverflow.at(span).into())
    }

    /// Takes a text token. Its escapes are those of JSON.
    pub fn text(&mut self, what: &str) -> Parsed<String> {
        if self.token() != Token::Text {
            return Err(self.expected(what));
        }
        unescaped(self.spelling(), self.advance())
    }

    /// The items after the bracket at `open`, up to and with `close`. A last comma is allowed.
    pub fn list<T>(
        &mut self,
        open: Span,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        loop {
            self.skip_lines();
            if self.spelling() == close || self.token() == Token::End {
                break;
            }
            items.push(item(self)?);
            if !self.eat_on_any_line(",") && self.token() != Token::LineEnd {
                break;
            }
        }
        self.close(close, open)?;
        Ok(items)
    }

    /// Runs `rule` one level deeper.
    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= limits::NESTING {
            return Err(Diagnostic::too_deep(self.span()));
        }
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }
}

/// The text that `quoted` spells. It is written at `span`.
pub(super) fn unescaped(quoted: &str, span: Span) -> Parsed<String> {
    serde_json::from_str(&quoted.replace('\t', "\\t")).map_err(|_| {
        Diagnostic::at(span, "this text has a bad escape or a control character")
            .help("write `\\\\` for a backslash and `\\\"` for a quote")
    })
}

impl Diagnostic {
    pub(crate) fn too_deep(span: Span) -> Self {
        Self::at(span, format!("this is nested more than {} levels deep", limits::NESTING))
            .help("each operator of a chain, `else if` and call is a level: split it up with `let`")
    }
}
