//! Bounds on cyclic rows, all of whose cycles pass through a few cells: a feedback vertex set.
//!
//! Given intervals for those cells, the rest is backed up like any other rows, which gives them new
//! intervals. If those lie strictly inside the old ones, the old ones hold, and so does all that was
//! backed up from them. The proof is that of [`iteration`](crate::scc::iteration), with the way from one
//! such cell to the next as a turn. A chance's end at 0 or 1 needs no proof.
//!
//! Such intervals are sought by the secant method, on their middles and on their widths. Many middles
//! get Anderson's acceleration instead, which remembers more rounds. The search is in doubles. For longer
//! numbers it is done twice, the second time as offsets from the first result.

use super::backer::{Backer, Offsets, RowKernel};
use crate::model::trouble::Trouble;
use crate::number::cell::Cell;
use crate::number::unit::Ends;
use crate::scc::anderson::Anderson;
use crate::scc::certainty::{self, Candidate, Evidence};
use crate::task::frontier::Frontier;

/// The least epsilon that doubles can tell from their rounding, and that offsets from them can.
const LEAST_EPSILON: f64 = 8.0 * f64::EPSILON;
const LEAST_FINER_EPSILON: f64 = 1e-24;
/// The epsilon of the search for the bases.
const ROUGH_EPSILON: f64 = 1e-10;
/// The search is given up unless this many rounds make the error that many times smaller.
const PATIENCE: usize = 32;
const LEAST_PROGRESS: f64 = 2.0;
/// The furthest that a secant is followed, as a multiple of the last step.
const LONGEST_LEAP: f64 = 1e6;
/// Intervals are accepted with up to this many epsilons to spare.
const MOST_SPARE: f64 = 4.0;
/// The size below which a chance is not wanted to a share of itself.
const LEAST_SIZE: f64 = 1e-290;

/// So many cells have more slow modes than a secant can follow, and get that many rounds remembered.
const MANY_CELLS: usize = 64;
const REMEMBERED_ROUNDS: usize = 9;

/// The search for a fixed point of one map.
#[derive(Default)]
struct Secant {
    /// For each cell, in the round before: the result, and by how much it missed the guess.
    before: Vec<[f64; 2]>,
    now: Vec<[f64; 2]>,
}

impl Secant {
    /// The next guess for each cell, from this round's guess and result. A NaN takes no part.
    fn next(
        &mut self,
        rounds: &mut dyn Iterator<Item = [f64; 2]>,
    ) -> impl Iterator<Item = f64> + use<'_> {
        std::mem::swap(&mut self.before, &mut self.now);
        self.now.clear();
        self.now.extend(rounds.map(|[guess, result]| [result, result - guess]));
        let misses = || self.now.iter().zip(&self.before).map(|(now, before)| (now[1], before[1]));
        let misses = || misses().filter(|(now, before)| !(now + before).is_nan());
        // Squares of very small chances would underflow.
        let scale = misses().fold(0.0, |most: f64, (now, before)| most.max((now - before).abs()));
        let (mut product, mut square) = (0.0, 0.0);
        for (now, change) in misses().map(|(now, before)| (now / scale, (now - before) / scale)) {
            (product, square) = (product + now * change, square + change * change);
        }
        // Past 1 the step would go against the map, which is a contraction if it is any use.
        let back = Some(product / square).filter(|back| (-LONGEST_LEAP..1.0).contains(back));
        let before = self.before.iter().map(Some).chain(std::iter::repeat(None));
        self.now.iter().zip(before).map(move |(now, before)| match back.zip(before) {
            Some((back, before)) => now[0] - back * (now[0] - before[0]),
            None => now[0],
        })
    }
}

fn middle([minus_lower, upper]: Ends) -> f64 {
    (upper - minus_lower) / 2.0
}

fn radius([minus_lower, upper]: Ends) -> f64 {
    (upper + minus_lower) / 2.0
}

/// Solves `rows`, each given with whether it goes downward, which read the sorted cells `feedback` early.
/// The search begins with what is `known` of those, which mostly passes the check at once.
pub(super) fn solve<A: RowKernel>(
    backer: &mut Backer<A>,
    rows: &[(u32, bool)],
    feedback: &[u32],
    known: Option<&Frontier<A>>,
) -> Result<(), Trouble> {
    let setting = backer.setting;
    let has = |operator| rows.iter().any(|&(row, _)| backer.has(row, operator));
    let is_allowed = setting.allows_cycle(has) && !backer.has_infinite;
    let Some(offsets) = A::OFFSETS.filter(|_| is_allowed) else {
        return Err(Trouble::NeedsAnalysis);
    };
    if rows.iter().any(|&(row, is_downward)| backer.reads_own_late(row, is_downward, feedback)) {
        return Err(Trouble::NotInRows);
    }
    let first = if setting.is_chance() { [-0.5, 0.5] } else { [0.0; 2] };
    let guess = |&cell: &u32| {
        let (known, mut key) = (known?, backer.writer.expander.key.clone());
        let row = rows[rows.partition_point(|&(row, _)| backer.end_of(row) <= cell)].0;
        backer.writer.reach.key(row, &mut key);
        setting.order.move_to((cell - backer.homes.starts[row as usize]).into(), &mut key);
        Some((offsets.of_value)(known.value(&key)?.get()?.finite()?, 0.0))
    };
    let guesses = feedback.iter().map(|cell| guess(cell).unwrap_or(first)).collect();
    let bases = vec![0.0; feedback.len()];
    let mut cycles =
        Cycles { backer, rows, feedback, offsets, bases, guesses, results: Vec::new() };
    if cycles.offsets.are_finer {
        cycles.search(ROUGH_EPSILON)?;
        // Offsets have the range of doubles, so they cannot follow a chance below that.
        let is_lost = |guess: &Ends| guess[1] > 0.0 && guess[1] < 1e20 * LEAST_SIZE;
        if setting.objective.is_relative() && cycles.guesses.iter().any(is_lost) {
            return Err(Trouble::NeedsAnalysis);
        }
        for (base, guess) in
            cycles.bases.iter_mut().zip(&mut cycles.guesses).filter(|it| !it.1[0].is_nan())
        {
            (*base, *guess) = (middle(*guess), [0.0; 2]);
        }
        cycles.search(setting.epsilon.max(LEAST_FINER_EPSILON))?;
    } else {
        cycles.search(setting.epsilon.max(LEAST_EPSILON))?;
    }
    if setting.is_chance() { cycles.sharpen() } else { Ok(()) }
}

struct Cycles<'c, 'a, A: RowKernel> {
    backer: &'c mut Backer<'a, A>,
    rows: &'c [(u32, bool)],
    feedback: &'c [u32],
    offsets: Offsets<A::Value>,
    /// For each feedback cell: a number, and as offsets from that, the interval that it is taken to have
    /// and the one that it then gets. A void one is NaN.
    bases: Vec<f64>,
    guesses: Vec<Ends>,
    results: Vec<Ends>,
}

impl<A: RowKernel> Cycles<'_, '_, A> {
    /// The widest offsets from `base` that a value can have. The upper is exact if `base` is 0 or at
    /// least 1/2, and is otherwise far from any result.
    fn limits(&self, base: f64) -> Ends {
        if self.backer.setting.is_chance() { [base, 1.0 - base] } else { [f64::INFINITY; 2] }
    }

    /// Backs all rows up from the guesses, which the feedback cells keep.
    fn round(&mut self) -> Result<(), Trouble> {
        let Self { backer, feedback, offsets, bases, guesses, results, .. } = self;
        let guessed = |place: usize| match guesses[place] {
            [end, _] if end.is_nan() => Cell::of(None),
            ends => A::Cell::finite((offsets.to_value)(bases[place], ends)),
        };
        for (place, &cell) in feedback.iter().enumerate() {
            backer.cells[cell as usize] = guessed(place);
        }
        results.clear();
        for &(row, is_downward) in self.rows {
            backer.back_up(row, is_downward)?;
            // All other rows see the guesses, so the best moves by the cells are those of the proof.
            let end = backer.end_of(row);
            while let Some(&cell) = feedback.get(results.len()).filter(|&&cell| cell < end) {
                let place = results.len();
                let result = std::mem::replace(&mut backer.cells[cell as usize], guessed(place));
                let ends = result
                    .get()
                    .and_then(|it| Some((offsets.of_value)(it.finite()?, bases[place])));
                results.push(ends.unwrap_or([f64::NAN; 2]));
            }
        }
        Ok(())
    }

    /// Goes on until the guesses hold, with about `epsilon` of their size to spare.
    fn search(&mut self, epsilon: f64) -> Result<(), Trouble> {
        let least_size = if self.backer.setting.objective.is_relative() { LEAST_SIZE } else { 1.0 };
        let budget = self.backer.setting.budget;
        let inflation = |base: f64, ends: Ends| epsilon * (base + ends[1]).abs().max(least_size);
        let limits = Vec::from_iter(self.bases.iter().map(|&base| self.limits(base)));
        let (mut middles, mut radii, mut error_before) =
            (Secant::default(), Secant::default(), f64::INFINITY);
        let (mut anderson, mut next) = (Anderson::<REMEMBERED_ROUNDS>::default(), Vec::new());
        for round in 0.. {
            self.round()?;
            let Self { bases, guesses, results, .. } = self;
            let pairs = || guesses.iter().copied().zip(results.iter().copied());
            let holds = |(place, (guess, result)): (usize, (Ends, Ends))| {
                let lane_holds = |i: usize| {
                    let spare = guess[i] - result[i];
                    (spare > 0.0 || guess[i] == limits[place][i] && spare == 0.0)
                        && spare <= MOST_SPARE * inflation(bases[place], guess)
                };
                // A cell that leads to a fault must be known to, or its readers would not be void.
                guess[0].is_nan()
                    || guess.iter().all(|end| end.is_finite()) && lane_holds(0) && lane_holds(1)
            };
            if pairs().enumerate().all(holds) {
                break;
            }
            if round % PATIENCE == 0 {
                let errors = pairs()
                    .flat_map(|(guess, result)| [0, 1].map(|i| (guess[i] - result[i]).abs()));
                let error = errors.fold(0.0, f64::max);
                if round > 0 && error * LEAST_PROGRESS >= error_before {
                    return Err(Trouble::NeedsAnalysis);
                }
                error_before = error;
            }
            next.clear();
            if guesses.len() < MANY_CELLS {
                next.extend(
                    middles
                        .next(&mut pairs().map(|(guess, result)| [middle(guess), middle(result)])),
                );
            } else {
                next.extend(
                    results.iter().map(|&it| if it[0].is_nan() { 0.0 } else { middle(it) }),
                );
                anderson.follow(&mut next, budget)?;
                next.iter_mut()
                    .zip(&*results)
                    .filter(|it| it.1[0].is_nan())
                    .for_each(|it| *it.0 = f64::NAN);
            }
            let radii = radii.next(&mut pairs().zip(&*bases).map(|((guess, result), &base)| {
                [radius(guess), radius(result) + inflation(base, result)]
            }));
            for (((guess, middle), radius), limits) in
                guesses.iter_mut().zip(&next).zip(radii).zip(&limits)
            {
                // `clamp` keeps a NaN, and a guess that has one must keep it.
                let (middle, radius) = (middle.clamp(-limits[0], limits[1]), radius.max(0.0));
                let ends = [radius - middle, radius + middle];
                if !guess[0].is_nan() {
                    *guess = [0, 1].map(|i| ends[i].clamp(f64::NEG_INFINITY, limits[i]));
                }
            }
        }
        Ok(())
    }

    /// Makes the bounds of [certain](certainty) chances equal.
    fn sharpen(mut self) -> Result<(), Trouble> {
        let mut candidates = Vec::new();
        for (place, (base, guess)) in self.bases.iter_mut().zip(&mut self.guesses).enumerate() {
            if let Some(winner) = certainty::possible_winner([guess[0] - *base, guess[1] + *base])?
            {
                candidates.push(Candidate { member: (place, *base, *guess), winner });
                (*base, *guess) = (0.0, certainty::point(winner));
            }
        }
        if candidates.is_empty() {
            return Ok(());
        }
        let (backer, rows) = (&*self.backer, self.rows);
        let has = &|operator| rows.iter().any(|&(row, _)| backer.has(row, operator));
        let has_passes = rows.iter().any(|&(row, _)| backer.has_passes(row));
        Evidence::new(backer.setting, has, has_passes, false).settle(candidates, |candidates| {
            self.round()?;
            candidates.retain(|&Candidate { member: (place, base, guess), winner }| {
                let holds = self.results[place] == certainty::point(winner);
                if !holds {
                    (self.bases[place], self.guesses[place]) = (base, guess);
                }
                holds
            });
            if candidates.is_empty() { self.round() } else { Ok(()) }
        })
    }
}
