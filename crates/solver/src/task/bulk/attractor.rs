//! Finds the chances of a graph that are exactly 0 or 1, from its edges alone.
//!
//! The *seeker* is the side that loses if play never ends. It has some chance in the least set from which it can
//! step towards an exit that pays it anything. It wins for sure in the greatest set from which it can step towards
//! its full payoff, and never risk leaving the set.

use super::graph::{Graph, IS_EXIT};
use super::predecessors::Predecessors;
use crate::backup::operators::{Operation, Operator, Operators};
use crate::backup::shapes::Shapes;
use crate::budget::clock::Clock;
use crate::budget::list::List;
use crate::budget::{Budget, Limit};
use crate::model::game::{Endless, Measure, Objective, Side};
use crate::number::unit::Ends;
use crate::scc::certainty;

/// Sweeps need no predecessors, and go on while each settles one in so many of the open positions.
const SWEPT_PART: usize = 8;

/// What the edges of a game say of a chance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    /// It is exactly 0.
    Zero,
    /// It is neither 0 nor 1.
    Between,
    /// It is exactly 1.
    One,
}

impl Certainty {
    /// What these `bounds` prove.
    pub(super) fn of(bounds: Ends) -> Self {
        let winner = Side::BOTH.into_iter().find(|&side| bounds == certainty::point(side));
        winner.map_or(Self::Between, Self::win_of)
    }

    /// That of a sure win by `winner`.
    pub(super) fn win_of(winner: Side) -> Self {
        if winner == Side::Maximiser { Self::One } else { Self::Zero }
    }
}

/// How a position or a tree stands for the seeker, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    /// It lies outside the set.
    Lost,
    /// Play can be kept within the set.
    Open,
    /// It can also come nearer to the goal.
    Won,
}

/// The [`Operators`] on standings.
#[derive(Clone, Copy)]
pub(super) struct Standings {
    pub seeker: Side,
    /// Who picks the outcome of each roll, if chance does not.
    pub roller: Option<Side>,
}

impl Standings {
    /// Those for a `graph` of these `shapes`, if its edges tell what is certain.
    pub fn of(
        objective: Objective,
        (graph, shapes): (&Graph, &Shapes<f64>),
        roller: Option<Side>,
    ) -> Option<Self> {
        let seeker = match (objective.measure, objective.endless) {
            (Measure::Chance, Endless::Zero) => Side::Maximiser,
            (Measure::Chance, Endless::One) => Side::Minimiser,
            _ => return None,
        };
        let is_plain =
            !graph.has_passes && !shapes.have(Operator::Matrix) && !shapes.have(Operator::Sum);
        is_plain.then_some(Self { seeker, roller })
    }

    /// That of a roll, from those of its worst and its best outcome.
    #[inline(always)]
    pub fn of_roll(self, [worst, best]: [Standing; 2]) -> Standing {
        let is_lucky = self.roller.map_or(worst != Standing::Lost, |it| it == self.seeker);
        if is_lucky { best } else { worst }
    }
}

impl Operators for Standings {
    type Weight = f64;
    type Slot = Standing;
    type Operand<'a> = Standing;
    type Value = Standing;
    /// The worst and the best so far.
    type Mean = [Standing; 2];
    /// Whether the seeker chooses, and the same.
    type Best = (bool, [Standing; 2]);
    const WIDTH: usize = 1;

    #[inline(always)]
    fn load(&self, slots: &[Standing]) -> Standing {
        slots[0]
    }

    #[inline(always)]
    fn store(&self, value: Standing, slots: &mut [Standing]) {
        slots[0] = value;
    }

    #[inline(always)]
    fn start_mean(&self) -> Self::Mean {
        [Standing::Won, Standing::Lost]
    }

    #[inline(always)]
    fn include(&self, [worst, best]: &mut Self::Mean, _: &f64, outcome: Standing) {
        (*worst, *best) = (outcome.min(*worst), outcome.max(*best));
    }

    #[inline(always)]
    fn finish_mean(&self, seen: Self::Mean, _: &Operation) -> Standing {
        self.of_roll(seen)
    }

    #[inline(always)]
    fn start_best(&self, maximises: bool) -> Self::Best {
        (maximises == (self.seeker == Side::Maximiser), self.start_mean())
    }

    #[inline(always)]
    fn consider(&self, (_, seen): &mut Self::Best, option: Standing) {
        self.include(seen, &1.0, option);
    }

    #[inline(always)]
    fn finish_best(&self, (seeks, seen): Self::Best) -> Standing {
        seen[usize::from(seeks)]
    }

    fn sum(&self, _: Standing, _: Standing) -> Standing {
        unreachable!("a graph with scores has no standings")
    }

    fn matrix(&self, _: &[Standing], _: usize) -> Standing {
        unreachable!("a graph with matrix games has no standings")
    }
}

/// What the edges of a graph tell.
pub(super) struct Found {
    /// That of each position.
    pub certainties: List<Certainty>,
    /// The positions where the seeker wins for sure. Each can step towards the goal by those before it.
    pub won: List<u32>,
    /// Where the leaves of each position begin, and where the last end.
    pub starts: List<u32>,
}

pub(super) struct Attractor<'a> {
    graph: &'a Graph,
    shapes: &'a Shapes<f64>,
    rules: Standings,
    starts: List<u32>,
    /// Those of the positions, and then those of the exits.
    standings: List<Standing>,
    /// The positions that the latest spread has won, in order.
    won: List<u32>,
    predecessors: Option<Predecessors>,
    stack: List<Standing>,
    clock: Clock,
    budget: &'a Budget,
}

impl<'a> Attractor<'a> {
    pub fn new(
        (graph, shapes): (&'a Graph, &'a Shapes<f64>),
        rules: Standings,
        budget: &'a Budget,
    ) -> Result<Self, Limit> {
        Ok(Self {
            graph,
            shapes,
            rules,
            starts: graph.starts(shapes, budget)?,
            standings: List::new(budget),
            won: List::new(budget),
            predecessors: None,
            stack: List::filled(Standing::Open, shapes.most_operations, budget)?,
            clock: Clock::new(budget),
            budget,
        })
    }

    /// Goes by the certainties of the `exits`. If the seeker's sure wins take more than
    /// `most_rounds` to find, they are all left as `Between`.
    pub fn run(mut self, exits: &[Certainty], most_rounds: usize) -> Result<Found, Limit> {
        let (count, seeker) = (self.graph.shapes.len(), self.rules.seeker);
        let [win, loss] = [seeker, seeker.other()].map(Certainty::win_of);
        let hope = |&exit: &Certainty| if exit == loss { Standing::Open } else { Standing::Won };
        let all = std::iter::repeat_n(Standing::Open, count).chain(exits.iter().map(hope));
        self.standings = List::of(all, count + exits.len(), self.budget)?;
        self.spread(Standing::Won)?;
        let so_far = |&it: &Standing| if it == Standing::Won { Certainty::Between } else { loss };
        let mut found = List::of(self.standings.iter().map(so_far), count, self.budget)?;

        let mut has_shrunk = self.rules.roller.is_none()
            && (self.won.len() < count || exits.iter().any(|&exit| exit != win));
        for (own, &exit) in self.standings[count..].iter_mut().zip(exits) {
            *own = if exit == win { Standing::Won } else { Standing::Lost };
        }
        for _ in 0..most_rounds {
            if !has_shrunk {
                break;
            }
            for own in &mut self.standings[..count] {
                *own = if *own == Standing::Won { Standing::Open } else { Standing::Lost };
            }
            self.spread(Standing::Lost)?;
            has_shrunk = self.spread(Standing::Won)? > 0;
        }
        if has_shrunk {
            self.won.clear();
        }
        self.won.iter().for_each(|&position| found[position as usize] = win);
        Ok(Found { certainties: found, won: self.won, starts: self.starts })
    }

    /// Gives `goal` to all open positions whose turns come to stand so, and tells how many stay open.
    fn spread(&mut self, goal: Standing) -> Result<usize, Limit> {
        self.won.clear();
        let count = self.graph.shapes.len();
        // Positions are numbered breadth first, so the last are mostly the nearest to the exits.
        let all = (0..count as u32).rev();
        let open = all.filter(|&it| self.standings[it as usize] == Standing::Open);
        let mut waiting = List::of(open, count, self.budget)?;
        loop {
            let (before, mut open) = (waiting.len(), 0);
            for place in 0..before {
                waiting[open] = waiting[place];
                open += usize::from(!self.settles(waiting[place], goal)?);
            }
            waiting.resize(open, 0)?;
            if open == before || open == 0 {
                return Ok(open);
            } else if before - open < before / SWEPT_PART {
                return self.spread_backwards(waiting, goal);
            }
        }
    }

    /// Goes on from the open positions, which are `waiting`. A turn is looked at again only after a successor is settled.
    fn spread_backwards(&mut self, mut waiting: List<u32>, goal: Standing) -> Result<usize, Limit> {
        let predecessors = match self.predecessors.take() {
            Some(known) => known,
            None => {
                let successors = |position| self.graph.successors(&self.starts, position);
                Predecessors::of(self.graph.shapes.len(), successors, self.budget)?
            }
        };
        // They are open, and not waiting.
        let mut are_resting = List::filled(false, self.graph.shapes.len(), self.budget)?;
        let (mut open, mut next) = (waiting.len(), List::new(self.budget));
        while !waiting.is_empty() {
            for &position in &*waiting {
                if !self.settles(position, goal)? {
                    are_resting[position as usize] = true;
                    continue;
                }
                open -= 1;
                for &earlier in predecessors.to(position) {
                    if std::mem::take(&mut are_resting[earlier as usize]) {
                        next.push(earlier)?;
                    }
                }
            }
            std::mem::swap(&mut waiting, &mut next);
            next.clear();
        }
        self.predecessors = Some(predecessors);
        Ok(open)
    }

    /// Gives `goal` to `position` if its turn stands so, and tells whether it does.
    #[inline(always)]
    fn settles(&mut self, position: u32, goal: Standing) -> Result<bool, Limit> {
        let Self { graph, shapes, rules, starts, standings, stack, clock, .. } = self;
        let (shape, start) =
            (shapes.get(graph.shapes[position as usize]), starts[position as usize]);
        clock.spend(shape.leaf_count as u64)?;
        let leaf = |place| standing(standings, graph, graph.leaves.get(start as usize + place));
        if shape.value(rules, leaf, stack) != goal {
            return Ok(false);
        }
        standings[position as usize] = goal;
        if goal == Standing::Won {
            self.won.push(position)?;
        }
        Ok(true)
    }
}

#[inline(always)]
fn standing(standings: &[Standing], graph: &Graph, leaf: u32) -> Standing {
    standings[leaf as usize / 4 + usize::from(leaf & IS_EXIT != 0) * graph.shapes.len()]
}
