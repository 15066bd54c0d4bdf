//! Solves a game by a schedule of stages, into the sinks that its question needs.

use std::sync::Arc;

use super::backward::Backward;
use super::knowledge::Knowledge;
use super::policy::{Common, Plan, Staging};
use crate::model::game::AnyGame;
use crate::model::stop::Stop;
use crate::model::trouble::Trouble;
use crate::schedule::census::Census;
use crate::schedule::forward::{Schedule, Stage};
use crate::schedule::void::Unsolvable;
use crate::schedule::{Scheduler, way_back};
use crate::sink::journal::{JournalSink, MaybeJournal, failed};
use crate::sink::roots::{RootSink, Roots};
use crate::sink::{FirstStages, Kept, Sink};
use crate::task::frontier::Frontier;
use crate::task::number::Number;

/// A frontier keeps the stages that it could do without in up to this part of the memory.
const KEPT_PART: usize = 4;

/// A schedule, and the frontier that it extends.
pub(super) type Stages<A> = (Schedule, Option<Arc<Frontier<A>>>);

impl<A: Number> Knowledge<A> {
    /// Solves the `roots`, and goes on from what the `journal` has if it `is_resumed`. In rows, it leaves those void
    /// that have no value, and gives what the analysis has found out about that.
    pub fn solve_by_stages(
        &mut self,
        game: &mut AnyGame,
        (roots, scheduler): (&Roots, &mut Scheduler),
        (mut schedule, older): Stages<A>,
        (plan, is_resumed): (Plan, bool),
        journal: MaybeJournal<A>,
    ) -> Result<Arc<Unsolvable>, Trouble> {
        self.clear_local(0);
        let (order, arithmetic) = (schedule.order.clone(), self.local.backup.arithmetic().clone());
        let (Common { policy, budget, .. }, stages) = (&self.common, schedule.stages.len());
        let levels = scheduler.roots.iter().map(|key| order.level_of_position(key));
        let mut kept =
            Kept { most_bytes: budget.max_bytes() / KEPT_PART, levels: levels.collect() };
        let mut root_sink = RootSink::new(arithmetic.clone(), roots, &order, budget);
        let mut journal_sink = journal.as_mut().map(|journal| JournalSink {
            journal: *journal,
            arithmetic: arithmetic.clone(),
            recalled: 0,
        });
        // The positions asked about need not be entries of a schedule that is rooted elsewhere.
        let last = roots.asked.iter().map(|key| order.level_of_position(key)).max();
        let last = last.filter(|_| !roots.anchors.is_empty());
        let mut first_stages = last.map(|last| FirstStages::new(&schedule.stages, last));
        let mut sinks: Vec<&mut dyn Sink<A>> = vec![match &mut first_stages {
            _ if policy.keeps_frontier => &mut kept,
            Some(first_stages) => first_stages,
            None => &mut root_sink,
        }];
        if let Some(sink) = &mut journal_sink {
            (!is_resumed).then(|| sink.journal.begin(plan as u8)).transpose().map_err(failed)?;
            sinks.push(sink);
        }
        let mut unsolvable =
            Unsolvable::new(self.unsolvable.take().filter(|_| older.is_some()), budget);
        let backward = Backward {
            setting: &self.common.setting(plan, &order, &scheduler.pool.idle),
            arithmetic,
            findings: if older.is_some() { self.local.findings } else { Default::default() },
            frontier: Frontier::new(order.clone(), older, budget),
            schedule: &mut schedule,
            sinks: &mut sinks,
            census: scheduler.census.as_mut(),
            unsolvable: &mut unsolvable,
        };
        let solved = backward.solve(game, &mut scheduler.pool);
        if let Err(Trouble::NoValue(stop, key)) = &solved
            && !matches!(stop, Stop::Storage | Stop::Overflow)
        {
            let stages = schedule.stages.iter().map(Stage::level_and_entries);
            let play = way_back::play_to(game, (&order, stages), scheduler.roots, key, budget)?;
            self.trace.set_play(&play, &game.key_map());
        }
        let (frontier, findings) = solved?;
        let reached = scheduler.census.as_ref().and_then(Census::all);
        self.scheduled += reached.map_or(schedule.tally.positions, |all| all.len() as u64);
        self.local.findings = findings;
        let out_of_rows = if plan == Plan::Rows {
            findings.work_out_of_rows as f64 / schedule.tally.work.max(1) as f64
        } else {
            1.0
        };
        self.staging = Some(Staging {
            stages,
            level: order.features.clone(),
            share_in_rows: (1.0 - out_of_rows).max(0.0),
            is_tabulated: order.tabulation.is_some(),
            inlines: order.inlines(),
        });
        let unsolvable = Arc::new(unsolvable);
        if policy.keeps_frontier || last.is_some() {
            (self.frontier, self.unsolvable) = (Some(frontier.into()), Some(unsolvable.clone()));
        } else {
            self.local.adopt(root_sink.table)?;
            self.note_asked(roots)?;
        }
        Ok(unsolvable)
    }
}
