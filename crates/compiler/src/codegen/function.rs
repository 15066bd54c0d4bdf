//! Native functions: what each is for, what it captures, and the author's functions.

use std::collections::{BTreeSet, HashMap};

use bestchance_lang::program::{FunctionId, LocalId, Operation, RuleId};
use bestchance_lang::{FaultKind, Span, Type};
use cranelift_codegen::ir::{self, Block, InstBuilder};
use cranelift_module::FuncId;

use super::cache::KEY_WORDS;
use super::emitter::{Emitter, Frame};
use super::iteration::Walk;
use super::turn::Sequel;
use super::value::{Form, Word};
use super::{Unit, too_large};
use crate::ir::flow::{for_each_expr, may_loop, size};
use crate::ir::{Clause, Expr, ExprKind, Function, Local, Statement};
use crate::runtime::Service;

/// The largest function that is inlined, in expressions.
const INLINED_SIZE: usize = 200;
/// Arguments of no more bits come again and again.
const FEW_BITS: u32 = 16;
/// The most words that a native function takes.
const MOST_WORDS: usize = 10_000;

/// Whether looking a call up is likely to beat running it: the function has a `for`, or it may
/// walk a sequence that is on the heap. A lookup would end the run of an argument that slides.
fn is_worth_remembering(function: &Function, arguments: &[Form]) -> bool {
    let is_loop = |statement: &Statement| matches!(statement, Statement::For(..));
    let is_on_heap = |(form, local): (&Form, &Local)| {
        matches!(form, Form::Word(Word::Live(_))) && local.ty.collection().is_some()
    };
    let mut walks = false;
    for_each_expr(&function.body, &mut |expr| walks |= may_loop(expr));
    let is_slow = function.body.iter().any(|statement| statement.holds(is_loop))
        || walks && arguments.iter().zip(&function.locals).any(is_on_heap);
    let key_words: usize = arguments.iter().map(|form| form.parts().len()).sum();
    is_slow && key_words <= KEY_WORDS && !arguments.iter().any(Form::slides)
}

/// Whether `function` divides numbers that it works out, which would end the run of any that slides.
fn divides(function: &Function) -> bool {
    fn within(expr: &Expr) -> bool {
        let is_worked_out = |it: &Expr| !matches!(it.kind, ExprKind::Literal(_));
        matches!(expr.kind, ExprKind::Apply(Operation::Divide, _))
            && expr.operands().all(is_worked_out)
            || expr.operands().any(within)
    }
    let mut found = false;
    for_each_expr(&function.body, &mut |expr| found |= within(expr));
    found
}

/// What a native function does.
pub enum Body<'p> {
    /// Writes the turn of a rule, by one of its bodies.
    Turn(RuleId, &'p [Statement]),
    /// Writes the rest of a turn, which several branches share.
    Rest(&'p [Statement], Sequel),
    /// Gives the result of the author's function, or its distribution if it rolls.
    Function(FunctionId),
    /// Gives the distribution of an expression.
    Draw(&'p Expr),
    /// Gives the distribution of the list that these clauses and this body generate.
    DrawList(&'p [Clause], &'p Expr),
}

/// A native function that is declared and waits for its code.
pub struct Job<'p> {
    pub id: FuncId,
    pub span: Span,
    pub locals: &'p [Local],
    /// The locals that it starts with. Its parameters stand for their parts, in order.
    given: Vec<(LocalId, Form)>,
    body: Body<'p>,
}

impl Job<'_> {
    pub fn words(&self) -> usize {
        self.given.iter().map(|(_, form)| form.parts().len()).sum()
    }
}

/// A native function that continues the present frame.
#[derive(Clone)]
pub struct Closure {
    pub id: FuncId,
    pub captured: Vec<LocalId>,
}

impl<'p> Unit<'p> {
    pub fn declare(
        &mut self,
        locals: &'p [Local],
        given: Vec<(LocalId, Form)>,
        body: Body<'p>,
    ) -> FuncId {
        let span = match body {
            Body::Turn(id, _) => self.program.rules[id.0].span,
            Body::Function(id) => self.program.functions[id.0].span,
            Body::Draw(expr) | Body::DrawList(_, expr) => expr.span,
            Body::Rest(block, _) => {
                block.iter().find_map(|it| Some(it.exprs().first()?.span)).unwrap_or_default()
            }
        };
        let mut job = Job { id: FuncId::from_u32(0), span, locals, given, body };
        if job.words() > MOST_WORDS {
            self.halt.get_or_insert_with(too_large);
        }
        job.id = self.module.declare(job.words());
        self.jobs.push_back(job);
        self.jobs[self.jobs.len() - 1].id
    }
}

impl<'p> Emitter<'_, 'p> {
    pub fn job(&mut self, job: Job<'p>, parameters: &[ir::Value]) {
        let mut unused = parameters.iter();
        for (local, mut form) in job.given {
            let parts = form.words_mut().into_iter().flat_map(Word::parts_mut);
            parts.zip(&mut unused).for_each(|(part, parameter)| *part = *parameter);
            self.frame.values.insert(local, form);
        }
        match job.body {
            Body::Turn(rule, body) => self.turn(rule, body),
            Body::Rest(block, sequel) => self.rest_of_turn(block, &sequel),
            Body::Function(id) if self.unit.program.functions[id.0].rolls => {
                self.tabulate(job.id, parameters, |this| this.function_body(id));
            }
            Body::Function(id) => {
                self.tick(Word::Known(1));
                let result = self.function_body(id);
                if self.unit.program.functions[id.0].result.collection().is_some() {
                    let length = self.short_forms(&result).map(|items| (id, items.len()));
                    self.unit.result_lengths.extend(length);
                }
                let result = self.boxed_value(&result);
                self.builder.ins().return_(&[result]);
            }
            Body::Draw(expr) => self.tabulate(job.id, parameters, |this| this.expr(expr)),
            Body::DrawList(clauses, body) => self.tabulate(job.id, parameters, |this| {
                let first = this.expr(clauses[0].expr());
                this.generate(clauses, first, body)
            }),
        }
    }

    /// Declares a function that does `body` with those of the locals `read` that are set now.
    pub fn closure(&mut self, read: BTreeSet<LocalId>, body: Body<'p>) -> Closure {
        let set = |local| Some((local, self.frame.values.get(&local)?.clone()));
        let given: Vec<_> = read.into_iter().filter_map(set).collect();
        let captured = given.iter().map(|(local, _)| *local).collect();
        Closure { id: self.unit.declare(self.frame.declared, given, body), captured }
    }

    /// What to pass to `closure`.
    pub fn captured_words(&self, closure: &Closure) -> Vec<ir::Value> {
        closure.captured.iter().flat_map(|local| self.frame.values[local].parts()).collect()
    }

    /// The result of a function that does not roll.
    pub fn plain_call(&mut self, id: FunctionId, arguments: Vec<Form>) -> Form {
        let function = &self.unit.program.functions[id.0];
        let mut expressions = 0;
        for_each_expr(&function.body, &mut |expr| expressions += size(expr));
        // Inlined code that folds away leaves no instruction, so it is charged for here.
        self.unit.instructions += 1 + expressions / 8;
        let parts = arguments.iter().flat_map(Form::parts);
        let bits: u32 = parts.map(|it| self.bounds[it].bits().unwrap_or(u64::BITS)).sum();
        // Fractions are slow to reduce.
        let is_table = function.result == Type::Fraction
            && (1..=FEW_BITS).contains(&bits)
            && (divides(function) || !arguments.iter().any(Form::slides));
        if is_table || is_worth_remembering(function, &arguments) {
            return self.remembered_call(id, &arguments);
        }
        if expressions > INLINED_SIZE || !self.is_roomy() {
            return self.native_call(id, &arguments).into();
        }
        let values: HashMap<_, _> = (0..).map(LocalId).zip(arguments).collect();
        let outer =
            std::mem::replace(&mut self.frame, Frame { declared: &function.locals, values });
        let result = self.function_body(id);
        self.frame = outer;
        result
    }

    /// The result of a function that does not roll, from a cache. A result whose length is always
    /// the same comes back to registers, so the function is compiled now to find that out.
    fn remembered_call(&mut self, id: FunctionId, arguments: &[Form]) -> Form {
        let result = self.cached_call(id, arguments);
        let native = self.unit.functions[&id];
        if self.unit.halt.is_none()
            && let Some(job) = self.unit.jobs.pop_back_if(|job| job.id == native)
        {
            let mut workspace = super::workspace();
            self.unit.halt = self.unit.define(job, &mut workspace).err();
        }
        let Some(&length) = self.unit.result_lengths.get(&id) else { return result.into() };
        let address = self.heap_address(result);
        Form::Items((1..=length).map(|index| Word::Live(self.load(address, index))).collect())
    }

    /// The result of a function that does not roll, or the distribution of one that does.
    pub fn native_call(&mut self, id: FunctionId, arguments: &[Form]) -> ir::Value {
        let words: Vec<_> = arguments.iter().map(|argument| self.boxed_value(argument)).collect();
        if !self.unit.functions.contains_key(&id) {
            let given = (0..).map(LocalId).zip(words.iter().copied().map(Form::from)).collect();
            let locals = &self.unit.program.functions[id.0].locals;
            let native = self.unit.declare(locals, given, Body::Function(id));
            self.unit.functions.insert(id, native);
        }
        self.call(self.unit.functions[&id], &words)
    }

    fn function_body(&mut self, id: FunctionId) -> Form {
        let function = &self.unit.program.functions[id.0];
        let mut returns = Vec::new();
        if self.function_block(&function.body, &mut returns) {
            let never = self.fail(FaultKind::NoReturn, function.span);
            match returns.is_empty() {
                true => return never.into(),
                false => self.jump(self.exit),
            }
        }
        self.merge(returns, &function.result)
    }

    /// Fails. The code after it, which may use the word given, never runs.
    pub fn fail(&mut self, kind: FaultKind, span: Span) -> ir::Value {
        self.request(Service::Fail(kind), span, &[])
    }

    /// Returns whether the block can run to its end, where generation then stands.
    fn function_block(&mut self, block: &'p [Statement], returns: &mut Vec<(Block, Form)>) -> bool {
        block.iter().all(|statement| match statement {
            Statement::Let(local, value) | Statement::Assign(local, value) => {
                let value = self.expr(value);
                self.frame.values.insert(*local, value);
                true
            }
            Statement::Return(value) => {
                let value = self.expr(value);
                returns.push(self.arm(value));
                false
            }
            Statement::If(condition, then, otherwise) => {
                let condition = self.word(condition);
                if let Word::Known(truth) = condition {
                    return self.function_block(if truth != 0 { then } else { otherwise }, returns);
                }
                let (joined, mut reached) = (self.builder.create_block(), false);
                let carried = self.carry(statement);
                self.either(condition, |this, holds| {
                    this.pick_up(&carried);
                    if this.function_block(if holds { then } else { otherwise }, returns) {
                        this.put_down(&carried);
                        this.jump(joined);
                        reached = true;
                    }
                });
                if reached {
                    self.builder.switch_to_block(joined);
                    self.pick_up(&carried);
                }
                reached
            }
            Statement::For(clauses, body) => {
                self.repeat(statement, clauses, body, returns);
                true
            }
            _ => unreachable!("a function holds no other statement"),
        })
    }

    /// A `for` loop, or the part of it from `clauses` on. Each clause may read what earlier
    /// rounds have assigned.
    fn repeat(
        &mut self,
        whole: &'p Statement,
        clauses: &'p [Clause],
        body: &'p [Statement],
        returns: &mut Vec<(Block, Form)>,
    ) {
        let (first, further) = (self.expr(clauses[0].expr()), &clauses[1..]);
        let carried = self.carry(whole);
        self.each_from(&clauses[..1], first, Walk::Looped, &mut |this, ()| {
            this.pick_up(&carried);
            if !further.is_empty() {
                this.repeat(whole, further, body, returns);
            } else if !this.function_block(body, returns) {
                let unreachable = this.builder.create_block();
                return this.builder.switch_to_block(unreachable);
            }
            this.put_down(&carried);
        });
        self.pick_up(&carried);
    }
}
