//! One side's strategy for a round, and what it is proved to secure.

use bestchance_solver::{Fraction, Side};

use super::form::{Fork, Form, Tree};
use super::scalar::{Field, Interval, Proof, Scalar};

/// Doubles that are multiples of its inverse add up to 1 without rounding.
const GRID: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
/// How often a side that trembles plays a move that it should not.
const TREMBLE: f64 = 1e-6;

/// For each sequence, how often its last move is played there. Those of a fork add up to exactly 1.
#[derive(Clone, Debug)]
pub(crate) enum Mix {
    /// All are on the [`GRID`].
    Doubles(Vec<f64>),
    Fractions(Vec<Fraction>),
}

impl Mix {
    /// Plays each fork's moves about in proportion to their `weights`, or evenly if those are of no use.
    pub fn of_doubles(tree: &Tree, mut weights: Vec<f64>) -> Self {
        for fork in &tree.forks {
            let own = &mut weights[fork.moves()];
            own.iter_mut().for_each(|it| *it = it.max(0.0));
            if !own.iter().sum::<f64>().is_normal() {
                own.fill(1.0);
            }
            let total: f64 = own.iter().sum();
            let most = Side::Maximiser.best(0..own.len(), |it| own[*it]);
            own[most] = 0.0;
            own.iter_mut().for_each(|it| *it = (*it / total * GRID).floor() / GRID);
            own[most] = 1.0 - own.iter().sum::<f64>();
        }
        Self::Doubles(weights)
    }

    /// The same, in just those proportions.
    pub fn of_fractions(tree: &Tree, mut weights: Vec<Fraction>) -> Self {
        for fork in &tree.forks {
            let own = &mut weights[fork.moves()];
            own.iter_mut().filter(|it| **it < Fraction::ZERO).for_each(|it| *it = Fraction::ZERO);
            if own.iter().all(Fraction::is_zero) {
                own.fill(Fraction::ONE);
            }
            let total = own.iter().fold(Fraction::ZERO, |sum, it| sum + it);
            own.iter_mut().for_each(|it| *it /= &total);
        }
        Self::Fractions(weights)
    }

    pub fn uniform(tree: &Tree) -> Self {
        Self::of_doubles(tree, vec![0.0; tree.sequences])
    }

    /// The best response of `side` to the other's `plan`.
    pub fn response<S: Scalar + PartialOrd>(
        form: &Form,
        side: Side,
        exits: &[Fraction],
        plan: &[S],
    ) -> Self {
        let values = form.responses(&form.payoffs(side, exits), plan);
        let mut weights = vec![0.0; values.len()];
        form.tree(side)
            .forks
            .iter()
            .for_each(|fork| weights[side.best(fork.moves(), |it| &values[*it])] = 1.0);
        Self::Doubles(weights)
    }

    /// The same mix in doubles, if they hold it.
    pub fn compact(self) -> Self {
        let Self::Fractions(weights) = &self else { return self };
        let on_grid = |weight: &Fraction| {
            let double = f64::of_fraction(weight);
            ((double * GRID).fract() == 0.0 && double.to_fraction() == *weight).then_some(double)
        };
        weights.iter().map(on_grid).collect::<Option<_>>().map_or(self, Self::Doubles)
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Doubles(weights) => size_of_val(&weights[..]),
            Self::Fractions(weights) => 2 * size_of_val(&weights[..]),
        }
    }

    #[inline]
    pub fn weight<S: Scalar>(&self, sequence: usize) -> S {
        match self {
            Self::Doubles(weights) => S::of_double(weights[sequence]),
            Self::Fractions(weights) => S::of_fraction(&weights[sequence]),
        }
    }

    pub fn plays(&self, sequence: usize) -> bool {
        match self {
            Self::Doubles(weights) => weights[sequence] > 0.0,
            Self::Fractions(weights) => !weights[sequence].is_zero(),
        }
    }

    pub fn plan<S: Scalar>(&self, tree: &Tree) -> Vec<S> {
        tree.plan(|sequence| self.weight(sequence))
    }

    /// The plan of a side that now and then makes any move.
    pub fn trembling_plan(&self, tree: &Tree) -> Vec<f64> {
        tree.plan(|sequence| self.weight::<f64>(sequence).max(TREMBLE))
    }

    /// For each sequence, whether all its moves are ever played.
    pub fn reached(&self, tree: &Tree) -> Vec<bool> {
        let mut reached = vec![true; tree.sequences];
        for fork in &tree.forks {
            fork.moves()
                .for_each(|it| reached[it] = reached[fork.parent as usize] && self.plays(it));
        }
        reached
    }

    /// Plays the move `to` in place of `from`, at the same fork.
    pub fn shift(&mut self, from: usize, to: usize) {
        match self {
            Self::Doubles(weights) => weights[to] += std::mem::take(&mut weights[from]),
            Self::Fractions(weights) => {
                let moved = std::mem::take(&mut weights[from]);
                weights[to] += moved;
            }
        }
    }

    /// Plays only the move `sequence` at its `fork`.
    pub fn settle(&mut self, fork: Fork, sequence: usize) {
        fork.moves().filter(|it| *it != sequence).for_each(|other| self.shift(other, sequence));
    }

    /// The same mix without the moves that it plays less often than `least`, in doubles.
    pub fn purified(&self, tree: &Tree, least: f64) -> Self {
        let kept = (0..tree.sequences)
            .map(|it| self.weight(it))
            .map(|it| if it < least { 0.0 } else { it });
        Self::of_doubles(tree, kept.collect())
    }
}

/// The mixes of the two sides. A side that has none plays a best response.
pub(crate) type Mixes<'a> = [Option<&'a Mix>; 2];

/// The profile in which `side` plays `mix`, and the other its best response.
pub(crate) fn against_best(side: Side, mix: &Mix) -> Mixes<'_> {
    Side::BOTH.map(|it| (it == side).then_some(mix))
}

/// The value of `profile`, which has at least one mix.
pub(crate) fn value<S: Scalar>(form: &Form, profile: Mixes, exits: &[Fraction]) -> S {
    let side = if profile[0].is_some() { Side::Maximiser } else { Side::Minimiser };
    let (other, mix) = (side.other(), profile[side as usize].expect("one side has a mix"));
    let (payoffs, plan) = (form.payoffs(other, exits), mix.plan::<S>(form.tree(side)));
    let Some(reply) = profile[other as usize] else {
        return form.responses(&payoffs, &plan).swap_remove(0);
    };
    let terms = form.gains(&payoffs, &plan).into_iter().zip(reply.plan::<S>(form.tree(other)));
    terms.fold(S::zero(), |sum, (gain, reach)| sum.plus(&gain.times(&reach)))
}

/// A bound on that value which `side` can count on. It is the value itself if it `is_exact`.
pub(crate) fn bound(
    form: &Form,
    profile: Mixes,
    exits: &[Fraction],
    side: Side,
    is_exact: bool,
) -> Fraction {
    match is_exact {
        true => value::<Fraction>(form, profile, exits),
        false => value::<Interval>(form, profile, exits).end(side),
    }
}
