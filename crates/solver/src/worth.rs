//! Values that may be infinite.

use crate::arithmetic::Enclosing;
use crate::bounds::Bounds;
use crate::game::Side;

/// A value, which in a score game with cycles may be infinite.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Worth<V> {
    /// A number.
    Finite(V),
    /// Better for this side than any number.
    Infinite(Side),
}

impl<V> Worth<V> {
    /// The number, if it is one.
    pub fn finite(&self) -> Option<&V> {
        match self {
            Self::Finite(value) => Some(value),
            Self::Infinite(_) => None,
        }
    }

    /// The bounds on the value, in the `arithmetic` that it comes from.
    pub fn bounds(&self, arithmetic: &impl Enclosing<Value = V>) -> Bounds {
        match self {
            Self::Finite(value) => arithmetic.bounds(value),
            Self::Infinite(side) => Bounds::infinite(*side),
        }
    }
}
