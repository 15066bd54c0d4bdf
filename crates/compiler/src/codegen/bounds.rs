//! What is known of a register before the code runs: its least and greatest value. A check that
//! the bounds show to be needless is left out.
//!
//! Bounds hold wherever the value is defined, and so at every position of a run. They start from
//! the ranges of fields, which a made-up key could break, so no read of memory relies on them.

use bestchance_lang::Type;
use bestchance_lang::program::Operation;
use cranelift_codegen::ir::{self, InstBuilder};

use super::emitter::Emitter;
use super::value::{Form, Word};

/// No heap has this many words.
const HANDLES: i64 = 1 << 40;

/// From `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub low: i64,
    pub high: i64,
}

impl Default for Bounds {
    fn default() -> Self {
        Self::new(i64::MIN, i64::MAX)
    }
}

impl Bounds {
    pub const TRUTH: Self = Self::new(0, 1);

    pub const fn new(low: i64, high: i64) -> Self {
        Self { low, high }
    }

    /// The numbers that `bits` bits can hold, for fewer than 64.
    pub fn of_bits(bits: u32) -> Self {
        Self::new(0, ((1u64 << bits) - 1) as i64)
    }

    /// The one value within them, if there is only one.
    pub fn exact(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn lie_within(self, low: i64, high: i64) -> bool {
        low <= self.low && self.high <= high
    }

    /// How many bits the values need, if none is negative.
    pub fn bits(self) -> Option<u32> {
        (self.low >= 0).then(|| i64::BITS - self.high.leading_zeros())
    }

    pub fn or(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The bounds of `Add`, `Subtract`, `Multiply`, `Min` or `Max`, unless it may overflow.
    pub fn after(self, operation: Operation, other: Self) -> Option<Self> {
        let apply = |a: i64, b: i64| match operation {
            Operation::Add => a.checked_add(b),
            Operation::Subtract => a.checked_sub(b),
            Operation::Multiply => a.checked_mul(b),
            Operation::Min => Some(a.min(b)),
            Operation::Max => Some(a.max(b)),
            _ => None,
        };
        // Each of these is greatest and least at a corner.
        let edge = |a| {
            let (first, last) = (apply(a, other.low)?, apply(a, other.high)?);
            Some(Self::new(first.min(last), first.max(last)))
        };
        Some(edge(self.low)?.or(edge(self.high)?))
    }
}

impl Emitter<'_, '_> {
    /// Gives `value`, and notes that it lies within `bounds`.
    pub fn bounded(&mut self, value: ir::Value, bounds: Bounds) -> ir::Value {
        let known = self.bounds[value];
        let both = Bounds::new(known.low.max(bounds.low), known.high.min(bounds.high));
        // Bounds that share no value are those of code that never runs.
        if both.low <= both.high {
            self.bounds[value] = both;
        }
        value
    }

    /// Notes what its type says of a value.
    pub fn bound_by_type(&mut self, form: &Form, ty: &Type) {
        let Form::Word(Word::Live(value)) = *form else { return };
        let high = match ty {
            Type::Bool => 1,
            Type::Word(set) => set.words.len() as i64 - 1,
            _ if ty.is_compound() => HANDLES - 1,
            _ => return,
        };
        self.bounded(value, Bounds::new(0, high));
    }

    /// `then` if `condition` is not 0, and else `otherwise`, without a branch.
    pub fn pick(
        &mut self,
        condition: ir::Value,
        then: ir::Value,
        otherwise: ir::Value,
    ) -> ir::Value {
        let picked = self.builder.ins().select(condition, then, otherwise);
        self.bounded(picked, self.bounds[then].or(self.bounds[otherwise]))
    }
}
