//! Finds a play to a position of a schedule, one stage at a time, in no more memory than a stage takes.

use crate::budget::list::List;
use crate::budget::{Budget, Limit};
use crate::model::game::AnyGame;
use crate::model::key_index::KeyIndex;
use crate::model::order::Order;
use crate::model::trouble::Trouble;
use crate::task::expander::Expander;

/// The keys along a play from one of the `roots` to `target`. The `stages` are levels with their entries,
/// which are single positions. They rise, and include all up to the target's level.
pub(crate) fn play_to<'s>(
    game: &mut AnyGame,
    (order, stages): (&Order, impl DoubleEndedIterator<Item = (i64, &'s [u64])>),
    roots: &[Vec<u64>],
    target: &[u64],
    budget: &Budget,
) -> Result<Vec<Vec<u64>>, Limit> {
    let (mut backwards, mut expander) =
        (vec![target.to_vec()], Expander::new(target.len(), budget));
    for (level, entries) in stages.rev() {
        let goal = backwards[backwards.len() - 1].clone();
        if roots.contains(&goal) {
            break;
        } else if level > order.level_of_position(&goal) {
            continue;
        }
        // Breadth first, with the number of the position that each was reached from.
        let (mut reached, mut parents) = (KeyIndex::new(goal.len(), budget), List::new(budget));
        for entry in entries.chunks_exact(goal.len()) {
            reached.number(entry)?;
            parents.push(None)?;
        }
        let (mut next, mut last) = (0, None);
        while next < reached.len() && last.is_none() && reached.find(&goal).is_none() {
            match expander.write(game, reached.key(next)) {
                Err(Trouble::Limit(limit)) => return Err(limit),
                Err(_) => expander.tape.set_end(Default::default()),
                Ok(()) => {}
            }
            for node in expander.tape.nodes_mut().filter(|node| node.kind().is_successor()) {
                if *node.payload == *goal {
                    last = Some(next);
                } else if order.level_of_position(node.payload) == level
                    && reached.number(node.payload)? as usize == parents.len()
                {
                    parents.push(Some(next))?;
                }
            }
            next += 1;
        }
        backwards.extend(
            std::iter::successors(last, |&at| parents[at]).map(|at| reached.key(at).to_vec()),
        );
    }
    backwards.reverse();
    Ok(backwards)
}
