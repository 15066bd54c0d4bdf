//! The types of values.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// A name that an author chose.
pub type Name = Arc<str>;

/// A declared set of words.
#[derive(Debug, PartialEq, Eq)]
pub struct Words {
    /// The set's name.
    pub name: Name,
    /// The words. A word's value is its place here.
    pub words: Vec<Name>,
}

/// No two sets in a file share a name, and a type is hashed at every call that it is passed to.
impl Hash for Words {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

/// How a sequence treats order and repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Collection {
    /// Keeps the order given.
    List,
    /// Highest first.
    Bag,
    /// Lowest first, without repeats.
    Set,
}

/// A static type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// A 64-bit integer.
    Int,
    /// An exact fraction.
    Fraction,
    /// True or false.
    Bool,
    /// Quoted text.
    Text,
    /// One of a set of words.
    Word(Arc<Words>),
    /// Any number of items of one type.
    Sequence(Collection, Arc<Type>),
    /// A fixed number of parts.
    Tuple(Arc<[Type]>),
    /// Named parts, sorted by name.
    Record(Arc<[(Name, Type)]>),
    /// One item for each word of a set.
    Table(Arc<Words>, Arc<Type>),
    /// The items of `[]`. No value has this type, so it converts to every other.
    Nothing,
}

impl Type {
    /// A sequence of `item`s.
    pub fn sequence(collection: Collection, item: Self) -> Self {
        Self::Sequence(collection, Arc::new(item))
    }

    /// Whether this is an integer or a fraction.
    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int | Self::Fraction)
    }

    /// Whether a value of this type is made of other values.
    pub fn is_compound(&self) -> bool {
        matches!(self, Self::Sequence(..) | Self::Tuple(_) | Self::Record(_) | Self::Table(..))
    }

    /// The kind of sequence that this is.
    pub fn collection(&self) -> Option<Collection> {
        match self {
            Self::Sequence(collection, _) => Some(*collection),
            _ => None,
        }
    }

    /// The type of the part or item at `index` of a compound value.
    pub fn part(&self, index: usize) -> &Self {
        match self {
            Self::Sequence(_, item) | Self::Table(_, item) => item,
            Self::Tuple(parts) => &parts[index],
            Self::Record(parts) => &parts[index].1,
            _ => &Self::Nothing,
        }
    }

    /// The number of types that this one is made of, itself included.
    pub(crate) fn size(&self) -> usize {
        1 + match self {
            Self::Sequence(_, item) | Self::Table(_, item) => item.size(),
            Self::Tuple(parts) => parts.iter().map(Self::size).sum(),
            Self::Record(parts) => parts.iter().map(|(_, part)| part.size()).sum(),
            _ => 0,
        }
    }

    /// The type that both convert to unasked: an integer becomes a fraction and a list a bag, at
    /// any depth.
    pub(crate) fn join(&self, other: &Self) -> Option<Self> {
        use Collection::{Bag, List};
        Some(match (self, other) {
            _ if self == other => self.clone(),
            (Self::Nothing, known) | (known, Self::Nothing) => known.clone(),
            (Self::Int, Self::Fraction) | (Self::Fraction, Self::Int) => Self::Fraction,
            (Self::Sequence(left, a), Self::Sequence(right, b)) => match (left, right) {
                _ if left == right => Self::sequence(*left, a.join(b)?),
                (List, Bag) | (Bag, List) => Self::sequence(Bag, a.join(b)?),
                _ => return None,
            },
            (Self::Table(left, a), Self::Table(right, b)) if left == right => {
                Self::Table(left.clone(), Arc::new(a.join(b)?))
            }
            (Self::Tuple(a), Self::Tuple(b)) if a.len() == b.len() => {
                Self::Tuple(a.iter().zip(b.iter()).map(|(a, b)| a.join(b)).collect::<Option<_>>()?)
            }
            (Self::Record(a), Self::Record(b)) if a.len() == b.len() => {
                let parts = a.iter().zip(b.iter()).map(|((name, a), (other_name, b))| {
                    (name == other_name).then(|| Some((name.clone(), a.join(b)?)))?
                });
                Self::Record(parts.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    fn plural(&self) -> String {
        match self {
            Self::Int => "whole numbers".to_owned(),
            Self::Fraction => "fractions".to_owned(),
            Self::Bool => "true/false values".to_owned(),
            Self::Text => "texts".to_owned(),
            Self::Word(words) => format!("`{}` words", words.name),
            compound => {
                let singular = compound.to_string();
                let (noun, rest) = singular[2..].split_once(' ').unwrap_or((&singular[2..], ""));
                format!("{noun}s {rest}").trim_end().to_owned()
            }
        }
    }
}

impl fmt::Display for Collection {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::List => "list",
            Self::Bag => "bag",
            Self::Set => "set",
        })
    }
}

/// The type as a noun phrase, such as "a bag of whole numbers".
impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Int => write!(out, "a whole number"),
            Self::Fraction => write!(out, "a fraction"),
            Self::Bool => write!(out, "true or false"),
            Self::Text => write!(out, "a text"),
            Self::Word(words) => write!(out, "a word of `{}`", words.name),
            Self::Sequence(collection, item) if **item == Self::Nothing => {
                write!(out, "a {collection}")
            }
            Self::Sequence(collection, item) => write!(out, "a {collection} of {}", item.plural()),
            Self::Tuple(parts) => {
                let parts: Vec<_> = parts.iter().map(Self::to_string).collect();
                write!(out, "a tuple ({})", parts.join(", "))
            }
            Self::Record(parts) => {
                let names: Vec<_> = parts.iter().map(|(name, _)| &**name).collect();
                write!(out, "a record {{{}}}", names.join(", "))
            }
            Self::Table(words, item) => {
                write!(out, "a table of {} by `{}`", item.plural(), words.name)
            }
            Self::Nothing => write!(out, "a value"),
        }
    }
}
