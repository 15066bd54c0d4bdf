//! Dice notation, powers, slices, keys and counts in rules files, and the names that they must leave alone.

use crate::support::{Run, assert_value, bestchance, mistakes, solve_rules};

/// Rules that score `amount` after `lines`, beside these `declarations`.
fn scoring(declarations: &str, lines: &str, amount: &str) -> Run {
    solve_rules(
        format!(
            "goal highest score\n{declarations}\nposition p {{\n{lines}\nscore {amount}\nend\n}}\nstart p"
        ),
        "",
    )
}

#[test]
fn an_authors_names_hide_notation_and_new_functions() {
    for (declarations, lines, amount, expected) in [
        ("", "", "if d6!=3 { 1 } else { 0 }", 5.0 / 6.0),
        ("const D6 = 2; const dF = 3", "let d20kh1 = 4", "D6 * dF * d20kh1", 24.0),
        ("words kind { D4, df }", "", "len([D4, df])", 2.0),
        ("const d = 7", "let e = d%\n4", "d%-4 + d%(5) + d%3 + e + 1d%", 55.5),
        (
            "fn highest(a, b) { return a + b }; fn explode(x) { return 9 }",
            "",
            "sum([highest(1, 2)]) + explode(d6)",
            12.0,
        ),
        ("fn D6(x) { return x }; fn len(x) { return 0 }", "let by = 2", "D6(by) + 2d2kh1", 3.75),
        ("words w { a }; table t { x y\n a 2D6 }; const D6 = 5", "", "t[a].x * t[a].y", 10.0),
        ("", "let x = d%\n", "if 2d2in [2]or false { x } else { 0 }", 50.5 / 4.0),
    ] {
        assert_value(&scoring(declarations, lines, amount).json(0), expected);
    }
}

#[test]
fn constructs_see_the_names_around_them_and_roll_once() {
    for (lines, amount, expected) in [
        ("let n = d2", "sum(highest(n, dice(n + 1, 2)))", (1.75 + 3.375) / 2.0),
        ("let n = 2", "explode(d2 * n, 2 * n, n - 1)", 4.5),
        ("", "max(x for x in [d2, 10] by -x)", 1.5),
        ("let pairs = [(1, 7), (2, 9), (3, 9)]", "max(a for (a, b) in pairs by b)", 2.0),
        ("", "len({5: d2, 6: 1}) + [1, 2, 3][d2 to 2][0]", 5.0),
    ] {
        assert_value(&scoring("", lines, amount).json(0), expected);
    }
}

const ARMY: &str = "goal highest score
words unit { infantry, tank }
param army = bag({infantry: 1})
param coins = {1: 2}
position p(units: bag[0 to 40] of unit, purse: bag[0 to 40] of -1 to 9) {
    choose { stop { score 100 * count(it == tank for it in units) + len(units) + sum(purse) / 100; end } }
}
start p(army, coins)";

#[test]
fn a_bag_is_given_and_shown_by_its_counts() {
    let solve = |options: &str| solve_rules(ARMY, options);
    let place = "p(units={infantry: 30, tank: 2}, purse={-1: 1, 5: 20})";
    let given = "-p 'army={Tank: 2, infantry: 30}' -p 'coins={-1: 1, 5: 20}'";
    assert!(solve(given).output().contains(place));
    for run in [
        solve(given),
        solve(&format!("--at '{place}'")),
        solve("--params a.toml")
            .file("a.toml", "army = {infantry = 30, tank = 2}\ncoins = {5 = 20, -1 = 1}"),
        solve("--params a.json").file(
            "a.json",
            r#"{"army": {"infantry": 30, "tank": 2}, "coins": {"5": 20, "-1": 1}}"#,
        ),
        solve_rules(ARMY.replace("(army, coins)", "({tank: 2, infantry: 30}, {5: 20, -1: 1})"), ""),
    ] {
        assert_value(&run.json(0), 232.99);
    }
    assert!(solve("").output().contains("p(units=[infantry], purse=[1, 1])"));
}

#[test]
fn a_saved_game_with_the_new_rolls_is_verified() {
    let rules = "position p(n: 0 to 9) { if n >= 3 { lose }; if 4d6kh3 + explode(d4, 4, 2) > 18 + binomial(n, 1/3) { win }; goto p(n + 1) }\nstart p(0)";
    let run = solve_rules(rules, "--save my.solution");
    run.output();
    assert!(run.then("verify my.solution").output().contains("proved at every position"));
}

#[test]
fn slips_get_a_hint() {
    let amounts = [
        "2 ** 3",
        "pow(2, 3)",
        "1\n+ 2",
        "2^0.5",
        "2^-1",
        "2^64",
        "[1, 2, 3][0:2]",
        "sum([1, 2, 3][1 to 3])",
        "sum(x for x in 1 to 3 by x)",
        "max(x for x in 1 to 3 by x > 1)",
        "len(bag({tank: 2}))",
        "len({1: -2})",
    ];
    let given =
        ["army={tanks: 2}", "army={tank: -1}", "army={tank: 1, Tank: 2}", "army={tank: 2000000}"];
    let given =
        given.map(|text| bestchance(&format!("solve my.game -p '{text}'")).file("my.game", ARMY));
    insta::assert_snapshot!(mistakes(
        amounts.map(|amount| scoring("", "", amount)).into_iter().chain(given)
    ));
}
