//! Reads moves as people type them: `attack(stack=10)`, `attack 10`, `a 10`, `keep 665` or `large straight`.

use bestchance_lang::{Diagnostic, listing, suggest};

use crate::question::answer::Move;
use crate::report::wording::spoken;

/// Takes the first word or number off `text`, in lower case. Brackets, commas and quotes only
/// divide words.
pub(super) fn next_word(text: &mut &str) -> Option<String> {
    let divides = |letter: char| letter.is_whitespace() || "()[]{},:\"'".contains(letter);
    let rest = text.trim_start_matches(divides);
    // The name of an argument keeps its `=`, to be told from a value.
    let end = rest.find(|letter| divides(letter) || letter == '=').unwrap_or(rest.len());
    let (word, after) = rest.split_at(end);
    let after_sign = after.trim_start().strip_prefix('=');
    *text = after_sign.unwrap_or(after);
    (!rest.is_empty()).then(|| word.to_lowercase() + after_sign.map_or("", |_| "="))
}

pub(super) fn words(mut text: &str) -> Vec<String> {
    std::iter::from_fn(|| next_word(&mut text)).collect()
}

/// `words`, with each run of digits as single ones.
fn digits(words: Vec<String>) -> Vec<String> {
    let split = |word: String| match word.chars().all(|it| it.is_ascii_digit()) {
        true => word.chars().map(String::from).collect(),
        false => vec![word],
    };
    words.into_iter().flat_map(split).collect()
}

/// `words` with no gaps but those between numbers, so that `full house` is `full_house`.
fn run_together(words: &[String]) -> String {
    let mut text = String::new();
    for word in words {
        if text.ends_with(char::is_numeric) && !word.starts_with(char::is_alphabetic) {
            text.push(' ');
        }
        text.extend(word.chars().filter(|&letter| letter != '_'));
    }
    text
}

/// The place of the one of `moves` that `text` can mean.
pub(crate) fn find_move(text: &str, moves: &[Move]) -> Result<usize, Diagnostic> {
    let names = || moves.iter().map(|each| &*each.name);
    if let Some(place) = names().position(|name| name == text) {
        return Ok(place);
    }
    let given = words(text);
    let said = Vec::from_iter(moves.iter().map(spoken));
    if let [only] = Vec::from_iter((0..said.len()).filter(|&it| words(&said[it]) == given))[..] {
        return Ok(only);
    }
    let values = |words: &[String]| -> Vec<String> {
        words.iter().filter(|word| !word.ends_with('=')).cloned().collect()
    };
    let sorted = |mut words: Vec<String>| {
        words.sort();
        words
    };
    // Each reading is looser than the one before, and is tried only if that finds nothing.
    let fits = |looseness: usize, own: &[String], arguments: usize| {
        let (Some((head, rest)), [name, tail @ ..]) = (given.split_first(), own) else {
            return false;
        };
        let is_by_name = rest.iter().any(|word| word.ends_with('='));
        let is_same = if is_by_name { rest == tail } else { rest == values(tail) };
        let is_short = name.starts_with(head.as_str());
        match looseness {
            // A bare name does not ask for the move whose argument is empty.
            0 => name == head && is_same && (arguments == 0 || text.trim().to_lowercase() != *head),
            1 => name == head && rest.is_empty(),
            2 => is_short && (is_same || rest.is_empty()),
            3 => is_short && arguments == 1 && sorted(values(rest)) == sorted(values(tail)),
            4 => head.starts_with(char::is_alphabetic) && given == values(tail),
            5 => is_short && arguments == 1 && sorted(digits(values(rest))) == sorted(values(tail)),
            6 => run_together(&values(&given)) == run_together(&values(own)),
            _ => {
                // The arguments in words, or the start of them, with or without the move's name.
                let own = run_together(&values(tail));
                let begins = |typed: &[String]| match run_together(&values(typed)) {
                    typed if !typed.starts_with(char::is_alphabetic) => false,
                    typed if looseness == 7 => own == typed,
                    typed => own.starts_with(&typed),
                };
                begins(&given) || is_short && begins(rest)
            }
        }
    };
    let spelled: Vec<_> = names().map(words).collect();
    for looseness in 0..9 {
        let is_it = |&place: &usize| fits(looseness, &spelled[place], moves[place].arguments.len());
        match (0..spelled.len()).filter(is_it).collect::<Vec<_>>()[..] {
            [] => {}
            [only] => return Ok(only),
            ref several => {
                let names = listing(several.iter().map(|&it| &*moves[it].name), "or");
                let error = Diagnostic::new(format!("`{text}` can mean several moves"));
                return Err(error.note(format!("expected {names}")));
            }
        }
    }
    Err(Diagnostic::new(format!("`{text}` is not a legal move here"))
        .note(format!("expected {}", listing(said.iter().map(String::as_str), "or")))
        .maybe_help(suggest(text, names())))
}
