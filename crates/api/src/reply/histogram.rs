//! A distribution, with its text.

use bestchance_engine::{Diagnostic, Distribution};
use serde::Serialize;

use super::Shown;

/// More than any picture can tell apart.
const MOST_OUTCOMES: usize = 50_000;

#[derive(Serialize)]
pub struct Histogram {
    of: String,
    /// When in a game it is read.
    when: String,
    note: Option<String>,
    outcomes: Vec<Bar>,
    unlisted: f64,
    mean: Option<Shown>,
    deviation: Option<Shown>,
    median: Option<Shown>,
}

#[derive(Serialize)]
struct Bar {
    name: String,
    number: Option<f64>,
    chance: Shown,
    at_least: Option<Shown>,
    at_most: Option<Shown>,
}

impl Histogram {
    pub fn new(
        distribution: &Distribution,
        when: String,
        note: Option<String>,
    ) -> Result<Self, Diagnostic> {
        let Distribution { of, outcomes, cumulative, unlisted, mean, deviation, median, .. } =
            distribution;
        if outcomes.len() > MOST_OUTCOMES {
            let message = format!("`{of}` has too many values to show");
            return Err(Diagnostic::new(message)
                .help("list them with `bestchance stats` or `bestchance dice`"));
        }
        let outcomes = outcomes.iter().enumerate().map(|(place, (datum, own))| Bar {
            name: datum.to_string(),
            number: datum.number().map(|number| number.to_f64().value()),
            chance: Shown::chance(own),
            at_least: cumulative.get(place).map(|it| Shown::chance(&it.at_least)),
            at_most: cumulative.get(place).map(|it| Shown::chance(&it.at_most)),
        });
        let [mean, deviation, median] =
            [mean, deviation, median].map(|it| it.as_ref().map(Shown::amount));
        Ok(Self {
            of: of.clone(),
            when,
            note,
            outcomes: outcomes.collect(),
            unlisted: *unlisted,
            mean,
            deviation,
            median,
        })
    }
}
