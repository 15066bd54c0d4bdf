//! The occupancy measure of best play in a task of rows without cycles, a run at a time.
//!
//! The rows are gone through in the reverse order of their backups, and their [streams](super::streams) are pushed on.

use std::ops::Range;

use super::Spot;
use super::along::Along;
use super::guide::{At, Best, Guide};
use super::passage::{Count, Counted, Ending, Exit, Inflow, Outflow, Passage};
use super::route::{Choice, Step, Way};
use super::streams::{Chance, Label, Stream, Stretch, add_scaled, clear_of_underflow};
use crate::budget::clock::Clock;
use crate::budget::{Account, Limit};
use crate::model::fraction::Ratio;
use crate::model::tape::NodeId;
use crate::model::trouble::Trouble;
use crate::number::Intervals;
use crate::number::mass::Mass;
use crate::task::rows::backer::Backer;
use crate::task::rows::hull;
use crate::task::rows::turns::{Home, Leaf, slice};

/// With more streams in one row, or more masses for each cell, single positions do better.
const MOST_STREAMS: usize = 256;
const MASSES_PER_CELL: usize = 16;

/// Scratch for a choice along a stretch.
#[derive(Default)]
struct Choosing {
    bests: Vec<Best>,
    /// Whose those are: the row, the turn's first place and the choice, and the place of the first.
    chosen: Option<((u32, u32, NodeId), u32)>,
    /// For each move, the steps from the first at which it is best to the last.
    hulls: Vec<Range<usize>>,
    masses: Vec<Chance>,
}

/// The passage of the `inflows`, which come to these `entries`, through the `rows`. `masses` is scratch.
pub(super) fn passage(
    guide: Guide,
    rows: &[u32],
    (entries, inflows, follows_scores): (&[Spot], &[Inflow], bool),
    masses: &mut Vec<Chance>,
) -> Result<Passage, Trouble> {
    let mut flow = Flow::new(guide, masses, follows_scores)?;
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

    fn length(&self, row: u32) -> usize {
        self.backer.writer.reach.rows[row as usize].length as usize
    }

    /// Gives the entries of each inflow, which begins at a place of a row, their masses.
    fn enter<'i>(
        &mut self,
        inflows: impl Iterator<Item = (Spot, &'i Inflow<'i>)>,
    ) -> Result<(), Trouble> {
        let (mut offsets, mut numbers) = (foldhash::HashMap::default(), 0..);
        for ((row, place), &Inflow { is_swapped, visits, .. }) in inflows {
            let label = Label { offset: 0, gain: Ratio::ZERO, is_swapped };
            let (length, places) = (self.length(row), place..place + visits.len() as u32);
            let Some(entries) = &mut self.entries else {
                self.room(row, label, places)?.copy_from_slice(visits);
                continue;
            };
            let offset = *offsets.entry((row, is_swapped)).or_insert(self.slots);
            if offset == self.slots {
                self.slots += length;
                self.account.reserve(entries, length)?;
                entries.resize(self.slots, 0);
            }
            let own = entries[offset + place as usize..][..visits.len()].iter_mut();
            own.zip(&mut numbers).for_each(|(own, number)| *own = number);
            self.room(row, Label { offset: offset as i64, ..label }, places)?.fill(Mass::ONE);
        }
        Ok(())
    }

    /// The masses at these `places` of the stream of `row` that has this `label`.
    #[inline(always)]
    fn room(
        &mut self,
        row: u32,
        label: Label,
        places: Range<u32>,
    ) -> Result<&mut [Chance], Trouble> {
        let mut own =
            std::iter::successors(self.latest[row as usize].0, |&it| self.streams[it].earlier);
        let found = own.find(|&it| self.streams[it].label == label);
        let number = found.map_or_else(|| self.add_stream(row, label, &places), Ok)?;
        let stream = &mut self.streams[number];
        stream.live = hull(&stream.live, &places);
        Ok(&mut self.masses[stream.first + places.start as usize..][..places.len()])
    }

    fn add_stream(&mut self, row: u32, label: Label, live: &Range<u32>) -> Result<usize, Trouble> {
        let (first, length) = (self.masses.len(), self.length(row));
        let (earlier, count) = self.latest[row as usize];
        if count == MOST_STREAMS || first > self.most_masses {
            return Err(Trouble::NotInRows);
        }
        self.account.reserve(self.masses, length)?;
        self.masses.resize(first + length, Mass::ZERO);
        self.account.reserve(&mut self.streams, 1)?;
        self.latest[row as usize] = (Some(self.streams.len()), count + 1);
        self.streams.push(Stream { label, first, live: live.clone(), earlier });
        Ok(self.streams.len() - 1)
    }

    /// Pushes all mass out of `row`.
    fn leave(&mut self, row: u32) -> Result<(), Trouble> {
        if self.latest[row as usize].0.is_none() {
            return Ok(());
        }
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
                self.passage.positions += u64::from(is_new);
            }
            let (route, kind) =
                (self.guide.route(at)?, self.backer.setting.order.kind(self.guide.key(at.row, 0)));
            self.is_idle = route.is_straight
                && at.leaves.iter().all(|it| it.home == Home::Stored && !it.slides);
            self.count(
                if self.is_idle { Counted::Idle(kind) } else { Counted::Played(kind) },
                stretch,
                Mass::ONE,
            )?;
            self.push(at, &route.ways, stretch)?;
        }
        self.present = present;
        Ok(())
    }

    #[inline]
    fn count(&mut self, of: Counted, stretch: Stretch, chance: Chance) -> Result<(), Limit> {
        let place = self.counts.iter().position(|it| it.0 == of).unwrap_or(self.counts.len());
        if place == self.counts.len() {
            self.account.charge(size_of::<Chance>() * self.slots)?;
            self.counts.push((of, vec![Mass::ZERO; self.slots]));
        }
        let slot = (i64::from(stretch.first) + stretch.label.offset) as usize;
        add_scaled(&mut self.counts[place].1[slot..], stretch.masses, chance);
        Ok(())
    }

    /// Sends `stretch` along these `ways`.
    fn push(&mut self, at: At, ways: &[Way], stretch: Stretch) -> Result<(), Trouble> {
        for Way { chance, scores, step } in ways {
            let mut stretch = stretch;
            for &score in scores.iter().filter(|_| self.entries.is_some()) {
                let Label { gain, is_swapped, .. } = &mut stretch.label;
                let amount = self.backer.writer.amounts[at.leaves[score].place as usize];
                let amount = amount.times(Ratio::small(if *is_swapped { -1 } else { 1 }, 1));
                *gain = amount.and_then(|it| gain.plus(it)).ok_or(Trouble::NotInRows)?;
            }
            match step {
                Step::Leaf(leaf, _) if self.is_scanned && at.is_along(&at.leaves[*leaf]) => {}
                Step::Leaf(leaf, node) => {
                    self.arrive(at, (&at.leaves[*leaf], *node), stretch, *chance)?
                }
                Step::Choice(choice) => {
                    self.count(Counted::Moves, stretch, *chance)?;
                    self.choose(at, choice, stretch, Self::push)?;
                }
                Step::Unfollowed => return Err(Trouble::NotInRows),
            }
        }
        Ok(())
    }

    /// Sends each place of `stretch` along the ways of its best move. Where moves nearly tie, the best may
    /// change at every place, so each move takes all its places at once, with no mass at the others.
    fn choose(
        &mut self,
        at: At,
        choice: &Choice,
        stretch: Stretch,
        send: fn(&mut Self, At, &[Way], Stretch) -> Result<(), Trouble>,
    ) -> Result<(), Trouble> {
        let mut own = self.choosings.pop().unwrap_or_default();
        let Choosing { bests, chosen, hulls, masses } = &mut own;
        let (asked, count) = ((at.row, at.turn.places.start, choice.node), stretch.masses.len());
        let is_known = |(known, first): &(_, u32)| {
            *known == asked
                && *first <= stretch.first
                && (stretch.first - first) as usize + count <= bests.len()
        };
        let first = match chosen.filter(is_known) {
            Some((_, first)) => first,
            None => {
                self.guide.choose(at, choice, (stretch.first, count), bests);
                chosen.insert((asked, stretch.first)).1
            }
        };
        let bests = &bests[(stretch.first - first) as usize..][..count];
        hulls.clear();
        hulls.resize(choice.moves.len(), Range { start: count, end: 0 });
        // These loops take no branch that depends on the moves, as it would often be guessed wrong.
        for (step, best) in bests.iter().enumerate() {
            let hull = &mut hulls[best.1];
            *hull = hull.start.min(step)..step + 1;
        }
        for (number, hull) in hulls.iter().enumerate().filter(|it| it.1.end > 0) {
            let all = stretch.masses[hull.clone()].iter().zip(&bests[hull.clone()]);
            masses.clear();
            masses.extend(all.map(|(mass, best)| {
                let kept = u64::from(best.1 == number).wrapping_neg();
                mass.map(|end| f64::from_bits(end.to_bits() & kept))
            }));
            let whole = Stretch { first: stretch.first + hull.start as u32, masses, ..stretch };
            if let Some(part) = whole.trimmed() {
                send(self, at, &choice.moves[number].ways, part)?;
            }
        }
        self.choosings.push(own);
        Ok(())
    }

    /// Takes `stretch` to `leaf`, which is at `node`, with this `chance`.
    #[inline(always)]
    fn arrive(
        &mut self,
        at: At,
        (leaf, node): (&Leaf, NodeId),
        stretch: Stretch,
        chance: Chance,
    ) -> Result<(), Trouble> {
        if leaf.passes {
            self.count(Counted::Passes, stretch, chance)?;
        }
        let (old, start, is_labelled) =
            (stretch.label, at.turn.places.start, self.entries.is_some());
        let target = |place: u32| leaf.place + if leaf.slides { place - start } else { 0 };
        let label = |place: u32| {
            let shift = i64::from(is_labelled) * (i64::from(place) - i64::from(target(place)));
            Label { offset: old.offset + shift, is_swapped: old.is_swapped ^ leaf.passes, ..old }
        };
        match (leaf.home, leaf.slides) {
            (Home::Own, true) => {
                let places =
                    target(stretch.first)..target(stretch.first) + stretch.masses.len() as u32;
                add_scaled(
                    self.room(leaf.index, label(stretch.first), places)?,
                    stretch.masses,
                    chance,
                );
            }
            (Home::Own, false) => {
                for (place, mass) in stretch.places() {
                    let room = self.room(leaf.index, label(place), leaf.place..leaf.place + 1)?;
                    add_scaled(room, &[*mass], chance);
                }
            }
            // A value that was gathered is the mover's, so it no longer tells whether the turn passes.
            (Home::Stored, true) => return Err(Trouble::NotInRows),
            (Home::Later, slides) if !is_labelled => {
                let sums = self.exit_room(
                    leaf.index,
                    old.is_swapped ^ leaf.passes,
                    target(stretch.first),
                )?;
                match slides {
                    true => add_scaled(&mut sums[..stretch.masses.len()], stretch.masses, chance),
                    false => {
                        stretch.places().for_each(|(_, mass)| add_scaled(sums, &[*mass], chance))
                    }
                }
            }
            (home, _) => {
                let (Backer { writer, .. }, is_idle) = (self.backer, self.is_idle);
                let ending = (home == Home::Stored).then(|| Ending {
                    node,
                    payoff: writer.amounts[leaf.place as usize],
                    is_idle,
                });
                let (gain, is_swapped, count) =
                    (old.gain, old.is_swapped ^ leaf.passes, stretch.masses.len());
                self.reserve_outflows(count)?;
                for (place, mass) in stretch.places() {
                    let (entry, chance) =
                        (self.entry((i64::from(place) + old.offset) as usize), mass.times(&chance));
                    let key = match ending {
                        Some(_) => self.guide.key(at.row, place),
                        None => self.guide.exit(leaf, place - start),
                    };
                    self.passage.keys.extend(key.iter().copied());
                    self.passage.outflows.push(Outflow { entry, gain, is_swapped, chance, ending });
                }
            }
        }
        Ok(())
    }

    /// The masses that have come to the row of a later stage with this `index`, from `place` on.
    #[inline(always)]
    fn exit_room(
        &mut self,
        index: u32,
        is_swapped: bool,
        place: u32,
    ) -> Result<&mut [Chance], Limit> {
        let span = &self.backer.writer.reach.later[index as usize].span;
        let first = match &mut self.exits[index as usize][usize::from(is_swapped)] {
            Some(first) => *first,
            none => {
                self.account.reserve(self.masses, span.len())?;
                self.masses.resize(self.masses.len() + span.len(), Mass::ZERO);
                self.most_masses += span.len();
                *none.insert(self.masses.len() - span.len())
            }
        };
        Ok(&mut self.masses[first + (place - span.start) as usize..first + span.len()])
    }

    fn reserve_outflows(&mut self, count: usize) -> Result<(), Limit> {
        let Passage { outflows, keys, account, .. } = &mut self.passage;
        account.reserve(outflows, count)?;
        account.reserve(keys, count * self.backer.writer.expander.key.len())
    }

    fn entry(&self, slot: usize) -> Option<usize> {
        self.entries.as_ref().map(|entries| entries[slot] as usize)
    }

    fn finish(mut self) -> Result<Passage, Limit> {
        for (later, firsts) in
            self.backer.writer.reach.later.iter().zip(std::mem::take(&mut self.exits))
        {
            for (is_swapped, first) in [false, true].into_iter().zip(firsts) {
                let Some(first) = first else { continue };
                let label = Label { offset: 0, gain: Ratio::ZERO, is_swapped };
                let whole =
                    Stretch { label, first: 0, masses: &self.masses[first..][..later.span.len()] };
                let Some(Stretch { first: skipped, masses, .. }) = whole.trimmed() else {
                    continue;
                };
                let Passage { exits, exit_keys, account, .. } = &mut self.passage;
                let (key, start) = (
                    self.guide.later_key(later, later.span.start + skipped),
                    first + skipped as usize,
                );
                account.reserve(exits, 1)?;
                account.reserve(exit_keys, key.len())?;
                exits.push(Exit { is_swapped, chances: start..start + masses.len() });
                exit_keys.extend(key.iter().copied());
            }
        }
        // Counts that name no entry are added up, a few at a time so that none is rounded often.
        let together = if self.entries.is_some() { 1 } else { 16 };
        for (of, counts) in std::mem::take(&mut self.counts) {
            for (slot, some) in counts.chunks(together).enumerate() {
                let (entry, mut count) = (self.entry(slot), Chance::ZERO);
                some.iter().for_each(|own| count.add(own));
                self.passage.account.reserve(&mut self.passage.counts, 1)?;
                self.passage.counts.extend((!count.is_zero()).then_some(Count {
                    of,
                    entry,
                    count,
                }));
            }
        }
        Ok(self.passage)
    }
}
