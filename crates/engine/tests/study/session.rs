use bestchance_engine::{
    Event, Next, Player, Prompt, Question, Reckoning, Seating, Session, Source, Strategy,
};

use crate::support::*;

pub fn seating(strategy: &Strategy) -> Seating {
    let start = strategy.program().starts[0].clone();
    Seating { start, user: Player::First, plays_opponent: false, rolls: false, seed: 1 }
}

pub fn after(strategy: &mut Strategy, entries: &[&str]) -> Session {
    let mut session = Session::new(strategy, seating(strategy)).unwrap();
    for entry in entries {
        session.enter(strategy, entry).unwrap_or_else(|failure| panic!("{}", failure.diagnostic));
    }
    session
}

pub fn place(session: &Session) -> (Player, &str) {
    let Prompt::Move { player, decision, .. } = session.prompt() else {
        panic!("{:?}", session.prompt())
    };
    (*player, &decision.place)
}

pub fn reckoning(session: &Session) -> &Reckoning {
    let Prompt::Over(reckoning) = session.prompt() else { panic!("{:?}", session.prompt()) };
    reckoning
}

#[test]
fn a_result_is_the_value_less_the_mistakes_plus_luck() {
    let mut game = rounded("last_throw", &["throws=2"]);
    let session = after(&mut game, &["6", "again", "2", "keep"]);
    let Reckoning { result, expected, mistakes, luck, .. } = reckoning(&session);
    assert_eq!(*result, fraction("2"));
    assert!(expected.contains(&fraction("17/4")) && mistakes.contains(&fraction("5/2")));
    assert!(luck.contains(&fraction("1/4")));
}

#[test]
fn a_bad_entry_changes_nothing_and_a_good_one_can_be_undone() {
    let mut pig = rounded("pig", &["target=12"]);
    let mut session = after(&mut pig, &["r", "5", "HOLD"]);
    assert_eq!(place(&session), (Player::Second, "turn(me=0, you=5, pot=0)"));
    let events = session.events().len();
    assert!(session.enter(&mut pig, "hold").is_err());
    session.enter(&mut pig, "roll").unwrap();
    for bad in ["7", "0", "roll", "", "3 3", "2.5"] {
        assert!(session.enter(&mut pig, bad).is_err(), "{bad}");
    }
    assert!(session.undo() && session.events().len() == events);
    assert!(session.undo());
    assert_eq!(place(&session), (Player::First, "turn(me=0, you=0, pot=5)"));
    assert!(session.undo() && session.undo() && !session.undo());
}

#[test]
fn real_dice_are_entered_as_they_fall() {
    let mut game = rounded("conquest", &["armies=6", "opponent=2,3"]);
    for entries in [&["attack 3", "1 6 4", "4, 5"][..], &["attack(stack = 3)", "[6, 4, 1] 5 4"]] {
        assert_eq!(place(&after(&mut game, entries)).1, "front(mine=5, theirs=[2, 2])");
    }
    let rules = "goal highest score
        words suit { hearts, spades }
        position deal {
            let hand = deal(2, [1, 1, 2, 3])
            let trump = draw([hearts, spades])
            score 2d6 + 100 * sum(hand) + if chance(1/3) and trump == spades { 1000 } else { 0 }
            end
        }
        start deal";
    let mut game = rounded(rules, &[]);
    for (entries, score) in
        [(["3 1", "Spades", "7", "yes"], "1407"), (["1 1", "hearts", "6 6", "no"], "212")]
    {
        assert_eq!(reckoning(&after(&mut game, &entries)).result, fraction(score));
    }
    assert!(after(&mut game, &[]).enter(&mut game, "3 3").is_err());
}

#[test]
fn the_opponents_hidden_move_stays_hidden() {
    let mut game = rounded(MATCHING, &[]);
    let seating =
        Seating { user: Player::Second, plays_opponent: true, rolls: true, ..seating(&game) };
    let mut session = Session::new(&mut game, seating).unwrap();
    let moves =
        |it: &Session| it.events().iter().filter(|it| matches!(it, Event::Move { .. })).count();
    assert_eq!((place(&session).0, moves(&session)), (Player::Second, 0));
    let outcomes = session.outcomes(&mut game, Some("show 2")).unwrap();
    let listed: Vec<_> =
        outcomes.iter().map(|it| format!("{} {}", it.reply.as_ref().unwrap(), it.chance)).collect();
    assert_eq!(listed, ["show(mine=1) 1", "show(mine=2) 1/2", "show(mine=2) 1/2"]);
    let of_all = session.outcomes(&mut game, None).unwrap();
    let played: Vec<_> = of_all.iter().map(|it| it.played.as_deref().unwrap()).collect();
    assert_eq!(played.iter().filter(|it| it.ends_with("=2)")).count(), outcomes.len());
    assert!(played.iter().any(|it| it.ends_with("=1)")));
    session.enter(&mut game, "show 1").unwrap();
    assert_eq!(moves(&session), 2);
    assert!(reckoning(&session).expected.contains(&fraction("2/3")));
}

#[test]
fn outcomes_have_exact_chances_and_say_who_moves_next() {
    let mut pig = rounded("pig", &["target=4"]);
    let outcomes = after(&mut pig, &[]).outcomes(&mut pig, Some("roll")).unwrap();
    let next = |pot, mover| Next::Play {
        place: format!("turn(me=0, you=0, pot={pot})"),
        movers: vec![mover],
    };
    let found: Vec<_> =
        outcomes.iter().map(|it| (it.chance.to_string(), it.ways.len(), it.next.clone())).collect();
    let sixth = || "1/6".to_owned();
    assert_eq!(
        found,
        [
            (sixth(), 1, next(0, Player::Second)),
            (sixth(), 1, next(2, Player::First)),
            (sixth(), 1, next(3, Player::First)),
            ("1/2".to_owned(), 3, Next::End(fraction("1"))),
        ]
    );
}

#[test]
fn endless_play_pauses() {
    let mut game = rounded("position round { goto round }\nstart round", &[]);
    let mut session = after(&mut game, &[]);
    session.enter_automatically(&mut game).unwrap();
    assert!(matches!(session.prompt(), Prompt::Paused));
}

#[test]
fn a_game_may_begin_at_any_decision_within_a_turn() {
    let rules = "goal highest score
        fn pair() { return (d6, d4) }
        position only {
            score 1000
            if d6 > 3 { score 5000 }
            let (a, b) = pair()
            let (ten, hundred) = (10, 100)
            let both_dice = a * ten + b
            if chance(1/2) {
                choose {
                    stop { end }
                    raise(n in 1 to 2) {
                        let extra = 2d6
                        choose { take { score extra + n * hundred }; leave { score 1 } }
                    }
                }
            }
            score both_dice
            end
        }
        start only";
    let mut game = rounded(rules, &[]);
    for (at, entries, expected, result) in [
        ("only a=3 b=2", &["raise 1", "5", "take"][..], "239", "137"),
        ("only a=6 b=1 n=1 extra=12", &["leave"], "173", "62"),
    ] {
        let Question { seen, .. } =
            Question::parse(game.program(), &Source::argument("at", at)).unwrap();
        let seating = seating(&game);
        let mut session = Session::seeing(&mut game, seating, seen).unwrap();
        assert!(!session.undo());
        entries.iter().for_each(|entry| session.enter(&mut game, entry).unwrap());
        assert!(reckoning(&session).expected.contains(&fraction(expected)), "{at}");
        assert_eq!(reckoning(&session).result, fraction(result), "{at}");
    }
}

#[test]
fn handing_over_the_dice_after_the_end_scores_nothing_twice() {
    let mut game = rounded("last_throw", &[]);
    let mut session = after(&mut game, &["4", "keep"]);
    session.delegate(&mut game, false, true).unwrap();
    assert_eq!(reckoning(&session).result, fraction("4"));
}
