//! Finds the decisions of a turn that are one and the same.
//!
//! Branches that meet again write all that follows twice. The player cannot tell the copies apart,
//! so a strategy must not either: it could stall in one, counting on the other to move on.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::tape::{Kind, NodeId, Tape};

/// The distinct decisions met so far in one turn.
#[derive(Default)]
pub(crate) struct Duplicates {
    firsts: HashTable<(u64, NodeId)>,
    /// All of its decisions, once one has been numbered.
    decisions: Vec<NodeId>,
}

impl Duplicates {
    pub fn clear(&mut self) {
        self.firsts.clear();
        self.decisions.clear();
    }

    /// How many decisions come before the one at `node`.
    pub fn number(&mut self, tape: &Tape, node: NodeId) -> u32 {
        if self.decisions.is_empty() {
            self.decisions.extend(tape.nodes().filter(|&it| tape.kind(it).is_decision()));
        }
        self.decisions.partition_point(|&other| other < node) as u32
    }

    /// The same for the [`first`](Self::first) that is like it.
    pub fn number_of_first(&mut self, tape: &Tape, node: NodeId) -> u32 {
        let first = self.first(tape, node);
        self.number(tape, first)
    }

    /// The first decision met that has the same tree as the one at `node`, which may be itself.
    pub fn first(&mut self, tape: &Tape, node: NodeId) -> NodeId {
        let mut hasher = FixedState::default().build_hasher();
        spelling(tape, node).for_each(|word| hasher.write_u64(word));
        let hash = hasher.finish();
        let is_twin = |&(own, other): &(u64, NodeId)| {
            own == hash && spelling(tape, other).eq(spelling(tape, node))
        };
        self.firsts.entry(hash, is_twin, |&(own, _)| own).or_insert((hash, node)).get().1
    }
}

/// The words that give the tree at `root` its meaning. A node's other words are left over.
fn spelling(tape: &Tape, root: NodeId) -> impl Iterator<Item = u64> {
    let (mut forks, mut after_score) = (Vec::new(), false);
    tape.tree(root).flat_map(move |node| {
        let kind = tape.kind(node);
        let is_weighed = forks.last() == Some(&Kind::Roll) && !after_score && kind != Kind::Close;
        after_score = kind == Kind::Score;
        if kind.has_branches() {
            forks.push(kind);
        } else if kind == Kind::Close {
            forks.pop();
        }
        let weight = is_weighed.then(|| tape.weight(node).0);
        let amount = matches!(kind, Kind::End | Kind::Score).then(|| tape.amount(node).0);
        let key = if kind.is_successor() { tape.key(node) } else { &[] };
        [Some(kind as u64), weight, amount].into_iter().flatten().chain(key.iter().copied())
    })
}
