//! A scene is all that can happen between two public events, in every true state that fits the earlier ones.
//!
//! Public histories that leave the same states, hands and chances share one scene, however they came about.

use bestchance_solver::{Fraction, Side};
use foldhash::HashMap;

use super::label::LabelId;
use super::states::{NodeId, PlaceId};
use super::trail::TrailId;

pub(crate) type SceneId = u32;
/// What one side knows, within a scene. The first views are its *hands*: what it may know as the scene begins.
pub(crate) type ViewId = u32;
/// A side's latest move, within a scene. The first slots stand for the move that each hand has last made.
pub(crate) type Slot = u32;

/// A way in which play can have come to a node, with the chance that the dice allow it.
#[derive(Clone, Debug)]
pub(crate) struct History {
    pub node: NodeId,
    pub views: [ViewId; 2],
    pub chance: Fraction,
    pub trail: TrailId,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct View {
    /// The view before, and what has been seen or done since. A hand has none.
    pub after: Option<(ViewId, LabelId)>,
    pub slot: Slot,
    pub next: Next,
    /// A node that shows what has been seen last, if all such nodes give it the same name.
    pub named: Option<NodeId>,
}

/// What a side can expect in a view, unless the game ends.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Next {
    Unknown,
    /// It sees something, as in this play.
    Sees(TrailId),
    /// It decides at this information set.
    Decides(u32),
}

/// An information set: a decision, in all the true states that its side cannot tell apart.
#[derive(Debug)]
pub(crate) struct Infoset {
    pub view: ViewId,
    /// The slot of its first move. The others follow.
    pub first: Slot,
    pub moves: Vec<LabelId>,
    pub members: Vec<History>,
}

/// One side's part of a scene.
#[derive(Debug, Default)]
pub(crate) struct Outlook {
    pub hands: u32,
    pub slots: u32,
    pub views: Vec<View>,
    pub later: HashMap<(ViewId, LabelId), ViewId>,
    /// Each comes after those that lead to it.
    pub infosets: Vec<Infoset>,
}

/// A way in which the round can end, as both sides will know the position.
#[derive(Debug)]
pub(crate) struct Exit {
    pub views: [ViewId; 2],
    pub chance: Fraction,
    pub place: PlaceId,
    /// How many other positions play has entered in this scene.
    pub entered: u32,
}

/// A public event, and the scene after it.
#[derive(Debug)]
pub(crate) struct Sequel {
    pub label: LabelId,
    pub scene: SceneId,
    /// For each side, the view that each of that scene's hands is here.
    pub views: [Vec<ViewId>; 2],
    /// For each side, how many sequences the scene and its earlier sequels have.
    pub offsets: [u64; 2],
}

#[derive(Debug, Default)]
pub(crate) struct Scene {
    pub outlooks: [Outlook; 2],
    /// What is added to the value after each pair of slots, times its chance.
    pub payoffs: Vec<([Slot; 2], Fraction)>,
    pub exits: Vec<Exit>,
    pub sequels: Vec<Sequel>,
    /// That of the tree which grows from here.
    pub size: Size,
}

/// The size of a tree of scenes. Counts stop at the largest number.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Size {
    pub sequences: [u64; 2],
    pub infosets: u64,
    pub scenes: u64,
    /// The hands and slots of the scenes that have payoffs or exits.
    pub paid_slots: u64,
    /// Those payoffs and exits.
    pub entries: u64,
}

impl Outlook {
    pub fn of_hands(hands: u32) -> Self {
        let views =
            (0..hands).map(|slot| View { after: None, slot, next: Next::Unknown, named: None });
        Self { hands, slots: hands, views: views.collect(), ..Self::default() }
    }

    pub fn slot(&self, view: ViewId) -> Slot {
        self.views[view as usize].slot
    }

    /// The information set of `view`, if the side decides there.
    pub fn infoset(&self, view: ViewId) -> Option<&Infoset> {
        let Next::Decides(place) = self.views[view as usize].next else { return None };
        Some(&self.infosets[place as usize])
    }

    /// What has been seen and done between a hand and `view`, the last first, each with the view before it.
    pub fn back(&self, view: ViewId) -> impl Iterator<Item = (ViewId, LabelId)> {
        let after = |view: ViewId| self.views[view as usize].after;
        std::iter::successors(after(view), move |(before, _)| after(*before))
    }
}

impl Scene {
    pub fn outlook(&self, side: Side) -> &Outlook {
        &self.outlooks[side as usize]
    }

    pub fn slots(&self, views: [ViewId; 2]) -> [Slot; 2] {
        [0, 1].map(|side| self.outlooks[side].slot(views[side]))
    }

    /// Its size without its sequels.
    pub fn own_size(&self) -> Size {
        let [high, low] = &self.outlooks;
        let entries = (self.payoffs.len() + self.exits.len()) as u64;
        Size {
            sequences: [high, low].map(|it| u64::from(it.slots - it.hands)),
            infosets: (high.infosets.len() + low.infosets.len()) as u64,
            scenes: 1,
            paid_slots: (2 * entries).min(u64::from(high.slots) + u64::from(low.slots)),
            entries,
        }
    }
}

impl Size {
    pub fn plus(self, other: Self) -> Self {
        Self {
            sequences: [0, 1]
                .map(|side| self.sequences[side].saturating_add(other.sequences[side])),
            infosets: self.infosets.saturating_add(other.infosets),
            scenes: self.scenes.saturating_add(other.scenes),
            paid_slots: self.paid_slots.saturating_add(other.paid_slots),
            entries: self.entries.saturating_add(other.entries),
        }
    }
}
