//! Plates are picked at random until all are empty. Two planes of the table are kept.

/// The expected picks, if each of the `plates` starts with three pieces.
pub fn solve(plates: usize) -> f64 {
    // The first line and the first column are there to be read with no weight.
    let side = plates + 3;
    let (mut now, mut before) = (vec![0.0; side * side], vec![0.0; side * side]);
    for threes in 0..=plates {
        std::mem::swap(&mut now, &mut before);
        for twos in 0..=plates - threes {
            for ones in usize::from(twos + threes == 0)..=plates - threes - twos {
                let at = (twos + 1) * side + ones + 1;
                let onward = ones as f64 * now[at - 1]
                    + twos as f64 * now[at - side + 1]
                    + threes as f64 * before[at + side];
                now[at] = (plates as f64 + onward) / (ones + twos + threes) as f64;
            }
        }
    }
    now[side + 1]
}
