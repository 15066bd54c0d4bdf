//! Games at the table, in the words of their rules.

use bestchance_engine::{Event, Player, Prompt, Question, Seating, Session, Strategy, wording};

use crate::session::{after, place, reckoning, seating};
use crate::support::*;

/// The label of the roll that is asked for, and what may be entered.
fn asked(session: &Session) -> (&str, &str) {
    let Prompt::Roll { label, expected, .. } = session.prompt() else {
        panic!("{:?}", session.prompt())
    };
    (label.as_deref().unwrap_or_default(), expected)
}

fn moves(session: &Session) -> Vec<&str> {
    let Prompt::Move { decision, .. } = session.prompt() else { panic!("{:?}", session.prompt()) };
    decision.moves.iter().map(|it| &*it.name).collect()
}

#[test]
fn labels_add_nothing_to_what_is_solved() {
    let plain = "fn two() { return d6 + d6 }
        position turn(n: 0 to 30) { if n > 17 { win }; if two() == 7 { lose }; goto turn(n + two()) }
        start turn(0)";
    let labelled = plain
        .replace("30) {", r#"30) as "{twice(n)} {1 // (n - n)}" {"#)
        .replace("if two()", r#"if (two() as "the test at {twice(n)}" naming {seven: 7})"#)
        + "\nfn twice(n) { return 2 * n }";
    let [mut plain, mut labelled] = [plain, &labelled].map(|rules| rounded(rules, &[]));
    assert_eq!(plain.program().functions.len(), labelled.program().functions.len());
    let [one, other] = [&mut plain, &mut labelled].map(|game| {
        let answer = game.ask(&Question::about(game.program().starts[0].clone())).unwrap();
        (answer.bounds.lower(), answer.bounds.upper(), answer.positions)
    });
    assert_eq!(one, other);
    // The position's label divides by zero, so play goes on without it.
    let session = after(&mut labelled, &[]);
    assert_eq!((session.label(), asked(&session).0), (None, "the test at 0"));
    assert_eq!(reckoning(&after(&mut labelled, &["Seven"])).result, fraction("0"));
}

#[test]
fn a_position_is_shown_from_the_users_side() {
    let mut pig = rounded("pig", &["target=20"]);
    let session = after(&mut pig, &["roll", "5", "hold", "roll"]);
    assert_eq!(session.label(), Some("You have 5, and the opponent 0. The pot is 0."));
    assert!(matches!(session.prompt(), Prompt::Roll { player: Some(Player::Second), .. }));
}

#[test]
fn a_labelled_roll_is_one_entry_by_its_result_or_by_its_dice() {
    let mut ur = rounded("ur", &["pieces=1"]);
    let first = after(&mut ur, &[]);
    assert_eq!(asked(&first), ("the total of the four dice", "a number from 0 to 4"));
    for (entry, roll) in [("2", 2), ("1", 1), ("1 0 1 1", 3), ("0110", 2)] {
        let session = after(&mut ur, &[entry]);
        assert!(place(&session).1.ends_with(&format!("roll={roll}")), "{entry}");
        let rolls = session.events().iter().filter(|it| matches!(it, Event::Roll { .. }));
        assert_eq!(rolls.count(), 1);
    }
    for bad in ["5", "1 0", "1 0 1", "10110", "1 0 2 1"] {
        assert!(first.clone().enter(&mut ur, bad).is_err(), "{bad}");
    }
}

#[test]
fn dice_and_moves_are_read_as_people_type_them() {
    let rules = "goal highest score
        words box { small_straight, large_straight, full_house }
        position turn {
            let hand = dice(5, 6)
            choose {
                keep(kept in subsets(hand)) { score sum(kept); end }
                fill(box in box) { score if box == large_straight { 40 } else { 0 }; end }
                pair(a in [1, 11], b in [1, 11]) { score 100 * a + b; end }
            }
        }
        start turn";
    let mut game = rounded(rules, &[]);
    for (entry, score) in [
        ("keep 566", "17"),
        ("k 6 6", "12"),
        ("large straight", "40"),
        ("fill Large Straight", "40"),
        ("large", "40"),
        ("keep none", "0"),
        ("pair a 1 b 11", "111"),
        ("pair 11 1", "1101"),
    ] {
        assert_eq!(
            reckoning(&after(&mut game, &["66541", entry])).result,
            fraction(score),
            "{entry}"
        );
    }
    for (before, bad) in
        [(&[][..], "6654"), (&[], "665411"), (&[], "66547"), (&["66541"], "pair 111")]
    {
        assert!(after(&mut game, before).enter(&mut game, bad).is_err(), "{bad}");
    }
}

#[test]
fn two_digits_are_a_sum_wherever_they_can_be_one() {
    let mut game = rounded("shut_the_box", &[]);
    for (entry, total) in [("11", 11), ("1 1", 2), ("3, 4", 7)] {
        assert!(
            place(&after(&mut game, &["two dice", entry])).1.ends_with(&format!("total={total})"))
        );
    }
    assert!(after(&mut game, &["two dice"]).enter(&mut game, "13").is_err());
}

#[test]
fn blackjack_is_followed_with_the_cards_that_a_player_sees() {
    let mut game = rounded("blackjack", &[]);
    let session = after(&mut game, &["6", "A", "k"]);
    assert_eq!(reckoning(&session).result, fraction("3/2"));
    assert_eq!(asked(&after(&mut game, &["Q 10 6"])).0, "whether the dealer has a blackjack");
    for last in ["19", "9", "4 5"] {
        let session = after(&mut game, &["Q 10 6", "no", "hit", "4", "stand", last]);
        assert_eq!(reckoning(&session).result, fraction("1"), "{last}");
    }

    // Both split hands are played before the dealer draws, and meet the same total.
    let split = ["6 8 8", "split", "J", "stand", "3", "double", "9"];
    assert_eq!(asked(&after(&mut game, &split)).0, "the dealer's last total");
    for (dealer, gain) in [("17", "3"), ("18", "2"), ("19", "1"), ("21", "-3"), ("bust", "3")] {
        let session = after(&mut game, &[&split[..], &[dealer]].concat());
        assert_eq!(reckoning(&session).result, fraction(gain), "{dealer}");
    }
    assert_eq!(reckoning(&after(&mut game, &["6 10 6", "hit", "K"])).result, fraction("-1"));
}

#[test]
fn a_roll_for_the_end_is_asked_for_as_soon_as_play_depends_on_it() {
    let rules = r#"players 2
        goal highest score
        fn bonus() { return d4 as "the bonus" at end }
        position first { score 10 * bonus(); pass second }
        position second { choose { go { score bonus() } }; if bonus() > 2 { goto third }; end }
        position third { choose { stop { end } } }
        start first"#;
    let mut game = rounded(rules, &[]);
    assert_eq!(asked(&after(&mut game, &["go"])).0, "the bonus");
    assert_eq!(reckoning(&after(&mut game, &["go", "2"])).result, fraction("18"));
    assert_eq!(reckoning(&after(&mut game, &["go", "3", "stop"])).result, fraction("27"));
}

#[test]
fn the_board_of_2048_lies_as_it_does_on_the_table() {
    let mut game = rounded("twenty48", &[]);
    let session = after(&mut game, &["2 3", "4", "2"]);
    assert_eq!(session.label(), Some("The board:\n  0  0\n  2  4"));
    assert_eq!(moves(&session), ["swipe(way=up)"]);
    let turned = after(&mut game, &["0 1", "2", "4"]);
    assert_eq!(moves(&turned), ["swipe(way=down)"]);
    let value = |it: &Session| match it.prompt() {
        Prompt::Move { decision, .. } => decision.played().bounds.middle(),
        _ => unreachable!(),
    };
    assert!((value(&session) - value(&turned)).abs() < 1e-12);
    let swiped = after(&mut game, &["2 3", "4", "2", "up"]);
    let Prompt::Roll { detail: Some(detail), .. } = swiped.prompt() else {
        panic!("no cell is asked for")
    };
    assert!(detail.starts_with("After the swipe:\n  2  4\n  0  0\nThe cells"), "{detail}");
    let next = after(&mut game, &["2 3", "4", "2", "up", "3", "2"]);
    assert_eq!(next.label(), Some("The board:\n  2  4\n  0  2"));
}

#[test]
fn every_built_in_game_can_be_played_to_its_end() {
    let small = |name| match name {
        "yahtzee" | "kuhn" | "leduc" | "liars_dice" => None,
        "pig" | "pig_solitaire" => Some(vec!["target=15"]),
        _ => Some(Vec::new()),
    };
    for game in bestchance_engine::BUILT_IN {
        let Some(settings) = small(game.name) else { continue };
        let mut strategy = rounded(game.name, &settings);
        for seed in 0..5 {
            play_to_the_end(&mut strategy, seed, game.name);
        }
    }
}

/// Each roll and position must have a label, and each result on offer must be accepted.
fn play_to_the_end(strategy: &mut Strategy, seed: u64, name: &str) {
    let seating = Seating { seed, ..seating(strategy) };
    let mut session = Session::new(strategy, seating).unwrap();
    while !matches!(session.prompt(), Prompt::Over(_)) {
        if let Prompt::Roll { label, choices, .. } = session.prompt().clone() {
            assert!(label.is_some_and(|it| it.contains(' ')), "{name}");
            for choice in choices {
                session.enter(strategy, &choice).unwrap();
                session.undo();
            }
        } else {
            assert!(session.label().is_some(), "{name}");
        }
        session.enter_automatically(strategy).unwrap();
    }
    assert_eq!(reckoning(&session).mistakes.upper(), 0.0, "{name}");
}

#[test]
fn the_slower_side_has_a_reply_to_all_that_the_faster_can_do() {
    let mut duel = rounded("duel", &["red.speed=1"]);
    let start = Question::about(duel.program().starts[0].clone());
    let (replies, is_all) = duel.replies(&start).unwrap();
    assert!(is_all);
    let first = duel.ask(&start).unwrap().decision.unwrap();
    for each in &first.moves {
        // No first move fells red, so its value is the mean of those of red's best replies.
        let own = replies.iter().filter(|it| it.after == wording::spoken(each));
        let mean: f64 =
            own.map(|it| it.chance.to_f64().value() * it.decision.played().bounds.middle()).sum();
        assert!((mean - each.bounds.middle()).abs() < 1e-9, "{}", each.name);
    }
    assert!(replies.iter().all(|it| it.decision.place.starts_with("red_replies")));
}
