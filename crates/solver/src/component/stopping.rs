//! Bounds on a graph without free loops: every play leaves it, or else loses without limit.
//!
//! There, numbers that no single step can make worse for a side are bounds on the values, and that
//! side secures them by always moving to the best. Such numbers are sought as the values of a game
//! in which the side pays a fee at each roll, twice the rounding margin. Sweeps find them where
//! play ends soon, and strategy iteration where it does not. The two take turns, with more work
//! each time. Neither is trusted: only [`Stopping::holds`] accepts a result.

use super::graph::{Forever, Graph, NONE, Node, Role};
use super::improve::{Improver, leaving};
use super::outcome::{Secured, Trouble};
use super::reach::{Reach, postorder};
use crate::budget::{Budget, Limit};
use crate::game::Side;
use crate::real::{Real, Rounded, greatest};

/// About what a double's digits take, where play ends within a few visits.
const FIRST_SWEEPS: usize = 96;
/// Each further digit takes more sweeps, but no more elimination.
const FIRST_SWEEPS_OF_LONG_FLOATS: usize = 4;
/// Fees follow the values, so strategy iteration may have to end a few times before they fit.
const MOST_ENDINGS: usize = 6;
/// Edges swept between two looks at the clock.
const POLL_EDGES: usize = 1 << 16;

/// Who pays the fees, and what is added to each margin that is not 0.
struct Fees<N> {
    side: Side,
    cushion: N,
}

pub(super) struct Stopping<'a, N> {
    graph: &'a Graph<N>,
    /// All but the ways out, in a good order for sweeps.
    order: Vec<Node>,
    /// The decisions, each after those that it can lead straight to.
    picks: Vec<Node>,
    budget: &'a Budget,
}

impl<'a, N: Real> Stopping<'a, N> {
    pub fn new(graph: &'a Graph<N>, budget: &'a Budget) -> Self {
        let order = postorder(graph, |node| !graph.is_way_out(node), |_, _| true);
        let picks = postorder(graph, |node| matches!(graph.role(node), Role::Pick(_)), |_, _| true);
        Self { graph, order, picks, budget }
    }

    /// What `side` can secure. The search starts from `guess`, which may be short.
    pub fn secure(&self, side: Side, guess: &[N]) -> Result<Secured<N>, Trouble> {
        let graph = self.graph;
        let mut values = graph.map(|node| match graph.role(node) {
            Role::Exit => graph.payoff(node, side).clone(),
            _ => guess.get(node as usize).cloned().unwrap_or_else(N::zero),
        });
        let mut fees = Fees { side, cushion: N::zero() };
        if N::IS_EXACT {
            let mut improver = Improver::new(graph, &self.picks, self.best_choices(&values));
            improver.run(&self.rewards(&fees, &values), &mut values, usize::MAX, self.budget)?;
            return Ok(Secured { values, choices: improver.choices });
        }
        let is_long = graph.grain.digits > f64::MANTISSA_DIGITS as usize;
        let mut sweeps = if is_long { FIRST_SWEEPS_OF_LONG_FLOATS } else { FIRST_SWEEPS };
        let (mut endings, mut equations_fit) = (0, true);
        while !self.converges(&fees, &mut values, sweeps)? {
            if endings == MOST_ENDINGS || !values.iter().all(N::is_moderate) {
                return Err(Trouble::Coarse);
            }
            let work = sweeps.max(FIRST_SWEEPS).saturating_mul(graph.size().edges);
            let mut improver = Improver::new(graph, &self.picks, self.best_choices(&values));
            // Elimination leaves the noise of the largest values on one that cancels to about 0.
            if !graph.is_relative {
                fees.cushion = greatest(values.iter().map(N::size)).times(&graph.grain.rounding);
            }
            let rewards = self.rewards(&fees, &values);
            match equations_fit.then(|| improver.run(&rewards, &mut values, work, self.budget)) {
                Some(Ok(true)) => endings += 1,
                None | Some(Ok(false)) => sweeps = sweeps.max(FIRST_SWEEPS).saturating_mul(3),
                Some(Err(Trouble::Limit(Limit::Memory))) => equations_fit = false,
                Some(Err(trouble)) => return Err(trouble),
            }
        }
        let choices = self.best_choices(&values);
        if matches!(graph.forever, Forever::BarredFor(finisher) if finisher == side)
            && leaving(&Reach::new(graph), &choices).holds.contains(&false)
        {
            return Err(Trouble::Coarse);
        }
        Ok(Secured { values, choices })
    }

    fn best_choices(&self, values: &[N]) -> Vec<Node> {
        self.graph.map(|node| match self.graph.role(node) {
            Role::Pick(owner) => self.graph.best_target(node, owner, values),
            _ => NONE,
        })
    }

    #[inline(always)]
    fn mean(&self, node: Node, fees: &Fees<N>, values: &[N]) -> Rounded<N> {
        let Rounded { value, margin } = self.graph.mean(node, values);
        let margin = if margin == N::zero() { margin } else { margin.plus(&fees.cushion) };
        Rounded { value, margin }
    }

    /// The reward of each roll, with the fee that is paid there.
    fn rewards(&self, fees: &Fees<N>, values: &[N]) -> Vec<N> {
        self.graph.map(|node| {
            let reward = self.graph.reward(node).cloned().unwrap_or_else(N::zero);
            if self.graph.role(node) != Role::Mean {
                return reward;
            }
            let margin = self.mean(node, fees, values).margin;
            fees.side.worsen(&reward, &margin.plus(&margin))
        })
    }

    /// Sweeps up to `most` times, and tells whether `values` have become bounds that are as tight
    /// as sweeps can make them.
    fn converges(&self, fees: &Fees<N>, values: &mut [N], most: usize) -> Result<bool, Limit> {
        let sweeps_per_poll = POLL_EDGES.div_ceil(self.graph.size().edges + 1);
        for sweep in 1..=most {
            if self.sweep(fees, values) && self.holds(fees, values) {
                return Ok(true);
            }
            if sweep % sweeps_per_poll == 0 {
                self.budget.check_time()?;
            }
        }
        Ok(false)
    }

    /// Updates every value in place, and tells whether none moved by more than its margin.
    fn sweep(&self, fees: &Fees<N>, values: &mut [N]) -> bool {
        let mut is_still = true;
        for &node in &self.order {
            values[node as usize] = match self.graph.role(node) {
                Role::Pick(owner) => self.best_value(node, owner, values),
                _ => {
                    let mean = self.mean(node, fees, values);
                    let value = fees.side.worsen(&mean.value, &mean.margin.plus(&mean.margin));
                    is_still &= value.minus(&values[node as usize]).size() <= mean.margin;
                    value
                }
            };
        }
        is_still
    }

    #[inline(always)]
    fn best_value(&self, node: Node, owner: Side, values: &[N]) -> N {
        let options = self.graph.targets(node).iter().map(|&target| &values[target as usize]);
        owner.best(options, |value| *value).clone()
    }

    /// Gives each decision the value of its best move, and then tells whether every roll is truly
    /// worth at least its number to the side that pays, and hardly more.
    fn holds(&self, fees: &Fees<N>, values: &mut [N]) -> bool {
        let side = fees.side;
        for &node in &self.picks {
            if let Role::Pick(owner) = self.graph.role(node) {
                values[node as usize] = self.best_value(node, owner, values);
            }
        }
        let spare_margins = self.graph.grain.whole(4);
        self.order.iter().filter(|&&node| self.graph.role(node) == Role::Mean).all(|&node| {
            let mean = self.mean(node, fees, values);
            let (claimed, sure) = (&values[node as usize], mean.sure(side));
            let is_sound =
                claimed.is_moderate() && sure.is_moderate() && !side.prefers(claimed, &sure);
            is_sound && side.gain(&sure, claimed) <= mean.margin.times(&spare_margins)
        })
    }
}
