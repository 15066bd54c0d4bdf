//! Times many cases through `judge` against one.

use crate::case::Program;
use crate::{Measure, Outcome, print_target, process};

const ROUNDS: usize = 5;
const CASE_COUNT: u64 = 100_000;
const MOST_TIMES_ONE: f64 = 100.0;

/// The name of each case, and what measures it.
pub const CASES: [(&str, Measure); 2] = [
    ("judge on 100,000 cases of up to 30 and 30 marbles", || many_cases(30)),
    ("judge on 100,000 cases of up to 300 and 300 marbles", || many_cases(300)),
];

/// Every pair of sizes up to `most` comes in turn, so as many cases differ as can.
fn many_cases(most: u64) -> Outcome<()> {
    let command =
        Program::Bestchance("judge benches/peers/rules/marbles.game --mod 998244353").prepare()?;
    let case = |place: u64| format!("{} {}\n", 1 + place % most, place / most % (most + 1));
    let input = |count: u64| {
        format!("{count}\n{}", String::from_iter((CASE_COUNT - count..CASE_COUNT).map(case)))
    };
    let (inputs, mut best) = ([input(1), input(CASE_COUNT)], [f64::INFINITY; 2]);
    for _ in 0..ROUNDS {
        let (one, all) = (process::run(&command, &inputs[0])?, process::run(&command, &inputs[1])?);
        if one.answer != all.answer {
            return Err(format!(
                "the last case gives {} alone, and else {}",
                one.answer, all.answer
            )
            .into());
        }
        best = [best[0].min(one.seconds), best[1].min(all.seconds)];
    }
    let [one, all] = best.map(|seconds| seconds * 1e3);
    println!("  all {all:.1} ms, one {one:.1} ms");
    print_target(
        &format!("at most {MOST_TIMES_ONE} times as long"),
        all <= MOST_TIMES_ONE * one,
        all / one,
    );
    Ok(())
}
