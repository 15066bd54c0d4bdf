//! `bestchance compare`.

use std::time::Instant;

use bestchance_engine::results::{self, timed_line};
use bestchance_engine::wording::{difference, short, title_for};
use bestchance_engine::{
    Bounds, Budget, Comparison, Failure, Figure, Players, Policy, Program, StrategyProfile, number,
    with_separators,
};
use clap::Args;

use super::profile::Profile;
use crate::plain::{exactly, table};

#[derive(Debug, Args)]
pub struct Compare {
    #[command(flatten)]
    pub profile: Profile,
    /// List this many of the positions where the strategy loses most
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

impl Compare {
    pub fn run(&self, budget: &Budget, started: Instant) -> Result<String, Failure> {
        let (mut strategy, strategies) = self.profile.load(Policy::Random, budget)?;
        let compared = strategy.compare(&strategies, self.top)?;
        Ok(match self.json {
            true => timed_line(&results::Comparison::from(compared), started),
            false => text(strategy.program(), &strategies, &compared),
        })
    }
}

fn mix(mix: &[(String, f64)]) -> String {
    const MOST: usize = 3;
    match mix {
        [(only, _)] => only.clone(),
        _ if mix.len() > MOST => format!("a mix of {} moves", mix.len()),
        _ => {
            let each = mix
                .iter()
                .map(|(name, share)| format!("{name} {} %", number::roughly(share * 100.0)));
            each.collect::<Vec<_>>().join(", ")
        }
    }
}

/// What `compare` prints.
pub fn text(program: &Program, strategies: &StrategyProfile, compared: &Comparison) -> String {
    let opponent = match (&program.players, &strategies.against) {
        (Players::One, _) => "",
        (_, None) => ", against the best reply",
        (_, Some(Policy::Best)) => ", against the best strategy",
        (_, Some(Policy::Random)) => ", against random play",
        (_, Some(Policy::Written(_) | Policy::Table(_))) => ", against the other strategy",
    };
    let row =
        |name: &str, text: String, figure: &Figure| vec![name.to_owned(), text, exactly(figure)];
    let value = |name: &str, figure: &Figure| row(name, short(program, &figure.bounds), figure);
    let own = if let Policy::Random = strategies.policy { "Random play" } else { "This strategy" };
    let is_costly = Bounds::of_doubles(0.0, 0.0).is_below(&compared.loss.bounds);
    let rows = [
        value(own, &compared.value),
        value("Best possible", &compared.optimum),
        row("Loss", difference(program, &compared.loss.bounds), &compared.loss),
    ];
    let mut text =
        format!("{}{opponent}:\n{}", title_for(program, strategies.player), table(&rows, "  "));
    if !compared.choices_matter {
        text += "\nChoices do not matter in this game: every way to play it has this value.\n";
    }
    if compared.may_be_endless {
        let stalls =
            if compared.is_flawless && is_costly { " Its moves tie, but go nowhere." } else { "" };
        text += &format!("\nWith this strategy, play can go on for ever.{stalls}\n");
    }
    if !compared.mistakes.is_empty() {
        let mut rows = vec![["At", "It plays", "Best", "Cost", "Times a game"].map(str::to_owned)];
        rows.extend(compared.mistakes.iter().map(|it| {
            let (cost, visits) = (difference(program, &it.cost), number::roughly(it.visits));
            [it.place.clone(), mix(&it.played), mix(&it.best), cost, visits]
        }));
        let judge =
            if strategies.against.is_some() { ", if both play their best after it" } else { "" };
        text += &format!("\nWhere it loses most{judge}:\n{}", table(&rows, "  "));
    }
    if !compared.confusions.is_empty() {
        let mut rows = vec![
            ["It plays", "Best", "Decisions", "Times a game", "Cost a game"].map(str::to_owned),
        ];
        rows.extend(compared.confusions.iter().map(|it| {
            let loss = Bounds::of_doubles(it.loss.min(f64::MAX), it.loss.min(f64::MAX));
            let loss = if it.loss.is_finite() {
                difference(program, &loss)
            } else {
                "infinity".to_owned()
            };
            [
                it.played.clone(),
                it.best.clone(),
                with_separators(it.decisions),
                number::roughly(it.visits),
                loss,
            ]
        }));
        text += &format!("\nIts mistakes, by move:\n{}", table(&rows, "  "));
    }
    text
}
