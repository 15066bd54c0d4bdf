//! The distribution of a roll that stands alone, such as `4d6kh3`.
//!
//! The compiler finds it exactly, as the one turn of a game. Where dice that explode have been cut
//! off, every figure is then widened by what the cut can change.

use std::collections::BTreeMap;
use std::sync::Arc;

use bestchance_compiler::{Compiled, Note, Passes, Remark};
use bestchance_lang::{
    CheckedRoll, CutOff, Diagnostic, Program, Source, Value, check_roll, limit_message,
};
use bestchance_solver::{Bounds, Budget, Fraction, Game, Halt, Kind, NodeId, Tape, fraction_bytes};

use super::distribution::{Distribution, mean, root};
use super::rows::Datum;
use crate::question::answer::Figure;
use crate::report::number;
use crate::solution::Options;

/// An outcome is listed if it is this many times as likely as a cut, so that its chance has digits.
const LISTED_PER_CUT: f64 = 1e4;

/// About the memory of an outcome, here and in the text that is made of it.
const OUTCOME_BYTES: usize = 1000;

/// What a roll can give.
#[derive(Clone, Debug)]
pub struct Rolled {
    /// Its distribution.
    pub distribution: Distribution,
    /// What is left out, if any of its dice explode without limit.
    pub note: Option<String>,
}

/// The distribution of the expression `text`, with fractions if `options` ask for them.
pub fn roll(text: &Arc<Source>, options: Options, budget: &Budget) -> Result<Rolled, Diagnostic> {
    let CheckedRoll { program, ty, cut_off } = check_roll(text, options.precision, budget)?;
    if cut_off.is_some() && options.exact {
        let whole = (0..text.text().len()).into();
        return Err(Diagnostic::at(
            whole,
            "this roll is cut off, so its chances have no sure fractions",
        )
        .note("a die that explodes without limit has results without end")
        .help("leave out `--exact` to get bounds, or set a limit: `explode(d6, 6, 10)`")
        .within(text));
    }
    let work = || {
        let (mut merged, mut account) = (BTreeMap::new(), budget.account());
        // Records that share a name are shown alike, so they are one outcome.
        for (value, chance) in results(&program.into(), budget)? {
            budget.check_time()?;
            account
                .charge(OUTCOME_BYTES * (1 + value.items().len() / 4) + fraction_bytes(&chance))?;
            *merged.entry(Datum::of(&value, &ty)).or_insert(Fraction::ZERO) += chance;
        }
        let figures = merged.into_iter().map(|(value, chance)| (value, Figure::exactly(&chance)));
        let (values, chances): (Vec<_>, Vec<_>) = figures.unzip();
        let numbers: Option<Vec<_>> = values.iter().map(Datum::number).collect();
        let mean = numbers.map(|numbers| mean(&numbers, &chances));
        let (of, outcomes) =
            (text.text().trim().to_owned(), values.into_iter().zip(chances).collect());
        Ok(Distribution::new(of, outcomes, (0.0, true), mean, budget)?)
    };
    let mut distribution = work().map_err(|halt| match halt {
        Halt::Fault(mistake) => Diagnostic::within(mistake, text),
        Halt::Limit(limit) => limit_message(limit, "while working out this roll")
            .help("roll fewer dice, or raise `--timeout` or `--max-memory`")
            .placed((0..text.text().len()).into())
            .within(text),
    })?;
    let note = cut_off.map(|cut| widen(&mut distribution, cut));
    if !options.exact {
        distribution.round();
    }
    Ok(Rolled { distribution, note })
}

/// Each result of the `program` of a roll, and its chance.
fn results(
    program: &Arc<Program>,
    budget: &Budget,
) -> Result<Vec<(Value, Fraction)>, Halt<Diagnostic>> {
    let passes = Passes { pools: true, merging: true, ..Passes::NONE };
    let mut game = Compiled::with_passes(program, passes, budget)?;
    game.work_out_final_fields(true);
    let (mut tape, mut notes) = (Tape::new(game.key_words(), budget), Vec::new());
    let first = tape.end();
    game.describe(&game.key(&program.starts[0]), &mut tape, &mut notes).map_err(
        |halt| match halt {
            Halt::Fault(fault) => Halt::Fault(fault.into()),
            Halt::Limit(limit) => Halt::Limit(limit),
        },
    )?;
    // The turn is one roll, or none, with an end and a note for each result.
    let chance = |end: NodeId| match tape.kind(first) {
        Kind::Roll => game.fractions().get(tape.weight(end)),
        _ => Fraction::ONE,
    };
    let results = notes.into_iter().filter_map(|Note { node, remark }| match remark {
        Remark::FinalField(_, value) => Some((value, chance(node))),
        _ => None,
    });
    Ok(results.collect())
}

/// Widens each figure of a roll that has been cut off, so that it holds of the true roll, and drops
/// the outcomes that are too rare to tell from the cut. Says so in words.
fn widen(distribution: &mut Distribution, cut: CutOff) -> String {
    let widened = |figure: &Figure, [down, up]: [f64; 2], [least, most]: [f64; 2]| {
        let (lower, upper) = (figure.bounds.lower(), figure.bounds.upper());
        let lower = if down > 0.0 { (lower - down).next_down() } else { lower };
        let upper = if up > 0.0 { (upper + up).next_up() } else { upper };
        Figure {
            bounds: Bounds::of_doubles(lower.clamp(least, most), upper.clamp(least, most)),
            exact: None,
        }
    };
    let Distribution { outcomes, cumulative, unlisted, mean, deviation, .. } = distribution;
    let against_trend = if cut.only_lowers { 0.0 } else { cut.chance };
    for own in cumulative.iter_mut() {
        own.at_least = widened(&own.at_least, [against_trend, cut.chance], [0.0, 1.0]);
        own.at_most = widened(&own.at_most, [cut.chance, against_trend], [0.0, 1.0]);
    }
    let size = mean.as_ref().map_or(0.0, |it| it.bounds.upper().max(-it.bounds.lower()));
    let moments = cut.moments.filter(|_| size.is_finite());
    *deviation =
        deviation.as_ref().zip(moments).and_then(|(Figure { bounds, .. }, [first, second])| {
            // The mean square moves by at most `second`, and the mean by at most twice `first`.
            let slack = second + 4.0 * first * (size + first);
            let rounding = 8.0 * f64::EPSILON;
            let slack = (slack + bounds.upper().powi(2) * rounding) * (1.0 + rounding);
            root(bounds.lower().powi(2) - slack, bounds.upper().powi(2) + slack)
        });
    let has_lost_mean = mean.is_some() && moments.is_none();
    *mean = mean
        .as_ref()
        .zip(moments)
        .map(|(mean, [first, _])| widened(mean, [2.0 * first; 2], [f64::MIN, f64::MAX]));

    let is_listed = Vec::from_iter(
        outcomes.iter().map(|it| it.1.bounds.lower() >= LISTED_PER_CUT * cut.chance),
    );
    let dropped =
        outcomes.iter().zip(&is_listed).filter(|it| !it.1).map(|(it, _)| it.1.bounds.upper());
    *unlisted = dropped.fold(cut.chance, |sum, chance| (sum + chance).next_up()).min(1.0);
    outcomes
        .iter_mut()
        .for_each(|(_, chance)| *chance = widened(chance, [cut.chance; 2], [0.0, 1.0]));
    distribution.median = distribution.middle();
    let (mut first, mut second) = (is_listed.iter(), is_listed.iter());
    distribution.outcomes.retain(|_| first.next() == Some(&true));
    distribution.cumulative.retain(|_| second.next() == Some(&true));
    let no_mean = " There is no mean, as the result may grow faster than its chance falls.";
    format!(
        "A die is cut off after {} explosions, which has a chance below {}. All bounds allow for that.{}",
        cut.depth,
        number::roughly(cut.chance * 1.01),
        if has_lost_mean { no_mean } else { "" }
    )
}
