//! No game is given up and solved again by another method.

use bestchance_compiler::Compiled;
use bestchance_engine::{Answer, Budget, Method, Options, Solution};
use bestchance_solver::{Game, Intervals, Ladder, Roots, Rung, Solver, Stop, with_solver};

use crate::support::{built_in, program, question};

/// A ring of rooms, each with a door to the same large game. Both moves tie in every room.
fn rooms(game: &str, start: &str) -> String {
    format!(
        "{game}
        position room(k: 0 to 3) {{
            choose {{
                round {{ goto room((k + 1) % 4) }}
                door {{ if uniform(1, 3 + 4 * k) <= k {{ goto race(0, 0) }}; goto race(0, 0) }}
            }}
        }}
        start {start}"
    )
}

/// Games of many stages, and of one task with a large SCC.
const RACES: [&str; 2] = [
    "position race(lap: 0 to 80, x: 0 to 80) {
        if lap == 80 { if chance(x / 97) { win }; lose }
        if d7 == 1 { goto race(lap, x // 2) }
        goto race(lap + 1, min(80, x + d3))
    }",
    "position race(lap: 0 to 80, x: 0 to 80) {
        if d7 == 1 { if chance((x + lap) / 197) { win }; lose }
        goto race((lap + d2) % 81, (x + d3) % 81)
    }",
];

fn answer_at(rules: &str, at: &str) -> Answer {
    let program = program(rules, &[]);
    let mut solution = Solution::new(&program, Options::default(), &Budget::unlimited()).unwrap();
    solution.ask(&question(&program, at)).unwrap()
}

#[test]
fn separate_solves_on_a_tied_cycle_are_one_solve() {
    for (race, start) in RACES.into_iter().flat_map(|it| [(it, "room(2)"), (it, "race(0, 0)")]) {
        let rules = rooms(race, start);
        let answers = [0, 1, 2, 3].map(|k| answer_at(&rules, &format!("room({k})")));
        let decisions = answers.each_ref().map(|it| it.decision.as_ref().unwrap());
        assert!(decisions.iter().all(|it| it.is_on_cycle && it.moves.iter().all(|it| it.best)));
        assert!(decisions.iter().any(|it| it.played().name == "door"), "{rules}");
        for (answer, decision) in answers.iter().zip(decisions) {
            assert!(answer.positions > 2048 && answer.positions == answers[0].positions);
            assert_eq!(decision.moves[0].bounds, decisions[0].moves[0].bounds, "{rules}");
        }
    }
}

#[test]
fn a_listed_tie_is_settled_as_by_a_solve_of_its_own() {
    // The hall leads to more than the rooms do, so that its solve has another schedule.
    let hall = "position hall { if d2 == 1 { goto room(d4 - 1) }; goto yard(0, 0) }
        position porch { goto room(1) }
        position yard(a: 0 to 300, b: 0 to 300) {
            if a + b > 290 { goto race(a % 3, b % 80) }
            goto yard(a + d3 - 1, b + d2)
        }";
    for race in RACES {
        let rules = rooms(&format!("{race}\n{hall}"), "hall");
        let (hall, porch) = (answer_at(&rules, "hall"), answer_at(&rules, "porch"));
        assert_eq!(hall.after_rolling.len(), 4);
        for listed in hall.after_rolling.iter().chain(&porch.decision) {
            let own = answer_at(&rules, &listed.place).decision.unwrap();
            assert_eq!(format!("{:?}", listed.moves), format!("{:?}", own.moves), "{rules}");
        }
    }
}

#[test]
fn a_tie_beyond_the_inferred_ranges_is_settled_in_one_layout() {
    let rules = "position room(k, far) {
            choose { round { goto room((k + 1) % 4, far) }; door { goto race(0, far) } }
        }
        position race(lap, x) {
            if lap == 80 { if chance((x % 97) / 97) { win }; lose }
            goto race(lap + 1, x + d3)
        }
        start room(0, 0)";
    let (program, budget) = (program(rules, &[]), Budget::unlimited());
    let inferred = |at| {
        let options = Options { explains: true, ..Options::default() };
        let mut solution = Solution::new(&program, options, &budget).unwrap();
        solution.ask(&question(&program, at)).unwrap().explanation.unwrap().ranges.len()
    };
    assert!(inferred("room(1, 0)") > 0 && inferred("race(0, 5000)") > 0);
    assert_eq!(inferred("room(1, 5000)"), 0);
}

/// The anchor of the position `at`, and a solver that has solved that position.
fn anchored(rules: &str, at: &str) -> (Option<String>, Solver<Intervals>) {
    let (program, budget) = (program(rules, &[]), Budget::unlimited());
    let mut game = Compiled::new(program.clone(), &budget).unwrap();
    let roots = Roots::of(vec![game.key(&question(&program, at).position)]);
    let mut solver = Solver::new(&game, Intervals, Options::default().policy(), &budget);
    let anchor = solver.solve_or_anchor(&mut game, &roots).unwrap().unwrap().pending;
    if let Some(anchor) = &anchor {
        assert_eq!(solver.effort(), 0);
        solver.solve(&mut game, &Roots { anchors: vec![anchor.clone()], ..roots }).unwrap();
    }
    (anchor.map(|key| program.show(&game.position(&key))), solver)
}

#[test]
fn a_tie_costs_no_second_solve() {
    for race in RACES {
        for (start, expected) in [("room(2)", "room(k=2)"), ("race(0, 0)", "room(k=0)")] {
            let (anchor, solver) = anchored(&rooms(race, start), "room(3)");
            assert_eq!(anchor.as_deref(), Some(expected));
            assert!(solver.findings().is_iterated, "cycles beyond the tie need no analysis");
            assert!(solver.effort() <= solver.positions() + 4, "{race}");
        }
    }
}

#[test]
fn a_cycle_that_play_must_leave_needs_no_anchor() {
    for at in ["turn(60, 70, 0)", "turn(60, 70, 9)"] {
        let (anchor, solver) = anchored(built_in("pig"), at);
        // The copy of the root's value counts too.
        assert_eq!((anchor, solver.effort()), (None, solver.positions() + 1));
    }
}

#[test]
fn a_loop_beyond_an_anchor_is_reported_from_the_position_asked_about() {
    let rules = "players 2; goal highest score
        position room(k: 0 to 3) { choose { round { goto room((k + 1) % 4) }; door if k == 1 { goto race(0, 0) } } }
        position race(lap: 0 to 80, x: 0 to 80) {
            if lap == 80 { if x == 80 { score 1; goto race(lap, x) }; end }
            goto race(lap + 1, max(0, min(80, x + d5 - 3)))
        }
        start race(0, 0)";
    let (program, budget) = (program(rules, &[]), Budget::unlimited());
    let mut solution = Solution::new(&program, Options::default(), &budget).unwrap();
    let report = solution.ask(&question(&program, "room(2)")).unwrap_err().diagnostic.to_string();
    assert!(report.contains("for ever") && report.contains("room(k=2)"), "{report}");
}

/// Rows along `x`, with a `trap` late in play. It reaches only even `x`.
fn trapped(place: u32, trap: &str) -> String {
    format!(
        "players 2; goal highest score
        position race(lap: 0 to 90, x: 0 to 400) {{
            if lap == 85 and x == {place} {{ {trap} }}
            if lap == 85 and x == 151 {{ score 1; goto race(lap, x) }}
            if lap == 90 {{ score 1; end }}
            goto race(lap + 1, max(0, min(400, x + 2 * d3 - 4)))
        }}
        start race(0, 200)"
    )
}

#[test]
fn the_play_to_a_void_in_rows_is_found_without_solving_again() {
    let solve = |rules: &str| {
        let (program, budget) = (program(rules, &[]), Budget::unlimited());
        let mut game = Compiled::new(program.clone(), &budget).unwrap();
        let policy = Options { method: Method::Rows, ..Options::default() }.policy();
        let (mut solver, roots) =
            (Solver::new(&game, Intervals, policy, &budget), Roots::of(game.starts()));
        let stop = solver.solve(&mut game, &roots).err();
        let play =
            Vec::from_iter(solver.trace().play().map(|key| program.show(&game.position(key))));
        // Another schedule would have been one of single positions.
        assert!(solver.staging().unwrap().share_in_rows > 0.5);
        (stop, play, solver.effort())
    };
    for trap in ["score 1 / (lap - 85); end", "score 1; goto race(lap, x)"] {
        let (harmless, _, effort) = solve(&trapped(181, trap));
        assert!(harmless.is_none());
        let (stop, play, spent) = solve(&trapped(180, trap));
        match stop.unwrap() {
            Stop::Fault(_) => assert!(trap.ends_with("end")),
            stop => assert!(matches!(stop, Stop::ScoringLoop(_)) && !trap.ends_with("end")),
        }
        assert_eq!([&play[0], &play[85]], ["race(lap=0, x=200)", "race(lap=85, x=180)"]);
        assert!(play.len() == 86 && spent <= effort, "{spent} against {effort}");
    }
}

#[test]
fn the_next_rung_takes_the_schedule_over() {
    // The last budget has no room for a copy of the schedule.
    for (method, bytes) in
        [(Method::Automatic, 1 << 30), (Method::Positions, 1 << 30), (Method::Positions, 1 << 20)]
    {
        let budget = Budget::new(None, bytes);
        let mut game = Compiled::new(program(built_in("pig"), &["target=50"]), &budget).unwrap();
        let (policy, start) = (Options { method, ..Options::default() }.policy(), game.starts());
        let solve = |game: &mut Compiled, ladder: &mut Ladder, roots: &[Vec<u64>]| {
            with_solver!(ladder, solver => {
                solver.solve(game, &Roots::of(roots.to_vec())).unwrap();
                let bounds = solver.settled(game, &roots[0]).unwrap().bounds(solver.arithmetic());
                (bounds, solver.explored())
            })
        };
        let [mut ladder, mut fresh] =
            [Rung::Doubles, Rung::Pairs].map(|rung| Ladder::new(&game, rung, policy, &budget));
        let (expected, explored) = solve(&mut game, &mut fresh, &start);
        drop(fresh);
        assert!(explored > 0 && solve(&mut game, &mut ladder, &start).1 == explored);
        ladder.climb(&game);
        let again = if bytes < 1 << 30 { explored } else { 0 };
        assert_eq!(solve(&mut game, &mut ladder, &start), (expected, again), "{method:?}");
        // Other roots need a schedule of their own.
        ladder.climb(&game);
        let other = [game.key(&question(game.program(), "turn(30, 35, 0)").position)];
        assert!(solve(&mut game, &mut ladder, &other).1 > 0);
    }
}
