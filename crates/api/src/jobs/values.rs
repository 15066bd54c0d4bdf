//! `/api/values`: the values in a parameter file, whose text stands in place of the rules.

use bestchance_engine::results::Status;
use bestchance_engine::{Failure, Given, GivenKind, Source, parse_parameters};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::context::{JobContext, Reuse};
use crate::job::Job;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Values {
    /// That of the file.
    name: String,
}

#[derive(Serialize)]
pub struct Reply {
    status: Status,
    values: Map<String, Value>,
}

/// `given` as a request may give it. Numbers are strings, which no reader rounds.
fn datum(given: &Given) -> Value {
    match &given.kind {
        GivenKind::Number(number) => crate::describe::number(number).into(),
        GivenKind::Text(text) => text.parse().map_or_else(|_| text.as_str().into(), Value::Bool),
        GivenKind::List(items) => items.iter().map(datum).collect(),
        GivenKind::Record(parts) => parts.iter().map(|(name, _, it)| (name, datum(it))).collect(),
    }
}

impl Job for Values {
    type Reply = Reply;

    fn reuse(&self) -> Reuse {
        Reuse::Never
    }

    fn run(self, JobContext { game, budget, .. }: &mut JobContext) -> Result<Reply, Failure> {
        let settings = parse_parameters(&Source::file(&self.name, game.rules()), budget)?;
        let values = settings.iter().map(|it| (it.path.clone(), datum(&it.value))).collect();
        Ok(Reply { status: Status::Ok, values })
    }
}
