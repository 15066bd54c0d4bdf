//! Finds the position at which to root a solve, so that separate solves give parts of one strategy.
//!
//! Solves from different roots have different schedules, and round differently. Where moves tie, their plays
//! together could then go round in a circle. Such a circle lies in an end component, and so in one SCC. All members
//! of an SCC lead to the same positions, so a solve that is rooted at its *anchor* serves each of them alike.
//!
//! An SCC lies within one level, so nothing here looks beyond that, and nothing works out a value.

use crate::budget::list::List;
use crate::budget::{Budget, Limit};
use crate::model::game::AnyGame;
use crate::model::key_index::KeyIndex;
use crate::model::order::Order;
use crate::model::tape::{Kind, NodeId, Tape};
use crate::model::trouble::Trouble;
use crate::scc::search::{Search, Step};
use crate::task::expander::Expander;

/// The anchor for a question about the position `asked`, whose answer reads `roots`. The `order` holds for all that
/// those lead to.
///
/// It is the game's `start` if the SCC has that, and else the SCC's least key. There is none if play cannot go round
/// through `asked` for ever, or if it meets a fault, which the solve will report.
pub(crate) fn anchor(
    game: &mut AnyGame,
    order: &Order,
    (asked, roots): (&[u64], &[Vec<u64>]),
    start: Option<&[u64]>,
    budget: &Budget,
) -> Result<Option<Vec<u64>>, Limit> {
    let level = Level { order, level: order.level_of_position(asked), roots, budget };
    let found = level.may_stay(game).and_then(|may_stay| match may_stay {
        true => level.anchor(game, asked, start),
        false => Ok(None),
    });
    match found {
        Err(Trouble::Limit(limit)) => Err(limit),
        found => Ok(found.unwrap_or(None)),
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
            let root = claims.number(root)? as usize;
            while !claims.all[root].is_refuted {
                let Some(own) = claims.next() else { return Ok(true) };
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
    is_refuted: bool,
    is_waiting: bool,
    latest_dependent: Option<u32>,
}

impl Claims {
    fn new(key_words: usize, budget: &Budget) -> Self {
        let (all, dependents, waiting) = (List::new(budget), List::new(budget), List::new(budget));
        Self { index: KeyIndex::new(key_words, budget), all, dependents, waiting }
    }

    fn is_refuted(&self, key: &[u64]) -> bool {
        self.index.find(key).is_some_and(|number| self.all[number as usize].is_refuted)
    }

    /// The number of the claim about `key`. A new one is yet to be checked.
    fn number(&mut self, key: &[u64]) -> Result<u32, Limit> {
        let number = self.index.number(key)?;
        if number as usize == self.all.len() {
            self.all.push(Claim::default())?;
            self.doubt(number)?;
        }
        Ok(number)
    }

    fn doubt(&mut self, number: u32) -> Result<(), Limit> {
        let claim = &mut self.all[number as usize];
        if claim.is_refuted || std::mem::replace(&mut claim.is_waiting, true) {
            return Ok(());
        }
        self.waiting.push(number)
    }

    fn next(&mut self) -> Option<u32> {
        self.waiting.pop().inspect(|&number| self.all[number as usize].is_waiting = false)
    }

    /// Notes that the claim `dependent` rests on that about `key`.
    fn rely(&mut self, dependent: u32, key: &[u64]) -> Result<(), Limit> {
        let item = u32::try_from(self.dependents.len()).map_err(|_| Limit::Memory)?;
        let number = self.number(key)? as usize;
        self.dependents.push((dependent, self.all[number].latest_dependent.replace(item)))
    }

    fn refute(&mut self, number: u32) -> Result<(), Limit> {
        let claim = &mut self.all[number as usize];
        claim.is_refuted = true;
        let mut next = claim.latest_dependent;
        while let Some((dependent, earlier)) = next.map(|item| self.dependents[item as usize]) {
            self.doubt(dependent)?;
            next = earlier;
        }
        Ok(())
    }
}
