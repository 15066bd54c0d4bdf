//! Vectors of intervals, in the registers of whatever processor this is.
//!
//! Only operations that IEEE 754 fixes are used. Units differ in [`Unit::multiply_add`] alone, so the
//! last bits of bounds may depend on the processor, and on nothing else.

/// An interval, as `[-lower, upper]`. Both lanes are then upper bounds, and one formula serves both.
pub type Ends = [f64; 2];

/// Operations on vectors, lane by lane. Having a unit proves that the processor can do them.
pub trait Unit: Copy {
    type Vector: Copy;
    /// The intervals in a vector.
    const WIDTH: usize;

    /// `ends` in every interval.
    fn repeat(self, ends: Ends) -> Self::Vector;
    /// Takes exactly `WIDTH` intervals.
    fn load(self, intervals: &[Ends]) -> Self::Vector;
    fn store(self, vector: Self::Vector, intervals: &mut [Ends]);
    /// Swaps the two lanes of each interval.
    fn swap(self, vector: Self::Vector) -> Self::Vector;

    fn add(self, left: Self::Vector, right: Self::Vector) -> Self::Vector;
    fn subtract(self, left: Self::Vector, right: Self::Vector) -> Self::Vector;
    fn multiply(self, left: Self::Vector, right: Self::Vector) -> Self::Vector;
    /// `left * right + sum`, with the product rounded once or not at all.
    fn multiply_add(
        self,
        left: Self::Vector,
        right: Self::Vector,
        sum: Self::Vector,
    ) -> Self::Vector;
    fn divide(self, left: Self::Vector, right: Self::Vector) -> Self::Vector;
    /// `right` if they are equal or either is NaN.
    fn greater(self, left: Self::Vector, right: Self::Vector) -> Self::Vector;
    fn lesser(self, left: Self::Vector, right: Self::Vector) -> Self::Vector;
    fn and(self, left: Self::Vector, right: Self::Vector) -> Self::Vector;
    fn or(self, left: Self::Vector, right: Self::Vector) -> Self::Vector;
    fn xor(self, left: Self::Vector, right: Self::Vector) -> Self::Vector;
    /// `value` where `test` is above 0, and 0 elsewhere.
    fn if_positive(self, test: Self::Vector, value: Self::Vector) -> Self::Vector;

    /// Hints that the line of the cache at `address` will soon be read. Any address will do.
    #[inline(always)]
    fn prefetch(self, _address: *const Ends) {}

    #[inline(always)]
    fn splat(self, number: f64) -> Self::Vector {
        self.repeat([number; 2])
    }

    #[inline(always)]
    fn size(self, vector: Self::Vector) -> Self::Vector {
        self.and(vector, self.splat(f64::from_bits(u64::MAX >> 1)))
    }
}

/// One lane of [`Unit::greater`]. Unlike `f64::max`, it is one instruction.
#[inline(always)]
pub fn greater(left: f64, right: f64) -> f64 {
    if left > right { left } else { right }
}

/// One lane of [`Unit::lesser`].
#[inline(always)]
pub fn lesser(left: f64, right: f64) -> f64 {
    if left < right { left } else { right }
}

/// One interval, on any processor.
#[derive(Clone, Copy, Debug)]
pub struct Plain;

macro_rules! lane_by_lane {
    ($($name:ident: |$a:ident, $b:ident| $lane:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, left: Ends, right: Ends) -> Ends {
            let lane = |$a: f64, $b: f64| $lane;
            [lane(left[0], right[0]), lane(left[1], right[1])]
        }
    )*};
}

impl Unit for Plain {
    type Vector = Ends;
    const WIDTH: usize = 1;

    #[inline(always)]
    fn repeat(self, ends: Ends) -> Ends {
        ends
    }

    #[inline(always)]
    fn load(self, intervals: &[Ends]) -> Ends {
        intervals[0]
    }

    #[inline(always)]
    fn store(self, vector: Ends, intervals: &mut [Ends]) {
        intervals[0] = vector;
    }

    #[inline(always)]
    fn swap(self, vector: Ends) -> Ends {
        [vector[1], vector[0]]
    }

    #[inline(always)]
    fn multiply_add(self, left: Ends, right: Ends, sum: Ends) -> Ends {
        self.add(sum, self.multiply(left, right))
    }

    lane_by_lane! {
        add: |a, b| a + b;
        subtract: |a, b| a - b;
        multiply: |a, b| a * b;
        divide: |a, b| a / b;
        greater: |a, b| greater(a, b);
        lesser: |a, b| lesser(a, b);
        and: |a, b| f64::from_bits(a.to_bits() & b.to_bits());
        or: |a, b| f64::from_bits(a.to_bits() | b.to_bits());
        xor: |a, b| f64::from_bits(a.to_bits() ^ b.to_bits());
        if_positive: |test, value| if test > 0.0 { value } else { 0.0 };
    }
}

/// Two vectors side by side. They share a loop's overhead, and their latencies overlap.
#[derive(Clone, Copy, Debug)]
pub struct Twice<U>(pub U);

macro_rules! half_by_half {
    ($($name:ident)*) => {$(
        #[inline(always)]
        fn $name(self, left: Self::Vector, right: Self::Vector) -> Self::Vector {
            [self.0.$name(left[0], right[0]), self.0.$name(left[1], right[1])]
        }
    )*};
}

impl<U: Unit> Unit for Twice<U> {
    type Vector = [U::Vector; 2];
    const WIDTH: usize = 2 * U::WIDTH;

    #[inline(always)]
    fn repeat(self, ends: Ends) -> Self::Vector {
        [self.0.repeat(ends); 2]
    }

    #[inline(always)]
    fn load(self, intervals: &[Ends]) -> Self::Vector {
        let (first, second) = intervals.split_at(U::WIDTH);
        [self.0.load(first), self.0.load(second)]
    }

    #[inline(always)]
    fn store(self, vector: Self::Vector, intervals: &mut [Ends]) {
        let (first, second) = intervals.split_at_mut(U::WIDTH);
        self.0.store(vector[0], first);
        self.0.store(vector[1], second);
    }

    #[inline(always)]
    fn swap(self, vector: Self::Vector) -> Self::Vector {
        [self.0.swap(vector[0]), self.0.swap(vector[1])]
    }

    #[inline(always)]
    fn multiply_add(
        self,
        left: Self::Vector,
        right: Self::Vector,
        sum: Self::Vector,
    ) -> Self::Vector {
        let first = self.0.multiply_add(left[0], right[0], sum[0]);
        [first, self.0.multiply_add(left[1], right[1], sum[1])]
    }

    #[inline(always)]
    fn prefetch(self, address: *const Ends) {
        self.0.prefetch(address);
    }

    half_by_half!(add subtract multiply divide greater lesser and or xor if_positive);
}

/// Work that can be done with any unit.
pub trait Vectored {
    type Output;

    /// It must be inlined, with all that uses `unit`, to be compiled for that unit's instructions.
    fn run<U: Unit>(self, unit: U) -> Self::Output;
}

/// The instructions that vectors are made with.
#[derive(Clone, Copy, Debug)]
pub enum Instructions {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    #[cfg(target_arch = "x86_64")]
    Avx512(pulp::x86::V4),
}

impl Instructions {
    /// Those that this processor has, the fastest last.
    pub fn available() -> impl Iterator<Item = Self> {
        let all = [Self::Portable].into_iter();
        #[cfg(target_arch = "x86_64")]
        let all = all
            .chain(pulp::x86::V3::try_new().map(Self::Avx2))
            .chain(pulp::x86::V4::try_new().map(Self::Avx512));
        all
    }

    pub fn fastest() -> Self {
        Self::available().last().unwrap_or(Self::Portable)
    }

    /// Does `work` on one interval at a time.
    #[inline]
    pub fn singly<W: Vectored>(self, work: W) -> W::Output {
        match self {
            Self::Portable => work.run(Baseline),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(proof) => x86::with_avx2(proof, x86::Bits128(proof), work),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(proof) => x86::with_avx2(*proof, x86::Bits128(*proof), work),
        }
    }

    /// Does `work` with the widest unit that takes at most `most` intervals, or else one.
    #[inline]
    pub fn at_most<W: Vectored>(self, most: usize, work: W) -> W::Output {
        #[cfg(target_arch = "x86_64")]
        use x86::{Bits256, Bits512, with_avx2, with_avx512};
        match (self, most) {
            (_, ..2) => self.singly(work),
            (Self::Portable, ..4) => work.run(Twice(Baseline)),
            (Self::Portable, _) => work.run(Twice(Twice(Baseline))),
            #[cfg(target_arch = "x86_64")]
            (Self::Avx2(proof), ..8) => with_avx2(proof, Bits256(proof), work),
            #[cfg(target_arch = "x86_64")]
            (Self::Avx2(proof), _) => with_avx2(proof, Twice(Twice(Bits256(proof))), work),
            #[cfg(target_arch = "x86_64")]
            (Self::Avx512(proof), ..4) => with_avx2(*proof, Bits256(*proof), work),
            #[cfg(target_arch = "x86_64")]
            (Self::Avx512(proof), ..16) => with_avx512(proof, Bits512(proof), work),
            #[cfg(target_arch = "x86_64")]
            (Self::Avx512(proof), _) => with_avx512(proof, Twice(Twice(Bits512(proof))), work),
        }
    }
}

#[cfg(target_feature = "simd128")]
mod wasm;
#[cfg(target_arch = "x86_64")]
mod x86;

// The unit that needs no test at run time.
#[cfg(not(target_feature = "simd128"))]
use self::Plain as Baseline;
#[cfg(target_feature = "simd128")]
use self::wasm::Simd128 as Baseline;

#[cfg(test)]
mod tests;
