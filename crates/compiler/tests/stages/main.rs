//! Holds schedules of several stages against one task, in every type of number, and that against a naive
//! recursion, on random games with long rows.
//!
//! `RANDOM_GAMES` sets how many games are played.

mod generator;
mod naive;

use std::sync::Arc;

use bestchance_compiler::Compiled;
use bestchance_lang::Source;
use bestchance_solver::{
    Budget, Enclosing, Factored, Fraction, Game, Intervals, Kind, Measure, Method, Modular, Number,
    PairIntervals, Policy, Precision, Prime, Roots, Solver, Stop, Tape, WideIntervals, Worth,
};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;

use self::generator::{battle, race, rules, setbacks, urn, volleys};

const GAMES: u64 = 400;

#[derive(Debug, Default)]
struct Coverage {
    /// By positions and by rows: without cycles, with iterated ones, and with analysed ones.
    solved: [[usize; 3]; 2],
    refused: usize,
    infinite: usize,
    /// Further questions that a frontier has answered.
    from_frontier: usize,
    naive: usize,
    residues: usize,
    with_afterstates: usize,
    /// With templates, and with such as inline.
    tabulated: [usize; 2],
}

/// A game, some positions along a play, and what one task gives for those.
struct Case<'a> {
    rules: &'a str,
    game: Compiled,
    keys: Vec<Vec<u64>>,
    truths: Vec<Option<Worth<[Fraction; 2]>>>,
    has_gap: bool,
    /// The value of the start, if the recursion finds it.
    exact: Option<Fraction>,
}

impl Case<'_> {
    /// Checks what `method` gives in `arithmetic`, and returns that for the start.
    fn check<A: Number>(
        &mut self,
        (arithmetic, method, threads): (A, Method, usize),
        keeps_frontier: bool,
        coverage: &mut Coverage,
    ) -> Option<[Fraction; 2]> {
        let Self { rules, game, keys, truths, has_gap, exact } = self;
        let (policy, budget) = (
            Policy { method, precision: 1e-9, keeps_frontier },
            Budget::unlimited().with_threads(threads),
        );
        let mut solver = Solver::new(game, arithmetic.clone(), policy, &budget);
        // Either the frontier has all later positions, or it grows toward the start.
        let (mut order, mut start) = (Vec::from_iter(0..keys.len()), None);
        if rules.len().is_multiple_of(2) {
            order.reverse();
        }
        for place in order {
            let (key, had_frontier) = (&keys[place], solver.fork().is_some());
            let solved = solver.solve(game, &Roots::of(vec![key.clone()]));
            let context =
                format!("{method:?} in {} at {place}\n{rules}", std::any::type_name::<A>());
            let truth = match (solved, &truths[place]) {
                (Ok(()), Some(truth)) => truth,
                (Err(Stop::Fault(_)), None) => {
                    check_play(game, key, solver.trace().play(), &context);
                    continue;
                }
                (Err(Stop::ScoringLoop(_) | Stop::NoMethod), None) => continue,
                (Err(Stop::NoMethod), _)
                    if arithmetic.digits() == 0 && rules.contains("both choose") =>
                {
                    continue;
                }
                (solved, truth) => panic!("{solved:?} for {truth:?}: {context}"),
            };
            let findings = solver.findings();
            let kind = if findings.is_analysed { 2 } else { usize::from(findings.is_iterated) };
            coverage.solved[usize::from(method == Method::Rows)][kind] +=
                usize::from(place == 0 && A::COST == 1);
            if let Some(staging) = solver.staging().filter(|it| it.is_tabulated && place == 0) {
                coverage.tabulated[usize::from(staging.inlines)] += usize::from(A::COST == 1);
            }
            coverage.from_frontier += usize::from(had_frontier);
            let worth = solver.settled(game, key).unwrap();
            let (Worth::Finite(value), Worth::Finite([least, most])) = (&worth, truth) else {
                assert_eq!(worth.map(drop), truth.as_ref().map(drop), "{context}");
                continue;
            };
            let (bounds, [lower, upper]) = (arithmetic.bounds(value), arithmetic.fractions(value));
            let is_certain = least == most && [Fraction::ZERO, Fraction::ONE].contains(least);
            let must_meet = is_certain && game.objective().measure == Measure::Chance;
            let is_close = bounds.meets(Precision::Mixed(1e-10)) && (!must_meet || lower == upper);
            assert!(
                lower <= *most && *least <= upper && (is_close || *has_gap),
                "{bounds:?} for {least}: {context}"
            );
            if let Some(exact) = exact.as_ref().filter(|_| place == 0) {
                assert!(lower <= *exact && *exact <= upper, "{bounds:?} for {exact}: {context}");
                if let (Some(prime), Ok(residue)) =
                    (arithmetic.prime(), arithmetic.residue(value).get())
                {
                    assert_eq!(prime.residue(exact).get(), Ok(residue), "{context}");
                    coverage.residues += 1;
                }
            }
            start = start.or((place == 0).then_some([lower, upper]));
        }
        start
    }
}

/// Checks that `play` goes from `root`, step by step, to where the rules go wrong.
fn check_play<'a>(
    game: &mut Compiled,
    root: &[u64],
    play: impl Iterator<Item = &'a [u64]>,
    context: &str,
) {
    let mut next = Some(vec![root.to_vec()]);
    for key in play {
        // Play may have gone on past a turn that has a fault in another branch, if that lies in an afterstate.
        if next.is_none() && game.afterstates().next().is_some() {
            return;
        }
        assert!(next.is_some_and(|keys| keys.iter().any(|it| it == key)), "{context}");
        let mut tape = Tape::new(key.len(), &Budget::unlimited());
        next = game.expand_whole(key, &mut tape).ok().map(|_| {
            tape.nodes()
                .filter(|&it| tape.kind(it).is_successor())
                .map(|it| tape.key(it).to_vec())
                .collect()
        });
    }
    assert!(next.is_none(), "{context}");
}

fn compare(rules: &str, coverage: &mut Coverage) {
    let budget = Budget::unlimited();
    let program = bestchance_lang::check(&Source::file("rows.game", rules), &[], &budget);
    let mut game =
        Compiled::new(Arc::new(program.unwrap_or_else(|it| panic!("{it}"))), &budget).unwrap();
    let (keys, wide) = (some_play(&mut game), WideIntervals::new(120));
    let mut whole = Solver::new(&game, wide, Policy::ONE_TASK, &budget);
    let truth =
        |key: &Vec<u64>| Some(whole.value(&mut game, key).ok()?.map(|it| wide.fractions(&it)));
    let truths = Vec::from_iter(keys.iter().map(truth));
    coverage.with_afterstates += usize::from(game.afterstates().next().is_some());
    coverage.refused += usize::from(truths[0].is_none());
    coverage.infinite += usize::from(matches!(truths[0], Some(Worth::Infinite(_))));
    let is_small = whole.positions() < 400;
    let exact =
        is_small.then(|| naive::value(&mut game, &keys[0], &mut Default::default())).flatten();
    coverage.naive += usize::from(exact.is_some());
    let mut case = Case { rules, game, keys, truths, has_gap: whole.findings().has_gap, exact };
    for method in [Method::Positions, Method::Rows] {
        let alone = case.check((Intervals, method, 1), true, coverage);
        let (prime, keeps) = (Prime::new(998_244_353).unwrap(), rules.len().is_multiple_of(3));
        match rules.len() / 2 % 5 {
            0 => assert_eq!(
                case.check((Intervals, method, 2), true, &mut Coverage::default()),
                alone
            ),
            1 => drop(case.check((PairIntervals, method, 2), keeps, coverage)),
            2 => {
                drop(case.check((Modular { bounds: Intervals, prime }, method, 2), keeps, coverage))
            }
            3 if is_small => drop(case.check((Factored, method, 2), keeps, coverage)),
            4 if is_small => drop(case.check((wide, method, 2), keeps, coverage)),
            _ => drop(case.check((Intervals, method, 1), false, &mut Coverage::default())),
        }
    }
}

/// The start, and up to two positions further along one play.
fn some_play(game: &mut Compiled) -> Vec<Vec<u64>> {
    let (mut keys, mut random) = (game.starts(), Pcg64Mcg::seed_from_u64(1));
    for _ in 0..6 {
        let mut tape = Tape::new(game.key_words(), &Budget::unlimited());
        if game.expand_whole(&keys[keys.len() - 1], &mut tape).is_ok() {
            let onward =
                tape.nodes().filter(|&it| matches!(tape.kind(it), Kind::Goto | Kind::Pass));
            keys.extend(
                Vec::from_iter(onward).choose(&mut random).map(|&it| tape.key(it).to_vec()),
            );
        }
    }
    keys.into_iter().step_by(3).collect()
}

/// Compares the games that `rules` gives for some seeds, and tells how many those were.
fn compare_games(rules: fn(u64) -> String) -> (u64, Coverage) {
    compare_some_games(rules, 1)
}

/// The same for a `part` of those seeds.
fn compare_some_games(rules: fn(u64) -> String, part: u64) -> (u64, Coverage) {
    let games = std::env::var("RANDOM_GAMES").map_or(GAMES, |games| games.parse().unwrap()) / part;
    let mut coverage = Coverage::default();
    (0..games).for_each(|seed| compare(&rules(seed), &mut coverage));
    println!("{coverage:?}");
    (games, coverage)
}

#[test]
fn stages_agree_with_one_task() {
    let (games, coverage) = compare_games(|seed| rules(seed, false));
    let counts = coverage.solved.into_iter().flat_map(|[plain, swept, _]| [plain, swept]);
    let mut counts =
        counts.chain([coverage.refused, coverage.from_frontier, coverage.naive, coverage.residues]);
    assert!(counts.all(|count| count as u64 > games / 50), "{coverage:?}");
}

#[test]
fn stages_agree_with_one_task_among_hidden_choices_stalls_and_traps() {
    let (games, coverage) = compare_games(|seed| rules(seed, true));
    let mut counts = coverage.solved.into_iter().flatten().chain([coverage.infinite]);
    assert!(counts.all(|count| count as u64 > games / 50), "{coverage:?}");
}

#[test]
fn stages_agree_with_one_task_where_cells_wait_for_their_neighbours() {
    let (games, coverage) = compare_games(battle);
    let [_, [by_rows, ..]] = coverage.solved;
    assert!(by_rows as u64 > games / 2 && coverage.refused > 0, "{coverage:?}");
}

#[test]
fn stages_agree_with_one_task_where_chances_drift_and_turns_come_back() {
    let (games, coverage) = compare_games(urn);
    let [_, [by_rows, swept, _]] = coverage.solved;
    assert!(by_rows as u64 > games / 4 && swept > 0 && coverage.residues > 0, "{coverage:?}");
}

#[test]
fn stages_agree_with_one_task_where_turns_come_from_templates() {
    let (games, coverage) = compare_some_games(race, 4);
    let [by_positions, _] = coverage.solved;
    let counts = coverage.tabulated.into_iter().chain(by_positions).chain([coverage.refused]);
    assert!(counts.min().unwrap() as u64 > games / 25, "{coverage:?}");
}

#[test]
fn stages_agree_with_one_task_where_turns_are_products() {
    let (games, coverage) = compare_some_games(volleys, 16);
    assert!(coverage.tabulated[0] as u64 > games / 5 && coverage.refused > 0, "{coverage:?}");
}

/// Plain sweeps would need thousands of rounds here. The larger board is solved in bulk.
#[test]
fn stages_agree_with_one_task_where_rows_have_columns() {
    let (games, Coverage { solved, with_afterstates, .. }) = compare_some_games(setbacks, 10);
    assert!(with_afterstates > games as usize / 2 && solved[1][1] > games as usize / 4);
}

#[test]
fn stages_agree_with_one_task_where_play_is_slow_to_leave() {
    for depth in [1, 110] {
        for (goal, each, ending) in [
            ("", "", "if x == 0 { lose }; if x == 50 { win }"),
            ("goal lowest score", "score 1", "if x == 0 or x == 50 { end }"),
        ] {
            let rules = format!(
                "{goal}
                position at(x: 0 to 50, y: 0 to {depth}) {{
                    {ending}
                    {each}
                    choose {{
                        step {{ goto at(x + 2 * d2 - 3, (y + 1) % {depth}) }}
                        lean if y % 3 == 0 {{ goto at(x + if d100 > 49 {{ 1 }} else {{ -1 }}, y // 2) }}
                    }}
                }}
                start at(20, 0)"
            );
            let program = bestchance_lang::check(
                &Source::file("slow.game", &rules),
                &[],
                &Budget::unlimited(),
            )
            .unwrap();
            let budget = Budget::unlimited();
            let mut game = Compiled::new(Arc::new(program), &budget).unwrap();
            let [swept, whole] = [Method::Positions, Method::OneTask].map(|method| {
                let policy = Policy { method, precision: 1e-9, keeps_frontier: false };
                let (mut solver, roots) =
                    (Solver::new(&game, Intervals, policy, &budget), game.starts());
                solver.solve(&mut game, &Roots::of(roots.clone())).unwrap();
                assert_eq!(solver.findings().is_analysed, method == Method::OneTask, "{rules}");
                solver.settled(&mut game, &roots[0]).unwrap().bounds(&Intervals)
            });
            assert!(swept.lower() <= whole.upper() && whole.lower() <= swept.upper(), "{rules}");
            assert!([swept, whole].iter().all(|it| it.meets(Precision::Mixed(1e-9))), "{rules}");
        }
    }
}

/// Three boards, each too large to search depth first, of which only the middle one needs the analysis.
#[test]
fn one_odd_component_of_a_large_task_is_analysed_alone() {
    for (goal, each, ending, oddity) in [
        (
            "",
            "",
            "if d100 > x { win }; lose",
            "wait if x == 7 and board == 2 { goto at(x, y, board) }",
        ),
        (
            "goal lowest score",
            "score 1",
            "end",
            "drop if x == 7 and board == 2 { goto at(x, y, 3) }",
        ),
    ] {
        let rules = format!(
            "{goal}
            position at(x: 0 to 69, y: 0 to 69, board: 0 to 3) {{
                {each}
                if board == 3 {{ goto at(x, y, 3) }}
                choose {{
                    step {{
                        if d8 > 1 {{ goto at((x + d2) % 70, (y + 3 * d2) % 70, board) }}
                        if board == 0 {{ {ending} }}
                        goto at(y, x, [0, 2, 0][board])
                    }}
                    {oddity}
                }}
            }}
            start at(20, 0, 1)"
        );
        let budget = Budget::unlimited();
        let program = bestchance_lang::check(&Source::file("odd.game", &rules), &[], &budget);
        let mut game = Compiled::new(Arc::new(program.unwrap()), &budget).unwrap();
        let ways = [(Method::OneTask, true), (Method::Automatic, true), (Method::Automatic, false)];
        let [whole, kept, bare] = ways.map(|(method, keeps_frontier)| {
            let policy = Policy { method, precision: 1e-9, keeps_frontier };
            let (mut solver, roots) =
                (Solver::new(&game, Intervals, policy, &budget), game.starts());
            solver.solve(&mut game, &Roots::of(roots.clone())).unwrap();
            let findings = solver.findings();
            assert_eq!(
                [findings.is_analysed, findings.is_iterated],
                [true, method != Method::OneTask]
            );
            solver.settled(&mut game, &roots[0]).unwrap().bounds(&Intervals)
        });
        assert_eq!(kept, bare, "{rules}");
        assert!(kept.lower() <= whole.upper() && whole.lower() <= kept.upper(), "{rules}");
        assert!(kept.meets(Precision::Mixed(1e-9)), "{rules}");
    }
}
