//! What each form shows and hides, and the rules that are refused.

use bestchance_engine::{Budget, Cause, probe};

use crate::support::{DOORS, assert_value, load, question, refusal, rounded};

/// One player guesses `x`, after these statements.
fn guess(before: &str) -> String {
    format!(
        "fn noisy(x) {{ return x + d2 }}
        position p {{
            let x = d4 seen by nobody
            {before}
            choose {{ say(n in 1 to 4) {{ if n == x {{ win }} else {{ lose }} }} }}
        }}
        start p"
    )
}

#[test]
fn a_player_learns_just_what_is_shown_or_rolled_in_the_open() {
    for (before, value) in [
        ("", "1/4"),
        ("show x", "1"),
        ("show x > 2", "1/2"),
        ("show x > 2 to me; show x % 2", "1"),
        ("show x to nobody", "1/4"),
        ("show [x // 2, 0]", "3/4"),
        ("show (1 to x)", "1"),
        ("let y = x", "1/4"),
        ("let y = noisy(x)", "1/4"),
        ("let y = noisy(x) seen by me", "5/8"),
        ("show noisy(x)", "1"),
        ("let y = draw((1 to 4) - [x])", "1/3"),
        ("let y = draw([x, x])", "1"),
        ("let y = chance(x / 4)", "7/16"),
        ("let y = binomial(x, 0)", "1/4"),
        ("if x > 2 { let y = d2 } else { let z = draw([2, 1]) }", "1/4"),
        ("if x > 2 { let y = d6 seen by nobody }", "1/4"),
        ("let y = sum(dice(x, 1))", "1"),
        ("let y = sum(dice(1 + x % 2, 6))", "1/2"),
        ("if x > 2 { show [1, 2] } else { show [1.0, 2.0] }", "1/4"),
        ("if x == 1 { lose }", "1/4"),
    ] {
        assert_value(&guess(before), value);
    }
    assert_value(DOORS, "2/3");
}

#[test]
fn fields_and_scores_are_not_seen() {
    let rules = "goal highest score
        position p { let x = d2 seen by nobody; score x; goto q(x) }
        position q(x) { choose { say(n in 1 to 2) { if n == x { score 10 }; end } } }
        start p";
    assert_value(rules, "13/2");
}

#[test]
fn a_secret_move_is_not_told_and_an_open_one_is() {
    let rules = |secrecy: &str, more: &str| {
        format!(
            "sides hider, seeker
            position p {{
                hider chooses {secrecy} {{ hide(place in 1 to 3) {{
                    {more}
                    seeker chooses {{ look(own in 1 to 3) {{ if own == place {{ seeker wins }} else {{ hider wins }} }} }}
                }} }}
            }}
            start p"
        )
    };
    assert_value(&rules("in secret", ""), "2/3");
    assert_value(&rules("in secret", "show place == 1 to seeker"), "1/2");
    assert_value(&rules("in secret", "show place to hider"), "2/3");
    assert_value(&rules("", "show 0"), "0");
}

#[test]
fn the_new_words_are_still_names() {
    let rules = "sides show, seen
        fn f(secret) { var show = [1, 2]; show[0] = secret; show = show + [3]; return sum(show) }
        position p { let by = f(1); show chooses { nobody { if by == 6 { show wins } else { seen wins } } } }
        start p";
    assert!(!load(rules, &[]).program.has_secrets());
    assert_value(rules, "1");
}

#[test]
fn a_misused_form_is_named() {
    for (before, message) in [
        ("let y = d2 seen by you", "this game has no player `you`"),
        ("let y = d2 seen by me and you", "`seen by` takes one name"),
        ("show x, x", "`show` takes one value"),
        ("show 1 to x", "needs `( )` around it"),
        ("choose in secret { wait { } }", "nobody to keep a move from"),
        ("choose in private { wait { } }", "expected `secret`"),
    ] {
        let report = refusal(&guess(before), "");
        assert!(report.contains(message), "{report}");
    }
    let rules = "fn f() { let x = d2 seen by nobody; return x }\nposition p { win }\nstart p";
    for rules in [rules, &rules.replace("{ win }", "{ let y = f(); win }")] {
        assert!(refusal(rules, "").contains("say who sees it in a position"));
    }
}

#[test]
fn a_decision_that_gives_a_secret_away_is_refused_with_both_plays() {
    for (body, message) in [
        (
            "b chooses { raise if card == 2 { a wins }; fold { b wins } }",
            "the legal moves of `b` give away",
        ),
        (
            "if card == 1 { b chooses { go { a wins } } }; a chooses { go { b wins } }",
            "whether `b` is to move gives away",
        ),
        (
            "if card == 2 { b chooses in secret { go { } } }; show 0; a wins",
            "whether `b` is to move gives away",
        ),
    ] {
        let rules =
            format!("sides a, b\nposition p {{ let card = d2 seen by a; {body} }}\nstart p");
        let checked =
            probe(&load(&rules, &[]).program, &Budget::unlimited()).unwrap_err().to_string();
        for report in [refusal(&rules, ""), checked] {
            assert!(
                report.contains(message) && report.contains("card=1") && report.contains("card=2"),
                "{report}"
            );
        }
    }
}

#[test]
fn the_same_moves_in_another_order_give_nothing_away() {
    let rules = "position p {
            let x = d2 seen by nobody
            if x == 1 { choose { left { win }; right { lose } } } else { choose { right { win }; left { lose } } }
        }
        start p";
    assert_value(rules, "1/2");
}

#[test]
fn a_cycle_with_a_secret_is_refused_and_shown() {
    for turn in [
        "choose { wait { goto q(x) }; stop { if x == 1 { win }; lose } }",
        "let y = d2 seen by nobody; if y == 1 { goto q(x) }; choose { stop { if x == 1 { win }; lose } }",
        "choose { swap { goto q(3 - x) }; stop { if x == 1 { win }; lose } }",
    ] {
        let rules = format!(
            "position p {{ let x = d2 seen by nobody; goto q(x) }}\nposition q(x) {{ {turn} }}\nstart p"
        );
        let report = refusal(&rules, "");
        assert!(
            report.contains("in a cycle while a secret is kept")
                && report.contains("x=1 -> q(x=1)"),
            "{report}"
        );
    }
    let endless = "position p { let x = d2 seen by nobody; goto q(x, 0) }
        position q(x, n) { choose { wait { goto q(x, n + 1) }; stop { if x == 1 { win }; lose } } }\nstart p";
    assert!(refusal(endless, "").contains("for more than 10000 steps"));
}

#[test]
fn a_mistake_in_play_comes_with_its_line_and_its_secrets() {
    let report = refusal(&guess("show 1 // (x - 3)"), "");
    assert!(report.contains("division by zero") && report.contains("test.game:4"), "{report}");
}

#[test]
fn a_tree_that_cannot_fit_is_refused_with_its_size_before_it_is_built() {
    let mut loaded = load("liars_dice", &["first=2", "second=3", "faces=5"]);
    let budget = Budget::new(None, 1 << 30);
    let failure = loaded.ask(&question(&loaded.program, ""), rounded(), &budget).unwrap_err();
    let report = failure.diagnostic.to_string();
    assert_eq!(failure.diagnostic.cause, Cause::Limit);
    assert!(report.contains("838,860,800 decisions"), "{report}");
}
