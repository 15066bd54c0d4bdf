//! Mehrotra's interior-point method on a [linear program](super::linear). It only proposes.
//!
//! It ends near the centre of all equilibria, where each sequence is either played or has slack. That tells the support.

use bestchance_solver::{Account, Budget, Limit};

use super::factor::{Factors, Pattern};
use super::linear::{Linear, Role};
use super::scalar::Field;

/// The share of the way to the boundary that a step goes.
const STRIDE: f64 = 0.995;
/// The damping is the rounding error to this power. From a half on, the error over the damping would swamp it.
const DAMPING: f64 = 0.4;

pub(super) struct Interior<'a, F> {
    linear: &'a Linear,
    amounts: Vec<F>,
    factors: Factors<'a, F>,
    /// The places of the unknowns that are plans.
    plans: Vec<usize>,
    /// It is added to the diagonal, which would otherwise shrink until rounding swamps it.
    damping: F,
    pub values: Vec<F>,
    /// By unknown. A multiplier has 0.
    slacks: Vec<F>,
    _account: Account,
}

/// A change of the values, and of the slacks.
type Direction<F> = [Vec<F>; 2];

impl<'a, F: Field> Interior<'a, F> {
    /// The first point, in numbers of so many binary `digits`.
    pub fn new(
        linear: &'a Linear,
        pattern: &'a Pattern,
        digits: usize,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        const VECTORS: usize = 16;
        let (bytes, mut account) = (size_of::<F>() + digits / 64 * 16, budget.account());
        account.charge(VECTORS * bytes * linear.unknowns.len())?;
        let is_plan = |place: &usize| matches!(linear.unknowns[*place].role, Role::Plan { .. });
        let all = 0..linear.unknowns.len();
        let start = Vec::from_iter(all.clone().map(|it| F::of_double(is_plan(&it).into())));
        Ok(Self {
            linear,
            amounts: linear.amounts(),
            factors: Factors::new(pattern, bytes, budget)?,
            plans: all.filter(is_plan).collect(),
            damping: F::of_double(0.5f64.powf(DAMPING * digits as f64)),
            values: start.clone(),
            slacks: start,
            _account: account,
        })
    }

    /// About the most that the two plans can be exploited by together, in the program's own scale.
    pub fn gap(&self) -> f64 {
        self.plans.iter().map(|&it| self.values[it].times(&self.slacks[it]).to_double()).sum()
    }

    /// Whether the plan at this `place` seems to be in the support.
    pub fn is_played(&self, place: usize) -> bool {
        self.values[place].to_double() > self.slacks[place].to_double()
    }

    /// Takes one step, unless the numbers have broken down.
    pub fn step(&mut self) -> Result<bool, Limit> {
        let (linear, size) = (self.linear, self.values.len());
        let mut diagonal = vec![F::zero(); size];
        for &it in &self.plans {
            let ratio = self.slacks[it].over(&self.values[it]).plus(&self.damping);
            diagonal[it] = ratio.times(&F::of_double(linear.unknowns[it].sign()));
        }
        let sign = |place: usize| match linear.unknowns[place].role {
            Role::Plan { .. } => linear.unknowns[place].sign(),
            Role::Multiplier { .. } => -linear.unknowns[place].sign(),
        };
        self.factors.update(linear, &self.amounts, &diagonal, sign)?;
        let rows = linear.times(&self.amounts, &self.values).into_iter().zip(&linear.unknowns);
        let misses = Vec::from_iter(rows.map(|(row, it)| F::of_double(it.target()).minus(&row)));

        let mut products = vec![F::zero(); size];
        let bold = self.direction(&misses, &products, None);
        let length = F::of_double(self.longest(&bold));
        let moved = |now: &[F], by: &[F], it: usize| now[it].plus(&by[it].times(&length));
        let each = |&it: &usize| {
            moved(&self.values, &bold[0], it).times(&moved(&self.slacks, &bold[1], it))
        };
        let (gap, hoped) =
            (self.gap(), self.plans.iter().map(|it| each(it).to_double()).sum::<f64>());
        let centre =
            F::of_double((hoped / gap).clamp(0.0, 1.0).powi(3) * gap / self.plans.len() as f64);
        self.plans
            .iter()
            .for_each(|&it| products[it] = centre.minus(&bold[0][it].times(&bold[1][it])));

        let direction = self.direction(&misses, &products, Some(&diagonal));
        let length = STRIDE * self.longest(&direction);
        if !(length > 1e-6 && direction.iter().flatten().all(|it| it.to_double().is_finite())) {
            return Ok(false);
        }
        let length = F::of_double(length);
        for (now, by) in [&mut self.values, &mut self.slacks].into_iter().zip(&direction) {
            now.iter_mut().zip(by).for_each(|(now, by)| *now = now.plus(&by.times(&length)));
        }
        Ok(true)
    }

    /// Newton's direction towards these `products` of plan and slack. With the `diagonal`, it is refined once.
    fn direction(&self, misses: &[F], products: &[F], diagonal: Option<&[F]>) -> Direction<F> {
        let mut wanted = misses.to_vec();
        for &it in &self.plans {
            let sign = F::of_double(self.linear.unknowns[it].sign());
            wanted[it] = wanted[it].plus(&products[it].over(&self.values[it]).times(&sign));
        }
        let mut change = wanted.clone();
        self.factors.solve(&mut change);
        if let Some(diagonal) = diagonal {
            let mut error = self.linear.times(&self.amounts, &change);
            for (it, error) in error.iter_mut().enumerate() {
                *error = wanted[it].minus(error).minus(&diagonal[it].times(&change[it]));
            }
            self.factors.solve(&mut error);
            change.iter_mut().zip(error).for_each(|(change, error)| *change = change.plus(&error));
        }
        let mut slacks = vec![F::zero(); change.len()];
        for &it in &self.plans {
            let product = products[it].minus(&self.slacks[it].times(&change[it]));
            slacks[it] = product.over(&self.values[it]).minus(&self.slacks[it]);
        }
        [change, slacks]
    }

    /// The longest step, up to 1, after which no plan or slack is negative.
    fn longest(&self, [values, slacks]: &Direction<F>) -> f64 {
        let fall = |it: usize, now: &[F], by: &[F]| -by[it].to_double() / now[it].to_double();
        let falls = self
            .plans
            .iter()
            .map(|&it| fall(it, &self.values, values).max(fall(it, &self.slacks, slacks)));
        1.0 / falls.fold(1.0, f64::max)
    }
}
