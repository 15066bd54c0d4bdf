//! Red cards gain 1 and black ones lose 1, and the player may stop. One line of the table is kept.

use super::larger;

/// The expected gain.
pub fn solve(red: usize, black: usize) -> f64 {
    let mut line = vec![0.0; black + 1];
    for reds in 1..=red {
        line[0] = reds as f64;
        for blacks in 1..=black {
            let gains =
                reds as f64 * (line[blacks] + 1.0) + blacks as f64 * (line[blacks - 1] - 1.0);
            line[blacks] = larger(gains / (reds + blacks) as f64, 0.0);
        }
    }
    line[black]
}
