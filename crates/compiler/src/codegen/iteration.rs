//! Loops: over the items of a sequence, and through the clauses of a generator, a `for` or a move.

use bestchance_lang::{Collection, Value};
use std::collections::BTreeSet;

use bestchance_lang::program::{LocalId, Operation};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, Block, InstBuilder, types};

use super::bounds::Bounds;
use super::emitter::Emitter;
use super::too_large;
use super::value::{Form, Word};
use crate::ir::flow::reads;
use crate::ir::{Clause, Expr, ExprKind};
use crate::runtime::Service;

/// The deepest nest of loops in one function. Register allocation takes time in the cube of it.
const MOST_LOOPS: usize = 256;
/// A loop's rounds are counted against the clock this many at a time, and the rest before it starts.
const ROUNDS_PER_TICK: i64 = 1 << 10;

/// How a loop is generated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Walk {
    /// The body's code is generated once.
    Looped,
    /// The body's code may be generated again for each item of a short sequence.
    Unrolled,
    /// As `Looped`, and equal items count once.
    Distinct,
}

pub type Visit<'v, 'u, 'p, T> = &'v mut dyn FnMut(&mut Emitter<'u, 'p>, T);

impl<'u, 'p> Emitter<'u, 'p> {
    /// Opens a loop from `first` up to, not with, `end`, and stands in its body. Returns the
    /// index, the block that starts the next round, and the block after the loop, which `after`
    /// fills and must end if it is given.
    pub fn open_loop(
        &mut self,
        first: ir::Value,
        end: ir::Value,
        after: Option<&mut dyn FnMut(&mut Self)>,
    ) -> (ir::Value, Block, Block) {
        self.open_loops += 1;
        if self.open_loops > MOST_LOOPS {
            self.unit.halt.get_or_insert_with(too_large);
        }
        let [head, body, next, finished] = [(); 4].map(|()| self.builder.create_block());
        let index = self.builder.append_block_param(head, types::I64);
        self.builder.ins().jump(head, &[first.into()]);
        self.builder.switch_to_block(head);
        let more = self.builder.ins().icmp(IntCC::UnsignedLessThan, index, end);
        self.builder.ins().brif(more, body, &[], finished, &[]);
        self.builder.switch_to_block(next);
        let following = self.builder.ins().iadd_imm_u(index, 1);
        self.builder.ins().jump(head, &[following.into()]);
        if let Some(after) = after {
            self.builder.switch_to_block(finished);
            after(self);
        }
        self.builder.switch_to_block(body);
        // After its last round the index equals `end`, but only the body reads it.
        if let Bounds { low: 0.., high } = self.bounds[end] {
            self.bounded(index, Bounds::new(0, high - 1));
        }
        (index, next, finished)
    }

    /// Runs `visit` on each item. With [`Walk::Distinct`], equal items must be neighbours.
    pub fn for_each_item(&mut self, form: &Form, walk: Walk, visit: Visit<'_, 'u, 'p, Form>) {
        if let Some(items) = self.unrolled(form, walk) {
            return items.into_iter().for_each(|item| visit(self, item));
        }
        if let Form::Mask(mask) = form {
            return self.for_each_member(*mask, visit);
        } else if let Form::Counts(lanes, counts) = *form {
            return self.for_each_counted((lanes, counts), walk, visit);
        }
        let (length, indexed) = (self.length(form), self.indexed(form));
        let (zero, end) = (self.constant(0), self.value(length));
        let outer_loops = self.open_loops;
        if !matches!(form, Form::Items(_)) || walk != Walk::Distinct {
            let odd_rounds = self.builder.ins().band_imm_u(end, ROUNDS_PER_TICK - 1);
            self.tick(Word::Live(odd_rounds));
        }
        let (index, next, finished) = self.open_loop(zero, end, None);
        if !self.bounds[end].lie_within(0, ROUNDS_PER_TICK - 1) {
            let round = self.builder.ins().band_imm_u(index, ROUNDS_PER_TICK - 1);
            let is_due = self.builder.ins().icmp_imm_u(IntCC::Equal, round, ROUNDS_PER_TICK - 1);
            self.rarely(is_due, |this| this.tick(Word::Known(ROUNDS_PER_TICK as u64)));
        }
        let item = self.item(indexed, index);
        if walk == Walk::Distinct {
            let is_later = self.compare(IntCC::NotEqual, index, zero);
            let before = self.builder.ins().isub(index, is_later);
            let previous = self.item(indexed, before);
            let same = self.compare(IntCC::Equal, previous, item);
            let repeats = self.builder.ins().band(is_later, same);
            self.leave_if(repeats, next);
        }
        visit(self, item.into());
        self.jump(next);
        self.builder.switch_to_block(finished);
        self.open_loops = outer_loops;
    }

    fn for_each_member(&mut self, mask: Word, visit: Visit<'_, 'u, 'p, Form>) {
        let (zero, end, mask) = (self.constant(0), self.mask_length(mask), self.value(mask));
        let (outer_loops, rest) = (self.open_loops, self.builder.declare_var(types::I64));
        self.builder.def_var(rest, mask);
        self.tick(Word::Live(end));
        let (index, next, finished) = self.open_loop(zero, end, None);
        let bits = self.builder.use_var(rest);
        let below = self.builder.ins().iadd_imm_s(bits, -1);
        let later = self.builder.ins().band(bits, below);
        self.builder.def_var(rest, later);
        let item = self.mask_item(mask, bits, index);
        visit(self, item.into());
        self.jump(next);
        self.builder.switch_to_block(finished);
        self.open_loops = outer_loops;
    }

    /// The items of `form`, if code is to be generated for each.
    pub fn unrolled(&mut self, form: &Form, walk: Walk) -> Option<Vec<Form>> {
        let items = self.short_forms(form).filter(|_| walk == Walk::Unrolled && self.is_roomy())?;
        // Unrolled code that folds away leaves no instruction, so it is charged for here.
        self.unit.instructions += items.len();
        Some(items)
    }

    /// Runs `visit` for each way through `clauses`.
    pub fn each(&mut self, clauses: &'p [Clause], walk: Walk, visit: Visit<'_, 'u, 'p, ()>) {
        match clauses.first() {
            None => visit(self, ()),
            Some(clause) => {
                let first = self.expr(clause.expr());
                self.each_from(clauses, first, walk, visit);
            }
        }
    }

    /// As [`each`](Self::each), given the value of the first clause's expression.
    pub fn each_from(
        &mut self,
        clauses: &'p [Clause],
        first: Form,
        walk: Walk,
        visit: Visit<'_, 'u, 'p, ()>,
    ) {
        let further = &clauses[1..];
        match &clauses[0] {
            Clause::Let(local, _) => {
                self.frame.values.insert(*local, first);
                self.each(further, walk, visit);
            }
            Clause::If(_) => match self.boxed(&first) {
                Word::Known(0) => {}
                Word::Known(_) => self.each(further, walk, visit),
                holds => {
                    let (holds, skipped) = (self.value(holds), self.builder.create_block());
                    self.leave_unless(holds, skipped);
                    self.each(further, walk, visit);
                    self.jump(skipped);
                    self.builder.switch_to_block(skipped);
                }
            },
            Clause::For(local, source) => {
                let (items, own_walk) = match walk {
                    Walk::Distinct => self.without_repeats(first, source),
                    _ => (first, walk),
                };
                let early = self.early_filter(*local, further, walk);
                self.for_each_item(&items, own_walk, &mut |this, item| {
                    this.frame.values.insert(*local, item);
                    match early {
                        Some((_, rest)) => {
                            let holds = this.expr(rest);
                            this.each_from(further, holds, walk, visit);
                        }
                        None => this.each(further, walk, visit),
                    }
                });
                if let Some((skipped, _)) = early {
                    self.jump(skipped);
                    self.builder.switch_to_block(skipped);
                }
            }
        }
    }

    /// For a loop whose filter is `a and b`, where `a` is the same in every round: skips the loop
    /// unless `a` holds. Gives the block that this leads to, and `b`.
    fn early_filter(
        &mut self,
        local: LocalId,
        further: &'p [Clause],
        walk: Walk,
    ) -> Option<(Block, &'p Expr)> {
        let Clause::If(Expr { kind: ExprKind::If(parts), .. }) = further.first()? else {
            return None;
        };
        let ([first, rest, otherwise], mut read) = (&**parts, BTreeSet::new());
        reads(first, &mut read);
        let is_and = matches!(otherwise.kind, ExprKind::Literal(Value::Int(0)));
        if walk == Walk::Unrolled || !is_and || read.contains(&local) || !self.is_harmless(first) {
            return None;
        }
        let (holds, skipped) = (self.word(first), self.builder.create_block());
        let holds = self.value(holds);
        self.leave_unless(holds, skipped);
        Some((skipped, rest))
    }

    /// The items of `source` and a walk over them that together give each item once.
    fn without_repeats(&mut self, items: Form, source: &Expr) -> (Form, Walk) {
        match (source.ty.collection(), &source.kind, &items) {
            (Some(Collection::Bag), ..) => (items, Walk::Distinct),
            (Some(Collection::Set), ..)
            | (_, ExprKind::Apply(Operation::Subsets, _), _)
            | (.., Form::Range(_)) => (items, Walk::Looped),
            _ => {
                (self.cached_request(Service::Distinct, source.span, &[items]).into(), Walk::Looped)
            }
        }
    }
}
