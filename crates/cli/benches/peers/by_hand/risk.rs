//! A Risk battle to the end, from the smallest armies up. Only three lines of the table are kept.

use super::battle;

/// The chance that the attacker wins. `attackers` leaves out the army that stays behind.
pub fn solve(attackers: usize, defenders: usize) -> f64 {
    let odds = battle::odds();
    let mut beaten = vec![0.0; defenders + 1];
    beaten[0] = 1.0;
    let mut lines = [beaten.clone(), beaten.clone(), beaten];
    for armies in 1..=attackers {
        lines.rotate_right(1);
        let [now, one_down, two_down] = &mut lines;
        let [_, against_one, against_two] = odds[armies.min(3)];
        for left in 1..=defenders {
            now[left] = if armies == 1 || left == 1 {
                let [loss, kill, _] = if left == 1 { against_one } else { against_two };
                loss * one_down[left] + kill * now[left - 1]
            } else {
                let [losses, trade, kills] = against_two;
                losses * two_down[left] + trade * one_down[left - 1] + kills * now[left - 2]
            };
        }
    }
    lines[0][defenders]
}
