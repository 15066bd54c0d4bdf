//! What each built-in operation means. All arithmetic goes through fractions.

use std::collections::BTreeMap;

use bestchance_solver::Fraction;
use dashu_base::{Abs, BitTest};

use crate::fault::FaultKind;
use crate::program::Operation;
use crate::types::{Collection, Type};
use crate::value::Value;
use crate::{limits, powers};

type Outcome = Result<Value, FaultKind>;

/// The result, a `ty`, of `operation` on `values`.
pub fn apply(operation: Operation, values: Vec<Value>, ty: &Type) -> Outcome {
    let fraction = |index: usize| values[index].fraction();
    let quotient = || match fraction(1) {
        divisor if divisor.is_zero() => Err(FaultKind::DivisionByZero),
        divisor => Ok(fraction(0) / divisor),
    };
    let floor = |fraction: Fraction| Fraction::from(fraction.floor());
    match operation {
        Operation::Add => number(fraction(0) + fraction(1), ty),
        Operation::Subtract => number(fraction(0) - fraction(1), ty),
        Operation::Multiply => number(fraction(0) * fraction(1), ty),
        Operation::Divide => number(quotient()?, ty),
        Operation::FloorDivide => number(floor(quotient()?), ty),
        Operation::Remainder => number(fraction(0) - floor(quotient()?) * fraction(1), ty),
        Operation::Negate => number(-fraction(0), ty),
        Operation::Abs => number(fraction(0).abs(), ty),
        Operation::Floor => number(floor(fraction(0)), ty),
        Operation::Ceil => number(-floor(-fraction(0)), ty),
        Operation::Power if *ty == Type::Int => match (values[0].int(), values[1].int()) {
            (_, exponent @ ..0) => Err(FaultKind::NegativeExponent(exponent)),
            (..-1 | 2.., 64..) => Err(FaultKind::Overflow),
            _ => number(powers::whole_power(&fraction(0), fraction(1).numerator())?, ty),
        },
        Operation::Power => number(powers::whole_power(&fraction(0), fraction(1).numerator())?, ty),
        Operation::Enclosed(operation) => operation.apply(&values),
        Operation::Refuse => Err(FaultKind::refusal(values[1].text(), &fraction(0))),
        Operation::Warn => Ok(Value::Int(0)),
        Operation::Equal => Ok(Value::from(values[0] == values[1])),
        Operation::Less => Ok(Value::from(values[0] < values[1])),
        Operation::Greater => Ok(Value::from(values[0] > values[1])),
        Operation::Not => Ok(Value::from(values[0].int() == 0)),
        Operation::In => Ok(Value::from(values[1].items().contains(&values[0]))),
        Operation::Within => Ok(Value::from(values[1] <= values[0] && values[0] <= values[2])),
        Operation::Range => {
            Ok(Value::Items((values[0].int()..=values[1].int()).map(Value::Int).collect()))
        }
        Operation::Index => Ok(values[0].items()[place(&values[0], &values[1])?].clone()),
        Operation::Store => {
            let mut items = values[0].items().to_vec();
            items[place(&values[0], &values[1])?] = values[2].clone();
            sequence(items, ty)
        }
        Operation::Reverse => sequence(values[0].items().iter().rev().cloned().collect(), ty),
        Operation::Transpose => {
            let rows = || values[0].items().iter().map(Value::items);
            let width = rows().next().map_or(0, <[Value]>::len);
            if let Some(other) = rows().find(|row| row.len() != width) {
                return Err(FaultKind::Ragged(width, other.len()));
            }
            let column =
                |place: usize| Value::Items(rows().map(|row| row[place].clone()).collect());
            sequence((0..width).map(column).collect(), ty)
        }
        Operation::Gather => Ok(Value::Items(values.into())),
        Operation::Convert => convert(&values[0], ty),
        Operation::Len => Ok(Value::Int(values[0].items().len() as i64)),
        Operation::Sum => {
            values[0].items().iter().try_fold(number(Fraction::ZERO, ty)?, |sum, item| {
                number(sum.fraction() + item.fraction(), ty)
            })
        }
        Operation::Min => values[0].items().iter().min().cloned().ok_or(FaultKind::NoItems),
        Operation::Max => values[0].items().iter().max().cloned().ok_or(FaultKind::NoItems),
        Operation::Replace => {
            let mut items = values[0].items().to_vec();
            let missing = || FaultKind::Missing(values[1].show(ty.part(0)));
            *items.iter_mut().find(|item| **item == values[1]).ok_or_else(missing)? =
                values[2].clone();
            sequence(items, ty)
        }
        Operation::Subsets => {
            let mut subsets: Vec<Vec<Value>> = vec![Vec::new()];
            for equal in values[0].items().chunk_by(|a, b| a == b) {
                let with =
                    |copies| subsets.iter().map(move |subset| [subset, &equal[..copies]].concat());
                subsets = (0..=equal.len()).flat_map(with).collect();
            }
            sequence(subsets.into_iter().map(|subset| Value::Items(subset.into())).collect(), ty)
        }
        Operation::Join => sequence([values[0].items(), values[1].items()].concat(), ty),
        Operation::Without => {
            let mut to_remove = BTreeMap::<Value, usize>::new();
            values[1]
                .items()
                .iter()
                .for_each(|item| *to_remove.entry(item.clone()).or_insert(0) += 1);
            let stays = |item: &&Value| match to_remove.get_mut(*item) {
                Some(copies @ 1..) => {
                    *copies -= 1;
                    false
                }
                _ => true,
            };
            sequence(values[0].items().iter().filter(stays).cloned().collect(), ty)
        }
    }
}

/// `index` as a place among the items of `whole`.
fn place(whole: &Value, index: &Value) -> Result<usize, FaultKind> {
    let (length, index) = (whole.items().len(), index.int());
    usize::try_from(index)
        .ok()
        .filter(|&place| place < length)
        .ok_or(FaultKind::BadIndex(index, length))
}

/// `exact` as a value of the number type `ty`, if it fits.
fn number(exact: Fraction, ty: &Type) -> Outcome {
    if *ty != Type::Fraction {
        return i64::try_from(exact.numerator()).map(Value::Int).map_err(|_| FaultKind::Overflow);
    }
    if exact.numerator().bit_len() + exact.denominator().bit_len() > limits::FRACTION_BITS {
        return Err(FaultKind::FractionOverflow);
    }
    Ok(Value::from(exact))
}

fn sequence(items: Vec<Value>, ty: &Type) -> Outcome {
    if items.len() > limits::ITEMS {
        return Err(FaultKind::TooLarge);
    }
    Ok(Value::collect(ty.collection().unwrap_or(Collection::List), items))
}

fn convert(value: &Value, ty: &Type) -> Outcome {
    match (value, ty) {
        (Value::Int(_), Type::Fraction) => Ok(Value::from(value.fraction())),
        (Value::Items(items), Type::Tuple(parts)) if items.len() != parts.len() => {
            Err(FaultKind::BadUnpacking(items.len(), parts.len()))
        }
        (Value::Items(items), _) => {
            let each = items.iter().enumerate().map(|(index, item)| convert(item, ty.part(index)));
            sequence(each.collect::<Result<_, _>>()?, ty)
        }
        _ => Ok(value.clone()),
    }
}
