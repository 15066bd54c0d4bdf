//! Lists the states of a model that play can reach.

use bestchance_compiler::Compiled;
use bestchance_lang::program::Position;
use bestchance_lang::{Diagnostic, Fault, FaultKind};
use bestchance_solver::{
    Budget, Found, FractionPool, Game, Halt, Limit, Objective, Tape, shortest_play,
};

use crate::question::growth::limit_message;
use crate::question::story::Storyteller;

pub(super) fn stopped(limit: Limit) -> Diagnostic {
    limit_message(limit, "while checking the formula")
}

/// Visits all that `start` leads to, and counts them. It sets `warning` if that is not set and play meets one.
pub(super) fn explore(
    game: &mut Compiled,
    start: &[u64],
    budget: &Budget,
    visit: &mut dyn FnMut(&Position) -> Result<(), Diagnostic>,
    warning: &mut Option<Diagnostic>,
) -> Result<usize, Diagnostic> {
    game.stop_at_warnings(warning.is_none());
    let position = game.position(start);
    let mut visited = Visited { game, position, visit, warning, error: None };
    let found = shortest_play(&mut visited, start, None, usize::MAX, budget);
    let error = visited.error;
    game.stop_at_warnings(false);
    match (found, error) {
        (_, Some(error)) => Err(error),
        (Found::Nothing(count), _) => Ok(count),
        (Found::Fault(play, fault), _) => {
            Err(Storyteller { game, budget }.fault_after(fault, &play))
        }
        (Found::NothingSoFar(_, limit), _) => Err(stopped(limit.unwrap_or(Limit::Memory))),
        (Found::Target(_), _) => unreachable!("the search has no target"),
    }
}

/// A game that tells of each position whose turn it writes.
struct Visited<'a> {
    game: &'a mut Compiled,
    position: Position,
    visit: &'a mut dyn FnMut(&Position) -> Result<(), Diagnostic>,
    warning: &'a mut Option<Diagnostic>,
    error: Option<Diagnostic>,
}

impl Game for Visited<'_> {
    type Fault = Fault;

    fn objective(&self) -> Objective {
        self.game.objective()
    }

    fn key_words(&self) -> usize {
        self.game.key_words()
    }

    fn starts(&self) -> Vec<Vec<u64>> {
        self.game.starts()
    }

    fn fractions(&self) -> &FractionPool {
        self.game.fractions()
    }

    fn expand(&mut self, key: &[u64], tape: &mut Tape) -> Result<u64, Halt<Fault>> {
        self.game.read_position(key, &mut self.position);
        if let Err(error) = (self.visit)(&self.position) {
            self.error = Some(error);
            return Err(Limit::Memory.into());
        }
        let end = tape.end();
        match self.game.expand(key, tape) {
            Err(Halt::Fault(fault @ Fault { kind: FaultKind::Warning(_), .. })) => {
                let place = format!("one is at {}", self.game.program().show(&self.position));
                *self.warning = Some(Diagnostic::from(fault).note(place));
                self.game.stop_at_warnings(false);
                tape.set_end(end);
                self.game.expand(key, tape)
            }
            written => written,
        }
    }
}
