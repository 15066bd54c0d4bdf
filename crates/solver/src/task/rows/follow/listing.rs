//! Every position of a task that any play reaches, with its value and its best moves.

use super::Spot;
use super::guide::{At, Best, Guide};
use super::route::{Step, Way};
use crate::budget::Account;
use crate::budget::clock::Clock;
use crate::model::game::Side;
use crate::model::tape::NodeId;
use crate::model::trouble::Trouble;
use crate::number::unit::Ends;
use crate::task::rows::turns::{Home, slice};

/// Values are cells of [`Intervals`](crate::Intervals).
pub struct Listing {
    /// The positions, row by row.
    pub positions: Vec<Listed>,
    /// Their keys.
    pub keys: Vec<u64>,
    /// Their decisions, each position's by node.
    pub decisions: Vec<Decided>,
    /// The keys of the positions of later stages that they lead to, with repeats.
    pub exits: Vec<u64>,
    /// It pays for all that.
    pub account: Account,
}

/// A position of a listing.
pub struct Listed {
    /// Its value.
    pub value: Ends,
    /// How many decisions its turn has.
    pub decisions: u32,
    /// Whether it lies in the same [run](crate::Game::expand) as the one before it.
    pub is_in_run: bool,
}

/// A decision of a listing.
pub struct Decided {
    /// Where it is in its turn.
    pub node: NodeId,
    /// Who makes it.
    pub side: Side,
    /// The place of the best move.
    pub best: usize,
    /// Its value.
    pub value: Ends,
}

/// The listing of the task of these `rows`, which are in the order of their backups, from its `entries`.
pub(super) fn of(mut guide: Guide, rows: &[u32], entries: &[Spot]) -> Result<Listing, Trouble> {
    let (backer, mut firsts, mut bests) = (guide.backer, Vec::new(), Vec::new());
    let (positions, keys, decisions, exits) = Default::default();
    let mut listing =
        Listing { positions, keys, decisions, exits, account: backer.setting.budget.account() };
    let (is_reached, mut clock) =
        (reach(&mut guide, entries, &mut listing)?, Clock::new(backer.setting.budget));
    for &row in rows.iter().rev() {
        let ((turns, leaves), first) =
            (backer.writer.turns(row), backer.homes.starts[row as usize]);
        for turn in turns {
            let at = At { row, turn, leaves: slice(leaves, &turn.leaves) };
            let places = turn.places.clone().filter(|place| is_reached[(first + place) as usize]);
            let Some(least) = places.clone().next() else { continue };
            let route = guide.route(at)?;
            firsts.clear();
            if let [Way { step: Step::Choice(choice), .. }] = &route.ways[..] {
                guide.choose(at, choice, (least, (turn.places.end - least) as usize), &mut firsts);
            }
            for (count, place) in places.enumerate() {
                let (best, before) =
                    (firsts.get((place - least) as usize).map(|it| it.1), listing.decisions.len());
                let value = backer.cells[(first + place) as usize];
                decide(
                    &mut guide,
                    (at, place, value),
                    (&route.ways, best),
                    (&mut listing.decisions, &mut bests),
                )?;
                let decisions = (listing.decisions.len() - before) as u32;
                guide.account.reserve(&mut listing.positions, 1)?;
                listing.positions.push(Listed { value, decisions, is_in_run: count > 0 });
                guide.account.reserve(&mut listing.keys, backer.writer.expander.key.len())?;
                listing.keys.extend(guide.key(row, place).iter().copied());
                clock.spend(at.leaves.len() as u64)?;
            }
        }
    }
    listing.account.absorb(&mut guide.account);
    Ok(listing)
}

/// By cell, whether play can reach it from the `entries`. It adds the exits to `listing`.
fn reach(guide: &mut Guide, entries: &[Spot], listing: &mut Listing) -> Result<Vec<bool>, Trouble> {
    let (backer, mut waiting) = (guide.backer, entries.to_vec());
    let cell = |(row, place): Spot| (backer.homes.starts[row as usize] + place) as usize;
    guide.account.charge(backer.cells.len())?;
    let (mut is_reached, mut clock) =
        (vec![false; backer.cells.len()], Clock::new(backer.setting.budget));
    entries.iter().for_each(|&entry| is_reached[cell(entry)] = true);
    while let Some((row, place)) = waiting.pop() {
        let (turns, leaves) = backer.writer.turns(row);
        let turn = &turns[turns.partition_point(|turn| turn.places.end <= place)];
        if turn.is_divided {
            return Err(Trouble::NotInRows);
        }
        let (leaves, steps) = (slice(leaves, &turn.leaves), place - turn.places.start);
        guide.account.reserve(&mut waiting, leaves.len())?;
        guide
            .account
            .reserve(&mut listing.exits, leaves.len() * backer.writer.expander.key.len())?;
        for leaf in leaves {
            match (leaf.home, leaf.slides) {
                (Home::Own, slides) => {
                    let next = (leaf.index, leaf.place + steps * u32::from(slides));
                    if !std::mem::replace(&mut is_reached[cell(next)], true) {
                        waiting.push(next);
                    }
                }
                (Home::Stored, false) => {}
                _ => listing.exits.extend(guide.exit(leaf, steps).iter().copied()),
            }
        }
        clock.spend(leaves.len() as u64)?;
    }
    Ok(is_reached)
}

/// Adds the decisions along these `ways` of the position at `place`, which has this `value`. If they are one
/// choice, its `best` move may be known.
fn decide(
    guide: &mut Guide,
    (at, place, value): (At, u32, Ends),
    (ways, best): (&[Way], Option<usize>),
    (decisions, bests): (&mut Vec<Decided>, &mut Vec<Best>),
) -> Result<(), Trouble> {
    for way in ways {
        let choice = match &way.step {
            Step::Leaf(..) => continue,
            Step::Choice(choice) => choice,
            Step::Unfollowed => return Err(Trouble::NotInRows),
        };
        let best = best.unwrap_or_else(|| {
            guide.choose(at, choice, (place, 1), bests);
            bests[0].1
        });
        let own = choice.value.as_ref().map_or(value, |own| guide.value(at, own, place));
        guide.account.reserve(decisions, 1)?;
        decisions.push(Decided { node: choice.node, side: choice.side, best, value: own });
        for own in &choice.moves {
            decide(guide, (at, place, value), (&own.ways, None), (decisions, bests))?;
        }
    }
    Ok(())
}
