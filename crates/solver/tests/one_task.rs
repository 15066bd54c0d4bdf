//! Games that are one task, written directly against the `Game` trait.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use bestchance_solver::{
    Budget, Endless, Exact, Found, Fraction, FractionPool, Game, Halt, Intervals, Kind, Limit,
    Measure, Method, Objective, Policy, Ratio, Roots, Solver, Stop, Tape, Worth, shortest_play,
};

type Rules = fn(u64, &mut Tape) -> Result<(), Halt<&'static str>>;

/// A score game whose key is one number.
struct Numbered {
    rules: Rules,
    fractions: FractionPool,
    expansions: u64,
}

fn game(rules: Rules) -> Numbered {
    Numbered { rules, fractions: FractionPool::new(&Budget::unlimited()), expansions: 0 }
}

impl Game for Numbered {
    type Fault = &'static str;

    fn objective(&self) -> Objective {
        Objective { measure: Measure::Score, endless: Endless::Zero }
    }

    fn key_words(&self) -> usize {
        1
    }

    fn starts(&self) -> Vec<Vec<u64>> {
        vec![vec![0]]
    }

    fn fractions(&self) -> &FractionPool {
        &self.fractions
    }

    fn expand(&mut self, key: &[u64], tape: &mut Tape) -> Result<u64, Halt<Self::Fault>> {
        self.expansions += 1;
        (self.rules)(key[0], tape).map(|()| 1)
    }
}

fn goto(tape: &mut Tape, key: u64) -> Result<(), Halt<&'static str>> {
    Ok(tape.push(Kind::Goto, 0, &[key])?)
}

/// Scores 1 and steps down by `STEP`, until 0.
fn countdown<const STEP: u64>(n: u64, tape: &mut Tape) -> Result<(), Halt<&'static str>> {
    if n == 0 {
        return Ok(tape.push(Kind::End, 0, &[Ratio::ZERO.0])?);
    }
    tape.push(Kind::Score, 0, &[Ratio::ONE.0])?;
    goto(tape, n - STEP)
}

/// Scores 1 and moves to any lower number, the nearest first.
fn any_lower(n: u64, tape: &mut Tape) -> Result<(), Halt<&'static str>> {
    if n == 0 {
        return countdown::<1>(0, tape);
    }
    tape.push(Kind::Score, 0, &[Ratio::ONE.0])?;
    tape.push(Kind::Maximise, 0, &[])?;
    (0..n).rev().try_for_each(|lower| goto(tape, lower))?;
    Ok(tape.push(Kind::Close, 0, &[])?)
}

fn solver(game: &Numbered, max_bytes: usize) -> Solver<Exact> {
    Solver::new(game, Exact, Policy::ONE_TASK, &Budget::new(None, max_bytes))
}

#[test]
fn a_deep_play_of_wide_turns_fits_in_little_memory() {
    let mut game = game(any_lower);
    // Keeping every waiting turn would take 32 MB.
    let value = solver(&game, 16 << 20).value(&mut game, &[4000]);
    assert_eq!(value, Ok(Worth::Finite(Fraction::from(4000))));
    assert!(game.expansions <= 3 * 4001);
}

#[test]
fn kept_values_answer_again_and_dropped_ones_are_solved_again() {
    let mut game = game(countdown::<1>);
    let mut solver = solver(&game, usize::MAX);
    solver.value(&mut game, &[100]).unwrap();
    assert_eq!(solver.value(&mut game, &[50]), Ok(Worth::Finite(Fraction::from(50))));
    assert_eq!(game.expansions, 101 + 1);
    solver.forget();
    assert_eq!(solver.value(&mut game, &[50]), Ok(Worth::Finite(Fraction::from(50))));
    assert_eq!(game.expansions, 102 + 51);
}

#[test]
fn a_fault_on_a_cycle_is_reported_with_its_play_and_spoils_no_later_question() {
    let mut game = game(|n, tape| match n {
        0..5 => countdown::<1>(n, tape),
        8 => goto(tape, 6),
        9 => Err(Halt::Fault("nine")),
        _ => {
            tape.push(Kind::Maximise, 0, &[])?;
            goto(tape, n + 1)?;
            goto(tape, if n == 6 { 9 } else { 4 })?;
            Ok(tape.push(Kind::Close, 0, &[])?)
        }
    });
    let mut solver = solver(&game, usize::MAX);
    for _ in 0..2 {
        assert_eq!(solver.value(&mut game, &[5]), Err(Stop::Fault("nine")));
        assert_eq!(solver.trace().play().flatten().copied().collect::<Vec<_>>(), [6, 9]);
    }
    assert_eq!(solver.value(&mut game, &[4]), Ok(Worth::Finite(Fraction::from(4))));
}

#[test]
fn a_passed_deadline_stops_an_endless_game() {
    let mut game = game(|n, tape| goto(tape, n + 1));
    let budget = Budget::new(Some(Instant::now()), usize::MAX);
    let value = Solver::new(&game, Intervals, Policy::ONE_TASK, &budget).value(&mut game, &[0]);
    assert_eq!(value.err(), Some(Stop::Limit(Limit::Time)));
}

#[test]
fn the_search_finds_the_shortest_play() {
    let mut game =
        game(|n, tape| if n == 3 { Err(Halt::Fault("three")) } else { any_lower(n, tape) });
    let budget = Budget::unlimited();
    let mut search =
        |start, target, most| shortest_play(&mut game, &[start], target, most, &budget);
    assert_eq!(search(9, None, 100), Found::Fault(vec![vec![9], vec![3]], "three"));
    assert_eq!(search(9, Some(&[0]), 100), Found::Target(vec![vec![9], vec![0]]));
    assert_eq!(search(9, None, 2), Found::NothingSoFar(2, None));
    assert_eq!(search(2, None, 3), Found::Nothing(3));
}

/// The first positions count down. The others are a ring, which play leaves soon, and always for the countdown.
const COUNTDOWN: u64 = 5000;
const RING: u64 = 6000;

fn ring_after_countdown(n: u64, tape: &mut Tape) -> Result<(), Halt<&'static str>> {
    let Some(place) = n.checked_sub(COUNTDOWN + 1) else {
        if n == 7 {
            // A move that stalls needs the analysis.
            tape.push(Kind::Maximise, 0, &[])?;
            goto(tape, n)?;
            countdown::<1>(n, tape)?;
            return Ok(tape.push(Kind::Close, 0, &[])?);
        }
        return countdown::<1>(n, tape);
    };
    tape.push(Kind::Roll, 0, &[])?;
    for next in [COUNTDOWN, COUNTDOWN + 1, COUNTDOWN + 1 + (place + 1) % RING] {
        tape.weigh_next(Ratio::small(1, 3))?;
        goto(tape, next)?;
    }
    Ok(tape.push(Kind::Close, 0, &[])?)
}

#[test]
fn bulk_goes_on_from_what_the_search_has_solved() {
    static ENDS: AtomicU64 = AtomicU64::new(0);
    for keeps_frontier in [false, true] {
        let mut game = game(|n, tape| {
            ENDS.fetch_add(u64::from(n == 0), Relaxed);
            ring_after_countdown(n, tape)
        });
        let policy = Policy { method: Method::Automatic, precision: 1e-9, keeps_frontier };
        let mut solver = Solver::new(&game, Intervals, policy, &Budget::unlimited());
        let roots = Roots::of(vec![vec![COUNTDOWN + 1], vec![COUNTDOWN]]);
        ENDS.store(0, Relaxed);
        solver.solve(&mut game, &roots).unwrap();
        // Only bulk counts positions among its findings.
        assert_eq!(solver.findings().positions, COUNTDOWN + 1 + RING);
        assert!(solver.findings().is_analysed && solver.findings().is_iterated);
        assert!(solver.effort() <= solver.positions() + 2, "{}", solver.effort());
        assert_eq!(ENDS.load(Relaxed), 1);
        for key in &roots.valued {
            let bounds = solver.settled(&mut game, key).unwrap().bounds(&Intervals);
            assert!(bounds.contains(&COUNTDOWN.into()) && bounds.upper() - bounds.lower() < 1e-6);
        }
    }
}
