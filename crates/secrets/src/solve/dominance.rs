//! Finds plainly bad moves: those that do no better than another, whatever is hidden and however play goes on.
//!
//! An equilibrium may play one after a blunder of the other side, as the blunder has lost enough already. It may play
//! anything after a blunder of its own.

use bestchance_solver::{Fraction, Side};
use foldhash::HashMap;

use super::form::{Fork, Form};
use super::mix::Mix;
use super::scalar::Scalar;
use crate::game::round::Round;
use crate::game::scene::Infoset;
use crate::game::states::{Node, NodeId, States};

/// The least and the most that can come of a state, whoever chooses what.
type Spread = [f64; 2];

const UNKNOWN: Spread = [f64::NEG_INFINITY, f64::INFINITY];
/// Play is followed no further than this many nodes.
const DEEPEST: usize = 2000;

/// By scene and side: an information set, a bad move of it, and the move to play instead.
pub(crate) struct Dominance(Vec<[Vec<[usize; 3]>; 2]>);

struct Spreads<'a> {
    states: &'a States,
    round: &'a Round,
    exits: &'a [Fraction],
    known: HashMap<NodeId, Spread>,
}

impl Dominance {
    /// That of `round`, if its `exits` have these values.
    pub fn of(states: &States, round: &Round, exits: &[Fraction]) -> Self {
        let mut spreads = Spreads { states, round, exits, known: HashMap::default() };
        let each = round.scenes.iter().map(|scene| {
            Side::BOTH.map(|side| {
                let infosets = scene.outlook(side).infosets.iter().enumerate();
                let bad = |(place, infoset)| {
                    spreads.bad_moves(infoset, side).map(move |[from, to]| [place, from, to])
                };
                infosets.flat_map(bad).collect()
            })
        });
        Self(each.collect())
    }

    /// Takes the bad moves out of the `mix` of `side`, at the forks that it `may_change`. Tells whether it had any.
    pub fn mend(
        &self,
        form: &Form,
        side: Side,
        mix: &mut Mix,
        may_change: impl Fn(Fork) -> bool,
    ) -> bool {
        let mut has_changed = false;
        for crossing in &form.crossings {
            for [infoset, from, to] in &self.0[crossing.scene as usize][side as usize] {
                let fork = form.tree(side).forks[crossing.forks[side as usize] as usize + infoset];
                let first = fork.moves().start;
                if may_change(fork) && mix.plays(first + from) {
                    mix.shift(first + from, first + to);
                    has_changed = true;
                }
            }
        }
        has_changed
    }

    /// Sets what each side does after a move of its own that it never makes, which changes nothing that it secures.
    /// That is a best response to an opponent who trembles, and depends only on the rest of the `mixes`.
    pub fn complete(&self, form: &Form, exits: &[Fraction], mixes: &mut [Mix; 2]) {
        let reached = Side::BOTH.map(|side| mixes[side as usize].reached(form.tree(side)));
        let is_astray = |side: Side, fork: Fork| !reached[side as usize][fork.parent as usize];
        let astray = |side: Side| {
            form.tree(side).forks.iter().copied().filter(move |it| is_astray(side, *it))
        };
        for side in Side::BOTH {
            astray(side).for_each(|fork| mixes[side as usize].settle(fork, fork.moves().start));
        }
        // The second time, each responds to an opponent who goes on sensibly after a slip.
        for side in
            [Side::BOTH; 2].into_iter().flatten().filter(|side| astray(*side).next().is_some())
        {
            let plan = mixes[side.other() as usize].trembling_plan(form.tree(side.other()));
            let (values, mix) =
                (form.responses(&form.payoffs(side, exits), &plan), &mut mixes[side as usize]);
            astray(side)
                .for_each(|fork| mix.settle(fork, side.best(fork.moves(), |it| values[*it])));
            self.mend(form, side, mix, |fork| is_astray(side, fork));
        }
    }
}

impl Spreads<'_> {
    /// Each move is held against one other only: that which is best at worst.
    fn bad_moves(
        &mut self,
        infoset: &Infoset,
        side: Side,
    ) -> impl Iterator<Item = [usize; 2]> + use<> {
        let places = HashMap::from_iter(infoset.moves.iter().zip(0..));
        // By move and by member: the worst and the best for `side`, so that more is better.
        let mut table = vec![Vec::new(); infoset.moves.len()];
        for member in &infoset.members {
            for (label, node) in &self.states.choice(member.node).moves {
                let [least, most] = self.at(*node, 0);
                table[places[label]].push(if side == Side::Maximiser {
                    [least, most]
                } else {
                    [-most, -least]
                });
            }
        }
        let total =
            |place: &usize| [0, 1].map(|end| table[*place].iter().map(|it| it[end]).sum::<f64>());
        let best = Side::Maximiser.best(0..table.len(), total);
        let is_bad = move |own: &usize| {
            let mut pairs = table[*own].iter().zip(&table[best]);
            pairs.clone().all(|(own, best)| own[1] <= best[0])
                && pairs.any(|(own, best)| own[0] < best[1])
        };
        (0..infoset.moves.len()).filter(is_bad).map(move |bad| [bad, best])
    }

    fn at(&mut self, node: NodeId, depth: usize) -> Spread {
        if depth > DEEPEST {
            return UNKNOWN;
        }
        let states = self.states;
        match states.node(node) {
            Node::Roll(branches) => branches.iter().fold([0.0; 2], |sum, (chance, next)| {
                let (chance, own) =
                    (f64::of_fraction(chance).max(f64::MIN_POSITIVE), self.at(*next, depth + 1));
                [0, 1].map(|end| sum[end] + chance * own[end])
            }),
            Node::Seen { next, .. } => self.at(*next, depth + 1),
            Node::Decision(choice) => self.remembered(node, |it| {
                let each = choice.moves.iter().map(|(_, next)| it.at(*next, depth + 1));
                each.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).expect("a decision has a move")
            }),
            Node::Finish(amount) => [f64::of_fraction(amount); 2],
            Node::Goto { score, place } => self.remembered(node, |it| {
                let later = match (it.round.exits.binary_search(place), states.unfolded(*place)) {
                    (Ok(exit), _) => [f64::of_fraction(&it.exits[exit]); 2],
                    (_, root) => root.map_or(UNKNOWN, |root| it.at(root, depth + 1)),
                };
                later.map(|end| end + f64::of_fraction(score))
            }),
        }
    }

    fn remembered(&mut self, node: NodeId, work: impl FnOnce(&mut Self) -> Spread) -> Spread {
        if let Some(known) = self.known.get(&node) {
            return *known;
        }
        self.known.insert(node, UNKNOWN);
        let spread = work(self);
        self.known.insert(node, spread);
        spread
    }
}
