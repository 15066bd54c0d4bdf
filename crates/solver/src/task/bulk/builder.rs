//! Finds the [graph](super::graph) of a task, breadth first.

use super::exits::Exits;
use super::graph::{Graph, IS_EXIT, PASSES};
use super::leaves::Leaves;
use super::{Tools, known_value, report};
use crate::budget::list::List;
use crate::budget::progress::{Phase, Progress};
use crate::budget::{Budget, Limit, narrow};
use crate::model::fraction::Ratio;
use crate::model::game::AnyGame;
use crate::model::key_index::KeyIndex;
use crate::model::tape::{Kind, NodeId};
use crate::model::trouble::Trouble;
use crate::number::Intervals;
use crate::number::unit::Ends;
use crate::task::Task;
use crate::task::relay::{self, GLANCES, Keeper, Parcel, Relay};

/// Joins the low bits of a leaf in a parcel, if it reads an amount.
const IS_AMOUNT: u32 = 4;

pub(super) struct GraphBuilder {
    pub graph: Graph,
    pub positions: KeyIndex,
    pub exits: Exits,
    /// How many of the positions were solved before. The turn of each just reads its value, as an exit.
    pub known: usize,
    most_turns: usize,
}

/// The turns of a parcel.
pub(super) struct Turns {
    shapes: List<u32>,
    /// The low bits of each leaf, and the payload of its node.
    tags: List<u32>,
    payloads: List<u64>,
    /// The interval of each leaf that reads an amount.
    amounts: List<Ends>,
}

impl GraphBuilder {
    pub fn new(key_words: usize, budget: &Budget) -> Result<Self, Limit> {
        let graph =
            Graph { shapes: List::new(budget), leaves: Leaves::new(budget), has_passes: false };
        let (positions, exits) = (KeyIndex::new(key_words, budget), Exits::new(key_words, budget)?);
        Ok(Self { graph, positions, exits, known: 0, most_turns: 0 })
    }

    /// Explores all of `task`. Keys are kept, but can no longer be looked up.
    pub fn run(
        game: &mut AnyGame,
        task: &Task<Intervals>,
        tools: &mut Tools,
    ) -> Result<Self, Trouble> {
        let mut builder = Self::new(game.key_words(), tools.budget)?;
        for entry in task.entries.chunks_exact(game.key_words()) {
            builder.positions.number(entry)?;
            tools.expander.clock.spend(8)?;
        }
        builder.explore(game, (task, tools), usize::MAX)?;
        builder.positions.drop_slots();
        builder.exits.index.drop_slots();
        Ok(builder)
    }

    /// Goes on until all positions have their turns, or the first `most_turns` do.
    pub fn explore(
        &mut self,
        game: &mut AnyGame,
        (task, tools): (&Task<Intervals>, &mut Tools),
        most_turns: usize,
    ) -> Result<(), Trouble> {
        let (setting, words, done) = (tools.setting, game.key_words(), self.graph.shapes.len());
        self.most_turns = most_turns;
        let (relay, mut explored, mut known) =
            (Relay { keeper: self, done, budget: tools.budget }, done as u64, 0);
        relay.finish(&setting.idle, |Parcel { keys, turns }| {
            explored += (keys.len() / words) as u64;
            report(setting, Progress::new(Phase::Exploring, explored));
            turns.shapes.clear();
            turns.tags.clear();
            turns.payloads.clear();
            turns.amounts.clear();
            for key in keys.chunks_exact(words) {
                let is_known = known_value(task, key).is_some();
                if is_known {
                    known += 1;
                    tools.expander.tape.set_end(NodeId(0));
                    tools.expander.tape.push(Kind::Goto, 0, key)?;
                } else {
                    tools.expander.write(game, key)?;
                }
                let shape = tools.shape(game)?;
                let Tools { expander, shapes, backup, .. } = tools;
                let view = setting.order.seen_from(key, task.level);
                turns.shapes.push(shape)?;
                for &node in &shapes.get(shape).leaves {
                    let node = expander.tape.node_mut(node);
                    let tag = if node.kind().is_successor() {
                        IS_EXIT * u32::from(is_known || view.locate(node.payload).1 != task.level)
                            + PASSES * u32::from(node.kind() == Kind::Pass)
                    } else {
                        turns
                            .amounts
                            .push(backup.amount(Ratio(node.payload[0]), game.fractions()))?;
                        IS_EXIT + IS_AMOUNT
                    };
                    turns.tags.push(tag)?;
                    turns.payloads.extend(node.payload)?;
                }
            }
            Ok(())
        })?;
        self.known += known;
        Ok(())
    }
}

impl Keeper for GraphBuilder {
    type Turns = Turns;

    fn blank(budget: &Budget) -> Turns {
        Turns {
            shapes: List::new(budget),
            tags: List::new(budget),
            payloads: List::new(budget),
            amounts: List::new(budget),
        }
    }

    fn positions(&self) -> &KeyIndex {
        &self.positions
    }

    fn due(&self) -> usize {
        self.positions.len().min(self.most_turns)
    }

    fn take_in(&mut self, Parcel { turns, .. }: &Parcel<Turns>) -> Result<(), Trouble> {
        let Self { graph, positions, exits, .. } = self;
        let (words, mut amounts) = (positions.key(0).len(), turns.amounts.iter());
        let mut leaves = [0; GLANCES];
        for (tags, keys) in turns.tags.chunks(GLANCES).zip(turns.payloads.chunks(GLANCES * words)) {
            let (all, indices) =
                (tags.iter().zip(keys.chunks_exact(words)), [&exits.index, &*positions]);
            relay::glance(
                all.clone().map(|(tag, key)| (indices[usize::from(tag & IS_EXIT == 0)], key)),
            );
            for ((&tag, key), leaf) in all.zip(&mut leaves) {
                let number = if tag & IS_AMOUNT == 0 {
                    let index = if tag & IS_EXIT == 0 { &mut *positions } else { &mut exits.index };
                    index.number(key)?
                } else {
                    let interval = amounts.next().expect("each amount has an interval");
                    exits.number_of_amount(Ratio(key[0]), *interval)?
                };
                *leaf = number << 2 | (tag & !IS_AMOUNT);
            }
            graph.leaves.extend(&leaves[..tags.len()])?;
        }
        narrow((4 * positions.len().max(exits.index.len())).max(graph.leaves.len()))?;
        graph.has_passes = graph.has_passes || turns.tags.iter().any(|tag| tag & PASSES != 0);
        Ok(graph.shapes.extend(&turns.shapes)?)
    }
}
