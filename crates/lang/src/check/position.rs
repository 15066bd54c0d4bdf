//! Positions: their fields, their turns, and where play starts.

use super::expression::{convert, expect, number};
use super::names::all_differ;
use super::{Checked, Checker};
use crate::diagnostic::{Diagnostic, counted, listing, suggest};
use crate::interpret::admit;
use crate::limits;
use crate::program::{Expr, Field, Goto, LocalId, Position, Rule, RuleId, Statement};
use crate::syntax::ast::{self, ExprKind, Goal, Ident, Operator};
use crate::types::{Collection, Type};

impl Checker<'_> {
    pub(super) fn declare_fields(&mut self, position: &ast::Position) -> Checked<Vec<Field>> {
        all_differ(position.fields.iter().map(|field| &field.name), "field")?;
        let fields = position.fields.iter().map(|field| self.field(field));
        let fields = fields.collect::<Checked<Vec<_>>>()?;
        let items = fields.iter().map(|field| match (field.collection(), field.range) {
            (Some(Collection::Set), Some((low, high))) => i128::from(high) - i128::from(low) + 1,
            _ => field.length.unwrap_or(1) as i128,
        });
        if items.map(|items| items.max(0)).sum::<i128>() > limits::FIELD_ITEMS as i128 {
            let Ident { name, span } = &position.name;
            let message = format!("`{name}` holds more than {} numbers", limits::FIELD_ITEMS);
            let note = "a list or a bag counts its length, and a set the size of its range";
            return Err(Diagnostic::at(*span, message).note(note));
        }
        Ok(fields)
    }

    fn field(&mut self, field: &ast::Field) -> Checked<Field> {
        let lengths = field.length.as_ref().map(|length| self.lengths(length)).transpose()?;
        let length = lengths.map(|(_, most)| most);
        let shortest = lengths.and_then(|(fewest, most)| (fewest < most).then_some(fewest));
        let (item, range) = match &field.domain {
            None => (Type::Int, None),
            Some(domain) => self.domain(domain).map(|(item, range)| (item, Some(range)))?,
        };
        let ty = match field.collection {
            Some(collection) => Type::sequence(collection, item),
            None => item,
        };
        let Ident { name, span } = field.name.clone();
        // One number beyond the range must be free, to stand for an absent item.
        let is_full = |(low, high): (i64, i64)| low < high && high.abs_diff(low) >= u64::MAX - 1;
        if shortest.is_some() && range.is_some_and(is_full) {
            let message = format!("`{name}` varies in length, and its range is too wide for that");
            return Err(Diagnostic::at(span, message).help("leave out at least two numbers"));
        } else if shortest.is_some() && range.is_none() {
            let message = format!("`{name}` varies in length, so its items need a range");
            return Err(Diagnostic::at(span, message).help("add one, such as `of 1 to 6`"));
        }
        Ok(Field { name, span, ty, length, shortest, range })
    }

    /// The fewest and the most items that `n` or `a to b` allows.
    fn lengths(&mut self, written: &ast::Expr) -> Checked<(usize, usize)> {
        let mut length = |length: &ast::Expr| {
            usize::try_from(self.whole_constant(length, "a length")?)
                .map_err(|_| Diagnostic::at(length.span, "a length cannot be negative"))
        };
        let ExprKind::Binary(Operator::To, ends) = &written.kind else {
            return length(written).map(|exact| (exact, exact));
        };
        match (length(&ends[0])?, length(&ends[1])?) {
            (fewest, most) if fewest <= most => Ok((fewest, most)),
            (fewest, most) => {
                Err(Diagnostic::at(written.span, format!("no length is from {fewest} to {most}")))
            }
        }
    }

    fn domain(&mut self, domain: &ast::Expr) -> Checked<(Type, (i64, i64))> {
        match &domain.kind {
            ExprKind::Binary(Operator::To, ends) => {
                let low = self.whole_constant(&ends[0], "a range")?;
                return Ok((Type::Int, (low, self.whole_constant(&ends[1], "a range")?)));
            }
            ExprKind::Name(name) => match self.names.word_sets.get(name) {
                Some((set, _)) => {
                    return Ok((Type::Word(set.clone()), (0, set.words.len() as i64 - 1)));
                }
                None if &**name == "bool" => return Ok((Type::Bool, (0, 1))),
                None => {}
            },
            _ => {}
        }
        Err(Diagnostic::at(domain.span, "this is not something that a field can hold").help(
            "write `a to b`, `bool`, the name of a set of words, `bag[n] of a to b`, \
             `list[n] of a to b` or `set of a to b`; or nothing, for any whole number",
        ))
    }

    fn whole_constant(&mut self, expr: &ast::Expr, what: &str) -> Checked<i64> {
        let (value, _) = self.constant(what, |it| expect(it.expr(expr)?, &Type::Int, what))?;
        Ok(value.int())
    }

    /// The turn of the position at `place` in the file.
    pub(super) fn rule(&mut self, place: usize) -> Checked<Rule> {
        let position = &self.file.positions[place];
        let fields = self.fields[place].clone();
        let mut worth = None;
        let rule = self.turn(&position.name, fields, |checker| {
            worth = position.worth.as_ref().map(|range| checker.worth(range)).transpose()?;
            checker.block(&position.body)
        })?;
        if !can_end(&rule.body) {
            let message = format!("`{}` ends without a result", rule.name);
            return Err(Diagnostic::at(rule.span, message)
                .help("end every path with `goto`, `pass`, `win`, `lose`, `draw` or `end`"));
        }
        Ok(Rule { worth, ..rule })
    }

    /// The ends of the `range` that follows a position's `worth`.
    fn worth(&mut self, range: &ast::Expr) -> Checked<[Expr; 2]> {
        if self.goal == Goal::Win {
            return Err(Diagnostic::at(range.span, "only a game with a score states a `worth`")
                .help("leave it out: a chance is known to lie from 0 to 1"));
        }
        let ExprKind::Binary(Operator::To, ends) = &range.kind else {
            return Err(Diagnostic::at(range.span, "a position's `worth` is a range")
                .help("give the least and the most that it can be, as in `worth 0 to pot + 10`"));
        };
        let mut end = |written: &ast::Expr| match number(self.expr(written)?, "a worth")? {
            end if end.rolls => Err(Diagnostic::at(end.span, "a position's `worth` cannot roll")),
            end => Ok(convert(end, &Type::Fraction)),
        };
        Ok([end(&ends[0])?, end(&ends[1])?])
    }

    fn turn(
        &mut self,
        Ident { name, span }: &Ident,
        fields: Vec<Field>,
        body: impl FnOnce(&mut Self) -> Checked<Vec<Statement>>,
    ) -> Checked<Rule> {
        let (body, scope) = self.in_new_scope(|checker| {
            for field in &fields {
                checker.scope.declare(&field.name, field.ty.clone(), false);
            }
            checker.scope.fields = fields.len();
            body(checker)
        })?;
        if scope.events > limits::EVENTS {
            let most = limits::EVENTS;
            let message = format!("`{name}` has more than {most} rolls, `choose`s and `score`s");
            return Err(Diagnostic::at(*span, message).help("split it into several positions"));
        }
        Ok(Rule {
            name: name.clone(),
            span: *span,
            fields,
            locals: scope.locals,
            body,
            worth: None,
        })
    }

    /// The first position. A start that rolls gets a rule of its own, which only rolls and goes on.
    pub(super) fn start(&mut self, rules: &mut Vec<Rule>) -> Checked<Position> {
        let Some(target) = &self.file.start else {
            let example = rules.first().map_or("name", |rule| &rule.name);
            return Err(Diagnostic::at(self.file.end, "the rules have no `start`")
                .help(format!("say where play begins: `start {example}(...)`")));
        };
        let mut name = "start".to_owned();
        while self.names.positions.contains_key(&*name) {
            name.push('_');
        }
        let ident = Ident { name: name.into(), span: target.span };
        let rule = self.turn(&ident, Vec::new(), |checker| {
            checker.scope.is_opening = true;
            Ok(vec![Statement::Goto(checker.goto(target, false)?)])
        })?;
        let [Statement::Goto(goto)] = &rule.body[..] else { unreachable!("it was built so above") };
        if goto.fields.iter().any(|field| field.rolls) {
            rules.push(rule);
            return Ok(Position { rule: RuleId(rules.len() - 1), fields: Vec::new() });
        }
        let mut fields = Vec::new();
        for (expr, field) in goto.fields.iter().zip(&rules[goto.rule.0].fields) {
            let value = self.evaluate(expr, rule.locals.len())?;
            admit(field, &value).map_err(|kind| kind.at(expr.span))?;
            fields.push(value);
        }
        Ok(Position { rule: goto.rule, fields })
    }

    /// The fields that follow the `with` of an ending. Their ranges do not bind them.
    pub(super) fn final_fields(&mut self, given: &[(Ident, ast::Expr)]) -> Checked<Statement> {
        let mut fields = Vec::new();
        for (Ident { name, span }, value) in given {
            let declared = &self.scope.locals[..self.scope.fields];
            let Some(place) = declared.iter().position(|field| field.name == *name) else {
                let names = declared.iter().map(|field| &*field.name);
                return Err(Diagnostic::at(*span, format!("this position has no field `{name}`"))
                    .maybe_help(suggest(name, names)));
            };
            if fields.iter().any(|(field, _)| *field == LocalId(place)) {
                return Err(Diagnostic::at(*span, format!("`{name}` is given twice")));
            }
            let ty = declared[place].ty.clone();
            let value = expect(self.expr(value)?, &ty, &format!("the field `{name}`"))?;
            if value.rolls {
                return Err(Diagnostic::at(
                    value.span,
                    "nothing can be rolled after the game ends",
                )
                .help("roll before the ending, and name the result with `let`"));
            }
            fields.push((LocalId(place), value));
        }
        Ok(Statement::FinalFields(fields))
    }

    pub(super) fn goto(&mut self, target: &ast::Target, passes: bool) -> Checked<Goto> {
        let Ident { name, span } = &target.position;
        let Some(&place) = self.names.positions.get(name) else {
            let known = self.file.positions.iter().map(|position| &*position.name.name);
            return Err(Diagnostic::at(*span, format!("there is no position called `{name}`"))
                .note(format!("the positions: {}", listing(known.clone(), "and")))
                .maybe_help(suggest(name, known)));
        };
        let given = self.exprs(&target.fields)?;
        let declared = &self.fields[place];
        if given.len() != declared.len() {
            let wanted = counted(declared.len(), "field");
            let message = format!("`{name}` has {wanted}, but this gives {}", given.len());
            let names = listing(declared.iter().map(|field| &*field.name), "and");
            return Err(Diagnostic::at(target.span, message).note(format!("its fields: {names}")));
        }
        let fields = given.into_iter().enumerate().map(|(field, mut value)| {
            if self.fields[place][field].collection() == Some(Collection::Bag) {
                value = self.record_as_bag(value)?;
            }
            let Field { name, ty, .. } = &self.fields[place][field];
            expect(value, ty, &format!("the field `{name}`"))
        });
        Ok(Goto { rule: RuleId(place), fields: fields.collect::<Checked<_>>()?, passes })
    }
}

fn can_end(block: &[Statement]) -> bool {
    block.iter().any(|each| each.is_ending() || each.blocks().into_iter().any(can_end))
}
