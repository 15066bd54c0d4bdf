//! A two-sided bear-off. Where each roll can take each board is listed once, for all the opponent's boards.

use std::collections::HashMap;

use super::larger;

const SIDE_BY_SIDE: usize = 4;

/// The checkers on each point, from the first.
type Board = [u8; 6];

fn pips(board: &Board) -> usize {
    (1..).zip(board).map(|(point, &count)| point * usize::from(count)).sum()
}

/// The boards after one `die`. An empty one stays.
fn moves(board: Board, die: usize) -> Vec<Board> {
    let Some(highest) = board.iter().rposition(|&count| count > 0) else { return vec![board] };
    let moved = |from: usize| {
        let mut own = board;
        own[from] -= 1;
        from.checked_sub(die).into_iter().for_each(|to| own[to] += 1);
        own
    };
    (0..6)
        .filter(|&from| board[from] > 0 && (from + 1 >= die || from == highest))
        .map(moved)
        .collect()
}

/// The first player's chance, where each has so many `checkers` on the sixth point.
pub fn solve(checkers: u8) -> f64 {
    let mut boards = vec![[0; 6]];
    for point in 0..6 {
        let with = |board: Board| {
            (0..=checkers - board.iter().sum::<u8>()).map(move |count| {
                std::array::from_fn(|at| if at == point { count } else { board[at] })
            })
        };
        boards = boards.into_iter().flat_map(with).collect();
    }
    boards.sort_by_key(pips);
    let numbers = HashMap::<_, _>::from_iter(boards.iter().copied().zip(0u16..));
    let steps = |die| {
        Vec::from_iter(
            boards.iter().map(|&it| Vec::from_iter(moves(it, die).iter().map(|to| numbers[to]))),
        )
    };
    let steps = [1, 2, 3, 4, 5, 6].map(steps);
    let distinct = |mut all: Vec<u16>| {
        all.sort_unstable();
        all.dedup();
        all
    };
    let play = |board: u16, dice: &[usize]| {
        let step = |all: Vec<u16>, &die: &usize| {
            distinct(all.iter().flat_map(|&it| &steps[die][usize::from(it)]).copied().collect())
        };
        dice.iter().fold(vec![board], step)
    };
    let rolls = |board: u16| {
        let pairs = (0..6).flat_map(|high| (0..=high).map(move |low| (high, low)));
        Vec::from_iter(pairs.map(|(high, low)| match high == low {
            true => (1.0 / 36.0, play(board, &[high; 4])),
            false => (
                2.0 / 36.0,
                distinct([play(board, &[high, low]), play(board, &[low, high])].concat()),
            ),
        }))
    };
    let (count, mut lengths, mut ends) = (boards.len(), Vec::new(), Vec::new());
    for own in (0..count as u16).map(rolls) {
        lengths.push(Vec::from_iter(own.iter().map(|(chance, boards)| (*chance, boards.len()))));
        ends.push(Vec::from_iter(own.into_iter().flat_map(|it| it.1)));
    }
    // `after[you][me]` is the chance of the player who has just moved to the board `me`.
    let mut after = vec![vec![1.0; count]; count];
    // Where a board is to move against several others, they go side by side.
    let chances = |me: usize, theirs: [&[f64]; SIDE_BY_SIDE]| {
        let (mut ends, mut sums) = (ends[me].iter(), [0.0; SIDE_BY_SIDE]);
        for &(chance, length) in &lengths[me] {
            let better = |best: [f64; SIDE_BY_SIDE], &end: &u16| {
                std::array::from_fn(|at| larger(best[at], theirs[at][usize::from(end)]))
            };
            let best = ends.by_ref().take(length).fold([0.0; SIDE_BY_SIDE], better);
            sums = std::array::from_fn(|at| sums[at] + chance * best[at]);
        }
        sums
    };
    let groups = Vec::from_iter(
        boards[1..]
            .chunk_by(|a, b| pips(a) == pips(b))
            .map(|it| usize::from(numbers[&it[0]])..usize::from(numbers[&it[0]]) + it.len()),
    );
    // Every move lowers the pips, so boards with equal pips need nothing of each other.
    for total in 0..2 * groups.len() {
        for (mine, yours) in groups
            .iter()
            .enumerate()
            .filter_map(|(at, own)| Some((own, groups.get(total.checked_sub(at)?)?)))
        {
            for (first, me) in yours
                .clone()
                .step_by(SIDE_BY_SIDE)
                .flat_map(|first| mine.clone().map(move |me| (first, me)))
            {
                let yours: [_; SIDE_BY_SIDE] =
                    std::array::from_fn(|at| (first + at).min(yours.end - 1));
                for (you, chance) in
                    yours.into_iter().zip(chances(me, yours.map(|you| &after[you][..])))
                {
                    after[me][you] = 1.0 - chance;
                }
            }
        }
    }
    1.0 - after[count - 1][count - 1]
}
