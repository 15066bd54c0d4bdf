//! The answers over one or two expressions. A cell stands for all the decisions that play can reach with those values.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bestchance_lang::{Diagnostic, Question, Source};
use bestchance_solver::{Bounds, Measure};

use super::{Axis, Cell, MOST_CELLS, ValueTable, count_cells, too_many_cells};
use crate::question::attempt::Failure;
use crate::report::wording::title;
use crate::solution::Strategy;
use crate::study::{Datum, Row, Selection};

/// Some rows of the strategy.
struct Rows {
    bounds: Bounds,
    /// How often each move is played, summed over the rows.
    moves: BTreeMap<String, f64>,
}

/// By their values on the axes.
type Gathered = BTreeMap<Vec<Datum>, Rows>;

/// Adds `rows` to those of `all` with this `key`. Positions without a decision count only where there are no others.
fn gather(all: &mut Gathered, key: Vec<Datum>, rows: Rows) {
    match all.get_mut(&key) {
        Some(own) if own.moves.is_empty() == rows.moves.is_empty() => {
            own.bounds = own.bounds.hull(&rows.bounds);
            rows.moves
                .into_iter()
                .for_each(|(name, count)| *own.moves.entry(name).or_default() += count);
        }
        Some(_) if rows.moves.is_empty() => {}
        _ => _ = all.insert(key, rows),
    }
}

/// A tuple such as `("soft", 17)` reads as "soft 17".
fn label(datum: &Datum) -> String {
    match datum {
        Datum::Items(items) if items.iter().any(|it| matches!(it, Datum::Text(_))) => {
            Vec::from_iter(items.iter().map(label)).join(" ")
        }
        other => other.to_string(),
    }
}

impl From<&Rows> for Cell {
    fn from(Rows { bounds, moves }: &Rows) -> Self {
        let mut moves = Vec::from_iter(moves);
        moves.sort_by(|a, b| b.1.total_cmp(a.1));
        let mut names = moves.into_iter().map(|it| it.0.clone());
        let (best, bounds) = (names.next(), bounds.clone());
        Self {
            bounds,
            exact: None,
            best,
            other_moves: names.collect(),
            weight: 1.0,
            is_tie: false,
            holds: None,
            warning: None,
        }
    }
}

impl Strategy {
    /// The answers over the expressions `x` and `y`, at all decisions that play can reach from `at` where the `condition` holds.
    /// An axis without values gets all that its expression takes.
    pub fn chart(
        &mut self,
        at: &Question,
        x: Axis,
        y: Option<Axis>,
        condition: Option<Arc<Source>>,
    ) -> Result<ValueTable, Failure> {
        let (program, mut axes) =
            (self.program().clone(), Vec::from_iter([x].into_iter().chain(y)));
        let computed = axes.iter().map(|axis| Source::argument("the axis", &axis.name)).collect();
        let chosen =
            Vec::from_iter(axes.iter().map(|axis| BTreeSet::from_iter(axis.values.clone())));
        let add = |batch: &mut Gathered, row: &Row| {
            if chosen
                .iter()
                .zip(row.computed)
                .all(|(values, own)| values.is_empty() || values.contains(&label(own)))
            {
                let moves = row.name.iter().map(|name| (name.clone(), row.weight)).collect();
                gather(
                    batch,
                    row.computed.to_vec(),
                    Rows { bounds: row.value.bounds.clone(), moves },
                );
            }
        };
        let (selection, mut all) = (Selection { condition, computed }, Gathered::new());
        self.for_some_rows((&at.position, &selection), &add, &mut |batch| {
            batch.into_iter().for_each(|(key, rows)| gather(&mut all, key, rows));
            all.len() <= MOST_CELLS
        })?;
        if all.len() > MOST_CELLS {
            return Err(too_many_cells().into());
        } else if all.is_empty() {
            return Err(
                Diagnostic::new("no position that play can reach belongs in this chart").into()
            );
        }
        for (place, axis) in axes.iter_mut().enumerate().filter(|it| it.1.values.is_empty()) {
            axis.values = BTreeSet::from_iter(all.keys().map(|key| &key[place]))
                .into_iter()
                .map(label)
                .collect();
        }
        let count = count_cells(axes.iter())?;
        let labelled = BTreeMap::from_iter(
            all.iter().map(|(key, rows)| (Vec::from_iter(key.iter().map(label)), rows)),
        );
        let (x, y) = (axes.remove(0), axes.pop());
        let cells = (0..count).map(|place| {
            let key = Vec::from_iter(
                super::coordinates(&x, y.as_ref(), place).into_iter().map(|it| it.1.to_owned()),
            );
            let unreached = || Diagnostic::new("play reaches no position with these values").into();
            labelled.get(&key).map(|&rows| Cell::from(rows)).ok_or_else(unreached)
        });
        let cells = cells.collect();
        let condition =
            selection.condition.map(|it| format!(", where {}", it.text())).unwrap_or_default();
        let subject = format!(
            "{}: all play from {}{condition}",
            super::game_name(&program),
            program.show(&at.position)
        );
        let is_chance = program.objective.measure == Measure::Chance;
        Ok(ValueTable { title: title(&program), subject, is_chance, is_truth: false, x, y, cells })
    }
}
