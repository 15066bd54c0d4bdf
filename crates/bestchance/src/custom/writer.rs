//! Checks the turns of a [`Game`](super::Game), and puts them in the solver's terms.

use std::hash::{BuildHasher, Hash};

use bestchance_solver::{
    Account, Budget, Endless, Fraction, FractionPool, Halt, Kind, Measure, Node, Objective, Ratio,
};

use super::turn::Step;
use super::{Goal, Turn};

/// The most rolls, choices and scores on one path of a turn. The solver recurses over those.
const MOST_EVENTS: usize = 1000;

/// Some turns, one after another.
pub struct Written<P> {
    pub nodes: Vec<Node>,
    /// Each with its hash.
    pub successors: Vec<(u64, P)>,
    /// How many nodes and successors each turn has.
    pub sizes: Vec<(usize, usize)>,
    pub fractions: FractionPool,
    forks: Vec<Fork>,
    account: Account,
}

/// A roll or a choice whose branches are being written.
struct Fork {
    total_weight: u128,
    /// The events on the path up to and with this one.
    events: usize,
    has_branch: bool,
}

impl<P: Hash> Written<P> {
    pub fn new(budget: &Budget) -> Self {
        let (nodes, successors, sizes, forks) = Default::default();
        let (fractions, account) = (FractionPool::new(budget), budget.account());
        Self { nodes, successors, sizes, fractions, forks, account }
    }

    pub fn clear(&mut self) {
        self.nodes.clear();
        self.successors.clear();
        self.sizes.clear();
        self.fractions = FractionPool::new(self.account.budget());
    }

    pub fn write(
        &mut self,
        turn: Turn<P>,
        goal: Goal,
        hasher: &impl BuildHasher,
    ) -> Result<(), Halt<&'static str>> {
        let Self { nodes, successors, sizes, fractions, forks, account } = self;
        let decision = if goal == Goal::LowestScore { Kind::Minimise } else { Kind::Maximise };
        let (before, mut events, mut weight) = ((nodes.len(), successors.len()), 0, Ratio::ONE);
        for step in turn.steps {
            events += usize::from(matches!(step, Step::Roll(_) | Step::Choose | Step::Score(_)));
            if let Some(mistake) = misfit(goal, &step) {
                return Err(Halt::Fault(mistake));
            } else if events > MOST_EVENTS {
                return Err(Halt::Fault("a turn may nest 1,000 rolls, choices and scores"));
            }
            let passes = matches!(step, Step::Pass(_));
            let (kind, amount) = match step {
                Step::Win => (Kind::End, Ratio::ONE),
                Step::Draw => (Kind::End, Ratio::small(1, 2)),
                Step::Lose | Step::End => (Kind::End, Ratio::ZERO),
                Step::Goto(position) | Step::Pass(position) => {
                    account.reserve(successors, 1)?;
                    successors.push((hasher.hash_one(&position), position));
                    (if passes { Kind::Pass } else { Kind::Goto }, Ratio::ZERO)
                }
                Step::Score(0) => continue,
                Step::Score(points) => (Kind::Score, fractions.name(&points.into())?),
                Step::Roll(total_weight) => {
                    forks.push(Fork { total_weight, events, has_branch: false });
                    (Kind::Roll, Ratio::ZERO)
                }
                Step::Choose => {
                    forks.push(Fork { total_weight: 0, events, has_branch: false });
                    (decision, Ratio::ZERO)
                }
                Step::Outcome(_) | Step::Move(_) => {
                    let fork = forks.last_mut().expect("a branch lies in a fork");
                    (events, fork.has_branch) = (fork.events, true);
                    if let Step::Outcome(own) = step {
                        let chance = Fraction::from_parts(own.into(), fork.total_weight.into());
                        weight = fractions.name(&chance)?;
                    }
                    continue;
                }
                Step::Close if forks.pop().is_some_and(|fork| fork.has_branch) => {
                    (Kind::Close, Ratio::ZERO)
                }
                Step::Close => {
                    return Err(Halt::Fault("a choice needs a move, and a roll a weight above 0"));
                }
            };
            account.reserve(nodes, 1)?;
            nodes.push(Node { kind, weight: std::mem::replace(&mut weight, Ratio::ONE), amount });
        }
        sizes.push((nodes.len() - before.0, successors.len() - before.1));
        Ok(())
    }
}

/// What is wrong with `step` in a game of this `goal`, if anything.
fn misfit<P>(goal: Goal, step: &Step<P>) -> Option<&'static str> {
    let is_for_score = !matches!(goal, Goal::Win | Goal::BeatOpponent);
    let has_opponent = matches!(goal, Goal::BeatOpponent | Goal::OutscoreOpponent);
    match step {
        Step::Win | Step::Draw | Step::Lose if is_for_score => {
            Some("a game for a score finishes with `end`, and is not won, drawn or lost")
        }
        Step::End | Step::Score(_) if !is_for_score => {
            Some("a game that is played to win has no `score` or `end`")
        }
        Step::Pass(_) if !has_opponent => Some("a game for one player has no `pass`"),
        _ => None,
    }
}

pub fn objective(goal: Goal) -> Objective {
    let (measure, endless) = match goal {
        Goal::Win => (Measure::Chance, Endless::Zero),
        Goal::BeatOpponent => (Measure::Chance, Endless::Half),
        Goal::HighestScore => (Measure::Score, Endless::MinusInfinite),
        Goal::LowestScore => (Measure::Score, Endless::Infinite),
        Goal::OutscoreOpponent => (Measure::Score, Endless::Zero),
    };
    Objective { measure, endless }
}
