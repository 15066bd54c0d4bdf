//! Properties, and files of them.

use std::cmp::Ordering;

use bestchance_lang::Span;
use bestchance_solver::{Account, Side};

use super::ast::{
    Coalition, Comparison, Cost, Expr, ExprKind, Filter, Ident, PropertiesFile, Property,
    Quantitative, Quantity,
};
use super::cursor::{Cursor, Token};
use super::expression::operator;
use crate::{Checked, unsupported};

/// Parses the definitions of a properties file, and finds its properties. One ends at a semicolon,
/// or at the end of a line where it is complete and no operator follows.
pub fn properties_file(text: &str, account: &mut Account) -> Checked<PropertiesFile> {
    let (mut cursor, mut file) = (Cursor::whole(text, account)?, PropertiesFile::default());
    while cursor.token() != Token::End {
        if cursor.eat(";") || cursor.definition(&mut file.definitions)? {
            continue;
        }
        let name = cursor.property_name();
        let (start, mut depth) = (cursor.span(), 0);
        while cursor.token() != Token::End && cursor.spelling() != ";" {
            let (token, spelling) = cursor.ahead(0);
            cursor.take();
            let closes = matches!(spelling, ")" | "]" | "}");
            depth += i64::from(matches!(spelling, "(" | "[" | "{")) - i64::from(closes);
            let goes_on = operator(cursor.spelling()).is_some()
                || matches!(cursor.spelling(), "[" | "?" | ":") && cursor.ahead(1).1 != "[";
            if depth <= 0 && (closes || token != Token::Symbol) && cursor.begins_line() && !goes_on
            {
                break;
            }
        }
        file.properties.push((name, cursor.since(start)));
    }
    Ok(PropertiesFile { ambiguity: cursor.ambiguity, ..file })
}

/// Parses the property in this `part` of `text`. A name that `is_defined` is no operator.
pub fn property(
    text: &str,
    part: Span,
    is_defined: &dyn Fn(&str) -> bool,
    account: &mut Account,
) -> Checked<Property> {
    let mut cursor = Cursor::new(text, part, account)?;
    cursor.defined = Some(is_defined);
    cursor.property_name();
    let formula = cursor.expr()?;
    cursor.refuse_temporal()?;
    cursor.eat(";");
    match cursor.token() {
        Token::End => Ok(Property { formula, ambiguity: cursor.ambiguity }),
        _ => Err(cursor.expected("the end of the property")),
    }
}

/// The names in quotes in this `part` of `text`, as far as it can be read.
pub fn quoted_names(text: &str, part: Span, account: &mut Account) -> Vec<Ident> {
    let Ok(mut cursor) = Cursor::new(text, part, account) else { return Vec::new() };
    let tokens = std::iter::repeat_with(|| (cursor.token(), cursor.take()));
    let tokens = tokens.take_while(|(token, _)| *token != Token::End);
    tokens.filter(|(token, _)| *token == Token::Quoted).map(|(_, name)| name).collect()
}

impl Cursor<'_> {
    fn property_name(&mut self) -> Option<Ident> {
        let is_named = self.token() == Token::Quoted && self.ahead(1).1 == ":";
        is_named.then(|| [self.take(), self.take()][0].clone())
    }

    /// In a property: the operand that begins here, if it is one that a model cannot have.
    pub(super) fn property_operand(&mut self) -> Checked<Option<ExprKind>> {
        let Some(is_defined) = self.defined else { return Ok(None) };
        let (word, next) = (self.spelling(), self.ahead(1).1);
        let is_free = !is_defined(word);
        let refusal = match (word, next) {
            ("<<", _) | ("[", "[") => return self.nested(Self::strategic).map(Some),
            ("filter", "(") => return self.filter().map(Some),
            ("E" | "A", "[") if is_free => return self.nested(Self::quantified).map(Some),
            ("P" | "Pmin" | "Pmax" | "R" | "Rmin" | "Rmax" | "T" | "Tmin" | "Tmax", _)
                if self.begins_operator() || is_free && word != "T" =>
            {
                return self.nested(|this| this.quantitative(None)).map(Some);
            }
            ("multi" | "and" | "or", "(") => "multi-objective properties are",
            ("quantile", "(") => "quantiles are",
            ("S" | "LRA" | "LRAmin" | "LRAmax", _) if self.begins_operator() => {
                "steady-state and long-run properties are"
            }
            _ => return Ok(None),
        };
        Err(unsupported(self.span(), refusal))
    }

    /// Whether this name is followed as only an operator can be. A model may have a constant `T`.
    fn begins_operator(&self) -> bool {
        match (self.ahead(1).1, self.ahead(2).1) {
            ("=", "?") | ("min" | "max", "=" | "<" | "<=" | ">" | ">=") => true,
            ("{", _) => {
                self.spelling() == "R"
                    && self.ahead(3).1 == "}"
                    && !matches!(self.ahead(4).1, "]" | "{")
            }
            ("<" | "<=" | ">" | ">=", _) => {
                let is_arithmetic = |&(token, word): &(Token, &str)| match token {
                    Token::Name => !matches!(word, "U" | "W" | "R"),
                    Token::Symbol => "+-*/^(),".contains(word),
                    _ => matches!(token, Token::Integer | Token::Decimal),
                };
                let mut rest = (2..).map(|place| self.ahead(place));
                rest.find(|it| !is_arithmetic(it)).is_some_and(|(_, word)| word == "[")
            }
            _ => false,
        }
    }

    fn filter(&mut self) -> Checked<ExprKind> {
        self.take();
        self.expect("(")?;
        let operator = self.take();
        self.expect(",")?;
        let operand = self.expr()?;
        let states = self.eat(",").then(|| self.expr()).transpose()?;
        self.expect(")")?;
        Ok(ExprKind::Filter(Filter { operator, operand, states }.into()))
    }

    fn quantified(&mut self) -> Checked<ExprKind> {
        let is_existential = &*self.take().name == "E";
        self.expect("[")?;
        let path = self.path()?;
        self.expect("]")?;
        Ok(ExprKind::Quantified(is_existential, path.into()))
    }

    /// A coalition, and the operator that it is for.
    fn strategic(&mut self) -> Checked<ExprKind> {
        let (start, is_universal) = (self.span(), !self.eat("<<"));
        if is_universal {
            self.expect("[").and_then(|()| self.expect("["))?;
        }
        let close = if is_universal { "]" } else { ">>" };
        let players = self.list(close, |this| match (this.ahead(0), this.ahead(1).1) {
            (_, ":") => Err(unsupported(start, "equilibria are").note("games must be zero-sum")),
            ((Token::Name | Token::Integer, _) | (_, "*"), _) => Ok(this.take()),
            _ => Err(this.expected("a player's name or number")),
        })?;
        if is_universal {
            self.expect("]")?;
        }
        let coalition = Coalition { players, is_universal, span: self.since(start) };
        let is_wrapped = self.eat("(");
        let refusal = match self.spelling() {
            "P" | "Pmin" | "Pmax" | "R" | "Rmin" | "Rmax" | "T" | "Tmin" | "Tmax" => {
                let inner = self.quantitative(Some(coalition))?;
                if !is_wrapped || self.eat(")") {
                    return Ok(inner);
                }
                "multi-objective properties are"
            }
            "multi" | "and" | "or" | "(" | "!" => "multi-objective properties are",
            "min" | "max" => "equilibria are",
            "S" | "LRA" | "LRAmin" | "LRAmax" => "steady-state and long-run properties are",
            "sure" | "almost" | "limit" => "the operators `sure`, `almost` and `limit` are",
            _ => return Err(self.expected("`P` or `R`")),
        };
        Err(unsupported(self.span(), refusal))
    }

    /// `P`, `R` or `T`, within any filter of the old form.
    fn quantitative(&mut self, coalition: Option<Coalition>) -> Checked<ExprKind> {
        let (start, word) = (self.span(), self.spelling());
        self.take();
        let (letter, mut ending) = word.split_at(1);
        let structure = (letter == "R" && self.eat("{")).then(|| self.structure()).transpose()?;
        if ending.is_empty() && matches!(self.spelling(), "min" | "max") {
            ending = self.spelling();
            self.take();
        }
        let aim = [("max", Side::Maximiser), ("min", Side::Minimiser)];
        let aim = aim.into_iter().find(|it| it.0 == ending).map(|it| it.1);
        let threshold = self.threshold()?;
        let head = self.since(start);
        self.expect("[")?;
        let quantity = match letter {
            "P" => Quantity::Probability(self.path()?),
            "R" => Quantity::Reward(Cost::Rewards(structure), self.accrual()?),
            _ => Quantity::Reward(Cost::Steps, self.accrual()?),
        };
        self.refuse_temporal()?;
        let filter = self.eat("{").then(|| self.braced_filter(threshold.is_some())).transpose()?;
        self.expect("]")?;
        let kind = ExprKind::Quantitative(
            Quantitative { coalition, head, aim, threshold, quantity }.into(),
        );
        let Some((operator, states)) = filter else { return Ok(kind) };
        let operand = Expr { kind, span: self.since(start) };
        Ok(ExprKind::Filter(Filter { operator, operand, states: Some(states) }.into()))
    }

    pub(super) fn structure(&mut self) -> Checked<Expr> {
        let structure = self.expr()?;
        self.expect("}")?;
        match self.spelling() {
            "/" => Err(unsupported(self.span(), "ratios of rewards are")),
            _ => Ok(structure),
        }
    }

    fn threshold(&mut self) -> Checked<Option<Comparison>> {
        let wanted = match self.spelling() {
            "<" | "<=" => Ordering::Less,
            ">" | ">=" => Ordering::Greater,
            _ if self.eat("=") => return self.expect("?").map(|()| None),
            _ => return Err(self.expected("`=?`, or a threshold such as `>=0.9`")),
        };
        let or_equal = self.take().name.ends_with('=');
        Ok(Some((wanted, or_equal, self.sum()?)))
    }

    /// The operator and the states of `{states}`, after which `{min}`, `{max}` or both may come.
    fn braced_filter(&mut self, has_threshold: bool) -> Checked<(Ident, Expr)> {
        let states = self.expr()?;
        self.expect("}")?;
        let name = if has_threshold { "forall" } else { "state" };
        let mut operator = Ident { name: name.into(), span: states.span };
        let mut ends = vec!["min", "max"];
        while self.eat("{") {
            if !ends.contains(&self.spelling()) {
                return Err(self.expected("`min` or `max`, each at most once"));
            }
            ends.retain(|end| *end != self.spelling());
            operator = self.take();
            self.expect("}")?;
        }
        if ends.is_empty() {
            operator.name = "range".into();
        }
        Ok((operator, states))
    }
}
