//! Labels: what the rules call a roll, a position or a side, for people at a table.
//!
//! Each label has functions of its own, which are no part of the [`Program`]. So the compiler never
//! sees them, and no value depends on them.

use std::sync::Arc;

use bestchance_solver::Budget;

use crate::interpret::{self, Interrupt, LegalMove, Oracle, Throw};
use crate::program::{DecisionId, Function, LocalId, Position, Program};
use crate::source::Span;
use crate::types::{Name, Type};
use crate::value::{Value, is_unprintable};

/// A label is cut short after this many letters.
const MOST_LETTERS: usize = 2000;

/// What the rules attach to an expression.
#[derive(Debug)]
pub enum Label {
    /// `roll as "text"`.
    Roll(RollLabel),
    /// `value shown as other`, with the other.
    ShownAs(Formula),
}

/// How to ask a person for a roll.
#[derive(Debug)]
pub struct RollLabel {
    /// What it is called.
    pub text: Template,
    /// The roll, unless it is a single draw.
    pub whole: Option<Arc<Formula>>,
    /// Further names for its results, or for their items.
    pub names: Vec<(Name, Value, Type)>,
    /// Whether it is made once, when the game ends.
    pub is_at_end: bool,
}

/// An expression of a label.
#[derive(Debug)]
pub struct Formula {
    /// The last is the expression, as a function of `inputs`. The others are those that it calls.
    pub(crate) functions: Vec<Function>,
    pub(crate) inputs: Vec<LocalId>,
}

/// A text with expressions in it.
#[derive(Debug)]
pub struct Template {
    /// What stands before each value, and after the last.
    pub(crate) texts: Vec<String>,
    /// Gives the values as a tuple.
    pub(crate) values: Formula,
}

/// The labels of a game's positions and sides.
#[derive(Debug, Default)]
pub struct Captions {
    /// By rule. Their locals are `to_move`, and then the fields.
    pub(crate) positions: Vec<Option<Template>>,
    pub(crate) sides: [Option<Template>; 2],
}

impl Formula {
    /// The values that it reads of the `locals` where it is written.
    pub fn arguments(&self, locals: &[Value]) -> Vec<Value> {
        self.inputs.iter().map(|id| locals[id.0].clone()).collect()
    }

    /// Its value for these [`arguments`](Self::arguments), with `oracle` to throw any dice.
    pub fn run(&self, arguments: Vec<Value>, oracle: &mut dyn Oracle) -> Result<Value, Interrupt> {
        interpret::call(&self.functions, self.entry(), arguments, oracle)
    }

    /// The value of a formula that does not roll, unless it goes wrong or `budget` ends.
    pub fn value(&self, locals: &[Value], budget: &Budget) -> Option<Value> {
        self.run(self.arguments(locals), &mut Clock(budget)).ok()
    }

    fn entry(&self) -> &Function {
        self.functions.last().expect("a formula has its own function")
    }
}

/// An oracle that only tells the time.
struct Clock<'a>(&'a Budget);

impl Oracle for Clock<'_> {
    fn throw(&mut self, _: &Throw, _: Span) -> Option<i64> {
        None
    }

    fn choose(&mut self, _: DecisionId, _: &[LegalMove]) -> Option<usize> {
        None
    }

    fn has_time(&mut self) -> bool {
        self.0.check_time().is_ok()
    }
}

impl Template {
    /// The text for these `locals`, unless it is blank or one of its values goes wrong. It has no control
    /// character but the line ends of the label itself and of its grids.
    pub fn text(&self, locals: &[Value], budget: &Budget) -> Option<String> {
        let (values, mut out) = (self.values.value(locals, budget)?, String::new());
        for (place, text) in self.texts.iter().enumerate() {
            // A grid has ended its last line already.
            let text = text.strip_prefix('\n').filter(|_| out.ends_with('\n')).unwrap_or(text);
            out.extend(text.chars().map(|it| if it == '\n' { it } else { printable(it) }));
            if let Some(value) = values.items().get(place).filter(|_| has_room(&out)) {
                write(value, self.values.entry().result.part(place), &mut out);
            }
        }
        if let Some((end, _)) = out.char_indices().nth(MOST_LETTERS) {
            out.replace_range(end.., "...");
        }
        Some(out.trim_start_matches('\n').trim_end().to_owned()).filter(|it| !it.is_empty())
    }
}

fn has_room(text: &str) -> bool {
    text.len() <= MOST_LETTERS * char::MAX.len_utf8()
}

fn printable(letter: char) -> char {
    if is_unprintable(letter) { char::REPLACEMENT_CHARACTER } else { letter }
}

/// `value` on one line, as people say it: without brackets, quotes or underscores.
pub fn spoken(value: &Value, ty: &Type) -> String {
    match (value.record_name(ty).unwrap_or(value), ty) {
        (Value::Text(text), _) => text.chars().take(MOST_LETTERS).map(printable).collect(),
        (_, Type::Bool) => ["no", "yes"][usize::from(value.int() != 0)].to_owned(),
        (_, Type::Word(_)) => value.show(ty).replace('_', " "),
        (Value::Items(items), Type::Sequence(..)) if items.is_empty() => "none".to_owned(),
        (Value::Items(items), Type::Sequence(_, item)) if item.collection().is_none() => {
            let each = items.iter().take(MOST_LETTERS).map(|it| spoken(it, item));
            each.collect::<Vec<_>>().join(", ")
        }
        _ => value.show(ty),
    }
}

/// Adds `value` to `out`. A sequence of sequences is a grid, on lines of its own.
fn write(value: &Value, ty: &Type, out: &mut String) {
    const MOST_ACROSS: usize = 40;
    if ty.collection().is_none() || ty.part(0).collection().is_none() {
        return out.push_str(&spoken(value, ty));
    }
    let cells = |row: &Value| {
        let items = row.items().iter().take(MOST_ACROSS + 1).enumerate();
        Vec::from_iter(items.map(|(column, it)| match column {
            MOST_ACROSS => "...".to_owned(),
            _ => spoken(it, ty.part(0).part(0)).chars().take(MOST_ACROSS).collect(),
        }))
    };
    let rows = Vec::from_iter(value.items().iter().take(MOST_LETTERS).map(cells));
    let width = rows.iter().flatten().map(|cell| cell.chars().count()).max().unwrap_or(0);
    for row in rows {
        if !out.ends_with('\n') {
            out.push('\n');
        }
        out.extend(row.iter().map(|cell| format!("  {cell:>width$}")));
    }
    out.push('\n');
}

impl Captions {
    /// Those of `program`. They were checked with it, so only the end of `budget` can leave them out.
    pub fn of(program: &Program, budget: &Budget) -> Self {
        let has_rules = program.property.is_none();
        has_rules
            .then(|| crate::check::captions(program, budget).ok())
            .flatten()
            .unwrap_or_default()
    }

    /// The label of `position`, for a player who is `to_move` there or is not.
    pub fn position(&self, position: &Position, to_move: bool, budget: &Budget) -> Option<String> {
        let locals = [&[to_move.into()], &position.fields[..]].concat();
        self.positions.get(position.rule.0)?.as_ref()?.text(&locals, budget)
    }

    /// The labels of the two sides, each on one line.
    pub fn sides(&self, budget: &Budget) -> [Option<String>; 2] {
        let text = |it: &Option<Template>| Some(it.as_ref()?.text(&[], budget)?.replace('\n', " "));
        self.sides.each_ref().map(text)
    }
}
