//! Solves a game that is derived from another, in as many digits as it takes.

use bestchance_lang::Diagnostic;
use bestchance_solver::{Budget, Game, Ladder, Limit, Stop, with_solver};

use crate::question::answer::Figure;
use crate::question::attempt::Failure;
use crate::question::growth::limit_message;
use crate::solution::Options;

impl From<Limit> for Failure {
    fn from(limit: Limit) -> Self {
        limit_message(limit, "while following the strategy").into()
    }
}

impl From<Stop<Self>> for Failure {
    fn from(stop: Stop<Self>) -> Self {
        match stop {
            Stop::Fault(failure) => failure,
            Stop::Limit(limit) => limit.into(),
            Stop::Overflow | Stop::NoMethod | Stop::Storage | Stop::ScoringLoop(_) => {
                Diagnostic::new("play by this strategy can go on for ever, and has no value").into()
            }
        }
    }
}

/// The value of `game` at its start, and the solver that found it.
pub(super) fn measure<G: Game>(
    game: &mut G,
    options: Options,
    budget: &Budget,
) -> Result<(Figure, Ladder), Stop<G::Fault>> {
    let (precision, start) =
        (options.precision_for(game.objective()), game.starts().swap_remove(0));
    let mut ladder = Ladder::new(game, options.first_rung(), options.policy(), budget);
    let figure = ladder.refine(game, |game, ladder| {
        match with_solver!(ladder, solver => solver.value(game, &start).map(|it| Figure::of(&it, solver.arithmetic()))) {
            Ok(figure) => Ok(Some(figure).filter(|it| options.exact || it.bounds.meets(precision))),
            Err(Stop::Overflow) => Ok(None),
            Err(stop) => Err(stop),
        }
    })?;
    Ok((figure, ladder))
}
