//! The duel with its default rules, from the lowest HP up.

use std::array;
use std::str::SplitWhitespace;

use super::larger;

/// For each attacking type, those on which it has double, half and no effect.
const CHART: [[&str; 4]; 18] = [
    ["normal", "", "rock steel", "ghost"],
    ["fire", "grass ice bug steel", "fire water rock dragon", ""],
    ["water", "fire ground rock", "water grass dragon", ""],
    ["electric", "water flying", "electric grass dragon", "ground"],
    ["grass", "water ground rock", "fire grass poison flying bug dragon steel", ""],
    ["ice", "grass ground flying dragon", "fire water ice steel", ""],
    ["fighting", "normal ice rock dark steel", "poison flying psychic bug fairy", "ghost"],
    ["poison", "grass fairy", "poison ground rock ghost", "steel"],
    ["ground", "fire electric poison rock steel", "grass bug", "flying"],
    ["flying", "grass fighting bug", "electric rock steel", ""],
    ["psychic", "fighting poison", "psychic steel", "dark"],
    ["bug", "grass psychic dark", "fire fighting poison flying ghost steel fairy", ""],
    ["rock", "fire ice flying bug", "fighting ground steel", ""],
    ["ghost", "psychic ghost", "dark", "normal"],
    ["dragon", "dragon", "steel", "fairy"],
    ["dark", "psychic ghost", "fighting dark fairy", ""],
    ["steel", "ice rock fairy", "fire water electric steel", ""],
    ["fairy", "fighting dragon dark", "fire poison steel", ""],
];

struct Fighter<'a> {
    hp: usize,
    /// Physical, then special. So is `defence`.
    attack: [usize; 2],
    defence: [usize; 2],
    speed: usize,
    types: Vec<&'a str>,
    moves: Vec<Move<'a>>,
}

struct Move<'a> {
    power: usize,
    accuracy: usize,
    element: &'a str,
    category: usize,
}

impl<'a> Fighter<'a> {
    fn read(words: &mut SplitWhitespace<'a>) -> Option<Self> {
        let number = |words: &mut SplitWhitespace| words.next()?.parse::<usize>().ok();
        let stats = (0..7).map(|_| number(words)).collect::<Option<Vec<_>>>()?;
        let types = words.take(stats[6]).collect();
        let read_move = |_| {
            let (power, accuracy, element) = (number(words)?, number(words)?, words.next()?);
            Some(Move { power, accuracy, element, category: (words.next()? == "special").into() })
        };
        let moves = (0..4).map(read_move).collect::<Option<_>>()?;
        let (attack, defence) = ([stats[1], stats[3]], [stats[2], stats[4]]);
        Some(Self { hp: stats[0], attack, defence, speed: stats[5], types, moves })
    }

    /// What each round costs.
    fn wear(&self) -> usize {
        (self.hp / 16).max(1)
    }

    fn attacks(&self, target: &Self) -> Attacks {
        Attacks(array::from_fn(|index| {
            let Move { power, accuracy, element, category } = self.moves[index];
            let mut divisor = 50 * target.defence[category];
            let mut damage = 22 * power * self.attack[category] + 2 * divisor;
            damage *= if self.types.contains(&element) { 3 } else { 2 };
            divisor *= 2;
            for defender in &target.types {
                damage *= twice_the_effect(element, defender);
                divisor *= 2;
            }
            let rolls = [17, 18, 19, 20].map(|roll| damage * roll / (divisor * 20));
            (accuracy as f64 / 100.0, rolls)
        }))
    }
}

fn twice_the_effect(attacker: &str, defender: &str) -> usize {
    let row = CHART.iter().find(|row| row[0] == attacker).expect("a known type");
    let column = row[1..].iter().position(|types| types.split(' ').any(|name| name == defender));
    column.map_or(2, |column| [4, 1, 0][column])
}

/// For each move, its chance to hit and its four equally likely amounts of damage.
struct Attacks([(f64, [usize; 4]); 4]);

impl Attacks {
    /// The attacker's chance with its best move against `hp`. `after` gives its chance by the HP
    /// that is left, which may be 0.
    #[inline(always)]
    fn best(&self, hp: usize, after: impl Fn(usize) -> f64) -> f64 {
        let miss = after(hp);
        self.0.iter().fold(0.0, |best, (accuracy, rolls)| {
            let [a, b, c, d] = rolls.map(|damage| after(hp.saturating_sub(damage)));
            larger(best, accuracy / 4.0 * ((a + b) + (c + d)) + (1.0 - accuracy) * miss)
        })
    }
}

/// The first fighter's chance to win, or nothing if `input` is not in the contest's format.
pub fn solve(input: &str) -> Option<f64> {
    let input = input.to_lowercase();
    let mut words = input.split_whitespace();
    let (first, second) = (Fighter::read(&mut words)?, Fighter::read(&mut words)?);
    Some(if first.speed >= second.speed {
        fight(&first, &second)
    } else {
        1.0 - fight(&second, &first)
    })
}

/// The chance of `fast`, which is no slower than `slow`. If wear fells both, the leader loses.
fn fight(fast: &Fighter, slow: &Fighter) -> f64 {
    let (fast_attacks, slow_attacks) = (fast.attacks(slow), slow.attacks(fast));
    let (fast_wear, slow_wear) = (fast.wear(), slow.wear());
    let is_tossed = fast.speed == slow.speed;
    let width = slow.hp + 1;
    // The chance of `slow` as a round begins, in a row for each HP of `fast`.
    let mut round = vec![0.0; (fast.hp + 1) * width];
    round[..width].fill(1.0);
    // The chance of `fast` in this row, once it has led.
    let mut fast_led = vec![1.0; width];
    // The chance of `slow` once it has led.
    let mut slow_led = if is_tossed { round.clone() } else { Vec::new() };

    for mine in 1..=fast.hp {
        for (theirs, chance) in (1..width).zip(&mut fast_led[1..]) {
            let worn = theirs.saturating_sub(slow_wear);
            let after = |left: usize| round[left.saturating_sub(fast_wear) * width + worn];
            *chance = 1.0 - slow_attacks.best(mine, after);
        }
        let row = mine * width;
        for theirs in 1..width {
            round[row + theirs] = 1.0 - fast_attacks.best(theirs, |left| fast_led[left]);
        }
        if is_tossed {
            let worn = mine.saturating_sub(fast_wear) * width;
            for theirs in 1..width {
                let after = |left: usize| {
                    if left > slow_wear { 1.0 - round[worn + left - slow_wear] } else { 1.0 }
                };
                slow_led[row + theirs] = 1.0 - fast_attacks.best(theirs, after);
                let leading = slow_attacks.best(mine, |left| slow_led[left * width + theirs]);
                round[row + theirs] = (round[row + theirs] + leading) / 2.0;
            }
        }
    }
    1.0 - round[round.len() - 1]
}
