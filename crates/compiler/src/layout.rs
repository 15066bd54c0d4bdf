//! Where a position's fields sit in its key.
//!
//! A key packs the rule's number and then each field into as few bits as its range needs.
//!
//! A list or a bag of varying length has a slot for each item that it may hold. The slots after
//! its last item are 0, so an absent item is like one just below the range.

use bestchance_lang::program::{Field, Position, RuleId};
use bestchance_lang::{Collection, FaultKind, Value};

use crate::ir::Program;

/// The most bits of a [narrow](FieldLayout::narrow) field.
const NARROW_BITS: u32 = 32;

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

#[derive(Debug)]
pub struct FieldLayout {
    pub field: Field,
    /// The range that the author has given it.
    pub declared: Option<(i64, i64)>,
    /// One for a single value, one for each item of a list or a bag, and one for each number that
    /// a set may hold.
    pub slots: Vec<Slot>,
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
        let bits = u64::BITS - width.saturating_sub(1).leading_zeros();
        if bits == 0 {
            return Slot { word: 0, shift: 0, bits, low };
        }
        if self.used + bits > u64::BITS {
            *self = Self { word: self.word + 1, used: 0 };
        }
        self.used += bits;
        Slot { word: self.word, shift: self.used - bits, bits, low }
    }
}

impl FieldLayout {
    fn new(field: &Field, declared: Option<(i64, i64)>, packer: &mut Packer) -> Self {
        let (low, high) = field.range.unwrap_or((i64::MIN, i64::MAX));
        let width = if low > high { 0 } else { high.abs_diff(low).saturating_add(1) };
        let absent = field.shortest.is_some();
        let (low, width) = (low.wrapping_sub(absent.into()), width + u64::from(absent));
        let slots = match field.collection() {
            Some(Collection::Set) => (0..width).map(|_| packer.slot(0, 2)).collect(),
            _ => (0..field.length.unwrap_or(1)).map(|_| packer.slot(low, width)).collect(),
        };
        Self { field: field.clone(), declared, slots, width }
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

    /// Writes the field's `items`, which it can hold, into `key`.
    pub fn pack(&self, items: impl Iterator<Item = i64>, key: &mut [u64]) {
        let absent = self.field.shortest.map(|_| self.low()).into_iter().cycle();
        for (index, item) in items.chain(absent).take(self.slots.len()).enumerate() {
            match self.field.collection() {
                Some(Collection::Set) => {
                    self.slots[item.wrapping_sub(self.low()) as usize].write(1, key)
                }
                _ => self.slots[index].write(item, key),
            }
        }
    }

    /// The field's items in `key`, or its one value.
    pub fn unpack(&self, key: &[u64]) -> impl Iterator<Item = i64> {
        let is_set = self.field.collection() == Some(Collection::Set);
        self.slots.iter().enumerate().filter_map(move |(index, slot)| match slot.read(key) {
            member if is_set => (member == 1).then(|| self.low() + index as i64),
            number if self.field.shortest.is_some() && number == slot.low => None,
            number => Some(number),
        })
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
        for (id, rule) in program.rules.iter().enumerate() {
            let mut packer = Packer { word: 0, used: rule_slot.bits };
            let declared = program.source.rules.get(id).map_or(&rule.fields, |it| &it.fields);
            let fields = rule.fields.iter().zip(declared);
            let fields = fields
                .map(|(field, declared)| FieldLayout::new(field, declared.range, &mut packer));
            let fields: Vec<_> = fields.collect();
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
            layout.field.range == layout.declared
                || items_of(value).all(|it| (low..=high).contains(&it))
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
