//! How best play passes through one task: what comes in, what is counted on the way, and what goes out.
//!
//! Chances and counts are [masses](crate::Mass) of doubles. Where scores are followed, each is given for
//! one visit to the entry that it came by. Otherwise it is a total over all visits, and names no entry.

use std::ops::Range;

use crate::budget::Account;
use crate::model::fraction::Ratio;
use crate::model::tape::NodeId;

/// How play comes to some neighbouring entries of a row. Entries are numbered through all inflows.
pub struct Inflow<'a> {
    /// The first of the positions.
    pub key: &'a [u64],
    /// Whether the player whose scores are followed lacks the first seat there.
    pub is_swapped: bool,
    /// The expected visits to each.
    pub visits: &'a [[f64; 2]],
}

/// What is counted. A kind of position goes by its place in the game's [`KeyMap`](crate::KeyMap).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counted {
    /// Visits to this kind in which something is rolled or chosen.
    Played(usize),
    /// Visits to this kind in which the game just ends.
    Idle(usize),
    /// Moves, by all players.
    Moves,
    /// Swaps of the seats.
    Passes,
}

/// A part of an expected count.
pub struct Count {
    /// What it is of.
    pub of: Counted,
    /// The number of the entry that it came by.
    pub entry: Option<usize>,
    /// The part.
    pub count: [f64; 2],
}

/// An end of the game, within a turn.
#[derive(Clone, Copy)]
pub struct Ending {
    /// Its node in that turn.
    pub node: NodeId,
    /// Its payoff to the first seat, as the game names it.
    pub payoff: Ratio,
    /// Whether nothing is rolled or chosen in that turn.
    pub is_idle: bool,
}

/// A way out of the task: to a position of a later stage, or to an end in the turn of one of its own.
pub struct Outflow {
    /// The number of the entry that it came by.
    pub entry: Option<usize>,
    /// Where scores are followed: what has been scored since that entry. It is a small fraction.
    pub gain: Ratio,
    /// As [`Inflow::is_swapped`], at the position.
    pub is_swapped: bool,
    /// Its chance.
    pub chance: [f64; 2],
    /// The end, if it is one.
    pub ending: Option<Ending>,
}

/// Where scores are not followed: the ways out to some neighbouring positions of a later stage's row.
pub struct Exit {
    /// As [`Inflow::is_swapped`], at the positions.
    pub is_swapped: bool,
    /// Where its follower has their [chances](super::RowFollower::chances).
    pub(super) chances: Range<usize>,
}

/// All of that for one task.
pub struct Passage {
    /// The positions that play reaches, once for each way to sit.
    pub positions: u64,
    /// The parts of the counts.
    pub counts: Vec<Count>,
    /// The ways out. Several may have the same position.
    pub outflows: Vec<Outflow>,
    /// The key of the position of each.
    pub keys: Vec<u64>,
    /// The other ways out.
    pub exits: Vec<Exit>,
    /// The key of the first position of each of those.
    pub exit_keys: Vec<u64>,
    /// It pays for all that.
    pub account: Account,
}
