//! Games and files that are too large.

use crate::support::{assert_value, bestchance, number, solve_rules};

/// `coins` grows for ever, and play seldom ends soon, so no limit is large enough.
const HOARD: &str = "
position hoard(day: 0 to 1, coins) {
    if chance(1/1000000000) { win }
    goto hoard(1 - day, coins + 1)
}
start hoard(0, 0)";

/// Each turn is slow, so time runs out long before memory can.
fn slow_hoard() -> String {
    HOARD.replace("{ win }", "or sum(n * n % (coins + 7) for n in 0 to 9999) < 0 { win }")
}

#[track_caller]
fn assert_blames_coins(report: &str, limit: &str) {
    for part in [&format!("the {limit} limit was reached after"), "`coins`", "my.game:2:"] {
        assert!(report.contains(part), "no {part:?} in:\n{report}");
    }
}

#[test]
fn the_memory_limit_names_the_growing_field() {
    let ended = solve_rules(HOARD, "--max-memory 30MB").end();
    assert_eq!(ended.status, 3);
    assert_blames_coins(&ended.stderr, "memory");
}

#[test]
fn the_time_limit_names_the_growing_field() {
    // Time may run out when a play has been followed, but no position is counted yet.
    let has_counted = |report: &str| report.contains("`coins`") && report.contains("reached after");
    let ended = solve_rules(slow_hoard(), "").end_timed_out(|it| has_counted(&it.stderr));
    assert_blames_coins(&ended.stderr, "time");
    assert!(ended.stdout.starts_with("Chance to win: between "), "{}", ended.stdout);
}

/// Half the plays end at once, either way. The others go on to a game without end.
fn early_or_never() -> String {
    let first = "position first() { let die = d4; if die == 1 { win }; if die == 2 { lose }; goto hoard(0, 0) }";
    slow_hoard().replace("start hoard(0, 0)", &format!("{first}\nstart first()"))
}

#[track_caller]
fn assert_knows_the_early_ends(object: &serde_json::Value) {
    assert_eq!(object["status"], "limit");
    let [lower, upper] = ["lower", "upper"].map(|key| number(&object[key]));
    assert!((0.249..=0.75).contains(&lower) && (0.75..0.751).contains(&upper), "{object}");
}

#[test]
fn a_time_out_gives_the_bounds_reached() {
    let mut run = solve_rules(early_or_never(), "--json");
    let ended = run.end_timed_out(|it| it.stderr.contains("`coins`"));
    assert_knows_the_early_ends(&serde_json::from_str(&ended.stdout).unwrap());
}

/// A solve without end, whose checkpoint appears once it has finished the plays that end early.
#[cfg(target_os = "linux")]
fn endless_save() -> crate::support::Run {
    let first = "
        position early { let die = d3; if die == 1 { win }; if die == 2 { lose }; goto early }
        position first() { if d2 == 1 { goto early }; goto hoard(0, 0) }";
    let rules = first.to_owned() + &slow_hoard().replace("start hoard(0, 0)", "start first()");
    // A game that is cut off cannot be saved.
    let rules = rules.replace("coins) {", "coins: 0 to 9000000000000) {");
    solve_rules(rules, "--json --save s").variable("BESTCHANCE_CHECKPOINT_SECONDS", "0")
}

#[cfg(target_os = "linux")]
#[test]
fn so_does_each_signal_to_stop() {
    for signal in ["INT", "TERM", "HUP"] {
        let run = endless_save();
        let ended =
            run.end_signalled(r#"exec "$@""#, &[signal], |_| run.path("s.checkpoint").exists());
        assert_eq!(ended.status, 3, "{}", ended.stderr);
        assert!(ended.stderr.contains("interrupted after"), "{}", ended.stderr);
        let object: serde_json::Value = serde_json::from_str(&ended.stdout).unwrap();
        assert!(number(&object["lower"]) <= 0.75 && 0.75 <= number(&object["upper"]), "{object}");
        assert_eq!(run.names(), ["my.game", "s.checkpoint"]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn under_nohup_a_hangup_stays_ignored() {
    let run = endless_save();
    let is_solving = |process: u32| {
        let is_solving = run.path("s.checkpoint").exists();
        let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:\t")).unwrap();
        assert!(!is_solving || u64::from_str_radix(mask, 16).unwrap() & 1 == 1, "{mask}");
        is_solving
    };
    assert_eq!(run.end_signalled(r#"exec nohup "$@""#, &["HUP", "TERM"], is_solving).status, 3);
}

#[cfg(target_os = "linux")]
#[test]
fn a_solve_stops_before_the_system_refuses_it_memory() {
    for options in ["", "--max-memory 1TiB"] {
        let ended = solve_rules(HOARD, options).end_within(300_000);
        assert_eq!(ended.status, 3, "{}", ended.stderr);
        assert_blames_coins(&ended.stderr, "memory");
    }
}

#[test]
fn a_limit_in_json_has_bounds_that_hold_and_no_value() {
    let object = solve_rules(HOARD, "--max-memory 30MB").json(3);
    assert_eq!(object["status"], "limit");
    assert!(object.get("value").is_none() && object["positions"].as_u64().unwrap() > 0, "{object}");
    assert!(number(&object["lower"]) >= 0.0 && number(&object["upper"]) == 1.0, "{object}");

    let scoring = format!("goal highest score{}", HOARD.replace("win", "score coins; end"));
    assert_eq!(solve_rules(scoring, "--max-memory 30MB").json(3)["upper"], "inf");
}

#[test]
fn a_judge_keeps_to_the_limits_too() {
    for (option, limit) in [("--max-memory 30MB", "memory"), ("--timeout 0.2", "time")] {
        let run = bestchance(&format!("judge conquest {option}"));
        let report = run.input("9000 {900, 900, 900, 900, 900, 900}").report(3);
        assert!(report.contains(&format!("the {limit} limit")), "{report}");
    }
}

#[test]
fn limits_that_are_not_reached_change_nothing() {
    let answer = bestchance("solve random_nim --timeout 1e30 --max-memory 2GiB --threads 1");
    assert_value(&answer.json(0), 0.5);
}

#[test]
fn rules_may_have_one_mebibyte_and_no_more() {
    let mut rules = "position p { win }\nstart p\n#".to_owned();
    rules += &"-".repeat((1 << 20) - rules.len());
    assert_value(&solve_rules(&rules, "").json(0), 1.0);
    rules.push('-');
    let report = solve_rules(&rules, "").report(1);
    assert!(report.contains("larger than the limit of 1 MiB"), "{report}");
}

#[test]
fn deep_nesting_is_refused_and_fair_nesting_is_not() {
    let shapes =
        [("(", ")"), ("-", ""), ("abs(", ")"), ("0 + ", ""), ("if true { ", " } else { 0 }")];
    for (open, close) in shapes {
        let nested = |depth: usize| {
            let one = format!("{}1{}", open.repeat(depth), close.repeat(depth));
            solve_rules(format!("position p {{ if chance({one}) {{ win }}; lose }}\nstart p"), "")
        };
        assert_value(&nested(100).json(0), 1.0);
        let report = nested(40_000).report(1);
        assert!(report.contains("500") && report.len() < 1000, "{open}: {report}");
    }
}

#[test]
fn deep_nesting_is_refused_in_parameters() {
    let deep = "[".repeat(40_000) + &"]".repeat(40_000);
    for (name, text) in [
        ("p.json", format!("{{\"opponent\": {deep}}}")),
        ("p.toml", format!("opponent = {deep}")),
        ("p.toml", format!("{}b = 1", "a.".repeat(40_000))),
    ] {
        let run = bestchance(&format!("solve conquest --params {name}"));
        let report = run.file(name, text).report(1);
        assert!(report.contains(&format!("{name}:1:")) && report.len() < 1000, "{report}");
    }
}

#[test]
fn a_limit_names_the_roll_that_is_too_large() {
    let seen = "position p {\nlet a = d100\nlet b = d2000\nlet c = d100\nchoose { stop { win } }\n}\nstart p";
    let listed = "position p {\n\nif len(set(dice(12, 14))) > 9 { win }\nlose\n}\nstart p";
    for (rules, outcomes) in [(seen, "at least"), (listed, "at least 5,200,300 outcomes")] {
        let report = solve_rules(rules, "--max-memory 100M").report(3);
        let note = format!("the roll on line 3 has {outcomes}");
        assert!(report.contains(&note) && report.contains("my.game:3:"), "{report}");
    }
}
