//! Checks the types of an expression, and gives it PRISM's meaning. A `double` is an exact fraction,
//! or an enclosure.

use std::sync::Arc;

use bestchance_lang::program::Operation;
use bestchance_lang::{Diagnostic, Span, Type, afford};
use bestchance_solver::Fraction;

use super::names::{Names, Scope};
use crate::syntax::ast::{BUILT_IN_LABELS, Expr, ExprKind, Ident, Operator};
use crate::term::{Head, Term};
use crate::{Checked, NESTING, PARTS};

fn type_name(ty: &Type) -> &'static str {
    match ty {
        Type::Bool => "a `bool`",
        Type::Int => "an `int`",
        _ => "a `double`",
    }
}

/// `term`, which is written at `span`, as a `ty`.
pub fn of_type(term: Term, ty: &Type, span: Span) -> Checked<Term> {
    match (&term.ty, ty) {
        (found, _) if found == ty => Ok(term),
        (Type::Int, Type::Fraction) => Ok(term.fraction()),
        (_, Type::Fraction) if term.is_enclosure() => Ok(term),
        (found, _) => {
            let wanted = if *ty == Type::Fraction { "a number" } else { type_name(ty) };
            let help = (*found != Type::Bool && *ty == Type::Int).then(|| {
                "`/` always gives a `double`, and `floor(...)` makes it an `int`".to_owned()
            });
            let message = format!("this is {}, but {wanted} is needed here", type_name(found));
            Err(Diagnostic::at(span, message).maybe_help(help))
        }
    }
}

impl<'a> Names<'a> {
    pub fn typed(&mut self, expr: &Expr, ty: &Type, scope: Scope<'a>) -> Checked<Term> {
        of_type(self.expr(expr, scope)?, ty, expr.span)
    }

    /// An `int` or a `double`, as it comes.
    pub fn number(&mut self, expr: &Expr, scope: Scope<'a>) -> Checked<Term> {
        let term = self.expr(expr, scope)?;
        if term.ty == Type::Int { Ok(term) } else { of_type(term, &Type::Fraction, expr.span) }
    }

    /// A literal of the type `ty`.
    pub fn constant(&mut self, expr: &Expr, ty: &Type, scope: Scope<'a>) -> Checked<Term> {
        let term = self.typed(expr, ty, scope)?;
        match term.value() {
            Ok(_) => Ok(term),
            Err(Some(fault)) => Err(fault.kind.at(expr.span).into()),
            Err(None) => {
                let read =
                    if term.is_nested { "has an operator or a filter" } else { "reads a variable" };
                Err(Diagnostic::at(expr.span, format!("this must be constant, but it {read}")))
            }
        }
    }

    pub fn whole_constant(&mut self, expr: &Expr, scope: Scope<'a>) -> Checked<i64> {
        Ok(self.constant(expr, &Type::Int, scope)?.range.0)
    }

    pub fn expr(&mut self, expr: &Expr, scope: Scope<'a>) -> Checked<Term> {
        let too = |what| {
            Diagnostic::at(expr.span, format!("with its formulas written out, this is too {what}"))
        };
        if self.depth == NESTING {
            return Err(too("deeply nested"));
        }
        self.depth += 1;
        let term = self.unlimited(expr, scope);
        self.depth -= 1;
        let term = self.simplified(term?);
        afford(&mut self.account, term.fresh_bytes(), expr.span)?;
        match term {
            term if term.depth > NESTING => Err(too("deeply nested")),
            term if term.size > PARTS => Err(too("large").limit()),
            term => Ok(term),
        }
    }

    /// `term` as a fraction if it is known to be one. An enclosure that stays is noted.
    fn simplified(&mut self, term: Term) -> Term {
        let term = term.simplified();
        self.has_enclosures |= term.is_enclosure() && !term.is_nested;
        term
    }

    fn unlimited(&mut self, expr: &Expr, scope: Scope<'a>) -> Checked<Term> {
        let written = |name: &Arc<str>| Ident { name: name.clone(), span: expr.span };
        // A fault is shown in the model's text, so no other has a place there.
        let blamed = if scope.source == self.model_source { expr.span } else { Span::NOWHERE };
        match &expr.kind {
            ExprKind::Literal(value, ty) => Ok(Term::constant(value.clone(), ty.clone())),
            ExprKind::Name(name) => self.term(&written(name), scope),
            ExprKind::Label(label)
                if scope.source == self.model_source && BUILT_IN_LABELS.contains(&&**label) =>
            {
                Err(Diagnostic::at(expr.span, "this label can be used only in a property"))
            }
            ExprKind::Label(label) => self.label(label, expr.span, scope),
            ExprKind::Next(name) if scope.may_read_next => {
                let (place, ty) = self.variable(&written(name), scope)?;
                Ok(Term::new(Head::Next(place), Vec::new(), ty))
            }
            ExprKind::Next(_) => {
                Err(Diagnostic::at(expr.span, "only an update of a `csg` may read a next value"))
            }
            ExprKind::Not(inner) => Ok(self.typed(inner, &Type::Bool, scope)?.not()),
            ExprKind::Negate(inner) => Ok(negated(&self.number(inner, scope)?, blamed)),
            ExprKind::If(parts) => {
                let condition = self.typed(&parts[0], &Type::Bool, scope)?;
                let then = self.expr(&parts[1], scope)?;
                let [then, otherwise] = then.alike(&self.like(&then, &parts[2], scope)?);
                Ok(condition.pick(&then, &otherwise))
            }
            ExprKind::Chain(first, rest) => self.chain(first, rest, blamed, scope),
            ExprKind::Call(function, arguments) => self.call(function, arguments, blamed, scope),
            ExprKind::Quantitative(operator) => self.quantitative(operator, scope),
            ExprKind::Quantified(is_existential, path) => {
                self.quantified(*is_existential, path, scope)
            }
            ExprKind::Filter(filter) => self.filter(filter, scope),
        }
    }

    /// `expr`, which must be a `bool` or a number as `other` is.
    fn like(&mut self, other: &Term, expr: &Expr, scope: Scope<'a>) -> Checked<Term> {
        if other.ty == Type::Bool {
            self.typed(expr, &Type::Bool, scope)
        } else {
            self.number(expr, scope)
        }
    }

    /// Chains of one associative operator are balanced, since generated models have very long ones.
    fn chain(
        &mut self,
        first: &Expr,
        rest: &[(Operator, Expr)],
        blamed: Span,
        scope: Scope<'a>,
    ) -> Checked<Term> {
        let operands = [first].into_iter().chain(rest.iter().map(|(_, operand)| operand));
        match rest[0].0 {
            operator @ (Operator::And | Operator::Or | Operator::Implies) => {
                let terms = operands.map(|operand| self.typed(operand, &Type::Bool, scope));
                let mut terms = terms.collect::<Checked<Vec<_>>>()?;
                if operator == Operator::Implies {
                    terms[..rest.len()].iter_mut().for_each(|premise| *premise = premise.not());
                }
                Ok(if operator == Operator::And { Term::all(terms) } else { Term::any(terms) })
            }
            Operator::Add | Operator::Subtract => {
                let mut terms = [vec![self.number(first, scope)?], Vec::new()];
                for (operator, operand) in rest {
                    terms[usize::from(*operator == Operator::Subtract)]
                        .push(self.number(operand, scope)?);
                }
                let [added, taken] = terms.map(|terms| Term::sum(terms, blamed));
                Ok(if taken == 0i64.into() {
                    added
                } else if let Some(opposite) = self.complement(&added, &taken) {
                    opposite
                } else {
                    added.arithmetic(Operation::Subtract, &taken).at(blamed)
                })
            }
            operator => {
                let mut term = match operator {
                    Operator::Iff => self.typed(first, &Type::Bool, scope)?,
                    _ => self.expr(first, scope)?,
                };
                for (operator, operand) in rest {
                    if !matches!(operator, Operator::Equal | Operator::Unequal | Operator::Iff) {
                        of_type(
                            term.clone(),
                            &Type::Fraction,
                            Span { end: operand.span.start, ..first.span },
                        )?;
                    }
                    term = binary(*operator, &term, &self.like(&term, operand, scope)?, blamed);
                    term = self.simplified(term);
                    if term.depth > NESTING {
                        break;
                    }
                }
                Ok(term)
            }
        }
    }

    fn call(
        &mut self,
        function: &Ident,
        arguments: &[Expr],
        blamed: Span,
        scope: Scope<'a>,
    ) -> Checked<Term> {
        let name = &*scope.renamed(function).name;
        let terms = arguments.iter().map(|argument| match name {
            "mod" => self.typed(argument, &Type::Int, scope),
            _ => self.number(argument, scope),
        });
        let half = Term::from(Fraction::ONE / Fraction::from(2));
        Ok(match (name, &terms.collect::<Checked<Vec<_>>>()?[..]) {
            ("min", terms @ [_, ..]) => Term::extreme(Operation::Min, terms),
            ("max", terms @ [_, ..]) => Term::extreme(Operation::Max, terms),
            ("floor" | "ceil" | "round", [int]) if int.ty == Type::Int => int.clone(),
            ("floor", [number]) => number.floor().at(blamed),
            ("ceil", [number]) => number.ceil().at(blamed),
            ("round", [number]) => {
                number.arithmetic(Operation::Add, &half).at(blamed).floor().at(blamed)
            }
            ("pow", [base, exponent]) => binary(Operator::Power, base, exponent, blamed),
            ("mod", [number, divisor]) => {
                let divisor =
                    divisor.at_least(1, "the divisor of `mod` is {}, but must be above 0", blamed);
                number.arithmetic(Operation::Remainder, &divisor).at(blamed)
            }
            ("log", [number, base]) => number.logarithm(base).at(blamed),
            (name, _) => {
                let message = match name {
                    "min" | "max" => format!("`{name}` needs some numbers"),
                    "floor" | "ceil" | "round" => format!("`{name}` takes one number"),
                    "pow" | "mod" | "log" => format!("`{name}` takes two numbers"),
                    _ => format!("there is no function `{name}`"),
                };
                return Err(Diagnostic::at(function.span, message));
            }
        })
    }
}

fn negated(number: &Term, blamed: Span) -> Term {
    Term::from(0i64).arithmetic(Operation::Subtract, number).at(blamed)
}

fn binary(operator: Operator, left: &Term, right: &Term, blamed: Span) -> Term {
    let are_whole = left.ty == Type::Int && right.ty == Type::Int;
    match operator {
        Operator::Equal | Operator::Iff => left.equals(right).at(blamed),
        Operator::Unequal => left.equals(right).at(blamed).not(),
        Operator::Less => left.is_less(right).at(blamed),
        Operator::AtLeast => left.is_less(right).at(blamed).not(),
        Operator::Greater => right.is_less(left).at(blamed),
        Operator::AtMost => right.is_less(left).at(blamed).not(),
        Operator::Multiply => left.arithmetic(Operation::Multiply, right).at(blamed),
        Operator::Divide => left.divided_by(right).at(blamed),
        Operator::Power if are_whole => {
            let message = "an `int` has no power {}\nmake the base a `double`, as in `2.0^n`";
            left.whole_power(&right.at_least(0, message, blamed)).at(blamed).floor().at(blamed)
        }
        Operator::Power => left.power(right).at(blamed),
        Operator::And | Operator::Or | Operator::Implies | Operator::Add | Operator::Subtract => {
            unreachable!("chains of these are balanced")
        }
    }
}
