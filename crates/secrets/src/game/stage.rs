//! Writes one scene: plays each history on to the next public event, and checks that no decision gives a secret away.

use std::collections::BTreeMap;

use bestchance_lang::program::Players;
use bestchance_lang::{Diagnostic, listing};
use bestchance_solver::{Account, Fraction, Limit, Side};
use foldhash::HashMap;

use super::cut::{Cutter, Group};
use super::label::LabelId;
use super::scene::{Exit, History, Infoset, Next, Outlook, Scene, Slot, View, ViewId};
use super::states::{Choice, Node, NodeId, PlaceId, States};
use super::trail::{TrailId, Trails, side_name};
use crate::Stop;

/// About what a history takes, with its view and the entries that find it.
pub(super) const HISTORY_BYTES: usize = 200;

/// Lists by key, in the order in which the keys first came.
#[derive(Default)]
struct Piles {
    places: HashMap<u32, usize>,
    piles: Vec<(u32, Vec<History>)>,
}

impl Piles {
    fn add(&mut self, key: u32, history: History) {
        let place = *self.places.entry(key).or_insert(self.piles.len());
        if place == self.piles.len() {
            self.piles.push((key, Vec::new()));
        }
        self.piles[place].1.push(history);
    }
}

/// `histories`, with those that have the same `key` as one.
fn merged<K: Eq + std::hash::Hash>(
    histories: Vec<History>,
    key: impl Fn(&History) -> K,
) -> Vec<History> {
    let (mut places, mut kept) = (HashMap::default(), Vec::<History>::new());
    for history in histories {
        let place = *places.entry(key(&history)).or_insert(kept.len());
        match kept.get_mut(place) {
            Some(earlier) => earlier.chance += history.chance,
            None => kept.push(history),
        }
    }
    kept
}

/// A scene without its sequels, and the histories after each public event.
pub(super) type Staged = (Scene, Vec<(LabelId, Vec<History>)>);

pub(super) struct Stage<'a> {
    states: &'a mut States,
    trails: &'a mut Trails,
    /// Pays for what the scene keeps.
    account: &'a mut Account,
    draft: Draft,
}

struct Draft {
    scene: Scene,
    payoffs: BTreeMap<[Slot; 2], Fraction>,
    /// By label: the histories that have come to a public event.
    public: Piles,
    /// By place: those that have come to the end of a turn.
    arrived: Piles,
    scratch: Account,
}

impl<'a> Stage<'a> {
    pub fn new(states: &'a mut States, trails: &'a mut Trails, account: &'a mut Account) -> Self {
        let (scene, payoffs, public, arrived) = Default::default();
        let scratch = states.budget().account();
        Self { states, trails, account, draft: Draft { scene, payoffs, public, arrived, scratch } }
    }

    /// The scene that begins with `histories`, whose views are numbered from 0 without gaps.
    pub fn play(
        mut self,
        mut histories: Vec<History>,
        cutter: &mut Cutter,
    ) -> Result<Staged, Stop> {
        self.draft.scene.outlooks = [0, 1].map(|side| {
            Outlook::of_hands(histories.iter().map(|it| it.views[side] + 1).max().unwrap_or(0))
        });
        for entered in 0.. {
            if histories.is_empty() {
                break;
            }
            self.advance(histories)?;
            histories = self.enter(entered, cutter)?;
        }
        let Draft { mut scene, payoffs, public, .. } = self.draft;
        scene.payoffs = payoffs.into_iter().filter(|(_, amount)| !amount.is_zero()).collect();
        let members = scene.outlooks.iter().flat_map(|it| &it.infosets).map(|it| it.members.len());
        let views = scene.outlooks.iter().map(|it| it.views.len());
        let kept = members.chain(views).sum::<usize>() + scene.payoffs.len() + scene.exits.len();
        self.account.charge(size_of::<Scene>() + kept * HISTORY_BYTES / 2)?;
        let each = public.piles.into_iter();
        Ok((
            scene,
            each.map(|(label, all)| (label, merged(all, |it| (it.node, it.views)))).collect(),
        ))
    }

    /// Ends the round for the histories that have arrived, where it can. Gives the others, in their new turns.
    fn enter(&mut self, entered: u32, cutter: &mut Cutter) -> Result<Vec<History>, Stop> {
        let arrived = std::mem::take(&mut self.draft.arrived).piles.into_iter();
        let groups: Vec<Group> =
            arrived.map(|(place, all)| (place, merged(all, |it| it.views))).collect();
        let others = self.draft.public.piles.iter().flat_map(|(_, all)| all);
        let are_known =
            cutter.known(self.states, self.trails, &self.draft.scene, &groups, others)?;
        let mut going_on = Vec::new();
        for ((place, histories), is_known) in groups.into_iter().zip(are_known) {
            for History { views, chance, trail, .. } in histories {
                if is_known {
                    self.draft.scene.exits.push(Exit { views, chance, place, entered });
                } else {
                    self.trails.admit(self.states, trail, place)?;
                    let node = self.trails.unfold(self.states, place, trail)?;
                    going_on.push(History { node, views, chance, trail });
                }
            }
        }
        Ok(going_on)
    }

    /// Plays each of `histories` on to a public event, or to the end of its turn.
    fn advance(&mut self, mut histories: Vec<History>) -> Result<(), Stop> {
        const POLL_STEPS: u32 = 1 << 10;
        let (states, mut steps) = (&*self.states, 0u32);
        let mut walk = Walk { states, trails: self.trails, draft: &mut self.draft };
        histories.reverse();
        while let Some(history) = histories.pop() {
            if steps.is_multiple_of(POLL_STEPS) {
                states.budget().check_time()?;
            }
            steps = steps.wrapping_add(1);
            let first = histories.len();
            walk.step(history, &mut histories)?;
            histories[first..].reverse();
        }
        Ok(())
    }
}

struct Walk<'a> {
    states: &'a States,
    trails: &'a mut Trails,
    draft: &'a mut Draft,
}

impl Walk<'_> {
    /// Takes `history` past its node. What is to go further at once is added to `private`.
    fn step(&mut self, history: History, private: &mut Vec<History>) -> Result<(), Stop> {
        self.draft.scratch.charge(HISTORY_BYTES)?;
        let History { node, mut views, ref chance, trail } = history;
        match self.states.node(node) {
            Node::Roll(branches) => private.extend(branches.iter().map(|(own, node)| History {
                node: *node,
                views,
                chance: chance * own,
                trail,
            })),
            &Node::Seen { label, audience, next, .. } => {
                let trail = self.trails.extend(trail, node, 0)?;
                for side in Side::BOTH.into_iter().filter(|side| audience[*side as usize]) {
                    let fresh = self.draft.scene.outlook(side).views.len();
                    views[side as usize] = self.see(side, views[side as usize], label, trail)?;
                    let (view, name) = (views[side as usize] as usize, |it| self.states.name(it));
                    let named = &mut self.draft.scene.outlooks[side as usize].views[view].named;
                    *named = if view == fresh {
                        Some(node)
                    } else {
                        named.filter(|it| name(*it) == name(node))
                    };
                }
                let next = History { node: next, views, trail, ..history };
                if audience == [true; 2] {
                    self.draft.public.add(label, next)
                } else {
                    private.push(next)
                }
            }
            Node::Decision(choice) => self.decide(choice, &history, private)?,
            Node::Finish(amount) => self.pay(&history, amount),
            Node::Goto { score, place } => {
                self.pay(&history, score);
                self.arrive(*place, node, history)?;
            }
        }
        Ok(())
    }

    fn arrive(&mut self, place: PlaceId, node: NodeId, history: History) -> Result<(), Limit> {
        let trail = self.trails.extend(history.trail, node, 0)?;
        self.draft.arrived.add(place, History { trail, ..history });
        Ok(())
    }

    fn pay(&mut self, history: &History, amount: &Fraction) {
        if !amount.is_zero() {
            let slots = self.draft.scene.slots(history.views);
            *self.draft.payoffs.entry(slots).or_default() += &history.chance * amount;
        }
    }

    /// The view of `side` after `view`, once it has seen `label` at the end of `trail`.
    fn see(
        &mut self,
        side: Side,
        view: ViewId,
        label: LabelId,
        trail: TrailId,
    ) -> Result<ViewId, Stop> {
        let outlook = &mut self.draft.scene.outlooks[side as usize];
        match outlook.views[view as usize].next {
            Next::Decides(place) => {
                let member = outlook.infosets[place as usize].members[0].clone();
                return Err(self.turn_given_away(&member, trail));
            }
            Next::Unknown => outlook.views[view as usize].next = Next::Sees(trail),
            Next::Sees(_) => {}
        }
        let slot = outlook.slot(view);
        Ok(later(outlook, view, label, slot))
    }

    fn decide(
        &mut self,
        choice: &Choice,
        history: &History,
        private: &mut Vec<History>,
    ) -> Result<(), Stop> {
        let (own, other) = (choice.side as usize, choice.side.other());
        self.join(choice, history)?;
        self.draft.scratch.charge(choice.moves.len() * HISTORY_BYTES)?;
        for (branch, &(label, node)) in choice.moves.iter().enumerate() {
            let (trail, mut views) =
                (self.trails.extend(history.trail, history.node, branch)?, history.views);
            views[own] = self.draft.scene.outlooks[own].later[&(views[own], label)];
            if choice.is_public {
                views[other as usize] = self.see(other, views[other as usize], label, trail)?;
            }
            let next = History { node, views, chance: history.chance.clone(), trail };
            if choice.is_public { self.draft.public.add(label, next) } else { private.push(next) }
        }
        Ok(())
    }

    /// Makes `history` a member of its information set.
    fn join(&mut self, choice: &Choice, history: &History) -> Result<(), Stop> {
        let outlook = &mut self.draft.scene.outlooks[choice.side as usize];
        let (view, moves) =
            (history.views[choice.side as usize], choice.moves.iter().map(|it| it.0));
        match outlook.views[view as usize].next {
            Next::Sees(trail) => return Err(self.turn_given_away(history, trail)),
            Next::Decides(place) => {
                let is_known = |label| outlook.later.contains_key(&(view, label));
                let are_known = moves.clone().all(is_known);
                let infoset = &mut outlook.infosets[place as usize];
                if !are_known || moves.len() != infoset.moves.len() {
                    let member = infoset.members[0].clone();
                    return Err(self.moves_given_away([&member, history]));
                }
                infoset.members.push(history.clone());
            }
            Next::Unknown => {
                let first = outlook.slots;
                for label in moves.clone() {
                    later(outlook, view, label, outlook.slots);
                    outlook.slots += 1;
                }
                outlook.views[view as usize].next = Next::Decides(outlook.infosets.len() as u32);
                let members = vec![history.clone()];
                outlook.infosets.push(Infoset { view, first, moves: moves.collect(), members });
            }
        }
        Ok(())
    }

    fn leak(&self, history: &History, message: impl Fn(&str) -> String) -> Diagnostic {
        let (program, choice) = (&self.states.program, self.states.choice(history.node));
        let who = match program.players {
            Players::One => "the player".to_owned(),
            _ => format!("`{}`", side_name(program, choice.side)),
        };
        Diagnostic::at(program.decisions[choice.id.0].span, message(&who))
            .within(&program.source)
            .note("it cannot tell these two plays apart:")
    }

    fn turn_given_away(&self, deciding: &History, waiting: TrailId) -> Stop {
        let told = |trail| self.trails.told(self.states, trail);
        self.leak(deciding, |who| {
            format!("whether {who} is to move gives away what it has not seen")
        })
        .note(format!("it is to move after {}", told(deciding.trail)))
        .note(format!("it is not, before the last step of {}", told(waiting)))
        .help("`show` what decides who is to move, or let it choose in both cases")
        .into()
    }

    fn moves_given_away(&self, plays: [&History; 2]) -> Stop {
        let message =
            |who: &str| format!("the legal moves of {who} give away what it has not seen");
        let notes = plays.map(|it| {
            let moves = self.states.choice(it.node).moves.iter();
            let moves =
                listing(moves.map(|(label, _)| &*self.states.labels.get(*label).text), "or");
            format!("it may play {moves} after {}", self.trails.told(self.states, it.trail))
        });
        let error = notes.into_iter().fold(self.leak(plays[1], message), Diagnostic::note);
        error.help("`show` what decides its moves, or offer the same moves in both cases").into()
    }
}

/// The view after `view` and `label`. If it is new, it has this `slot`.
fn later(outlook: &mut Outlook, view: ViewId, label: LabelId, slot: Slot) -> ViewId {
    *outlook.later.entry((view, label)).or_insert_with(|| {
        outlook.views.push(View {
            after: Some((view, label)),
            slot,
            next: Next::Unknown,
            named: None,
        });
        outlook.views.len() as ViewId - 1
    })
}
