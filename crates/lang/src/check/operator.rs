//! The operators that stand between two operands.

use super::Checked;
use super::expression::{apply, compose, convert, expect, literal, number, unify};
use crate::diagnostic::Diagnostic;
use crate::program::{Expr, ExprKind, Operation};
use crate::source::Span;
use crate::syntax::ast::Operator;
use crate::types::{Collection, Type};
use crate::value::Value;

pub(super) fn binary(operator: Operator, left: Expr, right: Expr, span: Span) -> Checked<Expr> {
    let test = |operation, operands| apply(operation, operands, Type::Bool, span);
    let not = |expr| test(Operation::Not, vec![expr]);
    let on_sequences = left.ty.collection().is_some();
    Ok(match operator {
        Operator::And | Operator::Or => logic(operator, left, right, span)?,
        Operator::Equal => test(Operation::Equal, comparable(left, right, span)?),
        Operator::NotEqual => not(test(Operation::Equal, comparable(left, right, span)?)),
        Operator::Less => test(Operation::Less, numbers(left, right, "<")?.0),
        Operator::Greater => test(Operation::Greater, numbers(left, right, ">")?.0),
        Operator::LessOrEqual => not(test(Operation::Greater, numbers(left, right, "<=")?.0)),
        Operator::GreaterOrEqual => not(test(Operation::Less, numbers(left, right, ">=")?.0)),
        Operator::In => membership(left, right, span)?,
        Operator::NotIn => not(membership(left, right, span)?),
        Operator::To => {
            let end = |end| expect(end, &Type::Int, "the end of a range");
            let ty = Type::sequence(Collection::List, Type::Int);
            apply(Operation::Range, vec![end(left)?, end(right)?], ty, span)
        }
        Operator::Add if on_sequences => combine(Operation::Join, "`+`", left, right, span)?,
        Operator::Subtract if on_sequences => {
            combine(Operation::Without, "`-`", left, right, span)?
        }
        Operator::Add => arithmetic(Operation::Add, "+", left, right, span)?,
        Operator::Subtract => arithmetic(Operation::Subtract, "-", left, right, span)?,
        Operator::Multiply => arithmetic(Operation::Multiply, "*", left, right, span)?,
        Operator::Remainder => arithmetic(Operation::Remainder, "%", left, right, span)?,
        Operator::Power => {
            let base = number(left, "what stands before `^`")?;
            let (exponent, ty) = (expect(right, &Type::Int, "an exponent")?, base.ty.clone());
            apply(Operation::Power, vec![base, convert(exponent, &ty)], ty, span)
        }
        Operator::Divide => {
            apply(Operation::Divide, numbers(left, right, "/")?.0, Type::Fraction, span)
        }
        Operator::FloorDivide => {
            apply(Operation::FloorDivide, numbers(left, right, "//")?.0, Type::Int, span)
        }
    })
}

/// `and` and `or` are `if`s, so the right side runs only when it is needed.
fn logic(operator: Operator, left: Expr, right: Expr, span: Span) -> Checked<Expr> {
    let is_or = operator == Operator::Or;
    let what = if is_or { "each side of `or`" } else { "each side of `and`" };
    let (left, right) = (expect(left, &Type::Bool, what)?, expect(right, &Type::Bool, what)?);
    let settled = literal(Value::from(is_or), Type::Bool, span);
    let parts = if is_or { [left, settled, right] } else { [left, right, settled] };
    Ok(compose(ExprKind::If(Box::new(parts)), Type::Bool, span))
}

fn numbers(left: Expr, right: Expr, symbol: &str) -> Checked<(Vec<Expr>, Type)> {
    let what = format!("each side of `{symbol}`");
    unify(vec![number(left, &what)?, number(right, &what)?], &what)
}

fn arithmetic(
    operation: Operation,
    symbol: &str,
    left: Expr,
    right: Expr,
    span: Span,
) -> Checked<Expr> {
    let (operands, ty) = numbers(left, right, symbol)?;
    Ok(apply(operation, operands, ty, span))
}

fn comparable(left: Expr, right: Expr, span: Span) -> Checked<Vec<Expr>> {
    let Some(ty) = left.ty.join(&right.ty) else {
        return Err(Diagnostic::at(span, format!("cannot compare {} with {}", left.ty, right.ty)));
    };
    Ok(vec![convert(left, &ty), convert(right, &ty)])
}

fn membership(item: Expr, sequence: Expr, span: Span) -> Checked<Expr> {
    let sequence = match sequence.kind {
        // No list is made, so the range may be of any size.
        ExprKind::Apply(Operation::Range, ends) if item.ty == Type::Int => {
            let operands = std::iter::once(item).chain(ends).collect();
            return Ok(apply(Operation::Within, operands, Type::Bool, span));
        }
        _ => sequence,
    };
    let (sequence, ty) = with_items_like(sequence, &[&item], "`in`")?;
    Ok(apply(Operation::In, vec![convert(item, &ty), sequence], Type::Bool, span))
}

/// `sequence`, with its items converted to a type that also suits `others`, and that type.
pub(super) fn with_items_like(
    sequence: Expr,
    others: &[&Expr],
    what: &str,
) -> Checked<(Expr, Type)> {
    let Type::Sequence(collection, item) = sequence.ty.clone() else {
        return sequence.into_sequence(what);
    };
    let ty = others.iter().try_fold((*item).clone(), |ty, other| {
        ty.join(&other.ty).ok_or_else(|| {
            Diagnostic::at(other.span, format!("{} cannot be in {}", other.ty, sequence.ty))
        })
    })?;
    Ok((convert(sequence, &Type::sequence(collection, ty.clone())), ty))
}

/// `+` or `-` on sequences. A list takes the kind of the other side. Two lists join end to end,
/// and subtract as bags.
fn combine(operation: Operation, what: &str, left: Expr, right: Expr, span: Span) -> Checked<Expr> {
    use Collection::{Bag, List};
    let mismatch = || {
        let remedy =
            right.ty.collection().is_none().then(|| "for one item, write `[x]`".to_owned());
        Diagnostic::at(span, format!("{what} cannot combine {} with {}", left.ty, right.ty))
            .maybe_help(remedy)
    };
    let collection = match (left.ty.collection(), right.ty.collection()) {
        (Some(List), Some(List)) if operation == Operation::Without => Bag,
        (Some(List), Some(kind)) | (Some(kind), Some(List)) => kind,
        (Some(kind), Some(other)) if kind == other => kind,
        _ => return Err(mismatch()),
    };
    let item = left.ty.part(0).join(right.ty.part(0)).ok_or_else(mismatch)?;
    let ty = Type::sequence(collection, item);
    Ok(apply(operation, vec![convert(left, &ty), convert(right, &ty)], ty, span))
}
