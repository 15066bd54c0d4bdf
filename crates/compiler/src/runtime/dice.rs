//! The distributions of the built-in rolls. Dice are counted by multiset, never throw by throw.

use bestchance_lang::limits::saturated;
use bestchance_lang::program::Roll;
use bestchance_lang::{FaultKind, limits, outcomes};
use bestchance_solver::{Halt, Ratio};
use dashu_int::UBig;

use super::distribution::Subject;
use super::tally::Tally;
use super::{Runtime, Served, fault};

/// The number of integers in a draw from `low` to `high`.
pub(super) fn faces(low: i64, high: i64) -> Served<usize> {
    if low > high {
        fault(FaultKind::EmptyDraw(low, high))
    } else {
        outcomes::admit(outcomes::faces(low, high)).map_err(Halt::Fault)
    }
}

impl Runtime {
    pub(super) fn binomial(&mut self, n: usize, k: usize) -> Served<UBig> {
        (1..=k.min(n - k)).try_fold(UBig::ONE, |count, step| {
            self.spend(1 + step / 8)?;
            Ok(count * (n + 1 - step) / step)
        })
    }

    /// The distribution of `roll` with the operands `a` and `b`.
    pub(super) fn roll(&mut self, roll: Roll, a: u64, b: u64) -> Served {
        let subject = Subject::Roll(roll, a, b);
        if let Some(known) = self.memo.get(subject) {
            return Ok(known);
        }
        let mut tally = Tally::new(self.budget());
        match roll {
            Roll::Uniform => {
                self.listing = faces(a as i64, b as i64)?;
                let total = UBig::from(self.listing);
                for face in a as i64..=b as i64 {
                    self.spend(8)?;
                    tally.add(face as u64, UBig::ONE, &total)?;
                }
            }
            Roll::Chance => {
                for (truth, weight) in [(1, a), (0, self.complement(Ratio(a))?)] {
                    if weight != Ratio::ZERO.0 {
                        tally.add_chance(truth, self.fractions.get(Ratio(weight)))?;
                    }
                }
            }
            Roll::Item => self.items(a, &mut tally)?,
            Roll::Weighted => self.weighted(a, b, &mut tally)?,
            Roll::Deal => self.hands(a as i64, b, &mut tally)?,
            _ if (a as i64) < 0 => return fault(FaultKind::NegativeDice(a as i64)),
            _ if (b as i64) < 1 => return fault(FaultKind::EmptyDraw(1, b as i64)),
            _ => {
                // No dice may have any number of sides, as long as there is one.
                let sides = if a == 0 { 1 } else { saturated(b) };
                let count = if roll == Roll::Dice { Self::bags } else { Self::totals };
                count(self, saturated(a), sides, &mut tally)?;
            }
        }
        self.remember(subject, tally)
    }

    fn bags(&mut self, dice: usize, sides: usize, tally: &mut Tally) -> Served<()> {
        let bags = self.admit(outcomes::bags(dice as u64, sides as u64))?;
        if dice > limits::ITEMS || bags.saturating_mul(dice) > 16 * limits::ITEMS {
            return fault(FaultKind::TooLarge);
        }
        let mut account = self.budget().account();
        account.charge(8 * dice)?;
        let throws = UBig::from(sides).pow(dice);
        let mut bag = vec![1; dice];
        loop {
            let (mut orders, mut placed) = (UBig::ONE, 0);
            for equal in bag.chunk_by(|a, b| a == b) {
                placed += equal.len();
                orders *= self.binomial(placed, equal.len())?;
            }
            self.spend(8 + dice * dice.div_ceil(64))?;
            tally.add(self.heap.store(&bag)?, orders, &throws)?;
            // The next bag raises the last die that can rise, and puts the later ones back to 1.
            let ceiling = |die: usize| if die == 0 { sides as u64 } else { bag[die - 1] };
            let Some(die) = (0..dice).rfind(|&die| bag[die] < ceiling(die)) else { return Ok(()) };
            bag[die] += 1;
            bag[die + 1..].fill(1);
        }
    }

    fn totals(&mut self, dice: usize, sides: usize, tally: &mut Tally) -> Served<()> {
        let outcomes = self.admit(outcomes::totals(dice as u64, sides as u64))?;
        if dice > limits::ITEMS {
            return fault(FaultKind::TooLarge);
        }
        let count_bytes = size_of::<UBig>() + dice * sides.next_power_of_two().ilog2() as usize / 8;
        let mut account = self.budget().account();
        account.charge(outcomes.saturating_mul(2 * count_bytes))?;
        // `ways[i]` counts the throws whose total is `i` above the least.
        let mut ways = vec![UBig::ONE];
        for _ in 0..dice {
            let mut window = UBig::ZERO;
            let mut next = Vec::with_capacity(ways.len() + sides - 1);
            for above in 0..ways.len() + sides - 1 {
                self.spend(count_bytes / 8)?;
                window += ways.get(above).unwrap_or(&UBig::ZERO);
                window -= above.checked_sub(sides).map_or(&UBig::ZERO, |left| &ways[left]);
                next.push(window.clone());
            }
            ways = next;
        }
        let throws = UBig::from(sides).pow(dice);
        for (above, count) in ways.into_iter().enumerate() {
            self.spend(count_bytes)?;
            tally.add((dice + above) as u64, count, &throws)?;
        }
        Ok(())
    }
}
