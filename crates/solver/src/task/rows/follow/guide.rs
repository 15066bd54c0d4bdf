//! Reads the turns of rows that have been backed up: their routes, their values and their best moves.

use std::rc::Rc;

use super::route::{Choice, Route, Valuation};
use crate::backup::shape::Shape;
use crate::budget::Account;
use crate::model::game::AnyGame;
use crate::model::tape::Tape;
use crate::model::trouble::Trouble;
use crate::number::Intervals;
use crate::number::cell::Cell;
use crate::number::unit::{Ends, Plain, Twice, Unit, Vectored};
use crate::task::rows::backer::Backer;
use crate::task::rows::kernel::{Kernel, Place, Source, Stretch};
use crate::task::rows::reach::Later;
use crate::task::rows::turns::{Home, Leaf, Turn};

/// Vectors that round as single cells do, on any processor.
type Lanes = Twice<Twice<Plain>>;
const LANES: Lanes = Twice(Twice(Plain));

/// A turn of a row.
#[derive(Clone, Copy)]
pub(super) struct At<'a> {
    pub row: u32,
    pub turn: &'a Turn,
    pub leaves: &'a [Leaf],
}

impl At<'_> {
    /// Whether `leaf` slides along the turn's own row.
    #[inline]
    pub fn is_along(&self, leaf: &Leaf) -> bool {
        leaf.index == self.row && leaf.home == Home::Own && leaf.slides
    }
}

/// For one place: the best sure bound so far, as a cell holds it, and the move that has it.
pub(super) type Best = (f64, usize);

pub(super) struct Guide<'a, 'b, 'g> {
    game: &'a mut AnyGame<'g>,
    pub backer: &'a Backer<'b, Intervals>,
    /// By shape, those that have been needed.
    routes: Vec<Option<Rc<Route>>>,
    stack: Vec<Ends>,
    /// Scratch for the leaves of a move, and for its values along a run.
    sources: Vec<Source<'a>>,
    values: Vec<Ends>,
    key: Vec<u64>,
    pub account: Account,
}

impl<'a, 'b, 'g> Guide<'a, 'b, 'g> {
    pub fn new(game: &'a mut AnyGame<'g>, backer: &'a Backer<'b, Intervals>) -> Self {
        let writer = backer.writer;
        Self {
            game,
            backer,
            routes: vec![None; writer.shapes.len()],
            stack: vec![Cell::blank(); Lanes::WIDTH * writer.shapes.most_operations],
            sources: Vec::new(),
            values: Vec::new(),
            key: writer.expander.key.clone(),
            account: backer.setting.budget.account(),
        }
    }

    /// The key of the position at `place` of `row`.
    #[inline]
    pub fn key(&mut self, row: u32, place: u32) -> &[u64] {
        self.backer.writer.reach.key(row, &mut self.key);
        self.backer.setting.order.move_to(place.into(), &mut self.key);
        &self.key
    }

    /// The same in a `later` row.
    #[inline]
    pub fn later_key(&mut self, later: &Later, place: u32) -> &[u64] {
        self.backer.writer.reach.key_of_later(later, &mut self.key);
        self.backer.setting.order.move_to(place.into(), &mut self.key);
        &self.key
    }

    /// The key of the position of a later stage that `leaf` leads to, so many `steps` into its run.
    #[inline]
    pub fn exit(&mut self, leaf: &Leaf, steps: u32) -> &[u64] {
        let writer = self.backer.writer;
        if leaf.home == Home::Later {
            let place = leaf.place + steps * u32::from(leaf.slides);
            return self.later_key(&writer.reach.later[leaf.index as usize], place);
        }
        let (first, step) = writer.gathered[leaf.place as usize..].split_at(self.key.len());
        for (word, (first, step)) in self.key.iter_mut().zip(first.iter().zip(step)) {
            *word = first.wrapping_add(step.wrapping_mul(steps.into()));
        }
        &self.key
    }

    #[inline]
    pub fn route(&mut self, at: At) -> Result<Rc<Route>, Trouble> {
        let shape = at.turn.shape.filter(|_| !at.turn.is_divided).ok_or(Trouble::NotInRows)?;
        self.routes[shape as usize].clone().map_or_else(|| self.add_route(at, shape), Ok)
    }

    #[cold]
    fn add_route(&mut self, at: At, shape: u32) -> Result<Rc<Route>, Trouble> {
        let key = self.key(at.row, at.turn.places.start).to_vec();
        let mut tape = Tape::new(key.len(), self.account.budget());
        self.game.expand(&key, &mut tape).map_err(|halt| Trouble::at(halt, &key))?;
        let own = self.backer.writer.shapes.get(shape);
        let route = Route::of((&tape, own), self.game.fractions(), &mut self.account)?;
        let route = Rc::new(route);
        // Turns whose weights drift share a shape, but no route.
        self.routes[shape as usize] = own.open.is_empty().then(|| route.clone());
        Ok(route)
    }

    /// The value that `valuation` finds at `place`.
    #[inline]
    pub fn value(&mut self, at: At, valuation: &Valuation, place: u32) -> Ends {
        let (backer, steps) = (self.backer, place - at.turn.places.start);
        let operand =
            |leaf: usize| (&cells(backer, &at.leaves[leaf], steps)[0], at.leaves[leaf].passes);
        let scalar = &backer.writer.backup.scalar;
        match valuation {
            Valuation::Leaf(leaf) => scalar.seated(operand(*leaf)),
            Valuation::Tree(shape, leaves) => {
                shape.value(scalar, |it| operand(leaves[it]), &mut self.stack)
            }
        }
    }

    /// Sets the scratch values to those of a tree in this `shape`, at so many places from `first` on. They are
    /// those that [`value`](Self::value) gives, to the bit.
    fn back_up(
        &mut self,
        at: At,
        (shape, leaves): (&Shape<f64>, &[usize]),
        (first, count): (u32, usize),
    ) {
        let (backer, steps) = (self.backer, first - at.turn.places.start);
        self.sources.clear();
        self.sources.extend(leaves.iter().map(|&leaf| &at.leaves[leaf]).map(|leaf| {
            let own = cells(backer, leaf, steps);
            let place = if leaf.slides { Place::Far(own) } else { Place::Fixed(own[0]) };
            Source { place, passes: leaf.passes }
        }));
        self.values.resize(count, Cell::blank());
        let stretch = Stretch { cells: &mut self.values, own: 0..count as u32, is_downward: false };
        let (total, budget) = (backer.setting.total(), backer.setting.budget);
        let (sources, stack) = (&self.sources[..], &mut self.stack[..]);
        Kernel { stretch, shape, sources, total, is_chance: false, budget, stack }.run(LANES);
    }

    /// Sets `bests` to the first move with the best sure bound, at so many places from `first` on.
    #[inline]
    pub fn choose(
        &mut self,
        at: At,
        choice: &Choice,
        (first, count): (u32, usize),
        bests: &mut Vec<Best>,
    ) {
        bests.clear();
        bests.resize(count, (f64::INFINITY, 0));
        for (number, own) in choice.moves.iter().enumerate().filter(|_| choice.moves.len() > 1) {
            // Each side wants its own lane of a cell low.
            let consider = |best: &mut Best, cell: &Ends| {
                let (own, is_better) =
                    (cell[choice.side as usize], cell[choice.side as usize] < best.0);
                *best =
                    (if is_better { own } else { best.0 }, if is_better { number } else { best.1 });
            };
            if let Valuation::Leaf(leaf) = own.value
                && let leaf @ Leaf { slides: true, passes: false, .. } = &at.leaves[leaf]
            {
                let cells = cells(self.backer, leaf, first - at.turn.places.start);
                bests.iter_mut().zip(cells).for_each(|(best, cell)| consider(best, cell));
                continue;
            }
            if let Valuation::Tree(shape, leaves) = &own.value
                && count >= Lanes::WIDTH
                && !self.backer.has_infinite
            {
                self.back_up(at, (shape, leaves), (first, count));
                bests.iter_mut().zip(&self.values).for_each(|(best, cell)| consider(best, cell));
                continue;
            }
            for (place, best) in (first..).zip(bests.iter_mut()) {
                consider(best, &self.value(at, &own.value, place));
            }
        }
    }
}

/// The cell that `leaf` reads so many `steps` into its run, and those after it.
#[inline(always)]
fn cells<'a>(backer: &'a Backer<Intervals>, leaf: &Leaf, steps: u32) -> &'a [Ends] {
    let all = match leaf.home {
        Home::Own => &backer.cells[backer.homes.cell(leaf) as usize..],
        _ => backer.homes.far(leaf),
    };
    &all[if leaf.slides { steps as usize } else { 0 }..]
}
