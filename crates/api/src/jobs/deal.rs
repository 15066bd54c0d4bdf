//! `/api/deal`: a game with secrets against the solver. As for `/api/play`, a request holds all that has been entered.

use bestchance_engine::results::Status;
use bestchance_engine::{BestPlay, Bounds, Deal as Dealt, Diagnostic, Failure, Names};
use serde::{Deserialize, Serialize};

use crate::context::{JobContext, Reuse};
use crate::job::{Job, question};
use crate::reply::{Decision, Mistake, Objective};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Deal {
    at: Option<String>,
    side: Option<String>,
    #[serde(default)]
    seed: u64,
    #[serde(default)]
    entries: Vec<Option<String>>,
}

#[derive(Serialize)]
pub struct Reply {
    status: Status,
    accepted: usize,
    rejected: Option<Mistake>,
    lines: Vec<String>,
    history: String,
    decision: Option<Decision>,
    #[serde(flatten)]
    objective: Objective,
}

impl Job for Deal {
    type Reply = Reply;

    fn reuse(&self) -> Reuse {
        Reuse::Always
    }

    fn run(self, context: &mut JobContext) -> Result<Reply, Failure> {
        let budget = context.budget.clone();
        let BestPlay::Secret(strategy) = &mut context.solution()?.strategy else {
            return Err(Diagnostic::new("this game has no secrets, so `/api/play` plays it").into());
        };
        let program = strategy.program().clone();
        let (start, user) = (
            question(&program, self.at.as_deref())?,
            Names::side(&program, self.side.as_deref(), &budget)?,
        );
        let Dealt { lines, decision, history, accepted, rejected } =
            strategy.deal(&start, user, self.seed, &self.entries)?;
        let names = Names::of(&program, &budget);
        Ok(Reply {
            status: Status::Ok,
            accepted,
            rejected: rejected.map(Mistake::from),
            lines,
            history,
            decision: decision.map(|it| Decision::new(&program, &names, &it, &Bounds::clone)),
            objective: Objective::named(&program, &names),
        })
    }
}
