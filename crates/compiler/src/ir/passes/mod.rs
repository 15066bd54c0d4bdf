//! The passes, which find the fast form of rules as they were written.
//!
//! Each keeps the value of every turn, its decisions with all that they see, and whether it has a fault.
//! Only [groups] may change a decision.
//! Where a turn has several faults, another may be met first.

mod afterstates;
mod body;
mod chains;
mod columns;
mod flatten;
mod groups;
mod hands;
mod odds;
mod pools;
mod products;
mod regions;
mod regroup;
mod thresholds;
mod windows;

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::Arc;

use bestchance_lang::{Diagnostic, Type, program as typed};
use bestchance_solver::{Budget, Halt, Limit};

use self::body::Body;
pub use self::columns::passenger;
use super::analysis::Analysis;
use super::cut::Cut;
use super::explosions;
use super::extent::Extent;
use super::fields::{Ranges, find_meanings};
use super::lower::lower;
use super::termination::are_acyclic;
use super::tree::{Program, Rule, Statement};

/// Which passes are applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Passes {
    /// Totals over many dice are found without listing their bags.
    pub pools: bool,
    /// Outcomes that agree on all that is still needed are one.
    pub merging: bool,
    /// Rolls that many plays come to alike are made from a position of their own.
    pub afterstates: bool,
    /// So are groups of moves, on the guess that each always has one.
    pub groups: bool,
    /// So are the blocks of a wide uniform roll.
    pub windows: bool,
    /// Chances that are worked out from integers may change along a row, also those of comparing a roll.
    pub odds: bool,
    /// A look at play chooses the fields that rows run along.
    pub rows: bool,
    /// It narrows ranges too. Not every position then has a key.
    pub ranges: bool,
}

impl Passes {
    /// Every pass.
    pub const ALL: Self = Self {
        pools: true,
        merging: true,
        afterstates: true,
        groups: true,
        windows: true,
        odds: true,
        rows: true,
        ranges: true,
    };
    /// The rules as they are written.
    pub const NONE: Self = Self {
        pools: false,
        merging: false,
        afterstates: false,
        groups: false,
        windows: false,
        odds: false,
        rows: false,
        ranges: false,
    };

    /// Applies those that work within a block of flat rolls.
    fn merge(self, body: &mut Body, block: &mut Vec<Statement>) {
        if self.pools {
            pools::apply(body, block);
        }
        if self.merging {
            regions::apply(body, block);
        }
    }
}

/// Where a look at play has shown a better layout than the declared one.
#[derive(Debug, Default, PartialEq)]
pub struct Evidence {
    pub ranges: Ranges,
    /// By rule.
    pub row_fields: BTreeMap<usize, usize>,
    /// As in a [`Program`].
    pub copies: Option<usize>,
    /// Whether a [group](groups) of moves may be empty.
    pub has_empty_group: bool,
    /// Whether rows run along passengers, and so need [columns].
    pub needs_columns: bool,
}

/// The IR of `source` within `cut`, after these `passes`.
pub fn optimise(
    (source, cut): (&Arc<typed::Program>, &Cut),
    (passes, evidence): (Passes, &Evidence),
    budget: &Budget,
) -> Result<Program, Halt<Diagnostic>> {
    let mut program = lower(source, cut, budget)?;
    let dice = explosions::cut_off(&mut program, cut.rarity).map_err(Halt::Fault)?;
    program.cut_off = cut.summary(source, dice);
    for (id, rule) in program.rules.iter_mut().enumerate() {
        rule.row_field = evidence.row_fields.get(&id).copied().or_else(|| widest_field(rule));
    }
    for (&(rule, field), &range) in &evidence.ranges {
        program.rules[rule].fields[field].range = Some(range);
    }
    if (Passes { rows: false, ranges: false, ..passes }) != Passes::NONE {
        let groups = passes.groups && !evidence.has_empty_group;
        rewrite(&mut program, (Passes { groups, ..passes }, evidence.needs_columns), budget)?;
    }
    program.copies = evidence.copies;
    find_meanings(&mut program.rules);
    let (own, afterstates) = program.rules.split_at_mut(source.rules.len());
    for rule in afterstates {
        let is_in_rows = |&field: &usize| {
            let rows = own.iter().filter_map(|it| Some(it.meanings[it.row_field?]));
            rows.into_iter().any(|it| it == rule.meanings[field])
                && row_length(rule, field).is_some()
        };
        let usual = || (0..rule.fields.len()).find(is_in_rows).or_else(|| widest_field(rule));
        rule.row_field = rule.row_field.or_else(usual);
    }
    Ok(program)
}

/// One less than the length of the rows along `field`, if there can be such. Values that slide along a longer
/// row could overflow.
fn row_length(rule: &Rule, field: usize) -> Option<u64> {
    let (low, high) = rule.fields[field].range.filter(|_| rule.fields[field].ty == Type::Int)?;
    Some(high.max(low).abs_diff(low)).filter(|&length| length < 1 << 61)
}

fn widest_field(rule: &Rule) -> Option<usize> {
    let lengths =
        (0..rule.fields.len()).filter_map(|field| Some((row_length(rule, field)?, field)));
    Some(lengths.max()?.1)
}

fn rewrite(
    program: &mut Program,
    (passes, needs_columns): (Passes, bool),
    budget: &Budget,
) -> Result<(), Limit> {
    let (Program { source, functions, rules, .. }, analysis) = (program, &mut Analysis::default());
    let may_group = match passes.groups {
        true => are_acyclic(rules, functions),
        false => vec![false; rules.len()],
    };
    let rolling = Vec::from_iter((0..functions.len()).filter(|&id| functions[id].rolls));
    let prepare = |body: &mut Body, block: &mut Vec<Statement>| {
        body.annotate(block);
        regroup::apply(body, block);
        flatten::apply(body, block);
    };
    // The analysis cannot see through distributions, so it has seen every body before there are any.
    for &id in &rolling {
        budget.check_time()?;
        Body::of_function(functions, analysis, id, prepare);
    }
    let mut rolling_rules = Vec::new();
    for (id, rule) in
        rules.iter_mut().enumerate().filter(|it| it.1.body.iter().any(Statement::rolls))
    {
        budget.check_time()?;
        for (local, field) in rule.locals.iter_mut().zip(&rule.fields) {
            local.extent = Extent::of_field(field);
        }
        prepare(&mut Body::new(functions, analysis, &mut rule.locals, &[]), &mut rule.body);
        rolling_rules.push(id);
    }
    for id in rolling {
        budget.check_time()?;
        let result = functions[id].result.clone();
        Body::of_function(functions, analysis, id, |body, block| {
            passes.merge(body, block);
            if passes.merging {
                chains::apply(body, block, &result);
            }
        });
    }
    for id in rolling_rules {
        budget.check_time()?;
        let (mut locals, mut block) = (take(&mut rules[id].locals), take(&mut rules[id].body));
        let body = &mut Body::new(functions, analysis, &mut locals, &source.decisions);
        let mut named = block.clone();
        passes.merge(body, &mut block);
        if passes.odds {
            thresholds::apply(body, &mut block);
        }
        if body.has_dropped_name {
            body.keeps_names = true;
            passes.merge(body, &mut named);
            rules[id].named = Some(named);
        }
        let (mut shortened, before) = (block.clone(), rules.len());
        if passes.windows {
            windows::apply(body, rules, id, &mut shortened);
        }
        if may_group[id] {
            groups::apply(body, rules, id, &mut shortened);
        }
        if passes.afterstates {
            hands::apply(body, rules, id, &mut shortened);
            afterstates::apply(body, rules, id, &mut shortened);
        }
        if needs_columns {
            columns::apply(body, rules, id, &mut shortened);
        }
        rules[id].shortened = (rules.len() > before).then_some(shortened);
        (rules[id].locals, rules[id].body) = (locals, block);
    }
    for Rule { locals, body, shortened, .. } in rules.iter_mut().filter(|_| passes.odds) {
        for block in
            [body].into_iter().chain(shortened).filter(|it| it.iter().any(Statement::rolls))
        {
            budget.check_time()?;
            odds::apply(&mut Body::new(functions, analysis, locals, &[]), block);
        }
    }
    Ok(())
}
