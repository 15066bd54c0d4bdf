//! `bestchance stats`.

use std::time::Instant;

use bestchance_engine::results::{self, timed_line};
use bestchance_engine::wording::{percentage, shown, when_read, why_early};
use bestchance_engine::{
    Budget, Distribution, Failure, Figure, Length, Player, Policy, Program, Source, Visits,
    printable,
};
use clap::Args;

use super::profile::Profile;
use crate::plain::{self, exactly, table, without_empty_columns};

const MOST_ROWS: usize = 40;

#[derive(Debug, Args)]
pub struct Stats {
    /// Also give the distribution of this expression, in the fields at the end of the game
    #[arg(long, value_name = "EXPRESSION", allow_hyphen_values = true)]
    of: Vec<String>,
    #[command(flatten)]
    pub profile: Profile,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

impl Stats {
    pub fn run(&self, budget: &Budget, started: Instant) -> Result<String, Failure> {
        let (mut strategy, strategies) = self.profile.load(Policy::Best, budget)?;
        let finals: Vec<_> = self.of.iter().map(|text| Source::argument("--of", text)).collect();
        let stats = strategy.open("`stats`")?.stats(&strategies, &finals)?;
        Ok(match self.json {
            true => timed_line(&results::Stats::new(strategy.program(), stats), started),
            false => text(strategy.program(), strategies.player, &stats),
        })
    }
}

fn is_zero(figure: &Figure) -> bool {
    figure.bounds.is_exact() && figure.bounds.upper() == 0.0
}

fn amount(figure: &Figure) -> String {
    shown(false, &figure.bounds)
}

/// What `stats` prints.
pub fn text(program: &Program, player: Player, stats: &bestchance_engine::Stats) -> String {
    let mut text =
        plain::value_for(program, player, &stats.value.bounds, stats.value.exact.as_ref());
    let results = stats
        .results
        .iter()
        .flat_map(|it| [("Win", &it.win), ("Draw", &it.draw), ("Loss", &it.loss)]);
    let results =
        results.chain((!is_zero(&stats.endless)).then_some(("Endless play", &stats.endless)));
    let row = |(name, chance): (&str, &Figure)| {
        vec![name.to_owned(), percentage(&chance.bounds), exactly(chance)]
    };
    let results: Vec<_> = results.map(row).collect();
    if !results.is_empty() {
        text += &format!("\nResult:\n{}", table(&results, "  "));
    }
    text += &match &stats.length {
        None => "\nExpected length: infinite, as play may never end\n".to_owned(),
        Some(own) => length(own),
    };
    text.extend(stats.score.iter().map(|score| distribution("The final score", score)));
    for it in &stats.finals {
        text += &distribution(&format!("`{}` {}", printable(&it.of), when_read(program, it)), it);
        text.extend(
            why_early(program, it).map(|why| format!("  {}\n", why.replacen(". ", ".\n  ", 1))),
        );
    }
    text
}

fn length(Length { visits, moves, passes, .. }: &Length) -> String {
    let headings = ["Position", "Visits", "Exactly", "Of which only to end the game"];
    let mut rows = vec![headings.map(str::to_owned).to_vec()];
    rows.extend(visits.iter().map(|Visits { position, count, only_to_end }| {
        let idle = if is_zero(only_to_end) { String::new() } else { amount(only_to_end) };
        vec![printable(position), amount(count), exactly(count), idle]
    }));
    let mut text = format!("\nExpected length:\n{}", table(&without_empty_columns(rows), "  "));
    let counts = [("Moves made", Some(moves)), ("Passes", passes.as_ref())];
    let counts = Vec::from_iter(counts.into_iter().filter_map(|(name, count)| {
        let count = count.filter(|count| !is_zero(count))?;
        Some(vec![name.to_owned(), amount(count), exactly(count)])
    }));
    if !counts.is_empty() {
        text += &format!("\n{}", table(&counts, "  "));
    }
    text
}

fn distribution(title: &str, distribution: &Distribution) -> String {
    let Distribution { outcomes, unlisted, mean, deviation, median, .. } = distribution;
    if outcomes.is_empty() && *unlisted == 0.0 {
        return String::new();
    }
    let mean = mean.as_ref().map(|mean| format!(", with a mean of {}", amount(mean)));
    let mut text = format!("\n{title}{}:\n", mean.unwrap_or_default());
    text += &super::distribution::outcomes(&[distribution], MOST_ROWS, 0.0);
    let figures = [("Deviation", deviation), ("Median", median)].into_iter();
    let figures = figures
        .filter_map(|(name, figure)| Some(format!("  {name}: {}\n", amount(figure.as_ref()?))));
    text.extend(figures);
    text
}
