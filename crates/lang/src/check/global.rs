//! Parameters, constants and `require`s: what is worked out before play begins.

use std::collections::HashSet;

use super::expression::{expect, forbid_rolls};
use super::names::Meaning;
use super::scope::Scope;
use super::{Checked, Checker};
use crate::diagnostic::Diagnostic;
use crate::interpret;
use crate::loading::stopped;
use crate::program::{Expr, Parameter};
use crate::source::Span;
use crate::syntax::ast::{self, Definition, ExprKind};
use crate::types::{Name, Type};
use crate::value::Value;

pub(super) enum Resolution {
    Started,
    Done(Value, Type),
}

impl Checker<'_> {
    /// Works out every global. The `require`s come first, so that the author's own message is the
    /// one shown when a parameter would also break a constant.
    pub(super) fn parameters(&mut self) -> Checked<Vec<Parameter>> {
        let file = self.file;
        let is_parameter =
            |global: &&ast::Global| matches!(global.definition, Definition::Parameter(_));
        let names = file.globals.iter().filter(is_parameter).map(|global| &global.name.name);
        let known: HashSet<_> = names.clone().map(|name| &**name).collect();
        let mut unknown = self.settings.iter().filter(|it| !known.contains(it.parameter()));
        unknown.try_for_each(|setting| setting.check_name(names.clone()))?;
        file.requires.iter().try_for_each(|require| self.require(require))?;
        let mut parameters = Vec::new();
        for (place, global) in file.globals.iter().enumerate() {
            let (value, ty) = self.global(place, global.name.span)?;
            if is_parameter(&global) {
                parameters.push(Parameter { name: global.name.name.clone(), ty, value });
            }
        }
        Ok(parameters)
    }

    fn require(&mut self, require: &ast::Require) -> Checked<()> {
        let holds = self.constant("a `require`", |checker| {
            checker.scope.is_opening = true;
            expect(checker.expr(&require.condition)?, &Type::Bool, "a `require`")
        })?;
        if holds.0 == Value::from(true) {
            return Ok(());
        }
        let mut error = Diagnostic::at(require.condition.span, &require.message);
        let mut shown = Vec::new();
        self.show_inputs(&require.condition, &mut shown);
        if !shown.is_empty() {
            error = error.note(shown.join(", "));
        }
        Err(error)
    }

    /// Adds `name = value` for each parameter or constant, or part of one, that `expr` names.
    fn show_inputs(&self, expr: &ast::Expr, shown: &mut Vec<String>) {
        const MOST: usize = 8;
        let Some((path, value, ty)) = self.named_input(expr) else {
            return expr.kind.operands().into_iter().for_each(|each| self.show_inputs(each, shown));
        };
        let input = format!("{path} = {}", value.show_briefly(ty));
        if shown.len() < MOST && !shown.contains(&input) {
            shown.push(input);
        }
    }

    fn named_input(&self, expr: &ast::Expr) -> Option<(String, &Value, &Type)> {
        match &expr.kind {
            ExprKind::Name(name) => {
                let Meaning::Global(place) = self.names.values.get(name)? else { return None };
                let Resolution::Done(value, ty) = self.globals.get(place)? else { return None };
                Some((name.to_string(), value, ty))
            }
            ExprKind::Part(whole, part) => {
                let (path, value, Type::Record(parts)) = self.named_input(whole)? else {
                    return None;
                };
                let index = parts.iter().position(|(name, _)| *name == part.name)?;
                Some((format!("{path}.{}", part.name), &value.items()[index], &parts[index].1))
            }
            _ => None,
        }
    }

    /// The value of the global at `place` in the file, which is used at `span`.
    pub(super) fn global(&mut self, place: usize, span: Span) -> Checked<(Value, Type)> {
        let ast::Global { name, definition } = &self.file.globals[place];
        match self.globals.get(&place) {
            Some(Resolution::Done(value, ty)) => return Ok((value.clone(), ty.clone())),
            Some(Resolution::Started) => {
                return Err(Diagnostic::at(span, format!("`{}` depends on itself", name.name)));
            }
            None => self.globals.insert(place, Resolution::Started),
        };
        let (value, ty) = self.nested(1, span, |checker| match definition {
            Definition::Parameter(default) => checker.parameter(&name.name, default),
            Definition::Constant(value) => checker.constant("a constant", |it| it.expr(value)),
            Definition::Table(table) => checker.constant("a table", |it| it.table(name, table)),
        })?;
        self.globals.insert(place, Resolution::Done(value.clone(), ty.clone()));
        Ok((value, ty))
    }

    fn parameter(&mut self, name: &Name, default: &ast::Expr) -> Checked<(Value, Type)> {
        let (default, locals) = self.closed("a default", |checker| checker.expr(default))?;
        let ty = settled(&default.ty);
        let settings = self.settings_of.remove(&**name).unwrap_or_default();
        // A default that is replaced is not run: it may fail with the other parameters given.
        let mut value = match settings.first() {
            Some(first) if first.is_whole() => Value::Int(0),
            _ => self.evaluate(&default, locals)?,
        };
        for setting in settings {
            self.afford(0, default.span)?;
            setting.apply(&mut value, &ty)?;
        }
        self.ledger.enter(&value).map_err(|limit| stopped(limit, default.span))?;
        Ok((value, ty))
    }

    /// Checks and evaluates an expression that sees no locals. Messages call it `what`.
    pub(super) fn constant(
        &mut self,
        what: &str,
        check: impl FnOnce(&mut Self) -> Checked<Expr>,
    ) -> Checked<(Value, Type)> {
        let (expr, locals) = self.closed(what, check)?;
        Ok((self.evaluate(&expr, locals)?, expr.ty))
    }

    fn closed(
        &mut self,
        what: &str,
        check: impl FnOnce(&mut Self) -> Checked<Expr>,
    ) -> Checked<(Expr, usize)> {
        let (expr, scope) = self.in_new_scope(check)?;
        forbid_rolls(&expr, what)?;
        Ok((expr, scope.locals.len()))
    }

    pub(super) fn in_new_scope<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<(T, Scope)> {
        let outer = std::mem::take(&mut self.scope);
        let result = work(self)?;
        Ok((result, std::mem::replace(&mut self.scope, outer)))
    }

    pub(super) fn evaluate(&mut self, expr: &Expr, locals: usize) -> Checked<Value> {
        let Self { instances, steps_left, ledger, .. } = self;
        Ok(interpret::constant(
            &instances.functions,
            expr,
            (Vec::new(), locals),
            steps_left,
            ledger,
        )?)
    }
}

/// `ty`, with whole numbers as the items of every empty list.
fn settled(ty: &Type) -> Type {
    match ty {
        Type::Nothing => Type::Int,
        Type::Sequence(collection, item) => Type::sequence(*collection, settled(item)),
        Type::Table(words, item) => Type::Table(words.clone(), settled(item).into()),
        Type::Tuple(parts) => Type::Tuple(parts.iter().map(settled).collect()),
        Type::Record(parts) => {
            Type::Record(parts.iter().map(|(name, part)| (name.clone(), settled(part))).collect())
        }
        other => other.clone(),
    }
}
