//! Where a position's fields sit in its key.
//!
//! A key packs the rule's number and then each field into as few bits as its range needs.
//!
//! A list or a bag of varying length has a slot for each item that it may hold. The slots after
//! its last item are 0, so an absent item is like one just below the range. A long bag of few
//! different items has a slot for the count of each instead.

use std::cmp::Reverse;
use std::collections::HashMap;

use bestchance_lang::program::{Field, Position, RuleId};
use bestchance_lang::{Collection, FaultKind, Value};

use crate::ir::Program;

/// The most bits of a [narrow](FieldLayout::narrow) field.
const NARROW_BITS: u32 = 32;
/// The most items of a compound value that are kept in registers.
pub const SHORT: usize = 16;

/// The bits of a key that hold one number, less `low`.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub word: usize,
    pub shift: u32,
    pub bits: u32,
    pub low: i64,
}

impl Slot {
    pub fn mask(self) -> u64 {
        u64::MAX.checked_shr(64 - self.bits).unwrap_or(0)
    }

    pub fn read(self, key: &[u64]) -> i64 {
        self.low.wrapping_add(((key[self.word] >> self.shift) & self.mask()) as i64)
    }

    /// The slot is 0 before.
    pub fn write(self, number: i64, key: &mut [u64]) {
        key[self.word] |= (number.wrapping_sub(self.low) as u64) << self.shift;
    }
}

/// How a bag lies in one word: a lane of so many `bits` for the count of each item, from `low` up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lanes {
    pub low: i64,
    pub kinds: u32,
    pub bits: u32,
    pub most_items: usize,
}

/// The bits that tell so many numbers apart.
fn bits_for(width: u64) -> u32 {
    u64::BITS - width.saturating_sub(1).leading_zeros()
}

/// The bits of a list or a bag that has a slot for each item.
fn listed_bits(field: &Field) -> Option<usize> {
    let (low, high) = field.range.filter(|it| it.0 <= it.1)?;
    let width = high.abs_diff(low).saturating_add(1 + u64::from(field.shortest.is_some()));
    field.length?.checked_mul(bits_for(width) as usize)
}

/// Whether it is a bag that would be slow to read and write item by item.
pub fn is_long_bag(field: &Field) -> bool {
    field.collection() == Some(Collection::Bag)
        && (field.shortest.is_some() || field.length > Some(SHORT))
        && listed_bits(field) > Some(NARROW_BITS as usize)
}

/// The most equal `items` that come in a row.
pub fn longest_run(items: impl Iterator<Item = i64>) -> usize {
    let items = Vec::from_iter(items);
    items.chunk_by(|a, b| a == b).map(<[_]>::len).max().unwrap_or(0)
}

impl Lanes {
    /// Those of `field`, if it is a long bag whose counts fit, with no more `copies` of any item.
    pub fn of(field: &Field, copies: Option<usize>) -> Option<Self> {
        let ((low, high), most_items) =
            field.range.zip(field.length).filter(|_| is_long_bag(field))?;
        let kinds = u32::try_from(high.abs_diff(low)).ok()?.checked_add(1)?;
        let bits = bits_for(most_items.min(copies.unwrap_or(usize::MAX)) as u64 + 1);
        let fits = kinds.checked_mul(bits)? as usize <= listed_bits(field)?.min(u64::BITS as usize);
        fits.then_some(Self { low, kinds, bits, most_items })
    }

    pub fn high(self) -> i64 {
        self.low + i64::from(self.kinds - 1)
    }

    pub fn most_copies(self) -> u64 {
        (1 << self.bits) - 1
    }

    /// The items of the bag with these `counts`, the highest first.
    pub fn items(self, counts: u64) -> impl Iterator<Item = i64> {
        (0..self.kinds).rev().flat_map(move |lane| {
            let copies = (counts >> (lane * self.bits)) & self.most_copies();
            std::iter::repeat_n(self.low + i64::from(lane), copies as usize)
        })
    }
}

#[derive(Debug)]
pub struct FieldLayout {
    pub field: Field,
    /// The range that the author has given it.
    pub declared: Option<(i64, i64)>,
    /// One for a single value, one for each item of a list or a bag, and one for each number that
    /// a set may hold, or a bag with lanes.
    pub slots: Vec<Slot>,
    pub lanes: Option<Lanes>,
    /// How many numbers the range holds, up to `u64::MAX`, and one more if items may be absent.
    pub width: u64,
}

#[derive(Debug)]
pub struct RuleLayout {
    pub fields: Vec<FieldLayout>,
    /// The field that rows run along.
    pub row_field: Option<usize>,
}

#[derive(Debug)]
pub struct Layout {
    pub rules: Vec<RuleLayout>,
    pub key_words: usize,
    pub rule_slot: Slot,
}

/// Hands out slots, none of which straddles two words.
struct Packer {
    word: usize,
    used: u32,
}

impl Packer {
    fn slot(&mut self, low: i64, width: u64) -> Slot {
        let bits = bits_for(width);
        if bits == 0 {
            return Slot { word: 0, shift: 0, bits, low };
        }
        if self.used + bits > u64::BITS {
            *self = Self { word: self.word + 1, used: 0 };
        }
        self.used += bits;
        Slot { word: self.word, shift: self.used - bits, bits, low }
    }

    /// A slot for each of the `lanes`, all in one word.
    fn lanes(&mut self, Lanes { kinds, bits, .. }: Lanes) -> Vec<Slot> {
        if self.used + kinds * bits > u64::BITS {
            *self = Self { word: self.word + 1, used: 0 };
        }
        (0..kinds).map(|_| self.slot(0, 1 << bits)).collect()
    }
}

impl FieldLayout {
    fn new(
        field: &Field,
        declared: Option<(i64, i64)>,
        lanes: Option<Lanes>,
        packer: &mut Packer,
    ) -> Self {
        let (low, high) = field.range.unwrap_or((i64::MIN, i64::MAX));
        let width = if low > high { 0 } else { high.abs_diff(low).saturating_add(1) };
        let absent = field.shortest.is_some();
        let (low, width) = (low.wrapping_sub(absent.into()), width + u64::from(absent));
        let slots = match field.collection() {
            _ if let Some(lanes) = lanes => packer.lanes(lanes),
            Some(Collection::Set) => (0..width).map(|_| packer.slot(0, 2)).collect(),
            _ => (0..field.length.unwrap_or(1)).map(|_| packer.slot(low, width)).collect(),
        };
        Self { field: field.clone(), declared, slots, lanes, width }
    }

    /// What is wrong with an `item` that it cannot hold.
    pub fn refusal(&self, item: i64) -> FaultKind {
        match self.declared {
            Some((low, high)) if item < low || item > high => FaultKind::OutOfRange(
                Box::new(Field { range: self.declared, ..self.field.clone() }),
                item,
            ),
            _ => FaultKind::Outgrown,
        }
    }

    /// The lowest number: the low end of the range, or the one for an absent item.
    pub fn low(&self) -> i64 {
        let absent = self.field.shortest.is_some();
        self.field.range.map_or(i64::MIN, |(low, _)| low.wrapping_sub(absent.into()))
    }

    /// The field's slots as one for each word of the key that they lie in.
    pub fn pieces(&self) -> impl Iterator<Item = Slot> {
        let joined =
            |slots: &[Slot]| Slot { bits: slots[0].bits * slots.len() as u32, low: 0, ..slots[0] };
        self.slots.chunk_by(|a, b| a.word == b.word).map(joined)
    }

    /// The field's slots as one, if they lie together in at most [`NARROW_BITS`] bits.
    pub fn narrow(&self) -> Option<Slot> {
        let mut pieces = self.pieces();
        pieces.next().filter(|piece| piece.bits <= NARROW_BITS && pieces.next().is_none())
    }

    /// Whether it has room for the copies of these `items`, which are in order.
    pub fn has_room_for(&self, items: impl Iterator<Item = i64>) -> bool {
        self.lanes.is_none_or(|lanes| longest_run(items) as u64 <= lanes.most_copies())
    }

    /// Writes the field's `items`, which it can hold, into `key`.
    pub fn pack(&self, items: impl Iterator<Item = i64>, key: &mut [u64]) {
        if let Some(lanes) = self.lanes {
            let slots = items.map(|item| self.slots[item.abs_diff(lanes.low) as usize]);
            return slots.for_each(|slot| key[slot.word] += 1 << slot.shift);
        }
        let is_set = self.field.collection() == Some(Collection::Set);
        let absent = self.field.shortest.map(|_| self.low()).into_iter().cycle();
        for (index, item) in items.chain(absent).take(self.slots.len()).enumerate() {
            match is_set {
                true => self.slots[item.wrapping_sub(self.low()) as usize].write(1, key),
                false => self.slots[index].write(item, key),
            }
        }
    }

    /// The field's items in `key`, or its one value.
    pub fn unpack(&self, key: &[u64]) -> impl Iterator<Item = i64> {
        let is_set = self.field.collection() == Some(Collection::Set);
        let counted =
            self.lanes.map(|lanes| lanes.items(key[self.slots[0].word] >> self.slots[0].shift));
        let slots = if counted.is_some() { &[] } else { &self.slots[..] };
        let listed =
            slots.iter().enumerate().filter_map(move |(index, slot)| match slot.read(key) {
                member if is_set => (member == 1).then(|| self.low() + index as i64),
                number if self.field.shortest.is_some() && number == slot.low => None,
                number => Some(number),
            });
        counted.into_iter().flatten().chain(listed)
    }
}

/// The items of a field's `value`, or its one number.
fn items_of(value: &Value) -> impl Iterator<Item = i64> {
    let is_compound = matches!(value, Value::Items(_));
    (if is_compound { value.items() } else { std::slice::from_ref(value) }).iter().map(Value::int)
}

impl Layout {
    pub fn new(program: &Program) -> Self {
        let rule_slot = Packer { word: 0, used: 0 }.slot(0, program.rules.len() as u64);
        let mut layout = Self { rules: Vec::new(), key_words: 1, rule_slot };
        // Fields that many rules share come first, so that they have the same bits in all of them.
        let mut shares = HashMap::<usize, usize>::new();
        program
            .rules
            .iter()
            .flat_map(|it| &it.meanings)
            .for_each(|&it| *shares.entry(it).or_default() += 1);
        for (id, rule) in program.rules.iter().enumerate() {
            let mut packer = Packer { word: 0, used: rule_slot.bits };
            let declared = program.source.rules.get(id).map_or(&rule.fields, |it| &it.fields);
            let mut order = Vec::from_iter(0..rule.fields.len());
            order.sort_by_key(|&at| (Reverse(shares[&rule.meanings[at]]), rule.meanings[at]));
            let mut fields = Vec::from_iter(order.into_iter().map(|at| {
                let (field, lanes) =
                    (&rule.fields[at], Lanes::of(&rule.fields[at], program.copies));
                (at, FieldLayout::new(field, declared[at].range, lanes, &mut packer))
            }));
            fields.sort_by_key(|it| it.0);
            let fields = fields.into_iter().map(|it| it.1).collect();
            layout.rules.push(RuleLayout { fields, row_field: rule.row_field });
            layout.key_words = layout.key_words.max(packer.word + 1);
        }
        layout
    }

    /// What each bit of a key stands for. Layouts with the same description have the same keys.
    pub fn description(&self, program: &Program) -> String {
        let mut text = format!("{} words, the rule in {:?}\n", self.key_words, self.rule_slot);
        for (rule, layout) in program.rules.iter().zip(&self.rules) {
            text += &format!("{}, in rows along {:?}\n", rule.name, layout.row_field);
            for FieldLayout { field, slots, .. } in &layout.fields {
                let Field { name, ty, shortest, range, .. } = field;
                text += &format!("  {name}: {ty:?} {shortest:?} {range:?} in {slots:?}\n");
            }
        }
        text
    }

    #[inline]
    pub fn rule_of(&self, key: &[u64]) -> RuleId {
        RuleId(self.rule_slot.read(key) as usize)
    }

    /// Whether `position` has a key. It may not where ranges have been inferred.
    pub fn holds(&self, position: &Position) -> bool {
        self.rules[position.rule.0].fields.iter().zip(&position.fields).all(|(layout, value)| {
            let (low, high) = layout.field.range.unwrap_or((i64::MIN, i64::MAX));
            let is_within = || items_of(value).all(|it| (low..=high).contains(&it));
            (layout.field.range == layout.declared || is_within())
                && layout.has_room_for(items_of(value))
        })
    }

    pub fn key(&self, position: &Position) -> Vec<u64> {
        assert!(self.holds(position), "the layout has been widened for every position asked about");
        let mut key = vec![0; self.key_words];
        self.rule_slot.write(position.rule.0 as i64, &mut key);
        for (layout, value) in self.rules[position.rule.0].fields.iter().zip(&position.fields) {
            layout.pack(items_of(value), &mut key);
        }
        key
    }

    pub fn position(&self, key: &[u64]) -> Position {
        let mut position = Position { rule: RuleId(0), fields: Vec::new() };
        self.read_position(key, &mut position);
        position
    }

    pub fn read_position(&self, key: &[u64], position: &mut Position) {
        let rule = self.rule_of(key);
        let value = |layout: &FieldLayout| match layout.field.ty.is_compound() {
            true => Value::Items(layout.unpack(key).map(Value::Int).collect()),
            false => Value::Int(layout.slots[0].read(key)),
        };
        position.rule = rule;
        position.fields.clear();
        position.fields.extend(self.rules[rule.0].fields.iter().map(value));
    }
}
