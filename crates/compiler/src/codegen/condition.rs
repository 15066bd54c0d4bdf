//! Code that goes one of two ways. A small test is worked out without a branch, which the
//! processor would often guess wrong.

use bestchance_lang::Type;
use bestchance_lang::program::Operation;
use cranelift_codegen::ir::InstBuilder;

use super::emitter::Emitter;
use super::expression::is_integer;
use super::value::{Form, Word};
use crate::ir::{Expr, ExprKind};

/// The most expressions that are evaluated in vain to spare a branch.
const HARMLESS_SIZE: usize = 16;

impl<'p> Emitter<'_, 'p> {
    /// Generates `branch` for each way that `condition` can go. Each must end its path.
    pub fn either(&mut self, condition: Word, mut branch: impl FnMut(&mut Self, bool)) {
        match condition {
            Word::Known(truth) => branch(self, truth != 0),
            _ => {
                let truth = self.value(condition);
                let [then, otherwise] = [(); 2].map(|()| self.builder.create_block());
                self.builder.ins().brif(truth, then, &[], otherwise, &[]);
                for (block, holds) in [(then, true), (otherwise, false)] {
                    self.builder.switch_to_block(block);
                    branch(self, holds);
                }
            }
        }
    }

    /// What `evaluate` gives for `then` or for `otherwise`, as `condition` has it.
    pub fn select(
        &mut self,
        condition: Word,
        [then, otherwise]: [&'p Expr; 2],
        ty: &Type,
        evaluate: fn(&mut Self, &'p Expr) -> Form,
    ) -> Form {
        let mut arms = Vec::new();
        self.either(condition, |this, holds| {
            let value = evaluate(this, if holds { then } else { otherwise });
            arms.push(this.arm(value));
        });
        self.merge(arms, ty)
    }

    pub fn conditional(&mut self, [condition, then, otherwise]: &'p [Expr; 3], ty: &Type) -> Form {
        let condition = self.word(condition);
        // A roll's loop cannot open on one path alone, so the paths choose a distribution.
        if self.done.is_some() && condition.known().is_none() && (then.rolls || otherwise.rolls) {
            let distribution = self.select_distribution(condition, [then, otherwise]);
            return self
                .draw(distribution, if then.rolls { then.span } else { otherwise.span })
                .into();
        }
        if condition.known().is_none()
            && is_integer(ty)
            && self.is_harmless(then)
            && self.is_harmless(otherwise)
        {
            let words = [condition, self.word(then), self.word(otherwise)];
            let [condition, then_value, otherwise_value] = words.map(|word| self.value(word));
            let joined = match (ty, words[1], words[2]) {
                (Type::Bool, _, Word::Known(0)) => self.builder.ins().band(condition, then_value),
                (Type::Bool, Word::Known(1), _) => {
                    self.builder.ins().bor(condition, otherwise_value)
                }
                _ => self.pick(condition, then_value, otherwise_value),
            };
            return joined.into();
        }
        self.select(condition, [then, otherwise], ty, Self::expr)
    }

    /// Whether `expr` may be evaluated where the rules would skip it: it is a small test that
    /// cannot fail, roll or shorten the run.
    pub fn is_harmless(&self, expr: &Expr) -> bool {
        self.is_harmless_within(expr, &mut { HARMLESS_SIZE })
    }

    fn is_harmless_within(&self, expr: &Expr, size_left: &mut usize) -> bool {
        let Some(left) = size_left.checked_sub(1) else { return false };
        *size_left = left;
        let is_plain = match &expr.kind {
            ExprKind::Literal(_) | ExprKind::If(_) => true,
            ExprKind::Local(local) => match &self.frame.values[local] {
                Form::Word(Word::Live(_)) => !expr.ty.is_compound(),
                form => !form.slides(),
            },
            ExprKind::Apply(Operation::In, operands) => is_integer(&operands[0].ty),
            ExprKind::Apply(operation, operands) => {
                use Operation::{Equal, Greater, Less, Not, Within};
                matches!(operation, Equal | Less | Greater | Not | Within)
                    && is_integer(&operands[0].ty)
            }
            _ => false,
        };
        is_plain && expr.operands().all(|operand| self.is_harmless_within(operand, size_left))
    }
}
