//! Looks for the mistakes that show only in play, without solving.

use std::sync::Arc;
use std::time::Duration;

use bestchance_compiler::Passes;
use bestchance_lang::{Cause, Diagnostic, Program};
use bestchance_platform::Instant;
use bestchance_secrets::{Solution as Rounds, Stop};
use bestchance_solver::{Budget, Found, Game, Limit, shortest_play};

use crate::question::growth::{MANY_OUTCOMES, after_positions, limit_message, wide_roll};
use crate::question::story::Storyteller;
use crate::solution::compile;

const MOST_POSITIONS: usize = 100_000;
const MOST_TIME: Duration = Duration::from_secs(2);
/// The passes after which keys and the author's positions are one to one.
const WHOLE_TURNS: Passes =
    Passes { afterstates: false, groups: false, windows: false, ranges: false, ..Passes::ALL };

/// How much of a game was found free of mistakes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Probed {
    /// The positions whose turns were run.
    pub positions: u64,
    /// Whether play can reach no others.
    pub complete: bool,
    /// What ran short, if the search ended for want of time or memory.
    pub limit: Option<Limit>,
    /// What makes the game large, or what is left unchecked.
    pub note: Option<String>,
}

/// Runs the rules at the positions nearest to each start, and reports the first fault.
pub fn probe(program: &Arc<Program>, budget: &Budget) -> Result<Probed, Diagnostic> {
    let mut game =
        compile(program, WHOLE_TURNS, &budget.until(Instant::now() + MOST_TIME + MOST_TIME))?;
    game.work_out_final_fields(true);
    let search = budget.until(Instant::now() + MOST_TIME);
    let mut probed = Probed { positions: 0, complete: true, limit: None, note: None };
    for start in game.starts() {
        let (positions, complete) =
            match shortest_play(&mut game, &start, None, MOST_POSITIONS, &search) {
                Found::Fault(play, fault) => {
                    return Err(Storyteller { game: &mut game, budget }.fault_after(fault, &play));
                }
                Found::Nothing(positions) => (positions, true),
                Found::NothingSoFar(positions, limit) => {
                    probed.limit = probed.limit.or(limit);
                    (positions, false)
                }
                Found::Target(_) => unreachable!("the search has no target"),
            };
        probed.positions += positions as u64;
        probed.complete &= complete;
    }
    let widest =
        game.work().widest.filter(|it| probed.limit.is_some() && it.together >= MANY_OUTCOMES);
    probed.note = widest.map(|roll| wide_roll(program, roll));
    if program.has_secrets() && probed.limit != Some(Limit::Interrupt) {
        let mut rounds = Rounds::new(program, &budget.until(Instant::now() + MOST_TIME));
        match rounds.explore(&program.starts[0]) {
            Err(Stop::Refused(error)) if error.cause == Cause::Mistake => return Err(*error),
            Err(Stop::Refused(error)) => {
                (probed.complete, probed.note) = (false, Some(error.message))
            }
            Err(Stop::Limit(limit)) => {
                let note = "it is not checked everywhere whether a decision gives a secret away";
                (probed.complete, probed.limit, probed.note) =
                    (false, Some(limit), Some(note.to_owned()));
            }
            Ok(_) => {}
        }
    }
    match probed.limit {
        Some(Limit::Interrupt) => {
            Err(limit_message(Limit::Interrupt, &after_positions(probed.positions)))
        }
        _ => Ok(probed),
    }
}
