//! Files that hold only the frontier of a game of several stages, and all that is asked of such a game.

use bestchance_engine::{
    Budget, BuiltIn, Datum, Figure, Method, Options, Policy, Results, Row, Stats, Strategy,
    StrategyProfile,
};
use bestchance_saved::Saved;
use bestchance_solver::{Numeral, Worth};

use crate::long_rows;
use crate::support::{Shelf, exact, games, rounded, with_stack};

fn pig() -> Shelf {
    let shelf = Shelf::new(BuiltIn::named("pig").unwrap().rules, &["target=20"]);
    shelf.save(rounded(), &Budget::unlimited()).unwrap();
    shelf
}

#[test]
fn a_file_stores_few_positions_and_answers_about_all() {
    let (shelf, budget, mut stored) = (pig(), Budget::unlimited(), 0);
    let mut saved = Saved::open(&shelf.file, &budget).unwrap();
    let count = |_, _| {
        stored += 1;
        Ok(())
    };
    saved.for_each_in_runs(&shelf.game.program, count).unwrap();
    // There is about one for each pair of scores, as the pot is 0 when a turn begins.
    assert!(stored < 21 * 21 && shelf.verify().unwrap().positions > 8 * stored, "{stored}");
    let question = shelf.question("turn(3, 7, 5)");
    assert_eq!(saved.look_up(&question.position), Ok(None));
    let answer = shelf.open().unwrap().ask(&question, rounded(), &budget).unwrap();
    let mut strategy = Shelf::new(BuiltIn::named("pig").unwrap().rules, &["target=20"])
        .game
        .strategy(rounded(), &budget)
        .unwrap();
    strategy.ask(&shelf.start()).unwrap();
    assert_eq!(answer.bounds, strategy.ask(&question).unwrap().bounds);
    assert!(answer.positions < 100, "{}", answer.positions);
}

#[test]
fn a_bound_of_the_frontier_that_is_moved_or_missing_is_found_out() {
    let place = "turn(me=4, you=6, pot=0)";
    for amount in [1e-8, -1e-8] {
        let shift = |end| match end {
            Numeral::Double(double) => Numeral::Double(double + amount),
            other => other,
        };
        let moved = |at: &str, worth: Worth<[Numeral; 2]>| {
            Some(if at == place { worth.map(|ends| ends.map(shift)) } else { worth })
        };
        pig().forge_runs(moved).assert_refused(&["is not secured"]);
    }
    let is_kept = |at: &str| at != place && at != "turn(me=6, you=4, pot=0)";
    pig()
        .forge_runs(|at, worth| is_kept(at).then_some(worth))
        .assert_refused(&["a cycle that has no bounds"]);
    pig().forge_runs(|_, worth| Some(worth)).verify().unwrap();
}

/// The places and the bounds of all rows, in order of their places.
fn rows(strategy: &mut Strategy) -> Vec<(String, [f64; 2])> {
    let (start, mut rows) = (strategy.program().starts[0].clone(), Vec::new());
    let add = |batch: &mut Vec<_>, row: &Row| {
        let place = format!("{} {:?} {:?} {:?}", row.position, row.data, row.line, row.player);
        batch.push((place, [row.value.bounds.lower(), row.value.bounds.upper()]));
    };
    let mut take = |mut batch| {
        rows.append(&mut batch);
        true
    };
    strategy.for_each_row(&start, &add, &mut take).unwrap();
    rows.sort_by(|a, b| a.0.cmp(&b.0));
    // A mix has a row for each of its moves, and there may be several best mixes.
    rows.dedup_by(|a, b| a.0 == b.0);
    rows
}

/// Whichever way ties are settled, the outcomes of best play must give the value.
fn assert_adds_up(stats: &Stats, rules: &str) {
    let value = stats.value.bounds.middle();
    if let Some(Results { win, draw, loss }) = &stats.results {
        let [win, draw, loss, endless] =
            [win, draw, loss, &stats.endless].map(|it| it.bounds.middle());
        assert!((win + draw + loss + endless - 1.0).abs() < 1e-8, "{rules}");
        assert!(win - 1e-8 < value && value < 1.0 - loss + 1e-8, "{rules}");
    }
    if let Some(score) = stats.score.as_ref().filter(|it| it.mean.is_some() && it.unlisted < 1e-11)
    {
        let term = |(score, chance): &(Datum, Figure)| match score {
            Datum::Number(score) => score.to_f64().value() * chance.bounds.middle(),
            _ => panic!("a score is a number"),
        };
        let mean: f64 = score.outcomes.iter().map(term).sum();
        assert!((mean - value).abs() < 1e-6 * value.abs().max(1.0), "{mean} {value}\n{rules}");
    }
}

#[test]
fn every_sink_agrees_with_one_task_on_random_games() {
    with_stack(|| {
        let mut saved = [0; 2];
        let usual = (0..games(60)).map(|seed| (seed, long_rows::rules(seed, seed % 4 > 0)));
        let urns = (0..games(24)).map(|seed| (2 * seed, long_rows::urn(seed + seed / 4)));
        for (seed, rules) in usual.chain(urns) {
            let method = [Method::Rows, Method::Positions][seed as usize % 2];
            let numbers =
                [rounded(), rounded(), Options { precision: 1e-15, ..rounded() }, exact()]
                    [seed as usize / 2 % 4];
            let (shelf, options) = (Shelf::new(&rules, &[]), Options { method, ..numbers });
            let new = |options, threads| {
                let budget = Budget::unlimited().with_threads(threads);
                Shelf::new(&rules, &[]).game.strategy(options, &budget).unwrap()
            };
            let mut whole = new(Options { method: Method::OneTask, ..numbers }, 1);
            let Ok(truth) = whole.ask(&shelf.start()) else {
                assert!(shelf.save(options, &Budget::unlimited()).is_err(), "{rules}");
                continue;
            };
            let files = [1, 2].map(|threads| {
                shelf.save(options, &Budget::unlimited().with_threads(threads)).unwrap();
                std::fs::read(&shelf.file).unwrap()
            });
            assert!(files[0] == files[1], "{rules}");
            let proved =
                shelf.verify().unwrap_or_else(|why| panic!("{why}\n{rules}")).roots.remove(0);
            assert!(
                !proved.bounds.is_below(&truth.bounds) && !truth.bounds.is_below(&proved.bounds),
                "{rules}"
            );
            assert_eq!(proved.exact, truth.exact, "{rules}");
            saved[seed as usize % 2] += 1;

            let known = rows(&mut whole);
            let read = shelf
                .open()
                .unwrap()
                .strategy(options, &Budget::unlimited().with_threads(2))
                .unwrap();
            let tables =
                [new(options, 1), new(options, 2), read].map(|mut strategy| rows(&mut strategy));
            assert!(
                tables[0] == tables[1]
                    && tables[0].len() == known.len()
                    && tables[2].len() == known.len(),
                "{rules}"
            );
            for (own, other) in tables.iter().flatten().zip(known.iter().cycle()) {
                assert!(
                    own.0 == other.0 && own.1[0] <= other.1[1] && other.1[0] <= own.1[1],
                    "{own:?} {other:?}\n{rules}"
                );
            }

            if let Ok(stats) = new(options, 2).stats(&StrategyProfile::best(shelf.start()), &[]) {
                assert_adds_up(&stats, &rules);
            }

            let random =
                StrategyProfile { policy: Policy::Random, ..StrategyProfile::best(shelf.start()) };
            let [own, other] = [&mut new(options, 2), &mut whole]
                .map(|it| it.compare(&random, 3).map(|it| it.value.bounds).ok());
            assert_eq!(own.is_some(), other.is_some(), "{rules}");
            assert!(
                own.zip(other).is_none_or(|(a, b)| !a.is_below(&b) && !b.is_below(&a)),
                "{rules}"
            );
        }
        assert!(saved.iter().all(|&count| count >= 10), "{saved:?}");
    });
}
