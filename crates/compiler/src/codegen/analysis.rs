//! Questions about the typed program that decide how its code is laid out.

use std::collections::BTreeSet;

use bestchance_lang::program::{Expr, ExprKind, LocalId, Statement};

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
        _ if statement.is_ending() => Onward::Never,
        _ => Onward::Straight,
    }
}

/// Adds the locals that `expr` reads.
pub fn reads(expr: &Expr, locals: &mut BTreeSet<LocalId>) {
    if let ExprKind::Local(local) = expr.kind {
        locals.insert(local);
    }
    expr.operands().for_each(|operand| reads(operand, locals));
}

/// Calls `visit` on each expression that stands directly in `block` or in a block within it.
pub fn for_each_expr(block: &[Statement], visit: &mut impl FnMut(&Expr)) {
    for statement in block {
        statement.exprs().into_iter().for_each(&mut *visit);
        statement.blocks().into_iter().for_each(|inner| for_each_expr(inner, visit));
    }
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
