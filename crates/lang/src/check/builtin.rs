//! The built-in functions.

use super::dice::Again;
use super::dice::is_constant;
use super::expression::{apply, convert, expect, generate, int, list, local, number};
use super::operator::with_items_like;
use super::{Checked, Checker};
use crate::diagnostic::{Diagnostic, counted, suggest};
use crate::program::{Clause, Expr, ExprKind, Operation, Roll};
use crate::source::Span;
use crate::syntax::ast::{self, Ident};
use crate::types::{Collection, Type};

pub(super) const BUILTINS: [&str; 27] = [
    "dice",
    "uniform",
    "chance",
    "min",
    "max",
    "sum",
    "count",
    "any",
    "all",
    "len",
    "replace",
    "list",
    "bag",
    "set",
    "subsets",
    "abs",
    "floor",
    "ceil",
    "draw",
    "deal",
    "reverse",
    "transpose",
    "highest",
    "lowest",
    "explode",
    "reroll",
    "binomial",
];

/// The arguments of a call that must look like `usage`.
pub(super) fn take<const N: usize>(
    arguments: Vec<Expr>,
    usage: &str,
    span: Span,
) -> Checked<[Expr; N]> {
    arguments.try_into().map_err(|given: Vec<_>| arity(usage, N, given.len(), span))
}

/// Says that a call has not the `wanted` number of arguments.
pub(super) fn arity(usage: &str, wanted: usize, given: usize, span: Span) -> Diagnostic {
    let (name, wanted) = (usage.split('(').next().unwrap_or(usage), counted(wanted, "argument"));
    Diagnostic::at(span, format!("`{name}` takes {wanted}, but this gives {given}"))
        .help(format!("write `{usage}`"))
}

impl Checker<'_> {
    pub(super) fn unknown_function(&self, Ident { name, span }: &Ident) -> Diagnostic {
        let own = self.file.functions.iter().map(|function| &*function.name.name);
        let remedy = match self.names.positions.contains_key(name) {
            true => Some(format!("`{name}` is a position: go there with `goto`")),
            false if ["pow", "power"].contains(&&**name) => {
                Some("write a power as `x^2`".to_owned())
            }
            false => suggest(name, own.chain(BUILTINS)),
        };
        Diagnostic::at(*span, format!("unknown function `{name}`")).maybe_help(remedy)
    }

    pub(super) fn builtin(
        &mut self,
        ident: &Ident,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Checked<Expr> {
        let name = &*ident.name;
        if !BUILTINS.contains(&name) {
            return Err(self.unknown_function(ident));
        }
        match (name, arguments) {
            ("explode", _) => return self.roll_again(Again::Explode, arguments, span),
            ("reroll", _) => return self.roll_again(Again::Reroll, arguments, span),
            ("sum", [only]) if let Some(selection) = self.selection(only)? => {
                return self.select(&selection, Some(span));
            }
            ("min" | "max", [ast::Expr { kind: ast::ExprKind::Keyed(pairs), .. }]) => {
                let operation = if name == "min" { Operation::Min } else { Operation::Max };
                return self.best_by((operation, name), pairs, span);
            }
            _ => {}
        }
        let arguments = self.exprs(arguments)?;
        let whole = |expr, what| expect(expr, &Type::Int, what);
        Ok(match name {
            "dice" => {
                let [count, sides] = take(arguments, "dice(count, sides)", span)?;
                let operands = vec![whole(count, "a count of dice")?, whole(sides, "the sides")?];
                self.roll(Roll::Dice, operands, Type::sequence(Collection::Bag, Type::Int), span)
            }
            "uniform" => {
                let ends: [_; 2] = take(arguments, "uniform(low, high)", span)?;
                let ends = ends.into_iter().map(|end| whole(end, "each end of `uniform`"));
                self.roll(Roll::Uniform, ends.collect::<Checked<_>>()?, Type::Int, span)
            }
            "chance" => {
                let [chance] = take(arguments, "chance(0.7)", span)?;
                let chance = convert(number(chance, "a chance")?, &Type::Fraction);
                self.roll(Roll::Chance, vec![chance], Type::Bool, span)
            }
            "binomial" => self.binomial(arguments, span)?,
            "draw" => self.draw(arguments, span)?,
            "deal" => self.deal(arguments, span)?,
            "min" => extreme(Operation::Min, name, arguments, span)?,
            "max" => extreme(Operation::Max, name, arguments, span)?,
            "replace" => replace(take(arguments, "replace(bag, old, new)", span)?, span)?,
            "abs" | "floor" | "ceil" => {
                let [operand] = take(arguments, &format!("{name}(x)"), span)?;
                let operand = number(operand, &format!("the argument of `{name}`"))?;
                match (name, operand.ty.clone()) {
                    ("abs", ty) => apply(Operation::Abs, vec![operand], ty, span),
                    (_, Type::Int) => Expr { span, ..operand },
                    ("floor", _) => apply(Operation::Floor, vec![operand], Type::Int, span),
                    _ => apply(Operation::Ceil, vec![operand], Type::Int, span),
                }
            }
            _ => {
                let [items] = take(arguments, &format!("{name}(items)"), span)?;
                self.of_sequence(name, items, span)?
            }
        })
    }

    /// A call of one of the functions that take a single sequence.
    fn of_sequence(&mut self, name: &str, items: Expr, span: Span) -> Checked<Expr> {
        let collection = match name {
            "count" | "any" | "all" => return self.of_truths(name, items, span),
            "bag" if matches!(items.ty, Type::Record(_)) => return self.record_as_bag(items),
            "list" => Some(Collection::List),
            "bag" => Some(Collection::Bag),
            "set" => Some(Collection::Set),
            _ => None,
        };
        if let Some(collection) = collection {
            let (items, item) = with_items_like(items, &[], &format!("`{name}`"))?;
            return Ok(Expr { span, ..convert(items, &Type::sequence(collection, item)) });
        }
        let (items, item) = items.into_sequence(&format!("`{name}`"))?;
        Ok(match name {
            "len" => apply(Operation::Len, vec![items], Type::Int, span),
            "subsets" => {
                let is_set = items.ty.collection() == Some(Collection::Set);
                let part =
                    Type::sequence(if is_set { Collection::Set } else { Collection::Bag }, item);
                let items = convert(items, &part);
                apply(Operation::Subsets, vec![items], Type::sequence(Collection::List, part), span)
            }
            "reverse" => {
                let ty = Type::sequence(Collection::List, item);
                let items = expect(items, &ty, "the argument of `reverse`")?;
                apply(Operation::Reverse, vec![items], ty, span)
            }
            "transpose" => {
                let is_list = |ty: &Type| ty.collection() == Some(Collection::List);
                if !is_list(&items.ty) || !is_list(&item) {
                    let message =
                        format!("`transpose` takes a list of lists, but this is {}", items.ty);
                    return Err(Diagnostic::at(items.span, message));
                }
                let ty = items.ty.clone();
                apply(Operation::Transpose, vec![items], ty, span)
            }
            _ => match numbers(items, name)? {
                // The sum of many dice has few outcomes, where their bag has many. But players who see the bag may learn
                // more of a secret number of dice or sides.
                Expr { kind: ExprKind::Roll(Roll::Dice, operands), label, .. }
                    if !self.file.has_secrets || operands.iter().all(is_constant) =>
                {
                    Expr {
                        // Only the label of a single draw suits the sum as well as the bag.
                        label: label.filter(|_| !operands.iter().any(|it| it.rolls)),
                        kind: ExprKind::Roll(Roll::Total, operands),
                        ty: item,
                        span,
                        rolls: true,
                    }
                }
                items => apply(Operation::Sum, vec![items], item, span),
            },
        })
    }

    /// `count`, `any` or `all`, each as a sum, so that every item is evaluated.
    fn of_truths(&mut self, name: &str, items: Expr, span: Span) -> Checked<Expr> {
        let (mut items, item) = with_items_like(items, &[], &format!("`{name}`"))?;
        if item != Type::Bool && item != Type::Nothing {
            let message = format!("`{name}` takes true/false values, but this is {}", items.ty);
            return Err(Diagnostic::at(items.span, message)
                .help(format!("write `{name}(x > 0 for x in ...)`; `len` gives the length")));
        }
        if name == "all" {
            let not = |truth| apply(Operation::Not, vec![truth], Type::Bool, span);
            items = match items.kind {
                ExprKind::Generate(clauses, body) => generate(clauses, not(*body), items.span),
                _ => {
                    let each = self.scope.declare(&"".into(), Type::Bool, false);
                    let body = not(local(each, Type::Bool, span));
                    generate(vec![Clause::For(each, items)], body, span)
                }
            };
        }
        let count = apply(Operation::Sum, vec![items], Type::Int, span);
        Ok(match name {
            "any" => apply(Operation::Greater, vec![count, int(0, span)], Type::Bool, span),
            "all" => apply(Operation::Equal, vec![count, int(0, span)], Type::Bool, span),
            _ => count,
        })
    }
}

/// `items`, if they are numbers.
pub(super) fn numbers(items: Expr, name: &str) -> Checked<Expr> {
    let item = items.ty.part(0);
    if item.is_number() {
        return Ok(items);
    }
    let remedy = (*item == Type::Bool).then(|| "`count` gives how many are true".to_owned());
    Err(Diagnostic::at(items.span, format!("`{name}` takes numbers, but this is {}", items.ty))
        .maybe_help(remedy))
}

pub(super) fn extreme(
    operation: Operation,
    name: &str,
    arguments: Vec<Expr>,
    span: Span,
) -> Checked<Expr> {
    let what = format!("each argument of `{name}`");
    let items = if arguments.len() < 2 {
        let [items] = take(arguments, &format!("{name}(items)` or `{name}(a, b)"), span)?;
        items
    } else {
        let each = arguments.into_iter().map(|argument| match is_ordered_sequence(&argument.ty) {
            true => Ok(argument),
            false => number(argument, &what),
        });
        list(each.collect::<Checked<_>>()?, &what, span)?
    };
    let (items, item) = items.into_sequence(&format!("`{name}` with one argument"))?;
    let items = if is_ordered_sequence(&item) { items } else { numbers(items, name)? };
    Ok(apply(operation, vec![items], item, span))
}

/// Whether this is a sequence of numbers, words or truths, or of such sequences. These have the
/// order of a dictionary.
fn is_ordered_sequence(ty: &Type) -> bool {
    let Type::Sequence(_, item) = ty else { return false };
    item.is_number() || matches!(**item, Type::Word(_) | Type::Bool) || is_ordered_sequence(item)
}

fn replace([bag, old, new]: [Expr; 3], span: Span) -> Checked<Expr> {
    let (bag, item) = with_items_like(bag, &[&old, &new], "`replace`")?;
    let ty = Type::sequence(Collection::Bag, item.clone());
    let bag = expect(bag, &ty, "the first argument of `replace`")?;
    Ok(apply(Operation::Replace, vec![bag, convert(old, &item), convert(new, &item)], ty, span))
}
