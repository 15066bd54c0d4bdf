//! The frontier values: those of the entries of finished stages.
//!
//! A frontier that is kept also has a few values from within each stage, so that no cycle is left
//! among the other positions. Any of those is then a few backups away.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;

use super::table::Table;
use crate::budget::{Account, Budget, Limit};
use crate::model::direct_map::DirectMap;
use crate::model::key_index::KeyIndex;
use crate::model::order::Order;
use crate::model::strategy::Plays;
use crate::model::tape::Tape;
use crate::number::Arithmetic;
use crate::number::cell::Cell;

/// The values of a finished stage.
pub(crate) struct Finished<A: Arithmetic> {
    pub entries: KeyIndex,
    /// Where lines are rows: the places of each entry that have cells.
    pub spans: Vec<Range<u32>>,
    /// Where lines are rows: where the first place of each entry would be, wrapping round.
    pub starts: Vec<usize>,
    /// It may be longer than its entries need.
    pub cells: Vec<A::Cell>,
    /// The positions within the stage that are [kept](super::Keeping).
    pub inner: Option<Box<Table<A>>>,
    /// Pays for the spans, and for what the values own.
    pub account: Account,
}

impl<A: Arithmetic> Finished<A> {
    /// The places of the entry with this `number` that have cells.
    #[inline(always)]
    pub fn span(&self, number: usize) -> Range<u32> {
        self.spans.get(number).cloned().unwrap_or(0..1)
    }

    /// The cells of the entry with this `number` from `place`, which is in its span, and others.
    #[inline(always)]
    pub fn cells_from(&self, number: usize, place: usize) -> &[A::Cell] {
        &self.cells[self.first_cell(number, place)..]
    }

    /// Where those begin.
    #[inline(always)]
    pub fn first_cell(&self, number: usize, place: usize) -> usize {
        self.starts.get(number).map_or(number, |start| start.wrapping_add(place))
    }

    /// The cell at `place` of `line`, if that is an entry and has a value.
    #[inline(always)]
    pub fn value(&self, line: &[u64], place: u64) -> Option<&A::Cell> {
        let number = self.entries.find(line)? as usize;
        let is_within = self.span(number).contains(&place.try_into().ok()?);
        is_within
            .then(|| &self.cells_from(number, place as usize)[0])
            .filter(|it| it.get().is_some())
    }

    fn bytes(&self) -> usize {
        self.entries.bytes() + self.account.held() + self.inner.as_ref().map_or(0, |it| it.bytes())
    }
}

pub(crate) struct Frontier<A: Arithmetic> {
    pub order: Arc<Order>,
    stages: HashMap<i64, Finished<A>>,
    /// The frontier of an earlier solve in the same order. It is read for the lines that this one lacks.
    pub older: Option<Arc<Self>>,
    /// Whether any value here, or in an older frontier, is infinite.
    pub has_infinite: bool,
    /// Whether a stage has been dropped.
    pub has_gaps: bool,
    /// Whether entries that its roots do not lead to may be void, though they have values.
    pub has_skipped: bool,
    /// No value here lies at another place of its line. That spares most searches which would fail.
    places: Range<u32>,
    /// While wide turns are being solved: the entries again, for quicker finding.
    pub direct: Option<DirectMap<A::Cell>>,
    /// The memory of dropped stages. Using it again is far cheaper than taking it from the system.
    spare: Vec<Vec<A::Cell>>,
    /// Pays for the cells of the entries. The stages pay for the rest, which is `stage_bytes`.
    account: Account,
    stage_bytes: usize,
}

impl<A: Arithmetic> Frontier<A> {
    /// An empty frontier, which reads the `older` one.
    pub fn new(order: Arc<Order>, older: Option<Arc<Self>>, budget: &Budget) -> Self {
        let has_infinite = older.as_ref().is_some_and(|older| older.has_infinite);
        let places =
            older.as_ref().map_or(Range { start: u32::MAX, end: 0 }, |older| older.places.clone());
        let (stages, spare, account) = (HashMap::new(), Vec::new(), budget.account());
        Self {
            order,
            stages,
            older,
            has_infinite,
            has_gaps: false,
            has_skipped: false,
            places,
            direct: None,
            spare,
            account,
            stage_bytes: 0,
        }
    }

    /// This frontier and the older ones, the newest first.
    pub fn layers(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |frontier| frontier.older.as_deref())
    }

    /// The memory of all layers, apart from what is spare.
    pub fn bytes(&self) -> usize {
        let spare = self.spare.iter().map(Vec::len).sum::<usize>() * size_of::<A::Cell>();
        self.layers().map(|it| it.account.held() + it.stage_bytes).sum::<usize>() - spare
    }

    /// The newest stage that has the entry `line` of `level`, and its number there.
    #[inline(always)]
    fn find(&self, level: i64, line: &[u64]) -> Option<(&Finished<A>, usize)> {
        let mut frontier = self;
        loop {
            if let Some(stage) = frontier.stages.get(&level)
                && let Some(number) = stage.entries.find(line)
            {
                return Some((stage, number as usize));
            }
            frontier = frontier.older.as_deref()?;
        }
    }

    /// The cells of the entry `line` of `level` from `place`, which is in its span, and others.
    #[inline(always)]
    pub fn cells_from(&self, level: i64, line: &[u64], place: usize) -> &[A::Cell] {
        let (stage, number) = self.find(level, line).expect("the forward pass found every entry");
        stage.cells_from(number, place)
    }

    /// Whether there are cells for these `places` of `line`.
    pub fn has(&self, level: i64, line: &[u64], places: &Range<u32>) -> bool {
        self.find(level, line).is_some_and(|(stage, number)| {
            let span = stage.span(number);
            span.start <= places.start && places.end <= span.end
        })
    }

    /// The cell that a task reads for `place` of `line`, if that is an entry.
    #[inline(always)]
    pub fn exit(&self, level: i64, line: &[u64], place: u64) -> Option<&A::Cell> {
        let (stage, number) = self.find(level, line)?;
        let is_within = stage.span(number).contains(&place.try_into().ok()?);
        is_within.then(|| &stage.cells_from(number, place as usize)[0])
    }

    /// The cell of `key` if that is an entry, and is found at a glance.
    #[inline(always)]
    pub fn direct_exit(&self, key: &[u64]) -> Option<&A::Cell> {
        Some(self.direct.as_ref()?.get(key[0])).filter(|cell| cell.get().is_some())
    }

    /// Fetches the cells that [`direct_exit`](Self::direct_exit) has for the successors on `tape`. That is far quicker
    /// than waiting for each in turn.
    #[inline(always)]
    pub fn glance(&self, tape: &mut Tape) {
        if self.direct.is_some() {
            let nodes = tape.nodes_mut().filter(|node| node.kind().is_successor());
            std::hint::black_box(nodes.filter(|it| self.direct_exit(it.payload).is_some()).count());
        }
    }

    /// The value of the position `key`, if one is kept.
    #[inline]
    pub fn value(&self, key: &[u64]) -> Option<&A::Cell> {
        self.order.with_line(key, |line, place, level| {
            self.places
                .contains(&place.try_into().ok()?)
                .then(|| self.oldest(key, (line, place, level)))?
        })
    }

    /// The oldest layer comes first, so that an answer stays the same when a layer is added.
    fn oldest(&self, key: &[u64], at: (&[u64], u64, i64)) -> Option<&A::Cell> {
        self.older.as_ref().and_then(|older| older.oldest(key, at)).or_else(|| {
            let stage = self.stages.get(&at.2)?;
            stage.value(at.0, at.1).or_else(|| Some(stage.inner.as_ref()?.find(key)?.1))
        })
    }

    /// The plays that go with the [`value`](Self::value) of `key`, if an analysis has proved any.
    pub fn plays(&self, key: &[u64]) -> Option<Plays> {
        if let Some(older) = self.older.as_ref().filter(|older| older.value(key).is_some()) {
            return older.plays(key);
        }
        let stage = self.stages.get(&self.order.level_of_position(key))?;
        let inner = stage.inner.as_ref()?;
        inner.strategy.plays(inner.find(key)?.0)
    }

    /// Room for at least `count` cells.
    pub fn room(&mut self, count: usize) -> Result<Vec<A::Cell>, Limit> {
        let mut cells = self.spare.pop().unwrap_or_default();
        if cells.len() > 4 * count.max(1 << 10) {
            self.account.release((cells.len() - count) * size_of::<A::Cell>());
            cells.truncate(count);
            cells.shrink_to_fit();
        }
        let Some(missing) = count.checked_sub(cells.len()) else { return Ok(cells) };
        self.account.charge(missing.saturating_mul(size_of::<A::Cell>()))?;
        if cells.is_empty() {
            return Ok(vec![Cell::blank(); count]);
        }
        cells.try_reserve_exact(missing).map_err(|_| Limit::Memory)?;
        cells.resize(count, Cell::blank());
        Ok(cells)
    }

    pub fn keep(&mut self, level: i64, stage: Finished<A>) {
        let inner =
            stage.inner.iter().flat_map(|it| it.index.keys().chunks_exact(it.index.key_words()));
        let inner = inner
            .map(|key| self.order.with_line(key, |_, place, _| place as u32..place as u32 + 1));
        for own in
            stage.spans.iter().cloned().chain(stage.spans.is_empty().then_some(0..1)).chain(inner)
        {
            self.places = self.places.start.min(own.start)..self.places.end.max(own.end);
        }
        if let Some(direct) = &mut self.direct {
            let cells = stage.entries.keys().iter().zip(&stage.cells);
            cells.for_each(|(&key, cell)| direct.offer(key, cell.clone()));
        }
        self.stage_bytes += stage.bytes();
        self.stages.insert(level, stage);
    }

    pub fn drop_level(&mut self, level: i64) {
        let Some(mut stage) = self.stages.remove(&level) else { return };
        (self.stage_bytes, self.has_gaps) = (self.stage_bytes - stage.bytes(), true);
        if let Some(direct) = &mut self.direct {
            stage.entries.keys().iter().for_each(|&key| direct.withdraw(key));
        }
        if std::mem::needs_drop::<A::Cell>() {
            stage.cells.fill(Cell::blank());
        }
        self.spare.push(stage.cells);
    }

    /// Gives the spare memory back, if there is much more of it than `wanted` cells need.
    pub fn trim(&mut self, wanted: usize) {
        let mut spare: usize = self.spare.iter().map(Vec::len).sum();
        while spare > 2 * wanted.max(1 << 16)
            && let Some(cells) = self.spare.pop()
        {
            spare -= cells.len();
            self.account.release(cells.len() * size_of::<A::Cell>());
        }
    }
}
