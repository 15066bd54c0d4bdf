//! The grammar of expressions.

use super::ast::{Clause, Expr, ExprKind, Operator, Pattern};
use super::cursor::{Parsed, Parser};
use super::dice::dice_named;
use super::lexer::Token;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::source::Span;

/// How tightly operators bind, from loose to tight.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Any,
    Or,
    And,
    Comparison,
    Range,
    Sum,
    Product,
}

pub fn node(kind: ExprKind, span: Span) -> Parsed<Expr> {
    let height = 1 + kind.operands().iter().map(|operand| operand.height).max().unwrap_or(0);
    if height > limits::NESTING {
        return Err(Diagnostic::too_deep(span));
    }
    Ok(Expr { kind, span, height })
}

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Parsed<Expr> {
        let expr = self.unlabelled()?;
        self.labelled(expr)
    }

    /// An expression that leaves any label after it to what holds it.
    pub(super) fn unlabelled(&mut self) -> Parsed<Expr> {
        self.tighter_than(Level::Any)
    }

    fn operator(&self) -> Option<(Operator, Level)> {
        Some(match self.spelling() {
            "or" => (Operator::Or, Level::Or),
            "and" => (Operator::And, Level::And),
            "==" => (Operator::Equal, Level::Comparison),
            "!=" => (Operator::NotEqual, Level::Comparison),
            "<" => (Operator::Less, Level::Comparison),
            "<=" => (Operator::LessOrEqual, Level::Comparison),
            ">" => (Operator::Greater, Level::Comparison),
            ">=" => (Operator::GreaterOrEqual, Level::Comparison),
            "in" => (Operator::In, Level::Comparison),
            "not" if self.ahead(1).1 == "in" => (Operator::NotIn, Level::Comparison),
            "to" if !self.is_at_audience() => (Operator::To, Level::Range),
            "+" => (Operator::Add, Level::Sum),
            "-" => (Operator::Subtract, Level::Sum),
            "*" => (Operator::Multiply, Level::Product),
            "/" => (Operator::Divide, Level::Product),
            "//" => (Operator::FloorDivide, Level::Product),
            "%" => (Operator::Remainder, Level::Product),
            _ => return None,
        })
    }

    fn tighter_than(&mut self, outer: Level) -> Parsed<Expr> {
        self.nested(|parser| {
            let mut left = parser.prefixed(outer)?;
            let mut previous = Level::Any;
            while let Some((operator, level)) = parser.operator().filter(|found| found.1 > outer) {
                if (previous, level) == (Level::Comparison, Level::Comparison) {
                    let error = Diagnostic::at(parser.span(), "comparisons cannot be chained");
                    return Err(error.help("write `a < b and b < c`"));
                }
                if operator == Operator::NotIn {
                    parser.advance();
                }
                parser.advance();
                parser.skip_lines();
                let right = parser.tighter_than(level)?;
                let span = left.span.to(right.span);
                left = node(ExprKind::Binary(operator, Box::new([left, right])), span)?;
                previous = level;
            }
            Ok(left)
        })
    }

    fn prefixed(&mut self, outer: Level) -> Parsed<Expr> {
        let start = self.span();
        if self.eat("not") {
            let operand = self.tighter_than(outer.max(Level::And))?;
            return node(ExprKind::Not(Box::new(operand)), self.since(start));
        }
        if self.eat("-") {
            let operand = self.tighter_than(Level::Product)?;
            return node(ExprKind::Negate(Box::new(operand)), self.since(start));
        }
        let mut operand = self.primary()?;
        loop {
            let open = self.span();
            let kind = if self.eat("[") {
                let index = self.expr()?;
                self.close("]", open)?;
                ExprKind::Index(Box::new([operand, index]))
            } else if self.spelling() == "." && self.ahead(1).1 != "." {
                self.advance();
                ExprKind::Part(Box::new(operand), self.name("the name of a record's part")?)
            } else if self.eat("^") {
                self.skip_lines();
                let pair = [operand, self.tighter_than(Level::Product)?];
                return node(ExprKind::Binary(Operator::Power, Box::new(pair)), self.since(start));
            } else {
                return Ok(operand);
            };
            operand = node(kind, self.since(start))?;
        }
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let start = self.span();
        if let Some(dice) = self.dice()? {
            return Ok(dice);
        }
        let kind = match (self.token(), self.spelling()) {
            (Token::Name, "if") => self.conditional()?,
            (Token::Name, _) if self.ahead(1).1 == "(" => {
                let name = self.name("a function")?;
                ExprKind::Call(name, self.items_or_generator(")")?.0)
            }
            (_, "(") => {
                self.advance();
                let mut parts = self.list(start, ")", Self::expr)?;
                match parts.len() {
                    0 => return Err(Diagnostic::at(self.since(start), "`()` holds no value")),
                    1 => parts.remove(0).kind,
                    _ => ExprKind::Tuple(parts),
                }
            }
            (_, "[") => match self.items_or_generator("]")? {
                (mut generator, true) => generator.remove(0).kind,
                (items, false) => ExprKind::List(items),
            },
            (_, "{") => self.record()?,
            _ => return self.atom(),
        };
        node(kind, self.since(start))
    }

    /// A literal or a name.
    pub(super) fn atom(&mut self) -> Parsed<Expr> {
        let (span, spelling) = (self.span(), self.spelling());
        let kind = match self.token() {
            Token::Number => match self.number()? {
                value if value.is_int() && !spelling.contains('.') => ExprKind::Whole(value),
                value => ExprKind::Decimal(value),
            },
            Token::Text => ExprKind::Text(self.text("a text")?.into()),
            Token::Name => ExprKind::Name(self.name("a name")?.name),
            Token::Dice if let Some(dice) = dice_named(spelling) => {
                self.advance();
                ExprKind::Dice(dice.map_err(|kind| kind.at(span))?)
            }
            _ => return Err(self.expected("a value")),
        };
        node(kind, span)
    }

    fn conditional(&mut self) -> Parsed<ExprKind> {
        let keyword = self.advance();
        let condition = self.expr()?;
        let then = self.braced_value()?;
        if !self.eat_on_any_line("else") {
            return Err(Diagnostic::at(keyword, "this `if` gives a value, so it needs an `else`"));
        }
        let otherwise = match self.spelling() {
            "if" => self.nested(Self::primary)?,
            _ => self.braced_value()?,
        };
        Ok(ExprKind::If(Box::new([condition, then, otherwise])))
    }

    fn braced_value(&mut self) -> Parsed<Expr> {
        let open = self.open_brace()?;
        self.skip_lines();
        if self.spelling() == "let" && self.ahead(1).0 == Token::Name && self.ahead(2).1 == "=" {
            let message = "each branch of an `if` that gives a value is one expression";
            return Err(Diagnostic::at(self.span(), message).help("move the `let` before the `if`"));
        }
        let value = self.expr()?;
        self.close("}", open)?;
        Ok(value)
    }

    pub(super) fn open_brace(&mut self) -> Parsed<Span> {
        if self.eat_on_any_line("{") { Ok(self.previous()) } else { Err(self.expected("`{`")) }
    }

    fn record(&mut self) -> Parsed<ExprKind> {
        let open = self.advance();
        self.skip_lines();
        let sign = usize::from(self.spelling() == "-");
        if self.ahead(sign).0 == Token::Number && self.ahead(sign + 1).1 == ":" {
            return self.list(open, "}", Self::pile).map(ExprKind::Counts);
        } else if self.ahead(1).1 != ":" {
            return Err(Diagnostic::at(open, "expected a value, found `{`").help(
                "a list is `[1, 2]`, a set is `set([1, 2])`, and a record is `{power: 90}`",
            ));
        }
        let parts = self.list(open, "}", |parser| {
            let name = parser.name("the name of a record's part")?;
            parser.expect(":")?;
            parser.skip_lines();
            Ok((name, parser.expr()?))
        })?;
        Ok(ExprKind::Record(parts))
    }

    /// An item of a bag, and its number of copies.
    fn pile(&mut self) -> Parsed<[Expr; 2]> {
        let item = self.expr()?;
        self.expect(":")?;
        self.skip_lines();
        Ok([item, self.expr()?])
    }

    /// The expressions in the brackets that open here, and whether they are one generator.
    pub(super) fn items_or_generator(&mut self, close: &str) -> Parsed<(Vec<Expr>, bool)> {
        let open = self.advance();
        let mut generator = None;
        let items = self.list(open, close, |parser| {
            let item = parser.expr()?;
            if parser.spelling() != "for" {
                return Ok(item);
            }
            let (start, clauses) = (item.span, parser.generator_clauses()?);
            let key = parser.eat("by").then(|| parser.expr()).transpose()?;
            let span = *generator.insert(parser.since(start));
            let Some(key) = key else {
                return node(ExprKind::Generator(clauses, Box::new(item)), span);
            };
            let pair = node(ExprKind::Tuple(vec![item, key]), span)?;
            node(
                ExprKind::Keyed(node(ExprKind::Generator(clauses, pair.into()), span)?.into()),
                span,
            )
        })?;
        match generator {
            Some(span) if items.len() > 1 => {
                let error = Diagnostic::at(span, "a generator must stand alone in its brackets");
                Err(error.help("put `[` and `]` around it"))
            }
            _ => Ok((items, generator.is_some())),
        }
    }

    pub(super) fn generator_clauses(&mut self) -> Parsed<Vec<Clause>> {
        let mut clauses = Vec::new();
        loop {
            if self.eat("for") {
                clauses.push(self.source_clause()?);
            } else if self.eat("if") {
                clauses.push(Clause::If(self.expr()?));
            } else {
                return Ok(clauses);
            }
        }
    }

    /// `pattern in expr`.
    pub(super) fn source_clause(&mut self) -> Parsed<Clause> {
        let pattern = self.pattern()?;
        self.expect("in")?;
        Ok(Clause::For(pattern, self.expr()?))
    }

    pub(super) fn pattern(&mut self) -> Parsed<Pattern> {
        let open = self.span();
        if !self.eat("(") {
            return Ok(Pattern::Name(self.value_name("a name")?));
        }
        let mut parts = self.list(open, ")", |parser| parser.nested(Self::pattern))?;
        match parts.len() {
            0 => Err(Diagnostic::at(self.since(open), "`()` holds no name")),
            1 => Ok(parts.remove(0)),
            _ => Ok(Pattern::Tuple(parts, self.since(open))),
        }
    }
}
