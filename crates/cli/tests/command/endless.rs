//! Games in which a position can come round again.

use serde_json::Value;

use crate::support::{assert_value, best_moves, mistakes, moves, outputs, solve_rules, weights};

/// Every move ties, but only the door of room 2 ends the game.
const RING: &str = "
position room(n: 0 to 4) {
    choose {
        wait { goto room(n) }
        left { goto room((n + 4) % 5) }
        right { goto room((n + 1) % 5) }
        door if n == 2 { if chance(1/3) { win } else { lose } }
    }
}
start room(0)";

/// Every way to play on may fall into the pit, and stay there.
const PIT: &str = "
position edge { choose { jump { if chance(0.99) { end } else { goto pit } } } }
position pit { goto pit }
start edge";

const MILL: &str = "
param wage = 1
position mill { choose { work { score wage; goto mill }; leave { end } } }
start mill";

fn played(answer: &Value) -> &str {
    let played = moves(answer).iter().find(|each| each["weight"] == 1.0);
    played.unwrap_or_else(|| panic!("no move is played: {answer}"))["name"].as_str().unwrap()
}

#[test]
fn a_stall_that_ties_is_among_the_best_moves_but_is_not_played() {
    let answer = solve_rules(RING, "--at 'room(2)'").json(0);
    assert_value(&answer, 1.0 / 3.0);
    assert_eq!(best_moves(&answer), ["wait", "left", "right", "door"]);
    assert_eq!(weights(&answer["moves"]), [0.0, 0.0, 0.0, 1.0]);
}

#[test]
fn following_the_answers_from_any_position_ends_the_game() {
    let lowest = RING.replace("{ win } else { lose }", "{ score 3 }; end");
    let for_two = RING.replace("1/3", "2/3");
    for rules in [RING, &format!("goal lowest score{lowest}"), &format!("players 2{for_two}")] {
        let next = [0, 1, 2, 3, 4].map(|room| {
            match played(&solve_rules(rules, &format!("--at 'room({room})'")).json(0)) {
                "wait" => Some(room),
                "left" => Some((room + 4) % 5),
                "right" => Some((room + 1) % 5),
                _ => None,
            }
        });
        for room in 0..5 {
            let mut play = std::iter::successors(Some(room), |&room| next[room]);
            assert_eq!(play.nth(5), None, "from room {room}, by {next:?}:\n{rules}");
        }
    }
}

#[test]
fn a_player_stalls_when_a_draw_is_the_best_there_is() {
    let answer = solve_rules(format!("players 2{RING}"), "--at 'room(2)'").json(0);
    assert_value(&answer, 0.5);
    assert_ne!(played(&answer), "door");
}

#[test]
fn a_free_loop_does_not_escape_the_price_of_ending() {
    let rules = "
        goal lowest score
        position town(n: 0 to 1) {
            choose {
                stroll { if chance(1/2) { goto town(1 - n) } else { goto town(n) } }
                ferry { score 5 - 2 * n; end }
            }
        }
        start town(0)";
    for (place, advice) in [("town(0)", "stroll"), ("town(1)", "ferry")] {
        let answer = solve_rules(rules, &format!("--at '{place}'")).json(0);
        assert_value(&answer, 3.0);
        assert_eq!(played(&answer), advice);
    }
}

#[test]
fn an_infinite_score_is_a_string_with_a_note() {
    let never_ends = "no strategy is sure to end the game";
    let unbounded = "strategies that end the game can beat any score";
    for (goal, rules, options, value, note) in [
        ("lowest", PIT, "", "inf", never_ends),
        ("highest", PIT, "", "-inf", never_ends),
        ("highest", MILL, "", "inf", unbounded),
        ("lowest", MILL, "-p wage=-1", "-inf", unbounded),
    ] {
        let answer = solve_rules(format!("goal {goal} score{rules}"), options).json(0);
        assert_eq!((&answer["status"], &answer["note"]), (&"solved".into(), &note.into()));
        for key in ["value", "lower", "upper"] {
            assert_eq!(answer[key], value, "{answer}");
            assert_eq!(moves(&answer)[0][key], value, "{answer}");
        }
    }
    let finite = solve_rules(format!("goal lowest score{MILL}"), "").json(0);
    assert_value(&finite, 0.0);
    assert!(finite.get("note").is_none(), "{finite}");
}

#[test]
fn ties_and_infinite_scores_in_plain_text() {
    insta::assert_snapshot!(outputs([
        solve_rules(RING, "--at 'room(2)'"),
        solve_rules(format!("goal lowest score{PIT}"), ""),
        solve_rules(format!("goal highest score{PIT}"), ""),
        solve_rules(format!("goal highest score{MILL}"), ""),
        solve_rules(format!("goal lowest score{MILL}"), "-p wage=-1"),
    ]));
}

/// It takes 2^1101 - 2 tosses, which is 2.716597058098...e331.
#[test]
fn a_finite_score_may_be_beyond_the_doubles() {
    let rules = "
        goal lowest score
        position run(heads: 0 to 1100) {
            if heads == 1100 { end }
            score 1
            if chance(1/2) { goto run(heads + 1) } else { goto run(0) }
        }
        start run(0)";
    let answer = solve_rules(rules, "").json(0);
    let value = answer["value"].to_string();
    assert!(answer["value"].is_number() && answer.get("note").is_none(), "{answer}");
    assert!(value.starts_with("2.716597058") && value.ends_with("331"), "{answer}");
    assert_eq!((answer["lower"].as_f64(), answer["upper"].as_str()), (Some(f64::MAX), Some("inf")));
}

#[test]
fn two_players_may_not_score_for_ever() {
    let through_pass = "
position lobby { choose { enter { goto serve(0) } } }
position serve(side: 0 to 1) {
    choose {
        rally { score side; pass serve(1 - side) }
        stop { end }
    }
}
start lobby";
    let refused = |rules| solve_rules(format!("players 2; goal highest score{rules}"), "");
    insta::assert_snapshot!(mistakes([MILL, through_pass].map(refused)));
}

#[test]
fn a_start_that_only_goes_round_is_endless_play() {
    for rules in [
        "position p { goto p }; start p",
        "position p(n: 0 to 6) { goto p((n + 1) % 7) }; start p(0)",
        "position p(n) { goto p(if n < 9 { n + 1 } else { 5 }) }; start p(0)",
    ] {
        for (header, value) in
            [("", 0.0), ("players 2", 0.5), ("players 2; goal highest score", 0.0)]
        {
            let answer = solve_rules(format!("{header}\n{rules}"), "--timeout 20").json(0);
            assert!(answer["lower"] == value && answer["upper"] == value, "{rules}: {answer}");
            assert!(moves(&answer).is_empty(), "{answer}");
        }
        let answer = solve_rules(format!("goal lowest score\n{rules}"), "--timeout 20").json(0);
        assert_eq!(answer["value"], "inf", "{rules}");
    }
}
