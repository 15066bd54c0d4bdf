//! Bags that are written by counts: `{6: 2, 1: 3}`, and records such as `{infantry: 4, tank: 2}`.

use super::expression::{
    apply, convert, expect, generate, index_at, int, list, literal, require_count,
};
use super::names::Meaning;
use super::operator::binary;
use super::{Checked, Checker};
use crate::diagnostic::{Diagnostic, suggest};
use crate::program::{Clause, Expr, LocalId, Operation};
use crate::source::Span;
use crate::syntax::ast::{self, Operator};
use crate::types::{Collection, Name, Type};
use crate::value::Value;

impl Checker<'_> {
    /// The bag of `{item: count, ...}`.
    pub(super) fn counts(&mut self, piles: &[[ast::Expr; 2]], span: Span) -> Checked<Expr> {
        let piles = piles.iter().map(|[item, count]| Ok([self.expr(item)?, self.expr(count)?]));
        let piles = piles.collect::<Checked<_>>()?;
        self.bag_of_piles(piles, span)
    }

    /// The bag of the words that name the parts of `value`, if that is a record. Any other value
    /// stays as it is.
    pub(super) fn record_as_bag(&mut self, value: Expr) -> Checked<Expr> {
        let (Type::Record(parts), span) = (value.ty.clone(), value.span) else { return Ok(value) };
        self.call_new_on(vec![value], span, |checker, _| {
            let pile =
                |(place, (name, _)): (usize, &(Name, Type))| match checker.names.values.get(name) {
                    Some(Meaning::Word(set, word)) => Ok([
                        literal(Value::Int(*word as i64), Type::Word(set.clone()), span),
                        index_at(checker.read(LocalId(0), span), place, span),
                    ]),
                    _ => {
                        let words = checker.file.words.iter().flat_map(|set| &set.words);
                        Err(Diagnostic::at(
                            span,
                            format!("this bag counts `{name}`, which is not a word"),
                        )
                        .help(format!("declare it, as in `words unit {{ {name} }}`"))
                        .maybe_help(suggest(name, words.map(|word| &*word.name))))
                    }
                };
            let piles = parts.iter().enumerate().map(pile).collect::<Checked<_>>()?;
            checker.bag_of_piles(piles, span)
        })
    }

    /// The bag with so many copies of each item.
    fn bag_of_piles(&mut self, piles: Vec<[Expr; 2]>, span: Span) -> Checked<Expr> {
        let pair = |[item, count]: [Expr; 2]| {
            let (count, span) = (expect(count, &Type::Int, "a count in a bag")?, item.span);
            let ty = Type::Tuple([item.ty.clone(), Type::Int].into());
            Ok(apply(Operation::Gather, vec![item, count], ty, span))
        };
        let piles =
            list(piles.into_iter().map(pair).collect::<Checked<_>>()?, "the items of a bag", span)?;
        let (pile, copy) = (self.temporary(piles.ty.part(0).clone()), self.temporary(Type::Int));
        let part = |place| index_at(self.read(pile, span), place, span);
        let count = require_count(|| part(1), "a bag cannot hold {} copies of an item", span)?;
        let copies = binary(Operator::To, int(1, span), count, span)?;
        let items =
            generate(vec![Clause::For(pile, piles), Clause::For(copy, copies)], part(0), span);
        let ty = Type::sequence(Collection::Bag, items.ty.part(0).clone());
        Ok(convert(items, &ty))
    }
}
