//! The function or the rule that a pass is rewriting, and the means to add to it.

use std::collections::HashMap;
use std::mem::take;

use bestchance_lang::program::{Decision, DecisionId, FunctionId, LocalId};
use bestchance_lang::{Span, Type};

use crate::ir::analysis::Analysis;
use crate::ir::extent::Extent;
use crate::ir::flow::{Locals, for_each_statement, live_before, renumber};
use crate::ir::tree::{Expr, ExprKind, Function, Local, Statement};

pub(super) struct Body<'a> {
    pub functions: &'a mut Vec<Function>,
    pub analysis: &'a mut Analysis,
    pub locals: &'a mut Vec<Local>,
    decisions: &'a [Decision],
    /// Whether every named roll must stay, and whether one has gone.
    pub keeps_names: bool,
    pub has_dropped_name: bool,
}

impl<'a> Body<'a> {
    pub fn new(
        functions: &'a mut Vec<Function>,
        analysis: &'a mut Analysis,
        locals: &'a mut Vec<Local>,
        decisions: &'a [Decision],
    ) -> Self {
        Self { functions, analysis, locals, decisions, keeps_names: false, has_dropped_name: false }
    }

    /// Lets `rewrite` change the function at `id`.
    pub fn of_function(
        functions: &mut Vec<Function>,
        analysis: &mut Analysis,
        id: usize,
        rewrite: impl FnOnce(&mut Body, &mut Vec<Statement>),
    ) {
        let (mut locals, mut block) =
            (take(&mut functions[id].locals), take(&mut functions[id].body));
        rewrite(&mut Body::new(functions, analysis, &mut locals, &[]), &mut block);
        (functions[id].locals, functions[id].body) = (locals, block);
    }

    pub fn decision(&self, id: DecisionId) -> &Decision {
        &self.decisions[id.0]
    }

    /// Finds the extents of the locals that `block` sets.
    pub fn annotate(&mut self, block: &[Statement]) {
        self.analysis.of(self.functions, self.locals).block(block);
    }

    pub fn extent(&mut self, expr: &Expr) -> Extent {
        self.analysis.of(self.functions, self.locals).expr(expr)
    }

    /// Whether `expr` may be evaluated where the rules would not: it neither rolls nor fails.
    pub fn is_harmless(&mut self, expr: &Expr) -> bool {
        let mut evaluation = self.analysis.of(self.functions, self.locals);
        evaluation.expr(expr);
        !evaluation.may_fail
    }

    /// About how many values these locals can have together.
    pub fn count<'l>(&self, locals: impl IntoIterator<Item = &'l LocalId>) -> f64 {
        locals.into_iter().map(|id| &self.locals[id.0]).map(|it| it.extent.count(&it.ty)).product()
    }

    /// The locals whose values must be told apart in `block`, even if nothing reads them.
    pub fn observed_in(&self, block: &[Statement]) -> Locals {
        let mut observed = Locals::new();
        for_each_statement(block, &mut |statement| match statement {
            Statement::Choose(choose) => observed.extend(&self.decision(choose.decision).seen),
            Statement::Let(id, _) if self.keeps_names && self.locals[id.0].rolled => {
                observed.insert(*id);
            }
            _ => {}
        });
        observed
    }

    pub fn temporary(&mut self, ty: Type, extent: Extent) -> LocalId {
        self.locals.push(Local { ty, rolled: false, extent });
        LocalId(self.locals.len() - 1)
    }

    pub fn read(&self, local: LocalId, span: Span) -> Expr {
        Expr::new(ExprKind::Local(local), self.locals[local.0].ty.clone(), span)
    }

    /// Adds a `let` of `value` to `out`, and gives what reads it.
    pub fn bind(&mut self, value: Expr, out: &mut Vec<Statement>) -> Expr {
        let extent = self.extent(&value);
        let (local, span) = (self.temporary(value.ty.clone(), extent), value.span);
        out.push(Statement::Let(local, value));
        self.read(local, span)
    }

    /// Numbers the locals of `block` afresh, with the `first` in front, and gives them.
    pub fn detach(&self, first: &[LocalId], block: &mut [Statement]) -> Vec<Local> {
        let (mut locals, mut numbers) = (Vec::new(), HashMap::new());
        let mut rename = |old: LocalId| {
            *numbers.entry(old).or_insert_with(|| {
                locals.push(Local { rolled: false, ..self.locals[old.0].clone() });
                LocalId(locals.len() - 1)
            })
        };
        first.iter().for_each(|&local| _ = rename(local));
        renumber(block, &mut rename);
        locals
    }

    /// Makes a function that rolls of `block`, and gives a call of it. It returns `last` if the block runs
    /// to its end.
    pub fn outline(&mut self, mut block: Vec<Statement>, last: Expr) -> (FunctionId, Expr) {
        let (result, span) = (last.ty.clone(), last.span);
        block.push(Statement::Return(last));
        let inputs = Vec::from_iter(live_before(&block));
        let (id, locals) = (FunctionId(self.functions.len()), self.detach(&inputs, &mut block));
        self.functions.push(Function {
            span,
            locals,
            body: block,
            result: result.clone(),
            rolls: true,
        });
        let arguments = inputs.into_iter().map(|input| self.read(input, span)).collect();
        (id, Expr { kind: ExprKind::Call(id, arguments), ty: result, span, rolls: true })
    }
}
