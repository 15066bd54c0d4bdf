//! `/api/axes`: the values of a sweep, so that the page can ask for its cells a few at a time.

use bestchance_engine::results::Status;
use bestchance_engine::{Axis, Failure, Names, Options, Sweep};
use serde::{Deserialize, Serialize};

use crate::context::{JobContext, Reuse};
use crate::job::Job;
use crate::reply::Objective;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Axes {
    x: String,
    y: Option<String>,
}

#[derive(Serialize)]
pub struct Reply {
    status: Status,
    across: Vec<String>,
    up: Option<Vec<String>>,
    #[serde(flatten)]
    objective: Objective,
}

impl Job for Axes {
    type Reply = Reply;

    fn reuse(&self) -> Reuse {
        Reuse::Never
    }

    fn run(self, JobContext { game, budget, .. }: &mut JobContext) -> Result<Reply, Failure> {
        let x = Axis::parse("x", &self.x)?;
        let y = self.y.as_ref().map(|text| Axis::parse("y", text)).transpose()?;
        let sweep = Sweep::new(game.family()?, (x.clone(), y.clone()), None, Options::default())?;
        sweep.check_decimals("x", &self.x, budget)?;
        self.y.iter().try_for_each(|text| sweep.check_decimals("y", text, budget))?;
        let program = game.load(budget)?;
        let objective = Objective::named(&program, &Names::of(&program, budget));
        Ok(Reply { status: Status::Ok, across: x.values, up: y.map(|it| it.values), objective })
    }
}
