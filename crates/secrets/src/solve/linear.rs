//! The linear program of a sequence form, as one symmetric matrix `M`.
//!
//! Its unknowns `w` are both sides' plans, and a multiplier for each fork and each side's empty sequence. At an
//! equilibrium, a multiplier's row of `M w` is 0, which says that a fork's sequences add up to their parent, or 1 for
//! the empty sequence. A sequence's row, times the sign of its side, is its *slack*: what it loses against a best
//! response. No slack is negative, and a sequence that is played has none.
//!
//! The unknowns of the latest public history come first, and its multipliers after its sequences. Eliminating them
//! in that order needs no pivoting, and fills in only among the hands of neighbouring public histories.

use bestchance_solver::{Account, Budget, Fraction, Limit, Side};
use dashu_base::Abs;

use super::form::Form;
use super::scalar::Scalar;

const ABSENT: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(super) struct Unknown {
    pub side: Side,
    pub role: Role,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Role {
    /// The plan at a sequence, with the unknown of its multiplier.
    Plan { sequence: u32, multiplier: u32 },
    /// The multiplier of a fork, with the unknown of its parent. That of the empty sequence has none.
    Multiplier { parent: Option<u32> },
}

pub(super) struct Linear {
    pub unknowns: Vec<Unknown>,
    /// The entries above the diagonal, by column: each a row, and a place among the `amounts`. They may repeat.
    entries: Vec<(u32, u32)>,
    starts: Vec<usize>,
    /// None is larger than 1.
    amounts: Vec<Fraction>,
    /// What the form's amounts have been divided by.
    pub scale: Fraction,
    _account: Account,
}

impl Unknown {
    pub fn sign(self) -> f64 {
        if self.side == Side::Maximiser { 1.0 } else { -1.0 }
    }

    /// What the row of a multiplier must come to.
    pub fn target(self) -> f64 {
        matches!(self.role, Role::Multiplier { parent: None }).into()
    }
}

impl Linear {
    /// The program in which each side plays only the sequences that are `allowed`, unless it has more than `most`
    /// entries. Forks that make no difference are left out.
    pub fn new(
        form: &Form,
        exits: &[Fraction],
        allowed: [&[bool]; 2],
        most: usize,
        budget: &Budget,
    ) -> Result<Option<Self>, Limit> {
        /// What an entry takes while it is sorted, and what an unknown takes.
        const BYTES: [usize; 2] = [32, 48];
        let (mut account, mut amounts) = (budget.account(), vec![Fraction::ONE, -Fraction::ONE]);
        account.charge(form.sequences() * (size_of::<u32>() + 1))?;
        let blocks = form.blocks.iter().map(|block| {
            Vec::from_iter(block.amounts(exits).map(|(places, amount)| {
                amounts.push(-amount);
                (places, amounts.len() as u32 - 1)
            }))
        });
        let blocks = Vec::from_iter(blocks);
        let scale = amounts[2..].iter().map(|it| it.clone().abs()).max().unwrap_or(Fraction::ONE);
        amounts[2..].iter_mut().for_each(|amount| *amount /= &scale);

        let mut paid = Vec::new();
        let mut matters = form.trees.each_ref().map(|tree| vec![false; tree.sequences]);
        for (scene, sequences) in form.placements() {
            let is_allowed =
                |side: usize| sequences[side].iter().any(|it| allowed[side][*it as usize]);
            for (places, amount) in
                blocks[scene].iter().take_while(|_| is_allowed(0) && is_allowed(1))
            {
                let pair = [0, 1].map(|side| sequences[side][places[side] as usize] as usize);
                if allowed[0][pair[0]] && allowed[1][pair[1]] {
                    (matters[0][pair[0]], matters[1][pair[1]]) = (true, true);
                    paid.push((pair.map(|it| it as u32), *amount));
                }
            }
            if paid.len() > most {
                return Ok(None);
            }
        }
        let (unknowns, places) = number(form, allowed, matters);
        account.charge(BYTES[0] * (paid.len() + 2 * unknowns.len()) + BYTES[1] * unknowns.len())?;
        budget.check_time()?;

        let pairs = paid
            .into_iter()
            .map(|(pair, amount)| ([0, 1].map(|it| places[it][pair[it] as usize]), amount));
        let links = (0..).zip(&unknowns).filter_map(|(own, unknown)| match unknown.role {
            Role::Plan { multiplier, .. } => Some(([own, multiplier], 0)),
            Role::Multiplier { parent } => Some(([own, parent?], 1)),
        });
        let mut all =
            Vec::from_iter(pairs.chain(links).map(|([a, b], amount)| (a.max(b), a.min(b), amount)));
        all.sort_unstable();
        let starts = (0..=unknowns.len() as u32)
            .map(|column| all.partition_point(|it| it.0 < column))
            .collect();
        let entries = all.into_iter().map(|(_, row, amount)| (row, amount)).collect();
        Ok(Some(Self { unknowns, entries, starts, amounts, scale, _account: account }))
    }

    pub fn amounts<S: Scalar>(&self) -> Vec<S> {
        self.amounts.iter().map(S::of_fraction).collect()
    }

    /// The entries above the diagonal in `column`: each a row, and a place among the [amounts](Self::amounts).
    #[inline]
    pub fn column(&self, column: usize) -> impl Iterator<Item = (usize, usize)> {
        let entries = &self.entries[self.starts[column]..self.starts[column + 1]];
        entries.iter().map(|&(row, amount)| (row as usize, amount as usize))
    }

    /// `M` times `vector`.
    pub fn times<S: Scalar>(&self, amounts: &[S], vector: &[S]) -> Vec<S> {
        let mut product = vec![S::zero(); vector.len()];
        for column in 0..vector.len() {
            for (row, amount) in self.column(column) {
                product[row] = product[row].plus(&amounts[amount].times(&vector[column]));
                product[column] = product[column].plus(&amounts[amount].times(&vector[row]));
            }
        }
        product
    }

    /// The plan of `side` in a form where it has so many `sequences`, given the `value` of each unknown.
    pub fn plan<S: Scalar>(
        &self,
        side: Side,
        sequences: usize,
        value: impl Fn(usize) -> S,
    ) -> Vec<S> {
        let mut plan = vec![S::zero(); sequences];
        for (place, unknown) in self.unknowns.iter().enumerate().filter(|it| it.1.side == side) {
            if let Role::Plan { sequence, .. } = unknown.role {
                plan[sequence as usize] = value(place);
            }
        }
        plan
    }
}

/// The unknowns in their order, and that of each sequence. A fork is kept if any of its sequences `matters`.
fn number(
    form: &Form,
    allowed: [&[bool]; 2],
    mut matters: [Vec<bool>; 2],
) -> (Vec<Unknown>, [Vec<u32>; 2]) {
    let mut places = form.trees.each_ref().map(|tree| vec![ABSENT; tree.sequences]);
    let (mut unknowns, mut ends) = (Vec::new(), form.trees.each_ref().map(|tree| tree.forks.len()));
    let mut add = |unknowns: &mut Vec<Unknown>, forks: &[(Side, Option<u32>, Vec<usize>)]| {
        let first = unknowns.len() + forks.iter().map(|it| it.2.len()).sum::<usize>();
        for (multiplier, (side, _, sequences)) in (first as u32..).zip(forks) {
            for &sequence in sequences {
                places[*side as usize][sequence] = unknowns.len() as u32;
                unknowns.push(Unknown {
                    side: *side,
                    role: Role::Plan { sequence: sequence as u32, multiplier },
                });
            }
        }
        // Parents are sequences until all have their unknowns.
        unknowns.extend(
            forks
                .iter()
                .map(|&(side, parent, _)| Unknown { side, role: Role::Multiplier { parent } }),
        );
    };
    for crossing in form.crossings.iter().rev() {
        let mut kept = Vec::new();
        for side in Side::BOTH {
            let (own, first) = (side as usize, crossing.forks[side as usize] as usize);
            for fork in
                form.trees[own].forks[first..std::mem::replace(&mut ends[own], first)].iter().rev()
            {
                if matters[own][fork.moves()].contains(&true) {
                    matters[own][fork.parent as usize] = true;
                    kept.push((
                        side,
                        Some(fork.parent),
                        fork.moves().filter(|it| allowed[own][*it]).collect(),
                    ));
                }
            }
        }
        add(&mut unknowns, &kept);
    }
    add(&mut unknowns, &Side::BOTH.map(|side| (side, None, vec![0])));
    for unknown in &mut unknowns {
        if let Role::Multiplier { parent: Some(parent) } = &mut unknown.role {
            *parent = places[unknown.side as usize][*parent as usize];
        }
    }
    (unknowns, places)
}
