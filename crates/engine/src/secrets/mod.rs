//! Games with secrets: the questions that they share with all games, and those of their own.

pub(crate) mod deal;
mod decision;
pub(crate) mod file;
mod ordinary;
pub(crate) mod rows;
mod study;

use std::sync::Arc;

use bestchance_lang::program::Position;
use bestchance_lang::{Diagnostic, Program, Question, limit_message};
use bestchance_secrets::{Aim, Ends, Solution as Rounds, Stop};
use bestchance_solver::{Budget, Measure};

use self::ordinary::Ordinary;
use crate::question::answer::{Answer, Figure};
use crate::question::attempt::Failure;
use crate::question::growth::after_positions;
use crate::question::roles::Player;
use crate::solution::{Options, Solution, Strategy, residue_of};

/// The most decisions that are listed after a first roll.
const FIRST_DECISIONS: usize = 12;

/// The best way to play a game with secrets. It draws on the budget that it was made with for as long as it lives.
pub struct SecretStrategy {
    rounds: Rounds,
    ordinary: Ordinary,
    options: Options,
    budget: Budget,
}

fn figure([lower, upper]: &Ends) -> Figure {
    let low = Figure::exactly(lower);
    if lower == upper {
        low
    } else {
        Figure { bounds: low.bounds.hull(&Figure::exactly(upper).bounds), exact: None }
    }
}

/// The first player's `value` as `player` has it, and the other way round.
fn for_player(program: &Program, value: Figure, player: Player) -> Figure {
    let total = u8::from(program.objective.measure == Measure::Chance);
    if player == Player::First { value } else { Figure::exactly(&total.into()).minus(&value) }
}

/// For a failure whose bounds so far are those of another value than was asked for.
fn without_bounds(failure: Failure) -> Failure {
    Failure { so_far: None, ..failure }
}

/// Puts `stop` into words. It has come while working on `rounds`.
pub(crate) fn failure(rounds: &Rounds, stop: impl Into<Stop>) -> Failure {
    let diagnostic = match stop.into() {
        Stop::Refused(diagnostic) => *diagnostic,
        Stop::Limit(limit) => {
            let report = limit_message(limit, &after_positions(rounds.positions()));
            rounds.largest_round().into_iter().fold(report, Diagnostic::note)
        }
    };
    Failure { positions: rounds.positions(), ..diagnostic.into() }
}

impl SecretStrategy {
    /// The strategy of `program`, which is solved when a question needs it.
    pub fn new(program: &Arc<Program>, options: Options, budget: &Budget) -> Self {
        Self {
            rounds: Rounds::new(program, budget),
            ordinary: Ordinary::new(program, options, budget),
            options,
            budget: budget.clone(),
        }
    }

    /// The game.
    pub fn program(&self) -> &Arc<Program> {
        self.rounds.program()
    }

    pub(crate) fn budget(&self) -> &Budget {
        &self.budget
    }

    fn aim(&self) -> Aim {
        let is_exact = self.options.need_fractions();
        Aim { precision: self.options.precision_for(self.program().objective), is_exact }
    }

    fn failure(&self, stop: impl Into<Stop>) -> Failure {
        failure(&self.rounds, stop)
    }

    /// Whether `question` is about a position that can lead to no secret.
    pub fn is_past_secrets(&self, question: &Question) -> bool {
        question.history.is_none() && self.rounds.hands_over(&question.position)
    }

    /// The strategy for such positions. No other may be asked about.
    pub fn past_secrets(&mut self) -> Result<&mut Strategy, Diagnostic> {
        self.ordinary.strategy()
    }

    /// The answer to `question`. At a history, that is the value of its best move against the other side's mix.
    pub fn ask(&mut self, question: &Question) -> Result<Answer, Failure> {
        let (program, start) = (self.program().clone(), &question.position);
        if self.is_past_secrets(question) {
            return Solution::without_secrets(&program, self.options, &self.budget)?.ask(question);
        } else if self.options.explains {
            return Err(program.refusal_for_secrets("`--explain`").into());
        }
        Self::refuse_seen(question)?;
        // A history is read before the solve, which may be long.
        let wanted = self.rounds.explore(start).map_err(|it| self.failure(it))?;
        let named = question.history.as_ref().map(|it| self.rounds.find(start, it)).transpose();
        let named = named.map_err(|it| self.failure(it))?;
        let value = self.value(start, wanted)?;
        let mut answer = match named {
            Some(decisions) => self.answer_at(&decisions)?,
            None => {
                let opening =
                    self.rounds.opening(start, FIRST_DECISIONS).map_err(|it| self.failure(it))?;
                self.answer_with(value, &opening)?
            }
        };
        answer.cut_off = self.ordinary.caveat.clone();
        if let Some(prime) = self.options.prime {
            answer.residue = Some(residue_of(&answer, prime)?);
        }
        Ok(if self.options.exact { answer } else { answer.rounded() })
    }

    fn refuse_seen(question: &Question) -> Result<(), Diagnostic> {
        let Some((_, given)) = question.seen.first() else { return Ok(()) };
        Err(Diagnostic::at(
            given.span,
            "in a game with secrets, a decision is named by what its side knows",
        )
        .within(&given.source)
        .help(
            "list all that one side has seen and done, as in `first, holding 2, after check, bet`",
        ))
    }

    /// The value of `start`, which has been explored, once the `wanted` positions have theirs.
    fn value(&mut self, start: &Position, wanted: Vec<Position>) -> Result<Figure, Failure> {
        for (position, ends) in wanted.iter().zip(self.ordinary.values(&wanted)?) {
            self.rounds.assume(position, ends);
        }
        match self.rounds.solve(start, self.aim()) {
            Ok(ends) => self.close_enough(&ends),
            Err(stop) => {
                let so_far = self.rounds.so_far(start).map(|ends| self.bare(ends).into());
                Err(Failure { so_far, ..self.failure(stop) })
            }
        }
    }

    /// The value of the position of `question`. It is asked for by `what`.
    fn solve_whole(&mut self, question: &Question, what: &str) -> Result<Figure, Failure> {
        let start = &question.position;
        if question.history.is_some() || !question.seen.is_empty() {
            return Err(Diagnostic::new(format!(
                "in a game with secrets, {what} begins at a position, and not within a round"
            ))
            .help(format!("give just the position: `{}`", self.program().show(start)))
            .into());
        }
        let wanted = self.rounds.explore(start).map_err(|it| self.failure(it))?;
        self.value(start, wanted)
    }

    fn bare(&self, ends: &Ends) -> Answer {
        Answer::bare(figure(ends).bounds, self.rounds.positions())
    }

    /// `ends` as a figure, unless they miss the precision.
    fn close_enough(&self, ends: &Ends) -> Result<Figure, Failure> {
        let (aim, found) = (self.aim(), figure(ends));
        let report = match found.exact {
            Some(_) => return Ok(found),
            None if aim.is_exact => Diagnostic::new("no fraction could be found")
                .help("leave out `--exact` and `--mod` to get bounds"),
            None if found.bounds.meets(aim.precision) => return Ok(found),
            None => Diagnostic::new("the bounds could not be brought closer")
                .note("that happens in a very large round, and where rounds can repeat thousands of times, or for ever")
                .help("accept these bounds with a larger `--precision`, or put a limit on the turns"),
        };
        let report = self.rounds.largest_round().into_iter().fold(report.limit(), Diagnostic::note);
        Err(Failure { so_far: Some(self.bare(ends).into()), ..self.failure(report) })
    }
}
