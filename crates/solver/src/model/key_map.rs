//! How a game's keys are made of fields, so that an order of play can be inferred from them.

/// Neighbouring bits of one word of a key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bits {
    /// Which word.
    pub word: usize,
    /// The lowest bit.
    pub shift: u32,
    /// The bits, shifted down. They may be none.
    pub mask: u64,
}

impl Bits {
    #[inline(always)]
    /// The number that these bits of `key` hold.
    pub fn read(self, key: &[u64]) -> u64 {
        (key[self.word] >> self.shift) & self.mask
    }

    #[inline(always)]
    /// Makes them hold `number`, which fits.
    pub fn write(self, number: u64, key: &mut [u64]) {
        key[self.word] = (key[self.word] & !(self.mask << self.shift)) | (number << self.shift);
    }
}

/// One thing that a position remembers.
#[derive(Clone, Debug)]
pub struct FieldMap {
    /// Fields of different kinds of position that mean the same have the same name.
    pub name: usize,
    /// One for each number of the field. A set has one bit for each possible member.
    pub slots: Vec<Bits>,
    /// The number that a slot of 0 stands for.
    pub low: i64,
    /// Whether it is a bag, and each slot counts the copies of one item, from the lowest up.
    pub is_counted: bool,
}

/// The fields that a kind's turns never look at, and only copy to their successors. Positions that differ in
/// nothing else have the same turn, if every [`Seat`] allows their passengers.
#[derive(Clone, Debug, Default)]
pub struct Passengers {
    /// The slots of those fields.
    pub slots: Vec<Bits>,
    /// One for each kind of step that a turn can take.
    pub routes: Vec<Route>,
    /// Whether positions that differ only in their passengers all follow the same one position.
    pub are_fleeting: bool,
}

/// Where the steps to one kind of position, with or without a pass, put the passengers.
#[derive(Clone, Debug)]
pub struct Route {
    /// The kind that they lead to.
    pub kind: usize,
    /// Whether they pass.
    pub passes: bool,
    /// One for each of the [slots](Passengers::slots).
    pub seats: Vec<Seat>,
}

/// Where a successor has the number of one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seat {
    /// They hold that number plus `offset`, wrapping round.
    pub bits: Bits,
    /// What is added.
    pub offset: u64,
    /// The least and the greatest sum with which the step is sure not to fail.
    pub allowed: (u64, u64),
}

impl Seat {
    /// That of a slot which is dropped.
    pub const NONE: Self =
        Self { bits: Bits { word: 0, shift: 0, mask: 0 }, offset: 0, allowed: (0, u64::MAX) };
}

/// One kind of position.
#[derive(Clone, Debug, Default)]
pub struct KindMap {
    /// Its fields.
    pub fields: Vec<FieldMap>,
    /// Bits that tell positions apart, and mean nothing else.
    pub number: Bits,
    /// The bits that hold a position's place in its row, and the length of the rows.
    pub row: Option<(Bits, u64)>,
    /// For each word of a key, or for none: bits that the turn never looks at, and copies to every
    /// successor. They are whole fields, of the same names there, and no place in a row.
    pub handed_on: Vec<u64>,
    /// They include the fields of those bits.
    pub passengers: Passengers,
    /// Whether it is a point within the turns of other kinds. It has a decision only if it lies on no cycle. No [`Trace`](crate::Trace)
    /// or [`Stop`](crate::Stop) names one.
    pub is_afterstate: bool,
}

/// The fields of every kind of position.
#[derive(Clone, Debug)]
pub struct KeyMap {
    /// Holds a place in `kinds`.
    pub kind: Bits,
    /// The kinds.
    pub kinds: Vec<KindMap>,
}

impl KeyMap {
    /// Whether `key` is of a kind that [is an afterstate](KindMap::is_afterstate).
    pub(crate) fn is_afterstate(&self, key: &[u64]) -> bool {
        self.kinds[self.kind.read(key) as usize].is_afterstate
    }

    /// For each word of a key up to the last that holds anything: the bits that do.
    pub fn used_bits(&self) -> Vec<u64> {
        let (fields, mut used) = (self.kinds.iter().flat_map(|kind| &kind.fields), vec![0]);
        let numbers = self.kinds.iter().map(|kind| &kind.number);
        for bits in fields.flat_map(|field| &field.slots).chain(numbers).chain([&self.kind]) {
            used.resize(used.len().max(bits.word + 1), 0);
            used[bits.word] |= bits.mask << bits.shift;
        }
        used
    }

    /// The map that tells nothing.
    pub fn opaque() -> Self {
        Self { kind: Bits::default(), kinds: vec![KindMap::default()] }
    }
}
