//! The tuned path on games that are large enough to take it, and to share it among threads.

use bestchance_engine::{Answer, Bounds, Budget, Options, Path, Solution};

use crate::support::{built_in, program, question, solve, start};

fn answer(rules: &str, settings: &[&str], at: &str, path: Path, budget: &Budget) -> Answer {
    let program = program(rules, settings);
    let question = if at.is_empty() { start(&program) } else { question(&program, at) };
    let mut solution =
        Solution::new(&program, Options { path, ..Options::default() }, budget).unwrap();
    solution.ask(&question).unwrap_or_else(|failure| panic!("{}", failure.diagnostic))
}

/// Those of the value, and of every move that is listed.
fn all_bounds(answer: &Answer) -> Vec<&Bounds> {
    let moves = answer.decision.iter().chain(&answer.after_rolling).flat_map(|it| &it.moves);
    moves.map(|each| &each.bounds).chain([&answer.bounds]).collect()
}

const YAHTZEE_CARD: &str = "turn([ones, fours, sixes, full_house, yahtzee], 30, false)";

#[test]
fn threads_change_no_bit() {
    for (game, settings, at) in [
        ("conquest", &["armies=90", "opponent=30,31,32"][..], ""),
        ("duel", &["red.hp=1500", "blue.hp=1500"], ""),
        ("pig", &["target=90"], ""),
        ("yahtzee", &[], YAHTZEE_CARD),
        ("ur", &["pieces=3"], ""),
        ("twenty48", &["size=3", "target=16"], ""),
    ] {
        let [alone, shared @ ..] = [1, 2, 5].map(|threads| {
            answer(
                built_in(game),
                settings,
                at,
                Path::Automatic,
                &Budget::unlimited().with_threads(threads),
            )
        });
        for other in &shared {
            assert_eq!(
                (all_bounds(other), other.positions),
                (all_bounds(&alone), alone.positions),
                "{game}"
            );
        }
    }
}

#[test]
fn every_move_agrees_with_the_walk() {
    for (game, settings, at) in [
        ("conquest", &["armies=40", "opponent=9,12,14"][..], ""),
        ("duel", &["red.hp=300", "blue.hp=400", "blue.speed=120"], ""),
        ("pig", &["target=40"], "turn(7, 21, 9)"),
        ("pig_solitaire", &[], ""),
        ("risk", &["attackers=60", "defenders=50", "defender_picks=true"], ""),
        ("yahtzee", &[], "turn([twos, chance], 57, true)"),
        ("ur", &[], ""),
    ] {
        let [walked, staged @ ..] = [Path::Hash, Path::Automatic, Path::Stages]
            .map(|path| answer(built_in(game), settings, at, path, &Budget::unlimited()));
        for other in &staged {
            assert_eq!(all_bounds(other).len(), all_bounds(&walked).len());
            for (own, known) in all_bounds(other).into_iter().zip(all_bounds(&walked)) {
                assert!(!own.is_below(known) && !known.is_below(own), "{game}: {own:?}, {known:?}");
            }
        }
    }
}

#[test]
fn finished_stages_are_dropped() {
    // The values of a million positions alone would not fit in the budget.
    for (game, settings, at) in [
        ("conquest", &["armies=130", "opponent=40,40,40"][..], ""),
        ("pig", &["target=150"], ""),
        ("yahtzee", &[], YAHTZEE_CARD),
    ] {
        let answer =
            answer(built_in(game), settings, at, Path::Automatic, &Budget::new(None, 12 << 20));
        assert!(answer.positions > 1_000_000, "{game}: {}", answer.positions);
    }
}

#[test]
fn a_lopsided_chance_is_not_taken_for_a_certainty() {
    let rules = built_in("risk");
    let likely =
        solve(&program(rules, &["attackers=900", "defenders=100"]), Path::Automatic).bounds;
    assert!(likely.lower() < 1.0 && likely.upper() == 1.0);
    let sure = "position p(x: 0 to 300, y: 0 to 300) {
            if x == 0 or y == 0 { win }
            if d3 == 1 { goto p(x - 1, y) }
            if d5 == 1 { goto p(300, y) }
            goto p(x, y - 1)
        }
        start p(300, 300)";
    for rules in [sure, &sure.replace("p(300, y)", "p(x - 1, y - 1)")] {
        let bounds = solve(&program(rules, &[]), Path::Automatic).bounds;
        assert_eq!((bounds.lower(), bounds.upper()), (1.0, 1.0));
    }
}

/// No short sample of play finds the one step that lowers `lap`.
#[test]
fn an_order_that_fails_late_is_found_out() {
    let rules = "position p(lap: 0 to 400, x: 0 to 60, again: bool) {
            if lap == 400 { if x > 30 { win }; lose }
            if lap == 397 and x == 59 and again { goto p(3, x, false) }
            goto p(lap + 1, max(0, min(60, x + d3 - 2)), again)
        }
        start p(0, 40, true)";
    let [walked, staged @ ..] =
        [Path::Hash, Path::Stages, Path::RowStages].map(|path| solve(&program(rules, &[]), path));
    for other in &staged {
        assert!((other.bounds.middle() - walked.bounds.middle()).abs() < 1e-12);
    }
    assert_eq!(staged[0].positions, walked.positions);
}

/// Rows would never end, or fill the memory, or roll 200 dice. Play reaches a few thousand positions.
#[test]
fn what_play_never_reaches_costs_little() {
    for rules in [
        "position shop(gold: 0 to 30, owned: set of 1 to 24) {
            if len(owned) == 3 and gold == 0 { win }
            choose {
                buy(item in 1 to 24) if gold >= 1 and item not in owned { goto shop(gold - 1, owned + [item]) }
                sell(item in owned) { if d2 == 1 { lose }; goto shop(min(30, gold + 1), owned - [item]) }
            }
        }
        start shop(3, set([]))",
        "position p(x: 0 to 100000000, lap: 0 to 2) {
            if x < 8000 { goto p(x + d6, lap) }
            if lap < 2 { goto p(0, lap + 1) }
            if x == 8000 { win } else { lose }
        }
        start p(0, 0)",
        "position p(pool: 1 to 200, a: 0 to 40, b: 0 to 40) {
            if a == 40 { win }
            if b == 40 { lose }
            if max(dice(pool, 6)) > 4 { goto p(1, a + 1, b) }
            goto p(min(pool + 1, b % 4 + 1), a, b + 1)
        }
        start p(1, 0, 0)",
    ] {
        let [own, walked] = [Path::Automatic, Path::Hash].map(|path| answer(rules, &[], "", path, &Budget::unlimited()));
        assert!(!own.bounds.is_below(&walked.bounds) && !walked.bounds.is_below(&own.bounds));
        assert!(own.positions == walked.positions && own.positions > 2048, "{}", own.positions);
    }
}
