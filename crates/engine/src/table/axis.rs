//! A name, and the values that it takes in turn.

pub(super) use bestchance_lang::parse_fraction as number;
use bestchance_lang::{Diagnostic, ListForm, Source, Span, check_point, parse_number};
use bestchance_solver::Fraction;

use super::{MOST_CELLS, too_many_cells};

/// One direction of a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Axis {
    /// A parameter, a field, a named roll or an expression.
    pub name: String,
    /// Its values, as users write them. With none, a field takes all of its range.
    pub values: Vec<String>,
}

/// `number` as a decimal if it is a short one.
fn spelled(number: &Fraction) -> String {
    let decimal = number.to_f64().value().to_string();
    if parse_number(&decimal).as_ref() == Some(number) { decimal } else { number.to_string() }
}

impl Axis {
    /// Reads the argument of `option`: `NAME`, or `NAME=` and a list of values and ranges. A range is
    /// `1..9` or `1 to 9`, with both ends, and may go on as in `0..1 by 0.1`.
    pub fn parse(option: &str, text: &str) -> Result<Self, Diagnostic> {
        Self::parse_as(option, text, false)
    }

    /// As [`parse`](Self::parse). If the values may be fractions, `0,7` is refused as ambiguous.
    pub(super) fn parse_as(
        option: &str,
        text: &str,
        has_fractions: bool,
    ) -> Result<Self, Diagnostic> {
        // An expression may hold a comparison.
        let is_lone = |&(at, _): &(usize, &str)| {
            !text[..at].ends_with(['=', '<', '>', '!']) && !text[at + 1..].starts_with('=')
        };
        let Some((name, list)) =
            text.match_indices('=').find(is_lone).map(|(at, _)| (&text[..at], &text[at + 1..]))
        else {
            return Ok(Self { name: text.trim().to_owned(), values: Vec::new() });
        };
        let mut axis = Self { name: name.trim().to_owned(), values: Vec::new() };
        let (mut depth, mut is_quoted) = (0, false);
        let items = list.split(|letter| {
            is_quoted ^= letter == '"';
            if !is_quoted {
                depth += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
            }
            letter == ',' && depth == 0 && !is_quoted
        });
        let mut start = name.len() + 1;
        let spans = items.map(|item| {
            let first = start + item.len() - item.trim_start().len();
            start += item.len() + 1;
            Span::from(first..first + item.trim().len())
        });
        let (spans, source) = (spans.collect::<Vec<_>>(), Source::argument(option, text));
        let checked = ListForm { is_bare: true, has_fractions }.check(text, spans.iter().copied());
        checked.map_err(|error| error.within(&source))?;
        for Span { start, end } in spans {
            let whole = (name.len() + 1..text.len()).into();
            axis.add(&text[start..end]).map_err(|error| error.placed(whole).within(&source))?;
        }
        Ok(axis)
    }

    fn add(&mut self, item: &str) -> Result<(), Diagnostic> {
        let is_percent = item.contains('%');
        let (ends, step) =
            item.split_once(" by ").unwrap_or((item, if is_percent { "1%" } else { "1" }));
        let ends = ends.split_once("..").or_else(|| ends.split_once(" to "));
        let Some((first, last)) = ends.filter(|_| !item.starts_with(['(', '[', '{', '"'])) else {
            self.values.extend((!item.is_empty()).then(|| item.to_owned()));
            return if item.is_empty() { Err(not_a_range("a value is missing")) } else { Ok(()) };
        };
        let texts = [first, last, step].map(str::trim);
        let [Some(first), Some(last), Some(step)] = texts.map(number) else {
            return Err(not_a_range("a range is made of numbers"));
        };
        if is_percent && texts.iter().any(|it| !it.ends_with('%') && *it != "0") {
            return Err(Diagnostic::new("only some numbers of this range are percentages")
                .help("write it as in `10%..90% by 20%`"));
        } else if step.is_int() {
            texts.into_iter().try_for_each(check_point)?;
        }
        if step <= Fraction::ZERO {
            return Err(not_a_range("a step must be above 0"));
        }
        // Percentages keep their sign, so that a whole number refuses them.
        let (scale, count) = (Fraction::from(if is_percent { 100 } else { 1 }), self.values.len());
        let step = if first <= last { step } else { -step };
        self.extend(&(first * &scale), &(last * &scale), step * &scale)?;
        if is_percent {
            self.values[count..].iter_mut().for_each(|value| value.push('%'));
        }
        Ok(())
    }

    /// Adds the numbers from `first` up or down to `last`.
    pub(super) fn extend(
        &mut self,
        first: &Fraction,
        last: &Fraction,
        step: Fraction,
    ) -> Result<(), Diagnostic> {
        let steps = usize::try_from(((last - first) / &step).floor()).ok();
        let steps = steps.filter(|&steps| steps < MOST_CELLS.saturating_sub(self.values.len()));
        let numbers =
            (0..=steps.ok_or_else(too_many_cells)?).map(|it| first + Fraction::from(it) * &step);
        self.values.extend(numbers.map(|number| spelled(&number)));
        Ok(())
    }
}

pub(super) fn not_a_range(message: &str) -> Diagnostic {
    Diagnostic::new(message).help("write values as in `armies=1..20`, `p=0..1 by 0.1` or `n=2,4,8`")
}
