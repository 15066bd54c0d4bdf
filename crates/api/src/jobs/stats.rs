//! `/api/stats`: how a game ends under best play, and how long it takes.

use bestchance_engine::results::{Status, WinDrawLoss};
use bestchance_engine::wording;
use bestchance_engine::{Failure, Source, StrategyProfile};
use serde::{Deserialize, Serialize};

use crate::context::{JobContext, Reuse};
use crate::job::{Job, question};
use crate::reply::{Histogram, Objective, Shown};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stats {
    at: Option<String>,
    /// An expression, to be worked out where the game ends.
    of: Option<String>,
}

#[derive(Serialize)]
pub struct Reply {
    status: Status,
    place: String,
    results: Option<WinDrawLoss<Shown>>,
    endless: Shown,
    visits: Vec<Visits>,
    turns: Option<Shown>,
    moves: Option<Shown>,
    distribution: Option<Histogram>,
    #[serde(flatten)]
    objective: Objective,
}

#[derive(Serialize)]
struct Visits {
    position: String,
    count: Shown,
    only_to_end: Shown,
}

impl Job for Stats {
    type Reply = Reply;

    fn reuse(&self) -> Reuse {
        Reuse::Always
    }

    fn run(self, context: &mut JobContext) -> Result<Reply, Failure> {
        let strategy = context.solution()?.strategy.open("Outcomes")?;
        let program = strategy.program().clone();
        let start = question(&program, self.at.as_deref())?;
        let finals = Vec::from_iter(self.of.map(|text| Source::argument("of", &text)));
        let place = self
            .at
            .filter(|_| !start.seen.is_empty())
            .unwrap_or_else(|| program.show(&start.position));
        let stats = strategy.stats(&StrategyProfile::best(start), &finals)?;
        let visits = stats.length.iter().flat_map(|it| &it.visits).map(|it| Visits {
            position: it.position.clone(),
            count: Shown::amount(&it.count),
            only_to_end: Shown::amount(&it.only_to_end),
        });
        let drawn = stats.finals.first().or(stats.score.as_ref()).map(|it| {
            Histogram::new(it, wording::when_read(&program, it), wording::why_early(&program, it))
        });
        Ok(Reply {
            status: Status::Solved,
            place,
            results: stats.results.map(|it| WinDrawLoss::new(&it, Shown::chance)),
            endless: Shown::chance(&stats.endless),
            visits: visits.collect(),
            turns: stats.length.as_ref().map(|it| Shown::amount(&it.positions_played)),
            moves: stats.length.as_ref().map(|it| Shown::amount(&it.moves)),
            distribution: drawn.transpose()?,
            objective: Objective::of(&program),
        })
    }
}
