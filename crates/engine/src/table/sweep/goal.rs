//! A target value, and the search for the first cell of a sweep that reaches it.

use std::cmp::Ordering;
use std::ops::Range;

use bestchance_solver::Fraction;

use crate::question::answer::Figure;
use crate::table::axis::number;

/// A value to be reached. It is a fraction, or else infinite.
#[derive(Clone, Debug)]
pub enum Goal {
    /// This or more.
    AtLeast(Figure),
    /// This or less.
    AtMost(Figure),
}

impl Goal {
    /// Reads a number, a fraction or a percentage, such as `0.8`, `4/5` or `80%`.
    pub fn number(text: &str) -> Option<Fraction> {
        number(text)
    }

    /// Whether `figure` reaches the goal, if its bounds tell.
    fn is_met(&self, Figure { bounds, exact }: &Figure) -> Option<bool> {
        let (Self::AtLeast(goal) | Self::AtMost(goal)) = self;
        let ends = match (exact, &goal.exact) {
            (Some(exact), Some(goal)) => [exact.cmp(goal); 2],
            (None, Some(goal)) => bounds.cmp_ends(goal),
            _ if bounds.infinite_for() == goal.bounds.infinite_for() => [Ordering::Equal; 2],
            _ => [bounds.cmp_lower(&goal.bounds); 2],
        };
        let admits = if let Self::AtLeast(_) = self { Ordering::is_ge } else { Ordering::is_le };
        let [lower, upper] = ends.map(admits);
        (lower == upper).then_some(lower)
    }
}

/// The first of the cells at these `places` that reaches all the `goals`.
///
/// `known` gives a cell's value, as far as that is known. If this does not tell, `exactly` solves the cell in fractions.
/// An error of either ends the search, and comes with the place of its cell.
pub fn first_to_reach<E>(
    places: Range<usize>,
    goals: &[Goal],
    mut known: impl FnMut(usize) -> Result<Option<Figure>, E>,
    mut exactly: impl FnMut(usize) -> Result<Figure, E>,
) -> Result<Option<usize>, (usize, E)> {
    let verdict = |figure: &Figure| {
        let each = || goals.iter().map(|goal| goal.is_met(figure));
        if each().any(|it| it == Some(false)) {
            Some(false)
        } else {
            each().all(|it| it.is_some()).then_some(true)
        }
    };
    for place in places {
        let mut is_met = known(place).map_err(|error| (place, error))?.as_ref().and_then(verdict);
        if is_met.is_none() {
            is_met = verdict(&exactly(place).map_err(|error| (place, error))?);
        }
        if is_met == Some(true) {
            return Ok(Some(place));
        }
    }
    Ok(None)
}

/// Where one row of a sweep first reaches a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reached {
    /// The place of the first cell that is proved to, if there is one.
    pub cell: Option<usize>,
    /// Whether every cell before it in the row is proved not to.
    pub is_sure: bool,
}
