//! The sizes beyond which rules are refused. They keep a stranger's rules safe to load.

/// Bytes in a file of rules, of properties or of a strategy.
pub const FILE_BYTES: usize = 1 << 20;
/// Bytes in a parameter file, a list of positions, or a contest's input.
pub const INPUT_BYTES: usize = 256 << 20;
/// Bytes in a PRISM model. Programs write many of them.
pub const MODEL_BYTES: usize = 32 << 20;
/// Levels of nesting. Each operator of a chain, each `else if` and each call adds one.
pub const NESTING: usize = 500;
/// Parts of one type, nested ones included.
pub const TYPE_PARTS: usize = 1000;
/// Expressions in the whole program, with a function counted once for each set of argument types.
pub const EXPRESSIONS: usize = 1_000_000;
/// Rolls, `choose`s and `score`s written in one position, which bound the depth of a turn.
pub const EVENTS: usize = 1000;
/// Named rolls and moves' arguments, each counted once for every decision that sees it.
pub const SEEN: usize = 1 << 22;
/// Items in a sequence, and outcomes of one roll.
pub const ITEMS: usize = 1 << 24;
/// The number of subsets of a bag, times 2 more than its size.
pub const ITEMS_IN_ALL: usize = 32 * ITEMS;
/// Items that a list, bag or set field can hold.
pub const FIELD_ITEMS: usize = 4096;
/// Binary digits of a fraction's numerator and denominator together.
pub const FRACTION_BITS: usize = 1 << 14;
/// Steps spent on defaults, constants, ranges and `require`s together.
pub const SETUP_STEPS: u64 = 30_000_000;
/// Further such steps for each value that is given for a parameter.
pub const STEPS_PER_GIVEN: u64 = 200;
/// Items in the bags that one value from outside the rules gives by their counts.
pub const COUNTED_ITEMS: usize = 1 << 20;

/// `word` as a length or an index. On a 32-bit machine, one that is too large stays past every limit
/// and every end, where a cast would wrap it round.
#[inline]
pub fn saturated(word: u64) -> usize {
    usize::try_from(word).unwrap_or(usize::MAX)
}
