//! Puts the question about the start of a [`Game`] to the solver, and what stops that into words.

use std::fmt::Debug;

use bestchance_engine::{
    Answer, Decision, Diagnostic, Failure, Options, Tried, after_positions, limit_message,
    ranked_moves, refine,
};
use bestchance_solver::{
    Budget, Explicit, Fraction, Game as _, Halt, Kind, Ladder, Limit, NodeId, Number, Roots,
    Solver, Stop, Tape, with_solver,
};

use super::Game;
use super::explore::explore;
use super::writer::objective;

pub fn answer<G: Game<Position: Send> + Sync>(
    game: &G,
    start: G::Position,
    options: Options,
    budget: &Budget,
) -> Result<Answer, Failure> {
    let names = Vec::from_iter(game.turn(&start).into_first_moves());
    let (positions, turns) = explore(game, start, budget).map_err(|halt| match halt {
        Halt::Fault(mistake) => mistake,
        Halt::Limit(limit) => too_large(limit, budget.positions()),
    })?;
    let game = Explicit::new(turns, objective(game.goal()));
    let mut game = game.map_err(|limit| too_large(limit, budget.positions()))?;
    let mut ladder = Ladder::new(&game, options.first_rung(), options.policy(), budget);
    let precision = options.precision_for(game.objective());
    let answer = refine(&mut game, &mut ladder, precision, |game, ladder| {
        Ok(with_solver!(ladder, solver => attempt(game, (&positions.all, &names), solver, budget))?)
    })?;
    Ok(if options.exact { answer } else { answer.rounded() })
}

fn too_large(limit: Limit, positions: u64) -> Diagnostic {
    limit_message(limit, &after_positions(positions))
        .help("make the game smaller, or raise the limit")
}

/// What `solver` gives, unless a value is too large for its numbers. The first moves have these `names`.
fn attempt<A: Number>(
    game: &mut Explicit,
    (positions, names): (&[impl Debug], &[String]),
    solver: &mut Solver<A>,
    budget: &Budget,
) -> Result<Option<Tried>, Diagnostic> {
    match appraise(game, names, solver, budget) {
        Ok(answer) if !solver.arithmetic().has_overflowed() => {
            let answer = Answer { positions: positions.len() as u64, ..answer };
            Ok(Some(Tried { answer, residue: None, has_gap: solver.findings().has_gap }))
        }
        Ok(_) | Err(Stop::Overflow) => Ok(None),
        Err(Stop::Limit(limit)) => Err(too_large(limit, positions.len() as u64)),
        Err(Stop::ScoringLoop(keys)) => {
            let place = format!("it passes through {:?}", positions[game.number(&keys[0])]);
            Err(Diagnostic::new("a loop in this game can score for ever").note(place))
        }
        Err(Stop::NoMethod | Stop::Storage | Stop::Fault(())) => {
            Err(Diagnostic::new("there is no method for a cycle of this game"))
        }
    }
}

fn appraise<A: Number>(
    game: &mut Explicit,
    names: &[String],
    solver: &mut Solver<A>,
    budget: &Budget,
) -> Result<Answer, Stop<()>> {
    let (mut tape, origins) = (Tape::new(1, budget), game.starts());
    let start = &origins[0].clone();
    game.expand(start, &mut tape)?;
    let successors = tape.nodes().filter(|&node| tape.kind(node).is_successor());
    let valued = successors.map(|node| tape.key(node).to_vec()).collect();
    solver.solve(game, &Roots { valued, asked: origins.clone(), origins, anchors: Vec::new() })?;
    let worth = solver.appraise(game, start, &tape, NodeId(0))?.worth;
    let (mut node, mut scored) = (NodeId(0), Fraction::ZERO);
    while tape.kind(node) == Kind::Score {
        scored += game.fractions().get(tape.amount(node));
        node = tape.next(node);
    }
    let menu = solver.appraise(game, start, &tape, node)?.menus.pop();
    let (arithmetic, names) = (solver.arithmetic(), names.iter().cloned());
    let decision = menu.map(|menu| Decision {
        // Nothing can ask about such a position by name.
        place: String::new(),
        side: menu.side,
        chooser: None,
        moves: ranked_moves(arithmetic, names, &menu, &scored, false),
        is_on_cycle: menu.is_on_cycle,
        opponent: None,
        knowledge: None,
    });
    let exact = worth.finite().and_then(|value| arithmetic.exactly(value));
    Ok(Answer { exact, decision, ..Answer::bare(worth.bounds(arithmetic), solver.positions()) })
}
