//! The statements of a turn.

use std::collections::BTreeSet;
use std::mem::offset_of;

use bestchance_lang::program::{LocalId, Operation, RuleId};
use bestchance_lang::{FaultKind, Span, Type, Value};
use bestchance_solver::Kind;
use cranelift_codegen::ir::{Block, types};

use super::emitter::Emitter;
use super::function::{Body, Closure};
use super::iteration::Walk;
use super::value::{Form, Word};
use crate::ir::flow::{Onward, after_blocks_of, for_each_expr, reads};
use crate::ir::{Choose, Expr, ExprKind, Statement};
use crate::native::Registers;
use crate::runtime::{Remark, Service, TapeService};

/// After a roll this many loops deep, the rest of the turn gets a function of its own.
const SPLIT_LOOPS: usize = 32;

/// What happens when a block runs to its end.
#[derive(Clone)]
pub enum Sequel {
    /// Play goes on at this block. No roll or move has been opened on the way.
    Join(Block),
    /// This function writes the rest of the turn.
    Call(Closure),
    /// That was the end of the position written here.
    Fail(Span),
}

impl<'p> Emitter<'_, 'p> {
    pub fn turn(&mut self, id: RuleId, body: &'p [Statement]) {
        self.read_fields(id);
        self.rest_of_turn(body, &Sequel::Fail(self.unit.program.rules[id.0].span));
    }

    pub fn rest_of_turn(&mut self, block: &'p [Statement], sequel: &Sequel) {
        self.block(block, sequel, self.exit);
    }

    fn tree_done(&mut self) {
        self.jump(self.done.expect("a turn knows where to go when its tree is complete"));
    }

    /// Generates `block` and its sequel, with every path ended. A complete tree goes to `done`.
    fn block(&mut self, block: &'p [Statement], sequel: &Sequel, done: Block) {
        let outer_loops = self.open_loops;
        self.done = Some(done);
        self.statements(block, sequel);
        self.open_loops = outer_loops;
    }

    fn statements(&mut self, block: &'p [Statement], sequel: &Sequel) {
        let outer_loops = self.open_loops;
        for (index, statement) in block.iter().enumerate() {
            // Once a roll of this block is open, a `Join` cannot follow, so the rest may move.
            if self.open_loops > outer_loops.max(SPLIT_LOOPS) {
                let rest = self.shared_rest(&block[index..], sequel);
                return self.statements(&[], &Sequel::Call(rest));
            }
            match statement {
                Statement::Let(local, value) => {
                    let value = self.expr(value);
                    self.frame.values.insert(*local, value);
                    if self.frame.declared[local.0].rolled {
                        self.describe(|this| this.note_local(Remark::Roll, *local));
                    }
                }
                Statement::Score(amount) => self.score(amount),
                Statement::Goto(goto) => {
                    self.write_goto(goto);
                    return self.tree_done();
                }
                Statement::FinalFields(fields) => self.final_fields(fields),
                Statement::Finish(payoff) => {
                    let payoff = self.literal(&Value::from(payoff.clone()));
                    self.write_node(Kind::End, 0, Some(payoff));
                    return self.tree_done();
                }
                Statement::Settle(worth) => {
                    let word = self.word(worth);
                    let payoff = self.fold(Service::Worth, worth.span, &[word]);
                    self.write_node(Kind::End, 0, Some(payoff));
                    return self.tree_done();
                }
                Statement::Unknown(ends) => {
                    let words = [self.word(&ends[0]), self.word(&ends[1])];
                    let payoff = self.fold(Service::Unknown, ends[0].span.to(ends[1].span), &words);
                    self.write_node(Kind::End, 0, Some(payoff));
                    return self.tree_done();
                }
                Statement::If(..) | Statement::Choose(_) => {
                    if !self.branching(statement, &block[index + 1..], sequel) {
                        return;
                    }
                }
                Statement::Assign(..) | Statement::For(..) | Statement::Return(_) => {
                    unreachable!("only a function holds these")
                }
            }
        }
        match sequel {
            Sequel::Join(joined) => return self.jump(*joined),
            Sequel::Call(closure) => self.call(closure.id, &self.captured_words(closure)),
            Sequel::Fail(span) => self.fail(FaultKind::NoResult, *span),
        };
        self.tree_done();
    }

    /// Generates an `if` or a `choose`. Returns whether `rest` and `sequel` are still to follow.
    fn branching(
        &mut self,
        statement: &'p Statement,
        rest: &'p [Statement],
        sequel: &Sequel,
    ) -> bool {
        let (own_sequel, joined) = match after_blocks_of(statement) {
            _ if rest.is_empty() => (sequel.clone(), None),
            Onward::Never => (sequel.clone(), None),
            Onward::Straight => {
                let joined = self.builder.create_block();
                (Sequel::Join(joined), Some(joined))
            }
            // A copy of the rest inside each loop would double the code at every such statement.
            Onward::Branched => (Sequel::Call(self.shared_rest(rest, sequel)), None),
        };
        let condition = match statement {
            Statement::If(condition, ..) => self.word(condition),
            _ => Word::Known(0),
        };
        let done = self.done.expect("a turn knows where to go when its tree is complete");
        match statement {
            Statement::If(_, then, otherwise) => self.either(condition, |this, holds| {
                this.block(if holds { then } else { otherwise }, &own_sequel, done);
            }),
            Statement::Choose(choose) => self.choose(choose, &own_sequel, done),
            _ => unreachable!("no other statement has blocks"),
        }
        self.done = Some(done);
        joined.inspect(|&joined| self.builder.switch_to_block(joined)).is_some()
    }

    fn shared_rest(&mut self, rest: &'p [Statement], sequel: &Sequel) -> Closure {
        let mut read = BTreeSet::new();
        for_each_expr(rest, &mut |expr| reads(expr, &mut read));
        let sequel = match sequel {
            // If `rest` could run to its end, the statement around it would be branched too.
            Sequel::Join(_) => Sequel::Fail(Span::default()),
            Sequel::Call(closure) => {
                read.extend(&closure.captured);
                sequel.clone()
            }
            Sequel::Fail(_) => sequel.clone(),
        };
        self.closure(read, Body::Rest(rest, sequel))
    }

    fn choose(&mut self, choose: &'p Choose, sequel: &Sequel, done: Block) {
        let decision = &self.unit.program.source.decisions[choose.decision.0];
        self.write_node(Kind::decision(decision.owner), choose.decision.0 as u64, None);
        let (any_legal, no) = (self.builder.declare_var(types::I64), self.constant(0));
        self.builder.def_var(any_legal, no);
        for each in &choose.moves {
            self.each(&each.clauses, Walk::Distinct, &mut |this, ()| {
                let (yes, written) = (this.constant(1), this.builder.create_block());
                this.describe(|this| {
                    let service = Service::Tape(TapeService::NoteMove(each.name.clone()));
                    this.request(service, decision.span, &[]);
                    each.arguments.iter().for_each(|&id| this.note_local(Remark::Argument, id));
                });
                this.builder.def_var(any_legal, yes);
                this.block(&each.body, sequel, written);
                this.builder.switch_to_block(written);
            });
        }
        let any_legal = Word::Live(self.builder.use_var(any_legal));
        self.either(any_legal, |this, any| {
            if any {
                this.write_node(Kind::Close, 0, None);
                return this.jump(done);
            }
            this.unwrite_node();
            if let Some(otherwise) = &choose.otherwise {
                return this.block(otherwise, sequel, done);
            }
            let fault =
                if choose.is_guessed { FaultKind::Outgrown } else { decision.no_legal_move() };
            this.fail(fault, decision.span);
            this.jump(this.exit);
        });
    }

    fn score(&mut self, amount: &'p Expr) {
        let is_whole = matches!(
            &amount.kind,
            ExprKind::Apply(Operation::Convert, operands) if operands[0].ty == Type::Int
        );
        let mut word = self.word(amount);
        if !is_whole {
            word = self.fold(Service::Score, amount.span, &[word]);
        }
        self.write_node(Kind::Score, 0, Some(word));
    }

    fn final_fields(&mut self, fields: &'p [(LocalId, Expr)]) {
        let are_wanted = self.register(offset_of!(Registers, final_fields));
        self.rarely(are_wanted, |this| {
            for (field, value) in fields {
                let value = this.expr(value);
                this.describe(|this| this.note(Remark::FinalField, *field, &value));
            }
        });
    }

    /// Runs the code of `notes` only when the turn is being described.
    fn describe(&mut self, notes: impl FnOnce(&mut Self)) {
        let describing = self.register(offset_of!(Registers, describing));
        self.rarely(describing, notes);
    }

    fn note_local(&mut self, remark: fn(LocalId, Value) -> Remark, local: LocalId) {
        self.note(remark, local, &self.frame.values[&local].clone());
    }

    fn note(&mut self, remark: fn(LocalId, Value) -> Remark, local: LocalId, value: &Form) {
        let value = self.boxed(value);
        let service =
            TapeService::NoteLocal(remark, local, self.frame.declared[local.0].ty.clone());
        self.request(Service::Tape(service), Span::default(), &[value]);
    }
}
