//! Two-dice Pig, in which a bank can be lost. The starts of turns are swept until they settle, for all the opponent's
//! scores side by side.

use super::larger;

const SETTLED: f64 = 1e-13;
/// The ways to throw 4, 5 and so on without a 1.
const WAYS: [f64; 9] = [1.0, 2.0, 3.0, 4.0, 5.0, 4.0, 3.0, 2.0, 1.0];

pub fn solve(target: usize) -> f64 {
    // `after[me][you]` is the chance of the player who has just ended a turn with `me` points.
    let mut after = vec![vec![0.5; target]; target];
    // In one turn, by the score with the pot.
    let (mut ahead, mut busts) = (vec![vec![1.0; target]; target + 13], vec![0.0; target]);
    loop {
        let mut change = 0.0;
        for me in (0..target).rev() {
            for (bust, (kept, wiped)) in busts.iter_mut().zip(after[me].iter().zip(&after[0])) {
                *bust = 10.0 * kept + wiped;
            }
            for total in (me + 4..target).rev().chain([me]) {
                let (own, later) = ahead[total..].split_at_mut(4);
                let (own, held) = (&mut own[0][..target], &after[total][..target]);
                let next: [_; 9] = std::array::from_fn(|sum| &later[sum][..target]);
                let may_hold = f64::from(total > me);
                for you in 0..target {
                    let roll = (0..9).fold(busts[you], |all, sum| all + WAYS[sum] * next[sum][you]);
                    own[you] = larger(roll * (1.0 / 36.0), may_hold * held[you]);
                }
            }
            for (theirs, chance) in after.iter_mut().zip(&ahead[me]) {
                change = larger(
                    change,
                    (std::mem::replace(&mut theirs[me], 1.0 - chance) - (1.0 - chance)).abs(),
                );
            }
        }
        if change <= SETTLED {
            return 1.0 - after[0][0];
        }
    }
}
