//! What a state and a step score, and what they add to the rewards that a path is bounded by.

use bestchance_lang::program::{Operation, Statement};
use bestchance_lang::{Name, Span, Type, Value};
use bestchance_solver::Fraction;

use super::writer::Writer;
use crate::model::ModelKind;
use crate::query::{Goal, Quota, Reward};
use crate::term::Term;

/// Whether a step earns the reward that has these actions.
pub type Earns<'a> = &'a dyn Fn(&[Name]) -> Term;

impl<'a> Writer<'a> {
    fn score(&mut self, applies: impl Fn(&Reward) -> Term) -> Option<Statement> {
        let amount = self.total(&self.query.rewards, applies);
        (amount != 0i64.into()).then(|| Statement::Score(self.expr(&amount.fraction())))
    }

    pub(super) fn score_state(&mut self) -> Option<Statement> {
        self.score(|item| item.actions.is_none().into())
    }

    pub(super) fn score_step(&mut self, earns: Earns) -> Option<Statement> {
        let counts = !matches!(self.query.goal, Goal::At(_));
        self.score(|item| item.actions.as_deref().filter(|_| counts).map_or(false.into(), earns))
    }

    /// Each bound on rewards, with the units that have been gathered.
    fn gathered(&self) -> impl Iterator<Item = (&'a Quota, Term)> + use<'a> {
        let (quotas, fields) =
            (&self.query.quotas, self.model.variables.len() + self.query.counters());
        let places = quotas.iter().zip(fields - quotas.len()..);
        places.map(|(quota, place)| (quota, Term::local(place, Type::Int).within((0, quota.cap()))))
    }

    /// Whether too little has been gathered for some bound, and whether too much.
    pub(super) fn misses_quota(&self) -> [Term; 2] {
        let short = self.gathered().map(|(quota, count)| count.is_less(&quota.least.into()));
        let over = self
            .gathered()
            .flat_map(|(quota, count)| Some(Term::from(quota.most?).is_less(&count)));
        [Term::any(short), Term::any(over)]
    }

    /// The units for each bound after a step, at the end of `block`.
    pub(super) fn gathered_after(&mut self, block: &mut Vec<Statement>, earns: Earns) -> Vec<Term> {
        let each = self.gathered().map(|(quota, count)| {
            let amount =
                self.total(&quota.rewards, |it| it.actions.as_deref().map_or(true.into(), earns));
            let amount = self.bind(block, &amount);
            let mut units = amount.clone();
            if quota.units != Fraction::ONE || amount.ty != Type::Int {
                let exact = self.bind(
                    block,
                    &amount.arithmetic(Operation::Multiply, &quota.units.clone().into()),
                );
                units = self.bind(block, &exact.floor());
                let message = format!(
                    "the reward {{}} is no multiple of {}, so it cannot be counted up to a bound\n\
                     scale the rewards to whole numbers",
                    Fraction::ONE / &quota.units
                );
                self.refuse(
                    block,
                    &units.equals(&exact).not(),
                    &message,
                    (&amount, quota.rewards[0].span),
                );
            }
            let capped = |term| Term::extreme(Operation::Min, &[term, quota.cap().into()]);
            capped(count.arithmetic(Operation::Add, &capped(units)))
        });
        each.collect()
    }

    /// Whether the solver can take rewards below 0, and PRISM has a meaning for them.
    fn allows_negative(&self) -> bool {
        let has_both_sides = [true, false].iter().all(|side| self.query.coalition.contains(side));
        match self.query.goal {
            Goal::Reaching(_) => self.model.kind == ModelKind::Csg && has_both_sides,
            Goal::Total(_) | Goal::Forfeited(_) | Goal::Until { .. } => false,
            Goal::Within(_) | Goal::At(_) => true,
        }
    }

    /// Whole amounts are added up apart, since that is far quicker than with fractions.
    fn total(&mut self, items: &[Reward], applies: impl Fn(&Reward) -> Term) -> Term {
        let mut amounts = [Vec::new(), Vec::new()];
        self.spend(items.len());
        for item in items.iter().filter(|_| !self.is_full()).collect::<Vec<_>>() {
            let earns = applies(item).and(&item.guard);
            if earns.truth() == Some(false) {
                continue;
            }
            let whole = item.amount.literal().map(Value::fraction).filter(|it| it.is_int());
            let whole = whole.and_then(|it| i64::try_from(it.numerator()).ok());
            let mut amount = whole.map_or_else(|| item.amount.clone(), Term::from);
            if !self.allows_negative() {
                amount = amount.at_least(
                    0,
                    "the reward {} is negative, which this property does not allow",
                    item.span,
                );
            } else if self.is_rounded {
                // Gains and losses could cancel, and leave nothing but the errors of rounding.
                let message = "a reward cannot be negative where a probability or a reward may be irrational\n\
                               ask for gains and losses apart, or write the roots and logarithms as decimals";
                amount = amount.at_least(0, message, item.span);
            }
            let [amount, nothing] = amount.alike(&0i64.into());
            amounts[usize::from(amount.ty == Type::Fraction)].push(earns.pick(&amount, &nothing));
        }
        Term::sum(amounts.map(|it| Term::sum(it, Span::NOWHERE)), Span::NOWHERE)
    }
}
