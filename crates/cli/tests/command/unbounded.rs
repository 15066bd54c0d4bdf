//! Games with no largest position: fields that grow without end, and dice that explode.

use serde_json::Value;

use crate::support::{assert_value, best_moves, bestchance, moves, number, solve_rules};

const PIG: &str = include_str!("../../benches/peers/rules/pig_rulebook.game");
const EXPLODING: &str = include_str!("../../benches/peers/rules/explode_chance.game");
/// 1 - (1 - 5/64) (1 - 1/36)
const EXPLODING_CHANCE: f64 = 239.0 / 2304.0;

/// The total of a d6 that explodes, one throw at a time. It is 4.2 on average.
const THROWS: &str = "goal highest score
position throw(total) worth total to total + 5 {
    let face = d6
    if face == 6 { goto throw(total + 6) }
    score total + face; end
}
start throw(0)";

fn caveat(answer: &Value) -> &str {
    answer["cut_off"].as_str().unwrap_or_else(|| panic!("{answer}"))
}

#[track_caller]
fn assert_agree(own: &Value, other: &Value) {
    let [lower, upper] = ["lower", "upper"].map(|key| [own, other].map(|it| number(&it[key])));
    assert!(lower[0] <= upper[1] && lower[1] <= upper[0], "{own}\n{other}");
    assert!(upper[0] - lower[0] <= 1e-9 * upper[0].abs().max(1.0), "{own}");
}

#[test]
fn pig_by_the_rulebook_is_the_built_in_game() {
    for at in ["turn(0, 0, 0)", "turn(3, 11, 9)"] {
        let options = format!("-p target=20 --at '{at}'");
        let own = solve_rules(PIG, &options).json(0);
        let built_in = bestchance(&format!("solve pig {options}")).json(0);
        assert_agree(&own, &built_in);
        assert_eq!(best_moves(&own), best_moves(&built_in));
        assert!(caveat(&own).contains("`pot`") && built_in.get("cut_off").is_none(), "{own}");
    }
}

#[test]
fn a_question_far_beyond_the_first_part_has_its_moves() {
    let [near, far] = [30, 5000]
        .map(|pot| solve_rules(PIG, &format!("-p target=20 --at 'turn(1, 2, {pot})'")).json(0));
    assert_value(&far, 1.0);
    assert_eq!(best_moves(&far), ["hold"]);
    assert_agree(&moves(&far)[0], &moves(&near)[0]);
}

#[test]
fn a_field_may_rise_fall_double_or_be_a_list() {
    assert_value(&solve_rules(EXPLODING, "").json(0), EXPLODING_CHANCE);
    // The game ends after an even number of steps with the chance 2/3.
    for (field, start, next, is_even) in [
        ("n", "0", "n + 1", "n % 2 == 0"),
        ("n", "0", "n - 1", "n % 2 == 0"),
        ("n", "1", "2 * n", "n % 3 == 1"),
        ("n: list[2]", "[0, 0]", "[n[1], n[1] + 1]", "n[1] % 2 == 0"),
    ] {
        let rules = format!(
            "position p({field}) {{ if d2 == 1 {{ goto p({next}) }}; if {is_even} {{ win }}; lose }}\nstart p({start})"
        );
        let answer = solve_rules(rules, "").json(0);
        assert_value(&answer, 2.0 / 3.0);
        assert!(caveat(&answer).contains("`n`"), "{answer}");
    }
}

#[test]
fn the_part_grows_as_far_as_the_precision_needs() {
    // A walk that is killed at each step: the chance to get one lower solves x = 1/4 + x^2 / 2.
    let rules = "position p(x) { if x == 0 { win }
        let face = d4
        if face == 1 { lose }; goto p(if face == 2 { x - 1 } else { x + 1 }) }
        start p(3)";
    let answer = solve_rules(rules, "--precision 1e-14").json(0);
    let (expected, width) =
        ((1.0 - 0.5f64.sqrt()).powi(3), number(&answer["upper"]) - number(&answer["lower"]));
    assert!(
        (number(&answer["value"]) - expected).abs() < 1e-15 && width <= 1e-14 * expected,
        "{answer}"
    );
}

#[test]
fn a_score_rests_on_the_stated_worth_and_says_so() {
    let answer = solve_rules(THROWS, "").json(0);
    assert_value(&answer, 4.2);
    assert!(caveat(&answer).contains("only if the `worth`"), "{answer}");
    assert!(solve_rules(THROWS, "").output().contains("only if the `worth`"));
    let sweep = bestchance("sweep my.game --over n=1,2")
        .file("my.game", format!("param n = 1\n{THROWS}"))
        .end();
    assert!(sweep.status == 0 && sweep.stderr.contains("only if the `worth`"), "{}", sweep.stderr);

    let unstated = THROWS.replace("worth total to total + 5", "");
    let report = solve_rules(unstated, "--max-memory 30MB").report(3);
    assert!(report.contains("`total`") && report.contains("worth 0 to"), "{report}");
}

#[test]
fn a_worth_is_a_range_in_a_game_with_a_score() {
    for (worth, message) in [
        ("worth 5", "is a range"),
        ("worth 0 to d6", "cannot roll"),
        ("worth 0 to true", "a worth"),
        ("worth total to 0", "no worth lies from"),
    ] {
        let report = solve_rules(THROWS.replace("worth total to total + 5", worth), "").report(1);
        assert!(report.contains(message) && report.contains("my.game:2:"), "{report}");
    }
    let report = solve_rules("position p worth 0 to 1 { win }\nstart p", "").report(1);
    assert!(report.contains("only a game with a score"), "{report}");
}

#[test]
fn exploding_dice_bring_their_own_bound() {
    let one_turn = |goal: &str, body: &str| {
        solve_rules(format!("{goal}\nposition p {{ {body} }}\nstart p"), "").json(0)
    };
    assert_value(&one_turn("", "if max(d8!, d6!) >= 12 { win }; lose"), EXPLODING_CHANCE);
    // This takes more explosions than are followed at first.
    let rare = one_turn("", "if d6! > 240 { win }; lose");
    assert!((number(&rare["value"]) * 6f64.powi(40) - 1.0).abs() < 1e-9, "{rare}");
    assert_value(&one_turn("goal highest score", "score explode(draw([-3, 0, 1]), -3); end"), -1.0);
    // A 1 and a 2 are worth less than the 2.5 of a d4.
    let answer = one_turn(
        "goal highest score",
        "let x = d6!; choose { keep { score x } again { score d4 } }; end",
    );
    assert_value(&answer, 4.2 + (1.5 + 0.5) / 6.0);
    assert!(
        caveat(&answer).contains("explosions") && !caveat(&answer).contains("worth"),
        "{answer}"
    );
}

#[test]
fn a_score_with_exploding_dice_needs_a_worth_where_play_can_come_back() {
    let rules = |worth: &str, die: &str| {
        format!(
            "goal lowest score
            position fight(hp: 1 to 12) {worth} {{
                score 1
                if d2 == 1 {{ goto fight(hp) }}
                let left = hp - {die}
                if left <= 0 {{ end }}
                goto fight(left)
            }}
            start fight(12)"
        )
    };
    let limited = solve_rules(rules("", "explode(d6, 6, 2)"), "").json(0);
    assert_agree(&solve_rules(rules("worth 0 to 100", "d6!"), "").json(0), &limited);
    let report = solve_rules(rules("", "d6!"), "").report(1);
    assert!(
        report.contains("nothing bounds the score") && report.contains("my.game:5:"),
        "{report}"
    );
}

#[test]
fn a_cut_off_answer_has_no_fraction_or_residue() {
    let dice = "position p { if max(d8!, d6!) >= 12 { win }; lose }\nstart p";
    for (rules, cause) in [(EXPLODING, "`total` of `first`"), (dice, "explodes without end")] {
        for option in ["--exact", "--mod 998244353"] {
            let object = solve_rules(rules, option).json(3);
            let message = object["error"]["message"].as_str().unwrap();
            assert!(
                message.contains("no fraction or residue") && message.contains(cause),
                "{object}"
            );
            assert!(object.get("exact").is_none() && object.get("residue").is_none(), "{object}");
            assert!((number(&object["lower"]) - EXPLODING_CHANCE).abs() < 1e-9, "{object}");
        }
    }
}

#[test]
fn what_needs_the_whole_game_is_refused_and_writes_nothing() {
    for (line, status) in [
        ("solve my.game --save s", 3),
        ("export my.game -o all.csv", 3),
        ("stats my.game", 1),
        ("compare my.game", 1),
    ] {
        let run = bestchance(line).file("my.game", EXPLODING);
        let report = run.report(status);
        assert!(
            report.contains("`total` of `first` is growing") && !report.contains("memory"),
            "{line}: {report}"
        );
        assert_eq!(run.names(), ["my.game"]);
    }
}

#[test]
fn play_that_keeps_within_the_part_has_its_figures() {
    let own = bestchance("stats my.game -p target=10").file("my.game", PIG).json(0);
    assert_agree(&own, &bestchance("solve pig -p target=10").json(0));
    let typed = "roll\n6\n".repeat(150) + "hold\n";
    let played = bestchance("play my.game -p target=10").file("my.game", PIG).input(typed).output();
    assert!(played.contains("pot=900") && played.contains("win"), "{played}");
}

#[test]
fn a_field_that_only_goes_far_is_not_cut_off() {
    let rules = |test: &str| {
        format!(
            "position p(i, n) {{ if {test} {{ win }}; if d2 == 1 {{ lose }}; goto p(i + 1, n) }}\nstart p(0, 50)"
        )
    };
    assert!(solve_rules(rules("i == 3000"), "").json(0).get("cut_off").is_none());
    // No number in these rules tells how far `i` goes.
    let [hidden, plain] = ["i == n * n * 4", "i == 10000"]
        .map(|it| solve_rules(rules(it), "--mod 998244353").json(0));
    assert!(hidden["residue"].is_string() && hidden["residue"] == plain["residue"], "{hidden}");
    let faulty = "position p(i) { if d2 == 1 { win }; goto p(i + 1 + 0 // (i - 700)) }\nstart p(0)";
    assert!(solve_rules(faulty, "").report(1).contains("division by zero"));
}

#[test]
fn bounds_that_cannot_close_end_at_the_limit_and_name_the_field() {
    let rules = "position p(waited) { choose { wait { goto p(waited + 1) } toss { if d2 == 1 { win }; lose } } }\nstart p(0)";
    let object = solve_rules(rules, "--max-memory 30MB").json(3);
    assert!(
        object["error"]["message"].as_str().unwrap().contains("`waited` of `p` is growing"),
        "{object}"
    );
    assert!((number(&object["lower"]) - 0.5).abs() < 1e-9 && object["upper"] == 1.0, "{object}");
}

#[test]
fn a_finite_game_at_its_limit_has_the_bounds_of_likely_play() {
    // All its histories differ, but a game is over after a few rolls. It is won after an even number.
    let rules = "position p(seen: list[0 to 40] of 1 to 6) {
        if len(seen) == 40 or chance(0.99) { if len(seen) % 2 == 0 { win }; lose }
        goto p(seen + [d6])
    }
    start p([])";
    let object = solve_rules(rules, "--max-memory 40MB").json(3);
    let [lower, upper] = ["lower", "upper"].map(|key| number(&object[key]));
    assert!(lower <= 1.0 / 1.01 && 1.0 / 1.01 <= upper && upper - lower < 1e-3, "{object}");
}

/// A walk that is killed at each step: the chance to get one nearer to 0 solves x = 1/4 + x^2 / 2.
fn walk(start: i64) -> String {
    format!(
        "position w(x) {{ if x == 0 {{ win }}
            let face = d4
            if face == 1 {{ lose }}; goto w(if (face == 2) == (x > 0) {{ x - 1 }} else {{ x + 1 }}) }}
        start w({start})"
    )
}

#[test]
fn a_field_may_grow_only_from_the_position_that_is_asked_about() {
    for (start, at) in [(0, 3), (-3, 5), (3, -5)] {
        let answer = solve_rules(walk(start), &format!("--at 'w({at})' --max-memory 50MB")).json(0);
        assert_value(&answer, (1.0 - 0.5f64.sqrt()).powi(i32::abs(at)));
    }
}

#[test]
fn questions_may_lie_far_out_on_both_sides() {
    let run = solve_rules(walk(-3), "--positions far.txt").file("far.txt", "w(-300)\nw(90)\n");
    assert_eq!(run.end().status, 0, "{}", run.end().stderr);
}

#[test]
fn a_chance_too_small_for_doubles_is_closed() {
    let answer = solve_rules(walk(1), "--at 'w(600)' --max-memory 200MB").json(0);
    assert!(number(&answer["upper"]) < 1e-300, "{answer}");
}

#[test]
fn a_limit_that_is_worked_out_far_ahead_gets_its_residue() {
    let rules = |test: &str| {
        format!(
            "position p(i, a) {{ if {test} {{ win }}; if d2 == 1 {{ lose }}; goto p(i + 1, a) }}\nstart p(0, 900)"
        )
    };
    let [hidden, plain] =
        ["i >= a * a", "i >= 810000"].map(|it| solve_rules(rules(it), "--mod 998244353").json(0));
    assert!(hidden["residue"].is_string() && hidden["residue"] == plain["residue"], "{hidden}");
}

#[test]
fn a_die_that_can_be_thrown_for_ever_is_blamed_soon() {
    let rules = "position a { choose { go { if d6! > 7 { win }; lose } wait { let x = d6!; goto a } } }\nstart a";
    let object = solve_rules(rules, "").json(3);
    let message = object["error"]["message"].as_str().unwrap();
    assert!(message.contains("could not be brought closer") && message.contains("die"), "{object}");
}
