//! Damages the built-in rules at random. Whatever comes of it is a report or an answer, never a
//! panic. Set `MUTANTS` to try more than the usual number for each game.

use std::panic::catch_unwind;

use bestchance_engine::{
    BUILT_IN, Budget, BuiltIn, Cause, Diagnostic, Options, STACK_BYTES, SecretStrategy, Solution,
    Source, load,
};

use crate::support::start;

const MUTANTS: u64 = 1500;
/// Mutants that pass the checker cost far more, so only this share of that number is compiled.
const MUTANTS_PER_COMPILATION: u64 = 25;

/// At their own sizes these games only run into the time limit. Smaller ones get as far as an answer.
const SMALLER: [(&str, &str, &str); 5] = [
    ("liars_dice", "faces = 6", "faces = 3"),
    ("ur", "pieces = 2", "pieces = 1"),
    ("yahtzee", "turn(set(box)", "turn(set([ones])"),
    ("pig", "target = 100", "target = 12"),
    ("goofspiel", "cards = 5", "cards = 3"),
];
/// One mutant in this many keeps its size, so that limits are met too.
const FULL_SIZE_EVERY: u64 = 20;

const SPLICES: &str = "( ) [ ] { } , ; : . = == != < <= + - * / // % \" # \\ é 🎲 \u{202e} \n \
    0 1 -1 0.5 1e400 64 4097 9223372036854775807 -9223372036854775808 d0 0d6 d6 99d99 [] () true \
    if else for in not and or to of let fn return goto pass win lose draw end score choose \
    chooses wins start position param const require words table sides players goal bag list set \
    dice uniform chance min max sum count len replace subsets floor var += worth deal \
    reverse transpose";

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

/// Words, numbers and single other characters, each with the spaces after it.
fn pieces(text: &str) -> Vec<&str> {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    let (mut pieces, mut start, mut previous) = (Vec::new(), 0, ' ');
    for (at, c) in text.char_indices() {
        if at > 0 && c != ' ' && !(in_word(c) && in_word(previous)) {
            pieces.push(&text[start..at]);
            start = at;
        }
        previous = c;
    }
    pieces.push(&text[start..]);
    pieces
}

fn mutant(rules: &str, seed: u64) -> String {
    let code: Vec<_> = rules.lines().filter(|line| !line.starts_with('#')).collect();
    let code = code.join("\n");
    let splices: Vec<_> = SPLICES.split(' ').map(|splice| format!(" {splice} ")).collect();
    let mut random = Random(seed);
    let mut pieces = pieces(&code);
    for _ in 0..=random.below(2) {
        let (at, other) = (random.below(pieces.len()), random.below(pieces.len()));
        let splice = &splices[random.below(splices.len())];
        let end = pieces.len().min(at + 1 + random.below(12));
        match random.below(12) {
            0 => pieces[at] = "",
            1 => pieces[at..end].fill(""),
            2 => pieces.truncate(at + 1),
            3 => pieces.swap(at, other),
            4 => pieces.insert(at, splice),
            5 => drop(pieces.splice(other..other, pieces[at..end].to_vec())),
            6 | 7 => pieces[at] = splice,
            // A word for a word often gets past the parser.
            _ => {
                let is_word = |piece: &str| piece.trim().starts_with(char::is_alphanumeric);
                let all = pieces.iter().copied().chain(splices.iter().map(String::as_str));
                let words: Vec<_> = all.filter(|piece| is_word(piece)).collect();
                if let Some(piece) = pieces[at..].iter_mut().find(|piece| is_word(piece)) {
                    *piece = random.pick(&words);
                }
            }
        }
    }
    pieces.concat()
}

fn smaller(game: &BuiltIn) -> String {
    let Some((_, usual, small)) = SMALLER.iter().find(|(name, ..)| *name == game.name) else {
        return game.rules.to_owned();
    };
    assert!(game.rules.contains(usual), "{} has no `{usual}`", game.name);
    game.rules.replace(usual, small)
}

fn assert_readable(report: &Diagnostic) {
    let text = report.to_string();
    assert!(text.starts_with("error: ") && !report.message.is_empty(), "{text}");
    assert!(report.cause == Cause::Limit || report.location().is_some(), "no place: {text}");
}

/// Whether `rules` pass the checker. If they do and `compile` is set, they are also run briefly.
fn try_out(rules: &str, compile: bool) -> bool {
    let Ok(program) = load(&Source::file("mutant.game", rules), &[], &Budget::unlimited())
        .inspect_err(assert_readable)
    else {
        return false;
    };
    if compile {
        let budget = Budget::new(None, 16 << 20).with_polls(500);
        let answer = match program.has_secrets() {
            true => SecretStrategy::new(&program, Options::default(), &budget.with_polls(20_000))
                .ask(&start(&program)),
            false => Solution::new(&program, Options::default(), &budget)
                .map_err(Into::into)
                .and_then(|mut it| it.ask(&start(&program))),
        };
        match answer {
            Ok(answer) => assert!(answer.bounds.lower() <= answer.bounds.upper()),
            Err(failure) => assert_readable(&failure.diagnostic),
        }
    }
    true
}

#[test]
fn damaged_rules_never_cause_a_panic() {
    let mutants = std::env::var("MUTANTS").map_or(MUTANTS, |count| count.parse().unwrap());
    let run = move || {
        for game in BUILT_IN {
            let (smaller, mut accepted) = (smaller(game), 0);
            for seed in 0..mutants {
                let rules =
                    mutant(if seed % FULL_SIZE_EVERY == 0 { game.rules } else { &smaller }, seed);
                let compile = accepted < mutants / MUTANTS_PER_COMPILATION;
                let passed = catch_unwind(|| try_out(&rules, compile))
                    .unwrap_or_else(|_| panic!("{} with seed {seed}:\n{rules}", game.name));
                accepted += u64::from(passed);
            }
            let useful = mutants / 100..mutants / 2;
            assert!(useful.contains(&accepted), "{}: {accepted} mutants passed", game.name);
        }
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run).unwrap().join().unwrap();
}
