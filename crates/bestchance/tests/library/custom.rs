//! Games that are written in Rust.

use std::collections::HashSet;
use std::sync::Mutex;
use std::thread::ThreadId;

use bestchance::{Error, ErrorKind, Game, Goal, Options, Rules, Solution, Turn};

/// A game whose position is a number.
struct Counting<F>(Goal, F);

impl<F: Fn(i64) -> Turn<i64>> Game for Counting<F> {
    type Position = i64;

    fn goal(&self) -> Goal {
        self.0
    }

    fn turn(&self, position: &i64) -> Turn<i64> {
        self.1(*position)
    }
}

fn solve(goal: Goal, turn: impl Fn(i64) -> Turn<i64> + Sync) -> Result<Solution, Error> {
    bestchance::solve(&Counting(goal, turn), 0, &Options::new().max_memory(32 << 20))
}

/// A walk round five places with a choice of dice, which scores on the way if the goal has scores.
fn ring(goal: Goal, at: i64) -> Turn<i64> {
    let has_opponent = matches!(goal, Goal::BeatOpponent | Goal::OutscoreOpponent);
    let is_scored = !matches!(goal, Goal::Win | Goal::BeatOpponent);
    let scored = |points, then| if is_scored { Turn::score(points, then) } else { then };
    let after = |face: i64| match (face, (at + face) % 5) {
        (1, _) if is_scored => Turn::score(at, Turn::end()),
        (1, _) => [Turn::lose, Turn::draw, Turn::win][at as usize % 3](),
        (_, next) if has_opponent => Turn::pass(next),
        (_, next) => Turn::goto(next),
    };
    let throw = |sides| Turn::roll((1..=sides).map(|face| (3, scored(face - 2, after(face)))));
    scored(7, Turn::choose([2, 3, 4].map(|sides| (format!("throw(sides={sides})"), throw(sides)))))
}

fn ring_rules(head: &str, is_scored: bool, onward: &str) -> Rules {
    let (first, each, ending) = match is_scored {
        true => ("score 7", "score face - 2", "score at; end"),
        false => ("", "", "if at % 3 == 0 { lose }; if at % 3 == 1 { draw }; win"),
    };
    let text = format!(
        "{head}
        position ring(at: 0 to 4) {{
            {first}
            choose {{
                throw(sides in 2 to 4) {{
                    let face = uniform(1, sides)
                    {each}
                    if face == 1 {{ {ending} }}
                    {onward} ring((at + face) % 5)
                }}
            }}
        }}
        start ring(0)"
    );
    Rules::from_text("ring.game", &text).unwrap()
}

#[test]
fn every_goal_agrees_with_the_rules_language() {
    for (goal, rules) in [
        (Goal::Win, ring_rules("", false, "goto")),
        (Goal::BeatOpponent, ring_rules("players 2", false, "pass")),
        (Goal::HighestScore, ring_rules("goal highest score", true, "goto")),
        (Goal::LowestScore, ring_rules("goal lowest score", true, "goto")),
        (Goal::OutscoreOpponent, ring_rules("players 2\ngoal highest score", true, "pass")),
    ] {
        let (game, exact) = (Counting(goal, |at| ring(goal, at)), Options::new().exact(true));
        let figures = |solution: &Solution| {
            let each = solution.moves().iter();
            let each = each.map(|it| (it.name().to_owned(), it.exact().cloned(), it.is_best()));
            (solution.exact().cloned().unwrap(), each.collect::<Vec<_>>())
        };
        let theirs = rules.solve(&exact).unwrap();
        assert_eq!(figures(&bestchance::solve(&game, 0, &exact).unwrap()), figures(&theirs));
        assert_eq!(theirs.moves().len(), 3);

        let rounded = bestchance::solve(&game, 0, &Options::new().precision(1e-15)).unwrap();
        assert!(rounded.lower() <= theirs.lower() && theirs.upper() <= rounded.upper(), "{goal:?}");
        assert!(rounded.upper() - rounded.lower() <= 2e-15 * rounded.value().abs().max(1.0));
        assert_eq!(rounded.exact(), None);
    }
}

#[test]
fn endless_play_is_worth_what_the_goal_says() {
    for (goal, value) in [
        (Goal::Win, 0.0),
        (Goal::BeatOpponent, 0.5),
        (Goal::HighestScore, f64::NEG_INFINITY),
        (Goal::LowestScore, f64::INFINITY),
        (Goal::OutscoreOpponent, 0.0),
    ] {
        assert_eq!(solve(goal, Turn::goto).unwrap().value(), value, "{goal:?}");
    }
}

#[test]
fn scores_that_cancel_get_more_digits() {
    let turn = |_| {
        let back = Turn::score(1, Turn::score(-i64::MAX, Turn::end()));
        Turn::score(i64::MAX, Turn::roll([(u64::MAX, back.clone()), (7, back), (0, Turn::win())]))
    };
    assert!((solve(Goal::HighestScore, turn).unwrap().value() - 1.0).abs() < 1e-9);
}

#[test]
fn a_mistake_is_reported_with_its_position() {
    let nested = |depth| (0..depth).fold(Turn::win(), |then, _| Turn::roll([(1, then)]));
    assert_eq!(solve(Goal::Win, |_| nested(1000)).unwrap().value(), 1.0);
    for (goal, turn, words) in [
        (Goal::Win, Turn::end(), "has no `score` or `end`"),
        (Goal::Win, Turn::pass(0), "has no `pass`"),
        (Goal::LowestScore, Turn::draw(), "finishes with `end`"),
        (Goal::Win, Turn::roll([(0, Turn::win())]), "a weight above 0"),
        (Goal::Win, Turn::choose::<String>([]), "a choice needs a move"),
        (Goal::Win, nested(1001), "may nest 1,000"),
        (Goal::OutscoreOpponent, Turn::score(1, Turn::goto(42)), "can score for ever"),
    ] {
        let error = solve(goal, |at| if at == 0 { Turn::goto(42) } else { turn.clone() });
        let report = error.unwrap_err().to_string();
        assert!(report.contains(words) && report.contains("42"), "{report}");
    }
}

/// Pig to 40, which notes the threads that ask for its turns.
struct Pig(Mutex<HashSet<ThreadId>>);

impl Game for Pig {
    type Position = (u32, u32, u32);

    fn goal(&self) -> Goal {
        Goal::BeatOpponent
    }

    fn turn(&self, &(me, you, pot): &Self::Position) -> Turn<Self::Position> {
        self.0.lock().unwrap().insert(std::thread::current().id());
        let after = |face| match face {
            1 => Turn::pass((you, me, 0)),
            _ if me + pot + face >= 40 => Turn::win(),
            _ => Turn::goto((me, you, pot + face)),
        };
        let hold = (pot > 0).then(|| ("hold", Turn::pass((you, me + pot, 0))));
        let roll = Turn::roll((1..=6).map(|face| (1, after(face))));
        Turn::choose([("roll", roll)].into_iter().chain(hold))
    }
}

#[test]
fn a_large_game_has_the_same_bounds_on_any_threads() {
    let theirs =
        Rules::load("pig").unwrap().parameter("target", 40).solve(&Options::new()).unwrap();
    let [one, three] = [1, 3].map(|threads| {
        let game = Pig(Mutex::default());
        let own = bestchance::solve(&game, (0, 0, 0), &Options::new().threads(threads)).unwrap();
        assert!(own.lower() <= theirs.upper() && theirs.lower() <= own.upper());
        ((own.lower(), own.upper()), game.0.into_inner().unwrap().len())
    });
    assert_eq!(one, (three.0, 1));
}

#[test]
fn a_game_without_end_meets_the_memory_limit() {
    assert_eq!(solve(Goal::Win, |at| Turn::goto(at + 1)).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
#[should_panic(expected = "the game's own")]
fn a_panic_in_the_game_reaches_the_caller() {
    let _ = solve(Goal::Win, |_| panic!("the game's own"));
}

#[test]
fn a_limit_on_a_later_rung_comes_with_the_bounds_of_the_one_before() {
    // Doubles miss this precision. The least memory in which they end is too little for longer numbers.
    let step = |at| Turn::roll([(1, Turn::lose()), (9999, Turn::goto(at + 1))]);
    let game = Counting(Goal::Win, |at| if at == 20_000 { Turn::win() } else { step(at) });
    let solve = |bytes, share| {
        bestchance::solve(&game, 0, &Options::new().max_memory(bytes).precision(share))
    };
    let bytes = (1..200).map(|it| it << 17).find(|&bytes| solve(bytes, 1e-9).is_ok()).unwrap();
    let (rough, error) = (solve(bytes, 1e-9).unwrap(), solve(bytes, 1e-15).unwrap_err());
    assert_eq!(error.bounds(), Some((rough.lower(), rough.upper())));
}

#[test]
fn a_solution_can_be_shared() {
    fn shareable<T: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {}
    shareable::<(Solution, bestchance::Move)>();
}
