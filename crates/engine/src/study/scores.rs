//! Pushes the chance of each score so far forward through a chain.
//!
//! Without cycles one sweep moves all of it to the ends and the exits. With cycles some is always left on
//! the way, and might still go to any end: it is added to every upper bound.
//!
//! Within a task, a chance is labelled by its entry and what it has gained since. So the scores with which
//! an entry is reached are multiplied out once, and not at every state.

use std::sync::{Arc, Mutex, PoisonError};

use bestchance_solver::{Account, Budget, Fraction, FractionPool, Limit, Mass, Ratio};

use super::chain::{Chain, Target};

/// How many pushes are spent on the cycles of one task: so many for each edge, up to a limit.
const PUSHES_PER_EDGE: u64 = 100_000;
const MOST_PUSHES: u64 = 100_000_000;
/// After the first sweep, a chance is let go if it is below this share of what may be left. Otherwise
/// each state would carry ever more scores that hardly ever come.
const NEGLIGIBLE: f64 = 1e-8;
/// An entry with no more scores has each as a label of its own.
const FEW_SCORES: usize = 4;

/// Names scores for all threads.
pub(super) struct Scores(Mutex<FractionPool>);

impl Scores {
    pub fn new(budget: &Budget) -> Self {
        Self(FractionPool::new(budget).into())
    }

    fn with<T>(&self, work: impl FnOnce(&mut FractionPool) -> T) -> T {
        work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn get(&self, name: Ratio) -> Fraction {
        self.with(|pool| pool.get(name))
    }

    #[inline]
    pub fn sum(&self, left: Ratio, right: Ratio) -> Result<Ratio, Limit> {
        let quick = if right == Ratio::ZERO { Some(left) } else { left.plus(right) };
        quick.map_or_else(|| self.with(|pool| pool.sum(left, right)), Ok)
    }

    #[inline]
    pub fn rename(&self, name: Ratio, other: &FractionPool) -> Result<Ratio, Limit> {
        if name.parts().is_some() { Ok(name) } else { self.with(|pool| pool.rename(name, other)) }
    }
}

/// The chance of each score.
pub(super) struct Spread<M> {
    pub chances: Vec<(Ratio, M)>,
    /// The lowest and the highest score, if all are small whole numbers.
    range: Option<[i64; 2]>,
    _account: Account,
}

/// A spread, or else the score 0, moved by a gain and scaled by a chance.
#[derive(Clone)]
pub(super) struct Term<M> {
    pub spread: Option<Arc<Spread<M>>>,
    pub gain: Ratio,
    pub chance: M,
}

impl<M: Mass> Term<M> {
    /// The score 0, for sure.
    pub const START: Self = Self { spread: None, gain: Ratio::ZERO, chance: M::ONE };

    /// The lowest and the highest of its scores, if all are small whole numbers.
    fn range(&self) -> Option<[i64; 2]> {
        let (gain, own) =
            (whole(self.gain)?, self.spread.as_ref().map_or(Some([0; 2]), |it| it.range)?);
        Some(own.map(|end| end + gain))
            .filter(|ends| ends.iter().all(|end| end.abs() <= i32::MAX.into()))
    }
}

#[inline(always)]
fn whole(score: Ratio) -> Option<i64> {
    score.parts().filter(|parts| parts.1 == 1).map(|parts| parts.0.into())
}

fn hull(ranges: impl Iterator<Item = Option<[i64; 2]>>) -> Option<[i64; 2]> {
    ranges.reduce(|a, b| a.zip(b).map(|(a, b)| [a[0].min(b[0]), a[1].max(b[1])]))?
}

/// Adds the chances of equal labels up, each in the order in which they came.
fn merge<L: Copy, K: Ord, M: Mass>(items: &mut Vec<(L, M)>, key: impl Fn(L) -> K) {
    items.sort_by_key(|item| key(item.0));
    items.dedup_by(|later, first| {
        let is_same = key(later.0) == key(first.0);
        if is_same {
            first.1.add(&later.1);
        }
        is_same
    });
}

impl<M: Mass> Spread<M> {
    /// The sum of `terms`.
    pub fn of(terms: &[Term<M>], scores: &Scores, budget: &Budget) -> Result<Self, Limit> {
        let items = terms.iter().map(|term| term.spread.as_ref().map_or(1, |it| it.chances.len()));
        let is_dense = |[low, high]: &[i64; 2]| high.abs_diff(*low) <= items.sum::<usize>() as u64;
        let mut chances = match hull(terms.iter().map(Term::range)).filter(is_dense) {
            Some(range) => Self::by_table(terms, range, budget)?,
            None => Self::by_sorting(terms, scores, budget)?,
        };
        chances.shrink_to_fit();
        let mut account = budget.account();
        account.charge(chances.iter().map(|it| size_of_val(it) + it.1.heap_bytes()).sum())?;
        let range = hull(chances.iter().map(|it| whole(it.0).map(|score| [score; 2])));
        Ok(Self { chances, range, _account: account })
    }

    /// Adds up `terms` whose scores are whole, and lie in this range.
    fn by_table(
        terms: &[Term<M>],
        [low, high]: [i64; 2],
        budget: &Budget,
    ) -> Result<Vec<(Ratio, M)>, Limit> {
        const POLL_TERMS: usize = 1 << 8;
        let (length, mut account) = ((high - low) as usize + 1, budget.account());
        account.charge(length * size_of::<M>())?;
        let (mut table, lone) = (vec![M::ZERO; length], [(Ratio::ZERO, M::ONE)]);
        let number = |score: Ratio| score.parts().map_or(0, |parts| i64::from(parts.0));
        for (count, Term { spread, gain, chance }) in (1usize..).zip(terms) {
            for (score, own) in spread.as_ref().map_or(&lone[..], |it| &it.chances) {
                table[(number(*score) + number(*gain) - low) as usize].add_product(own, chance);
            }
            if M::IS_EXACT || count.is_multiple_of(POLL_TERMS) {
                budget.check_time()?;
            }
        }
        let reached = (low..).zip(table).filter(|(_, chance)| !chance.is_zero());
        Ok(reached.map(|(score, chance)| (Ratio::small(score as i32, 1), chance)).collect())
    }

    fn by_sorting(
        terms: &[Term<M>],
        scores: &Scores,
        budget: &Budget,
    ) -> Result<Vec<(Ratio, M)>, Limit> {
        let (mut chances, mut merged) = (Vec::new(), 1 << 12);
        for Term { spread, gain, chance } in terms {
            let Some(spread) = spread else {
                chances.push((*gain, chance.clone()));
                continue;
            };
            for (score, own) in &spread.chances {
                chances.push((scores.sum(*score, *gain)?, own.times(chance)));
            }
            if chances.len() > 2 * merged {
                merge(&mut chances, |score| score.0 as i64);
                merged = merged.max(chances.len());
                budget.check_time()?;
            }
        }
        merge(&mut chances, |score| score.0 as i64);
        Ok(chances)
    }
}

/// The entry that a chance came by, plus 1, or 0 if its score is whole. Then what it has gained.
type Label = (u32, Ratio);

/// Where the scores of one task go.
pub(super) struct Flow<M> {
    /// For each state that is an exit.
    pub exits: Vec<Vec<Term<M>>>,
    pub ends: Spread<M>,
    /// At least the chance that is still on its way, or was let go.
    pub left: f64,
}

/// Sweeps `chain`, whose edges have these `weights`, from the terms of its `entries`, until no more than
/// the share `enough` of their chance is left, or that has taken too long.
pub(super) fn flow<M: Mass>(
    (chain, weights): (&Chain, &[M]),
    entries: &[&[Term<M>]],
    scores: &Scores,
    enough: f64,
) -> Result<Flow<M>, Limit> {
    const BYTES_PER_ITEM: usize = 64;
    let (budget, key) = (chain.budget(), |(entry, gain): Label| (entry, gain.0));
    let mut held: Vec<Vec<(Label, M)>> = vec![Vec::new(); chain.states.loads.len()];
    // For each label of an entry: its spread, and the chance of that.
    let (mut spreads, mut total) = (vec![(None, 1.0)], 0.0);
    for (terms, own) in entries.iter().zip(&mut held) {
        let spread = Spread::of(terms, scores, budget)?;
        let chance =
            spread.chances.iter().fold(0.0, |sum: f64, it| (sum + it.1.ends()[1]).next_up());
        total += chance;
        if spread.chances.len() <= FEW_SCORES {
            own.extend(spread.chances.iter().map(|(score, chance)| ((0, *score), chance.clone())));
        } else {
            own.push(((spreads.len() as u32, Ratio::ZERO), M::ONE));
            spreads.push((Some(Arc::new(spread)), chance));
        }
    }
    let (enough, most_pushes) =
        (enough * total, MOST_PUSHES.min(PUSHES_PER_EDGE * weights.len() as u64));
    let (mut ends, mut account, mut pushes) = (Vec::new(), budget.account(), 0);
    let (mut on_way, mut let_go, mut next_poll) = (f64::INFINITY, 0.0, 0);
    while on_way > enough && pushes < most_pushes {
        pushes += chain.order.len() as u64 / 8;
        for &state in &chain.order {
            let mut here = std::mem::take(&mut held[state as usize]);
            account.release(here.len() * BYTES_PER_ITEM);
            if here.is_empty() || chain.state(state).is_trapped {
                continue;
            }
            merge(&mut here, key);
            let edges = chain.edges(state);
            account.charge(here.len() * edges.len() * BYTES_PER_ITEM)?;
            for (edge, weight) in edges.iter().zip(&weights[chain.edge_numbers(state)]) {
                let mut gain = scores.rename(edge.score, &chain.fractions)?;
                let into = match edge.target {
                    Target::State(next) => &mut held[next as usize],
                    Target::End(payoff, _) => {
                        gain = scores.sum(gain, scores.rename(Ratio(payoff), &chain.fractions)?)?;
                        &mut ends
                    }
                };
                // A list is merged whenever it would have to grow.
                if into.len() + here.len() > into.capacity().max(16) {
                    let before = into.len();
                    merge(into, key);
                    account.release((before - into.len()) * BYTES_PER_ITEM);
                    into.reserve(into.len() + here.len());
                }
                for ((entry, score), chance) in &here {
                    into.push(((*entry, scores.sum(*score, gain)?), chance.times(weight)));
                }
            }
            pushes += (here.len() * edges.len()) as u64;
            if M::IS_EXACT || pushes >= next_poll {
                next_poll = pushes + (1 << 14);
                budget.check_time()?;
            }
        }
        on_way = 0.0;
        for &state in &chain.order {
            let (before, own) = (held[state as usize].len(), &mut held[state as usize]);
            merge(own, key);
            own.retain(|((entry, _), chance)| {
                let chance = (chance.ends()[1] * spreads[*entry as usize].1).next_up();
                let is_kept = chance >= NEGLIGIBLE * enough;
                let sum: &mut f64 = if is_kept { &mut on_way } else { &mut let_go };
                *sum = (*sum + chance).next_up();
                is_kept
            });
            account.release((before - own.len()) * BYTES_PER_ITEM);
        }
    }
    let terms = |mut items: Vec<(Label, M)>| {
        merge(&mut items, key);
        let term = |((entry, gain), chance): (Label, M)| Term {
            spread: spreads[entry as usize].0.clone(),
            gain,
            chance,
        };
        Vec::from_iter(items.into_iter().map(term))
    };
    let exits =
        held.into_iter().zip(&chain.states.loads).filter(|it| it.1.is_exit).map(|it| terms(it.0));
    let left = if let_go > 0.0 { (on_way + let_go).next_up() } else { on_way };
    Ok(Flow { exits: exits.collect(), ends: Spread::of(&terms(ends), scores, budget)?, left })
}
