//! Tells the best moves of a decision from the others, with all the digits that the solver has.

use bestchance_solver::{Bounds, Enclosing, Fraction, Menu, Side, Worth};

use super::answer::Move;

/// Against a rounded mix, a move that loses less than this share of the value may truly tie.
const MIX_ROUNDING: f64 = 1e-12;

/// The moves of `menu`, under their `names`, with `scored` added to the value of each.
pub fn ranked_moves<A: Enclosing>(
    arithmetic: &A,
    names: impl Iterator<Item = String>,
    menu: &Menu<A::Value>,
    scored: &Fraction,
    is_hidden: bool,
) -> Vec<Move> {
    let better = if menu.side == Side::Maximiser { A::max } else { A::min };
    let finite = menu.values.iter().filter_map(Worth::finite).cloned();
    let best = match finite.reduce(|a, b| better(arithmetic, a, b)) {
        _ if menu
            .values
            .iter()
            .any(|it| matches!(it, Worth::Infinite(side) if *side == menu.side)) =>
        {
            Worth::Infinite(menu.side)
        }
        Some(value) => Worth::Finite(value),
        None => Worth::Infinite(menu.side.other()),
    };
    let cost = |worth: &Worth<A::Value>| {
        let lead = match (&best, worth) {
            (Worth::Finite(best), Worth::Finite(own)) => {
                arithmetic.bounds(&arithmetic.subtract(best, own))
            }
            _ => best.bounds(arithmetic).minus(&worth.bounds(arithmetic)),
        };
        if menu.side == Side::Maximiser { lead } else { lead.negated() }
    };
    let blur = match best.finite() {
        Some(value) if is_hidden && arithmetic.exactly(value).is_none() => {
            MIX_ROUNDING * arithmetic.bounds(value).middle().abs().clamp(1.0, f64::MAX)
        }
        _ => 0.0,
    };
    let scored = arithmetic.value(scored);
    let each = names.zip(&menu.values).zip(&menu.weights).map(|((name, worth), weight)| {
        let (cost, weight) = (cost(worth), weight.to_f64().value());
        let total = worth.finite().map(|value| arithmetic.add(value, &scored));
        Move {
            name,
            arguments: Vec::new(),
            bounds: total
                .as_ref()
                .map_or_else(|| worth.bounds(arithmetic), |it| arithmetic.bounds(it)),
            exact: total.and_then(|value| arithmetic.exactly(&value)),
            best: weight > 0.0 || !Bounds::of_doubles(blur, blur).is_below(&cost),
            cost,
            weight,
        }
    });
    each.collect()
}
