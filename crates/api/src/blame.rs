//! Finds the boxes of a form that a refusal is due to, by trying the game with other values in them.
//!
//! A `require` can reach its parameters through constants, functions and generators, so its text does not tell.

use bestchance_engine::{Budget, Diagnostic};
use serde_json::{Map, Value};

use crate::describe::Parameter;
use crate::request::Game;

/// With more changed values, only whole parameters are blamed.
const MOST_CHANGES: usize = 100;

/// A part of the parameters that differs from its default.
struct Change {
    /// As `-p` spells it.
    path: String,
    /// As a JSON pointer.
    pointer: String,
    default: Value,
}

/// The paths of the values in `game` that lead to `refusal`, which the `defaults` do not.
pub fn blamed(
    game: &Game,
    defaults: &[Parameter],
    refusal: &Diagnostic,
    budget: &Budget,
) -> Vec<String> {
    let is_refused = |parameters: Map<String, Value>| {
        let error = game.with_parameters(parameters).load(budget).err();
        budget.check_time().is_err() || error.is_some_and(|it| it.message == refusal.message)
    };
    let mut changes = Vec::new();
    for Parameter { name, value, .. } in defaults {
        if let (Some(own), Some(default)) = (game.parameters().get(name), value) {
            compare(own, default, (name.clone(), format!("/{name}")), &mut changes);
        }
    }
    if changes.len() > MOST_CHANGES {
        changes.clear();
    }
    let is_refused_without = |undone: &dyn Fn(usize) -> bool| {
        let mut values = Value::Object(game.parameters().clone());
        for (_, change) in changes.iter().enumerate().filter(|(place, _)| undone(*place)) {
            values
                .pointer_mut(&change.pointer)
                .into_iter()
                .for_each(|it| *it = change.default.clone());
        }
        is_refused(values.as_object().cloned().unwrap_or_default())
    };
    let those = |is_blamed: &dyn Fn(usize) -> bool| {
        Vec::from_iter(
            (0..changes.len()).filter(|&it| is_blamed(it)).map(|it| changes[it].path.clone()),
        )
    };
    // First those whose default alone mends it, and then those that alone are enough to cause it.
    let mut paths = those(&|own| !is_refused_without(&|it| it == own));
    if paths.is_empty() && !is_refused_without(&|_| true) {
        paths = those(&|own| is_refused_without(&|it| it != own));
    }
    if paths.is_empty() {
        let alone = game.parameters().iter().take(MOST_CHANGES);
        let alone = alone
            .filter(|(name, own)| is_refused(Map::from_iter([((*name).clone(), (*own).clone())])));
        paths.extend(alone.map(|(name, _)| name.clone()));
    }
    paths
}

/// Adds the plain values in `own` that differ from `default`. Added items are held against the last.
fn compare(
    own: &Value,
    default: &Value,
    (path, pointer): (String, String),
    changes: &mut Vec<Change>,
) {
    match (own, default) {
        _ if own == default || changes.len() > MOST_CHANGES => {}
        (Value::Array(items), Value::Array(usual)) => {
            for (place, item) in items.iter().enumerate() {
                let Some(default) = usual.get(place).or(usual.last()) else { break };
                compare(
                    item,
                    default,
                    (format!("{path}[{place}]"), format!("{pointer}/{place}")),
                    changes,
                );
            }
        }
        (Value::Object(parts), Value::Object(usual)) => {
            for (name, part, default) in
                usual.iter().filter_map(|(name, it)| Some((name, parts.get(name)?, it)))
            {
                compare(
                    part,
                    default,
                    (format!("{path}.{name}"), format!("{pointer}/{name}")),
                    changes,
                );
            }
        }
        _ => changes.push(Change { path, pointer, default: default.clone() }),
    }
}
