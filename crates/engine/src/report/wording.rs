//! Answers in words, which every face of the product puts alike.

use bestchance_lang::Form;
use bestchance_lang::program::{Players, Program};
use bestchance_lang::{Type, label};
use bestchance_solver::{Bounds, Endless, Measure, Owner, Side};

use super::number;
use crate::question::answer::{Decision, Move};
use crate::question::roles::Player;
use crate::study::Distribution;

/// The digits of a value that stands alone.
pub const HEADLINE_DIGITS: usize = 12;
/// The digits of a value among others.
pub const TABLE_DIGITS: usize = 6;
const COST_DIGITS: usize = 3;
const SHARE_DIGITS: usize = 4;
/// A difference that the digits of a table do not show.
const UNSEEN: f64 = 1e-7;

/// What the value is, such as "Chance to win".
pub fn title(program: &Program) -> String {
    title_for(program, Player::First)
}

/// The same for the value as `player` sees it.
pub fn title_for(program: &Program, player: Player) -> String {
    title_naming(program, player, [player, player.other()].map(|it| it.name(program)))
}

/// The same, with these names for `player` and for the other.
pub fn title_naming(program: &Program, player: Player, [own, other]: [&str; 2]) -> String {
    let draws = match (program.grades_draws(), program.can_draw()) {
        (true, _) => ", with a draw as its worth",
        (false, true) => ", with a draw as half",
        (false, false) => "",
    };
    match (program.objective.measure, &program.players) {
        _ if let Some(heading) = formula_heading(program) => heading.to_owned(),
        (measure, _) if program.property.is_some() => match (measure, player) {
            (Measure::Chance, Player::First) => "Probability",
            (Measure::Chance, Player::Second) => "Probability of the opposite",
            (Measure::Score, _) => "Expected reward",
        }
        .to_owned(),
        (Measure::Chance, Players::Sides(_)) => format!("Chance that {own} wins{draws}"),
        (Measure::Chance, _) => format!("Chance to win{draws}"),
        (Measure::Score, Players::Sides(_)) => {
            format!("Expected score of {own}, less that of {other}")
        }
        (Measure::Score, Players::Two) => "Expected score, less the other player's".to_owned(),
        (Measure::Score, Players::One) => "Expected score".to_owned(),
    }
}

/// What the value of a model's formula is called, unless it is a probability or a reward.
fn formula_heading(program: &Program) -> Option<&'static str> {
    match program.form()? {
        Form::Number => Some("Value"),
        Form::Truth => Some("Truth value"),
        Form::Operator | Form::Filtered => None,
    }
}

/// Why the value is infinite, if it is and one game tells.
pub fn why_infinite(program: &Program, bounds: &Bounds) -> Option<&'static str> {
    Some(match Some(bounds.infinite_for()?) == program.objective.endless_favours() {
        _ if program.form().is_some_and(|form| form != Form::Operator) => return None,
        _ if program.objective.endless == Endless::Total => "rewards can be earned for ever",
        true if program.property.is_some() => "the target can be missed",
        true => "no strategy is sure to end the game",
        false => "strategies that end the game can beat any score",
    })
}

/// The heading of a column of values.
pub fn value_heading(program: &Program) -> String {
    value_heading_naming(program, Player::First.name(program))
}

/// The same, with this name for the `first` player.
pub fn value_heading_naming(program: &Program, first: &str) -> String {
    match (program.objective.measure, &program.players) {
        _ if let Some(heading) = formula_heading(program) => heading.to_owned(),
        (Measure::Chance, _) if program.property.is_some() => "Probability".to_owned(),
        (Measure::Score, _) if program.property.is_some() => "Reward".to_owned(),
        (Measure::Chance, Players::Sides(_)) => format!("{first} wins"),
        (Measure::Chance, _) => "Chance".to_owned(),
        (Measure::Score, _) => "Score".to_owned(),
    }
}

/// Whether bounds are so far apart that a single number would mislead.
pub fn is_vague(bounds: &Bounds) -> bool {
    bounds.upper() - bounds.lower() > UNSEEN && !number::settles(bounds, 3)
}

/// A value as a table shows it.
pub fn short(program: &Program, bounds: &Bounds) -> String {
    match program.form() {
        Some(Form::Truth) => (bounds.lower() == 1.0).to_string(),
        _ => shown(program.objective.measure == Measure::Chance, bounds),
    }
}

/// The same for a value that `is_chance`, or else is a score.
pub fn shown(is_chance: bool, bounds: &Bounds) -> String {
    match is_chance {
        _ if is_vague(bounds) => number::range(bounds, TABLE_DIGITS),
        true => format!("{} %", number::chance(bounds, 2, TABLE_DIGITS)),
        false => number::amount(bounds, 0, TABLE_DIGITS),
    }
}

/// A chance as a table shows it.
pub fn percentage(bounds: &Bounds) -> String {
    shown(true, bounds)
}

/// When the expression of `distribution` is read, such as "at the end".
pub fn when_read(program: &Program, distribution: &Distribution) -> String {
    let when = match distribution.ends_early_at {
        Some(_) => "before the last changes",
        None => "at the end",
    };
    let is_seated = program.players == Players::Two && !distribution.of.contains("to_move");
    format!("{when}{}", if is_seated { ", for whoever is then to move" } else { "" })
}

/// Why `distribution` is not of the state at the end of the game, if it is not, and how to get that.
pub fn why_early(program: &Program, distribution: &Distribution) -> Option<String> {
    let rule = program.rule(distribution.ends_early_at?);
    let ending = match (program.objective.measure, &program.players) {
        (Measure::Score, _) => "end".to_owned(),
        (_, Players::Sides([(first, _), _])) => format!("{first} wins"),
        _ => "win".to_owned(),
    };
    let named = rule.fields.iter().find(|field| *field.name == distribution.of);
    Some(format!(
        "The rules can end the game within `{}`, before its fields change. For the figure at the end, \
         give the last values at each such ending, as in `{ending} with {} = ...`.",
        rule.name,
        named.unwrap_or(&rule.fields[0]).name
    ))
}

/// Who chooses, where that needs saying.
pub fn chooser(program: &Program, decision: &Decision) -> Option<String> {
    // A history begins with its side.
    let (Players::Sides(sides), None) = (&program.players, &decision.knowledge) else {
        return decision.chooser.as_ref().map(ToString::to_string);
    };
    let owner = if decision.side == Side::Maximiser { Owner::Maximiser } else { Owner::Minimiser };
    sides.iter().find(|(_, own)| *own == owner).map(|(name, _)| name.to_string())
}

/// How often the strategy plays a move.
pub fn share(one: &Move) -> String {
    format!("{} %", number::chance(&Bounds::of_doubles(one.weight, one.weight), 2, SHARE_DIGITS))
}

/// A move as a player says it: "fill full house", or "move from 3". An argument keeps its name if it is
/// a number, or one of several.
pub fn spoken(one: &Move) -> String {
    let action = one.name.split('(').next().unwrap_or_default().replace('_', " ");
    let each = one.arguments.iter().map(|(name, value, ty)| {
        let value = label::spoken(value, ty);
        match one.arguments.len() > 1 || ty.is_number() || *ty == Type::Bool {
            true => format!(" {} {value}", name.replace('_', " ")),
            false => format!(" {value}"),
        }
    });
    action + &each.collect::<String>()
}

/// The move to play, or the mix of them.
pub fn advice(decision: &Decision) -> String {
    let played: Vec<_> = decision.moves.iter().filter(|each| each.weight > 0.0).collect();
    if let [only] = played[..] {
        return only.name.clone();
    }
    let shares = played.iter().map(|each| format!("{} {}", each.name, share(each)));
    shares.collect::<Vec<_>>().join(", ")
}

/// The moves, best first.
pub fn ranked(decision: &Decision) -> Vec<&Move> {
    let is_mixed = decision.is_on_cycle || decision.is_mixed();
    let mut ranked: Vec<_> = decision.moves.iter().collect();
    ranked.sort_by(|a, b| match (a.best, b.best) {
        (false, false) => a.cost.cmp_lower(&b.cost),
        (true, true) if is_mixed => b.weight.total_cmp(&a.weight),
        _ => b.best.cmp(&a.best),
    });
    ranked
}

fn is_free(one: &Move) -> bool {
    one.best && one.cost.upper() <= UNSEEN * one.bounds.middle().abs().max(1.0)
}

/// Whether a move costs nothing once, but may go nowhere if it is played every time.
pub fn may_stall(decision: &Decision, one: &Move) -> bool {
    decision.is_on_cycle && is_free(one) && one.weight == 0.0
}

/// A difference between two values.
pub fn difference(program: &Program, bounds: &Bounds) -> String {
    match program.objective.measure {
        Measure::Chance => match number::amount(bounds, 2, COST_DIGITS) {
            one if one == "1" => "1 point".to_owned(),
            amount => format!("{amount} points"),
        },
        Measure::Score => number::amount(bounds, 0, COST_DIGITS),
    }
}

/// What a move gives up: "best", "tie", "undecided" or an amount.
pub fn cost(program: &Program, decision: &Decision, one: &Move) -> String {
    match () {
        _ if may_stall(decision, one) => "tie".to_owned(),
        _ if is_free(one) || (one.weight == 1.0 && !decision.is_mixed()) => "best".to_owned(),
        _ if is_vague(&one.cost) => "undecided".to_owned(),
        _ => difference(program, &one.cost),
    }
}

/// `text` as the start of a sentence.
pub fn sentence(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// What is said of a decision that the other side's strategy never comes to.
pub const UNEXPECTED: &str = "The other side's strategy never comes here. These figures take it to have slipped as seldom as possible.";
