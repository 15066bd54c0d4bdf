//! Takes the chances that are exactly 0 or 1 out of a task, before its components are found.
//!
//! Sweeps would only creep towards such values, and prove nothing where a player can stall. The turn of each such
//! position becomes one leaf that reads its value, so components fall apart and shrink.

use super::attractor::{Attractor, Certainty, Standing, Standings};
use super::exits::Exits;
use super::graph::{Graph, IS_EXIT, position_of};
use super::{Tools, known_value};
use crate::backup::operators::{Operator, Operators};
use crate::budget::Limit;
use crate::budget::list::List;
use crate::model::game::{AnyGame, Side};
use crate::model::key_index::KeyIndex;
use crate::model::strategy::{Play, Plays, Spot};
use crate::model::tape::{Kind, NodeId, Tape};
use crate::model::trouble::Trouble;
use crate::number::Intervals;
use crate::scc::certainty;
use crate::scc::search::Search;
use crate::task::table::Table;
use crate::task::{Keeping, Task};

/// Each round goes through the whole graph. Sure wins that take more are left to the components.
const MOST_ROUNDS: usize = 16;

/// Settles what it can of the `graph` of `task`. It gives the plays that the task keeps of those positions, which
/// have these `keys`.
pub(super) fn settle(
    game: &mut AnyGame,
    (task, tools): (&Task<Intervals>, &mut Tools),
    (graph, keys, exits): (&mut Graph, &KeyIndex, &Exits),
) -> Result<Table<Intervals>, Trouble> {
    let mut proved = Table::new(keys.key_words(), tools.budget);
    let Some(rules) = Standings::of(tools.setting.objective, (graph, &tools.shapes), None) else {
        return Ok(proved);
    };
    let exits = exits.map(task, tools, Certainty::of)?;
    let attractor = Attractor::new((graph, &tools.shapes), rules, tools.budget);
    let (certainties, starts, won) = match attractor.and_then(|it| it.run(&exits, MOST_ROUNDS)) {
        Ok(found) => (found.certainties, found.starts, found.won),
        // Sweeps need no predecessors, and may still fit.
        Err(Limit::Memory) => return Ok(proved),
        Err(limit) => return Err(limit.into()),
    };
    let choice = if rules.seeker == Side::Maximiser { Operator::Max } else { Operator::Min };
    if task.keeping >= Keeping::Plays && !won.is_empty() && tools.shapes.have(choice) {
        let mut ranks = List::filled(NOT_WON, keys.len(), tools.budget)?;
        (0..).zip(&*won).for_each(|(rank, &position)| ranks[position as usize] = rank);
        let wins = Wins { graph, starts: &starts, exits: &exits, ranks, rules };
        let is_wanted = |position: &u32| {
            let key = keys.key(*position as usize);
            task.asked.is_none_or(|it| it.find(key).is_some()) && known_value(task, key).is_none()
        };
        let on_cycles = wins.on_cycles(won.iter().copied().filter(is_wanted), tools)?;
        for position in on_cycles.iter().copied().filter(is_wanted) {
            let key = keys.key(position as usize);
            let plays = wins.plays(game, (position as usize, key), tools)?;
            proved.insert(&Intervals, key, (certainty::point(rules.seeker), Some(plays)))?;
        }
    }
    replace_turns(graph, &starts, &certainties, tools)?;
    Ok(proved)
}

/// Makes the turn of each certain position just read its value.
fn replace_turns(
    graph: &mut Graph,
    starts: &[u32],
    certainties: &[Certainty],
    tools: &mut Tools,
) -> Result<(), Limit> {
    let (tape, mut end) = (&mut tools.expander.tape, 0);
    tape.set_end(NodeId(0));
    tape.push(Kind::End, 0, &[])?;
    let lone_leaf = tools.shapes.number(tape, |_| 1.0)?;
    for ((shape, span), &own) in graph.shapes.iter_mut().zip(starts.windows(2)).zip(certainties) {
        let span = span[0] as usize..span[1] as usize;
        tools.expander.clock.spend(span.len() as u64)?;
        if own == Certainty::Between {
            graph.leaves.copy_within(span.clone(), end);
            end += span.len();
        } else {
            graph.leaves.set(end, Exits::number_of(own == Certainty::One) << 2 | IS_EXIT);
            (*shape, end) = (lone_leaf, end + 1);
        }
    }
    graph.leaves.truncate(end);
    Ok(())
}

/// The rank of a position where the seeker is not sure to win.
const NOT_WON: u32 = u32::MAX;

/// The positions where the seeker wins for sure.
struct Wins<'a> {
    graph: &'a Graph,
    starts: &'a [u32],
    exits: &'a [Certainty],
    /// From each, the seeker has some chance to step to a lower rank or to win, and none to leave them.
    ranks: List<u32>,
    rules: Standings,
}

impl Wins<'_> {
    /// Those that `roots` lead to, and that lie on a cycle of them. At all others, any move that keeps the value will do.
    fn on_cycles(
        &self,
        roots: impl Iterator<Item = u32>,
        tools: &Tools,
    ) -> Result<List<u32>, Limit> {
        let edges = |position: u32, done: usize| {
            let [start, end] = [0, 1].map(|next| self.starts[position as usize + next] as usize);
            let targets =
                (start + done..end).map(|place| position_of(self.graph.leaves.get(place)));
            targets.map(|to| to.filter(|&it| self.ranks[it] != NOT_WON).map(|it| it as u32))
        };
        let (mut search, mut found) = (Search::new(tools.budget), List::new(tools.budget));
        search.reset(self.ranks.len())?;
        search.for_each(roots, edges, |members, _| match *members {
            [only] if edges(only, 0).all(|to| to != Some(only)) => Ok(()),
            _ => found.extend(members),
        })?;
        Ok(found)
    }

    /// The seeker's moves at the `position` that has this `key`.
    fn plays(
        &self,
        game: &mut AnyGame,
        (position, key): (usize, &[u64]),
        tools: &mut Tools,
    ) -> Result<Plays, Trouble> {
        tools.expander.write(game, key)?;
        let shape = tools.shape(game)?;
        let (tape, win) = (&tools.expander.tape, Certainty::win_of(self.rules.seeker));
        let mut leaves = List::filled(Standing::Lost, tape.nodes().count(), tools.budget)?;
        for (&node, place) in tools.shapes.get(shape).leaves.iter().zip(self.starts[position]..) {
            let leaf = self.graph.leaves.get(place as usize);
            leaves[tape.count_before(node) as usize] = match position_of(leaf) {
                None if self.exits[leaf as usize / 4] == win => Standing::Won,
                Some(to) if self.ranks[to] < self.ranks[position] => Standing::Won,
                Some(to) if self.ranks[to] != NOT_WON => Standing::Open,
                _ => Standing::Lost,
            };
        }
        let (rules, plays) = (self.rules, Plays::new());
        let mut walk = Walk { tape, leaves: &leaves, rules, at: NodeId(0), decisions: 0, plays };
        walk.tree();
        walk.plays.sort_unstable_by_key(|(spot, _)| spot.offset);
        Ok(walk.plays)
    }
}

/// Goes through a turn, and notes the seeker's best move wherever it has one that is not lost.
struct Walk<'a> {
    tape: &'a Tape,
    /// By node.
    leaves: &'a [Standing],
    rules: Standings,
    /// The next node, and the decisions before it.
    at: NodeId,
    decisions: u32,
    plays: Plays,
}

impl Walk<'_> {
    fn tree(&mut self) -> Standing {
        let Self { tape, rules, at: node, decisions: offset, .. } = *self;
        self.at = tape.next(node);
        if !tape.kind(node).has_branches() {
            return self.leaves[tape.count_before(node) as usize];
        }
        self.decisions += u32::from(tape.kind(node).is_decision());
        let (mut seen, mut branches, mut first_best) = (rules.start_mean(), 0, 0);
        while tape.kind(self.at) != Kind::Close {
            let branch = self.tree();
            first_best = if branch > seen[1] { branches } else { first_best };
            rules.include(&mut seen, &1.0, branch);
            branches += 1;
        }
        self.at = tape.next(self.at);
        if tape.kind(node) == Kind::Roll {
            return rules.of_roll(seen);
        }
        let seeks = (tape.kind(node) == Kind::Maximise) == (rules.seeker == Side::Maximiser);
        if seeks && seen[1] != Standing::Lost {
            self.plays.push((Spot { offset, side: rules.seeker }, Play::Move(first_best)));
        }
        rules.finish_best((seeks, seen))
    }
}
