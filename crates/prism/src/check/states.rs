//! The states that a formula is about, packed and numbered: the initial ones, and those that play reaches.

use std::ops::Range;

use bestchance_lang::{Span, Value, afford};
use bestchance_solver::{Account, Bits, Budget};

use crate::Checked;
use crate::model::Variable;
use crate::term::ANY;

pub struct States<'a> {
    /// In order. They have the first numbers.
    initial: &'a [Vec<Value>],
    /// The bits of each variable, and its least value. Rows compare as their states do.
    columns: Vec<(Bits, i64)>,
    words: usize,
    rows: Vec<u64>,
    /// The numbers of all that play can reach, once those are known.
    pub reachable: Option<Range<u32>>,
    /// The number of a state that was asked about. It may have another among the reachable ones.
    asked: Option<u32>,
    account: Account,
}

impl<'a> States<'a> {
    pub fn new(
        variables: &[Variable],
        initial: &'a [Vec<Value>],
        budget: &Budget,
    ) -> Checked<Self> {
        let (mut columns, mut word, mut free) = (Vec::new(), 0, u64::BITS);
        for (low, high) in variables.iter().map(|it| it.field.range.unwrap_or(ANY)) {
            let width = (u64::BITS - high.abs_diff(low).leading_zeros()).max(1);
            if width > free {
                (word, free) = (word + 1, u64::BITS);
            }
            free -= width;
            columns.push((Bits { word, shift: free, mask: u64::MAX >> (u64::BITS - width) }, low));
        }
        let (rows, account) = (Vec::new(), budget.account());
        let mut states =
            Self { initial, columns, words: word + 1, rows, reachable: None, asked: None, account };
        initial.iter().try_for_each(|state| states.push(state).map(drop))?;
        Ok(states)
    }

    pub fn len(&self) -> usize {
        self.rows.len() / self.words
    }

    pub fn initial(&self) -> Range<u32> {
        0..self.initial.len() as u32
    }

    /// Every reachable state that is known.
    pub fn all(&self) -> Vec<u32> {
        let known = self.reachable.clone().unwrap_or(self.initial());
        known.filter(|&number| Some(number) != self.asked).collect()
    }

    fn push(&mut self, state: &[Value]) -> Checked<u32> {
        let number = u32::try_from(self.len()).map_err(|_| crate::too_large())?;
        if self.rows.len() + self.words > self.rows.capacity() {
            let more = self.rows.len() / 2 + 64 * self.words;
            afford(&mut self.account, more * size_of::<u64>(), Span::NOWHERE)?;
            self.rows.reserve_exact(more);
        }
        let start = self.rows.len();
        self.rows.resize(start + self.words, 0);
        for ((bits, low), value) in self.columns.iter().zip(state) {
            bits.write(value.int().abs_diff(*low), &mut self.rows[start..]);
        }
        Ok(number)
    }

    fn place_among_initial(&self, state: &[Value]) -> Option<u32> {
        self.initial.binary_search_by(|it| it[..].cmp(state)).ok().map(|place| place as u32)
    }

    /// Adds a state that play reaches, and that has not been added so before.
    pub fn reach(&mut self, state: &[Value]) -> Checked<()> {
        self.place_among_initial(state).map_or_else(|| self.push(state).map(drop), |_| Ok(()))
    }

    /// A number for the one `state` that is asked about, which play may not reach.
    pub fn number_of(&mut self, state: &[Value]) -> Checked<u32> {
        match self.place_among_initial(state) {
            Some(number) => Ok(number),
            None => self.push(state).inspect(|&number| self.asked = Some(number)),
        }
    }

    /// Something that compares as the state does: by its first variable, then its second, and so on.
    pub fn row(&self, number: u32) -> &[u64] {
        &self.rows[number as usize * self.words..][..self.words]
    }

    pub fn value(&self, number: u32, variable: usize) -> i64 {
        let (bits, low) = self.columns[variable];
        low.wrapping_add_unsigned(bits.read(self.row(number)))
    }

    pub fn state(&self, number: u32) -> Vec<Value> {
        (0..self.columns.len()).map(|variable| Value::Int(self.value(number, variable))).collect()
    }
}
