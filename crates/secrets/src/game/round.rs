//! A round: all play from a position that both sides know, until the game ends or they know the position again.

use bestchance_lang::Diagnostic;
use bestchance_solver::{Account, Fraction, Phase, Progress};
use foldhash::HashMap;

pub(crate) use super::cut::Cutter;
use super::label::LabelId;
use super::scene::{History, Scene, SceneId, Sequel, Size, ViewId};
use super::stage::{HISTORY_BYTES, Stage};
use super::states::{NodeId, PlaceId, States};
use super::trail::Trails;
use crate::Stop;

pub(crate) struct Round {
    pub root: PlaceId,
    /// The first is that of the root.
    pub scenes: Vec<Scene>,
    /// The places where it can end, in rising order.
    pub exits: Vec<PlaceId>,
    pub trails: Trails,
    _account: Account,
}

/// What makes two scenes the same.
type Opening = Vec<(NodeId, [ViewId; 2], Fraction)>;

/// A scene whose sequels are being written, with the events that are left, the next one last.
type Open = (SceneId, Vec<(LabelId, Vec<History>)>);

/// Numbers the views of `histories` afresh, as hands. Gives the old view of each.
fn deal(histories: &mut [History]) -> [Vec<ViewId>; 2] {
    [0, 1].map(|side| {
        let (mut hands, mut views) = (HashMap::default(), Vec::new());
        for view in histories.iter_mut().map(|it| &mut it.views[side]) {
            *view = *hands.entry(*view).or_insert_with(|| {
                views.push(*view);
                views.len() as ViewId - 1
            });
        }
        views
    })
}

impl Round {
    pub fn new(states: &mut States, cutter: &mut Cutter, root: PlaceId) -> Result<Self, Stop> {
        let budget = states.budget().clone();
        let (mut trails, mut account) = (Trails::new(root, &budget), budget.account());
        let (mut scenes, mut open) = (Vec::<Scene>::new(), Vec::<Open>::new());
        let (mut known, mut scratch) = (HashMap::<Opening, SceneId>::default(), budget.account());
        let node = trails.unfold(states, root, Trails::EMPTY)?;
        let start = History { node, views: [0; 2], chance: Fraction::ONE, trail: Trails::EMPTY };
        let mut next = Some(vec![start]);
        loop {
            if let Some(histories) = next.take() {
                let (scene, mut events) =
                    Stage::new(states, &mut trails, &mut account).play(histories, cutter)?;
                scratch.charge(events.iter().map(|it| it.1.len() * HISTORY_BYTES).sum())?;
                events.reverse();
                open.push((scenes.len() as SceneId, events));
                scenes.push(scene);
                budget.report(Progress::new(Phase::Exploring, states.places() as u64));
            }
            let Some((id, events)) = open.last_mut() else { break };
            let Some((label, mut histories)) = events.pop() else {
                measure(&mut scenes, *id);
                open.pop();
                continue;
            };
            let (views, fresh) = (deal(&mut histories), scenes.len() as SceneId);
            let opening = histories.iter().map(|it| (it.node, it.views, it.chance.clone()));
            let scene = *known.entry(opening.collect()).or_insert(fresh);
            account.charge(
                2 * size_of::<Sequel>()
                    + views.iter().map(|it| size_of_val(&it[..])).sum::<usize>(),
            )?;
            scenes[*id as usize].sequels.push(Sequel { label, scene, views, offsets: [0; 2] });
            if scene == fresh {
                next = Some(histories);
            } else if scenes[scene as usize].size.scenes == 0 {
                return Err(trails.cycle(states, histories[0].trail));
            } else {
                scratch.release(histories.len() * HISTORY_BYTES);
            }
        }
        let mut exits = Vec::from_iter(scenes.iter().flat_map(|it| &it.exits).map(|it| it.place));
        exits.sort_unstable();
        exits.dedup();
        let round = Self { root, scenes, exits, trails, _account: account };
        round.admit(states).map(|()| round)
    }

    pub fn size(&self) -> Size {
        self.scenes[0].size
    }

    /// The place among the [`exits`](Self::exits) of one of them.
    pub fn exit(&self, place: PlaceId) -> usize {
        self.exits.binary_search(&place).expect("it is an exit")
    }

    /// Fails if the tree could not be solved in the memory.
    fn admit(&self, states: &States) -> Result<(), Stop> {
        /// What a solve takes for a sequence, an information set, a scene and a slot with payoffs.
        const BYTES: [f64; 4] = [64.0, 12.0, 16.0, 4.0];
        let Size { sequences: [high, low], infosets, scenes, paid_slots, .. } = self.size();
        let counts = [high.saturating_add(low), infosets, scenes, paid_slots];
        let bytes: f64 =
            counts.into_iter().zip(BYTES).map(|(count, each)| count as f64 * each).sum();
        let (program, most) = (&states.program, states.budget().max_bytes() as f64);
        if bytes <= most && counts.iter().all(|count| *count < u64::from(u32::MAX)) {
            return Ok(());
        }
        let position = &states.place(self.root).position;
        let at_least = if counts.contains(&u64::MAX) { "over " } else { "" };
        let [infosets, scenes] = [infosets, scenes].map(bestchance_lang::with_separators);
        let amount = |bytes: f64| match bytes / 1e9 {
            size @ ..1e4 => format!("{size:.*} GB", if size < 0.1 { 3 } else { 1 }),
            size => format!("{size:.1e} GB"),
        };
        let message = format!("the round from {} is too large to solve", program.show(position));
        Err(Diagnostic::at(program.rule(position.rule).span, message)
            .within(&program.source)
            .note(format!("it has {at_least}{infosets} decisions, in {at_least}{scenes} public histories"))
            .note(format!("they need {at_least}{}, and the memory limit is {}", amount(bytes), amount(most)))
            .help("players remember every move while a secret is kept: allow fewer moves, or `show` it sooner")
            .limit()
            .into())
    }
}

/// Works out the size of the scene `id`, whose sequels have theirs.
fn measure(scenes: &mut [Scene], id: SceneId) {
    let mut size = scenes[id as usize].own_size();
    for place in 0..scenes[id as usize].sequels.len() {
        let sequel = &mut scenes[id as usize].sequels[place];
        let later = sequel.scene;
        sequel.offsets = size.sequences;
        size = size.plus(scenes[later as usize].size);
    }
    scenes[id as usize].size = size;
}
