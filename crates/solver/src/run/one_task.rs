//! Solves a game that is one task, as it is small or has no order that pays.

use super::knowledge::Knowledge;
use super::policy::{Method, Plan};
use crate::budget::Limit;
use crate::model::game::AnyGame;
use crate::model::key_index::KeyIndex;
use crate::model::stop::Stop;
use crate::model::trouble::Trouble;
use crate::number::cell::Cell;
use crate::schedule::way_back;
use crate::sink::journal::{MaybeJournal, Run, add_positions, failed};
use crate::sink::roots::Roots;
use crate::task::bulk::Bulk;
use crate::task::frontier::Frontier;
use crate::task::number::Number;
use crate::task::positions::{Findings, ON_CYCLE, PositionSolver};
use crate::task::{Keeping, Remains, Task};

/// A model's head start ends after so many positions or so much work, which take a fraction of a second.
const HEAD_START_POSITIONS: usize = 1 << 21;
const HEAD_START_WORK: u64 = 1 << 27;
/// Nor does it take more than one position for so many bytes of the budget.
const BYTES_PER_POSITION: usize = 256;

impl<A: Number> Knowledge<A> {
    /// Gives the `keys` of a [model](crate::Game::is_model) a *head start*: it solves them depth first for a while, before
    /// any schedule is sought. It tells whether that has been enough. If not, a game without an order goes on from there.
    pub fn take_head_start(
        &mut self,
        game: &mut AnyGame,
        keys: &[Vec<u64>],
    ) -> Result<bool, Limit> {
        let (common, plan) = (&self.common, Plan::Unordered);
        let is_free = common.policy.method == Method::Automatic && !common.policy.keeps_frontier;
        let is_blank =
            self.local_plan == Plan::Small && self.frontier.is_none() && self.source.is_none();
        // Longer numbers spend their time on values, which stages share among threads.
        let is_quick = A::bulk(&common.setting(plan, &common.trivial, &common.idle)).is_some();
        if !(game.is_model() && is_free && is_blank && is_quick) {
            return Ok(false);
        }
        let most = HEAD_START_POSITIONS.min(common.budget.max_bytes() / BYTES_PER_POSITION) as u64;
        if self.asked.is_some() {
            self.forget();
        }
        self.local.abandon();
        let most_work = self.local.expander.clock.work + HEAD_START_WORK;
        let watch = &mut |it: &mut PositionSolver<A>| match it.expander.clock.work > most_work {
            true => Err(Trouble::Unfinished),
            false => Ok(()),
        };
        match self.solve_locally(
            game,
            &mut keys.iter().map(|key| &key[..]),
            (plan, most),
            Some(watch),
        ) {
            Ok(()) => {
                (self.local_plan, self.handover, self.inherited) = (plan, None, None);
                return Ok(true);
            }
            Err(Trouble::Limit(Limit::Memory)) => self.forget(),
            Err(Trouble::Limit(limit)) => return Err(limit),
            // A schedule meets a fault again, and finds a shorter play to it.
            Err(_) => self.local.abandon(),
        }
        Ok(false)
    }

    /// Solves the `roots`, which have these `keys`, and goes on from what the `journal` has if it `is_resumed`.
    pub fn solve_as_one(
        &mut self,
        game: &mut AnyGame,
        (roots, keys): (&Roots, &[Vec<u64>]),
        (plan, is_resumed): (Plan, bool),
        journal: MaybeJournal<A>,
    ) -> Result<(), Trouble> {
        if self.frontier.is_some() || self.asked.is_some() {
            self.forget();
        }
        self.local_plan = plan;
        let (arithmetic, budget) = (self.local.backup.arithmetic().clone(), self.budget().clone());
        if let Some(journal) = journal.as_mut().filter(|_| is_resumed) {
            let local = &mut self.local;
            while let Some(findings) = journal
                .recall(&arithmetic, &mut |Run { key, cells, plays }| {
                    Ok(local.learn(key, (cells.first().ok_or(Stop::Storage)?.clone(), plays))?)
                })
                .map_err(failed)?
            {
                local.findings = findings;
            }
        } else {
            journal.as_mut().map(|it| it.begin(plan as u8)).transpose().map_err(failed)?;
        }
        // What has been recalled is in the journal already.
        self.local.trail.iter_mut().filter(|_| is_resumed).for_each(Vec::clear);
        let write = |solver: &mut PositionSolver<A>, journal: MaybeJournal<A>| {
            let (Some(journal), Some(trail)) = (journal, &mut solver.trail) else { return Ok(()) };
            if !trail.is_empty() {
                // Matrix games are cut short once time is up, and such values must not be kept.
                budget.check_time()?;
                let numbers = trail.drain(..).map(|item| (item & !ON_CYCLE) as usize);
                add_positions(*journal, &arithmetic, &solver.table, numbers).map_err(failed)?;
                journal
                    .end_batch(Findings { positions: solver.solved, ..solver.findings })
                    .map_err(failed)?;
            }
            Ok(())
        };
        let mut all = keys.iter().map(|key| &key[..]);
        let solved = self.solve_locally(
            game,
            &mut all,
            (plan, u64::MAX),
            Some(&mut |it| write(it, journal)),
        );
        let bulk = A::bulk(&self.common.setting(plan, &self.common.trivial, &self.common.idle));
        let (Err(Trouble::NeedsBulk), Some(bulk)) = (&solved, bulk) else { return solved };
        write(&mut self.local, journal)?;
        let keeps_all =
            self.common.policy.keeps_frontier || journal.is_some() || !roots.anchors.is_empty();
        self.solve_in_bulk(game, (roots, keys), (plan, bulk), keeps_all)?;
        write(&mut self.local, journal)
    }

    /// Solves the positions that the local solver has left, from the values that it has.
    fn solve_in_bulk(
        &mut self,
        game: &mut AnyGame,
        (roots, keys): (&Roots, &[Vec<u64>]),
        (plan, bulk): (Plan, Bulk<A>),
        keeps_all: bool,
    ) -> Result<(), Trouble> {
        let earlier = self.local.take_solved()?;
        let (count, order, budget) =
            (earlier.cells.len(), &self.common.trivial, &self.common.budget);
        let mut entries = KeyIndex::new(game.key_words(), budget);
        keys.iter().try_for_each(|key| entries.number(key).map(drop))?;
        let (mut cells, mut remains) = (vec![Cell::blank(); entries.len()], Remains::new());
        *remains.kept(game.key_words(), budget) = earlier;
        let mut asked = KeyIndex::new(game.key_words(), budget);
        roots.asked.iter().try_for_each(|key| asked.number(key).map(drop))?;
        let frontier = Frontier::new(order.clone(), None, budget);
        let mut task = Task {
            cells: &mut cells,
            keeping: if keeps_all { Keeping::Cuts } else { Keeping::Plays },
            asked: (!keeps_all).then_some(&asked),
            ..Task::whole(entries.keys(), &frontier, &mut remains)
        };
        let solved = bulk(game, &self.common.setting(plan, order, &self.common.idle), &mut task);
        if let Err(Trouble::NoValue(_, key)) = &solved {
            let stages = std::iter::once((0, entries.keys()));
            let play = way_back::play_to(game, (order, stages), keys, key, budget)?;
            self.trace.set_play(&play, &game.key_map());
        }
        let found = solved?;
        self.local.findings.add(found);
        self.local.findings.positions = count as u64 + found.positions;
        match remains.take_kept() {
            Some(table) if keeps_all => {
                self.local.adopt(*table)?;
                // The journal has the earlier positions, which come first.
                self.local.trail.iter_mut().for_each(|trail| drop(trail.drain(..count)));
                return Ok(());
            }
            Some(table) => {
                for key in keys.iter().chain(&roots.asked) {
                    let solution = table.find(key).map(|found| table.copy(found.0));
                    solution.map(|it| self.local.learn(key, it)).transpose()?;
                }
            }
            None => {}
        }
        for (number, cell) in cells.into_iter().enumerate() {
            self.local.learn(entries.key(number), (cell, None))?;
        }
        self.scheduled = self.local.findings.positions;
        Ok(self.note_asked(roots)?)
    }
}
