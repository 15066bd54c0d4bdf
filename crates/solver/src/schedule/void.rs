//! Finds out why a root is void in rows, without working out any value.
//!
//! Rows hold positions that play never reaches, so one without a value is just void there, like all that need it. That
//! tells neither which of them play reaches, nor the way there.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use crate::budget::list::List;
use crate::budget::progress::{Phase, Progress};
use crate::budget::{Account, Budget, Limit};
use crate::model::game::AnyGame;
use crate::model::key_index::KeyIndex;
use crate::model::order::Order;
use crate::model::stop::Stop;
use crate::model::trouble::Trouble;
use crate::task::expander::Expander;

/// The SCCs that an analysis has found to have no value, each by the key of one member. Unlike a fault, that does not
/// show in any one turn.
pub(crate) struct Unsolvable {
    reasons: HashMap<Vec<u64>, Stop<()>>,
    /// Those of the frontier that this solve extends.
    older: Option<Arc<Self>>,
    account: Account,
}

impl Unsolvable {
    pub fn new(older: Option<Arc<Self>>, budget: &Budget) -> Self {
        Self { reasons: HashMap::default(), older, account: budget.account() }
    }

    pub fn note(&mut self, key: Vec<u64>, stop: Stop<()>) -> Result<(), Limit> {
        let round = if let Stop::ScoringLoop(keys) = &stop { keys.len() } else { 0 };
        self.account.charge(128 + (1 + round) * (32 + 8 * key.len()))?;
        self.reasons.insert(key, stop);
        Ok(())
    }

    fn reason(&self, key: &[u64]) -> Option<&Stop<()>> {
        self.reasons.get(key).or_else(|| self.older.as_ref()?.reason(key))
    }
}

/// A position that play reaches, and that has no value through no fault of its successors.
pub(crate) struct Cause {
    pub stop: Stop<()>,
    /// The keys along a play from a root to that position.
    pub play: Vec<Vec<u64>>,
}

/// Follows play from the `roots`, one position at a time, to the first that has a fault or is `unsolvable`. The `order`
/// holds for all that they lead to. Like the forward pass, this remembers only the entries of each level.
pub(crate) fn cause(
    game: &mut AnyGame,
    order: &Order,
    roots: &[Vec<u64>],
    unsolvable: &Unsolvable,
    budget: &Budget,
) -> Result<Option<Cause>, Limit> {
    /// About what the index of a level takes beyond its keys.
    const LEVEL_BYTES: usize = 512;
    let (words, mut account) = (game.key_words(), budget.account());
    let mut note = |waiting: &mut BTreeMap<i64, KeyIndex>, level, key: &[u64]| {
        account.charge(if waiting.contains_key(&level) { 0 } else { LEVEL_BYTES })?;
        waiting.entry(level).or_insert_with(|| KeyIndex::new(words, budget)).number(key).map(drop)
    };
    let (mut waiting, mut stages) = (BTreeMap::new(), Vec::<(i64, KeyIndex)>::new());
    roots.iter().try_for_each(|root| note(&mut waiting, order.level_of_position(root), root))?;
    let (mut expander, mut reached, mut count) =
        (Expander::new(words, budget), KeyIndex::new(words, budget), 0);
    while let Some((level, mut entries)) = waiting.pop_first() {
        entries.drop_slots();
        stages.push((level, entries));
        let entries = &stages[stages.len() - 1].1;
        let part = |number| order.with_line(entries.key(number), |line, _, _| order.part(line));
        let mut parts =
            List::of((0..entries.len()).map(|it| (part(it), it)), entries.len(), budget)?;
        parts.sort_unstable();
        for part in parts.chunk_by(|a, b| a.0 == b.0) {
            reached.clear();
            part.iter().try_for_each(|it| reached.number(entries.key(it.1)).map(drop))?;
            let mut next = 0;
            while next < reached.len() {
                let key = reached.key(next);
                let stop = match expander.write(game, key) {
                    Err(Trouble::Limit(limit)) => return Err(limit),
                    Err(_) => Some(Stop::Fault(())),
                    Ok(()) => unsolvable.reason(key).cloned(),
                };
                if let Some(stop) = stop {
                    drop(waiting);
                    let stages = stages.iter().map(|(level, entries)| (*level, entries.keys()));
                    let play = super::way_back::play_to(game, (order, stages), roots, key, budget)?;
                    return Ok(Some(Cause { stop, play }));
                }
                for node in expander.tape.nodes_mut().filter(|node| node.kind().is_successor()) {
                    match order.level_of_position(node.payload) {
                        later if later > level => note(&mut waiting, later, node.payload)?,
                        _ => _ = reached.number(node.payload)?,
                    }
                }
                next += 1;
            }
            count += next as u64;
            budget.report(Progress::new(Phase::Exploring, count));
        }
    }
    Ok(None)
}
