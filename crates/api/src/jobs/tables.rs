//! `/api/map` and `/api/sweep`: answers over one or two fields, or parameters.

use bestchance_engine::results::Status;
use bestchance_engine::{
    Axis, Budget, Diagnostic, Failure, Limit, Options, Program, Question, Source, ValueTable,
    limit_message,
};
use serde::{Deserialize, Serialize};

use crate::context::{JobContext, Reuse};
use crate::job::{Job, question};
use crate::reply::{Brief, Objective, Shown};

/// About the memory that a cell takes, from the table to the text of the reply.
const BYTES_PER_CELL: usize = 2000;

#[derive(Serialize)]
pub struct Reply {
    status: Status,
    x: ShownAxis,
    y: Option<ShownAxis>,
    cells: Vec<ShownCell>,
    #[serde(flatten)]
    objective: Objective,
    /// For a map, the positions that were solved since the last one.
    #[serde(skip_serializing_if = "Option::is_none")]
    positions: Option<u64>,
}

#[derive(Serialize)]
struct ShownAxis {
    name: String,
    values: Vec<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum ShownCell {
    Solved {
        #[serde(flatten)]
        value: Shown,
        best: Option<String>,
        #[serde(skip_serializing_if = "<[String]>::is_empty")]
        other_moves: Box<[String]>,
        weight: f64,
        tie: bool,
    },
    Failed {
        error: Brief,
    },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Map {
    at: Option<String>,
    x: String,
    y: Option<String>,
    #[serde(rename = "where")]
    condition: Option<String>,
}

impl Job for Map {
    type Reply = Reply;

    fn reuse(&self) -> Reuse {
        Reuse::Always
    }

    fn run(self, context: &mut JobContext) -> Result<Reply, Failure> {
        let (x, y) = axes(&self.x, self.y.as_deref())?;
        let (budget, cached) = (context.budget.clone(), context.solution()?);
        let strategy = cached.strategy.open("Map")?;
        let program = strategy.program().clone();
        let at = question(&program, self.at.as_deref())?;
        // The whole game is solved first, so that later maps only read its frontier.
        let start = &Question::about(program.starts[0].clone());
        strategy.ask(start)?;
        let table = match self.condition {
            Some(text) => strategy.chart(&at, x, y, Some(Source::argument("where", &text)))?,
            None => strategy.map(&at, x, y)?,
        };
        let positions = strategy.ask(start)?.positions;
        let fresh = positions.saturating_sub(std::mem::replace(&mut cached.mapped, positions));
        Ok(Reply { positions: Some(fresh), ..reply(&program, table, &budget)? })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sweep {
    x: String,
    y: Option<String>,
}

impl Job for Sweep {
    type Reply = Reply;

    fn reuse(&self) -> Reuse {
        Reuse::Never
    }

    fn run(self, context: &mut JobContext) -> Result<Reply, Failure> {
        let (axes, program) =
            (axes(&self.x, self.y.as_deref())?, context.game.load(&context.budget)?);
        let sweep =
            bestchance_engine::Sweep::new(context.game.family()?, axes, None, Options::default())?;
        for (name, text) in [("x", &self.x)].into_iter().chain(self.y.iter().map(|y| ("y", y))) {
            sweep.check_decimals(name, text, &context.budget)?;
        }
        let count = context.cells;
        let table = sweep.run(&context.budget, &|| count.add(1, sweep.cells()))?;
        Ok(reply(&program, table, &context.budget)?)
    }
}

fn axes(x: &str, y: Option<&str>) -> Result<(Axis, Option<Axis>), Diagnostic> {
    Ok((Axis::parse("x", x)?, y.map(|y| Axis::parse("y", y)).transpose()?))
}

fn reply(program: &Program, table: ValueTable, budget: &Budget) -> Result<Reply, Diagnostic> {
    let mut account = budget.account();
    let too_large = |limit: Limit| limit_message(limit, "while writing the table");
    account.charge(table.cells.len() * BYTES_PER_CELL).map_err(too_large)?;
    let axis = |Axis { name, values }| ShownAxis { name, values };
    let cells = table.cells.into_iter().map(|cell| match cell {
        Ok(cell) => ShownCell::Solved {
            value: Shown::value(program, &cell.bounds),
            best: cell.best,
            other_moves: cell.other_moves.into(),
            weight: cell.weight,
            tie: cell.is_tie,
        },
        Err(mistake) => ShownCell::Failed { error: Brief { message: mistake.message } },
    });
    Ok(Reply {
        status: Status::Solved,
        x: axis(table.x),
        y: table.y.map(axis),
        cells: cells.collect(),
        objective: Objective::of(program),
        positions: None,
    })
}
