//! Inline code for operations on compound values. The runtime has the slow twin of each.

use bestchance_lang::limits::saturated;
use bestchance_lang::program::Operation;
use bestchance_lang::{Collection, FaultKind, Span, Type, limits};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, StackSlotData, StackSlotKind, types};

use super::bounds::Bounds;
use super::emitter::Emitter;
use super::expression::is_integer;
use super::iteration::Walk;
use super::value::{Form, Word};
use crate::ir::Expr;
use crate::layout::SHORT;
use crate::runtime::Service;

/// A compound value whose items are read by a computed index.
#[derive(Clone, Copy)]
pub enum Indexed {
    /// The first item of a range.
    Range(ir::Value),
    /// The address of a copy on the stack.
    Stack(ir::Value),
    /// A handle.
    Heap(ir::Value),
}

fn items_form(items: Vec<ir::Value>) -> Form {
    Form::Items(items.into_iter().map(Word::Live).collect())
}

impl Emitter<'_, '_> {
    pub fn range(&mut self, low: &Form, high: &Form, span: Span) -> Form {
        let (low, high) = (self.boxed(low), self.boxed(high));
        if let (Word::Known(first), Word::Known(last)) = (low, high) {
            let length = (i128::from(last as i64) - i128::from(first as i64) + 1).max(0);
            if length <= limits::ITEMS as i128 {
                return Form::Range([low, Word::Known(length as u64)]);
            }
        }
        let (first, last, zero) = (self.value(low), self.value(high), self.constant(0));
        let any = self.builder.ins().icmp(IntCC::SignedLessThanOrEqual, first, last);
        let gap = self.builder.ins().isub(last, first);
        let most = limits::ITEMS as i64;
        let wide = self.builder.ins().icmp_imm_u(IntCC::UnsignedGreaterThanOrEqual, gap, most);
        let too_large = self.builder.ins().band(any, wide);
        self.fail_if(too_large, Service::Fail(FaultKind::TooLarge), span, &[]);
        let length = self.builder.ins().iadd_imm_u(gap, 1);
        Form::Range([low, Word::Live(self.builder.ins().select(any, length, zero))])
    }

    pub fn length(&mut self, form: &Form) -> Word {
        match *form {
            Form::Items(ref items) => Word::Known(items.len() as u64),
            Form::Nested(ref items) => Word::Known(items.len() as u64),
            Form::Range([_, length]) => length,
            Form::Mask(mask) => Word::Live(self.mask_length(mask)),
            Form::Counts(lanes, counts) => Word::Live(self.counts_length(lanes, counts)),
            Form::Word(Word::Known(handle)) => {
                Word::Known(self.unit.runtime.heap.items(handle).len() as u64)
            }
            Form::Word(handle) => {
                let handle = self.value(handle);
                let address = self.heap_address(handle);
                let length = self.load(address, 0);
                Word::Live(self.bounded(length, Bounds::new(0, i64::MAX)))
            }
        }
    }

    pub fn indexed(&mut self, form: &Form) -> Indexed {
        match form {
            Form::Range([low, _]) => Indexed::Range(self.value(*low)),
            Form::Items(items) if !form.is_known() => {
                let data =
                    StackSlotData::new(StackSlotKind::ExplicitSlot, 8 * items.len() as u32, 3);
                let slot = self.builder.create_sized_stack_slot(data);
                let address = self.builder.ins().stack_addr(types::I64, slot, 0);
                for (index, item) in items.iter().enumerate() {
                    let item = self.value(*item);
                    self.store(item, address, index);
                }
                Indexed::Stack(address)
            }
            _ => Indexed::Heap(self.boxed_value(form)),
        }
    }

    /// The item at `index`, which the code has checked.
    pub fn item(&mut self, indexed: Indexed, index: ir::Value) -> ir::Value {
        let (base, first) = match indexed {
            Indexed::Range(low) => return self.counted(low, index),
            Indexed::Stack(address) => (address, 0),
            Indexed::Heap(handle) => (self.heap_address(handle), 1),
        };
        let address = self.offset(base, index);
        self.load(address, first)
    }

    /// The number `steps` above `low`, which is known not to overflow.
    pub fn counted(&mut self, low: ir::Value, steps: ir::Value) -> ir::Value {
        let number = self.builder.ins().iadd(low, steps);
        let bounds = self.bounds[low].after(Operation::Add, self.bounds[steps]);
        self.bounded(number, bounds.unwrap_or_default())
    }

    /// `operation`, whose first operand is an `operand`, if it has inline code for these forms.
    pub fn on_compound(
        &mut self,
        operation: Operation,
        forms: &[Form],
        operand: &Type,
        expr: &Expr,
    ) -> Option<Form> {
        let special = self.on_counts(operation, forms);
        let special = special.or_else(|| self.on_masks(operation, forms, operand, expr));
        if let Some(result) = special.or_else(|| self.on_grid(operation, forms, expr)) {
            return Some(result);
        }
        let (first, span) = (&forms[0], expr.span);
        let of_integers = expr.ty.collection().is_some() && is_integer(expr.ty.part(0));
        let is_bag = expr.ty.collection() == Some(Collection::Bag);
        Some(match operation {
            Operation::Len => self.length(first).into(),
            Operation::Index => self.index(first, &forms[1], operand, span),
            Operation::Equal => self.equal(first, &forms[1]).into(),
            Operation::In => {
                let (items, wanted) = (self.short_values(&forms[1])?, self.boxed_value(first));
                self.contains(&items, wanted).into()
            }
            Operation::Sum | Operation::Min | Operation::Max if expr.ty == Type::Int => {
                if let Some(items) = self.short_values(first).filter(|items| !items.is_empty()) {
                    let total =
                        items.into_iter().reduce(|a, b| self.combined(operation, a, b, span));
                    return total.map(Form::from);
                }
                let total = self.start_total(operation);
                self.for_each_item(first, Walk::Unrolled, &mut |this, item| {
                    this.add_to_total(&total, &item, span);
                });
                self.finish_total(&total, span).into()
            }
            Operation::Convert if is_bag && of_integers && operand.part(0) == expr.ty.part(0) => {
                let items = self.short_values(first)?;
                items_form(self.insert_all(Vec::new(), items))
            }
            Operation::Convert => return self.regrouped(first, operand, &expr.ty),
            Operation::Join if of_integers && expr.ty.collection() != Some(Collection::Set) => {
                let (left, right) = (self.short_values(first)?, self.short_values(&forms[1])?);
                match is_bag {
                    _ if left.len() + right.len() > SHORT => return None,
                    true => items_form(self.insert_all(left, right)),
                    false => items_form([left, right].concat()),
                }
            }
            Operation::Replace if *expr.ty.part(0) == Type::Int => {
                let bag = self.short_values(first).filter(|bag| !bag.is_empty())?;
                let (old, new) = (self.boxed_value(&forms[1]), self.boxed_value(&forms[2]));
                let others = self.remove(&bag, old, span);
                items_form(self.insert_all(others, vec![new]))
            }
            _ => return None,
        })
    }

    fn short_values(&mut self, form: &Form) -> Option<Vec<ir::Value>> {
        Some(self.short_items(form)?.into_iter().map(|item| self.value(item)).collect())
    }

    /// A conversion that keeps every item and its place.
    fn regrouped(&mut self, form: &Form, from: &Type, to: &Type) -> Option<Form> {
        let Type::Sequence(_, item) = from else { return None };
        let keeps = match to {
            Type::Sequence(Collection::List, same) => same == item,
            Type::Tuple(parts) => self.length(form) == Word::Known(parts.len() as u64),
            _ => false,
        };
        keeps.then(|| match form {
            Form::Mask(_) => self.boxed(form).into(),
            _ => form.clone(),
        })
    }

    fn index(&mut self, whole: &Form, index: &Form, ty: &Type, span: Span) -> Form {
        let index = self.boxed(index);
        if let Word::Known(index) = index
            && let Some(item) =
                self.short_forms(whole).and_then(|items| items.into_iter().nth(saturated(index)))
        {
            return item;
        }
        // The types alone keep any other index in range.
        if ty.collection().is_some() {
            self.check_index(whole, index, span);
        }
        let (indexed, place) = (self.indexed(whole), self.value(index));
        self.item(indexed, place).into()
    }

    /// Fails unless the sequence `whole` has an item at `index`.
    pub fn check_index(&mut self, whole: &Form, index: Word, span: Span) {
        let length = self.length(whole);
        let (place, end) = (self.value(index), self.value(length));
        let outside = self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, place, end);
        self.fail_if(outside, Service::BadIndex, span, &[index, length]);
    }

    fn equal(&mut self, left: &Form, right: &Form) -> ir::Value {
        let (Some(left), Some(right)) = (self.short_values(left), self.short_values(right)) else {
            let (left, right) = (self.boxed_value(left), self.boxed_value(right));
            return self.compare(IntCC::Equal, left, right);
        };
        let same_length = self.constant(u64::from(left.len() == right.len()));
        left.into_iter().zip(right).fold(same_length, |so_far, (a, b)| {
            let same = self.compare(IntCC::Equal, a, b);
            self.builder.ins().band(so_far, same)
        })
    }

    fn contains(&mut self, items: &[ir::Value], wanted: ir::Value) -> ir::Value {
        items.iter().fold(self.constant(0), |found, &item| {
            let same = self.compare(IntCC::Equal, item, wanted);
            self.builder.ins().bor(found, same)
        })
    }

    /// `bag` without one copy of `old`. From that copy on, each item gives way to the next.
    fn remove(&mut self, bag: &[ir::Value], old: ir::Value, span: Span) -> Vec<ir::Value> {
        let found = self.contains(bag, old);
        let missing = self.builder.ins().icmp_imm_u(IntCC::Equal, found, 0);
        self.fail_if(missing, Service::Missing, span, &[Word::Live(old)]);
        let kept = |pair: &[ir::Value]| {
            let stays = self.builder.ins().icmp(IntCC::SignedGreaterThan, pair[0], old);
            self.builder.ins().select(stays, pair[0], pair[1])
        };
        bag.windows(2).map(kept).collect()
    }

    /// `bag` with the `others` sorted in, without a branch.
    fn insert_all(&mut self, mut bag: Vec<ir::Value>, others: Vec<ir::Value>) -> Vec<ir::Value> {
        for mut sinking in others {
            for item in &mut bag {
                let higher = self.builder.ins().smax(*item, sinking);
                sinking = self.builder.ins().smin(*item, sinking);
                *item = higher;
            }
            bag.push(sinking);
        }
        bag
    }
}
