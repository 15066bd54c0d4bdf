//! Answers from a file.
//!
//! A solver takes the saved bounds and the binding plays as its source, and works out any position that
//! lies between those. The rest is the code that gave the first answer, on the same numbers.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bestchance_compiler::{Compiled, Keys};
use bestchance_lang::program::Position;
use bestchance_lang::{Diagnostic, Program, Question};
use bestchance_saved::{Error, Key, Numbers, Record, Saved};
use bestchance_solver::{
    Budget, Choice, Halt, Ladder, Method, Numeral, Plays, Policy, Source, Stop, Worth, with_solver,
};

use super::journal::rung_of;
use super::refine::ROUNDING_GAP;
use super::{READING, Solution, compile, no_residue, no_residue_of_infinity};
use crate::game::files::worded;
use crate::question::adviser::Adviser;
use crate::question::answer::Answer;
use crate::question::query::Query;
use crate::question::query_solver::{QuerySolver, Unanswered};
use crate::question::turn::Turn;

const WHEN: &str = "while reading the saved solution";

impl Solution {
    /// A reader of `file`, which solves this game.
    pub(crate) fn reader(&self, file: SharedFile) -> Reader {
        Reader::new(file, &self.game, &self.budget)
    }

    /// The answer to `question` from the file of `reader`, which solves this game. There is none if the file
    /// lacks the position, or cannot answer as finely as the options ask.
    pub(crate) fn recall(
        &mut self,
        reader: &mut Reader,
        question: &Question,
    ) -> Result<Option<Answer>, Diagnostic> {
        let (head, options, precision) =
            (reader.file.lock().head().clone(), self.options, self.precision());
        let numbers = head.numbers;
        if options.explains || options.need_fractions() && numbers != Numbers::Exact {
            return Ok(None);
        }
        let Self { game, budget, .. } = self;
        let key = game.key(&question.position);
        let Ok(query) = Query::new(game, budget, question) else { return Ok(None) };
        let Some(mut answer) = reader.consult(game, &key, |it| it.answer(&query))? else {
            return Ok(None);
        };
        let record = reader.file.lock().find(&Key::of(&question.position));
        let is_on_cycle =
            record.map_err(|error| worded(error, WHEN))?.is_some_and(|it| it.is_on_cycle);
        if let Some(prime) = options.prime {
            let fraction = answer.exact.as_ref().ok_or_else(no_residue_of_infinity)?;
            answer.residue = Some(prime.residue(fraction).get().map_err(|_| no_residue(prime))?);
        }
        let is_as_solved = head.precision <= options.precision
            && head.roots.contains(&Key::of(&question.position));
        // Hidden choices on a cycle can leave the bounds of moves apart for good, and the first
        // solve then settles for the value alone. A narrow miss is for want of digits instead.
        let may_have_gap = game.program().decisions.iter().any(|each| each.chooser.is_some())
            && (is_as_solved || (is_on_cycle && !answer.meets(ROUNDING_GAP)));
        let will_do = answer.meets(precision) || (may_have_gap && answer.bounds.meets(precision));
        let answer = self.with_verdict(answer).filter(|_| will_do);
        Ok(answer.map(|answer| if options.exact { answer } else { answer.rounded() }))
    }
}

/// An open file, for its owner and the solvers that read it.
#[derive(Clone)]
pub(crate) struct SharedFile(Arc<Mutex<Saved>>);

impl SharedFile {
    pub fn new(saved: Saved) -> Self {
        Self(Arc::new(saved.into()))
    }

    pub fn lock(&self) -> MutexGuard<'_, Saved> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Where a [`FileSource`] leaves the reason for its failure.
type Mailbox = Arc<Mutex<Option<Error>>>;

/// A solver whose source is a file.
pub(crate) struct Reader {
    pub file: SharedFile,
    pub ladder: Ladder,
    failure: Mailbox,
    budget: Budget,
}

impl Reader {
    /// `file` solves `game`.
    fn new(file: SharedFile, game: &Compiled, budget: &Budget) -> Self {
        let (numbers, is_whole) = {
            let saved = file.lock();
            (saved.head().numbers, saved.is_whole())
        };
        let (program, failure) = (game.program().clone(), Mailbox::default());
        let source = FileSource {
            file: file.clone(),
            is_whole,
            program,
            keys: game.keys(),
            game: None,
            failure: failure.clone(),
            budget: budget.clone(),
        };
        let policy = Policy { method: Method::Automatic, ..Policy::ONE_TASK };
        let mut ladder = Ladder::new(game, rung_of(numbers), policy, budget);
        with_solver!(&mut ladder, solver => solver.read_from(Box::new(source)));
        Self { file, ladder, failure, budget: budget.clone() }
    }

    /// Does `work` on the turn at `key`. It gives nothing if the file cannot tell enough of what follows.
    pub fn consult<T>(
        &mut self,
        game: &mut Compiled,
        key: &[u64],
        work: impl FnOnce(&mut dyn Adviser) -> Result<T, Unanswered>,
    ) -> Result<Option<T>, Diagnostic> {
        let mut saved = self.file.lock();
        if saved.is_whole()
            && saved.find(&Key::of(&game.position(key))).map_err(|it| worded(it, WHEN))?.is_none()
        {
            return Ok(None);
        }
        drop(saved);
        let done = with_solver!(&mut self.ladder, solver => work(&mut QuerySolver::new(game, solver, &self.budget)));
        match (done, self.failure.lock().unwrap_or_else(PoisonError::into_inner).take()) {
            (Ok(done), _) => Ok(Some(done)),
            (_, Some(error)) => Err(worded(error, WHEN)),
            (Err(Unanswered::Unclear(diagnostic)), _) => Err(diagnostic),
            (Err(Unanswered::Stopped(Stop::Limit(limit))), _) => Err(worded(limit.into(), WHEN)),
            (Err(Unanswered::Stopped(_)), _) => Ok(None),
        }
    }
}

struct FileSource {
    file: SharedFile,
    /// Whether the file must have a whole record for each position that is asked for.
    is_whole: bool,
    program: Arc<Program>,
    keys: Keys,
    /// A copy of the game, once a play has had to be found in its turn.
    game: Option<Compiled>,
    failure: Mailbox,
    budget: Budget,
}

impl FileSource {
    fn noted(&self, error: Error) -> Stop<()> {
        *self.failure.lock().unwrap_or_else(PoisonError::into_inner) = Some(error);
        Stop::Storage
    }

    fn wrong(&self, position: &Position, why: &str) -> Error {
        Error::wrong(self.file.lock().path(), &self.program.show(position), why)
    }

    /// Fails unless `record`, which was found for `position`, makes sense.
    fn checked(
        &self,
        position: &Position,
        record: Option<Record>,
    ) -> Result<Option<Record>, Error> {
        let why = match &record {
            None => self.is_whole.then_some("it has no record"),
            Some(record) => record.absurdity(self.program.objective),
        };
        why.map_or(Ok(record), |why| Err(self.wrong(position, why)))
    }

    fn binding_plays(&mut self, key: &[u64]) -> Result<Option<Plays>, Error> {
        let position = self.keys.position(key);
        let found = self.file.lock().find(&Key::of(&position))?;
        let Some(record) = self.checked(&position, found)?.filter(|it| it.is_on_cycle) else {
            return Ok(None);
        };
        if record.entries.is_empty() && !self.is_whole {
            return Ok(None);
        }
        let game = match &mut self.game {
            Some(game) => game,
            none => none.insert(compile(&self.program, READING, &self.budget)?),
        };
        // The file names a play by the rolls and moves that its decision sees.
        let (turn, described) = Turn::describe(game, key, &self.budget);
        described.map_err(|halt| match halt {
            Halt::Limit(limit) => Error::from(limit),
            Halt::Fault(fault) => Diagnostic::from(fault).within(&self.program.source).into(),
        })?;
        let mut choices = Vec::new();
        for seat in turn.seats() {
            let (moves, is_hidden) =
                (turn.tape.branches(seat.fork).len(), turn.decision(seat.fork).chooser.is_some());
            match record.find(&seat.sight).map(|place| &record.entries[place]) {
                None if !self.is_whole => {}
                Some(entry) if entry.fits(moves, is_hidden) => {
                    let (node, side, play) = (seat.node, seat.side, entry.play.clone());
                    choices.extend(entry.is_binding.then_some(Choice {
                        node,
                        side,
                        play,
                        is_on_cycle: true,
                    }));
                }
                _ => return Err(self.wrong(&position, "it lacks a legal play for a decision")),
            }
        }
        Ok(Some(Choice::plays(&turn.tape, choices)))
    }
}

impl Source for FileSource {
    fn bounds(&mut self, key: &[u64]) -> Result<Option<Worth<[Numeral; 2]>>, Stop<()>> {
        if self.keys.is_afterstate(key, self.program.rules.len()) {
            return Ok(None);
        }
        let position = self.keys.position(key);
        let found = self.file.lock().look_up(&position);
        let record =
            found.and_then(|found| self.checked(&position, found)).map_err(|it| self.noted(it))?;
        Ok(record.map(|record| record.worth))
    }

    fn plays(&mut self, key: &[u64]) -> Result<Option<Plays>, Stop<()>> {
        self.binding_plays(key).map_err(|error| self.noted(error))
    }
}
