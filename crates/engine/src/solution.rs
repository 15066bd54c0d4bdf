//! A game being solved: doubles first, and longer numbers where they prove too coarse.

use std::sync::Arc;

use bestchance_compiler::Compiled;
use bestchance_lang::program::Players;
use bestchance_lang::{Diagnostic, Program, Question};
use bestchance_solver::{
    Budget, Enclosing, Halt, Intervals, Measure, Path, Precision, Solver, Stop, WideIntervals,
};

use crate::answer::Answer;
use crate::growth::{limit_message, limit_report};
use crate::inquiry::{Inquiry, Unanswered};
use crate::play::Storyteller;

/// The digits of the first numbers tried after doubles. Each further try doubles them.
const FIRST_WIDE_BITS: usize = 120;
/// Bounds this close may be apart only for want of digits.
const ROUNDING_GAP: Precision = Precision::Mixed(1e-9);

/// What a solution holds on to after an answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Keep {
    /// No values. The next question solves again.
    #[default]
    Answer,
    /// The value of every position solved so far.
    Everything,
}

/// How to solve.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The widest that bounds may be: a share of the value for a one-player chance, and otherwise
    /// of the value's size or of 1, whichever is more. It is raised to [`Self::FINEST_PRECISION`].
    pub precision: f64,
    /// How positions find their cells.
    pub path: Path,
    /// What to hold on to.
    pub keep: Keep,
}

impl Options {
    /// The least precision that two doubles can always express.
    pub const FINEST_PRECISION: f64 = 1e-15;
}

impl Default for Options {
    fn default() -> Self {
        Self { precision: 1e-9, path: Path::default(), keep: Keep::default() }
    }
}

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

enum Values {
    Doubles(Solver<Intervals>),
    /// With the number of digits.
    Wide(Solver<WideIntervals>, usize),
}

/// A compiled game and the values found so far.
pub struct Solution {
    game: Compiled,
    values: Values,
    options: Options,
    budget: Budget,
}

pub(crate) fn compile(program: &Arc<Program>, budget: &Budget) -> Result<Compiled, Diagnostic> {
    Compiled::new(program.clone(), budget).map_err(|halt| match halt {
        Halt::Fault(diagnostic) => diagnostic,
        Halt::Limit(limit) => limit_message(limit, "while compiling the rules"),
    })
}

impl Solution {
    /// Compiles `program`. Positions are solved when a question needs them.
    pub fn new(
        program: &Arc<Program>,
        options: Options,
        budget: &Budget,
    ) -> Result<Self, Diagnostic> {
        let game = compile(program, budget)?;
        let values = Values::Doubles(Solver::new(&game, Intervals, options.path, budget));
        Ok(Self { game, values, options, budget: budget.clone() })
    }

    fn precision(&self) -> Precision {
        let share = self.options.precision.max(Options::FINEST_PRECISION);
        match (self.game.program().objective.measure, &self.game.program().players) {
            (Measure::Chance, Players::One) => Precision::Relative(share),
            _ => Precision::Mixed(share),
        }
    }

    /// The answer to `question`, to the precision of the options.
    pub fn ask(&mut self, question: &Question) -> Result<Answer, Failure> {
        let (precision, mut earlier) = (self.precision(), None);
        loop {
            let Self { game, budget, options, values } = self;
            let (tried, bits) = match values {
                Values::Doubles(solver) => (attempt(game, solver, budget, question, options), None),
                Values::Wide(solver, bits) => {
                    (attempt(game, solver, budget, question, options), Some(*bits))
                }
            };
            match tried {
                Err(failure) => {
                    return Err(Failure { so_far: earlier.or(failure.so_far), ..failure });
                }
                Ok(Tried::Overflow) => {}
                Ok(Tried::Answer(answer)) if answer.meets(precision) => return Ok(answer),
                Ok(Tried::WithGap(answer)) if answer.bounds.meets(precision) => return Ok(answer),
                Ok(Tried::WithGap(answer))
                    if bits.is_some() || !answer.bounds.meets(ROUNDING_GAP) =>
                {
                    return Err(unclosed(answer));
                }
                Ok(Tried::Answer(answer) | Tried::WithGap(answer)) => {
                    earlier = Some(Box::new(answer))
                }
            }
            let bits = bits.map_or(FIRST_WIDE_BITS, |bits| 2 * bits);
            let solver =
                Solver::new(&self.game, WideIntervals::new(bits), self.options.path, &self.budget);
            self.values = Values::Wide(solver, bits);
        }
    }
}

/// What one arithmetic gives.
enum Tried {
    Answer(Answer),
    /// Hidden choices on some cycle have left its bounds apart.
    WithGap(Answer),
    Overflow,
}

fn unclosed(answer: Answer) -> Failure {
    let diagnostic = Diagnostic::new("the bounds could not be brought closer")
        .note(
            "where both players choose at once and play can repeat, there may be no best strategy",
        )
        .help("accept these bounds with a larger `--precision`, or put a limit on the turns")
        .limit();
    Failure { positions: answer.positions, so_far: Some(Box::new(answer)), ..diagnostic.into() }
}

fn attempt<A: Enclosing>(
    game: &mut Compiled,
    solver: &mut Solver<A>,
    budget: &Budget,
    question: &Question,
    options: &Options,
) -> Result<Tried, Failure> {
    let mut inquiry = Inquiry { game, solver, budget, so_far: None };
    let answer = inquiry.answer(question);
    let Inquiry { so_far, .. } = inquiry;
    let (positions, start) = (solver.positions(), game.key(&question.position));
    let tried = match answer {
        Ok(answer) if solver.has_gap() => Ok(Tried::WithGap(answer)),
        Ok(answer) => Ok(Tried::Answer(answer)),
        Err(Unanswered::Unclear(diagnostic)) => Err(diagnostic),
        Err(Unanswered::Stopped(Stop::Overflow)) => Ok(Tried::Overflow),
        Err(Unanswered::Stopped(Stop::Limit(limit))) => {
            Err(limit_report(limit, game, solver, &start))
        }
        Err(Unanswered::Stopped(Stop::NoMethod)) => {
            Err(Diagnostic::new("the hidden choices on a cycle of this game need too many digits")
                .limit())
        }
        Err(Unanswered::Stopped(Stop::Fault(fault))) => {
            Err(Storyteller { game, budget }.fault(fault, &last_play(solver, &start)))
        }
        Err(Unanswered::Stopped(Stop::ScoringLoop(round))) => {
            Err(Storyteller { game, budget }.scoring_loop(&last_play(solver, &start), &round))
        }
    };
    if options.keep == Keep::Answer {
        solver.forget();
    }
    let so_far = so_far.map(|bounds| Box::new(Answer::bare(bounds, positions)));
    tried.map_err(|diagnostic| Failure { positions, so_far, ..diagnostic.into() })
}

/// The play from `start` at which `solver` stopped. Its values go, as the search for a shorter play
/// needs the memory.
fn last_play<'a>(solver: &'a mut Solver<impl Enclosing>, start: &'a [u64]) -> Vec<&'a [u64]> {
    solver.forget();
    std::iter::once(start).chain(solver.play()).collect()
}
