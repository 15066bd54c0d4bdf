//! Labels. Each is checked apart from the program, so that it adds nothing to what is solved.

use std::collections::BTreeSet;
use std::mem::{replace, take};
use std::sync::Arc;

use bestchance_solver::Budget;

use super::expression::{apply, expect, forbid_rolls};
use super::global::Resolution;
use super::names::Meaning;
use super::outline::add_names;
use super::{Checked, Checker};
use crate::diagnostic::Diagnostic;
use crate::label::{Captions, Formula, Label, RollLabel, Template};
use crate::program::{Expr, ExprKind, Function, LocalId, Operation, Players, Program};
use crate::source::Span;
use crate::syntax::{ast, parse};
use crate::types::{Name, Type};
use crate::value::Value;

/// The captions of `program`, from its source.
pub(crate) fn captions(program: &Program, budget: &Budget) -> Checked<Captions> {
    let file = parse(program.source.text())?;
    let mut checker = Checker::new(&file, &[], budget)?;
    for it in &program.parameters {
        if let Some(&Meaning::Global(place)) = checker.names.values.get(&it.name) {
            checker.globals.insert(place, Resolution::Done(it.value.clone(), it.ty.clone()));
        }
    }
    checker.fields = program.rules.iter().map(|rule| rule.fields.clone()).collect();
    checker.captions()
}

impl Checker<'_> {
    pub(super) fn captions(&mut self) -> Checked<Captions> {
        let (file, mut captions) = (self.file, Captions::default());
        for (place, position) in file.positions.iter().enumerate() {
            let (template, _) = self.in_new_scope(|checker| {
                let to_move = if checker.players == Players::Two { "to_move" } else { "" };
                checker.scope.declare(&to_move.into(), Type::Bool, false);
                for field in &checker.fields[place] {
                    checker.scope.declare(&field.name, field.ty.clone(), false);
                }
                position.label.as_ref().map(|it| checker.template(it)).transpose()
            })?;
            captions.positions.push(template);
        }
        for (own, written) in captions.sides.iter_mut().zip(&file.side_labels) {
            *own = written.as_ref().map(|it| self.template(it)).transpose()?;
        }
        Ok(captions)
    }

    /// `written`, with `label` attached.
    pub(super) fn labelled(&mut self, written: &ast::Expr, label: &ast::Label) -> Checked<Expr> {
        let (expr, span) = (self.expr(written)?, written.span);
        // Nobody is asked for the rolls within a label, or for those of a roll that stands alone.
        if self.is_in_label || self.explosions.is_some() {
            return Ok(expr);
        }
        let label = match label {
            ast::Label::ShownAs(other) => {
                forbid_rolls(&expr, "a value that is shown as another")?;
                Label::ShownAs(self.formula([other], span, |checker| {
                    let other = expect(checker.expr(other)?, &expr.ty, "what is shown")?;
                    forbid_rolls(&other, "a label").map(|()| other)
                })?)
            }
            ast::Label::Roll { .. } if !expr.rolls => {
                return Err(Diagnostic::at(span, "this has a label, but it rolls nothing")
                    .help("put the label after a roll, as in `d6 as \"the die\"`"));
            }
            ast::Label::Roll { text, names, is_at_end } => {
                let is_draw =
                    matches!(expr.kind, ExprKind::Roll(..)) && !expr.operands().any(|it| it.rolls);
                let whole =
                    (!is_draw).then(|| self.formula([written], span, |it| it.expr(written)));
                let whole = whole.transpose()?.map(Arc::new);
                let names = names.as_ref().map(|it| self.result_names(it, &expr.ty)).transpose()?;
                let (text, names) = (self.template(text)?, names.unwrap_or_default());
                Label::Roll(RollLabel { text, whole, names, is_at_end: *is_at_end })
            }
        };
        Ok(Expr { label: Some(label.into()), ..expr })
    }

    fn template(&mut self, written: &ast::Template) -> Checked<Template> {
        let values = self.formula(&written.values, written.span, |checker| {
            let parts = checker.exprs(&written.values)?;
            parts.iter().try_for_each(|part| forbid_rolls(part, "a label"))?;
            let ty = Type::Tuple(parts.iter().map(|part| part.ty.clone()).collect());
            Ok(apply(Operation::Gather, parts, ty, written.span))
        })?;
        Ok(Template { texts: written.texts.clone(), values })
    }

    /// The parts of the record `written`, which names results of the type `ty`.
    fn result_names(
        &mut self,
        written: &ast::Expr,
        ty: &Type,
    ) -> Checked<Vec<(Name, Value, Type)>> {
        let ((record, own), _) = self.apart(|it| it.constant("a label", |it| it.expr(written)))?;
        let item = if ty.collection().is_some() { ty.part(0) } else { ty };
        let is_plain = matches!(item, Type::Int | Type::Bool | Type::Word(_));
        match own {
            Type::Record(parts) if is_plain && parts.iter().all(|(_, own)| own == item) => {
                let each = parts.iter().zip(record.items());
                Ok(each.map(|((name, ty), it)| (name.clone(), it.clone(), ty.clone())).collect())
            }
            _ => Err(Diagnostic::at(written.span, "`naming` takes a record of the roll's results")
                .note("those must be whole numbers, truths or words")
                .help("write `naming {ace: 1, king: 10}`")),
        }
    }

    /// The formula that `check` makes of the `written` expressions, in the present scope.
    fn formula<'e>(
        &mut self,
        written: impl IntoIterator<Item = &'e ast::Expr>,
        span: Span,
        check: impl FnOnce(&mut Self) -> Checked<Expr>,
    ) -> Checked<Formula> {
        let mut names = BTreeSet::new();
        written.into_iter().for_each(|expr| add_names(expr, &mut names));
        let inputs = Vec::from_iter(names.into_iter().filter_map(|name| self.scope.find(name)));
        let named = |id: &LocalId| self.scope.locals[id.0].name.clone();
        let arguments = inputs.iter().map(|id| (named(id), self.read(*id, span))).collect();
        let (_, functions) = self.apart(|it| it.call_new(arguments, span, |it, _| check(it)))?;
        Ok(Formula { functions, inputs })
    }

    /// Does `work` so that it leaves no trace in the program, and gives the functions that it has made.
    fn apart<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<(T, Vec<Function>)> {
        let (instances, read) = (take(&mut self.instances), take(&mut self.read_by_game));
        let (events, was_in_label) = (self.scope.events, replace(&mut self.is_in_label, true));
        let result = work(self);
        (self.scope.events, self.is_in_label, self.read_by_game) = (events, was_in_label, read);
        let functions = replace(&mut self.instances, instances).functions;
        Ok((result?, functions))
    }
}
