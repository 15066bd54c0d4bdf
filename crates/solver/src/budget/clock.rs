//! Counts one thread's work, so as to look at the time often enough and no more.

use crate::budget::{Budget, Limit};

/// Work between two looks at the time.
const POLL_WORK: u64 = 1 << 17;

pub(crate) struct Clock {
    /// All so far. Writing or reading a word of a tape, or a leaf, counts about 1.
    pub work: u64,
    next_poll: u64,
    budget: Budget,
}

impl Clock {
    pub fn new(budget: &Budget) -> Self {
        Self { work: 0, next_poll: 0, budget: budget.clone() }
    }

    /// For a part of some work that another clock counts as a whole. It looks at the time only if that part is long.
    pub fn for_part(budget: &Budget) -> Self {
        Self { next_poll: POLL_WORK, ..Self::new(budget) }
    }

    /// Counts `work`, and fails once the time is up.
    #[inline(always)]
    pub fn spend(&mut self, work: u64) -> Result<(), Limit> {
        self.work += work;
        if self.work < self.next_poll {
            return Ok(());
        }
        self.next_poll = self.work + POLL_WORK;
        self.budget.check_time()
    }
}
