//! A game as a user names it, which may be a saved solution, and the check of such a file.

use std::path::Path;
use std::sync::{Arc, MutexGuard};

use bestchance_lang::{Diagnostic, Program, Question, Setting, Source};
use bestchance_saved::{Checkpointing, Error, Numbers, Saved, Target, is_saved};
use bestchance_solver::{Bounds, Budget, Fraction, Numeral, Worth};

use super::best_play::BestPlay;
use crate::loading::built_in::BuiltIn;
use crate::loading::rules::{load, rules_of};
use crate::question::answer::{Answer, Figure};
use crate::question::attempt::Failure;
use crate::question::growth::{after_positions, limit_message};
use crate::question::perturbation::as_written;
use crate::secrets::SecretStrategy;
use crate::solution::{
    Options, Reader, SharedFile, Solution, Strategy, ask_once, is_formula, solve_and_save,
};

/// `error` in words. A limit was reached at the time `when`.
pub(crate) fn worded(error: Error, when: &str) -> Diagnostic {
    match error {
        Error::Refused(diagnostic) => *diagnostic,
        Error::Limit(limit) => limit_message(limit, when),
    }
}

pub(crate) fn unopened(error: Error) -> Diagnostic {
    worded(error, "while opening the saved solution")
}

/// Whether `game` names a built-in game, and so no file.
pub fn is_built_in(game: &Path) -> bool {
    BuiltIn::named(&game.to_string_lossy()).is_ok()
}

/// Rules with their parameters set, and their saved solution if they came with one.
pub struct Loaded {
    /// The game.
    pub program: Arc<Program>,
    settings: Vec<Setting>,
    saved: Option<SharedFile>,
}

impl Loaded {
    /// Loads a built-in game, a rules file or a saved solution, which is known by its content.
    /// `settings` are made after any that were saved.
    pub fn new(game: &Path, settings: Vec<Setting>, budget: &Budget) -> Result<Self, Diagnostic> {
        if is_built_in(game) || !is_saved(game) {
            return Ok(Self {
                program: load(&rules_of(game)?, &settings, budget)?,
                settings,
                saved: None,
            });
        }
        Self::of_saved(Saved::open(game, budget).map_err(unopened)?, settings, budget)
    }

    /// The game of `saved`, with further `settings`. If they change it, the solution is dropped.
    pub fn of_saved(
        saved: Saved,
        settings: Vec<Setting>,
        budget: &Budget,
    ) -> Result<Self, Diagnostic> {
        let solved = saved.program().map_err(unopened)?;
        let all = [&saved.head().settings[..], &settings].concat();
        let program =
            if settings.is_empty() { solved.clone() } else { load(&solved.source, &all, budget)? };
        // A properties file may give the labels in a property other meanings.
        let is_in_same_terms = !settings.iter().any(bestchance_prism::is_properties_file);
        let mut pairs = program.parameters.iter().zip(&solved.parameters);
        let text = |it: &Program| it.property.as_ref().map(|property| property.text.clone());
        let is_same = text(&program) == text(&solved)
            && program.parameters.len() == solved.parameters.len()
            && is_in_same_terms
            && !bestchance_prism::is_outdated(&solved, &saved.head().settings)
            && pairs.all(|(new, old)| (&new.ty, &new.value) == (&old.ty, &old.value));
        Ok(Self { program, settings: all, saved: is_same.then(|| SharedFile::new(saved)) })
    }

    /// The solution that answers come from, as far as it goes.
    pub fn saved(&self) -> Option<MutexGuard<'_, Saved>> {
        self.saved.as_ref().map(SharedFile::lock)
    }

    /// The precision for someone who asks for none: that of the saved solution, if there is one.
    pub fn usual_precision(&self) -> f64 {
        self.saved().map_or(Options::default().precision, |saved| saved.head().precision)
    }

    /// The answer to `question`: from the saved solution if that has it, and else by solving.
    pub fn ask(
        &mut self,
        question: &Question,
        options: Options,
        budget: &Budget,
    ) -> Result<Answer, Failure> {
        if let Some(mut strategy) = self.secret_strategy(options, budget)? {
            return strategy.ask(question);
        } else if self.saved.is_none() {
            return ask_once(&self.program, question, options, budget);
        }
        let mut solution = Solution::beside_file(&self.program, true, options, budget)?;
        let recalled =
            self.reader(&solution).map(|mut reader| solution.recall(&mut reader, question));
        recalled.transpose()?.flatten().map_or_else(|| solution.ask(question), Ok)
    }

    /// The answer to each of `questions`. Those that the saved solution lacks share one solve.
    pub fn ask_all(
        &mut self,
        questions: &[Question],
        options: Options,
        budget: &Budget,
    ) -> Result<Vec<Result<Answer, Failure>>, Diagnostic> {
        /// About what a question and its answer take, with a few moves.
        const BYTES_EACH: usize = 3000;
        let mut account = budget.account();
        let paid = account.charge(questions.len().saturating_mul(BYTES_EACH));
        paid.map_err(|limit| limit_message(limit, "by the list of positions alone"))?;
        if let Some(mut strategy) = self.secret_strategy(options, budget)? {
            return Ok(questions.iter().map(|question| strategy.ask(question)).collect());
        } else if is_formula(&self.program) {
            return Ok(questions
                .iter()
                .map(|it| ask_once(&self.program, it, options, budget))
                .collect());
        }
        let mut solution =
            Solution::beside_file(&self.program, self.saved.is_some(), options, budget)?;
        let mut reader = self.reader(&solution);
        let recalled = questions.iter().map(|question| {
            solution.recall(reader.as_mut()?, question).map_err(Failure::from).transpose()
        });
        let recalled: Vec<_> = recalled.collect();
        let open = questions.iter().zip(&recalled).filter(|(_, answer)| answer.is_none());
        let open: Vec<_> = open.map(|(question, _)| question.clone()).collect();
        let mut solved = solution.ask_all(&open).into_iter();
        Ok(recalled.into_iter().filter_map(|answer| answer.or_else(|| solved.next())).collect())
    }

    fn reader(&self, solution: &Solution) -> Option<Reader> {
        Some(solution.reader(self.saved.clone()?))
    }

    /// The best strategy, if the game has secrets.
    fn secret_strategy(
        &self,
        options: Options,
        budget: &Budget,
    ) -> Result<Option<SecretStrategy>, Diagnostic> {
        let wanted = Options { exact: options.need_fractions(), ..options };
        Ok(match self.saved().filter(|it| wanted.are_met_by(it.head())) {
            _ if !self.program.has_secrets() => None,
            None => Some(SecretStrategy::new(&self.program, options, budget)),
            Some(mut saved) => {
                let restored = SecretStrategy::restore(&self.program, &mut saved, options, budget);
                Some(restored.map_err(|failure| *failure.diagnostic)?.0)
            }
        })
    }

    /// The best strategy of any game. It is solved when it is needed, unless it is saved.
    pub fn best_play(self, options: Options, budget: &Budget) -> Result<BestPlay, Diagnostic> {
        match self.secret_strategy(options, budget)? {
            Some(strategy) => Ok(BestPlay::Secret(strategy.into())),
            None => Ok(BestPlay::Open(self.strategy(options, budget)?.into())),
        }
    }

    /// The same for a game without secrets.
    pub fn strategy(self, options: Options, budget: &Budget) -> Result<Strategy, Diagnostic> {
        Strategy::new(&self.program, self.saved, options, budget)
    }

    /// Solves the game from its start and from `question`, which it answers, and saves all that.
    /// After a failure, whatever was at `target` is still there.
    pub fn save(
        &self,
        question: &Question,
        options: Options,
        target: &Target,
        budget: &Budget,
    ) -> Result<Answer, Failure> {
        self.save_with(question, options, target, Checkpointing::default(), budget)
    }

    /// As [`save`](Self::save), with a say in the checkpoint from which a long solve resumes.
    pub fn save_with(
        &self,
        question: &Question,
        options: Options,
        target: &Target,
        checkpointing: Checkpointing,
        budget: &Budget,
    ) -> Result<Answer, Failure> {
        let settings = bestchance_prism::settings_to_save(&self.program, &self.settings);
        if self.program.has_secrets() {
            return SecretStrategy::new(&self.program, options, budget)
                .save(question, &settings, target);
        }
        let game = (&self.program, &settings[..]);
        solve_and_save(game, question, options, (target, checkpointing), budget)
    }
}

/// A game that has been read, to be loaded with several sets of parameters.
#[derive(Clone, Debug)]
pub struct Family {
    rules: Arc<Source>,
    settings: Vec<Setting>,
}

impl Family {
    /// Reads `game`, as [`Loaded::new`] does. Its rules are checked only when it is loaded.
    pub fn new(game: &Path, settings: Vec<Setting>, budget: &Budget) -> Result<Self, Diagnostic> {
        if is_built_in(game) || !is_saved(game) {
            return Ok(Self::of_rules(rules_of(game)?, settings));
        }
        let saved = Saved::open(game, budget).map_err(unopened)?;
        let head = saved.head();
        Ok(Self::of_rules(head.rules.clone(), [&head.settings[..], &settings].concat()))
    }

    /// The games of `rules`, all with these `settings`.
    pub fn of_rules(rules: Arc<Source>, settings: Vec<Setting>) -> Self {
        Self { rules, settings }
    }

    /// The game with `further` settings.
    pub fn load(&self, further: &[Setting], budget: &Budget) -> Result<Loaded, Diagnostic> {
        let settings = [&self.settings[..], further].concat();
        Ok(Loaded { program: load(&self.rules, &settings, budget)?, settings, saved: None })
    }
}

/// A saved solution that has been proved right.
#[derive(Clone, Debug)]
pub struct Verified {
    /// Its game.
    pub program: Arc<Program>,
    /// The value at the start, and then at any other position that it was solved for.
    pub roots: Vec<Proved>,
    /// The positions checked.
    pub positions: u64,
    /// For how many the solver was trusted, on an infinite value, the lack of a scoring loop, or a value after the last secret.
    pub trusted: u64,
}

/// A position's value, as proved.
#[derive(Clone, Debug)]
pub struct Proved {
    /// The position, in the form that a [`Question`] reads.
    pub place: String,
    /// The value.
    pub bounds: Bounds,
    /// The same as a fraction, if the file is exact and it is finite.
    pub exact: Option<Fraction>,
}

/// Holds the saved solution `file` against its rules, with the interpreter.
pub fn verify(file: &Path, budget: &Budget) -> Result<Verified, Failure> {
    let mut saved = Saved::open(file, budget).map_err(unopened)?;
    let program = saved.program().map_err(unopened)?;
    if program.has_secrets() {
        let (roots, [positions, trusted]) = SecretStrategy::verify(&program, &mut saved, budget)?;
        let proved =
            |(root, Figure { bounds, exact })| Proved { place: program.show(&root), bounds, exact };
        let roots = roots.into_iter().map(proved).collect();
        return Ok(Verified { program, roots, positions, trusted });
    }
    let proof = bestchance_saved::verify(&mut saved, &program, budget).map_err(|error| {
        let positions = budget.positions();
        Failure { positions, ..worded(error, &after_positions(positions)).into() }
    })?;
    let is_exact = saved.head().numbers == Numbers::Exact;
    let roots = proof.roots.iter().map(|(position, worth)| Proved {
        place: program.show(position),
        bounds: match worth {
            Worth::Finite(ends) => as_written(&program, Numeral::bounds(ends)),
            Worth::Infinite(side) => Bounds::infinite(*side),
        },
        exact: worth.finite().filter(|_| is_exact).map(|[lower, _]| lower.fraction()),
    });
    let roots = roots.collect();
    Ok(Verified { program, roots, positions: proof.positions, trusted: proof.trusted })
}
