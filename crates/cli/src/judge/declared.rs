//! Any problem whose rules declare their `input`.

use std::collections::HashMap;

use bestchance_engine::{
    Account, Answer, Budget, Case, Diagnostic, Entry, Failure, Given, GivenKind, Options, Problem,
    Role, Setting, Span, Type, Value, limit_message, number,
};

use super::input::{Input, setting};

/// A line for each case, once all have an answer.
pub fn answers(problem: &Problem, options: Options, budget: &Budget) -> Result<String, Failure> {
    let (cases, order) = read(problem, budget)?;
    let word = |answer: &Answer| match (answer.residue, &answer.exact) {
        (Some(residue), _) => residue.to_string(),
        (_, Some(exact)) if options.exact => exact.to_string(),
        _ => number::numeral(&answer.bounds, problem.is_chance),
    };
    let words = problem.answers(&cases, options, budget, word)?;
    Ok(order.into_iter().flat_map(|place| [&words[place], "\n"]).collect())
}

/// The distinct cases, and the place among them of each that is read.
fn read(problem: &Problem, budget: &Budget) -> Result<(Vec<Case>, Vec<usize>), Diagnostic> {
    let mut input = Input::from_stdin(budget)?;
    input.check_room_to_parse(budget)?;
    let count = problem.format.has_cases.then(|| input.count("the number of cases")).transpose()?;
    let mut reader = Reader {
        room: 2 * input.size() + MOST_EMPTY,
        input,
        path: Vec::new(),
        account: budget.account(),
    };
    let (mut cases, mut order, mut places) = (Vec::new(), Vec::new(), HashMap::new());
    for number in 1..=count.unwrap_or(1) {
        let number = count.map(|_| number);
        budget.check_time().map_err(|limit| limit_message(limit, "while reading the input"))?;
        let parameters =
            reader.case(&problem.format.entries).map_err(|error| Case::blame(number, error))?;
        let values = Vec::from_iter(parameters.iter().map(|it| it.1.clone()));
        let place = *places.entry(values).or_insert(cases.len());
        if place == cases.len() {
            cases.push(Case { number, parameters });
        }
        order.push(place);
    }
    let last = problem.format.entries.last().map_or("", |entry| &entry.name);
    reader.input.finish().map_err(|error| match count {
        Some(0) => error.note("the input says that it has no cases"),
        Some(count) => error.note(format!("case {count} is the last, and has ended with `{last}`")),
        None => error.note(format!("the input has ended with `{last}`")),
    })?;
    Ok((cases, order))
}

/// Empty sequences take no input, so their number needs a limit of its own.
const MOST_EMPTY: usize = 1 << 20;
const BYTES_PER_LETTER: usize = 2 * size_of::<Given>();

struct Reader {
    input: Input,
    /// The indexes of the item being read.
    path: Vec<usize>,
    /// How many more sequences may be read.
    room: usize,
    /// Pays for letters. Whole words are allowed for before any is read.
    account: Account,
}

/// What the word `text` says of a `ty`. Contests write truths as 0 and 1.
fn spelled(text: &str, ty: &Type) -> GivenKind {
    match (ty, text.parse::<i64>()) {
        (Type::Int, Ok(whole)) => GivenKind::Number(whole.into()),
        (Type::Bool, Ok(truth @ 0..=1)) => GivenKind::Text((truth == 1).to_string()),
        _ => GivenKind::Text(text.to_owned()),
    }
}

impl Reader {
    fn case(&mut self, entries: &[Entry]) -> Result<Vec<(Setting, Value)>, Diagnostic> {
        let (mut values, mut parameters) = (Vec::<Value>::new(), Vec::new());
        for entry in entries {
            let lengths = entry.lengths.iter().map(|own| {
                let length =
                    i128::from(own.entry.map_or(0, |it| values[it].int())) + i128::from(own.offset);
                let message = || format!("`{}` cannot have {length} items", entry.name);
                usize::try_from(length).map_err(|_| self.input.error(self.input.last(), message()))
            });
            let lengths = lengths.collect::<Result<Vec<_>, _>>()?;
            let given = self.value(entry, &entry.ty, &lengths)?;
            let value = given.fit(&entry.ty, &entry.name)?;
            if entry.role != Role::Length {
                parameters.push((setting(&entry.name, given), value.clone()));
            }
            values.push(value);
        }
        Ok(parameters)
    }

    /// The part of `entry` being read, as messages call it.
    fn name(&self, entry: &Entry) -> String {
        format!(
            "`{}{}`",
            entry.name,
            String::from_iter(self.path.iter().map(|it| format!("[{it}]")))
        )
    }

    fn word(&mut self, entry: &Entry) -> Result<Span, Diagnostic> {
        self.input.take().map_or_else(|| self.input.word(&self.name(entry)), Ok)
    }

    /// A `ty`, whose sequences have these `lengths`.
    fn value(&mut self, entry: &Entry, ty: &Type, lengths: &[usize]) -> Result<Given, Diagnostic> {
        let (count, inner) = match (ty, lengths) {
            (Type::Sequence(_, item), _) if entry.is_letters && !item.is_compound() => {
                return self.letters(entry, item, lengths.first().copied());
            }
            (Type::Sequence(..), [count, inner @ ..]) => (*count, inner),
            (Type::Tuple(parts), _) => (parts.len(), lengths),
            _ => return self.single(entry, ty),
        };
        self.room = self.room.checked_sub(1).ok_or_else(|| {
            self.input
                .error(self.input.last(), format!("`{}` has too many empty parts", entry.name))
        })?;
        let mut items = Vec::new();
        for place in 0..count {
            self.path.push(place);
            items.push(self.value(entry, ty.part(place), inner)?);
            self.path.pop();
        }
        Ok(self.input.given(GivenKind::List(items)))
    }

    fn single(&mut self, entry: &Entry, ty: &Type) -> Result<Given, Diagnostic> {
        let span = self.word(entry)?;
        match spelled(self.input.text(span), ty) {
            GivenKind::Text(_) if *ty == Type::Int => {
                Err(self.input.not_a_number(span, &self.name(entry)))
            }
            kind => Ok(self.input.given(kind)),
        }
    }

    /// One word as the sequence of its letters, of which there must be `length` if that is known.
    fn letters(
        &mut self,
        entry: &Entry,
        item: &Type,
        length: Option<usize>,
    ) -> Result<Given, Diagnostic> {
        if length == Some(0) {
            return Ok(self.input.given(GivenKind::List(Vec::new())));
        }
        let word = self.word(entry)?;
        let paid = self.account.charge((word.end - word.start) * BYTES_PER_LETTER);
        paid.map_err(|limit| limit_message(limit, "while reading the input"))?;
        let letters = self.input.text(word).char_indices().map(|(start, letter)| {
            let text = spelled(letter.encode_utf8(&mut [0; 4]), item);
            let start = word.start + start;
            Given { span: (start..start + letter.len_utf8()).into(), ..self.input.given(text) }
        });
        match (Vec::from_iter(letters), length) {
            (letters, Some(length)) if letters.len() != length => Err(self
                .input
                .expected(word, &format!("{length} letters for {}", self.name(entry)))),
            (letters, _) => Ok(self.input.given(GivenKind::List(letters))),
        }
    }
}
