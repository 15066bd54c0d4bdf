//! The answers over two fields of a position, with the others fixed.

use std::collections::BTreeSet;

use bestchance_lang::program::Field;
use bestchance_lang::{
    Diagnostic, FaultKind, Question, Setting, Type, Value, admit, listing, suggest,
};
use bestchance_solver::{Fraction, Measure, Stop};

use super::axis::not_a_range;
use super::{Axis, Cell, ValueTable, coordinates, count_cells};
use crate::question::attempt::Failure;
use crate::question::query::Query;
use crate::question::query_solver::Unanswered;
use crate::report::wording::title;
use crate::solution::Strategy;
use crate::solution::room::Room;
use crate::study::columns;

impl Strategy {
    /// The fields of the position of `at` that have a range and hold one value: the usual axes.
    pub fn usual_axes(&self, at: &Question) -> Vec<Axis> {
        let fields = self.program().rule(at.position.rule).fields.iter();
        let plain = fields.filter(|field| field.range.is_some() && !field.ty.is_compound());
        plain.map(|field| Axis { name: field.name.to_string(), values: Vec::new() }).collect()
    }

    /// The answers to the question `at`, as one or two of its fields or named rolls vary. A cell
    /// need not be reachable, and has no answer if the rules go wrong from there. If an axis is anything
    /// else, it is a [chart](Self::chart).
    pub fn map(&mut self, at: &Question, x: Axis, y: Option<Axis>) -> Result<ValueTable, Failure> {
        let program = self.program().clone();
        let is_own = |Axis { name, .. }: &Axis| {
            let rule = program.rule(at.position.rule);
            let is_unknown_word = name.chars().all(|it| it.is_alphanumeric() || it == '_')
                && !columns(&program).contains(name);
            find(&rule.fields, name).is_some()
                || rule.locals.iter().any(|it| *it.name == **name)
                || is_unknown_word
        };
        if ![&x].into_iter().chain(&y).all(is_own) {
            return self.chart(at, x, y, None);
        }
        let (x, y) = (self.fill(at, x)?, y.map(|y| self.fill(at, y)).transpose()?);
        let (count, rule) =
            (count_cells([&x].into_iter().chain(&y))?, program.rule(at.position.rule));
        let questions =
            (0..count).map(|it| varied(at, &rule.fields, &coordinates(&x, y.as_ref(), it)));
        let mut account = self.budget().account();
        account.charge(count * 1000)?;
        let questions = questions.collect::<Result<Vec<_>, _>>()?;
        self.reach(&questions)?;
        let cells = self.with_room(&questions, |strategy| {
            strategy.prepare(&questions)?;
            questions.iter().map(|it| strategy.cell(it)).collect::<Result<Vec<_>, _>>()
        })??;
        if let Some(Err(first)) = cells.first().filter(|_| cells.iter().all(Result::is_err)) {
            return Err(first.clone().note("no other cell has an answer either").into());
        }
        let is_fixed = |name: &str| x.name != name && y.as_ref().is_none_or(|y| y.name != name);
        let fields =
            rule.fields.iter().zip(&at.position.fields).map(|(Field { name, ty, .. }, own)| {
                let item = |(place, item): (usize, &Value)| match format!("{name}[{place}]") {
                    axis if is_fixed(&axis) => item.show(ty.part(place)),
                    axis => axis,
                };
                match own {
                    _ if !is_fixed(name) => name.to_string(),
                    Value::Items(items) => {
                        format!(
                            "{name}=[{}]",
                            Vec::from_iter(items.iter().enumerate().map(item)).join(", ")
                        )
                    }
                    _ => format!("{name}={}", own.show(ty)),
                }
            });
        let seen = at.seen.iter().filter(|(name, _)| is_fixed(name)).map(|(name, given)| {
            format!(" {name}={}", &given.source.text()[given.span.start..given.span.end])
        });
        let (fields, seen) = (fields.collect::<Vec<_>>().join(", "), seen.collect::<String>());
        Ok(ValueTable {
            is_truth: false,
            title: title(&program),
            subject: format!("{}: {}({fields}){seen}", super::game_name(&program), rule.name),
            is_chance: program.objective.measure == Measure::Chance,
            x,
            y,
            cells,
        })
    }

    fn cell(&mut self, question: &Question) -> Result<Result<Cell, Box<Diagnostic>>, Failure> {
        let key = self.game().key(&question.position);
        let (game, budget) = self.game_and_budget();
        let answer = match Query::new(game, budget, question) {
            Err(Unanswered::Unclear(no_such_decision)) => return Ok(Err(no_such_decision.into())),
            Err(why) => Err(why),
            Ok(query) => self.try_to_consult(&key, |adviser| adviser.answer(&query)),
        };
        match answer {
            Ok(answer) if self.options().exact => Ok(Ok(answer.into())),
            Ok(answer) => Ok(Ok(answer.rounded().into())),
            Err(Unanswered::Stopped(Stop::Fault(fault))) if fault.kind != FaultKind::Outgrown => {
                Ok(Err(Diagnostic::from(fault).within(&self.program().source).into()))
            }
            Err(why) => Err(self.explain(why, &key)),
        }
    }

    /// `axis` with its values, if it names a field of `at` or something that its decisions see.
    fn fill(&mut self, at: &Question, mut axis: Axis) -> Result<Axis, Failure> {
        let program = self.program().clone();
        let rule = program.rule(at.position.rule);
        let Some((place, item)) = find(&rule.fields, &axis.name) else {
            return self.fill_from_rolls(at, axis);
        };
        let (field, count) = (&rule.fields[place], at.position.fields[place].items().len());
        if item.is_some_and(|item| item >= count) {
            let message = format!("there is no `{}` at {}", axis.name, program.show(&at.position));
            return Err(Diagnostic::new(message).note("items are numbered from 0").into());
        }
        let ty = item.map_or(&field.ty, |item| field.ty.part(item));
        match field.range.filter(|_| !ty.is_compound()) {
            _ if !axis.values.is_empty() => {}
            Some((low, high)) if ty.is_number() => {
                axis.extend(&low.into(), &high.into(), Fraction::ONE)?;
            }
            Some((low, high)) => axis.values.extend((low..=high).map(|it| Value::Int(it).show(ty))),
            None => {
                let message =
                    format!("`{}` has no range of single values, so it needs some", field.name);
                return Err(not_a_range(&message).into());
            }
        }
        Ok(axis)
    }

    fn fill_from_rolls(&mut self, at: &Question, mut axis: Axis) -> Result<Axis, Failure> {
        let turn = self.first_turn(at)?;
        let seen: BTreeSet<_> = turn.seats().into_iter().flat_map(|seat| seat.seen).collect();
        let own = seen.iter().filter(|(id, _)| *turn.local(*id).name == axis.name);
        let mut values: Vec<_> = own.map(|(id, value)| (value, &turn.local(*id).ty)).collect();
        values.sort_by_key(|(value, _)| *value);
        values.dedup();
        if values.is_empty() {
            let rule = self.program().rule(at.position.rule);
            let mut names: Vec<_> = rule.fields.iter().map(|field| &*field.name).collect();
            names.extend(seen.iter().map(|(id, _)| &*turn.local(*id).name));
            names.dedup();
            let message = format!("`{}` has no field or named roll `{}`", rule.name, axis.name);
            return Err(Diagnostic::new(message)
                .note(format!("it has {}", listing(names.iter().copied(), "and")))
                .help("name another kind of position with `--at`")
                .maybe_help(suggest(&axis.name, names))
                .into());
        } else if axis.values.is_empty() {
            axis.values = values.into_iter().map(|(value, ty)| value.show(ty)).collect();
        }
        Ok(axis)
    }
}

/// The place of the field that `name` is, and that of its item if it goes on as in `theirs[0]`.
fn find(fields: &[Field], name: &str) -> Option<(usize, Option<usize>)> {
    let (name, item) = match name.strip_suffix(']').and_then(|it| it.split_once('[')) {
        Some((name, item)) => (name, Some(item.parse().ok()?)),
        None => (name, None),
    };
    Some((fields.iter().position(|field| *field.name == *name)?, item))
}

/// `question` with these values for some of its `fields`, of their items, and of what it sees.
fn varied(
    question: &Question,
    fields: &[Field],
    values: &[(&str, &str)],
) -> Result<Question, Diagnostic> {
    let (mut question, mut changed) = (question.clone(), Vec::new());
    for (name, value) in values {
        let given = Setting::parse("the axis", &format!("{name}={value}"))?.value;
        let Some((place, item)) = find(fields, name) else {
            question.seen.retain(|(own, _)| **own != **name);
            question.seen.push(((*name).into(), given));
            continue;
        };
        let (own, ty) = (&mut question.position.fields[place], &fields[place].ty);
        *own = match item {
            None => given.fit(ty, name)?,
            Some(item) => {
                let mut items = own.items().to_vec();
                let gone = || Diagnostic::new(format!("the other axis leaves no `{name}`"));
                *items.get_mut(item).ok_or_else(gone)? = given.fit(ty.part(item), name)?;
                Value::Items(items.into())
            }
        };
        changed.push((place, given.span));
    }
    // A bag is put in order last, so that both axes count its items as they were.
    for (place, span) in changed {
        let own = &mut question.position.fields[place];
        if let Type::Sequence(collection, _) = fields[place].ty {
            *own = Value::collect(collection, own.items().to_vec());
        }
        admit(&fields[place], own)
            .map_err(|kind| Diagnostic::new(Diagnostic::from(kind.at(span)).message))?;
    }
    Ok(question)
}
