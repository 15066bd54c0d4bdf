//! The distributions of draws from a sequence. Hands are counted by multiset, never card by card.

use bestchance_lang::{FaultKind, outcomes};
use bestchance_solver::{Fraction, Ratio, fraction_bytes};
use dashu_int::UBig;

use super::tally::{Tally, ways_bytes};
use super::{Runtime, Served, fault};

/// Equal cards of a deck.
struct Pile {
    card: u64,
    copies: usize,
    taken: usize,
}

/// Takes `count` cards, as many as can be from each pile in turn.
fn take_first(piles: &mut [Pile], mut count: usize) {
    for pile in piles {
        pile.taken = pile.copies.min(count);
        count -= pile.taken;
    }
}

/// Moves on to the next hand, if there is one: the last card that can go to a later pile does.
fn take_next(piles: &mut [Pile]) -> bool {
    let (mut later, mut room) = (0, 0);
    for place in (0..piles.len()).rev() {
        if piles[place].taken > 0 && room > later {
            piles[place].taken -= 1;
            take_first(&mut piles[place + 1..], later + 1);
            return true;
        }
        later += piles[place].taken;
        room += piles[place].copies;
    }
    false
}

impl Runtime {
    pub(super) fn items(&mut self, sequence: u64, tally: &mut Tally) -> Served<()> {
        let length = self.heap.items(sequence).len();
        if length == 0 {
            return fault(FaultKind::BadDraw(1, 0));
        }
        let total = UBig::from(length);
        for place in 0..length {
            self.spend(8)?;
            tally.add(self.heap.items(sequence)[place], UBig::ONE, &total)?;
        }
        Ok(())
    }

    pub(super) fn weighted(&mut self, list: u64, weights: u64, tally: &mut Tally) -> Served<()> {
        let [length, given] = [list, weights].map(|each| self.heap.items(each).len());
        if length != given {
            return fault(FaultKind::UnevenWeights(length, given));
        }
        let weight =
            |this: &Self, place: usize| this.fractions.get(Ratio(this.heap.items(weights)[place]));
        let mut total = Fraction::ZERO;
        for place in 0..length {
            match weight(self, place) {
                own if own < Fraction::ZERO => {
                    return fault(FaultKind::NegativeWeight(Box::new(own)));
                }
                own => total += own,
            }
            self.spend(fraction_bytes(&total))?;
        }
        if total.is_zero() {
            return fault(FaultKind::NoWeight);
        }
        for place in 0..length {
            self.spend(fraction_bytes(&total))?;
            let share = weight(self, place) / &total;
            if !share.is_zero() {
                tally.add_chance(self.heap.items(list)[place], share)?;
            }
        }
        Ok(())
    }

    pub(super) fn hands(&mut self, count: i64, deck: u64, tally: &mut Tally) -> Served<()> {
        let cards = self.heap.items(deck);
        let size = cards.len();
        let Some(count) = usize::try_from(count).ok().filter(|&count| count <= size) else {
            return fault(FaultKind::BadDraw(count, size));
        };
        let mut account = self.budget().account();
        account.charge(size * size_of::<Pile>())?;
        let hands = outcomes::hands(count, cards);
        let pile = |equal: &[u64]| Pile { card: equal[0], copies: equal.len(), taken: 0 };
        let mut piles: Vec<_> = cards.chunk_by(|a, b| a == b).map(pile).collect();
        self.admit(hands)?;
        let deals = self.binomial(size, count)?;
        take_first(&mut piles, count);
        loop {
            self.spend(8 + piles.len())?;
            let (mark, mut ways) = (self.pending.len(), UBig::ONE);
            for pile in piles.iter().filter(|pile| pile.taken > 0) {
                ways *= self.binomial(pile.copies, pile.taken)?;
                (0..pile.taken).try_for_each(|_| self.push(&[pile.card]))?;
            }
            self.spend(ways_bytes(&deals))?;
            tally.add(self.finish_in_order(mark)?, ways, &deals)?;
            if !take_next(&mut piles) {
                return Ok(());
            }
        }
    }
}
