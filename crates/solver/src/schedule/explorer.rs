//! One thread's share of the forward pass.

use std::sync::Arc;

use super::entries::Found;
use super::positions::PositionExplorer;
use crate::model::direct_map::{DirectSet, are_wide};
use crate::model::game::AnyGame;
use crate::model::key_index::KeyIndex;
use crate::model::order::Lines;
use crate::model::trouble::Trouble;
use crate::number::Intervals;
use crate::scc::setting::Setting;
use crate::task::rows::{Brief, Writer};
use crate::task::tally::Tally;
use crate::task::templates::{Library, Noted};

pub(super) struct Explorer {
    /// It writes no values. Its expander serves single positions too.
    pub writer: Writer<Intervals>,
    /// Where lines are single positions, those of the present task.
    positions: KeyIndex,
    pub found: Found,
    /// Where there are templates.
    noted: Option<Noted>,
    /// Whether it leaves a large task of single positions unfinished.
    has_finer: bool,
    /// Since the last stage ended.
    pub tally: Tally,
}

impl Explorer {
    pub fn new(
        setting: &Setting,
        (key_words, has_finer): (usize, bool),
        library: Option<Arc<Library>>,
    ) -> Self {
        let budget = setting.budget;
        Self {
            writer: Writer::new(Intervals, setting.objective, key_words, budget),
            positions: KeyIndex::new(key_words, budget),
            found: Found::new(budget),
            noted: library.map(|library| Noted::new(library, key_words, budget)),
            has_finer,
            tally: Tally::default(),
        }
    }

    /// Finds all the lines that `entries` lead to within `level`, and notes those beyond.
    pub fn explore(
        &mut self,
        game: &mut AnyGame,
        setting: &Setting,
        level: i64,
        entries: &[u64],
    ) -> Result<(), Trouble> {
        let Self { writer, positions, found, noted, has_finer, tally } = self;
        let (order, mut key) = (setting.order, vec![0; writer.expander.key.len()]);
        if order.lines == Lines::Rows {
            tally.add(writer.write(
                game,
                entries,
                &mut Brief { setting, level, beyond: &mut *found },
            )?);
            // Such a task would fall back to single positions that cannot go on in bulk.
            if order.may_have_columns() && writer.slides_in_a_circle() {
                return Err(Trouble::NotInRows);
            }
            for later in &writer.reach.later {
                writer.reach.key_of_later(later, &mut key);
                found.note(later.level, &key, Some(later.span.clone()))?;
            }
            return Ok(());
        }
        let work_before = writer.expander.clock.work;
        positions.clear();
        for entry in entries.chunks_exact(key.len()) {
            positions.number(entry)?;
        }
        PositionExplorer { order, level, positions, found, has_finer: *has_finer }.explore(
            game,
            (&mut writer.expander, noted.as_mut()),
            setting,
        )?;
        let (count, work) = (positions.len() as u64, writer.expander.clock.work - work_before);
        if found.noted.is_none() && are_wide(work, count) {
            found.noted =
                order.key_bits(key.len()).and_then(|it| DirectSet::new(it, setting.budget));
        }
        tally.add(Tally { lines: count, runs: count, positions: count, work, ..Tally::default() });
        Ok(())
    }
}
