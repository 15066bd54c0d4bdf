//! Chooses the schedule for some roots, and solves them by it.
//!
//! A probe and the forward pass decide between rows, single positions and one task, before any value is worked out.
//! Whatever that schedule then meets is dealt with by the task or the component that has it.

use std::iter::once;
use std::sync::Arc;

use super::knowledge::{Knowledge, SMALL_GAME};
use super::policy::{Common, Method, Plan};
use super::stages::Stages;
use super::ties::is_tied;
use crate::budget::Limit;
use crate::model::game::AnyGame;
use crate::model::order::{Lines, Order};
use crate::model::stop::Stop;
use crate::model::trouble::Trouble;
use crate::schedule::Scheduler;
use crate::schedule::census::Census;
use crate::schedule::probe::Probe;
use crate::sink::journal::{Journal, MaybeJournal, failed};
use crate::sink::roots::Roots;
use crate::task::frontier::Frontier;
use crate::task::number::Number;

/// Each extension of a frontier adds a layer, which slows the search for an entry.
const MOST_LAYERS: usize = 16;

impl<A: Number> Knowledge<A> {
    /// Solves the `roots`, which [`solve_nearby`](Self::solve_nearby) has not, or for a `journal`. With
    /// `allows_faults` it does what it can, and a position without a value is no failure.
    pub fn solve(
        &mut self,
        game: &mut AnyGame,
        roots: &Roots,
        mut journal: Option<&mut dyn Journal<A>>,
        allows_faults: bool,
    ) -> Result<(), Trouble> {
        if self.source.is_some() {
            return Err(failed(Stop::Storage));
        }
        let (keys, budget) = ([&roots.valued[..], &roots.origins].concat(), self.budget().clone());
        let all = &mut (roots, Scheduler::new(game, &keys, &budget));
        let name = journal.as_ref().and_then(|it| it.plan());
        let resumed = name.and_then(|name| Plan::ALL.get(usize::from(name)).copied());
        let first = match (resumed, self.common.policy.method) {
            (Some(plan), _) => plan,
            _ if self.local_plan != Plan::Small => self.local_plan,
            _ if journal.is_some()
                && self.is_small(game, keys.iter().map(|key| &key[..]), allows_faults)? =>
            {
                Plan::Small
            }
            (_, Method::Positions) => Plan::Positions,
            _ => Plan::Rows,
        };
        self.local.trail = journal.is_some().then(Vec::new);
        let mut result = self.solve_once(game, all, (first, resumed.is_some()), &mut journal);
        if result.is_ok() && !allows_faults && keys.iter().any(|key| !self.has_value(key)) {
            // Play reaches a position without a value. Rows tell neither which, nor the way there.
            result = self.solve_once(game, all, (Plan::Positions, false), &mut journal);
        }
        if result.is_ok() && journal.is_none() && self.is_tied(game, roots)? {
            self.forget();
            self.common.is_canonical = true;
            let plan =
                if self.local_plan == Plan::Small { Plan::Positions } else { self.local_plan };
            result = self.solve_once(game, all, (plan, false), &mut journal);
        }
        self.local.trail = None;
        match result {
            Err(Trouble::NoValue(stop, _)) if allows_faults && stop != Stop::Storage => {
                self.local_plan = Plan::Long;
                Ok(())
            }
            result => result,
        }
    }

    /// Solves the roots by the first plan that suits the game, from `plan` on.
    fn solve_once(
        &mut self,
        game: &mut AnyGame,
        (roots, scheduler): &mut (&Roots, Scheduler),
        (mut plan, mut is_resumed): (Plan, bool),
        journal: MaybeJournal<A>,
    ) -> Result<(), Trouble> {
        self.local.abandon();
        while matches!(plan, Plan::Rows | Plan::Positions) {
            let next = match self.schedule(game, scheduler, (plan, is_resumed)) {
                Ok(stages) => {
                    let how = (plan, is_resumed);
                    return self.solve_by_stages(game, (roots, scheduler), stages, how, journal);
                }
                Err(Trouble::NotInRows) => Plan::Positions,
                Err(Trouble::NoOrder) => Plan::Unordered,
                Err(Trouble::ThinStages) => Plan::Long,
                Err(trouble) => {
                    if let Trouble::NoValue(..) = trouble {
                        self.trace.set_play(&scheduler.play, &game.key_map());
                    }
                    return Err(trouble);
                }
            };
            (plan, is_resumed) = (next, false);
        }
        self.solve_as_one(game, (roots, scheduler.roots), (plan, is_resumed), journal)
    }

    /// The schedule for `plan`, and the frontier that it extends.
    fn schedule(
        &mut self,
        game: &mut AnyGame,
        scheduler: &mut Scheduler,
        (plan, is_resumed): (Plan, bool),
    ) -> Result<Stages<A>, Trouble> {
        if self.frontier.is_some() {
            // The frontier may be dropped, and with it the plays that go with what has been copied from it.
            self.focus = None;
            self.clear_local(0);
        }
        let is_extensible =
            |older: &Arc<Frontier<A>>| !older.has_gaps && older.layers().count() < MOST_LAYERS;
        if let Some(older) = self.frontier.take().filter(is_extensible)
            && (plan == Plan::Rows || older.order.lines == Lines::Positions)
        {
            let is_known = |level, line: &[u64], places: &_| older.has(level, line, places);
            // Positions that are new may not keep to the old order, or to its rows.
            match scheduler.in_order(game, older.order.clone(), Some(&is_known)) {
                Err(Trouble::Disorder(..) | Trouble::NotInRows | Trouble::ThinStages) => {}
                extended => return Ok((extended?, Some(older))),
            }
        }
        self.forgotten += std::mem::take(&mut self.scheduled);
        if plan == Plan::Positions {
            scheduler.census = None;
            return Ok((scheduler.schedule(game, Lines::Positions)?, None));
        }
        let budget = self.budget();
        if self.common.policy.method == Method::Automatic {
            scheduler.census = Some(Census::new(scheduler.roots, A::COST, budget)?);
        }
        match scheduler.schedule(game, Lines::Rows) {
            // What does not fit may lie where play never goes.
            Err(Trouble::Limit(Limit::Memory) | Trouble::NoOrder) => Err(Trouble::NotInRows),
            Ok(schedule)
                if !is_resumed
                    && schedule.most_cells() > budget.max_bytes() / size_of::<A::Cell>() =>
            {
                Err(Trouble::NotInRows)
            }
            schedule => Ok((schedule?, None)),
        }
    }

    /// An order that holds for all that play can reach from `start`, which has been solved.
    pub fn order(&self, game: &mut AnyGame, start: &[u64]) -> Result<Arc<Order>, Trouble> {
        let (roots, budget) = ([start.to_vec()], self.budget());
        if self.source.is_none() && self.frontier.is_none() {
            return Ok(self.common.trivial.clone());
        }
        // The frontier's order has been checked only on the steps from its entries.
        let has_start = |it: &&Arc<Frontier<A>>| it.value(start).is_some();
        if let Some(frontier) = self.frontier.as_ref().filter(has_start) {
            return Ok(frontier.order.clone());
        }
        let mut scheduler = Scheduler::new(game, &roots, budget);
        let is_small = Probe::new(start.len(), budget).ends_within(
            game,
            &mut once(start),
            &|_| false,
            SMALL_GAME,
        )?;
        scheduler.census = Some(Census::new(&roots, 1, budget)?);
        for lines in [Lines::Rows, Lines::Positions].into_iter().filter(|_| !is_small) {
            match scheduler.schedule(game, lines) {
                Err(Trouble::NotInRows | Trouble::NoOrder | Trouble::ThinStages) => {}
                schedule => return Ok(schedule?.order),
            }
        }
        Ok(self.common.trivial.clone())
    }

    /// Whether the answer would depend on how this solve has rounded. Questions to one frontier do not.
    fn is_tied(&mut self, game: &mut AnyGame, roots: &Roots) -> Result<bool, Trouble> {
        let Common { policy, is_canonical, .. } = self.common;
        // Other numbers have only the one way to round.
        let is_rounded = A::OFFSETS.is_some();
        let may_differ = self.asked.is_some() || self.local.findings.is_iterated;
        if is_canonical
            || policy.keeps_frontier
            || policy.method != Method::Automatic
            || !is_rounded
            || !may_differ
        {
            return Ok(false);
        }
        roots
            .asked
            .iter()
            .try_fold(false, |so_far, key| Ok(so_far || is_tied(&mut self.local, game, key)?))
    }
}
