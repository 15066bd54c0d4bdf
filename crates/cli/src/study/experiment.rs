//! `bestchance solve` with a range among a model's constants: a sweep for each property.

use std::collections::HashSet;
use std::time::Instant;

use bestchance_engine::results::{self, Failed, SolvedOrFailed, Sweeps, timed_line};
use bestchance_engine::{Budget, Diagnostic, Options, prism};

use super::grid::{ParameterGrid, errors};
use super::sweep::plain;
use crate::game::Game;
use crate::output::Output;

/// The tables for `game` at the position `at`. They are JSON if the time is given that the command `started`.
pub fn experiment(
    (game, at): (&Game, Option<&str>),
    options: Options,
    started: Option<Instant>,
    budget: &Budget,
) -> Result<Output, Diagnostic> {
    let (grid, settings) = (ParameterGrid::of_ranges(game, at), game.settings(budget)?);
    let properties = prism::properties(&settings, budget)?;
    if properties.len() <= 1 {
        let table = grid.run_with(settings, options, budget)?.1;
        let errors = errors(&table);
        let json = |started| timed_line(&results::Sweep::new(&table, None, &errors), started);
        return Ok(Output { text: started.map_or_else(|| plain(&table), json), errors });
    }
    let each = properties.into_iter().map(|(text, pick)| {
        let table =
            grid.run_with([&settings[..], &[pick]].concat(), options, budget).map(|it| it.1);
        let errors = table.as_ref().map_or_else(|error| vec![error.clone()], errors);
        (text, table, errors)
    });
    let (solved, mut reported) = (Vec::from_iter(each), HashSet::new());
    // A mistake in the model is met for every property, and is reported once.
    let mut errors = Vec::from_iter(solved.iter().flat_map(|it| it.2.clone()));
    errors.retain(|error| reported.insert(error.to_string()));
    let Some(started) = started else {
        let texts = solved.iter().map(|(property, table, _)| match table {
            Ok(table) => format!("{property}\n{}", plain(table)),
            Err(error) => format!("{property}\nNo answer: {}\n", error.message),
        });
        return Ok(Output { text: Vec::from_iter(texts).join("\n"), errors });
    };
    let answers = solved.iter().map(|(property, table, errors)| match table {
        Ok(table) => {
            (&property[..], SolvedOrFailed::Solved(results::Sweep::new(table, None, errors)))
        }
        Err(error) => (&property[..], SolvedOrFailed::Failed(Failed::new(error))),
    });
    Ok(Output { text: timed_line(&Sweeps::new(answers, &errors), started), errors })
}
