//! `judge` on rules that declare their input, and parameters from standard input.

use crate::support::{Run, assert_value, bestchance, mistakes, solve_rules};

const NIM: &str = "players 2
param piles = [1]
param most = 9
input cases { n, piles[n], most }
require len(piles) > 0, \"there must be a heap\"
position table(heaps: bag[1 to 3] of 0 to 9, limit: 1 to 9) {
    choose { take(heap in heaps) if heap > 0 { pass table(replace(heaps, heap, heap - uniform(1, min(heap, limit))), limit) } } else { lose }
}
start table(piles, most)";

fn judge(rules: &str, options: &str, input: &str) -> Run {
    bestchance(format!("judge my.game {options}").trim_end()).file("my.game", rules).input(input)
}

/// Rules that score `amount`, after these `declarations`.
fn scoring(declarations: &str, amount: &str) -> String {
    format!("goal highest score\n{declarations}\nposition p {{ score {amount}; end }}\nstart p")
}

#[test]
fn each_case_has_the_answer_of_its_own_solve() {
    let cases = [("4 2", 2), ("5", 3), ("4 2", 2), ("3 3 1", 2), ("7", 2), ("0", 1), ("2 4", 3)];
    let lines =
        cases.map(|(piles, most)| format!("{}\r\n{piles} {most}\r\n", piles.split(' ').count()));
    let input = format!("{}\n{}", cases.len(), lines.concat());
    let solved = cases.map(|(piles, most)| {
        solve_rules(
            NIM,
            &format!("-p 'piles=[{}]' -p most={most} --exact --mod 1009", piles.replace(' ', ", ")),
        )
        .json(0)
    });
    let column = |key: &str| {
        String::from_iter(solved.iter().map(|it| format!("{}\n", it[key].as_str().unwrap())))
    };
    // The parameters are read by the start alone, by a range, by a constant, and by a start that rolls.
    let variants = [
        NIM.to_owned(),
        NIM.replace("of 0 to 9", "of 0 to max(piles)"),
        NIM.replace("start table(piles, most)", "const cap = most\nstart table(piles, cap)"),
        NIM.replace("start table(piles, most)", "start table(piles, most * d1)"),
    ];
    for rules in variants {
        assert_eq!(judge(&rules, "--exact", &input).output(), column("exact"));
        assert_eq!(judge(&rules, "--mod 1009", &input).output(), column("residue"));
        let decimals = judge(&rules, "", &input).output();
        assert_eq!(decimals.lines().count(), cases.len());
        for (line, truth) in decimals.lines().zip(&solved) {
            assert!((line.parse::<f64>().unwrap() - truth["value"].as_f64().unwrap()).abs() < 1e-9);
        }
    }
    assert_eq!(judge(NIM, "", "0\n").output(), "");
}

#[test]
fn thousands_of_cases_have_the_answers_of_a_few() {
    let rules = include_str!("../../benches/peers/rules/marbles.game");
    let cases =
        Vec::from_iter((0..1200).map(|place| format!("{} {}\n", 1 + place % 40, place / 40)));
    let input = |some: &[String]| format!("{}\n{}", some.len(), some.concat());
    for options in ["--exact", "--mod 998244353", "", "--precision 1e-15"] {
        let all = judge(rules, options, &input(&cases)).output();
        let halves = cases.chunks(600).map(|half| judge(rules, options, &input(half)).output());
        let halves = String::from_iter(halves);
        assert_eq!(all.lines().count(), cases.len());
        for (own, other) in all.lines().zip(halves.lines()) {
            let is_near =
                || (own.parse::<f64>().unwrap() - other.parse::<f64>().unwrap()).abs() < 1e-9;
            assert!(own == other || is_near(), "{options}: {own} {other}");
        }
    }
    let faulty = rules.replace("{ win }", "or 1 // (red + blue - 69) > 5 { win }");
    assert!(judge(&faulty, "", &input(&cases)).report(1).contains("in case 1200"));
}

#[test]
fn every_kind_of_value_is_read() {
    for (declarations, amount, input, expected) in [
        (
            "param p = 0.5; param on = true; input { p, on }",
            "if on { p } else { 0 }",
            "0.35 1",
            "7/20",
        ),
        (
            "param edges = [(1, 0.5)]; input { n, edges[n - 1] }",
            "sum(a * b for (a, b) in edges)",
            "3\n2 1/4\n-3 2",
            "-11/2",
        ),
        (
            "param grid = [[1]]; input { h\n w\n grid[h][w] }",
            "grid[1][0] + 10 * len(grid)",
            "2 3 1 2 3 4 5 6",
            "24",
        ),
        (
            "words c { R, B }; param s = [R]; input { s: letters }",
            "count(x == B for x in s)",
            "RbBRB",
            "3",
        ),
        (
            "param g = [[\".\"]]; input { h, g[h][3]: letters }",
            "count(x == \"#\" for row in g for x in row)",
            "2\n#.#\n..#",
            "3",
        ),
        (
            "param s = [1]; param t = [true]; input { n, s[n]: letters, t: letters }",
            "sum(s) + count(t)",
            "3 907 0110",
            "18",
        ),
        ("param s = [1]; param k = 1; input { n, s[n]: letters, k }", "len(s) + k", "0\n\n5", "5"),
        ("param input = 1; param cases = 1; input { cases, input }", "cases - input", "7 2", "5"),
    ] {
        assert_eq!(
            judge(&scoring(declarations, amount), "--exact", input).output().trim(),
            expected
        );
    }
    let rules = scoring("param a = 1; param b = 1; input { a }", "a * b");
    assert_eq!(judge(&rules, "-p b=3 --exact", "5").output(), "15\n");
}

#[test]
fn parameters_come_from_standard_input() {
    for text in ["armies = 4\nopponent = [1, 1, 1]", r#"{"armies": 4, "opponent": [1, 1, 1]}"#] {
        assert_value(
            &bestchance("solve conquest --params -").input(text).json(0),
            59375.0 / 373248.0,
        );
    }
}

#[test]
fn bad_input() {
    let inputs = [
        "",
        "2\n1 3 2\n2 4",
        "1\n1 3 2 8",
        "2\n1 3 2\n1 x 2",
        "1\n-1 2",
        "2\n1 3 2\n0 2",
        "2\n1 3 2\n1 12 2",
    ];
    let letters = scoring("words c { R, B }; param s = [R]; input { n, s[n]: letters }", "len(s)");
    let others = [
        judge(&letters, "", "3 RBBR"),
        judge(&letters, "", "3 RGB"),
        judge(&scoring("param g = [[1]]; input { n, g[n][0] }", "1"), "", "1000000000000"),
        judge(&scoring("param n = 1; input cases { n }", "1 / n"), "", "2 1 0"),
        judge(NIM, "-p most=2", "0"),
        judge(NIM, "--params -", "0"),
        judge(&scoring("", "1"), "", ""),
        bestchance("judge none.game"),
        bestchance("judge duel --exact"),
        bestchance("solve pig --params -"),
    ];
    insta::assert_snapshot!(mistakes(
        inputs.map(|input| judge(NIM, "", input)).into_iter().chain(others)
    ));
}

#[test]
fn bad_declarations() {
    let declarations = [
        "input {}",
        "param size = 1; input { sise }",
        "param xs = [1]; input { xs }",
        "param xs = [1]; input { xs[n], n }",
        "param xs = [1]; input { n, xs[2 * n] }",
        "param n = 1; input { n: letters }",
        "param r = {a: 1}; input { r }",
    ];
    insta::assert_snapshot!(mistakes(declarations.map(|it| solve_rules(scoring(it, "1"), ""))));
}
