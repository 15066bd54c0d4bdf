//! The grammar of who sees what. Its words are ordinary names anywhere else.

use super::ast::{Ident, StatementKind};
use super::cursor::{Parsed, Parser};
use super::lexer::Token;
use super::statement::VERBS;
use crate::diagnostic::Diagnostic;

const WHO: &str = "who sees it: a side, `me`, `you` or `nobody`";

impl Parser<'_> {
    /// The name after a `seen by`, if one comes next.
    pub(super) fn seen_by(&mut self) -> Parsed<Option<Ident>> {
        let before = self.at;
        if !(self.eat_on_any_line("seen") && self.eat("by")) {
            self.at = before;
            return Ok(None);
        }
        let who = self.name(WHO)?;
        if ["and", ","].contains(&self.spelling()) {
            return Err(Diagnostic::at(self.span(), "`seen by` takes one name")
                .help("if both see it, leave `seen by` out, or `show` it afterwards"));
        }
        self.has_secrets = true;
        Ok(Some(who))
    }

    /// Takes an `in secret`, if one comes next.
    pub(super) fn in_secret(&mut self) -> Parsed<bool> {
        if self.spelling() == "secretly" {
            return Err(self.expected("`{`").help("write `in secret`"));
        }
        let is_secret = self.eat("in") && self.expect("secret").map(|()| true)?;
        self.has_secrets |= is_secret;
        Ok(is_secret)
    }

    /// A `show`, if one starts here. A side or a variable may have that name.
    pub(super) fn show(&mut self) -> Parsed<Option<StatementKind>> {
        let [word, next, third] = [0, 1, 2].map(|distance| self.ahead(distance).1);
        let is_other = match (next, third) {
            _ if word != "show" => true,
            ("=", _) | ("+" | "-" | "*", "=") => true,
            ("[", _) => {
                let before = self.at;
                let is_assignment = self.assignment().is_ok();
                self.at = before;
                is_assignment
            }
            _ => VERBS.contains(&next),
        };
        if is_other {
            return Ok(None);
        }
        self.advance();
        (self.is_showing, self.has_secrets) = (true, true);
        let value = self.expr();
        self.is_showing = false;
        let (value, who) = (value?, self.eat("to").then(|| self.name(WHO)).transpose()?);
        if self.spelling() == "," {
            return Err(Diagnostic::at(self.span(), "`show` takes one value")
                .help("write a `show` for each, or put `( )` around them"));
        }
        Ok(Some(StatementKind::Show(value, who)))
    }

    /// Whether the `to` that comes next says whom a value is shown to.
    pub(super) fn is_at_audience(&self) -> bool {
        let (after, spelling) = self.ahead(2);
        let ends = matches!(after, Token::LineEnd | Token::End) || [";", "}"].contains(&spelling);
        self.is_showing && self.ahead(1).0 == Token::Name && ends
    }
}
