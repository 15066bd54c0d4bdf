//! One try at a question, in one arithmetic, with whatever stops it put into words.

use bestchance_compiler::Compiled;
use bestchance_lang::{Cause, Diagnostic, Fault, FaultKind};
use bestchance_solver::{Budget, Number, Residue, Roots, Solver, Stop, Trace};

use super::answer::Answer;
use super::cut_off::Caveat;
use super::growth::limit_report;
use super::query::Query;
use super::query_solver::{QuerySolver, Unanswered};
use super::story::Storyteller;

/// A solve that gave no answer.
#[derive(Clone, Debug)]
pub struct Failure {
    /// Why.
    pub diagnostic: Box<Diagnostic>,
    /// The positions reached.
    pub positions: u64,
    /// What is known, after a limit. Its bounds hold, though they are wider than was asked for.
    pub so_far: Option<Box<Answer>>,
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostic: Box::new(diagnostic), positions: 0, so_far: None }
    }
}

impl Failure {
    /// What a user is told when the work has panicked.
    pub fn bug() -> Self {
        Diagnostic::new("bestchance has a bug: please report these rules").into()
    }

    /// The same failure, after an `earlier` try that was finished and so knows more.
    pub(crate) fn after(self, earlier: Option<Answer>) -> Self {
        let earlier = earlier.filter(|_| self.diagnostic.cause == Cause::Limit);
        Self { so_far: earlier.map(Box::new).or(self.so_far), ..self }
    }
}

/// What one arithmetic gives.
pub struct Tried {
    /// Its bounds hold, but may be too far apart.
    pub answer: Answer,
    /// The residue that the value carries, if it is finite.
    pub residue: Option<Residue>,
    /// Whether hidden choices on some cycle have left its bounds apart.
    pub has_gap: bool,
}

/// Puts `query` to `solver`, which first solves any `roots` that are given. It gives nothing if a value is
/// too large for its arithmetic.
pub(crate) fn attempt<A: Number>(
    game: &mut Compiled,
    solver: &mut Solver<A>,
    budget: &Budget,
    (query, roots): (&Query, Option<&Roots>),
) -> Result<Option<Tried>, Failure> {
    let mut query_solver = QuerySolver::new(game, solver, budget);
    let answer = query_solver.answer(query, roots);
    let QuerySolver { so_far, residue, .. } = query_solver;
    let has_overflowed = solver.arithmetic().has_overflowed();
    let failure = match answer {
        Err(Unanswered::Stopped(Stop::Overflow)) => return Ok(None),
        Err(why @ Unanswered::Stopped(Stop::Limit(_))) => why,
        _ if has_overflowed => return Ok(None),
        Ok(answer) => {
            return Ok(Some(Tried { answer, residue, has_gap: solver.findings().has_gap }));
        }
        Err(why) => why,
    };
    let failure = explain(failure, game, solver, budget, &query.turn.key);
    let so_far = so_far
        .filter(|_| !has_overflowed)
        .map(|it| Answer { cut_off: Caveat::of(game), ..Answer::bare(it, failure.positions) });
    Err(Failure { so_far: so_far.map(Box::new), ..failure })
}

/// Says `why` there is no answer, after `solver` has stopped on its way from `start`.
pub(crate) fn explain(
    why: Unanswered,
    game: &mut Compiled,
    solver: &mut Solver<impl Number>,
    budget: &Budget,
    start: &[u64],
) -> Failure {
    let (positions, is_exact) = (solver.positions(), solver.arithmetic().digits() == 0);
    if let Unanswered::Stopped(Stop::Fault(_) | Stop::ScoringLoop(_)) = why {
        // The search for a shorter play needs the memory.
        solver.forget();
    }
    let trace = solver.trace();
    let last = trace.play().next_back().unwrap_or(start);
    let diagnostic = match why {
        Unanswered::Unclear(diagnostic) => diagnostic,
        Unanswered::Stopped(Stop::Limit(limit)) => {
            limit_report(limit, game, (positions, trace), start)
        }
        Unanswered::Stopped(Stop::Overflow) => {
            Diagnostic::new("a value here is too large for a double").limit()
        }
        Unanswered::Stopped(Stop::NoMethod) => no_method(game, last, is_exact),
        Unanswered::Stopped(Stop::Storage) => Diagnostic::new("a file has failed"),
        Unanswered::Stopped(Stop::Fault(fault @ Fault { kind: FaultKind::Warning(_), .. })) => {
            let position = game.position(last);
            Diagnostic::from(fault).note(format!("one is at {}", game.program().show(&position)))
        }
        Unanswered::Stopped(Stop::Fault(fault)) if game.note_outgrown(&fault, last) => fault.into(),
        Unanswered::Stopped(Stop::Fault(fault)) => {
            Storyteller { game, budget }.fault(fault, &last_play(trace, start))
        }
        Unanswered::Stopped(Stop::ScoringLoop(round)) => {
            Storyteller { game, budget }.scoring_loop(&last_play(trace, start), &round)
        }
    };
    Failure { positions, ..diagnostic.into() }
}

fn no_method(game: &Compiled, key: &[u64], is_exact: bool) -> Diagnostic {
    if !is_exact && game.program().objective.endless_favours().is_some() {
        return Diagnostic::new("there is no method for the rewards on a cycle of this game")
            .note("both players choose at once in a loop that they can stay in for ever")
            .note(
                "some of its rewards are negative, or it is unclear whether their total is finite",
            );
    } else if !is_exact {
        return Diagnostic::new("the hidden choices on a cycle of this game need too many digits")
            .limit();
    }
    let (program, position) = (game.program(), game.position(key));
    let reason = format!(
        "play can return to {}, with both players choosing at once on the way",
        program.show(&position)
    );
    Diagnostic::at(
        program.rule(position.rule).span,
        "the value may be irrational, so it has no sure fraction or residue",
    )
    .note(reason)
    .help("leave out `--exact` and `--mod` to get bounds, or put a limit on the turns")
    .within(&program.source)
}

/// The play from `start` at which a solve stopped.
fn last_play<'a>(trace: &'a Trace, start: &'a [u64]) -> Vec<&'a [u64]> {
    let begins_later = trace.play().next() != Some(start);
    begins_later.then_some(start).into_iter().chain(trace.play()).collect()
}
