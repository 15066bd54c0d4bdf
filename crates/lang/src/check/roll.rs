//! Checks a roll that stands alone, such as `4d6kh3`, as a game of one turn.

use std::sync::Arc;

use bestchance_solver::{Budget, Fraction};

use super::dice::Explosions;
use super::growth::{CutOff, cut_off};
use super::{Checked, Checker, objective};
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::program::{Position, Program, Rule, RuleId, Statement};
use crate::source::Source;
use crate::syntax::ast::{Expr, File};
use crate::syntax::parse_roll;
use crate::types::Type;

const EXAMPLES: &str =
    "a roll looks like `2d6+1`, `4d6kh3`, `d6!` or `count(x >= 5 for x in dice(8, 6))`";

/// A roll, ready to run.
#[derive(Debug)]
pub struct CheckedRoll {
    /// Its one turn rolls, and ends with the result as its only [final field](Statement::FinalFields).
    pub program: Program,
    /// The type of the result.
    pub ty: Type,
    /// What the program leaves out, if any of its dice explode without limit.
    pub cut_off: Option<CutOff>,
}

/// Reads `source` as one expression. Dice that explode without limit are followed until the mean is
/// known to within `precision`.
pub fn check_roll(
    source: &Arc<Source>,
    precision: f64,
    budget: &Budget,
) -> Result<CheckedRoll, Diagnostic> {
    let check = || {
        let roll = parse_roll(source.text())?;
        let (shallow, explosions) = at_depth(source, &roll, 0, budget)?;
        let Some(cut) = cut_off(&roll, &explosions.dice, precision)? else { return Ok(shallow) };
        Ok(CheckedRoll { cut_off: Some(cut), ..at_depth(source, &roll, cut.depth, budget)?.0 })
    };
    check().map_err(|error: Diagnostic| {
        let example = error.help.is_none().then(|| EXAMPLES.to_owned());
        error.maybe_help(example).within(source)
    })
}

fn at_depth(
    source: &Arc<Source>,
    roll: &Expr,
    depth: i64,
    budget: &Budget,
) -> Checked<(CheckedRoll, Explosions)> {
    let (file, span) = (File::default(), roll.span);
    let mut checker = Checker::new(&file, &[], budget)?;
    checker.explosions = Some(Explosions { depth, ..Explosions::default() });
    // A function merges equal results, so the turn has one branch for each.
    let call = checker.call_new(Vec::new(), span, |checker, _| {
        let value = checker.expr(roll)?;
        match checker.scope.events > limits::EVENTS {
            true => {
                Err(Diagnostic::at(span, format!("this has more than {} rolls", limits::EVENTS)))
            }
            false => Ok(value),
        }
    })?;
    let (ty, mut body) = (call.ty.clone(), Vec::new());
    let result = checker.keep(call, &mut body);
    body.push(Statement::FinalFields(vec![(result, checker.read(result, span))]));
    body.push(Statement::Finish(Fraction::ZERO));
    let rule = Rule {
        name: "roll".into(),
        span,
        fields: Vec::new(),
        locals: checker.scope.locals,
        body,
        worth: None,
    };
    let program = Program {
        source: source.clone(),
        objective: objective(checker.goal, &checker.players),
        players: checker.players,
        parameters: Vec::new(),
        functions: checker.instances.functions,
        rules: vec![rule],
        decisions: Vec::new(),
        starts: vec![Position { rule: RuleId(0), fields: Vec::new() }],
        property: None,
        account: checker.ledger.close(),
    };
    Ok((CheckedRoll { program, ty, cut_off: None }, checker.explosions.unwrap_or_default()))
}
