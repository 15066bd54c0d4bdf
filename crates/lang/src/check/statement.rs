//! Statements, and what the goal and the players allow of them.

use bestchance_solver::{Fraction, Owner};

use super::expression::{apply, convert, expect, index_at, local, number};
use super::function::not_in_a_function;
use super::names::all_differ;
use super::{Checked, Checker};
use crate::diagnostic::{Diagnostic, counted, listing, suggest};
use crate::program::{Clause, Expr, LocalId, Operation, Players, Statement};
use crate::syntax::ast::{self, Goal, Ident, Pattern, StatementKind};
use crate::types::{Collection, Name, Type};

/// Whose statement it is: the player whose value is asked for, or the other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Seat {
    Own,
    Other,
}

impl Seat {
    pub fn of_side(side: &Ident, sides: &[(Name, Owner); 2]) -> Checked<Self> {
        let names = sides.iter().map(|(name, _)| &**name);
        match names.clone().position(|name| name == &*side.name) {
            Some(0) => Ok(Self::Own),
            Some(_) => Ok(Self::Other),
            None => {
                Err(Diagnostic::at(side.span, format!("there is no side called `{}`", side.name))
                    .note(format!("the sides: {}", listing(names.clone(), "and")))
                    .maybe_help(suggest(&side.name, names)))
            }
        }
    }
}

impl Checker<'_> {
    pub(super) fn block(&mut self, block: &[ast::Statement]) -> Checked<Vec<Statement>> {
        let mark = self.scope.enter();
        let mut checked: Vec<Statement> = Vec::new();
        let mut rest = block;
        while let Some(statement) = rest.split_off_first() {
            if checked.last().is_some_and(Statement::is_ending) {
                let error = Diagnostic::at(statement.span, "this statement can never run");
                return Err(error.help("the one before it ends the block: swap them, or drop one"));
            }
            self.nested(1, statement.span, |it| it.statement(statement, &mut rest, &mut checked))?;
        }
        self.scope.leave(mark);
        Ok(checked)
    }

    /// Adds `statement` to `out`. It may take in the `rest` of its block.
    fn statement(
        &mut self,
        statement: &ast::Statement,
        rest: &mut &[ast::Statement],
        out: &mut Vec<Statement>,
    ) -> Checked<()> {
        let checked = match &statement.kind {
            StatementKind::Let(_, _, Some(_)) if self.scope.returns.is_some() => {
                return Err(not_in_a_function(statement));
            }
            StatementKind::Let(pattern, value, who) => {
                let value = self.expr(value)?;
                let (rolled, mut lets) = (value.rolls, Vec::new());
                all_differ(pattern.names(), "value here")?;
                let whole = self.bind(pattern, &value.ty, rolled, &mut lets)?;
                if let Some(who) = who {
                    self.keep_secret(whole, who)?;
                }
                out.push(Statement::Let(whole, value));
                out.extend(lets.into_iter().map(|(id, part)| Statement::Let(id, part)));
                return Ok(());
            }
            StatementKind::Var(name, value) => self.variable(name, value)?,
            StatementKind::Assign(assignment) => return self.assign(assignment, out),
            StatementKind::For(clauses, body) => self.repeat(statement.span, clauses, body)?,
            StatementKind::If(condition, then, otherwise) => {
                let condition = self.condition(condition)?;
                Statement::If(condition, self.block(then)?, self.block(otherwise)?)
            }
            StatementKind::Return(value) => self.return_statement(statement, value)?,
            _ if self.scope.returns.is_some() => return Err(not_in_a_function(statement)),
            StatementKind::Show(value, who) => self.show(value, who.as_ref())?,
            StatementKind::Choose { moves, otherwise, is_secret } => {
                let otherwise = otherwise.as_deref();
                Statement::Choose(self.choose(statement, moves, otherwise, *is_secret)?)
            }
            StatementKind::BothChoose { moves, is_secret } => {
                let rest = std::mem::take(rest);
                Statement::Choose(self.both_choose(statement, moves, rest, *is_secret)?)
            }
            StatementKind::Goto(target) => Statement::Goto(self.goto(target, false)?),
            StatementKind::Pass(target) => {
                self.allow_pass(statement)?;
                Statement::Goto(self.goto(target, true)?)
            }
            StatementKind::Score(amount) => self.score(statement, amount)?,
            StatementKind::End => {
                self.allow_scoring(statement, "end")?;
                Statement::Finish(Fraction::ZERO)
            }
            StatementKind::Win => self.result(statement, "win", Seat::Own)?,
            StatementKind::Lose => self.result(statement, "lose", Seat::Other)?,
            StatementKind::Draw(worth) => {
                self.allow_winning(statement, "draw")?;
                match worth {
                    None => Statement::Finish(Fraction::ONE / Fraction::from(2)),
                    Some(worth) => {
                        let worth = number(self.expr(worth)?, "the worth of a draw")?;
                        Statement::Settle(convert(worth, &Type::Fraction))
                    }
                }
            }
        };
        if !statement.final_fields.is_empty() {
            out.push(self.final_fields(&statement.final_fields)?);
        }
        out.push(checked);
        Ok(())
    }

    pub(super) fn condition(&mut self, condition: &ast::Expr) -> Checked<Expr> {
        expect(self.expr(condition)?, &Type::Bool, "a condition")
    }

    fn return_statement(&mut self, at: &ast::Statement, value: &ast::Expr) -> Checked<Statement> {
        let Some(so_far) = self.scope.returns.clone() else {
            return Err(Diagnostic::at(at.span, "`return` belongs in a function")
                .help("a position ends with `goto`, `pass`, `win`, `lose`, `draw` or `end`"));
        };
        let value = self.expr(value)?;
        self.scope.returns = Some(so_far.join(&value.ty).ok_or_else(|| {
            let message =
                format!("this returns {}, but an earlier `return` gives {so_far}", value.ty);
            Diagnostic::at(value.span, message)
        })?);
        Ok(Statement::Return(value))
    }

    fn score(&mut self, statement: &ast::Statement, amount: &ast::Expr) -> Checked<Statement> {
        self.allow_scoring(statement, "score")?;
        self.scope.events += 1;
        let amount = convert(number(self.expr(amount)?, "a score")?, &Type::Fraction);
        let span = amount.span;
        Ok(Statement::Score(match self.seat(statement, "score")? {
            Seat::Own => amount,
            Seat::Other => apply(Operation::Negate, vec![amount], Type::Fraction, span),
        }))
    }

    /// `win` or `lose`, which is a win for the player whose value is asked for if said of `seat`.
    fn result(&self, statement: &ast::Statement, keyword: &str, seat: Seat) -> Checked<Statement> {
        self.allow_winning(statement, keyword)?;
        Ok(Statement::Finish(u8::from(self.seat(statement, keyword)? == seat).into()))
    }

    fn allow_winning(&self, statement: &ast::Statement, keyword: &str) -> Checked<()> {
        if self.goal == Goal::Win {
            return Ok(());
        }
        let message = format!("`{keyword}` needs the goal of winning, but this game has a score");
        Err(Diagnostic::at(statement.span, message).help("finish with `end`, or drop the `goal`"))
    }

    fn allow_scoring(&self, statement: &ast::Statement, keyword: &str) -> Checked<()> {
        if self.goal != Goal::Win {
            return Ok(());
        }
        Err(Diagnostic::at(statement.span, format!("`{keyword}` needs a score goal")).help(
            "add `goal highest score` or `goal lowest score`, or use `win`, `lose` or `draw`",
        ))
    }

    fn allow_pass(&self, statement: &ast::Statement) -> Checked<()> {
        let (message, help) = match self.players {
            Players::Two => return Ok(()),
            Players::One => ("`pass` needs two players", "add `players 2`, or use `goto`"),
            Players::Sides(_) => {
                ("named sides do not `pass`", "use `goto`: each decision names its own side")
            }
        };
        Err(Diagnostic::at(statement.span, message).help(help))
    }

    pub(super) fn seat(&self, statement: &ast::Statement, verb: &str) -> Checked<Seat> {
        let seat = match (&self.players, &statement.side) {
            (Players::Sides([(first, _), (second, _)]), None) => Err(Diagnostic::at(
                statement.span,
                format!("`{verb}` must name a side in this game"),
            )
            .help(format!("write `{first} {verb}s` or `{second} {verb}s`"))),
            (Players::Sides(sides), Some(side)) => Seat::of_side(side, sides),
            (_, Some(side)) => Err(Diagnostic::at(side.span, "this game has no named sides")
                .help(format!("write `{verb}`, or declare them: `sides {}, other`", side.name))),
            (_, None) => Ok(Seat::Own),
        };
        match &statement.side {
            Some(side) if (&*side.name, verb) == ("both", "choose") => {
                seat.map_err(|error| error.help("to choose at once, write `both choose { ... }`"))
            }
            _ => seat,
        }
    }

    /// Checks the clauses of a move, a loop or a generator, and leaves their names in scope.
    pub(super) fn clauses(&mut self, written: &[ast::Clause]) -> Checked<Vec<Clause>> {
        let mut clauses = Vec::new();
        for clause in written {
            self.nested(clauses.len(), clause.expr().span, |checker| {
                match clause {
                    ast::Clause::If(filter) => clauses.push(Clause::If(checker.condition(filter)?)),
                    ast::Clause::For(pattern, source) => {
                        let (source, item) = checker.expr(source)?.into_sequence("`in`")?;
                        let mut lets = Vec::new();
                        all_differ(pattern.names(), "value here")?;
                        let whole = checker.bind(pattern, &item, false, &mut lets)?;
                        clauses.push(Clause::For(whole, source));
                        clauses.extend(lets.into_iter().map(|(id, part)| Clause::Let(id, part)));
                    }
                }
                Ok(())
            })?;
        }
        Ok(clauses)
    }

    /// Declares the names of `pattern` for a value of type `ty`. Returns the local for the whole
    /// value, and adds to `lets` what sets the others from it.
    fn bind(
        &mut self,
        pattern: &Pattern,
        ty: &Type,
        rolled: bool,
        lets: &mut Vec<(LocalId, Expr)>,
    ) -> Checked<LocalId> {
        let (parts, span) = match pattern {
            Pattern::Name(ident) => return Ok(self.scope.declare(&ident.name, ty.clone(), rolled)),
            Pattern::Tuple(parts, span) => (parts, *span),
        };
        let tuple = match ty {
            Type::Tuple(types) if types.len() == parts.len() => ty.clone(),
            Type::Sequence(Collection::List | Collection::Bag, item) if **item != Type::Nothing => {
                Type::Tuple(parts.iter().map(|_| (**item).clone()).collect())
            }
            _ => {
                let message = format!("{ty} cannot fill {}", counted(parts.len(), "name"));
                return Err(Diagnostic::at(span, message));
            }
        };
        let whole = self.scope.declare(&"".into(), ty.clone(), false);
        let unpacked = self.scope.declare(&"".into(), tuple.clone(), false);
        lets.push((unpacked, convert(local(whole, ty.clone(), span), &tuple)));
        for (index, part) in parts.iter().enumerate() {
            let mut further = Vec::new();
            let id = self.bind(part, tuple.part(index), rolled, &mut further)?;
            lets.push((id, index_at(local(unpacked, tuple.clone(), span), index, span)));
            lets.append(&mut further);
        }
        Ok(whole)
    }
}
