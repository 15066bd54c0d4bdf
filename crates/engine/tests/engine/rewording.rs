//! Declares the fields of a rules file in other ways, which change nothing of its game.

use std::ops::Range;

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The text between the bracket that opens at `open` and its partner, and the parts of that between its own commas.
fn bracketed(rules: &str, open: usize) -> (Range<usize>, Vec<&str>) {
    let (mut depth, mut start, mut parts) = (0, open + 1, Vec::new());
    for (at, letter) in rules[open..].char_indices().map(|(at, it)| (open + at, it)) {
        depth += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
        if depth == 0 || depth == 1 && letter == ',' {
            parts.extend(Some(rules[start..at].trim()).filter(|it| !it.is_empty()));
            start = at + 1;
        }
        if depth == 0 {
            return (open + 1..at, parts);
        }
    }
    panic!("a bracket is not closed");
}

/// Where the bracket opens after each of these `keywords` and a name.
fn lists_after(rules: &str, keywords: &[&str]) -> Vec<usize> {
    let opens = rules.match_indices('(').map(|it| it.0);
    let follows = |&open: &usize| {
        let before = rules[..open].trim_end_matches(is_in_word);
        before.len() < open
            && keywords
                .iter()
                .any(|it| before.strip_suffix(' ').is_some_and(|text| text.ends_with(it)))
    };
    opens.filter(follows).collect()
}

/// `rules` without comments, with each list after one of the `keywords` changed by `change`.
fn with_lists(rules: &str, keywords: &[&str], change: impl Fn(Vec<&str>) -> Vec<String>) -> String {
    let mut rules =
        String::from_iter(rules.lines().flat_map(|line| [line.split('#').next().unwrap(), "\n"]));
    for open in lists_after(&rules, keywords).into_iter().rev() {
        let (inside, parts) = bracketed(&rules, open);
        let changed = change(parts).join(", ");
        rules.replace_range(inside, &changed);
    }
    rules
}

pub fn reversed(rules: &str) -> String {
    with_lists(rules, &["position", "goto", "pass", "start"], |parts| {
        parts.into_iter().rev().map(String::from).collect()
    })
}

/// `rules` with the range of each whole number replaced by what `range` makes of its ends.
pub fn with_ranges(rules: &str, range: fn(&str, &str) -> String) -> String {
    let field = |text: &str| {
        let (name, ends) = text.split_once(": ").filter(|it| !it.1.contains(" of "))?;
        ends.split_once(" to ").map(|(low, high)| name.to_owned() + &range(low, high))
    };
    with_lists(rules, &["position"], |parts| {
        parts.into_iter().map(|it| field(it).unwrap_or(it.into())).collect()
    })
}

/// `rules` in which no two kinds of position have a field of the same name.
pub fn renamed(rules: &str) -> String {
    let mut rules = with_lists(rules, &[], |_| Vec::new());
    for (kind, open) in lists_after(&rules, &["position"]).into_iter().enumerate().rev() {
        let (fields, parts) = bracketed(&rules, open);
        let names = Vec::from_iter(parts.iter().map(|it| it.split(':').next().unwrap()));
        // A label may come before the body, with braces of its own.
        let mut is_quoted = false;
        let body = rules[fields.end..].find(|letter| {
            is_quoted ^= letter == '"';
            letter == '{' && !is_quoted
        });
        let whole = open..bracketed(&rules, fields.end + body.unwrap()).0.end;
        let mut text = String::new();
        for piece in rules[whole.clone()].split_inclusive(|it| !is_in_word(it)) {
            let word = piece.trim_end_matches(|it| !is_in_word(it));
            let is_field = names.contains(&word) && !text.ends_with('.') && !piece.ends_with('(');
            text += &if is_field { format!("own{kind}_{piece}") } else { piece.to_owned() };
        }
        rules.replace_range(whole, &text);
    }
    rules
}
