//! Known values, and the moves and beliefs at a history.

use bestchance_engine::{Budget, Decision, Options, Prime};

use crate::support::{
    DOORS, ask, assert_encloses, assert_value, exact, fraction, load, question, refusal, rounded,
    strategy,
};

fn decision(rules: &str, at: &str) -> Decision {
    ask(rules, at, exact()).decision.unwrap()
}

fn beliefs(decision: &Decision) -> Vec<String> {
    let all = &decision.knowledge.as_ref().unwrap().beliefs;
    all.iter().map(|it| format!("{} {}", it.state, it.chance.exact.as_ref().unwrap())).collect()
}

#[test]
fn the_built_in_games_have_their_known_values() {
    assert_value("kuhn", "-1/18");
    let leduc = ask("leduc", "", exact()).exact.unwrap();
    assert!((leduc.to_f64().value() + 0.085_606_424_078).abs() < 1e-12);
    assert_encloses(&ask("leduc", "", rounded()), &leduc);
    for (settings, value) in [(&[][..], "251/516"), (&["wild=ones"], "160/327")] {
        let mut strategy = strategy("liars_dice", settings, rounded());
        assert_encloses(
            &strategy.ask(&question(strategy.program(), "")).unwrap(),
            &fraction(value),
        );
    }
    let rough = ask("liars_dice", "", Options { precision: 1e-2, ..rounded() }).bounds;
    assert!(rough.contains(&fraction("251/516")) && rough.upper() - rough.lower() <= 1e-2);
    assert_eq!(ask("kuhn", "", Options { prime: Prime::new(19), ..rounded() }).residue, Some(1));
}

#[test]
fn the_second_player_of_kuhn_poker_has_its_one_equilibrium() {
    for (at, name, weight) in [
        ("second, holding 1, after check", "bet", 1.0 / 3.0),
        ("second, holding 2, after bet", "call", 1.0 / 3.0),
        ("holding 3 after bet", "call", 1.0),
        ("SECOND: b = 1, bet", "call", 0.0),
    ] {
        assert_eq!(
            decision("kuhn", at).moves.iter().find(|it| it.name == name).unwrap().weight,
            weight,
            "{at}"
        );
    }
    let facing = decision("kuhn", "holding 2, after check, bet");
    assert_eq!(facing.place, "first, holding 2, after check, bet");
    assert_eq!(beliefs(&facing), ["b=3 3/4", "b=1 1/4"]);
    assert!(facing.moves.iter().all(|it| it.exact == Some(fraction("-1")) && it.best));
}

#[test]
fn beliefs_follow_what_was_seen() {
    let opened = decision(DOORS, "after pick(door=2), 3");
    assert_eq!(beliefs(&opened), ["prize=1 2/3", "prize=2 1/3"]);
    assert_eq!(
        (&*opened.played().name, opened.played().exact.clone()),
        ("switch", Some(fraction("2/3")))
    );
    let rules = "sides a, b\nstart p
        position p { a chooses in secret { left { b chooses { l { b wins }; r { a wins } } }
                                            right { b chooses { l { a wins }; r { b wins } } } } }";
    assert_eq!(beliefs(&decision(rules, "b")), ["a played left 1/2", "a played right 1/2"]);
}

#[test]
fn a_history_that_cannot_be_is_refused_with_what_can_come_next() {
    for (at, message) in [
        ("holding 7", "`7` cannot come at that point"),
        ("first, holding 2, after bet", "there is no decision"),
        ("first, holding 2, after bet", "what comes next is `call` or `fold`"),
        ("holding 2, after check, check, bet", "cannot come at that point"),
        ("hand a=2", "named by what its side knows"),
    ] {
        let report = refusal("kuhn", at);
        assert!(report.contains(message), "{at}: {report}");
    }
}

#[test]
fn no_plainly_bad_move_is_played_even_where_play_never_goes() {
    for options in [rounded(), Options { precision: 1e-2, ..rounded() }] {
        let mut liars = strategy("liars_dice", &["faces=4", "wild=none"], options);
        let mut seen = 0;
        let start = question(liars.program(), "");
        liars
            .for_each_row(&start, &mut |row| {
                let (own, last) = (
                    &row.history["holding [".len()..][..1],
                    row.history.rsplit("bid").next().unwrap(),
                );
                if last == format!("(n=1, f={own})") {
                    assert_ne!(row.name, "call", "{}", row.history);
                } else if last.starts_with("(n=2") && !last.contains(&format!("f={own}")) {
                    assert_eq!(row.name, "call", "{}", row.history);
                    seen += 1;
                }
                true
            })
            .unwrap();
        assert!(seen > 500);
    }
    let slip = "sides a, b\ngoal highest score\nstart p
        position p {
            let x = d2 seen by b
            a chooses { stop { end }; slip { b chooses { some { b scores 1; end }; most { b scores 1 + x; end } } } }
        }";
    let after = decision(slip, "b, holding 1, after slip");
    assert_eq!((&*after.played().name, after.played().weight), ("most", 1.0));
    assert!(!after.knowledge.unwrap().is_expected);
}

#[test]
fn bounds_hold_wherever_time_runs_out() {
    let mut stopped_late = 0;
    let mut loaded = load("liars_dice", &["faces=3"]);
    let (start, options) =
        (question(&loaded.program, ""), Options { precision: 1e-4, ..rounded() });
    let value = loaded.ask(&start, exact(), &Budget::unlimited()).unwrap().exact.unwrap();
    let mut ask = |polls: u64| loaded.ask(&start, options, &Budget::unlimited().with_polls(polls));
    let enough = Vec::from_iter(0..1 << 16).partition_point(|polls| ask(*polls).is_err()) as u64;
    assert!(ask(enough).unwrap().bounds.contains(&value));
    // Most polls come while the round is laid out, and the last ones while it is solved.
    for polls in (0..enough).step_by(100).chain(enough - 60..enough) {
        let failure = ask(polls).unwrap_err();
        assert!(failure.diagnostic.message.contains("time limit"));
        stopped_late += u32::from(failure.so_far.is_some());
        assert!(failure.so_far.is_none_or(|it| it.bounds.contains(&value)));
    }
    assert!(stopped_late > 0);
}
