//! One turn, with the moves and named rolls that lead to each of its nodes.

use std::sync::Arc;

use bestchance_compiler::{Compiled, Note, Remark};
use bestchance_lang::program::{self, DecisionId, Local, LocalId, Position, RuleId};
use bestchance_lang::{
    Diagnostic, Fault, Given, GivenKind, LegalMove, Name, Program, Type, Value, listing, suggest,
};
use bestchance_saved::Sight;
use bestchance_solver::{Budget, Game, Halt, Kind, NodeId, Ratio, Side, Tape};

pub(crate) struct Turn {
    pub key: Vec<u64>,
    pub position: Position,
    pub tape: Tape,
    program: Arc<Program>,
    notes: Vec<Note>,
}

/// A decision within a turn, and the values of what it sees.
#[derive(Clone)]
pub(crate) struct Sighted {
    pub node: NodeId,
    seen: Vec<(LocalId, Value)>,
    earlier_moves: usize,
}

/// One side's part in a decision.
pub(crate) struct Seat {
    pub node: NodeId,
    pub side: Side,
    /// The node whose branches are its moves.
    pub fork: NodeId,
    /// What a saved solution calls it.
    pub sight: Sight,
    /// What the decision sees, in the order in which the rules declare it.
    pub seen: Vec<(LocalId, Value)>,
}

impl Turn {
    /// The turn at `key`, as far as it can be written, and why it stops there if it does.
    pub fn describe(
        game: &mut Compiled,
        key: &[u64],
        budget: &Budget,
    ) -> (Self, Result<(), Halt<Fault>>) {
        let mut turn = Self::blank(game, budget);
        let result = turn.rewrite(game, key, true).map(drop);
        (turn, result)
    }

    /// The same, with every named roll, to tell the ways through it. The solver's plays do not fit its nodes.
    pub fn describe_fully(
        game: &mut Compiled,
        key: &[u64],
        budget: &Budget,
    ) -> (Self, Result<(), Halt<Fault>>) {
        let mut turn =
            Self { key: key.to_vec(), position: game.position(key), ..Self::blank(game, budget) };
        let result = game.describe_fully(key, &mut turn.tape, &mut turn.notes).map(drop);
        (turn, result)
    }

    /// Room for the turns of `game`.
    pub fn blank(game: &Compiled, budget: &Budget) -> Self {
        Self {
            key: vec![0; game.key_words()],
            position: Position { rule: RuleId(0), fields: Vec::new() },
            tape: Tape::new(game.key_words(), budget),
            program: game.program().clone(),
            notes: Vec::new(),
        }
    }

    /// Makes this the turn at `key`, and gives its [run](bestchance_solver::Game::expand). It is quicker without the names of
    /// its moves and rolls, which tell its [seats](Self::seats) apart.
    pub fn rewrite(
        &mut self,
        game: &mut Compiled,
        key: &[u64],
        needs_names: bool,
    ) -> Result<u64, Halt<Fault>> {
        self.key.copy_from_slice(key);
        self.tape.set_end(NodeId(0));
        game.read_position(key, &mut self.position);
        self.notes.clear();
        match needs_names {
            true => game.describe(key, &mut self.tape, &mut self.notes),
            false => game.expand_whole(key, &mut self.tape),
        }
    }

    /// Makes this the turn at `key`, which lies in the same run, but leaves the keys of its successors as they
    /// were. It does nothing and gives false if a move's argument or what a decision sees may differ.
    pub fn move_along(&mut self, game: &Compiled, key: &[u64]) -> bool {
        let is_same = self.notes.iter().all(|note| match note.remark {
            Remark::Argument(..) => false,
            Remark::Roll(id, _) => !self.program.decisions.iter().any(|it| it.seen.contains(&id)),
            _ => true,
        });
        if is_same {
            self.key.copy_from_slice(key);
            game.read_position(key, &mut self.position);
        }
        is_same
    }

    pub fn local(&self, id: LocalId) -> &Local {
        &self.program.rule(self.position.rule).locals[id.0]
    }

    fn binding(&self, id: LocalId, value: &Value) -> String {
        format!("{}={}", self.local(id).name, value.show(&self.local(id).ty))
    }

    /// Calls `visit` on each node, and on the tape's end, with the events on the way to it.
    fn walk(&self, mut visit: impl FnMut(NodeId, &[&Remark])) {
        let (mut events, mut forks) = (Vec::new(), Vec::new());
        let mut notes = self.notes.iter().peekable();
        for node in self.tape.nodes().chain([self.tape.end()]) {
            while let Some(note) = notes.next_if(|note| note.node <= node) {
                events.push(&note.remark);
            }
            visit(node, &events);
            match (node < self.tape.end()).then(|| self.tape.kind(node)) {
                None | Some(Kind::Score) => continue,
                Some(Kind::Close) => drop(forks.pop()),
                Some(kind) if kind.has_branches() => forks.push(events.len()),
                Some(_) => {}
            }
            events.truncate(forks.last().copied().unwrap_or(0));
        }
    }

    /// The moves and named rolls among `events`, such as `attack(stack=2)` and `kills=1`.
    fn phrases<'r>(&self, events: impl IntoIterator<Item = &'r Remark>) -> Vec<String> {
        let mut phrases: Vec<String> = Vec::new();
        for event in events {
            match (event, phrases.last_mut()) {
                (Remark::Move(name), _) => phrases.push(name.to_string()),
                (Remark::Argument(id, value), Some(last)) => {
                    let opening = if last.ends_with(')') { ", " } else { "(" };
                    let before = last.strip_suffix(')').unwrap_or(last);
                    *last = format!("{before}{opening}{})", self.binding(*id, value));
                }
                (Remark::Argument(id, value) | Remark::Roll(id, value), _) => {
                    phrases.push(self.binding(*id, value));
                }
                (Remark::FinalField(..), _) => {}
            }
        }
        phrases
    }

    /// The moves and named rolls that lead to `target`, which may be the tape's end.
    pub fn way_to(&self, target: NodeId) -> Vec<String> {
        let mut way = Vec::new();
        self.walk(|node, events| {
            if node == target {
                way = self.phrases(events.iter().copied());
            }
        });
        way
    }

    /// The moves and named rolls that lead on from `from` to each of `targets`, which lie in its
    /// tree, in order.
    pub fn ways_from(&self, from: NodeId, targets: &[NodeId]) -> Vec<Vec<String>> {
        let (mut ways, mut earlier) = (Vec::new(), 0);
        self.walk(|node, events| {
            if node == from {
                // A move ends with its arguments, and a roll that only has one result may follow.
                let is_move = |it: &&Remark| matches!(it, Remark::Move(_) | Remark::Argument(..));
                earlier = events.iter().rposition(is_move).map_or(0, |last| last + 1);
            }
            if targets.get(ways.len()) == Some(&node) {
                ways.push(self.phrases(events[earlier..].iter().copied()));
            }
        });
        ways
    }

    /// The ends that the rules give final fields for, in order, each with all the position's fields.
    pub fn final_fields(&self) -> Vec<(NodeId, Vec<Value>)> {
        let mut ends = Vec::new();
        self.walk(|node, events| {
            if node == self.tape.end() || self.tape.kind(node) != Kind::End {
                return;
            }
            let mut fields = None;
            for event in events {
                if let Remark::FinalField(LocalId(field), value) = event {
                    fields.get_or_insert_with(|| self.position.fields.clone())[*field] =
                        value.clone();
                }
            }
            ends.extend(fields.map(|fields| (node, fields)));
        });
        ends
    }

    /// The keys of the positions that the tree at `tree` leads to.
    pub fn successors(&self, tree: NodeId) -> impl Iterator<Item = &[u64]> {
        let nodes = self.tape.tree(tree).filter(|&node| self.tape.kind(node).is_successor());
        nodes.map(|node| self.tape.key(node))
    }

    /// The successors that points are scored on the way to.
    pub fn after_scoring(&self) -> Vec<NodeId> {
        let (mut found, mut forks, mut has_scored) = (Vec::new(), Vec::new(), false);
        for node in self.tape.nodes() {
            match self.tape.kind(node) {
                Kind::Score => {
                    has_scored |= self.tape.amount(node) != Ratio::ZERO;
                    continue;
                }
                Kind::Close => drop(forks.pop()),
                kind if kind.has_branches() => forks.push(has_scored),
                kind => found.extend((kind.is_successor() && has_scored).then_some(node)),
            }
            has_scored = forks.last() == Some(&true);
        }
        found
    }

    /// The name of the move whose branch starts at `node`.
    pub fn move_name(&self, node: NodeId) -> String {
        let mut remarks = self.remarks(node);
        match (remarks.next(), remarks.next()) {
            (Some(Remark::Move(name)), None | Some(Remark::Roll(..))) => String::from(&**name),
            _ => self.phrases(self.remarks(node)).into_iter().next().unwrap_or_default(),
        }
    }

    /// The same move, as the interpreter knows it.
    pub fn legal_move(&self, node: NodeId) -> LegalMove {
        let mut remarks = self.remarks(node);
        let Some(Remark::Move(name)) = remarks.next() else { unreachable!("a move starts here") };
        let arguments = remarks.map_while(|remark| match remark {
            Remark::Argument(_, value) => Some(value.clone()),
            _ => None,
        });
        LegalMove { name: name.clone(), arguments: arguments.collect() }
    }

    /// The name, the value and the type of each argument of that move.
    pub fn arguments(&self, node: NodeId) -> Vec<(Name, Value, Type)> {
        let each = self.remarks(node).skip(1).map_while(|remark| match remark {
            Remark::Argument(id, value) => Some((self.local(*id), value.clone())),
            _ => None,
        });
        each.map(|(local, value)| (local.name.clone(), value, local.ty.clone())).collect()
    }

    fn remarks(&self, node: NodeId) -> impl Iterator<Item = &Remark> {
        let first = self.notes.partition_point(|note| note.node < node);
        self.notes[first..].iter().take_while(move |it| it.node == node).map(|it| &it.remark)
    }

    /// The one of `seats` at which the interpreter asks for the decision `id`, having `seen` this.
    pub fn seat_of<'s>(&self, seats: &'s [Seat], id: DecisionId, seen: &[Value]) -> &'s Seat {
        let is_it = |seat: &&Seat| {
            self.tape.tag(seat.fork) == id.0 as u64 && seat.seen.iter().map(|it| &it.1).eq(seen)
        };
        seats.iter().find(is_it).expect("the interpreter and the compiler meet the same decisions")
    }

    /// The decision that is the one at `node` of `other`, which is this turn written in another way.
    pub fn match_for(&self, other: &Self, node: NodeId) -> NodeId {
        let sight = other.seats().into_iter().find(|seat| seat.node == node).map(|seat| seat.sight);
        let own = self.seats().into_iter().find(|seat| Some(&seat.sight) == sight.as_ref());
        own.expect("every way to write a turn has the same decisions").node
    }

    /// The trees after the moves of `side` at the decision `node`: for each move, one for each
    /// hidden move of the other side, or else just one.
    pub fn entries(&self, node: NodeId, side: Side) -> Vec<Vec<NodeId>> {
        let rows = self.tape.branches(node).into_iter();
        if self.tape.kind(node) != Kind::Together {
            return rows.map(|row| vec![row]).collect();
        }
        let rows: Vec<_> = rows.map(|row| self.tape.branches(row)).collect();
        let column = |place: usize| rows.iter().map(|row| row[place]).collect();
        if side == Side::Maximiser { rows } else { (0..rows[0].len()).map(column).collect() }
    }

    /// The `choose` of the decision at `node`.
    pub fn decision(&self, node: NodeId) -> &program::Decision {
        &self.program.decisions[self.tape.tag(node) as usize]
    }

    /// Calls `visit` on every decision of the turn.
    fn for_each_decision(&self, mut visit: impl FnMut(Sighted)) {
        self.walk(|node, events| {
            if node == self.tape.end() || !self.tape.kind(node).is_decision() {
                return;
            }
            let program::Decision { seen: visible, chooser, .. } = self.decision(node);
            // The rows of a matrix are part of its one decision.
            if chooser.is_some() && self.tape.kind(node) != Kind::Together {
                return;
            }
            let seen = events.iter().filter_map(|event| match event {
                Remark::Argument(id, value) | Remark::Roll(id, value) if visible.contains(id) => {
                    Some((*id, value.clone()))
                }
                _ => None,
            });
            let earlier_moves =
                events.iter().filter(|event| matches!(event, Remark::Move(_))).count();
            visit(Sighted { node, seen: seen.collect(), earlier_moves });
        });
    }

    /// Each side's part in every decision of the turn, by node and then by side.
    pub fn seats(&self) -> Vec<Seat> {
        let mut seats = Vec::new();
        self.for_each_decision(|Sighted { node, mut seen, .. }| {
            seen.sort_by_key(|(id, _)| *id);
            let mut add = |side, fork| {
                let sight = Sight::of(self.decision(fork), seen.iter().map(|(_, value)| value));
                seats.push(Seat { node, side, fork, sight, seen: seen.clone() });
            };
            match self.tape.kind(node) {
                Kind::Maximise => add(Side::Maximiser, node),
                Kind::Minimise => add(Side::Minimiser, node),
                _ => {
                    add(Side::Maximiser, node);
                    add(Side::Minimiser, self.tape.next(node));
                }
            }
        });
        seats
    }

    /// Adds `decision` to `found`, unless that has `most` already or has the same decision.
    fn add_distinct(&self, found: &mut Vec<Sighted>, decision: Sighted, most: usize) {
        let same = |other: &Sighted| {
            self.tape.tag(other.node) == self.tape.tag(decision.node) && other.seen == decision.seen
        };
        if found.len() < most && !found.iter().any(same) {
            found.push(decision);
        }
    }

    /// Up to `most` of the decisions that no move of this turn comes before.
    pub fn first_decisions(&self, most: usize) -> Vec<Sighted> {
        let mut found = Vec::new();
        self.for_each_decision(|decision| {
            if decision.earlier_moves == 0 {
                self.add_distinct(&mut found, decision, most);
            }
        });
        found
    }

    /// The `Goto` nodes that no move of this turn comes before.
    pub fn first_gotos(&self) -> Vec<NodeId> {
        let mut gotos = Vec::new();
        self.walk(|node, events| {
            let is_goto = node < self.tape.end() && self.tape.kind(node) == Kind::Goto;
            if is_goto && !events.iter().any(|event| matches!(event, Remark::Move(_))) {
                gotos.push(node);
            }
        });
        gotos
    }

    /// A decision as `--at` names it.
    pub fn place(&self, decision: &Sighted) -> String {
        self.place_seeing(&decision.seen)
    }

    pub fn place_seeing(&self, seen: &[(LocalId, Value)]) -> String {
        let seen = seen.iter().map(|(id, value)| format!(" {}", self.binding(*id, value)));
        self.program.show(&self.position) + &seen.collect::<String>()
    }

    /// The earliest decision that sees `wanted`, if there is just one.
    pub fn decision_seeing(&self, wanted: &[(Name, Given)]) -> Result<Sighted, Diagnostic> {
        const SHOWN: usize = 4;
        let (mut found, mut others): (Vec<Sighted>, _) = (Vec::new(), Vec::new());
        self.for_each_decision(|decision| {
            let earliest = found.first().map_or(usize::MAX, |other| other.earlier_moves);
            if !wanted.iter().all(|(name, given)| self.sees(&decision, name, given)) {
                return self.add_distinct(&mut others, decision, SHOWN);
            }
            if decision.earlier_moves < earliest {
                found.clear();
            }
            if decision.earlier_moves <= earliest {
                self.add_distinct(&mut found, decision, SHOWN);
            }
        });
        let position = self.program.show(&self.position);
        let (message, examples) = match found.len() {
            1 => return Ok(found.remove(0)),
            0 => (format!("no decision at {position} sees this"), others),
            _ => (format!("several decisions at {position} see this"), found),
        };
        let places: Vec<_> = examples.iter().map(|decision| self.place(decision)).collect();
        let names =
            examples.iter().flat_map(|each| &each.seen).map(|(id, _)| &*self.local(*id).name);
        let misspelled =
            wanted.iter().find(|(name, _)| names.clone().all(|known| known != &**name));
        let blamed = &misspelled.unwrap_or(&wanted[0]).1;
        Err(Diagnostic::at(blamed.span, message)
            .note(format!(
                "decisions there include: {}",
                listing(places.iter().map(String::as_str), "and")
            ))
            .maybe_help(misspelled.and_then(|(name, _)| suggest(name, names)))
            .within(&blamed.source))
    }

    fn sees(&self, decision: &Sighted, name: &Name, given: &Given) -> bool {
        let mut latest_first = decision.seen.iter().rev();
        latest_first.find(|(id, _)| self.local(*id).name == *name).is_some_and(|(id, value)| {
            let ty = &self.local(*id).ty;
            match (value.record_name(ty), &given.kind) {
                (Some(own), GivenKind::Text(_)) => given.fit(&Type::Text, name).as_ref() == Ok(own),
                _ => given.fit(ty, name).as_ref() == Ok(value),
            }
        })
    }
}
