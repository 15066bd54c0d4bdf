//! Expressions, apart from operators and built-in functions, and the means to build typed ones.

use bestchance_solver::Fraction;

use super::names::{Meaning, all_differ};
use super::{Checked, Checker};
use crate::diagnostic::{Diagnostic, listing, suggest};
use crate::fault::FaultKind;
use crate::limits;
use crate::program::{Clause, Expr, ExprKind, LocalId, Operation, Roll};
use crate::source::Span;
use crate::syntax::ast::{self, Ident, Operator};
use crate::syntax::dice_named;
use crate::types::{Collection, Type};
use crate::value::Value;

pub(super) fn literal(value: Value, ty: Type, span: Span) -> Expr {
    Expr { kind: ExprKind::Literal(value), ty, span, rolls: false, label: None }
}

pub(super) fn int(value: i64, span: Span) -> Expr {
    literal(Value::Int(value), Type::Int, span)
}

pub(super) fn local(id: LocalId, ty: Type, span: Span) -> Expr {
    Expr { kind: ExprKind::Local(id), ty, span, rolls: false, label: None }
}

/// An expression that rolls if one of its operands does.
pub(super) fn compose(kind: ExprKind, ty: Type, span: Span) -> Expr {
    let mut expr = Expr { kind, ty, span, rolls: false, label: None };
    let rolls = expr.operands().any(|operand| operand.rolls);
    expr.rolls = rolls;
    expr
}

pub(super) fn apply(operation: Operation, operands: Vec<Expr>, ty: Type, span: Span) -> Expr {
    compose(ExprKind::Apply(operation, operands), ty, span)
}

/// The part at `index` of a tuple or a record.
pub(super) fn index_at(compound: Expr, index: usize, span: Span) -> Expr {
    let ty = compound.ty.part(index).clone();
    apply(Operation::Index, vec![compound, int(index as i64, span)], ty, span)
}

/// `expr` as a `ty`, which it is known to convert to.
pub(super) fn convert(expr: Expr, ty: &Type) -> Expr {
    let span = expr.span;
    if expr.ty == *ty { expr } else { apply(Operation::Convert, vec![expr], ty.clone(), span) }
}

/// `expr` as a `ty`, if it converts unasked. Messages call it `what`.
pub(super) fn expect(expr: Expr, ty: &Type, what: &str) -> Checked<Expr> {
    if expr.ty.join(ty).as_ref() == Some(ty) {
        return Ok(convert(expr, ty));
    }
    let remedy = match (&expr.ty, ty) {
        (Type::Fraction, Type::Int) => Some("divide with `//`, or round with `floor` or `ceil`"),
        (Type::Int | Type::Fraction, Type::Bool) => Some("compare it, as in `x > 0`"),
        (Type::Bool, Type::Int | Type::Fraction) => Some("write `if ... { 1 } else { 0 }`"),
        (Type::Sequence(from, _), Type::Sequence(to, _)) if from != to => Some(match to {
            Collection::List => "convert it with `list(...)`",
            Collection::Bag => "convert it with `bag(...)`",
            Collection::Set => "convert it with `set(...)`",
        }),
        _ => None,
    };
    Err(Diagnostic::at(expr.span, format!("{what} must be {ty}, but this is {}", expr.ty))
        .maybe_help(remedy.map(str::to_owned)))
}

/// `expr`, if it is an integer or a fraction.
pub(super) fn number(expr: Expr, what: &str) -> Checked<Expr> {
    if expr.ty.is_number() {
        return Ok(expr);
    }
    let remedy = (expr.ty == Type::Bool).then(|| "write `if ... { 1 } else { 0 }`".to_owned());
    Err(Diagnostic::at(expr.span, format!("{what} must be a number, but this is {}", expr.ty))
        .maybe_help(remedy))
}

/// The expressions, converted to the one type that suits them all, and that type.
pub(super) fn unify(exprs: Vec<Expr>, what: &str) -> Checked<(Vec<Expr>, Type)> {
    let ty = exprs.iter().try_fold(Type::Nothing, |ty, expr| {
        ty.join(&expr.ty).ok_or_else(|| {
            let message = format!("{what} must be alike, but this is {} after {ty}", expr.ty);
            Diagnostic::at(expr.span, message)
        })
    })?;
    Ok((exprs.into_iter().map(|expr| convert(expr, &ty)).collect(), ty))
}

pub(super) fn list(items: Vec<Expr>, what: &str, span: Span) -> Checked<Expr> {
    let (items, ty) = unify(items, what)?;
    Ok(apply(Operation::Gather, items, Type::sequence(Collection::List, ty), span))
}

pub(super) fn record(mut parts: Vec<(&Ident, Expr)>, span: Span) -> Checked<Expr> {
    all_differ(parts.iter().map(|(ident, _)| *ident), "part")?;
    parts.sort_by(|(a, _), (b, _)| a.name.cmp(&b.name));
    let types = parts.iter().map(|(ident, part)| (ident.name.clone(), part.ty.clone())).collect();
    let parts = parts.into_iter().map(|(_, part)| part).collect();
    Ok(apply(Operation::Gather, parts, Type::Record(types), span))
}

/// A fault whose `message` has `number` in place of any `{}`. It stands where an integer would.
pub(super) fn refuse(number: Expr, message: &str, span: Span) -> Expr {
    let message = literal(Value::Text(message.into()), Type::Text, span);
    apply(Operation::Refuse, vec![convert(number, &Type::Fraction), message], Type::Int, span)
}

/// The integer that `count` reads, or the fault `message` if it is below 0.
pub(super) fn require_count(count: impl Fn() -> Expr, message: &str, span: Span) -> Checked<Expr> {
    let is_negative = super::operator::binary(Operator::Less, count(), int(0, span), span)?;
    let parts = [is_negative, refuse(count(), message, span), count()];
    Ok(compose(ExprKind::If(Box::new(parts)), Type::Int, span))
}

pub(super) fn forbid_rolls(expr: &Expr, what: &str) -> Checked<()> {
    if !expr.rolls {
        return Ok(());
    }
    let mut roll = expr;
    while let Some(inner) = roll.operands().find(|operand| operand.rolls) {
        roll = inner;
    }
    Err(Diagnostic::at(roll.span, format!("there can be no chance in {what}"))
        .help("roll in a position or a move, and name the result with `let`"))
}

pub(super) fn limit_parts(ty: &Type, span: Span) -> Checked<()> {
    if ty.size() > limits::TYPE_PARTS {
        let message = format!("the type of this has more than {} parts", limits::TYPE_PARTS);
        return Err(Diagnostic::at(span, message).help("use a list"));
    }
    Ok(())
}

impl Expr {
    /// This sequence and the type of its items. The items of `[]` count as whole numbers.
    pub(super) fn into_sequence(self, what: &str) -> Checked<(Self, Type)> {
        match self.ty.clone() {
            Type::Sequence(collection, item) if *item == Type::Nothing => {
                Ok((convert(self, &Type::sequence(collection, Type::Int)), Type::Int))
            }
            Type::Sequence(_, item) => Ok((self, (*item).clone())),
            other => {
                let message = format!("{what} needs a list, a bag or a set, but this is {other}");
                let remedy = (other == Type::Int).then(|| "for a range, write `a to b`".to_owned());
                Err(Diagnostic::at(self.span, message).maybe_help(remedy))
            }
        }
    }
}

fn whole(value: &Fraction, span: Span) -> Checked<Expr> {
    let value = i64::try_from(value.numerator()).map_err(|_| FaultKind::Overflow.at(span))?;
    Ok(int(value, span))
}

impl Checker<'_> {
    pub(super) fn exprs(&mut self, exprs: &[ast::Expr]) -> Checked<Vec<Expr>> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    pub(super) fn expr(&mut self, expr: &ast::Expr) -> Checked<Expr> {
        let span = expr.span;
        self.expressions += 1;
        if self.expressions > limits::EXPRESSIONS {
            let message = format!("the rules have more than {} expressions", limits::EXPRESSIONS);
            let note = "a function counts once for each set of argument types";
            return Err(Diagnostic::at(span, message).note(note));
        }
        self.afford(size_of::<Expr>(), span)?;
        let checked = self.nested(1, span, |checker| match checker.selection(expr)? {
            Some(selection) => checker.select(&selection, None),
            None => checker.expr_kind(&expr.kind, span),
        })?;
        limit_parts(&checked.ty, span)?;
        Ok(checked)
    }

    fn expr_kind(&mut self, kind: &ast::ExprKind, span: Span) -> Checked<Expr> {
        use ast::ExprKind as Written;
        Ok(match kind {
            Written::Whole(value) => whole(value, span)?,
            Written::Decimal(value) => literal(value.clone().into(), Type::Fraction, span),
            Written::Text(text) => literal(Value::Text(text.clone()), Type::Text, span),
            Written::Dice(dice) => self.notation(*dice, span)?,
            Written::Name(name) => self.name_or_dice(name, span)?,
            Written::Negate(operand) => match &operand.kind {
                Written::Whole(size) => whole(&-size, span)?,
                _ => {
                    let operand = number(self.expr(operand)?, "what follows `-`")?;
                    let ty = operand.ty.clone();
                    apply(Operation::Negate, vec![operand], ty, span)
                }
            },
            Written::Not(operand) => {
                let operand = expect(self.expr(operand)?, &Type::Bool, "what follows `not`")?;
                apply(Operation::Not, vec![operand], Type::Bool, span)
            }
            Written::Binary(operator, pair) => super::operator::binary(
                *operator,
                self.expr(&pair[0])?,
                self.expr(&pair[1])?,
                span,
            )?,
            Written::If(parts) => {
                let condition = self.condition(&parts[0])?;
                let (mut branches, ty) =
                    unify(self.exprs(&parts[1..])?, "the branches of an `if`")?;
                let parts = [condition, branches.remove(0), branches.remove(0)];
                compose(ExprKind::If(Box::new(parts)), ty, span)
            }
            Written::Call(name, arguments) => match self.names.functions.get(&name.name) {
                Some(&place) => {
                    let arguments = self.exprs(arguments)?;
                    self.call(place, arguments, span)?
                }
                None => self.builtin(name, arguments, span)?,
            },
            Written::Index(pair) => index(self.expr(&pair[0])?, self.expr(&pair[1])?, span)?,
            Written::Part(whole, name) => part(self.expr(whole)?, name, span)?,
            Written::List(items) => list(self.exprs(items)?, "the items of a list", span)?,
            Written::Tuple(parts) => {
                let parts = self.exprs(parts)?;
                let ty = Type::Tuple(parts.iter().map(|part| part.ty.clone()).collect());
                apply(Operation::Gather, parts, ty, span)
            }
            Written::Record(parts) => {
                let parts = parts.iter().map(|(name, part)| Ok((name, self.expr(part)?)));
                record(parts.collect::<Checked<_>>()?, span)?
            }
            Written::Counts(piles) => self.counts(piles, span)?,
            Written::Labelled(inner, label) => self.labelled(inner, label)?,
            Written::Keyed(_) => {
                return Err(Diagnostic::at(span, "only the built-in `min` and `max` take a `by`")
                    .help("write `max(x for x in xs by x.cost)`"));
            }
            Written::Generator(clauses, body) => {
                let mark = self.scope.enter();
                let clauses = self.clauses(clauses)?;
                let body = self.nested(clauses.len(), span, |checker| checker.expr(body))?;
                self.scope.leave(mark);
                generate(clauses, body, span)
            }
        })
    }

    pub(super) fn roll(&mut self, roll: Roll, operands: Vec<Expr>, ty: Type, span: Span) -> Expr {
        self.scope.events += 1;
        Expr { kind: ExprKind::Roll(roll, operands), ty, span, rolls: true, label: None }
    }

    /// What `name` means. One such as `D6` or `d20kh1` is dice, unless the author has declared it.
    pub(super) fn name_or_dice(&mut self, name: &str, span: Span) -> Checked<Expr> {
        let is_declared = self.scope.find(name).is_some()
            || self.scope.is_hidden(name)
            || self.names.values.contains_key(name)
            || self.names.word_sets.contains_key(name);
        // A name whose block has ended is more likely a slip than a die.
        let has_ended = || self.scope.locals.iter().any(|local| &*local.name == name);
        match dice_named(name).filter(|_| !is_declared && !has_ended()) {
            Some(dice) => self.notation(dice.map_err(|kind| kind.at(span))?, span),
            None => self.name(name, span),
        }
    }

    pub(super) fn name(&mut self, name: &str, span: Span) -> Checked<Expr> {
        if self.scope.is_hidden(name) {
            return Err(super::decision::hidden_name(name, span));
        }
        if let Some(id) = self.scope.find(name) {
            return Ok(local(id, self.scope.locals[id.0].ty.clone(), span));
        }
        let (value, ty) = match (self.names.values.get(name), self.names.word_sets.get(name)) {
            (Some(&Meaning::Global(place)), _) => {
                self.read_by_game.extend((!self.scope.is_opening).then_some(place));
                self.global(place, span)?
            }
            (Some(Meaning::Word(set, place)), _) => {
                (Value::Int(*place as i64), Type::Word(set.clone()))
            }
            (None, Some((set, list))) => {
                (list.clone(), Type::sequence(Collection::List, Type::Word(set.clone())))
            }
            _ if name == "true" || name == "false" => (Value::from(name == "true"), Type::Bool),
            _ => return Err(self.unknown_name(name, span)),
        };
        Ok(literal(value, ty, span))
    }

    fn unknown_name(&self, name: &str, span: Span) -> Diagnostic {
        let globals = self.file.globals.iter().map(|global| &global.name);
        let words = self.file.words.iter().flat_map(|set| set.words.iter().chain([&set.name]));
        let declared = globals.chain(words).map(|ident| &*ident.name);
        let remedy = if self.names.functions.contains_key(name) {
            Some(format!("`{name}` is a function: call it as `{name}(...)`"))
        } else if self.scope.locals.iter().any(|local| &*local.name == name) {
            Some(format!("the earlier `{name}` lasts only to the end of its block"))
        } else {
            suggest(name, self.scope.names().chain(declared).chain(["true", "false"]))
        };
        Diagnostic::at(span, format!("unknown name `{name}`")).maybe_help(remedy)
    }
}

pub(super) fn generate(clauses: Vec<Clause>, body: Expr, span: Span) -> Expr {
    let ty = Type::sequence(Collection::List, body.ty.clone());
    compose(ExprKind::Generate(clauses, Box::new(body)), ty, span)
}

pub(super) fn index(whole: Expr, index: Expr, span: Span) -> Checked<Expr> {
    let (whole, index_type, item) = match whole.ty.clone() {
        Type::Table(words, item) => (whole, Type::Word(words), (*item).clone()),
        Type::Sequence(Collection::List | Collection::Bag, _) => {
            let (whole, item) = whole.into_sequence("an index")?;
            (whole, Type::Int, item)
        }
        Type::Tuple(parts) => {
            let (ExprKind::Literal(Value::Int(place)), Type::Int) = (&index.kind, &index.ty) else {
                let error = Diagnostic::at(index.span, "a tuple's index must be a plain number");
                return Err(error.help("use a list, or take it apart: `let (a, b) = ...`"));
            };
            return match usize::try_from(*place) {
                Ok(place) if place < parts.len() => Ok(index_at(whole, place, span)),
                _ => Err(FaultKind::BadIndex(*place, parts.len()).at(span).into()),
            };
        }
        other => {
            let remedy = other.collection().map(|_| "`list(...)` has its items, lowest first");
            return Err(Diagnostic::at(whole.span, format!("{other} has no index"))
                .maybe_help(remedy.map(str::to_owned)));
        }
    };
    Ok(apply(Operation::Index, vec![whole, expect(index, &index_type, "the index")?], item, span))
}

fn part(whole: Expr, Ident { name, span: at }: &Ident, span: Span) -> Checked<Expr> {
    let Type::Record(parts) = &whole.ty else {
        let message = format!("only a record has named parts, but this is {}", whole.ty);
        return Err(Diagnostic::at(whole.span, message));
    };
    let names = parts.iter().map(|(name, _)| &**name);
    let Some(place) = names.clone().position(|each| each == &**name) else {
        return Err(Diagnostic::at(*at, format!("this record has no part `{name}`"))
            .note(format!("its parts: {}", listing(names.clone(), "and")))
            .maybe_help(suggest(name, names)));
    };
    Ok(index_at(whole, place, span))
}
