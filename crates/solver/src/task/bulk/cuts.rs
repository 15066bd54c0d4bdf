//! Orders a component so that a sweep reads few values of the sweep before. Nothing but speed depends on it.
//!
//! Where play runs through long rounds that begin at a few positions, as a protocol's retries do, those *cut* every
//! cycle. A sweep that leaves them to the last then goes through a whole round. They are guessed to be the members with
//! the most predecessors.

use std::cmp::Reverse;

use super::predecessors::Predecessors;
use crate::budget::clock::Clock;
use crate::budget::list::List;
use crate::budget::{Budget, Limit};

/// An order must make do with this part of the cuts that the present one has.
const CUT_PART: usize = 2;

/// A level for each of so many `members`, unless their present order does about as well. `successors` gives the other
/// members that one leads to. Each of those has a lower level, or is a cut.
pub(super) fn levels<I: Iterator<Item = usize>>(
    members: usize,
    successors: impl Fn(usize) -> I,
    budget: &Budget,
) -> Result<Option<List<u32>>, Limit> {
    let (predecessors, mut clock) =
        (Predecessors::of(members, &successors, budget)?, Clock::new(budget));
    // How many successors each still waits for.
    let (mut awaited, mut most_cuts) = (List::filled(0u32, members, budget)?, 0);
    let mut candidates = List::new(budget);
    for member in 0..members as u32 {
        let earlier = predecessors.to(member);
        clock.spend(1 + earlier.len() as u64)?;
        earlier.iter().for_each(|&it| awaited[it as usize] += 1);
        most_cuts += usize::from(earlier.iter().any(|&it| it < member));
        if earlier.len() > 1 {
            candidates.push((Reverse(earlier.len() as u32), member))?;
        }
    }
    candidates.sort_unstable();
    most_cuts /= CUT_PART;

    // A member is released once it has its level or is a cut. No other waits for it then.
    let (mut levels, mut are_released) =
        (List::filled(0, members, budget)?, List::filled(false, members, budget)?);
    let mut ready = List::new(budget);
    for &(_, cut) in &*candidates {
        if std::mem::replace(&mut are_released[cut as usize], true) {
            continue;
        }
        let Some(left) = most_cuts.checked_sub(1) else { return Ok(None) };
        most_cuts = left;
        ready.push(cut)?;
        while let Some(member) = ready.pop() {
            for &earlier in predecessors.to(member) {
                let own = earlier as usize;
                clock.spend(4)?;
                awaited[own] -= 1;
                if awaited[own] == 0 {
                    levels[own] = 1 + successors(own).map(|to| levels[to]).max().unwrap_or(0);
                    if !std::mem::replace(&mut are_released[own], true) {
                        ready.push(earlier)?;
                    }
                }
            }
        }
    }
    Ok((!candidates.is_empty()).then_some(levels))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounds_are_cut_where_they_begin() {
        // Play goes on from each member to the next, or back to the first.
        let successors =
            |member| [0, member + 1].into_iter().filter(move |&to| to != member && to < 9);
        let found = levels(9, successors, &Budget::unlimited()).unwrap().unwrap();
        assert_eq!(*found, [9, 8, 7, 6, 5, 4, 3, 2, 1]);
        let backwards = |member| successors(8 - member).map(|to| 8 - to);
        assert!(levels(9, backwards, &Budget::unlimited()).unwrap().is_none());
    }
}
