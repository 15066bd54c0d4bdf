//! The occupancy measure of best play in a task of rows without cycles, a run at a time.
//!
//! The rows are gone through in the reverse order of their backups, and their [streams](super::streams) are pushed on.
//! Mass comes in by the [inflow], is [pushed](push) along the ways of each turn, and what leaves the task is its [outflow].

mod inflow;
mod outflow;
mod push;

use std::ops::Range;

use self::push::Choosing;
use super::Spot;
use super::along::Along;
use super::guide::{At, Guide};
use super::passage::{Counted, Inflow, Passage};
use super::route::{Step, Way};
use super::streams::{Chance, Stream, Stretch, add_scaled, clear_of_underflow};
use crate::budget::clock::Clock;
use crate::budget::{Account, Limit};
use crate::model::trouble::Trouble;
use crate::number::Intervals;
use crate::number::mass::Mass;
use crate::task::rows::backer::Backer;
use crate::task::rows::hull;
use crate::task::rows::turns::{Home, slice};

/// With more masses for each cell, single positions do better.
const MASSES_PER_CELL: usize = 16;

/// The passage of the `inflows`, which come to these `entries`, through the `rows`. `masses` is scratch.
pub(super) fn passage(
    guide: Guide,
    rows: &[u32],
    (entries, inflows, follows_scores): (&[Spot], &[Inflow], bool),
    masses: &mut Vec<Chance>,
) -> Result<Passage, Trouble> {
    let mut flow = Flow::new(guide, masses, follows_scores)?;
    flow.check_exits()?;
    flow.enter(entries.iter().copied().zip(inflows))?;
    rows.iter().rev().try_for_each(|&row| flow.leave(row))?;
    Ok(flow.finish()?)
}

struct Flow<'a, 'b, 'g> {
    guide: Guide<'a, 'b, 'g>,
    backer: &'a Backer<'b, Intervals>,
    masses: &'a mut Vec<Chance>,
    most_masses: usize,
    streams: Vec<Stream>,
    /// For each row: its latest stream, and how many it has.
    latest: Vec<(Option<usize>, usize)>,
    /// Where scores are followed: for each slot, the number of its entry.
    entries: Option<Vec<u32>>,
    slots: usize,
    /// By slot.
    counts: Vec<(Counted, Vec<Chance>)>,
    /// For each place of the present row: a bit for each way to sit in which play has been there.
    seen: Vec<u8>,
    /// Whether the present turn just ends the game.
    is_idle: bool,
    /// Whether it is that of an afterstate, whose visit and move have been counted with the turn that it is part of.
    is_afterstate: bool,
    /// Whether its steps along the row have been taken, and their chances.
    is_scanned: bool,
    along: Along,
    /// Scratch for the masses of a stretch, and for each choice that is being made.
    present: Vec<Chance>,
    choosings: Vec<Choosing>,
    passage: Passage,
    /// Unless scores are followed: for each row of a later stage and each way to sit, where the masses begin
    /// that have come to its span.
    exits: Vec<[Option<usize>; 2]>,
    clock: Clock,
    account: Account,
}

impl<'a, 'b, 'g> Flow<'a, 'b, 'g> {
    fn new(
        guide: Guide<'a, 'b, 'g>,
        masses: &'a mut Vec<Chance>,
        follows_scores: bool,
    ) -> Result<Self, Limit> {
        let backer = guide.backer;
        let (writer, budget) = (backer.writer, backer.setting.budget);
        let lengths = writer.reach.own.iter().map(|&row| writer.reach.rows[row as usize].length);
        let (longest, mut account) =
            (lengths.clone().max().unwrap_or(0) as usize, budget.account());
        masses.clear();
        account.charge(size_of::<Chance>() * (masses.capacity() + 3 * longest))?;
        Ok(Self {
            guide,
            backer,
            masses,
            most_masses: MASSES_PER_CELL * lengths.map(|it| it as usize).sum::<usize>(),
            streams: Vec::new(),
            latest: vec![(None, 0); writer.reach.rows.len()],
            entries: follows_scores.then(Vec::new),
            slots: if follows_scores { 0 } else { longest },
            counts: Vec::new(),
            seen: Vec::new(),
            present: Vec::new(),
            choosings: Vec::new(),
            is_idle: false,
            is_afterstate: false,
            is_scanned: false,
            along: Along::default(),
            passage: Passage {
                positions: 0,
                counts: Vec::new(),
                outflows: Vec::new(),
                keys: Vec::new(),
                exits: Vec::new(),
                exit_keys: Vec::new(),
                account: budget.account(),
            },
            exits: vec![[None; 2]; writer.reach.later.len()],
            clock: Clock::new(budget),
            account,
        })
    }

    /// Fails if the task leads to an afterstate of a later stage, which no tour knows.
    fn check_exits(&self) -> Result<(), Trouble> {
        let (reach, order) = (&self.backer.writer.reach, self.backer.setting.order);
        let mut line = self.backer.writer.expander.key.clone();
        let is_afterstate = |later| {
            reach.key_of_later(later, &mut line);
            order.is_afterstate(&line)
        };
        match order.has_afterstates && reach.later.iter().any(is_afterstate) {
            true => Err(Trouble::NotInRows),
            false => Ok(()),
        }
    }

    fn length(&self, row: u32) -> usize {
        self.backer.writer.reach.rows[row as usize].length as usize
    }

    /// Pushes all mass out of `row`.
    fn leave(&mut self, row: u32) -> Result<(), Trouble> {
        if self.latest[row as usize].0.is_none() {
            return Ok(());
        }
        self.is_afterstate = self.backer.setting.order.is_afterstate(self.guide.key(row, 0));
        self.seen.clear();
        self.seen.resize(self.length(row), 0);
        // Play goes against the backups.
        let is_upward = self.backer.direction(row, &mut Vec::new())?;
        let (turns, leaves) = self.backer.writer.turns(row);
        let mut turns = turns.iter();
        while let Some(turn) = if is_upward { turns.next() } else { turns.next_back() } {
            let (at, Range { start, end }) =
                (At { row, turn, leaves: slice(leaves, &turn.leaves) }, turn.places.clone());
            self.clock.spend(at.leaves.len() as u64 * u64::from(end - start))?;
            let along = at.leaves.iter().filter(|leaf| at.is_along(leaf));
            let mut width = along
                .clone()
                .fold(end - start, |width, leaf| width.min(leaf.place.abs_diff(start)));
            self.is_scanned =
                width < end - start && self.entries.is_none() && along.clone().all(|it| !it.passes);
            if self.is_scanned {
                self.scan(at, is_upward)?;
                width = end - start;
            }
            for done in (0..end - start).step_by(width as usize) {
                let next = (end - start).min(done + width);
                self.leave_places(
                    at,
                    if is_upward { start + done..start + next } else { end - next..end - done },
                )?;
            }
        }
        Ok(())
    }

    /// Moves mass along the row from each place of a turn in the order of play, and nowhere else. Each place then has all
    /// its mass, so the rest of the turn can take them all at once.
    fn scan(&mut self, at: At, is_upward: bool) -> Result<(), Trouble> {
        let (mut next, Range { start, end }) =
            (self.latest[at.row as usize].0, at.turn.places.clone());
        while let Some(number) = next {
            let Stream { label, first, ref live, earlier } = self.streams[number];
            next = earlier;
            if live.end <= start || end <= live.start {
                continue;
            }
            let places =
                if is_upward { live.start.max(start)..end } else { start..live.end.min(end) };
            let mut ones = std::mem::take(&mut self.present);
            ones.clear();
            ones.resize(places.len(), Mass::ONE);
            self.along.begin(at, places.clone(), &mut self.account)?;
            let route = self.guide.route(at)?;
            self.weigh(at, &route.ways, Stretch { label, first: places.start, masses: &ones })?;
            self.present = ones;
            let reached = self.along.scan(&mut self.masses[first..], is_upward);
            self.streams[number].live = hull(&self.streams[number].live, &reached);
        }
        Ok(())
    }

    /// Notes the chances with which these `ways` lead along the row, from the places of `stretch` that have a mass.
    fn weigh(&mut self, at: At, ways: &[Way], stretch: Stretch) -> Result<(), Trouble> {
        for Way { chance, step, .. } in ways {
            match step {
                Step::Leaf(leaf, _) if at.is_along(&at.leaves[*leaf]) => {
                    add_scaled(
                        self.along.chances(&at.leaves[*leaf], stretch.first),
                        stretch.masses,
                        *chance,
                    );
                }
                Step::Choice(choice) => self.choose(at, choice, stretch, Self::weigh)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Pushes all mass out of some `places` of a turn, of which none still leads to another.
    #[inline]
    fn leave_places(&mut self, at: At, places: Range<u32>) -> Result<(), Trouble> {
        let (mut next, mut present) =
            (self.latest[at.row as usize].0, std::mem::take(&mut self.present));
        while let Some(&Stream { label, first, ref live, earlier }) =
            next.map(|it| &self.streams[it])
        {
            let (start, end) = (live.start.max(places.start), live.end.min(places.end));
            next = earlier;
            let own = &self.masses[first + start.min(end) as usize..first + end as usize];
            present.clear();
            present.extend(own.iter().copied().map(clear_of_underflow));
            let whole = Stretch { label, first: start, masses: &present };
            let Some(stretch) = whole.trimmed() else { continue };
            let seat = 1 + u8::from(label.is_swapped);
            for (seen, mass) in self.seen[stretch.first as usize..].iter_mut().zip(stretch.masses) {
                let is_new = mass[1] > 0.0 && *seen & seat == 0;
                *seen |= seat * u8::from(is_new);
                self.passage.positions += u64::from(is_new && !self.is_afterstate);
            }
            let (route, kind) =
                (self.guide.route(at)?, self.backer.setting.order.kind(self.guide.key(at.row, 0)));
            self.is_idle = route.is_straight
                && at.leaves.iter().all(|it| it.home == Home::Stored && !it.slides);
            if !self.is_afterstate {
                let visit = if self.is_idle { Counted::Idle(kind) } else { Counted::Played(kind) };
                self.count(visit, stretch, Mass::ONE)?;
            }
            self.push(at, &route.ways, stretch)?;
        }
        self.present = present;
        Ok(())
    }
}
