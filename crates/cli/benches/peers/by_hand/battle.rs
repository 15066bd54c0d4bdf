//! One throw of Risk dice.

/// `[attacking dice][defending dice][k]` is the chance that the defender loses `k` armies.
pub type Odds = [[[f64; 3]; 3]; 4];

pub fn odds() -> Odds {
    let mut odds = Odds::default();
    for (attacking, odds) in odds.iter_mut().enumerate().skip(1) {
        for (defending, odds) in odds.iter_mut().enumerate().skip(1) {
            let throws = 6_u32.pow((attacking + defending) as u32);
            let mut counts = [0; 3];
            for mut throw in 0..throws {
                let mut top_two = |dice| {
                    (0..dice).fold([0, 0], |[first, second], _| {
                        let die = throw % 6;
                        throw /= 6;
                        [die.max(first), die.min(first).max(second)]
                    })
                };
                let (attack, defence) = (top_two(attacking), top_two(defending));
                let pairs = 0..attacking.min(defending);
                counts[pairs.filter(|&pair| attack[pair] > defence[pair]).count()] += 1;
            }
            *odds = counts.map(|count| f64::from(count) / f64::from(throws));
        }
    }
    odds
}
