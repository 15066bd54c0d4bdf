//! What stands in the brackets of an operator: a path formula, or the rewards that count.

use bestchance_lang::Diagnostic;

use super::ast::{Accrual, Bound, Cost, Path, Temporal};
use super::cursor::{Cursor, Token};
use super::expression::operator;
use crate::{Checked, NESTING, unsupported};

const RELATIONS: [&str; 6] = ["<", "<=", ">", ">=", "=", "["];

impl Cursor<'_> {
    /// Whether the parenthesis this many places on holds all the rest of the path formula.
    fn wraps_path(&self, places: usize) -> bool {
        let mut depth = 0;
        for place in places.. {
            match self.ahead(place) {
                (_, "(") => depth += 1,
                (_, ")") if depth > 1 => depth -= 1,
                (_, ")") => {
                    return depth == 1 && matches!(self.ahead(place + 1).1, "]" | ")" | "{");
                }
                (token, _) if token == Token::End || depth == 0 => break,
                _ => {}
            }
        }
        false
    }

    pub(super) fn path(&mut self) -> Checked<Path> {
        let negations = (0..NESTING).take_while(|&place| self.ahead(place).1 == "!").count();
        if self.wraps_path(negations) {
            (0..=negations).for_each(|_| drop(self.take()));
            let path = self.nested(Self::path)?;
            self.expect(")")?;
            return Ok(Path { is_negated: path.is_negated != (negations % 2 == 1), ..path });
        }
        let word = self.ahead(negations).1;
        let is_operand = self.is_defined(word) && operator(self.ahead(negations + 1).1).is_some();
        let is_prefix = matches!(word, "X" | "F" | "G") && !is_operand;
        if is_prefix {
            (0..=negations).for_each(|_| drop(self.take()));
        }
        let (bounds, operator) = match word {
            "X" if is_prefix => (Vec::new(), Temporal::Next(self.expr()?)),
            "F" if is_prefix => (self.bounds()?, Temporal::Eventually(self.expr()?)),
            "G" if is_prefix => (self.bounds()?, Temporal::Always(self.expr()?)),
            _ => {
                let left = self.expr()?;
                let join = match self.spelling() {
                    "U" => Temporal::Until,
                    "W" => Temporal::WeakUntil,
                    "R" => Temporal::Release,
                    _ => {
                        return Err(self
                            .expected("`U`")
                            .help("to ask about reaching it, put `F` first"));
                    }
                };
                self.take();
                (self.bounds()?, join(left, self.expr()?))
            }
        };
        self.refuse_temporal()?;
        Ok(Path { operator, bounds, is_negated: is_prefix && negations % 2 == 1 })
    }

    /// Whether the word this many places on says what a bound is on, as in Storm.
    fn names_cost(&self, places: usize) -> bool {
        let (word, next) = (self.ahead(places).1, self.ahead(places + 1).1);
        matches!(word, "rew" | "steps" | "time") && (next == "{" || RELATIONS.contains(&next))
    }

    /// A list of bounds, which may be empty, and may stand in `{...}` or `^{...}`.
    fn bounds(&mut self) -> Checked<Vec<Bound>> {
        let is_braced = self.eat("^")
            || self.spelling() == "{"
                && (self.names_cost(1)
                    || self.ahead(1).1 == "{"
                    || RELATIONS.contains(&self.ahead(1).1));
        if is_braced {
            self.expect("{")?;
            return self.list("}", Self::bound);
        }
        // `[[` begins a coalition.
        let is_bare = self.spelling() == "{"
            || RELATIONS.contains(&self.spelling()) && self.ahead(1).1 != "["
            || self.names_cost(0)
                && (!self.is_defined(self.spelling())
                    || self.ahead(1).1 == "{" && self.ahead(2).0 == Token::Quoted);
        let mut bounds = Vec::new();
        while is_bare && (bounds.is_empty() || self.eat(",")) {
            bounds.push(self.bound()?);
        }
        Ok(bounds)
    }

    fn bound(&mut self) -> Checked<Bound> {
        let start = self.span();
        let is_on_rewards = self.eat("rew") || self.spelling() == "{";
        let cost = match is_on_rewards {
            true => Cost::Rewards(self.eat("{").then(|| self.structure()).transpose()?),
            false => {
                let _ = self.eat("steps") || self.eat("time");
                Cost::Steps
            }
        };
        let symbol = self.spelling();
        if !RELATIONS.contains(&symbol) {
            return Err(self.expected("a bound, such as `<=5`"));
        }
        self.take();
        let end = Some((self.sum()?, matches!(symbol, "<" | ">")));
        let (first, mut last) = if symbol.starts_with('<') { (None, end) } else { (end, None) };
        if symbol == "[" {
            self.expect(",")?;
            last = Some((self.sum()?, false));
            self.expect("]")?;
        }
        Ok(Bound { cost, first, last, is_single: symbol == "=", span: self.since(start) })
    }

    pub(super) fn accrual(&mut self) -> Checked<Accrual> {
        let (span, word) = (self.span(), self.spelling());
        if !matches!(word, "F" | "Fc" | "F0" | "C" | "I") {
            return Err(match word {
                "S" | "LRA" => unsupported(span, "steady-state and long-run properties are"),
                "X" | "G" | "(" | "!" => self.ltl(),
                _ => self.expr().and_then(|_| self.refuse_temporal()).err().unwrap_or_else(|| {
                    Diagnostic::at(span, "expected `F`, `Fc`, `F0`, `C` or `I`")
                }),
            });
        }
        self.take();
        Ok(match (word, self.spelling()) {
            ("C", "{") if self.ahead(1).1 == "discount" => {
                return Err(unsupported(self.span(), "discounted rewards are"));
            }
            ("C", next)
                if next == "^"
                    || next == "{"
                        && self.ahead(2).1 == "}"
                        && RELATIONS.contains(&self.ahead(3).1) =>
            {
                return Err(unsupported(self.span(), "bounds on rewards after `C` are"));
            }
            ("C", _) if self.eat("<=") => Accrual::Within(self.sum()?),
            ("C", _) => Accrual::Total(None),
            ("I", _) => self.expect("=").and_then(|()| self.sum()).map(Accrual::At)?,
            (_, "{") if self.ahead(1).1 == "discount" => {
                return Err(unsupported(self.span(), "discounted rewards are"));
            }
            (_, "<" | "<=" | ">" | ">=" | "=" | "[" | "^" | "{") if self.ahead(1).1 != "[" => {
                return Err(unsupported(self.span(), "bounds on `F` in a reward property are")
                    .help("`C<=k` adds up the first k steps"));
            }
            ("F", _) => Accrual::Reaching(self.expr()?),
            ("F0", _) => Accrual::Forfeited(self.expr()?),
            _ => Accrual::Total(Some(self.expr()?)),
        })
    }
}
