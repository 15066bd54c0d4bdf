//! Finds the position at which to root a solve, so that separate solves give parts of one strategy.
//!
//! Solves from different roots have different schedules, and round differently. Where moves tie, their plays
//! together could then go round in a circle. Such a circle lies in an end component, and so in one SCC. All members
//! of an SCC lead to the same positions, so a solve that is rooted at its *anchor* serves each of them alike.
//!
//! An SCC lies within one level, so nothing here looks beyond that, and nothing works out a value.

use std::sync::Arc;

use crate::budget::list::List;
use crate::budget::{Budget, Limit, narrow};
use crate::model::game::{AnyGame, Erased, Game};
use crate::model::key_index::KeyIndex;
use crate::model::order::Order;
use crate::model::tape::{Kind, NodeId, Tape};
use crate::model::trouble::Trouble;
use crate::scc::search::{Search, Step};
use crate::sink::roots::Roots;
use crate::task::expander::Expander;

/// Finds the anchors of the positions that the roots of one solve lead to.
pub struct Anchoring {
    /// The anchor of the first position asked about, if that has kept the solve from beginning.
    pub pending: Option<Vec<u64>>,
    /// It holds for all those positions.
    order: Arc<Order>,
    budget: Budget,
}

impl Anchoring {
    pub(crate) fn new(order: Arc<Order>, budget: &Budget) -> Self {
        Self { pending: None, order, budget: budget.clone() }
    }

    /// The anchor for a question with these `roots`, and for the first position that it asks about.
    ///
    /// It is the game's first start if the SCC has that, and else the SCC's least key. There is none if play cannot go
    /// round through that position for ever, or if it meets a fault, which the solve will report.
    pub fn anchor(
        &self,
        game: &mut (impl Game + ?Sized),
        roots: &Roots,
    ) -> Result<Option<Vec<u64>>, Limit> {
        let (Self { order, budget, .. }, game) = (self, &mut Erased(game));
        let (Some(asked), starts) = (roots.asked.first(), game.starts()) else { return Ok(None) };
        let level =
            Level { order, level: order.level_of_position(asked), roots: &roots.valued, budget };
        let found = level.may_stay(game).and_then(|may_stay| match may_stay {
            true => level.anchor(game, asked, starts.first().map(|key| &key[..])),
            false => Ok(None),
        });
        match found {
            Err(Trouble::Limit(limit)) => Err(limit),
            found => Ok(found.unwrap_or(None)),
        }
    }
}

/// The positions that some roots lead to within one level.
struct Level<'a> {
    order: &'a Order,
    level: i64,
    roots: &'a [Vec<u64>],
    budget: &'a Budget,
}

impl Level<'_> {
    fn has(&self, key: &[u64]) -> bool {
        self.order.level_of_position(key) == self.level
    }

    /// Whether the players together can be sure to stay in the level for ever, from some root.
    ///
    /// This is a greatest fixed point, found on the fly: a position is taken to stay until its turn shows
    /// otherwise, and one move is tried at a time.
    fn may_stay(&self, game: &mut AnyGame) -> Result<bool, Trouble> {
        let mut expander = Expander::new(game.key_words(), self.budget);
        let (mut claims, mut support) = (Claims::new(game.key_words(), self.budget), Vec::new());
        for root in self.roots.iter().filter(|root| self.has(root)) {
            let root = claims.number(root)?;
            while claims.all[root as usize].state != State::Refuted {
                let Some(own) = claims.next(root) else { return Ok(true) };
                expander.write(game, claims.index.key(own as usize))?;
                support.clear();
                let may_stay = |key: &[u64]| self.has(key) && !claims.is_refuted(key);
                if stays(&expander.tape, NodeId(0), &may_stay, &mut support) {
                    support.iter().try_for_each(|&it| claims.rely(own, expander.tape.key(it)))?;
                } else {
                    claims.refute(own)?;
                }
            }
        }
        Ok(false)
    }

    /// The anchor of the SCC of `asked`, if the roots lead to that and it has other members.
    fn anchor(
        &self,
        game: &mut AnyGame,
        asked: &[u64],
        start: Option<&[u64]>,
    ) -> Result<Option<Vec<u64>>, Trouble> {
        let (budget, words) = (self.budget, game.key_words());
        let (mut index, mut search) = (KeyIndex::new(words, budget), Search::new(budget));
        let number = |index: &mut KeyIndex, search: &mut Search, key: &[u64]| {
            search.make_room()?;
            let (known, number) = (index.len(), index.number(key)?);
            if index.len() > known {
                search.add(false);
            }
            Ok::<_, Limit>(number)
        };
        // The successors of the positions on the path, and where those of each begin.
        let (mut edges, mut firsts) = (List::<u32>::new(budget), List::<usize>::new(budget));
        let (mut expander, asked) =
            (Expander::new(words, budget), number(&mut index, &mut search, asked)?);
        for root in self.roots.iter().filter(|root| self.has(root)) {
            let root = number(&mut index, &mut search, root)?;
            search.start(root);
            while let Some(step) = search.step(|_, done| {
                edges[firsts[firsts.len() - 1] + done..].iter().copied().map(Some)
            })? {
                if let Step::Entered(own) = step {
                    firsts.push(edges.len())?;
                    expander.write(game, index.key(own as usize))?;
                    for node in expander.tape.nodes_mut() {
                        if node.kind().is_successor() && self.has(node.payload) {
                            edges.push(number(&mut index, &mut search, node.payload)?)?;
                        }
                    }
                    continue;
                }
                edges.resize(firsts.pop().expect("a position has been entered"), 0)?;
                if let Step::Completed { .. } = step {
                    if search.members().contains(&asked) {
                        let keys = search.members().iter().map(|&it| index.key(it as usize));
                        let first = keys.min_by_key(|&key| (Some(key) != start, key));
                        return Ok(first.filter(|_| search.members().len() > 1).map(Vec::from));
                    }
                    search.finish();
                }
            }
        }
        Ok(None)
    }
}

/// Whether some moves make the tree at `node` lead only to positions that `may_stay`. If so, it adds the successors
/// that those moves lead to to `support`.
fn stays(
    tape: &Tape,
    mut node: NodeId,
    may_stay: &impl Fn(&[u64]) -> bool,
    support: &mut Vec<NodeId>,
) -> bool {
    while tape.kind(node) == Kind::Score {
        node = tape.next(node);
    }
    let (kind, before) = (tape.kind(node), support.len());
    let does_stay = if kind.is_successor() {
        support.push(node);
        may_stay(tape.key(node))
    } else if kind == Kind::Roll {
        tape.each_branch(node).all(|it| stays(tape, it, may_stay, support))
    } else {
        kind.is_decision() && tape.each_branch(node).any(|it| stays(tape, it, may_stay, support))
    };
    if !does_stay {
        support.truncate(before);
    }
    does_stay
}

/// For each position that has been met, the claim that play can stay for ever from there.
struct Claims {
    index: KeyIndex,
    all: List<Claim>,
    /// Linked lists: each item is a position that relies on some claim, and the item before it.
    dependents: List<(u32, Option<u32>)>,
    /// The claims to be checked.
    waiting: List<u32>,
}

#[derive(Clone, Copy, Default)]
struct Claim {
    state: State,
    latest_dependent: Option<u32>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    /// It has not been checked, and no claim that may still hold rests on it.
    #[default]
    Unneeded,
    Waiting,
    /// It holds if the claims that it rests on do.
    Checked,
    Refuted,
}

impl Claims {
    fn new(key_words: usize, budget: &Budget) -> Self {
        let (all, dependents, waiting) = (List::new(budget), List::new(budget), List::new(budget));
        Self { index: KeyIndex::new(key_words, budget), all, dependents, waiting }
    }

    fn is_refuted(&self, key: &[u64]) -> bool {
        self.index.find(key).is_some_and(|it| self.all[it as usize].state == State::Refuted)
    }

    /// The number of the claim about `key`. It is checked from now on.
    fn number(&mut self, key: &[u64]) -> Result<u32, Limit> {
        let number = self.index.number(key)?;
        if number as usize == self.all.len() {
            self.all.push(Claim::default())?;
        }
        self.queue_if(State::Unneeded, number)?;
        Ok(number)
    }

    fn queue_if(&mut self, state: State, number: u32) -> Result<(), Limit> {
        if self.all[number as usize].state != state {
            return Ok(());
        }
        self.all[number as usize].state = State::Waiting;
        self.waiting.push(number)
    }

    /// The next claim to check for that of `root`. One outcome of a roll refutes a claim, so the others are often
    /// not needed any more by then.
    fn next(&mut self, root: u32) -> Option<u32> {
        loop {
            let number = self.waiting.pop()?;
            let mut latest = self.all[number as usize].latest_dependent;
            while let Some((dependent, earlier)) = latest.map(|it| self.dependents[it as usize])
                && self.all[dependent as usize].state == State::Refuted
            {
                latest = earlier;
            }
            let is_needed = number == root || latest.is_some();
            let state = if is_needed { State::Checked } else { State::Unneeded };
            self.all[number as usize] = Claim { state, latest_dependent: latest };
            if is_needed {
                return Some(number);
            }
        }
    }

    /// Notes that the claim `dependent` rests on that about `key`.
    fn rely(&mut self, dependent: u32, key: &[u64]) -> Result<(), Limit> {
        let item = narrow(self.dependents.len())?;
        let number = self.number(key)? as usize;
        self.dependents.push((dependent, self.all[number].latest_dependent.replace(item)))
    }

    fn refute(&mut self, number: u32) -> Result<(), Limit> {
        let claim = &mut self.all[number as usize];
        claim.state = State::Refuted;
        let mut next = claim.latest_dependent;
        while let Some((dependent, earlier)) = next.map(|item| self.dependents[item as usize]) {
            self.queue_if(State::Checked, dependent)?;
            next = earlier;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use super::*;
    use crate::model::fraction::{FractionPool, Ratio};
    use crate::model::game::{Endless, Halt, Measure, Objective};

    /// For each position, its moves, and for each of those its outcomes. One beyond the last position ends the game.
    struct Moves(Vec<Vec<Vec<usize>>>, FractionPool);

    impl Game for Moves {
        type Fault = ();

        fn objective(&self) -> Objective {
            Objective { measure: Measure::Chance, endless: Endless::Zero }
        }

        fn key_words(&self) -> usize {
            1
        }

        fn starts(&self) -> Vec<Vec<u64>> {
            vec![vec![3]]
        }

        fn fractions(&self) -> &FractionPool {
            &self.1
        }

        fn expand(&mut self, key: &[u64], tape: &mut Tape) -> Result<u64, Halt<()>> {
            tape.push(Kind::Maximise, 0, &[])?;
            for outcomes in &self.0[key[0] as usize] {
                tape.push(Kind::Roll, 0, &[])?;
                for &next in outcomes {
                    tape.weigh_next(Ratio::small(1, outcomes.len() as _))?;
                    match next < self.0.len() {
                        true => tape.push(Kind::Goto, 0, &[next as u64])?,
                        false => tape.push(Kind::End, 0, &[Ratio::ONE.0])?,
                    }
                }
                tape.push(Kind::Close, 0, &[])?;
            }
            Ok(tape.push(Kind::Close, 0, &[]).map(|()| 1)?)
        }
    }

    #[test]
    fn anchors_agree_with_the_fixed_point_and_the_transitive_closure() {
        let (mut random, budget) = (Pcg64Mcg::seed_from_u64(1), Budget::unlimited());
        for count in (1..12).cycle().take(3000) {
            let mut all = vec![Vec::new(); count];
            for moves in &mut all {
                for _ in 0..random.random_range(1..3) {
                    let outcomes = 0..random.random_range(1..4);
                    moves.push(Vec::from_iter(outcomes.map(|_| random.random_range(0..=count))));
                }
            }
            let (mut stays, mut reach) = (vec![true; count + 1], vec![0u32; count + 1]);
            stays[count] = false;
            for own in (0..count).cycle().take(count * count) {
                stays[own] = all[own].iter().any(|it| it.iter().all(|&next| stays[next]));
                reach[own] =
                    all[own].iter().flatten().fold(0, |set, &it| set | 1 << it | reach[it]);
            }
            let game = &mut Moves(all.clone(), FractionPool::new(&budget));
            for (own, moves) in all.iter().enumerate() {
                let nexts = moves.iter().flatten().filter(|&&next| next < count);
                let roots = Vec::from_iter(nexts.clone().map(|&next| vec![next as u64]));
                let is_member = |&it: &usize| reach[own] >> it & reach[it] >> own & 1 == 1;
                let members = Vec::from_iter((0..count).filter(is_member));
                let expected = (members.len() > 1 && nexts.clone().any(|&next| stays[next]))
                    .then(|| vec![if members.contains(&3) { 3 } else { members[0] as u64 }]);
                let roots = Roots { valued: roots, ..Roots::of(vec![vec![own as u64]]) };
                let found = Anchoring::new(Order::trivial().into(), &budget).anchor(game, &roots);
                assert_eq!(found, Ok(expected), "{own} in {all:?}");
            }
        }
    }
}
