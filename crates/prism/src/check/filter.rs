//! Filters: one value from those of many states.

use bestchance_lang::{Diagnostic, Span, Type, afford};
use bestchance_solver::{Fraction, Side, Worth};

use super::evaluate::{Checker, Halt};
use super::number::{Datum, best, rank, sum};
use crate::query::{Filter, Reduction};
use crate::resolve::not_one;

/// About the memory of a state that is listed, with its text.
const LISTED_BYTES: usize = 1000;

impl Checker<'_> {
    /// The states of `filter`, of which there must be some, in order.
    pub fn members(&mut self, filter: &Filter) -> Result<Vec<u32>, Halt> {
        let all =
            if filter.is_initial { self.states.initial().collect() } else { self.reachable()? };
        let truths = self.values(&filter.states, &all)?;
        let mut members =
            Vec::from_iter(all.into_iter().zip(truths).filter(|it| it.1.holds()).map(|it| it.0));
        if members.is_empty() {
            let error = Diagnostic::at(filter.span, "this filter holds in no reachable state");
            return Err(error.within(&filter.source).into());
        }
        members.sort_unstable_by_key(|&number| self.states.row(number));
        Ok(members)
    }

    /// The values in the states `at` of the filter at this `place`, which have the type `ty`.
    pub(super) fn filtered(
        &mut self,
        (place, filter): (usize, &Filter),
        ty: &Type,
        at: &[u32],
    ) -> Result<Vec<Datum>, Halt> {
        match filter.operator {
            Reduction::WhereBest(side) => {
                let best = self.where_best(filter, side)?;
                // A state that is asked about has a number of its own.
                let is_best = |&number: &u32| {
                    best.binary_search_by_key(&self.states.row(number), |&it| self.states.row(it))
                        .is_ok()
                };
                Ok(at.iter().map(|number| is_best(number).into()).collect())
            }
            Reduction::Print { has_zeros } if !self.printers.contains(&place) => {
                self.printers.push(place);
                let members = self.members(filter)?;
                let mut values = self.values(&filter.operand, &[at, &members].concat())?;
                let zero = Worth::Finite([Fraction::ZERO; 2]);
                for (number, value) in members.into_iter().zip(values.split_off(at.len())) {
                    if has_zeros || value.estimate() != zero {
                        afford(&mut self.account, LISTED_BYTES, Span::NOWHERE)?;
                        self.printed.push((
                            self.position(number),
                            value.estimate(),
                            *ty == Type::Bool,
                        ));
                    }
                }
                Ok(values)
            }
            Reduction::Print { .. } | Reduction::Identity => self.values(&filter.operand, at),
            Reduction::Range => {
                let error =
                    Diagnostic::at(filter.span, "a range of values can only be the whole result");
                Err(error.help("take one end, with `min` or `max`").within(&filter.source).into())
            }
            _ => {
                if !self.reduced.contains_key(&place) {
                    let value = self.reduced(filter, ty)?;
                    self.reduced.insert(place, value);
                }
                Ok(vec![self.reduced[&place].clone(); at.len()])
            }
        }
    }

    /// The one value of `filter`.
    fn reduced(&mut self, filter: &Filter, ty: &Type) -> Result<Datum, Halt> {
        let mut members = self.members(filter)?;
        match filter.operator {
            Reduction::Only if members.len() > 1 => {
                return Err(not_one(members.len(), filter.span).within(&filter.source).into());
            }
            Reduction::First => members.truncate(1),
            _ => {}
        }
        let mut values = self.values(&filter.operand, &members)?;
        let mut estimates = values.iter().map(Datum::estimate);
        let estimate = match filter.operator {
            Reduction::Quantifier(Side::Maximiser) => {
                return Ok(values.iter().any(Datum::holds).into());
            }
            Reduction::Quantifier(Side::Minimiser) => {
                return Ok(values.iter().all(Datum::holds).into());
            }
            Reduction::Best(side) => Ok(best(side, estimates)),
            Reduction::Count | Reduction::Sum | Reduction::Average => {
                let parts = if filter.operator == Reduction::Average { members.len() } else { 1 };
                let total = estimates.try_fold(Worth::Finite([Fraction::ZERO; 2]), sum);
                total.map(|it| it.map(|ends| ends.map(|end| end / Fraction::from(parts))))
            }
            _ => return Ok(values.swap_remove(0)),
        };
        let value = estimate.and_then(|it| Datum::new(it, ty));
        Ok(value.map_err(|kind| Diagnostic::from(kind.at(filter.span)).within(&filter.source))?)
    }

    /// The states of `filter` whose value `side` likes best, in order. Only equal values tie.
    fn where_best(&mut self, filter: &Filter, side: Side) -> Result<Vec<u32>, Halt> {
        let members = self.members(filter)?;
        let values = self.values(&filter.operand, &members)?;
        let extreme = best(side, values.iter().map(Datum::estimate));
        let (sure, hoped) = (side as usize, side.other() as usize);
        let may_be_best =
            |value: &Datum| !side.prefers(&rank(&extreme, sure), &rank(&value.estimate(), hoped));
        let open = Vec::from_iter(members.into_iter().zip(&values).filter(|it| may_be_best(it.1)));
        match open.iter().find(|it| it.1.is_rough()) {
            Some(&(number, _)) if open.len() > 1 => Err(self.undecided(number)),
            _ => Ok(open.into_iter().map(|it| it.0).collect()),
        }
    }
}
