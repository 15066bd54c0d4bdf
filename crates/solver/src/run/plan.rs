//! Chooses the schedule for some roots, and solves them by it.
//!
//! A probe and the forward pass decide between rows, single positions and one task, before any value is worked out.
//! Whatever that schedule then meets is dealt with by the task or the component that has it.

use std::iter::once;
use std::sync::Arc;

use super::handover::Handover;
use super::knowledge::{Knowledge, SMALL_GAME};
use super::policy::{Method, Plan};
use super::stages::Stages;
use crate::budget::Limit;
use crate::model::game::AnyGame;
use crate::model::order::{Lines, Order};
use crate::model::stop::Stop;
use crate::model::trouble::Trouble;
use crate::number::real::Real;
use crate::schedule::anchor::Anchoring;
use crate::schedule::census::Census;
use crate::schedule::forward::Schedule;
use crate::schedule::probe::Probe;
use crate::schedule::void::{self, Cause};
use crate::schedule::{Scheduler, way_back};
use crate::sink::journal::{Journal, MaybeJournal, failed};
use crate::sink::roots::Roots;
use crate::task::frontier::Frontier;
use crate::task::number::Number;

/// Each extension of a frontier adds a layer, which slows the search for an entry.
const MOST_LAYERS: usize = 16;

/// What has been settled before any value is worked out.
struct Planned<A: Number> {
    plan: Plan,
    /// Whether the journal has the beginning of a solve by this plan.
    is_resumed: bool,
    /// There are none for one task.
    stages: Option<Stages<A>>,
}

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
        let (keys, budget) = (roots.scheduled(), self.budget().clone());
        if journal.is_none()
            && (self.solve_by_steps(game, roots)? || self.take_head_start(game, &keys)?)
        {
            return Ok(());
        }
        let scheduler = &mut Scheduler::new(game, &keys, &budget);
        scheduler.may_inline = journal.is_none();
        let name = journal.as_ref().and_then(|it| it.plan());
        let resumed = name.and_then(|name| Plan::ALL.get(usize::from(name)).copied());
        let first = match resumed {
            Some(plan) => plan,
            None if journal.is_some()
                && self.local_plan == Plan::Small
                && self.is_small(game, keys.iter().map(|key| &key[..]), allows_faults)? =>
            {
                Plan::Small
            }
            None => self.first_plan(),
        };
        self.local.trail = journal.is_some().then(Vec::new);
        let result = self.plan(game, scheduler, (first, resumed.is_some())).and_then(|planned| {
            self.follow(game, (roots, scheduler), planned, &mut journal, allows_faults)
        });
        self.local.trail = None;
        match result {
            Err(Trouble::NoValue(stop, _)) if allows_faults && stop != Stop::Storage => {
                self.local_plan = Plan::Long;
                Ok(())
            }
            Err(trouble @ Trouble::NoValue(..)) if !roots.anchors.is_empty() => {
                self.lead_trace_from(game, &roots.valued)?;
                Err(trouble)
            }
            result => result,
        }
    }

    /// As [`solve`](Self::solve), unless the first position asked about has an [anchor](crate::schedule::anchor). It
    /// then works out no value. It gives nothing if the moves fit those of other solves anyway.
    pub fn solve_or_anchor(
        &mut self,
        game: &mut AnyGame,
        roots: &Roots,
    ) -> Result<Option<Anchoring>, Trouble> {
        let policy = self.common.policy;
        // Questions to one frontier fit together, and other numbers have only the one way to round.
        if policy.keeps_frontier || policy.method != Method::Automatic || A::OFFSETS.is_none() {
            return self.solve(game, roots, None, false).map(|()| None);
        } else if self.solve_by_steps(game, roots)? {
            return Ok(None);
        }
        let (keys, budget) = (roots.scheduled(), self.budget().clone());
        // The start is the anchor of its own SCC.
        let is_anchored = roots.origins == game.starts().first().cloned().as_slice();
        if is_anchored && self.take_head_start(game, &keys)? {
            return Ok(Some(Anchoring::new(self.common.trivial.clone(), &budget)));
        }
        let scheduler = &mut Scheduler::new(game, &keys, &budget);
        scheduler.may_inline = true;
        let planned = self.plan(game, scheduler, (self.first_plan(), false))?;
        let order = planned.stages.as_ref().map_or(&self.common.trivial, |it| &it.0.order);
        let mut anchoring = Anchoring::new(order.clone(), &budget);
        if !is_anchored {
            anchoring.pending = anchoring.anchor(game, roots)?;
        }
        if anchoring.pending.is_none() {
            self.follow(game, (roots, scheduler), planned, &mut None, false)?;
        }
        Ok(Some(anchoring))
    }

    /// Makes the play of the trace, which begins at an anchor, begin at one of the `roots`.
    fn lead_trace_from(&mut self, game: &mut AnyGame, roots: &[Vec<u64>]) -> Result<(), Limit> {
        let Some(first) = self.trace.play().next() else { return Ok(()) };
        let entries = roots.concat();
        let whole = (&*self.common.trivial, once((0, &entries[..])));
        let mut play = way_back::play_to(game, whole, roots, first, self.budget())?;
        play.extend(self.trace.play().skip(1).map(Vec::from));
        self.trace.set_play(&play, &game.key_map());
        Ok(())
    }

    /// The plan to try first on a game that is not small.
    fn first_plan(&self) -> Plan {
        match self.common.policy.method {
            _ if self.local_plan != Plan::Small => self.local_plan,
            Method::Positions => Plan::Positions,
            _ => Plan::Rows,
        }
    }

    /// The first plan that suits the game, from `plan` on, or from that by which the rung before solved these roots.
    fn plan(
        &mut self,
        game: &mut AnyGame,
        scheduler: &mut Scheduler,
        (mut plan, mut is_resumed): (Plan, bool),
    ) -> Result<Planned<A>, Trouble> {
        if self.source.is_some() {
            return Err(failed(Stop::Storage));
        }
        self.local.abandon();
        self.handover = None;
        // Longer numbers never make rows or stages pay where shorter ones did not.
        let mut inherited = self.inherited.take_if(|it| it.is_for(scheduler.roots));
        if let Some(Handover { plan: earlier, .. }) = inherited
            && !is_resumed
            && matches!(plan, Plan::Rows | Plan::Positions)
        {
            plan = earlier;
        }
        while matches!(plan, Plan::Rows | Plan::Positions) {
            let inherited = inherited.take().filter(|it| it.plan == plan);
            let next = match self.schedule(game, scheduler, (plan, is_resumed), inherited) {
                Ok(stages) => return Ok(Planned { plan, is_resumed, stages: Some(stages) }),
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
        Ok(Planned { plan, is_resumed, stages: None })
    }

    /// Solves the roots as planned.
    fn follow(
        &mut self,
        game: &mut AnyGame,
        (roots, scheduler): (&Roots, &mut Scheduler),
        Planned { plan, is_resumed, stages }: Planned<A>,
        journal: MaybeJournal<A>,
        allows_faults: bool,
    ) -> Result<(), Trouble> {
        self.inherited = None;
        // No rung follows fractions, and an extension is no schedule for all that the roots lead to.
        if !A::End::IS_EXACT
            && plan != Plan::Small
            && stages.as_ref().is_none_or(|it| it.1.is_none())
        {
            let schedule = stages.as_ref().map(|it| &it.0);
            self.handover = Handover::new(scheduler.roots, plan, schedule, self.budget());
        }
        let how = (plan, is_resumed);
        let Some(stages) = stages else {
            return self.solve_as_one(game, (roots, scheduler.roots), how, journal);
        };
        let order = stages.0.order.clone();
        let unsolvable = self.solve_by_stages(game, (roots, scheduler), stages, how, journal)?;
        let void = scheduler.roots.iter().filter(|key| !allows_faults && !self.has_value(key));
        let void = Vec::from_iter(void.cloned());
        let Some(first) = void.first() else { return Ok(()) };
        // A matrix game that is cut short leaves a value void too, and so may an overflow.
        self.budget().check_time()?;
        if self.local.backup.arithmetic().has_overflowed() {
            return Err(Trouble::at(Stop::Overflow, first));
        }
        self.forget();
        match void::cause(game, &order, &void, &unsolvable, self.budget())? {
            Some(Cause { stop, play }) => {
                self.trace.set_play(&play, &game.key_map());
                Err(Trouble::at(stop, &play[play.len() - 1]))
            }
            // A journal does not keep why an SCC has no value, so its stages are of no use.
            None if is_resumed => {
                let planned = self.plan(game, scheduler, (plan, false))?;
                self.follow(game, (roots, scheduler), planned, journal, allows_faults)
            }
            None => Err(Trouble::at(Stop::NoMethod, first)),
        }
    }

    /// The schedule for `plan`, and the frontier that it extends.
    fn schedule(
        &mut self,
        game: &mut AnyGame,
        scheduler: &mut Scheduler,
        (plan, is_resumed): (Plan, bool),
        inherited: Option<Handover>,
    ) -> Result<Stages<A>, Trouble> {
        if self.frontier.is_some() {
            // The frontier may be dropped, and with it the plays that go with what has been copied from it.
            self.focus = None;
            self.clear_local(0);
        }
        let is_extensible = |older: &Arc<Frontier<A>>| {
            !older.has_gaps && !older.has_skipped && older.layers().count() < MOST_LAYERS
        };
        if let Some(older) = self.frontier.take().filter(is_extensible)
            && (plan == Plan::Rows || older.order.lines == Lines::Positions)
        {
            let is_known = |level, line: &[u64], places: &_| older.has(level, line, places);
            // Positions that are new may not keep to the old order, or to its rows.
            match scheduler.in_order(game, older.order.clone(), Some(&is_known)) {
                Err(Trouble::Disorder(..) | Trouble::NotInRows | Trouble::ThinStages) => {}
                Err(Trouble::NoValue(..) | Trouble::NotInlined) if older.order.inlines() => {}
                extended => return Ok((extended?, Some(older))),
            }
        }
        self.forgotten += std::mem::take(&mut self.scheduled);
        if plan == Plan::Positions {
            scheduler.census = None;
            return Ok((self.explore(game, scheduler, Lines::Positions, inherited)?, None));
        }
        let budget = &self.budget().clone();
        if self.common.policy.method == Method::Automatic {
            scheduler.census = Some(Census::new(scheduler.roots, A::COST, budget)?);
        }
        match self.explore(game, scheduler, Lines::Rows, inherited) {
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

    /// A schedule of these `lines`, with no more exploring than what is `inherited` leaves to be done.
    fn explore(
        &mut self,
        game: &mut AnyGame,
        scheduler: &mut Scheduler,
        lines: Lines,
        inherited: Option<Handover>,
    ) -> Result<Schedule, Trouble> {
        let schedule = match inherited {
            Some(Handover { schedule: Some(schedule), .. }) => {
                // Rows must pay in these numbers too.
                scheduler
                    .census
                    .as_mut()
                    .map(|it| it.check_rows(game, schedule.tally))
                    .transpose()?;
                return Ok(schedule);
            }
            Some(Handover { order: Some(order), .. }) => scheduler.in_order(game, order, None)?,
            _ => scheduler.schedule(game, lines)?,
        };
        self.explored += schedule.tally.positions;
        Ok(schedule)
    }

    /// An order that holds for all that play can reach from `start`, which has been solved.
    pub fn order(&self, game: &mut AnyGame, start: &[u64]) -> Result<Arc<Order>, Trouble> {
        let (roots, budget) = ([start.to_vec()], self.budget());
        if self.source.is_none() && self.frontier.is_none() {
            return Ok(self.common.trivial.clone());
        }
        // The frontier's order has been checked only on the steps from its entries.
        let has_start = |it: &&Arc<Frontier<A>>| !it.order.inlines() && it.value(start).is_some();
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
}
