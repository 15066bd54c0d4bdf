//! Tells which chances are exactly 0 or 1, and works out no value.

use super::policy::{Common, Plan, Policy};
use crate::budget::Budget;
use crate::budget::list::List;
use crate::model::game::{Erased, Game, Side};
use crate::model::key_index::KeyIndex;
use crate::model::stop::Stop;
use crate::model::trouble::Trouble;
use crate::task::bulk::{self, Certainty};
use crate::task::frontier::Frontier;
use crate::task::{Remains, Task};

/// For each of the `roots`, whose keys lie one after another: whether its chance is 0, 1 or neither. A `roller`
/// picks the outcome of every roll, so that no chance lies between.
///
/// It gives nothing unless endless play and every payoff are worth 0 or 1, no turn passes, and no choice is hidden.
pub fn certainties<G: Game>(
    game: &mut G,
    roots: &[u64],
    roller: Option<Side>,
    budget: &Budget,
) -> Result<Option<Vec<Certainty>>, Stop<G::Fault>> {
    let (words, common) =
        (game.key_words(), Common::new(Policy::ONE_TASK, game.objective(), budget));
    let (mut entries, mut numbers) = (KeyIndex::new(words, budget), List::new(budget));
    for some in roots.chunks(words << 14) {
        budget.check_time()?;
        some.chunks_exact(words).try_for_each(|key| numbers.push(entries.number(key)?))?;
    }
    entries.drop_slots();
    let (frontier, mut remains) =
        (Frontier::new(common.trivial.clone(), None, budget), Remains::new());
    let task = Task::whole(entries.keys(), &frontier, &mut remains);
    let setting = common.setting(Plan::Unordered, &common.trivial, &common.idle);
    match bulk::certainties(&mut Erased(&mut *game), &setting, &task, roller) {
        Ok(found) => Ok(found.map(|all| numbers.iter().map(|&it| all[it as usize]).collect())),
        Err(Trouble::Limit(limit)) => Err(limit.into()),
        Err(Trouble::NoValue(stop, key)) => Err(stop.explained(game, &key, budget)),
        Err(other) => unreachable!("a search of the graph does not end with {other:?}"),
    }
}
