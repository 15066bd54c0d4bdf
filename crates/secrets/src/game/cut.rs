//! Finds where a round ends: at a position with no secret left in it.
//!
//! That is so if every history of a scene that goes on comes to that position. It is also so if the first thing that
//! each side sees in the scene tells it whether play has come there, as its new dice tell a player who has lost one.
//! Either way, no information set from there on has a member that came from elsewhere.

use std::collections::BTreeSet;
use std::sync::Arc;

use bestchance_lang::Fault;
use bestchance_solver::{Account, Budget, Halt, Side};
use foldhash::{HashMap, HashSet};

use super::label::LabelId;
use super::scene::{History, Next, Outlook, Scene, ViewId};
use super::states::{Node, PlaceId, States};
use super::trail::Trails;
use crate::Stop;

/// The histories that have come to one place.
pub(super) type Group = (PlaceId, Vec<History>);

/// The first thing that a side meets: what it sees, or `None` for a decision of its own.
type First = Option<LabelId>;

/// Remembers what a side can meet first, from each place.
pub(crate) struct Cutter {
    known: HashMap<(PlaceId, Side), Arc<BTreeSet<First>>>,
    account: Account,
}

/// About what a set takes, and what each thing in it does.
const SET_BYTES: usize = 160;
const FIRST_BYTES: usize = 24;

/// What a side has met first in this scene, if it has met anything on its way to `view`.
fn first_before(outlook: &Outlook, view: ViewId) -> Option<First> {
    let (hand, label) = outlook.back(view).last()?;
    Some(matches!(outlook.views[hand as usize].next, Next::Sees(_)).then_some(label))
}

impl Cutter {
    pub fn new(budget: &Budget) -> Self {
        Self { known: HashMap::default(), account: budget.account() }
    }

    /// Whether both sides know of each of `groups` that play is there. The `others` have come to public events.
    pub(super) fn known<'a>(
        &mut self,
        states: &mut States,
        trails: &Trails,
        scene: &Scene,
        groups: &[Group],
        others: impl Iterator<Item = &'a History> + Clone,
    ) -> Result<Vec<bool>, Stop> {
        let mut are_apart = vec![true; groups.len()];
        if groups.is_empty() || groups.len() == 1 && others.clone().next().is_none() {
            return Ok(are_apart);
        }
        // A place where the game only ends is not worth a round.
        let mut have_play = vec![false; groups.len()];
        for side in Side::BOTH {
            let before = |it: &History| first_before(scene.outlook(side), it.views[side as usize]);
            let (mut firsts, mut scratch) = (Vec::new(), states.budget().account());
            for (place, histories) in groups {
                let mut own = BTreeSet::from_iter(histories.iter().filter_map(before));
                let ahead = self.firsts(states, *place, side);
                let ahead =
                    ahead.map_err(|halt| trails.explain(states, halt, histories[0].trail))?;
                have_play[firsts.len()] |= !ahead.is_empty();
                if histories.iter().any(|it| before(it).is_none()) {
                    own.extend(ahead.iter());
                }
                states.budget().check_time()?;
                scratch.charge(SET_BYTES + 2 * FIRST_BYTES * own.len())?;
                firsts.push(own);
            }
            firsts.push(others.clone().filter_map(before).collect());
            let mut counts = HashMap::<First, usize>::default();
            firsts.iter().flatten().for_each(|first| *counts.entry(*first).or_default() += 1);
            let is_alone = firsts.iter().filter(|own| !own.is_empty()).count() <= 1;
            for (own, is_apart) in firsts.iter().zip(&mut are_apart) {
                states.budget().check_time()?;
                let is_told = !counts.contains_key(&None) && own.iter().all(|it| counts[it] == 1);
                *is_apart &= is_alone || own.is_empty() || is_told;
            }
        }
        Ok(are_apart.into_iter().zip(have_play).map(|(apart, play)| apart && play).collect())
    }

    fn firsts(
        &mut self,
        states: &mut States,
        place: PlaceId,
        side: Side,
    ) -> Result<Arc<BTreeSet<First>>, Halt<Fault>> {
        if let Some(known) = self.known.get(&(place, side)) {
            return Ok(known.clone());
        }
        let (mut found, mut met) = (BTreeSet::new(), HashSet::from_iter([place]));
        let mut left = vec![states.unfold(place)?];
        while let Some(node) = left.pop() {
            match states.node(node) {
                Node::Roll(branches) => left.extend(branches.iter().map(|it| it.1)),
                Node::Seen { label, audience, .. } if audience[side as usize] => {
                    _ = found.insert(Some(*label))
                }
                Node::Seen { next, .. } => left.push(*next),
                Node::Decision(it) if it.side == side => _ = found.insert(None),
                Node::Decision(it) if it.is_public => {
                    found.extend(it.moves.iter().map(|it| Some(it.0)))
                }
                Node::Decision(it) => left.extend(it.moves.iter().map(|it| it.1)),
                &Node::Goto { place, .. } if met.insert(place) => left.push(states.unfold(place)?),
                Node::Goto { .. } | Node::Finish(_) => {}
            }
        }
        self.account.charge(SET_BYTES + FIRST_BYTES * found.len())?;
        Ok(self.known.entry((place, side)).or_insert(Arc::new(found)).clone())
    }
}
