use bestchance_engine::{
    Axis, Budget, Fastest, Figure, Goal, Grid, Loaded, Options, Prime, Question, Reached, Shown,
    Solution, Strategy, Sweep, first_to_reach, save_target,
};

use crate::support::*;

fn axis(text: &str) -> Axis {
    Axis::parse("--over", text).unwrap()
}

#[test]
fn an_axis_lists_values_and_ranges() {
    for (text, values) in [
        ("n=1..3", &["1", "2", "3"][..]),
        ("n = 3 to 1, 7", &["3", "2", "1", "7"]),
        ("p=0..0.35 by 0.1", &["0", "0.1", "0.2", "0.3"]),
        ("p=-1/3..1/3 by 1/3", &["-1/3", "0", "1/3"]),
        ("o=[2, 2],[1 to 3],\"a,b\"", &["[2, 2]", "[1 to 3]", "\"a,b\""]),
    ] {
        assert_eq!(axis(text).values, values);
    }
    for bad in ["n=", "n=1,,2", "n=a..b", "n=1..2 by 0", "n=0..1e15", "n=1/0..2"] {
        assert!(Axis::parse("--over", bad).is_err(), "{bad}");
    }
}

#[test]
fn a_map_has_what_each_question_gives() {
    // The first map solves the game, and the later ones read its frontier.
    let mut pig = rounded("pig", &["target=30"]);
    let mut alone = Solution::new(pig.program(), Options::default(), &Budget::unlimited()).unwrap();
    for you in [20, 3, 11] {
        let at = question(&pig, &format!("turn(0, {you}, 0)"));
        let map = pig.map(&at, axis("me=0..28 by 7"), Some(axis("pot=1..25 by 12"))).unwrap();
        for (place, cell) in map.cells.iter().enumerate() {
            let [(_, me), (_, pot)] = map.coordinates(place)[..] else { panic!() };
            match (cell, alone.ask(&question(&pig, &format!("turn({me}, {you}, {pot})")))) {
                (Ok(cell), Ok(answer)) => {
                    assert!((cell.bounds.middle() - answer.bounds.middle()).abs() < 1e-9);
                    assert_eq!(cell.best.as_ref(), Some(&answer.decision.unwrap().played().name));
                }
                (cell, answer) => assert!(cell.is_err() && answer.is_err()),
            }
        }
    }
}

#[test]
fn a_named_roll_can_be_an_axis() {
    let mut game = rounded("last_throw", &[]);
    let map =
        game.map(&question(&game, "throwing(1)"), axis("die"), Some(axis("left=2..3"))).unwrap();
    let letters = map.cells.iter().map(|cell| &cell.as_ref().unwrap().best.as_ref().unwrap()[..1]);
    assert_eq!(letters.collect::<String>(), "aaakkkaaaakk");
    assert!(map.svg(Shown::Move).contains(">again</text>"));
}

#[test]
fn a_sweep_keeps_its_good_cells_and_settles_a_tie_with_the_goal() {
    let rules = "param n = 1
        param cap = 9
        require n >= 0, \"too few\"
        position roll { if d10 <= min(n, cap) { win } else { lose } }
        start roll";
    let axes = (axis("n=-1..9"), Some(axis("cap=2,9")));
    let sweep = Sweep::new(family(rules, &[]), axes, None, Options::default()).unwrap();
    let budget = Budget::unlimited().with_threads(2);
    let table = sweep.run(&budget, &|| {}).unwrap();
    assert_eq!(table.cells.iter().filter(|cell| cell.is_err()).count(), 2);
    assert!(table.cells[19].as_ref().unwrap().bounds.contains(&fraction("7/10")));
    let reached = sweep.first_to_reach(
        &table,
        &Goal::AtLeast(Figure::exactly(&Goal::number("30%").unwrap())),
        &budget,
    );
    assert_eq!(reached, [None, Some(15)].map(|cell| Reached { cell, is_sure: false }));
}

#[test]
fn many_questions_get_the_answers_that_each_gets_alone() {
    let usual = Options::default();
    let modular = Options { prime: Prime::new(1_000_000_007), ..usual };
    for options in [usual, modular, Options { exact: true, ..usual }] {
        let pig = rounded(
            "pig",
            &[if options.exact || options.prime.is_some() { "target=9" } else { "target=40" }],
        );
        let places = ["turn(1, 2, 3)", "turn(9, 0, 9)", "turn(0, 0, 0)", "turn(0, 0, 0) die=1"];
        let questions = places.map(|at| question(&pig, at));
        let mut solution = Solution::new(pig.program(), options, &Budget::unlimited()).unwrap();
        for (answer, question) in solution.ask_all(&questions).into_iter().zip(&questions) {
            match (answer, solution.ask(question)) {
                (Ok(answer), Ok(alone)) => {
                    assert!((answer.bounds.middle() - alone.bounds.middle()).abs() < 1e-9);
                    assert_eq!((answer.exact, answer.residue), (alone.exact, alone.residue));
                }
                (answer, alone) => assert!(answer.is_err() && alone.is_err()),
            }
        }
    }
}

fn rows(strategy: &mut Strategy) -> Vec<String> {
    let (start, mut rows) = (strategy.program().starts[0].clone(), Vec::new());
    let add = |batch: &mut Vec<String>, row: &bestchance_engine::Row| {
        let data: Vec<_> = row.data.iter().flatten().map(ToString::to_string).collect();
        batch.push(format!(
            "{} {:?} {:?} {:.9}",
            data.join(" "),
            row.player,
            row.name,
            row.value.bounds.middle()
        ));
    };
    let visited = strategy.for_each_row(&start, &add, &mut |mut batch| {
        rows.append(&mut batch);
        true
    });
    visited.unwrap();
    rows.sort();
    rows
}

#[test]
fn rows_leave_out_what_play_cannot_reach() {
    let mut pig = rounded("pig", &["target=4"]);
    pig.ask(&question(&pig, "turn(1, 1, 1)")).unwrap();
    let rows = rows(&mut pig);
    // Scores are 0, 2 or 3. Only with none is there room for a pot, of 2 or 3.
    assert_eq!(rows.len(), 3 * 3 + 3 * 2);
    assert!(rows.iter().all(|row| !row[..5].contains('1')), "{rows:?}");
}

#[test]
fn a_saved_solution_gives_the_same_rows_and_figures() {
    let (folder, budget) = (tempfile::tempdir().unwrap(), Budget::unlimited());
    for (game, setting) in [("pig", "target=12"), ("goofspiel", "cards=3"), ("ur", "pieces=1")] {
        let (file, loaded) = (
            folder.path().join(game),
            family(game, &[setting]).load(&[], &Budget::unlimited()).unwrap(),
        );
        let (start, target) =
            (loaded.program.starts[0].clone(), save_target(&file, game.as_ref(), &[]));
        loaded
            .save(&Question::about(start), Options::default(), &target.unwrap(), &budget)
            .unwrap();
        let saved = Loaded::new(&file, Vec::new(), &budget).unwrap();
        let mut both =
            [saved.strategy(Options::default(), &budget).unwrap(), rounded(game, &[setting])];
        assert_eq!(rows(&mut both[0]), rows(&mut both[1]));
        let [recalled, solved] =
            both.map(|mut it| it.stats(&best(&it), &[]).unwrap().length.unwrap());
        assert_near(&recalled.positions_played, solved.positions_played.bounds.middle());
    }
}

#[test]
fn a_grid_has_any_number_of_axes_and_only_cells_on_the_edge_of_a_goal_are_solved_again() {
    let rules = "param a = 0; param b = 0; param c = 0
        position roll { if uniform(1, 1000) <= 100 * a + 10 * b + c { win } else { lose } }
        start roll";
    let grid = Grid::new(["a=0..2", "b=0..3", "c=0..4"].map(axis).into(), Fastest::Last).unwrap();
    assert_eq!((grid.cells(), grid.steps(27)), (60, vec![1, 1, 2]));
    let sweep = Sweep::over(family(rules, &[]), (grid, "test"), None, Options::default());
    let (budget, mut again) = (Budget::unlimited(), Vec::new());
    let end = |text| Figure::exactly(&fraction(text));
    let goals = [Goal::AtLeast(end("1115/10000")), Goal::AtMost(end("112/1000"))];
    let known = |place| {
        sweep.solve(place, &budget).map(|it| Some(Figure { bounds: it.bounds, exact: None }))
    };
    let exactly = |place| (again.push(place), sweep.solve_exactly(place, &budget)).1;
    assert_eq!(first_to_reach(0..60, &goals, known, exactly).unwrap(), Some(27));
    assert_eq!(again, [27]);

    let grid = |names: [&str; 2]| Grid::new(names.map(axis).into(), Fastest::First);
    assert!(grid(["red=1", "red.hp=2"]).is_ok() && grid(["redder=1", "red=2"]).is_ok());
    assert!(grid(["red.hp=1", "red=2"]).unwrap_err().message.contains("is a part of"));
}
