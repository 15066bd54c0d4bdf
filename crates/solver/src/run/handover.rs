//! What one rung of the precision ladder hands on to the next, so that the game is not explored again.

use std::sync::Arc;

use super::policy::Plan;
use crate::budget::list::List;
use crate::budget::{Budget, Limit};
use crate::model::order::Order;
use crate::schedule::forward::{Schedule, Stage};

/// Backward induction frees a schedule as it goes, and most solves need no second rung. So a copy is kept only if it
/// takes no more than this, and no more than this part of the memory.
const MOST_BYTES: usize = 8 << 20;
const KEPT_PART: usize = 32;

/// How some roots were solved.
pub(crate) struct Handover {
    /// Their keys, one after another.
    roots: List<u64>,
    pub(super) plan: Plan,
    /// There is none for one task.
    pub(super) order: Option<Arc<Order>>,
    pub(super) schedule: Option<Schedule>,
}

impl Handover {
    /// For `roots` that are about to be solved by this `plan` and this `schedule`, unless memory is short.
    pub(super) fn new(
        roots: &[Vec<u64>],
        plan: Plan,
        schedule: Option<&Schedule>,
        budget: &Budget,
    ) -> Option<Self> {
        let words = roots.iter().map(Vec::len).sum::<usize>();
        let room = MOST_BYTES.min(budget.max_bytes() / KEPT_PART).checked_sub(8 * words)?;
        let roots = List::of(roots.iter().flatten().copied(), words, budget).ok()?;
        let order = schedule.map(|it| it.order.clone());
        let schedule = schedule.filter(|it| it.account.held() <= room).and_then(|it| copy(it).ok());
        Some(Self { roots, plan, order, schedule })
    }

    pub(super) fn is_for(&self, roots: &[Vec<u64>]) -> bool {
        self.roots.iter().eq(roots.iter().flatten())
    }
}

fn copy(Schedule { order, stages, tally, library, account }: &Schedule) -> Result<Schedule, Limit> {
    let mut own = account.budget().account();
    own.charge(account.held())?;
    let stages = stages.iter().map(|stage| Stage {
        entries: stage.entries.clone(),
        spans: stage.spans.clone(),
        task_ends: stage.task_ends.clone(),
        discovered: stage.discovered.clone(),
        ..*stage
    });
    // Templates may take far more memory than the stages.
    let library = library.as_ref().map(|it| it.emptied().into());
    Ok(Schedule {
        order: order.clone(),
        stages: stages.collect(),
        tally: *tally,
        library,
        account: own,
    })
}
