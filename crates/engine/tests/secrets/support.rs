//! Short ways to ask about rules with secrets.

use bestchance_engine::{
    Answer, Budget, BuiltIn, Failure, Family, Fraction, Loaded, Options, Question, SecretStrategy,
    Setting, Source,
};

pub fn rounded() -> Options {
    Options::default()
}

pub fn exact() -> Options {
    Options { exact: true, ..rounded() }
}

/// `rules` is a built-in game's name or a text. `settings` are spelled as after `-p`.
pub fn try_load(rules: &str, settings: &[&str]) -> Result<Loaded, Failure> {
    let source = BuiltIn::named(rules).map_or(Source::file("test.game", rules), BuiltIn::source);
    let settings = settings.iter().map(|text| Setting::parse("-p", text).unwrap());
    Ok(Family::of_rules(source, settings.collect()).load(&[], &Budget::unlimited())?)
}

pub fn load(rules: &str, settings: &[&str]) -> Loaded {
    try_load(rules, settings).unwrap_or_else(|it| panic!("{}\n{rules}", it.diagnostic))
}

pub fn strategy(rules: &str, settings: &[&str], options: Options) -> SecretStrategy {
    SecretStrategy::new(&load(rules, settings).program, options, &Budget::unlimited())
}

/// An empty `at` is the start.
pub fn question(program: &bestchance_engine::Program, at: &str) -> Question {
    Question::parse_or_start(program, (!at.is_empty()).then(|| Source::argument("at", at))).unwrap()
}

pub fn try_ask(rules: &str, at: &str, options: Options) -> Result<Answer, Failure> {
    let mut loaded = try_load(rules, &[])?;
    loaded.ask(&question(&loaded.program, at), options, &Budget::unlimited())
}

#[track_caller]
pub fn ask(rules: &str, at: &str, options: Options) -> Answer {
    try_ask(rules, at, options).unwrap_or_else(|it| panic!("{}\n{rules}", it.diagnostic))
}

#[track_caller]
pub fn refusal(rules: &str, at: &str) -> String {
    try_ask(rules, at, rounded()).map(|it| it.bounds).unwrap_err().diagnostic.to_string()
}

pub fn fraction(text: &str) -> Fraction {
    text.parse().unwrap()
}

#[track_caller]
pub fn assert_encloses(answer: &Answer, value: &Fraction) {
    let (lower, upper) = (answer.bounds.lower(), answer.bounds.upper());
    assert!(answer.bounds.contains(value), "{value} is not from {lower} to {upper}");
    assert!(upper - lower <= 1e-9 * lower.abs().max(1.0), "{lower} to {upper}");
}

/// The game has this `value`, as a fraction and between bounds.
#[track_caller]
pub fn assert_value(rules: &str, value: &str) {
    assert_eq!(ask(rules, "", exact()).exact, Some(fraction(value)), "{rules}");
    assert_encloses(&ask(rules, "", rounded()), &fraction(value));
}

pub const DOORS: &str = "
    position studio {
        let prize = d3 seen by nobody
        choose {
            pick(door in 1 to 3) {
                let opened = draw(set(1 to 3) - [door, prize])
                choose {
                    stay { if door == prize { win } else { lose } }
                    switch { if door != prize { win } else { lose } }
                }
            }
        }
    }
    start studio";

/// Liar's dice, in which the loser of a round gives up a die and begins the next. `SHOW` stands after a call.
pub const LIARS: &str = "
    players 2
    position round(own, other) {
        if own == 0 { lose }
        let mine = dice(own, 2) seen by me
        let yours = dice(other, 2) seen by you
        goto bidding(mine, yours, 0, 0)
    }
    position bidding(mine: bag[1 to 2] of 1 to 2, yours: bag[1 to 2] of 1 to 2, number, face) {
        choose {
            bid(n in 1 to len(mine) + len(yours), f in 1 to 2) if n > number or n == number and f > face {
                pass bidding(yours, mine, n, f)
            }
            call if number > 0 {
                SHOW
                if count(die == face for die in mine + yours) >= number { goto round(len(mine) - 1, len(yours)) }
                pass round(len(yours) - 1, len(mine))
            }
        }
    }
    start round(2, 2)";
