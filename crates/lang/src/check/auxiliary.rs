//! Checks a strategy or an expression against a game that is loaded already.
//!
//! The result is a program of its own. Its first rule has the names in view as its fields, and goes
//! to one of the others, each of which stands for a result: a move, or the expression's value.

use bestchance_solver::Budget;

use super::expression::{expect, forbid_rolls};
use super::global::Resolution;
use super::names::Meaning;
use super::{Checked, Checker};
use crate::diagnostic::{Diagnostic, counted, listing};
use crate::limits;
use crate::program::{
    self, Choose, Expr, Field, Goto, Local, Move, Players, Program, Rule, RuleId, Statement,
};
use crate::source::Span;
use crate::syntax::Advice;
use crate::syntax::ast::{self, File, Ident};
use crate::types::{Name, Type};

/// What a strategy may say in place of a move, unless the game has a move of that name.
pub(crate) const BEST: &str = "best";
pub(crate) const RANDOM: &str = "random";

/// One `choose` of a game.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub rule: &'a Rule,
    pub choose: &'a Choose,
}

impl<'a> Site<'a> {
    pub fn all(program: &'a Program) -> Vec<Self> {
        let mut sites = Vec::new();
        for rule in &program.rules {
            let mut blocks = vec![&rule.body[..]];
            while let Some(block) = blocks.pop() {
                for statement in block {
                    if let Statement::Choose(choose) = statement {
                        sites.push(Self { rule, choose });
                    }
                    blocks.extend(statement.blocks());
                }
            }
        }
        sites
    }

    fn named(self, name: &str) -> Option<&'a Move> {
        self.choose.moves.iter().find(|each| &*each.name == name)
    }
}

/// The program that gives `expr` for the values of `in_view`.
pub(crate) fn check_expression(
    (game, file): (&Program, &File),
    in_view: &[Local],
    expr: &ast::Expr,
    budget: &Budget,
) -> Checked<Program> {
    check(game, file, in_view, budget, |checker, results| {
        let value = checker.expr(expr)?;
        forbid_rolls(&value, "this expression")?;
        let (span, name) = (value.span, Name::from("value"));
        Ok(vec![result(results, &Ident { name: name.clone(), span }, vec![(name, value)])])
    })
}

/// The program that picks a move at `site`, from the values of `in_view`. `general` lists which of
/// [`BEST`] and [`RANDOM`] keep their meanings.
pub(crate) fn check_strategy(
    (game, file): (&Program, &File),
    (site, in_view): (Site, &[Local]),
    general: &[&str],
    steps: &[Advice],
    budget: &Budget,
) -> Checked<Program> {
    check(game, file, in_view, budget, |checker, results| {
        let mut body = Adviser { site, general, results }.block(checker, steps)?;
        let nothing = Ident { name: "".into(), span: Span::default() };
        body.push(result(results, &nothing, Vec::new()));
        Ok(body)
    })
}

fn check(
    game: &Program,
    file: &File,
    in_view: &[Local],
    budget: &Budget,
    body: impl FnOnce(&mut Checker, &mut Vec<Rule>) -> Checked<Vec<Statement>>,
) -> Checked<Program> {
    let (mut checker, mut results) = (Checker::new(file, &[], budget)?, Vec::new());
    for program::Parameter { name, ty, value } in &game.parameters {
        if let Some(&Meaning::Global(place)) = checker.names.values.get(name) {
            checker.globals.insert(place, Resolution::Done(value.clone(), ty.clone()));
        }
    }
    let (body, scope) = checker.in_new_scope(|checker| {
        for local in in_view {
            checker.scope.declare(&local.name, local.ty.clone(), false);
        }
        body(checker, &mut results)
    })?;
    if scope.events > limits::EVENTS {
        return Err(Diagnostic::new(format!("this has more than {} rolls", limits::EVENTS)));
    }
    let fields = in_view.iter().map(|local| field(&local.name, &local.ty)).collect();
    let (name, span) = ("".into(), Span::default());
    results.insert(0, Rule { name, span, fields, locals: scope.locals, body, worth: None });
    checker.globals.clear();
    Ok(Program {
        source: game.source.clone(),
        players: Players::One,
        objective: game.objective,
        parameters: Vec::new(),
        functions: checker.instances.functions,
        rules: results,
        decisions: Vec::new(),
        starts: Vec::new(),
        property: None,
        account: checker.ledger.close(),
    })
}

fn field(name: &Name, ty: &Type) -> Field {
    let (name, ty) = (name.clone(), ty.clone());
    Field { name, span: Span::default(), ty, length: None, shortest: None, range: None }
}

/// Adds a rule to `results` that stands for `named` with these `parts`, and goes there.
fn result(results: &mut Vec<Rule>, named: &Ident, parts: Vec<(Name, Expr)>) -> Statement {
    let fields = parts.iter().map(|(name, value)| field(name, &value.ty)).collect();
    let Ident { name, span } = named.clone();
    results.push(Rule { name, span, fields, locals: Vec::new(), body: Vec::new(), worth: None });
    let fields = parts.into_iter().map(|(_, value)| value).collect();
    Statement::Goto(Goto { rule: RuleId(results.len()), fields, passes: false })
}

struct Adviser<'a> {
    site: Site<'a>,
    general: &'a [&'a str],
    results: &'a mut Vec<Rule>,
}

impl Adviser<'_> {
    /// Whether `step` can pick a move here. One that cannot may use names that are not in view.
    fn applies(&self, step: &Advice) -> bool {
        match step {
            Advice::Let(..) => false,
            Advice::If(_, then, otherwise) => {
                then.iter().chain(otherwise).any(|it| self.applies(it))
            }
            Advice::At(position, steps) => {
                position.name == self.site.rule.name && steps.iter().any(|it| self.applies(it))
            }
            Advice::Play(Ident { name, .. }, ..) => {
                self.site.named(name).is_some() || self.general.contains(&&**name)
            }
        }
    }

    fn block(&mut self, checker: &mut Checker, steps: &[Advice]) -> Checked<Vec<Statement>> {
        let (mark, mut block) = (checker.scope.enter(), Vec::new());
        let end = steps.iter().rposition(|step| self.applies(step)).map_or(0, |last| last + 1);
        for step in &steps[..end] {
            match step {
                Advice::Let(Ident { name, .. }, value) => {
                    let value = checker.expr(value)?;
                    let local = checker.scope.declare(name, value.ty.clone(), false);
                    block.push(Statement::Let(local, value));
                }
                _ if !self.applies(step) => {}
                Advice::If(condition, then, otherwise) => {
                    let condition = checker.condition(condition)?;
                    let then = self.block(checker, then)?;
                    block.push(Statement::If(condition, then, self.block(checker, otherwise)?));
                }
                Advice::At(_, steps) => block.extend(self.block(checker, steps)?),
                Advice::Play(name, given, span) => {
                    let named = Ident { name: name.name.clone(), span: *span };
                    let arguments = self.arguments(checker, &named, given)?;
                    block.push(result(self.results, &named, arguments));
                }
            }
        }
        checker.scope.leave(mark);
        Ok(block)
    }

    fn arguments(
        &self,
        checker: &mut Checker,
        Ident { name, span }: &Ident,
        given: &[(Option<Ident>, ast::Expr)],
    ) -> Checked<Vec<(Name, Expr)>> {
        let ids = self.site.named(name).map_or(&[][..], |found| &found.arguments);
        let wanted: Vec<_> = ids.iter().map(|id| &self.site.rule.locals[id.0]).collect();
        let mistake = |message: String| {
            let names = listing(wanted.iter().map(|local| &*local.name), "and");
            Diagnostic::at(*span, message).note(format!("its arguments: {names}"))
        };
        if given.len() != wanted.len() {
            let count = counted(wanted.len(), "argument");
            return Err(mistake(format!("`{name}` takes {count}, but this gives {}", given.len())));
        }
        let each = wanted.iter().enumerate().map(|(place, Local { name: own, ty, .. })| {
            let by_name =
                given.iter().find(|(it, _)| it.as_ref().is_some_and(|it| it.name == *own));
            let Some((_, value)) = by_name.or(Some(&given[place]).filter(|it| it.0.is_none()))
            else {
                return Err(mistake(format!("this does not give `{own}`")));
            };
            Ok((own.clone(), expect(checker.expr(value)?, ty, &format!("the argument `{own}`"))?))
        });
        each.collect()
    }
}
