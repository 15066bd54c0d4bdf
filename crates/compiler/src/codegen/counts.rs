//! Inline code for bags that are kept as [counts](Lanes) in one word, as a deck of cards is. Whatever else is done
//! with one puts it on the heap first.

use bestchance_lang::program::{Operation, RuleId};
use bestchance_lang::{FaultKind, Span, Type};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, types};

use super::bounds::Bounds;
use super::emitter::Emitter;
use super::iteration::{Visit, Walk};
use super::value::{Form, Word};
use crate::layout::Lanes;
use crate::runtime::Service;

impl<'u, 'p> Emitter<'u, 'p> {
    /// The bag whose counts are the lowest bits of `word`, and which has no other bits.
    pub fn counts(&mut self, lanes: Lanes, word: ir::Value) -> Form {
        let bounds = Some(lanes.kinds * lanes.bits).filter(|&bits| bits < 63).map(Bounds::of_bits);
        Form::Counts(lanes, Word::Live(self.bounded(word, bounds.unwrap_or_default())))
    }

    pub fn counts_length(&mut self, lanes: Lanes, word: Word) -> ir::Value {
        let (word, mut length) = (self.value(word), self.constant(0));
        let ones = (0..lanes.kinds).fold(0u64, |ones, lane| ones | 1 << (lane * lanes.bits));
        for bit in 0..lanes.bits {
            let plane = self.builder.ins().band_imm_s(word, (ones << bit) as i64);
            let count = self.builder.ins().popcnt(plane);
            let part = self.builder.ins().ishl_imm_u(count, i64::from(bit));
            length = self.builder.ins().iadd(length, part);
        }
        self.bounded(length, Bounds::new(0, lanes.most_items as i64))
    }

    /// The copies of `item`, and the lowest bit of its lane if it has any.
    fn copies(&mut self, (lanes, word): (Lanes, ir::Value), item: ir::Value) -> [ir::Value; 2] {
        let lane = self.builder.ins().iadd_imm_s(item, lanes.low.wrapping_neg());
        let shift = self.builder.ins().imul_imm_u(lane, i64::from(lanes.bits));
        let shifted = self.builder.ins().ushr(word, shift);
        let mut copies = self.builder.ins().band_imm_s(shifted, lanes.most_copies() as i64);
        if !self.bounds[item].lie_within(lanes.low, lanes.high()) {
            let has_lane = self.builder.ins().icmp_imm_u(
                IntCC::UnsignedLessThan,
                lane,
                i64::from(lanes.kinds),
            );
            let none = self.constant(0);
            copies = self.builder.ins().select(has_lane, copies, none);
        }
        [self.bounded(copies, Bounds::new(0, lanes.most_copies() as i64)), shift]
    }

    /// `operation` on these `forms`, if counts make it cheap.
    pub fn on_counts(&mut self, operation: Operation, forms: &[Form]) -> Option<Form> {
        match (operation, forms) {
            (Operation::In, [item, Form::Counts(lanes, word)]) => {
                let (word, item, zero) =
                    (self.value(*word), self.boxed_value(item), self.constant(0));
                let [copies, _] = self.copies((*lanes, word), item);
                Some(self.compare(IntCC::NotEqual, copies, zero).into())
            }
            (Operation::Without, [Form::Counts(lanes, word), taken]) => {
                let (word, left) = (self.value(*word), self.builder.declare_var(types::I64));
                self.builder.def_var(left, word);
                self.for_each_item(taken, Walk::Unrolled, &mut |this, item| {
                    let (word, item, zero) =
                        (this.builder.use_var(left), this.boxed_value(&item), this.constant(0));
                    let [copies, shift] = this.copies((*lanes, word), item);
                    let has_one = this.compare(IntCC::NotEqual, copies, zero);
                    let one = this.builder.ins().ishl(has_one, shift);
                    let less = this.builder.ins().isub(word, one);
                    this.builder.def_var(left, less);
                });
                let left = self.builder.use_var(left);
                Some(self.counts(*lanes, left))
            }
            _ => None,
        }
    }

    /// The item of the lane at `index` from the highest, and its copies. A bag lists its items in that order.
    fn pile(&mut self, (lanes, word): (Lanes, ir::Value), index: ir::Value) -> [ir::Value; 2] {
        let high = self.constant(lanes.high() as u64);
        let item = self.builder.ins().isub(high, index);
        let item = self.bounded(item, Bounds::new(lanes.low, lanes.high()));
        [item, self.copies((lanes, word), item)[0]]
    }

    /// As [`for_each_item`](Self::for_each_item).
    pub fn for_each_counted(
        &mut self,
        (lanes, word): (Lanes, Word),
        walk: Walk,
        visit: Visit<'_, 'u, 'p, Form>,
    ) {
        let (word, zero, kinds) =
            (self.value(word), self.constant(0), self.constant(lanes.kinds.into()));
        let outer_loops = self.open_loops;
        self.tick(Word::Known(lanes.most_items as u64));
        let (index, mut next, finished) = self.open_loop(zero, kinds, None);
        let [item, copies] = self.pile((lanes, word), index);
        if walk == Walk::Distinct {
            self.leave_unless(copies, next);
        } else {
            let next_pile = next;
            (_, next, _) = self.open_loop(zero, copies, Some(&mut |this| this.jump(next_pile)));
        }
        visit(self, item.into());
        self.jump(next);
        self.builder.switch_to_block(finished);
        self.open_loops = outer_loops;
    }

    /// In a turn: an item that is drawn from the bag.
    pub fn draw_counted(&mut self, (lanes, word): (Lanes, Word), span: Span) -> ir::Value {
        let (length, word) = (self.counts_length(lanes, word), self.value(word));
        let (zero, kinds) = (self.constant(0), self.constant(lanes.kinds.into()));
        let is_empty = self.compare(IntCC::Equal, length, zero);
        self.fail_if(is_empty, Service::Fail(FaultKind::BadDraw(1, 0)), span, &[]);
        let (index, _) = self.open_roll([zero, kinds], None, span);
        let [item, copies] = self.pile((lanes, word), index);
        self.leave_unless(copies, self.done.expect("a roll is open"));
        let divide = Service::Apply(Operation::Divide, Type::Int, Type::Fraction);
        let weight = self.cached_request(divide, span, &[copies.into(), length.into()]);
        let weight = self.value(weight);
        self.weigh_next_node(weight);
        item
    }

    /// The bits of the field at `index` of `rule`, which has these `lanes`, when it is `bag`.
    pub fn pack_counts(
        &mut self,
        (rule, index): (RuleId, usize),
        lanes: Lanes,
        bag: &Form,
        span: Span,
    ) -> ir::Value {
        let (service, layout) = (Service::PackWord(rule, index), self.unit.layout.clone());
        let (own, word) = match *bag {
            Form::Counts(own, word) if own == Lanes { most_items: own.most_items, ..lanes } => {
                (own, word)
            }
            _ => {
                let packed = self.cached_request(service, span, std::slice::from_ref(bag));
                return self.value(packed);
            }
        };
        let fewest = layout.rules[rule.0].fields[index].field.shortest.unwrap_or(lanes.most_items);
        if fewest > 0 || own.most_items > lanes.most_items {
            let length = self.counts_length(own, word);
            let above = self.builder.ins().iadd_imm_s(length, -(fewest as i64));
            let most = (lanes.most_items - fewest) as i64;
            let is_wrong = self.builder.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, above, most);
            self.rarely(is_wrong, |this| {
                let boxed = this.boxed(bag);
                this.request(service, span, &[boxed]);
            });
        }
        self.value(word)
    }
}
