//! Generators that do not roll for each item: their lists, and their totals.

use bestchance_lang::program::Operation;
use bestchance_lang::{FaultKind, Span, Type};
use cranelift_codegen::ir::{self, InstBuilder, types};
use cranelift_frontend::Variable;

use super::bounds::Bounds;
use super::emitter::Emitter;
use super::iteration::Walk;
use super::value::{Form, Word};
use crate::ir::flow::size;
use crate::ir::{Clause, Expr, ExprKind};
use crate::runtime::Service;

/// The largest generator that is unrolled, in expressions.
const UNROLLED_SIZE: usize = 60;

/// A generator's list so far.
enum Growing {
    Held(Vec<Form>),
    /// Among the runtime's pending items, from this mark on.
    Pushed(ir::Value),
}

/// The `Sum`, `Min` or `Max` of integers so far.
pub struct Total {
    operation: Operation,
    value: Variable,
    is_empty: Variable,
}

impl<'p> Emitter<'_, 'p> {
    fn generator_walk(clauses: &[Clause], body: &Expr) -> Walk {
        let expressions = clauses[1..].iter().map(Clause::expr).chain([body]).map(size);
        let is_small = expressions.sum::<usize>() <= UNROLLED_SIZE;
        let rolls = body.rolls || clauses[1..].iter().any(|clause| clause.expr().rolls);
        if is_small && !rolls { Walk::Unrolled } else { Walk::Looped }
    }

    /// The list of a generator, given the value of its first clause's expression.
    pub fn generate(&mut self, clauses: &'p [Clause], first: Form, body: &'p Expr) -> Form {
        let walk = Self::generator_walk(clauses, body);
        if let Some(selected) = self.selection(clauses, &first, body, walk) {
            return selected.into();
        }
        let mut list = Growing::Held(Vec::new());
        self.collect(clauses, first, body, walk, &mut list);
        match list {
            Growing::Held(items) => self.compound(items),
            Growing::Pushed(mark) => {
                self.request(Service::Finish, body.span, &[Word::Live(mark)]).into()
            }
        }
    }

    /// `[x for x in constants if filter]`, looked up by a bit for each item that passes.
    fn selection(
        &mut self,
        clauses: &'p [Clause],
        source: &Form,
        body: &Expr,
        walk: Walk,
    ) -> Option<Word> {
        let [Clause::For(local, _), Clause::If(filter)] = clauses else { return None };
        if !matches!(body.kind, ExprKind::Local(kept) if kept == *local) || !source.is_known() {
            return None;
        }
        let mut passed = Word::Known(0);
        for (place, item) in self.unrolled(source, walk)?.into_iter().enumerate() {
            self.frame.values.insert(*local, item);
            passed = match (passed, self.word(filter)) {
                (Word::Known(bits), Word::Known(truth)) => Word::Known(bits | truth << place),
                (bits, truth) => {
                    let (bits, truth) = (self.value(bits), self.value(truth));
                    let bit = self.builder.ins().ishl_imm_u(truth, place as i64);
                    let bits = self.builder.ins().bor(bits, bit);
                    Word::Live(self.bounded(bits, Bounds::of_bits(place as u32 + 1)))
                }
            };
        }
        Some(self.cached_request(Service::Select, body.span, &[source.clone(), passed.into()]))
    }

    /// Adds the generator's items to `list`. They stay in registers up to the first clause whose
    /// number of rounds only the running code knows.
    fn collect(
        &mut self,
        clauses: &'p [Clause],
        first: Form,
        body: &'p Expr,
        walk: Walk,
        list: &mut Growing,
    ) {
        let rounds = match (&clauses[0], &first) {
            (Clause::For(..), _) => self.unrolled(&first, walk),
            (Clause::If(_), Form::Word(Word::Known(0))) => Some(Vec::new()),
            (Clause::Let(..), _) | (_, Form::Word(Word::Known(_))) => Some(vec![first.clone()]),
            _ => None,
        };
        let Some(rounds) = rounds else {
            if let Growing::Held(items) = list {
                let items: Vec<_> = items.iter().map(|item| self.boxed(item)).collect();
                *list = Growing::Pushed(self.request(Service::Mark, body.span, &[]));
                self.push(&items);
            }
            return self.each_from(clauses, first, walk, &mut |this, ()| this.add_item(body, list));
        };
        for value in rounds {
            if let Clause::For(local, _) | Clause::Let(local, _) = clauses[0] {
                self.frame.values.insert(local, value);
            }
            match &clauses[1..] {
                [] => self.add_item(body, list),
                further => {
                    let first = self.expr(further[0].expr());
                    self.collect(further, first, body, walk, list);
                }
            }
        }
    }

    fn add_item(&mut self, body: &'p Expr, list: &mut Growing) {
        let item = self.expr(body);
        match list {
            Growing::Held(items) => items.push(item),
            Growing::Pushed(_) => {
                let item = self.boxed(&item);
                self.push(&[item]);
            }
        }
    }

    /// `expr`, which is `operation` on `items`, if that is a generator whose list is not needed.
    pub fn over_generator(
        &mut self,
        operation: Operation,
        items: &'p Expr,
        expr: &'p Expr,
    ) -> Option<Form> {
        let ExprKind::Generate(clauses, body) = &items.kind else { return None };
        if items.rolls_per_item() {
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
            let item = this.expr(body);
            this.add_to_total(&total, &item, expr.span);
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

    pub fn add_to_total(&mut self, total: &Total, item: &Form, span: Span) {
        let (so_far, item) = (self.builder.use_var(total.value), self.boxed_value(item));
        let value = self.combined(total.operation, so_far, item, span);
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
