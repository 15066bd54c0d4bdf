//! The sequence form of a round (von Stengel, 1996). A strategy is a *plan*: for each sequence, the chance that its
//! side plays all of it. The value is a sum of amounts, each times the two sides' plans at a pair of sequences.
//!
//! The amounts of a scene are kept once, as a block, however many public histories share it.

use std::collections::BTreeMap;
use std::ops::Range;

use bestchance_solver::{Account, Budget, Fraction, Limit, Side};

use super::scalar::Scalar;
use crate::game::round::Round;
use crate::game::scene::{Scene, SceneId, Slot};

/// The sequences of an information set, and the one before them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fork {
    pub parent: u32,
    first: u32,
    end: u32,
}

/// All the decisions of one side. Each fork comes after that of its parent.
#[derive(Debug)]
pub(crate) struct Tree {
    pub forks: Vec<Fork>,
    pub sequences: usize,
}

/// One amount: a constant, and the chance of each exit, whose value is added.
#[derive(Default)]
struct Amount(Fraction, Vec<(Fraction, usize)>);

pub(super) struct Block {
    /// For each side, the slots that have any amount.
    slots: [Vec<Slot>; 2],
    /// By places among those.
    entries: Vec<([u32; 2], Amount)>,
}

/// A public history that has decisions.
#[derive(Clone, Copy)]
pub(crate) struct Crossing {
    pub scene: SceneId,
    /// For each side, its first fork here.
    pub forks: [u32; 2],
}

pub(crate) struct Form {
    pub trees: [Tree; 2],
    pub crossings: Vec<Crossing>,
    /// By scene.
    pub(super) blocks: Vec<Block>,
    /// The scene of each public history that has amounts.
    placed: Vec<SceneId>,
    /// For each side, the sequences of those blocks' slots, one block after another.
    sequences: [Vec<u32>; 2],
    _account: Account,
}

/// The amounts as one side meets them: by block and by the other's slot, each with its own slot.
pub(crate) struct Payoffs<S> {
    side: Side,
    columns: Vec<Vec<Vec<(u32, S)>>>,
}

impl Fork {
    pub fn moves(self) -> Range<usize> {
        self.first as usize..self.end as usize
    }
}

impl Tree {
    /// The plan of playing each move with its `weight`.
    pub fn plan<S: Scalar>(&self, weight: impl Fn(usize) -> S) -> Vec<S> {
        let mut plan = vec![S::zero(); self.sequences];
        plan[0] = S::of_double(1.0);
        for fork in &self.forks {
            let reach = plan[fork.parent as usize].clone();
            if !reach.is_zero() {
                fork.moves().for_each(|it| plan[it] = reach.times(&weight(it)));
            }
        }
        plan
    }

    /// Adds to the `gains` of each sequence the best that `side` can get after it.
    pub fn respond<S: Scalar>(&self, gains: &mut [S], side: Side) {
        for fork in self.forks.iter().rev() {
            let (first, others) = gains[fork.moves()].split_first().expect("a decision has a move");
            let best = others.iter().fold(first.clone(), |best, gain| best.better(gain, side));
            gains[fork.parent as usize] = gains[fork.parent as usize].plus(&best);
        }
    }

    /// Whether the side ever has two moves.
    pub fn has_choice(&self) -> bool {
        self.sequences > self.forks.len() + 1
    }
}

impl Block {
    fn of(scene: &Scene, round: &Round) -> Self {
        let mut amounts = BTreeMap::<[Slot; 2], Amount>::new();
        amounts.extend(
            scene.payoffs.iter().map(|(slots, it)| (*slots, Amount(it.clone(), Vec::new()))),
        );
        for exit in &scene.exits {
            let amount = amounts.entry(scene.slots(exit.views)).or_default();
            amount.1.push((exit.chance.clone(), round.exit(exit.place)));
        }
        let slots = [0, 1].map(|side| {
            let mut slots = Vec::from_iter(amounts.keys().map(|pair| pair[side]));
            slots.sort_unstable();
            slots.dedup();
            slots
        });
        let place = |pair: [Slot; 2]| {
            [0, 1].map(|side| slots[side].partition_point(|it| *it < pair[side]) as u32)
        };
        let entries = amounts.into_iter().map(|(pair, amount)| (place(pair), amount)).collect();
        Self { slots, entries }
    }

    /// Its amounts that are not 0, if the round's `exits` have these values.
    pub fn amounts<'a>(
        &'a self,
        exits: &'a [Fraction],
    ) -> impl Iterator<Item = ([u32; 2], Fraction)> + 'a {
        let each = self.entries.iter().map(|(places, Amount(constant, later))| {
            (
                *places,
                later
                    .iter()
                    .fold(constant.clone(), |sum, (chance, exit)| sum + chance * &exits[*exit]),
            )
        });
        each.filter(|(_, amount)| !amount.is_zero())
    }
}

impl Form {
    pub fn new(round: &Round, budget: &Budget) -> Result<Self, Limit> {
        const POLL_SPOTS: usize = 1 << 12;
        /// What an entry takes in its block, and in the payoffs of both sides.
        const ENTRY_BYTES: usize = 160;
        let (mut account, size) = (budget.account(), round.size());
        let entries: usize = round.scenes.iter().map(|it| it.payoffs.len() + it.exits.len()).sum();
        account.charge(entries * ENTRY_BYTES + round.scenes.len() * 2 * size_of::<Block>())?;
        let blocks = Vec::from_iter(round.scenes.iter().map(|scene| Block::of(scene, round)));
        let mut trees =
            size.sequences.map(|it| Tree { forks: Vec::new(), sequences: it as usize + 1 });
        let (mut crossings, mut placed, mut sequences) =
            (Vec::new(), Vec::new(), [Vec::new(), Vec::new()]);
        for (count, spot) in round.spots().enumerate() {
            if count.is_multiple_of(POLL_SPOTS) {
                budget.check_time()?;
            }
            let (scene, block) = (round.scene(&spot), &blocks[spot.scene as usize]);
            if scene.outlooks.iter().any(|it| !it.infosets.is_empty()) {
                account.reserve(&mut crossings, 1)?;
                crossings.push(Crossing {
                    scene: spot.scene,
                    forks: trees.each_ref().map(|it| it.forks.len() as u32),
                });
            }
            if !block.entries.is_empty() {
                account.reserve(&mut placed, 1)?;
                placed.push(spot.scene);
            }
            for side in Side::BOTH {
                let (own, infosets) = (side as usize, &scene.outlook(side).infosets);
                account.reserve(&mut trees[own].forks, infosets.len())?;
                trees[own].forks.extend(infosets.iter().map(|infoset| {
                    let (parent, first) = (
                        round.sequence(&spot, side, infoset.view),
                        spot.sequence(side, infoset.first),
                    );
                    Fork { parent, first, end: first + infoset.moves.len() as u32 }
                }));
                account.reserve(&mut sequences[own], block.slots[own].len())?;
                sequences[own]
                    .extend(block.slots[own].iter().map(|slot| spot.sequence(side, *slot)));
            }
        }
        Ok(Self { trees, crossings, blocks, placed, sequences, _account: account })
    }

    pub fn tree(&self, side: Side) -> &Tree {
        &self.trees[side as usize]
    }

    pub fn sequences(&self) -> usize {
        self.trees[0].sequences + self.trees[1].sequences
    }

    /// Each block where it stands: its scene, and each side's sequences for its slots.
    #[inline]
    pub(super) fn placements(&self) -> impl Iterator<Item = (usize, [&[u32]; 2])> {
        let mut left = self.sequences.each_ref().map(Vec::as_slice);
        self.placed.iter().map(move |&scene| {
            let slots = &self.blocks[scene as usize].slots;
            let take =
                |side: usize| left[side].split_off(..slots[side].len()).expect("each slot has one");
            (scene as usize, [0, 1].map(take))
        })
    }

    pub fn payoffs<S: Scalar>(&self, side: Side, exits: &[Fraction]) -> Payoffs<S> {
        let (own, other) = (side as usize, side.other() as usize);
        let columns = self.blocks.iter().map(|block| {
            let mut columns = vec![Vec::new(); block.slots[other].len()];
            for (places, amount) in block.amounts(exits) {
                columns[places[other] as usize].push((places[own], S::of_fraction(&amount)));
            }
            columns
        });
        Payoffs { side, columns: columns.collect() }
    }

    /// Adds to `gains` what each sequence of the side of `payoffs` brings by itself, against the other's `plan`.
    pub fn add_gains<S: Scalar>(&self, payoffs: &Payoffs<S>, plan: &[S], gains: &mut [S]) {
        let (own, other) = (payoffs.side as usize, payoffs.side.other() as usize);
        for (scene, sequences) in self.placements() {
            for (column, theirs) in payoffs.columns[scene].iter().zip(sequences[other]) {
                let reach = &plan[*theirs as usize];
                if !reach.is_zero() {
                    for (slot, amount) in column {
                        let gain = &mut gains[sequences[own][*slot as usize] as usize];
                        *gain = gain.plus(&amount.times(reach));
                    }
                }
            }
        }
    }

    /// What each sequence of the side of `payoffs` brings by itself, against the other's `plan`.
    pub fn gains<S: Scalar>(&self, payoffs: &Payoffs<S>, plan: &[S]) -> Vec<S> {
        let mut gains = vec![S::zero(); self.tree(payoffs.side).sequences];
        self.add_gains(payoffs, plan, &mut gains);
        gains
    }

    /// The same, with best play after each. The first is the value of the best response.
    pub fn responses<S: Scalar>(&self, payoffs: &Payoffs<S>, plan: &[S]) -> Vec<S> {
        let mut gains = self.gains(payoffs, plan);
        self.tree(payoffs.side).respond(&mut gains, payoffs.side);
        gains
    }
}
