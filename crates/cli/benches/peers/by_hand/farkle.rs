//! Farkle for two. Throws that offer the same best keeps are one, and each pair of scores is settled by Newton's method.

use std::collections::BTreeMap;

const SETTLED: f64 = 1e-13;
/// No keep leads as far in a turn's table.
const AHEAD: usize = 1024;

/// The dice that show each face.
type Counts = [usize; 6];

fn points(kept: &Counts) -> usize {
    let faces_with = |count| kept.iter().filter(|&&own| own == count).count();
    let of_face = |(face, &count): (usize, &usize)| match (face, count) {
        (_, 3..) => Some((if face == 1 { 20 } else { 2 * face }) << (count - 3)),
        (1, _) => Some(2 * count),
        (5, _) | (_, 0) => Some(count),
        _ => None,
    };
    match (faces_with(1), faces_with(2)) {
        (6, _) => 30,
        (_, 3) => 15,
        _ => (1..).zip(kept).map(of_face).sum::<Option<usize>>().unwrap_or(0),
    }
}

/// All counts that are nowhere above `most`.
fn within(most: Counts) -> impl Iterator<Item = Counts> {
    (0..most.iter().map(|count| count + 1).product()).map(move |mut digits: usize| {
        most.map(|count| {
            let own = digits % (count + 1);
            digits /= count + 1;
            own
        })
    })
}

/// For each number of dice: the chance of each kind of throw, and how far each of its keeps leads in a turn's table.
fn throws() -> [Vec<(f64, Vec<usize>)>; 6] {
    let factorial = |count: usize| (1..=count).product::<usize>() as f64;
    let mut all: [BTreeMap<Vec<usize>, f64>; 6] = Default::default();
    for thrown in within([6; 6]) {
        let dice @ 1..=6 = thrown.iter().sum::<usize>() else { continue };
        let mut best = [0; 7];
        for kept in within(thrown) {
            let own = &mut best[kept.iter().sum::<usize>()];
            *own = points(&kept).max(*own);
        }
        let keeps = (1..=dice)
            .filter(|&kept| best[kept] > 0)
            .map(|kept| 6 * best[kept] + (dice - kept + 5) % 6);
        let ways = factorial(dice) / thrown.map(factorial).iter().product::<f64>();
        *all[dice - 1].entry(keeps.collect()).or_default() += ways / 6f64.powi(dice as i32);
    }
    all.map(|own| own.into_iter().map(|(keeps, chance)| (chance, keeps)).collect())
}

/// Throws with `KEEPS` keeps each, padded by repeats.
struct Kinds<const KEEPS: usize>(Vec<(f64, [u16; KEEPS])>);

impl<const KEEPS: usize> Kinds<KEEPS> {
    /// Those of the `throws` that have more keeps than `fewer`, and fit.
    fn of(throws: &[(f64, Vec<usize>)], fewer: usize) -> Self {
        let own = throws.iter().filter(|it| (fewer + 1..=KEEPS).contains(&it.1.len()));
        Self(
            own.map(|(chance, keeps)| {
                (*chance, std::array::from_fn(|at| keeps[at % keeps.len()] as u16))
            })
            .collect(),
        )
    }

    fn add_to(&self, mut roll: [f64; 2], ahead: &[[f64; 2]; AHEAD]) -> [f64; 2] {
        for (chance, keeps) in &self.0 {
            let better = |a: usize, b: usize| if ahead[b][0] > ahead[a][0] { b } else { a };
            let best = ahead
                [keeps.map(|it| usize::from(it) % AHEAD).into_iter().reduce(better).unwrap_or(0)];
            roll = [roll[0] + chance * best[0], roll[1] + chance * best[1]];
        }
        roll
    }
}

pub fn solve(target: usize) -> f64 {
    let throws = throws().map(|all| {
        let bust: f64 = all.iter().filter(|it| it.1.is_empty()).map(|it| it.0).sum();
        (
            bust,
            Kinds::<2>::of(&all, 0),
            Kinds::<3>::of(&all, 2),
            Kinds::<4>::of(&all, 3),
            Kinds::<6>::of(&all, 4),
        )
    });
    let mut table = vec![[1.0, 0.0]; 6 * target + AHEAD];
    // What a turn gains unless it busts, and the chance that it does. `banked[me]` is what a bust is worth.
    let mut turn = |me: usize, banked: &[f64]| {
        for total in (me..target).rev() {
            for (dice, (bust, two, three, four, more)) in
                throws.iter().enumerate().skip(if total > me { 0 } else { 5 })
            {
                let ahead =
                    table[6 * total..].first_chunk().expect("the table has room past the target");
                let few = three.add_to(two.add_to([bust * banked[me], *bust], ahead), ahead);
                let many = more.add_to(four.add_to([0.0; 2], ahead), ahead);
                let roll = [few[0] + many[0], few[1] + many[1]];
                table[6 * total + dice] =
                    if total > me && banked[total] > roll[0] { [banked[total], 0.0] } else { roll };
            }
        }
        let [chance, bust] = table[6 * me + 5];
        [chance - bust * banked[me], bust]
    };
    // `after[you][me]` is the chance of the player who has just ended a turn with `me` points.
    let mut after = vec![vec![0.5; target]; target];
    for high in (0..target).rev() {
        for low in (0..=high).rev() {
            let [next, further] = [1, 2].map(|step| (low + step).min(target - 1));
            after[low][high] = 2.0 * after[next][high] - after[further][high];
            after[high][low] = 2.0 * after[high][next] - after[high][further];
            loop {
                let ([gain, bust], [their_gain, their_bust]) =
                    (turn(high, &after[low]), turn(low, &after[high]));
                let first =
                    (gain + bust * (1.0 - their_gain - their_bust)) / (1.0 - bust * their_bust);
                let before = std::mem::replace(&mut after[high][low], 1.0 - first);
                after[low][high] = 1.0 - their_gain - their_bust * (1.0 - first);
                if (before - (1.0 - first)).abs() <= SETTLED {
                    break;
                }
            }
        }
    }
    1.0 - after[0][0]
}
