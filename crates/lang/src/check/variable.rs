//! A function's variables and loops.
//!
//! A variable has one type, which suits its first value and all later ones: `var total = 0` holds
//! fractions if one is ever added to it. An assignment that needs a wider type records that, and
//! the function is checked again. Types only grow, and their size is limited, so this ends.

use super::expression::{apply, convert, expect, index, limit_parts};
use super::operator::binary;
use super::{Checked, Checker};
use crate::diagnostic::Diagnostic;
use crate::program::{Expr, LocalId, Operation, Statement};
use crate::source::Span;
use crate::syntax::ast::{self, Assignment, Ident};
use crate::types::{Collection, Type};

impl Checker<'_> {
    pub(super) fn variable(&mut self, name: &Ident, value: &ast::Expr) -> Checked<Statement> {
        if self.scope.returns.is_none() {
            return Err(Diagnostic::at(name.span, "a `var` belongs in a function")
                .help("in a position, values never change: name each with `let`"));
        }
        let value = self.expr(value)?;
        let needed = self.scope.needed.get(&name.span.start);
        let ty = needed.and_then(|needed| needed.join(&value.ty)).unwrap_or(value.ty.clone());
        let value = convert(value, &ty);
        let id = self.scope.declare(&name.name, ty, false);
        self.scope.variables.insert(id, name.span.start);
        Ok(Statement::Let(id, value))
    }

    pub(super) fn repeat(
        &mut self,
        span: Span,
        clauses: &[ast::Clause],
        body: &[ast::Statement],
    ) -> Checked<Statement> {
        if self.scope.returns.is_none() {
            return Err(Diagnostic::at(span, "a `for` loop belongs in a function")
                .help("call one from here, or use a generator: `sum(x for x in ...)`"));
        }
        let mark = self.scope.enter();
        let clauses = self.clauses(clauses)?;
        let body = self.nested(clauses.len(), span, |checker| checker.block(body))?;
        self.scope.leave(mark);
        Ok(Statement::For(clauses, body))
    }

    /// Adds the statements of an assignment to `out`. Each index is evaluated once, before the
    /// value, and an item is changed by storing it in a copy of each list around it.
    pub(super) fn assign(&mut self, written: &Assignment, out: &mut Vec<Statement>) -> Checked<()> {
        let Assignment { name, indexes, operator, value } = written;
        let id = self.assignable(name)?;
        let mut old = self.read(id, name.span);
        let mut around = Vec::new();
        for place in indexes {
            if old.ty.collection() != Some(Collection::List) {
                let message = format!("only a list's items can be set, but this is {}", old.ty);
                return Err(Diagnostic::at(old.span, message)
                    .help(format!("give the whole of `{}` a new value", name.name)));
            }
            let span = name.span.to(place.span);
            let place = expect(self.expr(place)?, &Type::Int, "the index")?;
            let [list, place] = [old, place].map(|expr| self.keep(expr, out));
            old = index(self.read(list, span), self.read(place, span), span)?;
            around.push((list, place, span));
        }
        let mut new = self.nested(indexes.len(), name.span, |checker| checker.expr(value))?;
        if let Some(operator) = operator {
            new = binary(*operator, old, new, name.span.to(value.span))?;
        }
        for (list, place, span) in around.into_iter().rev() {
            let list = self.read(list, span);
            let item = widened(list.ty.part(0), &new, "this item")?;
            let ty = Type::sequence(Collection::List, item.clone());
            let operands = vec![convert(list, &ty), self.read(place, span), convert(new, &item)];
            new = apply(Operation::Store, operands, ty, span);
        }
        let own = &self.scope.locals[id.0].ty;
        let needed = widened(own, &new, &format!("`{}`", name.name))?;
        if needed != *own {
            self.scope.needed.insert(self.scope.variables[&id], needed);
            self.scope.is_outdated = true;
            return Err(Diagnostic::at(new.span, "this needs a wider type"));
        }
        out.push(Statement::Assign(id, convert(new, &needed)));
        Ok(())
    }

    fn assignable(&mut self, Ident { name, span }: &Ident) -> Checked<LocalId> {
        let found = self.scope.find(name);
        if let Some(id) = found.filter(|id| self.scope.variables.contains_key(id)) {
            return Ok(id);
        }
        let remedy = match (self.scope.returns.is_some(), self.name(name, *span)) {
            (false, _) => {
                "in a position, values never change: name a new one with `let`".to_owned()
            }
            (_, Ok(_)) => format!("make it a variable first: `var {name} = ...`"),
            (_, Err(unknown)) if unknown.help.is_some() => return Err(unknown),
            (_, Err(unknown)) => {
                return Err(unknown.help(format!("declare it: `var {name} = ...`")));
            }
        };
        Err(Diagnostic::at(*span, format!("`{name}` cannot change, as it is not a `var`"))
            .help(remedy))
    }
}

/// The type that `what`, which is a `ty` so far, needs to hold `new` too. A list does not widen
/// to a bag, which would lose the order of its earlier values without a word.
fn widened(ty: &Type, new: &Expr, what: &str) -> Checked<Type> {
    let keeps_order = |wider: &Type| *ty == Type::Nothing || wider.collection() == ty.collection();
    let wider = ty.join(&new.ty).filter(keeps_order).ok_or_else(|| {
        let remedy = (ty.collection().zip(new.ty.collection()))
            .filter(|(own, other)| own != other)
            .map(|(own, other)| {
                format!("convert this with `{own}(...)`, or start with `{other}(...)`")
            });
        Diagnostic::at(new.span, format!("{what} is {ty}, but this is {}", new.ty))
            .maybe_help(remedy)
    })?;
    limit_parts(&wider, new.span)?;
    Ok(wider)
}
