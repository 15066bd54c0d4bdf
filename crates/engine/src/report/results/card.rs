//! The results of `card`.

use serde::Serialize;

use super::status::Overall;
use crate::question::answer::Figure;
use crate::study;

/// A short strategy.
#[derive(Clone, Serialize)]
pub struct Card {
    /// Its text.
    pub strategy: String,
    /// The numerals in that.
    pub numbers: usize,
    /// Its value against the best reply.
    #[serde(flatten)]
    pub value: Figure,
    /// How much worse that is than best play.
    pub loss: Figure,
}

/// The best card that was found, and the shorter ones.
#[derive(Serialize)]
pub struct Cards {
    #[serde(flatten)]
    overall: Overall,
    /// The last of the `cards`.
    #[serde(flatten)]
    pub best: Card,
    /// The value of best play.
    pub optimum: Figure,
    /// Whether any two strategies differ in value.
    pub choices_matter: bool,
    /// The moves whose choices are left to the best strategy.
    pub left_to_best: Vec<String>,
    /// Each is longer and better than the one before.
    pub cards: Vec<Card>,
}

impl From<study::Cards> for Cards {
    fn from(
        study::Cards { cards, optimum, left_to_best, choices_matter, limit }: study::Cards,
    ) -> Self {
        let card = |study::Card { strategy, numbers, value, loss, .. }| Card {
            strategy,
            numbers,
            value,
            loss,
        };
        let cards = Vec::from_iter(cards.into_iter().map(card));
        let (overall, best) = (Overall::after(limit.as_slice()), cards[cards.len() - 1].clone());
        Self { overall, best, optimum, choices_matter, left_to_best, cards }
    }
}
