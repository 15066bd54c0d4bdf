//! Integers that change along a row, and how far along it a turn stays the same.
//!
//! The field that a row runs along is a [`Word::Sliding`]: at the position `t` places further on,
//! it is its value plus `t` times its slope, which is -1, 0 or 1. Sums, differences, `min`, `max`
//! and `abs` slide too. A comparison shortens the run to where its result would change. Any other
//! use goes through [`value`](Emitter::value), which cuts the run to one position unless the slope
//! is 0. So code that knows nothing of rows is still right. Once the run is down to one position,
//! slopes no longer matter.

use std::mem::offset_of;

use bestchance_lang::Span;
use bestchance_lang::program::Operation;
use bestchance_solver::Tape;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder};

use super::emitter::Emitter;
use super::value::{Form, Word};
use crate::native::Registers;

/// A value below this size cannot overflow within a row, as no row is that long.
const SAFE_SIZE: i64 = 1 << 62;

impl Emitter<'_, '_> {
    /// The value at the first position of the run, and the slope.
    pub fn value_and_slope(&mut self, word: Word) -> [ir::Value; 2] {
        match word {
            Word::Sliding(parts) => parts,
            _ => [self.value(word), self.constant(0)],
        }
    }

    /// Shortens the run to `positions`, if `condition` is not 0.
    pub fn shorten_run_if(&mut self, condition: ir::Value, positions: ir::Value) {
        let most = match self.bounds[condition].exact() {
            Some(0) => return,
            Some(_) => positions,
            None => {
                let endless = self.constant(u64::MAX);
                self.pick(condition, positions, endless)
            }
        };
        let run = match self.bounds[most].exact() {
            Some(1) => most,
            _ => {
                let run = self.register(offset_of!(Registers, run));
                self.builder.ins().umin(run, most)
            }
        };
        self.set_register(offset_of!(Registers, run), run);
    }

    /// Cuts the run to one position, if `condition` is not 0.
    pub fn end_run_if(&mut self, condition: ir::Value) {
        let one = self.constant(1);
        self.shorten_run_if(condition, one);
    }

    /// The words of `form` that only the running code knows, each the same over the whole run.
    pub fn steady_words(&mut self, form: &Form) -> Vec<ir::Value> {
        let live = form.words().into_iter().filter(|word| word.known().is_none());
        live.map(|word| self.value(word)).collect()
    }

    /// `operation` on integers of which at least one slides, if it has a rule for that.
    pub fn on_sliding(&mut self, operation: Operation, words: &[Word], span: Span) -> Option<Word> {
        if !words.iter().any(|word| matches!(word, Word::Sliding(_))) {
            return None;
        }
        let zero = Word::Known(0);
        Some(match (operation, words) {
            (Operation::Add | Operation::Subtract, &[a, b]) => {
                self.sliding_sum(operation, a, b, span)
            }
            (Operation::Negate, &[a]) => self.sliding_sum(Operation::Subtract, zero, a, span),
            (Operation::Abs, &[a]) => {
                let opposite = self.sliding_sum(Operation::Subtract, zero, a, span);
                self.sliding_extreme(Operation::Max, a, opposite)
            }
            (Operation::Less, &[a, b]) | (Operation::Greater, &[b, a]) => {
                Word::Live(self.sliding_less(a, b))
            }
            (Operation::Equal, &[a, b]) => self.sliding_within(a, b, b),
            (Operation::Within, &[x, low, high]) => self.sliding_within(x, low, high),
            (Operation::Sum, _) => words
                .iter()
                .fold(zero, |sum, item| self.sliding_sum(Operation::Add, sum, *item, span)),
            (Operation::Min | Operation::Max, [first, others @ ..]) => others
                .iter()
                .fold(*first, |best, item| self.sliding_extreme(operation, best, *item)),
            _ => return None,
        })
    }

    /// The sum or the difference of two slopes.
    fn slope(&mut self, operation: Operation, a: ir::Value, b: ir::Value) -> ir::Value {
        let slope = match operation {
            Operation::Add => self.builder.ins().iadd(a, b),
            _ => self.builder.ins().isub(a, b),
        };
        self.bounded(slope, self.bounds[a].after(operation, self.bounds[b]).unwrap_or_default())
    }

    fn sliding_sum(&mut self, operation: Operation, a: Word, b: Word, span: Span) -> Word {
        let ([a, a_slope], [b, b_slope]) = (self.value_and_slope(a), self.value_and_slope(b));
        let value = self.checked(operation, a, b, span);
        let slope = self.slope(operation, a_slope, b_slope);
        let cannot_overflow = self.bounds[a].after(operation, self.bounds[b]).is_some();
        if cannot_overflow && self.bounds[slope].lie_within(-1, 1) {
            return Word::Sliding([value, slope]);
        }
        let lifted_slope = self.builder.ins().iadd_imm_s(slope, 1);
        let steep = self.builder.ins().icmp_imm_s(IntCC::UnsignedGreaterThan, lifted_slope, 2);
        let lifted = self.builder.ins().iadd_imm_s(value, SAFE_SIZE);
        let huge = self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, lifted, 0);
        let unsafe_to_slide = self.builder.ins().bor(steep, huge);
        self.rarely(unsafe_to_slide, |this| this.end_run_if(unsafe_to_slide));
        Word::Sliding([value, slope])
    }

    /// `a < b`. If the two are closing in, at 1 or 2 a position, the run ends before that changes.
    fn sliding_less(&mut self, a: Word, b: Word) -> ir::Value {
        let ([a, a_slope], [b, b_slope]) = (self.value_and_slope(a), self.value_and_slope(b));
        let holds = self.compare(IntCC::SignedLessThan, a, b);
        let slope = self.slope(Operation::Subtract, a_slope, b_slope);
        if self.bounds[slope].exact() == Some(1) {
            let gap = self.builder.ins().isub(b, a);
            self.shorten_run_if(holds, gap);
            return holds;
        }
        let [rises, falls] = [IntCC::SignedGreaterThan, IntCC::SignedLessThan]
            .map(|comparison| self.builder.ins().icmp_imm_s(comparison, slope, 0));
        let closes_in = self.builder.ins().select(holds, rises, falls);
        let (below, above) = (self.builder.ins().isub(b, a), self.builder.ins().isub(a, b));
        let not_below = self.builder.ins().iadd_imm_s(above, 1);
        let gap = self.builder.ins().select(holds, below, not_below);
        let is_odd = self.builder.ins().band_imm_u(slope, 1);
        let halvings = self.builder.ins().bxor_imm_u(is_odd, 1);
        let positions = self.builder.ins().ushr(gap, halvings);
        self.shorten_run_if(closes_in, positions);
        holds
    }

    pub fn sliding_within(&mut self, x: Word, low: Word, high: Word) -> Word {
        let (below, above) = (self.sliding_less(x, low), self.sliding_less(high, x));
        let outside = self.builder.ins().bor(below, above);
        Word::Live(self.builder.ins().bxor_imm_u(outside, 1))
    }

    fn sliding_extreme(&mut self, operation: Operation, a: Word, b: Word) -> Word {
        let is_less = self.sliding_less(a, b);
        let (if_less, otherwise) = if operation == Operation::Min { (a, b) } else { (b, a) };
        let (if_less, otherwise) = (self.value_and_slope(if_less), self.value_and_slope(otherwise));
        let [value, slope] = [0, 1].map(|i| self.pick(is_less, if_less[i], otherwise[i]));
        let bounds = self.bounds[if_less[0]].after(operation, self.bounds[otherwise[0]]);
        Word::Sliding([self.bounded(value, bounds.unwrap_or_default()), slope])
    }

    /// For a successor with a field that is `above` the lowest of `width` values, and has a slope:
    /// the bits of its head that say so. The run ends where the field would leave its range, unless
    /// it always `fits`.
    pub fn motion(
        &mut self,
        [above, slope]: [ir::Value; 2],
        width: u64,
        fits: bool,
        is_along_row: bool,
    ) -> ir::Value {
        let rising_bit = if is_along_row { Tape::SLIDES_BIT } else { Tape::CROSSES_BIT };
        if fits && self.bounds[slope].lie_within(0, 1) {
            return self.builder.ins().ishl_imm_u(slope, i64::from(rising_bit));
        }
        let rises = self.builder.ins().icmp_imm_s(IntCC::Equal, slope, 1);
        let width = self.constant(width);
        let (to_top, to_bottom) =
            (self.builder.ins().isub(width, above), self.builder.ins().iadd_imm_u(above, 1));
        let positions = self.builder.ins().select(rises, to_top, to_bottom);
        self.shorten_run_if(slope, positions);
        let [rising, falling, still] =
            [1 << rising_bit, 1 << Tape::CROSSES_BIT, 0].map(|bits| self.constant(bits));
        let moving = self.builder.ins().select(rises, rising, falling);
        self.builder.ins().select(slope, moving, still)
    }
}
