//! `/api/dice`: the distribution of a roll, whose text stands in place of the rules.

use bestchance_engine::results::Status;
use bestchance_engine::{Diagnostic, Failure, Options, roll};
use serde::{Deserialize, Serialize};

use crate::context::{JobContext, Reuse};
use crate::job::Job;
use crate::reply::Histogram;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dice {}

#[derive(Serialize)]
pub struct Reply {
    status: Status,
    #[serde(flatten)]
    distribution: Histogram,
}

impl Job for Dice {
    type Reply = Reply;

    fn reuse(&self) -> Reuse {
        Reuse::Never
    }

    fn run(self, context: &mut JobContext) -> Result<Reply, Failure> {
        if !context.game.parameters().is_empty() {
            return Err(Diagnostic::new("a roll has no parameters").into());
        }
        let rolled = roll(&context.game.source(), Options::default(), &context.budget)?;
        let distribution = Histogram::new(&rolled.distribution, String::new(), rolled.note)?;
        Ok(Reply { status: Status::Solved, distribution })
    }
}
