//! How fields are declared changes no answer, and hardly the work.

use std::sync::Arc;

use bestchance_engine::{
    Answer, Axis, BUILT_IN, Budget, GameSpec, Options, Player, Program, Question, Seating, Session,
    Solution, Strategy,
};

use crate::rewording::{renamed, reversed, with_ranges};
use crate::support::{built_in, program, question, start};

fn explained(program: &Arc<Program>, question: &Question) -> Answer {
    let options = Options { explains: true, ..Options::default() };
    let answer = Solution::new(program, options, &Budget::unlimited()).unwrap().ask(question);
    answer.unwrap_or_else(|failure| panic!("{}", failure.diagnostic))
}

fn assert_agree(own: &Answer, other: &Answer) {
    assert!(!own.bounds.is_below(&other.bounds) && !other.bounds.is_below(&own.bounds));
}

/// Each of `others` has the value of `rules`, and takes at most half as many steps again.
fn assert_alike(rules: &str, others: &[String], settings: &[&str]) {
    let solve = |rules: &str| {
        let program = program(rules, settings);
        let answer = explained(&program, &start(&program));
        (answer.explanation.as_ref().unwrap().steps, answer)
    };
    let (steps, answer) = solve(rules);
    for other in others {
        assert_ne!(other, rules);
        let (own_steps, own) = solve(other);
        assert_agree(&own, &answer);
        assert!(
            2 * own_steps <= 3 * steps,
            "{own_steps} against {steps}: {:?}\n{other}",
            own.explanation
        );
    }
}

const PIG_FIELDS: &str = "me: 0 to target, you: 0 to target, pot: 0 to target";

#[test]
fn pig_takes_the_same_work_however_its_fields_are_declared() {
    let pig = built_in("pig");
    let reordered = |order: [usize; 3]| {
        let lists = [PIG_FIELDS, "you, me, 0", "me, you, pot + die", "you, me + pot, 0"];
        lists.iter().fold(pig.to_owned(), |rules, list| {
            let parts = Vec::from_iter(list.split(", "));
            rules.replace(
                &format!("({list})"),
                &format!("( {})", order.map(|at| parts[at]).join(", ")),
            )
        })
    };
    let mut others = Vec::from([[2, 0, 1], [0, 2, 1], [1, 0, 2], [2, 1, 0]].map(reordered));
    for fields in [
        "me, you, pot",
        "me: 0 to 1000000, you: -5000 to 5000, pot: 0 to 900",
        "me: 0 to target - 1, you, pot",
    ] {
        others.push(pig.replace(PIG_FIELDS, fields));
    }
    others.push(pig.replace("hold if pot > 0", "hold"));
    assert_alike(pig, &others, &["target=150"]);
}

#[test]
fn every_built_in_game_takes_about_the_same_work_however_its_fields_are_declared() {
    let mut failures = Vec::new();
    for game in BUILT_IN.iter().filter(|it| !program(it.rules, &[]).has_secrets()) {
        let settings: &[_] = match game.name {
            "conquest" => &["armies=60", "opponent=20,20,20"],
            "duel" => &["red.hp=900", "blue.hp=900"],
            "random_nim" => &["piles=14,14,14,14"],
            "risk" => &["attackers=300", "defenders=300"],
            "shut_the_box" => &["tiles=11"],
            _ => &[],
        };
        let rules = game
            .rules
            .replace("start turn(set(box)", "start turn(set([ones, sixes, yahtzee, chance])");
        let loose = |low: &str, high: &str| format!(": {low} - 70 to 20 * ({high}) + 500");
        let others = [
            reversed(&rules),
            renamed(&rules),
            with_ranges(&rules, |_, _| String::new()),
            with_ranges(&rules, loose),
        ];
        let solve = |rules: &str| {
            let program = program(rules, settings);
            explained(&program, &start(&program))
        };
        let steps = |answer: &Answer| answer.explanation.as_ref().unwrap().steps;
        let answer = solve(&rules);
        for (way, other) in ["reversed", "renamed", "free", "loose"].into_iter().zip(others) {
            let own = solve(&other);
            assert_agree(&own, &answer);
            // The survey of a small game may outweigh its solve.
            if steps(&own) > 2 * steps(&answer).max(150_000) {
                failures.push(format!(
                    "{} {way}: {} against {}",
                    game.name,
                    steps(&own),
                    steps(&answer)
                ));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn conquest_takes_the_same_work_without_its_ranges() {
    let conquest = built_in("conquest");
    let others = [
        ("mine: 1 to armies", "mine"),
        ("mine: 1 to armies", "mine: 0 to 99999"),
        (" of 0 to max(opponent)", ""),
    ];
    assert_alike(
        conquest,
        &others.map(|(old, new)| conquest.replace(old, new)),
        &["armies=90", "opponent=30,30,30"],
    );
}

#[test]
fn fields_are_matched_by_what_flows_into_them() {
    let rules = |names: [&str; 2]| {
        format!(
            "position aim(shots: 0 to 300, hits: 0 to 300) {{
                if hits > 100 {{ win }}
                if shots == 0 {{ lose }}
                choose {{ near {{ goto fire(shots - 1, hits, 3) }}; far {{ goto fire(shots - 1, hits, 5) }} }}
            }}
            position fire({0}: 0 to 300, {1}: 0 to 300, need: 3 to 5) {{
                if d6 > need {{ goto aim({0}, {1} + need - 2) }}
                goto aim({0}, {1})
            }}
            start aim(200, 0)",
            names[0], names[1]
        )
    };
    let orders = [["shots", "hits"], ["left", "tally"]].map(|names| {
        let program = program(&rules(names), &[]);
        let explanation = explained(&program, &start(&program)).explanation.unwrap();
        (explanation.stages, explanation.order, explanation.steps)
    });
    assert!(orders[0].0 > 100 && orders[0] == orders[1], "{orders:?}");
}

/// Only a long run of luck takes `purse` far, and it falls on the way. `{}` stands for its range.
const JACKPOT: &str = "goal highest score
    position spin(left: 0 to 60, streak: 0 to 60, luck: 0 to 60, purse{}) {
        if left == 0 { score purse; end }
        let face = d6
        if face == 1 + left % 6 {
            let prize = if streak == 20 and luck == 5 { 1000000 } else { 0 }
            goto spin(left - 1, streak + 1, luck, prize)
        }
        if face == 1 + (left + 3) % 6 { goto spin(left - 1, 0, luck + 1, min(purse + 1, 3)) }
        goto spin(left - 1, 0, luck, min(purse, 3))
    }
    start spin(40, 0, 0, 0)";

fn jackpot(range: &str) -> Arc<Program> {
    program(&JACKPOT.replace("{}", range), &[])
}

fn inferred(answer: &Answer) -> String {
    let facts = answer.explanation.as_ref().unwrap().facts();
    facts.into_iter().find(|fact| fact[0] == "Inferred").map(|[_, text]| text).unwrap_or_default()
}

#[test]
fn play_that_outgrows_an_inferred_range_gets_a_wider_one() {
    let (free, ranged) = (jackpot(""), jackpot(": 0 to 1000000"));
    let first = inferred(&explained(&free, &question(&free, "spin(3, 0, 0, 0)")));
    assert!(first.rsplit(' ').next().unwrap().parse::<u32>().unwrap() < 1000, "{first}");
    for at in ["spin(40, 0, 0, 0)", "spin(1, 20, 5, 0)", "spin(0, 0, 0, 777777)"] {
        assert_agree(
            &explained(&free, &question(&free, at)),
            &explained(&ranged, &question(&ranged, at)),
        );
    }
    assert!(explained(&free, &question(&free, "spin(1, 20, 5, 0)")).bounds.lower() > 166_666.0);
}

#[test]
fn a_value_beyond_the_declared_range_is_still_a_mistake() {
    let program = jackpot(": 0 to 999999");
    let mut solution = Solution::new(&program, Options::default(), &Budget::unlimited()).unwrap();
    let report = solution.ask(&start(&program)).unwrap_err().diagnostic.to_string();
    assert!(
        report.contains("1000000 is out of range for `purse`, which holds 0 to 999999"),
        "{report}"
    );
    assert!(report.contains("a play that gets there"), "{report}");
}

fn strategy() -> Strategy {
    let (spec, budget) =
        (GameSpec::of_text("test.game", &JACKPOT.replace("{}", "")).unwrap(), Budget::unlimited());
    spec.load(&budget).unwrap().strategy(Options::default(), &budget).unwrap()
}

#[test]
fn lists_maps_and_games_in_play_may_go_beyond_inferred_ranges() {
    let program = jackpot("");
    let questions = ["spin(2, 0, 0, 0)", "spin(0, 0, 0, -5000)", "spin(1, 20, 5, 0)"]
        .map(|at| question(&program, at));
    let mut solution = Solution::new(&program, Options::default(), &Budget::unlimited()).unwrap();
    for (answer, question) in solution.ask_all(&questions).into_iter().zip(&questions) {
        assert_agree(&answer.unwrap(), &explained(&program, question));
    }

    let axis = Axis::parse("--x", "streak=19,20").unwrap();
    let map = strategy().map(&questions[2], axis, None).unwrap();
    let values =
        Vec::from_iter(map.cells.iter().map(|cell| cell.as_ref().unwrap().bounds.lower().round()));
    assert_eq!(values, [0.0, 166_667.0]);

    let mut strategy = strategy();
    let start = questions[0].position.clone();
    let seating =
        Seating { start, user: Player::First, plays_opponent: false, rolls: false, seed: 0 };
    let mut session = Session::new(&mut strategy, seating).unwrap();
    session.jump(&mut strategy, &questions[2]).unwrap();
    assert_eq!(session.outcomes(&mut strategy, None).unwrap().len(), 3);
}
