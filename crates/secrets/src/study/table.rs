//! One game, played through its true states.

use std::rc::Rc;

use bestchance_lang::program::Position;
use bestchance_solver::{Fraction, Limit, Side};

use super::conduct::Profile;
use super::standpoint::Standpoint;
use crate::Solution;
use crate::game::label::{Label, LabelId};
use crate::game::scene::ViewId;
use crate::game::spot::Spot;
use crate::game::states::{Node, NodeId, PlaceId};

/// A game in progress. Sides and values are those of its start.
#[derive(Clone)]
pub struct Table<'a> {
    solution: &'a Solution,
    round: usize,
    /// Whether the players had changed seats when the round began.
    is_swapped: bool,
    spot: Rc<Spot>,
    views: [ViewId; 2],
    node: NodeId,
    /// How many other positions play has entered in this scene.
    entered: u32,
    total: Fraction,
}

/// Something that has happened at a table.
#[derive(Clone, Debug)]
pub enum Happening<'a> {
    /// A round begins at this position, with the players in each other's seats or not.
    Round(&'a Position, bool),
    /// A value has come up.
    Seen {
        /// What the rules call it. That may be empty.
        name: &'a str,
        /// For the maximiser and the minimiser: whether it may be told that name, as it gives nothing away.
        is_named: [bool; 2],
        /// The value.
        label: &'a Label,
        /// Whether the maximiser sees it, and whether the minimiser does.
        audience: [bool; 2],
    },
    /// A side has moved. In a `both choose` that is not secret, this is told once both have.
    Moved {
        /// Who has.
        side: Side,
        /// The move.
        label: &'a Label,
        /// Whether the other side is not told.
        is_secret: bool,
    },
}

/// What a table waits for.
pub enum Turn<'a> {
    /// This side decides.
    Decision(Side, Standpoint),
    /// Nothing: the game has ended with this result.
    Over(Fraction),
    /// The ordinary solver, as no secret can follow.
    HandedOver {
        /// Where play has come to.
        position: &'a Position,
        /// Whether the players have changed seats.
        is_swapped: bool,
        /// The points so far.
        score: Fraction,
    },
}

impl Solution {
    /// A game from `start`, which is solved.
    pub fn table(&self, start: &Position) -> Table<'_> {
        Table::new(self, self.root(start), false, Fraction::ZERO)
    }
}

impl<'a> Table<'a> {
    fn new(solution: &'a Solution, round: usize, is_swapped: bool, total: Fraction) -> Self {
        let node = solution.rounds[round]
            .as_ref()
            .and_then(|it| solution.states.unfolded(it.root))
            .unwrap_or(0);
        Self {
            solution,
            round,
            is_swapped,
            spot: Spot::root(),
            views: [0; 2],
            node,
            entered: 0,
            total,
        }
    }

    /// The side at the start who is `side` in this round, and the other way round.
    fn seated(&self, side: Side) -> Side {
        if self.is_swapped { side.other() } else { side }
    }

    /// Plays on to a decision or the end. `roll` picks one of some chances, and `tell` hears of all that happens.
    pub fn play_on(
        &mut self,
        roll: &mut dyn FnMut(&[f64]) -> usize,
        tell: &mut dyn FnMut(Happening<'a>),
    ) -> Result<Turn<'a>, Limit> {
        let states = &self.solution.states;
        loop {
            if self.solution.rounds[self.round].is_none() {
                let (position, is_swapped) =
                    (&self.solution.positions[self.round], self.is_swapped);
                return Ok(Turn::HandedOver { position, is_swapped, score: self.total.clone() });
            }
            match states.node(self.node) {
                Node::Roll(branches) => {
                    self.node = branches
                        [roll(&Vec::from_iter(branches.iter().map(|it| it.0.to_f64().value())))]
                    .1;
                }
                Node::Seen { label: id, audience, name, next } => {
                    let (label, mut seated) = (states.labels.get(*id), *audience);
                    let outlooks = &self.solution.round(self.round).scene(&self.spot).outlooks;
                    let mut is_named = [0, 1].map(|side| {
                        let view = outlooks[side].later.get(&(self.views[side], *id));
                        view.is_some_and(|it| outlooks[side].views[*it as usize].named.is_some())
                    });
                    seated.rotate_left(self.is_swapped.into());
                    is_named.rotate_left(self.is_swapped.into());
                    tell(match label.mover() {
                        Some(side) => {
                            Happening::Moved { side: self.seated(side), label, is_secret: false }
                        }
                        None => Happening::Seen { name, is_named, label, audience: seated },
                    });
                    self.show(*id, *audience, *next);
                }
                Node::Decision(choice) => {
                    let (side, spot) = (choice.side, self.spot.clone());
                    let at = Standpoint {
                        round: self.round,
                        spot,
                        side,
                        view: self.views[side as usize],
                    };
                    return Ok(Turn::Decision(self.seated(side), at));
                }
                Node::Finish(amount) if self.is_swapped => {
                    return Ok(Turn::Over(&self.total + states.total() - amount));
                }
                Node::Finish(amount) => return Ok(Turn::Over(&self.total + amount)),
                Node::Goto { score, place } => {
                    self.solution.budget().check_time()?;
                    self.total += if self.is_swapped { -score } else { score.clone() };
                    self.enter(*place, tell);
                }
            }
        }
    }

    fn enter(&mut self, place: PlaceId, tell: &mut dyn FnMut(Happening<'a>)) {
        let (solution, round) = (self.solution, self.solution.round(self.round));
        let mut exits = round.scene(&self.spot).exits.iter();
        if exits.any(|it| (it.place, it.entered) == (place, self.entered)) {
            let (next, is_swapped) = solution.values.edges[self.round][round.exit(place)];
            *self = Self::new(
                solution,
                next,
                self.is_swapped != is_swapped,
                std::mem::take(&mut self.total),
            );
            if solution.rounds[next].is_some() {
                tell(Happening::Round(&solution.positions[next], self.is_swapped));
            }
        } else {
            self.node = solution.states.unfolded(place).expect("it is a part of the round");
            self.entered += 1;
        }
    }

    /// Shows `label` to the `audience`, and goes on at `next`.
    fn show(&mut self, label: LabelId, audience: [bool; 2], next: NodeId) {
        let round = self.solution.round(self.round);
        let scene = round.scene(&self.spot);
        for side in (0..2).filter(|side| audience[*side]) {
            self.views[side] = scene.outlooks[side].later[&(self.views[side], label)];
        }
        if audience == [true; 2] {
            let place =
                scene.sequels.iter().position(|it| it.label == label).expect("it is public");
            for (view, hands) in self.views.iter_mut().zip(&scene.sequels[place].views) {
                *view =
                    hands.iter().position(|it| it == view).expect("it is a hand there") as ViewId;
            }
            (self.spot, self.entered) = (round.after(&self.spot, place), 0);
        }
        self.node = next;
    }

    /// How often each move is played at the present decision `at`: under `profile`, or else by the best strategy.
    pub fn weights(&self, at: &Standpoint, profile: Option<&Profile>) -> Vec<f64> {
        let given = profile
            .map(|it| &it.mixes[2 * self.round + usize::from(self.is_swapped)][at.side as usize]);
        let mix = given
            .and_then(Option::as_ref)
            .unwrap_or_else(|| self.solution.mix(self.round, at.side));
        let infoset = self.solution.infoset(at).expect("it is a decision");
        let first = at.spot.sequence(at.side, infoset.first) as usize;
        (first..first + infoset.moves.len()).map(|sequence| mix.weight(sequence)).collect()
    }

    /// Makes the move at this `place` among those of the present decision `at`.
    pub fn make(&mut self, at: &Standpoint, place: usize, tell: &mut dyn FnMut(Happening<'a>)) {
        let (states, id) = (
            &self.solution.states,
            self.solution.infoset(at).expect("it is a decision").moves[place],
        );
        let choice = states.choice(self.node);
        let is_secret = states.program.decisions[choice.id.0].is_secret;
        if is_secret || choice.is_public {
            tell(Happening::Moved {
                side: self.seated(at.side),
                label: states.labels.get(id),
                is_secret,
            });
        }
        let (_, next) =
            choice.moves.iter().find(|it| it.0 == id).expect("all members have the same moves");
        self.show(id, Side::BOTH.map(|side| choice.is_public || side == at.side), *next);
    }
}
