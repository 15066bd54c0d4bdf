//! `/api/card`: short strategies, with what they lose.

use bestchance_engine::results::Status;
use bestchance_engine::{CardRequest, CardTable, Failure, Names, Players, Source, wording};
use serde::{Deserialize, Serialize};

use crate::context::{JobContext, Reuse};
use crate::job::{Job, question};
use crate::reply::Shown;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Card {
    at: Option<String>,
    side: Option<String>,
    size: Option<usize>,
    #[serde(default, rename = "use")]
    expressions: Vec<String>,
    #[serde(default, rename = "best")]
    left_to_best: Vec<String>,
}

#[derive(Serialize)]
pub struct Reply {
    status: Status,
    title: String,
    cards: Vec<ShownCard>,
    optimum: Shown,
    choices_matter: bool,
    left_to_best: Vec<String>,
    /// The limit that ended the search early.
    cut_short: Option<String>,
}

#[derive(Serialize)]
struct ShownCard {
    strategy: String,
    numbers: usize,
    tables: Vec<ShownTable>,
    value: Shown,
    loss: Shown,
}

/// Numbers are strings, so that the page does not round them.
#[derive(Serialize)]
struct ShownTable {
    name: String,
    key: String,
    entries: Vec<[String; 2]>,
}

fn shown(CardTable { name, key, entries }: CardTable) -> ShownTable {
    let entries = entries.iter().map(|it| [it.0, it.1].map(|number| number.to_string()));
    ShownTable { name, key, entries: entries.collect() }
}

impl Job for Card {
    type Reply = Reply;

    fn reuse(&self) -> Reuse {
        Reuse::Always
    }

    fn run(self, context: &mut JobContext) -> Result<Reply, Failure> {
        let strategy = context.solution()?.strategy.open("Card")?;
        let program = strategy.program().clone();
        let player = Names::side(&program, self.side.as_deref(), strategy.budget())?;
        let found = strategy.cards(&CardRequest {
            start: question(&program, self.at.as_deref())?,
            player,
            size: self.size,
            expressions: self.expressions.iter().map(|it| Source::argument("use", it)).collect(),
            left_to_best: self.left_to_best,
        })?;
        let cards = found.cards.into_iter().map(|card| ShownCard {
            strategy: card.strategy,
            numbers: card.numbers,
            tables: card.tables.into_iter().map(shown).collect(),
            value: Shown::value(&program, &card.value.bounds),
            loss: Shown::difference(&program, &card.loss.bounds),
        });
        let opponent = if program.players == Players::One { "" } else { " against the best reply" };
        Ok(Reply {
            status: Status::Solved,
            title: wording::title_for(&program, player) + opponent,
            cards: cards.collect(),
            optimum: Shown::value(&program, &found.optimum.bounds),
            choices_matter: found.choices_matter,
            left_to_best: found.left_to_best,
            cut_short: found.limit.map(|it| it.message),
        })
    }
}
