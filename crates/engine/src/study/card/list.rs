//! The form of a card at one kind of choice: a decision list, and its text in the strategy language.

use super::term::Term;

/// What a term is compared with.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Threshold {
    Constant(i64),
    /// The constant plus the `term` at this slope.
    Linear {
        constant: i64,
        term: usize,
        slope: Slope,
    },
    /// An entry for each value of `term`, from `first` up. Past the last one, the test fails.
    Table {
        term: usize,
        first: i64,
        entries: Vec<i64>,
        is_whole: bool,
    },
}

/// A `size` of at least 1 to divide or multiply by, and a sign.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Slope {
    pub size: i64,
    pub divides: bool,
    pub sign: i64,
}

/// Holds if `term` has reached the `threshold`, or else if it has not. A truth has reached 1 if it is true.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Test {
    pub term: usize,
    pub has_reached: bool,
    pub threshold: Threshold,
}

/// The action at this place is taken if all the tests hold.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Clause {
    pub tests: Vec<Test>,
    pub action: usize,
}

/// The first clause that holds gives the action. The last has no test.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct List(pub Vec<Clause>);

/// A table of a card, as a person reads it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CardTable {
    /// What the strategy calls it.
    pub name: String,
    /// What it is looked up by.
    pub key: String,
    /// Each value of that, with its entry.
    pub entries: Vec<(i64, i64)>,
}

/// The numerals in `text`, which is in the strategy language.
pub(super) fn numerals(text: &str) -> usize {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && !"_.".contains(letter));
    words.filter(|word| word.starts_with(|letter: char| letter.is_ascii_digit())).count()
}

impl Slope {
    #[inline]
    pub fn of(self, value: i64) -> i64 {
        let scaled = if self.divides {
            value.div_euclid(self.size)
        } else {
            value.saturating_mul(self.size)
        };
        scaled.saturating_mul(self.sign)
    }
}

impl Test {
    /// `value` gives that of a term.
    #[inline]
    pub fn holds(&self, value: impl Fn(usize) -> i64) -> bool {
        let threshold = match &self.threshold {
            Threshold::Constant(constant) => Some(*constant),
            Threshold::Linear { constant, term, slope } => {
                Some(constant.saturating_add(slope.of(value(*term))))
            }
            Threshold::Table { term, first, entries, .. } => entries
                .get(usize::try_from(value(*term).wrapping_sub(*first)).unwrap_or(usize::MAX))
                .copied(),
        };
        threshold.is_some_and(|it| (value(self.term) >= it) == self.has_reached)
    }
}

/// Writes lists out.
pub(super) struct Writer {
    /// Whether a table from 1 up is read from its end, which spares the numeral in `[n - 1]`.
    pub is_frugal: bool,
    /// What the names of tables begin with. No name of the rules does.
    pub prefix: String,
    pub tables: Vec<CardTable>,
    /// Their declarations.
    pub constants: Vec<String>,
}

impl Writer {
    pub fn new(prefix: &str, is_frugal: bool) -> Self {
        Self { is_frugal, prefix: prefix.to_owned(), tables: Vec::new(), constants: Vec::new() }
    }

    /// A line for each clause of `list`, which has these `terms` and `actions`.
    pub fn lines(&mut self, list: &List, terms: &[Term], actions: &[String]) -> Vec<String> {
        let line = |Clause { tests, action }: &Clause| match &tests[..] {
            [] => actions[*action].clone(),
            tests => {
                let tests = Vec::from_iter(tests.iter().map(|test| self.test(test, terms)));
                format!("if {} {{ {} }}", tests.join(" and "), actions[*action])
            }
        };
        list.0.iter().map(line).collect()
    }

    fn test(&mut self, test: &Test, terms: &[Term]) -> String {
        let (own, comparison) = (&terms[test.term], if test.has_reached { ">=" } else { "<" });
        let (mut guard, left) = (String::new(), own.side());
        let right = match &test.threshold {
            _ if own.is_truth => {
                return format!("{}{left}", if test.has_reached { "" } else { "not " });
            }
            Threshold::Constant(constant) => constant.to_string(),
            Threshold::Linear { constant, term, slope } => {
                let scaled = match (terms[*term].operand(), slope.size) {
                    (term, 1) => term,
                    (term, size) => {
                        format!("{term} {} {size}", if slope.divides { "//" } else { "*" })
                    }
                };
                match (constant, slope.sign) {
                    (0, 1) => scaled,
                    (_, sign) => {
                        format!("{constant} {} {scaled}", if sign > 0 { '+' } else { '-' })
                    }
                }
            }
            Threshold::Table { term, first, entries, is_whole } => {
                let name = format!("{}{}", self.prefix, "_next".repeat(self.tables.len()));
                let (key, mut listed) =
                    (terms[*term].operand(), Vec::from_iter(entries.iter().map(i64::to_string)));
                let (index, is_within) = match *first {
                    0 => (key.clone(), format!("{key} < len({name})")),
                    1 if self.is_frugal => {
                        listed.reverse();
                        (format!("len({name}) - {key}"), format!("{key} <= len({name})"))
                    }
                    1 => (format!("{key} - 1"), format!("{key} <= len({name})")),
                    first => (format!("{key} - {first}"), format!("{key} - {first} < len({name})")),
                };
                guard.extend((!is_whole).then(|| format!("{is_within} and ")));
                self.constants.push(format!("const {name} = [{}]", listed.join(", ")));
                let entries = (*first..).zip(entries.iter().copied()).collect();
                self.tables.push(CardTable {
                    name: name.clone(),
                    key: terms[*term].text.clone(),
                    entries,
                });
                format!("{name}[{index}]")
            }
        };
        format!("{guard}{left} {comparison} {right}")
    }
}

impl List {
    /// The list that always takes this `action`.
    pub fn always(action: usize) -> Self {
        Self(vec![Clause { tests: Vec::new(), action }])
    }

    /// The numerals of its shortest text.
    pub fn size(&self, terms: &[Term], actions: &[String]) -> usize {
        let mut writer = Writer::new("table", true);
        let lines = writer.lines(self, terms, actions);
        lines.iter().chain(&writer.constants).map(|line| numerals(line)).sum()
    }

    /// The places of all its tests, each by its clause and its place there.
    pub fn places(&self) -> Vec<(usize, usize)> {
        let clauses = self.0.iter().enumerate();
        clauses
            .flat_map(|(clause, own)| (0..own.tests.len()).map(move |test| (clause, test)))
            .collect()
    }

    /// The lists in which one number is a little different.
    pub fn neighbours(&self, terms: &[Term]) -> Vec<Self> {
        let mut all = Vec::new();
        for (clause, test) in
            self.places().into_iter().filter(|it| !terms[self.0[it.0].tests[it.1].term].is_truth)
        {
            for place in 0.. {
                let Some(&mut number) = self.clone().0[clause].tests[test].threshold.number(place)
                else {
                    break;
                };
                let stride = (number.saturating_abs() / 16).max(2);
                for step in [1, -1, stride, -stride] {
                    let mut other = self.clone();
                    let threshold = &mut other.0[clause].tests[test].threshold;
                    threshold
                        .number(place)
                        .into_iter()
                        .for_each(|own| *own = number.saturating_add(step));
                    if !matches!(threshold, Threshold::Linear { slope, .. } if slope.size < 1) {
                        all.push(other);
                    }
                }
            }
        }
        all
    }
}

impl Threshold {
    /// The one of its numbers that is at this `place`.
    fn number(&mut self, place: usize) -> Option<&mut i64> {
        match (self, place) {
            (Self::Constant(constant) | Self::Linear { constant, .. }, 0) => Some(constant),
            (Self::Linear { slope, .. }, 1) => Some(&mut slope.size),
            (Self::Table { entries, .. }, _) => entries.get_mut(place),
            _ => None,
        }
    }
}
