//! The occupancy measure of a chain: how often play comes to each state.
//!
//! It is pushed forward, one SCC after another. Round a cycle, the flow along the edges that lead back is
//! guessed. One sweep from the guess gives a new flow, and if that lies within the guess, the guess encloses
//! the one flow that gives itself. There is just one, as play leaves the cycle.

use bestchance_solver::{Limit, Mass};

use super::chain::Chain;

/// The share by which a guess is widened, and what each state of the cycle adds to that.
const EPSILON: f64 = 1e-14;
const EPSILON_PER_STATE: f64 = 1e-17;
/// The search for a guess is given up after so many sweeps.
const MOST_SWEEPS: usize = 2000;

/// One thread's memory for it.
pub(super) struct Occupancy<M> {
    /// By state. Play comes to a trap at most once, and then stays.
    pub visits: Vec<M>,
    /// By edge.
    pub weights: Vec<M>,
    /// For the states of the present cycle: their places in it, plus 1.
    places: Vec<u32>,
    /// Its edges: from which place to which, with what weight.
    inner: Vec<(u32, u32, [f64; 2])>,
}

impl<M: Mass> Occupancy<M> {
    pub fn new() -> Self {
        Self { visits: Vec::new(), weights: Vec::new(), places: Vec::new(), inner: Vec::new() }
    }

    /// Finds the visits to `chain`, from those to its `entries`, and tells whether their bounds hold. In
    /// fractions they do so only without cycles, and otherwise unless play is slow to leave one.
    pub fn find(&mut self, chain: &Chain, entries: impl Iterator<Item = M>) -> Result<bool, Limit> {
        let (count, mut holds) = (chain.states.loads.len(), true);
        let mut account = chain.budget().account();
        account.charge((count + chain.all_edges.len()) * (size_of::<M>() + 24))?;
        self.visits.clear();
        self.visits.extend(entries);
        self.visits.resize(count, M::ZERO);
        self.weights.clear();
        for alike in chain.all_edges.chunk_by(|a, b| a.chance == b.chance) {
            self.weights
                .extend(std::iter::repeat_n(M::of(alike[0].chance, &chain.fractions), alike.len()));
        }
        self.places.clear();
        self.places.resize(count, 0);
        for (members, is_cycle) in chain.components().filter(|it| !chain.state(it.0[0]).is_trapped)
        {
            if is_cycle && M::IS_EXACT {
                return Ok(false);
            } else if is_cycle {
                (1..)
                    .zip(members)
                    .for_each(|(place, &member)| self.places[member as usize] = place);
                holds &= self.go_round(chain, members)?;
            } else if M::IS_EXACT {
                chain.budget().check_time()?;
                account.charge(self.visits[members[0] as usize].heap_bytes())?;
            }
            for &member in members {
                let own = self.visits[member as usize].clone();
                for (edge, weight) in
                    chain.edges(member).iter().zip(&self.weights[chain.edge_numbers(member)])
                {
                    if let Some(next) =
                        edge.target.state().filter(|&it| self.places[it as usize] == 0)
                    {
                        self.visits[next as usize].add(&own.times(weight));
                    }
                }
            }
        }
        Ok(holds)
    }

    /// Turns the flow into the `members` of a cycle into their visits, and tells whether those are proved.
    fn go_round(&mut self, chain: &Chain, members: &[u32]) -> Result<bool, Limit> {
        self.inner.clear();
        for (from, &member) in (0..).zip(members) {
            for (edge, weight) in
                chain.edges(member).iter().zip(&self.weights[chain.edge_numbers(member)])
            {
                let to =
                    edge.target.state().and_then(|next| self.places[next as usize].checked_sub(1));
                self.inner.extend(to.map(|to| (from, to, weight.ends())));
            }
        }
        let inflow =
            Vec::from_iter(members.iter().map(|&member| self.visits[member as usize].ends()));
        let mut returns =
            Vec::from_iter(self.inner.iter().filter(|it| it.1 <= it.0).map(|it| it.1 as usize));
        returns.sort_unstable();
        returns.dedup();
        let epsilon = EPSILON + EPSILON_PER_STATE * members.len() as f64;
        let (mut visits, mut back) = (inflow.clone(), vec![[0.0; 2]; members.len()]);
        let (mut guess, mut holds, mut changes) = (vec![[0.0; 2]; returns.len()], false, [0.0; 2]);
        for sweep in 0..MOST_SWEEPS {
            if self.inner.len() > 1 << 12 || sweep % 64 == 63 {
                chain.budget().check_time()?;
            }
            visits.copy_from_slice(&inflow);
            for (&place, flow) in returns.iter().zip(&guess) {
                visits[place].add(flow);
                back[place] = [0.0; 2];
            }
            for &(from, to, weight) in &self.inner {
                let flow = visits[from as usize].times(&weight);
                (if to <= from { &mut back } else { &mut visits })[to as usize].add(&flow);
            }
            let pairs = || returns.iter().map(|&place| back[place]).zip(&guess);
            holds = pairs().all(|(flow, guess)| guess[0] <= flow[0] && flow[1] <= guess[1]);
            if holds {
                break;
            }
            // Once changes shrink by a steady ratio, all those to come are summed: Aitken's extrapolation.
            let change: f64 =
                pairs().map(|(flow, guess)| flow[1] * (1.0 + epsilon) - guess[1]).sum();
            let size: f64 = guess.iter().map(|guess| guess[1]).sum();
            let (ratio, before) = (change / changes[1], changes[1] / changes[0]);
            let is_steady =
                ratio > 0.0 && ratio < 1.0 && (ratio - before).abs() < (1.0 - ratio) / 64.0;
            let leaps = is_steady && change.abs() > 16.0 * epsilon * size;
            changes = if leaps { [0.0; 2] } else { [changes[1], change] };
            for (&place, guess) in returns.iter().zip(&mut guess) {
                let flow = [back[place][0] * (1.0 - epsilon), back[place][1] * (1.0 + epsilon)];
                let further =
                    if leaps { (flow[1] - guess[1]) * ratio / (1.0 - ratio) } else { 0.0 };
                *guess = flow.map(|end| (end + further).max(0.0));
            }
        }
        members
            .iter()
            .zip(visits)
            .for_each(|(&member, own)| self.visits[member as usize] = M::between(own));
        Ok(holds)
    }
}
