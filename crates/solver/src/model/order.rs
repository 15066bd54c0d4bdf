//! Where a position stands in the order of work: its line, its level and its part.
//!
//! A *line* is what is solved as one piece: a row, or else a single position. It goes by the key of
//! its first position. A *level* is a number that play should never lower, and a *part* one that
//! play should keep for as long as the level stays. The level is a progress measure.
//! Neither is trusted: the forward pass checks them.

use crate::model::direct_map::MOST_KEY_BITS;
use crate::model::key_map::{Bits, FieldMap, KeyMap};
use crate::model::tabulation::Tabulation;

/// A number that is read off the field of some name. It is 0 where there is no such field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// The sum of its slots: a value, the total of a list or a bag, or the size of a set.
    Sum(usize),
    /// How many of its slots are not 0, or how many items it counts.
    Filled(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Reading {
    Number,
    Ones,
    IsFilled,
}

/// A sum of features, for one kind of position.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Formula {
    base: i64,
    terms: Vec<(Bits, Reading, i64)>,
    /// Whether every term is a number, so that their loop needs no branch.
    is_linear: bool,
}

/// The field's slots, with those that touch joined.
fn joined(field: &FieldMap) -> Vec<Bits> {
    let mut all: Vec<Bits> = Vec::new();
    for slot in field.slots.iter().filter(|slot| slot.mask != 0) {
        match all.last_mut() {
            Some(last)
                if (last.word, last.shift + last.mask.count_ones()) == (slot.word, slot.shift) =>
            {
                last.mask |= slot.mask << (slot.shift - last.shift);
            }
            _ => all.push(*slot),
        }
    }
    all
}

impl Formula {
    /// The sum of these features, each times its factor, on a position with these `fields`.
    pub fn new(features: &[(Feature, i64)], fields: &[FieldMap]) -> Self {
        let mut formula = Self::default();
        for &(feature, factor) in features {
            let (Feature::Sum(name) | Feature::Filled(name)) = feature;
            let Some(field) = fields.iter().find(|field| field.name == name) else { continue };
            if field.is_counted {
                let worth = |place: i64| if feature == Feature::Sum(name) { place } else { 1 };
                let terms = field.slots.iter().zip(1..);
                formula.terms.extend(
                    terms.map(|(&bits, place)| (bits, Reading::Number, factor * worth(place))),
                );
                continue;
            }
            let (slots, reading) = match feature {
                _ if field.slots.len() > 1 && field.slots.iter().all(|slot| slot.mask == 1) => {
                    (joined(field), Reading::Ones)
                }
                Feature::Sum(_) => (field.slots.clone(), Reading::Number),
                Feature::Filled(_) => (field.slots.clone(), Reading::IsFilled),
            };
            formula.terms.extend(slots.into_iter().map(|bits| (bits, reading, factor)));
            if feature == Feature::Sum(name) {
                let lows = field.low.wrapping_mul(field.slots.len() as i64);
                formula.base = formula.base.wrapping_add(lows.wrapping_mul(factor));
            }
        }
        Self { is_linear: formula.terms.iter().all(|it| it.1 == Reading::Number), ..formula }
    }

    /// It may wrap round, which is one more way for a level to fail its check.
    #[inline(always)]
    pub fn value(&self, key: &[u64]) -> i64 {
        self.value_of(|word| key[word])
    }

    /// The same, for the key that has these words.
    #[inline(always)]
    fn value_of(&self, word: impl Fn(usize) -> u64) -> i64 {
        let add = |sum: i64, number: u64, factor: i64| {
            sum.wrapping_add((number as i64).wrapping_mul(factor))
        };
        let read = |bits: Bits| (word(bits.word) >> bits.shift) & bits.mask;
        if self.is_linear {
            return self
                .terms
                .iter()
                .fold(self.base, |sum, &(bits, _, factor)| add(sum, read(bits), factor));
        }
        self.terms.iter().fold(self.base, |sum, &(bits, reading, factor)| match reading {
            Reading::Number => add(sum, read(bits), factor),
            Reading::Ones => add(sum, read(bits).count_ones().into(), factor),
            Reading::IsFilled => add(sum, (read(bits) != 0).into(), factor),
        })
    }
}

/// A hash of some fields. Fields of one group may swap their values without changing it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Fingerprint(Vec<(Vec<Bits>, u64)>);

impl Fingerprint {
    /// The hash of the fields whose names are in `groups`.
    pub fn new(groups: &[Vec<usize>], fields: &[FieldMap]) -> Self {
        let own = fields.iter().filter_map(|field| {
            let group = groups.iter().position(|names| names.contains(&field.name))?;
            Some((joined(field), 1 + group as u64))
        });
        Self(own.collect())
    }

    #[inline]
    pub fn value(&self, key: &[u64]) -> u64 {
        let mix = |hash: u64, word: u64| {
            let product = u128::from(hash ^ word) * 0x9E37_79B9_7F4A_7C15;
            product as u64 ^ (product >> 64) as u64
        };
        self.0.iter().fold(0, |sum: u64, (slots, group)| {
            let hash = slots.iter().fold(group << 56, |hash, bits| mix(hash, bits.read(key)));
            sum.wrapping_add(mix(hash, *group))
        })
    }
}

/// Whether lines are rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lines {
    Rows,
    Positions,
}

struct KindOrder {
    place: Bits,
    length: u64,
    level: Formula,
    part: Fingerprint,
    /// The bits of a key that its level and its part are read from, and its kind unless that changes neither.
    watched: Vec<u64>,
    /// Whether its turns only hand the bits of a context on.
    hands_on: bool,
    is_afterstate: bool,
}

pub(crate) struct Order {
    pub lines: Lines,
    /// Whether all positions are one part of one level, so that nothing can fail a check.
    pub is_trivial: bool,
    /// Whether no line should lead to another of its level, which makes each a part.
    pub is_flat: bool,
    pub has_afterstates: bool,
    /// Where lines are single positions: the kinds whose turns are taken from templates, if any are.
    pub tabulation: Option<Tabulation>,
    /// What the level is the sum of.
    pub features: Vec<(Feature, i64)>,
    /// The bits of a context.
    handed_on: Vec<u64>,
    kind: Bits,
    /// The bits of a key that hold anything.
    used: Vec<u64>,
    kinds: Vec<KindOrder>,
}

impl Order {
    /// The order whose level is the sum of `features`, and whose part is the hash of `groups`.
    pub fn new(
        map: &KeyMap,
        lines: Lines,
        features: &[(Feature, i64)],
        groups: &[Vec<usize>],
    ) -> Self {
        let size = |bits: &&Vec<u64>| bits.iter().map(|word| word.count_ones()).sum::<u32>();
        let most = map.kinds.iter().map(|kind| &kind.handed_on).max_by_key(size);
        let handed_on = most.filter(|bits| size(bits) > 0).cloned().unwrap_or_default();
        let kinds = map.kinds.iter().map(|kind| {
            let row = kind.row.filter(|_| lines == Lines::Rows);
            let (place, length) = row.unwrap_or((Bits::default(), 1));
            let level = Formula::new(features, &kind.fields);
            let (part, mut watched) = (Fingerprint::new(groups, &kind.fields), Vec::new());
            let read =
                level.terms.iter().map(|term| &term.0).chain(part.0.iter().flat_map(|it| &it.0));
            for bits in read.chain([&map.kind]) {
                watched.resize(watched.len().max(bits.word + 1), 0);
                watched[bits.word] |= bits.mask << bits.shift;
            }
            if let Some(word) = watched.get_mut(place.word) {
                *word &= !(place.mask << place.shift);
            }
            let hands_on = !handed_on.is_empty() && kind.handed_on == handed_on;
            KindOrder {
                place,
                length,
                level,
                part,
                watched,
                hands_on,
                is_afterstate: kind.is_afterstate,
            }
        });
        let kinds = kinds.collect();
        let is_trivial = features.is_empty() && groups.is_empty();
        let used = map.used_bits();
        let has_afterstates = map.kinds.iter().any(|kind| kind.is_afterstate);
        Self {
            lines,
            is_trivial,
            is_flat: false,
            has_afterstates,
            tabulation: None,
            features: features.to_vec(),
            handed_on,
            used,
            kind: map.kind,
            kinds,
        }
        .watching_kinds()
    }

    /// The same, in which the kind is watched just if it bears on where a line stands.
    fn watching_kinds(mut self) -> Self {
        let stand = |it: &KindOrder| (it.place, it.level.clone(), it.part.clone());
        let are_alike = self.kinds.windows(2).all(|pair| stand(&pair[0]) == stand(&pair[1]));
        for kind in &mut self.kinds {
            self.kind.write(if are_alike { 0 } else { self.kind.mask }, &mut kind.watched);
        }
        self
    }

    /// The order in which all positions are one task.
    pub fn trivial() -> Self {
        Self::new(&KeyMap::opaque(), Lines::Positions, &[], &[])
    }

    /// The same order, with each kind of position after all those of an earlier *phase*.
    pub fn in_phases(mut self, phases: &[usize]) -> Self {
        let last = phases.iter().fold(0, |last, &phase| last.max(phase as i64));
        for (kind, &phase) in self.kinds.iter_mut().zip(phases) {
            let offset = (last - phase as i64) * (i64::MIN / 2 / last.max(1));
            kind.level.base = kind.level.base.wrapping_add(offset);
        }
        self.watching_kinds()
    }

    /// The same levels, with each line a part.
    pub fn flattened(self) -> Self {
        Self { is_flat: true, is_trivial: false, ..self }
    }

    /// The same order, with this `tabulation`. One that inlines needs each line to be a part.
    pub fn tabulated(self, tabulation: Option<Tabulation>) -> Self {
        let order = Self { tabulation, ..self };
        if order.inlines() { order.flattened() } else { order }
    }

    /// Whether it has afterstates but no levels. Some rows may then be *columns*, which read one place of many others.
    pub fn may_have_columns(&self) -> bool {
        self.has_afterstates && self.features.is_empty()
    }

    /// Whether some positions are in no stage, as their turns are parts of others. The order says nothing of
    /// the steps to those and from them.
    pub fn inlines(&self) -> bool {
        self.tabulation.as_ref().is_some_and(Tabulation::inlines)
    }

    /// The line `line` of `level`, made ready for placing its successors.
    #[inline(always)]
    pub fn seen_from<'a>(&'a self, line: &'a [u64], level: i64) -> Viewpoint<'a> {
        let kind = self.of(line);
        Viewpoint { order: self, line, level, place: kind.place, watched: &kind.watched }
    }

    #[inline(always)]
    fn of(&self, key: &[u64]) -> &KindOrder {
        &self.kinds[self.kind.read(key) as usize]
    }

    /// Sets `context` to the bits of `line` that some kinds of position only hand on.
    pub fn context(&self, line: &[u64], context: &mut [u64]) {
        let words = line.iter().zip(&self.handed_on);
        context.iter_mut().zip(words).for_each(|(own, (word, bits))| *own = word & bits);
    }

    /// Whether `line` has this `context`, and its turns do nothing with it but hand it on.
    #[inline]
    pub fn only_hands_on(&self, line: &[u64], context: &[u64]) -> bool {
        let mut words = line.iter().zip(&self.handed_on).zip(context);
        self.of(line).hands_on && words.all(|((word, bits), own)| word & bits == *own)
    }

    #[inline]
    pub fn is_afterstate(&self, key: &[u64]) -> bool {
        self.of(key).is_afterstate
    }

    /// The place of the kind of `key` among those of the game.
    #[inline]
    pub fn kind(&self, key: &[u64]) -> usize {
        self.kind.read(key) as usize
    }

    /// The number of positions in the line of `key`.
    #[inline]
    pub fn length(&self, key: &[u64]) -> u64 {
        self.of(key).length
    }

    /// Changes `key` to that of the position at `place` in its line.
    #[inline]
    pub fn move_to(&self, place: u64, key: &mut [u64]) {
        self.of(key).place.write(place, key);
    }

    /// Changes a position's `key` to that of its line, and returns its place there.
    #[inline(always)]
    pub fn take_place(&self, key: &mut [u64]) -> u64 {
        let bits = self.of(key).place;
        let place = bits.read(key);
        key[bits.word] ^= place << bits.shift;
        place
    }

    /// Changes a position's `key` to that of its line, and returns its place there and its level.
    #[inline(always)]
    pub fn locate(&self, key: &mut [u64]) -> (u64, i64) {
        let kind = self.of(key);
        let place = kind.place.read(key);
        if kind.place.mask != 0 {
            kind.place.write(0, key);
        }
        (place, kind.level.value(key))
    }

    /// What `take` makes of the line of the position `key`, its place there and its level.
    #[inline(always)]
    pub fn with_line<T>(&self, key: &[u64], take: impl FnOnce(&[u64], u64, i64) -> T) -> T {
        let line = match key {
            [word] => &mut [*word][..],
            _ => &mut key.to_vec(),
        };
        let (place, level) = self.locate(line);
        take(line, place, level)
    }

    /// The level of the line of the position `key`.
    #[inline(always)]
    pub fn level_of_position(&self, key: &[u64]) -> i64 {
        let kind = self.of(key);
        let hidden = kind.place.mask << kind.place.shift;
        kind.level
            .value_of(|word| if word == kind.place.word { key[word] & !hidden } else { key[word] })
    }

    /// The bits of a key, if lines are single positions and a key is one word.
    pub fn key_bits(&self, key_words: usize) -> Option<u32> {
        (self.lines == Lines::Positions && key_words == 1)
            .then(|| u64::BITS - self.used[0].leading_zeros())
    }

    /// The same, if a [`DirectMap`](super::direct_map::DirectMap) can take so many. Templates have a cache of
    /// their own.
    pub fn direct_bits(&self, key_words: usize) -> Option<u32> {
        self.key_bits(key_words).filter(|&bits| bits <= MOST_KEY_BITS && self.tabulation.is_none())
    }

    /// A hash of the game's own bits of `line`.
    pub fn hash_of_line(&self, line: &[u64]) -> u64 {
        let words = line.iter().zip(&self.used).map(|(word, used)| word & used);
        words.fold(0, |hash: u64, word| (hash ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15))
    }

    #[inline(always)]
    pub fn level(&self, line: &[u64]) -> i64 {
        self.of(line).level.value(line)
    }

    #[inline]
    pub fn part(&self, line: &[u64]) -> u64 {
        self.of(line).part.value(line)
    }

    /// What the entries of a stage are sorted by. Where each is a part, those that agree on all that the level is read
    /// from come together, as they mostly lead to the same ones.
    #[inline]
    pub fn rank(&self, line: &[u64]) -> u64 {
        match self.is_flat {
            true => self
                .of(line)
                .watched
                .iter()
                .zip(line)
                .fold(0, |rank, (bits, word)| rank ^ (bits & word)),
            false => self.part(line),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Viewpoint<'a> {
    pub order: &'a Order,
    pub line: &'a [u64],
    pub level: i64,
    place: Bits,
    watched: &'a [u64],
}

impl Viewpoint<'_> {
    /// Whether `key` is of the same level and part, and has its place in the same bits, as far as a glance can tell.
    #[inline(always)]
    pub fn is_near(&self, key: &[u64]) -> bool {
        match (self.watched, self.line, key) {
            ([watched], [own, ..], [other, ..]) => (own ^ other) & watched == 0,
            _ => self
                .watched
                .iter()
                .zip(self.line)
                .zip(key)
                .all(|((mask, a), b)| (a ^ b) & mask == 0),
        }
    }

    /// Whether `line`, which is of the same level, is of the same part too.
    #[inline(always)]
    pub fn shares_part(&self, line: &[u64]) -> bool {
        match self.order.is_flat {
            true => line.iter().zip(self.line).all(|(a, b)| a == b),
            false => self.is_near(line) || self.order.part(line) == self.order.part(self.line),
        }
    }

    /// As [`Order::locate`].
    #[inline(always)]
    pub fn locate(&self, key: &mut [u64]) -> (u64, i64) {
        if !self.is_near(key) {
            return self.order.locate(key);
        }
        let place = self.place.read(key);
        self.place.write(0, key);
        (place, self.level)
    }
}
