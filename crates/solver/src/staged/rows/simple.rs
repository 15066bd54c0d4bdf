//! A quicker [kernel](super::kernel) for the commonest turns: a roll, or a choice among rolls.
//!
//! Leaves are sorted by where they are, so that the loops have no branches, and those that stay the
//! same along the run are summed once.

use super::kernel::{Place, Source, Stretch, load};
use crate::arithmetic::lanes::{self, Best, Mean};
use crate::arithmetic::unit::{Ends, Plain, Unit, Vectored};
use crate::staged::shape::{Operation, Operator, Shape};
use crate::staged::task::Setting;

struct Roll {
    /// The outcomes that do not slide.
    fixed: Mean<Plain>,
    /// Where its others end in the lists of the plan.
    far_end: usize,
    near_end: usize,
    relative_error: f64,
    widening: Ends,
}

/// A turn made ready for one run.
#[derive(Default)]
pub(super) struct Plan<'a> {
    rolls: Vec<Roll>,
    /// The leaves that slide, with their weights: those of each roll, and then those that are moves.
    far: Vec<(f64, &'a [Ends])>,
    near: Vec<(f64, u32)>,
    /// If there is a choice: the best of its moves that do not slide.
    choice: Option<Best<Plain>>,
}

impl<'a> Plan<'a> {
    /// Makes this the plan for a turn, and tells whether the turn is simple enough to have one.
    #[inline(always)]
    pub fn make(
        &mut self,
        shape: &Shape,
        mut sources: impl Iterator<Item = Source<'a>>,
        setting: &Setting,
    ) -> bool {
        self.clear();
        let (start, total) = (start_mean(setting), setting.total());
        let mut weights = shape.weights.iter().copied();
        for (place, operation) in shape.operations.iter().enumerate() {
            let is_roll = operation.operator == Operator::Mean && operation.inner == 0;
            let is_choice = matches!(operation.operator, Operator::Max | Operator::Min);
            if !(is_roll || is_choice && place + 1 == shape.operations.len()) {
                return false;
            }
            let maximises = operation.operator == Operator::Max;
            let (mut fixed, mut best) = (start, Best::new(Plain, maximises));
            for source in sources.by_ref().take(operation.leaves) {
                // A choice comes last, when no weights are left.
                let weight = weights.next().unwrap_or(1.0);
                match (source.place, source.passes) {
                    (Place::Near(first), false) => self.near.push((weight, first)),
                    (Place::Far(values), false) => self.far.push((weight, values)),
                    (Place::Fixed(own), passes) => {
                        let value = if passes { lanes::subtract(Plain, total, own) } else { own };
                        if is_roll { fixed.include(weight, value) } else { best.include(value) }
                    }
                    _ => return false,
                }
            }
            match is_roll {
                true => self.end_roll(fixed, operation),
                false => self.choice = Some(best),
            }
        }
        true
    }

    /// As [`make`](Self::make), sooner, for a turn of one operation whose leaves all slide along
    /// the task's cells from these on.
    #[inline(always)]
    pub fn make_plain(
        &mut self,
        shape: &Shape,
        firsts: impl Iterator<Item = u32>,
        setting: &Setting,
    ) -> bool {
        let [operation] = &shape.operations[..] else { return false };
        self.clear();
        if operation.operator == Operator::Mean {
            self.near.extend(shape.weights.iter().copied().zip(firsts));
            self.end_roll(start_mean(setting), operation);
        } else {
            // A sum has an amount among its leaves, so this is a choice.
            self.near.extend(firsts.map(|first| (1.0, first)));
            self.choice = Some(Best::new(Plain, operation.operator == Operator::Max));
        }
        true
    }

    #[inline(always)]
    fn clear(&mut self) {
        self.rolls.clear();
        self.far.clear();
        self.near.clear();
        self.choice = None;
    }

    #[inline(always)]
    fn end_roll(
        &mut self,
        fixed: Mean<Plain>,
        &Operation { relative_error, widening, .. }: &Operation,
    ) {
        let (far_end, near_end) = (self.far.len(), self.near.len());
        self.rolls.push(Roll { fixed, far_end, near_end, relative_error, widening });
    }

    /// Has each roll read its nearest cells last, so that less of it waits for them.
    pub fn put_last(&mut self, own: u32) {
        let mut start = 0;
        for roll in &self.rolls {
            self.near[start..roll.near_end].sort_by_key(|(_, first)| !first.abs_diff(own));
            start = roll.near_end;
        }
    }
}

#[inline(always)]
fn start_mean(setting: &Setting) -> Mean<Plain> {
    if setting.is_chance() { Mean::of_chances(Plain) } else { Mean::new(Plain) }
}

pub(super) struct Simple<'a> {
    pub stretch: Stretch<'a>,
    pub plan: &'a Plan<'a>,
    pub is_chance: bool,
}

impl Vectored for &mut Simple<'_> {
    type Output = ();

    #[inline(always)]
    fn run<U: Unit>(self, u: U) {
        let (Plan { rolls, far, near, choice }, is_chance) = (self.plan, self.is_chance);
        let (rolls, far, near) = (&rolls[..], &far[..], &near[..]);
        let Some(fixed) = choice else {
            return self.stretch.fill(
                u,
                #[inline(always)]
                |cells, step| mean(u, &rolls[0], (far, near), (cells, step), is_chance),
            );
        };
        let fixed = Best::repeated(u, fixed);
        self.stretch.fill(
            u,
            #[inline(always)]
            |cells, step| {
                let (mut best, mut far_start, mut near_start) = (fixed, 0, 0);
                for roll in rolls {
                    let own = (&far[far_start..roll.far_end], &near[near_start..roll.near_end]);
                    best.include(mean(u, roll, own, (cells, step), is_chance));
                    (far_start, near_start) = (roll.far_end, roll.near_end);
                }
                for (_, values) in &far[far_start..] {
                    best.include(load(u, values, step));
                }
                for (_, first) in &near[near_start..] {
                    best.include(load(u, cells, *first as usize + step));
                }
                best.finish()
            },
        );
    }
}

type Outcomes<'a> = (&'a [(f64, &'a [Ends])], &'a [(f64, u32)]);

#[inline(always)]
fn mean<U: Unit>(
    u: U,
    roll: &Roll,
    (far, near): Outcomes,
    (cells, step): (&[Ends], usize),
    is_chance: bool,
) -> U::Vector {
    let mut mean = Mean::repeated(u, &roll.fixed);
    for (weight, values) in far {
        mean.include(*weight, load(u, values, step));
    }
    for (weight, first) in near {
        mean.include(*weight, load(u, cells, *first as usize + step));
    }
    if is_chance { mean.finish_chance(roll.widening) } else { mean.finish(roll.relative_error) }
}
