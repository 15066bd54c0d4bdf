//! The best strategy of a game, to be asked about again and again.
//!
//! Values come from the saved solution where that has them. Otherwise the first question solves the game
//! and keeps its frontier, so that a later question costs a few tasks.

use std::sync::{Arc, Mutex};

use bestchance_compiler::Compiled;
use bestchance_lang::{Cause, Diagnostic, Program, Question, Value};
use bestchance_solver::{
    Budget, Intervals, Ladder, Maker, NodeId, Solver, Stop, Tour, with_solver,
};

use super::recall::{Reader, SharedFile};
use super::room::Room;
use super::{Keep, Options, Solution};
use crate::question::adviser::Adviser;
use crate::question::answer::{Answer, Decision};
use crate::question::attempt::{Failure, explain};
use crate::question::query::roots_of_all;
use crate::question::query_solver::{QuerySolver, Unanswered};
use crate::question::turn::Turn;

/// The best way to play a game, and the values of its positions.
///
/// It draws on the budget that it was made with for as long as it lives.
pub struct Strategy {
    solution: Solution,
    saved: Option<Reader>,
    /// Whether turns are looked up in it. That stops when it fails one, until it answers a question again.
    is_recalled: bool,
}

impl Room for Strategy {
    fn solution(&mut self) -> &mut Solution {
        &mut self.solution
    }
}

impl Strategy {
    pub(crate) fn new(
        program: &Arc<Program>,
        saved: Option<SharedFile>,
        options: Options,
        budget: &Budget,
    ) -> Result<Self, Diagnostic> {
        let options = Options { keep: Keep::Frontier, ..options };
        Ok(Self::of(Solution::beside_file(program, saved.is_some(), options, budget)?, saved))
    }

    /// The same for the positions of a game with secrets that can lead to none. No other may be asked about.
    pub(crate) fn without_secrets(
        program: &Arc<Program>,
        options: Options,
        budget: &Budget,
    ) -> Result<Self, Diagnostic> {
        let options = Options { keep: Keep::Frontier, ..options };
        Ok(Self::of(Solution::without_secrets(program, options, budget)?, None))
    }

    fn of(solution: Solution, saved: Option<SharedFile>) -> Self {
        let options = solution.options;
        let saved = saved
            .filter(|file| options.are_met_by(file.lock().head()))
            .map(|file| solution.reader(file));
        Self { solution, is_recalled: saved.is_some(), saved }
    }

    /// The game.
    pub fn program(&self) -> &Arc<Program> {
        self.solution.game.program()
    }

    /// The answer to `question`. From now on, all that play can reach from there is a few backups away.
    pub fn ask(&mut self, question: &Question) -> Result<Answer, Failure> {
        let recalled = self.saved.as_mut().map(|reader| self.solution.recall(reader, question));
        let recalled = recalled.transpose()?.flatten();
        self.is_recalled = recalled.is_some();
        recalled.map_or_else(|| self.solution.ask(question), Ok)
    }

    /// How many positions have been solved for it in its present numbers, each as often as it was.
    pub fn effort(&self) -> u64 {
        let ladders = self.saved.iter().map(|reader| &reader.ladder).chain([&self.solution.ladder]);
        ladders.map(|ladder| with_solver!(ladder, solver => solver.effort())).sum()
    }

    pub(crate) fn options(&self) -> Options {
        self.solution.options
    }

    /// What its work may spend.
    pub fn budget(&self) -> &Budget {
        &self.solution.budget
    }

    pub(crate) fn game(&self) -> &Compiled {
        &self.solution.game
    }

    pub(crate) fn game_and_budget(&mut self) -> (&mut Compiled, &Budget) {
        (&mut self.solution.game, &self.solution.budget)
    }

    /// If the game is cut off: makes its part so large that the answers to `questions` meet the precision.
    pub(crate) fn reach(&mut self, questions: &[Question]) -> Result<(), Failure> {
        let answers = self.game().cut_off().is_some().then(|| self.solution.ask_all(questions));
        let mut failures = answers.into_iter().flatten().filter_map(Result::err);
        failures.find(|it| it.diagnostic.cause == Cause::Limit).map_or(Ok(()), Err)
    }

    /// Solves at once what all `questions` need and the saved solution lacks, as far as that can be done.
    pub(crate) fn prepare(&mut self, questions: &[Question]) -> Result<(), Failure> {
        let mut open = Vec::new();
        for question in questions {
            // Once one is far from the file, trying the others could take as long for each.
            let reader = self.saved.as_mut().filter(|_| open.is_empty());
            if reader.map(|it| self.solution.recall(it, question)).transpose()?.flatten().is_none()
            {
                open.push(question.clone());
            }
        }
        self.is_recalled &= open.is_empty();
        let Solution { game, ladder, budget, .. } = &mut self.solution;
        let roots = roots_of_all(game, budget, &open);
        match (with_solver!(ladder, solver => solver.prepare(game, &roots)), roots.asked.first()) {
            (Err(stop @ Stop::Limit(_)), Some(key)) => Err(self.explain(stop.into(), key)),
            _ => Ok(()),
        }
    }

    /// An empty tour from the position `start`, which the latest question was about.
    pub(crate) fn tour<L>(&mut self, start: &[u64]) -> Result<Tour<L>, Failure> {
        let reader = self.saved.as_mut().filter(|_| self.is_recalled);
        let ladder = reader.map_or(&mut self.solution.ladder, |reader| &mut reader.ladder);
        let tour = with_solver!(ladder, solver => solver.tour(&mut self.solution.game, start));
        tour.map_err(|stop| self.explain(stop.into(), start))
    }

    /// The solver and its game, if values come from one in doubles, which can follow play in rows unless that is cut off.
    pub(crate) fn in_doubles(&mut self) -> Option<(&mut Solver<Intervals>, &mut Compiled)> {
        match &mut self.solution.ladder {
            Ladder::Doubles(solver)
                if !self.is_recalled && self.solution.game.cut_off().is_none() =>
            {
                Some((solver, &mut self.solution.game))
            }
            _ => None,
        }
    }

    /// What makes the same strategy for another thread, unless the game is one task.
    pub(crate) fn copier(&self) -> Option<Maker<Self>> {
        let Solution { game, ladder, options, budget, .. } = &self.solution;
        let (twin, options, budget) = (game.twin_maker(), *options, budget.clone().with_threads(1));
        let file =
            self.saved.as_ref().filter(|_| self.is_recalled).map(|reader| reader.file.clone());
        let frontier = ladder.fork().map(Mutex::new);
        (file.is_some() || frontier.is_some()).then(|| -> Maker<Self> {
            Arc::new(move || {
                let mut copy =
                    Self::of(Solution::of(twin(&budget).ok()?, options, &budget), file.clone());
                if let Some(frontier) = &frontier {
                    copy.solution.ladder = frontier.lock().ok()?.fork()?;
                }
                Some(copy)
            })
        })
    }

    /// The turn at `key`, with the names of its moves and rolls if it `needs_names`.
    pub(crate) fn turn(&mut self, key: &[u64], needs_names: bool) -> Result<Turn, Failure> {
        let mut turn = Turn::blank(self.game(), self.budget());
        self.rewrite(&mut turn, key, needs_names).map(|_| turn)
    }

    /// The turn of the position of `question`, which has not been asked yet.
    pub(crate) fn first_turn(&mut self, question: &Question) -> Result<Turn, Failure> {
        let turn = |it: &mut Self| it.turn(&it.game().key(&question.position), true);
        self.with_room(std::slice::from_ref(question), turn)?
    }

    /// The turn at `key`, as [`Turn::describe_fully`] has it.
    pub(crate) fn full_turn(&mut self, key: &[u64]) -> Result<Turn, Failure> {
        let (turn, result) =
            Turn::describe_fully(&mut self.solution.game, key, &self.solution.budget);
        result.map(|()| turn).map_err(|halt| self.solution.unwritten(halt.into(), key))
    }

    /// As [`turn`](Self::turn), in place of an earlier `turn`. Gives its run.
    pub(crate) fn rewrite(
        &mut self,
        turn: &mut Turn,
        key: &[u64],
        needs_names: bool,
    ) -> Result<u64, Failure> {
        let run = turn.rewrite(&mut self.solution.game, key, needs_names);
        run.map_err(|halt| self.solution.unwritten(halt.into(), key))
    }

    /// The [final fields](Turn::final_fields) of the turn at `key`.
    pub(crate) fn final_fields(
        &mut self,
        key: &[u64],
    ) -> Result<Vec<(NodeId, Vec<Value>)>, Failure> {
        self.solution.game.work_out_final_fields(true);
        let turn = self.turn(key, true);
        self.solution.game.work_out_final_fields(false);
        Ok(turn?.final_fields())
    }

    /// The decision at `node`, which `--at` calls `place`.
    pub(crate) fn decision(
        &mut self,
        turn: &Turn,
        node: NodeId,
        place: &str,
    ) -> Result<Decision, Failure> {
        self.consult(&turn.key, |adviser| adviser.moves(turn, node, place))
    }

    /// Does `work` on the turn at `key`.
    pub(crate) fn consult<T>(
        &mut self,
        key: &[u64],
        work: impl FnMut(&mut dyn Adviser) -> Result<T, Unanswered>,
    ) -> Result<T, Failure> {
        self.try_to_consult(key, work).map_err(|why| self.explain(why, key))
    }

    /// As [`consult`](Self::consult), but a fault is not looked into, so no values are dropped.
    pub(crate) fn try_to_consult<T>(
        &mut self,
        key: &[u64],
        mut work: impl FnMut(&mut dyn Adviser) -> Result<T, Unanswered>,
    ) -> Result<T, Unanswered> {
        let Solution { game, ladder, budget, .. } = &mut self.solution;
        if let Some(reader) = self.saved.as_mut().filter(|_| self.is_recalled) {
            match reader.consult(game, key, &mut work).map_err(Unanswered::Unclear)? {
                Some(done) => return Ok(done),
                None => self.is_recalled = false,
            }
        }
        with_solver!(ladder, solver => work(&mut QuerySolver::new(game, solver, budget)))
    }

    pub(crate) fn explain(&mut self, why: Unanswered, key: &[u64]) -> Failure {
        let Solution { game, ladder, budget, .. } = &mut self.solution;
        with_solver!(ladder, solver => explain(why, game, solver, budget, key))
    }
}
