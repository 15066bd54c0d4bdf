//! Solvers written by hand, each for one game: what a strong contestant would write.
//!
//! Each runs on one thread, computes one double for each position, and gives no bounds. They share
//! no code with bestchance. The benchmark runs them as processes, by starting itself again with
//! [`SUBCOMMAND`], the game's name and its sizes.

mod battle;
mod bear_off;
mod conquest;
mod duel;
mod farkle;
mod grid_walk;
mod hog;
mod infantry;
mod pig;
mod red_is_good;
mod risk;
mod sushi;
mod two_dice_pig;
mod ur;
mod yahtzee;

use std::io;

use crate::Outcome;

pub const SUBCOMMAND: &str = "by-hand";

/// The value of the game that `arguments` name.
pub fn solve(arguments: &[String]) -> Outcome<f64> {
    let (game, sizes) = arguments.split_first().ok_or("name a game")?;
    let sizes = sizes.iter().map(|size| size.parse()).collect::<Result<Vec<usize>, _>>()?;
    Ok(match (game.as_str(), &sizes[..]) {
        ("conquest", &[armies, a, b, c]) => conquest::solve(armies, [a, b, c]),
        ("duel", []) => duel::solve(&io::read_to_string(io::stdin())?).ok_or("bad fighters")?,
        ("bear_off", &[checkers @ 1..=10]) => bear_off::solve(checkers as u8),
        ("farkle", &[target]) if target > 0 => farkle::solve(target),
        ("hog", &[target, most]) if target.min(most) > 0 => hog::solve(target, most),
        ("infantry", &[attackers, defenders]) if defenders > 0 => {
            infantry::solve(attackers, defenders)
        }
        ("two_dice_pig", &[target]) if target > 0 => two_dice_pig::solve(target),
        ("grid_walk", &[size]) => grid_walk::solve(size),
        ("pig", &[target]) if target > 0 => pig::solve(target),
        ("red_is_good", &[red, black]) => red_is_good::solve(red, black),
        ("sushi", &[plates]) => sushi::solve(plates),
        ("risk", &[attackers, defenders]) => risk::solve(attackers, defenders),
        ("ur", [2]) => ur::solve::<2>(),
        ("ur", [3]) => ur::solve::<3>(),
        ("ur", [4]) => ur::solve::<4>(),
        ("ur", [5]) => ur::solve::<5>(),
        ("yahtzee", []) => yahtzee::solve(),
        _ => return Err(format!("nothing was written by hand for {arguments:?}").into()),
    })
}

/// One instruction, where `f64::max` takes several to look after NaN.
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The sum of `weights` times the first of the `values`, in eight parts that need not wait for each other.
fn dot(weights: &[f64], values: &[f64]) -> f64 {
    let ((eights, rest), (others, last)) =
        (weights.as_chunks::<8>(), values[..weights.len()].as_chunks::<8>());
    let mut parts = [0.0; 8];
    for (weights, values) in eights.iter().zip(others) {
        parts = std::array::from_fn(|at| parts[at] + weights[at] * values[at]);
    }
    let [a, b, c, d, e, f, g, h] = parts;
    rest.iter().zip(last).fold(((a + e) + (c + g)) + ((b + f) + (d + h)), |sum, (weight, value)| {
        sum + weight * value
    })
}
