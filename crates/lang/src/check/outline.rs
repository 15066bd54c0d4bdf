//! Functions that the checker makes, for built-in constructs that need statements.
//!
//! An expression has no `let`. A construct that reads an operand twice, or loops, is therefore
//! *outlined*: it becomes a call of a function of its own, which every back end can already run.

use std::collections::BTreeSet;

use super::expression::local;
use super::{Checked, Checker};
use crate::program::{Expr, ExprKind, Function, LocalId, Statement};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::{Name, Type};

pub(super) fn add_names<'e>(expr: &'e ast::Expr, names: &mut BTreeSet<&'e Name>) {
    if let ast::ExprKind::Name(name) = &expr.kind {
        names.insert(name);
    }
    expr.kind.operands().into_iter().for_each(|operand| add_names(operand, names));
}

impl Checker<'_> {
    /// A call of a new function on these named `arguments`, which are its first locals. `body` adds
    /// its statements, and gives what it returns after them.
    pub(super) fn call_new(
        &mut self,
        arguments: Vec<(Name, Expr)>,
        span: Span,
        body: impl FnOnce(&mut Self, &mut Vec<Statement>) -> Checked<Expr>,
    ) -> Checked<Expr> {
        let (mut block, outer_deepest) = (Vec::new(), self.begin_function());
        let is_opening = self.scope.is_opening;
        let (result, scope) = self.in_new_scope(|checker| {
            checker.scope.is_opening = is_opening;
            for (name, argument) in &arguments {
                checker.scope.declare(name, argument.ty.clone(), false);
            }
            checker.nested(1, span, |checker| body(checker, &mut block))
        })?;
        let (arity, rolls, ty) = (arguments.len(), scope.events > 0, result.ty.clone());
        block.push(Statement::Return(result));
        let (locals, explosion) = (scope.locals, scope.explosion);
        let function = Function {
            span,
            arity,
            locals,
            body: block,
            result: ty,
            rolls,
            is_one_roll: false,
            explosion,
        };
        let id = self.end_function(function, outer_deepest);
        self.call_instance(id, arguments.into_iter().map(|(_, value)| value).collect(), span)
    }

    /// As [`call_new`](Self::call_new), for arguments that `body` reads by their places.
    pub(super) fn call_new_on(
        &mut self,
        arguments: Vec<Expr>,
        span: Span,
        body: impl FnOnce(&mut Self, &mut Vec<Statement>) -> Checked<Expr>,
    ) -> Checked<Expr> {
        self.call_new(arguments.into_iter().map(|it| (Name::from(""), it)).collect(), span, body)
    }

    /// The same for a `body` that checks the `written` expressions itself, so that they are
    /// evaluated within the function. Its arguments are the locals that they name.
    pub(super) fn outline<'e>(
        &mut self,
        written: impl IntoIterator<Item = &'e ast::Expr>,
        span: Span,
        body: impl FnOnce(&mut Self, &mut Vec<Statement>) -> Checked<Expr>,
    ) -> Checked<Expr> {
        let (mut names, mut arguments) = (BTreeSet::new(), Vec::new());
        written.into_iter().for_each(|expr| add_names(expr, &mut names));
        for name in names {
            if self.scope.find(name).is_some() || self.scope.is_hidden(name) {
                arguments.push((name.clone(), self.name(name, span)?));
            }
        }
        self.call_new(arguments, span, body)
    }

    /// A new local that has no name.
    pub(super) fn temporary(&mut self, ty: Type) -> LocalId {
        self.scope.declare(&"".into(), ty, false)
    }

    pub(super) fn read(&self, id: LocalId, span: Span) -> Expr {
        local(id, self.scope.locals[id.0].ty.clone(), span)
    }

    /// A local that holds the value of `expr`.
    pub(super) fn keep(&mut self, expr: Expr, out: &mut Vec<Statement>) -> LocalId {
        if let ExprKind::Local(id) = expr.kind {
            return id;
        }
        let id = self.temporary(expr.ty.clone());
        out.push(Statement::Let(id, expr));
        id
    }
}
