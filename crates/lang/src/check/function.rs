//! The author's functions, checked once for each set of argument types.

use std::collections::{HashMap, HashSet};

use super::builtin::BUILTINS;
use super::expression::{convert, literal};
use super::names::all_differ;
use super::scope::Scope;
use super::{Checked, Checker};
use crate::diagnostic::{Diagnostic, counted};
use crate::program::{Expr, ExprKind, Function, FunctionId, Statement};
use crate::source::Span;
use crate::syntax::ast::{self, Ident, StatementKind};
use crate::types::Type;
use crate::value::Value;

#[derive(Default)]
pub(super) struct Instances {
    pub functions: Vec<Function>,
    /// The levels of nesting that a call of each function adds.
    heights: Vec<usize>,
    /// By the place of the declaration in the file, and the argument types.
    ids: HashMap<(usize, Vec<Type>), FunctionId>,
    /// The declarations being checked now.
    started: HashSet<usize>,
}

impl Checker<'_> {
    /// A call of the function at `place` in the file.
    pub(super) fn call(&mut self, place: usize, arguments: Vec<Expr>, span: Span) -> Checked<Expr> {
        let declared = &self.file.functions[place];
        check_arity(declared, arguments.len(), span)?;
        let key = (place, arguments.iter().map(|argument| argument.ty.clone()).collect::<Vec<_>>());
        let id = match self.instances.ids.get(&key) {
            Some(&id) => id,
            None => {
                if !self.instances.started.insert(place) {
                    let message = format!("`{}` calls itself", declared.name.name);
                    let help =
                        "functions cannot recurse: use a generator, or a position and `goto`";
                    return Err(Diagnostic::at(span, message).help(help));
                }
                let id = self.instantiate(declared, &key.1)?;
                self.instances.started.remove(&place);
                self.instances.ids.insert(key, id);
                id
            }
        };
        self.call_instance(id, arguments, span)
    }

    pub(super) fn call_instance(
        &mut self,
        id: FunctionId,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Checked<Expr> {
        self.nested(self.instances.heights[id.0], span, |_| Ok(()))?;
        let function = &self.instances.functions[id.0];
        let rolls = function.rolls || arguments.iter().any(|argument| argument.rolls);
        let ty = function.result.clone();
        self.scope.events += usize::from(function.rolls);
        Ok(Expr { kind: ExprKind::Call(id, arguments), ty, span, rolls, label: None })
    }

    fn instantiate(&mut self, declared: &ast::Function, types: &[Type]) -> Checked<FunctionId> {
        let Ident { name, span } = &declared.name;
        all_differ(&declared.arguments, "function's argument")?;
        let outer_deepest = self.begin_function();
        let (mut body, scope) = self.in_new_scope(|checker| checker.body(declared, types))?;
        let Some(result) = scope.returns.filter(|result| *result != Type::Nothing) else {
            let error = Diagnostic::at(*span, format!("`{name}` never returns a value"));
            return Err(error.help("end it with `return`"));
        };
        convert_returns(&mut body, &result);
        let (arity, rolls) = (types.len(), scope.events > 0);
        let function = Function {
            is_one_roll: false,
            span: *span,
            arity,
            locals: scope.locals,
            body,
            result,
            rolls,
            explosion: None,
        };
        Ok(self.end_function(function, outer_deepest))
    }

    /// Starts to measure the nesting of a function. Gives that of the code around it.
    pub(super) fn begin_function(&mut self) -> usize {
        std::mem::replace(&mut self.deepest, self.depth)
    }

    pub(super) fn end_function(&mut self, function: Function, outer_deepest: usize) -> FunctionId {
        self.instances.heights.push(self.deepest - self.depth);
        self.deepest = self.deepest.max(outer_deepest);
        self.instances.functions.push(function);
        FunctionId(self.instances.functions.len() - 1)
    }

    /// Checks a function's body, as often as it takes for the types of its variables to settle.
    fn body(&mut self, declared: &ast::Function, types: &[Type]) -> Checked<Vec<Statement>> {
        loop {
            self.scope.returns = Some(Type::Nothing);
            for (argument, ty) in declared.arguments.iter().zip(types) {
                self.scope.declare(&argument.name, ty.clone(), false);
            }
            let body = self.block(&declared.body);
            if !self.scope.is_outdated {
                return body;
            }
            let mut fresh = Scope::default();
            fresh.needed = std::mem::take(&mut self.scope.needed);
            self.scope = fresh;
        }
    }

    /// A function that nothing calls has no types to check, but its names can be.
    pub(super) fn check_unused_functions(&mut self) -> Checked<()> {
        let used: HashSet<_> = self.instances.ids.keys().map(|(place, _)| *place).collect();
        for (place, function) in self.file.functions.iter().enumerate() {
            if !used.contains(&place) {
                self.in_new_scope(|checker| {
                    checker.declare_untyped(&function.arguments);
                    checker.block_names(&function.body)
                })?;
            }
        }
        Ok(())
    }

    fn declare_untyped<'n>(&mut self, names: impl IntoIterator<Item = &'n Ident>) {
        for ident in names {
            self.scope.declare(&ident.name, Type::Nothing, false);
        }
    }

    fn block_names(&mut self, block: &[ast::Statement]) -> Checked<()> {
        let mark = self.scope.enter();
        for statement in block {
            match &statement.kind {
                StatementKind::Let(pattern, value, None) => {
                    self.expr_names(value)?;
                    self.declare_untyped(pattern.names());
                }
                StatementKind::Var(name, value) => {
                    self.expr_names(value)?;
                    self.declare_untyped([name]);
                }
                StatementKind::Assign(ast::Assignment { name, indexes, value, .. }) => {
                    self.name(&name.name, name.span)?;
                    indexes.iter().chain([value]).try_for_each(|each| self.expr_names(each))?;
                }
                StatementKind::For(clauses, body) => {
                    self.clause_names(clauses, |checker| checker.block_names(body))?;
                }
                StatementKind::If(condition, then, otherwise) => {
                    self.expr_names(condition)?;
                    self.block_names(then)?;
                    self.block_names(otherwise)?;
                }
                StatementKind::Return(value) => self.expr_names(value)?,
                _ => return Err(not_in_a_function(statement)),
            }
        }
        self.scope.leave(mark);
        Ok(())
    }

    fn clause_names(
        &mut self,
        clauses: &[ast::Clause],
        body: impl FnOnce(&mut Self) -> Checked<()>,
    ) -> Checked<()> {
        let mark = self.scope.enter();
        for clause in clauses {
            self.expr_names(clause.expr())?;
            if let ast::Clause::For(pattern, _) = clause {
                self.declare_untyped(pattern.names());
            }
        }
        body(self)?;
        self.scope.leave(mark);
        Ok(())
    }

    fn expr_names(&mut self, expr: &ast::Expr) -> Checked<()> {
        match &expr.kind {
            ast::ExprKind::Name(name) => return self.name_or_dice(name, expr.span).map(drop),
            ast::ExprKind::Call(ident, arguments) => match self.names.functions.get(&ident.name) {
                Some(&place) => {
                    check_arity(&self.file.functions[place], arguments.len(), expr.span)?
                }
                None if BUILTINS.contains(&&*ident.name) => {}
                None => return Err(self.unknown_function(ident)),
            },
            ast::ExprKind::Generator(clauses, body) => {
                return self.clause_names(clauses, |checker| checker.expr_names(body));
            }
            _ => {}
        }
        expr.kind.operands().into_iter().try_for_each(|operand| self.expr_names(operand))
    }
}

pub(super) fn not_in_a_function(statement: &ast::Statement) -> Diagnostic {
    let remedy = match statement.kind {
        StatementKind::Let(..) | StatementKind::Show(..) => {
            "say who sees it in a position, as in `let card = deal_one() seen by me`"
        }
        _ => "choose, score and end the turn in a position",
    };
    Diagnostic::at(statement.span, "a function cannot do this: it only rolls and returns")
        .help(remedy)
}

fn check_arity(declared: &ast::Function, given: usize, span: Span) -> Checked<()> {
    if declared.arguments.len() == given {
        return Ok(());
    }
    let (name, wanted) = (&declared.name.name, counted(declared.arguments.len(), "argument"));
    let names: Vec<_> = declared.arguments.iter().map(|argument| &*argument.name).collect();
    Err(Diagnostic::at(span, format!("`{name}` takes {wanted}, but this gives {given}"))
        .note(format!("it is declared as `{name}({})`", names.join(", "))))
}

fn convert_returns(block: &mut [Statement], ty: &Type) {
    for statement in block {
        match statement {
            Statement::Return(value) => {
                let filler = literal(Value::Int(0), Type::Int, value.span);
                *value = convert(std::mem::replace(value, filler), ty);
            }
            Statement::If(_, then, otherwise) => {
                convert_returns(then, ty);
                convert_returns(otherwise, ty);
            }
            Statement::For(_, body) => convert_returns(body, ty),
            _ => {}
        }
    }
}
