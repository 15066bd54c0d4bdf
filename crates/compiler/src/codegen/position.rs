//! Code that reads a position from its key, and writes nodes on the tape.

use std::mem::offset_of;

use bestchance_lang::program::{LocalId, RuleId};
use bestchance_lang::{Collection, Span};
use bestchance_solver::{Kind, Tape};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder};

use super::bounds::Bounds;
use super::emitter::Emitter;
use super::value::{Form, Word};
use crate::layout::{FieldLayout, SHORT, Slot};
use crate::native::Registers;
use crate::runtime::{HIGHEST_MEMBER, Service, TapeService};

pub fn is_in_registers(layout: &FieldLayout) -> bool {
    layout.field.collection() != Some(Collection::Set)
        && layout.lanes.is_none()
        && layout.slots.len() <= SHORT
}

/// Whether the field is a set that always has a mask of bits.
pub fn is_masked(layout: &FieldLayout) -> bool {
    let fits = |(low, high)| 0 <= low && low <= high && high <= HIGHEST_MEMBER as i64;
    layout.field.collection() == Some(Collection::Set) && layout.field.range.is_some_and(fits)
}

impl Emitter<'_, '_> {
    /// Sets the locals that are the fields of `rule`.
    pub fn read_fields(&mut self, rule: RuleId) {
        let layout = self.unit.layout.clone();
        let address = self.register(offset_of!(Registers, key));
        let key: Vec<_> = (0..layout.key_words).map(|word| self.load(address, word)).collect();
        for (index, field) in layout.rules[rule.0].fields.iter().enumerate() {
            let form = if is_masked(field) {
                self.read_mask(field, &key)
            } else if let Some((lanes, piece)) = field.lanes.zip(field.pieces().next()) {
                let shifted =
                    self.builder.ins().ushr_imm_u(key[piece.word], i64::from(piece.shift));
                let word = self.builder.ins().band_imm_s(shifted, piece.mask() as i64);
                self.counts(lanes, word)
            } else if !is_in_registers(field) || field.field.shortest.is_some() {
                let service = Service::Tape(TapeService::Unpack(rule, index));
                let unpack = |this: &mut Self| this.request(service, field.field.span, &[]);
                match field.narrow().map(|slot| self.read_bits(slot, &key)) {
                    Some(bits) => self.cached(&[bits], unpack).into(),
                    None => unpack(self).into(),
                }
            } else if field.field.ty.is_compound() {
                let read = |slot: &Slot| Word::Live(self.read_item(field, *slot, &key));
                Form::Items(field.slots.iter().map(read).collect())
            } else if layout.rules[rule.0].row_field == Some(index) {
                Word::Sliding([self.read_item(field, field.slots[0], &key), self.constant(1)])
                    .into()
            } else {
                self.read_item(field, field.slots[0], &key).into()
            };
            self.frame.values.insert(LocalId(index), form);
        }
    }

    fn read_mask(&mut self, field: &FieldLayout, key: &[ir::Value]) -> Form {
        let (mut mask, mut lowest) = (self.constant(0), field.low());
        for piece in field.pieces() {
            let bits = self.read_bits(piece, key);
            let members = self.builder.ins().ishl_imm_u(bits, lowest);
            mask = self.builder.ins().bor(mask, members);
            lowest += i64::from(piece.bits);
        }
        if let Some(slot) = field.narrow() {
            self.origins.insert(mask, (key[slot.word], Slot { low: field.low(), ..slot }));
        }
        Form::Mask(Word::Live(self.bounded(mask, Bounds::of_bits(lowest as u32))))
    }

    fn read_item(&mut self, field: &FieldLayout, slot: Slot, key: &[ir::Value]) -> ir::Value {
        let above = self.read_bits(slot, key);
        let item = self.builder.ins().iadd_imm_s(above, slot.low);
        self.origins.insert(item, (key[slot.word], slot));
        self.bounded(
            item,
            field.field.range.map(|(low, high)| Bounds::new(low, high)).unwrap_or_default(),
        )
    }

    fn read_bits(&mut self, slot: Slot, key: &[ir::Value]) -> ir::Value {
        let shifted = self.builder.ins().ushr_imm_u(key[slot.word], i64::from(slot.shift));
        let bits = self.builder.ins().band_imm_s(shifted, slot.mask() as i64);
        self.bounded(bits, Bounds::new(0, slot.mask() as i64))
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

    pub fn finish_node(&mut self, head: ir::Value, cursor: ir::Value) {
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
}
