//! Hog, from the highest scores down. What each number of dice gains is summed once for a pair of scores, and the
//! two players' chances are then settled against each other.

use super::{dot, larger};

const SETTLED: f64 = 1e-14;

pub fn solve(target: usize, most: usize) -> f64 {
    // `sums[n][k]` is the chance that `n` dice show no 1, and add up to `2 * n + k`.
    let mut sums = vec![vec![1.0]];
    for dice in 0..most {
        let mut next = vec![0.0; sums[dice].len() + 4];
        for (sum, chance) in sums[dice].iter().enumerate() {
            next[sum..sum + 5].iter_mut().for_each(|own| *own += chance / 6.0);
        }
        sums.push(next);
    }
    let busts = Vec::from_iter(sums.iter().map(|all| 1.0 - all.iter().sum::<f64>()));
    // `after[you][me]` is the chance of the player who has just ended a turn with `me` points.
    let mut after = vec![vec![1.0; target + 6 * most]; target];
    let mut gains = [vec![0.0; most + 1], vec![0.0; most + 1]];
    for high in (0..target).rev() {
        for low in (0..=high).rev() {
            for (own, [me, you]) in gains.iter_mut().zip([[high, low], [low, high]]) {
                (1..=most)
                    .for_each(|dice| own[dice] = dot(&sums[dice], &after[you][me + 2 * dice..]));
            }
            // The best gain and chance to bust, where a bust leaves the opponent that chance.
            let best = |gains: &[f64], theirs: f64| {
                let worth = |dice: usize| gains[dice] + busts[dice] * (1.0 - theirs);
                let top = (1..=most).map(worth).fold(0.0, larger);
                let dice = (1..=most).find(|&dice| worth(dice) == top).unwrap_or(1);
                [gains[dice], busts[dice]]
            };
            let mut first = 1.0 - after[(low + 1).min(target - 1)][high];
            let second = loop {
                let [gain, bust] = best(&gains[1], first);
                let [own_gain, own_bust] = best(&gains[0], gain + bust * (1.0 - first));
                let next = (own_gain + own_bust * (1.0 - gain - bust)) / (1.0 - own_bust * bust);
                if (std::mem::replace(&mut first, next) - next).abs() <= SETTLED {
                    break gain + bust * (1.0 - first);
                }
            };
            (after[high][low], after[low][high]) = (1.0 - first, 1.0 - second);
        }
    }
    1.0 - after[0][0]
}
