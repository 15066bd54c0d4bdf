//! All that is known of one game, and the questions that need no schedule: those about a small game, or
//! about positions near a frontier.

use std::sync::Arc;

use super::handover::Handover;
use super::policy::{Common, Method, Plan, Policy, Staging};
use super::trace::Trace;
use crate::budget::progress::{Phase, Progress};
use crate::budget::{Budget, Limit};
use crate::model::game::{AnyGame, Objective};
use crate::model::key_index::KeyIndex;
use crate::model::order::Lines;
use crate::model::stop::Stop;
use crate::model::trouble::Trouble;
use crate::number::Intervals;
use crate::number::cell::Cell;
use crate::number::real::Real;
use crate::schedule::probe::Probe;
use crate::schedule::void::Unsolvable;
use crate::sink::roots::Roots;
use crate::sink::source::Source;
use crate::task::LARGE_TASK;
use crate::task::frontier::Frontier;
use crate::task::number::Number;
use crate::task::positions::{PositionSolver, Scope, Watch};
use crate::task::rows::follow::Whole;
use crate::task::rows::follow::values::TaskValues;

/// A game with no more positions needs no schedule. In fractions, rows pay later.
pub(super) const SMALL_GAME: u64 = 1 << 11;
const SMALL_EXACT_GAME: u64 = 4 * SMALL_GAME;
/// Nor does a question that is no more positions than this away from a frontier.
const NEAR_FRONTIER: u64 = 4 * LARGE_TASK;
/// What has been worked out from a frontier is dropped once it has this many cells, so that it stays in the
/// processor's cache. But it may hold that many times what the largest question has needed.
const MOST_CACHED: usize = 1 << 14;
const CACHED_QUESTIONS: usize = 4;

/// All that is known of one game, in one arithmetic.
pub(super) struct Knowledge<A: Number> {
    /// Solves one task: the whole game, or what lies between a question and the frontier.
    pub local: PositionSolver<A>,
    /// The plan that it follows, which is neither `Rows` nor `Positions`.
    pub local_plan: Plan,
    /// If it has only the roots of a larger solve: the positions whose moves it has.
    pub asked: Option<KeyIndex>,
    pub frontier: Option<Arc<Frontier<A>>>,
    /// Why some values of that frontier are void.
    pub unsolvable: Option<Arc<Unsolvable>>,
    /// The values of one of the frontier's tasks.
    pub focus: Option<TaskValues<A::Cell>>,
    pub source: Option<Box<dyn Source>>,
    /// The positions that have been solved outside `local`, and that have been read from the source.
    pub scheduled: u64,
    pub read: u64,
    /// The positions that have been solved and dropped.
    pub forgotten: u64,
    /// The most cells that one question has added to `local`.
    largest_question: usize,
    pub trace: Trace,
    /// That of the latest solve.
    pub staging: Option<Staging>,
    /// How the latest solve was planned, for the next rung.
    pub handover: Option<Handover>,
    /// That of the rung before, until the first question has been answered.
    pub inherited: Option<Handover>,
    /// The positions that forward passes have gone through, in those that came to their end.
    pub explored: u64,
    pub common: Common,
}

impl Knowledge<Intervals> {
    /// Does `work` on the frontier, if that is of rows and lacks no stage.
    pub fn with_rows<T>(
        &self,
        work: impl FnOnce(Whole) -> Result<T, Trouble>,
    ) -> Result<T, Trouble> {
        let is_whole =
            |it: &&Frontier<_>| it.order.lines == Lines::Rows && !it.has_gaps && it.older.is_none();
        let frontier = self.frontier.as_deref().filter(is_whole).ok_or(Trouble::NotInRows)?;
        work((&self.common.setting(Plan::Rows, &frontier.order, &self.common.idle), frontier))
    }
}

impl<A: Number> Knowledge<A> {
    pub fn new(
        arithmetic: A,
        (objective, key_words): (Objective, usize),
        policy: Policy,
        budget: &Budget,
    ) -> Self {
        Self {
            local: PositionSolver::new(arithmetic, objective, key_words, budget),
            local_plan: if policy.method == Method::OneTask {
                Plan::Unordered
            } else {
                Plan::Small
            },
            asked: None,
            frontier: None,
            unsolvable: None,
            focus: None,
            source: None,
            scheduled: 0,
            read: 0,
            forgotten: 0,
            largest_question: 0,
            trace: Trace::new(key_words),
            staging: None,
            handover: None,
            inherited: None,
            explored: 0,
            common: Common::new(policy, objective, budget),
        }
    }

    pub fn budget(&self) -> &Budget {
        &self.common.budget
    }

    /// The same frontier for another thread, if there is one.
    pub fn fork(&self) -> Option<Self> {
        let (Common { policy, objective, budget, .. }, frontier) =
            (&self.common, self.frontier.clone()?);
        let (arithmetic, key_words) =
            (self.local.backup.arithmetic().clone(), self.local.expander.key.len());
        let empty = Self::new(
            arithmetic,
            (*objective, key_words),
            *policy,
            &budget.clone().with_threads(1),
        );
        Some(Self { frontier: Some(frontier), unsolvable: self.unsolvable.clone(), ..empty })
    }

    /// Drops the values that the local solver has.
    pub fn clear_local(&mut self, kept_bytes: usize) {
        self.forgotten += if self.asked.take().is_some() { 0 } else { self.local.solved };
        self.local.clear(kept_bytes);
    }

    /// Answers from these `values` of a task, and from none that were found without them or with others.
    pub fn focus(&mut self, values: Option<TaskValues<A::Cell>>) {
        if self.focus.is_some() || values.is_some() {
            self.clear_local(usize::MAX);
        }
        self.forgotten += values.as_ref().map_or(0, |it| it.positions);
        self.focus = values;
    }

    /// Drops every value that has been solved.
    pub fn forget(&mut self) {
        (self.focus, self.unsolvable) = (None, None);
        self.clear_local(0);
        self.forgotten += std::mem::take(&mut self.scheduled);
        (self.frontier, self.read, self.local.findings) = (None, 0, Default::default());
    }

    /// Solves the positions `valued` if that needs no schedule, and tells whether it has. The moves of the
    /// positions `asked` are then known too. With `allows_faults`, a position without a value is no failure.
    pub fn solve_nearby<'k>(
        &mut self,
        game: &mut AnyGame,
        mut valued: impl Iterator<Item = &'k [u64]> + Clone,
        mut asked: impl Iterator<Item = &'k [u64]>,
        allows_faults: bool,
    ) -> Result<bool, Trouble> {
        self.local.abandon();
        if let Some(known) = &self.asked {
            let has_moves =
                !self.local.findings.is_analysed || asked.all(|key| known.find(key).is_some());
            if has_moves && valued.clone().all(|key| self.local.table.find(key).is_some()) {
                return Ok(true);
            }
            // A new cycle might run through the roots, whose plays do not fit it.
            self.forget();
        }
        let has_frontier = self.frontier.is_some() || self.source.is_some();
        if has_frontier
            && self.local.table.cells.len()
                > MOST_CACHED.max(CACHED_QUESTIONS * self.largest_question)
            && self.local_plan == Plan::Small
        {
            self.clear_local(usize::MAX);
        }
        if !has_frontier
            && self.local_plan == Plan::Small
            && !self.is_small(game, valued.clone(), allows_faults)?
        {
            return Ok(false);
        }
        let before = self.local.table.cells.len();
        loop {
            match self.solve_locally(game, &mut valued.clone(), (self.local_plan, u64::MAX), None) {
                Ok(()) => break,
                Err(Trouble::Unfinished | Trouble::NeedsBulk) => return Ok(false),
                Err(Trouble::NoValue(stop, _)) if allows_faults && stop != Stop::Storage => {
                    // The search went wrong from the first root that has no value.
                    self.local.abandon();
                    if valued.find(|key| !self.has_value(key)).is_none() {
                        break;
                    }
                }
                Err(trouble) => return Err(trouble),
            }
        }
        self.inherited = None;
        self.largest_question = self.largest_question.max(self.local.table.cells.len() - before);
        Ok(true)
    }

    /// Whether the game stays small with all that `keys` lead to. If it does not, a fault that is met on the way is
    /// a failure, unless it `allows_faults`.
    pub fn is_small<'k>(
        &mut self,
        game: &mut AnyGame,
        mut keys: impl Iterator<Item = &'k [u64]> + Clone,
        allows_faults: bool,
    ) -> Result<bool, Trouble> {
        let is_known = |key: &[u64]| self.local.table.find(key).is_some();
        if self.common.policy.method != Method::Automatic {
            return Ok(false);
        } else if keys.clone().all(is_known) {
            return Ok(true);
        }
        let most = if A::End::IS_EXACT { SMALL_EXACT_GAME } else { SMALL_GAME };
        let mut probe = Probe::new(game.key_words(), &self.common.budget);
        let ended =
            probe.ends_within(game, &mut keys, &is_known, most.saturating_sub(self.local.solved));
        if ended != Ok(true) {
            self.trace = Trace::of(probe.play(), &probe.reached, &game.key_map());
        }
        match probe.fault {
            Some(fault) if ended != Ok(true) && !allows_faults => Err(fault),
            _ => Ok(ended?),
        }
    }

    /// Solves `keys` as one task, which is left unfinished past the `most` positions more.
    pub fn solve_locally(
        &mut self,
        game: &mut AnyGame,
        keys: &mut dyn Iterator<Item = &[u64]>,
        (plan, most): (Plan, u64),
        watch: Option<&mut Watch<A>>,
    ) -> Result<(), Trouble> {
        let Self { local, frontier, focus, source, read, common, .. } = self;
        let (arithmetic, has_frontier) =
            (local.backup.arithmetic().clone(), frontier.is_some() || source.is_some());
        let mut known = |key: &[u64]| {
            let Some(source) = source else {
                let near = |order| focus.as_ref()?.value(order, key);
                let value =
                    frontier.as_ref().and_then(|it| near(&it.order).or_else(|| it.value(key)));
                return Ok(value.cloned());
            };
            let bounds = source.bounds(key).map_err(|stop| Trouble::at(stop, key))?;
            *read += u64::from(bounds.is_some());
            Ok(bounds.map(|worth| Cell::of(Some(worth.map(|ends| arithmetic.restore(&ends))))))
        };
        let (mut watch, setting) = (watch, &common.setting(plan, &common.trivial, &common.idle));
        let mut report = |solver: &mut PositionSolver<A>| {
            if !has_frontier {
                setting.budget.report(Progress::new(Phase::Solving, solver.positions()));
            }
            watch.as_mut().map_or(Ok(()), |watch| watch(solver))
        };
        let most = if plan == Plan::Small && has_frontier { NEAR_FRONTIER } else { most };
        let most_positions = local.solved.saturating_add(most);
        let mut scope = Scope {
            known: has_frontier.then_some(&mut known),
            watch: Some(&mut report),
            most_positions,
            prefers_bulk: !has_frontier && A::bulk(setting).is_some(),
            ..Scope::all(setting)
        };
        for key in keys {
            if let Err(trouble) = local.solve(game, &mut scope, key) {
                self.trace = Trace::of(local.play(), &local.table.index, &game.key_map());
                self.trace.component = local.component;
                return Err(trouble);
            }
        }
        report(local)
    }

    pub fn has_value(&self, key: &[u64]) -> bool {
        self.local.table.find(key).is_some()
            || self.frontier.as_ref().is_some_and(|it| it.value(key).is_some())
    }

    /// Notes that the local solver has just the `roots` of a larger solve.
    pub fn note_asked(&mut self, roots: &Roots) -> Result<(), Limit> {
        let asked = self.asked.insert(KeyIndex::new(roots.valued[0].len(), &self.common.budget));
        roots.asked.iter().try_for_each(|key| asked.number(key).map(drop))
    }
}
