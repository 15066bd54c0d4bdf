//! `/api/replies`: the best move of one side after each move of the other.

use bestchance_engine::results::Status;
use bestchance_engine::{Bounds, Failure, Figure, Names, Question, Source};
use serde::{Deserialize, Serialize};

use crate::context::{JobContext, Reuse};
use crate::job::{Job, question};
use crate::reply::{Decision, Shown};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Replies {
    at: Option<String>,
}

#[derive(Serialize)]
pub struct Reply {
    status: Status,
    replies: Vec<ShownReply>,
    is_all: bool,
}

#[derive(Serialize)]
struct ShownReply {
    after: String,
    chance: Shown,
    /// What the rules call its position.
    label: Option<String>,
    #[serde(flatten)]
    decision: Decision,
}

impl Job for Replies {
    type Reply = Reply;

    fn reuse(&self) -> Reuse {
        Reuse::Always
    }

    fn run(self, context: &mut JobContext) -> Result<Reply, Failure> {
        let budget = context.budget.clone();
        let strategy = context.solution()?.strategy.open("a list of replies")?;
        let program = strategy.program().clone();
        let names = Names::of(&program, &budget);
        let (replies, is_all) = strategy.replies(&question(&program, self.at.as_deref())?)?;
        let each = replies.into_iter().map(|it| {
            let place = Question::parse(&program, &Source::argument("at", &it.decision.place));
            ShownReply {
                chance: Shown::chance(&Figure::exactly(&it.chance)),
                label: place.ok().and_then(|it| names.position(&it.position, true, &budget)),
                decision: Decision::new(&program, &names, &it.decision, &Bounds::clone),
                after: it.after,
            }
        });
        Ok(Reply { status: Status::Solved, replies: each.collect(), is_all })
    }
}
