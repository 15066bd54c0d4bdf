//! Tells the fields that grow without end from those that only go far.
//!
//! Rules can seldom tell numbers apart that lie well beyond any which they mention. So a field is taken to grow without
//! end if two positions that set records for it are alike but for such numbers, as in the acceleration of Karp and Miller.
//! That is a guess. No bound rests on it, only whether a game is solved whole.

use bestchance_lang::program::{Position, Roll};
use bestchance_lang::{Type, Value};
use hashbrown::HashSet;

use crate::ir::flow::for_each_statement;
use crate::ir::{Edge, Expr, ExprKind, FieldId, Program, Statement};

/// A field is first followed for this many of its records.
const FIRST_RECORDS: usize = 24;
/// No more unlike positions are remembered.
const MOST_SHAPES: usize = 1 << 12;

fn size(value: &Value, depth: usize) -> u64 {
    match value {
        Value::Int(int) => int.unsigned_abs(),
        // Values share their parts, so going further down could take for ever.
        Value::Items(items) if depth < 2 => {
            items.iter().map(|it| size(it, depth + 1)).fold(items.len() as u64, u64::max)
        }
        _ => 0,
    }
}

fn largest_literal(expr: &Expr) -> u64 {
    match &expr.kind {
        ExprKind::Literal(value) if expr.ty == Type::Fraction => {
            value.fraction().to_f64().value().abs() as u64
        }
        ExprKind::Literal(value) => size(value, 0),
        ExprKind::Roll(Roll::Chance, _) => 0,
        _ => expr.operands().map(largest_literal).max().unwrap_or(0),
    }
}

/// A size well beyond that of any number in the `starts`, or in the part of `program` that steers play.
pub(super) fn horizon<'p>(program: &Program, starts: impl Iterator<Item = &'p Position>) -> u64 {
    let mut largest = starts.flat_map(|it| &it.fields).map(|it| size(it, 0)).max().unwrap_or(0);
    let bodies =
        program.rules.iter().map(|it| &it.body).chain(program.functions.iter().map(|it| &it.body));
    for body in bodies {
        for_each_statement(body, &mut |statement| match statement {
            Statement::Score(_) | Statement::Settle(_) | Statement::Unknown(_) => {}
            // The edges of a cut are not the author's.
            Statement::If(_, then, _) if matches!(then[..], [Statement::Unknown(_)]) => {}
            _ => {
                largest = statement.exprs().into_iter().map(largest_literal).fold(largest, u64::max)
            }
        });
    }
    largest.saturating_mul(2).saturating_add(16)
}

/// The records of one field in one direction, each multiplied by that direction's sign.
#[derive(Default)]
pub(super) struct Records {
    first: Vec<i128>,
    latest: i128,
    stride: i128,
    /// The positions of those beyond the horizon, with every number cut back to that.
    shapes: HashSet<Position>,
    /// Whether one of those has come twice.
    pub repeats: bool,
}

fn clamped(value: &Value, most: i64) -> Value {
    match value {
        Value::Items(items) => Value::Items(items.iter().map(|it| clamped(it, most)).collect()),
        number => Value::Int(number.int().clamp(-most, most)),
    }
}

fn moved_out(value: &Value, horizon: u64) -> Value {
    /// It keeps the remainders by all small numbers.
    const LEAP: i64 = 720_720 << 20;
    match value {
        Value::Items(items) => {
            Value::Items(items.iter().map(|it| moved_out(it, horizon)).collect())
        }
        Value::Int(int) if int.unsigned_abs() > horizon => {
            Value::Int(int.saturating_add(LEAP * int.signum()))
        }
        other => other.clone(),
    }
}

/// `position`, with each number that has no range and lies beyond the `horizon` moved much further out.
pub(super) fn leap(program: &Program, mut position: Position, horizon: u64) -> Position {
    let fields = position.fields.iter_mut().zip(&program.rules[position.rule.0].fields);
    for (value, _) in fields.filter(|it| it.1.range.is_none()) {
        *value = moved_out(value, horizon);
    }
    position
}

impl Records {
    /// Adds the `record` that a `position` of `program` has set.
    pub fn add(
        &mut self,
        record: i128,
        position: impl FnOnce() -> Position,
        (program, horizon): (&Program, u64),
    ) {
        if !self.first.is_empty() {
            self.stride = self.stride.max(record - self.latest);
        }
        self.latest = record;
        self.first.extend((self.first.len() < 2 * FIRST_RECORDS).then_some(record));
        if record > horizon.into() && !self.repeats && self.shapes.len() < MOST_SHAPES {
            let mut shape = position();
            let fields = shape.fields.iter_mut().zip(&program.rules[shape.rule.0].fields);
            for (value, _) in fields.filter(|it| it.1.range.is_none()) {
                *value = clamped(value, horizon as i64);
            }
            self.repeats = !self.shapes.insert(shape);
        }
    }

    /// Whether the records would pass the `horizon` if they went on `times` as far.
    pub fn may_pass(&self, horizon: u64, times: i128) -> bool {
        self.first
            .first()
            .is_some_and(|first| first + (self.latest - first) * times > horizon.into())
    }

    /// Where to cut `field` off at first, if its records in the direction of `sign` are these.
    pub fn edge(&self, field: FieldId, sign: i128) -> Edge {
        let (origin, last) = (self.first[0], self.first[self.first.len() / 2]);
        Edge { field, sign, origin, length: last - origin, stride: self.stride }
    }
}
