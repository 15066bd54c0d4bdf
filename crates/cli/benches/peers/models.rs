//! Times public PRISM models against Storm. They are not part of the project, and may be absent.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::process::{self, CommandLine, Run};
use crate::{Measure, Outcome, print_target, programs};

const FOLDER_VARIABLE: &str = "BESTCHANCE_PRISM";
const ROUNDS: usize = 3;
/// A program that takes longer runs only once.
const LONG_SECONDS: f64 = 20.0;
/// The precision of Storm's sound mode, as a share of the value.
const STORM_PRECISION: f64 = 1e-6;
const LEAST_MEAN_GAIN: f64 = 10.0;
/// On each of the [`hard`] models.
const LEAST_HARD_GAIN: f64 = 3.0;
const HERMAN_PROCESSES: usize = 15;
const MOST_TIMES_BUILDING: f64 = 3.0;

/// The name of each case, and what measures it.
pub const CASES: [(&str, Measure); 3] = [
    ("prism models", against_sound),
    ("prism hard models", hard),
    ("prism pig to 100", against_building),
];

struct Query<'a> {
    model: PathBuf,
    constants: &'a str,
    property: &'a str,
    /// The same, where Storm spells it otherwise.
    storm_property: Option<&'a str>,
}

impl<'a> Query<'a> {
    fn new(model: PathBuf, constants: &'a str, property: &'a str) -> Self {
        Self { model, constants, property, storm_property: None }
    }

    /// Races Storm's sound mode and prints the result. Gives our gain in time, and our share of its memory.
    fn against_sound(&self, name: &str) -> Outcome<(f64, f64)> {
        let runs = self.race("sound")?;
        print(name, &runs);
        let [ours, storm] = runs;
        if (ours.answer - storm.answer).abs() > 2.0 * STORM_PRECISION * ours.answer.abs() {
            return Err(format!("the answers differ: {} and {}", ours.answer, storm.answer).into());
        }
        Ok((storm.seconds / ours.seconds, ours.megabytes / storm.megabytes))
    }

    /// Our quickest run and that of Storm in this `mode`, each with its largest memory.
    fn race(&self, mode: &str) -> Outcome<[Run; 2]> {
        let mut ours: CommandLine = vec![
            env!("CARGO_BIN_EXE_bestchance").into(),
            "solve".into(),
            self.model.clone().into(),
        ];
        let options =
            ["--const", self.constants, "--prop", self.property, "--threads", "2", "--json"];
        ours.extend(options.map(Into::into));
        let mut storm = programs::storm(
            &self.model,
            self.constants,
            self.storm_property.unwrap_or(self.property),
        )?;
        storm.push(mode.into());

        let commands = [ours, storm];
        let mut best = [process::run(&commands[0], "")?, process::run(&commands[1], "")?];
        for _ in 1..ROUNDS {
            for (best, command) in
                best.iter_mut().zip(&commands).filter(|it| it.0.seconds < LONG_SECONDS)
            {
                let run = process::run(command, "")?;
                best.seconds = best.seconds.min(run.seconds);
                best.megabytes = best.megabytes.max(run.megabytes);
            }
        }
        Ok(best)
    }
}

fn print(name: &str, [ours, storm]: &[Run; 2]) {
    let cost = |run: &Run| format!("{:>8.2} s{:>6.0} MB", run.seconds, run.megabytes);
    let gain = storm.seconds / ours.seconds;
    println!("  {name:<18}{}   Storm{}{gain:>8.1} times faster", cost(ours), cost(storm));
}

fn against_sound() -> Outcome<()> {
    let Some(folder) = programs::folder(FOLDER_VARIABLE) else {
        println!("  skipped: {FOLDER_VARIABLE} names no folder of models");
        return Ok(());
    };
    let cases: Vec<Value> = serde_json::from_slice(&std::fs::read(folder.join("cases.json"))?)?;
    let is_wanted = |case: &&Value| {
        case["size"] != "small" && ["dtmc", "mdp"].iter().any(|it| case["type"] == *it)
    };
    let races = cases.iter().filter(is_wanted).map(|case| race_on(&folder, case));
    let (gains, memory_shares): (Vec<_>, Vec<_>) = races.collect::<Outcome<_>>()?;
    let least = gains.iter().copied().reduce(f64::min).ok_or("there is no medium or large case")?;
    let mean = (gains.iter().map(|gain| gain.ln()).sum::<f64>() / gains.len() as f64).exp();
    let most_memory = memory_shares.into_iter().fold(0.0, f64::max);
    print_target(
        &format!("at least {LEAST_MEAN_GAIN} times faster in the geometric mean"),
        mean >= LEAST_MEAN_GAIN,
        mean,
    );
    print_target("slower on none", least >= 1.0, least);
    print_target("no more memory on any", most_memory <= 1.0, most_memory);
    Ok(())
}

fn race_on(folder: &Path, case: &Value) -> Outcome<(f64, f64)> {
    let text = |key: &str| case[key].as_str().ok_or(format!("a case has no `{key}`"));
    let constants = case["constants"].as_object().into_iter().flatten();
    let constants: Vec<_> = constants.map(|(name, value)| format!("{name}={value}")).collect();
    let model = folder.join(text("file")?);
    Query::new(model, &constants.join(","), text("property")?).against_sound(text("id")?)
}

/// Models that each need a method of their own: a large component of value 1, a step bound, long rounds with a tiny
/// chance, and very wide turns.
fn hard() -> Outcome<()> {
    let Some(folder) = programs::folder(FOLDER_VARIABLE) else {
        println!("  skipped: {FOLDER_VARIABLE} names no folder of models");
        return Ok(());
    };
    let public = |name: &str| folder.join("models/qvbs").join(name);
    let tokens: Vec<_> = (0..20).map(|process| format!("q{process}")).collect();
    let one_token = format!("Pmax=? [F {}=1]", tokens.join("+"));
    let supplies = "B=1300,GOLD_TO_COLLECT=100,GEM_TO_COLLECT=100";
    let ring = Path::new(env!("CARGO_TARGET_TMPDIR")).join("herman.prism");
    std::fs::write(&ring, herman(HERMAN_PROCESSES))?;
    let worst_start = Query::new(ring, "", r#"filter(max, R=? [F "stable"], "init")"#);
    let queries = [
        ("ij.20", Query::new(public("ij.20.prism"), "", &one_token)),
        (
            "resource-gathering",
            Query::new(public("resource-gathering.pm"), supplies, r#"R{"rew_gold"}max=? [C<=B]"#),
        ),
        (
            "zeroconf",
            Query::new(public("zeroconf.prism"), "N=20,K=8,reset=false", "Pmin=? [F (l=4 & ip=1)]"),
        ),
        ("herman", Query { storm_property: Some(r#"R=? [F "stable"]"#), ..worst_start }),
    ];
    for (name, query) in queries {
        let (gain, memory) = query.against_sound(name)?;
        print_target(
            &format!("at least {LEAST_HARD_GAIN} times faster"),
            gain >= LEAST_HARD_GAIN,
            gain,
        );
        print_target("no more memory", memory <= 1.0, memory);
    }
    Ok(())
}

/// Herman's self-stabilising ring of so many `processes`, from any state. A process has a token if its bit is that of the
/// one before it. It then tosses a coin for its next bit, and otherwise copies that one's.
fn herman(processes: usize) -> String {
    let pairs = || {
        (0..processes)
            .map(|own| (format!("x{own}"), format!("x{}", (own + processes - 1) % processes)))
    };
    let module = |(own, before)| {
        format!(
            "module holder_of_{own}\n  {own} : [0..1];\n  \
             [step] {own}={before} -> 0.5 : ({own}'=0) + 0.5 : ({own}'=1);\n  \
             [step] {own}!={before} -> ({own}'={before});\nendmodule\n"
        )
    };
    let tokens: Vec<_> = pairs().map(|(own, before)| format!("({own}={before} ? 1 : 0)")).collect();
    format!(
        "dtmc\n{}rewards true : 1; endrewards\ninit true endinit\nlabel \"stable\" = {} = 1;\n",
        pairs().map(module).collect::<String>(),
        tokens.join(" + ")
    )
}

fn against_building() -> Outcome<()> {
    let model = programs::folder(programs::BASELINES_VARIABLE).map(|it| it.join("pig.prism"));
    let Some(model) = model.filter(|model| model.is_file()) else {
        println!("  skipped: {} names no folder with pig.prism", programs::BASELINES_VARIABLE);
        return Ok(());
    };
    let query = Query::new(model, "GOAL=100", r#"<<p1>> Pmax=? [F "win1"]"#);
    let runs = query.race("build")?;
    print("pig.prism", &runs);
    let ratio = runs[0].seconds / runs[1].seconds;
    let wanted = format!("at most {MOST_TIMES_BUILDING} times as long as Storm takes to build it");
    print_target(&wanted, ratio <= MOST_TIMES_BUILDING, ratio);
    Ok(())
}
