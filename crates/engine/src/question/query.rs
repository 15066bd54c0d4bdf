//! What a question is about. Its turns are written once, before anything is solved.

use std::collections::BTreeSet;
use std::rc::Rc;

use bestchance_compiler::Compiled;
use bestchance_lang::Question;
use bestchance_solver::{Budget, NodeId, Roots};

use super::opening::{Opener, Opening};
use super::query_solver::Unanswered;
use super::turn::{Sighted, Turn};

const MOST_STRAIGHT_TURNS: u64 = 1 << 12;

#[derive(Clone)]
pub(crate) struct Query {
    pub turn: Rc<Turn>,
    /// The decision that the question names by what it sees.
    pub named: Option<Sighted>,
    /// Otherwise what comes first, if that can be told at once. If not, the solve will find out why.
    pub opening: Option<Opening>,
}

/// The memory that a root takes while it is solved for.
fn root_bytes(key: &[u64]) -> usize {
    128 + 24 * key.len()
}

/// The [roots](Query::roots) of all `questions`, each once, as far as time and memory allow.
pub(crate) fn roots_of_all(game: &mut Compiled, budget: &Budget, questions: &[Question]) -> Roots {
    let (mut all, mut account) = ([(); 3].map(|()| BTreeSet::new()), budget.account());
    let in_time = questions.iter().take_while(|_| budget.check_time().is_ok());
    let queries = in_time.filter_map(|it| Query::new(game, budget, it).ok());
    // Neighbours share most of their roots, so repeats are dropped as they come.
    for Roots { valued, asked, origins, .. } in queries.filter_map(|query| query.roots(budget)) {
        let add = |(all, keys): (&mut BTreeSet<_>, Vec<Vec<u64>>)| -> usize {
            keys.into_iter().map(|key| root_bytes(&key) * usize::from(all.insert(key))).sum()
        };
        if account.charge(all.iter_mut().zip([valued, asked, origins]).map(add).sum()).is_err() {
            break;
        }
    }
    let [valued, asked, origins] = all.map(Vec::from_iter);
    Roots { valued, asked, origins, anchors: Vec::new() }
}

/// The positions at which to root every solve whose question has this `anchor`. For the start, they are those of the
/// question about it, so that the usual solve need not look for its anchor.
pub(crate) fn anchors(game: &mut Compiled, budget: &Budget, anchor: Vec<u64>) -> Vec<Vec<u64>> {
    let start = game.program().starts.first().filter(|start| game.key(start) == anchor).cloned();
    let query = start.and_then(|start| Query::new(game, budget, &Question::about(start)).ok());
    query.and_then(|query| query.roots(budget)).map_or_else(|| vec![anchor], |it| it.scheduled())
}

impl Query {
    pub fn new(
        game: &mut Compiled,
        budget: &Budget,
        question: &Question,
    ) -> Result<Self, Unanswered> {
        let key = game.key(&question.position);
        let mut opener = Opener { game, budget };
        let turn = opener.describe(&key)?;
        let (named, opening) = match &question.seen[..] {
            [] => (None, opener.opening(turn.clone(), MOST_STRAIGHT_TURNS).ok()),
            wanted => (Some(turn.decision_seeing(wanted).map_err(Unanswered::Unclear)?), None),
        };
        Ok(Self { turn, named, opening })
    }

    /// The tree whose value is asked for.
    pub fn node(&self) -> NodeId {
        self.named.as_ref().map_or(NodeId(0), |decision| decision.node)
    }

    /// All the positions that the answer reads, if they are known and fit.
    pub fn roots(&self, budget: &Budget) -> Option<Roots> {
        let (mut roots, mut trees) = (Vec::new(), vec![(&self.turn, self.node())]);
        if self.named.is_none() {
            trees.extend(self.opening.as_ref()?.listed().iter().map(|it| (&it.turn, it.node)));
        }
        let mut account = budget.account();
        let mut asked = Vec::from_iter(trees.iter().map(|(turn, _)| turn.key.clone()));
        asked.dedup();
        for key in trees.into_iter().flat_map(|(turn, tree)| turn.successors(tree)) {
            account.charge(root_bytes(key)).ok()?;
            roots.push(key.to_vec());
        }
        let origins = Vec::from_iter(self.named.is_none().then(|| self.turn.key.clone()));
        Some(Roots { valued: roots, asked, origins, anchors: Vec::new() })
    }

    /// Whether the answer may give any moves.
    pub fn has_moves(&self) -> bool {
        self.opening.as_ref().is_none_or(|it| !it.listed().is_empty())
    }
}
