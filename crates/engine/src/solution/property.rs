//! What a model's property adds to a solve: a warning of deadlocks, and a verdict on a threshold.

use bestchance_lang::{Diagnostic, Fault, FaultKind, Program, Question, Threshold};
use bestchance_solver::{
    Bounds, Certainty, Found, Fraction, Measure, Stop, certainties, shortest_play,
};

use super::{Options, Solution};
use crate::question::answer::Answer;
use crate::question::attempt::Failure;
use crate::question::query::Query;

/// A model with no more states is solved in a moment.
pub(super) const SMALL_MODEL: usize = 10_000;

/// Fails if `options` ask for a fraction that `program` cannot have.
pub(super) fn admit(program: &Program, options: Options) -> Result<(), Diagnostic> {
    if is_rounded(program) && options.need_fractions() {
        return Err(Diagnostic::new(
            "the value may be irrational, so it has no sure fraction or residue",
        )
        .note("a probability or a reward comes from a root, a logarithm or a long power")
        .help("leave out `--exact` and `--mod` to get bounds"));
    }
    Ok(())
}

/// Whether a probability or a reward of `program` is known only between bounds.
pub(super) fn is_rounded(program: &Program) -> bool {
    program.property.as_ref().is_some_and(|property| property.is_rounded)
}

/// Whether the value meets `threshold`, if `answer` tells.
pub(super) fn verdict(threshold: &Threshold, answer: &Answer) -> Option<bool> {
    threshold.verdict(|end, number| match &answer.exact {
        Some(exact) => exact.cmp(number),
        None => answer.bounds.cmp_ends(number)[end],
    })
}

/// Whether `program` holds a chance against 0 or 1, with no last step. The edges alone then settle it.
pub(super) fn is_qualitative(program: &Program) -> bool {
    let is_end = |it: &Threshold| it.bounds[0] == it.bounds[1] && it.bounds[0].is_int();
    let property = program.property.as_ref().filter(|it| it.horizon.is_none());
    program.objective.measure == Measure::Chance
        && property.is_some_and(|it| it.threshold.as_ref().is_some_and(is_end))
}

/// Whether a chance of this `certainty` meets a `threshold` of 0 or 1.
pub(super) fn verdict_by_graph(threshold: &Threshold, certainty: Certainty) -> bool {
    let halves = match certainty {
        Certainty::Zero => 0,
        Certainty::Between => 1,
        Certainty::One => 2,
    };
    threshold.admits(Fraction::from(halves).cmp(&(Fraction::from(2) * &threshold.bounds[0])))
}

/// The warning about a model's text, and that about its play.
pub(super) fn joined(
    written: Option<Diagnostic>,
    played: Option<Diagnostic>,
) -> Option<Diagnostic> {
    match (written, played) {
        (Some(written), Some(played)) => Some(written.note(format!("also, {}", played.message))),
        (written, played) => written.or(played),
    }
}

impl Solution {
    /// What `ask` gives. The first solve of a model stops at any deadlock, as it would at a fault, so that
    /// only those that play can reach are warned of. Then it goes on.
    pub(super) fn watchfully(
        &mut self,
        mut ask: impl FnMut(&mut Self) -> Result<Answer, Failure>,
    ) -> Result<Answer, Failure> {
        self.watch(self.game.program().property.is_some() && self.warning.is_none());
        let mut answer = ask(self);
        self.watch(false);
        if let Err(Failure { diagnostic, .. }) = &answer
            && diagnostic.is_warning()
        {
            self.warning = Some((**diagnostic).clone());
            self.tidy();
            answer = ask(self);
        }
        answer.map(|answer| Answer { warning: self.warnings(), ..answer })
    }

    fn warnings(&self) -> Option<Diagnostic> {
        let written = self.game.program().property.as_ref().and_then(|it| it.warning.clone());
        joined(written, self.warning.clone())
    }

    /// The verdict on a threshold of 0 or 1 in a large model, from its edges. It has no moves, and a chance between those
    /// is not worked out. Whatever stops this is left to the solve, which explains it.
    pub(super) fn by_graph(&mut self, question: &Question) -> Result<Option<Answer>, Failure> {
        let Self { game, options, budget, .. } = self;
        let wants_more = options.need_fractions() || options.explains || !options.admits_range;
        if !is_qualitative(game.program())
            || wants_more
            || !question.seen.is_empty()
            || game.cut_off().is_some()
        {
            return Ok(None);
        }
        let key = game.key(&question.position);
        if !matches!(
            shortest_play(game, &key, None, SMALL_MODEL, budget),
            Found::NothingSoFar(_, None)
        ) {
            return Ok(None);
        }
        let certainty = match certainties(game, &key, None, budget) {
            Ok(Some(found)) => found[0],
            Err(Stop::Fault(fault @ Fault { kind: FaultKind::Warning(_), .. })) => {
                return Err(Diagnostic::from(fault).into());
            }
            _ => return Ok(None),
        };
        let [lower, upper] =
            [certainty == Certainty::One, certainty != Certainty::Zero].map(f64::from);
        let answer = Answer::bare(Bounds::of_doubles(lower, upper), budget.positions());
        Ok(Some(Answer {
            holds: self.threshold().map(|it| verdict_by_graph(&it, certainty)),
            ..answer
        }))
    }

    fn watch(&mut self, is_watching: bool) {
        self.game.stop_at_warnings(is_watching);
    }

    fn threshold(&self) -> Option<Threshold> {
        self.game.program().property.as_ref()?.threshold.clone()
    }

    /// `answer` with its warning and its verdict, unless it needs one and is too close to call.
    pub(super) fn with_verdict(&self, answer: Answer) -> Option<Answer> {
        let answer = Answer { warning: self.warnings(), ..answer };
        let Some(threshold) = self.threshold() else { return Some(answer) };
        Some(Answer { holds: Some(verdict(&threshold, &answer)?), ..answer })
    }

    /// Gives what was `found` for `query` its verdict, from fractions if the bounds do not tell.
    pub(super) fn judged(
        &mut self,
        found: Result<Answer, Failure>,
        query: &Query,
    ) -> Result<Answer, Failure> {
        let answer = match found {
            _ if self.threshold().is_none() => return found,
            Ok(answer) => answer,
            // The verdict is what was asked for, and it may need no closer bounds.
            Err(failure) => {
                let so_far = failure.so_far.clone().filter(|_| !self.options.need_fractions());
                return so_far.and_then(|it| self.with_verdict(*it)).ok_or(failure);
            }
        };
        if let Some(judged) = self.with_verdict(answer.clone()) {
            return Ok(judged);
        }
        let why = match admit(self.game.program(), Options { exact: true, ..self.options }) {
            Err(why) => why,
            Ok(()) => match self.ask_exactly(query) {
                Ok(exact) => match self.with_verdict(exact) {
                    Some(judged) if self.options.exact => return Ok(judged),
                    Some(judged) => return Ok(judged.rounded()),
                    None => Diagnostic::new(
                        "the threshold comes from a root, a logarithm or a long power",
                    ),
                },
                Err(failure) => *failure.diagnostic,
            },
        };
        let diagnostic =
            Diagnostic::new("undecided: the threshold lies within the bounds on the value")
                .note(format!("fractions could not settle it: {}", why.message))
                .limit();
        Err(Failure {
            positions: answer.positions,
            so_far: Some(Box::new(answer)),
            ..diagnostic.into()
        })
    }
}
