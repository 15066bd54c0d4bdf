//! The values that an expression can have, as far as that is known before play.

use std::sync::Arc;

use bestchance_lang::program::Field;
use bestchance_lang::{Collection, Type, Value, limits};

/// Includes every value that can come, and maybe more.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Extent {
    /// That of the items of an empty sequence.
    Empty,
    /// Integers, truths or words, from the first to the second.
    Ints(i64, i64),
    /// Sequences or tables: the fewest items and the most, and their extent.
    Items(usize, usize, Arc<Extent>),
    /// Tuples or records.
    Parts(Arc<[Extent]>),
    Any,
}

impl Extent {
    pub fn of_type(ty: &Type) -> Self {
        match ty {
            Type::Int => Self::Ints(i64::MIN, i64::MAX),
            Type::Bool => Self::Ints(0, 1),
            Type::Word(set) => Self::Ints(0, set.words.len() as i64 - 1),
            _ => Self::Any,
        }
    }

    pub fn of_field(field: &Field) -> Self {
        let (low, high) = field.range.filter(|it| it.0 <= it.1).unwrap_or((i64::MIN, i64::MAX));
        let item = Self::Ints(low, high);
        match (field.collection(), field.length) {
            (None, _) => item,
            (_, Some(most)) => Self::items(field.shortest.unwrap_or(most), most, item),
            (_, None) => {
                Self::items(0, limits::saturated(high.abs_diff(low).saturating_add(1)), item)
            }
        }
    }

    pub fn of_value(value: &Value, ty: &Type) -> Self {
        match value {
            Value::Int(int) => Self::Ints(*int, *int),
            // Values share their parts, so going further down could take for ever.
            Value::Items(items) => {
                let part = |item: &Value| match item {
                    Value::Int(int) => Self::Ints(*int, *int),
                    _ => Self::Any,
                };
                Self::compound(items.iter().map(part), ty)
            }
            _ => Self::Any,
        }
    }

    /// That of a `ty` with just these `parts`.
    pub fn compound(parts: impl ExactSizeIterator<Item = Self>, ty: &Type) -> Self {
        match ty {
            Type::Tuple(_) | Type::Record(_) => Self::Parts(parts.collect()),
            _ => Self::items(parts.len(), parts.len(), parts.fold(Self::Empty, |a, b| a.or(&b))),
        }
    }

    /// No sequence is longer than the limit.
    pub fn items(fewest: usize, most: usize, item: Self) -> Self {
        Self::Items(fewest.min(limits::ITEMS), most.min(limits::ITEMS), item.into())
    }

    /// The least and the greatest integer.
    pub fn ends(&self) -> (i64, i64) {
        if let Self::Ints(low, high) = *self { (low, high) } else { (i64::MIN, i64::MAX) }
    }

    /// The greatest size of an integer.
    pub fn magnitude(&self) -> u64 {
        let (low, high) = self.ends();
        low.unsigned_abs().max(high.unsigned_abs())
    }

    /// The fewest and the most items.
    pub fn lengths(&self) -> (usize, usize) {
        if let Self::Items(fewest, most, _) = *self { (fewest, most) } else { (0, limits::ITEMS) }
    }

    pub fn item(&self) -> Self {
        if let Self::Items(.., item) = self { (**item).clone() } else { Self::Any }
    }

    pub fn or(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Empty, own) | (own, Self::Empty) => own.clone(),
            (Self::Ints(a, b), Self::Ints(c, d)) => Self::Ints(*a.min(c), *b.max(d)),
            (Self::Items(a, b, own), Self::Items(c, d, item)) => {
                Self::items(*a.min(c), *b.max(d), own.or(item))
            }
            (Self::Parts(own), Self::Parts(parts)) => {
                Self::Parts(own.iter().zip(&**parts).map(|(a, b)| a.or(b)).collect())
            }
            _ => Self::Any,
        }
    }

    /// About how many values of type `ty` it includes. It may be infinite.
    pub fn count(&self, ty: &Type) -> f64 {
        match self {
            Self::Empty => 1.0,
            Self::Ints(low, high) => high.abs_diff(*low) as f64 + 1.0,
            Self::Parts(parts) => {
                (0..).zip(&**parts).map(|(at, it)| it.count(ty.part(at))).product()
            }
            Self::Items(_, 1000.., _) => f64::INFINITY,
            Self::Items(fewest, most, item) => {
                let kinds = item.count(ty.part(0));
                let gain = |length: f64| match ty.collection() {
                    Some(Collection::Bag) => (kinds + length) / (length + 1.0),
                    Some(Collection::Set) => (kinds - length).max(0.0) / (length + 1.0),
                    _ => kinds,
                };
                let counts = (0..=*most).scan(1.0, |count: &mut f64, length| {
                    Some(std::mem::replace(count, *count * gain(length as f64)))
                });
                // `min` drops the NaN of a set of infinitely many kinds.
                counts.skip(*fewest).sum::<f64>().min(f64::INFINITY)
            }
            Self::Any if ty.is_compound() || ty.is_number() || *ty == Type::Text => f64::INFINITY,
            Self::Any => Self::of_type(ty).ends().1 as f64 + 1.0,
        }
    }
}
