//! Picking from a sequence: slices, `highest` and `lowest`, and `min` and `max` by a key.
//!
//! The first three become `[items[rank] for rank in first to last]`. The compiler knows that form,
//! and finds its sum over many dice without listing their bags.

use super::builtin::{arity, extreme, numbers};
use super::expression::{apply, convert, expect, generate, index, index_at, int, list};
use super::operator::binary;
use super::{Checked, Checker};
use crate::diagnostic::Diagnostic;
use crate::program::{Clause, Expr, LocalId, Operation};
use crate::source::Span;
use crate::syntax::ast::{self, Operator, Rank};
use crate::types::{Collection, Type};

/// An expression that picks some neighbouring items.
pub(super) struct Selection<'e> {
    items: &'e ast::Expr,
    ranks: Ranks<'e>,
    span: Span,
}

enum Ranks<'e> {
    /// The range of a slice.
    Between(&'e ast::Expr),
    /// So many from one end of the bag.
    Outermost(Rank, &'e ast::Expr),
}

impl Checker<'_> {
    /// The selection that is `written`, if it is one.
    pub(super) fn selection<'e>(&self, written: &'e ast::Expr) -> Checked<Option<Selection<'e>>> {
        let span = written.span;
        Ok(match &written.kind {
            ast::ExprKind::Index(pair) => {
                let is_range = matches!(pair[1].kind, ast::ExprKind::Binary(Operator::To, _));
                is_range.then(|| Selection {
                    items: &pair[0],
                    ranks: Ranks::Between(&pair[1]),
                    span,
                })
            }
            ast::ExprKind::Call(ident, arguments)
                if !self.names.functions.contains_key(&ident.name) =>
            {
                let rank = match &*ident.name {
                    "highest" => Rank::Highest,
                    "lowest" => Rank::Lowest,
                    _ => return Ok(None),
                };
                let [count, items] = &arguments[..] else {
                    return Err(arity(
                        &format!("{}(count, items)", ident.name),
                        2,
                        arguments.len(),
                        span,
                    ));
                };
                Some(Selection { items, ranks: Ranks::Outermost(rank, count), span })
            }
            _ => None,
        })
    }

    /// The items of `selection`, or their sum if that is written at `sum`.
    pub(super) fn select(&mut self, selection: &Selection, sum: Option<Span>) -> Checked<Expr> {
        let Selection { items, ranks: Ranks::Between(ranks) | Ranks::Outermost(_, ranks), span } =
            *selection;
        let named = match &items.kind {
            ast::ExprKind::Name(name) if !self.scope.is_hidden(name) => self.scope.find(name),
            _ => None,
        };
        match named {
            Some(id) => self.select_from(id, selection, sum),
            None => self.outline([items, ranks], sum.unwrap_or(span), |checker, out| {
                let mut items = checker.expr(items)?;
                if let (Ranks::Outermost(..), Type::Sequence(_, item)) =
                    (&selection.ranks, items.ty.clone())
                {
                    items = convert(items, &Type::Sequence(Collection::Bag, item));
                }
                let id = checker.keep(items, out);
                checker.select_from(id, selection, sum)
            }),
        }
    }

    fn select_from(
        &mut self,
        id: LocalId,
        selection: &Selection,
        sum: Option<Span>,
    ) -> Checked<Expr> {
        let (whole, span) = (self.read(id, selection.items.span), selection.span);
        let (picked, collection) = match selection.ranks {
            Ranks::Between(range) => {
                let collection = whole.ty.collection();
                let (whole, _) = whole.into_sequence("a slice")?;
                let range = self.expr(range)?;
                (self.items_at(whole, range, span)?, collection.unwrap_or(Collection::List))
            }
            Ranks::Outermost(rank, count) => {
                let name = if rank == Rank::Highest { "highest" } else { "lowest" };
                let count = self.expr(count)?;
                if count.ty.collection().is_some() {
                    return Err(Diagnostic::at(
                        count.span,
                        format!("`{name}` takes the count first"),
                    )
                    .help(format!("write `{name}(3, dice(4, 6))`")));
                } else if whole.ty == Type::Int {
                    return Err(Diagnostic::at(
                        whole.span,
                        format!("`{name}` needs the single dice, but this is one number"),
                    )
                    .help(format!("`4d6` is a sum: write `{name}(3, dice(4, 6))`")));
                }
                whole.into_sequence(&format!("`{name}`"))?;
                let count = expect(count, &Type::Int, "a count of items")?;
                (self.outermost(id, rank, count, span)?, Collection::Bag)
            }
        };
        let item = picked.ty.part(0).clone();
        Ok(match sum {
            Some(span) => apply(Operation::Sum, vec![numbers(picked, "sum")?], item, span),
            None => convert(picked, &Type::sequence(collection, item)),
        })
    }

    /// The list of the `count` highest or lowest items of the sequence `id`, or of all that it has.
    pub(super) fn outermost(
        &mut self,
        id: LocalId,
        rank: Rank,
        count: Expr,
        span: Span,
    ) -> Checked<Expr> {
        let length = || apply(Operation::Len, vec![self.read(id, span)], Type::Int, span);
        let of = |operation, a, b| {
            Ok::<_, Diagnostic>(apply(
                operation,
                vec![list(vec![a, b], "", span)?],
                Type::Int,
                span,
            ))
        };
        let count = of(Operation::Min, of(Operation::Max, count, int(0, span))?, length())?;
        let less = |a, b| binary(Operator::Subtract, a, b, span);
        let (first, end) = match rank {
            Rank::Highest => (int(0, span), count),
            Rank::Lowest => (less(length(), count)?, length()),
        };
        let range = binary(Operator::To, first, less(end, int(1, span))?, span)?;
        let (whole, item) = self.read(id, span).into_sequence("this")?;
        self.items_at(convert(whole, &Type::sequence(Collection::Bag, item)), range, span)
    }

    fn items_at(&mut self, whole: Expr, places: Expr, span: Span) -> Checked<Expr> {
        let place = self.temporary(Type::Int);
        let item = index(whole, self.read(place, span), span)?;
        Ok(generate(vec![Clause::For(place, places)], item, span))
    }

    /// The first item whose key is the `Min` or `Max`, from a generator of `pairs` of those two.
    pub(super) fn best_by(
        &mut self,
        (operation, name): (Operation, &str),
        pairs: &ast::Expr,
        span: Span,
    ) -> Checked<Expr> {
        self.outline([pairs], span, |checker, out| {
            let key_span = pairs
                .kind
                .operands()
                .last()
                .and_then(|pair| pair.kind.operands().pop())
                .map_or(span, |key| key.span);
            let pairs = checker.expr(pairs)?;
            let (pair, pairs) =
                (checker.temporary(pairs.ty.part(0).clone()), checker.keep(pairs, out));
            let each = |checker: &Self| Clause::For(pair, checker.read(pairs, span));
            let part = |checker: &Self, place| index_at(checker.read(pair, span), place, span);
            let keys = generate(vec![each(checker)], part(checker, 1), key_span);
            let best = checker.keep(extreme(operation, name, vec![keys], span)?, out);
            let is_best =
                binary(Operator::Equal, part(checker, 1), checker.read(best, span), span)?;
            index(
                generate(vec![each(checker), Clause::If(is_best)], part(checker, 0), span),
                int(0, span),
                span,
            )
        })
    }
}
