//! Tables of data. Rows are the words of one set. Columns are the words of one set too, for
//! `chart[row][column]`, or else the parts of a record, for `units[row].column`.

use std::sync::Arc;

use super::expression::{apply, record, unify};
use super::names::{Meaning, all_differ};
use super::{Checked, Checker};
use crate::diagnostic::{Diagnostic, counted, listing, suggest};
use crate::program::{Expr, Operation};
use crate::syntax::ast::{self, Ident};
use crate::types::{Type, Words};

impl Checker<'_> {
    pub(super) fn table(&mut self, name: &Ident, table: &ast::Table) -> Checked<Expr> {
        let ast::Table { columns, rows } = table;
        if columns.is_empty() || rows.is_empty() {
            let message = "a table needs a line of column names, and then a line for each row";
            return Err(Diagnostic::at(name.span, message));
        }
        all_differ(columns, "column")?;
        all_differ(rows.iter().map(|(key, _)| key), "row")?;
        // A misspelled word must not turn the columns into a record's parts unnoticed.
        let words = columns.iter().filter(|column| self.word(column).is_some()).count();
        let mut entries = Vec::new();
        for (key, cells) in rows {
            if cells.len() != columns.len() {
                let (has, wanted) =
                    (counted(cells.len(), "cell"), counted(columns.len(), "column"));
                let message = format!("this row has {has}, but the table has {wanted}");
                return Err(Diagnostic::at(key.span, message));
            }
            let cells = columns.iter().zip(self.exprs(cells)?).collect();
            let row = match 2 * words > columns.len() {
                true => self.by_word(cells, name, "column")?,
                false => record(cells, key.span)?,
            };
            entries.push((key, Expr { span: key.span, ..row }));
        }
        self.by_word(entries, name, "row")
    }

    fn word(&self, ident: &Ident) -> Option<(&Arc<Words>, usize)> {
        match self.names.values.get(&ident.name)? {
            Meaning::Word(set, place) => Some((set, *place)),
            Meaning::Global(_) => None,
        }
    }

    /// The table with these entries, whose keys differ and must be all the words of one set.
    fn by_word(&self, entries: Vec<(&Ident, Expr)>, name: &Ident, what: &str) -> Checked<Expr> {
        let Some((set, _)) = entries.iter().find_map(|(key, _)| self.word(key)) else {
            let error = Diagnostic::at(entries[0].0.span, format!("a {what} is named by a word"));
            return Err(error.help("declare the words first: `words unit { infantry, tank }`"));
        };
        let words = || set.words.iter().map(|word| &**word);
        let mut items: Vec<_> = words().map(|_| None).collect();
        for (key, item) in entries {
            let Some((_, place)) = self.word(key).filter(|(own, _)| Arc::ptr_eq(own, set)) else {
                let message = format!("`{}` is not a word of `{}`", key.name, set.name);
                return Err(
                    Diagnostic::at(key.span, message).maybe_help(suggest(&key.name, words()))
                );
            };
            items[place] = Some(item);
        }
        if items.iter().any(Option::is_none) {
            let missing = words().zip(&items).filter(|(_, item)| item.is_none());
            let missing = listing(missing.map(|(word, _)| word), "or");
            let message = format!("`{}` has no {what} for {missing}", name.name);
            return Err(Diagnostic::at(name.span, message));
        }
        let (items, ty) = unify(items.into_iter().flatten().collect(), "the cells of a table")?;
        Ok(apply(Operation::Gather, items, Type::Table(set.clone(), ty.into()), name.span))
    }
}
