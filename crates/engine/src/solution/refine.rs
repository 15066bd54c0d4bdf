//! Takes a question up the precision ladder until its answer will do, for any kind of game.

use bestchance_lang::Diagnostic;
use bestchance_solver::{Game, Ladder, Precision, Rung, with_solver};

use crate::question::answer::Answer;
use crate::question::attempt::{Failure, Tried};

/// Bounds this close may be apart only for want of digits.
pub(super) const ROUNDING_GAP: Precision = Precision::Mixed(1e-9);

/// The first answer that meets `precision`, from the present rung of `ladder` up. `attempt` tries one rung, and gives
/// nothing if a value is too large for it. A limit on a later rung comes with the answer of the one before.
pub fn refine<G: Game>(
    game: &mut G,
    ladder: &mut Ladder,
    precision: Precision,
    mut attempt: impl FnMut(&mut G, &mut Ladder) -> Result<Option<Tried>, Failure>,
) -> Result<Answer, Failure> {
    let mut earlier = None;
    ladder.refine(game, |game, ladder| {
        let tried = attempt(game, ladder).map_err(|failure| failure.after(earlier.take()))?;
        let Some(tried) = tried else { return Ok(None) };
        if will_do(&tried, ladder, precision)? {
            return Ok(Some(tried.answer));
        }
        earlier = Some(tried.answer);
        Ok(None)
    })
}

/// Whether an answer from the present rung of `ladder` is close enough. It fails if no higher rung would help.
pub(super) fn will_do(
    &Tried { ref answer, has_gap, .. }: &Tried,
    ladder: &Ladder,
    precision: Precision,
) -> Result<bool, Failure> {
    let is_close = answer.meets(precision) || (has_gap && answer.bounds.meets(precision));
    if is_close || ladder.rung() == Rung::Exact {
        return Ok(true);
    }
    // In rows, the gap may lie where play never goes.
    let is_in_rows = with_solver!(ladder, solver => solver.findings()).work_out_of_rows > 0;
    let may_be_rounding =
        ladder.rung() == Rung::Doubles && (is_in_rows || answer.bounds.meets(ROUNDING_GAP));
    if has_gap && !may_be_rounding { Err(unclosed(answer.clone())) } else { Ok(false) }
}

pub(super) fn unclosed(answer: Answer) -> Failure {
    let diagnostic = Diagnostic::new("the bounds could not be brought closer")
        .note(
            "where both players choose at once and play can repeat, there may be no best strategy",
        )
        .help("accept these bounds with a larger `--precision`, or put a limit on the turns")
        .limit();
    Failure { positions: answer.positions, so_far: Some(Box::new(answer)), ..diagnostic.into() }
}
