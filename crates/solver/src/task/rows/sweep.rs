//! The order in which the rows of a large SCC are swept.
//!
//! A row must follow those that it slides along. Within that, the rows that are read at fixed places come as early as
//! they can, the nearest to the end of play first, so that most of what a sweep reads is of that same sweep.

use super::turns::Home;
use super::writer::Writer;
use crate::budget::Limit;
use crate::number::Ordered;
use crate::scc::search::Search;

/// Puts the `rows` of each SCC in that order, unless all follow those that they slide along already. The SCCs have
/// these `ends`.
pub(super) fn arrange<A: Ordered>(
    writer: &Writer<A>,
    search: &mut Search,
    (rows, ends): (&mut [u32], &[usize]),
) -> Result<(), Limit> {
    let own_leaves = |row: u32, done: usize| {
        writer.turns(row).1[done..].iter().map(|leaf| Some(leaf).filter(|it| it.home == Home::Own))
    };
    let slides = |row, done| own_leaves(row, done).map(|it| Some(it.filter(|it| it.slides)?.index));
    let (count, mut is_ordered) = (writer.reach.rows.len(), true);
    let (mut is_placed, mut is_fixed) = (vec![false; count], vec![false; count]);
    for &row in &*rows {
        is_placed[row as usize] = true;
        for leaf in own_leaves(row, 0).flatten() {
            is_ordered &= !leaf.slides || is_placed[leaf.index as usize];
            is_fixed[leaf.index as usize] |= !leaf.slides;
        }
    }
    if is_ordered {
        return Ok(());
    }
    let mut heights = vec![0; count];
    search.reset(count)?;
    search.for_each(rows.iter().copied(), slides, |members, height| {
        members.iter().for_each(|&row| heights[row as usize] = height);
        Ok(())
    })?;
    search.reset(count)?;
    let mut first = 0;
    for &end in ends {
        let mut roots = rows[first..end].to_vec();
        roots.sort_by_key(|&row| (!is_fixed[row as usize], heights[row as usize]));
        search.for_each(roots.into_iter(), slides, |members, _| {
            rows[first..][..members.len()].copy_from_slice(members);
            first += members.len();
            Ok(())
        })?;
    }
    Ok(())
}
