//! The Royal Game of Ur by Finkel's rules, seen from the player to move.
//!
//! A piece that is borne off never returns, so the game falls into *stages*, by how many pieces each
//! player still has. A stage's moves are listed once. It is then swept in place, from the most
//! advanced positions back, until it settles.

use super::larger;

const SETTLED: f64 = 1e-12;
/// The cells that stand for the end of the game.
const WIN: u32 = 0;
const LOSS: u32 = 1;

// A set of squares has a bit for each, from bit 0 for square 1.
const SQUARES: usize = 14;
const SHARED: usize = 0xff << 4;
const ROSETTES: usize = 1 << 3 | 1 << 7 | 1 << 13;

#[derive(Clone, Copy)]
struct Player {
    squares: usize,
    /// The pieces that are not yet borne off.
    left: usize,
}

/// Numbers the positions without gaps.
struct Numbering {
    pieces: usize,
    /// The sets of squares that one player can hold, smallest first.
    sets: Vec<usize>,
    /// By the mover's shared squares: each set's place among those that avoid them.
    places: Vec<u16>,
    /// By the pieces left to each player and the mover's squares: the first number.
    firsts: Vec<u32>,
    count: usize,
}

impl Numbering {
    fn new(pieces: usize) -> Self {
        let mut sets: Vec<usize> = (0..1 << SQUARES).collect();
        sets.retain(|set| set.count_ones() as usize <= pieces);
        sets.sort_by_key(|set| set.count_ones());
        let mut places = vec![0; 256 << SQUARES];
        for shared in 0..256 {
            for (place, set) in (0..).zip(sets.iter().filter(|&set| set & shared << 4 == 0)) {
                places[shared << SQUARES | set] = place;
            }
        }
        let mut numbering = Self { pieces, sets, places, firsts: Vec::new(), count: 0 };
        let (mut firsts, mut count) = (vec![0; (pieces * pieces) << SQUARES], 0);
        for (mine, yours) in (1..=pieces).flat_map(|a| (1..=pieces).map(move |b| (a, b))) {
            for me in numbering.players(mine, 0) {
                firsts[numbering.group(me, yours)] = count as u32;
                count += numbering.players(yours, me.squares).count();
            }
        }
        (numbering.firsts, numbering.count) = (firsts, count);
        numbering
    }

    /// Every way to place `left` pieces against an opponent on the squares `taken`.
    fn players(&self, left: usize, taken: usize) -> impl Iterator<Item = Player> {
        let sets = &self.sets[..self.sets.partition_point(|set| set.count_ones() as usize <= left)];
        sets.iter()
            .filter(move |&set| set & taken & SHARED == 0)
            .map(move |&squares| Player { squares, left })
    }

    fn group(&self, me: Player, yours: usize) -> usize {
        ((me.left - 1) * self.pieces + yours - 1) << SQUARES | me.squares
    }

    fn number(&self, me: Player, you: Player) -> usize {
        let place = self.places[(me.squares & SHARED) >> 4 << SQUARES | you.squares];
        self.firsts[self.group(me, you.left)] as usize + usize::from(place)
    }

    /// The positions of a stage, the most advanced first: as a number, a set grows with every move.
    fn stage(&self, more: usize, fewer: usize) -> impl Iterator<Item = (Player, Player)> + Clone {
        let mut boards = Vec::new();
        for me in self.players(more, 0) {
            let opponents = self.players(fewer, me.squares);
            for you in opponents.filter(|you| more != fewer || me.squares >= you.squares) {
                boards.push((me.squares as u16, you.squares as u16));
            }
        }
        boards.sort_unstable();
        boards.into_iter().rev().flat_map(move |(first, second)| {
            let views = if more == fewer && first == second { 1 } else { 2 };
            let first = Player { squares: first.into(), left: more };
            let second = Player { squares: second.into(), left: fewer };
            [(first, second), (second, first)].into_iter().take(views)
        })
    }
}

/// The cells that hold the mover's chance after a pass, and after each move of each other roll.
/// Spare places hold [`LOSS`], so that a sweep has no branches.
struct Turn<const PIECES: usize> {
    pass: u32,
    moves: [[u32; PIECES]; 4],
}

impl<const PIECES: usize> Turn<PIECES> {
    fn new(me: Player, you: Player, cell: impl Fn(Player, Player) -> u32) -> Self {
        let pass = cell(you, me) + 1;
        let can_enter = (me.squares.count_ones() as usize) < me.left;
        let blocked = me.squares | (you.squares & SHARED & ROSETTES);
        let moves = [1, 2, 3, 4].map(|roll| {
            let reached = (me.squares << 1 | usize::from(can_enter)) << (roll - 1);
            let mut targets = reached & !blocked & ((2 << SQUARES) - 1);
            let mut cells = [LOSS; PIECES];
            cells[0] = pass;
            for place in &mut cells[..targets.count_ones() as usize] {
                let target = 1 << targets.trailing_zeros();
                targets ^= target;
                let lifted = me.squares & !(target >> roll);
                let me = match target >> SQUARES {
                    0 => Player { squares: lifted | target, ..me },
                    _ => Player { squares: lifted, left: me.left - 1 },
                };
                let you = Player { squares: you.squares & !(target & SHARED), ..you };
                *place = match (me.left, target & ROSETTES) {
                    (0, _) => WIN,
                    (_, 0) => cell(you, me) + 1,
                    _ => cell(me, you),
                };
            }
            cells
        });
        Self { pass, moves }
    }

    fn chance(&self, chances: &[f64]) -> f64 {
        let best = |roll: usize| {
            let values = self.moves[roll - 1].iter().map(|&cell| chances[cell as usize]);
            values.reduce(larger).unwrap_or_default()
        };
        (best(4) + 4.0 * (best(1) + best(3)) + 6.0 * best(2) + chances[self.pass as usize]) / 16.0
    }
}

pub fn solve<const PIECES: usize>() -> f64 {
    let numbering = Numbering::new(PIECES);
    // A position has two cells: the mover's chance, and then the other player's. They lie in the
    // order of the sweep, which keeps most of a turn's successors in the cache.
    let mut chances = vec![1.0, 0.0];
    let mut cells = vec![0; numbering.count];
    for (more, fewer) in (1..=PIECES).flat_map(|more| (1..=more).map(move |fewer| (more, fewer))) {
        let (stage, first) = (numbering.stage(more, fewer), chances.len());
        for (me, you) in stage.clone() {
            cells[numbering.number(me, you)] = chances.len() as u32;
            chances.extend([0.5, 0.5]);
        }
        let cell = |me, you| cells[numbering.number(me, you)];
        let turns: Vec<Turn<PIECES>> = stage.map(|(me, you)| Turn::new(me, you, cell)).collect();
        while sweep(&turns, &mut chances, first) > SETTLED {}
    }
    let start = Player { squares: 0, left: PIECES };
    chances[cells[numbering.number(start, start)] as usize]
}

/// Updates the cells from `first` on, and returns the greatest change.
fn sweep<const PIECES: usize>(turns: &[Turn<PIECES>], chances: &mut [f64], first: usize) -> f64 {
    let mut change = 0.0;
    for (cell, turn) in (first..).step_by(2).zip(turns) {
        let chance = turn.chance(chances);
        change = larger(change, (chance - chances[cell]).abs());
        (chances[cell], chances[cell + 1]) = (chance, 1.0 - chance);
    }
    change
}
