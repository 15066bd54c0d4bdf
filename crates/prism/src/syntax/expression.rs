//! Expressions.

use bestchance_lang::{Diagnostic, Type, Value, parse_number};

use super::ast::{Expr, ExprKind, Operator};
use super::cursor::{Cursor, Token};
use crate::{Checked, unsupported};

/// The operators, from the loosest to the tightest. A minus sign binds tighter than all.
const LEVELS: [&[(&str, Operator)]; 9] = [
    &[("=>", Operator::Implies)],
    &[("<=>", Operator::Iff)],
    &[("|", Operator::Or)],
    &[("&", Operator::And)],
    &[("=", Operator::Equal), ("!=", Operator::Unequal)],
    &[
        ("<", Operator::Less),
        ("<=", Operator::AtMost),
        (">", Operator::Greater),
        (">=", Operator::AtLeast),
    ],
    &[("+", Operator::Add), ("-", Operator::Subtract)],
    &[("*", Operator::Multiply), ("/", Operator::Divide)],
    &[("^", Operator::Power)],
];
/// The loosest level that `!` takes in, and that of sums.
const NEGATED: usize = 4;
const SUMS: usize = 6;

pub const FUNCTIONS: [&str; 8] = ["min", "max", "floor", "ceil", "round", "pow", "mod", "log"];

/// The level and the operator that are spelled so.
pub fn operator(spelling: &str) -> Option<(usize, Operator)> {
    let mut all = (0..).zip(LEVELS).flat_map(|(level, own)| own.iter().map(move |it| (level, it)));
    all.find(|(_, (own, _))| *own == spelling).map(|(level, &(_, operator))| (level, operator))
}

impl Cursor<'_> {
    pub fn expr(&mut self) -> Checked<Expr> {
        self.nested(|this| {
            let condition = this.at_level(0)?;
            if !this.eat("?") {
                return Ok(condition);
            }
            let then = this.expr()?;
            this.expect(":")?;
            let otherwise = this.expr()?;
            let span = condition.span.to(otherwise.span);
            Ok(Expr { kind: ExprKind::If(Box::new([condition, then, otherwise])), span })
        })
    }

    /// An expression that ends before any comparison.
    pub fn sum(&mut self) -> Checked<Expr> {
        self.at_level(SUMS)
    }

    /// An expression whose operators are of `loosest` level or tighter.
    fn at_level(&mut self, loosest: usize) -> Checked<Expr> {
        let mut expr = self.operand()?;
        while let Some((level, _)) = operator(self.spelling()).filter(|it| it.0 >= loosest) {
            let mut rest = Vec::new();
            while let Some((_, operator)) = operator(self.spelling()).filter(|it| it.0 == level) {
                self.take();
                rest.push((operator, self.at_level(level + 1)?));
            }
            if let [(Operator::Power, _), _, ..] = rest[..] {
                self.note_ambiguity(
                    self.since(expr.span),
                    "a chain of `^`",
                    "`(a^b)^c` or `a^(b^c)`",
                );
            }
            expr = Expr { span: self.since(expr.span), kind: ExprKind::Chain(expr.into(), rest) };
        }
        Ok(expr)
    }

    fn operand(&mut self) -> Checked<Expr> {
        let start = self.span();
        if let Some(kind) = self.property_operand()? {
            return Ok(Expr { kind, span: self.since(start) });
        }
        self.refuse_temporal()?;
        let kind = match self.ahead(0) {
            (Token::Integer | Token::Decimal, _) => self.number()?,
            (Token::Quoted, _) => ExprKind::Label(self.take().name),
            (Token::Name, _) => self.named_operand()?,
            _ if self.eat("!") => ExprKind::Not(self.nested(|it| it.at_level(NEGATED))?.into()),
            _ if self.eat("-") => ExprKind::Negate(self.nested(Self::operand)?.into()),
            _ if self.eat("(") => {
                let inner = self.expr()?;
                self.refuse_temporal()?;
                self.expect(")")?;
                inner.kind
            }
            _ => return Err(self.expected("an expression")),
        };
        Ok(Expr { kind, span: self.since(start) })
    }

    fn number(&mut self) -> Checked<ExprKind> {
        let (token, digits) = self.ahead(0);
        let literal = match (token, digits.parse()) {
            (Token::Integer, Ok(whole)) => Some((Value::Int(whole), Type::Int)),
            _ => parse_number(&format!("0{digits}")).map(|it| (it.into(), Type::Fraction)),
        };
        let span = self.take().span;
        let (value, ty) = literal.ok_or(Diagnostic::at(span, "this number has too many digits"))?;
        Ok(ExprKind::Literal(value, ty))
    }

    fn named_operand(&mut self) -> Checked<ExprKind> {
        let name = self.take();
        Ok(match &*name.name {
            word @ ("true" | "false") => ExprKind::Literal((word == "true").into(), Type::Bool),
            "func" if self.eat("(") => {
                let function = self.name("the name of a function")?;
                self.expect(",")?;
                ExprKind::Call(function, self.list(")", Self::expr)?)
            }
            word if FUNCTIONS.contains(&word) && self.eat("(") => {
                ExprKind::Call(name, self.list(")", Self::expr)?)
            }
            _ if self.eat("'") => ExprKind::Next(name.name),
            _ => ExprKind::Name(name.name),
        })
    }

    /// In a property: fails at a temporal operator, which may stand only at the top of a path formula.
    pub fn refuse_temporal(&self) -> Checked<()> {
        match self.spelling() {
            word @ ("X" | "F" | "G" | "U" | "W" | "R")
                if self.defined.is_some() && !self.is_defined(word) =>
            {
                Err(self.ltl())
            }
            _ => Ok(()),
        }
    }

    pub fn ltl(&self) -> Diagnostic {
        unsupported(self.span(), "LTL is")
            .note("a path formula may have one of `F`, `G`, `X`, `U`, `W` and `R`, at its top")
    }
}
