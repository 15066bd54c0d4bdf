//! Games in which both players choose at once.

use serde_json::Value;

use crate::support::{assert_value, number, outputs, solve_rules, weights};

/// The first player scores `[[4, -1], [0, 1]]`. There is no saddle point, so either goal gives the
/// value 2/3, with rows in the shares 1 to 5 and columns 1 to 2. Each player has a third move that
/// is always worse.
fn matrix(players: &str, goal: &str, heads: &str) -> String {
    let worse = if goal == "highest" { -9 } else { 9 };
    let scores = if players == "players 2" { "score" } else { "red scores" };
    format!(
        "{players}; goal {goal} score
        const points = [[4, -1, -({worse})], [0, 1, -({worse})], [{worse}, {worse}, 0]]
        position p {{
            both choose {{ {heads} }}
            {scores} points[r][c]
            end
        }}
        start p"
    )
}

const UNLABELLED: &str = "row(r in 0 to 2); column(c in 0 to 2)";
const SECOND_FIRST: &str = "blue: column(c in 0 to 2); red: row(r in 0 to 2)";

#[track_caller]
fn assert_mix(moves: &Value, name: &str, expected: [f64; 3]) {
    let found = weights(moves);
    assert_eq!(found.len(), expected.len(), "{moves}");
    for (at, (found, expected)) in found.into_iter().zip(expected).enumerate() {
        assert_eq!(moves[at]["name"], format!("{name}={at})"));
        assert!((found - expected).abs() < 1e-9, "{moves}");
        assert_eq!(moves[at]["best"], expected > 0.0, "{moves}");
    }
}

#[test]
fn the_first_player_has_moves_and_the_other_has_opponent_moves() {
    for goal in ["highest", "lowest"] {
        for (players, heads) in [
            ("players 2", UNLABELLED),
            ("sides red, blue", UNLABELLED),
            ("sides red, blue", "red: row(r in 0 to 2); blue: column(c in 0 to 2)"),
            ("sides red, blue", SECOND_FIRST),
        ] {
            let answer = solve_rules(matrix(players, goal, heads), "").json(0);
            assert_value(&answer, 2.0 / 3.0);
            assert_mix(&answer["moves"], "row(r", [1.0 / 6.0, 5.0 / 6.0, 0.0]);
            assert_mix(&answer["opponent_moves"], "column(c", [1.0 / 3.0, 2.0 / 3.0, 0.0]);
            // Both lists are valued for the first player.
            for key in ["moves", "opponent_moves"] {
                assert!((number(&answer[key][0]["value"]) - 2.0 / 3.0).abs() < 1e-9, "{answer}");
            }
        }
    }
}

#[test]
fn both_mixes_in_plain_text() {
    insta::assert_snapshot!(outputs([
        solve_rules(matrix("players 2", "lowest", UNLABELLED), ""),
        solve_rules(matrix("sides red, blue", "lowest", SECOND_FIRST), ""),
    ]));
}

#[test]
fn an_open_choice_has_no_opponent_moves() {
    let answer =
        solve_rules("players 2; position p { choose { go { win } } }; start p", "").json(0);
    assert!(answer.get("opponent_moves").is_none(), "{answer}");
}

/// Each position is worth 1/1000. Rounds of improving the mixes approach that too slowly from above.
const ELUSIVE: &str = "
sides high, low
position a { low chooses { on { goto c }; stay { goto a } } }
position b {
    let heads = chance(1/2)
    if heads {
        low chooses {
            settle { if chance(1/3) { high wins } else { low wins } }
            stay { goto b }
        }
    }
    both choose { row(r in 0 to 1); column(k in 0 to 1) }
    if k == 0 { if r == 0 { goto a } else { goto b } }
    if r == 0 { draw } else { low wins }
}
position c {
    both choose { row(r in 0 to 1); column(k in 0 to 1) }
    if r == 0 { if k == 0 { low wins } else { goto c } }
    if k == 0 { goto b }
    if chance(1/1000) { high wins } else { low wins }
}
start b";

#[test]
fn bounds_that_cannot_be_closed_are_printed_with_both_mixes() {
    let at_the_matrix = "--at 'b() heads=false'";
    for options in ["", at_the_matrix] {
        let answer = solve_rules(ELUSIVE, options).json(3);
        assert!(answer["status"] == "limit" && answer.get("value").is_none(), "{answer}");
        let [lower, upper] = ["lower", "upper"].map(|key| number(&answer[key]));
        assert!((0.0009..=0.001).contains(&lower) && (0.001..0.0011).contains(&upper), "{answer}");
    }

    let answer = solve_rules(ELUSIVE, at_the_matrix).json(3);
    for mix in ["moves", "opponent_moves"].map(|key| weights(&answer[key])) {
        assert!(mix.len() == 2 && (mix[0] + mix[1] - 1.0).abs() < 1e-12, "{answer}");
    }

    let ended = solve_rules(ELUSIVE, at_the_matrix).end();
    assert_eq!(ended.status, 3);
    assert!(ended.stderr.contains("the bounds could not be brought closer"), "{}", ended.stderr);
    for part in [": between ", "high chooses unseen", "low chooses unseen"] {
        assert!(ended.stdout.contains(part), "no {part:?} in:\n{}", ended.stdout);
    }
}

#[test]
fn a_larger_precision_accepts_such_bounds() {
    assert_eq!(solve_rules(ELUSIVE, "--precision 1e-3").json(0)["status"], "solved");
}
