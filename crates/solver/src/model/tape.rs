//! Turns, written as flat trees.
//!
//! A turn is everything that can happen between one position and the next, in prefix order:
//!
//! ```text
//! tree = End | Goto | Pass | Score tree | (Roll | Maximise | Minimise | Together) tree+ Close
//! ```
//!
//! A node is `stride` words: the head (its kind and two flags in the low byte, a tag above), the weight (for the
//! first node of each branch of a `Roll`), and the payload (an amount, or a successor's key).
//! Native code writes this format directly, so the layout is public.

use super::fraction::Ratio;
use super::game::{Owner, Side};
use crate::budget::{Account, Budget, Limit};

/// What a node stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Kind {
    /// Play goes on at the payload's position.
    Goto,
    /// As `Goto`, with the two players in each other's seats.
    Pass,
    /// The game ends with the payload as its payoff.
    End,
    /// The payload is added to the value of the tree that follows.
    Score,
    /// Chance picks a branch by weight.
    Roll,
    /// The maximiser picks a branch. The tag is the game's own name for the decision.
    Maximise,
    /// The minimiser picks a branch, tagged likewise.
    Minimise,
    /// Both pick at once. Each branch is a move of the maximiser, and is a `Minimise` of replies.
    Together,
    /// Ends the branches of a roll or a decision.
    Close,
}

impl Kind {
    #[inline(always)]
    pub(crate) fn of_head(head: u64) -> Self {
        match head & 0xF {
            0 => Self::Goto,
            1 => Self::Pass,
            2 => Self::End,
            3 => Self::Score,
            4 => Self::Roll,
            5 => Self::Maximise,
            6 => Self::Minimise,
            7 => Self::Together,
            _ => Self::Close,
        }
    }

    /// The node that opens a decision of `owner`.
    pub fn decision(owner: Owner) -> Self {
        match owner {
            Owner::Maximiser => Self::Maximise,
            Owner::Minimiser => Self::Minimise,
            Owner::Both => Self::Together,
        }
    }

    /// Whether the node leads to another position.
    #[inline]
    pub fn is_successor(self) -> bool {
        matches!(self, Self::Goto | Self::Pass)
    }

    /// Whether the node opens a decision.
    #[inline]
    pub fn is_decision(self) -> bool {
        matches!(self, Self::Maximise | Self::Minimise | Self::Together)
    }

    /// Whether branches and a `Close` follow.
    #[inline]
    pub fn has_branches(self) -> bool {
        self == Self::Roll || self.is_decision()
    }
}

/// The numbers of moves in a hidden choice, whose entries are listed row by row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dimensions {
    pub rows: usize,
    pub columns: usize,
}

impl Dimensions {
    pub fn moves(self, side: Side) -> usize {
        if side == Side::Maximiser { self.rows } else { self.columns }
    }

    /// The place of the entry for `side`'s move `own` and the other's `reply`.
    pub fn entry(self, side: Side, own: usize, reply: usize) -> usize {
        match side {
            Side::Maximiser => own * self.columns + reply,
            Side::Minimiser => reply * self.columns + own,
        }
    }
}

/// A node's place on a tape, counted in words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub usize);

/// One node, for loops that are too hot to look each of its words up.
pub(crate) struct Node<'a> {
    head: u64,
    pub weight: &'a mut u64,
    pub payload: &'a mut [u64],
}

impl<'a> Node<'a> {
    #[inline(always)]
    pub fn new(words: &'a mut [u64]) -> Self {
        let [head, weight, payload @ ..] = words else { unreachable!("a node has three parts") };
        Self { head: *head, weight, payload }
    }

    #[inline(always)]
    pub fn kind(&self) -> Kind {
        Kind::of_head(self.head)
    }

    /// Its kind, as a number. It takes no branch.
    #[inline(always)]
    pub fn kind_number(&self) -> u64 {
        self.head & 0xF
    }

    #[inline(always)]
    pub fn crosses(&self) -> bool {
        (self.head >> Tape::CROSSES_BIT) & 1 == 1
    }

    #[inline(always)]
    pub fn slides(&self) -> bool {
        (self.head >> Tape::SLIDES_BIT) & 1 == 1
    }
}

/// A stack of turns.
#[derive(Debug)]
pub struct Tape {
    /// All room is initialised, so that native code may write past `used`.
    words: Vec<u64>,
    used: usize,
    stride: usize,
    /// Whether a roll of the latest turn [drifts](Self::drifts). A game that has such rolls sets it each time.
    pub has_drift: bool,
    account: Account,
}

impl Tape {
    /// The word of a node that holds its weight.
    pub const WEIGHT: usize = 1;
    /// The first word of a node's payload.
    pub const PAYLOAD: usize = 2;
    /// The bit of a successor's head that says that it [slides](Self::slides), and of a roll's that it
    /// [drifts](Self::drifts).
    pub const SLIDES_BIT: u32 = 7;
    /// The bit that says that it [crosses](Self::crosses) rows.
    pub const CROSSES_BIT: u32 = 6;
    /// The lowest bit of the tag in a node's head.
    pub const TAG_SHIFT: u32 = 8;

    /// An empty tape for keys of `key_words` words.
    pub fn new(key_words: usize, budget: &Budget) -> Self {
        let stride = Self::PAYLOAD + key_words.max(1);
        Self { words: Vec::new(), used: 0, stride, has_drift: false, account: budget.account() }
    }

    /// The words in one node.
    #[inline]
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// The place of the next node to be written.
    #[inline]
    pub fn end(&self) -> NodeId {
        NodeId(self.used)
    }

    /// The node written after `node`.
    #[inline]
    pub fn next(&self, node: NodeId) -> NodeId {
        NodeId(node.0 + self.stride)
    }

    /// The number of nodes before `node`.
    pub(crate) fn count_before(&self, node: NodeId) -> u32 {
        (node.0 / self.stride) as u32
    }

    /// Every node, in order.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + Clone + use<> {
        self.between(NodeId(0), self.end())
    }

    /// The nodes `from..to`.
    #[inline]
    pub(crate) fn between(
        &self,
        from: NodeId,
        to: NodeId,
    ) -> impl Iterator<Item = NodeId> + Clone + use<> {
        (from.0..to.0).step_by(self.stride).map(NodeId)
    }

    /// The kind of `node`.
    #[inline]
    pub fn kind(&self, node: NodeId) -> Kind {
        Kind::of_head(self.words[node.0])
    }

    /// Whether a successor moves along its row when the position moves along its own.
    #[inline]
    pub fn slides(&self, node: NodeId) -> bool {
        (self.words[node.0] >> Self::SLIDES_BIT) & 1 == 1
    }

    /// Whether a successor moves in some other way: each word of its key then gains a fixed amount,
    /// wrapping round, with each step of the position.
    #[inline]
    pub fn crosses(&self, node: NodeId) -> bool {
        (self.words[node.0] >> Self::CROSSES_BIT) & 1 == 1
    }

    /// Whether `node` is a roll whose weights change along the run. Each is then a whole count out of the
    /// roll's total, which is its payload and is below 2^31. The counts and the total each gain a fixed amount
    /// with each step of the position.
    #[inline]
    pub fn drifts(&self, node: NodeId) -> bool {
        self.kind(node) == Kind::Roll && self.slides(node)
    }

    /// The total of a `roll` that drifts.
    #[inline]
    pub(crate) fn total(&self, roll: NodeId) -> i64 {
        self.words[roll.0 + Self::PAYLOAD] as i64
    }

    /// The count of a `branch` of such a `roll`, and the total.
    #[inline]
    pub fn odds(&self, roll: NodeId, branch: NodeId) -> [i64; 2] {
        let (above, below) = self.weight(branch).parts().expect("a count and a total are small");
        [self.total(roll) / i64::from(below) * i64::from(above), self.total(roll)]
    }

    /// A decision's name.
    #[inline]
    pub fn tag(&self, node: NodeId) -> u64 {
        self.words[node.0] >> Self::TAG_SHIFT
    }

    #[inline]
    pub(crate) fn set_tag(&mut self, node: NodeId, tag: u64) {
        let head = &mut self.words[node.0];
        *head = u64::from(*head as u8) | (tag << Self::TAG_SHIFT);
    }

    /// The chance of the branch of a roll that starts at `node`.
    #[inline]
    pub fn weight(&self, node: NodeId) -> Ratio {
        Ratio(self.words[node.0 + Self::WEIGHT])
    }

    #[inline]
    pub(crate) fn set_weight(&mut self, node: NodeId, weight: Ratio) {
        self.words[node.0 + Self::WEIGHT] = weight.0;
    }

    /// The amount of an `End` or a `Score`.
    #[inline]
    pub fn amount(&self, node: NodeId) -> Ratio {
        Ratio(self.words[node.0 + Self::PAYLOAD])
    }

    /// The key of a successor.
    #[inline]
    pub fn key(&self, node: NodeId) -> &[u64] {
        &self.words[node.0 + Self::PAYLOAD..node.0 + self.stride]
    }

    /// The words of `node`.
    #[inline(always)]
    pub(crate) fn node_mut(&mut self, node: NodeId) -> Node<'_> {
        Node::new(&mut self.words[node.0..][..self.stride])
    }

    /// The words of every node, in order.
    #[inline(always)]
    pub(crate) fn nodes_mut(&mut self) -> impl Iterator<Item = Node<'_>> {
        let (mut words, stride) = (&mut self.words[..self.used], self.stride);
        std::iter::from_fn(move || words.split_off_mut(..stride).map(Node::new))
    }

    /// The first node of each branch of the roll or decision at `node`.
    pub fn branches(&self, node: NodeId) -> Vec<NodeId> {
        self.each_branch(node).collect()
    }

    /// The same, one at a time.
    #[inline]
    pub fn each_branch(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let is_branch = |at: &NodeId| self.kind(*at) != Kind::Close;
        let first = Some(self.next(node)).filter(is_branch);
        std::iter::successors(first, move |&at| Some(self.after_tree(at)).filter(is_branch))
    }

    /// The first node of each entry of the `Together` at `node`, row by row, and their shape.
    pub(crate) fn entries(&self, node: NodeId) -> (Vec<NodeId>, Dimensions) {
        let rows = self.branches(node);
        let entries: Vec<_> = rows.iter().flat_map(|&row| self.branches(row)).collect();
        let shape = Dimensions { rows: rows.len(), columns: entries.len() / rows.len() };
        (entries, shape)
    }

    /// The nodes of the tree at `node`.
    pub fn tree(&self, node: NodeId) -> impl Iterator<Item = NodeId> + Clone + use<> {
        self.between(node, self.after_tree(node))
    }

    /// The place after the tree at `at`.
    #[inline]
    pub fn after_tree(&self, mut at: NodeId) -> NodeId {
        let mut open = 0;
        loop {
            let kind = self.kind(at);
            at = self.next(at);
            open += usize::from(kind.has_branches());
            open -= usize::from(kind == Kind::Close);
            if open == 0 && kind != Kind::Score {
                return at;
            }
        }
    }

    /// Appends a node. It keeps the weight last given to [`weigh_next`](Self::weigh_next).
    #[inline]
    pub fn push(&mut self, kind: Kind, tag: u64, payload: &[u64]) -> Result<(), Limit> {
        self.make_room()?;
        let node = &mut self.words[self.used..][..self.stride];
        node[0] = kind as u64 | (tag << Self::TAG_SHIFT);
        node[Self::PAYLOAD..].iter_mut().zip(payload).for_each(|(own, word)| *own = *word);
        self.used += self.stride;
        Ok(())
    }

    /// Appends a copy of `node` of `other`, whose keys are as long, and returns its place.
    pub(crate) fn push_copy(&mut self, other: &Self, node: NodeId) -> Result<NodeId, Limit> {
        self.make_room()?;
        let copy = self.end();
        self.words[copy.0..][..self.stride].copy_from_slice(&other.words[node.0..][..self.stride]);
        self.used += self.stride;
        Ok(copy)
    }

    /// Appends a `Goto` that moves along a run as the successor at `node` of `other` does, and gives the
    /// words for its key.
    #[inline]
    pub fn push_goto_like(&mut self, other: &Self, node: NodeId) -> Result<&mut [u64], Limit> {
        self.make_room()?;
        let own = &mut self.words[self.used..][..self.stride];
        own[0] = Kind::Goto as u64
            | other.words[node.0] & (1 << Self::SLIDES_BIT | 1 << Self::CROSSES_BIT);
        self.used += self.stride;
        Ok(&mut own[Self::PAYLOAD..])
    }

    /// Takes out each roll that has one outcome, and each score of 0. Weights that it leaves behind are wiped.
    pub(crate) fn drop_idle_nodes(&mut self) {
        let (stride, mut end) = (self.stride, 0);
        // For each node that has begun, whether it is dropped.
        let mut are_dropped = Vec::new();
        for at in (0..self.used).step_by(stride) {
            let kind = Kind::of_head(self.words[at]);
            let weight = std::mem::take(&mut self.words[at + Self::WEIGHT]);
            if kind == Kind::Roll && self.words[at + stride + Self::WEIGHT] == Ratio::ONE.0 {
                self.words[at + stride + Self::WEIGHT] = weight;
                are_dropped.push(true);
                continue;
            } else if kind == Kind::Score && self.words[at + Self::PAYLOAD] == Ratio::ZERO.0 {
                self.words[at + stride + Self::WEIGHT] = weight;
                continue;
            } else if kind.has_branches() {
                are_dropped.push(false);
            } else if kind == Kind::Close && are_dropped.pop() == Some(true) {
                continue;
            }
            (self.words[end], self.words[end + Self::WEIGHT]) = (self.words[at], weight);
            match stride - Self::PAYLOAD {
                1 => self.words[end + Self::PAYLOAD] = self.words[at + Self::PAYLOAD],
                _ => self.words.copy_within(at + Self::PAYLOAD..at + stride, end + Self::PAYLOAD),
            }
            end += stride;
        }
        self.used = end;
    }

    /// Gives the chance of the branch that the next node starts.
    #[inline]
    pub fn weigh_next(&mut self, weight: Ratio) -> Result<(), Limit> {
        self.make_room()?;
        self.words[self.used + Self::WEIGHT] = weight.0;
        Ok(())
    }

    /// Drops the nodes from `end` on, or takes in those written through [`room`](Self::room).
    #[inline]
    pub fn set_end(&mut self, end: NodeId) {
        assert!(end.0 <= self.words.len(), "the end of a tape lies within its room");
        self.used = end.0;
    }

    /// Ensures that [`room`](Self::room) has space for two nodes past the end.
    #[inline]
    pub fn make_room(&mut self) -> Result<(), Limit> {
        if self.used + 2 * self.stride <= self.words.len() { Ok(()) } else { self.grow() }
    }

    #[cold]
    fn grow(&mut self) -> Result<(), Limit> {
        self.account.budget().check_time()?;
        let more = 64 * self.stride + self.words.len().min(1 << 16);
        self.account.reserve(&mut self.words, more)?;
        self.words.resize(self.words.len() + more, 0);
        Ok(())
    }

    /// All words, written or not, for a writer that bypasses [`push`](Self::push).
    #[inline]
    pub fn room(&mut self) -> &mut [u64] {
        &mut self.words
    }
}
