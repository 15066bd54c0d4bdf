//! `compare`, `simulate`, `play` and the tree for Gambit.

use bestchance_engine::{
    Budget, Comparison, Failure, Player, Policy, SecretStrategy, Source, StrategyProfile, write_efg,
};

use crate::support::{DOORS, LIARS, exact, fraction, load, question, rounded, strategy};

fn profile(
    strategy: &SecretStrategy,
    player: Player,
    own: &str,
    against: Option<&str>,
) -> StrategyProfile {
    let policy = |text| match text {
        "best" => Policy::Best,
        "random" => Policy::Random,
        _ => Policy::Written(Source::argument("strategy", text)),
    };
    StrategyProfile {
        start: question(strategy.program(), ""),
        player,
        policy: policy(own),
        against: against.map(policy),
    }
}

fn compare(
    rules: &str,
    player: Player,
    own: &str,
    against: Option<&str>,
) -> Result<Comparison, Failure> {
    let mut strategy = strategy(rules, &[], exact());
    strategy.compare(&profile(&strategy, player, own, against))
}

#[test]
fn a_strategy_is_valued_against_its_best_reply() {
    // Random play of Kuhn poker is exploited by 1/2 and by 5/12, and is worth 1/8 against itself.
    for (player, own, against, value, optimum) in [
        (Player::First, "random", None, "-5/12", "-1/18"),
        (Player::Second, "random", None, "-1/2", "1/18"),
        (Player::First, "random", Some("random"), "1/8", "1/2"),
        (Player::First, "best", None, "-1/18", "-1/18"),
        (Player::First, "if a == 3 { bet; call }; check; fold", None, "-1/3", "-1/18"),
        (Player::Second, "if b == 3 { bet; call }; best", None, "1/18", "1/18"),
    ] {
        let compared =
            compare("kuhn", player, own, against).unwrap_or_else(|it| panic!("{}", it.diagnostic));
        let found = [compared.value, compared.optimum, compared.loss].map(|it| it.exact.unwrap());
        assert_eq!(
            found,
            [fraction(value), fraction(optimum), fraction(optimum) - fraction(value)],
            "{own}"
        );
    }
    assert_eq!(
        compare(DOORS, Player::First, "pick(1); stay", None).unwrap().value.exact,
        Some(fraction("1/3"))
    );
}

#[test]
fn a_strategy_keeps_its_player_when_the_seats_change_between_rounds() {
    let rules = LIARS.replace("SHOW", "show (mine, yours)");
    let [first, second] = [Player::First, Player::Second].map(|player| {
        let best = compare(&rules, player, "best", None).unwrap();
        assert_eq!(best.loss.exact, Some(fraction("0")));
        let mut strategy = strategy(&rules, &[], rounded());
        let sample =
            strategy.simulate(&profile(&strategy, player, "random", None), 4000, 1).unwrap();
        assert!(sample.agrees() && sample.mean < 0.2, "{sample:?}");
        best.value.exact.unwrap()
    });
    assert_eq!(first + second, fraction("1"));
}

#[test]
fn a_strategy_that_peeks_is_refused_with_both_plays() {
    let report = compare("kuhn", Player::First, "if a > b { bet; call }; check; fold", None)
        .unwrap_err()
        .diagnostic
        .to_string();
    assert!(
        report.contains("peeks") && report.contains("a=2 -> b=1") && report.contains("a=2 -> b=3"),
        "{report}"
    );
    assert!(
        compare("leduc", Player::Second, "best", Some("if yours == 3 { random }; best")).is_err()
    );
    assert!(compare("kuhn", Player::First, "if a > b or a < b { check; fold }", None).is_ok());
}

#[test]
fn a_deal_hides_the_other_hand_until_the_end() {
    let mut strategy = strategy("kuhn", &[], rounded());
    let start = question(strategy.program(), "");
    for seed in 0..20 {
        let mut deal = |entries: &[Option<String>]| {
            strategy.deal(&start, Player::Second, seed, entries).unwrap()
        };
        let (open, wrong, over) = (deal(&[]), deal(&[Some("raise".into())]), deal(&[None]));
        let card = &open.history["holding ".len()..][..1];
        assert_eq!((open.lines.len(), &open.lines[1]), (3, &format!("Only you see {card} (b).")));
        assert!(wrong.rejected.is_some() && wrong.accepted == 0 && wrong.lines == open.lines);
        assert!(over.decision.is_none() && over.lines.starts_with(&open.lines));
        let [.., hidden, result] = &over.lines[..] else { panic!() };
        assert!(hidden.starts_with("First saw ") && !hidden.contains(card), "{hidden}");
        assert!(
            card != "3"
                || result == "The game is over: you score 1."
                || result.ends_with("score 2."),
            "{result}"
        );
    }
}

fn efg(rules: &str) -> Result<String, Failure> {
    let (program, mut text) = (load(rules, &[]).program, String::new());
    write_efg(&program, &program.starts[0], &Budget::unlimited(), &mut |part| {
        text += part;
        true
    })?;
    Ok(text)
}

#[test]
fn the_tree_has_exact_chances_and_joins_what_a_side_cannot_tell_apart() {
    let rules = "sides a, b\ngoal lowest score\nstart p
        position p {
            let x = chance(1/3) seen by a
            a chooses in secret { go { a scores 1/2 } }
            if x { b chooses { l { end }; r { b scores 2; end } } }
            b chooses { r { a scores 1; end }; l { end } }
        }";
    let expected = r#"EFG 2 R "test.game" { "a" "b" }
""

c "" 1 "" { "false" 2/3 "true" 1/3 } 0
p "" 1 1 "1.1" { "go" } 0
p "" 2 1 "2.1" { "r" "l" } 0
t "" 1 "-3/2, 3/2" { -3/2, 3/2 }
t "" 2 "-1/2, 1/2" { -1/2, 1/2 }
p "" 1 2 "1.2" { "go" } 0
p "" 2 1 "2.1" { "r" "l" } 0
t "" 3 "3/2, -3/2" { 3/2, -3/2 }
t "" 2 "-1/2, 1/2" { -1/2, 1/2 }
"#;
    assert_eq!(efg(rules).unwrap(), expected);
    assert_eq!(efg("kuhn").unwrap().lines().filter(|it| it.starts_with('t')).count(), 30);
    let endless =
        efg("position p { choose { wait { goto p }; stop { win } } }\nstart p").unwrap_err();
    assert!(endless.diagnostic.message.contains("finite tree"));
}

/// A guess at the other's card decides who has the first go, in a duel where either may wait for ever.
const THEN_OPEN: &str = "players 2
    position guess {
        let x = d4 seen by you
        choose { say(n in 1 to 4) { show n == x; if n == x { goto duel }; pass duel } }
    }
    position duel { choose { wait { pass duel }; shoot { if chance(2/3) { win }; pass duel } } }
    start guess";

#[test]
fn every_study_goes_on_after_the_last_secret() {
    for (player, own, against, value, optimum) in [
        (Player::First, "best", None, "3/8", "3/8"),
        (Player::Second, "best", None, "5/8", "5/8"),
        (Player::First, "say(1); wait", None, "0", "3/8"),
        (Player::Second, "random", Some("say(1); wait"), "1", "1"),
        (Player::Second, "random", Some("best"), "5/14", "5/8"),
    ] {
        let compared = compare(THEN_OPEN, player, own, against)
            .unwrap_or_else(|it| panic!("{}", it.diagnostic));
        assert_eq!(
            [compared.value.exact, compared.optimum.exact],
            [value, optimum].map(|it| Some(fraction(it))),
            "{own}"
        );
        let mut strategy = strategy(THEN_OPEN, &[], rounded());
        let sample = strategy.simulate(&profile(&strategy, player, own, against), 4000, 1).unwrap();
        assert!((sample.mean - fraction(value).to_f64().value()).abs() < 0.03, "{sample:?}");
    }
    let mut strategy = strategy(THEN_OPEN, &[], rounded());
    let (start, mut wins) = (question(strategy.program(), ""), 0);
    for seed in 0..300 {
        let deal = strategy.deal(&start, Player::Second, seed, &vec![None; 40]).unwrap();
        assert!(deal.decision.is_none() && deal.lines.iter().any(|it| it.starts_with("At duel()")));
        wins += u32::from(deal.lines.last().unwrap() == "The game is over: you win.");
    }
    assert!((160..215).contains(&wins), "{wins}");
}

#[test]
fn a_name_is_told_only_if_it_gives_nothing_away() {
    let rules = "position p {
            let x = d2 seen by nobody
            let (same, heads, tails) = (5, 7, 7)
            show same
            if x == 1 { show heads } else { show tails }
            choose { go { win } }
        }
        start p";
    let mut strategy = strategy(rules, &[], rounded());
    let deal = strategy.deal(&question(strategy.program(), ""), Player::First, 1, &[]).unwrap();
    assert_eq!(deal.lines, ["At p().", "You see 5 (same).", "You see 7."]);
}
