//! From the typed program to the IR, form by form.

use std::sync::Arc;

use bestchance_lang::program as typed;
use bestchance_solver::{Account, Budget, Limit};

use super::cut::Cut;
use super::extent::Extent;
use super::tree::{
    Choose, Clause, Expr, ExprKind, Function, Goto, Local, Move, Program, Rule, Statement,
};

/// The same program, with no pass applied. The positions beyond the edges of `cut` end the game.
pub(super) fn lower(
    source: &Arc<typed::Program>,
    cut: &Cut,
    budget: &Budget,
) -> Result<Program, Limit> {
    let mut lowering = Lowering(budget.account());
    let function = |own: &typed::Function| {
        let (locals, body) = (locals(&own.locals), lowering.block(&own.body)?);
        Ok(Function { span: own.span, locals, body, result: own.result.clone(), rolls: own.rolls })
    };
    let functions = source.functions.iter().map(function).collect::<Result<_, Limit>>()?;
    let rule = |(id, own): (usize, &typed::Rule)| {
        let (locals, mut body) = (locals(&own.locals), lowering.block(&own.body)?);
        if let Some(is_beyond) = cut.test(id, own) {
            let ends = match &own.worth {
                Some([lower, upper]) => [lowering.expr(lower)?, lowering.expr(upper)?],
                None => [0, 1].map(|end| Expr::fraction(end.into(), own.span)),
            };
            body.insert(
                0,
                Statement::If(is_beyond, vec![Statement::Unknown(ends.into())], Vec::new()),
            );
        }
        Ok(Rule { locals, body, ..Rule::new(own.name.clone(), own.span, own.fields.clone()) })
    };
    let rules = source.rules.iter().enumerate().map(rule).collect::<Result<_, Limit>>()?;
    Ok(Program {
        source: source.clone(),
        functions,
        rules,
        copies: None,
        cut_off: None,
        _account: lowering.0,
    })
}

fn locals(all: &[typed::Local]) -> Vec<Local> {
    let local = |typed::Local { ty, rolled, .. }: &typed::Local| Local {
        ty: ty.clone(),
        rolled: *rolled,
        extent: Extent::of_type(ty),
    };
    all.iter().map(local).collect()
}

struct Lowering(Account);

impl Lowering {
    fn block(&mut self, block: &[typed::Statement]) -> Result<Vec<Statement>, Limit> {
        block.iter().map(|statement| self.statement(statement)).collect()
    }

    fn statement(&mut self, statement: &typed::Statement) -> Result<Statement, Limit> {
        use typed::Statement as Typed;
        Ok(match statement {
            Typed::Let(local, value) => Statement::Let(*local, self.expr(value)?),
            Typed::Assign(local, value) => Statement::Assign(*local, self.expr(value)?),
            Typed::For(clauses, body) => Statement::For(self.clauses(clauses)?, self.block(body)?),
            Typed::If(condition, then, otherwise) => {
                Statement::If(self.expr(condition)?, self.block(then)?, self.block(otherwise)?)
            }
            Typed::Choose(typed::Choose { decision, moves, otherwise }) => {
                let moves = moves.iter().map(|it| self.one_move(it)).collect::<Result<_, _>>()?;
                let otherwise = otherwise.as_ref().map(|block| self.block(block)).transpose()?;
                Statement::Choose(Choose {
                    decision: *decision,
                    moves,
                    otherwise,
                    is_guessed: false,
                })
            }
            Typed::Score(amount) => Statement::Score(self.expr(amount)?),
            Typed::Goto(typed::Goto { rule, fields, passes }) => {
                Statement::Goto(Goto { rule: *rule, fields: self.exprs(fields)?, passes: *passes })
            }
            Typed::FinalFields(fields) => {
                let fields = fields.iter().map(|(field, value)| Ok((*field, self.expr(value)?)));
                Statement::FinalFields(fields.collect::<Result<_, Limit>>()?)
            }
            Typed::Finish(payoff) => Statement::Finish(payoff.clone()),
            Typed::Settle(worth) => Statement::Settle(self.expr(worth)?),
            Typed::Return(value) => Statement::Return(self.expr(value)?),
        })
    }

    fn one_move(&mut self, own: &typed::Move) -> Result<Move, Limit> {
        let (clauses, body) = (self.clauses(&own.clauses)?, self.block(&own.body)?);
        Ok(Move { name: own.name.clone(), clauses, arguments: own.arguments.clone(), body })
    }

    fn clauses(&mut self, clauses: &[typed::Clause]) -> Result<Vec<Clause>, Limit> {
        let clause = |clause: &typed::Clause| {
            let expr = self.expr(clause.expr())?;
            Ok(match *clause {
                typed::Clause::For(local, _) => Clause::For(local, expr),
                typed::Clause::Let(local, _) => Clause::Let(local, expr),
                typed::Clause::If(_) => Clause::If(expr),
            })
        };
        clauses.iter().map(clause).collect()
    }

    fn exprs(&mut self, exprs: &[typed::Expr]) -> Result<Vec<Expr>, Limit> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    fn expr(&mut self, expr: &typed::Expr) -> Result<Expr, Limit> {
        use typed::ExprKind as Typed;
        self.0.charge(size_of::<Expr>())?;
        let kind = match &expr.kind {
            Typed::Literal(value) => ExprKind::Literal(value.clone()),
            Typed::Local(local) => ExprKind::Local(*local),
            Typed::If(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.expr(part));
                ExprKind::If(Box::new([condition?, then?, otherwise?]))
            }
            Typed::Call(id, arguments) => ExprKind::Call(*id, self.exprs(arguments)?),
            Typed::Apply(operation, operands) => ExprKind::Apply(*operation, self.exprs(operands)?),
            Typed::Roll(roll, operands) => ExprKind::Roll(*roll, self.exprs(operands)?),
            Typed::Generate(clauses, body) => {
                ExprKind::Generate(self.clauses(clauses)?, self.expr(body)?.into())
            }
        };
        Ok(Expr { kind, ty: expr.ty.clone(), span: expr.span, rolls: expr.rolls })
    }
}
