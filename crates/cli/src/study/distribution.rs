//! Distributions as tables for people, alone or side by side.

use std::collections::BTreeMap;

use bestchance_engine::wording::{percentage, shown};
use bestchance_engine::{Datum, Distribution, Figure, number, printable, with_separators};

use crate::plain::{exactly, table, without_empty_columns};

/// The marks in the longest bar of one distribution. Several share that many.
const LONGEST_BAR: usize = 30;
const SHORTEST_LONGEST_BAR: usize = 10;
const HEADINGS: [&str; 5] = ["Chance", "Exactly", "At least", "At most", ""];

/// The places of a value among the outcomes of each distribution.
type Places = Vec<Option<usize>>;

fn chance(distribution: &Distribution, place: Option<usize>) -> f64 {
    place.map_or(0.0, |place| distribution.outcomes[place].1.bounds.lower())
}

/// Each value that any of `all` has. A lone distribution keeps its own order, which for words is
/// that of the rules.
fn values<'a>(all: &[&'a Distribution]) -> Vec<(&'a Datum, Places)> {
    if let [only] = all {
        return only
            .outcomes
            .iter()
            .zip(0..)
            .map(|(it, place)| (&it.0, vec![Some(place)]))
            .collect();
    }
    let mut values = BTreeMap::new();
    for (own, distribution) in all.iter().enumerate() {
        for (place, (value, _)) in distribution.outcomes.iter().enumerate() {
            values.entry(value).or_insert_with(|| vec![None; all.len()])[own] = Some(place);
        }
    }
    values.into_iter().collect()
}

/// A row for each of the `most_rows` likeliest values of `all`, and a line for the chance of the
/// others. Where values are unlisted anyway, so are those with a chance below `least`.
pub fn outcomes(all: &[&Distribution], most_rows: usize, least: f64) -> String {
    let likelihood = |places: &Places| {
        let each =
            all.iter().zip(places).map(|(own, place)| (chance(own, *place), own.unlisted, place));
        let each = each.filter(|&(chance, unlisted, place)| {
            place.is_some() && (unlisted == 0.0 || chance >= least)
        });
        each.map(|it| it.0).fold(-1.0, f64::max)
    };
    let each = values(all).into_iter().enumerate();
    let mut shown = Vec::from_iter(
        each.map(|(rank, (value, places))| (likelihood(&places), value, places, rank)),
    );
    shown.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (count, tallest) = (shown.len(), shown.first().map_or(1.0, |it| it.0));
    let left_out = shown.split_off(shown.partition_point(|it| it.0 >= 0.0).min(most_rows));
    shown.sort_by_key(|it| it.3);

    let longest = (LONGEST_BAR / all.len()).max(SHORTEST_LONGEST_BAR) as f64;
    let cells = |(own, place): (&&Distribution, &Option<usize>)| {
        let Some(place) = *place else { return Default::default() };
        let (figure, cumulative) = (&own.outcomes[place].1, own.cumulative.get(place));
        let [at_least, at_most] = cumulative
            .map(|it| [&it.at_least, &it.at_most].map(|side| percentage(&side.bounds)))
            .unwrap_or_default();
        let bar = "#".repeat((figure.bounds.lower() / tallest * longest).round() as usize);
        [percentage(&figure.bounds), exactly(figure), at_least, at_most, bar]
    };
    let headings = all.iter().flat_map(|_| HEADINGS);
    let mut rows = vec![Vec::from_iter(["Value"].into_iter().chain(headings).map(str::to_owned))];
    rows.extend(shown.iter().map(|(_, value, places, _)| {
        let others = all.iter().zip(places).flat_map::<[String; 5], _>(cells);
        Vec::from_iter([printable(&value.to_string())].into_iter().chain(others))
    }));
    let mut rows = without_empty_columns(rows);
    if all.len() > 1 {
        let mut names = all.iter().map(|own| printable(&own.of));
        let above =
            rows[0].iter().map(|heading| if heading == HEADINGS[0] { names.next() } else { None });
        rows.insert(0, above.map(Option::unwrap_or_default).collect());
    }
    let mut text = table(&rows, "  ");
    let rest = all.iter().enumerate().map(|(own, distribution)| {
        distribution.unlisted
            + left_out.iter().map(|it| chance(distribution, it.2[own])).sum::<f64>()
    });
    let rest = rest.fold(0.0, f64::max);
    if !left_out.is_empty() || rest > 0.0 {
        let listed = match left_out.len() {
            0 => String::new(),
            _ => format!(": `--json` lists {} values", with_separators(count as u64)),
        };
        let (how, rest) =
            (if all.len() > 1 { "up to" } else { "about" }, number::roughly(rest * 100.0));
        text += &format!("  and others, with {how} {rest} % in all{listed}\n");
    }
    text
}

/// A row with the mean, the deviation and the median of each of `all` that has any.
pub fn summary(all: &[&Distribution]) -> String {
    let amount = |figure: &Option<Figure>| {
        figure.as_ref().map(|it| shown(false, &it.bounds)).unwrap_or_default()
    };
    let mut rows =
        vec![["Roll", "Mean", "Exactly", "Deviation", "Median"].map(str::to_owned).to_vec()];
    rows.extend(all.iter().filter(|own| own.mean.is_some() || own.median.is_some()).map(|own| {
        let exact = own.mean.as_ref().map(exactly).unwrap_or_default();
        vec![
            printable(&own.of),
            amount(&own.mean),
            exact,
            amount(&own.deviation),
            amount(&own.median),
        ]
    }));
    if rows.len() == 1 {
        String::new()
    } else {
        format!("\n{}", table(&without_empty_columns(rows), "  "))
    }
}
