//! Figures and messages say what is so: their digits, their names, and what they blame.

use crate::support::{assert_value, bestchance, mistakes, number, solve_rules};

#[test]
fn the_last_digit_is_that_of_the_true_value() {
    let output = solve_rules(include_str!("data/last_digit.game"), "").output();
    let (_, digits) = output.lines().next().unwrap().split_once("(0.").unwrap();
    let digits = digits.trim_end_matches(')');
    let rounded = format!("{:.*}", digits.len(), 0.363_636_363_636_36);
    assert!(digits.len() >= 9 && rounded == format!("0.{digits}"), "{output}");
}

#[test]
fn a_table_has_1_only_for_a_certainty() {
    let run = |line| bestchance(line).file("ko.game", include_str!("data/ko_almost_sure.game"));
    for line in ["sweep ko.game --over hits=20 --csv", "sweep ko.game --over hits=20 --csv --exact"]
    {
        let output = run(line).output();
        assert!(output.contains("\n20,0.999999999999999,"), "{output}");
    }
    let rows = run("export ko.game -p hits=20").output();
    assert!(rows.contains("\nfight,20,false,,0.999999999999999\n"), "{rows}");
    assert!(
        rows.contains("\nfight,19,true,,1\n") && rows.contains("\nfight,0,false,,0\n"),
        "{rows}"
    );
    assert!(number(&run("solve ko.game -p hits=20").json(0)["value"]) < 1.0);
}

#[test]
fn a_large_score_is_not_padded_with_zeros() {
    let rules =
        "goal highest score\nposition p { choose { a { score 1234567.25; end } } }\nstart p";
    let output = solve_rules(rules, "").output();
    assert!(output.contains("  a     1234567  best"), "{output}");
}

#[test]
fn visits_go_by_the_names_of_positions() {
    let output = bestchance("stats shut_the_box").output();
    assert!(output.contains("  rolled    5.753") && !output.contains("Turns"), "{output}");
    let length = &bestchance("stats shut_the_box").json(0)["length"];
    let [turn, rolled] = ["turn", "rolled"].map(|name| &length["visits"][name]);
    let played =
        |it: &serde_json::Value| number(&it["value"]) - number(&it["only_to_end"]["value"]);
    assert_value(&length["turns"], played(turn) + played(rolled));
}

#[test]
fn the_loser_of_a_duel_has_no_hit_points() {
    let stats = bestchance("stats duel --of red_hp").json(0);
    let (left, loss) = (&stats["distributions"][0], number(&stats["loss"]["value"]));
    assert!(left["outcomes"][0]["outcome"] == 0 && left.get("note").is_none(), "{left}");
    assert_value(&left["outcomes"][0], loss);
}

#[test]
fn rules_that_end_before_their_fields_change_are_told_what_to_write() {
    let rules = "position fight(hp: 1 to 9) {
        let left = hp - d6
        if left <= 0 { lose }
        if d4 == 1 { win }
        goto fight(left)
    }
    start fight(9)";
    let run = |rules: &str| bestchance("stats my.game --of hp").file("my.game", rules);
    let output = run(rules).output();
    assert!(output.contains("`hp` before the last changes"), "{output}");
    assert!(output.contains("`win with hp = ...`"), "{output}");
    assert!(run(rules).json(0)["distributions"][0]["note"].is_string());
    let half_mended = rules.replace("lose", "lose with hp = 0");
    assert!(run(&half_mended).output().contains("before its fields change"));
    let output = run(&half_mended.replace("win", "win with hp = left")).output();
    assert!(output.contains("`hp` at the end") && !output.contains("before"), "{output}");
}

#[test]
fn so_are_rules_that_end_on_a_reckoning_without_a_roll() {
    for (body, is_early) in [
        ("let left = hp - 2; if left <= 0 { lose }; goto p(left)", true),
        ("if hp-2 <= 0 { lose }; goto p(hp - 2)", true),
        ("if hp - 2 > 0 { goto p(hp - 2) }; lose", true),
        ("if hp - 2 <= 0 { lose with hp = 0 }; goto p(hp - 2)", false),
        ("if hp == 0 { lose }; goto p(hp - 2)", false),
    ] {
        let rules = format!("position p(hp: 0 to 6) {{ {body} }}\nstart p(6)");
        let stats = bestchance("stats my.game --of hp").file("my.game", rules).json(0);
        assert_eq!(stats["distributions"][0].get("note").is_some(), is_early, "{body}");
    }
}

#[test]
fn a_fault_in_a_final_field_stops_only_those_who_read_it() {
    let rules = "position p(n: 0 to 3) { choose { quit { win with n = 9 // n } } }\nstart p(0)";
    let run = |line| bestchance(line).file("my.game", rules);
    assert_value(&run("solve my.game --save my.solution").json(0), 1.0);
    for line in ["check my.game", "stats my.game --of n"] {
        assert!(run(line).report(1).contains("zero"), "{line}");
    }
}

#[test]
fn a_half_written_with_a_comma_is_not_swept_as_two_numbers() {
    for values in ["1,5", "1,25"] {
        let report = bestchance(&format!("sweep duel --over bonus={values}")).report(1);
        assert!(report.contains("could be one number, or two"), "{report}");
    }
}

#[test]
fn properties_are_known_by_their_text() {
    let properties = "\"sure\": Pmin=? [ F \"done\" ];\n";
    let run = bestchance("export last_throw -o asked.txt").file("asked.txt", properties);
    assert!(run.report(1).contains("a file of properties"));
    assert_eq!(std::fs::read_to_string(run.path("asked.txt")).unwrap(), properties);
}

#[test]
fn mistakes_in_final_fields() {
    let rules = |ending: &str| format!("position p(hp: 0 to 9) {{\n    {ending}\n}}\nstart p(3)");
    let endings = [
        "win with hq = 0",
        "win with hp = 0, hp = 1",
        "win with hp = d6",
        "win with hp = true",
        "win with",
    ];
    insta::assert_snapshot!(mistakes(endings.map(|ending| solve_rules(rules(ending), ""))));
}

#[test]
fn built_in_games_refuse_what_their_rules_do_not_allow() {
    for (line, reason) in [
        ("duel -p red.types=fire,fire", "two `types` must differ"),
        ("duel -p blue.types=rock,rock", "two `types` must differ"),
        ("blackjack -p payout=-1", "`payout` must be 0 or more"),
        ("snakes_and_ladders -p 'ladders=[[38, 2]]'", "`ladders` lead up"),
        ("snakes_and_ladders -p 'snakes=[[6, 16]]'", "`snakes` lead down"),
    ] {
        let report = bestchance(&format!("solve {line}")).report(1);
        assert!(report.contains(reason), "{report}");
    }
}

#[test]
fn a_move_without_power_does_no_damage_in_the_series() {
    let growl = r#"[{name: "Growl", power: 0, accuracy: 100, type: fire, category: special}]"#;
    let line = format!(
        "solve duel -p formula=series -p environment=0 -p 'red.moves={growl}' -p 'blue.moves={growl}'"
    );
    assert_value(&bestchance(&line).json(0), 0.5);
}

#[test]
fn check_does_not_vouch_for_play_that_it_has_not_seen() {
    let run = bestchance("check slow.game").file("slow.game", include_str!("data/slow_turn.game"));
    let output = run.output();
    assert!(output.contains("play is unchecked: p() alone takes too long"), "{output}");
}

#[test]
fn a_limit_calls_a_field_growing_only_if_it_is() {
    let report = |field: &str, step: &str, first: &str| {
        let rules = format!(
            "position p(flag, {field}) {{
                if n == 0 or chance(1/1000000000) {{ win }}
                goto p(1 - flag, n {step})
            }}
            start p(0, {first})"
        );
        let ended = solve_rules(rules, "--max-memory 30MB").end();
        assert_eq!(ended.status, 3, "{}", ended.stderr);
        ended.stderr
    };
    for (field, step, first) in
        [("n: 0 to 9000000000000", "+ 1", "1"), ("n", "- 1", "9000000000000")]
    {
        let report = report(field, step, first);
        assert!(
            report.contains("`n` of `p` takes the most values") && !report.contains("grow"),
            "{report}"
        );
    }
    for (step, first) in [("+ 1", "1"), ("- 1", "-1")] {
        let report = report("n", step, first);
        assert!(report.contains("`n` of `p` is growing without end"), "{report}");
    }
}
