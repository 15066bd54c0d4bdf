//! Inline code for operations on simple values. The runtime has the slow twin of each.

use bestchance_lang::program::Operation;
use bestchance_lang::{FaultKind, Span, Type};
use bestchance_solver::Ratio;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, types};

use super::bounds::Bounds;
use super::emitter::Emitter;
use super::value::{Form, Word};
use crate::runtime::Service;

impl Emitter<'_, '_> {
    /// `operation` on values of the simple type `operand`, if it has inline code.
    pub fn on_simple(
        &mut self,
        operation: Operation,
        forms: &[Form],
        operand: &Type,
        span: Span,
    ) -> Option<ir::Value> {
        let is_inline = match operation {
            Operation::Equal => true,
            Operation::Divide | Operation::Power => false,
            _ => *operand != Type::Fraction,
        };
        if !is_inline {
            return None;
        }
        let values: Vec<_> = forms.iter().map(|form| self.boxed_value(form)).collect();
        let zero = self.constant(0);
        Some(match (operation, &values[..]) {
            (Operation::Equal, &[a, b]) => self.compare(IntCC::Equal, a, b),
            (Operation::Less, &[a, b]) => self.compare(IntCC::SignedLessThan, a, b),
            (Operation::Greater, &[a, b]) => self.compare(IntCC::SignedGreaterThan, a, b),
            (Operation::Not, &[a]) => self.compare(IntCC::Equal, a, zero),
            (Operation::Within, &[x, low, high]) => {
                let above = self.compare(IntCC::SignedGreaterThanOrEqual, x, low);
                let below = self.compare(IntCC::SignedLessThanOrEqual, x, high);
                self.builder.ins().band(above, below)
            }
            (Operation::Negate, &[a]) => self.checked(Operation::Subtract, zero, a, span),
            (Operation::Abs, &[a]) => {
                let opposite = self.checked(Operation::Subtract, zero, a, span);
                self.builder.ins().smax(a, opposite)
            }
            (Operation::Convert, &[a]) => self.fraction_of(a, span),
            (Operation::FloorDivide | Operation::Remainder, &[a, b]) => {
                self.floored(operation, a, b, span)
            }
            (_, &[a, b]) => self.checked(operation, a, b, span),
            _ => return None,
        })
    }

    /// 1 if the comparison holds, and 0 if not.
    pub fn compare(&mut self, comparison: IntCC, a: ir::Value, b: ir::Value) -> ir::Value {
        let truth = self.builder.ins().icmp(comparison, a, b);
        let truth = self.builder.ins().uextend(types::I64, truth);
        self.bounded(truth, Bounds::TRUTH)
    }

    /// `Add`, `Subtract` or `Multiply`, failing on overflow.
    pub fn checked(
        &mut self,
        operation: Operation,
        a: ir::Value,
        b: ir::Value,
        span: Span,
    ) -> ir::Value {
        if let Some(bounds) = self.bounds[a].after(operation, self.bounds[b]) {
            let result = match operation {
                Operation::Add => self.builder.ins().iadd(a, b),
                Operation::Subtract => self.builder.ins().isub(a, b),
                _ => self.builder.ins().imul(a, b),
            };
            return self.bounded(result, bounds);
        }
        let (result, overflow) = match operation {
            Operation::Add => self.builder.ins().sadd_overflow(a, b),
            Operation::Subtract => self.builder.ins().ssub_overflow(a, b),
            Operation::Multiply => self.builder.ins().smul_overflow(a, b),
            _ => unreachable!("{operation:?} cannot overflow"),
        };
        self.fail_if(overflow, Service::Fail(FaultKind::Overflow), span, &[]);
        result
    }

    /// The `Sum`, `Min` or `Max` of two integers.
    pub fn combined(
        &mut self,
        operation: Operation,
        a: ir::Value,
        b: ir::Value,
        span: Span,
    ) -> ir::Value {
        let result = match operation {
            Operation::Min => self.builder.ins().smin(a, b),
            Operation::Max => self.builder.ins().smax(a, b),
            _ => return self.checked(Operation::Add, a, b, span),
        };
        self.bounded(result, self.bounds[a].after(operation, self.bounds[b]).unwrap_or_default())
    }

    /// The machine rounds toward 0, which is one too high when the remainder's sign is not the
    /// divisor's. It also traps on the two cases that are refused first.
    fn floored(
        &mut self,
        operation: Operation,
        a: ir::Value,
        b: ir::Value,
        span: Span,
    ) -> ir::Value {
        let by_zero = self.builder.ins().icmp_imm_s(IntCC::Equal, b, 0);
        self.fail_if(by_zero, Service::Fail(FaultKind::DivisionByZero), span, &[]);
        let (truncated, remainder) = if operation == Operation::FloorDivide {
            let least = self.builder.ins().icmp_imm_s(IntCC::Equal, a, i64::MIN);
            let by_minus_one = self.builder.ins().icmp_imm_s(IntCC::Equal, b, -1);
            let overflow = self.builder.ins().band(least, by_minus_one);
            self.fail_if(overflow, Service::Fail(FaultKind::Overflow), span, &[]);
            let quotient = self.builder.ins().sdiv(a, b);
            let product = self.builder.ins().imul(quotient, b);
            (quotient, self.builder.ins().isub(a, product))
        } else {
            let remainder = self.builder.ins().srem(a, b);
            (remainder, remainder)
        };
        let signs = self.builder.ins().bxor(remainder, b);
        let differ = self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, signs, 0);
        let inexact = self.builder.ins().icmp_imm_s(IntCC::NotEqual, remainder, 0);
        let too_high = self.builder.ins().band(differ, inexact);
        let mended = match operation {
            Operation::FloorDivide => self.builder.ins().iadd_imm_s(truncated, -1),
            _ => self.builder.ins().iadd(truncated, b),
        };
        self.builder.ins().select(too_high, mended, truncated)
    }

    /// The name of the integer `int` as a fraction.
    fn fraction_of(&mut self, int: ir::Value, span: Span) -> ir::Value {
        let numerator = self.builder.ins().ishl_imm_u(int, 32);
        let small = self.builder.ins().bor_imm_u(numerator, Ratio::ZERO.0 as i64);
        if self.bounds[int].lie_within(i32::MIN.into(), i32::MAX.into()) {
            return small;
        }
        let kept = self.builder.ins().sshr_imm_u(numerator, 32);
        let is_large = self.builder.ins().icmp(IntCC::NotEqual, kept, int);
        self.rarely_instead(small, is_large, |this| {
            let service = Service::Apply(Operation::Convert, Type::Int, Type::Fraction);
            this.request(service, span, &[Word::Live(int)])
        })
    }
}
