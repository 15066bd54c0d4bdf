//! What can come of a move, for an author who wants to check the rules.

use std::collections::HashMap;

use bestchance_lang::program::Players;
use bestchance_solver::{Fraction, Game, Kind, NodeId, Side};

use crate::question::attempt::Failure;
use crate::question::cut_off::beyond_reach;
use crate::question::opening::{Opener, Opening};
use crate::question::roles::Player;
use crate::question::turn::Turn;
use crate::solution::Strategy;

const MOST_STRAIGHT_TURNS: u64 = 100;

/// One thing that can come of a move.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The move that it follows, where those of several moves are listed.
    pub played: Option<String>,
    /// The opponent's hidden move that it follows, if both choose at once.
    pub reply: Option<String>,
    /// Its chance, given that reply.
    pub chance: Fraction,
    /// The named rolls of each way to it, such as `die=1`.
    pub ways: Vec<String>,
    /// What the player in the first seat scores on the way, less what the other does.
    pub score: Fraction,
    /// What follows.
    pub next: Next,
}

/// Where an outcome leads.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Next {
    /// To a position or a further decision.
    Play {
        /// What `--at` calls it.
        place: String,
        /// Who moves next: nobody if that is not known yet, and both if they choose at once.
        movers: Vec<Player>,
    },
    /// To the end of the game, with this payoff for the player in the first seat.
    End(Fraction),
}

/// The outcomes of a move, given by its decision, its side and its place, or else of the whole turn.
pub(super) fn outcomes(
    strategy: &mut Strategy,
    turn: &Turn,
    from: Option<(NodeId, Side, usize)>,
    seated: Player,
) -> Result<Vec<Outcome>, Failure> {
    let Some((node, side, place)) = from else { return of_tree(strategy, turn, NodeId(0), seated) };
    let is_hidden = turn.tape.kind(node) == Kind::Together;
    let fork = if is_hidden && side == Side::Maximiser { turn.tape.next(node) } else { node };
    let replies = turn.tape.branches(fork);
    let mut all = Vec::new();
    for (&tree, &reply) in turn.entries(node, side)[place].iter().zip(&replies) {
        let reply = is_hidden.then(|| turn.move_name(reply));
        let own = of_tree(strategy, turn, tree, seated)?.into_iter();
        all.extend(own.map(|outcome| Outcome { reply: reply.clone(), ..outcome }));
    }
    Ok(all)
}

fn of_tree(
    strategy: &mut Strategy,
    turn: &Turn,
    tree: NodeId,
    seated: Player,
) -> Result<Vec<Outcome>, Failure> {
    let (tape, mut leaves) = (&turn.tape, Vec::new());
    let mut waiting = vec![(tree, Fraction::ONE, Fraction::ZERO)];
    while let Some((node, chance, score)) = waiting.pop() {
        let fractions = strategy.game().fractions();
        match tape.kind(node) {
            Kind::Score => {
                waiting.push((tape.next(node), chance, score + fractions.get(tape.amount(node))))
            }
            Kind::Roll => waiting.extend(tape.branches(node).into_iter().rev().map(|branch| {
                (branch, fractions.get(tape.weight(branch)) * &chance, score.clone())
            })),
            Kind::End if fractions.ends(tape.amount(node)).is_some() => {
                return Err(beyond_reach(strategy.game()).into());
            }
            _ => leaves.push((node, chance, score)),
        }
    }
    let ways = turn.ways_from(tree, &Vec::from_iter(leaves.iter().map(|leaf| leaf.0)));
    let (mut outcomes, mut places, seats) = (Vec::<Outcome>::new(), HashMap::new(), turn.seats());
    for ((node, chance, score), way) in leaves.into_iter().zip(ways) {
        strategy.budget().check_time()?;
        let next = match tape.kind(node) {
            Kind::End => Next::End(strategy.game().fractions().get(tape.amount(node))),
            kind @ (Kind::Goto | Kind::Pass) => {
                position(strategy, tape.key(node), seated.swapped(kind == Kind::Pass))
            }
            kind => {
                let seat = &seats[seats.partition_point(|seat| seat.node < node)];
                Next::Play {
                    place: turn.place_seeing(&seat.seen),
                    movers: movers(strategy, kind, seated),
                }
            }
        };
        let place = *places.entry((next.clone(), score.clone())).or_insert_with(|| {
            let (reply, chance, ways) = (None, Fraction::ZERO, Vec::new());
            outcomes.push(Outcome { played: None, reply, chance, ways, score, next });
            outcomes.len() - 1
        });
        let (outcome, way) = (&mut outcomes[place], way.join(" "));
        outcome.chance += chance;
        if !way.is_empty() && outcome.ways.last() != Some(&way) {
            outcome.ways.push(way);
        }
    }
    Ok(outcomes)
}

fn movers(strategy: &Strategy, decision: Kind, seated: Player) -> Vec<Player> {
    let side = match decision {
        Kind::Maximise => Side::Maximiser,
        Kind::Minimise => Side::Minimiser,
        _ => return vec![Player::First, Player::Second],
    };
    vec![Player::of(side, strategy.program()).swapped(seated == Player::Second)]
}

fn position(strategy: &mut Strategy, key: &[u64], seated: Player) -> Next {
    let program = strategy.program().clone();
    let place = program.show(&strategy.game().position(key));
    let (game, budget) = strategy.game_and_budget();
    let mut opener = Opener { game, budget };
    let opening = opener.describe(key).and_then(|turn| opener.opening(turn, MOST_STRAIGHT_TURNS));
    let first = match opening {
        Ok(Opening::Straight(decision)) => Vec::from_iter(decision),
        Ok(Opening::Roll(decisions, _)) => decisions,
        Err(_) => Vec::new(),
    };
    let mut kinds: Vec<_> = first.iter().map(|it| it.turn.tape.kind(it.node)).collect();
    kinds.dedup();
    let movers = match (&kinds[..], &program.players) {
        ([kind], _) => movers(strategy, *kind, seated),
        (_, Players::Two) => vec![seated],
        _ => Vec::new(),
    };
    Next::Play { place, movers }
}
