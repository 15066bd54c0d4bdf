//! The values of formulas. One of an operator is an enclosure, or is infinite.

use std::cmp::Ordering;

use bestchance_lang::enclosure::{Enclosed, enclosure_type, ends};
use bestchance_lang::{FaultKind, Type, Value};
use bestchance_solver::{Fraction, Side, Worth};

use super::Estimate;

/// A value of the type of its term. Only an enclosure can be infinite.
#[derive(Clone)]
pub struct Datum(pub Worth<Value>);

impl From<bool> for Datum {
    fn from(truth: bool) -> Self {
        Self(Worth::Finite(truth.into()))
    }
}

impl Datum {
    /// `estimate` as a number of the type `ty`. It is a point unless that is an enclosure.
    pub fn new(estimate: Estimate, ty: &Type) -> Result<Self, FaultKind> {
        Ok(Self(Worth::Finite(match estimate {
            Worth::Infinite(side) => return Ok(Self(Worth::Infinite(side))),
            Worth::Finite([low, high]) if *ty == enclosure_type() => {
                let high = (low != high).then_some(high);
                Value::Items([low].into_iter().chain(high).map(Value::from).collect())
            }
            Worth::Finite([number, _]) if *ty == Type::Fraction => number.into(),
            Worth::Finite([number, _]) => {
                Value::Int(number.numerator().try_into().map_err(|_| FaultKind::Overflow)?)
            }
        })))
    }

    pub fn holds(&self) -> bool {
        self.0 == Worth::Finite(true.into())
    }

    pub fn estimate(&self) -> Estimate {
        self.0.as_ref().map(|value| match value {
            Value::Items(_) => ends(value),
            number => [number.fraction(), number.fraction()],
        })
    }

    /// Whether its bounds are apart.
    pub fn is_rough(&self) -> bool {
        self.0.finite().is_some_and(|value| value.items().len() > 1)
    }
}

/// Something that compares as the lower or the upper `end` of `estimate` does.
pub fn rank(estimate: &Estimate, end: usize) -> (i8, Option<&Fraction>) {
    match estimate {
        Worth::Finite(ends) => (0, Some(&ends[end])),
        Worth::Infinite(Side::Minimiser) => (-1, None),
        Worth::Infinite(Side::Maximiser) => (1, None),
    }
}

/// Bounds on the one of `all` that `side` likes best. There is at least one.
pub fn best(side: Side, all: impl Iterator<Item = Estimate>) -> Estimate {
    let better = |one: Estimate, other: Estimate| match (one, other) {
        (Worth::Finite([low, high]), Worth::Finite([other_low, other_high])) => {
            let better = |own, its| if side.prefers(&its, &own) { its } else { own };
            Worth::Finite([better(low, other_low), better(high, other_high)])
        }
        (one, other) if side.prefers(&rank(&other, 0), &rank(&one, 0)) => other,
        (one, _) => one,
    };
    all.reduce(better).expect("a filter has a state")
}

/// Bounds on the sum of two numbers.
pub fn sum(one: Estimate, other: Estimate) -> Result<Estimate, FaultKind> {
    match (one, other) {
        (Worth::Finite([low, high]), Worth::Finite([more_low, more_high])) => {
            Ok(Worth::Finite([low + more_low, high + more_high]))
        }
        (Worth::Infinite(own), Worth::Infinite(its)) if own != its => Err(undefined()),
        (Worth::Infinite(side), _) | (_, Worth::Infinite(side)) => Ok(Worth::Infinite(side)),
    }
}

/// Whether the bounds are within `share` of the number's size, or of `least_size` if that is more.
pub fn meets(estimate: &Estimate, share: f64, least_size: Fraction) -> bool {
    let (Worth::Finite([low, high]), Ok(share)) = (estimate, Fraction::try_from(share)) else {
        return true;
    };
    high - low <= share * low.clone().max(-high.clone()).max(least_size)
}

fn undefined() -> FaultKind {
    FaultKind::Refused("an expected reward is infinite, and this has no value then".to_owned())
}

/// The result of `operation` on `operands`, of which some are infinite.
pub fn with_infinity(operation: Enclosed, operands: &[Datum]) -> Result<Datum, FaultKind> {
    let [one, other] = operands else { return Err(undefined()) };
    let both = [one, other].map(Datum::estimate);
    let order = rank(&both[0], 0).0.cmp(&rank(&both[1], 0).0);
    let is_positive =
        |it: &Estimate| match [0, 1].map(|end| rank(it, end).cmp(&(0, Some(&Fraction::ZERO)))) {
            [Ordering::Greater, _] => Ok(true),
            [_, Ordering::Less] => Ok(false),
            _ => Err(undefined()),
        };
    let [own, its] = both;
    let result = match (operation, &own, &its) {
        (Enclosed::Less, ..) => return Ok(order.is_lt().into()),
        (Enclosed::Equal, ..) => return Ok(order.is_eq().into()),
        (Enclosed::Min, ..) => best(Side::Minimiser, [own, its].into_iter()),
        (Enclosed::Max, ..) => best(Side::Maximiser, [own, its].into_iter()),
        (Enclosed::Subtract, _, &Worth::Infinite(side)) => sum(own, Worth::Infinite(side.other()))?,
        (Enclosed::Add | Enclosed::Subtract, ..) => sum(own, its)?,
        (Enclosed::Divide, Worth::Finite(_), _) => Worth::Finite([Fraction::ZERO; 2]),
        (Enclosed::Multiply, ..) | (Enclosed::Divide, _, Worth::Finite(_)) => {
            let is_alike = is_positive(&own)? == is_positive(&its)?;
            Worth::Infinite(if is_alike { Side::Maximiser } else { Side::Minimiser })
        }
        _ => return Err(undefined()),
    };
    Datum::new(result, &enclosure_type())
}
