//! Stages on games that are large enough to take it, and to share it among threads.

use bestchance_engine::{
    Answer, Bounds, Budget, Explanation, Loaded, Method, Options, Setting, Solution,
};
use bestchance_solver::{Game, Intervals, Policy, Roots, Solver};

use crate::support::{built_in, program, question, solve, start};

fn answer(rules: &str, settings: &[&str], at: &str, method: Method, budget: &Budget) -> Answer {
    let program = program(rules, settings);
    let question = if at.is_empty() { start(&program) } else { question(&program, at) };
    let mut solution =
        Solution::new(&program, Options { method, ..Options::default() }, budget).unwrap();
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
                Method::Automatic,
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
fn every_move_agrees_with_one_task() {
    for (game, settings, at) in [
        ("conquest", &["armies=40", "opponent=9,12,14"][..], ""),
        ("duel", &["red.hp=300", "blue.hp=400", "blue.speed=120"], ""),
        ("pig", &["target=40"], "turn(7, 21, 9)"),
        ("pig_solitaire", &[], ""),
        ("risk", &["attackers=60", "defenders=50", "defender_picks=true"], ""),
        ("yahtzee", &[], "turn([twos, chance], 57, true)"),
        ("ur", &[], ""),
    ] {
        let [whole, staged @ ..] = [Method::OneTask, Method::Automatic, Method::Positions]
            .map(|method| answer(built_in(game), settings, at, method, &Budget::unlimited()));
        for other in &staged {
            assert_eq!(all_bounds(other).len(), all_bounds(&whole).len());
            for (own, known) in all_bounds(other).into_iter().zip(all_bounds(&whole)) {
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
            answer(built_in(game), settings, at, Method::Automatic, &Budget::new(None, 12 << 20));
        assert!(answer.positions > 1_000_000, "{game}: {}", answer.positions);
    }
}

#[test]
fn a_lopsided_chance_is_not_taken_for_a_certainty() {
    let rules = built_in("risk");
    let likely =
        solve(&program(rules, &["attackers=900", "defenders=100"]), Method::Automatic).bounds;
    assert!(likely.lower() < 1.0 && likely.upper() == 1.0);
    let sure = "position p(x: 0 to 300, y: 0 to 300) {
            if x == 0 or y == 0 { win }
            if d3 == 1 { goto p(x - 1, y) }
            if d5 == 1 { goto p(300, y) }
            goto p(x, y - 1)
        }
        start p(300, 300)";
    for rules in [sure, &sure.replace("p(300, y)", "p(x - 1, y - 1)")] {
        let bounds = solve(&program(rules, &[]), Method::Automatic).bounds;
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
    let [whole, staged @ ..] = [Method::OneTask, Method::Positions, Method::Rows]
        .map(|method| solve(&program(rules, &[]), method));
    for other in &staged {
        assert!((other.bounds.middle() - whole.bounds.middle()).abs() < 1e-12);
    }
    assert_eq!(staged[0].positions, whole.positions);
}

/// Rows would never end, or fill the memory, or roll 200 dice. Play reaches a few thousand positions,
/// and both ends of each range, so that none can be narrowed.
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
            if x + lap == 0 and d2 == 1 { goto p(100000000, 2) }
            if x < 8000 { goto p(x + d6, lap) }
            if lap < 2 { goto p(0, lap + 1) }
            if x == 8000 { win } else { lose }
        }
        start p(0, 0)",
        "position p(pool: 1 to 200, a: 0 to 40, b: 0 to 40) {
            if a == 40 { win }
            if b == 40 { lose }
            if a + b == 0 and d2 == 1 { goto p(200, 40, 0) }
            if (a + b) % 2 == 1 and d9 == 1 { lose }
            if max(dice(pool, 6)) > 4 { goto p(1, a + 1, b) }
            goto p(min(pool + 1, b % 4 + 1), a, b + 1)
        }
        start p(1, 0, 0)",
    ] {
        let [own, whole] = [Method::Automatic, Method::OneTask].map(|method| answer(rules, &[], "", method, &Budget::unlimited()));
        assert!(!own.bounds.is_below(&whole.bounds) && !whole.bounds.is_below(&own.bounds));
        assert!(own.positions == whole.positions && own.positions > 2048, "{}", own.positions);
    }
}

/// The answers by whatever schedule suits `rules`, and by one task, which must agree.
fn explained(rules: &str, settings: &[&str]) -> Explanation {
    let (program, budget) = (program(rules, settings), Budget::unlimited());
    let [own, whole] = [Method::Automatic, Method::OneTask].map(|method| {
        let options = Options { method, explains: true, ..Options::default() };
        Solution::new(&program, options, &budget).unwrap().ask(&start(&program)).unwrap()
    });
    assert!(!own.bounds.is_below(&whole.bounds) && !whole.bounds.is_below(&own.bounds), "{rules}");
    *own.explanation.unwrap()
}

#[test]
fn large_tasks_are_cut_by_a_sum_that_falls_only_where_another_rises() {
    let rules = "param most = 1
        position fight(hp: 0 to most, foe: 0 to most, flasks: 0 to 1) {
            if hp == 0 { lose }
            if foe == 0 { win }
            choose {
                strike { if d2 == 1 { goto fight(hp // 2, foe, flasks) }; goto fight(hp - 1, foe - 1, flasks) }
                wait { if chance(hp * hp / (1 + hp * hp + foe * foe)) { goto fight(hp, foe - 1, flasks) }; goto fight(hp - 1, foe, flasks) }
                drink if flasks > 0 { goto fight(min(most, hp + 9), min(most, foe + 3), 0) }
            }
        }
        start fight(most, most, 1)";
    let [small, large] = ["most=60", "most=200"].map(|size| explained(rules, &[size]).stages);
    assert!(small == 2 && large > 200, "{small} and {large}");
}

#[test]
fn a_race_without_an_order_has_rows_along_the_opponents_score() {
    let rules = include_str!("../../../cli/benches/peers/rules/two_dice_pig.game");
    let tight = explained(rules, &["target=26"]).turns;
    for (old, new) in [
        ("", ""),
        ("hold if pot > 0", "hold"),
        (": 0 to target - 1", ""),
        ("0 to target - 1", "0 to 1000"),
    ] {
        let how = explained(&rules.replace(old, new), &["target=26"]);
        assert!(how.share_in_rows == 1.0 && !how.afterstates.is_empty(), "{how:?}");
        assert!(how.turns < 2 * tight, "{} against {tight}", how.turns);
    }
    assert!(explained(built_in("pig"), &["target=30"]).afterstates.is_empty());
}

/// Pig, with `oddity` first at the positions where `condition` holds.
fn odd_pig(condition: &str, oddity: &str) -> String {
    built_in("pig").replacen(
        "    choose {",
        &format!("if {condition} {{ {oddity} }}\nchoose {{"),
        1,
    )
}

const WAIT: &str = "choose { wait { goto turn(me, you, pot) }; on { } }";
const GUESS: &str = "both choose { a(x in 1 to 2); b(y in 1 to 2) }; if x == y { win }";

#[test]
fn an_odd_position_costs_one_task() {
    for oddity in [WAIT, GUESS] {
        let rules = odd_pig("me == 2 and you == 0 and pot == 5", oddity);
        // The values of half a million positions would not fit.
        let [alone, shared] = [1, 2].map(|threads| {
            let budget = Budget::new(None, 6 << 20).with_threads(threads);
            answer(&rules, &[], "", Method::Automatic, &budget)
        });
        assert_eq!(all_bounds(&alone), all_bounds(&shared));
        let [staged, whole] = [Method::Rows, Method::OneTask]
            .map(|method| answer(&rules, &["target=30"], "", method, &Budget::unlimited()).bounds);
        assert!(!staged.is_below(&whole) && !whole.is_below(&staged), "{staged:?}, {whole:?}");
    }
}

#[test]
fn a_move_that_stalls_is_not_played_at_the_position_asked_about() {
    let rules = odd_pig("pot == 5", WAIT);
    let found =
        answer(&rules, &["target=50"], "turn(2, 0, 5)", Method::Automatic, &Budget::unlimited());
    let decision = found.decision.unwrap();
    assert!(decision.is_on_cycle && decision.moves.iter().all(|it| it.best));
    assert_eq!(decision.played().name, "on");
}

#[test]
fn a_sure_win_beside_a_large_game_costs_no_more_than_the_game() {
    let rules = built_in("pig").replace(
        "start turn(0, 0, 0)",
        "position menu { choose { play { goto turn(0, 0, 0) }; gift { goto lucky(0) } } }
        position lucky(k: 0 to 1) { if d2 == 1 { win }; goto lucky(1 - k) }
        start menu",
    );
    let bounds = answer(&rules, &[], "", Method::Automatic, &Budget::new(None, 6 << 20)).bounds;
    assert_eq!((bounds.lower(), bounds.upper()), (1.0, 1.0));
}

#[test]
fn after_one_solve_advice_costs_a_few_tasks() {
    let card = "[ones, fours, sixes, full_house, yahtzee, chance]";
    for (game, settings, first, later) in [
        (
            "yahtzee",
            &[][..],
            format!("turn({card}, 30, false)"),
            [
                format!("rolling({card}, 30, false, [6, 6, 5, 4, 1], 2)"),
                "rolling([ones, sixes, full_house, yahtzee, chance], 42, false, [3, 3, 2, 2, 2], 0)"
                    .into(),
            ],
        ),
        ("pig", &[], "turn(0, 0, 0)".into(), ["turn(0, 0, 7)".into(), "turn(11, 20, 9)".into()]),
        (
            "conquest",
            &["armies=60", "opponent=20,21,22"],
            "front(60, [20, 21, 22])".into(),
            ["front(58, [20, 21, 22])".into(), "front(51, [22, 20, 12])".into()],
        ),
    ] {
        let settings_given = settings.iter().map(|it| Setting::parse("-p", it).unwrap()).collect();
        let budget = Budget::unlimited();
        let loaded = Loaded::new(game.as_ref(), settings_given, &budget).unwrap();
        let program = loaded.program.clone();
        let mut strategy = loaded.strategy(Options::default(), &budget).unwrap();
        let all = strategy.ask(&question(&program, &first)).unwrap().positions;
        for at in later {
            let before = strategy.effort();
            let advice = strategy.ask(&question(&program, &at)).unwrap();
            let effort = strategy.effort() - before;
            assert!(effort < all / 100, "{at}: {effort} of {all}");
            let afresh = answer(built_in(game), settings, &at, Method::Automatic, &budget);
            assert_eq!(all_bounds(&advice).len(), all_bounds(&afresh).len());
            for (own, known) in all_bounds(&advice).into_iter().zip(all_bounds(&afresh)) {
                assert!(!own.is_below(known) && !known.is_below(own), "{at}: {own:?}, {known:?}");
            }
        }
    }
}

#[test]
fn advice_from_a_frontier_does_not_stall() {
    let rules = "position step(n: 0 to 40, k: 0 to 300) {
            if n == 40 { if chance((k + 1) / 1000) { win }; lose }
            choose {
                on { goto step(n + 1, min(k + d6, 300)) }
                rest if n == 1 { goto room(n + 1, 0) }
            }
        }
        position room(n: 0 to 40, k: 0 to 300) {
            choose { wait { goto room(n, k) }; gamble { if chance(3/4) { win }; lose } }
        }
        start step(0, 0)";
    let (file, budget) = (tempfile::NamedTempFile::new().unwrap(), Budget::unlimited());
    std::fs::write(&file, rules).unwrap();
    let loaded = Loaded::new(file.path(), Vec::new(), &budget).unwrap();
    let program = loaded.program.clone();
    let mut strategy = loaded.strategy(Options::default(), &budget).unwrap();
    for (at, best) in [("step(0, 0)", "on"), ("step(1, 3)", "rest"), ("room(2, 0)", "gamble")] {
        let decision = strategy.ask(&question(&program, at)).unwrap().decision.unwrap();
        assert_eq!(decision.played().name, best);
    }
}

/// Play reaches only even `k`, and the scores cancel, so doubles miss the precision.
#[test]
fn a_gap_that_play_never_reaches_is_no_reason_to_give_up() {
    let rules = "sides a, b
        goal highest score
        position p(n: 0 to 62, k: 0 to 200) {
            if n == 62 { a scores -1000000000/3; end }
            if n == 61 { a scores 1000000000/3; goto p(62, k) }
            if n == 50 and k == 101 {
                both choose { x(i in 1 to 12); y(j in 1 to 12) }
                if i < j { goto p(n, 101) }
                if i == j { a scores 1 }
                end
            }
            goto p(n + 1, max(0, min(k + 2 * d3 - 4, 200)))
        }
        start p(0, 100)";
    let bounds = answer(rules, &[], "", Method::Automatic, &Budget::unlimited()).bounds;
    assert!(-1e-9 < bounds.lower() && bounds.upper() < 1e-9, "{bounds:?}");
}

#[test]
fn a_trap_that_play_never_reaches_leaves_the_rest_in_rows() {
    let rules = "goal lowest score
        position p(n: 0 to 100, k: 0 to 20000) {
            if n == 100 { if k == 10001 { goto trap(101, 0) }; end }
            score 1
            goto p(n + 1, max(0, min(k + 200 * d3 - 400, 20000)))
        }
        position trap(n: 0 to 101, k: 0 to 500) { if k > 0 { end }; score 1; goto trap(n, 0) }
        start p(0, 10000)";
    let found = answer(rules, &[], "", Method::Automatic, &Budget::unlimited());
    assert!((found.bounds.middle() - 100.0).abs() < 1e-9);
    // These are the cells of all rows. Had rows failed, a census would have found the 10,201 that play reaches.
    assert_eq!(found.positions, 101 * 20_001 + 501);
}

/// One task would keep all positions, which do not fit.
#[test]
fn phases_need_not_share_their_fields() {
    let rules = "position race(lap: 0 to 400, lead: 0 to 500) {
            if lap == 400 { goto duel(lead, 300) }
            goto race(lap + 1, min(500, lead + d3 - 1))
        }
        position duel(mine: 0 to 500, theirs: 0 to 300) {
            if mine == 0 { lose }
            if theirs == 0 { goto prize }
            if chance(3/7) { goto duel(mine, theirs - 1) }
            goto duel(mine - 1, theirs)
        }
        position prize { if chance(1/3) { lose }; win }
        start race(0, 0)";
    let known = answer(rules, &[], "", Method::OneTask, &Budget::unlimited()).bounds;
    let found = answer(rules, &[], "", Method::Automatic, &Budget::new(None, 2_000_000)).bounds;
    assert!(!found.is_below(&known) && !known.is_below(&found) && known.lower() > 0.1);
}

/// Wide turns with short keys are looked up in a cache, unless memory is short. Two games have self-loops.
#[test]
fn wide_turns_give_the_same_bounds_with_and_without_their_cache() {
    let waits = "players 2
        position table(heaps: bag[3] of 0 to 250) {
            choose {
                take(heap in heaps) if heap > 0 { pass table(replace(heaps, heap, heap - uniform(0, heap))) }
            } else { lose }
        }
        start table([30, 29, 27])";
    let stays = "players 2
        position p(a: 0 to 4000, b: 0 to 4000) {
            choose {
                x(k in 1 to a) { if chance(1/9) { lose }; pass p(a - k, b) }
                y(k in 1 to b) { if chance(1/8) { lose }; pass p(a, b - k) }
                z if a > 0 { if chance(1/2) { goto p(a, b) } else { pass p(a - 1, b) } }
            } else { lose }
        }
        start p(70, 70)";
    for rules in [&waits.replace("uniform(0, heap)", "uniform(1, heap)"), waits, stays] {
        let known = answer(rules, &[], "", Method::OneTask, &Budget::unlimited()).bounds;
        // Keys have 24 bits, so the cache's directory takes more than a sixteenth of the last budget.
        let budgets =
            [Budget::unlimited(), Budget::unlimited().with_threads(2), Budget::new(None, 24 << 20)];
        let [alone, shared, tight] =
            budgets.map(|it| answer(rules, &[], "", Method::Positions, &it).bounds);
        assert!(alone == shared && alone == tight, "{rules}");
        assert!(!alone.is_below(&known) && !known.is_below(&alone), "{rules}");
    }
}

#[test]
fn no_position_of_a_large_game_is_solved_before_its_schedule_is_made() {
    let program = program(built_in("conquest"), &["armies=40", "opponent=15,15,15"]);
    let budget = Budget::unlimited();
    let mut game = bestchance_compiler::Compiled::new(program, &budget).unwrap();
    let policy = Policy { method: Method::Automatic, precision: 1e-9, keeps_frontier: true };
    let (mut solver, roots) =
        (Solver::new(&game, Intervals, policy, &budget), Roots::of(game.starts()));
    solver.solve(&mut game, &roots).unwrap();
    assert!(solver.staging().is_some());
    assert_eq!(solver.effort(), solver.positions());
}

#[test]
fn a_later_question_may_need_what_the_first_could_not_reach() {
    let rules = "position p(t: 0 to 420, x: 0 to 1000) {
            if t == 0 { if x > 500 { win }; lose }
            if x == 501 { goto p(t - 1, 485 + d32) }
            choose {
                wait { goto p(t, x) }
                go {
                    if chance(1/2) { if x > 968 { win }; goto p(t - 1, x + 32) }
                    if x < 32 { lose }
                    goto p(t - 1, x - 32)
                }
            }
        }
        start p(420, 512)";
    let (spec, budget) =
        (bestchance_engine::GameSpec::of_text("test.game", rules).unwrap(), Budget::unlimited());
    let loaded = spec.load(&budget).unwrap();
    let program = loaded.program.clone();
    let mut strategy = loaded.strategy(Options::default(), &budget).unwrap();
    strategy.ask(&question(&program, "p(380, 512)")).unwrap();
    let bounds = strategy.ask(&question(&program, "p(400, 501)")).unwrap().bounds;
    assert!((bounds.middle() - 0.500_999_998_203).abs() < 1e-9, "{bounds:?}");
}
