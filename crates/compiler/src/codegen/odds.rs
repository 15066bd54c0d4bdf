//! Rolls of a turn whose weights are worked out from integers: [odds](ExprKind::Odds), which may drift along
//! a row, and [blocks](ExprKind::Block).

use std::mem::offset_of;

use bestchance_lang::program::{Operation, Roll};
use bestchance_lang::{FaultKind, Span, Type};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, types};

use super::emitter::Emitter;
use super::value::{Form, Word};
use crate::ir::{Expr, ExprKind};
use crate::native::Registers;
use crate::runtime::Service;

/// A roll has fewer blocks than this, and none has as many bits in its size.
const MOST_BLOCKS: u64 = 128;
const SIZE_BITS: u32 = 40;

/// An integer at the first position of the run, and what it gains at each step, which may be any amount.
type Affine = [ir::Value; 2];

impl<'p> Emitter<'_, 'p> {
    /// An outcome of odds with these `operands`.
    pub fn odds(&mut self, roll: Roll, operands: &'p [Expr], span: Span) -> ir::Value {
        let mut counts = Vec::from_iter(operands.iter().map(|operand| self.affine(operand)));
        let (zero, is_chance) = (self.constant(0), roll == Roll::Chance);
        let given = Vec::from_iter(counts.iter().map(|count| Word::Live(count[0])));
        if is_chance {
            self.keep_sign(counts[1]);
            let is_negative = self.compare(IntCC::SignedLessThan, counts[1][0], zero);
            for part in counts.as_flattened_mut() {
                let opposite = self.builder.ins().ineg(*part);
                *part = self.builder.ins().select(is_negative, opposite, *part);
            }
            counts[1] = self.termwise(Operation::Subtract, counts[1], counts[0]);
        }
        let (mut total, mut slopes) = ([zero; 2], zero);
        for (&count, own) in counts.iter().zip(&given) {
            self.keep_sign(count);
            let is_negative = self.compare(IntCC::SignedLessThan, count[0], zero);
            match is_chance {
                true => self.fail_if(is_negative, Service::BadChance, span, &given),
                false => self.fail_if(is_negative, Service::NegativeWeight, span, &[*own]),
            }
            total = self.termwise(Operation::Add, total, count);
            slopes = self.builder.ins().bor(slopes, count[1]);
        }
        let is_empty = self.compare(IntCC::Equal, total[0], zero);
        let failure = if is_chance { FaultKind::DivisionByZero } else { FaultKind::NoWeight };
        self.fail_if(is_empty, Service::Fail(failure), span, &[]);

        let drifts = self.compare(IntCC::NotEqual, slopes, zero);
        let earlier = self.register(offset_of!(Registers, drifts));
        let any = self.builder.ins().bor(earlier, drifts);
        self.set_register(offset_of!(Registers, drifts), any);
        let end = self.constant(counts.len() as u64);
        let (outcome, _) = self.open_roll([zero, end], Some([total[0], drifts]), span);
        let mut count = counts[0][0];
        for (place, other) in (0..).zip(&counts).skip(1) {
            let is_drawn = self.builder.ins().icmp_imm_s(IntCC::Equal, outcome, place);
            count = self.builder.ins().select(is_drawn, other[0], count);
        }
        self.leave_unless(count, self.done.expect("a roll is open"));
        let divide = Service::Apply(Operation::Divide, Type::Int, Type::Fraction);
        let weight = self.request(divide, span, &[count, total[0]].map(Word::Live));
        self.weigh_next_node(weight);
        if is_chance { self.builder.ins().bxor_imm_u(outcome, 1) } else { outcome }
    }

    /// The integer `expr`, no part of which can overflow.
    fn affine(&mut self, expr: &'p Expr) -> Affine {
        use Operation::{Add, Multiply, Subtract};
        let ExprKind::Apply(operation @ (Add | Subtract | Multiply), operands) = &expr.kind else {
            let word = self.word(expr);
            return self.value_and_slope(word);
        };
        let (left, right) = (self.affine(&operands[0]), self.affine(&operands[1]));
        if *operation != Multiply {
            return self.termwise(*operation, left, right);
        }
        let curves = self.builder.ins().select(left[1], right[1], left[1]);
        self.end_run_if(curves);
        let [value, first, second] =
            [(left[0], right[0]), (left[0], right[1]), (left[1], right[0])]
                .map(|(a, b)| self.builder.ins().imul(a, b));
        [value, self.builder.ins().iadd(first, second)]
    }

    fn termwise(&mut self, operation: Operation, left: Affine, right: Affine) -> Affine {
        [0, 1].map(|part| match operation {
            Operation::Add => self.builder.ins().iadd(left[part], right[part]),
            _ => self.builder.ins().isub(left[part], right[part]),
        })
    }

    /// Ends the run before the integer would come to 0, leave it or pass it.
    fn keep_sign(&mut self, [value, slope]: Affine) {
        self.rarely(slope, |this| {
            let [size, pace] = [value, slope].map(|number| {
                let opposite = this.builder.ins().ineg(number);
                this.builder.ins().smax(number, opposite)
            });
            let (zero, one) = (this.constant(0), this.constant(1));
            let signs = this.builder.ins().bxor(value, slope);
            let closes_in = this.compare(IntCC::SignedLessThan, signs, zero);
            let changes = this.builder.ins().select(value, closes_in, one);
            let room = this.builder.ins().umax(size, one);
            let room = this.builder.ins().iadd_imm_s(room, -1);
            let steps = this.builder.ins().udiv(room, pace);
            let positions = this.builder.ins().iadd_imm_u(steps, 1);
            this.shorten_run_if(changes, positions);
        });
    }

    /// The first number and the size of a block.
    pub fn block_of(&mut self, operation: Operation, operands: &'p [Expr; 3], span: Span) -> Form {
        let [base, low, high] = operands.each_ref().map(|operand| self.word(operand));
        let faces = self.fold(Service::Faces, span, &[low, high]);
        let [base, low, high, faces] = [base, low, high, faces].map(|word| self.value(word));
        let start = match operation {
            Operation::Add => self.builder.ins().iadd(base, low),
            _ => self.builder.ins().isub(base, high),
        };
        let [zero, one, end] = [0, 1, MOST_BLOCKS].map(|word| self.constant(word));
        let taken = self.builder.declare_var(types::I64);
        self.builder.def_var(taken, zero);
        let (_, finished) = self.open_roll([zero, end], None, span);
        let before = self.builder.use_var(taken);
        let left = self.builder.ins().isub(faces, before);
        self.leave_unless(left, finished);
        let first = self.builder.ins().iadd(start, before);
        let inner = self.builder.ins().iadd_imm_s(left, -1);
        let room = self.builder.ins().select(before, inner, one);
        let room = self.builder.ins().umax(room, one);
        let (spare_bits, top) = (self.builder.ins().clz(room), self.constant(63));
        let fitting = self.builder.ins().isub(top, spare_bits);
        let capped = self.builder.ins().bor_imm_u(first, 1 << SIZE_BITS);
        let aligned = self.builder.ins().ctz(capped);
        let bits = self.builder.ins().umin(fitting, aligned);
        let size = self.builder.ins().ishl(one, bits);
        let after = self.builder.ins().iadd(before, size);
        self.builder.def_var(taken, after);
        // The size is a power of 2, so that is all that it can share with the number of faces.
        let twos = self.builder.ins().ctz(faces);
        let shared = self.builder.ins().umin(bits, twos);
        let [above, below] = [size, faces].map(|part| self.builder.ins().ushr(part, shared));
        let above = self.builder.ins().ishl_imm_u(above, 32);
        let weight = self.builder.ins().bor(above, below);
        self.weigh_next_node(weight);
        Form::Items(vec![Word::Live(first), Word::Live(size)])
    }
}
