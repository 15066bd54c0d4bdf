//! The duel, from contest input and from files of fighters.

use insta::assert_snapshot;
use serde_json::Value;

use crate::support::{Run, assert_value, best_moves, bestchance, mistakes, moves};

pub const SAMPLES: [(&str, &str); 2] = [
    (include_str!("data/sample1.in"), include_str!("data/sample1.out")),
    (include_str!("data/sample2.in"), include_str!("data/sample2.out")),
];

pub const FIGHTER_FILES: [(&str, &str); 2] = [
    ("fighters.toml", include_str!("data/fighters.toml")),
    ("fighters.json", include_str!("data/fighters.json")),
];

fn judge(options: &str, input: &str) -> Run {
    bestchance(format!("judge duel {options}").trim_end()).input(input)
}

/// A fighter of one type, with four copies of one move.
fn fighter(hp: u32, speed: u32, element: &str, only_move: &str) -> String {
    format!("{hp} 100 100 100 100 {speed}\n1 {element}\n{}", format!("{only_move}\n").repeat(4))
}

#[test]
fn both_samples_match() {
    for (input, output) in SAMPLES {
        assert_eq!(judge("", input).output(), output);
    }
}

#[test]
fn every_case_matches_an_independent_solver() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("data/duels.json")).unwrap();
    assert_eq!(cases.len(), 22);
    for case in cases {
        let settings = case["params"].as_object().unwrap().iter();
        let options: String = settings.map(|(name, value)| format!("-p {name}={value} ")).collect();
        let printed = judge(&options, case["input"].as_str().unwrap()).output();
        let chance: f64 = printed.trim_end().parse().unwrap();
        // Half of the sixth decimal, and the other solver's own error.
        let allowed = 5e-7 + 1e-7;
        assert!((chance - case["expected"].as_f64().unwrap()).abs() <= allowed, "{chance}: {case}");
    }
}

#[test]
fn a_mirror_match_is_even() {
    for (sample, _) in SAMPLES {
        let second: String = sample.split_inclusive('\n').skip(6).collect();
        for options in ["", "-p formula=series", "-p rounding=stepwise"] {
            assert_eq!(judge(options, &second.repeat(2)).output(), "0.500000\n", "{options}");
        }
    }
}

/// Any hit fells either fighter. Unable to hit a ghost, the first must dodge three attacks while
/// the environment takes the ghost's 3 HP.
#[test]
fn an_immune_defender_takes_no_damage() {
    let first = fighter(10, 200, "Water", "250 100 Normal Physical");
    for (element, chance) in [("Ghost", "0.125000\n"), ("Fire", "1.000000\n")] {
        let input = first.clone() + &fighter(3, 100, element, "100 50 Grass Special");
        for options in ["", "-p formula=series", "-p rounding=stepwise"] {
            assert_eq!(judge(options, &input).output(), chance, "{element} {options}");
        }
    }
}

#[test]
fn the_faster_fighter_loses_a_double_knock_out() {
    let harmless = |speed| fighter(5, speed, "Normal", "100 0 Normal Physical");
    for (speed, options, chance) in [
        (101, "", "0.000000\n"),
        (99, "", "1.000000\n"),
        (100, "", "0.500000\n"),
        (100, "-p ties=first", "0.000000\n"),
    ] {
        let input = harmless(speed) + &harmless(100);
        assert_eq!(judge(options, &input).output(), chance, "{speed} {options}");
    }
}

#[test]
fn fighters_come_from_a_file_and_the_answer_names_the_best_move() {
    for (name, text) in FIGHTER_FILES {
        let run = || bestchance(&format!("solve duel --params {name}")).file(name, text);
        let answer = run().json(0);
        assert_value(&answer, 0.225);
        assert_eq!(moves(&answer).len(), 2);
        assert_eq!(best_moves(&answer), ["use(move=Éclat)"]);
        let plain = run().output();
        assert!(plain.lines().any(|row| row.contains("Éclat") && row.ends_with("best")), "{plain}");
    }
}

#[test]
fn a_parameter_changes_one_part_of_a_fighter_from_a_file() {
    for (name, text) in FIGHTER_FILES {
        let line = format!("solve duel -p red.moves[1].accuracy=60 --params {name}");
        assert_value(&bestchance(&line).file(name, text).json(0), 0.15);
    }
}

#[test]
fn bad_input() {
    let good = fighter(9, 9, "Fire", "9 99 Ice Special");
    let inputs = [
        good.clone(),
        good.repeat(2) + "7",
        good.replacen("1 Fire", "3 Fire", 1) + &good,
        good.replacen("1 Fire", "2 Fire", 1) + &good,
        good.replacen("Fire", "Fyre", 1) + &good,
        good.replacen("Special", "Status", 1) + &good,
        good.replacen("99", "99%", 1) + &good,
    ];
    let reports: Vec<_> = inputs.iter().map(|input| judge("", input).report(1)).collect();
    assert_snapshot!(reports.join("\n"));
}

#[test]
fn bad_fighters() {
    let (name, text) = FIGHTER_FILES[0];
    let changes = [
        ("defence", "defense"),
        ("speed = 105\n", ""),
        ("hp = 112", "hp = 112.5"),
        ("\"ice\"", "\"icy\""),
    ];
    assert_snapshot!(mistakes(changes.map(|(old, new)| {
        bestchance(&format!("solve duel --params {name}")).file(name, text.replacen(old, new, 1))
    })));
}

#[test]
fn the_rules_refuse_impossible_fighters() {
    let (name, text) = FIGHTER_FILES[0];
    for (setting, message) in [
        ("red.hp=0", "`hp` must be at least 1"),
        ("blue.defence=0", "`defence` and `special_defence` must be at least 1"),
        ("red.types=fire,ice,bug", "a fighter has one or two `types`"),
        ("blue.moves=[]", "a fighter has one to four `moves`"),
        ("red.moves[0].name=Éclat", "each of a fighter's `moves` needs a name of its own"),
        ("red.moves[0].accuracy=101", "`accuracy` must be from 0 to 100"),
        ("level=101", "`level` must be from 1 to 100"),
    ] {
        let run = bestchance(&format!("solve duel --params {name} -p {setting}"));
        let report = run.file(name, text).report(1);
        assert!(report.starts_with(&format!("error: {message}\n")), "{report}");
    }
}
