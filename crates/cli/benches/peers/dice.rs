//! Times `bestchance dice` against icepool, which may be absent. `dice.py` is its side.

use crate::case::Program;
use crate::process::{self, CommandLine};
use crate::{Measure, Outcome, print_target, programs};

const ROUNDS: usize = 9;

/// The name of each case, and what measures it.
pub const CASES: [(&str, Measure); 4] = [
    ("icepool on 20d10kh5", || compare("dice 20d10kh5 --json", "20 10 5")),
    ("icepool on 100d6kh3", || compare("dice 100d6kh3 --json", "100 6 3")),
    ("icepool on 50d20kh10", || compare("dice 50d20kh10 --json", "50 20 10")),
    // icepool keeps its default of 9 explosions, which is fewer than ours.
    ("icepool on 6d10!kh3", || compare("dice 6d10!kh3 --json", "6 10 3 9")),
];

fn compare(ours: &'static str, theirs: &str) -> Outcome<()> {
    let Ok(python) = programs::python("icepool").inspect_err(|why| println!("  skipped: {why}"))
    else {
        return Ok(());
    };
    let script = [python, programs::own_file("dice.py").into()];
    let theirs: CommandLine = script.into_iter().chain(theirs.split(' ').map(Into::into)).collect();
    let (ours, mut best) = (Program::Bestchance(ours).prepare()?, [f64::INFINITY; 4]);
    for _ in 0..ROUNDS {
        let (ours, theirs) = (process::time(&ours, "")?, process::run(&theirs, "")?);
        let mean = ours.report["mean"]["value"].as_f64().ok_or("there is no mean")?;
        if (mean - theirs.answer).abs() > 1e-7 {
            return Err(format!("the means differ: {mean} and {}", theirs.answer).into());
        }
        // Each side reports its own time, from when it has started.
        let inner = [&ours, &theirs].map(|run| run.report["seconds"].as_f64());
        let [Some(our_work), Some(their_work)] = inner else {
            return Err("there is no time".into());
        };
        let times = [ours.seconds, theirs.seconds, our_work, their_work];
        best = std::array::from_fn(|place| best[place].min(times[place]));
    }
    println!("  the means agree to within 1e-7");
    for (what, times) in ["as a whole process", "without start-up"].into_iter().zip(best.chunks(2))
    {
        println!("  {what}: {:.1} ms, and icepool {:.1} ms", times[0] * 1e3, times[1] * 1e3);
        print_target("faster", times[0] < times[1], times[1] / times[0]);
    }
    Ok(())
}
