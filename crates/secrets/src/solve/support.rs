//! The equations of a support, solved in fractions: plans add up, and no sequence that is played has slack.
//!
//! Unknowns that the equations leave free stay near an interior point, which keeps the other slacks above 0. Whether
//! that has worked is for the two best responses to say.

use std::collections::BTreeMap;

use bestchance_solver::{Budget, Fraction, Limit, fraction_bytes};
use dashu_base::Abs;

use super::interior::Interior;
use super::linear::{Linear, Role};
use super::scalar::{Field, Scalar};

/// Coefficients by unknown. The last place, after all unknowns, has minus the right side.
type Row = BTreeMap<usize, Fraction>;

/// The equations in echelon form.
pub(super) struct Support {
    are_in: Vec<bool>,
    /// By unknown: what it is minus a sum of, all later, unless it is free.
    pivots: Vec<Option<Row>>,
}

impl Support {
    /// The equations of the support that `point` suggests, unless they contradict each other.
    pub fn at<F: Field>(
        linear: &Linear,
        point: &Interior<F>,
        budget: &Budget,
    ) -> Result<Option<Self>, Limit> {
        const ENTRY_BYTES: usize = 100;
        let (size, mut account) = (linear.unknowns.len(), budget.account());
        let mut are_in = vec![false; size];
        for (place, unknown) in linear.unknowns.iter().enumerate().rev() {
            are_in[place] = is_in(linear, unknown.role, place, point, &are_in);
        }
        let (amounts, mut rows) = (linear.amounts::<Fraction>(), vec![Row::new(); size]);
        for column in (0..size).filter(|it| are_in[*it]) {
            for (row, amount) in linear.column(column).filter(|it| are_in[it.0]) {
                account.charge(2 * ENTRY_BYTES)?;
                add(&mut rows[row], column, amounts[amount].clone());
                add(&mut rows[column], row, amounts[amount].clone());
            }
            add(&mut rows[column], size, Fraction::of_double(-linear.unknowns[column].target()));
        }
        let mut pivots = vec![None::<Row>; size];
        for mut row in rows {
            while let Some((first, factor)) = row.pop_first() {
                budget.check_time()?;
                match pivots.get_mut(first) {
                    None => return Ok(None),
                    Some(Some(pivot)) => {
                        pivot.iter().for_each(|(it, entry)| add(&mut row, *it, -(entry * &factor)))
                    }
                    Some(free) => {
                        row.values_mut().for_each(|entry| *entry /= &factor);
                        account.charge(
                            row.values().map(|it| ENTRY_BYTES + fraction_bytes(it)).sum(),
                        )?;
                        *free = Some(row);
                        break;
                    }
                }
            }
        }
        Ok(Some(Self { are_in, pivots }))
    }

    /// The solution in which each free unknown is the simplest fraction within this `share` of where `point` has it.
    pub fn solution<F: Field>(&self, point: &Interior<F>, share: f64) -> Vec<Fraction> {
        let mut values = vec![Fraction::ZERO; self.pivots.len()];
        values.push(Fraction::ONE);
        for (place, pivot) in self.pivots.iter().enumerate().rev().filter(|it| self.are_in[it.0]) {
            values[place] = match pivot {
                Some(row) => {
                    row.iter().fold(Fraction::ZERO, |sum, (it, entry)| sum - entry * &values[*it])
                }
                None => {
                    let near = point.values[place].to_fraction();
                    let margin = near.clone().abs() * share.to_fraction();
                    Fraction::simplest_in(&near - &margin, near + margin)
                }
            };
        }
        values
    }
}

/// Whether the unknown at `place` is in the support. That is known of every later multiplier.
fn is_in<F: Field>(
    linear: &Linear,
    role: Role,
    place: usize,
    point: &Interior<F>,
    are_in: &[bool],
) -> bool {
    match role {
        Role::Plan { multiplier, .. } => are_in[multiplier as usize] && point.is_played(place),
        Role::Multiplier { parent } => parent.is_none_or(|it| {
            is_in(linear, linear.unknowns[it as usize].role, it as usize, point, are_in)
        }),
    }
}

fn add(row: &mut Row, place: usize, amount: Fraction) {
    let sum = row.remove(&place).unwrap_or_default() + amount;
    if !sum.is_zero() {
        row.insert(place, sum);
    }
}
