//! Operations on compound values.
//!
//! A sequence is built on top of `pending`, from a mark, and then moves to the heap.

use bestchance_lang::limits::saturated;
use bestchance_lang::program::Operation;
use bestchance_lang::{Collection, FaultKind, Type, limits};
use bestchance_solver::{Halt, Ratio};

use super::{Runtime, Served, fault};

impl Runtime {
    /// A built-in operation whose first operand is an `operand`, and whose result is a `result`.
    pub(super) fn apply(
        &mut self,
        operation: Operation,
        operand: &Type,
        result: &Type,
        [a, b, c]: [u64; 3],
    ) -> Served {
        let mark = self.pending.len();
        match operation {
            Operation::Equal => Ok(u64::from(a == b)),
            Operation::Not => Ok(a ^ 1),
            Operation::Within => Ok(u64::from((b as i64..=c as i64).contains(&(a as i64)))),
            Operation::In => {
                self.spend(self.heap.items(b).len())?;
                Ok(u64::from(self.heap.items(b).contains(&a)))
            }
            Operation::Index => {
                let items = self.heap.items(a);
                let missing = || Halt::Fault(FaultKind::BadIndex(b as i64, items.len()));
                items.get(saturated(b)).copied().ok_or_else(missing)
            }
            Operation::Store => {
                self.apply(Operation::Index, operand, result, [a, b, c])?;
                self.push_items(a)?;
                self.pending[mark + b as usize] = c;
                self.finish_in_order(mark)
            }
            Operation::Reverse => {
                self.push_items(a)?;
                self.pending[mark..].reverse();
                self.finish_in_order(mark)
            }
            Operation::Transpose => self.transpose(a),
            Operation::Len => Ok(self.heap.items(a).len() as u64),
            Operation::Convert => self.convert(a, operand, result),
            Operation::Sum | Operation::Min | Operation::Max => {
                let mut items = 0..self.heap.items(a).len();
                let zero = if *result == Type::Fraction { Ratio::ZERO.0 } else { 0 };
                let first = match operation {
                    Operation::Sum => zero,
                    _ => self.heap.items(a)[items.next().ok_or(Halt::Fault(FaultKind::NoItems))?],
                };
                items.try_fold(first, |so_far, index| {
                    self.combine(operation, so_far, self.heap.items(a)[index], result)
                })
            }
            Operation::Replace => {
                let Some(index) = self.heap.items(a).iter().position(|&item| item == b) else {
                    let item = result.part(0);
                    return fault(FaultKind::Missing(self.read(b, item).0.show(item)));
                };
                self.push_items(a)?;
                self.pending[mark + index] = c;
                self.finish(mark, result)
            }
            Operation::Subsets => self.subsets(a),
            Operation::Join => {
                self.push_items(a)?;
                self.push_items(b)?;
                self.finish(mark, result)
            }
            Operation::Without => self.without(a, b, result),
            Operation::Enclosed(operation) => self.on_enclosures(operation, [a, b]),
            Operation::Refuse => {
                fault(FaultKind::refusal(&self.texts[b as usize], &self.fractions.get(Ratio(a))))
            }
            Operation::Warn if self.stops_at_warnings => {
                fault(FaultKind::Warning(self.texts[a as usize].to_string()))
            }
            Operation::Warn => Ok(0),
            Operation::Range | Operation::Gather => {
                unreachable!("these have services of their own")
            }
            _ if *operand == Type::Fraction => self.on_fractions(operation, a, b),
            _ => self.on_integers(operation, a as i64, b as i64),
        }
    }

    /// One step of `Sum`, `Min` or `Max` over values of type `ty`.
    pub(super) fn combine(&mut self, operation: Operation, a: u64, b: u64, ty: &Type) -> Served {
        self.spend(1)?;
        match operation {
            Operation::Min => Ok(if self.compare(b, a, ty).is_lt() { b } else { a }),
            Operation::Max => Ok(if self.compare(b, a, ty).is_gt() { b } else { a }),
            _ if *ty == Type::Fraction => self.on_fractions(Operation::Add, a, b),
            _ => self.on_integers(Operation::Add, a as i64, b as i64),
        }
    }

    pub(super) fn push(&mut self, items: &[u64]) -> Served<()> {
        self.account.reserve(&mut self.pending, items.len())?;
        self.pending.extend_from_slice(items);
        Ok(())
    }

    pub(super) fn push_items(&mut self, handle: u64) -> Served<()> {
        self.account.reserve(&mut self.pending, self.heap.items(handle).len())?;
        self.pending.extend_from_slice(self.heap.items(handle));
        Ok(())
    }

    /// The value of type `ty` whose items were pushed since `mark`.
    pub(super) fn finish(&mut self, mark: usize, ty: &Type) -> Served {
        if let Type::Sequence(collection @ (Collection::Bag | Collection::Set), item) = ty {
            let mut pending = std::mem::take(&mut self.pending);
            pending[mark..].sort_unstable_by(|&a, &b| match collection {
                Collection::Bag => self.compare(b, a, item),
                _ => self.compare(a, b, item),
            });
            self.pending = pending;
        }
        if ty.collection() == Some(Collection::Set) {
            let mut previous = None;
            self.retain(mark, |item| previous.replace(item) != Some(item));
        }
        self.finish_in_order(mark)
    }

    /// As [`finish`](Self::finish), for items that need no sorting.
    pub(super) fn finish_in_order(&mut self, mark: usize) -> Served {
        let length = self.pending.len() - mark;
        if length > limits::ITEMS {
            return fault(FaultKind::TooLarge);
        }
        self.spend(length)?;
        let handle = self.heap.store(&self.pending[mark..])?;
        self.pending.truncate(mark);
        Ok(handle)
    }

    fn retain(&mut self, mark: usize, mut keep: impl FnMut(u64) -> bool) {
        let mut kept = mark;
        for index in mark..self.pending.len() {
            self.pending[kept] = self.pending[index];
            kept += usize::from(keep(self.pending[index]));
        }
        self.pending.truncate(kept);
    }

    /// The list of `length` integers from `low` up.
    pub(super) fn range(&mut self, low: u64, length: u64) -> Served {
        let mark = self.pending.len();
        self.account.reserve(&mut self.pending, saturated(length))?;
        self.pending.extend((0..length).map(|step| low.wrapping_add(step)));
        self.finish_in_order(mark)
    }

    /// The first copy of each item of a list.
    pub(super) fn distinct(&mut self, list: u64) -> Served {
        let mark = self.pending.len();
        self.push_items(list)?;
        let mut account = self.budget().account();
        account.charge(24 * self.heap.items(list).len())?;
        let mut seen = hashbrown::HashSet::with_capacity(self.heap.items(list).len());
        self.retain(mark, |item| seen.insert(item));
        self.finish_in_order(mark)
    }

    fn convert(&mut self, word: u64, from: &Type, to: &Type) -> Served {
        if from == to {
            return Ok(word);
        }
        if !to.is_compound() {
            return self.quotient(word as i64, 1);
        }
        let (mark, length) = (self.pending.len(), self.heap.items(word).len());
        if let Type::Tuple(parts) = to
            && parts.len() != length
        {
            return fault(FaultKind::BadUnpacking(length, parts.len()));
        }
        self.push_items(word)?;
        for index in 0..length {
            let item = self.pending[mark + index];
            self.pending[mark + index] = self.convert(item, from.part(index), to.part(index))?;
        }
        self.finish(mark, to)
    }

    fn transpose(&mut self, grid: u64) -> Served {
        let (mark, rows) = (self.pending.len(), self.heap.items(grid).len());
        self.spend(rows)?;
        let mut lengths = self.heap.items(grid).iter().map(|&row| self.heap.items(row).len());
        let width = lengths.next().unwrap_or(0);
        if let Some(other) = lengths.find(|&length| length != width) {
            return fault(FaultKind::Ragged(width, other));
        }
        for place in 0..width {
            let start = self.pending.len();
            for row in 0..rows {
                self.push(&[self.heap.items(self.heap.items(grid)[row])[place]])?;
            }
            let column = self.finish_in_order(start)?;
            self.push(&[column])?;
        }
        self.finish_in_order(mark)
    }

    fn subsets(&mut self, whole: u64) -> Served {
        let (mark, items) = (self.pending.len(), self.heap.items(whole));
        let (mut piles, mut count) = (Vec::new(), 1);
        for equal in items.chunk_by(|a, b| a == b) {
            piles.push((equal[0], equal.len() + 1));
            count *= equal.len() + 1;
            if count > limits::ITEMS || count * (items.len() + 2) > limits::ITEMS_IN_ALL {
                return fault(FaultKind::TooLarge);
            }
        }
        for mut digits in 0..count {
            let start = self.pending.len();
            for &(item, base) in &piles {
                (0..digits % base).try_for_each(|_| self.push(&[item]))?;
                digits /= base;
            }
            let subset = self.finish_in_order(start)?;
            self.push(&[subset])?;
        }
        self.finish_in_order(mark)
    }

    /// Walks two bags, or two sets, in step: both are in the order of `ty`.
    fn without(&mut self, from: u64, taken: u64, ty: &Type) -> Served {
        let mark = self.pending.len();
        self.account.reserve(&mut self.pending, self.heap.items(from).len())?;
        self.spend(self.heap.items(from).len() + self.heap.items(taken).len())?;
        let mut pending = std::mem::take(&mut self.pending);
        let comes_before = |a: u64, b: u64| match ty.collection() {
            Some(Collection::Bag) => self.compare(a, b, ty.part(0)).is_gt(),
            _ => self.compare(a, b, ty.part(0)).is_lt(),
        };
        let mut taken = self.heap.items(taken).iter().copied().peekable();
        for &item in self.heap.items(from) {
            while taken.next_if(|&other| comes_before(other, item)).is_some() {}
            if taken.next_if_eq(&item).is_none() {
                pending.push(item);
            }
        }
        self.pending = pending;
        self.finish_in_order(mark)
    }
}
