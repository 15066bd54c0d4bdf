//! Writes the turns of a component out as a graph.
//!
//! `Pass` puts the players in each other's seats, so a position has a node for each way round in
//! which play meets it. Nodes are numbered breadth first from the least key. The graph, and with
//! it the strategy, is therefore the same wherever the search came in.

use std::ops::Range;

use foldhash::HashMap;

use super::graph::{Forever, Graph, NONE, Node, Role, Size};
use super::residues::Shadow;
use super::site::{Site, leads_inside, member_after};
use crate::budget::{Account, Limit};
use crate::model::duplicates::Duplicates;
use crate::model::fraction::{Fraction, Ratio};
use crate::model::game::{Endless, Halt, Side};
use crate::model::tape::{Kind, NodeId, Tape};
use crate::number::Ordered;
use crate::number::real::{Grain, Real};
use crate::number::residue::Residue;
use crate::number::worth::Worth;

/// A decision of the graph, and a place that it comes from.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub member: u32,
    pub is_swapped: bool,
    /// How many decisions of the turn come before it.
    pub offset: u32,
    pub node: Node,
}

pub(super) struct Written<N> {
    pub graph: Graph<N>,
    /// For each member, its node as it is and with the seats swapped, or `NONE`.
    pub roots: Vec<[Node; 2]>,
    pub origins: Vec<Origin>,
    /// For each roll and exit, if values carry residues.
    pub shadows: Vec<Shadow>,
    /// Whether these numbers can hold every weight and reward to within one rounding.
    pub is_faithful: bool,
    /// Pays for the graph, and for the copies and tables that solving it takes.
    _account: Account,
}

/// The graph of the component at `site`.
pub(super) fn write<N: Real, A: Ordered>(
    site: &mut Site<A>,
    digits: usize,
) -> Result<Written<N>, Halt<()>> {
    let (objective, members) = (site.game.objective(), site.members);
    let worth =
        |halves: u8| Forever::Worth(N::near(&(Fraction::from(halves) / Fraction::from(2)), digits));
    let forever = match objective.endless {
        Endless::Zero => worth(0),
        Endless::Total => Forever::Total,
        Endless::Half => worth(1),
        Endless::One => worth(2),
        Endless::Infinite => Forever::BarredFor(Side::Minimiser),
        Endless::MinusInfinite => Forever::BarredFor(Side::Maximiser),
    };
    let room = Size { nodes: (4 * members).min(1 << 12), edges: (8 * members).min(1 << 13) };
    let mut writer = Writer {
        graph: Graph::new(forever, objective, Grain::new(digits), room),
        roots: vec![[NONE; 2]; members],
        waiting: Vec::with_capacity(members),
        origins: Vec::with_capacity(members),
        shadows: Vec::new(),
        is_faithful: true,
        is_cut_short: false,
        edges: Vec::new(),
        duplicates: Duplicates::default(),
        twin_nodes: HashMap::default(),
        member: 0,
        is_swapped: false,
    };
    let least = (0..members).min_by_key(|&member| site.key(member)).expect("it has a member");
    writer.root(least, false);
    let mut account = site.budget.account();
    let mut tape = Tape::new(site.game.key_words(), site.budget);
    let (mut next, mut checked) = (0, 0);
    while let Some(&(member, is_swapped)) = writer.waiting.get(next) {
        next += 1;
        site.write_turn(member as usize, &mut tape)?;
        (writer.member, writer.is_swapped) = (member, is_swapped);
        writer.turn(site, &tape);
        if writer.is_cut_short {
            return Err(site.budget.check_time().err().unwrap_or(Limit::Time).into());
        }
        let bytes = bytes::<N>(writer.graph.size(), digits) + 2 * size_of_val(&writer.origins[..]);
        if bytes > checked + (1 << 18) {
            checked = bytes;
            site.budget.check_time()?;
            account.charge(bytes - account.held())?;
            // Simplifying a graph adds nodes and edges, whose numbers must fit as well.
            if writer.graph.size().edges > NONE as usize / 8 {
                return Err(Limit::Memory.into());
            }
        }
    }
    let Writer { graph, roots, origins, shadows, is_faithful, .. } = writer;
    Ok(Written { graph, roots, origins, shadows, is_faithful, _account: account })
}

/// About the most memory that solving a graph of `size` takes, its equations aside.
fn bytes<N: Real>(size: Size, digits: usize) -> usize {
    let number = size_of::<N>() + if digits > 128 || N::IS_EXACT { 48 + digits / 8 } else { 0 };
    size.nodes * (120 + 10 * number) + size.edges * (24 + 4 * number)
}

struct Writer<N> {
    graph: Graph<N>,
    roots: Vec<[Node; 2]>,
    /// Members and their seats, in the order of their nodes.
    waiting: Vec<(u32, bool)>,
    origins: Vec<Origin>,
    shadows: Vec<Shadow>,
    is_faithful: bool,
    /// Whether time ran out while an exit was valued.
    is_cut_short: bool,
    /// The edges of the nodes that are being written.
    edges: Vec<(Node, N)>,
    duplicates: Duplicates,
    /// For the first of each set of twins: its node, and the origins within its tree.
    twin_nodes: HashMap<NodeId, (Node, Range<usize>)>,
    member: u32,
    is_swapped: bool,
}

impl<N: Real> Writer<N> {
    fn root(&mut self, member: usize, is_swapped: bool) -> Node {
        let root = &mut self.roots[member][usize::from(is_swapped)];
        if *root == NONE {
            *root = self.graph.add_node();
            self.waiting.push((member as u32, is_swapped));
        }
        *root
    }

    fn turn<A: Ordered>(&mut self, site: &mut Site<A>, tape: &Tape) {
        self.duplicates.clear();
        if !self.twin_nodes.is_empty() {
            self.twin_nodes.clear();
        }
        let root = self.roots[self.member as usize][usize::from(self.is_swapped)];
        match self.inner(site, tape, &mut NodeId(0), Some(root)) {
            Some(node) if node != root || !tape.kind(NodeId(0)).has_branches() => {
                self.graph.set_pick(root, Side::Maximiser, [node]);
            }
            _ => {}
        }
    }

    /// Writes the tree at `at`, and moves past it. It writes nothing if the tree leads to no member.
    /// A roll or a decision goes into the node `root`, if that is given.
    fn inner<A: Ordered>(
        &mut self,
        site: &mut Site<A>,
        tape: &Tape,
        at: &mut NodeId,
        root: Option<Node>,
    ) -> Option<Node> {
        let (start, kind) = (*at, tape.kind(*at));
        *at = tape.next(start);
        match kind {
            Kind::Goto | Kind::Pass => {
                let member = member_after(tape, start)?;
                Some(self.root(member, self.is_swapped != (kind == Kind::Pass)))
            }
            Kind::End | Kind::Close => None,
            Kind::Score => {
                let rest = self.inner(site, tape, at, None)?;
                let is_roll = tape.kind(tape.next(start)) == Kind::Roll;
                Some(self.score(site, tape.amount(start), rest, is_roll))
            }
            _ => self.fork(site, tape, start, at, root),
        }
    }

    fn number<A: Ordered>(&mut self, site: &Site<A>, name: Ratio) -> N {
        let number = N::named(name, site.game.fractions(), self.graph.grain.digits);
        self.is_faithful &= number.size() > N::least_in_full();
        number
    }

    /// A node that scores `amount` on the way to `rest`. A roll just written can do that itself.
    fn score<A: Ordered>(
        &mut self,
        site: &Site<A>,
        amount: Ratio,
        rest: Node,
        is_roll: bool,
    ) -> Node {
        if amount == Ratio::ZERO {
            return rest;
        }
        let (mut node, reward, is_swapped) = (rest, self.number(site, amount), self.is_swapped);
        if !is_roll {
            node = self.graph.add_node();
            self.graph.set(node, Role::Mean, [(rest, self.graph.grain.whole(1))]);
        }
        self.graph.set_reward(node, if is_swapped { N::zero().minus(&reward) } else { reward });
        if let Some(prime) = site.backup.arithmetic().prime() {
            let [amount, one] =
                [amount, Ratio::ONE].map(|it| prime.named(it, site.game.fractions()));
            let shadow = if is_roll {
                &mut self.shadows[node as usize]
            } else {
                self.shade(node, vec![one])
            };
            shadow.amount = if is_swapped { Residue::ZERO.minus(amount) } else { amount };
        }
        node
    }

    /// Writes the roll or decision at `start`, whose branches begin at `at`.
    fn fork<A: Ordered>(
        &mut self,
        site: &mut Site<A>,
        tape: &Tape,
        start: NodeId,
        at: &mut NodeId,
        root: Option<Node>,
    ) -> Option<Node> {
        let kind = tape.kind(start);
        let may_have_twin = kind.is_decision() && root.is_none();
        if may_have_twin {
            if !leads_inside(tape, start) {
                *at = tape.after_tree(start);
                return None;
            }
            let first = self.duplicates.first(tape, start);
            if let Some((node, origins)) = self.twin_nodes.get(&first).cloned() {
                // Each twin gets its own plays, as a turn without afterstates may have more twins.
                let shift =
                    self.duplicates.number(tape, start) - self.duplicates.number(tape, first);
                for place in origins {
                    let origin = self.origins[place];
                    self.origins.push(Origin { offset: origin.offset + shift, ..origin });
                }
                *at = tape.after_tree(start);
                return Some(node);
            }
        }
        let (size, first_edge, first_origin) =
            (self.graph.size(), self.edges.len(), self.origins.len());
        let (mut leads_inside, mut rows) = (false, 0);
        if kind == Kind::Together {
            while tape.kind(*at) != Kind::Close {
                (*at, rows) = (tape.next(*at), rows + 1);
                leads_inside |= self.branches(site, tape, at, false);
            }
            *at = tape.next(*at);
        } else {
            leads_inside = self.branches(site, tape, at, kind == Kind::Roll);
        }
        if !leads_inside {
            self.graph.truncate(size);
            self.edges.truncate(first_edge);
            return None;
        }
        let role = match (kind, self.is_swapped) {
            (Kind::Roll, _) => Role::Mean,
            (Kind::Together, _) => self.arrange_matrix(first_edge, rows),
            (Kind::Maximise, false) | (Kind::Minimise, true) => Role::Pick(Side::Maximiser),
            _ => Role::Pick(Side::Minimiser),
        };
        let node = root.unwrap_or_else(|| self.graph.add_node());
        if role != Role::Mean && self.edges.len() > first_edge + 1 {
            let (member, is_swapped) = (self.member, self.is_swapped);
            self.origins.push(Origin {
                member,
                is_swapped,
                offset: self.duplicates.number(tape, start),
                node,
            });
        }
        self.graph.set(node, role, self.edges.drain(first_edge..));
        if let Some(prime) = site.backup.arithmetic().prime().filter(|_| role == Role::Mean) {
            let weight = |branch| prime.named(tape.weight(branch), site.game.fractions());
            self.shade(node, tape.branches(start).into_iter().map(weight).collect());
        }
        if may_have_twin {
            self.twin_nodes.insert(start, (node, first_origin..self.origins.len()));
        }
        Some(node)
    }

    /// Adds an edge for each branch from `at` to a `Close`, and tells whether any leads to a member.
    fn branches<A: Ordered>(
        &mut self,
        site: &mut Site<A>,
        tape: &Tape,
        at: &mut NodeId,
        are_weighed: bool,
    ) -> bool {
        let mut leads_inside = false;
        while tape.kind(*at) != Kind::Close {
            let branch = *at;
            let inner = self.inner(site, tape, at, None);
            leads_inside |= inner.is_some();
            let target = inner.unwrap_or_else(|| self.way_out(site, tape, branch));
            let weight =
                if are_weighed { self.number(site, tape.weight(branch)) } else { N::zero() };
            self.edges.push((target, weight));
        }
        *at = tape.next(*at);
        leads_inside
    }

    /// Gives `node` a new shadow, with these `weights` and an amount of 0.
    fn shade(&mut self, node: Node, weights: Vec<Residue>) -> &mut Shadow {
        let blank = Shadow { amount: Residue::ZERO, weights: Vec::new() };
        self.shadows.resize(self.shadows.len().max(node as usize + 1), blank.clone());
        self.shadows[node as usize] = Shadow { weights, ..blank };
        &mut self.shadows[node as usize]
    }

    /// Makes the rows of the newest edges the maximiser's moves in the present seats.
    fn arrange_matrix(&mut self, first_edge: usize, rows: usize) -> Role {
        let columns = (self.edges.len() - first_edge) / rows;
        if !self.is_swapped {
            return Role::Both(columns as u32);
        }
        let entries = self.edges.split_off(first_edge);
        let turned = (0..entries.len()).map(|at| entries[at % rows * columns + at / rows].clone());
        self.edges.extend(turned);
        Role::Both(rows as u32)
    }

    /// A node for the tree at `node`, all of whose successors are solved.
    fn way_out<A: Ordered>(&mut self, site: &mut Site<A>, tape: &Tape, node: NodeId) -> Node {
        let worth = site.worth(tape, node);
        self.is_cut_short |= worth.is_none();
        match worth.unwrap_or(Worth::Infinite(Side::Minimiser)) {
            Worth::Finite(value) => {
                let value =
                    if self.is_swapped { site.backup.scalar.for_the_other(&value) } else { value };
                let (ends, digits) =
                    (site.backup.arithmetic().ends(&value), self.graph.grain.digits);
                let node = self
                    .graph
                    .add_exit(Side::BOTH.map(|side| N::of(&ends[side as usize], side, digits)));
                if site.backup.arithmetic().prime().is_some() {
                    self.shade(node, Vec::new()).amount = site.backup.arithmetic().residue(&value);
                }
                node
            }
            Worth::Infinite(side) => {
                let node = self.graph.add_node();
                self.graph.set(node, Role::Infinite(side), []);
                node
            }
        }
    }
}
