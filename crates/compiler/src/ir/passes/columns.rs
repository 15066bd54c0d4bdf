//! Columns: a step that hands the row's field to another field goes through an afterstate, whose row is a column of the
//! successor's rows.
//!
//! In a race that has no order, every turn is backed up dozens of times. Rows along the opponent's score then serve
//! all its values at once, and only the few columns are backed up one position at a time.

use bestchance_lang::Type;
use bestchance_lang::program::LocalId;

use super::afterstates::{self, Site};
use super::body::Body;
use crate::ir::flow::inputs;
use crate::ir::passengers::seating;
use crate::ir::tree::{Rule, Statement};

/// Shorter rows do not repay their columns.
const SHORTEST_ROW: u64 = 6;

/// The widest integer field of `rule` that its turn only hands on, if that passes. `range` gives that of a field.
pub fn passenger(rule: &Rule, range: impl Fn(usize) -> Option<(i64, i64)>) -> Option<usize> {
    let length = |field: usize| {
        let (low, high) = range(field).filter(|_| rule.fields[field].ty == Type::Int)?;
        let passes = seating(&rule.body, LocalId(field))?
            .iter()
            .any(|(step, seat)| step.1 && seat.is_some());
        Some((high.abs_diff(low), field))
            .filter(|it| passes && (SHORTEST_ROW..1 << 16).contains(&it.0))
    };
    Some((0..rule.fields.len()).filter_map(length).max()?.1)
}

/// Rewrites `block`, which is in a turn of the rule at `id`.
pub(super) fn apply(body: &mut Body, rules: &mut Vec<Rule>, id: usize, block: &mut Vec<Statement>) {
    for inner in block.iter_mut().flat_map(Statement::blocks_mut) {
        apply(body, rules, id, inner);
    }
    if let Some(place) = block.iter().position(|it| matches!(it, Statement::Goto(_)))
        && let Some(step) = through_column(&mut Site { body, rules, id }, &block[place])
    {
        block.splice(place..=place, step);
    }
}

/// What takes the place of `step`, if that crosses rows.
fn through_column(site: &mut Site, step: &Statement) -> Option<Vec<Statement>> {
    let (Statement::Goto(goto), row) = (step, LocalId(site.rules[site.id].row_field?)) else {
        return None;
    };
    let seat = goto.fields.iter().position(|it| it.local() == Some(row))?;
    let is_plain = goto
        .fields
        .iter()
        .all(|it| !it.rolls && (it.local() == Some(row) || !inputs(it).contains(&row)));
    let crosses = site.rules[goto.rule.0].row_field != Some(seat);
    (is_plain && crosses && afterstates::may_begin(std::slice::from_ref(step), site.rules))
        .then_some(())?;
    let (mut goto, mut lets, mut live) = (goto.clone(), Vec::new(), vec![row]);
    let span = goto.fields[seat].span;
    for field in
        goto.fields.iter_mut().filter(|it| it.local() != Some(row) && !inputs(it).is_empty())
    {
        *field = site.body.bind(field.take(), &mut lets);
        live.extend(field.local());
    }
    lets.push(site.step(live, vec![Statement::Goto(goto)], span, |it| it.row_field = Some(0))?);
    Some(lets)
}
