//! Streams the frontier of a solve to where it outlasts the solver, and takes it back to resume.
//!
//! A *batch* is a stage, or in a game of one task some whole SCCs. It leads only to earlier batches, so a
//! solve that is given back the first ones goes on to find the rest in the same order, with the same values.

use super::Sink;
use crate::model::order::Order;
use crate::model::stop::Stop;
use crate::model::strategy::Plays;
use crate::model::trouble::Trouble;
use crate::number::Arithmetic;
use crate::task::Keeping;
use crate::task::frontier::Finished;
use crate::task::positions::Findings;
use crate::task::table::Table;

/// Some neighbours in a row, or a single position.
pub struct Run<'a, C> {
    /// The key of the first.
    pub key: &'a [u64],
    /// Their values, of which some may be void.
    pub cells: &'a [C],
    /// For a single position, the plays that an analysis has proved.
    pub plays: Option<Plays>,
}

/// Takes one run.
pub type Visit<'a, C> = dyn FnMut(Run<C>) -> Result<(), Stop<()>> + 'a;

/// Keeps batches of runs.
pub trait Journal<A: Arithmetic> {
    /// The plan that its batches follow, if it has any from an earlier solve.
    fn plan(&self) -> Option<u8>;

    /// Drops all batches. Those to come follow this `plan`.
    fn begin(&mut self, plan: u8) -> Result<(), Stop<()>>;

    /// Shows `visit` the next batch of the earlier solve, if there is one, and gives its findings.
    fn recall(
        &mut self,
        arithmetic: &A,
        visit: &mut Visit<A::Cell>,
    ) -> Result<Option<Findings>, Stop<()>>;

    /// Adds `run` to the present batch.
    fn add(&mut self, arithmetic: &A, run: Run<A::Cell>) -> Result<(), Stop<()>>;

    /// Ends the present batch, with the findings of the whole solve so far.
    fn end_batch(&mut self, findings: Findings) -> Result<(), Stop<()>>;
}

pub(crate) type MaybeJournal<'a, 'j, A> = &'a mut Option<&'j mut dyn Journal<A>>;

/// What a journal's failure means to a solve.
pub(crate) fn failed(stop: Stop<()>) -> Trouble {
    Trouble::at(stop, &[])
}

/// Adds the positions of `table` that have these `numbers`.
pub(crate) fn add_positions<A: Arithmetic>(
    journal: &mut dyn Journal<A>,
    arithmetic: &A,
    table: &Table<A>,
    mut numbers: impl Iterator<Item = usize>,
) -> Result<(), Stop<()>> {
    numbers.try_for_each(|number| {
        let (key, cells) = (table.index.key(number), &table.cells[number..=number]);
        journal.add(arithmetic, Run { key, cells, plays: table.strategy.plays(number) })
    })
}

/// A batch of a stage is a run for each entry, and then one for each position that is kept within it.
pub(crate) struct JournalSink<'a, A: Arithmetic> {
    pub journal: &'a mut dyn Journal<A>,
    pub arithmetic: A,
    /// The stages that it has given back, and that it has not been shown since.
    pub recalled: usize,
}

impl<A: Arithmetic> Sink<A> for JournalSink<'_, A> {
    fn keeping(&self, _: i64) -> Keeping {
        Keeping::NamedCuts
    }

    fn recall(
        &mut self,
        order: &Order,
        stage: &mut Finished<A>,
    ) -> Result<Option<Findings>, Trouble> {
        let (arithmetic, mut entries) = (&self.arithmetic, 0..stage.entries.len());
        let mut learn = |Run { key, cells, plays }: Run<A::Cell>| {
            let Some(entry) = entries.next() else {
                let new = || Table::new(key.len(), stage.account.budget()).into();
                let cell = cells.first().ok_or(Stop::Storage)?.clone();
                stage.inner.get_or_insert_with(new).insert(arithmetic, key, (cell, plays))?;
                return Ok(());
            };
            let span = stage.span(entry);
            let is_own = |line: &[u64], place, _| {
                (line, place) == (stage.entries.key(entry), span.start.into())
            };
            if !order.with_line(key, is_own) || cells.len() != span.len() {
                return Err(Stop::Storage);
            }
            stage.account.charge(arithmetic.heap_bytes_of(cells))?;
            let first = stage.first_cell(entry, span.start as usize);
            stage.cells[first..][..cells.len()].clone_from_slice(cells);
            Ok(())
        };
        let findings = self.journal.recall(arithmetic, &mut learn).map_err(failed)?;
        self.recalled += usize::from(findings.is_some());
        if findings.is_some() && !entries.is_empty() {
            Err(failed(Stop::Storage))
        } else {
            Ok(findings)
        }
    }

    fn take(
        &mut self,
        order: &Order,
        (_, stage): (i64, &Finished<A>),
        findings: Findings,
    ) -> Result<(), Trouble> {
        if self.recalled > 0 {
            self.recalled -= 1;
            return Ok(());
        }
        // Matrix games are cut short once time is up, and such values must not be kept.
        stage.account.budget().check_time()?;
        let mut key = vec![0; stage.entries.key_words()];
        for entry in 0..stage.entries.len() {
            let span = stage.span(entry);
            key.copy_from_slice(stage.entries.key(entry));
            order.move_to(span.start.into(), &mut key);
            let cells = &stage.cells_from(entry, span.start as usize)[..span.len()];
            self.journal
                .add(&self.arithmetic, Run { key: &key, cells, plays: None })
                .map_err(failed)?;
        }
        if let Some(inner) = &stage.inner {
            add_positions(self.journal, &self.arithmetic, inner, 0..inner.cells.len())
                .map_err(failed)?;
        }
        self.journal.end_batch(findings).map_err(failed)
    }
}
