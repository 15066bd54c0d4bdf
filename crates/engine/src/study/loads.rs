//! How play comes to the entries of a tour. Neighbours in a line are handed on together, and a task's lines
//! in one piece, so that the thread which leads the tour has little to do.

use std::ops::Range;
use std::sync::Arc;

use bestchance_solver::{Account, Budget, Leg, Levels, Limit, Mass, Numbered};

use super::scores::Term;

/// How play comes to some positions.
pub(super) struct Loads<M> {
    pub visits: Vec<M>,
    /// For each of them too, if scores are followed.
    pub scores: Vec<Vec<Term<M>>>,
}

impl<M: Mass> Loads<M> {
    fn new() -> Self {
        Self { visits: Vec::new(), scores: Vec::new() }
    }

    /// Adds these `places` of `others` to its own from `start` on, which is no further than its end.
    fn add(&mut self, start: usize, others: &Self, places: Range<usize>) {
        let shared = places.len().min(self.visits.len() - start);
        let (old, new) = others.visits[places.clone()].split_at(shared);
        self.visits[start..].iter_mut().zip(old).for_each(|(sum, own)| sum.add(own));
        self.visits.extend_from_slice(new);
        if let Some(scores) = others.scores.get(places) {
            self.scores.resize_with(self.visits.len(), Vec::new);
            self.scores[start..]
                .iter_mut()
                .zip(scores)
                .for_each(|(all, own)| all.extend_from_slice(own));
        }
    }
}

/// Neighbouring positions of a line.
struct Stretch {
    /// The number of the line, and the place of the first there.
    line: usize,
    first: u64,
    loads: Range<usize>,
}

/// All that leaves one task.
struct Shipment<M> {
    stretches: Vec<Stretch>,
    loads: Loads<M>,
    account: Account,
}

/// What one task sends to one line: some stretches of its shipment.
pub(super) struct Parcel<M>(Arc<Shipment<M>>, Range<usize>);

/// Gathers what leaves a task.
pub(super) struct Exits<'a, M> {
    levels: &'a Levels,
    lines: Numbered<()>,
    shipment: Shipment<M>,
    line: Vec<u64>,
}

impl<'a, M: Mass> Exits<'a, M> {
    pub fn new(levels: &'a Levels, key_words: usize, budget: &Budget) -> Self {
        let shipment =
            Shipment { stretches: Vec::new(), loads: Loads::new(), account: budget.account() };
        Self { levels, lines: Numbered::new(key_words, budget), shipment, line: vec![0; key_words] }
    }

    /// Makes room for so many more `positions`.
    pub fn reserve(&mut self, positions: usize) -> Result<(), Limit> {
        self.shipment.account.reserve(&mut self.shipment.loads.visits, positions)
    }

    /// Adds the `visits` to the position `key`, with its `scores` if those are followed.
    #[inline]
    pub fn add(
        &mut self,
        key: &[u64],
        visits: M,
        scores: Option<Vec<Term<M>>>,
    ) -> Result<(), Limit> {
        let Shipment { loads, account, .. } = &mut self.shipment;
        account.charge(visits.heap_bytes() + scores.as_deref().map_or(0, size_of_val))?;
        account.reserve(&mut loads.scores, usize::from(scores.is_some()))?;
        loads.scores.extend(scores);
        self.add_stretch(key, std::iter::once(visits))
    }

    /// Adds the `visits` to the position `key` and to those after it in its line.
    #[inline]
    pub fn add_stretch(
        &mut self,
        key: &[u64],
        visits: impl ExactSizeIterator<Item = M>,
    ) -> Result<(), Limit> {
        let Shipment { stretches, loads, account } = &mut self.shipment;
        self.line.iter_mut().zip(key).for_each(|(word, own)| *word = *own);
        let (first, start) = (self.levels.take_place(&mut self.line), loads.visits.len());
        account.reserve(&mut loads.visits, visits.len())?;
        loads.visits.extend(visits);
        let line =
            match stretches.last_mut().filter(|it| self.lines.key(it.line).iter().eq(&self.line)) {
                Some(latest) if latest.first + latest.loads.len() as u64 == first => {
                    latest.loads.end = loads.visits.len();
                    return Ok(());
                }
                Some(latest) => latest.line,
                None => self.lines.number(&self.line, || ())?,
            };
        account.reserve(stretches, 1)?;
        stretches.push(Stretch { line, first, loads: start..loads.visits.len() });
        Ok(())
    }

    pub fn pack(mut self) -> Parcels<M> {
        self.shipment.stretches.sort_by_key(|stretch| stretch.line);
        Parcels { lines: self.lines, shipment: self.shipment.into() }
    }
}

/// What leaves a task, by line.
pub(super) struct Parcels<M> {
    lines: Numbered<()>,
    shipment: Arc<Shipment<M>>,
}

impl<M> Parcels<M> {
    /// The key of each line, and its parcel.
    pub fn each(&self) -> impl Iterator<Item = (&[u64], Parcel<M>)> {
        self.shipment.stretches.chunk_by(|a, b| a.line == b.line).scan(0, |end, alike| {
            *end += alike.len();
            Some((
                self.lines.key(alike[0].line),
                Parcel(self.shipment.clone(), *end - alike.len()..*end),
            ))
        })
    }
}

/// The entries of one task.
pub(super) struct Entries<M> {
    /// The key of the first position of each stretch, and the length of that.
    pub firsts: Vec<u64>,
    pub lengths: Vec<usize>,
    pub loads: Loads<M>,
}

impl<M: Mass> Entries<M> {
    /// Those in these `lines` of `leg`, each with the sum of what has been sent to it.
    pub fn of(leg: &Leg<Vec<Parcel<M>>>, lines: &[u32], levels: &Levels) -> Self {
        let (mut entries, mut sum, mut sent) = (
            Self { firsts: Vec::new(), lengths: Vec::new(), loads: Loads::new() },
            Loads::new(),
            Vec::new(),
        );
        for &line in lines {
            sent.clear();
            for Parcel(shipment, own) in &leg.entries.loads[line as usize] {
                sent.extend(shipment.stretches[own.clone()].iter().map(|it| (it, &shipment.loads)));
            }
            sent.sort_by_key(|own| own.0.first);
            let (line, mut start) = (leg.entries.key(line as usize), sent[0].0.first);
            for &(Stretch { first, loads: own, .. }, loads) in &sent {
                if *first > start + sum.visits.len() as u64 {
                    entries.take(&mut sum, (line, std::mem::replace(&mut start, *first)), levels);
                }
                sum.add((first - start) as usize, loads, own.clone());
            }
            entries.take(&mut sum, (line, start), levels);
        }
        entries
    }

    /// Takes those of the `loads` that play comes to. They are of `line`, from this `place` on.
    fn take(&mut self, loads: &mut Loads<M>, (line, mut place): (&[u64], u64), levels: &Levels) {
        let mut scores = loads.scores.drain(..);
        for alike in loads.visits.chunk_by(|a, b| a.is_zero() == b.is_zero()) {
            let (start, own) = (self.firsts.len(), scores.by_ref().take(alike.len()));
            if alike[0].is_zero() {
                own.for_each(drop);
            } else {
                self.firsts.extend(line.iter().copied());
                levels.move_to(place, &mut self.firsts[start..]);
                self.lengths.push(alike.len());
                self.loads.visits.extend_from_slice(alike);
                self.loads.scores.extend(own);
            }
            place += alike.len() as u64;
        }
        loads.visits.clear();
    }

    /// The keys of all their positions.
    pub fn keys(&self, levels: &Levels) -> Vec<u64> {
        let (mut keys, words) = (Vec::new(), self.firsts.len() / self.lengths.len());
        for (first, &length) in self.firsts.chunks_exact(words).zip(&self.lengths) {
            let mut place = None;
            for step in 0..length as u64 {
                let start = keys.len();
                keys.extend(first.iter().copied());
                let own = *place.get_or_insert_with(|| levels.take_place(&mut keys[start..]));
                levels.move_to(own + step, &mut keys[start..]);
            }
        }
        keys
    }
}
