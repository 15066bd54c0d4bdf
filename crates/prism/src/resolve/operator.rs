//! The operators `P`, `R`, `T`, `E` and `A`.

use std::cmp::Ordering;
use std::collections::HashMap;

use bestchance_lang::enclosure::{enclosure_type, ends};
use bestchance_lang::{Diagnostic, Name, Span, Threshold, Type, Value, listing, suggest};
use bestchance_solver::{Fraction, Side};

use super::modules::actions;
use super::names::{Names, Scope};
use crate::model::ModelKind;
use crate::query::{Goal, Nested, Query, Reward};
use crate::syntax::ast::{
    self, Accrual, Coalition, Cost, ExprKind, Ident, Path, Quantitative, Quantity, Temporal,
};
use crate::term::{Head, Term};
use crate::{Checked, unsupported};

impl<'a> Names<'a> {
    /// A truth if it has a threshold, and otherwise an enclosure.
    pub(super) fn quantitative(
        &mut self,
        operator: &Quantitative,
        scope: Scope<'a>,
    ) -> Checked<Term> {
        let (goal, quotas, rewards) = match &operator.quantity {
            Quantity::Probability(path) => {
                (self.until(path, scope)?, self.quotas(&path.bounds, scope)?, Vec::new())
            }
            Quantity::Reward(cost, accrual) => {
                let rewards = self.items(cost, operator.head, scope)?;
                (self.accrual(accrual, scope)?, Vec::new(), rewards)
            }
        };
        let threshold = self.threshold(operator, scope)?;
        let coalition = self.coalition(operator.coalition.as_ref())?;
        let aim = self.aim(operator, threshold.as_ref())?;
        let is_revised = matches!(
            (&operator.quantity, &goal),
            (
                Quantity::Probability(Path { operator: Temporal::WeakUntil(..), .. }),
                Goal::Until { first: 1.., .. }
            )
        );
        let ty = if threshold.is_some() { Type::Bool } else { enclosure_type() };
        let query = Query { goal, aim, coalition, threshold, rewards, quotas, is_revised };
        Ok(self.nest(Nested::Query(query), ty))
    }

    pub(super) fn quantified(
        &mut self,
        is_existential: bool,
        path: &Path,
        scope: Scope<'a>,
    ) -> Checked<Term> {
        if let Some(bound) = path.bounds.first() {
            return Err(unsupported(bound.span, "bounds under `E` and `A` are")
                .help("ask whether `Pmax` is above 0, or `Pmin` is 1"));
        }
        let aim = if is_existential { Side::Maximiser } else { Side::Minimiser };
        let (goal, players) = (self.until(path, scope)?, self.file.players.len());
        let query = Query { goal, aim, ..Query::everywhere(players) };
        Ok(self.nest(Nested::Quantified(aim, query), Type::Bool))
    }

    /// `whole` less `part`, if that is 1 less a probability. As the probability of the opposite, it keeps its digits
    /// however small it is.
    pub(super) fn complement(&mut self, whole: &Term, part: &Term) -> Option<Term> {
        let is_one =
            !whole.is_enclosure() && whole.literal().is_some_and(|it| it.fraction().is_one());
        let (Head::Nested(place), true) = (&part.head, is_one) else { return None };
        let Nested::Query(query) = &self.nested[*place] else { return None };
        let mut opposite = Query { aim: query.aim.other(), ..query.clone() };
        let Goal::Until { is_negated, .. } = &mut opposite.goal else { return None };
        *is_negated = !*is_negated;
        Some(self.nest(Nested::Query(opposite), enclosure_type()))
    }

    /// Every path formula is an until, or the negation of one.
    fn until(&mut self, path: &Path, scope: Scope<'a>) -> Checked<Goal> {
        let (first, last) = match path.operator {
            Temporal::Next(_) => (1, Some(1)),
            _ => self.steps(&path.bounds, scope)?,
        };
        let mut condition = |expr| self.typed(expr, &Type::Bool, scope);
        let (left, right, is_dual) = match &path.operator {
            Temporal::Next(goal) | Temporal::Eventually(goal) => {
                (true.into(), condition(goal)?, false)
            }
            Temporal::Always(kept) => (true.into(), condition(kept)?.not(), true),
            Temporal::Until(kept, goal) => (condition(kept)?, condition(goal)?, false),
            Temporal::Release(goal, kept) => (condition(goal)?.not(), condition(kept)?.not(), true),
            Temporal::WeakUntil(kept, goal) => {
                let (kept, unmet) = (condition(kept)?, condition(goal)?.not());
                (unmet.and(&kept), kept.not().and(&unmet), true)
            }
        };
        Ok(Goal::Until { left, right, first, last, is_negated: path.is_negated != is_dual })
    }

    fn accrual(&mut self, accrual: &Accrual, scope: Scope<'a>) -> Checked<Goal> {
        Ok(match accrual {
            Accrual::Reaching(target) => Goal::Reaching(self.typed(target, &Type::Bool, scope)?),
            Accrual::Total(Some(target)) => Goal::Total(self.typed(target, &Type::Bool, scope)?),
            Accrual::Total(None) => Goal::Total(false.into()),
            Accrual::Forfeited(target) if self.file.kind == ModelKind::Csg => {
                return Err(unsupported(target.span, "in a `csg`, `F0` is"));
            }
            Accrual::Forfeited(target) => {
                Goal::Forfeited(self.typed(target, &Type::Bool, scope)?)
            }
            Accrual::Within(steps) => Goal::Within(self.step(steps, scope)?),
            Accrual::At(steps) => Goal::At(self.step(steps, scope)?),
        })
    }

    /// The rewards that add up to `cost`, which is written at `span`.
    pub(super) fn items(
        &mut self,
        cost: &Cost,
        span: Span,
        scope: Scope<'a>,
    ) -> Checked<Vec<Reward>> {
        let Cost::Rewards(wanted) = cost else {
            let (guard, amount, span) = (true.into(), 1i64.into(), Span::NOWHERE);
            return Ok(vec![Reward { actions: None, guard, amount, is_rounded: false, span }]);
        };
        let place = self.structure(wanted.as_ref(), span, scope)?;
        self.rewards(&self.file.rewards[place])
    }

    /// The place of the reward structure that is `wanted` by name or number, or else of the first.
    fn structure(
        &mut self,
        wanted: Option<&ast::Expr>,
        head: Span,
        scope: Scope<'a>,
    ) -> Checked<usize> {
        let all = self.file.rewards.iter().map(|it| it.name.as_ref().map(|it| &*it.name));
        let (place, called) = match wanted {
            None => (Some(0), String::new()),
            Some(ast::Expr { kind: ExprKind::Label(name), .. }) => {
                (all.clone().position(|own| own == Some(name)), format!(" `{name}`"))
            }
            Some(number) => {
                let number = self.whole_constant(number, scope)?;
                (
                    usize::try_from(number).ok().and_then(|it| it.checked_sub(1)),
                    format!(" {number}"),
                )
            }
        };
        place.filter(|&place| place < all.len()).ok_or_else(|| {
            let note = format!(
                "it has {}, and these names: {}",
                all.len(),
                listing(all.clone().flatten(), "and")
            );
            Diagnostic::at(
                wanted.map_or(head, |it| it.span),
                format!("the model has no reward structure{called}"),
            )
            .note(note)
            .maybe_help(suggest(called.trim_matches([' ', '`']), all.flatten()))
        })
    }

    pub(super) fn rewards(&mut self, structure: &ast::Rewards) -> Checked<Vec<Reward>> {
        let scope = Scope::of(self.model_source);
        let items =
            structure.items.iter().map(|ast::Reward { actions: written, guard, amount }| {
                let guard = self.typed(guard, &Type::Bool, scope)?;
                let number = self.number(amount, scope)?;
                Ok(Reward {
                    actions: written
                        .as_ref()
                        .map(|it| actions(self.file, it, scope))
                        .transpose()?,
                    guard,
                    amount: number.approximated(amount.span),
                    is_rounded: number.is_enclosure(),
                    span: amount.span,
                })
            });
        items.collect::<Checked<_>>().map_err(|error| error.within(scope.source))
    }

    /// A lower and an upper bound on a constant number.
    pub(super) fn ends(&mut self, expr: &ast::Expr, scope: Scope<'a>) -> Checked<[Fraction; 2]> {
        let number = self.constant(expr, &Type::Fraction, scope)?;
        Ok(match number.literal() {
            Some(value) if number.is_enclosure() => ends(value),
            value => [value; 2].map(|it| it.map(Value::fraction).unwrap_or_default()),
        })
    }

    fn threshold(
        &mut self,
        property: &Quantitative,
        scope: Scope<'a>,
    ) -> Checked<Option<Threshold>> {
        let Some((wanted, or_equal, expr)) = &property.threshold else { return Ok(None) };
        let [low, high] = self.ends(expr, scope)?;
        if matches!(property.quantity, Quantity::Probability(..))
            && (high < Fraction::ZERO || low > Fraction::ONE)
        {
            let shown = if low == high { format!(" {low}") } else { String::new() };
            return Err(Diagnostic::at(
                expr.span,
                format!("the threshold{shown} is no probability"),
            ));
        }
        Ok(Some(Threshold { bounds: [low, high], wanted: *wanted, or_equal: *or_equal }))
    }

    /// For each player, whether they are in it. With none written, all are.
    fn coalition(&self, written: Option<&Coalition>) -> Checked<Vec<bool>> {
        let players: Vec<Name> = self.file.players.iter().map(|it| it.name.name.clone()).collect();
        let written = match (written, self.file.kind.is_game()) {
            (None, _) => return Ok(vec![true; players.len()]),
            (Some(Coalition { is_universal: true, span, .. }), true) => {
                return Err(unsupported(*span, "in a game, `[[...]]` is")
                    .help("ask what the other players can achieve, with `<<...>>`"));
            }
            (Some(Coalition { players, span, .. }), false)
                if players.iter().any(|it| &*it.name != "*") =>
            {
                return Err(Diagnostic::at(*span, "only an `smg` or a `csg` has players")
                    .help("write `<<*>>` for some strategy, and nothing for every strategy"));
            }
            (Some(coalition), _) => &coalition.players,
        };
        let mut coalition = vec![written.iter().any(|it| &*it.name == "*"); players.len()];
        let places: HashMap<_, usize> = players.iter().zip(0..).collect();
        for Ident { name, span } in written.iter().filter(|it| &*it.name != "*") {
            let numbered = name.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
            let place = places.get(name).copied().or(numbered);
            *place.and_then(|place| coalition.get_mut(place)).ok_or_else(|| {
                let all = players.iter().map(|it| &**it);
                Diagnostic::at(*span, format!("the game has no player `{name}`"))
                    .note(format!("its players, from 1: {}", listing(all.clone(), "and")))
                    .maybe_help(suggest(name, all))
            })? = true;
        }
        Ok(coalition)
    }

    /// A coalition needs some way to meet a threshold. Without one, every way must.
    fn aim(&self, operator: &Quantitative, threshold: Option<&Threshold>) -> Checked<Side> {
        let needs_some = operator
            .coalition
            .as_ref()
            .is_some_and(|it| self.file.kind.is_game() || it.players.is_empty() == it.is_universal);
        match (operator.aim, threshold) {
            _ if self.file.kind == ModelKind::Dtmc => Ok(Side::Maximiser),
            (Some(aim), _) => Ok(aim),
            (None, Some(threshold)) if needs_some => Ok(friend(threshold)),
            (None, Some(threshold)) => Ok(friend(threshold).other()),
            (None, None) => Err(Diagnostic::at(
                operator.head,
                "this model has choices, so the value needs `min` or `max`",
            )
            .help("write it as in `Pmax=?` or `R{\"cost\"}min=?`")),
        }
    }
}

/// The side that would have the value meet `threshold`.
pub(super) fn friend(threshold: &Threshold) -> Side {
    if threshold.wanted == Ordering::Greater { Side::Maximiser } else { Side::Minimiser }
}
