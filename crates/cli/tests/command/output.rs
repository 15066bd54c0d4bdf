//! What is printed for people and for programs, and the exit status.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{assert_value, bestchance, moves, number, outputs, solve_rules};

fn gamble(chance: &str) -> String {
    format!("position p {{ if chance({chance}) {{ win }} else {{ lose }} }}\nstart p")
}

#[track_caller]
fn assert_keys(object: &Value, keys: &[&str]) {
    for key in keys {
        assert!(object.get(key).is_some(), "no `{key}` in {object}");
    }
}

#[test]
fn plain_answers() {
    let lines = [
        "solve conquest -p armies=12 -p opponent=3,1,7",
        "solve last_throw -p throws=3",
        "solve last_throw --at 'throwing(3) die=5'",
        "solve random_nim",
        "solve duel",
    ];
    assert_snapshot!(outputs(lines.map(bestchance)));
}

#[test]
fn only_a_certainty_reads_as_0_or_100_percent() {
    let chances = ["0", "1e-200", "1e-9", "1 - 1e-9", "1 - 1e-30", "1"];
    let lines = chances.map(|p| format!("{p:9} {}", solve_rules(gamble(p), "").output()));
    assert_snapshot!(lines.concat());
}

#[test]
fn an_answer_in_json_has_the_promised_keys() {
    let answer = bestchance("solve conquest -p armies=12 -p opponent=3,1,7").json(0);
    assert_keys(&answer, &["value", "lower", "upper"]);
    assert_eq!(answer["status"], "solved");
    assert!(answer["positions"].as_u64().unwrap() > 0 && number(&answer["seconds"]) >= 0.0);

    let mut names: Vec<_> = moves(&answer).iter().filter_map(|m| m["name"].as_str()).collect();
    names.sort_unstable();
    assert_eq!(names, ["attack(stack=1)", "attack(stack=3)", "attack(stack=7)"]);
    for each in moves(&answer) {
        assert_keys(each, &["value", "lower", "upper", "best", "weight"]);
        let proved_worse = number(&each["upper"]) < number(&answer["lower"]);
        assert_eq!(each["best"], !proved_worse, "{each}");
        assert!(!proved_worse || number(&each["weight"]) == 0.0, "{each}");
    }
    assert_eq!(moves(&answer).iter().map(|each| number(&each["weight"])).sum::<f64>(), 1.0);
}

#[test]
fn the_classics_have_their_published_values() {
    assert_value(&bestchance("solve shut_the_box").json(0), 956_177_159.0 / 9_795_520_512.0);
    assert_value(&bestchance("solve last_throw").json(0), 2_372_549.0 / 419_904.0);
}

#[test]
fn a_chance_too_small_for_a_double_keeps_its_exponent_in_json() {
    let answer = solve_rules(gamble("2.5e-500"), "").json(0);
    let value = answer["value"].to_string();
    let (digits, exponent) = value.split_once('e').unwrap();
    assert!((digits.parse::<f64>().unwrap() - 2.5).abs() < 1e-9 && exponent == "-500", "{value}");
    assert!(number(&answer["lower"]) == 0.0 && number(&answer["upper"]) > 0.0, "{answer}");
}

#[test]
fn the_bounds_are_as_narrow_as_asked() {
    let answer = bestchance("solve conquest -p armies=30 --precision 1e-15").json(0);
    let [lower, upper] = ["lower", "upper"].map(|key| number(&answer[key]));
    assert!(upper - lower <= 1e-15 * upper, "{answer}");
}

#[test]
fn an_error_in_json_has_its_place_where_one_applies() {
    let object = solve_rules("param n = 1\nposition p { goto q }\nstart p", "").json(1);
    let error = &object["error"];
    assert_eq!(object["status"], "error");
    assert!(error["message"].is_string() && object.get("value").is_none(), "{object}");
    assert_eq!(json!([error["file"], error["line"], error["column"]]), json!(["my.game", 2, 19]));

    let error = &bestchance("solve conquest -p army=3").json(1)["error"];
    assert!(error["message"].as_str().unwrap().contains("`army`"), "{error}");
    assert!(error.get("file").is_none() && error.get("line").is_none(), "{error}");
}

#[test]
fn every_listed_game_prints_rules_that_can_be_saved_and_checked() {
    let listed = bestchance("games").output();
    let games = bestchance("games").json(0);
    let games = games["games"].as_array().unwrap();
    assert!(games.len() >= 5 && listed.lines().count() == games.len(), "{listed}");
    for (game, line) in games.iter().zip(listed.lines()) {
        let name = game["name"].as_str().unwrap();
        assert!(line.starts_with(name) && line.ends_with(game["summary"].as_str().unwrap()));
        let rules = bestchance(&format!("games {name}")).output();
        assert_eq!(game["rules"], rules);
        assert_eq!(bestchance("check my.game").file("my.game", rules).json(0)["status"], "ok");
    }
}

#[test]
fn a_list_is_the_same_in_every_spelling_and_an_option_wins_over_a_file() {
    for options in [
        "-p armies=4 -p opponent=1,1,1",
        "-p armies=4 -p 'opponent=[1, 1, 1]'",
        "-p armies=4 -p 'opponent={1,1,1}'",
        "-p armies=4 --params p.toml",
    ] {
        let run = bestchance(&format!("solve conquest {options}"));
        let answer = run.file("p.toml", "armies = 9\nopponent = [1, 1, 1]").json(0);
        assert_value(&answer, 0.159_076_538_923_182_44);
    }
}

#[test]
fn bad_usage_ends_with_status_2() {
    for (line, named) in [
        ("", "Usage"),
        ("slove conquest", "'solve'"),
        ("solve", "<GAME>"),
        ("solve conquest --jsno", "'--json'"),
        ("solve conquest --precision 0", "--precision"),
        ("solve conquest --timeout soon", "--timeout"),
        ("solve conquest --max-memory lots", "2GiB"),
        ("solve conquest --threads 0", "--threads"),
        ("judge chess", "conquest, duel, rnim"),
    ] {
        let report = bestchance(line).report(2);
        assert!(report.contains(named), "`{line}`:\n{report}");
    }
}
