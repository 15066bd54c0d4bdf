//! `bestchance card`.

use std::time::Instant;

use bestchance_engine::results::{self, timed_line};
use bestchance_engine::wording::{HEADLINE_DIGITS, difference, short, title_for};
use bestchance_engine::{
    Budget, CardRequest, CardTable, Cards, Failure, Names, Options, Player, Players, Program,
    Source, counted, number,
};
use clap::Args;

use crate::game::{Game, question};
use crate::output::Output;
use crate::plain::table;

#[derive(Debug, Args)]
pub struct Card {
    /// Use at most this many numbers [default: try 1, 2, 4 and 8]
    #[arg(long, value_name = "N")]
    size: Option<usize>,
    /// Let it use this expression in the fields too; may be repeated
    #[arg(long = "use", value_name = "EXPRESSION")]
    expressions: Vec<String>,
    /// Leave the choices that have this move to the best strategy; may be repeated
    #[arg(long = "best", value_name = "MOVE")]
    left_to_best: Vec<String>,
    /// Whose card it is: a side's name, first or second [default: first]
    #[arg(long, value_name = "NAME")]
    side: Option<String>,
    /// Begin at this position
    #[arg(long, value_name = "POSITION")]
    at: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub game: Game,
}

impl Card {
    pub fn run(&self, budget: &Budget, started: Instant) -> Result<Output, Failure> {
        let loaded = self.game.load(budget)?;
        let program = loaded.program.clone();
        program.refuse_secrets("`card`")?;
        let request = CardRequest {
            start: question(&program, self.at.as_deref())?,
            player: Names::side(&program, self.side.as_deref(), budget)?,
            size: self.size,
            expressions: self.expressions.iter().map(|it| Source::argument("--use", it)).collect(),
            left_to_best: self.left_to_best.clone(),
        };
        let options = Options { precision: loaded.usual_precision(), ..Options::default() };
        let found = loaded.strategy(options, budget)?.cards(&request)?;
        let errors = Vec::from_iter(found.limit.clone());
        let text = match self.json {
            true => timed_line(&results::Cards::from(found), started),
            false => text(&program, request.player, &found),
        };
        Ok(Output { text, errors })
    }
}

fn lookup(CardTable { name, key, entries }: &CardTable) -> String {
    let row = |heading: &str, cell: fn(&(i64, i64)) -> i64| {
        Vec::from_iter(
            [heading.to_owned()].into_iter().chain(entries.iter().map(|it| cell(it).to_string())),
        )
    };
    format!("\n{}", table(&[row(key, |it| it.0), row(name, |it| it.1)], "  "))
}

/// What `card` prints.
pub fn text(program: &Program, player: Player, found: &Cards) -> String {
    let mut text = String::new();
    let mut rows = vec![["", "Value", "Loss", "Bounds on the value"].map(str::to_owned)];
    for card in &found.cards {
        let numbers = counted(card.numbers as u64, "number");
        text += &format!("A card with {numbers}:\n");
        text.extend(card.strategy.lines().map(|line| format!("  {line}\n")));
        text.extend(card.tables.iter().map(lookup).chain(["\n".to_owned()]));
        let (value, loss) = (&card.value.bounds, difference(program, &card.loss.bounds));
        rows.push([
            format!("With {numbers}"),
            short(program, value),
            loss,
            number::range(value, HEADLINE_DIGITS),
        ]);
    }
    rows.push([
        "Best possible".to_owned(),
        short(program, &found.optimum.bounds),
        String::new(),
        String::new(),
    ]);
    let opponent = if program.players == Players::One { "" } else { ", against the best reply" };
    text += &format!("{}{opponent}:\n{}", title_for(program, player), table(&rows, "  "));
    if !found.choices_matter {
        text += "\nChoices do not matter in this game: every way to play it has this value.\n";
    } else if !found.left_to_best.is_empty() {
        text += &format!("\nLeft to the best strategy: {}.\n", found.left_to_best.join(", "));
    }
    text
}
