//! The terms that a card may speak of: fields, rolls that are seen, their sums and differences, and the user's expressions.

use bestchance_lang::program::{Field, Local, LocalId, Position};
use bestchance_lang::{Collection, Diagnostic, Expression, Type, Value};
use bestchance_solver::Halt;

/// The most items of a list that are terms, and the most terms whose sums and differences are.
const MOST_ITEMS: usize = 6;
const MOST_PAIRED: usize = 6;
/// The most words of one set that are terms.
const MOST_WORDS: usize = 16;

/// What is read of a value.
#[derive(Clone, Copy)]
enum Reading {
    Whole,
    Is(i64),
    Length,
    Total,
    Least,
    Greatest,
    Item(usize),
}

#[derive(Clone, Copy)]
enum Origin {
    Local(LocalId, Reading),
    /// The user's expression at this place.
    Given(usize),
    /// An earlier term, plus another times this sign.
    Pair(usize, usize, i64),
}

/// A whole number or a truth that is known at a choice.
#[derive(Clone)]
pub(super) struct Term {
    pub text: String,
    /// Whether the text needs no brackets as an operand.
    is_primary: bool,
    pub is_truth: bool,
    origin: Origin,
}

/// An expression that the user has named, with its text.
pub(super) type Given = (String, Expression);

impl Term {
    /// Its text as an operand.
    pub fn operand(&self) -> String {
        if self.is_primary { self.text.clone() } else { format!("({})", self.text) }
    }

    /// Its text on the left of a comparison.
    pub fn side(&self) -> String {
        if self.parts().is_some() { self.text.clone() } else { self.operand() }
    }

    /// The places of the two terms that it is the sum or the difference of.
    pub fn parts(&self) -> Option<[usize; 2]> {
        if let Origin::Pair(first, second, _) = self.origin { Some([first, second]) } else { None }
    }
}

/// The terms of a `local`, which is this `field` if it is one.
fn of_local(id: LocalId, Local { name, ty, .. }: &Local, field: Option<&Field>) -> Vec<Term> {
    let term = |text: String, reading| Term {
        text,
        is_primary: !matches!(reading, Reading::Is(_)),
        is_truth: matches!(reading, Reading::Is(_)) || *ty == Type::Bool,
        origin: Origin::Local(id, reading),
    };
    match (ty, ty.collection()) {
        (Type::Int | Type::Bool, _) => vec![term(name.to_string(), Reading::Whole)],
        (Type::Word(set), _) => {
            let words = (0..).zip(set.words.iter().take(MOST_WORDS));
            words
                .map(|(number, word)| term(format!("{name} == {word}"), Reading::Is(number)))
                .collect()
        }
        (_, Some(collection)) => {
            let length = field.and_then(|it| it.length.filter(|_| it.shortest.is_none()));
            let mut terms = Vec::from_iter(
                length.is_none().then(|| term(format!("len({name})"), Reading::Length)),
            );
            if *ty.part(0) == Type::Int {
                terms.push(term(format!("sum({name})"), Reading::Total));
                if length > Some(1) {
                    terms.push(term(format!("max({name})"), Reading::Greatest));
                    terms.push(term(format!("min({name})"), Reading::Least));
                }
                let length = length.filter(|&it| it <= MOST_ITEMS).unwrap_or(0);
                // The ends of a bag are its `max` and its `min`.
                let inner = if collection == Collection::Bag {
                    1..length.saturating_sub(1)
                } else {
                    0..length
                };
                terms.extend(
                    inner.map(|place| term(format!("{name}[{place}]"), Reading::Item(place))),
                );
            }
            terms
        }
        _ => Vec::new(),
    }
}

/// The terms of the locals `in_view`, and of those `given` expressions that have a value at `position`.
pub(super) fn terms<'a>(
    in_view: impl Iterator<Item = (LocalId, &'a Local, Option<&'a Field>)>,
    given: &mut [Given],
    position: &Position,
) -> Result<Vec<Term>, Halt<Diagnostic>> {
    let mut terms = Vec::new();
    for (place, (text, expression)) in given.iter_mut().enumerate() {
        if let Some((_, ty)) = expression.within_turn(position, None)? {
            if !matches!(ty, Type::Int | Type::Bool) {
                let message =
                    format!("a card can use whole numbers and truths, and `{text}` is {ty}");
                return Err(Halt::Fault(Diagnostic::new(message)));
            }
            let (is_truth, is_primary) =
                (*ty == Type::Bool, text.chars().all(char::is_alphanumeric));
            terms.push(Term {
                text: text.clone(),
                is_primary,
                is_truth,
                origin: Origin::Given(place),
            });
        }
    }
    terms.extend(in_view.flat_map(|(id, local, field)| of_local(id, local, field)));
    let paired =
        Vec::from_iter((0..terms.len()).filter(|&it| !terms[it].is_truth).take(MOST_PAIRED));
    for (place, &second) in paired.iter().enumerate() {
        for &first in &paired[..place] {
            let [a, b] = [first, second].map(|it| terms[it].operand());
            let pairs = [
                (format!("{a} + {b}"), (first, second, 1)),
                (format!("{b} - {a}"), (second, first, -1)),
            ];
            terms.extend(pairs.map(|(text, (first, second, sign))| Term {
                text,
                is_primary: false,
                is_truth: false,
                origin: Origin::Pair(first, second, sign),
            }));
        }
    }
    Ok(terms)
}

/// The value of each of the `terms` at a choice of `position` that has `seen` these locals.
pub(super) fn values(
    terms: &[Term],
    given: &mut [Given],
    (position, seen): (&Position, &[(LocalId, Value)]),
) -> Result<Vec<i64>, Halt<Diagnostic>> {
    let mut values = Vec::<i64>::with_capacity(terms.len());
    for term in terms {
        values.push(match term.origin {
            Origin::Given(place) => given[place].1.at(position, true)?.0.int(),
            Origin::Pair(first, second, sign) => {
                values[first].saturating_add(values[second].saturating_mul(sign))
            }
            Origin::Local(id, reading) => {
                let among_seen = || seen.iter().find(|it| it.0 == id).map(|it| &it.1);
                let value =
                    position.fields.get(id.0).or_else(among_seen).expect("a term is in view");
                let items = || value.items().iter().map(Value::int);
                match reading {
                    Reading::Whole => value.int(),
                    Reading::Is(word) => (value.int() == word).into(),
                    Reading::Length => value.items().len() as i64,
                    Reading::Total => items().fold(0, i64::saturating_add),
                    Reading::Least => items().min().unwrap_or(0),
                    Reading::Greatest => items().max().unwrap_or(0),
                    Reading::Item(place) => value.items()[place].int(),
                }
            }
        });
    }
    Ok(values)
}
