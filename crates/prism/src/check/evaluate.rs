//! The value of a formula in each of some states.

use std::collections::HashMap;
use std::sync::Arc;

use bestchance_lang::program::{Operation, Position};
use bestchance_lang::{Diagnostic, Fault, FaultKind, Source, Span, Type, afford, apply};
use bestchance_solver::{Account, Budget, Worth};

use super::diagram::diagram;
use super::number::{Datum, rank, with_infinity};
use super::states::States;
use super::{Accuracy, Backend, Estimate, Positions};
use crate::query::{Goal, Nested, Query, Starts};
use crate::resolve::Resolved;
use crate::term::{Head, Term};
use crate::{Checked, lower};

/// About the memory of a truth, and of a number, while it is worked with.
const TRUTH_BYTES: usize = 48;
const NUMBER_BYTES: usize = 400;

pub enum Halt {
    /// The bounds of some operator leave this open, and closer ones may not.
    Unsure(Diagnostic),
    /// The formula has no value, however close they are.
    Wrong(Diagnostic),
    Failed(Diagnostic),
}

impl From<Diagnostic> for Halt {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Failed(diagnostic)
    }
}

pub struct Checker<'a> {
    source: &'a Arc<Source>,
    pub resolved: &'a Resolved,
    pub backend: &'a mut dyn Backend,
    pub states: States<'a>,
    accuracy: Accuracy,
    /// For a nested formula that is true or false: what it is in each state, as far as that is known.
    truths: HashMap<usize, Vec<Option<bool>>>,
    /// The value of each filter that is the same everywhere, at the present accuracy.
    pub(super) reduced: HashMap<usize, Datum>,
    /// The filters that have listed their states, and those states.
    pub(super) printers: Vec<usize>,
    pub printed: Vec<(Position, Estimate, bool)>,
    pub(super) account: Account,
}

impl<'a> Checker<'a> {
    pub fn new(
        source: &'a Arc<Source>,
        resolved: &'a Resolved,
        backend: &'a mut dyn Backend,
        budget: &Budget,
    ) -> Checked<Self> {
        let Resolved { model, asked, .. } = resolved;
        let mut states = States::new(&model.variables, asked.initial(), budget)?;
        states.reachable = asked.starts_anywhere.then(|| states.initial());
        let (truths, reduced, printers, printed) = Default::default();
        let (accuracy, account) = (Accuracy::Exact, budget.account());
        Ok(Self {
            source,
            resolved,
            backend,
            states,
            accuracy,
            truths,
            reduced,
            printers,
            printed,
            account,
        })
    }

    /// Takes numbers to this `accuracy` from now on. Truths are exact, and stay.
    pub fn begin(&mut self, accuracy: Accuracy) {
        self.accuracy = accuracy;
        if !self.printers.is_empty() {
            // Only working them out lists those states again.
            self.truths.clear();
        }
        (self.reduced, self.printers, self.printed) = Default::default();
    }

    /// The numbers of all states that play can reach.
    pub fn reachable(&mut self) -> Checked<Vec<u32>> {
        if self.states.reachable.is_none() {
            let Resolved { model, asked, .. } = self.resolved;
            let query = Query::everywhere(model.players.len());
            let starts = Starts { states: asked.initial(), picker: None };
            let program =
                lower::lower(self.source, model, (&query, &starts), self.account.budget())?;
            let states = &mut self.states;
            self.backend.explore(program, &mut |position| {
                lower::state(position, model).map_or(Ok(()), |state| states.reach(state))
            })?;
            states.reachable = Some(0..states.len() as u32);
        }
        Ok(self.states.all())
    }

    /// The state with this `number`, as a position without counters.
    pub fn position(&self, number: u32) -> Position {
        lower::start(self.states.state(number), &Query::everywhere(0))
    }

    /// Says that `fault` is met in the state with this `number`.
    pub fn blame(&self, fault: Fault, number: u32) -> Diagnostic {
        let variables = self.resolved.model.variables.iter().zip(self.states.state(number));
        let shown =
            variables.map(|(it, value)| format!("{}={}", it.field.name, value.show(&it.field.ty)));
        let place = format!("in the property, at state({})", Vec::from_iter(shown).join(", "));
        Diagnostic::from(fault).within(self.source).note(place)
    }

    /// The value of `term` in each of the states `at`. As in PRISM, `&`, `|`, `=>` and `? :` skip what they do not need.
    pub fn values(&mut self, term: &Term, at: &[u32]) -> Result<Vec<Datum>, Halt> {
        let mut account = self.account.budget().account();
        let bytes =
            if matches!(term.ty, Type::Bool | Type::Int) { TRUTH_BYTES } else { NUMBER_BYTES };
        afford(&mut account, at.len() * bytes, Span::NOWHERE)?;
        match term.head {
            _ if at.is_empty() => Ok(Vec::new()),
            Head::Nested(place) if term.ty == Type::Bool => self.remembered(place, at),
            Head::Nested(place) => self.nested(place, &term.ty, at),
            Head::If if term.is_nested => {
                let tests = self.values(&term.operands[0], at)?;
                let mut branch = |place: usize, is_then: bool| {
                    let own = at.iter().zip(&tests).filter(|it| it.1.holds() == is_then);
                    self.values(&term.operands[place], &Vec::from_iter(own.map(|it| *it.0)))
                };
                let mut branches = [branch(2, false)?, branch(1, true)?].map(Vec::into_iter);
                Ok(tests
                    .iter()
                    .flat_map(|test| branches[usize::from(test.holds())].next())
                    .collect())
            }
            Head::Apply(operation) if term.is_nested => {
                let operands = term.operands.iter().map(|it| self.values(it, at));
                let operands = operands.collect::<Result<Vec<_>, _>>()?;
                let each = at.iter().enumerate().map(|(place, &number)| {
                    afford(&mut account, 0, Span::NOWHERE)?;
                    let own = Vec::from_iter(operands.iter().map(|it| it[place].clone()));
                    self.applied((operation, &term.ty), &own, number)
                });
                each.collect()
            }
            _ => {
                let each = at.iter().map(|&number| {
                    afford(&mut account, 0, Span::NOWHERE)?;
                    let value = term.value_in(&self.states.state(number)).map_err(|fault| {
                        self.blame(fault.expect("a property reads only variables"), number)
                    })?;
                    Ok(Datum(Worth::Finite(value)))
                });
                each.collect()
            }
        }
    }

    fn applied(
        &self,
        (operation, ty): (Operation, &Type),
        operands: &[Datum],
        number: u32,
    ) -> Result<Datum, Halt> {
        let finite = operands.iter().map(|it| it.0.finite().cloned()).collect();
        let result = match (finite, operation) {
            (Some(values), _) => apply(operation, values, ty).map(|it| Datum(Worth::Finite(it))),
            (None, Operation::Enclosed(operation)) => with_infinity(operation, operands),
            (None, _) => unreachable!("only an enclosure is infinite"),
        };
        result.map_err(|kind| match operands.iter().any(Datum::is_rough) {
            true => self.undecided(number),
            false => Halt::Wrong(self.blame(kind.at(Span::NOWHERE), number)),
        })
    }

    /// Says that bounds leave the formula open in the state with this `number`.
    pub fn undecided(&self, number: u32) -> Halt {
        let message = "undecided: the bounds on a value leave the formula open".to_owned();
        let fault = FaultKind::Refused(message).at(Span::NOWHERE);
        Halt::Unsure(self.blame(fault, number).limit())
    }

    /// The values of the nested formula at `place`, which is true or false. Each is worked out once.
    fn remembered(&mut self, place: usize, at: &[u32]) -> Result<Vec<Datum>, Halt> {
        let known = self.truths.entry(place).or_default();
        let is_open = |&number: &u32| known.get(number as usize).copied().flatten().is_none();
        let open = Vec::from_iter(at.iter().copied().filter(is_open));
        let found =
            if open.is_empty() { Vec::new() } else { self.nested(place, &Type::Bool, &open)? };
        let known = self.truths.entry(place).or_default();
        afford(&mut self.account, self.states.len() - known.len(), Span::NOWHERE)?;
        known.resize(self.states.len(), None);
        open.iter().zip(found).for_each(|(&number, it)| known[number as usize] = Some(it.holds()));
        Ok(at.iter().map(|&number| (known[number as usize] == Some(true)).into()).collect())
    }

    /// `query`, with a diagram for each condition that has a formula in it.
    pub fn settled(&mut self, query: &Query) -> Result<Query, Halt> {
        let mut query = query.clone();
        for condition in query.goal.conditions().into_iter().filter(|it| it.is_nested) {
            let all = self.reachable()?;
            let truths = self.values(condition, &all)?;
            let truths = all.into_iter().zip(truths.iter().map(Datum::holds)).collect();
            let variables = &self.resolved.model.variables;
            *condition = diagram(truths, (&self.states, variables), &mut self.account)?;
        }
        Ok(query)
    }

    fn nested(&mut self, place: usize, ty: &Type, at: &[u32]) -> Result<Vec<Datum>, Halt> {
        let (query, roller) = match &self.resolved.nested[place] {
            Nested::Filter(filter) => return self.filtered((place, filter), ty, at),
            Nested::Query(query) => (self.settled(query)?, None),
            Nested::Quantified(side, query) => (self.settled(query)?, Some(*side)),
        };
        let Self { source, resolved, backend, states, .. } = self;
        let starts = Starts { states: &[states.state(at[0])], picker: None };
        let program =
            lower::lower(source, &resolved.model, (&query, &starts), self.account.budget())?;
        let position = |place: usize| lower::start(states.state(at[place]), &query);
        let positions = Positions { count: at.len(), at: &position };
        let truths = |all: Vec<bool>| all.into_iter().map(Datum::from).collect();
        let estimates = match (roller, &query.goal, &query.threshold) {
            (Some(side), ..) => return Ok(truths(backend.wins(program, positions, side)?)),
            (_, Goal::Forfeited(_), _) => {
                let values = backend.forfeited(program, positions)?.into_iter();
                values.map(|worth| worth.map(|it| [it.clone(), it])).collect()
            }
            (_, _, Some(_)) => return Ok(truths(backend.verdicts(program, positions)?)),
            (_, _, None) => backend.values(program, positions, self.accuracy)?,
        };
        let each = at.iter().zip(estimates).map(|(&number, estimate)| match &query.threshold {
            None => Datum::new(estimate, ty)
                .map_err(|it| self.blame(it.at(Span::NOWHERE), number).into()),
            Some(threshold) => {
                let compared = |end: usize, bound: &_| rank(&estimate, end).cmp(&(0, Some(bound)));
                threshold.verdict(compared).map(Datum::from).ok_or_else(|| self.undecided(number))
            }
        });
        each.collect()
    }
}
