//! The bare values of many positions, for those who want no moves.

use bestchance_compiler::Compiled;
use bestchance_lang::Question;
use bestchance_solver::{Number, Roots, Rung, Solver, with_solver};

use super::room::Room;
use super::{Options, Solution};
use crate::question::answer::{Answer, Figure};
use crate::question::attempt::Failure;
use crate::question::perturbation::as_written;

/// Fewer positions gain little from being valued without their moves, and would lose a solve where the first rung falls short.
pub(super) const FEWEST_TOGETHER: usize = 1000;

/// The value of the position `key`, if `solver` has it.
fn solved<A: Number>(solver: &mut Solver<A>, game: &mut Compiled, key: &[u64]) -> Option<Answer> {
    let worth = solver.has_solved(key).then(|| solver.settled(game, key).ok())??;
    let arithmetic = solver.arithmetic();
    let residue = arithmetic.residue(worth.finite()?).get().ok();
    let Figure { bounds, exact } = Figure::of(&worth, arithmetic);
    Some(Answer {
        exact,
        residue,
        ..Answer::bare(as_written(game.program(), bounds), solver.positions())
    })
}

impl Solution {
    /// As [`ask_all`](Self::ask_all), for `questions` about whole positions of a rules file. An answer may lack its
    /// moves, and one with a residue may have wide bounds.
    pub(crate) fn values(&mut self, questions: &[Question]) -> Vec<Result<Answer, Failure>> {
        let found = match self.with_room(questions, |it| it.close_values(questions)) {
            Ok(found) => found,
            Err(error) => return vec![Err(error.into()); questions.len()],
        };
        if found.iter().all(Option::is_some) {
            return found.into_iter().flatten().map(Ok).collect();
        }
        let open = questions.iter().zip(&found).filter(|it| it.1.is_none());
        let mut others = self.ask_all(&Vec::from_iter(open.map(|it| it.0.clone()))).into_iter();
        found.into_iter().filter_map(|it| it.map(Ok).or_else(|| others.next())).collect()
    }

    /// Those of the values that the first rung gives as they are wanted.
    fn close_values(&mut self, questions: &[Question]) -> Vec<Option<Answer>> {
        if questions.len() < FEWEST_TOGETHER || self.game.cut_off().is_some() {
            return vec![None; questions.len()];
        }
        let (prime, precision) = (self.options.prime, self.precision());
        let will_do = |it: &Answer| {
            if prime.is_some() { it.residue.is_some() } else { it.bounds.meets(precision) }
        };
        let keys = questions.iter().map(|it| self.game.key(&it.position)).collect();
        self.first_values(keys, |answer| Some(answer).filter(will_do))
    }

    /// What `convert` makes of the value that the first rung gives for each of the positions `valued`, if it gives one.
    pub(super) fn first_values<T>(
        &mut self,
        valued: Vec<Vec<u64>>,
        mut convert: impl FnMut(Answer) -> Option<T>,
    ) -> Vec<Option<T>> {
        let Options { exact, prime, .. } = self.options;
        self.go_to(prime.filter(|_| !exact).map_or(self.first_rung(), Rung::Residues));
        let Self { game, ladder, .. } = self;
        let roots = Roots { valued, ..Roots::default() };
        let is_solved = with_solver!(&mut *ladder, solver => solver.prepare(game, &roots)).is_ok();
        let each = roots.valued.iter().map(|key| {
            convert(
                is_solved
                    .then(|| with_solver!(&mut *ladder, solver => solved(solver, game, key)))??,
            )
        });
        let found = each.collect();
        self.go_to(self.first_rung());
        found
    }
}
