//! Rolls: as loops in a turn, as single draws in a function that is being tabulated, and as
//! distributions that each call site keeps at hand.

use std::collections::BTreeSet;
use std::mem::offset_of;

use bestchance_lang::program::{FunctionId, Operation, Roll};
use bestchance_lang::{Collection, Span, Type};
use bestchance_solver::{Kind, Ratio, Tape};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, types};
use cranelift_module::FuncId;

use super::emitter::Emitter;
use super::function::Body;
use super::iteration::Walk;
use super::value::{Form, Word};
use crate::ir::flow::reads;
use crate::ir::{Clause, Expr, ExprKind};
use crate::native::Registers;
use crate::runtime::{Reducer, Service};

impl<'p> Emitter<'_, 'p> {
    /// Writes a `Roll` node, and opens the loop over its outcomes `first..end`. One by `odds` has a total, and may
    /// drift. Gives the outcome, and the block that ends the loop.
    pub fn open_roll(
        &mut self,
        [first, end]: [ir::Value; 2],
        odds: Option<[ir::Value; 2]>,
        span: Span,
    ) -> (ir::Value, ir::Block) {
        let done = self.done.expect("only a turn has rolls with branches");
        let (cursor, tag) =
            (self.register(offset_of!(Registers, cursor)), self.unit.rolls.len() as u64);
        let mut head = self.constant(Kind::Roll as u64 | (tag << Tape::TAG_SHIFT));
        if let Some([total, drifts]) = odds {
            self.store(total, cursor, Tape::PAYLOAD);
            let flag = self.builder.ins().ishl_imm_u(drifts, i64::from(Tape::SLIDES_BIT));
            head = self.builder.ins().bor(head, flag);
        }
        self.finish_node(head, cursor);
        self.unit.rolls.push(span);
        let mut close = |this: &mut Self| {
            this.write_node(Kind::Close, 0, None);
            this.jump(done);
        };
        let (index, next, finished) = self.open_loop(first, end, Some(&mut close));
        self.done = Some(next);
        (index, finished)
    }

    pub fn weigh_next_node(&mut self, weight: ir::Value) {
        let cursor = self.register(offset_of!(Registers, cursor));
        self.store(weight, cursor, Tape::WEIGHT);
    }

    /// An outcome of `distribution`.
    pub fn draw(&mut self, distribution: ir::Value, span: Span) -> ir::Value {
        if self.done.is_none() {
            return self.request(Service::Draw, span, &[Word::Live(distribution)]);
        }
        let address = self.heap_address(distribution);
        let (zero, words) = (self.constant(0), self.load(address, 0));
        let outcomes = self.builder.ins().ushr_imm_u(words, 1);
        let (outcome, _) = self.open_roll([zero, outcomes], None, span);
        let skipped = self.builder.ins().ishl_imm_u(outcome, 1);
        let address = self.heap_address(distribution);
        let address = self.offset(address, skipped);
        let (weight, value) = (self.load(address, 1), self.load(address, 2));
        self.weigh_next_node(weight);
        value
    }

    /// An outcome of a built-in roll. In a turn, the simplest need no stored distribution.
    pub fn roll(&mut self, roll: Roll, operands: &'p [Expr], span: Span) -> ir::Value {
        let forms = self.exprs(operands);
        if let (Roll::Item, &[Form::Counts(lanes, counts)], Some(_)) = (roll, &forms[..], self.done)
        {
            return self.draw_counted((lanes, counts), span);
        }
        let words = Vec::from_iter(forms.iter().map(|form| self.boxed(form)));
        match roll {
            Roll::Uniform if self.done.is_some() => {
                let faces = self.fold(Service::Faces, span, &words);
                let (zero, faces) = (self.constant(0), self.value(faces));
                let (face, _) = self.open_roll([zero, faces], None, span);
                let weight = self.builder.ins().bor_imm_u(faces, Ratio::small(1, 0).0 as i64);
                self.weigh_next_node(weight);
                let low = self.value(words[0]);
                self.counted(low, face)
            }
            Roll::Chance if self.done.is_some() => {
                let (chance, against) = (self.value(words[0]), self.complement(words[0], span));
                // Outcome 0 is true and outcome 1 is false. One of no weight is left out.
                let nothing = self.constant(Ratio::ZERO.0);
                let first = self.compare(IntCC::Equal, chance, nothing);
                let can_fail = self.compare(IntCC::NotEqual, against, nothing);
                let end = self.builder.ins().iadd_imm_u(can_fail, 1);
                let (outcome, _) = self.open_roll([first, end], None, span);
                let weight = self.builder.ins().select(outcome, against, chance);
                self.weigh_next_node(weight);
                self.builder.ins().bxor_imm_u(outcome, 1)
            }
            _ => {
                let distribution = self.roll_distribution(roll, words, span);
                self.draw(distribution, span)
            }
        }
    }

    /// One less `chance`, which must lie in 0..=1. A small fraction keeps its denominator.
    fn complement(&mut self, chance: Word, span: Span) -> ir::Value {
        if chance.known().is_some() {
            let rest = self.fold(Service::Complement, span, &[chance]);
            return self.value(rest);
        }
        let name = self.value(chance);
        let (above, below) = (
            self.builder.ins().sshr_imm_u(name, 32),
            self.builder.ins().band_imm_u(name, i64::from(u32::MAX)),
        );
        let rest = self.builder.ins().isub(below, above);
        let high = self.builder.ins().ishl_imm_u(rest, 32);
        let small = self.builder.ins().bor(high, below);
        // Both parts of the whole must be small, and a denominator of 0 marks a long fraction.
        let less = self.builder.ins().iadd_imm_s(below, -1);
        let parts = self.builder.ins().bor(above, rest);
        let parts = self.builder.ins().bor(parts, less);
        let is_other = self.builder.ins().ushr_imm_u(parts, 31);
        self.rarely_instead(small, is_other, |this| {
            this.request(Service::Complement, span, &[chance])
        })
    }

    fn roll_distribution(&mut self, roll: Roll, words: Vec<Word>, span: Span) -> ir::Value {
        let key = self.steady_words(&Form::Items(words.clone()));
        self.cached(&key, |this| this.request(Service::Roll(roll), span, &words))
    }

    /// The distribution of a call of a function that rolls, once its arguments have their values.
    pub fn call_distribution(&mut self, id: FunctionId, arguments: &'p [Expr]) -> ir::Value {
        let arguments = self.exprs(arguments);
        self.cached_call(id, &arguments)
    }

    /// The distribution of one of two expressions.
    pub fn select_distribution(&mut self, condition: Word, branches: [&'p Expr; 2]) -> ir::Value {
        let evaluate = |this: &mut Self, branch| this.distribution(branch).into();
        let handle = self.select(condition, branches, &Type::Int, evaluate);
        self.boxed_value(&handle)
    }

    /// The distribution of `expr`. This draws nothing and opens no loop.
    pub fn distribution(&mut self, expr: &'p Expr) -> ir::Value {
        let has_plain_operands = expr.operands().all(|operand| !operand.rolls);
        match &expr.kind {
            _ if !expr.rolls => {
                let value = self.word(expr);
                let certain = self.fold(Service::Certain, expr.span, &[value]);
                self.value(certain)
            }
            ExprKind::Roll(roll, operands) if has_plain_operands => {
                let words = operands.iter().map(|operand| self.word(operand)).collect();
                self.roll_distribution(*roll, words, expr.span)
            }
            ExprKind::Call(id, arguments) if has_plain_operands => {
                self.call_distribution(*id, arguments)
            }
            ExprKind::Outcome(distribution) => {
                let distribution = self.word(distribution);
                self.value(distribution)
            }
            ExprKind::Pool(operations, operands) => {
                let operands = self.exprs(&operands[..]);
                self.cached_by(&operands, |this| {
                    let words = Vec::from_iter(operands.iter().map(|form| this.boxed(form)));
                    this.request(Service::Pool(operations.clone()), expr.span, &words)
                })
            }
            ExprKind::If(parts) if !parts[0].rolls => {
                let condition = self.word(&parts[0]);
                self.select_distribution(condition, [&parts[1], &parts[2]])
            }
            _ => self.out_of_line([expr], Body::Draw(expr)),
        }
    }

    /// The distribution that a new function gives, which does `body` and evaluates `exprs`.
    fn out_of_line(
        &mut self,
        exprs: impl IntoIterator<Item = &'p Expr>,
        body: Body<'p>,
    ) -> ir::Value {
        let mut read = BTreeSet::new();
        exprs.into_iter().for_each(|expr| reads(expr, &mut read));
        let closure = self.closure(read, body);
        // A remembered distribution runs no code that could shorten the run.
        for local in &closure.captured {
            self.steady_words(&self.frame.values[local].clone());
        }
        let words = self.captured_words(&closure);
        self.cached(&words, |this| this.call(closure.id, &words))
    }

    /// `expr`, which is `operation` on a generator that rolls for each item, if less than the
    /// whole list need be kept. Twenty dice have 6^20 lists, but only 101 sums.
    pub fn reduce_drawn_items(
        &mut self,
        operation: Operation,
        items: &'p Expr,
        expr: &'p Expr,
    ) -> Option<Form> {
        let is_regrouping = expr.ty.collection().is_some() && expr.ty.part(0) == items.ty.part(0);
        match operation {
            Operation::Sum | Operation::Min | Operation::Max => {
                let reducer = Reducer::Number(operation, expr.ty.clone());
                let kept = self.draw_items(items, Some((reducer, expr.span))).into();
                let list = Type::sequence(Collection::List, expr.ty.clone());
                Some(self.operate(operation, &[kept], &list, expr))
            }
            Operation::Convert if is_regrouping => {
                let reducer = Reducer::Sequence(expr.ty.clone());
                Some(self.draw_items(items, Some((reducer, expr.span))).into())
            }
            _ => None,
        }
    }

    /// What a reducer keeps, by default the whole list, of a generator that rolls for each item.
    /// The items are independent, so their distributions are combined one at a time, once all of
    /// them are known and the outcomes can be counted.
    pub fn draw_items(&mut self, items: &'p Expr, reducer: Option<(Reducer, Span)>) -> ir::Value {
        let ExprKind::Generate(clauses, body) = &items.kind else { unreachable!("no generator") };
        let (reducer, span) = reducer.unwrap_or((Reducer::Sequence(items.ty.clone()), items.span));
        let plain = 1 + clauses[1..].iter().take_while(|clause| !clause.expr().rolls).count();
        let (looped, drawn) = clauses.split_at(plain);
        let first = self.expr(clauses[0].expr());
        let mark = self.request(Service::Mark, span, &[]);
        self.each_from(looped, first, Walk::Looped, &mut |this, ()| {
            let exprs = drawn.iter().map(Clause::expr).chain([&**body]);
            let next = match drawn {
                [] => this.distribution(body),
                _ => this.out_of_line(exprs, Body::DrawList(drawn, body)),
            };
            this.push(&[Word::Live(next)]);
        });
        let draws = self.request(Service::Finish, span, &[Word::Live(mark)]);
        let service = Service::Fold { reducer, single: drawn.is_empty() };
        let distribution = self.request(service, span, &[Word::Live(draws)]);
        self.draw(distribution, span)
    }

    /// The whole of a function that gives the distribution of what `run` computes.
    pub fn tabulate(
        &mut self,
        id: FuncId,
        parameters: &[ir::Value],
        run: impl FnOnce(&mut Self) -> Form,
    ) {
        let [again, finished] = [(); 2].map(|()| self.builder.create_block());
        let result = self.builder.append_block_param(finished, types::I64);
        let arguments: Vec<_> = parameters.iter().copied().map(Word::Live).collect();
        let subject = [Word::Known(id.as_u32().into()), self.gather(&arguments)];
        let known = self.request(Service::Recall, Span::default(), &subject);
        self.builder.ins().brif(known, finished, &[known.into()], again, &[]);
        self.builder.switch_to_block(again);
        let outcome = run(self);
        let outcome = self.boxed(&outcome);
        let complete = self.request(Service::Record, Span::default(), &[outcome]);
        self.builder.ins().brif(complete, finished, &[complete.into()], again, &[]);
        self.builder.switch_to_block(finished);
        self.builder.ins().return_(&[result]);
    }
}
