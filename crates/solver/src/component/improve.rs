//! Strategy iteration (Hoffman and Karp, 1966) on a graph without free loops: value the present
//! choices by solving their equations, then let one side switch to better moves, the minimiser
//! until it has none before the maximiser again.

use super::eliminate::{self, Equation};
use super::graph::{Forever, Graph, NONE, Node, Role};
use super::outcome::Trouble;
use super::reach::{Reach, Region};
use crate::budget::Budget;
use crate::game::Side;
use crate::real::{Real, greatest};

/// Rounds in a row that may gain no more than noise.
const QUIET_ROUNDS: usize = 6;
/// What a round costs beyond its elimination, in sweeps.
const SWEEPS_PER_ROUND: usize = 8;

/// The nodes from which play can leave by `choices`.
pub(super) fn leaving<N: Real>(reach: &Reach<N>, choices: &[Node]) -> Region {
    let graph = reach.graph;
    let is_played = |from, to| graph.role(from) == Role::Mean || choices[from as usize] == to;
    reach.attract(Region::of(graph.map(|node| graph.is_way_out(node))), is_played, |_| false)
}

pub(super) struct Improver<'a, N> {
    graph: &'a Graph<N>,
    /// The decisions, each after those that it can lead straight to.
    picks: &'a [Node],
    /// Only where some strategies never end.
    reach: Option<Reach<'a, N>>,
    pub choices: Vec<Node>,
}

impl<'a, N: Real> Improver<'a, N> {
    /// Starts from `choices`, changed where they would never end the game.
    pub fn new(graph: &'a Graph<N>, picks: &'a [Node], mut choices: Vec<Node>) -> Self {
        let reach = matches!(graph.forever, Forever::BarredFor(_)).then(|| Reach::new(graph));
        if let Some(reach) = &reach {
            choices = reach.attract(leaving(reach, &choices), |_, _| true, |_| false).via;
        }
        Self { graph, picks, reach, choices }
    }

    /// Improves the choices until none gains, with `rewards` in place of the graph's own. `values`
    /// has those of the exits, and gets all others. Tells whether `work` was enough.
    pub fn run(
        &mut self,
        rewards: &[N],
        values: &mut [N],
        mut work: usize,
        budget: &Budget,
    ) -> Result<bool, Trouble> {
        let most_rounds = if N::IS_EXACT { usize::MAX } else { 1000 + 4 * self.graph.len() };
        let mut quiet_rounds = 0;
        for _ in 0..most_rounds {
            budget.check_time()?;
            work = work.saturating_sub(SWEEPS_PER_ROUND * self.graph.size().edges);
            if !self.evaluate(rewards, values, &mut work, budget)? {
                return Ok(false);
            }
            let mut sides = [Side::Minimiser, Side::Maximiser].into_iter();
            let Some(is_clear) = sides.find_map(|side| self.switch(side, values)) else {
                return Ok(true);
            };
            if let Some(reach) = &self.reach {
                let leaving = leaving(reach, &self.choices);
                let stuck: Vec<_> = self.graph.nodes().filter(|&node| !leaving.has(node)).collect();
                if !stuck.is_empty() {
                    return Err(Trouble::GainsForEver(stuck));
                }
            }
            quiet_rounds = if is_clear { 0 } else { quiet_rounds + 1 };
            if quiet_rounds == QUIET_ROUNDS {
                return Ok(true);
            }
        }
        Err(Trouble::Coarse)
    }

    /// Lets `side` switch wherever it gains. If it does anywhere, tells whether by more than noise.
    fn switch(&mut self, side: Side, values: &[N]) -> Option<bool> {
        let (graph, noise) = (self.graph, self.graph.grain.noise());
        let least = graph.grain.rounding.times(&graph.grain.whole(2));
        let mut switched = None;
        for &node in self.picks.iter().filter(|&&node| graph.role(node) == Role::Pick(side)) {
            let best = graph.best_target(node, side, values);
            let (new, old) = (&values[best as usize], &values[node as usize]);
            let (gain, size) = (side.gain(new, old), greatest([new.size(), old.size()]));
            if gain > size.times(&least) {
                self.choices[node as usize] = best;
                switched = Some(switched == Some(true) || gain > size.times(&noise));
            }
        }
        switched
    }

    fn evaluate(
        &self,
        rewards: &[N],
        values: &mut [N],
        work: &mut usize,
        budget: &Budget,
    ) -> Result<bool, Trouble> {
        let graph = self.graph;
        let means: Vec<_> = graph.nodes().filter(|&node| graph.role(node) == Role::Mean).collect();
        let mut states = vec![NONE; graph.len()];
        means.iter().zip(0..).for_each(|(&node, state)| states[node as usize] = state);
        // The roll or exit at which play next arrives from each node.
        let mut arrivals = graph.map(|node| node);
        for &node in self.picks {
            arrivals[node as usize] = arrivals[self.choices[node as usize] as usize];
        }
        let equation = |&node: &Node| {
            let gain = rewards[node as usize].clone();
            let mut equation = Equation { moves: Vec::new(), leak: N::zero(), gain };
            for (&target, weight) in graph.targets(node).iter().zip(graph.weights(node)) {
                let arrival = arrivals[target as usize] as usize;
                if states[arrival] == NONE {
                    equation.leak = equation.leak.plus(weight);
                    equation.gain = equation.gain.plus(&weight.times(&values[arrival]));
                } else {
                    equation.moves.push((states[arrival], weight.clone()));
                }
            }
            equation
        };
        let equations = means.iter().map(equation).collect();
        let Some(solved) = eliminate::solve(equations, graph.grain.digits, work, budget)? else {
            return Ok(false);
        };
        means.iter().zip(solved).for_each(|(&node, value)| values[node as usize] = value);
        for &node in self.picks {
            values[node as usize] = values[arrivals[node as usize] as usize].clone();
        }
        Ok(true)
    }
}
