//! Bounds on a chance whose solve was cut short.
//!
//! A growing part of the game is looked at once more. Solved positions keep their bounds, and all others start at 0..=1.
//! Backing true bounds up gives true bounds, so sweeps may stop at any time.
//!
//! The gap at the start is at most the mean of the gaps that play ends at, if each player takes the move that is best by
//! their hopes. So the part grows where that play is likely to go, and the gap is wide.

use std::time::Duration;

use bestchance_platform::Instant;

use crate::backup::{Backup, Turn};
use crate::budget::{Budget, Limit};
use crate::model::game::{AnyGame, Side};
use crate::model::tape::{Kind, NodeId, Tape};
use crate::number::Ordered;
use crate::number::cell::Cell;
use crate::number::real::Real;
use crate::task::table::Table;

/// The time for growing the part, and for all of the work.
const GROWING_TIME: Duration = Duration::from_millis(300);
const TIME: Duration = Duration::from_millis(400);
const MOST_TAPE_WORDS: usize = 1 << 23;
/// A position is followed if its chance times its gap is this share of the gap at the start. The share shrinks by this
/// factor whenever a round has gained little, down to the least.
const SHARE: f64 = 0.25;
const LEAST_SHARE: f64 = 1e-12;
/// How often a round goes through the part, for the sake of cycles.
const PASSES: usize = 4;

struct Part<'a, A: Ordered> {
    game: &'a mut AnyGame<'a>,
    backup: &'a mut Backup<A>,
    solved: &'a Table<A>,
    /// The other positions that have been met.
    near: Table<A>,
    unknown: A::Cell,
    /// It begins with the tree that is asked about.
    tape: Tape,
    /// For each position that has been met: where its turn is, once that has been written.
    turns: Vec<Option<NodeId>>,
    /// For each too: the chance with which play has come to it in this round, and is yet to go on.
    chances: Vec<f64>,
}

fn ends<A: Ordered>(arithmetic: &A, cell: &A::Cell) -> [f64; 2] {
    let ends = cell.get().and_then(|it| it.finite().map(|value| arithmetic.ends(value)));
    let double = |end: A::End| {
        end.as_doubles().map_or_else(|| f64::of(&end, Side::Maximiser, 0), |it| it[0])
    };
    ends.map_or([0.0; 2], |ends| ends.map(double))
}

impl<A: Ordered> Part<'_, A> {
    fn value(&mut self, tree: NodeId) -> A::Cell {
        let Self { game, backup, solved, near, tape, .. } = self;
        let cell = &|key: &[u64]| Some(near.find(key).or_else(|| solved.find(key))?.1);
        backup.value(&Turn { tape, fractions: game.fractions(), cell }, tree)
    }

    fn gap(&self, cell: &A::Cell) -> f64 {
        let [lower, upper] = ends(self.backup.arithmetic(), cell);
        upper - lower
    }

    /// Gives bounds to the successors on the tape, `from` there on.
    fn meet(&mut self, from: NodeId) -> Result<(), Limit> {
        for node in self.tape.between(from, self.tape.end()) {
            if self.tape.kind(node).is_successor()
                && self.solved.find(self.tape.key(node)).is_none()
            {
                self.near.insert(
                    self.backup.arithmetic(),
                    self.tape.key(node),
                    (self.unknown.clone(), None),
                )?;
            }
        }
        self.turns.resize(self.near.cells.len(), None);
        self.chances.resize(self.near.cells.len(), 0.0);
        Ok(())
    }

    /// The turn of the position with this `number`, unless it has a fault or does not fit.
    fn turn(&mut self, number: usize) -> Option<NodeId> {
        let start = self.tape.end();
        if self.turns[number].is_none() && start.0 < MOST_TAPE_WORDS {
            let is_written = self.game.expand(self.near.index.key(number), &mut self.tape).is_ok();
            match is_written && self.meet(start).is_ok() {
                true => self.turns[number] = Some(start),
                false => self.tape.set_end(start),
            }
        }
        self.turns[number]
    }

    /// Hands the `chance` of the tree at `tree` on to its successors.
    fn spread(&mut self, tree: NodeId, chance: f64) {
        let (kind, mut branches) = (self.tape.kind(tree), Vec::new());
        if kind.is_successor() {
            let number = self.near.index.find(self.tape.key(tree));
            number.into_iter().for_each(|it| self.chances[it as usize] += chance);
        } else if kind.has_branches() {
            branches = self.tape.branches(tree);
        }
        if let Kind::Maximise | Kind::Minimise = kind {
            let hopes = Vec::from_iter(branches.iter().map(|&branch| {
                let value = self.value(branch);
                let [lower, upper] = ends(self.backup.arithmetic(), &value);
                if kind == Kind::Maximise { upper } else { -lower }
            }));
            let (best, mut hopes) =
                (hopes.iter().copied().fold(f64::MIN, f64::max), hopes.into_iter());
            branches.retain(|_| hopes.next() == Some(best));
        }
        for &branch in &branches {
            let share = match kind {
                Kind::Roll => f64::named(self.tape.weight(branch), self.game.fractions(), 0),
                _ => 1.0 / branches.len() as f64,
            };
            self.spread(branch, chance * share);
        }
    }

    /// Follows play wherever its chance times the gap is at least `least`, and backs those positions up.
    fn round(&mut self, least: f64, [growing, budget]: [&Budget; 2]) {
        self.chances.fill(0.0);
        self.spread(NodeId(0), 1.0);
        let (mut followed, mut passes, mut number) = (Vec::new(), 0, 0);
        while passes < PASSES && !self.turns.is_empty() {
            let chance = self.chances[number];
            if chance >= least && chance * self.gap(&self.near.cells[number]) >= least {
                self.chances[number] = 0.0;
                if let Some(turn) = self.turn(number) {
                    self.spread(turn, chance);
                    followed.push((number, turn));
                }
                if growing.check_time().is_err() {
                    break;
                }
            }
            number = (number + 1) % self.turns.len();
            passes += usize::from(number == 0);
        }
        for (number, turn) in followed.into_iter().rev().take_while(|_| budget.check_time().is_ok())
        {
            self.near.cells[number] = self.value(turn);
        }
    }
}

/// Bounds on the tree at `tree` of `turn`, given the positions that are `solved`.
pub(super) fn estimate<'a, A: Ordered>(
    game: &'a mut AnyGame<'a>,
    backup: &'a mut Backup<A>,
    (turn, tree): (&Tape, NodeId),
    solved: &'a Table<A>,
    budget: &Budget,
) -> Result<A::Cell, Limit> {
    let [growing, budget] = [GROWING_TIME, TIME].map(|time| budget.reprieve(Instant::now() + time));
    let arithmetic = backup.arithmetic();
    let unknown = arithmetic.between([0, 1].map(|end| A::End::whole(end, arithmetic.digits())));
    let (near, tape) =
        (Table::new(game.key_words(), &budget), Tape::new(game.key_words(), &budget));
    let (unknown, turns, chances) = (A::Cell::finite(unknown), Vec::new(), Vec::new());
    let mut part = Part { game, backup, solved, near, unknown, tape, turns, chances };
    for node in turn.tree(tree) {
        part.tape.push_copy(turn, node)?;
    }
    part.meet(NodeId(0))?;
    let (mut share, mut gap) = (SHARE, 1.0);
    loop {
        let value = part.value(NodeId(0));
        let before = std::mem::replace(&mut gap, part.gap(&value));
        share *= if 2.0 * gap > before { SHARE } else { 1.0 };
        if gap <= 0.0 || share < LEAST_SHARE && gap >= before || growing.check_time().is_err() {
            return Ok(value);
        }
        part.round((share * gap).max(f64::MIN_POSITIVE), [&growing, &budget]);
    }
}
