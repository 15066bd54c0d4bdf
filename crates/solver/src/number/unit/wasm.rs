//! The unit of WebAssembly, whose vectors hold one interval.

use std::arch::wasm32::{
    f64x2, f64x2_add, f64x2_div, f64x2_gt, f64x2_mul, f64x2_pmax, f64x2_pmin, f64x2_splat,
    f64x2_sub, i64x2_shuffle, v128, v128_and, v128_or, v128_xor,
};

use pulp::cast;

use super::{Ends, Unit};

/// It gives the same bits as [`Plain`](super::Plain).
#[derive(Clone, Copy)]
pub struct Simd128;

macro_rules! instructions {
    ($($name:ident: |$a:ident, $b:ident| $body:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, $a: v128, $b: v128) -> v128 {
            $body
        }
    )*};
}

impl Unit for Simd128 {
    type Vector = v128;
    const WIDTH: usize = 1;

    #[inline(always)]
    fn repeat(self, ends: Ends) -> v128 {
        f64x2(ends[0], ends[1])
    }

    #[inline(always)]
    fn load(self, intervals: &[Ends]) -> v128 {
        cast(intervals[0])
    }

    #[inline(always)]
    fn store(self, vector: v128, intervals: &mut [Ends]) {
        intervals[0] = cast(vector);
    }

    #[inline(always)]
    fn swap(self, vector: v128) -> v128 {
        i64x2_shuffle::<1, 0>(vector, vector)
    }

    /// The relaxed instruction may or may not fuse, so results would differ between devices.
    #[inline(always)]
    fn multiply_add(self, left: v128, right: v128, sum: v128) -> v128 {
        f64x2_add(sum, f64x2_mul(left, right))
    }

    instructions! {
        add: |a, b| f64x2_add(a, b);
        subtract: |a, b| f64x2_sub(a, b);
        multiply: |a, b| f64x2_mul(a, b);
        divide: |a, b| f64x2_div(a, b);
        // These give their first operand at a tie or a NaN. `f64x2_max` would give the NaN.
        greater: |a, b| f64x2_pmax(b, a);
        lesser: |a, b| f64x2_pmin(b, a);
        and: |a, b| v128_and(a, b);
        or: |a, b| v128_or(a, b);
        xor: |a, b| v128_xor(a, b);
        if_positive: |test, value| v128_and(f64x2_gt(test, f64x2_splat(0.0)), value);
    }
}
