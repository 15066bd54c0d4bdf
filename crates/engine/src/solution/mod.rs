//! A game being solved, on whichever rung of the precision ladder its questions prove to need.

mod formula;
mod growing;
mod journal;
mod property;
mod recall;
mod refine;
mod residue;
pub(crate) mod room;
mod save;
mod strategy;
mod values;

use std::sync::Arc;

use bestchance_compiler::{Compiled, Passes};
use bestchance_lang::program::Players;
use bestchance_lang::{Diagnostic, Program, Question};
use bestchance_saved::{Head, Numbers};
use bestchance_solver::{
    Budget, Halt, Intervals, Ladder, Measure, Method, Objective, Policy, Precision, Prime, Roots,
    Rung, Solver, Stop, with_solver,
};

use crate::question::answer::Answer;
use crate::question::attempt::{Failure, Tried, attempt, explain};
use crate::question::explanation::Explanation;
use crate::question::growth::limit_message;
use crate::question::query::{Query, roots_of_all};
use crate::question::query_solver::Unanswered;

pub use self::formula::ask_once;
pub(crate) use self::formula::is_formula;
pub(crate) use self::recall::{Reader, SharedFile};
pub use self::refine::refine;
pub(crate) use self::save::{head_of, roots_of, solve_and_save};
pub use self::strategy::Strategy;

/// What a solution holds on to after an answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Keep {
    /// No values. The next question solves again.
    #[default]
    Answer,
    /// Enough for any later question to cost little.
    Frontier,
}

/// How to solve.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The widest that bounds may be: a share of the value for a one-player chance or a model's probability, and otherwise
    /// of the value's size or of 1, whichever is more. It is raised to [`Self::FINEST_PRECISION`].
    pub precision: f64,
    /// Whether to give the value as a fraction too.
    pub exact: bool,
    /// The prime to give the value modulo.
    pub prime: Option<Prime>,
    /// Which schedules may be used.
    pub method: Method,
    /// What to hold on to.
    pub keep: Keep,
    /// Whether an answer says how it was found.
    pub explains: bool,
    /// Whether the answer on a model's property may be a range of values: [that of a formula](crate::Filtered::greatest), or
    /// all from 0 to 1 beside a verdict.
    pub admits_range: bool,
}

impl Options {
    /// The least precision that two doubles can always express.
    pub const FINEST_PRECISION: f64 = 1e-15;

    /// How a solver is to work for them.
    pub fn policy(self) -> Policy {
        let precision = self.precision.max(Self::FINEST_PRECISION);
        Policy { method: self.method, precision, keeps_frontier: self.keep == Keep::Frontier }
    }

    /// How close bounds must be in a game with this `objective`.
    pub fn precision_for(self, objective: Objective) -> Precision {
        let share = self.policy().precision;
        if objective.is_relative() { Precision::Relative(share) } else { Precision::Mixed(share) }
    }

    /// Whether they ask for more than bounds: a fraction, or its residue.
    pub(crate) fn need_fractions(self) -> bool {
        self.exact || self.prime.is_some()
    }

    /// Whether the file of this `head` is fine enough for them.
    pub(crate) fn are_met_by(self, head: &Head) -> bool {
        head.numbers == Numbers::Exact || !self.exact && head.precision <= self.precision
    }

    /// The rung on which a value is first sought.
    pub fn first_rung(self) -> Rung {
        if self.exact { Rung::Exact } else { Rung::Doubles }
    }

    /// The options that a library's caller asks for, unless `precision` is out of range.
    pub fn checked(precision: f64, exact: bool) -> Result<Self, Diagnostic> {
        let finest = Self::FINEST_PRECISION;
        match (finest..=1.0).contains(&precision) {
            true => Ok(Self { precision, exact, ..Self::default() }),
            false => Err(Diagnostic::new(format!("the precision must be from {finest:e} to 1"))),
        }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            precision: 1e-9,
            exact: false,
            prime: None,
            method: Method::default(),
            keep: Keep::default(),
            explains: false,
            admits_range: false,
        }
    }
}

/// The roots of a list of questions that is being answered, and the rung whose solver has solved them.
type SharedRoots = Option<(Roots, Option<Rung>)>;

/// A compiled game and the values found so far.
pub struct Solution {
    game: Compiled,
    ladder: Ladder,
    /// The rung that a game which is cut off has had to climb to.
    least_rung: Option<Rung>,
    shared_roots: SharedRoots,
    /// The warning that play has met.
    warning: Option<Diagnostic>,
    options: Options,
    budget: Budget,
}

/// The passes of a solve that is saved. A checkpoint needs keys that depend on no question.
const SAVING: Passes = Passes { ranges: false, ..Passes::ALL };
/// Those of a game that reads a solution file. It cannot take a wrong guess back, as it has not seen all of play.
const READING: Passes = Passes { groups: false, ..SAVING };

pub(crate) fn compile(
    program: &Arc<Program>,
    passes: Passes,
    budget: &Budget,
) -> Result<Compiled, Diagnostic> {
    Compiled::with_passes(program, passes, budget).map_err(uncompiled)
}

fn uncompiled(halt: Halt<Diagnostic>) -> Diagnostic {
    match halt {
        Halt::Fault(diagnostic) => diagnostic,
        Halt::Limit(limit) => limit_message(limit, "while compiling the rules"),
    }
}

impl Solution {
    /// Compiles `program`. Positions are solved when a question needs them.
    pub fn new(
        program: &Arc<Program>,
        options: Options,
        budget: &Budget,
    ) -> Result<Self, Diagnostic> {
        Self::beside_file(program, false, options, budget)
    }

    /// The same, for reading a solution file if it `has_file`.
    pub(crate) fn beside_file(
        program: &Arc<Program>,
        has_file: bool,
        options: Options,
        budget: &Budget,
    ) -> Result<Self, Diagnostic> {
        Self::with_passes(program, if has_file { READING } else { Passes::ALL }, options, budget)
    }

    fn with_passes(
        program: &Arc<Program>,
        passes: Passes,
        options: Options,
        budget: &Budget,
    ) -> Result<Self, Diagnostic> {
        program.refuse_secrets("this")?;
        property::admit(program, options)?;
        let program = &formula::as_one_game(program, budget)?;
        // A game that has been saved is whole.
        let compile = if passes == READING { Compiled::with_passes } else { Compiled::in_part };
        Ok(Self::of(compile(program, passes, budget).map_err(uncompiled)?, options, budget))
    }

    /// The same for the positions of a game with secrets that can lead to none. No other may be asked about.
    pub(crate) fn without_secrets(
        program: &Arc<Program>,
        options: Options,
        budget: &Budget,
    ) -> Result<Self, Diagnostic> {
        Ok(Self::of(
            Compiled::in_part(program, Passes::ALL, budget).map_err(uncompiled)?,
            options,
            budget,
        ))
    }

    fn of(game: Compiled, options: Options, budget: &Budget) -> Self {
        let rung = game.cut_off().map_or(options.first_rung(), growing::first_rung);
        let (ladder, budget) = (Ladder::new(&game, rung, options.policy(), budget), budget.clone());
        Self { game, ladder, least_rung: None, shared_roots: None, warning: None, options, budget }
    }

    /// The rung on which a value is first sought.
    fn first_rung(&self) -> Rung {
        let of_part = |cut| self.least_rung.unwrap_or(growing::first_rung(cut));
        self.game.cut_off().map_or(self.options.first_rung(), of_part)
    }

    fn precision(&self) -> Precision {
        precision_of(self.game.program(), self.options)
    }

    /// The answer to `question`, as the options ask for it.
    pub fn ask(&mut self, question: &Question) -> Result<Answer, Failure> {
        let ask = |solution: &mut Self, _: &[Question]| {
            let answer = solution.watchfully(|it| match it.by_graph(question)? {
                Some(answer) => Ok(answer),
                None => it.query(question).and_then(|query| it.answer(&query)),
            });
            solution.tidy();
            vec![answer]
        };
        self.ask_growing(std::slice::from_ref(question), ask).remove(0)
    }

    /// The answer to each of `questions`, from one solve.
    pub fn ask_all(&mut self, questions: &[Question]) -> Vec<Result<Answer, Failure>> {
        self.ask_growing(questions, Self::answer_all)
    }

    fn answer_all(&mut self, questions: &[Question]) -> Vec<Result<Answer, Failure>> {
        self.shared_roots = Some((roots_of_all(&mut self.game, &self.budget, questions), None));
        let answers = match self.options {
            Options { exact: false, prime: Some(prime), .. } if self.game.cut_off().is_none() => {
                self.ask_modulo(questions.len(), prime, &mut |it, place| {
                    it.query(&questions[place])
                })
                .into_iter()
                .zip(questions)
                .map(|(found, it)| self.query(it).and_then(|it| self.judged(found, &it)))
                .collect()
            }
            _ => {
                questions.iter().map(|it| self.query(it).and_then(|it| self.answer(&it))).collect()
            }
        };
        self.shared_roots = None;
        self.tidy();
        answers
    }

    fn tidy(&mut self) {
        if self.options.keep == Keep::Answer {
            self.go_to(self.first_rung());
        }
    }

    /// Drops all values, and solves on `rung` from now on.
    fn go_to(&mut self, rung: Rung) {
        self.ladder = Ladder::new(&self.game, rung, self.options.policy(), &self.budget);
        self.shared_roots.iter_mut().for_each(|(_, solved_on)| *solved_on = None);
    }

    fn query(&mut self, question: &Question) -> Result<Query, Failure> {
        Query::new(&mut self.game, &self.budget, question)
            .map_err(|why| self.unwritten(why, &self.game.key(&question.position)))
    }

    /// Says `why` the turn at `key` cannot be asked about.
    fn unwritten(&mut self, why: Unanswered, key: &[u64]) -> Failure {
        let mut idle = Solver::new(&self.game, Intervals, Policy::ONE_TASK, &self.budget);
        explain(why, &mut self.game, &mut idle, &self.budget, key)
    }

    fn answer(&mut self, query: &Query) -> Result<Answer, Failure> {
        let found = match self.options {
            _ if self.game.cut_off().is_some() => return self.ask_within_part(query),
            Options { exact: true, .. } => self.ask_exactly(query),
            Options { prime: Some(prime), .. } => {
                self.ask_modulo(1, prime, &mut |_, _| Ok(query.clone())).remove(0)
            }
            _ => self.ask_for_bounds(query),
        };
        self.judged(found, query)
    }

    /// Tries the present rung.
    fn attempt(&mut self, query: &Query) -> Result<Option<Tried>, Failure> {
        let Self { game, budget, ladder, shared_roots, options, .. } = self;
        attempt_rung((game, ladder), (query, shared_roots), *options, budget)
    }

    /// The answer in the present part of a game that is cut off, however wide its bounds are.
    fn ask_within_part(&mut self, query: &Query) -> Result<Answer, Failure> {
        loop {
            match self.attempt(query)? {
                Some(tried) => return Ok(tried.answer),
                None => self.ladder.climb(&self.game),
            }
        }
    }

    fn ask_for_bounds(&mut self, query: &Query) -> Result<Answer, Failure> {
        let precision = self.precision();
        let Self { game, budget, ladder, shared_roots, options, .. } = self;
        let answer = refine(game, ladder, precision, |game, ladder| {
            attempt_rung((game, ladder), (query, shared_roots), *options, budget)
        });
        answer.map(Answer::rounded)
    }

    fn ask_exactly(&mut self, query: &Query) -> Result<Answer, Failure> {
        if self.ladder.rung() != Rung::Exact {
            self.go_to(Rung::Exact);
        }
        let mut answer = self.attempt(query)?.expect("fractions do not overflow").answer;
        if let Some(prime) = self.options.prime {
            answer.residue = Some(residue_of(&answer, prime)?);
        }
        Ok(answer)
    }
}

/// How close the bounds on a value of `program` must be.
fn precision_of(program: &Program, options: Options) -> Precision {
    let (Program { objective, players, property, .. }, share) =
        (program, options.policy().precision);
    match objective.measure {
        Measure::Chance if *players == Players::One || property.is_some() => {
            Precision::Relative(share)
        }
        _ => Precision::Mixed(share),
    }
}

/// Puts `query` to the present rung of `ladder`, which first solves any `shared_roots`.
fn attempt_rung(
    (game, ladder): (&mut Compiled, &mut Ladder),
    (query, shared_roots): (&Query, &mut SharedRoots),
    options: Options,
    budget: &Budget,
) -> Result<Option<Tried>, Failure> {
    if let Some((roots, solved_on)) = shared_roots
        && solved_on.replace(ladder.rung()) != Some(ladder.rung())
        // Whatever else stops this will stop the questions that it concerns, which can explain it.
        && let Err(Stop::Overflow) = with_solver!(ladder, solver => solver.prepare(game, roots))
    {
        return Ok(None);
    }
    let roots = query.roots(budget);
    let mut tried =
        with_solver!(ladder, solver => attempt(game, solver, budget, (query, roots.as_ref())))?;
    if let Some(tried) = tried.as_mut().filter(|_| options.explains) {
        tried.answer.explanation = Some(Explanation::of(game, ladder).into());
    }
    Ok(tried)
}

/// The residue of `answer`, which was found in fractions.
pub(crate) fn residue_of(answer: &Answer, prime: Prime) -> Result<u64, Diagnostic> {
    let fraction = answer.exact.as_ref().ok_or_else(no_residue_of_infinity)?;
    prime.residue(fraction).get().map_err(|_| no_residue(prime))
}

fn no_residue_of_infinity() -> Diagnostic {
    Diagnostic::new("the value is infinite, so it has no residue").help("leave out `--mod`")
}

fn no_residue(prime: Prime) -> Diagnostic {
    let message = format!("{} divides the value's denominator, so it has no residue", prime.get());
    Diagnostic::new(message).help("take another prime, or get the fraction with `--exact` alone")
}
