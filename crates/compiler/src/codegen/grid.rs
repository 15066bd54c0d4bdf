//! Inline code for short lists that stand for a board. Turning or mirroring one only renames
//! registers. The runtime has the slow twin of each operation.

use bestchance_lang::Span;
use bestchance_lang::program::{Expr, Operation};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder};

use super::emitter::Emitter;
use super::expression::is_integer;
use super::value::{Form, Word};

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
        if let Some(item) = index.known().and_then(|index| items.get_mut(index as usize)) {
            *item = new;
            return Some(Form::Items(items));
        }
        self.check_index(&forms[0], index, span);
        let (index, new) = (self.value(index), self.value(new));
        for (place, item) in items.iter_mut().enumerate() {
            let is_here = self.builder.ins().icmp_imm_u(IntCC::Equal, index, place as i64);
            let old = self.value(*item);
            *item = Word::Live(self.builder.ins().select(is_here, new, old));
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
        let best = rows.into_iter().reduce(|best, row| self.better_row(beats, best, row));
        Form::Items(best.into_iter().flatten().map(Word::Live).collect())
    }

    /// `row` if its first item that differs `beats` that of `best`, and else `best`.
    fn better_row(
        &mut self,
        beats: IntCC,
        best: Vec<ir::Value>,
        row: Vec<ir::Value>,
    ) -> Vec<ir::Value> {
        let mut wins = self.constant(0);
        for (&new, &old) in row.iter().zip(&best).rev() {
            let (same, here) =
                (self.builder.ins().icmp(IntCC::Equal, new, old), self.compare(beats, new, old));
            wins = self.builder.ins().select(same, wins, here);
        }
        row.into_iter()
            .zip(best)
            .map(|(new, old)| self.builder.ins().select(wins, new, old))
            .collect()
    }
}
