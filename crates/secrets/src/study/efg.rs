//! The whole tree of a game in Gambit's `.efg` format, with exact chances and payoffs.

use std::collections::hash_map::Entry;
use std::fmt::Write;

use bestchance_lang::program::{Players, Position};
use bestchance_lang::{Diagnostic, with_separators};
use bestchance_solver::{Account, Fraction, Limit, Search, Side};
use foldhash::{HashMap, HashSet};

use crate::game::label::LabelId;
use crate::game::states::{Node, NodeId, Place, PlaceId, States};
use crate::game::trail::{Trails, side_name};
use crate::{Solution, Stop};

/// About what is remembered for a node.
const NODE_BYTES: usize = 64;
const CHUNK_BYTES: usize = 1 << 16;

/// A node that is still to be written, what each side knows there, and the value so far.
type Branch = (NodeId, [u32; 2], Fraction);

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "/").replace('"', "'").replace(char::is_control, " "))
}

fn branches(states: &States, node: NodeId) -> Vec<NodeId> {
    match states.node(node) {
        Node::Roll(all) => all.iter().map(|it| it.1).collect(),
        Node::Seen { next, .. } => vec![*next],
        Node::Decision(choice) => choice.moves.iter().map(|it| it.1).collect(),
        Node::Finish(_) | Node::Goto { .. } => Vec::new(),
    }
}

/// The nodes of the turn at `place` that the file has, and the place of each of its `goto`s.
fn survey(states: &mut States, place: PlaceId) -> Result<(u64, Vec<PlaceId>), Stop> {
    let root = Trails::new(place, states.budget()).unfold(states, place, Trails::EMPTY)?;
    let (mut left, mut count, mut later) = (vec![root], 0, Vec::new());
    while let Some(node) = left.pop() {
        match states.node(node) {
            Node::Goto { place, .. } => later.push(*place),
            Node::Seen { .. } => {}
            _ => count += 1,
        }
        left.extend(branches(states, node));
    }
    Ok((count, later))
}

/// How many nodes the tree from `root` has. It fails if that has no end.
fn size(states: &mut States, root: PlaceId) -> Result<u64, Stop> {
    let (mut turns, mut left) = (HashMap::default(), vec![root]);
    while let Some(place) = left.pop() {
        if let Entry::Vacant(turn) = turns.entry(place) {
            left.extend(&turn.insert(survey(states, place)?).1);
        }
    }
    let (mut search, mut sizes, mut cycle) =
        (Search::new(states.budget()), vec![0u64; states.places()], None);
    search.reset(states.places())?;
    let edges = |place: u32, done: usize| turns[&place].1[done..].iter().copied().map(Some);
    search.for_each([root].into_iter(), edges, |members, _| {
        let (place, (own, later)) = (members[0], &turns[&members[0]]);
        cycle = cycle.or((members.len() > 1 || later.contains(&place)).then_some(place));
        sizes[place as usize] =
            later.iter().fold(*own, |sum, it| sum.saturating_add(sizes[*it as usize]));
        Ok(())
    })?;
    let Some(place) = cycle else { return Ok(sizes[root as usize]) };
    Err(Diagnostic::new("an `.efg` file is a finite tree, and this game has none")
        .note(format!("play can return to {}", states.program.show(&states.place(place).position)))
        .help("put a limit on the turns")
        .into())
}

struct Writer<'a> {
    states: &'a States,
    /// For each side: what it knows after knowing one thing and seeing another. 0 is nothing.
    known: [HashMap<(u32, LabelId), u32>; 2],
    /// For each side, by what it knows: the number of its information set, and the node whose moves that has.
    infosets: [HashMap<u32, (usize, NodeId)>; 2],
    outcomes: HashMap<Fraction, usize>,
    rolls: usize,
    text: String,
    account: Account,
}

impl Solution {
    /// Gives the tree from `start`, which has been explored, to `write` in parts, for as long as that says so.
    pub fn write_efg(
        &mut self,
        start: &Position,
        write: &mut dyn FnMut(&str) -> bool,
    ) -> Result<(), Stop> {
        let root = self.states.place_id(Place { position: start.clone(), is_swapped: false })?;
        let (nodes, budget) = (size(&mut self.states, root)?, self.budget());
        if nodes > (budget.max_bytes() / NODE_BYTES) as u64 {
            let over = if nodes == u64::MAX { "over " } else { "" };
            let message = format!(
                "the tree has {over}{} nodes, which are too many to write",
                with_separators(nodes)
            );
            return Err(Diagnostic::new(message)
                .help("make the game smaller, or export its strategy as CSV")
                .limit()
                .into());
        }
        let (known, infosets, outcomes, text) = Default::default();
        let mut writer = Writer {
            states: &self.states,
            known,
            infosets,
            outcomes,
            rolls: 0,
            text,
            account: budget.account(),
        };
        let program = self.program();
        let names = Vec::from_iter(writer.sides().map(|side| quoted(side_name(program, side))));
        let title = program.source.name().rsplit(['/', '\\']).next().unwrap_or_default();
        writer.text = format!(
            "EFG 2 R {} {{ {} }}\n\"\"\n\n",
            quoted(title.trim_matches(['<', '>'])),
            names.join(" ")
        );
        let mut left =
            vec![(self.states.unfolded(root).expect("it is surveyed"), [0; 2], Fraction::ZERO)];
        while let Some(branch) = left.pop() {
            left.extend(writer.node(branch)?.into_iter().rev());
            if writer.text.len() > CHUNK_BYTES || left.is_empty() {
                budget.check_time()?;
                if !write(&std::mem::take(&mut writer.text)) {
                    break;
                }
            }
        }
        Ok(())
    }
}

impl Writer<'_> {
    /// The players, in the file's order.
    fn sides(&self) -> impl Iterator<Item = Side> + use<> {
        let program = &self.states.program;
        let first = program.first_side();
        [first, first.other()].into_iter().take(if program.players == Players::One { 1 } else { 2 })
    }

    fn learn(
        &mut self,
        mut known: [u32; 2],
        label: LabelId,
        audience: [bool; 2],
    ) -> Result<[u32; 2], Limit> {
        for side in (0..2).filter(|side| audience[*side]) {
            let fresh = self.known[side].len() as u32 + 1;
            known[side] = *self.known[side].entry((known[side], label)).or_insert(fresh);
            self.account.charge(if known[side] == fresh { NODE_BYTES / 2 } else { 0 })?;
        }
        Ok(known)
    }

    /// Writes one node, and gives its branches.
    fn node(&mut self, (node, known, total): Branch) -> Result<Vec<Branch>, Limit> {
        let states = self.states;
        Ok(match states.node(node) {
            Node::Seen { label, audience, next, .. } => {
                vec![(*next, self.learn(known, *label, *audience)?, total)]
            }
            Node::Goto { score, place } => {
                vec![(states.unfolded(*place).expect("it is surveyed"), known, total + score)]
            }
            Node::Roll(all) => {
                let shown = |next: NodeId| match states.node(next) {
                    Node::Seen { label, .. } => Some(&states.labels.get(*label).text),
                    _ => None,
                };
                let are_named =
                    HashSet::from_iter(all.iter().filter_map(|it| shown(it.1))).len() == all.len();
                let each = (1..).zip(all).map(|(number, (chance, next)): (usize, _)| {
                    let name = shown(*next)
                        .filter(|_| are_named)
                        .cloned()
                        .unwrap_or_else(|| format!("#{number}"));
                    format!("{} {chance}", quoted(&name))
                });
                self.rolls += 1;
                let _ = writeln!(
                    self.text,
                    "c \"\" {} \"\" {{ {} }} 0",
                    self.rolls,
                    Vec::from_iter(each).join(" ")
                );
                all.iter().map(|it| (it.1, known, total.clone())).collect()
            }
            Node::Decision(choice) => {
                let (own, player) = (
                    choice.side as usize,
                    1 + usize::from(choice.side != states.program.first_side()),
                );
                let fresh = (self.infosets[own].len() + 1, node);
                let (number, model) = *self.infosets[own].entry(known[own]).or_insert(fresh);
                let labels = states.choice(model).moves.iter().map(|it| it.0);
                let names =
                    Vec::from_iter(labels.clone().map(|it| quoted(&states.labels.get(it).text)));
                let _ = writeln!(
                    self.text,
                    "p \"\" {player} {number} \"{player}.{number}\" {{ {} }} 0",
                    names.join(" ")
                );
                let audience = Side::BOTH.map(|side| choice.is_public || side == choice.side);
                let each = labels.map(|label| {
                    let next = choice
                        .moves
                        .iter()
                        .find(|it| it.0 == label)
                        .expect("the rules give nothing away")
                        .1;
                    Ok((next, self.learn(known, label, audience)?, total.clone()))
                });
                each.collect::<Result<_, Limit>>()?
            }
            Node::Finish(amount) => {
                let (value, fresh) = (total + amount, self.outcomes.len() + 1);
                let gain = |side| {
                    if side == Side::Maximiser { value.clone() } else { states.total() - &value }
                };
                let payoffs =
                    Vec::from_iter(self.sides().map(|side| gain(side).to_string())).join(", ");
                let number = *self.outcomes.entry(value).or_insert(fresh);
                let _ = writeln!(self.text, "t \"\" {number} \"{payoffs}\" {{ {payoffs} }}");
                Vec::new()
            }
        })
    }
}
