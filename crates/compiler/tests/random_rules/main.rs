//! Holds the compiler against the interpreter, on random rules files.
//!
//! `RANDOM_GAMES=100000 cargo test --release -p bestchance-compiler` tries more of them.

mod dense;
mod generator;
mod matrices;
mod odd;

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use bestchance_compiler::{Compiled, Passes};
use bestchance_lang::program::Position;
use bestchance_lang::{Fault, FaultKind, Interpreted, Program, Source};
use bestchance_solver::{
    Bits, Bounds, Budget, Exact, Fraction, FractionPool, Game, Halt, Intervals, Kind, Method,
    NodeId, Policy, Solver, Stop, Tape, WideIntervals, Worth,
};

use self::generator::Choices;

const GAMES: u64 = 1000;
/// Games with more positions, or with larger turns, are compared only so far.
const MOST_POSITIONS: usize = 150;
const TURN_BYTES: usize = 1 << 15;
const WHOLE_TURNS: Passes =
    Passes { afterstates: false, groups: false, windows: false, ranges: false, ..Passes::ALL };

#[derive(Debug, Default)]
struct Coverage {
    turns: usize,
    nodes: usize,
    faulty_turns: usize,
    long_runs: usize,
    long_faulty_runs: usize,
    crossings: usize,
    drifts: usize,
    solved: usize,
    solved_in_rows: usize,
    refused: usize,
    /// Those with at least two rows and two columns.
    matrices: usize,
    missing_hidden_moves: usize,
}

/// The value of the tree at `node` if each position were worth an arbitrary number of its own.
/// Two turns that agree on this, and on their successors, are the same for a solver.
fn fingerprint(
    tape: &Tape,
    node: NodeId,
    pool: &FractionPool,
    position: &dyn Fn(&[u64]) -> Position,
) -> Fraction {
    let inner = |node| fingerprint(tape, node, pool, position);
    let worth = || {
        let mut hasher = DefaultHasher::new();
        position(tape.key(node)).hash(&mut hasher);
        Fraction::from(hasher.finish() % 1009) / Fraction::from(1009)
    };
    let branches = || tape.branches(node).into_iter();
    match tape.kind(node) {
        Kind::Goto => worth(),
        Kind::Pass => -worth(),
        Kind::End => pool.get(tape.amount(node)),
        Kind::Score => pool.get(tape.amount(node)) + inner(tape.next(node)),
        Kind::Roll => {
            let weights: Vec<_> = branches().map(|branch| pool.get(tape.weight(branch))).collect();
            assert!(weights.iter().all(|weight| *weight > Fraction::ZERO));
            assert!(weights.iter().fold(Fraction::ZERO, |sum, weight| sum + weight).is_one());
            branches()
                .zip(weights)
                .fold(Fraction::ZERO, |sum, (branch, weight)| sum + weight * inner(branch))
        }
        // Each cell has a weight of its own, so that a move in the wrong place shows.
        Kind::Together => {
            let rows: Vec<_> = branches().map(|row| tape.branches(row)).collect();
            let (mut sum, mut total) = (Fraction::ZERO, Fraction::ZERO);
            for (place, &cell) in rows.iter().flatten().enumerate() {
                sum += Fraction::from(place + 1) * inner(cell);
                total += Fraction::from(place + 1);
            }
            sum / total + Fraction::from(100 * rows.len() + rows[0].len())
        }
        // A mean over all moves, so that a wrong move shows even if it is not the best.
        kind => {
            let count = Fraction::from(branches().len());
            let mean =
                branches().map(inner).fold(Fraction::ZERO, |sum, value| sum + value) / &count;
            mean + (count - Fraction::ONE) * Fraction::from(kind as u8)
        }
    }
}

fn successors(tape: &Tape) -> impl Iterator<Item = NodeId> {
    tape.nodes().filter(|&node| tape.kind(node).is_successor())
}

fn turn_of<G: Game>(
    game: &mut G,
    key: &[u64],
    budget: &Budget,
) -> Result<(Tape, u64), Halt<G::Fault>> {
    let mut tape = Tape::new(game.key_words(), budget);
    game.expand(key, &mut tape).map(|run| (tape, run))
}

/// The bits of `key` that hold its place in its row, that place, and the length of the row.
fn row_of(game: &Compiled, key: &[u64]) -> (Bits, u64, u64) {
    let (map, read) = (game.key_map(), |bits: Bits| key[bits.word] >> bits.shift & bits.mask);
    let (bits, length) = map.kinds[read(map.kind) as usize].row.unwrap_or((Bits::default(), 1));
    (bits, read(bits), length)
}

/// `key`, moved so many `steps` along its row.
fn moved(game: &Compiled, key: &[u64], steps: u64) -> Vec<u64> {
    let ((bits, place, length), mut key) = (row_of(game, key), key.to_vec());
    assert!(place + steps < length);
    key[bits.word] += steps << bits.shift;
    key
}

/// Each position of the run that `tape` was promised for must really have that turn.
fn check_run(game: &mut Compiled, key: &[u64], tape: &Tape, run: u64, coverage: &mut Coverage) {
    let (_, place, length) = row_of(game, key);
    let (mut gains, mut drifts) = (HashMap::new(), HashMap::new());
    for step in 1..run.min(length - place) {
        coverage.long_runs += usize::from(step == 1);
        let key = moved(game, key, step);
        let (own, _) = turn_of(game, &key, &Budget::unlimited()).expect("a run holds no fault");
        assert_eq!(own.end(), tape.end());
        for node in tape.nodes() {
            if tape.crosses(node) {
                let pairs = own.key(node).iter().zip(tape.key(node));
                let gain: Vec<_> = pairs.map(|(now, first)| now.wrapping_sub(*first)).collect();
                let each = gains.entry(node).or_insert_with(|| gain.clone());
                assert!(each.iter().map(|word| word.wrapping_mul(step)).eq(gain));
                assert_eq!(own.kind(node), tape.kind(node));
                coverage.crossings += 1;
                continue;
            }
            if tape.drifts(node) {
                for branch in tape.branches(node) {
                    let [first, now] = [tape, &own].map(|it| it.odds(node, branch));
                    let gain = [0, 1].map(|part| now[part] - first[part]);
                    assert_eq!(
                        drifts.entry(branch).or_insert(gain).map(|it| it * step as i64),
                        gain
                    );
                    assert_eq!(
                        game.fractions().get(own.weight(branch)) * Fraction::from(now[1]),
                        now[0].into()
                    );
                }
                assert!(tape.has_drift);
                coverage.drifts += 1;
                continue;
            }
            let slid = if tape.slides(node) { step } else { 0 };

            assert_eq!((own.kind(node), own.tag(node)), (tape.kind(node), tape.tag(node)));
            match tape.kind(node) {
                Kind::Goto | Kind::Pass => {
                    assert_eq!(own.key(node), moved(game, tape.key(node), slid))
                }
                Kind::End | Kind::Score => assert_eq!(own.amount(node), tape.amount(node)),
                Kind::Roll => {
                    assert!(
                        tape.branches(node).iter().all(|&at| own.weight(at) == tape.weight(at))
                    );
                }
                _ => {}
            }
        }
    }
}

/// The rules must go wrong all along the run that they have just promised to.
fn check_faulty_run(game: &mut Compiled, key: &[u64], coverage: &mut Coverage) {
    let (_, place, length) = row_of(game, key);
    for step in 1..game.faulty_run().min(length - place).min(100) {
        coverage.long_faulty_runs += usize::from(step == 1);
        let key = moved(game, key, step);
        assert!(turn_of(game, &key, &Budget::unlimited()).is_err(), "{step} along the run");
    }
}

/// Compares the turns at the reachable positions. Returns whether that was all of them.
fn compare_turns(program: &Arc<Program>, coverage: &mut Coverage) -> bool {
    compare_turns_up_to(program, (WHOLE_TURNS, TURN_BYTES), coverage)
}

fn compare_turns_up_to(
    program: &Arc<Program>,
    (passes, bytes): (Passes, usize),
    coverage: &mut Coverage,
) -> bool {
    let unlimited = Budget::unlimited();
    let compiled = &mut Compiled::with_passes(program, passes, &unlimited).unwrap();
    let mut interpreted = Interpreted::new(program.clone(), &unlimited);
    let (mut waiting, mut met) = (program.starts.clone(), HashSet::new());
    while let Some(position) = waiting.pop() {
        let (own_key, key) = (interpreted.key(position.clone()), compiled.key(&position));
        assert_eq!(compiled.position(&key), position);
        let expected = match turn_of(&mut interpreted, &own_key, &Budget::new(None, bytes)) {
            Err(Halt::Limit(_)) => return false,
            expected => expected.ok(),
        };
        let actual = turn_of(compiled, &key, &unlimited);
        let place = program.show(&position);
        assert_eq!(actual.is_ok(), expected.is_some(), "at {place}: {:?}", actual.err());
        if let Err(Halt::Fault(Fault { kind: FaultKind::NoHiddenMove(_), .. })) = actual {
            coverage.missing_hidden_moves += 1;
        }
        let (Ok((actual, run)), Some((expected, _))) = (actual, expected) else {
            coverage.faulty_turns += 1;
            check_faulty_run(compiled, &key, coverage);
            continue;
        };
        coverage.turns += 1;
        coverage.nodes += actual.nodes().count();
        assert_eq!(
            fingerprint(&actual, NodeId(0), compiled.fractions(), &|key| compiled.position(key)),
            fingerprint(&expected, NodeId(0), interpreted.fractions(), &|key| interpreted
                .position(key)
                .clone()),
            "at {place}"
        );
        let next: Vec<_> =
            successors(&expected).map(|node| interpreted.position(expected.key(node))).collect();
        let keys: HashSet<_> = successors(&actual).map(|node| actual.key(node).to_vec()).collect();
        assert_eq!(
            keys,
            next.iter().map(|position| compiled.key(position)).collect(),
            "at {place}"
        );
        check_run(compiled, &key, &actual, run, coverage);
        matrices::check_shapes(program, &expected);
        coverage.matrices += matrices::check_shapes(program, &actual);
        matrices::check_names(compiled, &key, &actual);
        waiting.extend(next.into_iter().filter(|&position| met.insert(position.clone())).cloned());
        if met.len() > MOST_POSITIONS {
            return false;
        }
    }
    true
}

/// Compiles the game again for as long as play finds one of its guesses wrong, as the engine does.
fn mend_guesses(game: &mut Compiled) {
    let (start, budget) = (game.starts().remove(0), Budget::unlimited());
    let mut solver = Solver::new(game, Intervals, Policy::ONE_TASK, &budget);
    if let Err(Stop::Fault(fault)) = solver.value(game, &start)
        && game.note_outgrown(&fault, solver.trace().play().next_back().unwrap_or(&start))
    {
        assert!(game.widen([].iter()).unwrap());
        mend_guesses(game);
    }
}

fn compare_values(program: &Arc<Program>, compiled: &mut Compiled, coverage: &mut Coverage) {
    let budget = Budget::unlimited();
    let mut interpreted = Interpreted::new(program.clone(), &budget);
    let own_start = interpreted.starts().remove(0);
    mend_guesses(compiled);
    let start = compiled.starts().remove(0);
    let expected = Solver::new(&interpreted, Exact, Policy::ONE_TASK, &budget)
        .value(&mut interpreted, &own_start);
    // Rows run the rules where play does not go, which is slow if the keys have room for much.
    let map = compiled.key_map();
    let slots = map.kinds.iter().map(|kind| kind.fields.iter().flat_map(|field| &field.slots));
    let is_small = slots
        .map(|slots| slots.map(|slot| slot.mask.count_ones()).sum::<u32>())
        .all(|bits| bits <= 12);
    for method in
        [Method::OneTask, Method::Positions].into_iter().chain(is_small.then_some(Method::Rows))
    {
        let policy = Policy { method, precision: 1e-9, keeps_frontier: false };
        let actual = Solver::new(compiled, Exact, policy, &budget).value(compiled, &start);
        let Ok(expected) = &expected else {
            let is_refused =
                matches!(actual, Err(Stop::Fault(_) | Stop::ScoringLoop(_) | Stop::NoMethod));
            assert!(is_refused, "on {method:?}");
            continue;
        };
        assert_eq!(actual.as_ref(), Ok(expected), "on {method:?}");
        let agrees = |bounds: Bounds| match expected {
            Worth::Finite(value) => bounds.contains(value),
            Worth::Infinite(side) => bounds == Bounds::infinite(*side),
        };
        let doubles = Solver::new(compiled, Intervals, policy, &budget).value(compiled, &start);
        assert!(agrees(doubles.unwrap().bounds(&Intervals)), "on {method:?}");
        let short = WideIntervals::new(20);
        let wide = Solver::new(compiled, short, policy, &budget).value(compiled, &start);
        assert!(agrees(wide.unwrap().bounds(&short)), "on {method:?}");
    }
    coverage.solved += usize::from(expected.is_ok());
    coverage.solved_in_rows += usize::from(expected.is_ok() && is_small);
    coverage.refused += usize::from(expected.is_err());
}

/// Shows the rules if a test fails on them.
struct Suspect(u64, String);

impl Drop for Suspect {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("# seed {}\n{}", self.0, self.1);
        }
    }
}

fn game_count() -> u64 {
    std::env::var("RANDOM_GAMES").map_or(GAMES, |games| games.parse().unwrap())
}

fn compare_games(seeds: impl Iterator<Item = u64>, choices: Choices) -> Coverage {
    let mut coverage = Coverage::default();
    for seed in seeds {
        let suspect = Suspect(seed, generator::rules(seed, choices));
        let check = |text: &str| {
            bestchance_lang::check(&Source::file("random.game", text), &[], &Budget::unlimited())
        };
        // A start that goes wrong is refused at once, unless it rolls.
        let rolled_start = || check(&suspect.1.replace("start p0(", "start p0(d1 * "));
        let program = check(&suspect.1).or_else(|_| rolled_start());
        let program = Arc::new(program.unwrap_or_else(|error| panic!("{error}")));
        if compare_turns(&program, &mut coverage) {
            let mut compiled = Compiled::new(program.clone(), &Budget::unlimited()).unwrap();
            compare_values(&program, &mut compiled, &mut coverage);
        }
    }
    println!("{coverage:?}");
    coverage
}

fn compare_games_in_turn(first_seed: u64) {
    let coverage = compare_games((first_seed..game_count()).step_by(2), Choices::InTurn);
    // A generator that drifts toward trivial or broken games must not pass for a test.
    let Coverage { turns, faulty_turns, long_runs, solved, solved_in_rows, refused, .. } = coverage;
    let games = game_count() as usize / 2;
    assert!(turns > 5 * games && faulty_turns > games / 10 && long_runs > games);
    assert!(coverage.long_faulty_runs > games / 50);
    assert!(solved > games / 2 && solved_in_rows > games / 5 && refused > games / 50);
}

#[test]
fn even_seeds() {
    compare_games_in_turn(0);
}

#[test]
fn odd_seeds() {
    compare_games_in_turn(1);
}

#[test]
fn hidden_choices() {
    let games = game_count() / 2;
    let Coverage { turns, long_runs, matrices, missing_hidden_moves, solved, .. } =
        compare_games(0..games, Choices::AlsoHidden);
    let games = games as usize;
    assert!(turns > 5 * games && long_runs > games && solved > games / 4);
    assert!(matrices > 2 * games && missing_hidden_moves > games / 100);
}

#[test]
fn successors_that_cross_rows() {
    let rules = "position p(a: -3 to 9, b, x: 0 to 20) {
            if b > 30 or b < -9 { win }
            choose {
                up if x < 15 { goto p(min(9, x - 3), b + 40, x + 1) }
                down { goto p(a, b - x, 20 - x) }
                out { goto p(12 - x, x + 20, 3) }
            }
        }
        start p(0, 0, uniform(0, 20))";
    let (program, mut coverage) = (accepted(rules).unwrap(), Coverage::default());
    let along_x = Passes { rows: false, ..WHOLE_TURNS };
    compare_turns_up_to(&program, (along_x, TURN_BYTES), &mut coverage);
    assert!(coverage.crossings > 100 && coverage.faulty_turns > 0, "{coverage:?}");
}

/// The program of `rules`, or else nothing, once the refusal has been rendered.
fn accepted(rules: &str) -> Option<Arc<Program>> {
    let checked =
        bestchance_lang::check(&Source::file("odd.game", rules), &[], &Budget::unlimited());
    checked.inspect_err(|error| assert!(error.to_string().contains("odd.game"))).ok().map(Arc::new)
}

#[test]
fn untyped_rules_are_refused_or_run_alike() {
    let mut coverage = Coverage::default();
    for seed in 0..10 * game_count() {
        let suspect = Suspect(seed, odd::untyped_rules(seed));
        if let Some(program) = accepted(&suspect.1) {
            compare_turns(&program, &mut coverage);
        }
    }
    println!("{coverage:?}");
    let games = game_count() as usize;
    assert!(coverage.turns > games && coverage.faulty_turns > games / 10);
}

#[test]
fn damaged_rules_are_refused_or_compiled() {
    for seed in 0..game_count() {
        let suspect = Suspect(seed, odd::damaged_rules(seed));
        if let Some(program) = accepted(&suspect.1) {
            Compiled::new(program, &Budget::unlimited()).unwrap();
        }
    }
}

/// Holds the turns of `rules` against the interpreter, with `passes` and with none. Gives their nodes.
fn compare_passes(rules: fn(u64) -> String, passes: Passes) -> [usize; 2] {
    let (games, mut coverages) = (game_count() / 5, [(); 2].map(|()| Coverage::default()));
    for seed in 0..games {
        let suspect = Suspect(seed, rules(seed));
        let program = dense::checked(&suspect.1);
        for (passes, coverage) in [passes, Passes::NONE].into_iter().zip(&mut coverages) {
            compare_turns_up_to(&program, (passes, 1 << 19), coverage);
        }
    }
    println!("{coverages:?}");
    let [Coverage { turns, faulty_turns, .. }, _] = coverages;
    assert!(turns as u64 > games && faulty_turns as u64 > games / 20);
    coverages.map(|coverage| coverage.nodes)
}

#[test]
fn pools_change_no_turn() {
    let [on, off] = compare_passes(dense::pools, Passes { pools: true, ..Passes::NONE });
    assert!(3 * on < 2 * off);
}

#[test]
fn pools_change_no_selection_of_dice() {
    let [on, off] = compare_passes(dense::selections, Passes { pools: true, ..Passes::NONE });
    assert!(3 * on < 2 * off);
}

#[test]
fn merging_changes_no_turn() {
    let [on, off] = compare_passes(dense::series, Passes { merging: true, ..Passes::NONE });
    assert!(3 * on < 2 * off);
}

#[test]
fn pools_and_merging_together_change_no_turn() {
    let [on, off] = compare_passes(dense::pools, WHOLE_TURNS);
    assert!(3 * on < 2 * off);
}

#[test]
fn odds_change_no_turn() {
    let [on, off] = compare_passes(dense::odds, Passes { odds: true, ..Passes::NONE });
    assert!(3 * on < 2 * off);
}

#[test]
fn odds_drift_along_rows_and_change_no_value() {
    let (games, mut coverage) = (game_count() / 5, Coverage::default());
    for seed in 0..games {
        let suspect = Suspect(seed, dense::odds(seed));
        let program = dense::checked(&suspect.1);
        compare_turns_up_to(&program, (WHOLE_TURNS, 1 << 19), &mut coverage);
        let mut compiled = Compiled::new(program.clone(), &Budget::unlimited()).unwrap();
        compare_values(&program, &mut compiled, &mut coverage);
    }
    let Coverage { drifts, long_faulty_runs, solved_in_rows, refused, .. } = coverage;
    let games = games as usize;
    assert!(drifts > 10 * games && long_faulty_runs > games / 10, "{coverage:?}");
    assert!(solved_in_rows > games / 5 && refused > 0, "{coverage:?}");
}

/// Holds the values of `rules` against the interpreter, with all passes and with just `one`. Most must have
/// afterstates.
fn compare_afterstates(rules: fn(u64) -> String, one: Passes) {
    let (games, mut coverage, mut with_afterstates) = (game_count() / 10, Coverage::default(), 0);
    for seed in 0..games {
        let suspect = Suspect(seed, rules(seed));
        let program = dense::checked(&suspect.1);
        let passes = if seed % 2 == 0 { Passes::ALL } else { one };
        let mut compiled = Compiled::with_passes(&program, passes, &Budget::unlimited()).unwrap();
        with_afterstates +=
            u64::from(compiled.key_map().kinds.iter().any(|kind| kind.is_afterstate));
        compare_values(&program, &mut compiled, &mut coverage);
    }
    println!("{with_afterstates} of {coverage:?}");
    assert!(
        with_afterstates > games / 3 && coverage.solved as u64 > games / 2 && coverage.refused > 0
    );
}

#[test]
fn afterstates_change_no_value() {
    compare_afterstates(dense::battle, Passes { afterstates: true, ..Passes::NONE });
}

#[test]
fn windows_change_no_value() {
    compare_afterstates(dense::windows, Passes { windows: true, ..Passes::NONE });
}

#[test]
fn products_change_no_value() {
    compare_afterstates(dense::products, Passes { afterstates: true, ..Passes::NONE });
}

#[test]
fn groups_of_moves_and_dice_thrown_singly_change_no_value() {
    compare_afterstates(
        dense::cards,
        Passes { afterstates: true, groups: true, ranges: true, ..Passes::NONE },
    );
}

#[test]
fn counted_bags_change_no_turn_and_no_value() {
    let (games, mut coverage) = (game_count() / 5, Coverage::default());
    for seed in 0..games {
        let suspect = Suspect(seed, dense::decks(seed));
        let program = dense::checked(&suspect.1);
        let mut compiled = Compiled::new(program.clone(), &Budget::unlimited()).unwrap();
        assert!(compiled.key_map().kinds[0].fields[0].is_counted);
        if compare_turns(&program, &mut coverage) {
            compare_values(&program, &mut compiled, &mut coverage);
        }
    }
    let Coverage { turns, faulty_turns, solved, refused, .. } = coverage;
    let games = games as usize;
    assert!(turns > 5 * games && faulty_turns > games / 5, "{coverage:?}");
    assert!(solved > games / 3 && refused > games / 20, "{coverage:?}");
}
