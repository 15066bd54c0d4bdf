//! The grammar of labels.

use std::mem::take;

use super::ast::{Expr, ExprKind, Label, Template};
use super::cursor::{Parsed, Parser, unescaped};
use super::expression::node;
use super::lexer::Token;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

impl Parser<'_> {
    /// `expr`, with the label that follows it if there is one.
    pub(super) fn labelled(&mut self, expr: Expr) -> Parsed<Expr> {
        let label = if let Some(text) = self.label()? {
            let names = self.eat("naming").then(|| self.nested(Self::expr)).transpose()?;
            let is_at_end = self.eat_both("at", "end");
            Label::Roll { text, names, is_at_end }
        } else if self.eat_both("shown", "as") {
            Label::ShownAs(self.nested(Self::expr)?)
        } else {
            return Ok(expr);
        };
        let span = expr.span;
        node(ExprKind::Labelled(expr.into(), label.into()), span)
    }

    fn eat_both(&mut self, first: &str, second: &str) -> bool {
        self.ahead(1).1 == second && self.eat(first) && self.eat(second)
    }

    /// `as` and a text for each line, if that comes next. Each of them may begin a line of the rules.
    pub(super) fn label(&mut self) -> Parsed<Option<Template>> {
        let before = self.at;
        if !self.eat_on_any_line("as") || self.token() != Token::Text {
            self.at = before;
            return Ok(None);
        }
        let mut label = Template { texts: Vec::new(), values: Vec::new(), span: self.span() };
        loop {
            self.label_line(&mut label)?;
            let after = self.at;
            self.skip_lines();
            if self.token() != Token::Text {
                self.at = after;
                return Ok(Some(label));
            }
        }
    }

    /// Adds the next token, which is a text, to a label.
    fn label_line(&mut self, Template { texts, values, .. }: &mut Template) -> Parsed<()> {
        let (spelling, span) = (self.spelling(), self.advance());
        let (mut rest, end) = (&spelling[1..spelling.len() - 1], span.end - 1);
        let mut earlier = texts.pop().map(|it| it + "\n").unwrap_or_default();
        let mut close_text = |raw: &str| {
            let own = unescaped(&format!("\"{raw}\""), span);
            own.map(|own| texts.push(take(&mut earlier) + &own))
        };
        let mut text = String::new();
        while let Some(place) = rest.find(['{', '}']) {
            text += &rest[..place];
            rest = &rest[place..];
            let start = end - rest.len();
            if rest.starts_with("{{") || rest.starts_with("}}") {
                text += &rest[..1];
                rest = &rest[2..];
                continue;
            }
            let close = closing_brace(rest).ok_or_else(|| {
                Diagnostic::at(Span { start, end: start + 1 }, "this brace has no partner")
                    .help("a label shows a value as `{pot}`, and a brace as `{{` or `}}`")
            })?;
            let mut inner = self.within(Span { start: start + 1, end: start + close })?;
            values.push(inner.expr()?);
            if inner.token() != Token::End {
                return Err(inner.expected("`}`"));
            }
            close_text(&take(&mut text))?;
            rest = &rest[close + 1..];
        }
        close_text(&(text + rest))
    }
}

/// The place of the `}` that closes the `{` with which `text` begins.
fn closing_brace(text: &str) -> Option<usize> {
    let mut depth = 0;
    text.strip_prefix('{')?;
    text.bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    })
}
