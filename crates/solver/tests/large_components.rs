//! Games with components of thousands of positions: value iteration, held against the analysis.

use bestchance_solver::{
    Bits, Bounds, Budget, Copier, Endless, Erased, FieldMap, FractionPool, Game, Halt, Intervals,
    KeyMap, Kind, KindMap, Limit, Measure, Method, Objective, Policy, Ratio, Roots, Solver, Tape,
};

const SOLITAIRE: Objective = Objective { measure: Measure::Chance, endless: Endless::Zero };
const CONTEST: Objective = Objective { measure: Measure::Chance, endless: Endless::Half };
const POINTS: Objective = Objective { measure: Measure::Score, endless: Endless::Zero };
const LOWEST: Objective = Objective { measure: Measure::Score, endless: Endless::Infinite };

/// The lanes that each lane leads to. Play ends after the last, and never returns to a lane.
const NEXT_LANES: [[u64; 2]; 8] = [[5, 2], [6, 6], [7, 4], [1, 1], [3, 6], [4, 7], [0, 0], [3, 3]];
const LAST_LANE: u64 = 6;
/// The squares in a row. Play mostly moves on by a few rows, and now and then falls back.
const ROW: u64 = 128;

/// A seeded race over one or two laps. A position is a square, a lane and a lap.
#[derive(Clone, Copy)]
struct Rules {
    objective: Objective,
    rows: u64,
    laps: u64,
    seed: u64,
    tells_fields: bool,
    is_model: bool,
}

struct Race(Rules, FractionPool);

fn policy(method: Method) -> Policy {
    Policy { method, precision: 1e-9, keeps_frontier: false }
}

fn key(square: u64, lane: u64, lap: u64) -> u64 {
    square | lane << 16 | lap << 19
}

impl Rules {
    fn game(self) -> Race {
        Race(self, FractionPool::new(&Budget::unlimited()))
    }

    /// Some lanes are large components, some small, and in one play never falls back.
    fn squares(self, lane: u64) -> u64 {
        if [4, 7].contains(&lane) { 40 * (lane - 3) } else { ROW * self.rows }
    }

    fn write_step(self, from: u64, dice: u64, tape: &mut Tape) -> Result<(), Limit> {
        let (square, lane, lap) = (from & 0xFFFF, from >> 16 & 7, from >> 19);
        let mut luck = (from ^ self.seed << 32 ^ dice << 24).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        luck = (luck ^ luck >> 29).wrapping_mul(0xD6E8_FEB8_6659_FD93) >> 16;
        let (way, anywhere) = (luck % 16, luck >> 8);
        let ahead = square + 1 + anywhere % (4 * ROW);
        let next_lane = NEXT_LANES[lane as usize][(luck >> 4 & 1) as usize];
        let to = match way {
            0..3 if lane != 3 => key(anywhere % (square + 1), lane, lap),
            3..=14 if ahead < self.squares(lane) => key(ahead, lane, lap),
            15 if lap + 1 < self.laps => key(anywhere % self.squares(next_lane), next_lane, 1),
            _ if lane == LAST_LANE || dice == 0 => {
                return tape.push(Kind::End, 0, &[Ratio::small((anywhere % 8) as i32, 7).0]);
            }
            _ => key(anywhere % self.squares(next_lane), next_lane, lap),
        };
        if self.objective == LOWEST {
            tape.push(Kind::Score, 0, &[Ratio::small(1 + (luck >> 5 & 1) as i32, 3).0])?;
        }
        let passes = [CONTEST, POINTS].contains(&self.objective) && luck >> 6 & 3 > 0;
        tape.push(if passes { Kind::Pass } else { Kind::Goto }, 0, &[to])
    }

    fn write_turn(self, from: u64, tape: &mut Tape) -> Result<(), Limit> {
        tape.push(Kind::Roll, 0, &[])?;
        tape.weigh_next(Ratio::small(1, 3))?;
        self.write_step(from, 0, tape)?;
        // Whatever the players do, the game may end.
        tape.weigh_next(Ratio::small(1, 6))?;
        tape.push(Kind::End, 0, &[Ratio::small(1, 3).0])?;
        tape.weigh_next(Ratio::small(1, 2))?;
        let is_contest = [CONTEST, POINTS].contains(&self.objective);
        let minimises = self.objective == LOWEST || is_contest && from.is_multiple_of(5);
        tape.push(if minimises { Kind::Minimise } else { Kind::Maximise }, 1, &[])?;
        (1..4 + from % 3).try_for_each(|dice| self.write_step(from, dice, tape))?;
        tape.push(Kind::Close, 0, &[])?;
        tape.push(Kind::Close, 0, &[])
    }

    /// The bounds of the starts, as a method gives them on so many threads.
    fn solve(self, method: Method, threads: usize) -> Vec<Bounds> {
        let (mut game, budget) = (self.game(), Budget::unlimited().with_threads(threads));
        let (mut solver, starts) =
            (Solver::new(&game, Intervals, policy(method), &budget), game.starts());
        solver.solve(&mut game, &Roots::of(starts.clone())).unwrap();
        let (findings, effort) = (solver.findings(), solver.effort());
        assert_eq!([findings.is_iterated, !findings.is_analysed], [method == Method::Positions; 2]);
        let bounds = |start: &Vec<u64>| {
            let worth = solver.settled(&mut game, start).unwrap();
            assert_eq!(solver.effort(), effort, "nothing more is solved");
            worth.bounds(&Intervals)
        };
        starts.iter().map(bounds).collect()
    }
}

impl Game for Race {
    type Fault = ();

    fn objective(&self) -> Objective {
        self.0.objective
    }

    fn key_words(&self) -> usize {
        1
    }

    fn key_map(&self) -> KeyMap {
        let field = |name, shift, mask| FieldMap {
            is_counted: false,
            name,
            slots: vec![Bits { word: 0, shift, mask }],
            low: 0,
        };
        let fields = vec![field(0, 0, ROW - 1), field(1, 7, 0x1FF), field(2, 19, 1)];
        let kind = KindMap { fields, ..KindMap::default() };
        if self.0.tells_fields {
            KeyMap { kind: Bits::default(), kinds: vec![kind] }
        } else {
            KeyMap::opaque()
        }
    }

    fn is_model(&self) -> bool {
        self.0.is_model
    }

    fn copier(&self) -> Option<Copier> {
        let rules = self.0;
        Some(std::sync::Arc::new(move || Some(Box::new(Erased(Box::new(rules.game()))))))
    }

    fn starts(&self) -> Vec<Vec<u64>> {
        (0..8).flat_map(|lane| [0, 7, 39].map(|square| vec![key(square, lane, 0)])).collect()
    }

    fn fractions(&self) -> &FractionPool {
        &self.1
    }

    fn expand(&mut self, key: &[u64], tape: &mut Tape) -> Result<u64, Halt<()>> {
        Ok(self.0.write_turn(key[0], tape).map(|()| 1)?)
    }
}

fn ends(all: Vec<Bounds>) -> Vec<[f64; 2]> {
    all.iter().map(|bounds| [bounds.lower(), bounds.upper()]).collect()
}

#[test]
fn stages_agree_with_one_task() {
    for (seed, objective) in (0..).zip([SOLITAIRE, CONTEST, POINTS, LOWEST]) {
        let rules =
            Rules { objective, rows: 48, laps: 1, seed, tells_fields: true, is_model: false };
        let whole = ends(rules.solve(Method::OneTask, 1));
        for tells_fields in [true, false] {
            let staged = ends(Rules { tells_fields, ..rules }.solve(Method::Positions, 1));
            for (own, other) in staged.iter().zip(&whole) {
                let agree = own[0] <= other[1] && other[0] <= own[1];
                let are_close = (own[1] - own[0]).max(other[1] - other[0]) < 1e-10;
                assert!(agree && are_close, "{objective:?}: {own:?} against {other:?}");
            }
        }
    }
}

#[test]
fn a_head_start_agrees_with_one_task_whether_or_not_it_is_enough() {
    for (rows, objective) in [(8, SOLITAIRE), (8, LOWEST), (48, SOLITAIRE)] {
        let rules = Rules { objective, rows, laps: 1, seed: 4, tells_fields: true, is_model: true };
        let (game, budget) = (&mut rules.game(), Budget::unlimited());
        let (mut solver, starts) =
            (Solver::new(game, Intervals, policy(Method::Automatic), &budget), game.starts());
        solver.solve(game, &Roots::of(starts.clone())).unwrap();
        assert!(rows > 8 || solver.explored() == 0, "no schedule is made");
        for (start, other) in starts.iter().zip(ends(rules.solve(Method::OneTask, 1))) {
            let own = solver.settled(game, start).unwrap().bounds(&Intervals);
            let agree = own.lower() <= other[1] && other[0] <= own.upper();
            assert!(agree && own.upper() - own.lower() < 1e-10, "{own:?} against {other:?}");
        }
    }
}

#[test]
fn threads_change_no_bit() {
    let rules = Rules {
        objective: CONTEST,
        rows: 96,
        laps: 2,
        seed: 9,
        tells_fields: true,
        is_model: false,
    };
    let alone = ends(rules.solve(Method::Positions, 1));
    for threads in [2, 5] {
        assert_eq!(ends(rules.solve(Method::Positions, threads)), alone);
    }
}

#[test]
fn memory_that_runs_out_is_given_back() {
    let rules = Rules {
        objective: CONTEST,
        rows: 64,
        laps: 2,
        seed: 3,
        tells_fields: true,
        is_model: false,
    };
    for bytes in (1..8).map(|part| part * 400_000) {
        let (mut game, budget) = (rules.game(), Budget::new(None, bytes).with_threads(2));
        let (mut solver, starts) =
            (Solver::new(&game, Intervals, policy(Method::Positions), &budget), game.starts());
        drop(solver.solve(&mut game, &Roots::of(starts)));
        drop(solver);
        assert_eq!(budget.bytes(), 0);
    }
}
