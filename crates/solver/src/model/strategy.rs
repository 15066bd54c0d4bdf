//! The moves to play at positions that lie on a cycle.
//!
//! Elsewhere the move with the best sure bound will do. On a cycle that move may tie with one that
//! goes nowhere, so the choice that was proved is kept.

use std::ops::Range;

use super::duplicates::Duplicates;
use super::fraction::{Fraction, fraction_bytes};
use super::game::Side;
use super::tape::{Kind, NodeId, Tape};
use crate::budget::{Account, Budget, Limit, narrow};

/// What one side plays at one decision.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Play {
    /// The branch at this place.
    Move(usize),
    /// Each move, in proportion to its weight.
    Mix(Vec<Fraction>),
}

/// A play, and where in a turn it is made.
#[derive(Clone, Debug)]
pub struct Choice {
    /// The decision.
    pub node: NodeId,
    /// Who plays.
    pub side: Side,
    /// What they play.
    pub play: Play,
    /// Whether play can return here, so that another move with as good a bound may not do.
    pub is_on_cycle: bool,
}

/// One side's part in a decision, wherever the turn is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spot {
    /// The decisions before it. That is the same whether or not the turn ends at afterstates.
    pub offset: u32,
    /// Who plays.
    pub side: Side,
}

#[derive(Clone, Copy)]
struct Entry {
    offset: u32,
    /// The place of a move, or of a mix in `mixes`.
    choice: u32,
    side: Side,
    is_mix: bool,
}

/// What is played at each decision of one turn.
pub type Plays = Vec<(Spot, Play)>;

impl Choice {
    /// Each decision of the `turn` that `plays` cover, by node and then by side. One without a play of its
    /// own has that of its first twin.
    pub fn all(turn: &Tape, plays: Plays) -> Vec<Self> {
        if plays.is_empty() {
            return Vec::new();
        }
        let (plays, mut duplicates) = (foldhash::HashMap::from_iter(plays), Duplicates::default());
        let (mut choices, mut forks) = (Vec::new(), Vec::new());
        for node in turn.nodes() {
            let kind = turn.kind(node);
            // The rows of a matrix look like decisions, but are none.
            if kind.is_decision() && forks.last() != Some(&Kind::Together) {
                let offsets =
                    [duplicates.number(turn, node), duplicates.number_of_first(turn, node)];
                choices.extend(Side::BOTH.into_iter().filter_map(|side| {
                    let play = offsets
                        .iter()
                        .find_map(|&offset| plays.get(&Spot { offset, side }))?
                        .clone();
                    Some(Self { node, side, play, is_on_cycle: true })
                }));
            }
            if kind.has_branches() {
                forks.push(kind);
            } else if kind == Kind::Close {
                forks.pop();
            }
        }
        choices
    }

    /// The plays that make these `choices` in the `turn`, which come by node.
    pub fn plays(turn: &Tape, choices: Vec<Self>) -> Plays {
        let mut duplicates = Duplicates::default();
        let spot = |Self { node, side, play, .. }| {
            (Spot { offset: duplicates.number_of_first(turn, node), side }, play)
        };
        choices.into_iter().map(spot).collect()
    }
}

/// The plays of some numbered positions.
pub(crate) struct Strategy {
    /// The entries of each position that has been given plays, even none.
    spans: Vec<Option<Range<u32>>>,
    entries: Vec<Entry>,
    mixes: Vec<Vec<Fraction>>,
    account: Account,
}

impl Strategy {
    pub fn new(budget: &Budget) -> Self {
        Self {
            spans: Vec::new(),
            entries: Vec::new(),
            mixes: Vec::new(),
            account: budget.account(),
        }
    }

    /// Keeps all the plays of the position at `cell`.
    pub fn keep(
        &mut self,
        cell: usize,
        plays: impl Iterator<Item = (Spot, Play)>,
    ) -> Result<(), Limit> {
        let first = self.entries.len();
        for (Spot { offset, side }, play) in plays {
            let (choice, is_mix) = match play {
                Play::Move(place) => (place, false),
                Play::Mix(weights) => {
                    self.account.charge(weights.iter().map(fraction_bytes).sum())?;
                    self.account.reserve(&mut self.mixes, 1)?;
                    self.mixes.push(weights);
                    (self.mixes.len() - 1, true)
                }
            };
            self.account.reserve(&mut self.entries, 1)?;
            self.entries.push(Entry { offset, choice: choice as u32, side, is_mix });
        }
        let end = narrow(self.entries.len())?;
        if let Some(missing) = (cell + 1).checked_sub(self.spans.len()) {
            self.account.reserve(&mut self.spans, missing)?;
            self.spans.resize(cell + 1, None);
        }
        self.spans[cell] = Some(first as u32..end);
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        self.account.held()
    }

    /// Whether the position at `cell` has been given plays.
    pub fn covers(&self, cell: usize) -> bool {
        self.spans.get(cell).is_some_and(Option::is_some)
    }

    /// The plays of the position at `cell`, if it has been given any.
    pub fn plays(&self, cell: usize) -> Option<Plays> {
        let each = self.spans.get(cell)?.clone()?.map(|index| {
            let Entry { offset, choice, side, is_mix } = self.entries[index as usize];
            let play = match is_mix {
                true => Play::Mix(self.mixes[choice as usize].clone()),
                false => Play::Move(choice as usize),
            };
            (Spot { offset, side }, play)
        });
        Some(each.collect())
    }
}
