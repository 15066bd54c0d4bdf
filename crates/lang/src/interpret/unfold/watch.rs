//! Unfolds a turn with all that its players see on the way.

use bestchance_solver::{Account, Halt};

use super::{Odometer, Step, Unfolder, bytes};
use crate::fault::Fault;
use crate::interpret::{Chosen, Handful, Interrupt, LegalMove, Oracle, Throw, play_turn};
use crate::program::{DecisionId, Expr, Local, Position, Sight};
use crate::source::Span;
use crate::types::{Name, Type};
use crate::value::Value;

/// One node of a turn that is watched. They come in prefix order.
#[derive(Clone, Debug)]
pub enum Event {
    /// A fork or an end, with the legal moves if it is a decision. Nobody sees which way a roll goes.
    Step(Step, Vec<LegalMove>),
    /// Somebody learns a value, or nobody does. It has one branch.
    Seen(Seen),
}

/// The result of a public roll, or the value of a `seen by` or a `show`.
#[derive(Clone, Debug)]
pub struct Seen {
    /// The name that `seen by` gives it, or that a `show` reads. Otherwise it is empty.
    pub name: Name,
    /// The value.
    pub value: Value,
    /// Its type.
    pub ty: Type,
    /// As in a [`Sight`].
    pub audience: [bool; 2],
    /// Whether it is that of a `seen by`.
    pub is_held: bool,
}

struct Watcher<'a> {
    odometer: Odometer<'a>,
    /// What no earlier run has met.
    new: Vec<Event>,
    is_hiding: bool,
}

impl Unfolder {
    /// The turn at `position`, which `account` pays for.
    pub fn watch(
        &mut self,
        position: &Position,
        account: &mut Account,
    ) -> Result<Vec<Event>, Halt<Fault>> {
        let (program, mut events) = (self.program.clone(), Vec::new());
        let mut watcher =
            Watcher { odometer: Odometer::new(self), new: Vec::new(), is_hiding: false };
        loop {
            watcher.odometer.rewind()?;
            let played = play_turn(&program, position, &mut watcher);
            let end = Step::End(played.map_err(|why| watcher.odometer.halt(why))?);
            watcher.take_forks();
            for event in watcher.new.drain(..).chain([Event::Step(end, Vec::new())]) {
                account.charge(event.heap_bytes())?;
                account.reserve(&mut events, 1)?;
                events.push(event);
            }
            if !watcher.odometer.advance() {
                return Ok(events);
            }
        }
    }
}

impl Event {
    fn heap_bytes(&self) -> usize {
        match self {
            Self::Step(step, moves) => {
                let arguments = moves.iter().map(|each| bytes(&each.arguments));
                step.heap_bytes() + size_of_val(&moves[..]) + arguments.sum::<usize>()
            }
            Self::Seen(seen) => bytes(seen.value.items()),
        }
    }
}

impl Watcher<'_> {
    fn take_forks(&mut self) {
        self.new.extend(self.odometer.new.drain(..).map(|fork| Event::Step(fork, Vec::new())));
    }

    fn see(&mut self, seen: impl FnOnce() -> Seen) {
        if self.odometer.passed == self.odometer.way.len() {
            self.take_forks();
            self.new.push(Event::Seen(seen()));
        }
    }
}

impl Oracle for Watcher<'_> {
    fn throw(&mut self, throw: &Throw, span: Span) -> Option<i64> {
        self.odometer.throw(throw, span)
    }

    /// The rolls within a public call are seen one by one, and its result is not.
    fn throw_all(&mut self, handful: Handful) -> Option<Result<Value, Interrupt>> {
        let functions = &self.odometer.unfolder.program.functions;
        match handful {
            Handful::Call(id, _) if !self.is_hiding && !functions[id.0].is_one_roll => None,
            _ => self.odometer.throw_all(handful),
        }
    }

    fn note_roll(&mut self, expr: &Expr, value: &Value) {
        if !self.is_hiding {
            let audience = [true; 2];
            self.see(|| Seen {
                name: "".into(),
                value: value.clone(),
                ty: expr.ty.clone(),
                audience,
                is_held: false,
            });
        }
    }

    fn note_hiding(&mut self) {
        self.is_hiding = true;
    }

    fn note_sight(&mut self, Local { ty, sight, .. }: &Local, name: &Name, value: &Value) {
        self.is_hiding = false;
        let Sight { audience, hides_rolls: is_held } = sight.expect("only a sight is noted");
        self.see(|| Seen {
            name: name.clone(),
            value: value.clone(),
            ty: ty.clone(),
            audience,
            is_held,
        });
    }

    fn choose(&mut self, decision: DecisionId, moves: &[LegalMove]) -> Option<usize> {
        self.take_forks();
        let place = self.odometer.choose(decision, moves);
        self.new.extend(self.odometer.new.pop().map(|fork| Event::Step(fork, moves.to_vec())));
        place
    }

    fn look(&mut self, decision: DecisionId, locals: &[Value]) {
        self.odometer.look(decision, locals);
    }

    fn note_chosen(&mut self, chosen: &Chosen) {
        self.odometer.note_chosen(chosen);
    }

    fn choose_again(&mut self, decision: DecisionId) -> Option<Chosen> {
        self.odometer.choose_again(decision)
    }

    fn has_time(&mut self) -> bool {
        self.odometer.has_time()
    }
}
