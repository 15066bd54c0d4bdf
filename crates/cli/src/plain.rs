//! Output for people.

use bestchance_engine::{
    Answer, Bounds, BuiltIn, Decision, Measure, Owner, Players, Probed, Program, with_separators,
};

use crate::number;

const HEADLINE_DIGITS: usize = 12;
const TABLE_DIGITS: usize = 6;
const COST_DIGITS: usize = 3;
const MOST_ROWS: usize = 40;

pub fn answer(program: &Program, answer: &Answer) -> String {
    let bounds = &answer.bounds;
    let headline = match program.objective.measure {
        Measure::Score => number::amount(bounds, 0, HEADLINE_DIGITS),
        Measure::Chance => {
            format!("{} ({})", short(program, bounds), number::chance(bounds, 0, HEADLINE_DIGITS))
        }
    };
    let mut text = format!("{}: {headline}\n", title(program));
    if let Some(decision) = &answer.decision {
        text += &moves(program, decision);
    }
    if !answer.after_rolling.is_empty() {
        text += &after_rolling(program, answer);
    }
    text
}

fn title(program: &Program) -> String {
    let draws = if program.can_draw() { ", with a draw as half" } else { "" };
    match (program.objective.measure, &program.players) {
        (Measure::Chance, Players::Sides([(first, _), _])) => {
            format!("Chance that {first} wins{draws}")
        }
        (Measure::Chance, _) => format!("Chance to win{draws}"),
        (Measure::Score, Players::Sides([(first, _), (second, _)])) => {
            format!("Expected score of {first}, less that of {second}")
        }
        (Measure::Score, Players::Two) => "Expected score, less the other player's".to_owned(),
        (Measure::Score, Players::One) => "Expected score".to_owned(),
    }
}

/// The heading of a column of values.
fn value_heading(program: &Program) -> String {
    match (program.objective.measure, &program.players) {
        (Measure::Chance, Players::Sides([(first, _), _])) => format!("{first} wins"),
        (Measure::Chance, _) => "Chance".to_owned(),
        (Measure::Score, _) => "Score".to_owned(),
    }
}

fn short(program: &Program, bounds: &Bounds) -> String {
    match program.objective.measure {
        Measure::Chance => format!("{} %", number::chance(bounds, 2, TABLE_DIGITS)),
        Measure::Score => number::amount(bounds, 0, TABLE_DIGITS),
    }
}

fn side(program: &Program, owner: Owner) -> Option<&str> {
    let Players::Sides(sides) = &program.players else { return None };
    sides.iter().find(|(_, own)| *own == owner).map(|(name, _)| &**name)
}

fn moves(program: &Program, decision: &Decision) -> String {
    let mut ranked: Vec<_> =
        decision.moves.iter().map(|each| (each, decision.cost(each))).collect();
    ranked.sort_by(|(a, a_cost), (b, b_cost)| match (a.best, b.best) {
        (false, false) => a_cost.cmp_lower(b_cost),
        _ => b.best.cmp(&a.best),
    });
    let mut rows = vec![["Move".to_owned(), value_heading(program), "Cost".to_owned()]];
    rows.extend(ranked.iter().take(MOST_ROWS).map(|(each, cost)| {
        let cost = match program.objective.measure {
            _ if each.best => "best".to_owned(),
            Measure::Chance => format!("{} points", number::amount(cost, 2, COST_DIGITS)),
            Measure::Score => number::amount(cost, 0, COST_DIGITS),
        };
        [each.name.clone(), short(program, &each.bounds), cost]
    }));
    let chooser = side(program, decision.owner).map(|name| format!(", {name} chooses"));
    let mut text = format!("\nAt {}{}:\n", decision.place, chooser.unwrap_or_default());
    text += &table(&rows, "  ");
    if let Some(others @ 1..) = ranked.len().checked_sub(MOST_ROWS) {
        text +=
            &format!("  and {} more: `--json` lists them all\n", with_separators(others as u64));
    }
    text
}

fn after_rolling(program: &Program, answer: &Answer) -> String {
    let mut rows = vec![["At".to_owned(), "Best move".to_owned(), value_heading(program)]];
    rows.extend(answer.after_rolling.iter().map(|decision| {
        let played = &decision.moves[decision.played];
        let chooser = side(program, decision.owner).map(|name| format!("{name}: "));
        let name = chooser.unwrap_or_default() + &played.name;
        [decision.place.clone(), name, short(program, &played.bounds)]
    }));
    let others = if answer.more_after_rolling { "  and others: ask with `--at`\n" } else { "" };
    format!("\nA roll comes first. After it:\n{}{others}", table(&rows, "  "))
}

fn table<const COLUMNS: usize>(rows: &[[String; COLUMNS]], indent: &str) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [_; COLUMNS] = std::array::from_fn(|column| width(column).unwrap_or(0));
    let line = |row: &[String; COLUMNS]| {
        let padded = |(cell, width): (&String, usize)| {
            format!("{cell}{}", " ".repeat(width - cell.chars().count()))
        };
        let cells: Vec<_> = row.iter().zip(widths).map(padded).collect();
        format!("{indent}{}\n", cells.join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}

pub fn checked(program: &Program, probed: Probed) -> String {
    let (name, count) = (program.source.name(), with_separators(probed.positions));
    match probed.complete {
        true => format!("{name}: no mistakes, in any position that play reaches ({count})\n"),
        false => format!("{name}: no mistakes, in the text or the first {count} positions\n"),
    }
}

pub fn games(games: &[BuiltIn]) -> String {
    let rows: Vec<_> =
        games.iter().map(|game| [game.name, game.summary()].map(str::to_owned)).collect();
    table(&rows, "")
}
