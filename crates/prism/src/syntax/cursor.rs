//! The tokens of a text, and a place among them.

use bestchance_lang::{Diagnostic, Span, afford};
use bestchance_solver::Account;
use logos::Logos;

use super::ast::Ident;
use crate::{Checked, NESTING};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
#[logos(skip r"\s+")]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
pub enum Token {
    #[regex("[A-Za-z_][A-Za-z0-9_]*")]
    Name,
    #[regex("[0-9]+")]
    Integer,
    #[regex(r"[0-9]*\.[0-9]+([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+")]
    Decimal,
    #[regex(r#""[^"\n]*""#)]
    Quoted,
    #[regex(r"<=>|=>|->|<=|>=|!=|<<|>>|\.\.|[-+*/^!&|=<>?:;,'()\[\]{}]")]
    Symbol,
    End,
}

/// About what a token takes, with its share of the syntax tree.
const TOKEN_BYTES: usize = 128;

pub struct Cursor<'a> {
    text: &'a str,
    /// The last is `End`.
    tokens: Vec<(Token, Span)>,
    at: usize,
    depth: usize,
    /// In a property: tells whether a name is defined, and so is no operator.
    pub defined: Option<&'a dyn Fn(&str) -> bool>,
    /// The first place that PRISM does not group in one way.
    pub ambiguity: Option<Diagnostic>,
}

impl<'a> Cursor<'a> {
    /// A cursor for this `part` of `text`. `account` pays for what it will parse.
    pub fn new(text: &'a str, part: Span, account: &mut Account) -> Checked<Self> {
        let mut tokens = Vec::new();
        for (token, range) in Token::lexer(&text[part.start..part.end]).spanned() {
            let span = Span::from(part.start + range.start..part.start + range.end);
            let Ok(token) = token else {
                let first = text[span.start..].chars().next().unwrap_or_default();
                return Err(Diagnostic::at(
                    span,
                    match first {
                        '"' => "this quotation has no end".to_owned(),
                        _ => format!("unexpected character {first:?}"),
                    },
                ));
            };
            afford(account, TOKEN_BYTES, span)?;
            tokens.push((token, span));
        }
        let end = tokens.last().map_or(part.start, |(_, span)| span.end);
        tokens.push((Token::End, Span::from(end..end)));
        Ok(Self { text, tokens, at: 0, depth: 0, defined: None, ambiguity: None })
    }

    pub fn whole(text: &'a str, account: &mut Account) -> Checked<Self> {
        Self::new(text, Span::from(0..text.len()), account)
    }

    /// The token this many places on, and its spelling.
    pub fn ahead(&self, places: usize) -> (Token, &'a str) {
        let (token, span) = self.tokens[(self.at + places).min(self.tokens.len() - 1)];
        (token, &self.text[span.start..span.end])
    }

    /// In a property: whether `word` is a name of the model.
    pub fn is_defined(&self, word: &str) -> bool {
        self.defined.is_some_and(|is_defined| is_defined(word))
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

    /// From `start` to the end of the token before this one.
    pub fn since(&self, start: Span) -> Span {
        let last = self.tokens[self.at.saturating_sub(1)].1;
        Span { start: start.start, end: last.end.max(start.start) }
    }

    /// Whether a line ends between the token before and this one.
    pub fn begins_line(&self) -> bool {
        self.text[self.since(Span::default()).end.min(self.span().start)..self.span().start]
            .contains('\n')
    }

    /// Moves past this token, and gives it as a name.
    pub fn take(&mut self) -> Ident {
        let taken = Ident { name: self.spelling().trim_matches('"').into(), span: self.span() };
        self.at += usize::from(self.token() != Token::End);
        taken
    }

    pub fn eat(&mut self, spelling: &str) -> bool {
        let is_here = self.spelling() == spelling;
        self.at += usize::from(is_here);
        is_here
    }

    pub fn expect(&mut self, spelling: &str) -> Checked<()> {
        if self.eat(spelling) { Ok(()) } else { Err(self.expected(&format!("`{spelling}`"))) }
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.token() {
            Token::End => "the end of the text".to_owned(),
            _ => format!("`{}`", self.spelling()),
        };
        Diagnostic::at(self.span(), format!("expected {what}, but found {found}"))
    }

    /// Takes a token of this kind, which messages call `what`.
    pub fn named(&mut self, token: Token, what: &str) -> Checked<Ident> {
        if self.token() == token { Ok(self.take()) } else { Err(self.expected(what)) }
    }

    pub fn name(&mut self, what: &str) -> Checked<Ident> {
        self.named(Token::Name, what)
    }

    /// Items with commas between them, up to and with `close`.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Checked<T>,
    ) -> Checked<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Notes that the operators at `span` need parentheses, as in the `example`.
    pub fn note_ambiguity(&mut self, span: Span, what: &str, example: &str) {
        self.ambiguity.get_or_insert_with(|| {
            Diagnostic::at(span, format!("{what} needs parentheses"))
                .note("PRISM's manual and its parser do not settle its grouping alike")
                .help(format!("say what is meant, as in {example}"))
        });
    }

    /// Runs `parse` one level deeper.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.depth == NESTING {
            return Err(Diagnostic::at(self.span(), "this is nested too deeply"));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }
}
