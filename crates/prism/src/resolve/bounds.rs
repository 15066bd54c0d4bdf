//! The bounds of a path formula, on its steps and on its rewards.

use bestchance_lang::program::Operation;
use bestchance_lang::{Diagnostic, Type};
use bestchance_solver::Fraction;

use super::names::{Names, Scope};
use crate::query::Quota;
use crate::syntax::ast::{Bound, Cost, Expr};
use crate::term::{Head, Term};
use crate::{Checked, unsupported};

impl<'a> Names<'a> {
    pub(super) fn step(&mut self, expr: &Expr, scope: Scope<'a>) -> Checked<i64> {
        match self.whole_constant(expr, scope)? {
            steps if (0..i64::MAX).contains(&steps) => Ok(steps),
            steps => Err(Diagnostic::at(expr.span, format!("there is no step {steps}"))),
        }
    }

    /// The first and the last step that all `bounds` allow.
    pub(super) fn steps(
        &mut self,
        bounds: &[Bound],
        scope: Scope<'a>,
    ) -> Checked<(i64, Option<i64>)> {
        let (mut first, mut last) = (0, None);
        for bound in bounds.iter().filter(|it| matches!(it.cost, Cost::Steps)) {
            let (mut ends, mut span) = (Vec::from_iter(last), bound.span);
            if let Some((expr, is_left_out)) = &bound.first {
                let own = self.step(expr, scope)? + i64::from(*is_left_out);
                first = first.max(own);
                ends.extend(bound.is_single.then_some(own));
            }
            if let Some((expr, is_left_out)) = &bound.last {
                ends.push(self.step(expr, scope)? - i64::from(*is_left_out));
                span = expr.span;
            }
            last = ends.into_iter().min();
            if last.is_some_and(|last| last < first) {
                return Err(Diagnostic::at(span, "no step lies within these bounds"));
            }
        }
        Ok((first, last))
    }

    pub(super) fn quotas(&mut self, bounds: &[Bound], scope: Scope<'a>) -> Checked<Vec<Quota>> {
        let on_rewards = bounds.iter().filter(|it| matches!(it.cost, Cost::Rewards(_)));
        on_rewards.map(|bound| self.quota(bound, scope)).collect()
    }

    fn quota(&mut self, bound: &Bound, scope: Scope<'a>) -> Checked<Quota> {
        let rewards = self.items(&bound.cost, bound.span, scope)?;
        if rewards.iter().any(|it| it.is_rounded) {
            return Err(unsupported(bound.span, "bounds on rewards that may be irrational are"));
        }
        let units =
            rewards.iter().map(|it| denominator(&it.amount)).fold(Fraction::ONE, common_multiple);
        // The least count that is at or above an end, or above it.
        let mut count = |expr: &Expr, is_above: bool| {
            let [low, high] = self.ends(expr, scope)?.map(|end| match end * &units {
                end if is_above => end.floor() + 1,
                end => end.ceil(),
            });
            let count = i64::try_from(&low).ok().filter(|it| low == high && *it < i64::MAX / 4);
            count.map(|it| it.max(0)).ok_or_else(|| {
                Diagnostic::at(expr.span, "rewards cannot be counted up to this bound")
            })
        };
        let least =
            bound.first.as_ref().map_or(Ok(0), |(expr, is_left_out)| count(expr, *is_left_out))?;
        let last = if bound.is_single { &bound.first } else { &bound.last };
        let beyond =
            last.as_ref().map(|(expr, is_left_out)| count(expr, !is_left_out)).transpose()?;
        Ok(Quota { rewards, units, least, most: beyond.map(|it| it - 1) })
    }
}

/// The least common multiple of two whole numbers above 0.
fn common_multiple(one: Fraction, other: Fraction) -> Fraction {
    Fraction::from((&one / other).denominator().clone()) * one
}

/// A whole number whose product with `amount` is whole in every state, as far as the text shows. A step checks it.
fn denominator(amount: &Term) -> Fraction {
    let of_all =
        |terms: &[Term]| terms.iter().map(denominator).fold(Fraction::ONE, common_multiple);
    let of_number = |number: Fraction| Fraction::from(number.denominator().clone());
    match (&amount.head, &amount.operands[..]) {
        _ if amount.ty == Type::Int || amount.ty == Type::Bool => Fraction::ONE,
        (Head::Literal(value), _) if amount.ty == Type::Fraction => of_number(value.fraction()),
        (Head::Apply(Operation::Multiply), [one, other]) => denominator(one) * denominator(other),
        (Head::Apply(Operation::Divide), [above, below]) => {
            let divisor = below.literal().map(|it| it.fraction()).filter(|it| !it.is_zero());
            denominator(above) * divisor.map_or(Fraction::ONE, |it| of_number(Fraction::ONE / it))
        }
        (_, operands) => of_all(operands),
    }
}
