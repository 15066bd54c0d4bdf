//! A solve that is saved has afterstates, and its file knows only the author's positions.

use bestchance_engine::{Budget, BuiltIn, Method, Options, Question, Solution};

use crate::dense;
use crate::support::{Shelf, exact, games, rounded, with_stack};

#[test]
fn files_of_random_games_with_afterstates_are_proved_and_answer_everywhere() {
    with_stack(|| {
        let budget = Budget::unlimited();
        for kind in [dense::battle, dense::windows, dense::products, dense::cards] {
            let mut saved = 0;
            for seed in 0..games(12) {
                let method =
                    [Method::Rows, Method::Positions, Method::Automatic][seed as usize % 3];
                let options = Options { method, ..[rounded(), exact()][seed as usize % 4 / 3] };
                let (rules, whole) = (kind(seed), Options { method: Method::OneTask, ..options });
                let Ok(shelf) = Shelf::try_new(&rules, &[]) else { continue };
                let mut truth = Solution::new(&shelf.game.program, whole, &budget).unwrap();
                let is_solved = truth.ask(&shelf.start()).is_ok();
                assert_eq!(shelf.save(options, &budget).is_ok(), is_solved, "{rules}");
                if !is_solved {
                    continue;
                }
                shelf.verify().unwrap_or_else(|why| panic!("{why}\n{rules}"));
                let (records, mut loaded) = (shelf.contents().1, shelf.open().unwrap());
                for (key, _) in records.iter().step_by(records.len().div_ceil(4)) {
                    let question = Question::about(key.position(&shelf.game.program).unwrap());
                    let Ok(truth) = truth.ask(&question) else { continue };
                    let read = loaded.ask(&question, options, &budget).unwrap();
                    let are_apart =
                        read.bounds.is_below(&truth.bounds) || truth.bounds.is_below(&read.bounds);
                    assert!(!are_apart && read.exact == truth.exact, "{rules}");
                }
                saved += 1;
            }
            assert!(saved >= 3, "{}", kind(0));
        }
    });
}

#[test]
fn an_answer_is_near_the_file_where_afterstates_are_entries() {
    let rules = "goal lowest score
        position race(lap: 0 to 20, x: 0 to 60, y: 0 to 9) {
            if lap == 20 { score x; end }
            choose {
                go(k in 1 to 20) {
                    score d6 * k % 5
                    let b = d8
                    goto race(lap + 1, (x + b * d8) % 61, (y + b) % 10)
                }
            }
        }
        start race(0, 0, 0)";
    for method in [Method::Rows, Method::Positions] {
        let options = Options { method, explains: true, ..rounded() };
        let (shelf, budget) = (Shelf::new(rules, &[]), Budget::unlimited());
        let first = shelf.save(options, &budget).unwrap();
        assert!(!first.explanation.unwrap().afterstates.is_empty());
        let read = shelf.open().unwrap().ask(&shelf.question("race(9, 7, 3)"), rounded(), &budget);
        assert!(read.unwrap().positions < 1000, "{method:?}");
    }
}

#[test]
fn a_file_of_yahtzee_holds_its_cards_and_answers_about_the_dice() {
    let card = "[ones, fours, sixes, full_house, yahtzee]";
    let rules = BuiltIn::named("yahtzee")
        .unwrap()
        .rules
        .replace("(set(box), 0", &format!("(set({card}), 30"));
    let (shelf, budget) = (Shelf::saved(&rules, rounded()), Budget::unlimited());
    assert!(std::fs::metadata(&shelf.file).unwrap().len() < 100_000);
    let question = shelf.question(&format!("rolling({card}, 30, false, [6, 6, 5, 4, 1], 2)"));
    let read = shelf.open().unwrap().ask(&question, rounded(), &budget).unwrap();
    let solved =
        Solution::new(&shelf.game.program, rounded(), &budget).unwrap().ask(&question).unwrap();
    assert!(!read.bounds.is_below(&solved.bounds) && !solved.bounds.is_below(&read.bounds));
    assert!(read.positions < 3000 && solved.positions > 100_000, "{}", read.positions);
}
