//! Solves the games of a formula, each at many positions.

use std::sync::Arc;

use bestchance_compiler::Passes;
use bestchance_lang::program::Position;
use bestchance_lang::{Diagnostic, Fault, FaultKind, Program, Question};
use bestchance_prism::{Accuracy, Backend, Estimate, Positions};
use bestchance_solver::{Budget, Certainty, Fraction, Game, Side, Stop, Worth, certainties};

use super::explore::{explore, stopped};
use super::forfeit::forfeited;
use crate::question::answer::Answer;
use crate::solution::property::{
    SMALL_MODEL, is_qualitative, is_rounded, verdict, verdict_by_graph,
};
use crate::solution::values::FEWEST_TOGETHER;
use crate::solution::{Options, READING, Solution, compile, precision_of};

type Solved<T> = Result<T, Diagnostic>;

/// About what a position takes while it is solved for, and what a whole question with its answer does.
const ROOT_BYTES: usize = 300;
const QUESTION_BYTES: usize = 3000;

pub(super) struct Solves<'a> {
    budget: &'a Budget,
    /// The most that any one has reached.
    pub positions: u64,
    /// The first that any has met.
    pub warning: Option<Diagnostic>,
}

impl<'a> Solves<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { budget, positions: 0, warning: None }
    }

    /// What `convert` makes of the answer at each position. It gives nothing for one that is not enough.
    fn answers<T>(
        &mut self,
        (program, at): (&Arc<Program>, Positions),
        options: Options,
        convert: impl Fn(&Answer) -> Option<T>,
    ) -> Solved<Vec<T>> {
        let (mut found, mut account) = (Vec::new(), self.budget.account());
        if at.count >= FEWEST_TOGETHER {
            account.charge(at.count * ROOT_BYTES).map_err(stopped)?;
            let mut solution = Solution::with_passes(program, READING, options, self.budget)?;
            let keys = (0..at.count).map(|place| solution.game.key(&(at.at)(place))).collect();
            found = solution.first_values(keys, |answer| {
                self.positions = self.positions.max(answer.positions);
                convert(&answer)
            });
        }
        found.resize_with(at.count, || None);
        let open = (0..at.count).filter(|&place| found[place].is_none());
        account.charge(open.clone().count() * QUESTION_BYTES).map_err(stopped)?;
        let questions = Vec::from_iter(open.map(|place| Question::about((at.at)(place))));
        let answers = match &questions[..] {
            [] => Vec::new(),
            [only] => vec![Solution::new(program, options, self.budget)?.ask(only)],
            _ => Solution::new(program, options, self.budget)?.ask_all(&questions),
        };
        for (place, (answer, question)) in
            found.iter_mut().filter(|it| it.is_none()).zip(answers.into_iter().zip(&questions))
        {
            let blame = |error: Diagnostic| {
                error.note(format!("in the property, at {}", program.show(&question.position)))
            };
            let answer = answer.map_err(|failure| blame(*failure.diagnostic))?;
            let open = || blame(Diagnostic::new("the bounds could not be brought closer").limit());
            *place = Some(convert(&answer).ok_or_else(open)?);
            self.positions = self.positions.max(answer.positions);
            self.warning = self.warning.take().or(answer.warning);
        }
        Ok(found.into_iter().flatten().collect())
    }

    /// What the edges tell of each chance, unless choices are hidden.
    fn by_graph(
        &mut self,
        (program, at): (&Arc<Program>, Positions),
        roller: Option<Side>,
    ) -> Solved<Option<Vec<Certainty>>> {
        let mut game = compile(program, Passes::NONE, self.budget)?;
        let mut account = self.budget.account();
        account.charge(at.count * game.key_words() * size_of::<u64>()).map_err(stopped)?;
        let keys = Vec::from_iter((0..at.count).flat_map(|place| game.key(&(at.at)(place))));
        loop {
            game.stop_at_warnings(self.warning.is_none());
            return match certainties(&mut game, &keys, roller, self.budget) {
                Ok(found) => {
                    self.positions =
                        self.positions.max(self.budget.positions()).max(at.count as u64);
                    Ok(found)
                }
                Err(Stop::Fault(fault @ Fault { kind: FaultKind::Warning(_), .. })) => {
                    self.warning = Some(fault.into());
                    continue;
                }
                Err(Stop::Fault(fault)) => {
                    let start = &keys[..game.key_words()];
                    let told =
                        explore(&mut game, start, self.budget, &mut |_| Ok(()), &mut self.warning);
                    Err(told
                        .err()
                        .unwrap_or_else(|| Diagnostic::from(fault).within(&program.source)))
                }
                Err(Stop::Limit(limit)) => Err(stopped(limit)),
                Err(_) => Ok(None),
            };
        }
    }
}

impl Backend for Solves<'_> {
    fn explore(
        &mut self,
        program: Program,
        visit: &mut dyn FnMut(&Position) -> Solved<()>,
    ) -> Solved<()> {
        let mut game = compile(&program.into(), Passes::NONE, self.budget)?;
        let start = game.starts().remove(0);
        let count = explore(&mut game, &start, self.budget, visit, &mut self.warning)?;
        self.positions = self.positions.max(count as u64);
        Ok(())
    }

    fn values(
        &mut self,
        program: Program,
        at: Positions,
        accuracy: Accuracy,
    ) -> Solved<Vec<Estimate>> {
        let options = match accuracy {
            Accuracy::Within(precision) => Options { precision, ..Options::default() },
            Accuracy::Exact => Options { exact: true, ..Options::default() },
        };
        let precision = precision_of(&program, options);
        self.answers((&program.into(), at), options, |Answer { bounds, exact, .. }| {
            Some(match (exact, bounds.infinite_for()) {
                (Some(exact), _) => Worth::Finite([exact.clone(), exact.clone()]),
                (_, Some(side)) => Worth::Infinite(side),
                _ => Worth::Finite(bounds.fractions().filter(|_| bounds.meets(precision))?),
            })
        })
    }

    fn verdicts(&mut self, program: Program, at: Positions) -> Solved<Vec<bool>> {
        let program = Arc::new(program);
        let threshold = program.property.as_ref().and_then(|it| it.threshold.as_ref());
        let threshold = threshold.expect("a verdict is on a threshold");
        if is_qualitative(&program)
            && let Some(found) = self.by_graph((&program, at), None)?
        {
            return Ok(found.into_iter().map(|it| verdict_by_graph(threshold, it)).collect());
        }
        self.answers((&program, at), Options::default(), |it| {
            it.holds.or_else(|| verdict(threshold, it))
        })
    }

    fn wins(&mut self, program: Program, at: Positions, side: Side) -> Solved<Vec<bool>> {
        let found = self.by_graph((&program.into(), at), Some(side))?;
        let found = found
            .ok_or_else(|| Diagnostic::new("there is no method for `E` and `A` in this model"))?;
        Ok(found.into_iter().map(|it| it == Certainty::One).collect())
    }

    fn are_small(&self) -> bool {
        self.positions <= SMALL_MODEL as u64
    }

    fn forfeited(&mut self, program: Program, at: Positions) -> Solved<Vec<Worth<Fraction>>> {
        if is_rounded(&program) {
            return Err(Diagnostic::new(
                "`F0` needs fractions, but a probability or a reward may be irrational",
            ));
        }
        let mut game = compile(&program.into(), Passes::NONE, self.budget)?;
        let roots = Vec::from_iter((0..at.count).map(|place| game.key(&(at.at)(place))));
        // A mistake is told with the play that leads to it.
        let count = explore(&mut game, &roots[0], self.budget, &mut |_| Ok(()), &mut self.warning)?;
        self.positions = self.positions.max(count as u64);
        forfeited(&mut game, &roots, self.budget)
    }
}
