//! How a solver is to work: which schedules it may use, and how closely it solves cycles in each.

use std::sync::Arc;

use crate::budget::Budget;
use crate::model::game::Objective;
use crate::model::order::{Feature, Order};
use crate::number::unit::Instructions;
use crate::pool::idle::Idle;
use crate::scc::setting::Setting;
use crate::task::positions::LARGE;

/// Which schedules may be used. Tests force one, to hold it against the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Whichever suits the game.
    #[default]
    Automatic,
    /// One task, in which every cycle is analysed.
    OneTask,
    /// Stages of single positions, even for a small game.
    Positions,
    /// Stages of rows wherever there can be such, even if play reaches little of them.
    Rows,
}

/// How a solver works.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    /// Which schedules it may use.
    pub method: Method,
    /// How close bounds should be, as a share of their size.
    pub precision: f64,
    /// Whether more questions will follow, so that the frontier is worth keeping.
    pub keeps_frontier: bool,
}

impl Policy {
    /// One task, with all its values kept.
    pub const ONE_TASK: Self =
        Self { method: Method::OneTask, precision: 0.0, keeps_frontier: true };

    /// The share of its value by which each bound on a cycle may be inflated. Bounds drift apart by two
    /// such at each turn.
    fn epsilon(self) -> f64 {
        const EPSILON_PER_PRECISION: f64 = 1.0 / (1 << 16) as f64;
        const MOST_EPSILON: f64 = 1e-10;
        (self.precision * EPSILON_PER_PRECISION).min(MOST_EPSILON)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Plan {
    /// One task, as the game is small.
    Small,
    Rows,
    Positions,
    /// One task, as the game has no order.
    Unordered,
    /// One task, as stages would be too thin. Play is then long, so inflated bounds would add up.
    Long,
}

impl Plan {
    pub const ALL: [Self; 5] =
        [Self::Small, Self::Rows, Self::Positions, Self::Unordered, Self::Long];
}

/// What all solves of one game have in common.
pub(super) struct Common {
    pub policy: Policy,
    pub objective: Objective,
    pub trivial: Arc<Order>,
    pub idle: Idle,
    pub budget: Budget,
}

impl Common {
    pub fn new(policy: Policy, objective: Objective, budget: &Budget) -> Self {
        let (trivial, idle) = (Order::trivial().into(), Idle::new(budget.threads() - 1));
        Self { policy, objective, trivial, idle, budget: budget.clone() }
    }

    pub fn setting<'a>(&'a self, plan: Plan, order: &'a Order, idle: &Idle) -> Setting<'a> {
        let fewest_iterated = match plan {
            _ if self.policy.method == Method::OneTask => usize::MAX,
            Plan::Small => usize::MAX,
            Plan::Long => LARGE,
            // A self-loop is better divided out.
            Plan::Unordered if self.policy.method == Method::Automatic => 2,
            _ => 1,
        };
        let (objective, epsilon, budget) = (self.objective, self.policy.epsilon(), &self.budget);
        let (instructions, idle) = (Instructions::fastest(), idle.clone());
        Setting { order, objective, epsilon, fewest_iterated, instructions, idle, budget }
    }
}

/// The schedule by which a game was solved, if that was not one task.
#[derive(Clone, Debug)]
pub struct Staging {
    /// How many stages it had.
    pub stages: usize,
    /// The progress measure: the sum of these, each times its factor.
    pub level: Vec<(Feature, i64)>,
    /// The share of the work that was done in rows.
    pub share_in_rows: f64,
    /// Whether turns came from templates.
    pub is_tabulated: bool,
    /// Whether those took in the turns of other positions, which are then not counted.
    pub inlines: bool,
}
