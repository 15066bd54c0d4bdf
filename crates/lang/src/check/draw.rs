//! The built-in functions that draw from a sequence.

use super::builtin::take;
use super::expression::{convert, expect};
use super::{Checked, Checker};
use crate::program::{Expr, Roll};
use crate::source::Span;
use crate::types::{Collection, Type};

impl Checker<'_> {
    /// `draw(items)` or `draw(items, weights)`.
    pub(super) fn draw(&mut self, arguments: Vec<Expr>, span: Span) -> Checked<Expr> {
        const USAGE: &str = "draw(items)` or `draw(items, weights)";
        if arguments.len() < 2 {
            let [items] = take(arguments, USAGE, span)?;
            let (items, item) = items.into_sequence("`draw`")?;
            return Ok(self.roll(Roll::Item, vec![items], item, span));
        }
        let [items, weights] = take(arguments, USAGE, span)?;
        let (items, item) = items.into_sequence("`draw`")?;
        let list = |item| Type::sequence(Collection::List, item);
        let operands = vec![
            expect(items, &list(item.clone()), "the items of a weighted draw")?,
            expect(weights, &list(Type::Fraction), "the weights")?,
        ];
        Ok(self.roll(Roll::Weighted, operands, item, span))
    }

    /// `deal(count, cards)`.
    pub(super) fn deal(&mut self, arguments: Vec<Expr>, span: Span) -> Checked<Expr> {
        let [count, cards] = take(arguments, "deal(count, cards)", span)?;
        let count = expect(count, &Type::Int, "a count of cards")?;
        let (cards, card) = cards.into_sequence("`deal`")?;
        let bag = Type::sequence(Collection::Bag, card);
        Ok(self.roll(Roll::Deal, vec![count, convert(cards, &bag)], bag, span))
    }
}
