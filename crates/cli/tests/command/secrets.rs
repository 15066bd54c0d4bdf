//! The commands, on games with secrets.

use serde_json::json;

use crate::support::{Run, bestchance};

fn stored(line: &str) -> Run {
    bestchance(line)
        .file("rounded.solution", include_bytes!("data/version-2-secrets-rounded.solution"))
        .file("exact.solution", include_bytes!("data/version-2-secrets-exact.solution"))
}

#[test]
fn json_has_the_history_the_mix_and_the_beliefs() {
    let answer = bestchance("solve kuhn --exact --at 'holding 2 after check bet'").json(0);
    assert_eq!(
        (&answer["history"], &answer["exact"]),
        (&json!("first, holding 2, after check, bet"), &json!("-1"))
    );
    assert_eq!(
        (&answer["beliefs"][0]["state"], &answer["beliefs"][0]["exact"]),
        (&json!("b=3"), &json!("3/4"))
    );
    let weights =
        answer["moves"].as_array().unwrap().iter().map(|it| it["weight"].as_f64().unwrap());
    assert!((weights.sum::<f64>() - 1.0).abs() < 1e-15 && answer["expected"] == true);
}

#[test]
fn what_does_not_apply_is_refused_by_name() {
    for (line, name) in [
        ("stats kuhn", "`stats`"),
        ("card kuhn", "`card`"),
        ("plot leduc --at 'settled(1, 2, 0, 1)' -x mine=1..3", "a map of positions"),
        ("solve kuhn --explain", "`--explain`"),
        ("export kuhn --where 'a > 1'", "`--where`"),
    ] {
        let report = bestchance(line).report(1);
        assert!(
            report.contains(&format!("{name} does not apply to a game with secrets")),
            "{report}"
        );
    }
    assert!(
        bestchance("simulate kuhn --at 'holding 1'")
            .report(1)
            .contains("`simulate` begins at a position")
    );
}

#[test]
fn an_export_can_be_given_back_as_a_strategy() {
    let run = bestchance("export leduc -o best.csv");
    run.output();
    let table = run.read("best.csv");
    assert!(
        table.starts_with("position,player,history,move,weight,value\ndealing(),first,holding 1,"),
        "{table}"
    );
    let run = run.then("compare leduc --side second --strategy best.csv --json");
    let compared: serde_json::Value = serde_json::from_str(&run.output()).unwrap();
    assert!(compared["loss"]["upper"].as_f64().unwrap() < 1e-9);
    let short = table
        .lines()
        .filter(|it| !it.contains("second,\"holding 2, after bet\""))
        .collect::<Vec<_>>();
    let report = run
        .file("best.csv", short.join("\n"))
        .then("compare leduc --side second --strategy best.csv")
        .report(1);
    assert!(report.contains("at second, holding 2, after bet"), "{report}");
}

#[test]
fn a_misspelled_row_of_a_mix_is_not_dropped_silently() {
    let table = bestchance("export kuhn").output().replacen("holding 1,", "Holding 1,", 1);
    let report = bestchance("compare kuhn --strategy my.csv").file("my.csv", table).report(1);
    assert!(
        report.contains("do not add up to 1") && report.contains("at first, holding 1"),
        "{report}"
    );
}

#[test]
fn a_sweep_and_a_list_of_histories_are_answered() {
    let listed = bestchance("solve kuhn --exact --positions -")
        .input("holding 3, after bet\nhand\n")
        .json(0);
    assert_eq!(
        (&listed["answers"][0]["exact"], &listed["answers"][1]["exact"]),
        (&json!("-2"), &json!("-1/18"))
    );
    assert!(bestchance("sweep kuhn --over cards=2..4").output().contains("-0.0555556"));
}

#[test]
fn play_takes_a_move_back_and_keeps_the_deal() {
    let ended = bestchance("play liars_dice -p faces=3 --seed 5")
        .input("bid 9 9\nbid 2 3\nundo\nbid 2 3\n")
        .end();
    assert!(ended.stderr.contains("`bid 9 9` is not a legal move"), "{}", ended.stderr);
    let endings =
        Vec::from_iter(ended.stdout.lines().filter(|it| it.starts_with("The opponent saw")));
    assert!(endings.len() == 2 && endings[0] == endings[1], "{}", ended.stdout);
}

#[test]
fn stored_solutions_open_and_are_proved() {
    assert_eq!(stored("verify exact.solution").json(0)["exact"], "-1/18");
    assert_eq!(stored("verify rounded.solution").json(0)["status"], "verified");
    let answer =
        stored("solve exact.solution --exact --at 'second, holding 1, after check'").json(0);
    assert_eq!(answer["moves"][1]["weight"], 1.0 / 3.0);
}
