//! `solve --at`.

use insta::assert_snapshot;

use crate::support::{assert_value, best_moves, bestchance, mistakes, moves, solve_rules};

#[test]
fn a_position_has_the_value_of_the_game_that_starts_there() {
    let started = bestchance("solve conquest -p armies=8 -p opponent=2,1,9").json(0);
    for place in [
        "front(8, [2, 1, 9])",
        "front(8,{9,2,1})",
        "front(mine=8, theirs=[1, 2, 9])",
        "front(theirs=[1, 2, 9], mine=8)",
        "front(8, theirs=[1, 2, 9])",
    ] {
        let answer = bestchance(&format!("solve conquest --at '{place}'")).json(0);
        assert_value(&answer, started["value"].as_f64().unwrap());
        assert_eq!(best_moves(&answer), best_moves(&started), "{place}");
    }
}

/// Two throws are worth 17/4, so with three left a 5 is kept and a 4 is not.
#[test]
fn a_decision_after_a_roll_names_what_it_sees() {
    for (die, value, best) in [(5, 5.0, "keep"), (4, 4.25, "again")] {
        let answer = bestchance(&format!("solve last_throw --at 'throwing(3) die={die}'")).json(0);
        assert_value(&answer, value);
        assert_eq!(best_moves(&answer), [best]);
        assert_value(&moves(&answer)[0], die.into());
        assert_value(&moves(&answer)[1], 4.25);
    }
}

#[test]
fn without_the_roll_the_whole_turn_is_valued() {
    let answer = bestchance("solve last_throw --at 'throwing(3)'").json(0);
    assert_value(&answer, 14.0 / 3.0);
    assert!(moves(&answer).is_empty());
}

#[test]
fn a_set_is_given_by_its_items() {
    let answer = bestchance("solve shut_the_box --at 'rolled({1, 2, 3}, 3)'").json(0);
    // Either way, one die must then show 3. With 1 and 2 open, it may also show them in turn.
    assert_value(&answer, 1.0 / 6.0 + 2.0 / 36.0);
    assert_eq!(moves(&answer).len(), 2);
}

#[test]
fn the_start_is_not_solved() {
    let rules = "position broken { if chance(2) { win }; lose }
                 position aside(n: 1 to 6) { if d6 <= n { win }; lose }
                 start broken";
    assert_value(&solve_rules(rules, "--at 'aside(2)'").json(0), 1.0 / 3.0);
}

#[test]
fn bad_positions() {
    let lines = [
        "conquest --at 'frnt(8, [2, 2, 9])'",
        "conquest --at 'front(8)'",
        "conquest --at 'front(8, [2, 2, 9]'",
        "conquest --at 'front(11, [2, 2, 9])'",
        "conquest --at 'front(8, [2, 9])'",
        "conquest --at 'front(8, their=[2, 2, 9])'",
        "conquest --at 'front(8, mine=8)'",
        "last_throw --at 'throwing(3) die=7'",
        "last_throw --at 'throwing(3) dye=5'",
    ];
    assert_snapshot!(mistakes(lines.map(|line| bestchance(&format!("solve {line}")))));
}
