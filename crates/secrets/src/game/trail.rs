//! One true play for each history, from which mistakes in the rules are told.

use bestchance_lang::program::{Players, Program};
use bestchance_lang::{Diagnostic, Fault};
use bestchance_solver::{Account, Budget, Halt, Limit, Side};

use super::label::Sort;
use super::states::{Node, NodeId, PlaceId, States};
use crate::Stop;

pub(crate) type TrailId = u32;

/// The most steps in a play of one round.
const LONGEST: u32 = 10_000;

/// A play, as the one before and the branch that it takes at a further node.
#[derive(Clone, Copy)]
struct Link {
    before: TrailId,
    node: NodeId,
    branch: u32,
    length: u32,
}

/// The plays of one round.
pub(crate) struct Trails {
    root: PlaceId,
    links: Vec<Link>,
    account: Account,
}

/// What the rules call `side`. Without names, `first` is to move when the round begins.
pub fn side_name(program: &Program, side: Side) -> &str {
    let is_first = side == program.first_side();
    match &program.players {
        Players::Sides(sides) => &sides[usize::from(!is_first)].0,
        _ if is_first => "first",
        _ => "second",
    }
}

impl Trails {
    /// The play that has not begun.
    pub const EMPTY: TrailId = 0;

    pub fn new(root: PlaceId, budget: &Budget) -> Self {
        let links = vec![Link { before: 0, node: 0, branch: 0, length: 0 }];
        Self { root, links, account: budget.account() }
    }

    pub fn extend(
        &mut self,
        before: TrailId,
        node: NodeId,
        branch: usize,
    ) -> Result<TrailId, Limit> {
        let length = self.links[before as usize].length + 1;
        self.account.reserve(&mut self.links, 1)?;
        self.links.push(Link { before, node, branch: branch as u32, length });
        TrailId::try_from(self.links.len() - 1).map_err(|_| Limit::Memory)
    }

    /// The steps of `trail`, the last first.
    fn back(&self, trail: TrailId) -> impl Iterator<Item = Link> {
        let link = |id: TrailId| (id != Self::EMPTY).then(|| self.links[id as usize]);
        std::iter::successors(link(trail), move |it| link(it.before))
    }

    /// `trail` in words, with all that is hidden in it.
    pub fn told(&self, states: &States, trail: TrailId) -> String {
        const FIRST_AND_LAST: usize = 15;
        let show = |place| states.program.show(&states.place(place).position);
        let step = |Link { node, branch, .. }| match states.node(node) {
            Node::Seen { label, name, .. } => {
                let label = states.labels.get(*label);
                let named = if name.is_empty() { String::new() } else { format!("{name}=") };
                (!matches!(label.sort, Sort::Move(_))).then(|| named + &label.text)
            }
            Node::Decision(choice) => {
                let text = &states.labels.get(choice.moves[branch as usize].0).text;
                Some(match states.program.players {
                    Players::One => text.clone(),
                    _ => format!("{}: {text}", side_name(&states.program, choice.side)),
                })
            }
            Node::Goto { place, .. } => Some(show(*place)),
            Node::Roll(_) | Node::Finish(_) => None,
        };
        let mut steps = Vec::from_iter(self.back(trail).filter_map(step).chain([show(self.root)]));
        steps.reverse();
        if steps.len() > 2 * FIRST_AND_LAST + 1 {
            steps.splice(FIRST_AND_LAST..steps.len() - FIRST_AND_LAST, ["...".to_owned()]);
        }
        steps.join(" -> ")
    }

    /// The first node of `place`, which `trail` has come to.
    pub fn unfold(
        &self,
        states: &mut States,
        place: PlaceId,
        trail: TrailId,
    ) -> Result<NodeId, Stop> {
        states.unfold(place).map_err(|halt| self.explain(states, halt, trail))
    }

    /// Puts `halt` into words. It has come after `trail`.
    pub fn explain(&self, states: &States, halt: Halt<Fault>, trail: TrailId) -> Stop {
        match halt {
            Halt::Limit(limit) => limit.into(),
            Halt::Fault(fault) => {
                let error = Diagnostic::from(fault).within(&states.program.source);
                error.note(format!("play comes here by {}", self.told(states, trail))).into()
            }
        }
    }

    /// Fails if `trail`, whose last step goes to `place`, has been there before or is too long.
    pub fn admit(&self, states: &States, trail: TrailId, place: PlaceId) -> Result<(), Stop> {
        if self.links[trail as usize].length > LONGEST {
            let message = format!("a secret is kept for more than {LONGEST} steps of play");
            return Err(self.refusal(states, trail, place, &message).limit().into());
        }
        let goes_there = |it: Link| matches!(states.node(it.node), Node::Goto { place: own, .. } if *own == place);
        match place == self.root || self.back(trail).skip(1).any(goes_there) {
            true => Err(self.cycle(states, trail)),
            false => Ok(()),
        }
    }

    /// Says that play can go round for ever, as `trail` has begun to.
    pub fn cycle(&self, states: &States, trail: TrailId) -> Stop {
        let last = self.back(trail).find_map(|it| match states.node(it.node) {
            Node::Goto { place, .. } => Some(*place),
            _ => None,
        });
        let message = "play can go round in a cycle while a secret is kept";
        self.refusal(states, trail, last.unwrap_or(self.root), message).into()
    }

    fn refusal(
        &self,
        states: &States,
        trail: TrailId,
        place: PlaceId,
        message: &str,
    ) -> Diagnostic {
        let program = &states.program;
        Diagnostic::at(program.rule(states.place(place).position.rule).span, message)
            .within(&program.source)
            .note(format!("as in {}", self.told(states, trail)))
            .help("put a limit on the turns, or `show` all that tells which position comes next")
    }
}
