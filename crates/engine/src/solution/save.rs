//! Solves a game, and saves its frontier.

use std::sync::Arc;

use bestchance_lang::program::Position;
use bestchance_lang::{Diagnostic, Program, Question, Setting, Source};
use bestchance_saved::{
    Checkpoint, Checkpointing, EncodedBounds, Head, Key, Numbers, Target, Writer,
};
use bestchance_solver::{
    Budget, Number, Phase, Precision, Progress, Roots, Solver, Stop, with_solver,
};

use super::journal::{self, CheckpointJournal, format_of, numbers_of, rung_of};
use super::refine::{unclosed, will_do};
use super::room::Room;
use super::{Keep, Options, READING, SAVING, Solution};
use crate::game::files::worded;
use crate::question::answer::Answer;
use crate::question::attempt::{Failure, Tried, explain};
use crate::question::growth::counted;
use crate::question::query::roots_of_all;

/// The positions that a file is solved from.
pub(crate) fn roots_of(program: &Program, question: &Question) -> Vec<Position> {
    let mut roots = program.starts.clone();
    roots.extend((!roots.contains(&question.position)).then(|| question.position.clone()));
    roots
}

/// The head of the file for `program`, which was loaded with `settings`.
pub(crate) fn head_of(
    (program, settings): (&Program, &[Setting]),
    roots: &[Position],
    numbers: Numbers,
    options: Options,
) -> Head {
    // The folders on the way to the rules are no business of those who get the file.
    let name = std::path::Path::new(program.source.name()).file_name().unwrap_or_default();
    Head {
        rules: Source::file(&name.to_string_lossy(), program.source.text()),
        settings: settings.to_vec(),
        numbers,
        precision: options.precision.clamp(Options::FINEST_PRECISION, 1.0),
        roots: roots.iter().map(Key::of).collect(),
    }
}

/// Answers `question`, and saves the solution of `program`, which was loaded with `settings`.
pub(crate) fn solve_and_save(
    (program, settings): (&Arc<Program>, &[Setting]),
    question: &Question,
    options: Options,
    (target, checkpointing): (&Target, Checkpointing),
    budget: &Budget,
) -> Result<Answer, Failure> {
    if program.form().is_some() {
        return Err(Diagnostic::new("a property that takes several solves cannot be saved")
            .note("a file holds one game, which `verify` can check alone")
            .into());
    }
    // A residue is found with numbers of its own, which are not worth keeping.
    let modular = match options {
        Options { prime: Some(_), exact: false, .. } => {
            Some(Solution::new(program, options, budget)?.ask(question)?)
        }
        _ => None,
    };
    let (prime, keep) = (options.prime.filter(|_| options.exact), Keep::Answer);
    let options = Options { keep, prime, ..options };
    let mut solution = Solution::with_passes(program, SAVING, options, budget)?;
    let roots = roots_of(program, question);
    solution.require_whole(&roots, "a game with no largest position cannot be saved")?;
    let mut head = head_of((program, settings), &roots, numbers_of(options.first_rung()), options);
    let open = |solution: &Solution, policy| {
        let checkpoint =
            Checkpoint::open(target, &head, format_of(&solution.game).as_bytes(), policy, budget);
        checkpoint.map_err(|limit| worded(limit.into(), "while reading the checkpoint"))
    };
    // An earlier solve may have gone on without a guess that proved wrong.
    if solution.game.has_groups() {
        let unguessed = Solution::with_passes(program, READING, options, budget)?;
        if open(&unguessed, Checkpointing::default())?.is_resumed() {
            solution = unguessed;
        }
    }
    let mut checkpoint = open(&solution, checkpointing)?;
    checkpoint.announce(|positions| counted(positions, "position"));
    solution.go_to(rung_of(checkpoint.numbers()));
    let had_groups = solution.game.has_groups();
    let answer = solution.with_room(&[], |solution| {
        if had_groups && !solution.game.has_groups() {
            checkpoint.identify(&head, format_of(&solution.game).as_bytes());
        }
        solution.watchfully(|it| it.solve_into(&mut checkpoint, question, &roots))
    })?;
    checkpoint.suspend();
    let (answer, game) = (answer?, &mut solution.game);
    head.numbers = checkpoint.numbers();
    budget.report(Progress::new(Phase::Saving, answer.positions));
    let mut row_fields = game.keys().row_fields();
    row_fields.truncate(program.rules.len());
    let written = Writer::new(target, &head, row_fields, budget)
        .and_then(|writer| journal::write(game, &mut checkpoint, writer, budget));
    match written {
        Ok(()) => {
            checkpoint.remove();
            Ok(modular.unwrap_or(answer))
        }
        Err(error) => {
            let diagnostic = worded(error, "while saving").note("nothing was saved");
            Err(Failure { positions: answer.positions, ..diagnostic.into() }.after(Some(answer)))
        }
    }
}

impl Solution {
    /// The answer to `question`, from the first rung on which all the `roots` meet the precision too. That
    /// rung's frontier is then in `checkpoint`.
    fn solve_into(
        &mut self,
        checkpoint: &mut Checkpoint,
        question: &Question,
        roots: &[Position],
    ) -> Result<Answer, Failure> {
        let questions =
            Vec::from_iter(roots.iter().cloned().map(Question::about).chain([question.clone()]));
        let queries = questions.iter().map(|it| self.query(it)).collect::<Result<Vec<_>, _>>()?;
        let keys = Vec::from_iter(roots.iter().map(|root| self.game.key(root)));
        let mut all = roots_of_all(&mut self.game, &self.budget, &questions);
        all.valued.extend(keys.iter().cloned());
        let mut earlier = None;
        loop {
            let has_overflowed = self
                .solve_rung(checkpoint, &all, &keys[0])
                .map_err(|it| it.after(earlier.take()))?;
            let (mut are_close, precision) = (!has_overflowed, self.precision());
            let Self { game, ladder, .. } = self;
            are_close &= has_overflowed
                || with_solver!(ladder, solver => are_settled(game, solver, &keys, precision));
            for query in queries.iter().filter(|_| !has_overflowed) {
                let Some(tried) = self.attempt(query)? else {
                    are_close = false;
                    continue;
                };
                are_close &= will_do(&tried, &self.ladder, precision)?;
                let Tried { answer, has_gap, .. } = tried;
                if has_gap && !are_close && self.ladder.rung() != self.options.first_rung() {
                    return Err(unclosed(answer));
                }
                earlier = Some(answer);
            }
            if are_close {
                return self.answer(&queries[queries.len() - 1]);
            }
            checkpoint.suspend();
            self.ladder.climb(&self.game);
        }
    }

    /// Solves `roots` on the present rung, and tells whether a value is too large for it.
    fn solve_rung(
        &mut self,
        checkpoint: &mut Checkpoint,
        roots: &Roots,
        start: &[u64],
    ) -> Result<bool, Failure> {
        let Self { game, ladder, budget, .. } = self;
        let numbers = numbers_of(ladder.rung());
        let mut journal = CheckpointJournal {
            checkpoint,
            numbers,
            bounds: EncodedBounds::new(numbers),
            error: None,
        };
        with_solver!(ladder, solver => match solver.solve_into(game, roots, &mut journal) {
            Ok(()) => Ok(false),
            Err(Stop::Overflow) => Ok(true),
            Err(Stop::Storage) => {
                let error = journal.error.unwrap_or_else(|| journal.checkpoint.misfit());
                Err(worded(error, "while saving").note("nothing was saved").into())
            }
            Err(stop) => Err(explain(stop.into(), game, solver, budget, start)),
        })
    }
}

/// Whether the bounds to be saved for the solved positions `keys` meet `precision`. On a cycle they may be
/// a little wider than those of an answer.
fn are_settled<A: Number>(
    game: &mut bestchance_compiler::Compiled,
    solver: &mut Solver<A>,
    keys: &[Vec<u64>],
    precision: Precision,
) -> bool {
    keys.iter().all(|key| {
        solver.settled(game, key).is_ok_and(|it| it.bounds(solver.arithmetic()).meets(precision))
    })
}
