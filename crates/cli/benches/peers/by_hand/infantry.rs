//! Two armies fire at once. The hits of each have a binomial distribution, and a throw with none is divided out.

use super::dot;

/// For each number of dice up to `most`, the chances of all of them missing, then all but one, and so on.
fn binomials(most: usize, hit: f64) -> Vec<Vec<f64>> {
    let next = |all: &Vec<f64>| {
        let at = |hits: usize| all.get(hits).copied().unwrap_or(0.0);
        Some(
            (0..=all.len())
                .map(|hits| at(hits) * (1.0 - hit) + at(hits.wrapping_sub(1)) * hit)
                .collect(),
        )
    };
    std::iter::successors(Some(vec![1.0]), next).take(most + 1).collect()
}

pub fn solve(attackers: usize, defenders: usize) -> f64 {
    let (kills, losses) = (binomials(attackers, 1.0 / 6.0), binomials(defenders, 1.0 / 3.0));
    // `chances[mine][slain]` is the attacker's, with so many defenders gone.
    let mut chances = vec![vec![0.0; defenders]; attackers + 1];
    for mine in 1..=attackers {
        for slain in (0..defenders).rev() {
            let theirs = defenders - slain;
            let (partial, total) = kills[mine].split_at(theirs.min(mine + 1));
            let wipes_out: f64 = total.iter().sum();
            let after = |(lost, chance): (usize, &f64)| {
                chance * (wipes_out + dot(partial, &chances[mine - lost][slain..]))
            };
            let sum: f64 = losses[theirs].iter().enumerate().take(mine).map(after).sum();
            chances[mine][slain] = sum / (1.0 - kills[mine][0] * losses[theirs][0]);
        }
    }
    chances[attackers][0]
}
