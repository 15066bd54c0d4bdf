//! Code that reads a position from its key, and writes nodes on the tape.

use std::mem::offset_of;

use bestchance_lang::program::{Goto, LocalId, RuleId};
use bestchance_lang::{Collection, Span};
use bestchance_solver::{Kind, Tape};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder};

use super::emitter::Emitter;
use super::value::{Form, SHORT, Word};
use crate::layout::{FieldLayout, NARROW_BITS, Slot};
use crate::native::Registers;
use crate::runtime::{HIGHEST_MEMBER, Service, TapeService};

fn is_in_registers(layout: &FieldLayout) -> bool {
    layout.field.collection() != Some(Collection::Set) && layout.slots.len() <= SHORT
}

/// Whether the field is a set that always has a mask of bits.
fn is_masked(layout: &FieldLayout) -> bool {
    let fits = |(low, high)| 0 <= low && low <= high && high <= HIGHEST_MEMBER as i64;
    layout.field.collection() == Some(Collection::Set) && layout.field.range.is_some_and(fits)
}

/// A successor, with some of its fields written.
struct Successor {
    rule: RuleId,
    key: Vec<ir::Value>,
    cell: ir::Value,
    slides: ir::Value,
}

impl<'p> Emitter<'_, 'p> {
    /// Sets the locals that are the fields of `rule`.
    pub fn read_fields(&mut self, rule: RuleId) {
        let layout = self.unit.layout.clone();
        let key = self.register(offset_of!(Registers, key));
        for (index, field) in layout.rules[rule.0].fields.iter().enumerate() {
            let form = if is_masked(field) {
                self.read_mask(field, key)
            } else if !is_in_registers(field) || field.field.shortest.is_some() {
                let service = Service::Tape(TapeService::Unpack(rule, index));
                let unpack = |this: &mut Self| this.request(service, field.field.span, &[]);
                match field.narrow().map(|slot| self.read_slot(slot, key)) {
                    Some(bits) => self.cached_by(&[bits.into()], unpack).into(),
                    None => unpack(self).into(),
                }
            } else if field.field.ty.is_compound() {
                Form::Items(field.slots.iter().map(|slot| self.read_slot(*slot, key)).collect())
            } else if layout.rules[rule.0].row_field == Some(index) {
                let value = self.read_slot(field.slots[0], key);
                Word::Sliding([self.value(value), self.constant(1)]).into()
            } else {
                self.read_slot(field.slots[0], key).into()
            };
            self.frame.values.insert(LocalId(index), form);
        }
    }

    fn read_mask(&mut self, field: &FieldLayout, key: ir::Value) -> Form {
        let (mut mask, mut lowest) = (self.constant(0), field.low());
        for piece in field.pieces() {
            let bits = self.read_slot(piece, key);
            let bits = self.value(bits);
            let members = self.builder.ins().ishl_imm_u(bits, lowest);
            mask = self.builder.ins().bor(mask, members);
            lowest += i64::from(piece.bits);
        }
        Form::Mask(Word::Live(mask))
    }

    fn read_slot(&mut self, slot: Slot, key: ir::Value) -> Word {
        let word = self.load(key, slot.word);
        let shifted = self.builder.ins().ushr_imm_u(word, i64::from(slot.shift));
        let above = self.builder.ins().band_imm_s(shifted, slot.mask() as i64);
        Word::Live(self.builder.ins().iadd_imm_s(above, slot.low))
    }

    /// Adds a node whose payload is at most one word.
    pub fn write_node(&mut self, kind: Kind, tag: u64, payload: Option<Word>) {
        let cursor = self.register(offset_of!(Registers, cursor));
        if let Some(payload) = payload {
            let payload = self.value(payload);
            self.store(payload, cursor, Tape::PAYLOAD);
        }
        let head = self.constant(kind as u64 | (tag << Tape::TAG_SHIFT));
        self.finish_node(head, cursor);
    }

    fn node_bytes(&self) -> i64 {
        8 * (Tape::PAYLOAD + self.unit.layout.key_words) as i64
    }

    fn finish_node(&mut self, head: ir::Value, cursor: ir::Value) {
        self.store(head, cursor, 0);
        let node_bytes = self.node_bytes();
        let next = self.builder.ins().iadd_imm_s(cursor, node_bytes);
        self.set_register(offset_of!(Registers, cursor), next);
        let limit = self.register(offset_of!(Registers, limit));
        let is_full = self.builder.ins().icmp(IntCC::UnsignedGreaterThan, next, limit);
        self.rarely(is_full, |this| {
            this.request(Service::Tape(TapeService::Grow), Span::default(), &[]);
        });
    }

    /// Takes back the last node. Its weight stays, for the node that takes its place.
    pub fn unwrite_node(&mut self) {
        let (cursor, node_bytes) =
            (self.register(offset_of!(Registers, cursor)), self.node_bytes());
        let previous = self.builder.ins().iadd_imm_s(cursor, -node_bytes);
        self.set_register(offset_of!(Registers, cursor), previous);
    }

    /// Adds the node for `goto`, with the next position's key and cell.
    pub fn write_goto(&mut self, goto: &'p Goto) {
        let values = self.exprs(&goto.fields);
        let layout = self.unit.layout.clone();
        let rule = &layout.rules[goto.rule.0];
        let mut key = vec![self.constant(0); layout.key_words];
        key[0] = self.constant(goto.rule.0 as u64);
        let (cell, slides) = (self.constant(rule.first_cell), self.constant(0));
        let (mut next, mut by_request) =
            (Successor { rule: goto.rule, key, cell, slides }, Vec::new());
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
            } else if let Some(slot) = field.narrow() {
                let service = Service::PackNarrow(goto.rule, index);
                let packed = self.cached_request(service, span, std::slice::from_ref(value));
                let packed = self.value(packed);
                self.write_bits(&mut next, slot, packed);
                let cells = self.builder.ins().ushr_imm_u(packed, i64::from(NARROW_BITS));
                next.cell = self.builder.ins().iadd(next.cell, cells);
            } else {
                by_request.push((TapeService::Pack(goto.rule, index), span, self.boxed(value)));
            }
        }
        let Successor { key, mut cell, slides, .. } = next;
        let mut cursor = self.register(offset_of!(Registers, cursor));
        for (index, word) in key.into_iter().enumerate() {
            self.store(word, cursor, Tape::PAYLOAD + index);
        }
        for (service, span, sequence) in by_request {
            let cells = self.request(Service::Tape(service), span, &[sequence]);
            cell = self.builder.ins().iadd(cell, cells);
            cursor = self.register(offset_of!(Registers, cursor));
        }
        let tag = self.builder.ins().ishl_imm_u(cell, i64::from(Tape::TAG_SHIFT));
        let kind = if goto.passes { Kind::Pass } else { Kind::Goto };
        let flag = self.builder.ins().ishl_imm_u(slides, i64::from(Tape::SLIDES_BIT));
        let low_byte = self.builder.ins().bor_imm_u(flag, kind as i64);
        let head = self.builder.ins().bor(tag, low_byte);
        self.finish_node(head, cursor);
    }

    /// Writes the field at `index`, which is a single value or has these few items.
    fn write_items(&mut self, next: &mut Successor, index: usize, items: Vec<Word>, span: Span) {
        let layout = self.unit.layout.clone();
        let rule = &layout.rules[next.rule.0];
        let (field, mut rank) = (&rule.fields[index], self.constant(0));
        for (place, slot) in field.slots.iter().enumerate() {
            let failure = Service::OutOfRange(next.rule, index);
            let above = match items.get(place) {
                None => self.constant(0),
                Some(&Word::Sliding([value, slope])) if rule.row_field == Some(index) => {
                    let above = self.above_low(Word::Live(value), field, failure, span);
                    next.slides = self.slide_in_row(above, slope, field.width);
                    above
                }
                Some(&item) => self.above_low(item, field, failure, span),
            };
            let shifted = self.builder.ins().ishl_imm_u(above, i64::from(slot.shift));
            next.key[slot.word] = self.builder.ins().bor(next.key[slot.word], shifted);
            rank = self.ranked(rank, above, place, field);
        }
        let cells = self.builder.ins().imul_imm_u(rank, field.stride as i64);
        next.cell = self.builder.ins().iadd(next.cell, cells);
    }

    fn write_mask(&mut self, next: &mut Successor, index: usize, set: &Form, span: Span) {
        let layout = self.unit.layout.clone();
        let (field, mask) = (&layout.rules[next.rule.0].fields[index], self.mask(set));
        let allowed = ((1u64 << field.width) - 1) << field.low();
        let outside = self.builder.ins().band_imm_s(mask, !allowed as i64);
        self.fail_if(outside, Service::SetOutOfRange(next.rule, index), span, &[Word::Live(mask)]);
        let mut rest = self.builder.ins().ushr_imm_u(mask, field.low());
        let cells = self.builder.ins().imul_imm_u(rest, field.stride as i64);
        next.cell = self.builder.ins().iadd(next.cell, cells);
        for piece in field.pieces() {
            self.write_bits(next, piece, rest);
            rest = self.builder.ins().ushr_imm_u(rest, i64::from(piece.bits));
        }
    }

    /// Fills `slot` with the lowest of `bits`.
    fn write_bits(&mut self, next: &mut Successor, slot: Slot, bits: ir::Value) {
        let own = self.builder.ins().band_imm_s(bits, slot.mask() as i64);
        let shifted = self.builder.ins().ishl_imm_u(own, i64::from(slot.shift));
        next.key[slot.word] = self.builder.ins().bor(next.key[slot.word], shifted);
    }

    /// How far `item` is above the field's [`low`](FieldLayout::low). It fails outside the range.
    fn above_low(
        &mut self,
        item: Word,
        field: &FieldLayout,
        failure: Service,
        span: Span,
    ) -> ir::Value {
        let (value, low) = (self.value(item), self.constant(field.low() as u64));
        let above = self.builder.ins().isub(value, low);
        if let Some((low, high)) = field.field.range {
            let (least, most) = (self.constant(low as u64), self.constant(high.abs_diff(low)));
            let above = self.builder.ins().isub(value, least);
            let outside = match low <= high {
                true => self.builder.ins().icmp(IntCC::UnsignedGreaterThan, above, most),
                false => self.constant(1),
            };
            self.fail_if(outside, failure, span, &[item]);
        }
        above
    }

    /// The field's `rank` so far, with the item at `place` counted in.
    fn ranked(
        &mut self,
        rank: ir::Value,
        above: ir::Value,
        place: usize,
        field: &FieldLayout,
    ) -> ir::Value {
        let (so_far, own) = if field.ranks.is_empty() {
            (self.builder.ins().imul_imm_s(rank, field.width as i64), above)
        } else if place + 1 == field.slots.len() {
            (rank, above)
        } else {
            let row = self.constant(field.ranks[place * field.width as usize..].as_ptr() as u64);
            let address = self.offset(row, above);
            (rank, self.load(address, 0))
        };
        self.builder.ins().iadd(so_far, own)
    }
}
