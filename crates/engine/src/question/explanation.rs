//! How an answer was found, and where the work went.

use std::collections::{BTreeMap, BTreeSet};

use bestchance_compiler::Compiled;
use bestchance_solver::{Feature, Ladder, Rung, Staging, with_solver};
use serde::Serialize;

use super::growth::{counted, with_separators};
use crate::loading::text::printable;

/// The most lines of the rules that are listed, and the most letters of each.
const MOST_LINES: usize = 6;
const MOST_LETTERS: usize = 60;

/// How a game was solved. Serialised, it is the `explanation` of `--json`.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    /// How many stages there were. A game that is solved as one task has one.
    pub stages: usize,
    /// A sum of fields that play never lowers, if one orders the stages.
    pub order: Option<String>,
    /// The share of the work that was done in rows.
    pub share_in_rows: f64,
    /// The fields that those ran along.
    pub rows: Vec<FieldName>,
    /// The ranges that were inferred.
    pub ranges: Vec<InferredRange>,
    /// The lines of the rolls that were made from afterstates.
    pub afterstates: Vec<usize>,
    /// How the positions were solved.
    pub methods: Vec<&'static str>,
    /// The type of number that gave the answer.
    pub numbers: &'static str,
    /// How often the rules ran, and how many steps that took.
    pub turns: u64,
    /// Each is a few nanoseconds.
    pub steps: u64,
    /// The lines that took most of those, the costliest first.
    pub lines: Vec<LineWork>,
}

/// A field of a kind of position.
#[derive(Clone, Debug, Serialize)]
pub struct FieldName {
    position: String,
    field: String,
}

/// What a field, or each of its items, was given room for.
#[derive(Clone, Debug, Serialize)]
pub struct InferredRange {
    #[serde(flatten)]
    name: FieldName,
    low: i64,
    high: i64,
}

/// The work of one line of the rules. That of a position's first line is writing out its turns.
#[derive(Clone, Debug, Serialize)]
pub struct LineWork {
    /// Its number, from 1.
    pub line: usize,
    /// Its beginning.
    pub text: String,
    /// Its share of all steps.
    pub share: f64,
}

impl Explanation {
    /// That of the latest answer of `ladder`.
    pub(crate) fn of(game: &Compiled, ladder: &Ladder) -> Self {
        let (staging, findings) = with_solver!(ladder, it => (it.staging(), it.findings()));
        let (program, work) = (game.program(), game.work());
        let name = |(rule, field): (usize, usize)| FieldName {
            position: program.rules[rule].name.to_string(),
            field: program.rules[rule].fields[field].name.to_string(),
        };
        let share_in_rows = staging.map_or(0.0, |it| it.share_in_rows);
        let rows =
            (0..program.rules.len()).zip(game.keys().row_fields()).filter(|_| share_in_rows > 0.0);
        let ranges = game.inferred_ranges().into_iter();
        let methods = [
            (true, "backups"),
            (staging.is_some_and(|it| it.is_tabulated), "tabulated turns"),
            (findings.is_iterated, "value iteration"),
            (findings.is_analysed, "analysis of cycles"),
        ];
        let steps = work.steps.values().sum();
        Self {
            stages: staging.map_or(1, |it| it.stages),
            order: staging.and_then(|it| order(game, it)),
            share_in_rows,
            rows: rows.filter_map(|(rule, field)| Some(name((rule, field?)))).collect(),
            ranges: ranges
                .map(|(id, (low, high))| InferredRange { name: name(id), low, high })
                .collect(),
            afterstates: Vec::from_iter(BTreeSet::from_iter(
                game.afterstates().map(|it| program.source.line_and_column(it.start).0),
            )),
            methods: methods
                .into_iter()
                .filter_map(|(is_used, name)| is_used.then_some(name))
                .collect(),
            numbers: match ladder.rung() {
                Rung::Doubles => "doubles",
                Rung::Pairs => "pairs of doubles",
                Rung::Long(_) => "long floats",
                Rung::Residues(_) | Rung::FineResidues(_) | Rung::FinestResidues(_) => "residues",
                Rung::Exact => "fractions",
            },
            turns: work.turns,
            steps,
            lines: costliest_lines(program.source.text(), &work.steps, steps),
        }
    }

    /// All but its [`lines`](Self::lines), for people: a heading and a phrase for each fact.
    pub fn facts(&self) -> Vec<[String; 2]> {
        let order = match (self.stages, &self.order) {
            (1, _) => "none, so one task".to_owned(),
            (stages, None) => format!("{}, by kind of position", counted(stages as u64, "stage")),
            (stages, Some(order)) => {
                format!("{}, by rising {order}", counted(stages as u64, "stage"))
            }
        };
        let shown = |FieldName { position, field }: &FieldName| format!("{position}.{field}");
        let rows = match joined(self.rows.iter().map(shown)) {
            fields if fields.is_empty() => "none, so single positions".to_owned(),
            fields => {
                format!("along {fields}, for {:.0} % of the work", 100.0 * self.share_in_rows)
            }
        };
        let ranges = self
            .ranges
            .iter()
            .map(|it| format!("{} from {} to {}", shown(&it.name), it.low, it.high));
        let facts = [
            ("Order", order),
            ("Rows", rows),
            ("Inferred", joined(ranges)),
            ("Afterstates", joined(self.afterstates.iter().map(|line| format!("line {line}")))),
            ("Methods", format!("{}; in {}", self.methods.join(", "), self.numbers)),
            (
                "Work",
                format!(
                    "{} written, in {} steps",
                    counted(self.turns, "turn"),
                    with_separators(self.steps)
                ),
            ),
        ];
        facts
            .into_iter()
            .filter(|it| !it.1.is_empty())
            .map(|(heading, text)| [heading.to_owned(), text])
            .collect()
    }
}

fn joined(parts: impl Iterator<Item = String>) -> String {
    Vec::from_iter(parts).join(", ")
}

/// The level of `staging`, in the author's names.
fn order(game: &Compiled, staging: &Staging) -> Option<String> {
    let mut sum = String::new();
    for &(feature, factor) in &staging.level {
        let (Feature::Sum(name) | Feature::Filled(name)) = feature;
        let name = game.field_name(name).unwrap_or("(afterstate)");
        sum += match (sum.is_empty(), factor < 0) {
            (true, true) => "-",
            (true, false) => "",
            (false, true) => " - ",
            (false, false) => " + ",
        };
        sum.extend((factor.abs() > 1).then(|| format!("{} * ", factor.abs())));
        sum +=
            &if let Feature::Sum(_) = feature { name.to_owned() } else { format!("len({name})") };
    }
    Some(sum).filter(|sum| !sum.is_empty())
}

/// The lines of `text` with at least a hundredth of `all` steps, which are given by their bytes.
fn costliest_lines(text: &str, steps: &BTreeMap<usize, u64>, all: u64) -> Vec<LineWork> {
    let (mut lines, mut start) = (Vec::new(), 0);
    for (line, own) in (1..).zip(text.split_inclusive('\n')) {
        let share =
            steps.range(start..start + own.len()).map(|it| *it.1 as f64).sum::<f64>() / all as f64;
        let beginning = || printable(&String::from_iter(own.trim().chars().take(MOST_LETTERS)));
        lines.extend((share >= 0.01).then(|| LineWork { line, text: beginning(), share }));
        start += own.len();
    }
    lines.sort_by(|a, b| b.share.total_cmp(&a.share));
    lines.truncate(MOST_LINES);
    lines
}
