//! Solves ever larger parts of a game that has no largest position, until the bounds meet the precision.

use bestchance_compiler::CutOff;
use bestchance_lang::program::{Position, RuleId};
use bestchance_lang::{Cause, Diagnostic, Question};
use bestchance_solver::{Precision, Rung};

use super::room::Room;
use super::{Solution, uncompiled};
use crate::question::answer::{Answer, Decision};
use crate::question::attempt::Failure;
use crate::question::cut_off::{blaming_cut, blaming_field};

/// Each part is to have about this many times the positions of the one before.
const GROWTH: f64 = 3.0;
/// The least and the most by which the edges of a part move out.
const FACTORS: [f64; 2] = [1.25, 16.0];
/// Once a value is close enough, its moves get this many larger parts to follow. One that stalls may never do so.
const ROUNDS_FOR_MOVES: usize = 3;
/// Bounds that stop closing when they are this near may only lack digits.
const ROUNDING_GAP: f64 = 1e-6;
/// Doubles have too few digits for a value below this.
const UNDERFLOW: f64 = 1e-280;
/// If only dice are cut off, bounds that stay far apart for this many parts in a row will not close.
const MOST_IDLE_ROUNDS: usize = 3;
const NO_FRACTION: &str = "the answer is cut off, so it has no fraction or residue";

type Answered = Result<Answer, Failure>;

/// A question whose bounds are still too far apart.
struct Open {
    place: usize,
    answer: Answer,
    /// The parts in which only its moves were.
    rounds_for_moves: usize,
}

/// Chooses the next part, or longer numbers, by what the latest have gained.
struct Pace {
    factor: f64,
    positions: u64,
    gap: f64,
    has_climbed: bool,
    /// The latest parts that have left the bounds about as far apart as they were.
    idle_rounds: usize,
}

impl Pace {
    /// The factor by which to grow after a part with these `open` questions on this `rung`, or nothing if digits are to be tried.
    fn after(&mut self, open: &[Open], rung: Rung) -> Option<f64> {
        let width = |it: &Open| it.answer.bounds.upper() - it.answer.bounds.lower();
        let size = |it: &Open| it.answer.bounds.upper().abs().max(1.0);
        let unclosed = open.iter().filter(|it| it.rounds_for_moves == 0);
        let gap = unclosed.map(|it| width(it) / size(it)).reduce(f64::max).unwrap_or(f64::INFINITY);
        let is_idle = 2.0 * gap >= std::mem::replace(&mut self.gap, gap);
        let is_far = gap.is_finite() && gap >= ROUNDING_GAP;
        self.idle_rounds = if is_idle && is_far { self.idle_rounds + 1 } else { 0 };
        let is_tiny =
            |it: &Open| it.answer.bounds.lower() >= 0.0 && it.answer.bounds.upper() < UNDERFLOW;
        let has_stalled = is_idle && gap < ROUNDING_GAP
            || matches!(rung, Rung::Doubles | Rung::Pairs) && open.iter().any(is_tiny);
        let had_climbed = self.has_climbed;
        self.has_climbed = has_stalled && !had_climbed;
        let positions = open.iter().map(|it| it.answer.positions).max().unwrap_or(0);
        let before = std::mem::replace(&mut self.positions, positions);
        if before > 0 && !had_climbed {
            let gain = (positions as f64 / before as f64).max(GROWTH.sqrt());
            self.factor = self.factor.powf(GROWTH.ln() / gain.ln()).clamp(FACTORS[0], FACTORS[1]);
        }
        (!self.has_climbed).then_some(self.factor)
    }
}

/// The rung on which a game with this `cut` is first solved. Only intervals can allow for a cut.
pub(super) fn first_rung(cut: &CutOff) -> Rung {
    const KEPT_DIGITS: usize = 60;
    if cut.lost_digits == 0 { Rung::Doubles } else { Rung::Long(cut.lost_digits + KEPT_DIGITS) }
}

/// Whether every move that `answer` lists is known to `precision`.
fn has_close_moves(answer: &Answer, precision: Precision) -> bool {
    let decisions =
        answer.decision.iter().chain(&answer.after_rolling).flat_map(Decision::with_opponent);
    decisions.flat_map(|it| &it.moves).all(|it| it.bounds.meets(precision))
}

fn after_all(diagnostic: Diagnostic, answer: Answer) -> Failure {
    Failure {
        positions: answer.positions,
        so_far: Some(answer.into()),
        ..diagnostic.limit().into()
    }
}

impl Solution {
    /// Cuts no field off from now on, unless a long search from the `roots` still finds one growing. It gives that one.
    pub(crate) fn prefer_whole(
        &mut self,
        roots: &[Position],
    ) -> Result<Option<(RuleId, usize)>, Diagnostic> {
        let had_edges = self.game.cut_off().is_some_and(|it| !it.fields.is_empty());
        let growing = self.game.make_whole(roots).map_err(uncompiled)?;
        if had_edges && growing.is_none() {
            self.go_to(self.first_rung());
        }
        Ok(growing)
    }

    /// The same, but it fails with `refusal` and its cause if the game stays cut off.
    pub(crate) fn require_whole(
        &mut self,
        roots: &[Position],
        refusal: &str,
    ) -> Result<(), Diagnostic> {
        let refusal = Diagnostic::new(refusal).limit();
        match self.prefer_whole(roots)? {
            Some(field) => Err(blaming_field(refusal, self.game.program(), field)),
            None => self.game.cut_off().map_or(Ok(()), |_| Err(blaming_cut(refusal, &self.game))),
        }
    }

    /// The answers to `questions`. `ask` gives those of the present part to some of them, which may be far too wide.
    pub(super) fn ask_growing(
        &mut self,
        questions: &[Question],
        mut ask: impl FnMut(&mut Self, &[Question]) -> Vec<Answered>,
    ) -> Vec<Answered> {
        let mut ask = |solution: &mut Self, questions: &[Question]| {
            let answers = solution.with_room(questions, |it| ask(it, questions));
            answers.unwrap_or_else(|error| vec![Err(error.into()); questions.len()])
        };
        let mut no_fraction = None;
        if self.options.need_fractions() && self.game.cut_off().is_some() {
            let roots = Vec::from_iter(questions.iter().map(|it| it.position.clone()));
            no_fraction = self.require_whole(&roots, NO_FRACTION).err();
        }
        let mut answers = ask(self, questions);
        if self.game.cut_off().is_none() {
            return answers;
        }
        self.close(questions, &mut answers, ask);
        let concluded =
            answers.into_iter().map(|answer| self.concluded(answer?, no_fraction.as_ref()));
        concluded.collect()
    }

    /// Replaces those of the `answers` that are too wide, until none is.
    fn close(
        &mut self,
        questions: &[Question],
        answers: &mut [Answered],
        mut ask: impl FnMut(&mut Self, &[Question]) -> Vec<Answered>,
    ) {
        let mut pace = Pace {
            factor: 2.0,
            positions: 0,
            gap: f64::INFINITY,
            has_climbed: false,
            idle_rounds: 0,
        };
        let mut asked = Vec::from_iter((0..questions.len()).map(|place| (place, 0)));
        loop {
            let (precision, mut open) = (self.precision(), Vec::new());
            for (place, rounds) in asked {
                let Ok(answer) = &answers[place] else { continue };
                let is_close = answer.bounds.meets(precision);
                if !is_close || rounds < ROUNDS_FOR_MOVES && !has_close_moves(answer, precision) {
                    let rounds_for_moves = rounds + usize::from(is_close);
                    open.push(Open { place, answer: answer.clone(), rounds_for_moves });
                }
            }
            if open.is_empty() {
                return;
            }
            let unclosed =
                blaming_cut(Diagnostic::new("the bounds could not be brought closer"), &self.game);
            let factor = pace.after(&open, self.ladder.rung());
            let is_vain = pace.idle_rounds >= MOST_IDLE_ROUNDS
                && self.game.cut_off().is_some_and(|it| it.fields.is_empty());
            let next = match if is_vain { Ok(false) } else { self.enlarge(factor) } {
                Ok(true) => {
                    ask(self, &Vec::from_iter(open.iter().map(|it| questions[it.place].clone())))
                }
                Ok(false) => vec![Err(unclosed.limit().into()); open.len()],
                Err(error) => vec![Err(blaming_cut(error, &self.game).into()); open.len()],
            };
            asked = Vec::new();
            for (Open { place, answer, rounds_for_moves }, next) in open.into_iter().zip(next) {
                let is_limit = next.as_ref().is_err_and(|it| it.diagnostic.cause == Cause::Limit);
                if !is_limit || !answer.bounds.meets(precision) {
                    answers[place] = next.map_err(|it| {
                        Failure { positions: it.positions.max(answer.positions), ..it }
                            .after(Some(answer))
                    });
                    asked.push((place, rounds_for_moves));
                }
            }
        }
    }

    /// Grows the part by `factor`, or without one takes longer numbers. Tells whether it could.
    fn enlarge(&mut self, factor: Option<f64>) -> Result<bool, Diagnostic> {
        self.least_rung =
            if factor.is_some() { self.least_rung } else { Some(self.ladder.next_rung()) };
        // The memory of the values is needed for what follows.
        self.go_to(self.first_rung());
        let has_grown = factor.map_or(Ok(true), |it| self.game.grow(it)).map_err(uncompiled)?;
        self.go_to(self.first_rung());
        Ok(has_grown)
    }

    /// An `answer` that is close enough, with its verdict, unless a fraction is wanted and this is `why` there is none.
    fn concluded(&self, answer: Answer, why: Option<&Diagnostic>) -> Answered {
        if self.options.need_fractions() {
            let usual = || blaming_cut(Diagnostic::new(NO_FRACTION), &self.game);
            return Err(after_all(why.cloned().unwrap_or_else(usual), answer));
        }
        self.with_verdict(answer.clone()).ok_or_else(|| {
            let undecided =
                Diagnostic::new("undecided: the threshold lies within the bounds on the value");
            after_all(blaming_cut(undecided, &self.game), answer)
        })
    }
}
