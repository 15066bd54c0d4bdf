//! An [explorer](super::explorer)'s work on a task of single positions.

use super::entries::Found;
use crate::budget::Budget;
use crate::budget::list::List;
use crate::model::game::AnyGame;
use crate::model::key_index::{KeyIndex, copy_key};
use crate::model::order::{Order, Viewpoint};
use crate::model::trouble::Trouble;
use crate::scc::setting::Setting;
use crate::task::expander::Expander;
use crate::task::relay::{self, GLANCES, Keeper, Parcel, Relay};
use crate::task::templates::Noted;

/// With so many positions, a task's index has outgrown the cache.
const MANY_POSITIONS: usize = 1 << 15;

pub(super) struct PositionExplorer<'a> {
    pub order: &'a Order,
    pub level: i64,
    pub positions: &'a mut KeyIndex,
    pub found: &'a mut Found,
    /// Whether it gives up on many positions.
    pub has_finer: bool,
}

/// The successors of the turns of a parcel.
pub(super) struct Steps {
    /// For each, the place in the parcel of the position that it follows, and its own level.
    ends: List<(usize, i64)>,
    keys: List<u64>,
}

/// Writes the turn of the position `key`, and shows `visit` the key of each successor.
#[inline(always)]
fn each_step(
    game: &mut AnyGame,
    expander: &mut Expander,
    key: &[u64],
    mut visit: impl FnMut(&mut [u64]) -> Result<(), Trouble>,
) -> Result<(), Trouble> {
    expander.write(game, key)?;
    for node in expander.tape.nodes_mut() {
        if node.kind().is_successor() {
            visit(node.payload)?;
        }
    }
    Ok(())
}

impl PositionExplorer<'_> {
    /// Explores the positions, and all that they lead to within the level.
    pub fn explore(
        mut self,
        game: &mut AnyGame,
        (expander, mut noted): (&mut Expander, Option<&mut Noted>),
        setting: &Setting,
    ) -> Result<(), Trouble> {
        let (order, level, mut key, mut done) = (self.order, self.level, expander.key.clone(), 0);
        if let Some(noted) = &mut noted {
            noted.begin(level);
            // The steps that it skips may lead to any later level.
            self.found.nearest = self.found.nearest.min(level.saturating_add(1));
        }
        while done < self.positions.len() {
            if self.positions.len() >= MANY_POSITIONS && self.has_finer {
                return Err(Trouble::Unfinished);
            } else if self.positions.len() >= MANY_POSITIONS && noted.is_none() {
                return self.finish_in_parcels(done, game, expander, setting);
            }
            copy_key(self.positions.key(done), &mut key);
            let view = order.seen_from(&key, level);
            let follow = |to: &[u64], its_level| self.follow(&key, to, its_level);
            let by_template = noted.as_mut().map(|it| it.each_step(game, (view, expander), follow));
            if by_template.transpose()? != Some(true) {
                each_step(game, expander, &key, |to| self.step(view, to))?;
            }
            done += 1;
        }
        Ok(())
    }

    /// Follows one step from `view`, unless it leads to an entry that is known at a glance.
    #[inline(always)]
    fn step(&mut self, view: Viewpoint, to: &mut [u64]) -> Result<(), Trouble> {
        let Found { noted, nearest, .. } = &mut *self.found;
        if noted.as_ref().is_some_and(|it| it.has(to[0])) {
            if *nearest > view.level.saturating_add(1) {
                *nearest = view.locate(to).1.min(*nearest);
            }
            return Ok(());
        }
        let (_, level) = view.locate(to);
        if let Some(noted) = noted.as_mut().filter(|_| level > view.level) {
            noted.add(to[0]);
        }
        self.follow(view.line, to, level)
    }

    /// Notes where a step leads, and checks that it keeps to the order.
    #[inline(always)]
    fn follow(&mut self, from: &[u64], to: &[u64], its_level: i64) -> Result<(), Trouble> {
        let (order, level, known) = (self.order, self.level, self.positions.len());
        if its_level > level {
            self.found.note(its_level, to, None)?;
        } else if its_level < level
            || (order.is_flat || self.positions.number(to)? as usize == known)
                && !order.seen_from(from, level).shares_part(to)
        {
            return Err(Trouble::Disorder(from.to_vec(), to.to_vec()));
        }
        Ok(())
    }

    /// Explores the positions after the first `done`, in a [relay].
    fn finish_in_parcels(
        mut self,
        done: usize,
        game: &mut AnyGame,
        expander: &mut Expander,
        setting: &Setting,
    ) -> Result<(), Trouble> {
        let (order, level, budget) = (self.order, self.level, &self.found.account.budget().clone());
        Relay { keeper: &mut self, done, budget }.finish(&setting.idle, |Parcel { keys, turns }| {
            turns.ends.clear();
            turns.keys.clear();
            for (place, key) in keys.chunks_exact(expander.key.len()).enumerate() {
                let view = order.seen_from(key, level);
                each_step(game, expander, key, |to| {
                    turns.ends.push((place, view.locate(to).1))?;
                    Ok(turns.keys.extend(to)?)
                })?;
            }
            Ok(())
        })
    }
}

impl Keeper for PositionExplorer<'_> {
    type Turns = Steps;

    fn blank(budget: &Budget) -> Steps {
        Steps { ends: List::new(budget), keys: List::new(budget) }
    }

    fn positions(&self) -> &KeyIndex {
        self.positions
    }

    fn take_in(&mut self, Parcel { keys, turns }: &Parcel<Steps>) -> Result<(), Trouble> {
        let (level, words) = (self.level, self.positions.key(0).len());
        for (ends, others) in turns.ends.chunks(GLANCES).zip(turns.keys.chunks(GLANCES * words)) {
            let steps = ends.iter().zip(others.chunks_exact(words));
            // Most steps that leave the level lead to the same one.
            let later = ends.iter().find(|end| end.1 != level);
            let later = later.and_then(|end| self.found.levels.get(&end.1));
            let indices = [later.map_or(&*self.positions, |it| &it.lines), &*self.positions];
            relay::glance(
                steps.clone().map(|(end, key)| (indices[usize::from(end.1 == level)], key)),
            );
            for (&(place, its_level), other) in steps {
                self.follow(&keys[place * words..][..words], other, its_level)?;
            }
        }
        Ok(())
    }
}
