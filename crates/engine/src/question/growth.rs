//! Says how far a solve came before a limit, and which roll or field makes the game large.

use std::collections::{BTreeMap, BTreeSet};

use bestchance_compiler::{Compiled, WideRoll};
use bestchance_lang::program::{Field, Position, Program};
use bestchance_lang::{Diagnostic, Value};
pub use bestchance_lang::{limit_message, with_separators};
use bestchance_solver::{Game, Limit, Measure, Trace};

use super::cut_off::blaming_cut;

const SAMPLE: usize = 2000;
/// A turn with fewer outcomes is not to blame for a limit.
pub(crate) const MANY_OUTCOMES: u64 = 10_000;

/// `count` and a `noun`, which takes an s unless there is just one.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", with_separators(count), if count == 1 { "" } else { "s" })
}

/// The `when` of a limit that was reached after `count` positions.
pub fn after_positions(count: u64) -> String {
    match count {
        0 => "before any position was finished".to_owned(),
        _ => format!("after {}", counted(count, "position")),
    }
}

/// Says how large `roll` is.
pub(crate) fn wide_roll(
    program: &Program,
    WideRoll { span, outcomes, together }: WideRoll,
) -> String {
    let (line, own) = (program.source.line_and_column(span.start).0, counted(outcomes, "outcome"));
    let others = (together > outcomes)
        .then(|| format!(", and its turn at least {}", with_separators(together)));
    format!("the roll on line {line} has at least {own}{}", others.unwrap_or_default())
}

/// The report on a solve that was stopped by `limit` after so many `positions`, on its way from `start`.
pub(crate) fn limit_report(
    limit: Limit,
    game: &Compiled,
    (positions, trace): (u64, &Trace),
    start: &[u64],
) -> Diagnostic {
    let program = game.program();
    let when = after_positions(positions);
    let widest =
        game.work().widest.filter(|it| limit != Limit::Interrupt && it.together > positions);
    if let Some(roll) = widest.filter(|it| it.together >= MANY_OUTCOMES) {
        let report = limit_message(limit, &when).note(wide_roll(program, roll));
        return report.placed(roll.span).within(&program.source);
    }
    if game.cut_off().is_some_and(|it| !it.fields.is_empty()) && limit != Limit::Interrupt {
        return blaming_cut(limit_message(limit, &when), game);
    }
    let latest = program.show(&game.position(trace.play().next_back().unwrap_or(start)));
    if let Some(size) = trace.component {
        let note = match size {
            1 => format!("it was solving {latest}, which can lead to itself"),
            _ => format!(
                "it was solving {} positions that can all lead to each other, such as {latest}",
                with_separators(size as u64)
            ),
        };
        return limit_message(limit, &when).note(note);
    }
    let report = limit_message(limit, &when).note(match trace.play().len() {
        0 => format!("play was still at {latest}"),
        depth => format!("play was {} deep, at {latest}", counted(depth as u64, "position")),
    });
    if limit == Limit::Interrupt {
        return report;
    }
    // Memory may be short, and a position can hold thousands of numbers.
    let most = (SAMPLE / game.key_words().pow(2)).max(16);
    let sample = trace.sample(most).chain([start]).map(|key| game.position(key));
    let step = trace.play().len().div_ceil(most).max(1);
    let play = trace.play().rev().step_by(step).chain([start]).map(|key| game.position(key));
    let spreads = Spread::all(sample, play);
    let growing = spreads
        .iter()
        .filter(|&(&(rule, index), spread)| spread.is_growing(&program.rules[rule].fields[index]));
    let widest = |(_, spread): &(_, &Spread)| spread.values.len();
    let (blamed, is_growing) = match growing.rev().max_by_key(widest) {
        Some(growing) => (growing, true),
        None => match spreads.iter().rev().max_by_key(widest).filter(|it| widest(it) > 1) {
            Some(widest) => (widest, false),
            None => return report,
        },
    };
    let (&(rule, index), spread) = blamed;
    let (rule, field) = (&program.rules[rule], &program.rules[rule].fields[index]);
    let show = |value: Option<&Value>| value.map(|it| it.show(&field.ty)).unwrap_or_default();
    let name = format!("the field `{}` of `{}`", field.name, rule.name);
    let report = match &spread.in_play {
        Some([first, last]) if is_growing => {
            let [first, last] = [first, last].map(|it| show(Some(it)));
            let is_unstated =
                program.objective.measure == Measure::Score && program.property.is_none();
            let or_state = match is_unstated && rule.worth.is_none() {
                true => format!(
                    ", or bound the score to come: `position {}(...) worth 0 to 1000`",
                    rule.name
                ),
                false => String::new(),
            };
            report.note(format!("{name} is growing most: it has gone from {first} to {last}")).help(
                format!("if `{}` can grow for ever, cap it or end the game{or_state}", field.name),
            )
        }
        _ => {
            let [least, most] = [spread.values.first(), spread.values.last()].map(show);
            report.note(format!("{name} takes the most values: they lie from {least} to {most}"))
        }
    };
    report.placed(field.span).within(&program.source)
}

/// What has been seen of one field.
#[derive(Default)]
struct Spread {
    values: BTreeSet<Value>,
    /// Its first and its last value along the play that was being followed.
    in_play: Option<[Value; 2]>,
}

impl Spread {
    /// That of each field of each rule, in a `sample` of positions and a play, given `backwards`.
    fn all(
        sample: impl Iterator<Item = Position>,
        backwards: impl Iterator<Item = Position>,
    ) -> BTreeMap<(usize, usize), Self> {
        let fields = |Position { rule, fields }| {
            fields.into_iter().enumerate().map(move |(index, value)| ((rule.0, index), value))
        };
        let mut all = BTreeMap::<_, Self>::new();
        for (field, value) in sample.flat_map(fields) {
            all.entry(field).or_default().values.insert(value);
        }
        for (field, value) in backwards.flat_map(fields) {
            let in_play = &mut all.entry(field).or_default().in_play;
            let last = in_play.take().map_or_else(|| value.clone(), |[_, last]| last);
            *in_play = Some([value, last]);
        }
        all
    }

    /// Whether no range holds `field`, and play has taken it away from 0 through many values. A flag
    /// or a die that is declared without a range has few.
    fn is_growing(&self, field: &Field) -> bool {
        const MANY: usize = 13;
        let size = |value: &Value| {
            let items =
                if field.ty.is_compound() { value.items() } else { std::slice::from_ref(value) };
            items.iter().map(|item| item.int().unsigned_abs()).max()
        };
        field.range.is_none()
            && self.values.len() >= MANY
            && self.in_play.as_ref().is_some_and(|[first, last]| size(first) < size(last))
    }
}

#[cfg(test)]
mod tests {
    use super::after_positions;

    #[test]
    fn a_count_of_positions_reads_as_english() {
        let phrases =
            ["before any position was finished", "after 1 position", "after 1,200 positions"];
        assert_eq!([0, 1, 1200].map(after_positions), phrases);
    }
}
