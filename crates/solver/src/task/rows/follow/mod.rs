//! Follows play through a task of a [tour](crate::Tour) in its rows, which is far quicker than by single positions.
//!
//! The rows are backed up again, in doubles. A [guide] then tells the best moves, from which come the
//! [occupancy] measure of best play, or a [listing] of all that any play reaches. Any other play is
//! followed by single positions, which take their [values] from the rows.

mod along;
mod guide;
pub(crate) mod listing;
mod occupancy;
pub(crate) mod passage;
mod route;
mod streams;
pub(crate) mod values;

use self::guide::Guide;
use self::listing::Listing;
use self::passage::{Exit, Inflow, Passage};
use self::values::TaskValues;
use super::{RowSolver, Solved, hull};
use crate::model::game::AnyGame;
use crate::model::trouble::Trouble;
use crate::number::Intervals;
use crate::number::unit::Ends;
use crate::scc::setting::Setting;
use crate::task::frontier::Frontier;

/// A frontier of rows that lacks no stage, and the setting that it was solved in.
pub(crate) type Whole<'a> = (&'a Setting<'a>, &'a Frontier<Intervals>);

/// One thread's memory for following rows.
#[derive(Default)]
pub struct RowFollower {
    solver: Option<Box<RowSolver<Intervals>>>,
    masses: Vec<[f64; 2]>,
}

/// A position of a task: its row, and its place there.
type Spot = (u32, u32);

impl RowFollower {
    /// The passage of the `inflows`. It fails with [`Trouble::NotInRows`] where single positions have to be followed.
    pub(crate) fn passage(
        &mut self,
        game: &mut AnyGame,
        whole: Whole,
        (inflows, follows_scores): (&[Inflow], bool),
    ) -> Result<Passage, Trouble> {
        let keys = inflows.iter().map(|inflow| (inflow.key, inflow.visits.len() as u32));
        follow(&mut self.solver, game, whole, keys, |guide, solved, entries| {
            match solved.feedback {
                [] => occupancy::passage(
                    guide,
                    solved.rows,
                    (entries, inflows, follows_scores),
                    &mut self.masses,
                ),
                _ => Err(Trouble::NotInRows),
            }
        })
    }

    /// The chance of each position of an `exit` of the latest passage. It is 0 where play does not go.
    pub fn chances(&self, exit: &Exit) -> &[[f64; 2]] {
        &self.masses[exit.chances.clone()]
    }

    /// As [`passage`](Self::passage), for the listing of the task that has these `entries`.
    pub(crate) fn listing(
        &mut self,
        game: &mut AnyGame,
        whole: Whole,
        entries: &[&[u64]],
    ) -> Result<Listing, Trouble> {
        needs_whole_turns(whole)?;
        let entries = entries.iter().map(|&key| (key, 1));
        follow(&mut self.solver, game, whole, entries, |guide, solved, entries| {
            listing::of(guide, solved.rows, entries)
        })
    }

    /// The same for its values.
    pub(crate) fn values(
        &mut self,
        game: &mut AnyGame,
        whole: Whole,
        entries: &[&[u64]],
    ) -> Result<TaskValues<Ends>, Trouble> {
        needs_whole_turns(whole)?;
        let entries = entries.iter().map(|&key| (key, 1));
        follow(&mut self.solver, game, whole, entries, |guide, solved, _| {
            TaskValues::of(guide, solved)
        })
    }
}

/// Turns that end at afterstates have other nodes and moves than those that a caller knows.
fn needs_whole_turns((setting, _): Whole) -> Result<(), Trouble> {
    if setting.order.has_afterstates { Err(Trouble::NotInRows) } else { Ok(()) }
}

/// Backs up the task of the `entries`, which are of one level, and does `work` on it. Each is a position, and
/// the number of places that it stands for, from there on.
fn follow<'k, T>(
    solver: &mut Option<Box<RowSolver<Intervals>>>,
    game: &mut AnyGame,
    (setting, frontier): Whole,
    entries: impl Iterator<Item = (&'k [u64], u32)>,
    work: impl FnOnce(Guide, &Solved<Intervals>, &[Spot]) -> Result<T, Trouble>,
) -> Result<T, Trouble> {
    let (words, mut keys, mut places) = (game.key_words(), Vec::new(), Vec::new());
    for (key, count) in entries {
        keys.extend(key.iter().copied());
        let first = keys.len() - words;
        let place = setting.order.take_place(&mut keys[first..]) as u32;
        places.push(place..place.saturating_add(count));
    }
    let level = setting.order.level_of_position(&keys[..words]);
    // Neighbouring entries of one line are looked up together.
    let entries = Vec::from_iter(keys.chunks_exact(words).zip(places));
    let groups = || entries.chunk_by(|a, b| a.0.iter().eq(b.0));
    for group in groups() {
        let span = group.iter().map(|it| it.1.clone()).reduce(|a, b| hull(&a, &b));
        if !span.is_some_and(|span| frontier.has(level, group[0].0, &span)) {
            return Err(Trouble::NotInRows);
        }
    }
    // In the order of the solve, a cycle is cut at the same cells.
    let mut lines = Vec::from_iter(groups().map(|group| group[0].0));
    lines.sort_unstable();
    let solver = solver.get_or_insert_with(|| RowSolver::new(Intervals, setting, words).into());
    solver.writer.cuts_drifting_runs = true;
    solver.back_up(game, setting, (level, &lines.concat(), frontier), true, |game, solved| {
        let (backer, mut spots) = (solved.backer, Vec::with_capacity(entries.len()));
        for group in groups() {
            let (line, least) =
                (group[0].0, group.iter().fold(u32::MAX, |it, own| it.min(own.1.start)));
            let row = backer.writer.reach.find(&mut line.to_vec()).expect("an entry has a row");
            let own = &backer.cells[backer.homes.starts[row as usize] as usize..];
            let known = frontier.cells_from(level, line, least as usize);
            // Earlier stages rest on the frontier's value, so the moves must secure that much. A void one,
            // which is NaN, fails here too, so no cell that play reaches is void.
            let secures = |place: u32| {
                own[place as usize]
                    .iter()
                    .zip(&known[(place - least) as usize])
                    .all(|(a, b)| a <= b)
            };
            if !group.iter().flat_map(|it| it.1.clone()).all(secures) {
                return Err(Trouble::NotInRows);
            }
            spots.extend(group.iter().map(|(_, places)| (row, places.start)));
        }
        let done = work(Guide::new(game, backer), &solved, &spots)?;
        // A matrix game that is cut short has no value, and may have misled a choice.
        setting.budget.check_time()?;
        Ok(done)
    })
}
