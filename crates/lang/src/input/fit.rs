//! Fits a given value to the type that the rules want.

use std::collections::{HashMap, HashSet};

use super::separators::remedy;
use super::{Given, GivenKind, ListForm, check_point, parse_fraction};
use crate::diagnostic::{Diagnostic, counted, listing, suggest};
use crate::limits;
use crate::source::{Source, Span};
use crate::types::{Collection, Name, Type};
use crate::value::Value;

/// The place of `name` among `names`, in any letter case where that leaves no doubt.
pub(super) fn find_name<'a>(
    name: &str,
    names: impl Iterator<Item = &'a Name> + Clone,
) -> Option<usize> {
    names.clone().position(|each| **each == *name).or_else(|| {
        let lowercase = name.to_lowercase();
        let mut alike = names.enumerate().filter(|(_, each)| each.to_lowercase() == lowercase);
        alike.next().filter(|_| alike.next().is_none()).map(|(index, _)| index)
    })
}

/// Says that `name` is none of `names`, which are the `what`.
pub(super) fn unknown<'a>(
    span: Span,
    message: String,
    name: &str,
    what: &str,
    names: impl Iterator<Item = &'a Name> + Clone,
) -> Diagnostic {
    let names = names.map(|name| &**name);
    Diagnostic::at(span, message)
        .note(format!("{what}: {}", listing(names.clone(), "and")))
        .maybe_help(suggest(name, names))
}

impl Given {
    /// The value as a `ty`. Messages call it `path`.
    pub fn fit(&self, ty: &Type, path: &str) -> Result<Value, Diagnostic> {
        self.fit_within(ty, path, &mut { limits::COUNTED_ITEMS })
    }

    /// The same, where bags by counts may stand for `room` more items.
    fn fit_within(&self, ty: &Type, path: &str, room: &mut usize) -> Result<Value, Diagnostic> {
        let mismatch = || {
            let error = self.error(format!("`{path}` must be {ty}"));
            match ty {
                Type::Word(set) => {
                    error.help(format!("write {}", listing(set.words.iter().map(|w| &**w), "or")))
                }
                Type::Text => error.help("put it between double quotes"),
                Type::Int | Type::Fraction => error.maybe_help(match &self.kind {
                    GivenKind::Text(text) if *ty == Type::Int && text.trim().ends_with('%') => {
                        Some("only a fraction can be written with `%`".to_owned())
                    }
                    _ => remedy(self.spelling(), *ty == Type::Fraction),
                }),
                _ => error,
            }
        };
        match (&self.kind, ty) {
            (GivenKind::Number(number), Type::Int | Type::Nothing) if number.is_int() => {
                check_point(self.spelling()).map_err(|error| self.blamed_for(error))?;
                let too_large = |_| self.error(format!("`{path}` does not fit in 64 bits"));
                i64::try_from(number.numerator()).map(Value::Int).map_err(too_large)
            }
            (GivenKind::Number(number), Type::Fraction) => Ok(Value::from(number.clone())),
            (GivenKind::Text(text), Type::Text) => Ok(Value::Text(text.as_str().into())),
            (GivenKind::Text(text), Type::Bool) => {
                text.trim().to_lowercase().parse::<bool>().map(Value::from).map_err(|_| mismatch())
            }
            (GivenKind::Text(text), Type::Word(set)) => {
                let found = find_name(text.trim(), set.words.iter());
                found.map(|index| Value::Int(index as i64)).ok_or_else(|| {
                    let message = format!("`{path}` cannot be `{text}`");
                    unknown(self.span, message, text, "it can be one of", set.words.iter())
                        .within(&self.source)
                })
            }
            // Rules have no `.5` or `50%`, but people do.
            (GivenKind::Text(text), Type::Fraction) if let Some(number) = parse_fraction(text) => {
                Ok(Value::from(number))
            }
            (GivenKind::Text(text), _) => {
                let inner = Self::parse(&Source::argument(path, text));
                match (inner, ty) {
                    (Ok(Self { kind: GivenKind::Text(_), .. }), Type::Sequence(..)) => {
                        fit_items(std::slice::from_ref(self), ty, path, room)
                    }
                    (Ok(Self { kind: GivenKind::Text(_), .. }), _) => Err(mismatch()),
                    (Ok(inner), _) => {
                        inner.fit_within(ty, path, room).map_err(|error| self.blamed_for(error))
                    }
                    (Err(error), _) => Err(mismatch().note(error.message).maybe_help(error.help)),
                }
            }
            (GivenKind::List(items), Type::Sequence(_, item)) => {
                self.check_commas(items, **item == Type::Fraction)?;
                fit_items(items, ty, path, room)
            }
            (GivenKind::List(items), Type::Tuple(parts)) if items.len() == parts.len() => {
                ListForm::default()
                    .check(self.source.text(), items.iter().map(|it| it.span))
                    .map_err(|error| error.within(&self.source))?;
                fit_items(items, ty, path, room)
            }
            (GivenKind::List(items), Type::Tuple(_)) => {
                Err(mismatch().note(format!("this has {}", counted(items.len(), "part"))))
            }
            (GivenKind::Number(_), Type::Sequence(_, item)) if !item.is_compound() => {
                fit_items(std::slice::from_ref(self), ty, path, room)
            }
            (GivenKind::Record(given), Type::Record(parts)) => {
                self.fit_parts(given, parts.iter().map(|(name, _)| name), ty, path, room)
            }
            (GivenKind::Record(given), Type::Table(set, _)) => {
                self.fit_parts(given, set.words.iter(), ty, path, room)
            }
            (GivenKind::Record(piles), Type::Sequence(Collection::Bag, item))
                if !item.is_compound() =>
            {
                self.fit_counts(piles, item, path, room)
            }
            _ => Err(mismatch()),
        }
    }

    /// The bag with so many copies of each `item`, as in `{infantry: 4, tank: 2}`.
    fn fit_counts(
        &self,
        piles: &[(String, Span, Self)],
        item: &Type,
        path: &str,
        room: &mut usize,
    ) -> Result<Value, Diagnostic> {
        let (mut items, mut met) = (Vec::new(), HashSet::new());
        for (name, span, count) in piles {
            let key = Self {
                kind: GivenKind::Text(name.clone()),
                source: self.source.clone(),
                span: *span,
            };
            let (value, path) = (key.fit(item, path)?, format!("{path}.{name}"));
            let copies = usize::try_from(count.fit(&Type::Int, &path)?.int()).map_err(|_| {
                count.error(format!("`{path}` is a count, so it cannot be negative"))
            })?;
            *room = room.checked_sub(copies).ok_or_else(|| {
                count.error(format!("given counts may add up to {} items", limits::COUNTED_ITEMS))
            })?;
            if !met.insert(value.clone()) {
                return Err(key.error(format!("`{path}` is given twice")));
            }
            items.extend(std::iter::repeat_n(value, copies));
        }
        Ok(Value::collect(Collection::Bag, items))
    }

    fn fit_parts<'a>(
        &self,
        given: &[(String, Span, Self)],
        names: impl Iterator<Item = &'a Name> + Clone,
        ty: &Type,
        path: &str,
        room: &mut usize,
    ) -> Result<Value, Diagnostic> {
        let mut values = vec![None; names.clone().count()];
        let places: HashMap<_, _> = names.clone().map(|name| &**name).zip(0..).collect();
        for (name, span, part) in given {
            let Some(index) =
                places.get(&**name).copied().or_else(|| find_name(name, names.clone()))
            else {
                let message = format!("`{path}` has no part `{name}`");
                return Err(unknown(*span, message, name, "its parts", names).within(&self.source));
            };
            let path = format!("{path}.{name}");
            if values[index].replace(part.fit_within(ty.part(index), &path, room)?).is_some() {
                let error = Diagnostic::at(*span, format!("`{path}` is given twice"));
                return Err(error.within(&self.source));
            }
        }
        let missing = names.zip(&values).filter(|(_, value)| value.is_none());
        let missing: Vec<_> = missing.map(|(name, _)| &**name).collect();
        if !missing.is_empty() {
            return Err(self.error(format!("`{path}` lacks {}", listing(missing, "and"))));
        }
        Ok(Value::Items(values.into_iter().flatten().collect()))
    }
}

fn fit_items(
    items: &[Given],
    ty: &Type,
    path: &str,
    room: &mut usize,
) -> Result<Value, Diagnostic> {
    let fit = |(index, item): (usize, &Given)| {
        item.fit_within(ty.part(index), &format!("{path}[{index}]"), room)
    };
    let values = items.iter().enumerate().map(fit).collect::<Result<Vec<_>, _>>()?;
    Ok(match ty.collection() {
        Some(collection) => Value::collect(collection, values),
        None => Value::Items(values.into()),
    })
}
