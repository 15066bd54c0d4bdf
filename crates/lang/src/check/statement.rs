//! Statements, and what the goal and the players allow of them.

use bestchance_solver::Fraction;

use super::expression::{apply, convert, expect, forbid_rolls, index_at, local, number};
use super::function::not_in_a_function;
use super::names::all_differ;
use super::{Checked, Checker, owners};
use crate::diagnostic::{Diagnostic, counted, listing, suggest};
use crate::program::{
    Choose, Clause, Decision, DecisionId, Expr, LocalId, Move, Operation, Players, Statement,
};
use crate::syntax::ast::{self, Goal, Pattern, StatementKind};
use crate::types::{Collection, Type};

/// Whose statement it is: the player whose value is asked for, or the other.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Seat {
    Own,
    Other,
}

impl Checker<'_> {
    pub(super) fn block(&mut self, block: &[ast::Statement]) -> Checked<Vec<Statement>> {
        let mark = self.scope.enter();
        let mut checked: Vec<Statement> = Vec::new();
        for statement in block {
            if checked.last().is_some_and(Statement::is_ending) {
                let error = Diagnostic::at(statement.span, "this statement can never run");
                return Err(error.help("the one before it ends the block: swap them, or drop one"));
            }
            self.nested(1, statement.span, |checker| checker.statement(statement, &mut checked))?;
        }
        self.scope.leave(mark);
        Ok(checked)
    }

    fn statement(&mut self, statement: &ast::Statement, out: &mut Vec<Statement>) -> Checked<()> {
        let checked = match &statement.kind {
            StatementKind::Let(pattern, value) => {
                let value = self.expr(value)?;
                let (rolled, mut lets) = (value.rolls, Vec::new());
                all_differ(pattern.names(), "value here")?;
                let whole = self.bind(pattern, &value.ty, rolled, &mut lets)?;
                out.push(Statement::Let(whole, value));
                out.extend(lets.into_iter().map(|(id, part)| Statement::Let(id, part)));
                return Ok(());
            }
            StatementKind::If(condition, then, otherwise) => {
                let condition = self.condition(condition)?;
                Statement::If(condition, self.block(then)?, self.block(otherwise)?)
            }
            StatementKind::Return(value) => self.return_statement(statement, value)?,
            _ if self.scope.returns.is_some() => return Err(not_in_a_function(statement)),
            StatementKind::Choose(moves, otherwise) => {
                Statement::Choose(self.choose(statement, moves, otherwise.as_deref())?)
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
            StatementKind::Draw => {
                self.allow_winning(statement, "draw")?;
                Statement::Finish(Fraction::ONE / Fraction::from(2))
            }
        };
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

    fn seat(&self, statement: &ast::Statement, verb: &str) -> Checked<Seat> {
        match (&self.players, &statement.side) {
            (Players::Sides([(first, _), (second, _)]), None) => Err(Diagnostic::at(
                statement.span,
                format!("`{verb}` must name a side in this game"),
            )
            .help(format!("write `{first} {verb}s` or `{second} {verb}s`"))),
            (Players::Sides([(first, _), _]), Some(side)) if side.name == *first => Ok(Seat::Own),
            (Players::Sides([_, (second, _)]), Some(side)) if side.name == *second => {
                Ok(Seat::Other)
            }
            (Players::Sides(sides), Some(side)) => {
                let names = sides.iter().map(|(name, _)| &**name);
                Err(Diagnostic::at(side.span, format!("there is no side called `{}`", side.name))
                    .note(format!("the sides: {}", listing(names.clone(), "and")))
                    .maybe_help(suggest(&side.name, names)))
            }
            (_, Some(side)) => Err(Diagnostic::at(side.span, "this game has no named sides")
                .help(format!("write `{verb}`, or declare them: `sides {}, other`", side.name))),
            (_, None) => Ok(Seat::Own),
        }
    }

    fn choose(
        &mut self,
        statement: &ast::Statement,
        moves: &[ast::Move],
        otherwise: Option<&[ast::Statement]>,
    ) -> Checked<Choose> {
        if moves.is_empty() {
            return Err(Diagnostic::at(statement.span, "there are no moves to choose from")
                .help("list them, as in `choose { hold { ... } }`"));
        }
        all_differ(moves.iter().map(|each| &each.name), "move")?;
        self.scope.events += 1;
        let owner = owners(self.goal)[self.seat(statement, "choose")? as usize];
        let decision = DecisionId(self.decisions.len());
        let seen = self.scope.visible.clone();
        self.decisions.push(Decision { span: statement.span, owner, seen });
        let moves = moves.iter().map(|each| self.one_move(each)).collect::<Checked<_>>()?;
        let otherwise = otherwise.map(|block| self.block(block)).transpose()?;
        Ok(Choose { decision, moves, otherwise })
    }

    fn one_move(&mut self, written: &ast::Move) -> Checked<Move> {
        let mark = self.scope.enter();
        let names = written.clauses.iter().flat_map(|clause| match clause {
            ast::Clause::For(pattern, _) => pattern.names(),
            ast::Clause::If(_) => Vec::new(),
        });
        all_differ(names, "move's argument")?;
        let clauses = self.clauses(&written.clauses)?;
        let mut arguments = Vec::new();
        for clause in &clauses {
            match clause {
                Clause::If(guard) => forbid_rolls(guard, "a guard")?,
                Clause::For(id, source) | Clause::Let(id, source) => {
                    forbid_rolls(source, "a move's arguments")?;
                    arguments.extend((!self.scope.locals[id.0].name.is_empty()).then_some(*id));
                }
            }
        }
        self.scope.visible.extend(&arguments);
        let body = self.nested(clauses.len(), written.name.span, |it| it.block(&written.body))?;
        self.scope.leave(mark);
        Ok(Move { name: written.name.name.clone(), clauses, arguments, body })
    }

    /// Checks the clauses of a move or a generator, and leaves their names in scope.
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
