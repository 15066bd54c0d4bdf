//! What the edges of random games say of their chances, held against exact values.

use bestchance_solver::{
    Budget, Certainty, Endless, Exact, Fraction, Intervals, Measure, Method, Objective, Policy,
    Roots, Side, Solver, Worth, certainties,
};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::trees::{CONTEST, Plays, SOLITAIRE, Tree, Trees, ratio};

const SAFETY: Objective = Objective { measure: Measure::Chance, endless: Endless::One };

/// A turn among so many `positions`, whose rolls are the choices of a `roller` if there is one.
fn tree(random: &mut Pcg64Mcg, positions: usize, depth: u32, roller: Option<Side>) -> Tree {
    if random.random_ratio([1, 6, 10][depth as usize], 10) {
        return match random.random_ratio(1, 6) {
            true => Tree::End(u8::from(random.random::<bool>()).into()),
            false => Tree::Goto(random.random_range(0..positions)),
        };
    }
    let chooser = [None, None, Some(Side::Maximiser), Some(Side::Minimiser)];
    let chooser = chooser[random.random_range(0..chooser.len())].or(roller);
    let [first, second] = [(); 2].map(|()| tree(random, positions, depth + 1, roller));
    match chooser {
        Some(side) => Tree::Pick(0, side, vec![first, second]),
        None => Tree::Roll(vec![(ratio(1, 3), first), (ratio(2, 3), second)]),
    }
}

fn game(objective: Objective, seed: u64, roller: Option<Side>) -> Trees {
    let random = &mut Pcg64Mcg::seed_from_u64(seed);
    let positions = random.random_range(1..40);
    Trees::new(objective, (0..positions).map(|_| tree(random, positions, 0, roller)).collect())
}

#[test]
fn certainties_agree_with_exact_values() {
    let (budget, mut seen) = (Budget::unlimited(), [0; 3]);
    for (seed, objective) in (0..200).zip([SOLITAIRE, SAFETY].into_iter().cycle()) {
        for roller in [None, Some(Side::Maximiser), Some(Side::Minimiser)] {
            let mut played = game(objective, seed, roller);
            let roots = Vec::from_iter((0..played.turns.len() as u64).rev().chain([0]));
            let found = certainties(&mut game(objective, seed, None), &roots, roller, &budget);
            let mut solver = Solver::new(&played, Exact, Policy::ONE_TASK, &budget);
            let exact =
                roots.iter().map(|&root| match solver.value(&mut played, &[root]).unwrap() {
                    Worth::Finite(value) if value == Fraction::ZERO => Certainty::Zero,
                    Worth::Finite(value) if value == Fraction::ONE => Certainty::One,
                    _ => Certainty::Between,
                });
            let exact = Vec::from_iter(exact.inspect(|&it| seen[it as usize] += 1));
            assert_eq!(found, Ok(Some(exact)), "seed {seed}, {roller:?}");
        }
    }
    assert!(seen.iter().all(|&count| count > 300), "{seen:?}");
}

#[test]
fn edges_tell_nothing_of_other_games() {
    let win = || Tree::End(Fraction::ONE);
    for (objective, turn) in [
        (CONTEST, win()),
        (SOLITAIRE, Tree::End(ratio(1, 2))),
        (SOLITAIRE, Tree::Pass(0)),
        (SOLITAIRE, Tree::Both(0, vec![vec![win(), Tree::Goto(0)], vec![Tree::Goto(0), win()]])),
    ] {
        let game = &mut Trees::new(objective, vec![turn]);
        assert_eq!(certainties(game, &[0], None, &Budget::unlimited()), Ok(None));
    }
}

/// One large component. In its first half the `seeker` wins for sure, and can stall. In the second it must take risks.
fn large_game(objective: Objective, seeker: Side, seed: u64) -> Trees {
    const HALF: usize = 3000;
    let random = &mut Pcg64Mcg::seed_from_u64(seed);
    let ending = |winner| Tree::End(u8::from(winner == Side::Maximiser).into());
    let turns = (0..2 * HALF).map(|position| {
        let mut near = || Tree::Goto(position / HALF * HALF + random.random_range(0..HALF));
        let (stall, onward, next) = (near(), near(), Tree::Goto((position + 1) % (2 * HALF)));
        let other = match (position < HALF, position % 50) {
            (_, 0) => ending(seeker),
            (true, 1) => Tree::Pick(2 * position + 1, seeker.other(), vec![near(), near()]),
            (true, _) => near(),
            (false, _) => {
                Tree::Roll(vec![(ratio(1, 2), ending(seeker.other())), (ratio(1, 2), near())])
            }
        };
        let roll = Tree::Roll(vec![(ratio(1, 3), other), (ratio(2, 3), onward)]);
        let risk = Tree::Roll(vec![
            (ratio(1, 9), ending(seeker.other())),
            (ratio(1, 9), Tree::Goto(0)),
            (ratio(7, 9), next),
        ]);
        let safe = if position < HALF { vec![stall, Tree::Goto(position)] } else { Vec::new() };
        Tree::Pick(2 * position, seeker, [vec![risk], safe, vec![roll]].concat())
    });
    Trees::new(objective, turns.collect())
}

/// `tree`, in which `side` keeps to its `plays`.
fn played(tree: &Tree, side: Side, plays: &Plays) -> Tree {
    match tree {
        Tree::Pick(number, own, moves) if *own == side => {
            moves[plays[&(*number, side)].iter().position(Fraction::is_one).unwrap()].clone()
        }
        _ => tree.clone(),
    }
}

#[test]
fn sure_wins_in_a_large_component_are_exact_and_secured() {
    let budget = Budget::unlimited();
    for (objective, seeker, keeps_frontier) in
        [(SOLITAIRE, Side::Maximiser, true), (SAFETY, Side::Minimiser, false)]
    {
        let game = &mut large_game(objective, seeker, 1);
        let keys = Vec::from_iter(0..game.turns.len() as u64);
        let wanted = certainties(game, &keys, None, &budget).unwrap().unwrap();
        let policy = Policy { method: Method::Automatic, precision: 1e-9, keeps_frontier };
        let mut solver = Solver::new(game, Intervals, policy, &budget);
        solver.solve(game, &Roots::of(keys.iter().map(|&key| vec![key]).collect())).unwrap();
        assert!(solver.findings().is_iterated, "no stall is left for the analysis");
        let mut plain = Solver::new(game, Intervals, Policy::ONE_TASK, &budget);
        let mut turns = Vec::new();
        for (position, wanted) in wanted.iter().enumerate() {
            let (root, plays) = game.appraise(&mut solver, position).unwrap();
            let other = plain.value(game, &[position as u64]).unwrap().bounds(&Intervals);
            let own = root.worth.bounds(&Intervals);
            assert!(own.lower() <= other.upper() && other.lower() <= own.upper());
            assert!(
                own.upper() - own.lower()
                    <= if *wanted == Certainty::Between { 1e-10 } else { 0.0 }
            );
            turns.push(played(&game.turns[position], seeker, &plays));
        }
        assert_eq!(wanted.iter().filter(|&&it| it == Certainty::Between).count(), keys.len() / 2);
        let secured = certainties(&mut Trees::new(objective, turns), &keys, None, &budget);
        assert_eq!(secured, Ok(Some(wanted)));
    }
}

#[test]
fn rounds_with_long_turns_agree_with_the_analysis() {
    // Each of some rounds runs down a line of its own, and may begin any again. Rolls of one outcome pad the turns.
    const ROUNDS: usize = 20;
    const LENGTH: usize = 250;
    let random = &mut Pcg64Mcg::seed_from_u64(2);
    let turns = (0..ROUNDS * LENGTH).map(|position| {
        let again = Tree::Goto(random.random_range(0..ROUNDS) * LENGTH);
        let is_last = (position + 1) % LENGTH == 0;
        let next = if is_last {
            Tree::End(ratio(position as i64 % 7, 7))
        } else {
            Tree::Goto(position + 1)
        };
        let [next, again] = [next, again].map(|leaf| {
            (0..random.random_range(0..16))
                .fold(leaf, |tree, _| Tree::Roll(vec![(Fraction::ONE, tree)]))
        });
        Tree::Roll(vec![(ratio(1, 100), again), (ratio(99, 100), next)])
    });
    let (game, budget) = (&mut Trees::new(SOLITAIRE, turns.collect()), Budget::unlimited());
    let [own, plain] = [Method::Automatic, Method::OneTask].map(|method| {
        let policy = Policy { method, precision: 1e-9, keeps_frontier: false };
        Solver::new(game, Intervals, policy, &budget).value(game, &[0]).unwrap().bounds(&Intervals)
    });
    assert!(own.lower() <= plain.upper() && plain.lower() <= own.upper());
    assert!(own.upper() - own.lower() < 1e-10);
}
