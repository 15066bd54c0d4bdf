//! Plays one turn: from a position to the next one, or to the end of the game.

pub(super) mod resume;

use std::ops::ControlFlow;

use bestchance_solver::Fraction;

use super::evaluate::{Machine, Repeats, Run, frame};
use super::{Chosen, Ending, Interrupt, LegalMove, Oracle, Played};
use crate::fault::FaultKind;
use crate::program::{Choose, ExprKind, Field, Goto, Local, Position, Program, Statement};
use crate::value::Value;

/// Plays the turn at `position`, asking `oracle` for every throw and move.
pub fn play_turn(
    program: &Program,
    position: &Position,
    oracle: &mut dyn Oracle,
) -> Result<Played, Interrupt> {
    let rule = program.rule(position.rule);
    let mut turn = Turn::new(program, position, oracle);
    let ending = turn.block(&rule.body)?.ok_or(FaultKind::NoResult.at(rule.span))?;
    Ok(Played { score: turn.score, ending })
}

/// Fails unless `field` can hold `value`, which has its type.
pub fn admit(field: &Field, value: &Value) -> Result<(), FaultKind> {
    let items = if field.ty.is_compound() { value.items() } else { std::slice::from_ref(value) };
    if !field.admits_length(items.len()) {
        return Err(FaultKind::WrongLength(Box::new(field.clone()), items.len()));
    }
    let Some((low, high)) = field.range else { return Ok(()) };
    match items.iter().map(Value::int).find(|item| !(low..=high).contains(item)) {
        Some(item) => Err(FaultKind::OutOfRange(Box::new(field.clone()), item)),
        None => Ok(()),
    }
}

struct Turn<'a> {
    program: &'a Program,
    machine: Machine<'a>,
    declared: &'a [Local],
    locals: Vec<Value>,
    score: Fraction,
}

impl<'a> Turn<'a> {
    fn new(program: &'a Program, position: &Position, oracle: &'a mut dyn Oracle) -> Self {
        Self {
            program,
            machine: Machine::new(&program.functions, oracle),
            declared: &program.rule(position.rule).locals,
            locals: frame(position.fields.clone(), program.rule(position.rule).locals.len()),
            score: Fraction::ZERO,
        }
    }

    /// How the block ends the turn, or `None` if play goes on after it.
    fn block(&mut self, block: &'a [Statement]) -> Run<Option<Ending>> {
        for statement in block {
            if let Some(ending) = self.statement(statement)? {
                return Ok(Some(ending));
            }
        }
        Ok(None)
    }

    fn statement(&mut self, statement: &'a Statement) -> Run<Option<Ending>> {
        let Self { machine, locals, declared, .. } = self;
        match statement {
            Statement::Let(id, value) => {
                let local = &declared[id.0];
                if local.sight.is_some_and(|sight| sight.hides_rolls) {
                    machine.oracle.note_hiding();
                }
                locals[id.0] = machine.evaluate(value, locals)?;
                if local.sight.is_some() {
                    let name = match value.kind {
                        ExprKind::Local(shown) if local.name.is_empty() => &declared[shown.0].name,
                        _ => &local.name,
                    };
                    machine.oracle.note_sight(local, name, &locals[id.0]);
                }
            }
            Statement::If(condition, then, otherwise) => {
                let taken = if machine.holds(condition, locals)? { then } else { otherwise };
                return self.block(taken);
            }
            Statement::Choose(choose) => {
                let taken = self.choose(choose)?;
                return self.block(taken);
            }
            Statement::Score(amount) => {
                let gained = machine.evaluate(amount, locals)?.fraction();
                if i64::try_from(gained.floor()).is_err() {
                    return Err(FaultKind::Overflow.at(amount.span).into());
                }
                self.score += gained;
            }
            Statement::Goto(goto) => return self.goto(goto).map(Some),
            Statement::FinalFields(_) => {}
            Statement::Finish(payoff) => return Ok(Some(Ending::Finish(payoff.clone()))),
            Statement::Settle(worth) => {
                let payoff = machine.evaluate(worth, locals)?.fraction();
                if payoff < Fraction::ZERO || payoff > Fraction::ONE {
                    return Err(FaultKind::BadWorth(Box::new(payoff)).at(worth.span).into());
                }
                return Ok(Some(Ending::Finish(payoff)));
            }
            Statement::Assign(..) | Statement::For(..) | Statement::Return(_) => {
                unreachable!("only a function holds these")
            }
        }
        Ok(None)
    }

    /// The block that the decision leads to, with the move's arguments set.
    fn choose(&mut self, choose: &'a Choose) -> Run<&'a [Statement]> {
        if let Some(chosen) = self.machine.oracle.choose_again(choose.decision) {
            self.locals = chosen.locals;
            return Ok(&choose.moves[chosen.family].body);
        }
        let (mut legal, mut states) = (Vec::new(), Vec::new());
        for (family, each) in choose.moves.iter().enumerate() {
            let _ = self.machine.each(
                &each.clauses,
                Repeats::Skip,
                &mut self.locals,
                &mut |_, locals| {
                    let arguments = each.arguments.iter().map(|id| locals[id.0].clone()).collect();
                    legal.push(LegalMove { name: each.name.clone(), arguments });
                    states.push(Chosen {
                        decision: choose.decision,
                        family,
                        locals: locals.to_vec(),
                    });
                    Ok(ControlFlow::Continue(()))
                },
            )?;
        }
        if legal.is_empty() {
            let decision = &self.program.decisions[choose.decision.0];
            let fault = || decision.no_legal_move().at(decision.span).into();
            return choose.otherwise.as_deref().ok_or_else(fault);
        }
        self.machine.oracle.look(choose.decision, &self.locals);
        let chosen = self.machine.oracle.choose(choose.decision, &legal);
        let chosen = states.swap_remove(chosen.ok_or(Interrupt::Unanswered)?);
        self.machine.oracle.note_chosen(&chosen);
        self.locals = chosen.locals;
        Ok(&choose.moves[chosen.family].body)
    }

    fn goto(&mut self, goto: &Goto) -> Run<Ending> {
        self.machine.oracle.note_goto();
        let fields = self.machine.all(&goto.fields, &mut self.locals)?;
        let declared = &self.program.rule(goto.rule).fields;
        for ((field, value), expr) in declared.iter().zip(&fields).zip(&goto.fields) {
            admit(field, value).map_err(|kind| kind.at(expr.span))?;
        }
        let position = Position { rule: goto.rule, fields };
        Ok(if goto.passes { Ending::Pass(position) } else { Ending::Goto(position) })
    }
}
