//! Finds the locals that a turn never looks at, and only hands on to its successors.

use std::collections::BTreeMap;

use bestchance_lang::program::LocalId;

use super::flow::{Locals, for_each_statement, inputs};
use super::tree::{Expr, Statement};

/// For each rule that a turn leads to, without a pass or with one: the field there that takes a passenger.
/// There is none if such steps drop it.
pub type Seating = BTreeMap<(usize, bool), Option<usize>>;

/// Where the steps of `block` put `local`, if nothing else reads it, and like steps put it in the same field.
pub fn seating(block: &[Statement], local: LocalId) -> Option<Seating> {
    let (mut copies, mut seating, mut holds) = (Locals::from([local]), Seating::new(), true);
    for_each_statement(block, &mut |statement| {
        let is_copy = |expr: &Expr| expr.local().is_some_and(|it| copies.contains(&it));
        let is_read = |expr: &Expr| !inputs(expr).is_disjoint(&copies);
        match statement {
            Statement::Let(copy, value) if is_copy(value) => _ = copies.insert(*copy),
            Statement::Goto(goto) => {
                let mut readers = (0..goto.fields.len()).filter(|&at| is_read(&goto.fields[at]));
                let seat = readers.next();
                holds &= readers.next().is_none()
                    && seat.is_none_or(|at| is_copy(&goto.fields[at]))
                    && *seating.entry((goto.rule.0, goto.passes)).or_insert(seat) == seat;
            }
            // The solver never works them out.
            Statement::FinalFields(_) => {}
            _ => holds &= !statement.exprs().into_iter().any(is_read),
        }
    });
    holds.then_some(seating)
}
