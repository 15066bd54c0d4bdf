//! Conquest against three stacks, from the fewest armies up.
//!
//! A *layer* has a cell for each triple of stacks. A throw costs at most two armies, so three layers
//! are kept.

use super::{battle, larger};

pub fn solve(armies: usize, stacks: [usize; 3]) -> f64 {
    let odds = battle::odds();
    let line = stacks[2] + 1;
    let plane = (stacks[1] + 1) * line;
    let mut lone_army = vec![0.0; (stacks[0] + 1) * plane];
    lone_army[0] = 1.0;
    let mut layers = [lone_army.clone(), lone_army.clone(), lone_army];

    for mine in 2..=armies {
        layers.rotate_right(1);
        let [now, one_down, two_down] = &mut layers;
        let odds = odds[(mine - 1).min(3)];
        let front = Front { mine, odds, now, one_down, two_down };
        for first in 0..=stacks[0] {
            for second in 0..=stacks[1] {
                let start = first * plane + second * line;
                for third in usize::from(start == 0)..line {
                    let cell = start + third;
                    let others =
                        larger(front.attack(cell, first, plane), front.attack(cell, second, line));
                    front.now[cell] = larger(others, front.attack(cell, third, 1));
                }
            }
        }
    }
    layers[0][layers[0].len() - 1]
}

/// The layer that is being solved, and those with one and two armies fewer.
struct Front<'a> {
    mine: usize,
    odds: [[f64; 3]; 3],
    now: &'a mut [f64],
    one_down: &'a [f64],
    two_down: &'a [f64],
}

impl Front<'_> {
    /// The value of attacking `stack`, which has one army fewer `step` cells back. Taking a
    /// territory costs the army that is left to hold it.
    #[inline(always)]
    fn attack(&self, cell: usize, stack: usize, step: usize) -> f64 {
        let Self { mine, odds: [_, [loss, kill, _], [none, one, two]], one_down, two_down, .. } =
            *self;
        let unless_both_fall = || none * two_down[cell] + one * one_down[cell - step];
        match stack {
            3.. if mine > 2 => unless_both_fall() + two * self.now[cell - 2 * step],
            2 if mine > 2 => unless_both_fall() + two * one_down[cell - 2 * step],
            2.. => none * one_down[cell] + one * self.now[cell - step],
            1 => loss * one_down[cell] + kill * one_down[cell - step],
            0 => 0.0,
        }
    }
}
