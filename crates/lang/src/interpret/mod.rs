//! The plain interpreter: one play at a time, one die at a time, nothing merged or remembered.
//!
//! It works out constants when rules are loaded, and is the slow twin of the compiler. An
//! [`Unfolder`] runs the same code, but remembers what each function can roll.

mod draw;
mod evaluate;
mod game;
mod operation;
mod turn;
mod unfold;

use bestchance_solver::Fraction;

pub(crate) use evaluate::{call, constant};
pub use game::Interpreted;
pub use operation::apply;
pub use turn::resume::{MidTurn, resume_turn};
pub use turn::{admit, play_turn};
pub use unfold::watch::{Event, Seen};
pub use unfold::{Step, Unfolder};

use crate::fault::Fault;
use crate::label::Label;
use crate::program::{DecisionId, Expr, FunctionId, Local, Position, Roll};
use crate::source::Span;
use crate::types::Name;
use crate::value::Value;

/// One throw that the rules ask for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Throw {
    /// Any of these numbers, with equal chances. The range is not empty.
    Die(std::ops::RangeInclusive<i64>),
    /// 1 with this chance, which is above 0 and below 1, or else 0.
    Coin(Fraction),
}

/// Many throws that lead to one value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Handful {
    /// A call of a function that rolls, with its arguments.
    Call(FunctionId, Vec<Value>),
    /// [`Roll::Dice`] or [`Roll::Total`], with a count and a number of sides that are in range.
    Dice(Roll, i64, i64),
    /// [`Roll::Item`], with items of which there is at least one.
    Item(Value),
    /// [`Roll::Deal`], with a count that the bag can meet.
    Deal(usize, Value),
}

/// A move that may be played now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LegalMove {
    /// Its name.
    pub name: Name,
    /// The values of its arguments.
    pub arguments: Vec<Value>,
}

/// A move that has been chosen, with all that is needed to go on after it.
#[derive(Clone, Debug)]
pub struct Chosen {
    decision: DecisionId,
    /// The place of its family among those of the `choose`.
    family: usize,
    locals: Vec<Value>,
}

/// Whoever throws the dice and makes the moves. Answering `None` interrupts the turn.
pub trait Oracle {
    /// One of the outcomes of the throw written at `span`.
    fn throw(&mut self, throw: &Throw, span: Span) -> Option<i64>;

    /// The place of one of `moves`, of which there is at least one. A `both choose` asks twice:
    /// for the maximiser's move, and then for the minimiser's, which must not depend on it.
    fn choose(&mut self, decision: DecisionId, moves: &[LegalMove]) -> Option<usize>;

    /// The result of `handful`, or `None` to be asked for its throws one by one.
    fn throw_all(&mut self, _handful: Handful) -> Option<Result<Value, Interrupt>> {
        None
    }

    /// The result of the draw `expr`, whose operands have these values and may be out of range, or
    /// `None` to be asked for it in the other ways.
    fn draw(&mut self, _expr: &Expr, _operands: &[Value]) -> Option<Result<Value, Interrupt>> {
        None
    }

    /// The value of `expr`, which has `label` and sees these `locals`, or `None` to have it evaluated.
    fn labelled(
        &mut self,
        _expr: &Expr,
        _label: &Label,
        _locals: &[Value],
    ) -> Option<Result<Value, Interrupt>> {
        None
    }

    /// Tells that the roll `expr` has come out as `value`.
    fn note_roll(&mut self, _expr: &Expr, _value: &Value) {}

    /// Tells that nobody sees the rolls from now until the next [sight](Self::note_sight).
    fn note_hiding(&mut self) {}

    /// Tells that `local`, which has a [`Sight`](crate::program::Sight), is set to `value`. That has this `name` in the
    /// rules, unless it is empty.
    fn note_sight(&mut self, _local: &Local, _name: &Name, _value: &Value) {}

    /// Tells that only the fields of the next position are left to evaluate.
    fn note_goto(&mut self) {}

    /// Shows the locals of the turn, just before each [`choose`](Self::choose).
    fn look(&mut self, _decision: DecisionId, _locals: &[Value]) {}

    /// Shows what has come of the latest [`choose`](Self::choose).
    fn note_chosen(&mut self, _chosen: &Chosen) {}

    /// What came of this `decision` after just the same throws and moves, if the move is to be the same too. The
    /// legal moves are then not listed again, and nothing else is asked.
    fn choose_again(&mut self, _decision: DecisionId) -> Option<Chosen> {
        None
    }

    /// Asked now and then during long work. If it is false, the turn ends unanswered.
    fn has_time(&mut self) -> bool {
        true
    }
}

/// How a turn ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The game ends with this payoff.
    Finish(Fraction),
    /// Play goes on here.
    Goto(Position),
    /// Play goes on here, with the players in each other's seats.
    Pass(Position),
}

/// One turn, played to its end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Played {
    /// What it added to the value.
    pub score: Fraction,
    /// How it ended.
    pub ending: Ending,
}

/// Why a turn has no end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Interrupt {
    /// The rules went wrong.
    Fault(Fault),
    /// The oracle gave no answer.
    Unanswered,
}

impl From<Fault> for Interrupt {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}
