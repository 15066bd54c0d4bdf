//! The grammar of a hand-written strategy. Its expressions, `fn`s and `const`s are those of rules.
//!
//! ```text
//! strategy = { "fn" ... | "const" ... | advice }
//! advice   = "let" name "=" expr | "if" expr block ["else" (block | if)] | "at" name block
//!          | name ["(" [name "="] expr {"," ...} ")"]
//! block    = "{" { advice } "}"
//! ```

use super::ast::{Expr, File, Ident};
use super::cursor::{Parsed, Parser};
use super::lexer::Token;
use crate::source::Span;

/// A step of a strategy.
#[derive(Debug)]
pub enum Advice {
    Let(Ident, Expr),
    If(Expr, Vec<Self>, Vec<Self>),
    /// Steps for one kind of position only.
    At(Ident, Vec<Self>),
    /// A move, with its arguments in order or by name.
    Play(Ident, Vec<(Option<Ident>, Expr)>, Span),
}

/// Parses a strategy, and adds its functions and constants to `file`.
pub fn parse_strategy(text: &str, file: &mut File) -> Parsed<Vec<Advice>> {
    let (mut parser, mut steps) = (Parser::beside_rules(text)?, Vec::new());
    parser.skip_separators(";");
    while parser.token() != Token::End {
        match parser.opens("fn") || parser.opens("const") {
            true => parser.item(file)?,
            false => steps.push(parser.advice()?),
        }
        parser.end_of_statement()?;
    }
    Ok(steps)
}

/// Parses a text that is one expression about a game.
pub fn parse_expression(text: &str) -> Parsed<Expr> {
    sole_expression(Parser::beside_rules(text)?)
}

/// Parses a text that is one expression, and stands alone.
pub fn parse_roll(text: &str) -> Parsed<Expr> {
    sole_expression(Parser::new(text)?)
}

fn sole_expression(mut parser: Parser) -> Parsed<Expr> {
    parser.skip_lines();
    let expr = parser.expr()?;
    parser.skip_lines();
    match parser.token() {
        Token::End => Ok(expr),
        _ => Err(parser.expected("the end of the expression")),
    }
}

impl<'a> Parser<'a> {
    /// A parser for `text`, which may use any name that a game's rules declare.
    fn beside_rules(text: &'a str) -> Parsed<Self> {
        let mut parser = Self::new(text)?;
        parser.is_d_a_name = true;
        Ok(parser)
    }

    /// Whether `keyword` and a name come next. Without the name, it is a move that is called so.
    fn opens(&self, keyword: &str) -> bool {
        self.spelling() == keyword && self.ahead(1).0 == Token::Name
    }

    fn advice_block(&mut self) -> Parsed<Vec<Advice>> {
        let (open, mut steps) = (self.open_brace()?, Vec::new());
        self.skip_separators(";");
        while !self.at_block_end() {
            steps.push(self.nested(Self::advice)?);
            self.end_of_statement()?;
        }
        self.close("}", open)?;
        Ok(steps)
    }

    fn advice(&mut self) -> Parsed<Advice> {
        if self.opens("let") {
            self.advance();
            let name = self.value_name("a name")?;
            self.expect("=")?;
            return Ok(Advice::Let(name, self.expr()?));
        } else if self.opens("at") {
            self.advance();
            return Ok(Advice::At(self.name("the name of a position")?, self.advice_block()?));
        } else if self.eat("if") {
            let (condition, then) = (self.expr()?, self.advice_block()?);
            let otherwise = match self.eat_on_any_line("else") {
                false => Vec::new(),
                true if self.spelling() == "if" => vec![self.nested(Self::advice)?],
                true => self.advice_block()?,
            };
            return Ok(Advice::If(condition, then, otherwise));
        }
        let (name, mut arguments) = (self.name("a move, `if`, `let` or `at`")?, Vec::new());
        if self.eat("(") {
            arguments = self.list(self.previous(), ")", |parser| {
                let is_named = parser.ahead(1).1 == "=";
                let name = is_named.then(|| parser.name("the name of an argument")).transpose()?;
                if is_named {
                    parser.advance();
                }
                Ok((name, parser.expr()?))
            })?;
        }
        let span = self.since(name.span);
        Ok(Advice::Play(name, arguments, span))
    }
}
