//! The bodies of requests. Scripts rely on these keys.

use std::sync::Arc;

use bestchance_engine::{
    Budget, Diagnostic, Family, Given, Program, Setting, Source, is_model_text, load,
};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// What messages call the rules.
const RULES: &str = "rules";
/// The same for a PRISM model, which is known by this ending.
const MODEL: &str = "rules.prism";

/// The keys that every body has.
#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Game {
    /// The text itself, never a name or a path.
    rules: String,
    #[serde(default)]
    parameters: Map<String, Value>,
}

impl Game {
    pub(crate) fn rules(&self) -> &str {
        &self.rules
    }

    pub(crate) fn is_model(&self) -> bool {
        is_model_text(&self.rules)
    }

    pub(crate) fn source(&self) -> Arc<Source> {
        Source::file(if self.is_model() { MODEL } else { RULES }, &self.rules)
    }

    pub(crate) fn parameters(&self) -> &Map<String, Value> {
        &self.parameters
    }

    pub(crate) fn with_parameters(&self, parameters: Map<String, Value>) -> Self {
        Self { rules: self.rules.clone(), parameters }
    }

    pub(crate) fn settings(&self) -> Result<Vec<Setting>, Diagnostic> {
        let text = Value::Object(self.parameters.clone()).to_string();
        Setting::each_of(Given::parse(&Source::argument("parameters", &text))?)
    }

    pub(crate) fn family(&self) -> Result<Family, Diagnostic> {
        Ok(Family::of_rules(self.source(), self.settings()?))
    }

    pub(crate) fn load(&self, budget: &Budget) -> Result<Arc<Program>, Diagnostic> {
        load(&self.source(), &self.settings()?, budget)
    }
}

/// One entry of `/api/play`.
#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "an entry is a text, null, or an object with `plays_opponent` and `rolls`"
)]
pub enum Entry {
    /// A move or the result of a roll. Null leaves it to the server.
    Answer(Option<String>),
    /// What the server does from here on.
    Delegation { plays_opponent: bool, rolls: bool },
}

/// The game in `body`, and the other keys as a `T`.
pub fn split<T: DeserializeOwned>(body: &[u8]) -> serde_json::Result<(Game, T)> {
    let keys: Map<String, Value> = serde_json::from_slice(body)?;
    let (game, rest) = keys.into_iter().partition(|(key, _)| key == RULES || key == "parameters");
    Ok((serde_json::from_value(Value::Object(game))?, serde_json::from_value(Value::Object(rest))?))
}
