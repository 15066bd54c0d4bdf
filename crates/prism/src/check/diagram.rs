//! A set of reachable states as a term: a multi-valued decision diagram, with a table for each level.

use std::collections::HashMap;

use bestchance_lang::program::Operation;
use bestchance_lang::{Diagnostic, Span, Type, Value, afford, limits};
use bestchance_solver::Account;

use super::states::States;
use crate::model::Variable;
use crate::term::Term;
use crate::{Checked, NESTING};

/// A variable with more values is read in digits of this base.
const BASE: u64 = 32;
/// The nodes after the last level. The first node of every level leads to the first of these.
const UNREACHED: i64 = 0;
const MEMBER: i64 = 2;
const NOT_REACHED: &str =
    "play cannot reach this state, and nested formulas are settled only where it can";

/// One digit of a variable, counted from its least value.
struct Level {
    variable: usize,
    low: i64,
    unit: u64,
    radix: u64,
    is_leading: bool,
}

impl Level {
    fn digit(&self, states: &States, number: u32) -> usize {
        (states.value(number, self.variable).abs_diff(self.low) / self.unit % self.radix) as usize
    }

    fn term(&self, variable: &Term) -> Term {
        let whole = |operation, term: Term, by: u64| {
            Term::apply(operation, [&term, &(by as i64).into()], Type::Int)
        };
        let offset = variable.arithmetic(Operation::Subtract, &self.low.into());
        let units =
            if self.unit == 1 { offset } else { whole(Operation::FloorDivide, offset, self.unit) };
        if self.is_leading { units } else { whole(Operation::Remainder, units, self.radix) }
    }
}

/// The term that has each truth in the state with that number, and is a fault in any other. There is at least one.
pub fn diagram(
    mut truths: Vec<(u32, bool)>,
    (states, variables): (&States, &[Variable]),
    account: &mut Account,
) -> Checked<Term> {
    let too_large = || Diagnostic::new("a nested formula divides these states too finely").limit();
    let numbers = Vec::from_iter(variables.iter().map(|it| match it.term.ty {
        Type::Bool => it.term.count(),
        _ => it.term.clone(),
    }));
    let (mut levels, mut within) = (Vec::new(), Vec::new());
    for (variable, term) in numbers.iter().enumerate() {
        let values = truths.iter().map(|it| states.value(it.0, variable));
        let (low, high) =
            values.fold((i64::MAX, i64::MIN), |(low, high), it| (low.min(it), high.max(it)));
        within.push(Term::apply(Operation::Within, [term, &low.into(), &high.into()], Type::Bool));
        let span = high.checked_sub(low).ok_or_else(too_large)? as u64;
        let top = span.checked_ilog(BASE);
        levels.extend(top.into_iter().flat_map(|top| (0..=top).rev()).map(|power| {
            let (unit, is_leading) = (BASE.pow(power), Some(power) == top);
            Level {
                variable,
                low,
                unit,
                radix: if is_leading { span / unit + 1 } else { BASE },
                is_leading,
            }
        }));
    }
    if 2 * levels.len() > NESTING {
        return Err(too_large());
    }
    truths.sort_unstable_by_key(|it| states.row(it.0));
    // For each distinct beginning of the states: one of them, and the start of its node in the table below.
    let mut nodes = Vec::from_iter(
        truths.iter().map(|&(number, holds)| (number, if holds { MEMBER } else { 1 })),
    );
    let mut tables = Vec::new();
    for (depth, level) in levels.iter().enumerate().rev() {
        let begin_alike = |one: &(u32, i64), other: &(u32, i64)| {
            levels[..depth]
                .iter()
                .rev()
                .all(|it| it.digit(states, one.0) == it.digit(states, other.0))
        };
        let mut table = vec![UNREACHED; level.radix as usize];
        let (mut starts, mut above) = (HashMap::new(), Vec::new());
        for children in nodes.chunk_by(begin_alike) {
            let mut node = vec![UNREACHED; level.radix as usize];
            children.iter().for_each(|&(number, child)| node[level.digit(states, number)] = child);
            let before = table.len();
            let start = starts.entry(node).or_insert_with_key(|node| {
                table.extend(node);
                before as i64
            });
            above.push((children[0].0, *start));
            afford(account, (table.len() - before) * 2 * size_of::<Value>(), Span::NOWHERE)?;
        }
        if table.len() > limits::ITEMS {
            return Err(too_large());
        }
        nodes = above;
        tables.push(table);
    }
    let root = Term::from(nodes[0].1);
    let leaf = levels.iter().zip(tables.into_iter().rev()).fold(root, |node, (level, table)| {
        let place = node.arithmetic(Operation::Add, &level.term(&numbers[level.variable]));
        Term::item(table.into_iter().map(Value::Int).collect(), &Type::Int, &place)
    });
    let leaf = Term::all(within).pick(&leaf, &UNREACHED.into());
    let refusal = Term::refusal(NOT_REACHED, &0i64.into(), Span::NOWHERE, Type::Bool);
    Ok(leaf.equals(&UNREACHED.into()).pick(&refusal, &leaf.equals(&MEMBER.into())))
}
