//! Puts the question about the start of a [`Game`] to the solver, and what stops that into words.

use bestchance_engine::{
    Answer, Decision, Diagnostic, Failure, Options, Tried, after_positions, limit_message,
    ranked_moves, refine,
};
use bestchance_solver::{
    Budget, Fraction, Game as _, Kind, Ladder, NodeId, Number, Policy, Solver, Stop, Tape,
    with_solver,
};

use super::Game;
use super::numbered::Numbered;

const START: [u64; 1] = [0];

pub fn answer<G: Game>(
    game: &G,
    start: G::Position,
    options: Options,
    budget: &Budget,
) -> Result<Answer, Failure> {
    let game = Numbered::new(game, start, budget);
    let mut game = game.map_err(|limit| limit_message(limit, "before solving"))?;
    let policy = Policy { keeps_frontier: true, ..options.policy() };
    let mut ladder = Ladder::new(&game, options.first_rung(), policy, budget);
    let precision = options.precision_for(game.objective());
    let answer = refine(&mut game, &mut ladder, precision, |game, ladder| {
        Ok(with_solver!(ladder, solver => attempt(game, solver, budget))?)
    })?;
    Ok(if options.exact { answer } else { answer.rounded() })
}

/// What `solver` gives, unless a value is too large for its numbers.
fn attempt<G: Game, A: Number>(
    game: &mut Numbered<G>,
    solver: &mut Solver<A>,
    budget: &Budget,
) -> Result<Option<Tried>, Diagnostic> {
    match appraise(game, solver, budget) {
        Ok(answer) if !solver.arithmetic().has_overflowed() => {
            Ok(Some(Tried { answer, residue: None, has_gap: solver.findings().has_gap }))
        }
        Ok(_) | Err(Stop::Overflow) => Ok(None),
        Err(Stop::Fault(mistake)) => Err(mistake),
        Err(Stop::Limit(limit)) => {
            let when = after_positions(solver.positions());
            Err(limit_message(limit, &when).help("make the game smaller, or raise the limit"))
        }
        Err(Stop::ScoringLoop(keys)) => {
            let place = format!("it passes through {:?}", game.position(&keys[0]));
            Err(Diagnostic::new("a loop in this game can score for ever").note(place))
        }
        Err(Stop::NoMethod | Stop::Storage) => {
            Err(Diagnostic::new("there is no method for a cycle of this game"))
        }
    }
}

fn appraise<G: Game, A: Number>(
    game: &mut Numbered<G>,
    solver: &mut Solver<A>,
    budget: &Budget,
) -> Result<Answer, Stop<Diagnostic>> {
    let mut tape = Tape::new(1, budget);
    game.expand(&START, &mut tape)?;
    let worth = solver.appraise(game, &START, &tape, NodeId(0))?.worth;
    let (mut node, mut scored) = (NodeId(0), Fraction::ZERO);
    while tape.kind(node) == Kind::Score {
        scored += game.fractions().get(tape.amount(node));
        node = tape.next(node);
    }
    let menu = solver.appraise(game, &START, &tape, node)?.menus.pop();
    let (arithmetic, names) = (solver.arithmetic(), game.turn(&START).into_first_moves());
    let decision = menu.map(|menu| Decision {
        // Nothing can ask about such a position by name.
        place: String::new(),
        side: menu.side,
        chooser: None,
        moves: ranked_moves(arithmetic, names, &menu, &scored, false),
        is_on_cycle: menu.is_on_cycle,
        opponent: None,
    });
    let exact = worth.finite().and_then(|value| arithmetic.exactly(value));
    Ok(Answer { exact, decision, ..Answer::bare(worth.bounds(arithmetic), solver.positions()) })
}
