//! Saved solutions, and their proof.

use std::path::Path;

use bestchance_engine::{BestPlay, Budget, Loaded, Options, save_target, verify};
use bestchance_saved::{Round, Saved, Writer};

use crate::support::{LIARS, exact, fraction, load, question, rounded};

const REPEATING: &str = "players 2
    position p { let x = d3 seen by you; choose { say(n in 1 to 3) { show x; if n == x { win }; pass p } } }
    start p";

fn save(rules: &str, options: Options, file: &Path) {
    let (loaded, target) = (load(rules, &[]), save_target(file, Path::new(""), &[]).unwrap());
    loaded.save(&question(&loaded.program, ""), options, &target, &Budget::unlimited()).unwrap();
}

fn rows(loaded: Loaded, options: Options) -> Vec<String> {
    let BestPlay::Secret(mut strategy) = loaded.best_play(options, &Budget::unlimited()).unwrap()
    else {
        panic!()
    };
    let (start, mut rows) = (question(strategy.program(), ""), Vec::new());
    strategy
        .for_each_row(&start, &mut |row| {
            rows.push(serde_json::to_string(&row).unwrap());
            true
        })
        .unwrap();
    rows
}

#[test]
fn a_file_gives_the_strategy_that_was_saved_and_is_proved() {
    let (folder, liars) =
        (tempfile::tempdir().unwrap(), LIARS.replace("SHOW", "show (mine, yours)"));
    let (file, rough) =
        (folder.path().join("game.solution"), Options { precision: 1e-2, ..rounded() });
    for (rules, options) in [
        ("kuhn", exact()),
        ("leduc", rounded()),
        ("leduc", rough),
        (&liars, exact()),
        (&liars, rounded()),
        (REPEATING, rounded()),
    ] {
        save(rules, options, &file);
        let saved = Loaded::new(&file, Vec::new(), &Budget::unlimited()).unwrap();
        let (read, solved) = (rows(saved, options), rows(load(rules, &[]), options));
        assert!(read == solved && !read.is_empty(), "{rules}");
        let proof =
            verify(&file, &Budget::unlimited()).unwrap_or_else(|it| panic!("{}", it.diagnostic));
        assert_eq!((proof.trusted, proof.roots[0].exact.is_some()), (0, options.exact));
    }
}

#[test]
fn a_rough_file_is_solved_again_for_a_finer_question() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("game.solution");
    save("kuhn", Options { precision: 0.1, ..rounded() }, &file);
    let mut saved = Loaded::new(&file, Vec::new(), &Budget::unlimited()).unwrap();
    let answer = saved.ask(&question(&saved.program, ""), exact(), &Budget::unlimited()).unwrap();
    assert_eq!(answer.exact, Some(fraction("-1/18")));
}

#[test]
fn a_forged_file_is_refused() {
    type Forgery = fn(&mut Vec<Round>);
    let forgeries: [(&str, Forgery, &str); 7] = [
        ("kuhn", |it| it[0].ends[0] = fraction("-1/19"), "does not secure the lower bound"),
        ("kuhn", |it| it[0].ends[1] = fraction("-1/17"), "does not secure the upper bound"),
        ("kuhn", |it| it[0].ends = [fraction("-1"), fraction("1")], "miss its precision"),
        (
            "kuhn",
            |it| {
                it[0].plays[1]
                    .iter_mut()
                    .for_each(|it| it.1 = vec![(it.1[0].0.clone(), fraction("1"))])
            },
            "is wrong",
        ),
        ("kuhn", |it| it[0].plays[0][0].1[0].1 += fraction("1"), "it has no mix at"),
        ("kuhn", Vec::clear, "lacks the round"),
        (REPEATING, |it| it[0].ends = [fraction("7/10"), fraction("7/10")], "does not secure"),
    ];
    let (folder, budget) = (tempfile::tempdir().unwrap(), Budget::unlimited());
    let file = folder.path().join("game.solution");
    for (rules, forge, message) in forgeries {
        save(rules, rounded(), &file);
        let mut saved = Saved::open(&file, &budget).unwrap();
        let mut rounds = saved.rounds(&mut budget.account()).unwrap();
        forge(&mut rounds);
        let target = save_target(&file, Path::new(""), &[]).unwrap();
        let mut writer = Writer::new(&target, saved.head(), Vec::new(), &budget).unwrap();
        rounds.iter().for_each(|round| writer.add_round(round).unwrap());
        writer.finish().unwrap();
        let report = verify(&file, &budget).unwrap_err().diagnostic.message;
        assert!(report.contains(message), "{report}");
    }
}

#[test]
fn values_after_the_last_secret_are_solved_again_to_be_checked() {
    let rules = "position p { let x = d2 seen by nobody; choose { say(n in 1 to 2) { show x; goto walk(if n == x { 2 } else { 1 }) } } }
        position walk(n) { if n == 0 { lose }; if n == 3 { win }; choose { look { goto walk(n) }; step { goto walk(n + 2 * d2 - 3) } } }
        start p";
    let (folder, budget) = (tempfile::tempdir().unwrap(), Budget::unlimited());
    let file = folder.path().join("game.solution");
    for options in [rounded(), exact()] {
        save(rules, options, &file);
        let proof = verify(&file, &budget).unwrap_or_else(|it| panic!("{}", it.diagnostic));
        assert!(proof.trusted == 2 && proof.roots[0].bounds.contains(&fraction("1/2")));
    }
    let mut saved = Saved::open(&file, &budget).unwrap();
    let rounds = saved.rounds(&mut budget.account()).unwrap();
    let target = save_target(&file, Path::new(""), &[]).unwrap();
    let mut writer = Writer::new(&target, saved.head(), Vec::new(), &budget).unwrap();
    for round in rounds {
        writer.add_round(&Round { ends: [fraction("1/2"), fraction("1/2")], ..round }).unwrap();
    }
    writer.finish().unwrap();
    assert!(verify(&file, &budget).unwrap_err().diagnostic.message.contains("do not hold"));
}
