//! Keys have room for the ranges that were inferred. Play or a question that leaves those needs wider keys.

use bestchance_lang::{Diagnostic, Question};

use super::{Solution, uncompiled};

/// What has a solution, and asks it.
pub(crate) trait Room {
    fn solution(&mut self) -> &mut Solution;

    /// Does `work`, with room in the keys for `questions`. If its play has lacked room, all keys change, all values
    /// are dropped, and it is done again.
    fn with_room<T>(
        &mut self,
        questions: &[Question],
        mut work: impl FnMut(&mut Self) -> T,
    ) -> Result<T, Diagnostic> {
        let mut done = None;
        loop {
            // A new layout may be cut off in new places, so the questions are looked at again in each.
            let unchecked = if done.is_none() { questions } else { &[] };
            let solution = self.solution();
            if solution.game.widen(unchecked.iter().map(|it| &it.position)).map_err(uncompiled)? {
                solution.go_to(solution.first_rung());
                done = None;
            } else if let Some(done) = done {
                return Ok(done);
            } else {
                done = Some(work(self));
            }
        }
    }
}

impl Room for Solution {
    fn solution(&mut self) -> &mut Solution {
        self
    }
}
