//! The values and the best moves of all positions of one task, so that questions about it solve nothing singly.

use super::Solved;
use super::guide::{At, Guide};
use super::route::{Step, Way};
use crate::budget::Account;
use crate::budget::clock::Clock;
use crate::model::key_index::KeyIndex;
use crate::model::order::Order;
use crate::model::tape::NodeId;
use crate::model::trouble::Trouble;
use crate::number::Intervals;
use crate::number::cell::Cell;
use crate::number::unit::Ends;
use crate::task::rows::turns::slice;

const NO_MOVE: u16 = u16::MAX;

pub(crate) struct TaskValues<C> {
    lines: KeyIndex,
    /// For each line, its first cell.
    starts: Vec<u32>,
    cells: Vec<C>,
    /// For each cell: the best move at the open choice that begins its turn.
    moves: Vec<u16>,
    pub positions: u64,
    _account: Account,
}

impl TaskValues<Ends> {
    pub(super) fn of(
        mut guide: Guide,
        &Solved { backer, rows, positions, .. }: &Solved<Intervals>,
    ) -> Result<Self, Trouble> {
        let (budget, mut line) = (backer.setting.budget, backer.writer.expander.key.clone());
        let (mut lines, mut account) = (KeyIndex::new(line.len(), budget), budget.account());
        let cells = &backer.cells[..rows.last().map_or(0, |&row| backer.end_of(row) as usize)];
        account.charge(size_of_val(cells) + size_of::<u16>() * cells.len() + size_of_val(rows))?;
        let starts = Vec::from_iter(rows.iter().map(|&row| backer.homes.starts[row as usize]));
        let (mut moves, mut bests, mut clock) =
            (vec![NO_MOVE; cells.len()], Vec::new(), Clock::new(budget));
        for (&row, &start) in rows.iter().zip(&starts) {
            backer.writer.reach.key(row, &mut line);
            lines.number(&line)?;
            let (turns, leaves) = backer.writer.turns(row);
            for turn in turns.iter().filter(|turn| turn.shape.is_some() && !turn.is_divided) {
                let at = At { row, turn, leaves: slice(leaves, &turn.leaves) };
                if let [Way { step: Step::Choice(choice), .. }] = &guide.route(at)?.ways[..]
                    && choice.node == NodeId(0)
                {
                    guide.choose(at, choice, (turn.places.start, turn.places.len()), &mut bests);
                    for (own, best) in
                        moves[(start + turn.places.start) as usize..].iter_mut().zip(&bests)
                    {
                        *own = best.1.try_into().unwrap_or(NO_MOVE);
                    }
                    clock.spend((at.leaves.len() * turn.places.len()) as u64)?;
                }
            }
        }
        Ok(Self { lines, starts, cells: cells.to_vec(), moves, positions, _account: account })
    }
}

impl<C> TaskValues<C> {
    /// The number of the cell of the position `key`, if that is of the task and is not void.
    #[inline]
    fn number<V>(&self, order: &Order, key: &[u64]) -> Option<usize>
    where
        C: Cell<V>,
    {
        let number = order.with_line(key, |line, place, _| {
            let start = self.starts[self.lines.find(line)? as usize] as usize;
            (place < order.length(line)).then(|| start + place as usize)
        });
        number.filter(|&number| self.cells[number].get().is_some())
    }

    /// That cell.
    #[inline]
    pub fn value<V>(&self, order: &Order, key: &[u64]) -> Option<&C>
    where
        C: Cell<V>,
    {
        Some(&self.cells[self.number(order, key)?])
    }

    /// The place of the best move there, if an open choice begins the turn.
    #[inline]
    pub fn first_move<V>(&self, order: &Order, key: &[u64]) -> Option<usize>
    where
        C: Cell<V>,
    {
        Some(self.moves[self.number(order, key)?]).filter(|&it| it != NO_MOVE).map(usize::from)
    }
}
