//! One thread's share of a survey.

use std::ops::Range;

use hashbrown::HashMap;

use super::lookout::{Lookout, MANY_POSITIONS};
use super::order::Lines;
use super::rows::{Beyond, Brief, Writer, hull};
use super::tally::Tally;
use super::task::Setting;
use super::trouble::Trouble;
use crate::arithmetic::unit::Ends;
use crate::budget::{Account, Budget, Limit};
use crate::game::Game;
use crate::key_index::{KeyIndex, copy_key};
use crate::tape::Kind;

/// Some entries of one level.
pub(super) struct Entries {
    pub lines: KeyIndex,
    /// Where lines are rows: for each, the places that hold all that is read of it.
    pub spans: Vec<Range<u32>>,
}

/// The entries of later levels, as one thread has found them.
pub(super) struct Found {
    pub levels: HashMap<i64, Entries>,
    /// These two are since the last stage ended.
    pub new_levels: Vec<i64>,
    pub nearest: i64,
    /// Pays for the spans.
    pub account: Account,
}

impl Found {
    /// Notes an entry, and if it is a row, some places of it.
    #[inline(always)]
    pub fn note(
        &mut self,
        level: i64,
        line: &[u64],
        places: Option<Range<u32>>,
    ) -> Result<(), Limit> {
        self.nearest = self.nearest.min(level);
        let entries = self.levels.entry(level).or_insert_with(|| {
            self.new_levels.push(level);
            Entries { lines: KeyIndex::new(line.len(), self.account.budget()), spans: Vec::new() }
        });
        let number = entries.lines.number(line)? as usize;
        match (entries.spans.get_mut(number), places) {
            (Some(span), Some(places)) => *span = hull(span, &places),
            (None, Some(places)) => {
                self.account.reserve(&mut entries.spans, 1)?;
                entries.spans.push(places);
            }
            (_, None) => {}
        }
        Ok(())
    }

    /// Hands over the entries of `level`.
    pub fn take(&mut self, level: i64) -> Option<Entries> {
        let entries = self.levels.remove(&level)?;
        self.account.release(entries.spans.capacity() * size_of::<Range<u32>>());
        Some(entries)
    }
}

impl Beyond for &mut Found {
    const HAS_VALUES: bool = false;

    #[inline(always)]
    fn read(&mut self, level: i64, line: &[u64], place: u32) -> Result<Ends, Limit> {
        self.note(level, line, Some(place..place + 1)).map(|()| [f64::NAN; 2])
    }

    #[inline(always)]
    fn read_again(&mut self, level: i64) {
        self.nearest = self.nearest.min(level);
    }
}

pub(super) struct Scout {
    /// Its scribe serves single positions too.
    pub writer: Writer,
    /// Where lines are single positions, those of the present task.
    positions: KeyIndex,
    pub found: Found,
    /// Since the last stage ended.
    pub tally: Tally,
}

impl Scout {
    pub fn new(key_words: usize, budget: &Budget) -> Self {
        let (levels, account) = (HashMap::new(), budget.account());
        Self {
            writer: Writer::new(key_words, budget),
            positions: KeyIndex::new(key_words, budget),
            found: Found { levels, new_levels: Vec::new(), nearest: i64::MAX, account },
            tally: Tally::default(),
        }
    }

    /// Finds all the lines that `entries` lead to within `level`, and notes those beyond.
    pub fn explore(
        &mut self,
        game: &mut impl Game,
        setting: &Setting,
        level: i64,
        entries: &[u64],
    ) -> Result<(), Trouble> {
        let Self { writer, positions, found, tally } = self;
        let (order, mut key) = (setting.order, vec![0; writer.scribe.key.len()]);
        if order.lines == Lines::Rows {
            tally.add(writer.write(
                game,
                entries,
                &mut Brief { setting, level, beyond: &mut *found },
            )?);
            for later in &writer.reach.later {
                writer.reach.key_of_later(later, &mut key);
                found.note(later.level, &key, Some(later.span.clone()))?;
            }
            return Ok(());
        }
        let (work_before, scribe, mut count) = (writer.scribe.work, &mut writer.scribe, 0);
        positions.clear();
        for entry in entries.chunks_exact(key.len()) {
            positions.number(entry)?;
        }
        while count < positions.len() {
            if positions.len() >= MANY_POSITIONS {
                Lookout { order, level, positions, found }.finish(count, game, scribe, setting)?;
                count = positions.len();
                break;
            }
            copy_key(positions.key(count), &mut key);
            scribe.write(game, order, &key, 0)?;
            let view = order.seen_from(&key, level);
            for node in scribe.tape.nodes_mut() {
                match node.kind() {
                    Kind::Goto | Kind::Pass => {}
                    Kind::Together => return Err(Trouble::NeedsWalk),
                    _ => continue,
                }
                let (known, (_, its_level)) = (positions.len(), view.locate(node.payload));
                if its_level > level {
                    found.note(its_level, node.payload, None)?;
                } else if its_level < level
                    || (order.is_flat || positions.number(node.payload)? as usize == known)
                        && !view.shares_part(node.payload)
                {
                    return Err(Trouble::Disorder(key.clone(), node.payload.to_vec()));
                }
            }
            count += 1;
        }
        let (count, work) = (count as u64, scribe.work - work_before);
        tally.add(Tally { lines: count, runs: count, positions: count, work, ..Tally::default() });
        Ok(())
    }
}
