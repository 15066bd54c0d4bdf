//! Makes expressions.

use bestchance_lang::program::Operation;
use bestchance_lang::{Collection, Span, Type, Value};
use bestchance_solver::Fraction;

use super::tree::{Expr, ExprKind};

impl Expr {
    /// An expression that rolls if one of its operands does.
    pub(super) fn new(kind: ExprKind, ty: Type, span: Span) -> Self {
        let expr = Self { kind, ty, span, rolls: false };
        let rolls = expr.operands().any(|operand| operand.rolls);
        Self { rolls, ..expr }
    }

    pub(super) fn int(value: i64, span: Span) -> Self {
        Self::new(ExprKind::Literal(Value::Int(value)), Type::Int, span)
    }

    pub(super) fn fraction(value: Fraction, span: Span) -> Self {
        Self::new(ExprKind::Literal(value.into()), Type::Fraction, span)
    }

    pub(super) fn truth(holds: bool, span: Span) -> Self {
        Self::new(ExprKind::Literal(holds.into()), Type::Bool, span)
    }

    /// Some value of type `ty`, for a place that is never read.
    pub(super) fn blank(ty: &Type, span: Span) -> Self {
        Self::new(ExprKind::Literal(blank(ty)), ty.clone(), span)
    }

    pub(super) fn apply(operation: Operation, operands: Vec<Self>, ty: Type, span: Span) -> Self {
        Self::new(ExprKind::Apply(operation, operands), ty, span)
    }

    /// `self` and `other`, which are integers, under an `operation` that gives one.
    pub(super) fn with(self, operation: Operation, other: Self) -> Self {
        let span = self.span;
        Self::apply(operation, vec![self, other], Type::Int, span)
    }

    pub(super) fn exceeds(self, other: Self) -> Self {
        Self { ty: Type::Bool, ..self.with(Operation::Greater, other) }
    }

    /// `then` if this holds, and else `otherwise`.
    pub(super) fn picks(self, then: Self, otherwise: Self) -> Self {
        let (ty, span) = (then.ty.clone(), then.span);
        Self::new(ExprKind::If(Box::new([self, then, otherwise])), ty, span)
    }

    pub(super) fn tuple(parts: Vec<Self>, span: Span) -> Self {
        let ty = Type::Tuple(parts.iter().map(|part| part.ty.clone()).collect());
        Self::apply(Operation::Gather, parts, ty, span)
    }

    /// The type of a list of integers.
    pub(super) fn integers() -> Type {
        Type::sequence(Collection::List, Type::Int)
    }

    /// The part at `index` of this tuple.
    pub(super) fn part(&self, index: usize) -> Self {
        let operands = vec![self.clone(), Self::int(index as i64, self.span)];
        Self::apply(Operation::Index, operands, self.ty.part(index).clone(), self.span)
    }

    pub(super) fn distribution(self) -> Self {
        let span = self.span;
        Self { kind: ExprKind::Distribution(self.into()), ty: Type::Int, span, rolls: false }
    }

    /// A draw from this distribution of values of type `ty`.
    pub(super) fn outcome(self, ty: Type) -> Self {
        let span = self.span;
        Self { kind: ExprKind::Outcome(self.into()), ty, span, rolls: true }
    }

    /// Moves it out of its place, which must be filled again.
    pub(super) fn take(&mut self) -> Self {
        std::mem::replace(self, Self::int(0, self.span))
    }
}

fn blank(ty: &Type) -> Value {
    let parts = match ty {
        Type::Fraction => return Fraction::ZERO.into(),
        Type::Text => return Value::Text("".into()),
        Type::Sequence(..) => 0,
        Type::Tuple(parts) => parts.len(),
        Type::Record(parts) => parts.len(),
        Type::Table(words, item) => {
            return Value::Items(vec![blank(item); words.words.len()].into());
        }
        _ => return Value::Int(0),
    };
    Value::Items((0..parts).map(|index| blank(ty.part(index))).collect())
}
