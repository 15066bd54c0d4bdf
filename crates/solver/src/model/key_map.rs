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
}

/// One kind of position.
#[derive(Clone, Debug, Default)]
pub struct KindMap {
    /// Its fields.
    pub fields: Vec<FieldMap>,
    /// The bits that hold a position's place in its row, and the length of the rows.
    pub row: Option<(Bits, u64)>,
    /// For each word of a key, or for none: bits that the turn never looks at, and copies to every
    /// successor. They are whole fields, of the same names there, and no place in a row.
    pub handed_on: Vec<u64>,
    /// Whether it is a point within the turns of other kinds, after their last decision. No [`Trace`](crate::Trace)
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
        for bits in fields.flat_map(|field| &field.slots).chain([&self.kind]) {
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
