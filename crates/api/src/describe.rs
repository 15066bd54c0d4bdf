//! Describes parameters and fields, so that the page can make forms for them.

use bestchance_engine::prism::{Blanks, PROPERTIES_FILE, PROPERTY};
use bestchance_engine::{
    Fraction, Names, Outline, Player, Players, Program, Question, Source, Type, Value as Datum,
};
use serde::Serialize;
use serde_json::Value;

use crate::request::Game;

/// The most boxes and options in the form of one parameter, and of all together. Types and values
/// share their parts, so a short text can hold more than a page could show.
const MOST_EACH: usize = 5_000;
const MOST_IN_ALL: usize = 50_000;

/// A parameter. One that is too large has no type or value.
#[derive(Clone, Serialize)]
pub struct Parameter {
    pub name: String,
    comment: Option<String>,
    r#type: Option<Shape>,
    pub value: Option<Value>,
}

/// A type, as far as its form depends on it.
#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Shape {
    Integer,
    Fraction,
    Bool,
    Text,
    /// A text of several lines.
    Lines,
    /// A text, which is often one of these.
    Suggested {
        texts: Vec<String>,
    },
    Word {
        words: Vec<String>,
    },
    Sequence {
        item: Box<Shape>,
    },
    Tuple {
        items: Vec<Shape>,
    },
    Record {
        parts: Vec<Part>,
    },
}

#[derive(Clone, Serialize)]
struct Part {
    name: String,
    r#type: Shape,
}

/// A kind of position.
#[derive(Serialize)]
pub struct Kind {
    name: String,
    fields: Vec<Field>,
}

/// What a field can hold. Numbers are strings.
#[derive(Serialize)]
struct Field {
    name: String,
    sequence: bool,
    length: Option<usize>,
    range: Option<[String; 2]>,
    words: Option<Vec<String>>,
}

/// A position by the items of each field, and what has been seen in its turn.
#[derive(Serialize)]
pub struct Place {
    name: String,
    fields: Vec<Vec<String>>,
    seen: Vec<Seen>,
}

#[derive(Serialize)]
struct Seen {
    name: String,
    value: String,
}

pub fn parameters(program: &Program) -> Vec<Parameter> {
    let outline = Outline::of(&program.source);
    let mut left = MOST_IN_ALL;
    let each = program.parameters.iter().map(|parameter| {
        let allowed = left.min(MOST_EACH);
        let mut form = Form { outline: &outline, room: allowed };
        let (r#type, value) =
            form.ty(&parameter.ty).zip(form.value(&parameter.value, &parameter.ty)).unzip();
        left -= allowed - form.room;
        let comment = outline.comment(&parameter.name).map(|it| it.to_string());
        Parameter { name: parameter.name.to_string(), comment, r#type, value }
    });
    each.collect()
}

/// What must be given for a PRISM model: its property, any file of them, and its open constants. All are blank at first.
pub fn blanks(Blanks { properties, has_file, constants }: Blanks) -> Vec<Parameter> {
    let blank = |name: &str, comment: Option<&str>, shape| Parameter {
        name: name.to_owned(),
        comment: comment.map(str::to_owned),
        r#type: Some(shape),
        value: Some("".into()),
    };
    let example = r#"As in `Pmax=? [ F "done" ]`. Open takes a file of them too."#;
    let property = match properties.is_empty() {
        true => blank(PROPERTY, Some(example), Shape::Text),
        false => blank(PROPERTY, None, Shape::Suggested { texts: properties }),
    };
    let file = has_file.then(|| blank(PROPERTIES_FILE, None, Shape::Lines));
    let constants = constants.iter().take(MOST_EACH).map(|(name, ty)| match ty {
        Type::Int => blank(name, None, Shape::Integer),
        Type::Bool => blank(
            name,
            None,
            Shape::Suggested { texts: ["true", "false"].map(str::to_owned).into() },
        ),
        _ => blank(name, None, Shape::Fraction),
    });
    [property].into_iter().chain(constants).chain(file).collect()
}

/// The `blanks` of a model, with the values that `game` gives them.
pub fn filled(blanks: Vec<Parameter>, game: &Game) -> Vec<Parameter> {
    let fill = |it: Parameter| Parameter {
        value: game.parameters().get(&it.name).cloned().or(it.value),
        ..it
    };
    blanks.into_iter().map(fill).collect()
}

/// What the one or two players are called.
pub fn players(program: &Program, names: &Names) -> Vec<String> {
    let count = if program.players == Players::One { 1 } else { 2 };
    [Player::First, Player::Second][..count].iter().map(|it| names.player(*it).to_owned()).collect()
}

pub fn positions(program: &Program) -> Vec<Kind> {
    const MOST_FIELDS: usize = 2_000;
    const MOST_WORDS: usize = 100;
    let mut fields = 0;
    let shown = program.rules.iter().take_while(|rule| {
        fields += 1 + rule.fields.len();
        fields <= MOST_FIELDS
    });
    let each = shown.map(|rule| {
        let fields = rule.fields.iter().map(|field| {
            let item = if field.ty.is_compound() { field.ty.part(0) } else { &field.ty };
            let words = field.range.filter(|_| !item.is_number()).map(|(low, high)| {
                (low..=high).take(MOST_WORDS).map(|it| Datum::Int(it).show(item)).collect()
            });
            Field {
                name: field.name.to_string(),
                sequence: field.ty.is_compound(),
                length: field.length.filter(|_| field.shortest.is_none()),
                range: field.range.map(|ends| <[_; 2]>::from(ends).map(|end| end.to_string())),
                words,
            }
        });
        Kind { name: rule.name.to_string(), fields: fields.collect() }
    });
    each.collect()
}

/// The parts of `place`, which is written as `at` takes it.
pub fn place(program: &Program, place: &str) -> Option<Place> {
    let Question { position, seen, .. } =
        Question::parse(program, &Source::argument("at", place)).ok()?;
    let rule = program.rule(position.rule);
    let fields = rule.fields.iter().zip(&position.fields).map(|(field, value)| match value {
        Datum::Items(items) => items.iter().map(|item| item.show(field.ty.part(0))).collect(),
        _ => vec![value.show(&field.ty)],
    });
    let seen = seen.iter().map(|(name, given)| Seen {
        name: name.to_string(),
        value: given.source.text()[given.span.start..given.span.end].to_owned(),
    });
    Some(Place { name: rule.name.to_string(), fields: fields.collect(), seen: seen.collect() })
}

/// `number` as a user would type it.
pub fn number(number: &Fraction) -> String {
    decimal(number).unwrap_or_else(|| number.to_string())
}

/// `number` with a point, if a few decimals give it exactly, or if some do that are no longer than the fraction.
fn decimal(number: &Fraction) -> Option<String> {
    const FEW: usize = 6;
    const MOST: usize = 40;
    let scaled = number * Fraction::from(10_u8).pow(MOST as _);
    let digits = scaled
        .is_int()
        .then(|| format!("{:0>1$}", scaled.to_string().trim_start_matches('-'), MOST + 1))?;
    let (whole, decimals) = digits.split_at(digits.len() - MOST);
    let (sign, decimals) =
        (if *number < Fraction::ZERO { "-" } else { "" }, decimals.trim_end_matches('0'));
    let text = format!("{sign}{whole}{}{decimals}", if decimals.is_empty() { "" } else { "." });
    (decimals.len() <= FEW || text.len() <= number.to_string().len()).then_some(text)
}

struct Form<'a> {
    outline: &'a Outline,
    room: usize,
}

impl Form<'_> {
    fn spend(&mut self, items: usize) -> Option<()> {
        self.room = self.room.checked_sub(items)?;
        Some(())
    }

    /// The names of the parts of a record or a table, with their places, in the author's order.
    fn parts<'a>(&self, ty: &'a Type) -> Vec<(&'a str, usize)> {
        match ty {
            Type::Record(parts) => {
                let names: Vec<_> = parts.iter().map(|(name, _)| name.clone()).collect();
                let order = self.outline.written_order(&names);
                order.into_iter().map(|place| (&*parts[place].0, place)).collect()
            }
            Type::Table(set, _) => set.words.iter().map(|word| &**word).zip(0..).collect(),
            _ => Vec::new(),
        }
    }

    fn ty(&mut self, ty: &Type) -> Option<Shape> {
        self.spend(1)?;
        Some(match ty {
            Type::Int | Type::Nothing => Shape::Integer,
            Type::Fraction => Shape::Fraction,
            Type::Bool => Shape::Bool,
            Type::Text => Shape::Text,
            Type::Word(set) => {
                self.spend(set.words.len())?;
                Shape::Word { words: set.words.iter().map(|it| it.to_string()).collect() }
            }
            Type::Sequence(_, item) => Shape::Sequence { item: self.ty(item)?.into() },
            Type::Tuple(parts) => {
                Shape::Tuple { items: parts.iter().map(|it| self.ty(it)).collect::<Option<_>>()? }
            }
            Type::Record(_) | Type::Table(..) => {
                let parts = self.parts(ty).into_iter().map(|(name, place)| {
                    Some(Part { name: name.to_owned(), r#type: self.ty(ty.part(place))? })
                });
                Shape::Record { parts: parts.collect::<Option<_>>()? }
            }
        })
    }

    /// The value as a request may give it. Numbers are strings, which no reader rounds.
    fn value(&mut self, value: &Datum, ty: &Type) -> Option<Value> {
        const BYTES_PER_BOX: usize = 50;
        self.spend(1)?;
        let text = match (value, ty) {
            (_, Type::Bool) => return Some(Value::Bool(value.int() != 0)),
            (_, Type::Record(_) | Type::Table(..)) => {
                let parts = self.parts(ty).into_iter().map(|(name, place)| {
                    Some((name, self.value(&value.items()[place], ty.part(place))?))
                });
                return parts.collect();
            }
            (Datum::Items(items), _) => {
                let items = items.iter().enumerate();
                return items.map(|(place, item)| self.value(item, ty.part(place))).collect();
            }
            (Datum::Text(text), _) => text.to_string(),
            (Datum::Fraction(number), _) => decimal(number).unwrap_or_else(|| value.show(ty)),
            _ => value.show(ty),
        };
        self.spend(text.len() / BYTES_PER_BOX)?;
        Some(Value::String(text))
    }
}
