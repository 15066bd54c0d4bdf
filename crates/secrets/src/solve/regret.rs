//! Discounted counterfactual regret minimisation (Brown and Sandholm, 2019), with the two sides in turn. It only proposes.

use bestchance_solver::{Account, Budget, Fraction, Limit, Side};

use super::form::{Form, Payoffs};
use super::mix::Mix;

struct Learner {
    payoffs: Payoffs<f64>,
    regrets: Vec<f64>,
    plan: Vec<f64>,
    /// The plans so far, each times the square of its iteration.
    total: Vec<f64>,
}

pub(super) struct Regrets<'a> {
    form: &'a Form,
    learners: [Learner; 2],
    gains: Vec<f64>,
    pub iterations: u32,
    account: Account,
}

impl<'a> Regrets<'a> {
    pub fn new(form: &'a Form, exits: &[Fraction], budget: &Budget) -> Result<Self, Limit> {
        let mut account = budget.account();
        account.charge(4 * size_of::<f64>() * form.sequences())?;
        let learners = Side::BOTH.map(|side| {
            let tree = form.tree(side);
            let (regrets, total) = (vec![0.0; tree.sequences], vec![0.0; tree.sequences]);
            Learner {
                payoffs: form.payoffs(side, exits),
                regrets,
                plan: Mix::uniform(tree).plan(tree),
                total,
            }
        });
        let gains = vec![0.0; form.trees[0].sequences.max(form.trees[1].sequences)];
        Ok(Self { form, learners, gains, iterations: 0, account })
    }

    pub fn iterate(&mut self) -> Result<(), Limit> {
        self.account.budget().check_time()?;
        self.iterations += 1;
        Side::BOTH.into_iter().for_each(|side| self.learn(side));
        Ok(())
    }

    /// The strategy that `side` has played on average.
    pub fn average(&self, side: Side) -> Mix {
        Mix::of_doubles(self.form.tree(side), self.learners[side as usize].total.clone())
    }

    /// Leaves the gains at 0, as it finds them.
    fn learn(&mut self, side: Side) {
        let (tree, gains, time) =
            (self.form.tree(side), &mut self.gains, f64::from(self.iterations));
        let [own, other] = [side, side.other()].map(|it| it as usize);
        self.form.add_gains(&self.learners[own].payoffs, &self.learners[other].plan, gains);
        let Learner { regrets, plan, total, .. } = &mut self.learners[own];
        let sign = if side == Side::Maximiser { 1.0 } else { -1.0 };
        let kept = 1.0 - 1.0 / (time * time.sqrt() + 1.0);
        for fork in tree.forks.iter().rev() {
            let (regrets, own) = (&mut regrets[fork.moves()], &mut gains[fork.moves()]);
            let (mut weights, mut weighted, mut plain) = (0.0, 0.0, 0.0);
            for (regret, gain) in regrets.iter().zip(&*own) {
                weights += regret.max(0.0);
                weighted += regret.max(0.0) * gain;
                plain += gain;
            }
            let mean = if weights > 0.0 { weighted / weights } else { plain / own.len() as f64 };
            for (regret, gain) in regrets.iter_mut().zip(own) {
                let sum = *regret + sign * (std::mem::take(gain) - mean);
                *regret = sum * if sum > 0.0 { kept } else { 0.5 };
                // Halving would end among the subnormal numbers, which are slow.
                if regret.abs() < 1e-200 {
                    *regret = 0.0;
                }
            }
            gains[fork.parent as usize] += mean;
        }
        gains[0] = 0.0;
        for fork in &tree.forks {
            let (reach, regrets) = (plan[fork.parent as usize], &regrets[fork.moves()]);
            let own = &mut plan[fork.moves()];
            if reach == 0.0 {
                own.fill(0.0);
                continue;
            }
            let weights: f64 = regrets.iter().map(|it| it.max(0.0)).sum();
            let (scale, even) = if weights > 0.0 {
                (reach / weights, 0.0)
            } else {
                (0.0, reach / own.len() as f64)
            };
            for ((plan, total), regret) in own.iter_mut().zip(&mut total[fork.moves()]).zip(regrets)
            {
                *plan = regret.max(0.0) * scale + even;
                *total += time * time * *plan;
            }
        }
    }
}
