//! Finds the decisions that an answer lists, before anything is known of their values.

use std::collections::{HashSet, VecDeque};
use std::rc::Rc;

use bestchance_compiler::Compiled;
use bestchance_lang::Fault;
use bestchance_solver::{Budget, Fraction, Game, Halt, Kind, Limit, NodeId, Roots};

use super::turn::Turn;

/// The most decisions that are listed after a first roll, and turns searched for them.
const MOST_DECISIONS: usize = 20;
const MOST_TURNS: usize = 200;

/// A decision to be listed.
#[derive(Clone)]
pub(crate) struct Listed {
    pub turn: Rc<Turn>,
    pub node: NodeId,
    /// What `--at` calls it.
    pub place: String,
    /// The points that are sure to be scored before it.
    pub scored: Fraction,
}

impl Listed {
    /// Those of a question about it alone.
    pub fn roots(&self) -> Roots {
        let valued = self.turn.successors(self.node).map(Vec::from).collect();
        Roots { valued, asked: vec![self.turn.key.clone()], ..Roots::default() }
    }
}

/// What comes first from a position.
#[derive(Clone)]
pub(crate) enum Opening {
    /// A decision, unless the game ends, passes or goes round in a circle before there is one.
    Straight(Option<Listed>),
    /// A roll: the first few decisions that it can lead to, and whether there are more.
    Roll(Vec<Listed>, bool),
}

impl Opening {
    pub fn listed(&self) -> &[Listed] {
        match self {
            Self::Straight(decision) => decision.as_slice(),
            Self::Roll(decisions, _) => decisions,
        }
    }
}

pub(crate) struct Opener<'a> {
    pub game: &'a mut Compiled,
    pub budget: &'a Budget,
}

impl Opener<'_> {
    pub fn describe(&mut self, key: &[u64]) -> Result<Rc<Turn>, Halt<Fault>> {
        let (turn, result) = Turn::describe(self.game, key, self.budget);
        result.map(|()| Rc::new(turn))
    }

    /// Follows play from `turn`, for as long as nothing is left to chance or choice, and for at
    /// most `most_turns` turns.
    pub fn opening(&mut self, mut turn: Rc<Turn>, most_turns: u64) -> Result<Opening, Halt<Fault>> {
        let (mut node, mut scored) = (NodeId(0), Fraction::ZERO);
        // Brent's test for a cycle: a position comes again between two powers of two.
        let (mut landmark, mut turns) = (turn.key.clone(), 0u64);
        loop {
            match turn.tape.kind(node) {
                Kind::Score => scored += self.game.fractions().get(turn.tape.amount(node)),
                Kind::Roll if turn.tape.branches(node).len() == 1 => {}
                Kind::Roll => return self.after_rolling(turn),
                Kind::Goto if turns == most_turns => return Err(Limit::Time.into()),
                Kind::Goto if turn.tape.key(node) != landmark => {
                    (turn, node) = (self.describe(turn.tape.key(node))?, NodeId(0));
                    turns += 1;
                    if turns.is_power_of_two() {
                        landmark.clone_from(&turn.key);
                    }
                    continue;
                }
                kind if kind.is_decision() => {
                    let place = self.game.program().show(&turn.position);
                    return Ok(Opening::Straight(Some(Listed { turn, node, place, scored })));
                }
                _ => return Ok(Opening::Straight(None)),
            }
            node = turn.tape.next(node);
        }
    }

    fn after_rolling(&mut self, mut turn: Rc<Turn>) -> Result<Opening, Halt<Fault>> {
        if self.game.program().decisions.is_empty() {
            return Ok(Opening::Roll(Vec::new(), false));
        }
        let (mut met, mut waiting) = (HashSet::from([turn.key.clone()]), VecDeque::new());
        let (mut listed, mut has_more) = (Vec::new(), false);
        loop {
            for decision in turn.first_decisions(MOST_DECISIONS + 1) {
                if listed.len() == MOST_DECISIONS {
                    return Ok(Opening::Roll(listed, true));
                }
                let (node, place) = (decision.node, turn.place(&decision));
                listed.push(Listed { turn: turn.clone(), node, place, scored: Fraction::ZERO });
            }
            for key in turn.first_gotos().into_iter().map(|node| turn.tape.key(node)) {
                if met.len() == MOST_TURNS {
                    has_more |= !met.contains(key);
                } else if met.insert(key.to_vec()) {
                    waiting.push_back(key.to_vec());
                }
            }
            let Some(key) = waiting.pop_front() else { return Ok(Opening::Roll(listed, has_more)) };
            turn = self.describe(&key)?;
        }
    }
}
