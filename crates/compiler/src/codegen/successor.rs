//! Code that checks the fields of a `goto`, and writes the next position's key.

use std::collections::BTreeMap;
use std::mem::offset_of;

use bestchance_lang::program::RuleId;
use bestchance_lang::{Span, Type};
use bestchance_solver::{Kind, Tape};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder};

use super::emitter::Emitter;
use super::position::{is_in_registers, is_masked};
use super::value::{Form, Word};
use crate::ir::Goto;
use crate::layout::{FieldLayout, Slot};
use crate::native::Registers;
use crate::runtime::{Service, TapeService};

/// A successor, with some of its fields written.
struct Successor {
    rule: RuleId,
    key: Vec<ir::Value>,
    /// Bits that come straight from the present key. For a word of that, a word of the new key and
    /// a rotation: which bits of the former go so.
    copied: BTreeMap<(ir::Value, usize, u32), u64>,
    /// The bits of its head that say how it moves along a run.
    motion: ir::Value,
}

impl<'p> Emitter<'_, 'p> {
    /// Adds the node for `goto`, with the next position's key.
    pub fn write_goto(&mut self, goto: &'p Goto) {
        let values = self.exprs(&goto.fields);
        let layout = self.unit.layout.clone();
        let rule = &layout.rules[goto.rule.0];
        let mut key = vec![self.constant(0); layout.key_words];
        key[0] = self.constant(goto.rule.0 as u64);
        let motion = self.constant(0);
        let (mut next, mut by_request) =
            (Successor { rule: goto.rule, key, copied: BTreeMap::new(), motion }, Vec::new());
        for (index, (field, value)) in rule.fields.iter().zip(&values).enumerate() {
            let items = match field.field.ty.is_compound() {
                true => {
                    self.short_items(value).filter(|items| field.field.admits_length(items.len()))
                }
                false => Some(vec![self.boxed(value)]),
            };
            let span = goto.fields[index].span;
            if let Some(items) = items.filter(|_| is_in_registers(field)) {
                self.write_items(&mut next, index, items, span);
            } else if is_masked(field) {
                self.write_mask(&mut next, index, value, span);
            } else if let Some((lanes, piece)) = field.lanes.zip(field.pieces().next()) {
                let packed = self.pack_counts((goto.rule, index), lanes, value, span);
                self.write_bits(&mut next, piece, packed);
            } else if let Some(slot) = field.narrow() {
                let service = Service::PackWord(goto.rule, index);
                let packed = self.cached_request(service, span, std::slice::from_ref(value));
                let packed = self.value(packed);
                self.write_bits(&mut next, slot, packed);
            } else {
                by_request.push((TapeService::Pack(goto.rule, index), span, self.boxed(value)));
            }
        }
        let Successor { mut key, copied, motion, .. } = next;
        for ((source, word, rotation), mask) in copied {
            let bits = self.builder.ins().band_imm_s(source, mask as i64);
            let moved = self.builder.ins().rotl_imm_u(bits, i64::from(rotation));
            key[word] = self.builder.ins().bor(key[word], moved);
        }
        let mut cursor = self.register(offset_of!(Registers, cursor));
        for (index, word) in key.into_iter().enumerate() {
            self.store(word, cursor, Tape::PAYLOAD + index);
        }
        for (service, span, sequence) in by_request {
            self.request(Service::Tape(service), span, &[sequence]);
            cursor = self.register(offset_of!(Registers, cursor));
        }
        let kind = if goto.passes { Kind::Pass } else { Kind::Goto };
        let head = self.builder.ins().bor_imm_u(motion, kind as i64);
        self.finish_node(head, cursor);
    }

    /// Writes the field at `index`, which is a single value or has these few items.
    fn write_items(&mut self, next: &mut Successor, index: usize, items: Vec<Word>, span: Span) {
        let layout = self.unit.layout.clone();
        let rule = &layout.rules[next.rule.0];
        let field = &rule.fields[index];
        for (place, slot) in field.slots.iter().enumerate() {
            let failure = Service::OutOfRange(next.rule, index);
            let (value, slope) = match items.get(place) {
                None => (self.constant(field.low() as u64), None),
                Some(&Word::Sliding([value, slope])) if field.field.ty == Type::Int => {
                    (value, Some(slope))
                }
                Some(&item) => (self.value(item), None),
            };
            let fits = field
                .field
                .range
                .is_none_or(|(low, high)| self.bounds[value].lie_within(low, high));
            if place < items.len() && !fits {
                self.check_range(value, slope, field, failure, span);
            }
            let above = self.builder.ins().iadd_imm_s(value, field.low().wrapping_neg());
            if let Some(slope) = slope {
                let is_along_row = rule.row_field == Some(index);
                let motion = self.motion([above, slope], field.width, fits, is_along_row);
                next.motion = self.builder.ins().bor(next.motion, motion);
            }
            if !self.copy(next, value, *slot) {
                let shifted = self.builder.ins().ishl_imm_u(above, i64::from(slot.shift));
                next.key[slot.word] = self.builder.ins().bor(next.key[slot.word], shifted);
            }
        }
    }

    fn write_mask(&mut self, next: &mut Successor, index: usize, set: &Form, span: Span) {
        let layout = self.unit.layout.clone();
        let (field, mask) = (&layout.rules[next.rule.0].fields[index], self.mask(set));
        let allowed = ((1u64 << field.width) - 1) << field.low();
        let outside = self.builder.ins().band_imm_s(mask, !allowed as i64);
        if field.low() > 0 || !self.bounds[mask].lie_within(0, allowed as i64) {
            self.fail_if(
                outside,
                Service::SetOutOfRange(next.rule, index),
                span,
                &[Word::Live(mask)],
            );
        }
        let mut rest = self.builder.ins().ushr_imm_u(mask, field.low());

        if field
            .narrow()
            .is_some_and(|slot| self.copy(next, mask, Slot { low: field.low(), ..slot }))
        {
            return;
        }
        for piece in field.pieces() {
            self.write_bits(next, piece, rest);
            rest = self.builder.ins().ushr_imm_u(rest, i64::from(piece.bits));
        }
    }

    /// Fills `slot` from the present key, if `value` came from a slot like it there.
    fn copy(&mut self, next: &mut Successor, value: ir::Value, slot: Slot) -> bool {
        let is_alike = |(_, own): &&(_, Slot)| (own.bits, own.low) == (slot.bits, slot.low);
        let Some(&(source, own)) = self.origins.get(&value).filter(is_alike) else { return false };
        let rotation = slot.shift.wrapping_sub(own.shift) % u64::BITS;
        *next.copied.entry((source, slot.word, rotation)).or_default() |= own.mask() << own.shift;
        true
    }

    /// Fills `slot` with the lowest of `bits`.
    fn write_bits(&mut self, next: &mut Successor, slot: Slot, bits: ir::Value) {
        let own = self.builder.ins().band_imm_s(bits, slot.mask() as i64);
        let shifted = self.builder.ins().ishl_imm_u(own, i64::from(slot.shift));
        next.key[slot.word] = self.builder.ins().bor(next.key[slot.word], shifted);
    }

    fn check_range(
        &mut self,
        item: ir::Value,
        slope: Option<ir::Value>,
        field: &FieldLayout,
        failure: Service,
        span: Span,
    ) {
        let Some((low, high)) = field.field.range else { return };
        let above = self.builder.ins().iadd_imm_s(item, low.wrapping_neg());
        let most = self.constant(high.abs_diff(low));
        let outside = match low <= high {
            true => self.builder.ins().icmp(IntCC::UnsignedGreaterThan, above, most),
            false => self.constant(1),
        };
        let Some(slope) = slope else {
            return self.fail_if(outside, failure, span, &[Word::Live(item)]);
        };
        self.rarely(outside, |this| {
            // This ends the run where the item would come back into its range.
            let [low, high] = [low, high].map(|end| Word::Known(end as u64));
            this.sliding_within(Word::Sliding([item, slope]), low, high);
            this.request(failure, span, &[Word::Live(item)]);
        });
    }
}
