//! Arithmetic on integers and fractions. Small fractions stay in machine words.

use std::cmp::Ordering;

use bestchance_lang::enclosure::{Enclosed, enclosure_type};
use bestchance_lang::powers::whole_power;
use bestchance_lang::program::Operation;
use bestchance_lang::{FaultKind, limits};
use bestchance_solver::{Fraction, Halt, Ratio, fraction_bytes};
use dashu_base::{Abs, BitTest, Gcd};
use dashu_int::IBig;

use super::{Runtime, Served, fault};

/// What a power, a root or a logarithm counts as.
const POWER_STEPS: usize = 1 << 12;

fn fitted(int: Option<i64>) -> Served {
    int.map(|int| int as u64).ok_or(Halt::Fault(FaultKind::Overflow))
}

fn small_parts(ratio: Ratio) -> Option<(i64, i64)> {
    ratio.parts().map(|(numerator, denominator)| (numerator.into(), denominator.into()))
}

/// `left operation right` as a numerator and a denominator, if all of it fits machine words.
fn small_result(operation: Operation, left: Ratio, right: Ratio) -> Option<(i64, i64)> {
    let ((a, b), (c, d)) = (small_parts(left)?, small_parts(right)?);
    // A numerator times a denominator is below 2^63 in size.
    match operation {
        Operation::Add => Some(((a * d).checked_add(c * b)?, b.checked_mul(d)?)),
        Operation::Subtract => Some(((a * d).checked_sub(c * b)?, b.checked_mul(d)?)),
        Operation::Multiply => Some((a * c, b.checked_mul(d)?)),
        Operation::Divide if c != 0 => Some((a * d, b * c)),
        _ => None,
    }
}

impl Runtime {
    /// An operation on integers. One that has a single operand ignores `right`.
    pub(super) fn on_integers(&mut self, operation: Operation, left: i64, right: i64) -> Served {
        let (wide_left, wide_right) = (i128::from(left), i128::from(right));
        let floor = || (wide_left * wide_right.signum()).div_euclid(wide_right.abs());
        match operation {
            Operation::Add => fitted(left.checked_add(right)),
            Operation::Subtract => fitted(left.checked_sub(right)),
            Operation::Multiply => fitted(left.checked_mul(right)),
            Operation::Negate => fitted(left.checked_neg()),
            Operation::Abs => fitted(left.checked_abs()),
            Operation::Less => Ok(u64::from(left < right)),
            Operation::Greater => Ok(u64::from(left > right)),
            Operation::Power if right < 0 => fault(FaultKind::NegativeExponent(right)),
            // Past 64, only 0, 1 and -1 have a power that fits, and it depends on the parity alone.
            Operation::Power => fitted(left.checked_pow(right.min(64 + right % 2) as u32)),
            _ if right == 0 => fault(FaultKind::DivisionByZero),
            Operation::Divide => self.quotient(left, right),
            Operation::FloorDivide => fitted(floor().try_into().ok()),
            Operation::Remainder => fitted((wide_left - floor() * wide_right).try_into().ok()),
            _ => unreachable!("{operation:?} does not take integers"),
        }
    }

    /// The name of `numerator / denominator`, where the denominator is not 0.
    pub(super) fn quotient(&mut self, numerator: i64, denominator: i64) -> Served {
        let (above, below) = (numerator.unsigned_abs(), denominator.unsigned_abs());
        let common = above.gcd(below);
        match (i32::try_from(above / common), u32::try_from(below / common)) {
            (Ok(above), Ok(below)) => {
                let negative = (numerator < 0) != (denominator < 0);
                Ok(Ratio::small(if negative { -above } else { above }, below).0)
            }
            _ => self.fraction(&Fraction::from_parts_signed(numerator.into(), denominator.into())),
        }
    }

    /// An operation on fractions. One that has a single operand ignores `right`.
    pub(super) fn on_fractions(&mut self, operation: Operation, left: u64, right: u64) -> Served {
        let (left, right) = (Ratio(left), Ratio(right));
        let whole = |int: IBig| fitted(i64::try_from(int).ok());
        match operation {
            Operation::Less => return Ok(self.compare_fractions(left, right).is_lt().into()),
            Operation::Greater => return Ok(self.compare_fractions(left, right).is_gt().into()),
            Operation::Floor => return whole(self.fractions.get(left).floor()),
            Operation::Ceil => return whole(self.fractions.get(left).ceil()),
            Operation::Negate => {
                return self.on_fractions(Operation::Subtract, Ratio::ZERO.0, left.0);
            }
            Operation::Abs => return self.fraction(&self.fractions.get(left).abs()),
            _ => {}
        }
        if let Some((numerator, denominator)) = small_result(operation, left, right) {
            return self.quotient(numerator, denominator);
        }
        let (left, right) = (self.fractions.get(left), self.fractions.get(right));
        self.spend(fraction_bytes(&left) + fraction_bytes(&right))?;
        match operation {
            Operation::Add => self.fraction(&(left + right)),
            Operation::Subtract => self.fraction(&(left - right)),
            Operation::Multiply => self.fraction(&(left * right)),
            Operation::Power => {
                self.spend(POWER_STEPS)?;
                self.fraction(&whole_power(&left, right.numerator()).map_err(Halt::Fault)?)
            }
            _ if right.is_zero() => fault(FaultKind::DivisionByZero),
            Operation::Divide => self.fraction(&(left / right)),
            Operation::FloorDivide => whole((left / right).floor()),
            Operation::Remainder => self.fraction(&(&left - &right * (&left / &right).floor())),
            _ => unreachable!("{operation:?} does not take fractions"),
        }
    }

    /// An operation on enclosures. One that has a single operand ignores the second.
    pub(super) fn on_enclosures(&mut self, operation: Enclosed, operands: [u64; 2]) -> Served {
        self.spend(POWER_STEPS)?;
        let ty = enclosure_type();
        let values = operands[..operation.arity()].iter().map(|&word| self.read(word, &ty).0);
        let result = operation.apply(&values.collect::<Vec<_>>()).map_err(Halt::Fault)?;
        Ok(self.word(&result)?)
    }

    /// The name of a fraction that the rules computed.
    fn fraction(&mut self, fraction: &Fraction) -> Served {
        if fraction.numerator().bit_len() + fraction.denominator().bit_len() > limits::FRACTION_BITS
        {
            return fault(FaultKind::FractionOverflow);
        }
        Ok(self.fractions.name(fraction)?.0)
    }

    pub(super) fn compare_fractions(&self, left: Ratio, right: Ratio) -> Ordering {
        match (small_parts(left), small_parts(right)) {
            (Some((a, b)), Some((c, d))) => (a * d).cmp(&(c * b)),
            _ => self.fractions.get(left).cmp(&self.fractions.get(right)),
        }
    }

    /// The payoff that is only known to lie between these `ends`.
    pub(super) fn unknown(&mut self, ends: [Ratio; 2]) -> Served {
        const MOST_BITS: usize = 640;
        let [lower, upper] = ends.map(|end| self.fractions.get(end));
        if lower > upper {
            return fault(FaultKind::EmptyWorth([lower, upper].into()));
        } else if lower.floor().bit_len().max(upper.floor().bit_len()) > MOST_BITS {
            return fault(FaultKind::Overflow);
        }
        Ok(self.fractions.unknown(ends)?.0)
    }

    /// One less `chance`, which must lie in 0..=1.
    pub(super) fn complement(&mut self, chance: Ratio) -> Served {
        if self.compare_fractions(chance, Ratio::ZERO).is_lt()
            || self.compare_fractions(chance, Ratio::ONE).is_gt()
        {
            return fault(FaultKind::BadChance(Box::new(self.fractions.get(chance))));
        }
        // It is in lowest terms, as the chance is.
        let small = |(above, below): (i32, u32)| {
            Some(Ratio::small((below - above.unsigned_abs()).try_into().ok()?, below))
        };
        match chance.parts().and_then(small) {
            Some(rest) => Ok(rest.0),
            None => Ok(self.fractions.name(&(Fraction::ONE - self.fractions.get(chance)))?.0),
        }
    }
}
