//! `choose` and `both choose`: who decides, among which moves, and what they see.

use bestchance_solver::Owner;

use super::expression::forbid_rolls;
use super::names::all_differ;
use super::statement::Seat;
use super::{Checked, Checker, owners};
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::program::{Choose, Chooser, Clause, Decision, DecisionId, Move, Players, Statement};
use crate::source::Span;
use crate::syntax::ast::{self, Head, HiddenMove};

impl Checker<'_> {
    pub(super) fn choose(
        &mut self,
        statement: &ast::Statement,
        moves: &[ast::Move],
        otherwise: Option<&[ast::Statement]>,
        is_secret: bool,
    ) -> Checked<Choose> {
        if is_secret && self.players == Players::One {
            return Err(Diagnostic::at(
                statement.span,
                "a lone player has nobody to keep a move from",
            )
            .help("drop `in secret`, or add `players 2`"));
        }
        if moves.is_empty() {
            return Err(Diagnostic::at(statement.span, "there are no moves to choose from")
                .help("list them, as in `choose { hold { ... } }`"));
        }
        all_differ(moves.iter().map(|each| &each.head.name), "move")?;
        let owner = owners(self.goal)[self.seat(statement, "choose")? as usize];
        let decision = self.decision(statement.span, owner, None, is_secret)?;
        let moves = moves.iter().map(|each| self.one_move(each)).collect::<Checked<_>>()?;
        let otherwise = otherwise.map(|block| self.block(block)).transpose()?;
        Ok(Choose { decision, moves, otherwise })
    }

    /// The two nested decisions that [`Decision`] describes, with `rest` inside them. Their
    /// arguments stay in scope, for the enclosing block to end.
    pub(super) fn both_choose(
        &mut self,
        statement: &ast::Statement,
        written: &[HiddenMove; 2],
        rest: &[ast::Statement],
        is_secret: bool,
    ) -> Checked<Choose> {
        let seats = self.seats(statement, written)?;
        let [first, second] = written.each_ref().map(|each| &each.head);
        all_differ(first.arguments().chain(second.arguments()), "move's argument")?;
        let mut halves = [
            (self.hidden_head(first, second)?, first.span, self.chooser(seats[0])),
            (self.hidden_head(second, first)?, second.span, self.chooser(seats[1])),
        ];
        if owners(self.goal)[seats[0] as usize] == Owner::Minimiser {
            halves.reverse();
        }
        let [(mut row, row_span, maximiser), (mut column, column_span, minimiser)] = halves;
        let rows = self.decision(row_span, Owner::Both, Some(maximiser), is_secret)?;
        let columns = self.decision(column_span, Owner::Minimiser, Some(minimiser), is_secret)?;
        self.scope.visible.extend(row.arguments.iter().chain(&column.arguments));
        let levels = 1 + row.clauses.len() + column.clauses.len();
        column.body = self.nested(levels, statement.span, |checker| checker.block(rest))?;
        let reply = Choose { decision: columns, moves: vec![column], otherwise: None };
        row.body = vec![Statement::Choose(reply)];
        Ok(Choose { decision: rows, moves: vec![row], otherwise: None })
    }

    /// Whose each move of a `both choose` is. Without labels, the first is the first side's, or
    /// that of the player to move.
    fn seats(&self, statement: &ast::Statement, moves: &[HiddenMove; 2]) -> Checked<[Seat; 2]> {
        let sides = match (&self.players, moves.iter().find_map(|each| each.side.as_ref())) {
            (Players::One, _) => {
                return Err(Diagnostic::at(statement.span, "`both choose` needs two players")
                    .help("add `players 2`, or use `choose`"));
            }
            (Players::Two, Some(side)) => {
                return Err(Diagnostic::at(side.span, "this game has no named sides")
                    .note("the first move is the player to move's, and the second the other's")
                    .help(format!("drop `{0}:`, or declare them: `sides {0}, other`", side.name)));
            }
            (_, None) => return Ok([Seat::Own, Seat::Other]),
            (Players::Sides(sides), Some(_)) => sides,
        };
        let [first, second] = moves.each_ref().map(|HiddenMove { side, head }| match side {
            Some(side) => Ok((side, Seat::of_side(side, sides)?)),
            None => Err(Diagnostic::at(
                head.name.span,
                "this move must name its side, as the other does",
            )
            .help(format!("put `{}:` or `{}:` before it", sides[0].0, sides[1].0))),
        });
        let ((_, first), (side, second)) = (first?, second?);
        if first == second {
            let absent = &sides[1 - first as usize].0;
            return Err(Diagnostic::at(
                side.span,
                format!("`{}` has a move here already", side.name),
            )
            .help(format!("one of the two moves must be for `{absent}`")));
        }
        Ok([first, second])
    }

    fn chooser(&self, seat: Seat) -> Chooser {
        match (&self.players, seat) {
            (Players::Sides(sides), _) => Chooser::Side(sides[seat as usize].0.clone()),
            (_, Seat::Own) => Chooser::ToMove,
            (_, Seat::Other) => Chooser::Other,
        }
    }

    /// A new decision, which sees what is visible now.
    fn decision(
        &mut self,
        span: Span,
        owner: Owner,
        chooser: Option<Chooser>,
        is_secret: bool,
    ) -> Checked<DecisionId> {
        self.seen += self.scope.visible.len();
        if self.seen > limits::SEEN {
            let message = format!("the decisions see more than {} values in all", limits::SEEN);
            return Err(Diagnostic::at(span, message)
                .note("each decision counts the named rolls and the moves' arguments in its scope")
                .help("keep many dice under one name, or split the position"));
        }
        self.scope.events += 1;
        self.decisions.push(Decision {
            span,
            owner,
            seen: self.scope.visible.clone(),
            chooser,
            is_secret,
        });
        Ok(DecisionId(self.decisions.len() - 1))
    }

    fn one_move(&mut self, ast::Move { head, body }: &ast::Move) -> Checked<Move> {
        let mark = self.scope.enter();
        all_differ(head.arguments(), "move's argument")?;
        let checked = self.head(head)?;
        self.scope.visible.extend(&checked.arguments);
        let body = self.nested(checked.clauses.len(), head.name.span, |it| it.block(body))?;
        self.scope.leave(mark);
        Ok(Move { body, ..checked })
    }

    /// As [`head`](Self::head), with the arguments of `other` out of sight.
    fn hidden_head(&mut self, head: &Head, other: &Head) -> Checked<Move> {
        let names = other.arguments().map(|ident| ident.name.clone()).collect();
        self.scope.hidden = Some((names, self.scope.enter()));
        let checked = self.head(head);
        self.scope.hidden = None;
        checked
    }

    /// The move of `head`, without a body yet. Its arguments are left in scope.
    fn head(&mut self, head: &Head) -> Checked<Move> {
        let clauses = self.clauses(&head.clauses)?;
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
        Ok(Move { name: head.name.name.clone(), clauses, arguments, body: Vec::new() })
    }
}

pub(super) fn hidden_name(name: &str, span: Span) -> Diagnostic {
    Diagnostic::at(span, format!("`{name}` is hidden here: it is part of the other player's move"))
        .note("in `both choose`, neither player sees the other's move until both have chosen")
        .help(format!("use it after the `}}`; if another `{name}` is meant, rename the argument"))
}
