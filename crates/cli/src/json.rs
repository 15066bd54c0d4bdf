//! Output for programs. Scripts rely on these keys.

use std::time::Instant;

use bestchance_engine::{Answer, Bounds, BuiltIn, Cause, Decision, Measure, Probed};
use serde_json::{Number, Value, json};

use crate::commands::Stopped;
use crate::number;

fn value(bounds: &Bounds) -> Value {
    number::in_full(bounds).parse::<Number>().map_or(Value::Null, Value::Number)
}

fn line(object: &Value) -> String {
    format!("{object}\n")
}

fn moves(decision: &Decision) -> Vec<Value> {
    let each = decision.moves.iter().enumerate().map(|(place, each)| {
        json!({
            "name": each.name,
            "value": value(&each.bounds),
            "lower": each.bounds.lower(),
            "upper": each.bounds.upper(),
            "best": each.best,
            "weight": if place == decision.played { 1.0 } else { 0.0 },
        })
    });
    each.collect()
}

pub fn answer(answer: &Answer, started: Instant) -> String {
    line(&json!({
        "status": "solved",
        "value": value(&answer.bounds),
        "lower": answer.bounds.lower(),
        "upper": answer.bounds.upper(),
        "moves": answer.decision.as_ref().map(moves).unwrap_or_default(),
        "positions": answer.positions,
        "seconds": started.elapsed().as_secs_f64(),
    }))
}

pub fn checked(probed: Probed, started: Instant) -> String {
    line(&json!({
        "status": "ok",
        "positions": probed.positions,
        "complete": probed.complete,
        "seconds": started.elapsed().as_secs_f64(),
    }))
}

pub fn games(games: &[BuiltIn]) -> String {
    let each =
        |game: &BuiltIn| json!({"name": game.name, "summary": game.summary(), "rules": game.rules});
    line(&json!({"status": "ok", "games": games.iter().map(each).collect::<Vec<_>>()}))
}

pub fn stopped(Stopped { failure, measure }: &Stopped, started: Instant) -> String {
    let diagnostic = &failure.diagnostic;
    let lines = [&diagnostic.message].into_iter().chain(&diagnostic.notes).chain(&diagnostic.help);
    let mut error = json!({"message": lines.map(String::as_str).collect::<Vec<_>>().join("\n")});
    if let Some((file, line, column)) = diagnostic.location() {
        (error["file"], error["line"], error["column"]) = (json!(file), json!(line), json!(column));
    }
    let mut object = json!({"status": "error", "error": error});
    if diagnostic.cause == Cause::Limit {
        object["status"] = json!("limit");
        (object["lower"], object["upper"]) = match (&failure.bounds, measure) {
            (Some(bounds), _) => (json!(bounds.lower()), json!(bounds.upper())),
            (None, Some(Measure::Chance)) => (json!(0.0), json!(1.0)),
            (None, _) => (json!("-inf"), json!("inf")),
        };
        object["positions"] = json!(failure.positions);
        object["seconds"] = json!(started.elapsed().as_secs_f64());
    }
    line(&object)
}
