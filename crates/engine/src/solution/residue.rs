//! Finds residues: with ever closer bounds to settle the choices, and with fractions only when
//! those cannot.

use bestchance_solver::{Doubt, Prime, Rung};

use super::{Solution, no_residue_of_infinity};
use crate::question::answer::Answer;
use crate::question::attempt::{Failure, Tried};
use crate::question::query::Query;

/// Gives the query of the question at a place.
type Queries<'a> = dyn FnMut(&mut Solution, usize) -> Result<Query, Failure> + 'a;

/// How far the search for one residue has come.
#[derive(Clone, Default)]
struct Search {
    latest: Option<Answer>,
    needs_fractions: bool,
    failure: Option<Failure>,
}

impl Search {
    fn is_over(&self) -> bool {
        let is_found = self.latest.as_ref().is_some_and(|it| it.residue.is_some());
        is_found || self.needs_fractions || self.failure.is_some()
    }

    fn take_in(&mut self, tried: Result<Option<Tried>, Failure>) {
        match tried {
            Ok(None) => {}
            Ok(Some(Tried { answer, residue: Some(residue), .. })) => {
                self.needs_fractions = residue.get() == Err(Doubt::NeedsFractions);
                self.latest = Some(Answer { residue: residue.get().ok(), ..answer });
            }
            Ok(Some(_)) => self.failure = Some(no_residue_of_infinity().into()),
            Err(failure) => self.failure = Some(failure.after(self.latest.take())),
        }
    }
}

impl Solution {
    /// The answers to `count` questions, with their residues.
    pub(super) fn ask_modulo(
        &mut self,
        count: usize,
        prime: Prime,
        queries: &mut Queries,
    ) -> Vec<Result<Answer, Failure>> {
        let mut searches = vec![Search::default(); count];
        self.go_to(Rung::Residues(prime));
        while self.ladder.rung() != Rung::Exact && !searches.iter().all(Search::is_over) {
            for (place, search) in searches.iter_mut().enumerate().filter(|it| !it.1.is_over()) {
                search.take_in(queries(self, place).and_then(|query| self.attempt(&query)));
            }
            self.ladder.climb(&self.game);
        }
        self.go_to(Rung::Doubles);
        let each = searches.into_iter().enumerate().map(|(place, search)| match search {
            Search { failure: Some(failure), .. } => Err(failure),
            Search { latest: Some(answer @ Answer { residue: Some(_), .. }), .. } => {
                if answer.meets(self.precision()) {
                    return Ok(answer);
                }
                let query = queries(self, place)?;
                Ok(Answer { residue: answer.residue, ..self.ask_for_bounds(&query)? })
            }
            Search { latest, .. } => {
                let answer = queries(self, place).and_then(|query| self.ask_exactly(&query));
                Ok(answer.map_err(|failure| failure.after(latest))?.rounded())
            }
        });
        each.collect()
    }
}
