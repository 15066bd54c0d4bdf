//! One draw of the rules, as a person at the table makes it: dice, a coin, a card.

use std::sync::Arc;

use bestchance_lang::label::{Formula, RollLabel, spoken};
use bestchance_lang::program::{Expr, ExprKind, Roll};
use bestchance_lang::{Collection, Name, Source, Throw, Type, Value, limits, listing};
use bestchance_solver::Fraction;
use rand::Rng;

use super::Prompt;
use crate::loading::text::printable;
use crate::question::roles::Player;
use crate::study::sample::sample;

/// A larger bag is listed without its repeats.
const MOST_CARDS: usize = 20;
const MOST_LETTERS: usize = 72;
/// The most results that are offered to pick from.
const MOST_CHOICES: usize = 20;

#[derive(Clone)]
pub(super) struct Draw {
    /// As the rules write it.
    pub text: String,
    pub line: String,
    /// The first line of its label, or else the name that a `let` gives it.
    pub label: Option<String>,
    /// The further lines of its label.
    pub detail: Option<String>,
    pub names: Vec<(Name, Value, Type)>,
    pub is_at_end: bool,
    /// If it is made of several draws: their formula, and its arguments.
    pub parts: Option<(Arc<Formula>, Vec<Value>)>,
    pub ty: Type,
    pub kind: Kind,
}

/// Two draws are the same if a person is asked the same.
impl PartialEq for Draw {
    fn eq(&self, other: &Self) -> bool {
        let is_named_alike =
            self.label == other.label && (self.is_at_end || self.text == other.text);
        is_named_alike
            && (self.is_at_end, &self.ty, &self.kind) == (other.is_at_end, &other.ty, &other.kind)
    }
}

#[derive(Clone, PartialEq)]
pub(super) enum Kind {
    Number(i64, i64),
    Chance(Fraction),
    Dice {
        count: i64,
        sides: i64,
        is_summed: bool,
    },
    /// The items that can come, with their weights.
    Item(Vec<(Value, Fraction)>),
    Deal(usize, Vec<Value>),
}

/// The result of a throw that belongs to no [`Draw`], and so has only one that matters.
pub(super) fn only_result(throw: &Throw) -> i64 {
    if let Throw::Die(faces) = throw { *faces.start() } else { 1 }
}

pub(super) fn excerpt(text: &str) -> String {
    let text = printable(&text.split_whitespace().collect::<Vec<_>>().join(" "));
    match text.char_indices().nth(MOST_LETTERS) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}

impl Draw {
    /// The draw `expr` with these `operands`. There is none if it has just one result, or if the
    /// interpreter will refuse it.
    pub fn new(source: &Source, expr: &Expr, operands: &[Value]) -> Option<Self> {
        let ExprKind::Roll(roll, _) = expr.kind else { return None };
        let is_many = |count: i128| (2..=limits::ITEMS as i128).contains(&count);
        let differ = |items: &[Value]| items.iter().any(|item| *item != items[0]);
        let kind = match (roll, operands) {
            (Roll::Uniform, &[Value::Int(low), Value::Int(high)]) => {
                is_many(i128::from(high) - i128::from(low) + 1).then_some(Kind::Number(low, high))
            }
            (Roll::Chance, [chance]) => Some(chance.fraction())
                .filter(|chance| Fraction::ZERO < *chance && *chance < Fraction::ONE)
                .map(Kind::Chance),
            (Roll::Dice | Roll::Total, &[Value::Int(count), Value::Int(sides)]) => {
                let dice = Kind::Dice { count, sides, is_summed: roll == Roll::Total };
                ((count == 1 || is_many(count.into())) && is_many(sides.into())).then_some(dice)
            }
            (Roll::Item, [items]) => differ(items.items()).then(|| {
                Kind::Item(items.items().iter().map(|it| (it.clone(), Fraction::ONE)).collect())
            }),
            (Roll::Weighted, [items, weights]) if items.items().len() == weights.items().len() => {
                let weights = weights.items().iter().map(Value::fraction);
                let all = items.items().iter().cloned().zip(weights);
                let some: Vec<_> = all.filter(|(_, weight)| !weight.is_zero()).collect();
                let is_sound = some.iter().all(|(_, weight)| *weight > Fraction::ZERO);
                (is_sound && some.iter().any(|it| it.0 != some[0].0)).then_some(Kind::Item(some))
            }
            (Roll::Deal, [count, bag]) => usize::try_from(count.int())
                .ok()
                .filter(|count| (1..bag.items().len()).contains(count) && differ(bag.items()))
                .map(|count| Kind::Deal(count, bag.items().to_vec())),
            _ => None,
        }?;
        Some(Self::of_kind(source, expr, kind))
    }

    /// The roll `expr`, which is made of these `parts` and has several `results`, as one draw.
    pub fn whole(
        source: &Source,
        expr: &Expr,
        mut results: Vec<(Value, Fraction)>,
        parts: (Arc<Formula>, Vec<Value>),
    ) -> Self {
        let kind = match expr.ty {
            Type::Bool => Kind::Chance(results.swap_remove(1).1),
            _ => Kind::Item(results),
        };
        Self { parts: Some(parts), ..Self::of_kind(source, expr, kind) }
    }

    fn of_kind(source: &Source, expr: &Expr, kind: Kind) -> Self {
        let (rules, span) = (source.text(), expr.span);
        let before = rules.get(..span.start).unwrap_or_default();
        let start = before.rfind('\n').map_or(0, |it| it + 1);
        let after = rules.get(span.end..).and_then(|it| it.lines().next()).unwrap_or_default();
        let is_last = after.trim_start().chars().next().is_none_or(|it| ";#}".contains(it));
        let statement = before[start..].rsplit([';', '{']).next().unwrap_or_default().trim();
        let name = statement.strip_prefix("let ").and_then(|it| it.strip_suffix('='));
        Self {
            text: excerpt(rules.get(span.start..span.end).unwrap_or_default()),
            line: excerpt(rules[start..].lines().next().unwrap_or_default()),
            label: name
                .filter(|it| is_last && !it.contains('('))
                .map(|it| excerpt(&it.replace('_', " "))),
            detail: None,
            names: Vec::new(),
            is_at_end: false,
            parts: None,
            ty: expr.ty.clone(),
            kind,
        }
    }

    /// This draw under `label`, whose `text` it is.
    pub fn labelled(mut self, label: &RollLabel, text: Option<String>) -> Self {
        if let Some(text) = text {
            let (first, further) = text.split_once('\n').unzip();
            self.label = Some(first.unwrap_or(&text).to_owned());
            self.detail = further.map(str::to_owned);
        }
        Self { names: label.names.clone(), is_at_end: label.is_at_end, ..self }
    }

    pub fn prompt(&self, player: Option<Player>) -> Prompt {
        let results = self.results(MOST_CHOICES).filter(|_| !self.ty.is_compound());
        let choice = |it: &Value| {
            self.name_of(it).unwrap_or_else(|| match self.ty {
                Type::Bool => spoken(it, &self.ty),
                _ => it.show(&self.ty),
            })
        };
        Prompt::Roll {
            player,
            label: self.label.clone(),
            detail: self.detail.clone(),
            text: self.text.clone(),
            line: self.line.clone(),
            expected: self.expected(),
            choices: results.iter().flatten().map(choice).collect(),
        }
    }

    /// The name that the rules give `value`, if they give it just one.
    fn name_of(&self, value: &Value) -> Option<String> {
        let mut names = self.names.iter().filter(|it| it.1 == *value);
        names.next().filter(|_| names.next().is_none()).map(|it| it.0.to_string())
    }

    pub fn show(&self, value: &Value) -> String {
        self.name_of(value).unwrap_or_else(|| spoken(value, &self.ty))
    }

    /// Its results, unless they are handfuls or more than `most`.
    pub fn results(&self, most: usize) -> Option<Vec<Value>> {
        let numbers = |low: i64, high: i64| (low..=high).take(most + 1).map(Value::Int).collect();
        let results: Vec<_> = match self.kind {
            Kind::Number(low, high) => numbers(low, high),
            Kind::Chance(_) => vec![true.into(), false.into()],
            Kind::Dice { count, sides, is_summed: true } => {
                numbers(count, count.saturating_mul(sides))
            }
            Kind::Item(ref items) => {
                distinct(items.iter().map(|it| &it.0)).into_iter().cloned().collect()
            }
            Kind::Dice { .. } | Kind::Deal(..) => return None,
        };
        (results.len() <= most).then_some(results)
    }

    /// What may be entered, as in "3 dice from 1 to 6".
    pub fn expected(&self) -> String {
        let listed = |items: &[&Value], ty: &Type, conjunction: &str| {
            let shown: Vec<_> = items.iter().map(|item| item.show(ty)).collect();
            listing(shown.iter().map(String::as_str), conjunction)
        };
        let plain = match &self.kind {
            Kind::Number(low, high) => format!("a number from {low} to {high}"),
            Kind::Chance(chance) => format!("`yes` (a chance of {chance}) or `no`"),
            Kind::Dice { count: 1, sides, .. } => format!("a number from 1 to {sides}"),
            Kind::Dice { count, sides, is_summed } => {
                let or_sum = if *is_summed { ", or their sum alone" } else { "" };
                format!("{count} dice from 1 to {sides}{or_sum}")
            }
            Kind::Item(items) => match (&self.ty, &distinct(items.iter().map(|it| &it.0))[..]) {
                (Type::Int, all @ [low, _, _, .., high])
                    if high.int().abs_diff(low.int()) == all.len() as u64 - 1 =>
                {
                    format!("a number from {} to {}", low.int(), high.int())
                }
                (ty, all) => listed(all, ty, "or"),
            },
            Kind::Deal(count, bag) => {
                let cards = match bag.len() <= MOST_CARDS {
                    true => bag.iter().rev().collect(),
                    false => distinct(bag.iter()),
                };
                format!("{count} out of {}", listed(&cards, self.ty.part(0), "and"))
            }
        };
        let can_come = |value: &Value| match &self.kind {
            Kind::Item(items) if !self.ty.is_compound() => items.iter().any(|it| it.0 == *value),
            _ => true,
        };
        match Vec::from_iter(self.names.iter().filter(|it| can_come(&it.1)).map(|it| &*it.0)) {
            names if names.is_empty() => plain,
            names => format!("{plain}, or {}", listing(names, "or")),
        }
    }

    pub fn sample(&self, random: &mut impl Rng) -> Value {
        match &self.kind {
            Kind::Number(low, high) => Value::Int(random.random_range(*low..=*high)),
            Kind::Chance(chance) => (random.random::<f64>() < chance.to_f64().value()).into(),
            Kind::Dice { count, sides, is_summed } => {
                thrown((0..*count).map(|_| random.random_range(1..=*sides)).collect(), *is_summed)
            }
            Kind::Item(items) => {
                let most = items.iter().map(|it| &it.1).max().expect("there are items");
                let each =
                    items.iter().map(|(item, weight)| (item, (weight / most).to_f64().value()));
                sample(each, random).clone()
            }
            Kind::Deal(count, bag) => {
                let mut left = bag.clone();
                let dealt =
                    (0..*count).map(|_| left.swap_remove(random.random_range(0..left.len())));
                Value::collect(Collection::Bag, dealt.collect())
            }
        }
    }
}

fn distinct<'a>(items: impl Iterator<Item = &'a Value>) -> Vec<&'a Value> {
    let mut items: Vec<_> = items.collect();
    items.sort();
    items.dedup();
    items
}

pub(super) fn thrown(faces: Vec<i64>, is_summed: bool) -> Value {
    match is_summed {
        true => Value::Int(faces.iter().sum()),
        false => Value::collect(Collection::Bag, faces.into_iter().map(Value::Int).collect()),
    }
}
