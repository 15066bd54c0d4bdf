//! Inline code for short lists that stand for a board. Turning or mirroring one only renames
//! registers. The runtime has the slow twin of each operation.

use std::collections::BTreeSet;

use bestchance_lang::Span;
use bestchance_lang::limits::saturated;
use bestchance_lang::program::Operation;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, types};

use super::emitter::Emitter;
use super::expression::is_integer;
use super::value::{Form, Word};
use crate::ir::Expr;

/// Rows of items below 2 to this power are compared `DIGITS` items at a time.
const DIGIT_BITS: i64 = 12;
const DIGITS: usize = 5;

impl Emitter<'_, '_> {
    /// `operation`, if it rearranges or compares lists whose lengths are known now.
    pub fn on_grid(&mut self, operation: Operation, forms: &[Form], expr: &Expr) -> Option<Form> {
        match operation {
            Operation::Store => self.stored(forms, expr.span),
            Operation::Reverse => {
                let items = self.short_forms(&forms[0])?;
                Some(self.compound(items.into_iter().rev().collect()))
            }
            Operation::Transpose => {
                let rows = self.rectangle(&forms[0])?;
                let column =
                    |place: usize| Form::Items(rows.iter().map(|row| row[place]).collect());
                Some(self.compound((0..rows[0].len()).map(column).collect()))
            }
            Operation::Min | Operation::Max if is_integer(expr.ty.part(0)) => {
                let rows = self.rectangle(&forms[0])?;
                Some(self.extreme_row(operation, rows))
            }
            _ => None,
        }
    }

    /// The rows of a list of short lists, if there are some and all are as long.
    fn rectangle(&mut self, grid: &Form) -> Option<Vec<Vec<Word>>> {
        let rows = self.short_forms(grid)?;
        let rows = rows.iter().map(|row| self.short_items(row)).collect::<Option<Vec<_>>>()?;
        let width = rows.first()?.len();
        rows.iter().all(|row| row.len() == width).then_some(rows)
    }

    fn stored(&mut self, forms: &[Form], span: Span) -> Option<Form> {
        let mut items = self.short_items(&forms[0])?;
        let (index, new) = (self.boxed(&forms[1]), self.boxed(&forms[2]));
        if let Some(item) = index.known().and_then(|index| items.get_mut(saturated(index))) {
            *item = new;
            return Some(Form::Items(items));
        }
        self.check_index(&forms[0], index, span);
        let (index, new) = (self.value(index), self.value(new));
        for (place, item) in items.iter_mut().enumerate() {
            let is_here = self.builder.ins().icmp_imm_u(IntCC::Equal, index, place as i64);
            let old = self.value(*item);
            *item = Word::Live(self.pick(is_here, new, old));
        }
        Some(Form::Items(items))
    }

    /// The least or the greatest of some rows of integers, in the order of a dictionary.
    fn extreme_row(&mut self, operation: Operation, rows: Vec<Vec<Word>>) -> Form {
        let mut values = |row: Vec<Word>| row.into_iter().map(|item| self.value(item)).collect();
        let rows: Vec<Vec<_>> = rows.into_iter().map(&mut values).collect();
        let beats = match operation {
            Operation::Min => IntCC::SignedLessThan,
            _ => IntCC::SignedGreaterThan,
        };
        let distinct: BTreeSet<_> = rows.iter().flatten().copied().collect();
        let any_bits = distinct
            .into_iter()
            .fold(self.constant(0), |bits, item| self.builder.ins().bor(bits, item));
        let is_wide = self.builder.ins().ushr_imm_u(any_bits, DIGIT_BITS);
        let best = self.best_narrow_row(beats, &rows);
        let results: Vec<_> = best.iter().map(|_| self.builder.declare_var(types::I64)).collect();
        let set = |this: &mut Self, row: Vec<ir::Value>| {
            results.iter().zip(row).for_each(|(result, item)| this.builder.def_var(*result, item));
        };
        set(self, best);
        self.rarely(is_wide, |this| {
            let best = this.best_row(beats, rows);
            set(this, best);
        });
        Form::Items(
            results.iter().map(|result| Word::Live(self.builder.use_var(*result))).collect(),
        )
    }

    /// As [`best_row`](Self::best_row) if every item fits a digit. Several digits make one word,
    /// so there is less to compare.
    fn best_narrow_row(&mut self, beats: IntCC, rows: &[Vec<ir::Value>]) -> Vec<ir::Value> {
        let mut number = |digits: &[ir::Value]| {
            digits[1..].iter().fold(digits[0], |number, &digit| {
                let shifted = self.builder.ins().ishl_imm_u(number, DIGIT_BITS);
                self.builder.ins().bor(shifted, digit)
            })
        };
        let numbers =
            rows.iter().map(|row| row.chunks(DIGITS).map(&mut number).collect()).collect();
        let (best, mut items) = (self.best_row(beats, numbers), Vec::new());
        for (number, digits) in best.into_iter().zip(rows[0].chunks(DIGITS)) {
            for place in (0..digits.len() as i64).rev() {
                let shifted = self.builder.ins().ushr_imm_u(number, place * DIGIT_BITS);
                items.push(self.builder.ins().band_imm_u(shifted, (1 << DIGIT_BITS) - 1));
            }
        }
        items
    }

    fn best_row(&mut self, beats: IntCC, rows: Vec<Vec<ir::Value>>) -> Vec<ir::Value> {
        rows.into_iter().reduce(|best, row| self.better_row(beats, best, row)).unwrap_or_default()
    }

    /// `row` if its first item that differs `beats` that of `best`, and else `best`.
    fn better_row(
        &mut self,
        beats: IntCC,
        best: Vec<ir::Value>,
        row: Vec<ir::Value>,
    ) -> Vec<ir::Value> {
        let mut pairs = row.iter().copied().zip(best.iter().copied()).rev();
        let Some((mut new, mut old)) = pairs.next() else { return best };
        for (earlier_new, earlier_old) in pairs {
            let same = self.builder.ins().icmp(IntCC::Equal, earlier_new, earlier_old);
            new = self.builder.ins().select(same, new, earlier_new);
            old = self.builder.ins().select(same, old, earlier_old);
        }
        let wins = self.builder.ins().icmp(beats, new, old);
        row.into_iter()
            .zip(best)
            .map(|(new, old)| self.builder.ins().select(wins, new, old))
            .collect()
    }
}
