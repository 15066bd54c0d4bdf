//! Gives each roll a `let` of its own, so that other passes need look at statements alone.
//!
//! Afterwards, only the value of a `let` rolls, and only as a whole: it is a *draw*. A loop that rolls has
//! one clause. Everything is evaluated in the order that it was.

use std::mem::take;

use bestchance_lang::program::Operation;

use super::body::Body;
use crate::ir::flow::inputs;
use crate::ir::tree::{Clause, Expr, ExprKind, Statement};

pub(super) fn apply(body: &mut Body, block: &mut Vec<Statement>) {
    for mut statement in take(block) {
        if matches!(statement, Statement::For(..)) && statement.rolls() {
            unfold_clauses(&mut statement);
        }
        match &mut statement {
            Statement::Let(_, value) => flatten_operands(body, value, block),
            other => hoist_all(body, other.exprs_mut(), block),
        }
        statement.blocks_mut().into_iter().for_each(|inner| apply(body, inner));
        block.push(statement);
    }
}

/// Turns all but the first clause of a loop into statements.
fn unfold_clauses(statement: &mut Statement) {
    let Statement::For(clauses, body) = statement else { return };
    for clause in clauses.drain(1..).rev() {
        match clause {
            Clause::For(..) => *body = vec![Statement::For(vec![clause], take(body))],
            Clause::Let(local, value) => body.insert(0, Statement::Let(local, value)),
            Clause::If(filter) => *body = vec![Statement::If(filter, take(body), Vec::new())],
        }
    }
}

/// Moves each roll of `exprs` to `out`, with all that is evaluated before the last of them.
fn hoist_all(body: &mut Body, exprs: Vec<&mut Expr>, out: &mut Vec<Statement>) {
    let Some(last) = exprs.iter().rposition(|expr| expr.rolls) else { return };
    for (place, expr) in exprs.into_iter().enumerate().take(last + 1) {
        flatten_operands(body, expr, out);
        if expr.rolls || place < last && is_computed(expr) {
            *expr = body.bind(expr.take(), out);
        }
    }
}

/// Whether `expr` is neither a local nor a constant.
fn is_computed(expr: &Expr) -> bool {
    expr.local().is_none() && !inputs(expr).is_empty()
}

/// Leaves `expr` a draw, or else without rolls.
fn flatten_operands(body: &mut Body, expr: &mut Expr, out: &mut Vec<Statement>) {
    use Operation::{Convert, Max, Min, Sum};
    if !expr.rolls {
        return;
    }
    let (is_draw, operands) = match &mut expr.kind {
        // These never make the list of a generator.
        ExprKind::Apply(Sum | Min | Max | Convert, operands)
            if matches!(operands[0].kind, ExprKind::Generate(..)) =>
        {
            flatten_operands(body, &mut operands[0], out);
            expr.rolls = operands[0].rolls;
            return;
        }
        ExprKind::If(_) | ExprKind::Generate(..) => {
            let rolls_later = expr.operands().skip(1).any(|operand| operand.rolls);
            expr.rolls = rolls_later;
            return hoist_all(body, expr.operands_mut().take(1).collect(), out);
        }
        ExprKind::Call(id, arguments) => (body.functions[id.0].rolls, arguments),
        ExprKind::Roll(_, operands) => (true, operands),
        ExprKind::Apply(_, operands) => (false, operands),
        _ => return,
    };
    hoist_all(body, operands.iter_mut().collect(), out);
    // A distribution is then remembered by the values of its operands, and not by all that they read.
    for operand in operands.iter_mut().filter(|operand| is_draw && is_computed(operand)) {
        *operand = body.bind(operand.take(), out);
    }
    expr.rolls = is_draw;
}
