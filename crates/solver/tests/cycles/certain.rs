//! What the edges of random games say of their chances, held against exact values.

use bestchance_solver::{
    Budget, Certainty, Endless, Exact, Fraction, Measure, Objective, Policy, Side, Solver, Worth,
    certainties,
};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::trees::{CONTEST, SOLITAIRE, Tree, Trees, ratio};

pub const SAFETY: Objective = Objective { measure: Measure::Chance, endless: Endless::One };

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
