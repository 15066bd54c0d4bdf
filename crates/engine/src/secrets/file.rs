//! Saves the rounds of a game with secrets, reads them back, and proves them.

use std::sync::Arc;

use bestchance_lang::program::Position;
use bestchance_lang::{Diagnostic, Program, Question, Setting};
use bestchance_saved::{Key, Numbers, Round, Saved, Target, Writer};
use bestchance_secrets::{Record, Stop};
use bestchance_solver::Budget;

use super::ordinary::Ordinary;
use super::{SecretStrategy, figure};
use crate::game::files::worded;
use crate::question::answer::{Answer, Figure};
use crate::question::attempt::Failure;
use crate::solution::{Options, head_of, roots_of};

/// A position that a file is solved from, and its value.
type Root = (Position, Figure);

impl SecretStrategy {
    /// Answers `question`, and saves the solution from the start and from its position. The game has these `settings`.
    pub(crate) fn save(
        &mut self,
        question: &Question,
        settings: &[Setting],
        target: &Target,
    ) -> Result<Answer, Failure> {
        let roots = roots_of(self.program(), question);
        for root in &roots {
            self.solve_whole(&Question::about(root.clone()), "`--save`")?;
        }
        if self.ordinary.caveat.is_some() {
            return Err(Diagnostic::new("a game with no largest position cannot be saved").into());
        }
        let answer = self.ask(question)?;
        let numbers = if self.options.exact { Numbers::Exact } else { Numbers::Doubles };
        let head = head_of((self.program(), settings), &roots, numbers, self.options);
        let unwritten = |error| worded(error, "while saving the solution");
        let mut writer = Writer::new(target, &head, Vec::new(), &self.budget).map_err(unwritten)?;
        for record in self.rounds.records() {
            let Record { position, ends, plays } = record.map_err(|it| self.failure(it))?;
            writer.add_round(&Round { key: Key::of(&position), ends, plays }).map_err(unwritten)?;
        }
        writer.finish().map_err(unwritten)?;
        Ok(answer)
    }

    /// The strategy in `saved`, which is a solution of `program`, and the file's roots.
    pub(crate) fn restore(
        program: &Arc<Program>,
        saved: &mut Saved,
        options: Options,
        budget: &Budget,
    ) -> Result<(Self, Vec<Position>), Failure> {
        let mut strategy = Self::new(program, options, budget);
        let (name, mut account) = (saved.path().display().to_string(), budget.account());
        let position = |key: &Key| {
            key.position(program).ok_or_else(|| wrong(&name, "a position does not fit its rules"))
        };
        let roots = saved.head().roots.iter().map(position).collect::<Result<Vec<_>, _>>()?;
        if roots.first() != program.starts.first() {
            return Err(wrong(&name, "it does not begin at the start of its rules").into());
        }
        let rounds = saved
            .rounds(&mut account)
            .map_err(|error| worded(error, "while opening the saved solution"))?;
        let record = |Round { key, ends, plays }| {
            position(&key).map(|position| Record { position, ends, plays })
        };
        let records = rounds.into_iter().map(record).collect::<Result<Vec<_>, _>>()?;
        let restored = strategy.rounds.restore(&roots, &records);
        restored.map_err(|stop| strategy.blaming(&name, stop))?;
        Ok((strategy, roots))
    }

    /// Holds `saved` against its `program`. Gives the value of each root, how many positions there are, and
    /// on how many of those the ordinary solver was trusted.
    pub(crate) fn verify(
        program: &Arc<Program>,
        saved: &mut Saved,
        budget: &Budget,
    ) -> Result<(Vec<Root>, [u64; 2]), Failure> {
        let (head, name) = (saved.head(), saved.path().display().to_string());
        let options = Options {
            precision: head.precision,
            exact: head.numbers == Numbers::Exact,
            ..Options::default()
        };
        let (strategy, roots) = Self::restore(program, saved, options, budget)?;
        strategy.rounds.verify().map_err(|stop| strategy.blaming(&name, stop))?;
        let trusted = strategy.check_handed_over(&name)?;
        let each = roots.into_iter().map(|root| {
            let ends = strategy.rounds.ends(&root).expect("a root is restored");
            match strategy.close_enough(ends) {
                Ok(_) => Ok((root, figure(ends).with_fraction(options.exact))),
                Err(_) => Err(wrong(
                    &name,
                    &format!("its bounds at {} miss its precision", program.show(&root)),
                )),
            }
        });
        Ok((each.collect::<Result<_, _>>()?, [strategy.rounds.positions(), trusted]))
    }

    /// Solves what is handed over again, and holds the values of the `file` against that. Gives how many those are.
    fn check_handed_over(&self, file: &str) -> Result<u64, Failure> {
        let mut doubted = self.rounds.handed_over();
        let count = doubted.len() as u64;
        for options in [self.options, Options { exact: true, ..self.options }] {
            let mut values =
                Ordinary::new(self.program(), options, &self.budget).values(&doubted)?.into_iter();
            doubted.retain(|position| {
                let ([lower, upper], saved) =
                    (values.next().expect("each has one"), self.rounds.ends(position));
                saved.is_none_or(|[least, most]| lower < *least || upper > *most)
            });
        }
        let Some(position) = doubted.first() else { return Ok(count) };
        Err(wrong(file, &format!("its bounds at {} do not hold", self.program().show(position)))
            .into())
    }

    fn blaming(&self, file: &str, stop: Stop) -> Failure {
        match stop {
            Stop::Refused(error) if error.location().is_none() => {
                wrong(file, &error.message).into()
            }
            other => self.failure(other),
        }
    }
}

fn wrong(file: &str, why: &str) -> Diagnostic {
    Diagnostic::new(format!("`{file}` is wrong: {why}"))
}
