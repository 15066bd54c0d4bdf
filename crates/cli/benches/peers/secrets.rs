//! Times games with secrets against OpenSpiel's CFR+, which may be absent. `secrets.py` is its side.
//!
//! Its exploitability is half the gap between the two best responses. It pays 1 and -1 in Liar's dice, which doubles
//! that gap. So 1e-3 there is a precision of 2e-3 in Leduc poker, and of 1e-3 in Liar's dice.

use crate::case::Program;
use crate::process;
use crate::{Measure, Outcome, print_target, programs};

const ROUNDS: usize = 5;

/// The name of each case, and what measures it.
pub const CASES: [(&str, Measure); 2] = [
    ("openspiel on leduc", || {
        compare("solve leduc --precision 2e-3 --json", "leduc_poker", |it| it)
    }),
    ("openspiel on liar's dice", || {
        compare("solve liars_dice --precision 1e-3 --json", "liars_dice", |it| (it + 1.0) / 2.0)
    }),
];

/// `converted` turns the value of their `game` into ours.
fn compare(ours: &'static str, game: &str, converted: fn(f64) -> f64) -> Outcome<()> {
    let Ok(python) = programs::python("pyspiel").inspect_err(|why| println!("  skipped: {why}"))
    else {
        return Ok(());
    };
    let theirs =
        process::run(&vec![python, programs::own_file("secrets.py").into(), game.into()], "")?;
    let (ours, mut best) = (Program::Bestchance(ours).prepare()?, f64::INFINITY);
    for _ in 0..ROUNDS {
        let run = process::run(&ours, "")?;
        if (run.answer - converted(theirs.answer)).abs() > 3e-3 {
            return Err(format!(
                "the values differ: {} and {}",
                run.answer,
                converted(theirs.answer)
            )
            .into());
        }
        best = best.min(run.seconds);
    }
    let their_work = theirs.report["seconds"].as_f64().ok_or("there is no time")?;
    println!(
        "  {:.1} ms as a whole process, and {their_work:.1} s of OpenSpiel's iterations",
        best * 1e3
    );
    print_target("at least 100 times faster", their_work >= 100.0 * best, their_work / best);
    Ok(())
}
