//! Pig, from the highest scores down. Only the values at the start of a turn are kept.
//!
//! A turn that banks nothing hands the same two scores to the other player, so those two values
//! are iterated until they settle.

use super::larger;

const SETTLED: f64 = 1e-12;

pub fn solve(target: usize) -> f64 {
    // `chances[you][me]` is the chance of the player who has just ended a turn with `me` points.
    let mut chances = vec![vec![0.5; target]; target];
    for high in (0..target).rev() {
        for low in (0..=high).rev() {
            loop {
                let before = chances[low][high];
                chances[high][low] = 1.0 - turn(&chances[low][high..]);
                chances[low][high] = 1.0 - turn(&chances[high][low..]);
                if (chances[low][high] - before).abs() <= SETTLED {
                    break;
                }
            }
        }
    }
    1.0 - chances[0][0]
}

/// The chance of the player to move, where `banked[pot]` is that after holding with `pot`, and any
/// larger pot wins.
fn turn(banked: &[f64]) -> f64 {
    let bust = banked[0];
    let roll = |ahead: [f64; 6]| {
        (bust + ahead[5] + ahead[4] + ahead[3] + ahead[2] + ahead[1]) * (1.0 / 6.0)
    };
    // The values of the next six pots.
    let mut ahead = [1.0; 6];
    for &hold in banked[1..].iter().rev() {
        let [a, b, c, d, e, _] = ahead;
        ahead = [larger(roll(ahead), hold), a, b, c, d, e];
    }
    roll(ahead)
}
