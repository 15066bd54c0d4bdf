//! The true states of a game, which no player need know. The interpreter unfolds each position once.
//!
//! Sides and values are those of the position at which a round began, whoever has the first seat later.

use std::sync::Arc;

use bestchance_lang::program::{
    Choose, Chooser, DecisionId, Players, Position, Program, Statement,
};
use bestchance_lang::{Ending, Event, Fault, LegalMove, Played, Step, Unfolder, Value};
use bestchance_solver::{Account, Budget, Fraction, Halt, Limit, Measure, Owner, Side};
use foldhash::HashMap;

use super::label::{LabelId, Labels, Sort};

pub(crate) type NodeId = u32;
pub(crate) type PlaceId = u32;

/// A position, and who sits where.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// The position.
    pub position: Position,
    /// Whether the players have each other's seats.
    pub is_swapped: bool,
}

#[derive(Debug)]
pub(crate) enum Node {
    /// Nobody sees which branch is taken.
    Roll(Vec<(Fraction, NodeId)>),
    /// The sides of the `audience` see `label`. The rules call it `name`, unless that is empty.
    Seen {
        label: LabelId,
        audience: [bool; 2],
        name: Arc<str>,
        next: NodeId,
    },
    Decision(Box<Choice>),
    /// The game ends, and this is added to its value.
    Finish(Fraction),
    Goto {
        score: Fraction,
        place: PlaceId,
    },
}

/// A decision, in one true state.
#[derive(Debug)]
pub struct Choice {
    pub(crate) place: PlaceId,
    /// The `choose`.
    pub id: DecisionId,
    /// The named rolls and the moves' arguments in its scope.
    pub seen: Vec<Value>,
    /// The legal moves.
    pub legal: Vec<LegalMove>,
    pub(crate) side: Side,
    /// Whether the other side sees the move as it is made.
    pub(crate) is_public: bool,
    /// The label of each legal move, and where it leads.
    pub(crate) moves: Vec<(LabelId, NodeId)>,
    /// The earlier moves of this turn that were kept secret.
    pub(crate) secrets: Arc<[LabelId]>,
}

/// A node that is still to be written.
struct Pending {
    node: NodeId,
    secrets: Arc<[LabelId]>,
    /// The first move of a `both choose`, which is shown with the second.
    sealed: Option<LabelId>,
}

pub(crate) struct States {
    pub program: Arc<Program>,
    pub labels: Labels,
    unfolder: Unfolder,
    nodes: Vec<Node>,
    /// Each with its first node, once it is unfolded.
    places: Vec<(Place, Option<NodeId>)>,
    place_ids: HashMap<Place, PlaceId>,
    account: Account,
}

/// The `choose` of this `id` in `block`.
fn find(block: &[Statement], id: DecisionId) -> Option<&Choose> {
    block.iter().find_map(|statement| match statement {
        Statement::Choose(choose) if choose.decision == id => Some(choose),
        _ => statement.blocks().into_iter().find_map(|inner| find(inner, id)),
    })
}

impl States {
    pub fn new(program: &Arc<Program>, budget: &Budget) -> Self {
        Self {
            program: program.clone(),
            labels: Labels::new(budget),
            unfolder: Unfolder::new(program.clone(), budget),
            nodes: Vec::new(),
            places: Vec::new(),
            place_ids: HashMap::default(),
            account: budget.account(),
        }
    }

    pub fn budget(&self) -> &Budget {
        self.account.budget()
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    /// The node `id`, which is a decision.
    pub fn choice(&self, id: NodeId) -> &Choice {
        let Node::Decision(choice) = self.node(id) else { unreachable!("it is a decision") };
        choice
    }

    /// What the rules call the value that the node `id` shows. That may be empty.
    pub fn name(&self, id: NodeId) -> &str {
        if let Node::Seen { name, .. } = self.node(id) { name } else { "" }
    }

    pub fn place(&self, id: PlaceId) -> &Place {
        &self.places[id as usize].0
    }

    pub fn places(&self) -> usize {
        self.places.len()
    }

    /// The sum of the two players' values.
    pub fn total(&self) -> Fraction {
        u8::from(self.program.objective.measure == Measure::Chance).into()
    }

    pub fn place_id(&mut self, place: Place) -> Result<PlaceId, Limit> {
        const BYTES_EACH: usize = 200;
        if let Some(&id) = self.place_ids.get(&place) {
            return Ok(id);
        }
        self.account.charge(BYTES_EACH + 2 * size_of_val(&place.position.fields[..]))?;
        self.place_ids.insert(place.clone(), self.places.len() as PlaceId);
        self.places.push((place, None));
        Ok(self.places.len() as PlaceId - 1)
    }

    /// The first node of the turn at `place`, if that has been unfolded.
    pub fn unfolded(&self, place: PlaceId) -> Option<NodeId> {
        self.places[place as usize].1
    }

    /// The first node of the turn at `place`.
    pub fn unfold(&mut self, place: PlaceId) -> Result<NodeId, Halt<Fault>> {
        if let Some(root) = self.unfolded(place) {
            return Ok(root);
        }
        let (position, mut scratch) = (self.place(place).position.clone(), self.budget().account());
        let events = self.unfolder.watch(&position, &mut scratch)?;
        self.account.charge(scratch.held())?;
        let root = self.add(Node::Finish(Fraction::ZERO))?;
        let mut pending = vec![Pending { node: root, secrets: [].into(), sealed: None }];
        for event in events {
            let own = pending.pop().expect("each event starts a branch");
            let first = pending.len();
            self.nodes[own.node as usize] = self.read(event, place, &own, &mut pending)?;
            pending[first..].reverse();
        }
        self.places[place as usize].1 = Some(root);
        Ok(root)
    }

    fn add(&mut self, node: Node) -> Result<NodeId, Limit> {
        self.account.reserve(&mut self.nodes, 1)?;
        self.nodes.push(node);
        NodeId::try_from(self.nodes.len() - 1).map_err(|_| Limit::Memory)
    }

    /// Adds a branch that is like `own` to `pending`.
    fn branch(&mut self, own: &Pending, pending: &mut Vec<Pending>) -> Result<NodeId, Limit> {
        let node = self.add(Node::Finish(Fraction::ZERO))?;
        pending.push(Pending { node, secrets: own.secrets.clone(), sealed: None });
        Ok(node)
    }

    fn read(
        &mut self,
        event: Event,
        place: PlaceId,
        own: &Pending,
        pending: &mut Vec<Pending>,
    ) -> Result<Node, Limit> {
        let is_swapped = self.place(place).is_swapped;
        let chances = match event {
            Event::Seen(seen) => {
                let (mut audience, name) = (seen.audience, seen.name.clone());
                audience.rotate_left(is_swapped.into());
                let label = self.labels.of_seen(seen)?;
                return Ok(Node::Seen { label, audience, name, next: self.branch(own, pending)? });
            }
            Event::Step(Step::End(played), _) => return self.ending(played, is_swapped),
            Event::Step(Step::Decision { id, seen, .. }, legal) => {
                let decision = &self.program.decisions[id.0];
                let is_low = (decision.owner == Owner::Minimiser) != is_swapped;
                let side = Side::BOTH[usize::from(is_low)];
                let is_public = decision.chooser.is_none() && !decision.is_secret;
                let (moves, secrets) = (Vec::new(), own.secrets.clone());
                let mut choice = Choice { place, id, seen, legal, side, is_public, moves, secrets };
                choice.moves = self.moves(&choice, own, pending)?;
                return Ok(Node::Decision(Box::new(choice)));
            }
            Event::Step(Step::Die(faces), _) => vec![Fraction::ONE / Fraction::from(faces); faces],
            Event::Step(Step::Roll(chances), _) => chances.to_vec(),
        };
        let each = chances.into_iter().map(|chance| Ok((chance, self.branch(own, pending)?)));
        each.collect::<Result<_, _>>().map(Node::Roll)
    }

    fn ending(
        &mut self,
        Played { score, ending }: Played,
        is_swapped: bool,
    ) -> Result<Node, Limit> {
        let score = if is_swapped { -score } else { score };
        let (position, is_swapped) = match ending {
            Ending::Finish(payoff) if is_swapped => {
                return Ok(Node::Finish(score + self.total() - payoff));
            }
            Ending::Finish(payoff) => return Ok(Node::Finish(score + payoff)),
            Ending::Goto(position) => (position, is_swapped),
            Ending::Pass(position) => (position, !is_swapped),
        };
        Ok(Node::Goto { score, place: self.place_id(Place { position, is_swapped })? })
    }

    fn moves(
        &mut self,
        choice: &Choice,
        own: &Pending,
        pending: &mut Vec<Pending>,
    ) -> Result<Vec<(LabelId, NodeId)>, Limit> {
        let program = self.program.clone();
        let rule = program.rule(self.place(choice.place).position.rule);
        let families = &find(&rule.body, choice.id).expect("a decision is in its rule").moves;
        let decision = &program.decisions[choice.id.0];
        let is_first = match (&decision.chooser, &program.players) {
            (Some(Chooser::Side(name)), Players::Sides([(first, _), _])) => name == first,
            (chooser, _) => *chooser == Some(Chooser::ToMove),
        };
        let each = choice.legal.iter().map(|legal| {
            let family = families.iter().find(|it| it.name == legal.name).expect("it is a move");
            let declared = || family.arguments.iter().map(|id| &rule.locals[id.0]);
            let label = self.labels.of_move(Sort::Move(choice.side), legal, declared())?;
            let mut next = self.branch(own, pending)?;
            let branch = pending.last_mut().expect("it has just been added");
            if decision.is_secret {
                branch.secrets = own.secrets.iter().copied().chain([label]).collect();
            }
            if decision.is_secret || choice.is_public {
                return Ok((label, next));
            }
            match own.sealed {
                None => branch.sealed = Some(label),
                Some(other) => {
                    for label in if is_first { [other, label] } else { [label, other] } {
                        next = self.add(Node::Seen {
                            label,
                            audience: [true; 2],
                            name: "".into(),
                            next,
                        })?;
                    }
                }
            }
            Ok((self.labels.of_move(Sort::Sealed(choice.side), legal, declared())?, next))
        });
        each.collect()
    }
}
