//! Seeks a pair of strategies for one round that neither side can exploit, by the cheapest method that will do.
//!
//! Nothing here is trusted: bounds come from best responses to whatever it finds.

use bestchance_solver::{Account, Budget, Fraction, Limit, Precision, Side};

use super::dominance::Dominance;
use super::factor::Pattern;
use super::form::Form;
use super::interior::Interior;
use super::linear::Linear;
use super::mix::{Mix, against_best, value};
use super::regret::Regrets;
use super::scalar::{Field, Long};
use super::support::Support;

/// A finer precision is sought in fractions.
pub(super) const FINEST_IN_DOUBLES: f64 = 1e-13;
/// Down to this precision, regrets often get there before a linear program would.
const ROUGH: f64 = 1e-5;
const MOST_ITERATIONS: u32 = 1 << 16;
const MOST_STEPS: usize = 200;
/// The most entries in a linear program, and in its factors.
const MOST_ENTRIES: [usize; 2] = [4 << 20, 24 << 20];
/// The most multiplications in one factorisation: in doubles, and in long floats.
const MOST_WORK: [f64; 2] = [4e9, 2e7];

/// How good a pair of strategies must be.
#[derive(Clone, Copy, Debug)]
pub struct Aim {
    /// How far apart their bounds may be.
    pub precision: Precision,
    /// Whether those must be one fraction.
    pub is_exact: bool,
}

/// The best strategies that were found.
pub(crate) struct Equilibrium {
    pub mixes: [Mix; 2],
    /// Whether they should be optimal, and not just close.
    pub is_solved: bool,
    /// What cut the search short, if anything did.
    pub limit: Option<Limit>,
}

struct Search<'a> {
    form: &'a Form,
    exits: &'a [Fraction],
    aim: Aim,
    mixes: [Mix; 2],
    /// About what each of those secures.
    values: [f64; 2],
    /// Whether they are known to be optimal.
    is_solved: bool,
    account: Account,
}

impl Aim {
    pub(crate) fn share(self) -> f64 {
        let (Precision::Relative(share) | Precision::Mixed(share)) = self.precision;
        share
    }

    /// The same aim, with `factor` times the room.
    pub(crate) fn times(self, factor: f64) -> Self {
        let precision = match self.precision {
            Precision::Relative(share) => Precision::Relative(share * factor),
            Precision::Mixed(share) => Precision::Mixed(share * factor),
        };
        Self { precision, ..self }
    }

    pub(crate) fn needs_fractions(self) -> bool {
        self.is_exact || self.share() < FINEST_IN_DOUBLES
    }

    /// How far apart bounds around `value` may be.
    pub(crate) fn room(self, value: f64) -> f64 {
        match self.precision {
            Precision::Relative(share) => share * value.abs(),
            Precision::Mixed(share) => share * value.abs().max(1.0),
        }
    }
}

/// The strategies for `form`, if its `exits` have these values. It fails only if a limit leaves it with none.
pub(crate) fn equilibrium(
    form: &Form,
    exits: &[Fraction],
    dominance: &Dominance,
    aim: Aim,
    budget: &Budget,
) -> Result<Equilibrium, Limit> {
    let mut account = budget.account();
    // Two mixes and a candidate, and the plan and gains of a best response in intervals.
    account.charge(4 * size_of::<f64>() * form.sequences())?;
    let (mixes, values) =
        (form.trees.each_ref().map(Mix::uniform), [f64::NEG_INFINITY, f64::INFINITY]);
    let mut search = Search { form, exits, aim, mixes, values, is_solved: false, account };
    let limit = search.run().err();
    if limit.is_none() && (search.is_solved || !aim.is_exact) {
        search.polish(dominance);
    }
    Ok(Equilibrium { mixes: search.mixes, is_solved: search.is_solved && limit.is_none(), limit })
}

impl Search<'_> {
    fn run(&mut self) -> Result<(), Limit> {
        if let Some(idle) = Side::BOTH.into_iter().find(|side| !self.form.tree(*side).has_choice())
        {
            let (mix, tree, side) =
                (&self.mixes[idle as usize], self.form.tree(idle), idle.other());
            self.mixes[side as usize] = match self.aim.needs_fractions() {
                true => Mix::response(self.form, side, self.exits, &mix.plan::<Fraction>(tree)),
                false => Mix::response(self.form, side, self.exits, &mix.plan::<f64>(tree)),
            };
            self.is_solved = true;
            return Ok(());
        }
        let all = self.form.trees.each_ref().map(|tree| vec![true; tree.sequences]);
        let mut is_untried = true;
        if self.aim.is_exact || self.aim.share() < ROUGH {
            is_untried = false;
            self.program([&all[0], &all[1]])?.map_or(Ok(()), |whole| self.solve(&whole))?;
            if self.is_met() || self.aim.is_exact {
                return Ok(());
            }
        }
        let budget = self.account.budget().clone();
        let (mut regrets, mut due, mut last_try) =
            (Regrets::new(self.form, self.exits, &budget)?, 16, 256);
        while !self.is_met() && due <= MOST_ITERATIONS {
            let iterated = (regrets.iterations..due).try_for_each(|_| regrets.iterate());
            Side::BOTH.into_iter().for_each(|side| self.offer(side, regrets.average(side)));
            iterated?;
            if due >= 2 * last_try && !self.is_met() {
                last_try = due;
                let whole =
                    std::mem::take(&mut is_untried).then(|| self.program([&all[0], &all[1]]));
                match whole.transpose()?.flatten() {
                    Some(whole) => self.solve(&whole)?,
                    None => self.solve_supports(&regrets, &all)?,
                }
            }
            due += due / 4;
        }
        Ok(())
    }

    fn is_met(&self) -> bool {
        let [lower, upper] = self.values;
        // Some room is left for polishing and for rounding.
        let is_close = upper - lower <= 0.85 * self.aim.room(lower.abs().min(upper.abs()));
        self.is_solved || !self.aim.is_exact && lower.is_finite() && is_close
    }

    /// About what `mix` secures for `side`.
    fn secured(&self, side: Side, mix: &Mix) -> f64 {
        value(self.form, against_best(side, mix), self.exits)
    }

    fn offer(&mut self, side: Side, mix: Mix) {
        let secured = self.secured(side, &mix);
        if side.prefers(&secured, &self.values[side as usize]) {
            (self.mixes[side as usize], self.values[side as usize]) = (mix, secured);
        }
    }

    /// The linear program of the `allowed` sequences, if it can be afforded.
    fn program(&self, allowed: [&[bool]; 2]) -> Result<Option<(Linear, Pattern)>, Limit> {
        let budget = self.account.budget();
        let [entries, factors] =
            MOST_ENTRIES.map(|most| most.min((budget.max_bytes() - budget.bytes()) / 64));
        let linear = match Linear::new(self.form, self.exits, allowed, entries, budget) {
            Err(Limit::Memory) => None,
            other => other?,
        };
        let with_pattern = |linear| Pattern::of(&linear, factors).map(|pattern| (linear, pattern));
        Ok(linear.and_then(with_pattern).filter(|(_, pattern)| pattern.work <= MOST_WORK[0]))
    }

    /// For each side, seeks the best strategy among the moves that its `regrets` have come to favour.
    fn solve_supports(&mut self, regrets: &Regrets, all: &[Vec<bool>; 2]) -> Result<(), Limit> {
        for side in Side::BOTH {
            let (tree, least) = (self.form.tree(side), 1.0 / f64::from(regrets.iterations));
            let support = regrets.average(side).purified(tree, least).reached(tree);
            let allowed =
                Side::BOTH.map(|it| if it == side { &support[..] } else { &all[it as usize] });
            if let Some(program) = self.program(allowed)?.filter(|_| !self.is_met()) {
                match self.in_doubles(&program, &[side]) {
                    Err(Limit::Memory) => {}
                    other => other?,
                }
            }
        }
        Ok(())
    }

    /// Solves the whole game's `program`, in more digits while those fall short.
    fn solve(&mut self, program: &(Linear, Pattern)) -> Result<(), Limit> {
        self.in_doubles(program, &Side::BOTH)?;
        if !self.is_met() && program.1.work <= MOST_WORK[1] {
            self.in_long_floats::<192>(program)?;
        }
        if !self.is_met() && program.1.work <= MOST_WORK[1] {
            self.in_long_floats::<768>(program)?;
        }
        Ok(())
    }

    /// Offers the plans of these `sides`.
    fn in_doubles(
        &mut self,
        (linear, pattern): &(Linear, Pattern),
        sides: &[Side],
    ) -> Result<(), Limit> {
        /// The gap from which plans are worth a look, and that at which doubles have no more to give.
        const GAPS: [f64; 2] = [1e-9, 1e-15];
        let budget = self.account.budget().clone();
        let mut point =
            Interior::<f64>::new(linear, pattern, f64::MANTISSA_DIGITS as usize, &budget)?;
        let near = GAPS[0].max(self.aim.share() / linear.scale.to_f64().value());
        for _ in 0..MOST_STEPS {
            let has_moved = point.step();
            let is_last = has_moved != Ok(true) || point.gap() <= GAPS[1];
            for &side in sides.iter().filter(|_| is_last || point.gap() <= near) {
                let tree = self.form.tree(side);
                let played = |it: usize| if point.is_played(it) { point.values[it] } else { 0.0 };
                self.offer(side, Mix::of_doubles(tree, linear.plan(side, tree.sequences, played)));
                self.offer(
                    side,
                    Mix::of_doubles(tree, linear.plan(side, tree.sequences, |it| point.values[it])),
                );
            }
            has_moved?;
            // A last step or two give all the digits that are shown.
            let is_fine = self.values[1] - self.values[0]
                <= FINEST_IN_DOUBLES * self.values[0].abs().max(1.0);
            if is_last || self.is_met() && is_fine && !self.aim.needs_fractions() {
                break;
            }
        }
        if sides.len() == 2 && (self.aim.needs_fractions() || !self.is_met()) {
            self.in_fractions(linear, &point)?;
        }
        Ok(())
    }

    fn in_long_floats<const DIGITS: usize>(
        &mut self,
        (linear, pattern): &(Linear, Pattern),
    ) -> Result<(), Limit> {
        let mut point =
            Interior::<Long<DIGITS>>::new(linear, pattern, DIGITS, self.account.budget())?;
        let (least, mut steps) = (0.5f64.powi(DIGITS as i32 * 3 / 4), 0..MOST_STEPS + DIGITS / 4);
        while steps.next().is_some() && point.gap() > least && point.step()? {}
        self.in_fractions(linear, &point)
    }

    /// Takes the exact solution near `point`, if there is one and it is optimal.
    fn in_fractions<F: Field>(
        &mut self,
        linear: &Linear,
        point: &Interior<F>,
    ) -> Result<(), Limit> {
        let Some(support) = Support::at(linear, point, self.account.budget())? else {
            return Ok(());
        };
        for share in [1e-2, 1e-6, 1e-12, 0.0] {
            self.account.budget().check_time()?;
            let values = support.solution(point, share);
            let mixes = Side::BOTH.map(|side| {
                let tree = self.form.tree(side);
                Mix::of_fractions(tree, linear.plan(side, tree.sequences, |it| values[it].clone()))
            });
            let [lower, upper] = Side::BOTH.map(|side| self.exactly(side, &mixes[side as usize]));
            if lower == upper {
                (self.mixes, self.values, self.is_solved) =
                    (mixes, [lower.to_f64().value(); 2], true);
                break;
            }
        }
        Ok(())
    }

    fn exactly(&self, side: Side, mix: &Mix) -> Fraction {
        value(self.form, against_best(side, mix), self.exits)
    }

    /// Drops what is only noise in the mixes, and mends them where that costs nothing.
    fn polish(&mut self, dominance: &Dominance) {
        const NOISE: [f64; 5] = [1e-2, 1e-4, 1e-7, 1e-10, 1e-13];
        for side in Side::BOTH {
            for least in NOISE {
                let purified = || self.mixes[side as usize].purified(self.form.tree(side), least);
                if self.is_solved || self.replace(side, purified()) {
                    break;
                }
            }
        }
        dominance.complete(self.form, self.exits, &mut self.mixes);
        let mut has_changed = false;
        for side in Side::BOTH {
            let mut mix = self.mixes[side as usize].clone();
            has_changed |=
                dominance.mend(self.form, side, &mut mix, |_| true) && self.replace(side, mix);
        }
        if has_changed {
            dominance.complete(self.form, self.exits, &mut self.mixes);
        }
    }

    /// Lets `side` play `mix`, if that secures as much or nearly so.
    fn replace(&mut self, side: Side, mix: Mix) -> bool {
        let (own, secured) = (side as usize, self.secured(side, &mix));
        let will_do = match self.is_solved && self.aim.needs_fractions() {
            true => !side.prefers(&self.exactly(side, &self.mixes[own]), &self.exactly(side, &mix)),
            false => {
                let before = self.secured(side, &self.mixes[own]);
                let loss =
                    if side == Side::Maximiser { before - secured } else { secured - before };
                let gap = if self.is_solved { 0.0 } else { self.values[1] - self.values[0] };
                loss <= (self.aim.room(before) / 200.0)
                    .min(gap.abs() + FINEST_IN_DOUBLES * before.abs().max(1.0))
            }
        };
        if will_do {
            (self.mixes[own], self.values[own]) = (mix, secured);
        }
        will_do
    }
}
