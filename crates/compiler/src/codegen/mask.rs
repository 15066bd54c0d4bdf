//! Inline code for sets of integers, which it keeps as masks. The runtime's `masks` module defines
//! them. A negative mask stands for a set with an item too large for a bit, and takes a slow path.

use bestchance_lang::program::Operation;
use bestchance_lang::{Collection, Span, Type};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, Block, InstBuilder, types};

use super::bounds::Bounds;
use super::emitter::Emitter;
use super::expression::is_integer;
use super::sequence::Indexed;
use super::value::{Form, Word};
use crate::ir::Expr;
use crate::runtime::{HIGHEST_MEMBER, Service};

fn masked(mask: ir::Value) -> Form {
    Form::Mask(Word::Live(mask))
}

impl Emitter<'_, '_> {
    /// The mask of a set of integers.
    pub fn mask(&mut self, set: &Form) -> ir::Value {
        let mask = match set {
            Form::Mask(mask) => *mask,
            _ => self.cached_request(Service::Mask, Span::default(), std::slice::from_ref(set)),
        };
        self.value(mask)
    }

    /// `usual`, unless `mask` is negative: then what the code of `slow` gives. If it never is,
    /// `bounds` gives those of `usual` from the number of bits in the mask.
    fn unless_on_heap(
        &mut self,
        mask: ir::Value,
        (usual, bounds): (ir::Value, fn(u32) -> Bounds),
        slow: impl FnOnce(&mut Self) -> ir::Value,
    ) -> ir::Value {
        if let Some(bits) = self.bounds[mask].bits() {
            return self.bounded(usual, bounds(bits));
        }
        let is_slow = self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, mask, 0);
        self.rarely_instead(usual, is_slow, slow)
    }

    /// `operation`, whose first operand is an `operand`, if masks make it cheap.
    pub fn on_masks(
        &mut self,
        operation: Operation,
        forms: &[Form],
        operand: &Type,
        expr: &Expr,
    ) -> Option<Form> {
        let has_mask = forms.iter().any(|form| matches!(form, Form::Mask(_)));
        Some(match operation {
            Operation::Convert if expr.ty.collection() == Some(Collection::Set) => {
                let item = expr.ty.part(0);
                let items = self
                    .short_items(&forms[0])
                    .filter(|_| is_integer(item) && item == operand.part(0))?;
                masked(self.mask_of_items(&items, operand, expr))
            }
            Operation::In if is_integer(operand) => {
                self.is_member(&forms[0], &forms[1], expr.span)?.into()
            }
            Operation::Equal if has_mask => {
                let (left, right) = (self.mask(&forms[0]), self.mask(&forms[1]));
                self.compare(IntCC::Equal, left, right).into()
            }
            Operation::Join | Operation::Without if has_mask => {
                let (left, right) = (self.mask(&forms[0]), self.mask(&forms[1]));
                let both = self.builder.ins().bor(left, right);
                let usual = match operation {
                    Operation::Join => both,
                    _ => self.builder.ins().bxor(both, right),
                };
                let bits = self.bounds[left].or(self.bounds[right]).bits();
                self.bounded(both, bits.map(Bounds::of_bits).unwrap_or_default());
                let result = self.unless_on_heap(both, (usual, Bounds::of_bits), |this| {
                    let service = Service::OnMasks(operation, expr.ty.clone());
                    this.request(service, expr.span, &[left, right].map(Word::Live))
                });
                let kept = self.bounds[left].bits().filter(|_| operation == Operation::Without);
                masked(self.bounded(result, kept.map(Bounds::of_bits).unwrap_or_default()))
            }
            _ => return None,
        })
    }

    /// The mask of the set `expr`, which is converted from the `items` of an `operand`.
    fn mask_of_items(&mut self, items: &[Word], operand: &Type, expr: &Expr) -> ir::Value {
        let (one, mut bits) = (self.constant(1), self.constant(0));
        let (mut highest, mut bounds) = (None, Bounds::new(0, 0));
        for &item in items {
            let item = self.value(item);
            let bit = self.builder.ins().ishl(one, item);
            bits = self.builder.ins().bor(bits, bit);
            highest = Some(highest.map_or(item, |other| self.builder.ins().umax(other, item)));
            bounds = bounds.or(self.bounds[item]);
        }
        let Some(highest) = highest.filter(|_| !bounds.lie_within(0, HIGHEST_MEMBER as i64)) else {
            return self.bounded(bits, Bounds::of_bits(bounds.high as u32 + 1));
        };
        let is_slow = self.builder.ins().icmp_imm_u(
            IntCC::UnsignedGreaterThan,
            highest,
            HIGHEST_MEMBER as i64,
        );
        self.rarely_instead(bits, is_slow, |this| {
            let (list, service) = (
                this.gather(items),
                Service::Apply(Operation::Convert, operand.clone(), expr.ty.clone()),
            );
            let set = this.request(service, expr.span, &[list]);
            this.request(Service::Mask, expr.span, &[Word::Live(set)])
        })
    }

    /// Whether a mask, or a constant sequence that has one, holds the integer `item`.
    fn is_member(&mut self, item: &Form, sequence: &Form, span: Span) -> Option<ir::Value> {
        let mask = match *sequence {
            Form::Mask(mask) => self.value(mask),
            _ if sequence.is_known() => {
                let handle = self.boxed(sequence).known()?;
                let mask = i64::try_from(self.unit.runtime.mask(handle)).ok()?;
                self.constant(mask as u64)
            }
            _ => return None,
        };
        let (item, beyond) = (self.boxed_value(item), self.constant(HIGHEST_MEMBER + 1));
        let place = match self.bounds[item].lie_within(0, HIGHEST_MEMBER as i64) {
            true => item,
            false => self.builder.ins().umin(item, beyond),
        };
        let shifted = self.builder.ins().ushr(mask, place);
        let usual = self.builder.ins().band_imm_u(shifted, 1);
        Some(self.unless_on_heap(mask, (usual, |_| Bounds::TRUTH), |this| {
            let words = [item, this.builder.ins().bnot(mask)].map(Word::Live);
            this.request(Service::Apply(Operation::In, Type::Int, Type::Bool), span, &words)
        }))
    }

    pub fn mask_length(&mut self, mask: Word) -> ir::Value {
        let mask = self.value(mask);
        let usual = self.builder.ins().popcnt(mask);
        self.unless_on_heap(mask, (usual, |bits| Bounds::new(0, bits.into())), |this| {
            let handle = this.builder.ins().bnot(mask);
            let address = this.heap_address(handle);
            this.load(address, 0)
        })
    }

    /// The item at `index` of the set with this mask, of which `rest` has the bits from there on.
    pub fn mask_item(&mut self, mask: ir::Value, rest: ir::Value, index: ir::Value) -> ir::Value {
        let usual = self.builder.ins().ctz(rest);
        self.unless_on_heap(mask, (usual, |bits| Bounds::new(0, i64::from(bits) - 1)), |this| {
            let handle = this.builder.ins().bnot(mask);
            this.item(Indexed::Heap(handle), index)
        })
    }

    /// As [`merge`](Self::merge), for sets of integers.
    pub fn merge_masks(&mut self, arms: Vec<(Block, Form)>) -> Form {
        let joined = self.builder.create_block();
        let merged = self.builder.append_block_param(joined, types::I64);
        let mut passed = Vec::new();
        for (tail, set) in arms {
            self.builder.switch_to_block(tail);
            let mask = self.mask(&set);
            self.jump_with(joined, vec![mask], &mut passed);
        }
        self.enter(joined, &passed);
        masked(merged)
    }
}
