//! `/api/check`: reads the rules without solving them, and describes their parameters and positions.

use bestchance_engine::results::Status;
use bestchance_engine::{Cause, Failure, Names, load, prism};
use serde::{Deserialize, Serialize};

use crate::blame::blamed;
use crate::context::{JobContext, Reuse};
use crate::describe::{self, Kind, Parameter};
use crate::job::Job;
use crate::reply::{Failed, Objective};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {}

#[derive(Serialize)]
pub struct Reply {
    #[serde(flatten)]
    finding: Finding,
    /// The parameters as the rules set them.
    #[serde(skip_serializing_if = "Option::is_none")]
    defaults: Option<Vec<Parameter>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Finding {
    Valid {
        status: Status,
        parameters: Vec<Parameter>,
        positions: Vec<Kind>,
        players: Vec<String>,
        has_secrets: bool,
        #[serde(flatten)]
        objective: Objective,
    },
    Invalid {
        #[serde(flatten)]
        failed: Failed,
        /// The defaults, because a wrong parameter can only be mended in a form.
        #[serde(skip_serializing_if = "Option::is_none")]
        parameters: Option<Vec<Parameter>>,
        /// The paths of the values that the mistake is due to.
        blamed: Vec<String>,
    },
}

impl Job for Check {
    type Reply = Reply;

    fn reuse(&self) -> Reuse {
        Reuse::Never
    }

    fn run(self, context: &mut JobContext) -> Result<Reply, Failure> {
        let loaded = context.game.load(&context.budget);
        let (game, budget) = (context.game, &context.budget);
        let defaults = match &loaded {
            _ if game.is_model() => game.settings().ok().and_then(|settings| {
                prism::blanks(&game.source(), &settings, budget).ok().map(describe::blanks)
            }),
            _ if !game.parameters().is_empty() => {
                load(&game.source(), &[], budget).ok().map(|it| describe::parameters(&it))
            }
            loaded => loaded.as_deref().ok().map(describe::parameters),
        };
        let finding = match loaded {
            Ok(program) => {
                let names = Names::of(&program, &context.budget);
                Finding::Valid {
                    status: Status::Ok,
                    parameters: match defaults.clone().filter(|_| game.is_model()) {
                        Some(blanks) => describe::filled(blanks, game),
                        None => describe::parameters(&program),
                    },
                    positions: describe::positions(&program),
                    players: describe::players(&program, &names),
                    has_secrets: program.has_secrets(),
                    objective: Objective::named(&program, &names),
                }
            }
            Err(mistake) => Finding::Invalid {
                blamed: match (&defaults, mistake.cause) {
                    (Some(defaults), Cause::Mistake) if !game.is_model() => {
                        blamed(context.game, defaults, &mistake, &context.budget)
                    }
                    _ => Vec::new(),
                },
                failed: Failure::from(mistake).into(),
                parameters: defaults.clone(),
            },
        };
        Ok(Reply { finding, defaults })
    }
}
