//! The bodies of requests. Scripts rely on these keys.

use std::sync::Arc;

use axum::body::to_bytes;
use axum::extract::Request;
use axum::http::{StatusCode, header};
use bestchance_engine::{
    Budget, Diagnostic, FILE_BYTES, Family, Given, Program, Setting, Source, load,
};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::limits::{BODY_BYTES, BODY_TIME};
use crate::refusal::Refusal;

/// What messages call the rules.
const RULES: &str = "rules";

/// The keys that every body has.
#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Game {
    /// The text itself, never a name or a path.
    rules: String,
    #[serde(default)]
    parameters: Map<String, Value>,
}

impl Game {
    pub fn source(&self) -> Arc<Source> {
        Source::file(RULES, &self.rules)
    }

    pub fn parameters(&self) -> &Map<String, Value> {
        &self.parameters
    }

    pub fn with_parameters(&self, parameters: Map<String, Value>) -> Self {
        Self { rules: self.rules.clone(), parameters }
    }

    fn settings(&self) -> Result<Vec<Setting>, Diagnostic> {
        let text = Value::Object(self.parameters.clone()).to_string();
        Setting::each_of(Given::parse(&Source::argument("parameters", &text))?)
    }

    pub fn family(&self) -> Result<Family, Diagnostic> {
        Ok(Family::of_rules(self.source(), self.settings()?))
    }

    pub fn load(&self, budget: &Budget) -> Result<Arc<Program>, Diagnostic> {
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

/// The game in the body of `request`, and the other keys as a `T`.
pub async fn read<T: DeserializeOwned>(request: Request) -> Result<(Game, T), Refusal> {
    let media = request.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let media = media.and_then(|media| media.split(';').next()).unwrap_or_default();
    // A form on another site cannot send this type.
    if !media.trim().eq_ignore_ascii_case("application/json") {
        let message = "send the request as `Content-Type: application/json`";
        return Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, message));
    }
    let body = tokio::time::timeout(BODY_TIME, to_bytes(request.into_body(), BODY_BYTES))
        .await
        .map_err(|_| {
            Refusal::new(StatusCode::REQUEST_TIMEOUT, "the request did not arrive in time")
        })?
        .map_err(|_| too_large("the request is", BODY_BYTES))?;
    let (game, rest): (Game, T) = split(&body).map_err(|error| {
        Refusal::new(StatusCode::BAD_REQUEST, format!("the request cannot be read: {error}"))
    })?;
    if game.rules.len() > FILE_BYTES {
        return Err(too_large("the rules are", FILE_BYTES));
    }
    Ok((game, rest))
}

fn split<T: DeserializeOwned>(body: &[u8]) -> serde_json::Result<(Game, T)> {
    let keys: Map<String, Value> = serde_json::from_slice(body)?;
    let (game, rest) = keys.into_iter().partition(|(key, _)| key == RULES || key == "parameters");
    Ok((serde_json::from_value(Value::Object(game))?, serde_json::from_value(Value::Object(rest))?))
}

fn too_large(subject: &str, bytes: usize) -> Refusal {
    let message = format!("{subject} larger than the limit of {} MiB", bytes >> 20);
    Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message)
}
