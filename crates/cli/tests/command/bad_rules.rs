//! The reports on mistakes in rules files.

use insta::assert_snapshot;

use crate::support::{bestchance, solve_rules};

/// The report on each of `files`, which `solve` and `check` must give alike.
#[track_caller]
fn reports<Rules: AsRef<str>>(files: impl IntoIterator<Item = Rules>) -> String {
    let report = |rules: Rules| {
        let rules = rules.as_ref();
        let report = solve_rules(rules, "").report(1);
        assert!(report.contains("--> my.game:") && report.contains('^'), "no excerpt:\n{report}");
        assert_eq!(bestchance("check my.game").file("my.game", rules).report(1), report);
        report + "\n"
    };
    files.into_iter().map(report).collect()
}

/// A game for one player, whose only turn is `body`.
fn turn(body: &str) -> String {
    format!(
        "param armies = 3\nposition front(mine: 0 to 9) {{\n    {body}\n}}\nstart front(armies)\n"
    )
}

/// A game in which `body` is reached two moves in, with `n` at 0. A longer play reaches it too.
fn after_two_moves(body: &str) -> String {
    format!(
        "position walk(n: 0 to 4) {{
    if n > 0 {{
        choose {{
            step {{ goto walk(n - 1) }}
            leap if n >= 2 {{ if d6 > 3 {{ goto walk(n - 2) }} else {{ lose }} }}
        }}
    }}
    {body}
}}
start walk(4)"
    )
}

#[test]
fn syntax() {
    assert_snapshot!(reports([
        turn("if mine > 1 { win"),
        turn("if mine = 1 { win }; lose"),
        turn("if mine > 1 && mine < 5 { win }; lose"),
        turn("if 1 < mine < 5 { win }; lose"),
        turn("goto front(mine - )"),
        turn("let name = \"open"),
        turn("let name = “curly”; win"),
        turn("let d1 = d6; win"),
        turn("let huge = 99999999999999999999; win"),
        turn("win").replace("position", "postion"),
    ]));
}

#[test]
fn names() {
    assert_snapshot!(reports([
        turn("if armys > 1 { win }; lose"),
        turn("goto frnt(mine - 1)"),
        turn("if maxx(mine, 1) > 1 { win }; lose"),
        turn("if mine > 1 { let spare = 1 }; goto front(spare)"),
        turn("let unit = {power: 1}; goto front(unit.powr)"),
        turn("win") + "position front { lose }",
        turn("win") + "param armies = 4",
        turn("win").replace("start front(armies)", ""),
    ]));
}

#[test]
fn types() {
    assert_snapshot!(reports([
        turn("if mine { win }; lose"),
        turn("goto front(mine / 2)"),
        turn("goto front(mine, 1)"),
        turn("goto front(mine + [1])"),
        turn("goto front(count(n for n in 1 to mine))"),
        turn("choose { attack if d6 > 3 { win } } else { lose }"),
        turn("win").replace("= 3", "= d6"),
        turn("goto front(again(1))") + "fn again(n) { return again(n) }",
    ]));
}

#[test]
fn endings_that_do_not_suit_the_game() {
    assert_snapshot!(reports([
        turn("pass front(mine - 1)"),
        turn("score 1; win"),
        turn("end"),
        turn("win") + "goal highest score",
        turn("win") + "players 3",
    ]));
}

#[test]
fn faults_in_play_show_the_position_and_a_short_play() {
    let bodies = [
        "if n == 1 { win }",
        "choose { rest if n > 0 { win } }",
        "if chance(n + 3/2) { win }; lose",
        "if chance(n - 1/2) { win }; lose",
        "goto walk(uniform(1, n))",
        "goto walk(9223372036854775807 - n + 1)",
        "goto walk(4 // n)",
        "if chance(1 / n) { win }; lose",
        "goto walk([1, 2][n + 2])",
        "goto walk([1, 2][n - 1])",
        "goto walk(max(k for k in 1 to n))",
        "goto walk(n - 1)",
    ];
    let text = reports(bodies.map(after_two_moves));
    assert_eq!(text.matches("at walk(n=0)").count(), bodies.len(), "{text}");
    assert_snapshot!(text);
}

#[test]
fn faults_before_play() {
    assert_snapshot!(reports([
        turn("win").replace("= 3", "= 10"),
        turn("win").replace("= 3", "= 3 // 0"),
        turn("win").replace("0 to 9", "9 to 0"),
        turn("win") + "require armies > 5, \"bring more than 5 armies\"",
    ]));
}

#[test]
fn variables_and_loops() {
    let function =
        |body: &str| turn("goto front(f(mine))") + &format!("fn f(n) {{\n    {body}\n}}");
    assert_snapshot!(reports([
        turn("var left = mine; win"),
        turn("mine -= 1; win"),
        turn("for n in 1 to mine { win }; lose"),
        function("n += 1; return n"),
        function("var total = 0; totl += n; return total"),
        function("var total = 0; total = n > 1; return total"),
        function("var hand = [n]; hand -= [1]; return len(hand)"),
        function("var hand = bag([n]); hand[0] = 1; return len(hand)"),
        function("while n > 0 { return 1 }"),
        function("for k in 1 to n { break }"),
        function("var xs = [1]; xs[n] = 0; return 0"),
    ]));
}

#[test]
fn draws_boards_and_lengths() {
    let hand =
        |field: &str| format!("position p(hand: {field}) {{ goto p(hand + [1]) }}\nstart p([1])");
    assert_snapshot!(reports([
        turn("goto front(draw(4 to mine))"),
        turn("goto front(len(deal(mine, [1, 2])))"),
        turn("goto front(draw([1, 2], [mine]))"),
        turn("goto front(draw([1, 2], [1, -mine]))"),
        turn("goto front(draw([1, 2], [0, 0]))"),
        turn("goto front(draw(set([1, 2]), [1, 2]))"),
        turn("goto front(len(transpose([[1, 2], [mine]])))"),
        turn("goto front(len(transpose([1, 2])))"),
        turn("draw worth mine / 2"),
        hand("bag[1 to 2] of 1 to 6"),
        hand("bag[2 to 1] of 1 to 6"),
        hand("list[0 to 2]"),
    ]));
}
