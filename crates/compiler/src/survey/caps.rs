//! Where rules cap a field, as `min(63, upper + gain)` does, play is likely to get there, though a short look may not.

use std::collections::{BTreeMap, HashMap};

use bestchance_lang::Value;
use bestchance_lang::program::{LocalId, Operation};

use crate::ir::flow::for_each_statement;
use crate::ir::{Expr, ExprKind, Program, Ranges, Statement};

/// A cap is ignored if it would make a range this many times as wide, with that many values added.
const MOST_GROWTH: u64 = 4;
const SMALL_WIDTH: u64 = 16;

/// Adds the constants that `expr` takes the least or the greatest with, as it last does anything.
fn add_caps(expr: &Expr, lets: &HashMap<LocalId, Vec<i64>>, caps: &mut Vec<i64>) {
    match &expr.kind {
        ExprKind::Local(local) => caps.extend(lets.get(local).into_iter().flatten()),
        ExprKind::If(parts) => parts[1..].iter().for_each(|it| add_caps(it, lets, caps)),
        ExprKind::Apply(Operation::Min | Operation::Max, operands)
            if let ExprKind::Apply(Operation::Gather, items) = &operands[0].kind =>
        {
            for item in items {
                match item.kind {
                    ExprKind::Literal(Value::Int(cap)) => caps.push(cap),
                    _ => add_caps(item, lets, caps),
                }
            }
        }
        _ => {}
    }
    caps.sort_unstable();
    caps.dedup();
}

/// Widens what has been `seen` of each field to the nearby caps of any field that means the same.
pub(super) fn include(program: &Program, seen: &mut Ranges) {
    let mut caps = BTreeMap::<usize, Vec<i64>>::new();
    for rule in &program.rules {
        let mut lets = HashMap::new();
        for_each_statement(&rule.body, &mut |statement| match statement {
            Statement::Let(local, value) => {
                let mut own = Vec::new();
                add_caps(value, &lets, &mut own);
                lets.insert(*local, own);
            }
            Statement::Goto(goto) => {
                for (value, &meaning) in
                    goto.fields.iter().zip(&program.rules[goto.rule.0].meanings)
                {
                    add_caps(value, &lets, caps.entry(meaning).or_default());
                }
            }
            _ => {}
        });
    }
    for (&(rule, field), range) in seen {
        let most =
            range.1.abs_diff(range.0).saturating_add(SMALL_WIDTH).saturating_mul(MOST_GROWTH);
        for &cap in caps.get(&program.rules[rule].meanings[field]).into_iter().flatten() {
            let wider = (range.0.min(cap), range.1.max(cap));
            if wider.1.abs_diff(wider.0) <= most {
                *range = wider;
            }
        }
    }
}
