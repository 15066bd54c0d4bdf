//! A game being solved: doubles first, and longer numbers where they prove too coarse.

use std::sync::Arc;

use bestchance_compiler::Compiled;
use bestchance_lang::program::Players;
use bestchance_lang::{Diagnostic, Program, Question};
use bestchance_solver::{
    Bounds, Budget, Enclosing, Halt, Intervals, Measure, Path, Precision, Solver, Stop,
    WideIntervals,
};

use crate::answer::{Answer, Inquiry, Unanswered};
use crate::growth::{limit_message, limit_report};
use crate::play::Storyteller;

/// The digits of the first numbers tried after doubles. Each further try doubles them.
const FIRST_WIDE_BITS: usize = 120;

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
    /// Bounds that hold, though they are wider than was asked for.
    pub bounds: Option<Box<Bounds>>,
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostic: Box::new(diagnostic), positions: 0, bounds: None }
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
        let mut so_far = None;
        loop {
            let Self { game, budget, options, values } = self;
            let (answer, bits) = match values {
                Values::Doubles(solver) => {
                    (attempt(Inquiry { game, solver, budget }, question, options), FIRST_WIDE_BITS)
                }
                Values::Wide(solver, bits) => {
                    (attempt(Inquiry { game, solver, budget }, question, options), 2 * *bits)
                }
            };
            let answer = answer.map_err(|failure| Failure { bounds: so_far, ..failure })?;
            if answer.meets(self.precision()) {
                return Ok(answer);
            }
            so_far = Some(Box::new(answer.bounds));
            let solver =
                Solver::new(&self.game, WideIntervals::new(bits), self.options.path, &self.budget);
            self.values = Values::Wide(solver, bits);
        }
    }
}

fn attempt<A: Enclosing>(
    mut inquiry: Inquiry<A>,
    question: &Question,
    options: &Options,
) -> Result<Answer, Failure> {
    let answer = inquiry.answer(question);
    let Inquiry { game, solver, budget } = inquiry;
    let positions = solver.positions();
    let start = game.key(&question.position);
    let answer = answer.map_err(|unanswered| match unanswered {
        Unanswered::Unclear(diagnostic) => diagnostic,
        Unanswered::Stopped(Stop::Limit(limit)) => limit_report(limit, game, solver, &start),
        Unanswered::Stopped(Stop::HiddenChoice) => {
            Diagnostic::new("hidden choices cannot be solved yet")
        }
        Unanswered::Stopped(stop) => {
            // The search for a short play needs the memory.
            solver.forget();
            let play: Vec<_> = std::iter::once(&start[..]).chain(solver.play()).collect();
            let mut storyteller = Storyteller { game, budget };
            match stop {
                Stop::Fault(fault) => storyteller.fault(fault, &play),
                _ => storyteller.cycle(&play),
            }
        }
    });
    if options.keep == Keep::Answer {
        solver.forget();
    }
    answer.map_err(|diagnostic| Failure { positions, ..diagnostic.into() })
}
