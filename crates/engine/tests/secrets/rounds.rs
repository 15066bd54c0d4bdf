//! Positions with no secret left in them.

use bestchance_engine::{Budget, Cause, Options};

use crate::support::{
    LIARS, ask, assert_encloses, assert_value, exact, fraction, load, question, rounded, try_ask,
};

const SHOWN: &str = "show mine; show yours";

#[test]
fn rounds_have_the_values_of_single_rounds_with_the_later_values_written_in() {
    let whole = LIARS.replace("SHOW", SHOWN);
    let value = |rules: &str, at: &str| ask(rules, at, exact()).exact.unwrap();
    let [own, other] = ["round(1, 2)", "round(2, 1)"].map(|at| value(&whole, at));
    assert!(own < other);
    let single = whole
        .replace("goto round(len(mine) - 1, len(yours))", &format!("draw worth {own}"))
        .replace("pass round(len(yours) - 1, len(mine))", &format!("draw worth 1 - {own}"));
    let expected = value(&single, "").to_string();
    assert_value(&whole, &expected);
    // The new dice tell both players who has lost one.
    assert_value(&LIARS.replace("SHOW", ""), &expected);
}

#[test]
fn a_history_goes_on_into_the_next_round() {
    let rules = LIARS.replace("SHOW", SHOWN);
    let long = ask(
        &rules,
        "second, holding 1 1, after bid 4 2, call, [1, 1], [2, 2], holding [2, 1], after bid(1, 1)",
        exact(),
    );
    let short = ask(&rules, "round(1, 2): second, holding [2, 1], after bid(n=1, f=1)", exact());
    assert_eq!(
        long.decision.unwrap().place,
        "round(own=1, other=2): second, holding [2, 1], after bid(n=1, f=1)"
    );
    assert_eq!(long.exact, short.exact);
}

#[test]
fn the_ordinary_solver_values_what_follows_the_last_secret() {
    let race = "position race(mine, yours) {
            choose {
                walk { if mine <= 2 { win }; pass race(yours, mine - 2) }
                dash { let step = d6 - 1; if mine <= step { win }; pass race(yours, mine - step) }
            }
        }";
    let rules = |secrecy: &str, shown: &str| {
        format!(
            "players 2\n{race}\nstart auction
            position auction {{
                both choose {secrecy} {{ bid(own in 0 to 3); bid(other in 0 to 3) }}
                {shown}
                if own >= other {{ goto race(8 + 2 * own, 8) }}
                pass race(8 + other, 8)
            }}"
        )
    };
    let open = ask(&rules("", ""), "", exact()).exact.unwrap();
    assert_value(&rules("in secret", "show (own, other)"), &open.to_string());
    let at =
        |rules: &str| ask(rules, "race(5, 7)", exact()).decision.unwrap().moves[0].exact.clone();
    assert_eq!(at(&rules("in secret", "show (own, other)")), at(&rules("", "")));
}

/// The hider wins unless it is found. A miss is played again with this chance.
fn repeated(again: &str, goal: &str, [found, missed]: [&str; 2]) -> String {
    format!(
        "sides hider, seeker\ngoal {goal}\nstart p
        position p {{
            both choose in secret {{ hide(place in 1 to 2); look(own in 1 to 2) }}
            show place == own
            if place == own {{ {found} }}
            if chance({again}) {{ goto p }}
            {missed}
        }}"
    )
}

#[test]
fn rounds_may_repeat() {
    let rules = repeated("1/2", "win", ["seeker wins", "hider wins"]);
    assert_encloses(&ask(&rules, "", rounded()), &fraction("1/3"));
    let scored = repeated("2/3", "lowest score", ["hider scores 30; end", "seeker scores 6; end"]);
    assert_encloses(&ask(&scored, "", rounded()), &fraction("21"));
    let passing = "players 2
        position p { let x = d3 seen by you; choose { say(n in 1 to 3) { show x; if n == x { win }; pass p } } }
        start p";
    assert_encloses(&ask(passing, "", rounded()), &fraction("3/5"));
    let report = try_ask(&rules, "", exact()).unwrap_err().diagnostic.message;
    assert!(report.contains("may be irrational"), "{report}");
}

#[test]
fn bounds_hold_where_a_side_can_stall() {
    let rules = "sides a, b\nstart p
        position p { a chooses { wait { goto p }; play { let x = d4 seen by b; if x == 1 { a wins }; b wins } } }";
    let failure = try_ask(rules, "", rounded()).unwrap_err();
    assert_eq!(failure.diagnostic.cause, Cause::Limit);
    assert!(failure.so_far.unwrap().bounds.contains(&fraction("1/2")));
    let scoring = "players 2\ngoal highest score\nstart p\nposition p { show 0; choose { more { score 1; goto p }; stop { end } } }";
    let failure = try_ask(scoring, "", rounded()).unwrap_err();
    assert!(failure.so_far.is_none() && failure.diagnostic.message.contains("no bounds"));
}

#[test]
fn looking_for_the_end_of_a_round_keeps_to_the_memory() {
    let rules = "position p { let x = uniform(1, 2000) seen by nobody; goto q(x) }
        position q(x) { let y = uniform(1, 2) seen by nobody; goto r }
        position r { let z = uniform(1, 2000); win }
        start p";
    let (mut loaded, budget) = (load(rules, &[]), Budget::new(None, 30 << 20));
    let failure = loaded.ask(&question(&loaded.program, ""), rounded(), &budget).unwrap_err();
    assert!(failure.diagnostic.message.contains("memory limit"));
}

#[test]
fn sure_and_tiny_chances_keep_their_digits() {
    let rules = |rare: &str| {
        format!(
            "position p {{ let x = d3 seen by nobody; choose {{ go(n in 1 to 3) {{ if {rare} {{ win }}; lose }} }} }}\nstart p"
        )
    };
    let sure = ask(&rules("x > 0"), "", rounded()).bounds;
    assert_eq!((sure.lower(), sure.upper()), (1.0, 1.0));
    let tiny = ask(&rules("x == n and chance(n / 10.0^400)"), "", rounded());
    assert!(tiny.bounds.contains(&(fraction("1") / fraction("10").pow(400))));
    assert_eq!(tiny.decision.unwrap().played().name, "go(n=3)");
    let fine = ask("kuhn", "", Options { precision: 1e-15, ..rounded() });
    assert!(fine.bounds.upper() - fine.bounds.lower() < 1e-16);
}

#[test]
fn payoffs_of_very_different_sizes_still_get_their_fraction() {
    let rules = "players 2\ngoal highest score\nstart p
        position p {
            both choose in secret { go(a in 0 to 1); go(b in 0 to 1) }
            if a == b { score if a == 0 { 10^15 } else { 1 } }
            end
        }";
    assert_value(rules, "1000000000000000/1000000000000001");
}
