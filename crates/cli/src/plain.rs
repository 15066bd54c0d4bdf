//! Output for people.

use std::path::Path;

use bestchance_engine::wording::{
    HEADLINE_DIGITS, TABLE_DIGITS, UNEXPECTED, advice, chooser, cost, is_vague, may_stall,
    percentage, ranked, sentence, share, short, title, title_for, value_heading, why_infinite,
};
use bestchance_engine::{
    Answer, Bounds, BuiltIn, Decision, Endless, Explanation, Figure, Form, Fraction, Knowledge,
    Limit, LineWork, Measure, Options, Player, Players, Printed, Probed, Program, Verified, number,
    with_separators,
};
use unicode_width::UnicodeWidthStr;

use crate::output::Stopped;

const MOST_ROWS: usize = 40;

fn value(program: &Program, bounds: &Bounds, exact: Option<&Fraction>) -> String {
    value_for(program, Player::First, bounds, exact)
}

/// The headline for a value as `player` sees it.
pub fn value_for(
    program: &Program,
    player: Player,
    bounds: &Bounds,
    exact: Option<&Fraction>,
) -> String {
    let headline = match program.objective.measure {
        _ if is_vague(bounds) => number::range(bounds, TABLE_DIGITS),
        Measure::Score => number::amount(bounds, 0, HEADLINE_DIGITS),
        Measure::Chance => {
            format!("{} ({})", short(program, bounds), number::chance(bounds, 0, HEADLINE_DIGITS))
        }
    };
    let mut text = format!("{}: {headline}\n", title_for(program, player));
    if let Some(exact) = exact {
        text += &format!("Exactly: {}\n", number::fraction(exact));
    }
    text
}

/// An answer, as `solve` prints it.
pub fn answer(program: &Program, options: &Options, answer: &Answer) -> String {
    let explained = answer.explanation.as_deref().map(explanation).unwrap_or_default();
    headline(program, options, answer) + &decisions(program, answer) + &explained
}

fn explanation(explanation: &Explanation) -> String {
    let mut lines = vec![["Line", "Steps", "Rules"].map(str::to_owned)];
    lines.extend(explanation.lines.iter().map(|LineWork { line, text, share }| {
        [line.to_string(), format!("{:.0} %", 100.0 * share), text.clone()]
    }));
    format!("\nHow it was solved:\n{}\n{}", table(&explanation.facts(), "  "), table(&lines, "  "))
}

/// An answer without its moves.
pub fn headline(program: &Program, options: &Options, answer: &Answer) -> String {
    let bounds = &answer.bounds;
    let mut text =
        answer.holds.map(|it| format!("The property {}.\n", verdict(it))).unwrap_or_default();
    text += &match answer.greatest() {
        Some(greatest) => range(program, answer, greatest),
        None if program.form() == Some(Form::Truth) => String::new(),
        None => value(program, bounds, answer.exact.as_ref()),
    };
    if let Some((prime, residue)) = options.prime.zip(answer.residue) {
        text += &format!("Modulo {}: {residue}\n", prime.get());
    }
    if let Some(reason) = why_infinite(program, bounds) {
        text += &format!("That is because {reason}.\n");
    }
    text + &caveat(answer) + &printed(answer.printed())
}

/// The values from that of `answer` to the `greatest`.
fn range(program: &Program, answer: &Answer, greatest: &Figure) -> String {
    let ends = [(&answer.bounds, &answer.exact), (&greatest.bounds, &greatest.exact)];
    let [least, most] = ends.map(|(bounds, exact)| in_full(bounds, exact.as_ref()));
    format!("{}: from {least} to {most}\n", title(program))
}

fn in_full(bounds: &Bounds, exact: Option<&Fraction>) -> String {
    exact.map_or_else(|| number::amount(bounds, 0, HEADLINE_DIGITS), number::fraction)
}

/// The states that a formula lists, with its values there.
fn printed(states: &[Printed]) -> String {
    let rows = states.iter().map(|Printed { state, value, holds }| {
        let number = || in_full(&value.bounds, value.exact.as_ref());
        [state.clone(), holds.map_or_else(number, |it| it.to_string())]
    });
    if states.is_empty() { String::new() } else { table(&Vec::from_iter(rows), "  ") }
}

fn caveat(answer: &Answer) -> String {
    answer.cut_off.as_ref().map(|it| format!("{}\n", it.text)).unwrap_or_default()
}

/// What a property with a threshold does.
pub fn verdict(holds: bool) -> &'static str {
    if holds { "holds" } else { "does not hold" }
}

/// The bounds that a solve had reached when it met a limit, if it has any.
pub fn so_far(stopped: &Stopped) -> String {
    let (Some(program), Some(answer)) = (&stopped.program, &stopped.failure.so_far) else {
        return String::new();
    };
    let range = number::range(&answer.bounds, HEADLINE_DIGITS);
    format!("{}: {range}\n{}{}", title(program), caveat(answer), decisions(program, answer))
}

fn decisions(program: &Program, answer: &Answer) -> String {
    let choices = answer.decision.iter().flat_map(Decision::with_opponent);
    let mut text: String = choices.map(|decision| moves(program, decision)).collect();
    if !answer.after_rolling.is_empty() {
        text += &after_rolling(program, answer);
    }
    text
}

fn moves(program: &Program, decision: &Decision) -> String {
    moves_of(program, decision, chooser(program, decision), MOST_ROWS)
}

/// The table of the `most` best moves of `chooser`.
pub fn moves_of(
    program: &Program,
    decision: &Decision,
    chooser: Option<String>,
    most: usize,
) -> String {
    if decision.knowledge.is_some() {
        let table = move_table(program, decision, value_heading(program), most);
        let heading = match &program.players {
            _ if program
                .rules
                .iter()
                .any(|it| decision.place.starts_with(&format!("{}(", it.name))) =>
            {
                "At "
            }
            Players::One => "",
            _ => "For ",
        };
        return format!(
            "\n{}:\n{table}{}",
            sentence(&format!("{heading}{}", decision.place)),
            beliefs(decision)
        );
    }
    let unseen = if decision.chooser.is_some() { " unseen" } else { "" };
    let chooser = chooser.map(|name| format!(", {name} chooses{unseen}")).unwrap_or_default();
    let table = move_table(program, decision, value_heading(program), most);
    format!("\nAt {}{chooser}:\n{table}", decision.place)
}

/// The best `most` moves of `decision`, with their values under `heading`.
pub fn move_table(program: &Program, decision: &Decision, heading: String, most: usize) -> String {
    let is_hidden = decision.is_mixed();
    let ranked = ranked(decision);
    let last_heading = if is_hidden { "Play" } else { "" }.to_owned();
    let mut rows = vec![["Move".to_owned(), heading, "Cost".to_owned(), last_heading]];
    rows.extend(ranked.iter().take(most).map(|each| {
        let share = if is_hidden { share(each) } else { String::new() };
        [each.name.clone(), short(program, &each.bounds), cost(program, decision, each), share]
    }));
    let mut text = table(&rows, "  ");
    if let Some(others @ 1..) = ranked.len().checked_sub(most) {
        text +=
            &format!("  and {} more: `--json` lists them all\n", with_separators(others as u64));
    }
    if decision.moves.iter().any(|each| may_stall(decision, each)) {
        text += "  A tie costs nothing once, but may go nowhere if it is played every time.\n";
    }
    text
}

/// What the one who chooses should believe, in a game with secrets.
pub fn beliefs(decision: &Decision) -> String {
    const MOST: usize = 12;
    let Some(Knowledge { beliefs, is_expected }) = &decision.knowledge else {
        return String::new();
    };
    let mut rows = vec![["Hidden", "Chance"].map(str::to_owned)];
    rows.extend(
        beliefs.iter().take(MOST).map(|it| [it.state.clone(), percentage(&it.chance.bounds)]),
    );
    let mut text =
        if beliefs.is_empty() { String::new() } else { format!("\n{}", table(&rows, "  ")) };
    if let Some(others @ 1..) = beliefs.len().checked_sub(MOST) {
        text += &format!("  and {} more, none likelier\n", with_separators(others as u64));
    }
    if *is_expected { text } else { format!("{text}  {UNEXPECTED}\n") }
}

fn after_rolling(program: &Program, answer: &Answer) -> String {
    let mut rows = vec![["At".to_owned(), "Best move".to_owned(), value_heading(program)]];
    for first in &answer.after_rolling {
        for (decision, place) in first.with_opponent().zip([&first.place[..], ""]) {
            let name =
                chooser(program, decision).map(|name| format!("{name}: ")).unwrap_or_default();
            let value = short(program, &decision.played().bounds);
            rows.push([place.to_owned(), name + &advice(decision), value]);
        }
    }
    let others = if answer.more_after_rolling { "  and others: ask with `--at`\n" } else { "" };
    format!("\nA roll comes first. After it:\n{}{others}", table(&rows, "  "))
}

/// The fraction of `figure`, if it has one.
pub fn exactly(figure: &Figure) -> String {
    figure.exact.as_ref().map(number::fraction).unwrap_or_default()
}

/// `rows`, without the columns that have nothing under their headings.
pub fn without_empty_columns(mut rows: Vec<Vec<String>>) -> Vec<Vec<String>> {
    for column in (0..rows[0].len()).rev() {
        if rows[1..].iter().all(|row| row.get(column).is_none_or(String::is_empty)) {
            rows.iter_mut()
                .filter(|row| column < row.len())
                .for_each(|row| drop(row.remove(column)));
        }
    }
    rows
}

pub fn table(rows: &[impl AsRef<[String]>], indent: &str) -> String {
    let rows = rows.iter().map(AsRef::as_ref);
    let width = |column: usize| rows.clone().filter_map(|row| Some(row.get(column)?.width())).max();
    let widths: Vec<_> = (0..).map_while(width).collect();
    let line = |row: &[String]| {
        let padded = |(cell, width): (&String, &usize)| {
            format!("{cell}{}", " ".repeat(width - cell.width()))
        };
        let cells: Vec<_> = row.iter().zip(&widths).map(padded).collect();
        format!("{indent}{}\n", cells.join("  ").trim_end())
    };
    rows.map(line).collect()
}

/// What `check` prints.
pub fn checked(program: &Program, probed: Probed) -> String {
    let (name, count) = (program.source.name(), with_separators(probed.positions));
    let finding = match (probed.complete, probed.positions) {
        (true, _) => format!("no mistakes, in any position that play reaches ({count})"),
        (false, _) if program.has_secrets() => {
            "no mistakes, as far as play was followed".to_owned()
        }
        (false, 0) => {
            let lack = if probed.limit == Some(Limit::Memory) { "much memory" } else { "long" };
            let start = program.show(&program.starts[0]);
            format!("the text is valid, but play is unchecked: {start} alone takes too {lack}")
        }
        (false, 1) => "no mistakes, in the text or the first position".to_owned(),
        (false, _) => format!("no mistakes, in the text or the first {count} positions"),
    };
    let note = probed.note.map(|note| format!("note: {note}\n"));
    format!("{name}: {finding}\n{}", note.unwrap_or_default())
}

/// What `verify` prints.
pub fn verified(file: &Path, Verified { program, roots, positions, trusted }: &Verified) -> String {
    let (file, rules, count) = (file.display(), program.source.name(), with_separators(*positions));
    let mut text = format!("{file} solves {rules}: proved at every position ({count})\n");
    for parameter in &program.parameters {
        text +=
            &format!("  {} = {}\n", parameter.name, parameter.value.show_briefly(&parameter.ty));
    }
    for root in roots {
        text += &format!("\nAt {}:\n", root.place);
        text += &value(program, &root.bounds, root.exact.as_ref());
    }
    if *trusted > 0 && program.has_secrets() {
        let count = with_separators(*trusted);
        text += &format!(
            "\nThe ordinary solver was trusted on the values after the last secret (positions: {count}).\n"
        );
    } else if *trusted > 0 {
        let matter = match program.objective.endless {
            Endless::Zero => "that no loop scores for ever",
            _ => "which values are infinite",
        };
        let count = with_separators(*trusted);
        text +=
            &format!("\nOn cycles, the solver was trusted to say {matter} (positions: {count}).\n");
    }
    text
}

pub fn games(games: &[BuiltIn]) -> String {
    let rows: Vec<_> =
        games.iter().map(|game| [game.name, game.summary()].map(str::to_owned)).collect();
    table(&rows, "")
}
