//! Games that end after a fixed number of steps: all steps at once, held against one position after another.

use bestchance_solver::{
    Bits, Budget, Endless, FractionPool, Game, Halt, Intervals, Kind, Limit, Measure, Method,
    Objective, Policy, Ratio, Roots, Solver, StepBound, Stop, Tape,
};

const STEP: Bits = Bits { word: 0, shift: 32, mask: (1 << 32) - 1 };

/// A seeded walk. A position is a state and a step.
#[derive(Clone, Copy, Debug)]
struct Rules {
    measure: Measure,
    seed: u64,
    /// Each step goes on by up to `stride`, round a ring of so many `states`.
    states: u64,
    stride: u64,
    due: u64,
    last: u64,
    /// Before the last step, the rules go wrong from this state on.
    first_faulty: u64,
}

const PLAIN: Rules = Rules {
    measure: Measure::Chance,
    seed: 0,
    states: 500,
    stride: 40,
    due: 0,
    last: 30,
    first_faulty: u64::MAX,
};

struct Walk {
    rules: Rules,
    fractions: FractionPool,
    turns: u64,
}

fn key(state: u64, step: u64) -> Vec<u64> {
    vec![state | step << STEP.shift]
}

impl Rules {
    fn luck(self, state: u64, salt: u64) -> u64 {
        let luck = (state ^ self.seed << 40 ^ salt << 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (luck ^ luck >> 29).wrapping_mul(0xD6E8_FEB8_6659_FD93) >> 32
    }

    fn write_step(
        self,
        (state, step): (u64, u64),
        salt: u64,
        tape: &mut Tape,
    ) -> Result<(), Limit> {
        let luck = self.luck(state, salt);
        if self.measure == Measure::Score {
            tape.push(Kind::Score, 0, &[Ratio::small((luck % 3) as i32 - 1, 1).0])?;
        }
        let onward = if salt == 1 { self.stride } else { 1 + (luck >> 8) % self.stride };
        tape.push(Kind::Goto, 0, &key((state + onward) % self.states, step + 1))
    }

    fn write_turn(self, at @ (state, step): (u64, u64), tape: &mut Tape) -> Result<(), Limit> {
        let luck = self.luck(state, 0);
        let is_target = step >= self.due && luck.is_multiple_of(7);
        if is_target || step == self.last {
            return tape.push(Kind::End, 0, &[Ratio::small(is_target.into(), 1).0]);
        }
        tape.push(if luck >> 8 & 1 == 0 { Kind::Maximise } else { Kind::Minimise }, 1, &[])?;
        tape.push(Kind::Roll, 0, &[])?;
        let weights: &[_] = if luck >> 9 & 1 == 0 { &[(1, 3), (2, 3)] } else { &[(1, 1)] };
        for (salt, &(above, below)) in (1..).zip(weights) {
            tape.weigh_next(Ratio::small(above, below))?;
            self.write_step(at, salt, tape)?;
        }
        tape.push(Kind::Close, 0, &[])?;
        (0..(luck >> 10) % 3).try_for_each(|salt| self.write_step(at, 3 + salt, tape))?;
        tape.push(Kind::Close, 0, &[])
    }

    /// The bounds of the `roots`, and how many turns have been written for them.
    fn solve(
        self,
        roots: &[Vec<u64>],
        method: Method,
        threads: usize,
    ) -> Result<(Vec<[f64; 2]>, u64), Stop<()>> {
        // The clock is read once in some 100,000 leaves.
        let budget = Budget::unlimited().with_threads(threads).with_polls(5000);
        let game = &mut Walk { rules: self, fractions: FractionPool::new(&budget), turns: 0 };
        let policy = Policy { method, precision: 1e-9, keeps_frontier: false };
        let mut solver = Solver::new(game, Intervals, policy, &budget);
        solver.solve(game, &Roots::of(roots.to_vec()))?;
        let bounds = |root: &Vec<u64>| solver.settled(game, root).unwrap().bounds(&Intervals);
        let all = roots.iter().map(bounds).map(|it| [it.lower(), it.upper()]).collect();
        Ok((all, game.turns))
    }

    /// Holds the bounds of the `roots` against those of one task, and gives the turns that each has written.
    fn check(self, roots: &[Vec<u64>]) -> [u64; 2] {
        let [(own, turns), (plain, plain_turns)] =
            [Method::Automatic, Method::OneTask].map(|it| self.solve(roots, it, 1).unwrap());
        for (own, plain) in own.iter().zip(&plain) {
            let agree = own[0] <= plain[1] && plain[0] <= own[1] && own[1] - own[0] < 1e-10;
            let is_certain =
                self.measure == Measure::Chance && [[0.0; 2], [1.0; 2]].contains(plain);
            assert!(agree && (own == plain || !is_certain), "{self:?}: {own:?} against {plain:?}");
        }
        [turns, plain_turns]
    }
}

impl Game for Walk {
    type Fault = ();

    fn objective(&self) -> Objective {
        Objective { measure: self.rules.measure, endless: Endless::Zero }
    }

    fn key_words(&self) -> usize {
        1
    }

    fn starts(&self) -> Vec<Vec<u64>> {
        vec![key(0, 0)]
    }

    fn fractions(&self) -> &FractionPool {
        &self.fractions
    }

    fn step_bound(&self) -> Option<StepBound> {
        Some(StepBound { kind: 0, step: STEP, due: self.rules.due, last: self.rules.last })
    }

    fn expand(&mut self, key: &[u64], tape: &mut Tape) -> Result<u64, Halt<()>> {
        let (state, step) = (u64::from(key[0] as u32), STEP.read(key));
        self.turns += 1;
        if state >= self.rules.first_faulty && step < self.rules.last {
            return Err(Halt::Fault(()));
        }
        Ok(self.rules.write_turn((state, step), tape).map(|()| 1)?)
    }
}

#[test]
fn roots_at_any_steps_agree_with_one_task() {
    for (seed, measure) in (0..24).zip([Measure::Chance, Measure::Score].into_iter().cycle()) {
        let rules = Rules { measure, seed, due: [0, 11, 30][seed as usize % 3], ..PLAIN };
        let anywhere = |root| key(rules.luck(root, 8) % 500, rules.luck(root, 9) % 31);
        let all_at_first = (0..500).map(|state| key(state, seed / 2 % 2));
        for roots in [Vec::from_iter((0..60).map(anywhere)), all_at_first.collect()] {
            let [turns, plain_turns] = rules.check(&roots);
            assert!(2 * turns < plain_turns, "{rules:?}: {turns} turns against {plain_turns}");
        }
    }
}

#[test]
fn only_the_faults_within_the_bound_count() {
    let rules = Rules { states: 1 << 32, due: 30, first_faulty: 30 * 40, ..PLAIN };
    let [turns, plain_turns] = rules.check(&[key(0, 0)]);
    assert!(2 * turns < plain_turns, "{turns} turns against {plain_turns}");
    let faulty = Rules { first_faulty: 29 * 40, ..rules };
    assert_eq!(faulty.solve(&[key(0, 0)], Method::Automatic, 1), Err(Stop::Fault(())));
}

#[test]
fn a_fixed_point_ends_billions_of_steps() {
    let roots = Vec::from_iter((0..50).map(|state| key(state, state % 3)));
    let rules = Rules { states: 50, last: 4_000_000_000, ..PLAIN };
    let (own, _) = rules.solve(&roots, Method::Automatic, 1).unwrap();
    let (near, _) = Rules { last: 1000, ..rules }.solve(&roots, Method::OneTask, 1).unwrap();
    assert!(own.iter().zip(near).all(|(own, near)| near[0] <= own[1] && own[1] - near[0] < 1e-9));
}

#[test]
fn a_ring_that_play_goes_round_in_step_takes_no_quadratic_time() {
    // Play is at one state at each step. All states at all steps would be billions.
    for states in [1 << 32, 50_000] {
        let rules = Rules { states, stride: 1, due: 60_000, last: 60_000, ..PLAIN };
        rules.check(&[key(0, 0)]);
    }
}

#[test]
fn threads_change_no_bit() {
    let rules = Rules { states: 150_000, last: 4, ..PLAIN };
    let roots = Vec::from_iter((0..rules.states).map(|state| key(state, 0)));
    let [alone, shared] = [1, 3].map(|it| rules.solve(&roots, Method::Automatic, it));
    assert!(alone.is_ok() && alone == shared);
}
