//! `judge rnim`, and the theorem that it stands on.

use insta::assert_snapshot;

use crate::support::{Run, assert_value, best_moves, bestchance, mistakes, moves, solve_rules};

const HALF: &str = "499122177";

fn judge(input: &str) -> Run {
    bestchance("judge rnim").input(input)
}

fn contest_input(cases: &[Vec<u64>]) -> String {
    let case = |heaps: &Vec<u64>| {
        let sizes: Vec<_> = heaps.iter().map(u64::to_string).collect();
        format!("{}\n{}\n", heaps.len(), sizes.join(" "))
    };
    format!("{}\n{}", cases.len(), cases.iter().map(case).collect::<String>())
}

/// Every way to divide `stones` into heaps of at most `largest`.
fn partitions(stones: u64, largest: u64) -> Vec<Vec<u64>> {
    if stones == 0 {
        return vec![Vec::new()];
    }
    let with_heap = |heap| {
        partitions(stones - heap, heap).into_iter().map(move |rest| [rest, vec![heap]].concat())
    };
    (1..=largest.min(stones)).flat_map(with_heap).collect()
}

#[test]
fn the_theorem_agrees_with_the_engine_on_every_multiset_of_up_to_16_stones() {
    let cases: Vec<_> = (1..=16).flat_map(|stones| partitions(stones, stones)).collect();
    assert_eq!(cases.len(), 914);

    // The built-in rules get a new start, with a move into each case, so one solve values them all.
    let padded = |heaps: &Vec<u64>| format!("{:?}", [heaps, &vec![0; 16][heaps.len()..]].concat());
    let built_in = bestchance("games random_nim").output();
    let rules = format!(
        "{}
         const cases = [{}]
         position menu {{ choose {{ case(n in 0 to len(cases) - 1) {{ goto table(cases[n]) }} }} }}
         start menu",
        built_in.rsplit_once("\nstart ").unwrap().0,
        cases.iter().map(padded).collect::<Vec<_>>().join(", "),
    );
    let answer = solve_rules(rules, "-p 'piles=1 to 16'").json(0);

    let judged = judge(&contest_input(&cases)).output();
    assert_eq!(judged.lines().count(), cases.len());
    for (n, residue) in judged.lines().enumerate() {
        let name = format!("case(n={n})");
        let solved = moves(&answer).iter().find(|each| each["name"] == name).unwrap();
        let known = [("0", 0.0), ("1", 1.0), (HALF, 0.5)];
        assert_value(solved, known.iter().find(|(text, _)| *text == residue).unwrap().1);
    }
}

#[test]
fn every_move_is_optimal_once_a_heap_has_two_stones() {
    let answer = bestchance("solve random_nim -p piles=5,1,3,3,2").json(0);
    assert_value(&answer, 0.5);
    assert_eq!((moves(&answer).len(), best_moves(&answer).len()), (4, 4));
}

#[test]
fn a_million_heaps_of_up_to_1e18_are_answered() {
    let huge = (0..1_000_000).map(|less| 10u64.pow(18) - less).collect();
    let last_is_larger = [vec![1; 999_999], vec![2]].concat();
    let input = contest_input(&[huge, vec![1; 1_000_000], vec![1; 999_999], last_is_larger]);
    assert_eq!(judge(&input).output(), format!("{HALF}\n0\n1\n{HALF}\n"));
}

#[test]
fn an_empty_heap_is_no_heap() {
    assert_eq!(judge("3\n2\n0 1\n1\n0\n0\n").output(), "1\n0\n0\n");
}

#[test]
fn bad_input() {
    let inputs = [
        "",
        "2\n1\n5\n",
        "1\n3\n1 2\n",
        "1\n1\n1 2\n",
        "1\n2\n1 -2\n",
        "1\n1\n1e18\n",
        "1\n1\n99999999999999999999\n",
        "1000000000000000000\n1000000000000000000\n1\n",
    ];
    let with_parameter = bestchance("judge rnim -p piles=1").input("1 1 1");
    assert_snapshot!(mistakes(inputs.map(judge).into_iter().chain([with_parameter])));
}
