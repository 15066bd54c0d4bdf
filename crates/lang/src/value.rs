//! Values, and how they are shown to people.

use std::sync::Arc;

use bestchance_solver::Fraction;

use crate::types::{Collection, Name, Type};

/// A value of a known [`Type`]. Values of one type compare as the language orders them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// An integer. Also false (0) and true (1), and a word by its place in its set.
    Int(i64),
    /// A fraction, even one that is whole.
    Fraction(Arc<Fraction>),
    /// Text.
    Text(Name),
    /// The items of a sequence or a table, or the parts of a tuple or a record.
    Items(Arc<[Value]>),
}

/// A shown value is cut short once it has this many bytes.
const SHOWN_BYTES: usize = 2000;
/// The most numbers in a bag that is always shown one by one.
const LONGEST_HAND: usize = 12;

impl Value {
    /// The items of a `collection`, put in its order.
    pub fn collect(collection: Collection, mut items: Vec<Self>) -> Self {
        match collection {
            Collection::List => {}
            Collection::Bag => items.sort_by(|a, b| b.cmp(a)),
            Collection::Set => {
                items.sort();
                items.dedup();
            }
        }
        Self::Items(items.into())
    }

    /// The integer in a value whose type is an integer, true/false or a word.
    pub fn int(&self) -> i64 {
        match self {
            Self::Int(int) => *int,
            _ => unreachable!("the type checker has seen an integer here"),
        }
    }

    /// The number in a value whose type is an integer or a fraction.
    pub fn fraction(&self) -> Fraction {
        match self {
            Self::Fraction(fraction) => (**fraction).clone(),
            whole => Fraction::from(whole.int()),
        }
    }

    /// The text in a value of that type.
    pub fn text(&self) -> &str {
        match self {
            Self::Text(text) => text,
            _ => unreachable!("the type checker has seen a text here"),
        }
    }

    /// The items of a compound value. Other values have none.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::Items(items) => items,
            _ => &[],
        }
    }

    /// The value as users write it. A record with a `name` text is shown as that name.
    pub fn show(&self, ty: &Type) -> String {
        let mut out = String::new();
        self.write(ty, &mut out);
        out
    }

    /// As [`show`](Self::show), but a bag goes by its counts where those are shorter:
    /// `{infantry: 4, tank: 2}`. A hand of a few numbers stays a list.
    pub fn show_briefly(&self, ty: &Type) -> String {
        let listed = self.show(ty);
        let item = match ty {
            Type::Sequence(Collection::Bag, item) if matches!(**item, Type::Word(_)) => item,
            Type::Sequence(Collection::Bag, item)
                if **item == Type::Int && self.items().len() > LONGEST_HAND =>
            {
                item
            }
            _ => return listed,
        };
        let piles = self.items().chunk_by(|a, b| a == b).rev().take(SHOWN_BYTES);
        let piles =
            Vec::from_iter(piles.map(|pile| format!("{}: {}", pile[0].show(item), pile.len())));
        let counted = format!("{{{}}}", piles.join(", "));
        if counted.len() < listed.len() { counted } else { listed }
    }

    /// The `name` text of a record that has one.
    pub fn record_name(&self, ty: &Type) -> Option<&Self> {
        let Type::Record(parts) = ty else { return None };
        let index = parts.iter().position(|(name, ty)| &**name == "name" && *ty == Type::Text)?;
        self.items().get(index)
    }

    fn write(&self, ty: &Type, out: &mut String) {
        match (self, ty) {
            (Self::Int(int), Type::Bool) => out.push_str(if *int == 0 { "false" } else { "true" }),
            (Self::Int(int), Type::Word(words)) => out.push_str(&words.words[*int as usize]),
            (Self::Int(int), _) => out.push_str(&int.to_string()),
            (Self::Fraction(fraction), _) => out.push_str(&fraction.to_string()),
            (Self::Text(text), _) => write_text(text, out),
            (Self::Items(items), _) => match self.record_name(ty) {
                Some(name) => name.write(&Type::Text, out),
                None => write_items(items, ty, out),
            },
        }
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Int(i64::from(truth))
    }
}

impl From<Fraction> for Value {
    fn from(fraction: Fraction) -> Self {
        Self::Fraction(Arc::new(fraction))
    }
}

/// Whether a terminal would act on `letter`, or XML forbids it.
pub fn is_unprintable(letter: char) -> bool {
    let turns_text = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    letter.is_control() || turns_text || matches!(letter, '\u{fffe}' | '\u{ffff}')
}

/// Quotes text unless it reads back as one name. What cannot be printed is escaped.
fn write_text(text: &str, out: &mut String) {
    if crate::syntax::is_name(text) {
        return out.push_str(text);
    }
    for letter in serde_json::Value::from(text).to_string().chars() {
        match is_unprintable(letter) {
            true => out.push_str(&format!("\\u{:04x}", u32::from(letter))),
            false => out.push(letter),
        }
    }
}

fn write_items(items: &[Value], ty: &Type, out: &mut String) {
    let (open, close) = match ty {
        Type::Tuple(_) => ('(', ')'),
        Type::Sequence(Collection::List | Collection::Bag, _) => ('[', ']'),
        _ => ('{', '}'),
    };
    out.push(open);
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            out.push_str(", ");
        }
        if out.len() > SHOWN_BYTES {
            out.push_str("...");
            break;
        }
        match ty {
            Type::Record(parts) => out.extend([&parts[index].0, ": "]),
            Type::Table(words, _) => out.extend([&words.words[index], ": "]),
            _ => {}
        }
        item.write(ty.part(index), out);
    }
    out.push(close);
}
