//! What is known of the successors of templates: a row for each set of passengers, and a column for each successor
//! with its seats empty.

use std::ops::Range;

use crate::budget::{Account, Budget, Limit};
use crate::model::key_index::KeyIndex;

/// Rows grow in up to this part of a thread's memory. Past the first few bytes, one in that many items must be known.
const MEMORY_PART: usize = 8;
const FREE_BYTES: usize = 16 << 20;
const MOST_SPARSE: usize = 8;
const WORD: usize = u64::BITS as usize;

/// Inputs whose stretches are shorter than this, on average, are copied one by one.
const SHORT_STRETCH: usize = 4;

/// Where the inputs of a template are in a row.
#[derive(Default)]
pub(super) struct Columns {
    /// For each input, its column if it has one.
    of_inputs: Vec<Option<u32>>,
    /// Those that have none, and the others by their columns.
    loose: Vec<u32>,
    sorted: Vec<u32>,
    /// Each word of a row's bits in which it has some columns, the place of the first in `sorted`, and their bits.
    words: Vec<(u32, u32, u64)>,
    /// Unless they are short: neighbouring inputs that have neighbouring columns, from the one given.
    stretches: Vec<(Range<usize>, usize)>,
}

impl Columns {
    /// No two inputs have the same.
    pub fn new(of_inputs: Vec<Option<u32>>) -> Self {
        let mut own = Self::default();
        for (input, column) in of_inputs.iter().enumerate() {
            let Some(column) = column.map(|it| it as usize) else {
                own.loose.push(input as u32);
                continue;
            };
            own.sorted.push(input as u32);
            match own.stretches.last_mut() {
                Some((inputs, first)) if inputs.end == input && *first + inputs.len() == column => {
                    inputs.end += 1
                }
                _ => own.stretches.push((input..input + 1, column)),
            }
        }
        if own.stretches.len() * SHORT_STRETCH > own.sorted.len() {
            own.stretches = Vec::new();
        }
        own.sorted.sort_by_key(|&input| of_inputs[input as usize]);
        for (place, column) in
            (0..).zip(own.sorted.iter().filter_map(|&input| of_inputs[input as usize]))
        {
            let (word, bit) = (column / u64::BITS, 1 << (column as usize % WORD));
            match own.words.last_mut() {
                Some(last) if last.0 == word => last.2 |= bit,
                _ => own.words.push((word, place, bit)),
            }
        }
        Self { of_inputs, ..own }
    }

    pub fn bytes(&self) -> usize {
        let Self { of_inputs, loose, sorted, words, stretches } = self;
        let halves = 2 * of_inputs.capacity() + loose.capacity() + sorted.capacity();
        4 * halves + 16 * words.capacity() + 24 * stretches.capacity()
    }

    /// Copies their `items` from a `row` that is long enough.
    #[inline(always)]
    fn gather<T: Clone>(&self, row: &[T], items: &mut [T]) {
        for (inputs, first) in &self.stretches {
            items[inputs.clone()].clone_from_slice(&row[*first..][..inputs.len()]);
        }
        if self.stretches.is_empty() && !self.sorted.is_empty() && size_of::<T>() > 0 {
            for (item, column) in items.iter_mut().zip(&self.of_inputs) {
                *item = row[column.unwrap_or(0) as usize].clone();
            }
        }
    }
}

/// A row and a column.
pub(super) type Place = [u32; 2];

struct Row<T> {
    /// A bit for each item.
    known: Vec<u64>,
    items: Vec<T>,
}

pub(super) struct Memo<T> {
    passengers: KeyIndex,
    rows: Vec<Row<T>>,
    blank: T,
    /// The inputs that are being fetched.
    missing: Vec<u32>,
    /// How many items have become known.
    filled: usize,
    account: Account,
}

impl<T: Clone> Memo<T> {
    pub fn new(blank: T, key_words: usize, budget: &Budget) -> Self {
        let (passengers, account) = (KeyIndex::new(key_words, budget), budget.account());
        Self { passengers, rows: Vec::new(), blank, missing: Vec::new(), filled: 0, account }
    }

    /// Sets the `items` of the inputs that have these `columns`, with these `passengers`. `fetch` is asked for each that
    /// is not known, in turn, and is told where its answer will be kept. An input that has none gets any item.
    #[inline(always)]
    pub fn read<E: From<Limit>>(
        &mut self,
        (passengers, columns): (&[u64], &Columns),
        items: &mut [T],
        mut fetch: impl FnMut(usize, Option<Place>) -> Result<Option<T>, E>,
    ) -> Result<(), E> {
        let words = columns.words.last().map_or(0, |last| last.0 as usize + 1);
        let Some(number) = self.row(passengers)?.filter(|&row| self.covers(row, words)) else {
            for (input, own) in items.iter_mut().enumerate().take(columns.of_inputs.len()) {
                fetch(input, None)?.into_iter().for_each(|item| *own = item);
            }
            return Ok(());
        };
        let row = &mut self.rows[number as usize];
        self.missing.clear();
        self.missing.extend(columns.loose.iter().copied());
        for &(word, first, wanted) in &columns.words {
            let mut unknown = wanted & !row.known[word as usize];
            while unknown != 0 {
                let lower = wanted & (unknown - 1) & !unknown;
                self.missing.push(columns.sorted[(first + lower.count_ones()) as usize]);
                unknown &= unknown - 1;
            }
        }
        // Columns are numbered as the threads happen to come.
        self.missing.sort_unstable();
        columns.gather(&row.items, items);
        for &input in &self.missing {
            let column = columns.of_inputs[input as usize];
            let Some(item) = fetch(input as usize, column.map(|it| [number, it]))? else {
                continue;
            };
            if let Some(column) = column.map(|it| it as usize) {
                (row.items[column], self.filled) = (item.clone(), self.filled + 1);
                row.known[column / WORD] |= 1 << (column % WORD);
            }
            items[input as usize] = item;
        }
        Ok(())
    }

    /// Makes the item at a place unknown again.
    pub fn forget(&mut self, [row, column]: Place) {
        self.rows[row as usize].known[column as usize / WORD] &= !(1 << (column as usize % WORD));
    }

    /// Items that own memory are not worth copying, and so get no row.
    #[inline(always)]
    fn row(&mut self, passengers: &[u64]) -> Result<Option<u32>, Limit> {
        let found = self.passengers.find(passengers);
        if found.is_some() || std::mem::needs_drop::<T>() || !self.may_grow(0) {
            return Ok(found);
        }
        self.account.reserve(&mut self.rows, 1)?;
        let number = self.passengers.number(passengers)?;
        self.rows.push(Row { known: Vec::new(), items: Vec::new() });
        Ok(Some(number))
    }

    fn may_grow(&self, bytes: usize) -> bool {
        let (budget, held) = (self.account.budget(), self.account.held() + bytes);
        held <= FREE_BYTES + MOST_SPARSE * self.filled * size_of::<T>().max(1)
            && held <= budget.max_bytes() / MEMORY_PART / budget.threads()
    }

    /// Whether a row has so many `words` of bits, or can be given them.
    #[inline(always)]
    fn covers(&mut self, row: u32, words: usize) -> bool {
        words <= self.rows[row as usize].known.len() || self.grow(row as usize, words)
    }

    #[cold]
    fn grow(&mut self, row: usize, words: usize) -> bool {
        let old = self.rows[row].known.len();
        let may_grow = self.may_grow((words - old) * (8 + WORD * size_of::<T>()));
        let Row { known, items } = &mut self.rows[row];
        let has_room = may_grow
            && self.account.reserve(known, words - old).is_ok()
            && self.account.reserve(items, (words - old) * WORD).is_ok();
        if has_room {
            known.resize(words, 0);
            items.resize(words * WORD, self.blank.clone());
        }
        has_room
    }
}
