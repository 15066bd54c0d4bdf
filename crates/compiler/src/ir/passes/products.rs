//! Products of two wide rolls whose chances depend on the position, as where two armies fire at once.
//!
//! No other position comes to the point between them, so an afterstate there saves no backup. But where what the
//! first roll has done is only handed on, the second is the same for all its outcomes. The solver then writes
//! it once, and takes one dot product for each of them.

use bestchance_lang::program::LocalId;

use super::body::Body;
use crate::ir::flow::{Locals, bound_in, for_each_statement, inputs, live_before};
use crate::ir::passengers::seating;
use crate::ir::tree::Statement;

/// Each of the rolls should have this many outcomes.
pub(super) const FEWEST_OUTCOMES: f64 = 12.0;
/// The second roll may be written in this many ways.
const MOST_VARIANTS: f64 = 8.0;
/// A field with fewer values makes no useful rows.
const SHORT_ROW: f64 = 8.0;

/// Whether a roll in `block` changes all along each wide one of the first so many locals, which are `fields`.
/// Rows can do nothing for such a turn, and far more than a product for any other.
pub(super) fn has_no_rows(body: &Body, block: &[Statement], fields: usize) -> bool {
    let mut sources = vec![Locals::new(); body.locals.len()];
    (0..fields).for_each(|field| _ = sources[field].insert(LocalId(field)));
    let mut wide = Locals::from_iter((0..fields).map(LocalId));
    wide.retain(|it| !body.locals[it.0].ty.is_compound() && body.count([it]) >= SHORT_ROW);
    for_each_statement(block, &mut |statement| {
        if let Statement::Let(local, value) = statement {
            let read =
                Locals::from_iter(inputs(value).iter().flat_map(|it| &sources[it.0]).copied());
            let follows = |field: &LocalId| 2.0 * body.count([local]) >= body.count([field]);
            wide.retain(|field| !(value.rolls && read.contains(field) && follows(field)));
            sources[local.0] = read;
        }
    });
    wide.is_empty()
}

/// Takes the `let`s out of the straight start of `rest` that need none of its rolls.
pub(super) fn take_early_lets(rest: &mut Vec<Statement>) -> Vec<Statement> {
    let straight = rest.iter().take_while(|it| matches!(it, Statement::Let(..))).count();
    let mut late = bound_in(rest);
    let is_early = |statement: &mut Statement| match statement {
        Statement::Let(local, value) if !value.rolls && inputs(value).is_disjoint(&late) => {
            late.remove(local)
        }
        _ => false,
    };
    rest.extract_if(..straight, is_early).collect()
}

/// Whether `rest` is about the same for all outcomes of the `roll`, apart from what it only hands on. The
/// statements `before` it include that roll.
pub(super) fn is_factor<'s>(
    body: &Body,
    (roll, before): (LocalId, impl Iterator<Item = &'s Statement>),
    rest: &[Statement],
) -> bool {
    let mut varying = Locals::from([roll]);
    for statement in before {
        if let Statement::Let(local, value) = statement
            && !inputs(value).is_disjoint(&varying)
        {
            varying.insert(*local);
        }
    }
    let (handed_on, read): (Vec<_>, Vec<_>) =
        (&live_before(rest) & &varying).into_iter().partition(|&it| seating(rest, it).is_some());
    body.count(&handed_on) >= FEWEST_OUTCOMES && body.count(&read) <= MOST_VARIANTS
}
