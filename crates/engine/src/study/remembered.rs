//! What a hand-written strategy has lately picked along rows. Running it costs far more than a turn does.

use std::hash::BuildHasher;
use std::ops::Range;

use bestchance_solver::{Bits, KeyMap, NodeId, Side};
use foldhash::fast::FixedState;

const SLOTS: usize = 1 << 8;

/// A decision, by the key of its position in the induced game.
pub(super) type Decision<'a> = (&'a [u64], NodeId, Side);

#[derive(Clone)]
struct Slot {
    row: Vec<u64>,
    at: (NodeId, Side),
    places: Range<u64>,
    pick: usize,
}

/// One move for a run of each of a few rows.
pub(super) struct Remembered {
    map: KeyMap,
    slots: Vec<Slot>,
    row: Vec<u64>,
}

impl Remembered {
    /// Nothing yet, for a game with this key `map`.
    pub fn new(map: KeyMap) -> Self {
        let empty =
            Slot { row: Vec::new(), at: (NodeId(0), Side::Maximiser), places: 0..0, pick: 0 };
        Self { map, slots: vec![empty; SLOTS], row: Vec::new() }
    }

    /// The slot for `decision`, and its place in its row, whose key it leaves in `row`.
    #[inline]
    fn locate(&mut self, (key, node, side): Decision) -> (usize, u64) {
        let row = self.map.kinds[self.map.kind.read(key) as usize].row;
        let bits = row.map_or(Bits::default(), |row| row.0);
        key.clone_into(&mut self.row);
        bits.write(0, &mut self.row);
        (FixedState::default().hash_one((&self.row, node, side)) as usize % SLOTS, bits.read(key))
    }

    /// The place of the move that is picked at `decision`, and for how many positions from there on.
    #[inline]
    pub fn get(&mut self, decision: Decision) -> Option<(usize, u64)> {
        let (slot, place) = self.locate(decision);
        let Slot { row, at, places, pick } = &self.slots[slot];
        (*row == self.row && *at == (decision.1, decision.2) && places.contains(&place))
            .then(|| (*pick, places.end - place))
    }

    /// Notes that `pick` is played at `decision`, and for so long a `run`.
    pub fn set(&mut self, decision: Decision, pick: usize, run: u64) {
        let (slot, place) = self.locate(decision);
        let own = &mut self.slots[slot];
        own.row.clone_from(&self.row);
        (own.at, own.places, own.pick) =
            ((decision.1, decision.2), place..place.saturating_add(run), pick);
    }
}
