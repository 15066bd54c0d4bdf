//! Brings the rolled terms of a sum together, so that `pot + a + b` needs only the total of two dice.

use bestchance_lang::Type;
use bestchance_lang::program::Operation;

use super::body::Body;
use crate::ir::flow::{Locals, assigned_in, for_each_statement, inputs, search, search_expr};
use crate::ir::tree::{Expr, ExprKind, Statement};

/// An integer, and whether it is added or subtracted.
type Term = (Operation, Expr);

pub(super) fn apply(body: &mut Body, block: &mut [Statement]) {
    let (mut rolled, assigned) = (Locals::new(), assigned_in(block));
    for_each_statement(block, &mut |statement| {
        if let Statement::Let(local, value) = statement
            && (value.rolls || is_rolled(value, &rolled))
            && !assigned.contains(local)
        {
            rolled.insert(*local);
        }
    });
    if !rolled.is_empty() || block.iter().any(Statement::rolls) {
        search(block, false, &mut |expr, _| regroup(body, &rolled, expr));
    }
}

/// Whether `expr` rolls, or reads `rolled` locals and no others.
fn is_rolled(expr: &Expr, rolled: &Locals) -> bool {
    let read = inputs(expr);
    expr.rolls || !read.is_empty() && read.is_subset(rolled)
}

/// The terms of `expr`, from the first on.
fn terms(mut expr: &mut Expr) -> Vec<(Operation, &mut Expr)> {
    let mut terms = Vec::new();
    while let ExprKind::Apply(operation @ (Operation::Add | Operation::Subtract), _) = expr.kind {
        let mut operands = expr.operands_mut();
        expr = operands.next().expect("a sum has operands");
        terms.extend(operands.map(|right| (operation, right)));
    }
    terms.push((Operation::Add, expr));
    terms.reverse();
    terms
}

/// Tells whether `expr` is a sum of integers, all of which has been dealt with.
fn regroup(body: &mut Body, rolled: &Locals, expr: &mut Expr) -> bool {
    if !matches!(
        (&expr.kind, &expr.ty),
        (ExprKind::Apply(Operation::Add | Operation::Subtract, _), Type::Int)
    ) {
        return false;
    }
    let (span, mut all) = (expr.span, terms(expr));
    for (_, term) in &mut all {
        search_expr(term, false, &mut |inner, _| regroup(body, rolled, inner));
    }
    let count = all.iter().filter(|term| is_rolled(term.1, rolled)).count();
    if count < 2 || count == all.len() {
        return true;
    }
    // If no order of the terms can overflow, none loses a fault.
    let sizes = all.iter().map(|term| u128::from(body.extent(term.1).magnitude()));
    if sizes.sum::<u128>() <= i64::MAX as u128 {
        let owned = all.into_iter().map(|(operation, term)| (operation, term.take()));
        let (dice, others): (Vec<_>, _) = owned.partition(|term| is_rolled(&term.1, rolled));
        *expr = Expr { span, ..sum(others).with(Operation::Add, sum(dice)) };
    }
    true
}

/// The sum of at least one term.
fn sum(terms: Vec<Term>) -> Expr {
    let mut terms = terms.into_iter();
    let first = match terms.next().expect("there is a term") {
        (Operation::Add, first) => first,
        (operation, first) => Expr::int(0, first.span).with(operation, first),
    };
    terms.fold(first, |so_far, (operation, term)| so_far.with(operation, term))
}
