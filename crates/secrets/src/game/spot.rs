//! The tree of a round's public histories. It is never stored: a spot in it is worked out from the way there.
//!
//! A side's *sequences* are its moves in that tree, numbered depth first. Sequence 0 is that of no move yet.

use std::rc::Rc;

use bestchance_solver::Side;

use super::label::LabelId;
use super::round::Round;
use super::scene::{Scene, SceneId, Slot, ViewId};

/// One public history.
#[derive(Debug)]
pub(crate) struct Spot {
    pub scene: SceneId,
    /// For each side, the sequence of its first move here.
    pub firsts: [u32; 2],
    /// For each side, the latest sequence of each hand.
    inherited: [Vec<u32>; 2],
    /// The spot before, and which of its sequels this is.
    before: Option<(Rc<Spot>, usize)>,
}

impl Spot {
    pub fn root() -> Rc<Self> {
        Rc::new(Self { scene: 0, firsts: [1; 2], inherited: [vec![0], vec![0]], before: None })
    }

    pub fn sequence(&self, side: Side, slot: Slot) -> u32 {
        let inherited = &self.inherited[side as usize];
        let own = || self.firsts[side as usize] + slot - inherited.len() as u32;
        inherited.get(slot as usize).copied().unwrap_or_else(own)
    }
}

impl Round {
    pub fn scene(&self, spot: &Spot) -> &Scene {
        &self.scenes[spot.scene as usize]
    }

    /// The latest sequence of `side` in its `view` at `spot`.
    pub fn sequence(&self, spot: &Spot, side: Side, view: ViewId) -> u32 {
        spot.sequence(side, self.scene(spot).outlook(side).slot(view))
    }

    /// The spot after the sequel at this `place`.
    pub fn after(&self, spot: &Rc<Spot>, place: usize) -> Rc<Spot> {
        let sequel = &self.scene(spot).sequels[place];
        let inherited = Side::BOTH.map(|side| {
            sequel.views[side as usize]
                .iter()
                .map(|view| self.sequence(spot, side, *view))
                .collect()
        });
        let firsts = [0, 1].map(|side| spot.firsts[side] + sequel.offsets[side] as u32);
        Rc::new(Spot {
            scene: sequel.scene,
            firsts,
            inherited,
            before: Some((spot.clone(), place)),
        })
    }

    /// Every spot, in the order of their sequences.
    pub fn spots(&self) -> impl Iterator<Item = Rc<Spot>> {
        let (mut next, mut way) = (Some(Spot::root()), Vec::<(Rc<Spot>, usize)>::new());
        std::iter::from_fn(move || {
            while next.is_none() {
                let (spot, done) = way.pop()?;
                if done < self.scene(&spot).sequels.len() {
                    next = Some(self.after(&spot, done));
                    way.push((spot, done + 1));
                }
            }
            next.take().inspect(|spot| way.push((spot.clone(), 0)))
        })
    }

    /// All that `side` has seen and done in this round, if it has this `view` at `spot`.
    pub fn known(&self, mut spot: &Spot, side: Side, mut view: ViewId) -> Vec<LabelId> {
        let mut labels = Vec::new();
        loop {
            for (before, label) in self.scene(spot).outlook(side).back(view) {
                labels.push(label);
                view = before;
            }
            let Some((earlier, place)) = &spot.before else { break };
            view = self.scene(earlier).sequels[*place].views[side as usize][view as usize];
            spot = earlier;
        }
        labels.reverse();
        labels
    }
}
