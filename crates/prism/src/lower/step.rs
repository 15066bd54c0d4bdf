//! One step, once its commands are known: the reward, the outcomes and the next state.
//!
//! Each module rolls for the number of its outcome, and its variables are then selected by that. So
//! the code grows with the sum of the modules' outcomes, though a turn has their product.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use bestchance_lang::program::{Operation, Statement};
use bestchance_lang::{FaultKind, Type};

use super::rewards::Earns;
use super::writer::Writer;
use crate::model::{Command, Update};
use crate::query::Goal;
use crate::term::{Head, Term};

/// The most variables that are selected together. So many stay in registers.
const TOGETHER: usize = 16;

/// Some commands of one module, and the place of the one that is taken.
pub struct Taken<'a> {
    pub commands: &'a [Rc<Command>],
    pub place: Term,
}

impl Writer<'_> {
    /// The step earns the rewards whose actions pass `earns`.
    pub(super) fn step(&mut self, taken: &[Taken], earns: Earns) -> Vec<Statement> {
        if self.is_full() {
            return Vec::new();
        }
        let (variables, mut block) =
            (&self.model.variables, Vec::from_iter(self.score_step(earns)));
        let outcomes = taken.iter().map(|each| {
            let outcome = self.outcome(each);
            self.bind(&mut block, &outcome)
        });
        let outcomes: Vec<_> = outcomes.collect();
        let mut next: Vec<_> = variables.iter().map(|variable| variable.term.clone()).collect();
        for rank in variables.iter().map(|variable| variable.rank).collect::<BTreeSet<_>>() {
            for (each, outcome) in taken.iter().zip(&outcomes) {
                self.update(&mut block, (each, outcome), rank, &mut next);
            }
        }
        if let Some(counter) = self.counter() {
            let later = counter.arithmetic(Operation::Add, &1i64.into());
            next.push(match self.query.goal {
                Goal::Until { first, last: None, .. } => {
                    Term::extreme(Operation::Min, &[later, first.into()])
                }
                _ => later,
            });
        }
        next.extend(self.gathered_after(&mut block, earns));
        block.push(self.goto(&next));
        block
    }

    /// Sets the `next` values of the variables of this `rank` that the commands change.
    fn update(
        &mut self,
        block: &mut Vec<Statement>,
        (taken, outcome): (&Taken, &Term),
        rank: usize,
        next: &mut [Term],
    ) {
        let outcomes: Vec<_> = taken.commands.iter().flat_map(|it| &it.outcomes).collect();
        let mut updates = BTreeMap::<usize, Vec<(usize, &Update)>>::new();
        for (number, update) in outcomes
            .iter()
            .enumerate()
            .flat_map(|(at, it)| it.updates.iter().map(move |it| (at, it)))
        {
            if self.model.variables[update.variable].rank == rank {
                updates.entry(update.variable).or_default().push((number, update));
            }
        }
        self.spend((1 + updates.len()) * outcomes.len());
        let mut varied = Vec::new();
        for (&variable, updates) in updates.iter().filter(|_| !self.is_full()).collect::<Vec<_>>() {
            let known = |head: &Head| {
                if let Head::Next(read) = head { Some(next[*read].clone()) } else { None }
            };
            let mut values = vec![self.model.variables[variable].term.clone(); outcomes.len()];
            updates
                .iter()
                .for_each(|(number, update)| values[*number] = update.value.substituted(&known));
            if values.iter().all(|value| *value == values[0]) && updates.len() == 1 {
                // The `goto` checks the range.
                next[variable] = self.bind(block, &values[0]).at(updates[0].1.span);
                continue;
            }
            updates.iter().for_each(|(number, update)| {
                values[*number] = self.in_range(&values[*number], update)
            });
            match values.iter().all(|value| value.literal().is_some()) {
                true => next[variable] = self.bind(block, &outcome.select(&values)),
                false => varied.push((variable, values)),
            }
        }
        for group in varied.chunks(TOGETHER) {
            let ty = Type::Tuple(group.iter().map(|(_, values)| values[0].ty.clone()).collect());
            let tuple = |number: usize| {
                let parts = group.iter().map(|(_, values)| values[number].clone());
                Term::new(Head::Apply(Operation::Gather), parts.collect(), ty.clone())
            };
            let selected = self
                .bind(block, &outcome.select(&(0..outcomes.len()).map(tuple).collect::<Vec<_>>()));
            for (place, (variable, _)) in group.iter().enumerate() {
                next[*variable] = Term::apply(
                    Operation::Index,
                    [&selected, &place.into()],
                    ty.part(place).clone(),
                );
            }
        }
    }

    /// `value`, which `update` is blamed for if its variable cannot hold it.
    fn in_range(&self, value: &Term, update: &Update) -> Term {
        let field = &self.model.variables[update.variable].field;
        let may_leave = |&(low, high): &(i64, i64)| value.range.0 < low || high < value.range.1;
        let Some((low, high)) = field.range.filter(|it| field.ty == Type::Int && may_leave(it))
        else {
            return value.clone();
        };
        let is_within =
            Term::apply(Operation::Within, [value, &low.into(), &high.into()], Type::Bool);
        value.refused_if(&is_within.not(), &FaultKind::out_of_range(field), update.span)
    }
}
