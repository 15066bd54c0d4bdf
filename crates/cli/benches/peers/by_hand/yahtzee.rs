//! Solitaire Yahtzee with the forced joker, from the full card back.
//!
//! Only the cards that play can reach are solved. Within a turn, dice are thrown and given up one
//! at a time, so a throw costs a few steps for each of the 462 hands of up to five dice.

use std::array;

use super::larger;

const BOXES: usize = 13;
const YAHTZEE: usize = 12;
const UPPER_BOXES: usize = 0b11_1111;
const ALL_BOXES: usize = (1 << BOXES) - 1;
/// The upper total that earns the bonus. Greater totals count as this.
const PAR: usize = 63;

const HANDS: usize = 462;
/// Hands are numbered by size, and those from here on have five dice.
const FIRST_FULL: usize = 210;

/// How many dice show each face.
type Hand = [usize; 6];

/// A value for each hand. The length lets a mask stand in for a bounds check.
type Values = [f64; 512];

struct Dice {
    /// For each hand that is not full, the hands with one more die.
    grown: Vec<[u16; 6]>,
    /// Each hand, with the hands that have one die fewer. Small hands come first, and then those
    /// with few different faces, so that the length of the list is easy to predict.
    shrunk: Vec<(usize, Vec<u16>)>,
    /// For each box, what each full hand scores there without a joker.
    points: [Vec<u8>; BOXES],
    /// For each face, the hand of five such dice.
    yahtzees: [usize; 6],
}

impl Dice {
    fn new() -> Self {
        let mut hands = vec![[0; 6]];
        let (mut grown, mut shrunk) = (Vec::new(), vec![Vec::new(); HANDS]);
        for hand in 0..FIRST_FULL {
            grown.push(array::from_fn(|face| {
                let mut next: Hand = hands[hand];
                next[face] += 1;
                let index = hands.iter().position(|&known| known == next).unwrap_or_else(|| {
                    hands.push(next);
                    hands.len() - 1
                });
                shrunk[index].push(hand as u16);
                index as u16
            }));
        }
        let points = array::from_fn(|slot| {
            hands[FIRST_FULL..].iter().map(|hand| points(hand, slot, false) as u8).collect()
        });
        let yahtzees = array::from_fn(|face| {
            hands.iter().position(|hand| hand[face] == 5).expect("every hand is listed")
        });
        let mut shrunk: Vec<_> = shrunk.into_iter().enumerate().collect();
        shrunk.sort_by_key(|(hand, parts)| (hands[*hand].iter().sum::<usize>(), parts.len()));
        Self { grown, shrunk, points, yahtzees }
    }

    /// Values each smaller hand by throwing the dice that it lacks.
    fn throw(&self, values: &mut Values) {
        for (hand, grown) in self.grown.iter().enumerate().rev() {
            let [a, b, c, d, e, f] = grown.map(|next| values[usize::from(next) % 512]);
            values[hand] = ((a + b) + (c + d) + (e + f)) * (1.0 / 6.0);
        }
    }

    /// Values each hand by the best part of it to keep.
    fn keep(&self, values: &mut Values) {
        for (hand, shrunk) in &self.shrunk {
            let parts = shrunk.iter().map(|&part| values[usize::from(part) % 512]);
            values[hand % 512] = parts.fold(values[hand % 512], larger);
        }
    }
}

fn points(hand: &Hand, slot: usize, is_joker: bool) -> usize {
    let total = (1..).zip(hand).map(|(face, count)| face * count).sum();
    let alike = |least| hand.iter().any(|&count| count >= least);
    let straight = |length| hand.windows(length).any(|faces| !faces.contains(&0));
    match slot {
        0..6 => (slot + 1) * hand[slot],
        6 if alike(3) => total,
        7 if alike(4) => total,
        8 if is_joker || (hand.contains(&3) && hand.contains(&2)) => 25,
        9 if is_joker || straight(4) => 30,
        10 if is_joker || straight(5) => 40,
        11 => total,
        YAHTZEE if alike(5) => 50,
        _ => 0,
    }
}

#[derive(Clone, Copy)]
struct Card {
    /// A bit for each box.
    filled: usize,
    upper: usize,
    has_fifty: bool,
}

impl Card {
    fn index(self) -> usize {
        (self.filled * 2 + usize::from(self.has_fifty)) * (PAR + 1) + self.upper
    }

    /// What writing `points` in a box earns, now and in later turns.
    fn write(self, slot: usize, points: usize, to_come: &[f64]) -> f64 {
        let upper = if slot < 6 { (self.upper + points).min(PAR) } else { self.upper };
        let bonus = if self.upper < PAR && upper == PAR { 35 } else { 0 };
        let has_fifty = self.has_fifty || (slot == YAHTZEE && points > 0);
        let next = Self { filled: self.filled | 1 << slot, upper, has_fifty };
        (points + bonus) as f64 + to_come[next.index()]
    }

    /// Values each full hand by its best box.
    fn score(self, dice: &Dice, to_come: &[f64], values: &mut Values) {
        let open = ALL_BOXES & !self.filled;
        let slots = |boxes: usize| (0..BOXES).filter(move |slot| boxes >> slot & 1 == 1);
        values[FIRST_FULL..HANDS].fill(0.0);
        let mut earned = [0.0; 256];
        for slot in slots(open) {
            match slot {
                0..6 => (0..=5)
                    .map(|count| count * (slot + 1))
                    .for_each(|points| earned[points] = self.write(slot, points, to_come)),
                YAHTZEE => [0, 50]
                    .into_iter()
                    .for_each(|points| earned[points] = self.write(slot, points, to_come)),
                _ => {
                    let later = self.write(slot, 0, to_come);
                    (0..=40_u8)
                        .for_each(|points| earned[usize::from(points)] = later + f64::from(points));
                }
            }
            for (value, &points) in values[FIRST_FULL..].iter_mut().zip(&dice.points[slot]) {
                *value = larger(*value, earned[usize::from(points)]);
            }
        }
        if open >> YAHTZEE == 1 {
            return;
        }
        // A joker goes in its own upper box, or else in a lower box, or else anywhere.
        for (face, &index) in dice.yahtzees.iter().enumerate() {
            let hand = array::from_fn(|other| if other == face { 5 } else { 0 });
            let allowed =
                [open & 1 << face, open & !UPPER_BOXES].into_iter().find(|&boxes| boxes != 0);
            let earnings = slots(allowed.unwrap_or(open))
                .map(|slot| self.write(slot, points(&hand, slot, true), to_come));
            values[index] = earnings.fold(0.0, larger) + if self.has_fifty { 100.0 } else { 0.0 };
        }
    }
}

/// For each set of upper boxes, a bit for each total that they can have.
fn upper_totals() -> [u64; UPPER_BOXES + 1] {
    let mut totals = [0; UPPER_BOXES + 1];
    totals[0] = 1;
    for boxes in 1..=UPPER_BOXES {
        let face = boxes.trailing_zeros() as usize + 1;
        let others = totals[boxes & (boxes - 1)];
        for total in (0..=PAR).filter(|total| others >> total & 1 == 1) {
            for count in 0..=5 {
                totals[boxes] |= 1 << (total + count * face).min(PAR);
            }
        }
    }
    totals
}

pub fn solve() -> f64 {
    let (dice, totals) = (Dice::new(), upper_totals());
    let mut to_come = vec![0.0; (ALL_BOXES + 1) * 2 * (PAR + 1)];
    let mut values = [0.0; 512];
    for filled in (0..ALL_BOXES).rev() {
        for upper in (0..=PAR).filter(|upper| totals[filled & UPPER_BOXES] >> upper & 1 == 1) {
            for &has_fifty in &[false, true][..=filled >> YAHTZEE] {
                let card = Card { filled, upper, has_fifty };
                card.score(&dice, &to_come, &mut values);
                for _ in 0..2 {
                    dice.throw(&mut values);
                    dice.keep(&mut values);
                }
                dice.throw(&mut values);
                to_come[card.index()] = values[0];
            }
        }
    }
    to_come[0]
}
