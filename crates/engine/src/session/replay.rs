//! Plays a turn from its start through the interpreter, as far as the entries go.

use std::collections::HashMap;
use std::sync::Arc;

use bestchance_lang::label::{Formula, Label, RollLabel};
use bestchance_lang::program::{DecisionId, Expr, Position};
use bestchance_lang::{
    Diagnostic, Interrupt, LegalMove, MidTurn, Oracle, Played, Program, Span, Throw, Unfolder,
    Value, play_turn, resume_turn,
};
use bestchance_solver::{Budget, Fraction};

use super::draw::{Draw, only_result};
use crate::question::attempt::Failure;

/// A labelled roll that can fall in more ways is asked for draw by draw.
const MOST_WAYS: u64 = 200_000;
/// The most results of labelled rolls that are remembered.
const MOST_REMEMBERED: usize = 100_000;

#[derive(Clone)]
pub(super) enum Entry {
    /// By its place among the legal moves.
    Move(usize),
    Draw(Value),
    /// The result of the roll that waits for the end of the game.
    Deferred,
}

/// How far a turn gets.
#[derive(PartialEq)]
pub(super) enum Reached {
    /// To a decision, with what it sees.
    Move(DecisionId, Vec<Value>),
    Draw(Box<Draw>),
    End(Played),
}

/// The results of a roll, with their chances.
type Results = Vec<(Value, Fraction)>;

/// Replays the turns of one program.
#[derive(Clone)]
pub(super) struct Replayer {
    program: Arc<Program>,
    /// The results of labelled rolls, by the address of the formula and by its arguments.
    known: HashMap<(usize, Vec<Value>), Option<Results>>,
}

/// A turn, as far as it has been entered.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    pub position: &'a Position,
    /// Where it begins, if not at its start.
    pub mid_turn: Option<&'a MidTurn>,
    /// Answers to what the turn has asked for before.
    pub entries: &'a [Entry],
}

impl Replayer {
    pub fn new(program: Arc<Program>) -> Self {
        Self { program, known: HashMap::new() }
    }

    /// Plays `record`, with `deferred` as the result of the roll that waits.
    pub fn replay(
        &mut self,
        Record { position, mid_turn, entries }: Record,
        deferred: Option<&Value>,
        budget: &Budget,
    ) -> Result<Reached, Failure> {
        let program = &*self.program.clone();
        let mut oracle = Replay {
            replayer: self,
            entries: entries.iter(),
            deferred,
            seen: Vec::new(),
            label_text: None,
            is_leaving: false,
            open: None,
            budget,
        };
        let played = match mid_turn {
            Some(start) => resume_turn(program, position, start, &mut oracle),
            None => play_turn(program, position, &mut oracle),
        };
        match played {
            Ok(played) => Ok(Reached::End(played)),
            Err(Interrupt::Unanswered) => {
                budget.check_time()?;
                Ok(oracle.open.expect("with time left, an unanswered request is kept"))
            }
            Err(Interrupt::Fault(fault)) => {
                let place = format!("at {}", program.show(position));
                Err(Diagnostic::from(fault).within(&program.source).note(place).into())
            }
        }
    }

    /// None if the roll has too many ways to fall, or can go wrong.
    fn results(
        &mut self,
        roll: &Arc<Formula>,
        arguments: &[Value],
        budget: &Budget,
    ) -> Option<Results> {
        let key = (Arc::as_ptr(roll).addr(), arguments.to_vec());
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let found = Unfolder::results(self.program.clone(), (roll, arguments), MOST_WAYS, budget);
        // A later replay must ask as this one does, so a failure for want of time is not kept.
        budget.check_time().ok()?;
        if self.known.values().flatten().map(Vec::len).sum::<usize>() > MOST_REMEMBERED {
            self.known.retain(|_, it| it.is_none());
        }
        self.known.insert(key, found.clone());
        found
    }
}

/// Gives the entries so far, and then keeps the first request that it cannot answer.
struct Replay<'a> {
    replayer: &'a mut Replayer,
    entries: std::slice::Iter<'a, Entry>,
    deferred: Option<&'a Value>,
    seen: Vec<Value>,
    /// That of the labelled draw whose operands are being evaluated.
    label_text: Option<String>,
    /// Whether only the next position is left to work out. Before that, a value that is shown as another
    /// could lead to decisions that the solver's turn does not have.
    is_leaving: bool,
    open: Option<Reached>,
    budget: &'a Budget,
}

impl Replay<'_> {
    fn answer(&mut self, draw: impl FnOnce() -> Draw) -> Result<Value, Interrupt> {
        match (self.entries.next(), self.deferred) {
            (Some(Entry::Draw(value)), _) | (Some(Entry::Deferred), Some(value)) => {
                Ok(value.clone())
            }
            _ => {
                self.open = Some(Reached::Draw(draw().into()));
                Err(Interrupt::Unanswered)
            }
        }
    }

    fn labelled_roll(
        &mut self,
        expr: &Expr,
        label: &RollLabel,
        locals: &[Value],
    ) -> Option<Result<Value, Interrupt>> {
        let text = label.text.text(locals, self.budget);
        let Some(roll) = &label.whole else {
            self.label_text = text;
            return None;
        };
        let arguments = roll.arguments(locals);
        let Some(mut results) = self.replayer.results(roll, &arguments, self.budget) else {
            return self.budget.check_time().is_err().then_some(Err(Interrupt::Unanswered));
        };
        if results.len() == 1 {
            return results.pop().map(|(only, _)| Ok(only));
        }
        let (source, parts) = (self.replayer.program.source.clone(), (roll.clone(), arguments));
        Some(self.answer(|| Draw::whole(&source, expr, results, parts).labelled(label, text)))
    }
}

impl Oracle for Replay<'_> {
    fn has_time(&mut self) -> bool {
        self.budget.check_time().is_ok()
    }

    fn throw(&mut self, throw: &Throw, _: Span) -> Option<i64> {
        Some(only_result(throw))
    }

    fn labelled(
        &mut self,
        expr: &Expr,
        label: &Label,
        locals: &[Value],
    ) -> Option<Result<Value, Interrupt>> {
        match label {
            Label::Roll(label) => self.labelled_roll(expr, label, locals),
            Label::ShownAs(_) if !self.is_leaving => None,
            Label::ShownAs(other) => other.value(locals, self.budget).map(Ok),
        }
    }

    fn note_goto(&mut self) {
        self.is_leaving = true;
    }

    fn draw(&mut self, expr: &Expr, operands: &[Value]) -> Option<Result<Value, Interrupt>> {
        let text = self.label_text.take();
        let draw = Draw::new(&self.replayer.program.source, expr, operands)?;
        Some(self.answer(|| match expr.label.as_deref() {
            Some(Label::Roll(label)) => draw.labelled(label, text),
            _ => draw,
        }))
    }

    fn look(&mut self, decision: DecisionId, locals: &[Value]) {
        let seen = self.replayer.program.decisions[decision.0].seen_in_order();
        self.seen = seen.iter().map(|id| locals[id.0].clone()).collect();
    }

    fn choose(&mut self, id: DecisionId, _: &[LegalMove]) -> Option<usize> {
        if let Some(Entry::Move(place)) = self.entries.next() {
            return Some(*place);
        }
        self.open = Some(Reached::Move(id, std::mem::take(&mut self.seen)));
        None
    }
}
