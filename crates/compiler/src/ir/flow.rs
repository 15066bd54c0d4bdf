//! Control flow and data flow: where play goes on, and which locals are read and set.
//!
//! No two `let`s, clauses or arguments of one body share a local.

use std::collections::BTreeSet;

use bestchance_lang::program::LocalId;

use super::tree::{Clause, Expr, ExprKind, Statement};

pub type Locals = BTreeSet<LocalId>;

/// Whether play can go on after some statements, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Onward {
    Never,
    /// Only along the branch of the turn's tree on which it came.
    Straight,
    /// Also from inside a roll or a move, so the code that follows runs inside their loop.
    Branched,
}

pub fn after_block(block: &[Statement]) -> Onward {
    let mut onward = Onward::Straight;
    for statement in block {
        match after_blocks_of(statement) {
            Onward::Never => return Onward::Never,
            _ if statement.exprs().iter().any(|expr| expr.rolls) => onward = Onward::Branched,
            after => onward = onward.max(after),
        }
    }
    onward
}

/// How play goes on after `statement`, counted from when its own expressions have their values.
pub fn after_blocks_of(statement: &Statement) -> Onward {
    match statement {
        Statement::If(_, then, otherwise) => after_block(then).max(after_block(otherwise)),
        Statement::Choose(choose) => {
            if choose.moves.iter().any(|each| after_block(&each.body) != Onward::Never) {
                return Onward::Branched;
            }
            choose.otherwise.as_deref().map_or(Onward::Never, after_block)
        }
        Statement::Goto(_)
        | Statement::Finish(_)
        | Statement::Settle(_)
        | Statement::Unknown(_)
        | Statement::Return(_) => Onward::Never,
        _ => Onward::Straight,
    }
}

/// Calls `visit` on each statement of `block`, and of the blocks within it.
pub fn for_each_statement<'a>(block: &'a [Statement], visit: &mut impl FnMut(&'a Statement)) {
    for statement in block {
        visit(statement);
        statement.blocks().into_iter().for_each(|inner| for_each_statement(inner, visit));
    }
}

/// Calls `visit` on each expression that stands directly in one of those statements.
pub fn for_each_expr(block: &[Statement], visit: &mut impl FnMut(&Expr)) {
    for_each_statement(block, &mut |it| it.exprs().into_iter().for_each(&mut *visit));
}

/// Calls `visit` on `expr`, and on each expression within it.
fn for_each_part(expr: &Expr, visit: &mut impl FnMut(&Expr)) {
    visit(expr);
    expr.operands().for_each(|operand| for_each_part(operand, visit));
}

/// Whether `expr` holds a generator or a call.
pub fn may_loop(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Generate(..) | ExprKind::Call(..))
        || expr.operands().any(may_loop)
}

/// The number of expressions in `expr`, itself included.
pub fn size(expr: &Expr) -> usize {
    1 + expr.operands().map(size).sum::<usize>()
}

/// Whether two expressions are the same operations on the same locals and constants.
pub(super) fn is_same(own: &Expr, other: &Expr) -> bool {
    let is_alike = match (&own.kind, &other.kind) {
        (ExprKind::Literal(a), ExprKind::Literal(b)) => a == b,
        (ExprKind::Local(a), ExprKind::Local(b)) => a == b,
        (ExprKind::Apply(a, some), ExprKind::Apply(b, others)) => {
            a == b && some.len() == others.len()
        }
        _ => false,
    };
    is_alike
        && own.ty == other.ty
        && own.operands().zip(other.operands()).all(|(a, b)| is_same(a, b))
}

/// Adds the locals that `expr` reads.
pub fn reads(expr: &Expr, locals: &mut Locals) {
    for_each_part(expr, &mut |part| locals.extend(part.local()));
}

fn set_by(clauses: &[Clause]) -> impl Iterator<Item = LocalId> {
    clauses.iter().filter_map(|clause| match clause {
        Clause::For(local, _) | Clause::Let(local, _) => Some(*local),
        Clause::If(_) => None,
    })
}

/// Adds the locals that the generators of `expr` set.
fn binds(expr: &Expr, locals: &mut Locals) {
    for_each_part(expr, &mut |part| {
        if let ExprKind::Generate(clauses, _) = &part.kind {
            locals.extend(set_by(clauses));
        }
    });
}

/// The locals that must be set before `expr` is evaluated.
pub(super) fn inputs(expr: &Expr) -> Locals {
    let (mut read, mut bound) = (Locals::new(), Locals::new());
    reads(expr, &mut read);
    binds(expr, &mut bound);
    &read - &bound
}

/// The locals that get their first values in `block`.
pub(super) fn bound_in(block: &[Statement]) -> Locals {
    let mut bound = Locals::new();
    for_each_expr(block, &mut |expr| binds(expr, &mut bound));
    for_each_statement(block, &mut |statement| match statement {
        Statement::Let(local, _) => _ = bound.insert(*local),
        Statement::For(clauses, _) => bound.extend(set_by(clauses)),
        Statement::Choose(it) => bound.extend(it.moves.iter().flat_map(|it| set_by(&it.clauses))),
        _ => {}
    });
    bound
}

/// The locals that get further values in `block`.
pub(super) fn assigned_in(block: &[Statement]) -> Locals {
    let mut assigned = Locals::new();
    for_each_statement(block, &mut |statement| {
        if let Statement::Assign(local, _) = statement {
            assigned.insert(*local);
        }
    });
    assigned
}

/// The locals that have no value yet where `block` begins, or not their last.
pub(super) fn set_in(block: &[Statement]) -> Locals {
    &bound_in(block) | &assigned_in(block)
}

/// The locals that must be set before `block` begins.
pub(super) fn live_before(block: &[Statement]) -> Locals {
    let mut used = assigned_in(block);
    for_each_expr(block, &mut |expr| reads(expr, &mut used));
    &used - &bound_in(block)
}

/// Takes an expression, and whether it is *sure*: it is evaluated whenever its block begins, unless
/// something before it fails. It gives true to skip the expressions within.
pub(super) type Finder<'a> = dyn FnMut(&mut Expr, bool) -> bool + 'a;

/// Shows `find` the expressions of `block`, the outer ones first.
pub(super) fn search(block: &mut [Statement], mut is_sure: bool, find: &mut Finder) {
    for statement in block {
        let sure_count = match statement {
            Statement::Choose(_) | Statement::FinalFields(_) => 0,
            Statement::For(..) => 1,
            _ => usize::MAX,
        };
        for (place, expr) in statement.exprs_mut().into_iter().enumerate() {
            search_expr(expr, is_sure && place < sure_count, find);
        }
        statement.blocks_mut().into_iter().for_each(|inner| search(inner, false, find));
        is_sure &=
            matches!(statement, Statement::Let(..) | Statement::Assign(..) | Statement::Score(_));
    }
}

pub(super) fn search_expr(expr: &mut Expr, is_sure: bool, find: &mut Finder) {
    if !find(expr, is_sure) {
        let only_first = matches!(expr.kind, ExprKind::If(_) | ExprKind::Generate(..));
        for (place, operand) in expr.operands_mut().enumerate() {
            search_expr(operand, is_sure && (place == 0 || !only_first), find);
        }
    }
}

/// Gives each local of `block` the number that `rename` has for it.
pub(super) fn renumber(block: &mut [Statement], rename: &mut impl FnMut(LocalId) -> LocalId) {
    fn in_clauses(clauses: &mut [Clause], rename: &mut impl FnMut(LocalId) -> LocalId) {
        for clause in clauses {
            if let Clause::For(local, _) | Clause::Let(local, _) = clause {
                *local = rename(*local);
            }
        }
    }
    for statement in block {
        match statement {
            Statement::Let(local, _) | Statement::Assign(local, _) => *local = rename(*local),
            Statement::For(clauses, _) => in_clauses(clauses, rename),
            Statement::Choose(choose) => {
                for each in &mut choose.moves {
                    in_clauses(&mut each.clauses, rename);
                    each.arguments.iter_mut().for_each(|local| *local = rename(*local));
                }
            }
            _ => {}
        }
        for expr in statement.exprs_mut() {
            search_expr(expr, false, &mut |part, _| {
                match &mut part.kind {
                    ExprKind::Local(local) => *local = rename(*local),
                    ExprKind::Generate(clauses, _) => in_clauses(clauses, rename),
                    _ => {}
                }
                false
            });
        }
        statement.blocks_mut().into_iter().for_each(|inner| renumber(inner, rename));
    }
}
