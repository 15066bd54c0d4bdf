//! Loops: over the items of a sequence, and through the clauses of a generator or a move.

use bestchance_lang::program::{Clause, Expr, ExprKind, Operation};
use bestchance_lang::{Collection, FaultKind, Span, Type};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, Block, InstBuilder, types};
use cranelift_frontend::Variable;

use super::analysis::size;
use super::chance::rolls_per_item;
use super::emitter::Emitter;
use super::too_large;
use super::value::{Form, Word};
use crate::runtime::Service;

/// The largest generator that is unrolled, in expressions.
const UNROLLED_SIZE: usize = 60;
/// The deepest nest of loops in one function. Register allocation takes time in the cube of it.
const MOST_LOOPS: usize = 256;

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

/// The `Sum`, `Min` or `Max` of integers so far.
pub struct Total {
    operation: Operation,
    value: Variable,
    is_empty: Variable,
}

type Visit<'v, 'u, 'p, T> = &'v mut dyn FnMut(&mut Emitter<'u, 'p>, T);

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
        (index, next, finished)
    }

    /// Runs `visit` on each item. With [`Walk::Distinct`], equal items must be neighbours.
    pub fn for_each_item(&mut self, form: &Form, walk: Walk, visit: Visit<'_, 'u, 'p, Word>) {
        if let Some(items) = self.unrolled(form, walk) {
            return items.into_iter().for_each(|item| visit(self, item));
        }
        let (length, indexed) = (self.length(form), self.indexed(form));
        let (zero, end) = (self.constant(0), self.value(length));
        let outer_loops = self.open_loops;
        let (index, next, finished) = self.open_loop(zero, end, None);
        if !matches!(form, Form::Items(_)) || walk != Walk::Distinct {
            self.tick();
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
        visit(self, Word::Live(item));
        self.jump(next);
        self.builder.switch_to_block(finished);
        self.open_loops = outer_loops;
    }

    fn unrolled(&mut self, form: &Form, walk: Walk) -> Option<Vec<Word>> {
        let items = self.short_items(form).filter(|_| walk == Walk::Unrolled && self.is_roomy())?;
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
                self.for_each_item(&items, own_walk, &mut |this, item| {
                    this.frame.values.insert(*local, item.into());
                    this.each(further, walk, visit);
                });
            }
        }
    }

    /// The items of `source` and a walk over them that together give each item once.
    fn without_repeats(&mut self, items: Form, source: &Expr) -> (Form, Walk) {
        match (source.ty.collection(), &source.kind, &items) {
            (Some(Collection::Bag), ..) => (items, Walk::Distinct),
            (Some(Collection::Set), ..)
            | (_, ExprKind::Apply(Operation::Subsets, _), _)
            | (.., Form::Range(_)) => (items, Walk::Looped),
            _ => {
                let list = self.boxed(&items);
                (self.fold(Service::Distinct, source.span, &[list]).into(), Walk::Looped)
            }
        }
    }

    fn generator_walk(clauses: &[Clause], body: &Expr) -> Walk {
        let expressions = clauses[1..].iter().map(Clause::expr).chain([body]).map(size);
        let is_small = expressions.sum::<usize>() <= UNROLLED_SIZE;
        let rolls = body.rolls || clauses[1..].iter().any(|clause| clause.expr().rolls);
        if is_small && !rolls { Walk::Unrolled } else { Walk::Looped }
    }

    /// The list of a generator, given the value of its first clause's expression.
    pub fn generate(&mut self, clauses: &'p [Clause], first: Form, body: &'p Expr) -> Form {
        let walk = Self::generator_walk(clauses, body);
        if let [Clause::For(local, _), lets @ ..] = clauses
            && lets.iter().all(|clause| matches!(clause, Clause::Let(..)))
            && let Some(sources) = self.unrolled(&first, walk)
        {
            let mut items = Vec::new();
            for source in sources {
                self.frame.values.insert(*local, source.into());
                self.each(lets, walk, &mut |this, ()| items.push(this.word(body)));
            }
            return Form::Items(items);
        }
        let mark = self.request(Service::Mark, body.span, &[]);
        self.each_from(clauses, first, walk, &mut |this, ()| {
            let item = this.word(body);
            this.request(Service::Push(1), body.span, &[item]);
        });
        self.request(Service::Finish, body.span, &[Word::Live(mark)]).into()
    }

    /// `expr`, which is `operation` on `items`, if that is a generator whose list is not needed.
    pub fn over_generator(
        &mut self,
        operation: Operation,
        items: &'p Expr,
        expr: &'p Expr,
    ) -> Option<Form> {
        let ExprKind::Generate(clauses, body) = &items.kind else { return None };
        if rolls_per_item(items) {
            return self.reduce_drawn_items(operation, items, expr);
        }
        if !matches!(operation, Operation::Sum | Operation::Min | Operation::Max)
            || expr.ty != Type::Int
        {
            return None;
        }
        let first = self.expr(clauses[0].expr());
        let total = self.start_total(operation);
        self.each_from(clauses, first, Self::generator_walk(clauses, body), &mut |this, ()| {
            let item = this.word(body);
            this.add_to_total(&total, item, expr.span);
        });
        Some(self.finish_total(&total, expr.span).into())
    }

    pub fn start_total(&mut self, operation: Operation) -> Total {
        let neutral = match operation {
            Operation::Min => i64::MAX,
            Operation::Max => i64::MIN,
            _ => 0,
        };
        let [value, is_empty] = [neutral as u64, 1].map(|initial| {
            let (variable, initial) =
                (self.builder.declare_var(types::I64), self.constant(initial));
            self.builder.def_var(variable, initial);
            variable
        });
        Total { operation, value, is_empty }
    }

    pub fn add_to_total(&mut self, total: &Total, item: Word, span: Span) {
        let (so_far, item) = (self.builder.use_var(total.value), self.value(item));
        let value = match total.operation {
            Operation::Min => self.builder.ins().smin(so_far, item),
            Operation::Max => self.builder.ins().smax(so_far, item),
            _ => self.checked(Operation::Add, so_far, item, span),
        };
        let no = self.constant(0);
        self.builder.def_var(total.value, value);
        self.builder.def_var(total.is_empty, no);
    }

    pub fn finish_total(&mut self, total: &Total, span: Span) -> ir::Value {
        if total.operation != Operation::Sum {
            let is_empty = self.builder.use_var(total.is_empty);
            self.fail_if(is_empty, Service::Fail(FaultKind::NoItems), span, &[]);
        }
        self.builder.use_var(total.value)
    }
}
