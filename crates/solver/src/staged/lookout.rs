//! The rest of a [scout](super::scout)'s work on a task of single positions that has grown large.

use super::list::List;
use super::order::Order;
use super::relay::{self, GLANCES, Keeper, Parcel, Relay};
use super::scout::Found;
use super::scribe::Scribe;
use super::task::Setting;
use super::trouble::Trouble;
use crate::budget::Budget;
use crate::game::Game;
use crate::key_index::KeyIndex;
use crate::tape::Kind;

/// With so many positions, a task's index has outgrown the cache.
pub(super) const MANY_POSITIONS: usize = 1 << 15;

pub(super) struct Lookout<'a> {
    pub order: &'a Order,
    pub level: i64,
    pub positions: &'a mut KeyIndex,
    pub found: &'a mut Found,
}

/// The successors of the turns of a parcel.
pub(super) struct Steps {
    /// For each, the place in the parcel of the position that it follows, and its own level.
    ends: List<(usize, i64)>,
    keys: List<u64>,
}

impl Lookout<'_> {
    /// Explores the positions after the first `done`, and all that they lead to within the level.
    pub fn finish(
        mut self,
        done: usize,
        game: &mut impl Game,
        scribe: &mut Scribe,
        setting: &Setting,
    ) -> Result<(), Trouble> {
        let (order, level, budget) = (self.order, self.level, &self.found.account.budget().clone());
        Relay { keeper: &mut self, done, budget }.finish(&setting.idle, |Parcel { keys, turns }| {
            turns.ends.clear();
            turns.keys.clear();
            for (place, key) in keys.chunks_exact(scribe.key.len()).enumerate() {
                scribe.write(game, order, key, 0)?;
                let view = order.seen_from(key, level);
                for node in scribe.tape.nodes_mut() {
                    match node.kind() {
                        Kind::Goto | Kind::Pass => {}
                        Kind::Together => return Err(Trouble::NeedsWalk),
                        _ => continue,
                    }
                    turns.ends.push((place, view.locate(node.payload).1))?;
                    turns.keys.extend(node.payload)?;
                }
            }
            Ok(())
        })
    }
}

impl Keeper for Lookout<'_> {
    type Turns = Steps;

    fn blank(budget: &Budget) -> Steps {
        Steps { ends: List::new(budget), keys: List::new(budget) }
    }

    fn positions(&self) -> &KeyIndex {
        self.positions
    }

    fn take_in(&mut self, Parcel { keys, turns }: &Parcel<Steps>) -> Result<(), Trouble> {
        let Self { order, level, .. } = *self;
        let words = self.positions.key(0).len();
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
                let (known, key) = (self.positions.len(), || &keys[place * words..][..words]);
                if its_level > level {
                    self.found.note(its_level, other, None)?;
                } else if its_level < level
                    || (order.is_flat || self.positions.number(other)? as usize == known)
                        && !order.seen_from(key(), level).shares_part(other)
                {
                    return Err(Trouble::Disorder(key().to_vec(), other.to_vec()));
                }
            }
        }
        Ok(())
    }
}
