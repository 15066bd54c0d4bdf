//! Whatever is saved must verify, and must answer as a solve does.

use std::time::Instant;

use bestchance_engine::{
    Answer, BUILT_IN, Budget, BuiltIn, Cause, Failure, Keep, Loaded, Options, Question, Solution,
};
use bestchance_saved::{Numbers, Saved, Writer};
use bestchance_solver::Play;

use crate::generator::{self, Choices};
use crate::mazes;
use crate::support::{Shelf, exact, games, rounded, with_stack};

/// The positions of each file whose answers are compared.
const COMPARED: usize = 12;
/// A random game that needs more is left out.
const SMALL_BYTES: usize = 3 << 20;

#[derive(Debug, Default)]
struct Coverage {
    files: usize,
    with_cycles: usize,
    with_infinities: usize,
    with_mixes: usize,
    with_binding_mixes: usize,
    with_long_floats: usize,
    trusted: usize,
}

fn spelled(answer: &Answer) -> String {
    // A long float has two spellings of 0.
    format!("{:?}", Answer { positions: 0, ..answer.clone() })
        .replace(" 0 * 2 ^ -1 ", " 0 * 2 ^ 0 ")
}

/// Checks the file on `shelf`, whose solve gave `first`.
fn check(shelf: &Shelf, first: &Answer, options: Options, coverage: &mut Coverage) {
    let (program, budget) = (&shelf.game.program, Budget::unlimited());
    let rules = program.source.text();
    let verified = shelf.verify().unwrap_or_else(|message| panic!("{message}\n{rules}"));
    let (head, records) = shelf.contents();
    assert_eq!(verified.positions, records.len() as u64);
    assert_eq!(verified.roots[0].exact, first.exact, "{rules}");
    let proved = &verified.roots[0].bounds;
    assert!(!proved.is_below(&first.bounds) && !first.bounds.is_below(proved), "{rules}");

    let mut loaded = shelf.open().unwrap();
    let again = loaded.ask(&shelf.start(), options, &budget).unwrap();
    assert_eq!(spelled(&again), spelled(first), "{rules}");
    let keeping = Options { keep: Keep::Frontier, ..options };
    let new = || {
        let mut solution = Solution::new(program, keeping, &budget).unwrap();
        solution.ask(&shelf.start()).unwrap();
        solution
    };
    let mut fresh = new();
    // Saving may need longer numbers than the answer does, to bring the saved bounds close.
    let is_widened = matches!(head.numbers, Numbers::Long(_))
        && spelled(&fresh.ask(&shelf.start()).unwrap()) != spelled(first);
    for (key, _) in records.iter().step_by(records.len().div_ceil(COMPARED)).filter(|_| !is_widened)
    {
        let question = Question::about(key.position(program).unwrap());
        let spell = |result: Result<Answer, Failure>| result.ok().as_ref().map(spelled);
        let recalled = spell(loaded.ask(&question, options, &budget));
        // An earlier question may have taken the fresh solution to longer numbers.
        if recalled != spell(fresh.ask(&question)) {
            fresh = new();
            assert_eq!(recalled, spell(fresh.ask(&question)), "{:?}\n{rules}", question.position);
        }
    }

    let entries = || records.iter().flat_map(|(_, record)| &record.entries);
    let mixes = || entries().filter(|it| matches!(&it.play, Play::Mix(mix) if !mix[0].is_int()));
    coverage.files += 1;
    coverage.with_cycles += usize::from(records.iter().any(|it| it.1.is_on_cycle));
    coverage.with_infinities += usize::from(records.iter().any(|it| it.1.worth.finite().is_none()));
    coverage.with_mixes += usize::from(mixes().next().is_some());
    coverage.with_binding_mixes += usize::from(mixes().any(|entry| entry.is_binding));
    coverage.with_long_floats += usize::from(matches!(head.numbers, Numbers::Long(_)));
    coverage.trusted += usize::from(verified.trusted > 0);
}

/// Saves and checks `rules`, unless they cannot be solved.
fn try_out(rules: &str, options: Options, coverage: &mut Coverage) {
    let Ok(shelf) = Shelf::try_new(rules, &[]) else { return };
    match shelf.save(options, &Budget::new(None, SMALL_BYTES)) {
        Ok(first) => check(&shelf, &first, options, coverage),
        Err(_) => assert_eq!(shelf.names(), ["test.game"]),
    }
}

fn finest() -> Options {
    Options { precision: Options::FINEST_PRECISION, ..rounded() }
}

#[test]
fn every_built_in_game() {
    for game in BUILT_IN {
        let settings: &[&str] = match game.name {
            // Those with secrets have files of another kind.
            "kuhn" | "leduc" | "liars_dice" => continue,
            "blackjack" => &["splits=1"],
            "risk" => &["attackers=4", "defenders=3", "defender_picks=true"],
            "twenty48" => &["target=16"],
            "ur" => &["pieces=1"],
            "duel" => &["red.hp=25", "blue.hp=30"],
            "goofspiel" => &["cards=3"],
            "pig" | "pig_solitaire" => &["target=10"],
            "shut_the_box" => &["tiles=6"],
            _ => &[],
        };
        // No parameter makes Yahtzee or blackjack's deck small.
        let rules = (game.rules.replace("start turn(set(box), 0,", "start turn(set([sixes]), 50,"))
            .replace("list(ace to 10) + [10, 10, 10]", "[ace, 8, 10, 10]");
        for options in [rounded(), finest(), exact()] {
            let shelf = Shelf::new(&rules, settings);
            let first = shelf.save(options, &Budget::unlimited()).unwrap();
            check(&shelf, &first, options, &mut Coverage::default());
        }
    }
}

#[test]
fn random_rules() {
    with_stack(|| {
        let mut coverage = Coverage::default();
        for seed in 0..games(120) {
            let choices = [Choices::InTurn, Choices::AlsoHidden][seed as usize % 2];
            let options = [rounded(), finest(), exact()][seed as usize % 3];
            try_out(&generator::rules(seed, choices), options, &mut coverage);
        }
        assert!(coverage.files >= 40, "{coverage:?}");
    });
}

#[test]
fn random_games_with_cycles() {
    let mut coverage = Coverage::default();
    for seed in 0..games(400) {
        let options = [rounded(), finest(), exact()][seed as usize % 3];
        try_out(&mazes::rules(seed), options, &mut coverage);
    }
    let Coverage { with_cycles, with_infinities, with_mixes, with_long_floats, .. } = coverage;
    let counts = [with_cycles, with_infinities, with_mixes, with_long_floats, coverage.trusted];
    assert!(counts.iter().all(|&count| count >= 5), "{coverage:?}");
    assert!(coverage.with_binding_mixes > 0, "{coverage:?}");
}

#[test]
fn a_chance_below_the_least_double() {
    let rules = "position step(n: 0 to 900) {
        if n == 900 { win }
        choose { safe { if d6 > 4 { goto step(n + 1) } }; rash { if d6 > 5 { goto step(n + 1) } } }
        lose
    }
    start step(0)";
    let (shelf, mut coverage) = (Shelf::new(rules, &[]), Coverage::default());
    let first = shelf.save(rounded(), &Budget::unlimited()).unwrap();
    assert_eq!(first.bounds.scaled().1, -430);
    check(&shelf, &first, rounded(), &mut coverage);
    assert_eq!(coverage.with_long_floats, 1);
}

#[test]
fn a_shadowed_roll_still_tells_decisions_apart() {
    let rules = "goal highest score
    position only {
        let die = d2
        let first = die
        if first > 0 {
            let die = d2
            choose { odd { score (first + die) % 2 }; even { score (first + die + 1) % 2 } }
        }
        end
    }
    start only";
    let shelf = Shelf::saved(rules, exact());
    assert_eq!(shelf.verify().unwrap().roots[0].exact, Some(1.into()));
    let plays: Vec<_> =
        shelf.contents().1.remove(0).1.entries.into_iter().map(|it| it.play).collect();
    assert_eq!(plays, [1, 0, 0, 1].map(Play::Move));
}

fn conquest() -> Shelf {
    let rules = BuiltIn::named("conquest").unwrap().rules;
    let shelf = Shelf::new(rules, &["armies=40", "opponent=14,14,14"]);
    shelf.save(rounded(), &Budget::unlimited()).unwrap();
    shelf
}

#[test]
fn one_question_reads_a_small_part_of_a_large_file() {
    let (shelf, budget) = (conquest(), Budget::unlimited());
    let length = std::fs::metadata(&shelf.file).unwrap().len();
    let saved = Saved::open_checking(&shelf.file, 0, &budget).unwrap();
    let mut loaded = Loaded::of_saved(saved, Vec::new(), &Budget::unlimited()).unwrap();
    let answer = loaded.ask(&shelf.question("front(21, [9, 7, 3])"), rounded(), &budget).unwrap();
    assert_eq!(answer.positions, 8, "itself, and those that three attacks lead to");
    assert!(loaded.saved().unwrap().bytes_read() < length / 8);
}

#[test]
fn blocks_whose_ranges_overlap_are_all_searched() {
    let shelf =
        Shelf::saved(&BuiltIn::named("conquest").unwrap().rules.replace("= 10", "= 20"), rounded());
    let (head, mut records) = shelf.contents();
    let count = records.len();
    records = (0..7).flat_map(|first| records[first..].iter().step_by(7).cloned()).collect();
    // So small a budget makes many runs.
    shelf.write(&head, &records, &Budget::new(None, 40_000));
    let (mut saved, mut keys) =
        (Saved::open(&shelf.file, &Budget::unlimited()).unwrap(), Vec::new());
    saved
        .for_each(|key, _| {
            keys.push(key);
            Ok(())
        })
        .unwrap();
    assert!(!keys.is_sorted());
    for (key, record) in &records {
        assert_eq!(saved.find(key).unwrap().as_ref(), Some(record));
    }
    assert_eq!(shelf.verify().unwrap().positions, count as u64);
}

#[test]
fn a_write_that_is_broken_off_leaves_the_earlier_file_and_no_other() {
    let shelf = conquest();
    let (earlier, (head, records)) = (std::fs::read(&shelf.file).unwrap(), shelf.contents());
    let budget = Budget::new(None, 100_000);
    let mut writer = Writer::new(&shelf.target(), &head, Vec::new(), &budget).unwrap();
    records[..5000].iter().for_each(|(key, record)| writer.add(key, record).unwrap());
    assert_eq!((shelf.names().len(), std::fs::read(&shelf.file).unwrap()), (3, earlier.clone()));
    budget.interrupt();
    assert!(writer.finish().is_err());
    for budget in [Budget::new(None, 200_000), Budget::new(Some(Instant::now()), usize::MAX)] {
        assert_eq!(shelf.save(exact(), &budget).unwrap_err().diagnostic.cause, Cause::Limit);
        let stopped = bestchance_engine::verify(&shelf.file, &budget).unwrap_err();
        assert_eq!(stopped.diagnostic.cause, Cause::Limit);
    }
    assert_eq!(shelf.names(), ["test.game", "test.solution"]);
    assert_eq!(std::fs::read(&shelf.file).unwrap(), earlier);
}
